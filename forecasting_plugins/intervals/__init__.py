"""Conformal intervals that adapt to the level and the season, for each station and horizon.

An error is measured on a square-root scale, from a centre between the forecast and the recent
mean, in units of the recent errors. The calibration span gives the quantile of that measure (Lei
et al., 2018). From there on each miss widens the intervals and each hit narrows them, which holds
their coverage when the errors change (Gibbs and Candès, 2021).

Arrays here are (steps, stations) for readings, and (steps, stations, horizons) for forecasts by
their origin, with NaN where there is none.
"""

import math
from dataclasses import replace

import numpy as np

from forecasting_plugins.intervals.calibration import TINY, Calibration, bent
from forecasting_plugins.intervals.tracking import changes, padded, recent_means, track

__all__ = ["Calibration", "calibrate", "errors_needed", "track"]

_ROUNDING = 1e-9  # 0.9 / (1 - 0.9) is a hair over 9 in floats


def errors_needed(level: float) -> int:
    """The fewest calibration errors that give a finite interval at `level`."""
    return math.ceil(level / (1 - level) - _ROUNDING)


def calibrate(
    readings: np.ndarray, forecasts: np.ndarray, horizons: np.ndarray, level: float, skewed: bool
) -> Calibration:
    """From all the fitting data, and the forecasts from each of its last steps.

    `skewed` says that the readings stop at zero, so that their errors grow with their size.
    """
    bend = 0.1 * float(np.nanmean(np.abs(readings))) if skewed else None
    values, count = bent(readings, bend), len(forecasts)
    ones, lags = np.ones(len(horizons)), 2 ** np.arange(int(math.log2(len(values))))
    drift = np.array([_mean_size(values[lag:] - values[:-lag]) for lag in lags]).T
    draft = Calibration(
        level=level,
        gain=0.0,
        horizons=horizons,
        bend=bend,
        mean=np.nanmean(values, axis=0),
        deviation=np.nanstd(values, axis=0) + TINY,
        # A calm span must not make the first real change look endless.
        change=np.maximum(_mean_size(changes(values)[-count:]), drift[:, 0] / 10),
        drift=np.maximum.accumulate(drift, axis=1),
        error=np.ones(forecasts.shape[1:]),
        worst=np.full(forecasts.shape[1:], np.inf),
        pull=ones,
        quantile=ones,
        tail=ones,
    )

    later = padded(values[-count:], 0, horizons[-1])
    errors = np.stack([later[h : h + count] for h in horizons], axis=2)
    to_mean = -bent(forecasts, bend)
    errors += to_mean
    to_mean += recent_means(draft, values[-count:])
    pull = _slopes(to_mean, errors, horizons)
    errors -= pull * to_mean
    draft = replace(draft, pull=pull, error=_mean_size(errors))

    del to_mean
    sizes = np.abs(errors) / track(draft, readings, forecasts)[1]
    columns = sizes.reshape(-1, len(horizons)).T
    quantile, middle, high = np.array([_quantiles(column, level) for column in columns]).T
    tail = math.log(math.log2(10)) / (np.log((high + TINY) / (middle + TINY)) + TINY)
    gain = 0.04 + 0.4 / math.sqrt(count)  # a short calibration is sooner overruled
    return replace(
        draft,
        gain=gain,
        worst=np.fmax(np.fmax.reduce(np.abs(errors)), draft.error),
        # A stuck sensor has no errors at all, so keep a third of the exponential's quantile.
        quantile=np.maximum(quantile, -math.log(1 - level) / 3),
        tail=tail.clip(0.5, 2),
    )


def _mean_size(values: np.ndarray) -> np.ndarray:
    """Over the steps. A station with too few values of its own takes that of all stations."""
    total, count = (
        np.fmax(np.abs(values), 0).sum(axis=0),
        len(values) - np.isnan(values).sum(axis=0),
    )
    pooled = total.sum(axis=0) / np.maximum(count.sum(axis=0), 1)
    return np.where(count >= 5, total / np.maximum(count, 1), pooled) + TINY


def _slopes(x: np.ndarray, y: np.ndarray, horizons: np.ndarray) -> np.ndarray:
    """Of y on x for each horizon, within 0 to 1, and less where there is little to go on."""
    x = np.where(np.isnan(y), np.nan, x)
    slopes = np.nansum(x * y, axis=(0, 1)) / (np.nansum(x * x, axis=(0, 1)) + TINY)
    runs = np.count_nonzero(~np.isnan(y), axis=(0, 1)) / horizons
    return slopes.clip(0, 1) * runs / (runs + 3)


def _quantiles(sizes: np.ndarray, level: float) -> np.ndarray:
    """The ⌈(n + 1)·level⌉-th smallest of n known values, their median and their 90th percentile."""
    known = np.sort(sizes[~np.isnan(sizes)])
    rank, last = math.ceil((len(known) + 1) * level - _ROUNDING), len(known) - 1
    return np.interp([rank - 1, 0.5 * last, 0.9 * last], np.arange(len(known)), known)
