"""What is known of a station's surroundings at some time steps."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from forecasting_plugins.data.names import pollutant, quantity
from forecasting_plugins.features.lags import is_direction, unwrapped
from forecasting_plugins.outages.neighbours import Agreement
from forecasting_plugins.panel import Panel

_YEAR = pd.Timedelta(days=365)
_SEASONS = np.column_stack(unwrapped(np.arange(367) * 360 / 365.25))  # by the day of the year


@dataclass(frozen=True)
class Inputs:
    """A row per estimate. `now` and `before` have a column per neighbour, the nearest first."""

    now: np.ndarray
    before: np.ndarray
    weather: np.ndarray
    calendar: np.ndarray


@dataclass(frozen=True)
class Surroundings:
    """How the `Inputs` of one station are gathered, as settled by the fitting data."""

    target: str
    station: int  # this and the neighbours are rows of the panel
    neighbours: np.ndarray
    agreement: Agreement
    lag: int
    weather: dict[str, np.ndarray]  # each variable's usual value; a direction's has two parts
    has_seasons: bool

    @classmethod
    def fit(
        cls, panel: Panel, target: str, station: int, neighbours: np.ndarray, lag: int
    ) -> "Surroundings":
        times = panel.times[~np.isnan(panel[target][station])]
        usual = {}
        for name in panel.readings:
            if name != target and quantity(name) and not pollutant(name):
                values = _nearest_weather(
                    panel, name, [station, *neighbours], np.arange(len(panel))
                )
                if not np.isnan(values).all():
                    usual[name] = np.nanmean(values, axis=0)
        agreement = Agreement.fit(panel[target][neighbours].T)
        has_seasons = times[-1] - times[0] >= _YEAR  # or the next season would be unlike any seen
        return cls(target, station, neighbours, agreement, lag, usual, has_seasons)

    def is_heard(self, panel: Panel) -> np.ndarray:
        """At which steps some neighbour has a reading."""
        return ~np.isnan(panel[self.target][self.neighbours]).all(axis=0)

    def observed(self, panel: Panel, steps: np.ndarray) -> Inputs:
        """The inputs at steps that are heard."""
        readings = panel[self.target][self.neighbours].T
        now = self.agreement.complete(readings[steps])
        before = self.agreement.complete(readings[np.maximum(steps - self.lag, 0)])
        before = np.where(np.isnan(before), now, before)
        return Inputs(now, before, self._weather(panel, steps), self._calendar(panel.times[steps]))

    def expected(
        self, panel: Panel, origins: np.ndarray, times: pd.DatetimeIndex, forecasts: np.ndarray
    ) -> Inputs:
        """The inputs at later times: the neighbours' forecasts, and the weather at the origin."""
        now = self.agreement.complete(forecasts)
        return Inputs(now, now, self._weather(panel, origins), self._calendar(times))

    def _weather(self, panel: Panel, steps: np.ndarray) -> np.ndarray:
        columns = [np.empty((len(steps), 0))]
        for name, usual in self.weather.items():
            values = _nearest_weather(panel, name, [self.station, *self.neighbours], steps)
            columns.append(np.where(np.isnan(values), usual, values))
        return np.hstack(columns)

    def _calendar(self, times: pd.DatetimeIndex) -> np.ndarray:
        return np.column_stack([times.hour, _SEASONS[times.day_of_year] * self.has_seasons])


def _nearest_weather(panel: Panel, name: str, stations: list[int], steps: np.ndarray) -> np.ndarray:
    values = first_reading(panel[name], stations, steps)
    return np.column_stack(unwrapped(values)) if is_direction(name) else values[:, None]


def first_reading(values: np.ndarray, stations: Any, steps: np.ndarray) -> np.ndarray:
    """At each step, the reading of the first of these stations that has one."""
    first = values[stations[0]].take(steps)
    gaps = np.flatnonzero(np.isnan(first))
    others = values[np.ix_(stations, steps[gaps])]
    first[gaps] = others[np.isnan(others).argmin(axis=0), np.arange(len(gaps))]
    return first
