"""`Forecaster`: any model, with the splits, horizons, intervals and storage that all share."""

import math
import time
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from forecasting_plugins import intervals, limits, storage
from forecasting_plugins.data.limits import within_memory
from forecasting_plugins.fitted import Fitted
from forecasting_plugins.forecasters import registry
from forecasting_plugins.forecasters.base import State, recording
from forecasting_plugins.outlook import Outlook
from forecasting_plugins.panel import Panel
from forecasting_plugins.settings import Settings
from forecasting_plugins.splits import Origins, Series
from forecasting_plugins.target import lowest_possible, lowest_values, prepare, stations_to_forecast
from metaheur.errors import UsageError
from metaheur.files import PathLike

_FITTING_SHARE = 0.85  # of max_time; the rest is for calibration
_LAST_SHARE = 0.95  # of max_time, by when a refit on all the data must end


class Forecaster:
    """Forecasts of one variable, some time steps ahead, with prediction intervals.

    Args:
        model: a name from `fp.models()`.
        target: the column to forecast, or an index to compute, such as "AQI:china-2012".
        horizons: how many time steps ahead.
        seed: fixes every random choice.
        max_time: a limit in seconds on `fit`; searches and training return their best so far.
        max_evals: the budget of the model's search, if it has one.
        optimizer: the method of that search, from `mh.methods()`.
        stations: which to forecast; all by default. The others still serve as inputs.
        level: the share of outcomes that the intervals should cover.
        preset: a named set of options, such as "paper".
        options: the model's own settings.
        device, workers: where the search runs, as in `mh.minimize`.
        checkpoint: a folder in which the search saves its progress, and resumes from it.
    """

    def __init__(
        self,
        model: str = "auto",
        *,
        target: str,
        horizons: int | Iterable[int] = 1,
        seed: int = 0,
        max_time: float | None = None,
        max_evals: int | None = None,
        optimizer: str | None = None,
        stations: str | Iterable[str] | None = None,
        level: float = 0.9,
        preset: str | None = None,
        options: Mapping[str, Any] | None = None,
        device: str = "cpu",
        workers: Any = None,
        checkpoint: PathLike | None = None,
    ) -> None:
        self.settings = Settings(
            target, horizons, seed, max_time, max_evals, optimizer, stations, level, preset,
            options, device, workers, checkpoint,
        )  # fmt: skip
        self.name = model
        self.model = registry.find(model)(model, self.settings)
        self._fitted: Fitted | None = None

    def __repr__(self) -> str:
        target, horizons = self.settings.target, list(self.settings.horizons)
        return f"Forecaster({self.name!r}, {target=}, {horizons=})"

    @property
    def fitted(self) -> Fitted:
        if self._fitted is None:
            raise UsageError("the model is not fitted; call fit first")
        return self._fitted

    def fresh(self) -> "Forecaster":
        """An unfitted forecaster with the same settings."""
        return Forecaster(self.name, **vars(self.settings))

    @within_memory()
    def fit(self, table: pd.DataFrame) -> Self:
        """Train, tune and calibrate on consecutive spans of a station/time/variables table."""
        began = time.monotonic()
        return self.fit_panel(*prepare(table, self.settings.target), began)

    def fit_panel(self, panel: Panel, target: str, began: float) -> Self:
        """`fit` for a prepared table, with `max_time` counted from the monotonic time `began`."""
        settings = self.settings
        stations = stations_to_forecast(panel, target, settings.stations)
        series = Series(panel, target, panel.rows_of(stations), settings.horizons)
        limits.check_fit(series)
        needed = intervals.errors_needed(settings.level)
        cut = series.hold_out(len(panel), needed)
        series.checkable(cut, len(panel), needed)  # refuses too few, before the fit
        deadline = began + _FITTING_SHARE * (settings.max_time or math.inf)
        with recording() as searches:
            state = self.model.fit(series.split(cut, deadline))

        floor, horizons = lowest_possible(panel, target), np.array(settings.horizons)
        forecasts = self._every_forecast(state, floor, series, cut - 1, cut - 1, len(panel))
        calibration = intervals.calibrate(
            panel[target][series.stations].T, forecasts, horizons, settings.level, floor != "none"
        )
        state = self.model.refit(
            state, series, began + _LAST_SHARE * (settings.max_time or math.inf)
        )
        self._fitted = Fitted(
            target=target,
            known_stations=panel.stations,
            stations=stations,
            step=panel.step.total_seconds(),
            end=panel.times[-1].isoformat(),
            zone=panel.zone,
            variables=list(dict.fromkeys([target, *self.model.inputs(state)])),
            units=panel.units,
            floor=floor,
            state=state,
            searches=searches,
            calibration=vars(calibration),
            calibrated_from=panel.times[cut - 1].isoformat(),
        )
        return self

    @within_memory()
    def predict(
        self,
        table: pd.DataFrame,
        start: Any = None,
        *,
        thresholds: float | Iterable[float] = (),
        standard: str | None = None,
    ) -> pd.DataFrame:
        """Forecasts from the table's last time, or from every time at or after `start`.

        Each uses only the rows up to its origin. The columns are station, origin, time, horizon,
        forecast, lower and upper; then the time of the station's last_reading, and stale, which is
        True if that is before the origin.

        Each of `thresholds` adds the chance of passing it, as in "chance_above_75". An air quality
        `standard` adds "aqi" and "category", as does a target such as "AQI:china-2012".
        """
        series, origins = self.origins(table, start)
        outlook = Outlook(series, self.settings.target, thresholds, standard)
        if start is None:
            self.fitted.warn_of_silence(series.panel)
        return self.predict_from(series, origins, outlook)

    def origins(self, table: pd.DataFrame, start: Any) -> tuple[Series, Origins]:
        """The table checked against the fit, and the origins that `predict` would use."""
        fitted = self.fitted
        panel = fitted.name_station(prepare(table, self.settings.target, fitted.units)[0])
        fitted.check_same_kind(panel)
        moment = panel.times[-1] if start is None else panel.moment(start)
        if moment < pd.Timestamp(fitted.end):
            raise UsageError(
                f"the model was fitted on data up to {pd.Timestamp(fitted.end)}, so it cannot "
                f"honestly forecast from {moment}; start later, or use a backtest"
            )
        if moment > panel.times[-1]:
            raise UsageError(f"the table ends at {panel.times[-1]}, before the start {moment}")
        first, history = int(panel.times.searchsorted(moment)), self.model.history(fitted.state)
        if first + 1 < history:
            raise UsageError(
                f"the model needs {history} steps of history up to an origin, and the table has "
                f"{first + 1} up to {panel.times[first]}; include earlier rows"
            )
        series = self.series(panel)
        origins = series.origins(first, len(panel))
        if not len(origins):
            raise UsageError(
                f"the table has no reading of {fitted.target} at {', '.join(fitted.stations)}; "
                "include rows that have one"
            )
        return series, origins

    def series(self, panel: Panel) -> Series:
        """The fitted target in a panel, with the stations in the order of the fit."""
        fitted = self.fitted
        panel = panel.of_stations(fitted.known_stations)
        return Series(panel, fitted.target, panel.rows_of(fitted.stations), self.settings.horizons)

    def predict_from(
        self, series: Series, origins: Origins, outlook: Outlook | None = None
    ) -> pd.DataFrame:
        """`predict` for a prepared table, from origins in the calibration span or after it."""
        fitted, calibration = self.fitted, self.fitted.intervals
        limits.check_forecasts(len(origins), len(series.horizons))
        # The intervals adapt to the errors of earlier forecasts, so those are made again.
        zero, earliest = fitted.calibration_step(series.panel), int(origins.step.min())
        first, stop = zero + calibration.first_needed(earliest - zero), origins.step.max() + 1
        able = min(max(first, self.model.history(fitted.state) - 1), earliest)
        forecasts = self._every_forecast(fitted.state, fitted.floor, series, first, able, stop)
        readings = series.panel[series.target][series.stations, :stop].T
        centre, width = intervals.track(calibration, readings, forecasts)
        at = origins.step - first, series.stations.searchsorted(origins.station)
        lowest = lowest_values(fitted.floor, series, origins)
        outlook = outlook or Outlook(series, self.settings.target)
        return outlook.frame(origins, forecasts[at], lowest, calibration, centre[at], width[at])

    def forecasts_from(self, series: Series, origins: Origins) -> np.ndarray:
        """Only the forecasts of `predict_from`, as (origins, horizons)."""
        return self._forecast(self.fitted.state, self.fitted.floor, series, origins)

    def report(self, path: PathLike, table: pd.DataFrame) -> None:
        """Write one self-contained HTML page about the model, on its fitting data or newer."""
        from forecasting_plugins import report  # matplotlib is slow to import

        report.of_fit(path, self, table)

    def save(self, folder: PathLike) -> None:
        """Store the model for `fp.load`. If saving fails, a model already there stays whole."""
        contents = {"model": self.name, "settings": self.settings.stored()}
        storage.write(folder, contents | {"fitted": vars(self.fitted)})

    def _every_forecast(
        self, state: State, floor: str, series: Series, first: int, able: int, stop: int
    ) -> np.ndarray:
        """(steps from `first` to `stop`, stations, horizons), with NaN before the step `able`."""
        forecasts = np.full((stop - first, len(series.stations), len(series.horizons)), np.nan)
        origins = series.origins(able, stop)
        at = origins.step - first, series.stations.searchsorted(origins.station)
        forecasts[at] = self._forecast(state, floor, series, origins)
        return forecasts

    def _forecast(self, state: State, floor: str, series: Series, origins: Origins) -> np.ndarray:
        forecast = self.model.predict(state, series.panel, series.target, origins)
        forecast = np.asarray(forecast, float)
        shape = (len(origins), len(series.horizons))
        if forecast.shape != shape or not np.isfinite(forecast).all():
            raise UsageError(
                f"the model {self.name!r} must predict finite values of shape {shape}; got shape "
                f"{forecast.shape}, with {np.count_nonzero(~np.isfinite(forecast))} not finite"
            )
        return np.maximum(forecast, lowest_values(floor, series, origins))


def load(folder: PathLike) -> Forecaster:
    """The forecaster that `Forecaster.save` stored in `folder`. No stored code is run."""
    try:
        contents = storage.read(folder)
        # Forecasting needs no optimizer, and the one that was used may not be registered here.
        forecaster = Forecaster(contents["model"], **contents["settings"] | {"optimizer": None})
        forecaster.settings.optimizer = contents["settings"]["optimizer"]
        forecaster._fitted = Fitted(**contents["fitted"])
    except UsageError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UsageError(f"the model in {folder} is damaged ({error}); fit it again") from None
    return forecaster
