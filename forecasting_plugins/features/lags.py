"""Recent readings as a row of numbers per origin, for models that learn from a plain X and y."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from forecasting_plugins import checks, limits
from forecasting_plugins.data import fill
from forecasting_plugins.data.names import quantity
from forecasting_plugins.panel import Panel
from forecasting_plugins.splits import Origins, Series, Split
from forecasting_plugins.target import is_concentration
from metaheur.checks import whole
from metaheur.errors import UsageError

OPTIONS: dict[str, Any] = {"inputs": None, "features": "full", "lags": None, "fill": "forward"}

CYCLES = {"day": 1.0, "half day": 0.5, "week": 7.0, "year": 365.2425}  # in days
_OTHERS_LAGS = slice(0, 4, 3)  # those of the target's lags that other variables get: 1 h and 6 h


@dataclass(frozen=True)
class LagFeatures:
    """What the training span says about how to build the rows. Every field can be stored."""

    target: str
    inputs: list[str]
    lags: list[int]
    cycles: list[str]
    fill: str
    from_latest: bool  # whether the model learns the change from the latest reading
    means: np.ndarray  # (inputs, stations)
    neighbours: np.ndarray  # (stations, count)

    @classmethod
    def fit(cls, split: Split, options: dict[str, Any]) -> "LagFeatures":
        """Settle the `OPTIONS` from the training span alone."""
        panel = split.panel.until(split.cut)
        full = checks.one_of("features", options["features"], ("full", "readings")) == "full"
        inputs = choose_inputs(panel, split, options["inputs"])
        return cls(
            target=split.target,
            inputs=inputs,
            lags=choose_lags(panel, options["lags"], full),
            cycles=choose_cycles(panel) if full else [],
            fill=checks.one_of("fill", options["fill"], ("forward", "neighbours", "mean")),
            from_latest=full and split.target in inputs,
            means=np.array([station_means(valid(panel, name)) for name in inputs]),
            neighbours=fill.nearest(panel[split.target]),
        )

    @property
    def history(self) -> int:
        return max(self.lags, default=0) + 1

    @property
    def most_columns(self) -> int:
        return len(self.lags) + 6 * len(self.inputs) + 2 * len(self.cycles) + 5

    def rows(self, panel: Panel, origins: Origins) -> tuple[np.ndarray, np.ndarray]:
        """X with a row per origin, and as one column the level that y is measured from."""
        X = np.array([values.astype(np.float32) for values in self._columns(panel, origins)]).T
        level = np.zeros(len(origins))
        if self.from_latest:
            level = self._filled(panel, self.target)[origins.station, origins.step]
        return X, level[:, None]

    def _columns(self, panel: Panel, origins: Origins) -> Iterator[np.ndarray]:
        """Each input at the origin and its changes, then the other stations and the calendar."""
        at = origins.station * len(panel) + origins.step
        back = [at - np.minimum(lag, origins.step) for lag in self.lags]
        # With less than a year to learn from, the next season's levels would be unlike any seen.
        drifting = self.from_latest and "year" not in self.cycles and bool(back)
        for name in self.inputs:
            values, is_other = self._filled(panel, name), name != self.target
            for series in unwrapped(values) if is_direction(name) else [values]:
                now = series.take(at)
                usual = sum(map(series.take, back)) / len(back) if drifting and is_other else 0
                yield now - usual
                for earlier in back[_OTHERS_LAGS] if is_other else back:
                    yield now - series.take(earlier)
        if self.from_latest and len(panel.stations) > 1:
            yield self.means[self.inputs.index(self.target), origins.station]
            for gap in self._gaps_to_others(panel):
                yield gap.take(at)
                yield gap.take(at - np.minimum(1, origins.step))
        for cycle in self.cycles:
            for series in unwrapped(phase(panel, cycle)):
                yield series[origins.step]

    def _filled(self, panel: Panel, name: str) -> np.ndarray:
        values = valid(panel, name)
        if self.fill == "neighbours" and not is_direction(name):
            values = fill.from_neighbours(values, self.neighbours)
        if self.fill != "mean":
            values = fill.forward(values)
        return np.where(np.isnan(values), self.means[self.inputs.index(name), :, None], values)

    def _gaps_to_others(self, panel: Panel) -> Iterator[np.ndarray]:
        """How far the neighbours, and all stations, are from each station; 0 where silent."""
        readings, own = valid(panel, self.target), self._filled(panel, self.target)
        reporting = np.count_nonzero(~np.isnan(readings), axis=0)
        network = np.nansum(readings, axis=0) / np.where(reporting > 0, reporting, np.nan)
        for others in (fill.neighbour_mean(readings, self.neighbours), network):
            yield np.nan_to_num(others - own)


def valid(panel: Panel, name: str) -> np.ndarray:
    """A variable's readings; a negative concentration is a fault of the instrument, so missing."""
    values = panel[name]
    return np.where(values < 0, np.nan, values) if is_concentration(panel, name) else values


def is_direction(name: str) -> bool:
    return quantity(name) == "wind direction"


def unwrapped(degrees: np.ndarray) -> list[np.ndarray]:
    angle = np.radians(degrees % 360)
    return [np.sin(angle), np.cos(angle)]


def station_means(values: np.ndarray) -> np.ndarray:
    """Each station's mean, or that of all stations where it has no reading."""
    counts, totals = np.count_nonzero(~np.isnan(values), axis=1), np.nansum(values, axis=1)
    return np.where(counts > 0, totals / np.maximum(counts, 1), totals.sum() / max(counts.sum(), 1))


def choose_inputs(panel: Panel, split: Series, asked: Any) -> list[str]:
    """The variables asked for; or else the target and all that are observed often enough."""
    counts = {name: np.count_nonzero(~np.isnan(v)) for name, v in panel.readings.items()}
    if asked is None:
        asked = [name for name in counts if counts[name] >= counts[split.target] / 5]
    asked = checks.at_most("variables, or name some as inputs", asked, limits.MOST_INPUTS)
    names = list(dict.fromkeys(panel.column(str(name)) for name in asked))
    if not names:
        raise UsageError("inputs is empty; name some variables, or leave it out to use all")
    if empty := [name for name in names if not counts[name]]:
        raise UsageError(f"{empty[0]} has no reading in the training span; leave it out of inputs")
    return names


def choose_lags(panel: Panel, asked: Any, full: bool) -> list[int]:
    """The lags asked for; or else a few steps back, and out to the same time a day or week ago."""
    if asked is not None:
        asked = checks.at_most("lags", asked, limits.MOST_LAGS)
        lags = sorted({whole("a lag", lag) for lag in asked})
        if lags and lags[-1] >= len(panel):
            raise UsageError(f"a lag of {lags[-1]} is beyond the {len(panel)} training steps")
        return lags
    if not full:
        return []
    season = season_in_steps(panel)
    usual = {1, 2, 3, season // 4, season // 2, 3 * season // 4, season - 1}
    return sorted(lag for lag in usual if 0 < lag <= max(len(panel) // 4, 1))


def choose_cycles(panel: Panel) -> list[str]:
    """The cycles that the steps can resolve and that the training span goes all the way round."""
    step = step_in_days(panel)
    return [name for name, days in CYCLES.items() if 2 * step < days <= step * len(panel)]


def season_in_steps(panel: Panel) -> int:
    """A day, or a week of daily steps, or else a dozen steps."""
    per_day = round(1 / step_in_days(panel))
    return per_day if per_day > 1 else 7 if per_day == 1 else 12


def phase(panel: Panel, cycle: str) -> np.ndarray:
    """How far each step is through one of the `CYCLES`, in degrees."""
    days = (panel.times.to_numpy() - np.datetime64(0, "us")) / np.timedelta64(1, "D")
    return 360 * days / CYCLES[cycle] % 360


def step_in_days(panel: Panel) -> float:
    return panel.step / pd.Timedelta(days=1)
