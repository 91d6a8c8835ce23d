"""Hourly readings of all stations, and the trailing averages that the standards take of them."""

import numpy as np

from forecasting_plugins.data.grid import Places
from forecasting_plugins.data.steps import DAY, describe
from metaheur.errors import UsageError

_HOUR = DAY // 24
_BLOCK = 2**14  # hours that stay in the processor's cache


class Hours:
    """The rows of a table, laid out as whole days of 24 hours, one station after another.

    An empty day comes before each station's first, so no window reaches into another station.
    Every average here is trailing: its value at an hour uses that hour and earlier ones only.
    """

    def __init__(self, places: Places, hour_ending: bool, hours_ahead: np.ndarray) -> None:
        """`hours_ahead` is added to the times of each station."""
        step, (firsts, lasts) = places.axis.step, places.spans()
        if _HOUR % step:
            raise UsageError(
                f"an index needs daily values, or readings every hour or fraction of an hour; "
                f"these come every {describe(step)}, so read them with step (--step) set to 1d"
            )
        self._per_hour, counts = _HOUR // step, lasts - firsts + 1
        # From a station's slot to the steps since 1970 at which the reading's period began.
        begins = (places.axis.phase + (hours_ahead * _HOUR).astype(int)) // step - hour_ending
        per_day = 24 * self._per_hour
        first_days = (places.slots[firsts] + begins) // per_day - 1
        lengths = (places.slots[lasts] + begins) // per_day - first_days + 1
        shifts = np.cumsum(lengths) - lengths - first_days
        steps = np.empty(len(places.slots), int)
        steps[places.rows] = places.slots + np.repeat(begins + per_day * shifts, counts)
        self._hours = steps // self._per_hour
        self._size = 24 * int(lengths.sum())
        # Until the last reading of an hour is in, the latest whole hour is the one before.
        self.latest = (steps + 1) // self._per_hour - 1

        days = np.arange(lengths.sum()) - np.repeat(shifts, lengths)
        real = np.flatnonzero(days != np.repeat(first_days, lengths))
        self.day_ends, self.dates = 24 * real + 23, days[real].astype("M8[D]").astype("M8[us]")
        self.day_rows = np.arange(len(steps))[places.rows][firsts].repeat(lengths - 1)

    def means(self, values: np.ndarray) -> np.ndarray:
        """The mean of each hour that has 45 minutes of readings."""
        if self._per_hour == 1:
            hourly = np.full(self._size, np.nan)
            hourly[self._hours] = values
            return hourly
        valid = ~np.isnan(values)
        counts = np.bincount(self._hours[valid], minlength=self._size)
        sums = np.bincount(self._hours[valid], values[valid], self._size)
        return sums / np.where(counts >= 0.75 * self._per_hour, counts, np.nan)


def count(hourly: np.ndarray, hours: int) -> np.ndarray:
    """How many of the last `hours` have a value."""
    return _trailing(np.add, (~np.isnan(hourly)).view(np.int8), hours)


def mean(hourly: np.ndarray, hours: int, least: int) -> np.ndarray:
    """The mean of the last `hours`, where at least `least` of them have a value."""
    counts = count(hourly, hours)
    sums = _trailing(np.add, np.fmax(hourly, 0), hours)  # no concentration is negative
    sums[counts < least] = np.nan
    return np.divide(sums, counts, out=sums)


def highest(hourly: np.ndarray, hours: int, least: int, unless_above: float = np.inf) -> np.ndarray:
    """The highest of the last `hours`, where `least` have a value or it is high regardless."""
    top = _trailing(np.fmax, hourly, hours)
    return np.where((count(hourly, hours) >= least) | (top > unless_above), top, np.nan)


def nowcast(hourly: np.ndarray) -> np.ndarray:
    """The EPA's 12-hour mean for particulates, which forgets faster when the air is changing."""
    top = _trailing(np.fmax, hourly, 12)
    ratio = np.fmax(_trailing(np.fmin, hourly, 12) / np.where(top > 0, top, 1), 0.5)
    terms = np.pad([np.fmax(hourly, 0), ~np.isnan(hourly)], [(0, 0), (11, 0)])
    sums = np.zeros((2, len(hourly)))  # of the values, and of their weights
    for start in range(0, len(hourly), _BLOCK):
        own, weight = sums[:, start : start + _BLOCK], ratio[start : start + _BLOCK]
        for oldest in range(start, start + 12):  # by Horner's rule
            own *= weight
            own += terms[:, oldest : oldest + len(weight)]
    return sums[0] / np.where(count(hourly, 3) >= 2, sums[1], np.nan)


def _trailing(combine: np.ufunc, hourly: np.ndarray, hours: int) -> np.ndarray:
    """The last `hours` combined, from two windows of half the length."""
    if hours == 1:
        return hourly
    shift = 1 if hours % 2 else hours // 2
    earlier = _trailing(combine, hourly, hours - shift)
    later = hourly if hours % 2 else earlier
    result = np.empty_like(hourly)
    result[:shift] = later[:shift]
    combine(later[shift:], earlier[:-shift], out=result[shift:])
    return result
