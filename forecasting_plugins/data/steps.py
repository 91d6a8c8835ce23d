"""The time step that readings keep to. Times here are microseconds, sorted within each station."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecasting_plugins.data.words import counted
from metaheur.errors import UsageError

SECOND = 1_000_000
DAY = 86_400 * SECOND
MONTH = 2_629_746 * SECOND  # on average
_ROUND_STEPS = SECOND * np.array(
    [1, 2, 5, 10, 15, 20, 30]
    + [60 * minutes for minutes in (1, 2, 3, 5, 6, 10, 15, 20, 30)]
    + [3600 * hours for hours in (1, 2, 3, 4, 6, 8, 12, 24, 168)]
)
_OFF_AXIS_SHARE = 0.02  # more than this means that the step is wrong, not the odd row


@dataclass(frozen=True)
class Axis:
    """The times `phase + k * step`."""

    step: int
    phase: int

    def times(self, slots: np.ndarray) -> np.ndarray:
        """The time of each k."""
        return slots * self.step + self.phase

    def nearest(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each time's nearest k, and its distance from there."""
        slots = (times - self.phase + self.step // 2) // self.step
        return slots, np.abs(times - self.times(slots))

    @property
    def step_length(self) -> pd.Timedelta:
        """Of months, the average."""
        return pd.Timedelta(microseconds=self.step)

    @property
    def tolerance(self) -> int:
        """How late or early a logger may stamp a reading."""
        return self.step // 5


@dataclass(frozen=True)
class MonthlyAxis(Axis):
    """The same in average months, with each time then put `offset` after its month's start."""

    offset: int

    def times(self, slots: np.ndarray) -> np.ndarray:
        return _start_of((super().times(slots) - self.offset) // MONTH) + self.offset


def find_axis(stations: np.ndarray, times: np.ndarray) -> Axis:
    """The coarsest axis that nearly all the times lie on."""
    gaps = np.diff(times)[stations[1:] == stations[:-1]]
    gaps = gaps[gaps > 0]
    if not len(gaps):
        raise UsageError("no station has readings at two times, so there is no time step")
    if (step := int(gaps[0])) <= 27 * DAY and np.all(gaps == step):  # the usual case, quickly
        phases = times[np.append(True, stations[1:] != stations[:-1])] % step
        if np.all(phases == phases[0]):
            return Axis(step, int(phases[0]))
    counts = pd.Series(gaps).value_counts().sort_index().sort_values(ascending=False, kind="stable")
    usual = int(counts.index[0])
    allowed = max(_OFF_AXIS_SHARE * len(times), len(times) > 10)
    for monthly in _monthly_axes(times, usual) if usual > 27 * DAY else ():
        if np.count_nonzero(monthly.nearest(times)[1] > 3600 * SECOND) <= allowed:  # summer time
            return monthly

    # Stations that report hourly and every 15 minutes share the finer axis.
    common = [int(gap) for gap, count in counts.head(20).items() if count >= 0.01 * len(gaps)]
    for step in sorted((gap for gap in common if usual % gap == 0), reverse=True):
        axis = Axis(step, _commonest(times % step))
        if np.count_nonzero(axis.nearest(times)[1]) <= allowed:
            return axis

    # Loggers' clocks wander, and so does local midnight when it is given in UTC.
    step = int(_ROUND_STEPS[np.argmin(np.abs(np.log(_ROUND_STEPS / np.median(gaps))))])
    quarter = step // 4
    axis = Axis(step, _commonest((times + quarter // 2) // quarter % 4) * quarter)
    if np.count_nonzero(axis.nearest(times)[1] > axis.tolerance) <= allowed:
        return axis
    raise UsageError(
        f"the readings keep to no one time step (they are often {describe(usual)} apart); "
        "read them with step (--step), such as 1h, to average them over equal periods"
    )


def _monthly_axes(times: np.ndarray, usual: int) -> list[MonthlyAxis]:
    """Those on which readings are dated from the start of their months, or from the end."""
    axes = []
    for months in (times.view("M8[us]").astype("M8[M]").view("int64") + k for k in (0, 1)):
        count = int(np.gcd.reduce(months - months[0])) or round(usual / MONTH)
        offset = _commonest(times - _start_of(months))
        axes.append(MonthlyAxis(count * MONTH, int(months[0] % count) * MONTH + offset, offset))
    return sorted(axes, key=lambda axis: abs(axis.offset))


def _start_of(months: np.ndarray) -> np.ndarray:
    return months.astype("M8[M]").astype("M8[us]").view("int64")


def describe(step: int | pd.Timedelta) -> str:
    """A step in words: "1 hour", "15 minutes"."""
    length = step if isinstance(step, int) else step // pd.Timedelta(microseconds=1)
    for unit, size in {
        "month": MONTH,
        "day": DAY,
        "hour": DAY // 24,
        "minute": 60 * SECOND,
    }.items():
        if length % size == 0:
            return counted(length // size, unit)
    return f"{length / SECOND:g} s"


def _commonest(values: np.ndarray) -> int:
    return int(pd.Series(values).mode().iloc[0])
