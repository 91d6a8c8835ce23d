"""Intervals at every step, each from the errors known at its origin.

They adapt along runs of two blocks of steps at one station. Many runs advance together, in arrays
of (steps, horizons, runs). The constants were chosen on validation spans.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from forecasting_plugins.data import fill
from forecasting_plugins.intervals.calibration import TINY, Calibration, bent

_MEAN_STEPS, _CHANGE_STEPS, _ERROR_STEPS = 120, 20, 10  # how long each running mean remembers
_REACH = 2  # of the widening either way, or a stuck sensor would wind it down without end
_PEAK = 0.25  # more widening for a forecast well above the recent mean, and for the overall one
_EDGE = 0.1  # a near miss counts in part, so that rounding in a forecast moves no later interval
_HEADROOM = 1.5  # over the worst known error, or errors that keep growing would all be missed
_CELLS = 2**19  # steps × horizons × runs worked on at once


def track(
    calibration: Calibration, readings: np.ndarray, forecasts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each interval's centre and half-width on the bent scale.

    The forecasts begin at the start of a block, and are from the last steps of the readings.
    """
    count = len(forecasts)
    readings = padded(bent(readings, calibration.bend), max(count - len(readings), 0), 0)
    moves, unseen = changes(readings)[-count:], _unseen(calibration, readings, count)
    centres, widths = np.empty(forecasts.shape), np.empty(forecasts.shape)
    for runs in _runs(calibration, count, len(calibration.horizons)):
        inputs = map(runs.read, (readings[-count:], moves, forecasts, unseen))
        centre, width = _adapt(calibration, runs.station, *inputs)
        runs.write(centres, centre)
        runs.write(widths, width)
    return centres, widths


def recent_means(calibration: Calibration, values: np.ndarray) -> np.ndarray:
    """What `track` draws centres towards, as (steps, stations, 1), from bent readings."""
    means = np.empty((*values.shape, 1))
    for runs in _runs(calibration, len(values), 1):
        runs.write(means, _recent_mean(runs.read(values), calibration.mean[runs.station]))
    return means


def changes(values: np.ndarray) -> np.ndarray:
    """How far each reading is from the one before it."""
    return np.abs(values - padded(fill.forward(values.T).T[:-1], 1, 0))


def padded(values: np.ndarray, before: int, after: int) -> np.ndarray:
    """With steps of NaN."""
    start, end = (np.full((steps, *values.shape[1:]), np.nan) for steps in (before, after))
    return np.concatenate([start, values, end])


@dataclass(frozen=True)
class _Runs:
    station: np.ndarray  # of each run
    cells: np.ndarray  # (steps, runs): positions in a flattened array of (steps, stations)
    kept: np.ndarray  # (steps, runs): False where a run only warms up, or is past the end

    def read(self, values: np.ndarray) -> np.ndarray:
        rows = values.reshape(len(values) * values.shape[1], -1)
        return np.ascontiguousarray(rows.take(self.cells, axis=0).mT)

    def write(self, target: np.ndarray, values: np.ndarray) -> None:
        target.reshape(-1, target.shape[2])[self.cells[self.kept]] = values.mT[self.kept]


def _runs(calibration: Calibration, count: int, horizons: int) -> Iterator[_Runs]:
    block, stations = calibration.block, len(calibration.mean)
    along = np.arange(min(2 * block, count))[:, None]
    total = len(range(0, max(count - block, 1), block)) * stations
    together = max(_CELLS // (len(along) * horizons), 1)
    for first in range(0, total, together):
        number, station = np.divmod(np.arange(first, min(first + together, total)), stations)
        steps = number * block + along
        kept = (steps < count) & ((along >= block) | (number == 0))
        yield _Runs(station, np.minimum(steps, count - 1) * stations + station, kept)


def _adapt(
    known: Calibration,
    station: np.ndarray,
    readings: np.ndarray,
    moves: np.ndarray,
    forecasts: np.ndarray,
    unseen: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    horizons, steps = known.horizons, np.arange(len(readings))[:, None]
    overall, deviation = known.mean[station], known.deviation[station]
    forecasts = bent(forecasts, known.bend)
    above = forecasts - _recent_mean(readings, overall)
    centre = forecasts - known.pull[:, None] * above
    peak = (above / deviation).clip(0, 1) + ((forecasts - overall) / deviation).clip(0, 1)

    # An error is kept by its origin, and read through `due` at the step when it becomes known.
    # Until the first is due, that points at the last origin, whose error is never known.
    size = np.abs(padded(readings, 0, 1)[np.minimum(steps + horizons, len(steps)), 0] - centre)
    due = np.where(steps < horizons, len(steps) - 1, steps - horizons)
    due = due * len(horizons) + np.arange(len(horizons))

    # Until errors are known, as in a short table, the readings' unrest stands in for them.
    unrest = _running_mean(moves / known.change[station], _CHANGE_STEPS, prior=1, weight=3)
    expected = known.error[station].T * unrest
    errors = (size / _ageing(expected, unseen)).reshape(-1, len(station)).take(due, axis=0)
    # Errors h steps ahead come in runs of about h, so each says less.
    memory = _ERROR_STEPS * np.sqrt(horizons)[:, None]
    usual = _running_mean(errors, memory, prior=expected, weight=0.4 * memory)
    quantile, ageing = known.quantile[:, None], _ageing(usual, unseen)
    width = quantile * usual * np.exp(_PEAK * peak) * ageing
    if not known.gain:
        return centre, width

    # After a run of misses all of these rise at once, though no quantile is far past the worst.
    worst = np.fmax(np.fmax.accumulate(errors), known.worst[station].T)
    most = _HEADROOM * max(-math.log10(1 - known.level), 1) * ageing
    most *= np.maximum(worst, quantile * expected)
    return centre, np.minimum(width * np.exp(_widening(known, size, width, most, due)), most)


def _widening(
    known: Calibration, size: np.ndarray, width: np.ndarray, most: np.ndarray, due: np.ndarray
) -> np.ndarray:
    """The log of a factor on `width`, which each miss raises and each hit lowers.

    A miss is log(size / the final width) / edge + 1/2, within 0 to 1, and moves the widening by
    gain × (miss − alpha). Only what depends on the widening is left inside the loop.
    """
    alpha = 1 - known.level
    gain = known.gain / np.sqrt(alpha * known.level * known.horizons)[:, None]
    # With an edge under half the gain, each near miss would magnify rounding.
    edge = np.maximum(_EDGE, 0.6 * gain)
    free, capped = (np.log(size / limit + TINY) / edge + 0.5 for limit in (width, most))
    free, least = gain * (free - alpha), gain * (capped.clip(0, 1) - alpha)
    greatest = np.where(np.isnan(size), 0, gain * (1 - alpha))  # fmin takes 0 over NaN
    slope, low, high = (np.full(size.shape[1:], v) for v in (gain / edge, -_REACH, _REACH))
    widening, nudges, now = np.empty(size.shape), np.zeros(size.shape), np.zeros(size.shape[1:])
    by_origin = nudges.reshape(-1, size.shape[2])
    for step, arrived in enumerate(due):
        now = np.minimum(
            np.maximum(now + by_origin.take(arrived, 0), low), high, out=widening[step]
        )
        np.fmin(np.maximum(free[step] - slope * now, least[step]), greatest[step], out=nudges[step])
    return widening


def _recent_mean(readings: np.ndarray, overall: np.ndarray) -> np.ndarray:
    return _running_mean(readings, _MEAN_STEPS, prior=overall, weight=5)


def _running_mean(
    values: np.ndarray,
    memory: float | np.ndarray,
    prior: float | np.ndarray,
    weight: float | np.ndarray,
) -> np.ndarray:
    """Over about the last `memory` values so far, and a prior that counts as `weight` more."""
    known = ~np.isnan(values)
    sums = np.stack([np.where(known, values, 0), known], axis=1)
    kept = np.stack([1 - known / memory] * 2, axis=1)
    for before, now, share in zip(sums, sums[1:], kept[1:], strict=False):
        now += share * before
    return (sums[:, 0] + weight * prior) / (sums[:, 1] + weight)


def _ageing(error: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    """By how much the age of the latest reading multiplies an error."""
    return np.sqrt(1 + np.square(unseen / error))


def _unseen(calibration: Calibration, readings: np.ndarray, count: int) -> np.ndarray:
    """The further error to expect where the latest reading is older than the origin."""
    ages = (np.arange(len(readings)) - fill.last_seen(readings.T))[:, -count:]
    horizons, lags = calibration.horizons, 2 ** np.arange(calibration.drift.shape[1])
    unseen = np.zeros((count, *calibration.error.shape))
    for station in np.flatnonzero(ages.any(axis=1)):
        age, drift = ages[station], calibration.drift[station]
        late = np.interp(age[age > 0, None] + horizons, lags, drift**2)
        unseen[age > 0, station] = np.abs(late - np.interp(horizons, lags, drift**2)) ** 0.5
    return unseen
