"""`OutageModel`: fill in, or forecast, stations that have gone silent."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from tqdm import tqdm

from forecasting_plugins import checks, limits
from forecasting_plugins.data import grid, marks
from forecasting_plugins.data.frames import tidy
from forecasting_plugins.data.limits import within_memory
from forecasting_plugins.data.names import quantity
from forecasting_plugins.data.repair import by_row
from forecasting_plugins.forecaster import Forecaster
from forecasting_plugins.outages import learners
from forecasting_plugins.outages.estimator import Estimator, PaperEstimator
from forecasting_plugins.outages.fitted import FittedStations
from forecasting_plugins.outages.inputs import Surroundings
from forecasting_plugins.outages.neighbours import (
    LEAST_CORRELATION,
    LEAST_SHARED,
    correlations,
    rank,
)
from forecasting_plugins.panel import Panel
from forecasting_plugins.target import lowest_possible, prepare, standard_of
from metaheur.checks import whole
from metaheur.errors import UsageError

METHODS = (*learners.NAMES, "ridge")
MOST_NEIGHBOURS = 50


class OutageModel:
    """Estimates of one variable at a station, from the same at its neighbours and the weather.

    Args:
        method: "xgboost", "svr", "decision-tree" or "mlp", each correcting a ridge regression;
            or "ridge" alone.
        target: the column to estimate.
        stations: which to estimate; by default, all that have neighbours.
        neighbours: how many of the most correlated stations to use (12), or their names.
        lag: the neighbours' readings this many steps back are inputs too (1); 0 for none.
        preset: "paper" for the published model: the method alone, on one neighbour, with no lag.
        options: settings of the method's scikit-learn or XGBoost regressor.
        seed: fixes every random choice.
    """

    def __init__(
        self,
        method: str = "xgboost",
        *,
        target: str,
        stations: str | Iterable[str] | None = None,
        neighbours: int | str | Iterable[str] | None = None,
        lag: int | None = None,
        preset: str | None = None,
        options: Mapping[str, Any] | None = None,
        seed: int = 0,
    ) -> None:
        self.method = checks.one_of("outage method", method, METHODS)
        if not isinstance(target, str):
            raise UsageError(f"target must be the name of one column, not {target!r}")
        if not isinstance(options, Mapping | None):
            raise UsageError(f"options must be a dict, not {options!r}")
        self.target = target
        self.stations = None if stations is None else _names("stations", stations)
        self.is_paper = preset is not None and bool(checks.one_of("preset", preset, ["paper"]))
        if self.is_paper and lag:
            raise UsageError("the paper's model has no lag; leave out lag or the preset")
        self.lag = whole("lag", 1 if lag is None else lag, 0)
        if isinstance(neighbours, Iterable):
            self._named = _names("neighbours", neighbours)
            neighbours = len(self._named)
        else:
            self._named = []
            neighbours = (1 if self.is_paper else 12) if neighbours is None else neighbours
        self._count = whole("the number of neighbours", neighbours, 1, MOST_NEIGHBOURS)
        seed = whole("seed", seed, 0, 2**32 - 1)
        self._learner = None
        if method != "ridge":
            self._learner = learners.Learner(method, self.is_paper, dict(options or {}), seed)
        elif options or preset:
            raise UsageError("ridge has no options and no preset; leave them out")
        self._fitted: FittedStations | None = None

    def __repr__(self) -> str:
        return f"OutageModel({self.method!r}, target={self.target!r})"

    @property
    def fitted(self) -> FittedStations:
        if self._fitted is None:
            raise UsageError("the model is not fitted; call fit first")
        return self._fitted

    @property
    def neighbours(self) -> dict[str, dict[str, float]]:
        """Each station's neighbours and their correlations with it, the nearest first."""
        return self.fitted.neighbours

    @within_memory()
    def fit(self, table: pd.DataFrame) -> Self:
        """Learn each station from the times at which it was read. Filled values are not used."""
        self._fitted = self.fit_panel(*self.prepare(table))
        return self

    def prepare(self, table: pd.DataFrame) -> tuple[Panel, str]:
        """The table's observations as a panel, and the name of its target column."""
        units = self._fitted.units if self._fitted else None
        return prepare(marks.observations(tidy(table)), self.target, units)

    def fit_panel(self, panel: Panel, target: str) -> FittedStations:
        """What `fit` learns, for a prepared table. The model itself is not changed."""
        if quantity(target) == "wind direction":
            raise UsageError(f"{target} is an angle; fill it with the repair method 'neighbours'")
        neighbours = self.choose_neighbours(panel, target)
        kind: Any = PaperEstimator if self.is_paper else Estimator
        estimators = {}
        for station in tqdm(neighbours, target, delay=2, disable=None, leave=False):
            rows = panel.rows_of([station, *neighbours[station]])
            surroundings = Surroundings.fit(panel, target, rows[0], rows[1:], self.lag)
            estimators[station] = kind(surroundings, self._learner, panel)
        lowest = -np.inf if lowest_possible(panel, target) == "none" else 0
        return FittedStations(
            target, panel.stations, panel.step, panel.zone, panel.times[-1], panel.units,
            neighbours, estimators, lowest,
        )  # fmt: skip

    @within_memory()
    def fill(self, table: pd.DataFrame) -> pd.DataFrame:
        """A copy of the table with the stations' gaps estimated, up to the table's last time.

        A column such as "filled PM2.5" marks the estimates with 1, and forecasters refuse the
        result. A gap stays where all of the station's neighbours are silent too.
        """
        fitted = self.fitted
        panel, target = self.prepare(table)
        if standard_of(self.target) and self.target not in table:
            raise UsageError("to fill an index, add it with fp.with_aqi and make AQI the target")
        panel = fitted.align(panel)
        estimates = np.full(panel[target].shape, np.nan)
        for station in fitted.estimators:
            row = panel.stations.index(station)
            gaps = np.flatnonzero(np.isnan(panel[target][row]))
            estimates[row, gaps] = fitted.estimate(panel, station, gaps)
        filled = _extended(grid.regular(table), list(fitted.estimators))
        marks.fill_in(filled, target, by_row(estimates, panel, filled), self.method)
        return filled

    def forecast(
        self, table: pd.DataFrame, forecaster: Forecaster, start: Any = None
    ) -> pd.DataFrame:
        """The stations' forecasts, from those that a fitted `forecaster` makes of their neighbours.

        Origins are as in `Forecaster.predict`, and each uses only the rows up to it. The columns
        are station, origin, time, horizon and forecast.
        """
        fitted = self.fitted
        if not isinstance(forecaster, Forecaster):
            kind = type(forecaster).__name__
            raise UsageError(f"forecaster must be a fitted fp.Forecaster; got {kind}")
        panel, target = self.prepare(table)
        panel = fitted.align(panel)
        if panel.column(forecaster.fitted.target) != target:
            raise UsageError(
                f"the forecaster's target is {forecaster.fitted.target}, not {target}; "
                "give both the same target"
            )
        moment = panel.times[-1] if start is None else panel.moment(start)
        if moment < fitted.end:
            raise UsageError(
                f"the outage model was fitted on data up to {fitted.end}, so it cannot honestly "
                f"forecast from {moment}; start later, or fit it on earlier rows"
            )
        known = forecaster.fitted.known_stations  # which a silent station need not be among
        table = marks.observations(tidy(table))
        forecasts = forecaster.predict(table[table["station"].astype(str).isin(known)], moment)
        frames = [fitted.forecast(panel, station, forecasts) for station in fitted.estimators]
        return pd.concat(frames, ignore_index=True)

    def choose_neighbours(self, panel: Panel, target: str) -> dict[str, dict[str, float]]:
        """What `neighbours` would be after a fit."""
        for name in [*(self.stations or []), *self._named]:
            checks.one_of("station", name, panel.stations)
        remedy = "fill from a station's own readings with a repair such as --method adjacent"
        if len(panel.stations) == 1:
            raise UsageError(f"there is only one station; add its neighbours' data, or {remedy}")
        limits.check_stations(len(panel.stations))
        wanted = self.stations or panel.stations
        rows = panel.rows_of(wanted)
        likeness, shared = correlations(panel[target], rows)
        likeness[np.arange(len(rows)), rows] = np.nan
        if self._named:
            likeness[:, ~np.isin(panel.stations, self._named)] = np.nan
        chosen, lonely = {}, []
        for station, own, counts in zip(wanted, likeness, shared, strict=True):
            nearest = rank(own, counts, selective=not self._named)[: self._count]
            found = {panel.stations[row]: float(own[row]) for row in nearest}
            if unusable := [name for name in self._named if name not in (station, *found)]:
                raise UsageError(
                    f"{station} and {unusable[0]} do not share {LEAST_SHARED} varying readings of "
                    f"{target}; give a longer history, or name other neighbours or stations"
                )
            if found:
                chosen[station] = found
            elif self.stations or station not in self._named:
                lonely.append(station)
        problem = (
            f"no other station shares {LEAST_SHARED} readings of {target}, correlated by "
            f"{LEAST_CORRELATION} or more, with {', '.join(lonely)}"
        )
        if lonely and (self.stations or not chosen):
            raise UsageError(f"{problem}; give a longer history or nearer stations, or {remedy}")
        if lonely:
            warnings.warn(f"{problem}, which will not be estimated", stacklevel=5)
        return chosen


def _names(what: str, given: Any) -> list[str]:
    if not (names := list(dict.fromkeys(map(str, checks.listed(given))))):
        raise UsageError(f"{what} is empty; name some, or leave it out")
    return names


def _extended(table: pd.DataFrame, stations: list[str]) -> pd.DataFrame:
    """With rows for these stations up to the last time: many exports have none for an outage."""
    first, last = table["time"].min(), table["time"].max()
    ends = table.groupby("station")["time"].max()
    rows = [(name, last) for name in stations if ends.get(name) != last]
    rows += [(name, first) for name in stations if name not in ends]
    if not rows:
        return table
    longer = pd.concat([table, pd.DataFrame(rows, columns=["station", "time"])])
    longer.attrs = table.attrs
    return grid.regular(longer)
