"""Forecasts as users get them: intervals, the age of their data, chances and categories."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from forecasting_plugins import checks, limits
from forecasting_plugins.air_quality import STANDARDS
from forecasting_plugins.air_quality.concentrations import concentrations
from forecasting_plugins.data import fill
from forecasting_plugins.data.names import key, pollutant
from forecasting_plugins.intervals import Calibration
from forecasting_plugins.splits import Origins, Series
from forecasting_plugins.target import advice_on_units, standard_of
from metaheur.checks import number
from metaheur.errors import UsageError

CHANCE = "chance_above_"  # and the threshold, with every digit


class Outlook:
    """What is asked for of a series, checked before any forecast is made."""

    def __init__(
        self,
        series: Series,
        target: str,
        thresholds: float | Iterable[float] = (),
        standard: str | None = None,
    ) -> None:
        self.series = series
        thresholds = checks.at_most("thresholds", thresholds, limits.MOST_THRESHOLDS)
        self.thresholds = [number("a threshold", value) for value in thresholds]
        own = standard_of(target) if series.target == "AQI" else None
        if own and standard not in (None, own):
            raise UsageError(f"the model forecasts the index of {own}, so leave out {standard=}")
        standard = standard or own
        self.index = None if standard is None else Index(series, standard)

    def frame(
        self,
        origins: Origins,
        forecast: np.ndarray,
        lowest: np.ndarray,
        calibration: Calibration,
        centre: np.ndarray,
        width: np.ndarray,
    ) -> pd.DataFrame:
        """A row for each origin and horizon."""
        panel, horizons = self.series.panel, self.series.horizons
        each, step = len(horizons), origins.step
        latest = fill.last_seen(panel[self.series.target])[origins.station, step]
        lower, upper = calibration.bounds(centre, width)
        columns = {
            "station": pd.Index(panel.stations).take(origins.station.repeat(each)),
            "origin": panel.times[step].repeat(each),
            "time": panel.times_of(np.add.outer(step, horizons).ravel()),
            "horizon": np.tile(horizons, len(origins)),
            "forecast": forecast.ravel(),
            "lower": lower.clip(lowest, forecast).ravel(),
            "upper": np.maximum(upper, forecast).ravel(),
            "last_reading": panel.times[latest].repeat(each),
            "stale": (latest < step).repeat(each),
        }
        for threshold in self.thresholds:
            chance = calibration.chance_above(threshold, centre, width).round(4)  # all it can know
            name = CHANCE + np.format_float_positional(threshold, trim="-")
            columns[name] = np.where(threshold < lowest, 1, chance).ravel()
        if self.index:
            columns |= self.index(forecast.ravel())
        return pd.DataFrame(columns, copy=False)


class Index:
    """Reads values of the target as an air quality index, which for a pollutant is its own."""

    def __init__(self, series: Series, standard: str) -> None:
        self.rules = STANDARDS[checks.one_of("standard", standard, STANDARDS)]()
        panel, target = series.panel, series.target
        self.pollutant, named = pollutant(target) or ("", None)
        if self.pollutant not in self.rules.units:
            if self.pollutant or "aqi" not in key(target):
                raise UsageError(
                    f"{standard} has categories for AQI and {', '.join(self.rules.units)}, but "
                    f"not for {target}; leave the standard out"
                )
            return
        # The readings show whether the unit is plausible, and a 1 how to convert it.
        readings = pd.DataFrame({target: np.append(panel[target], 1)})
        readings.attrs["units"] = panel.units
        with advice_on_units():
            self.factor = concentrations(readings, self.rules, {})[self.pollutant][named][-1]
        self.periods = [named or self.rules.daily_hours.get(self.pollutant, 24)]
        if self._sub_index(np.zeros(1), self.periods[0]) is None:
            raise UsageError(f"{standard} has no categories for the average that {target} holds")
        is_hourly = not named and panel.step < pd.Timedelta(days=1)
        hourly = self._sub_index(np.zeros(1), 1) if is_hourly else None
        if hourly is not None and not np.isnan(hourly).any():  # a table that starts from zero
            self.periods.insert(0, 1)

    def __call__(self, values: np.ndarray) -> dict[str, np.ndarray]:
        values = np.maximum(values, 0)
        index = np.full(len(values), np.nan) if self.pollutant else np.rint(values)
        for period in self.periods if self.pollutant else []:
            off_table = np.isnan(index)
            index[off_table] = self._sub_index(self.factor * values[off_table], period)
        return {"aqi": index, "category": self.rules.category(pd.Series(index)).array}

    def _sub_index(self, values: np.ndarray, period: int) -> np.ndarray | None:
        return self.rules.sub_index(self.pollutant, {period: values})
