"""Chronological splits: what a model learns from, is tuned on and is calibrated on."""

import math
import time
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from forecasting_plugins.panel import Panel
from metaheur.errors import UsageError

HELD_OUT = 0.15  # the share of the data for calibration, and of the rest for validation
LEAST_TRAINING, LEAST_VALIDATION = 10, 5  # examples per horizon
_SPARSEST, _LEAST_RUNS = 6, 12  # origins per example sampled, and runs that they lie in


@dataclass(frozen=True)
class Origins:
    """Where forecasts are made from: `panel[name][station, step]` is the reading at each."""

    station: np.ndarray
    step: np.ndarray

    def __len__(self) -> int:
        return len(self.step)

    def take(self, rows: np.ndarray | slice) -> "Origins":
        return Origins(self.station[rows], self.step[rows])


@dataclass(frozen=True)
class Examples(Origins):
    """Origins with what followed: `y` has a column per horizon, NaN where nothing was observed."""

    y: np.ndarray

    def sample(self, most: int, seed: int) -> "Examples":
        """At most `most` of the examples, drawn at random and kept in order."""
        rows = sample_rows(len(self), most, seed)
        return Examples(self.station[rows], self.step[rows], self.y[rows])


def sample_rows(count: int, most: int, seed: int) -> np.ndarray:
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])


def blocks(count: int, size: int) -> list[slice]:
    """Consecutive slices of `count` rows."""
    return [slice(first, first + size) for first in range(0, count, size)]


@dataclass(frozen=True)
class Series:
    """The target of a panel at the stations and horizons to forecast."""

    panel: Panel
    target: str
    stations: np.ndarray  # rows of the panel
    horizons: tuple[int, ...]

    def origins(self, first: int, stop: int) -> Origins:
        """Every station and step in range, once the station has had a reading to start from."""
        row, step = np.nonzero(np.logical_or.accumulate(self._seen(stop), axis=1)[:, first:])
        return Origins(self.stations[row], step + first)

    def outcomes(self, origins: Origins, stop: int) -> np.ndarray:
        """What was observed at each horizon after each origin, before the step `stop`."""
        longest = self.horizons[-1]
        readings = np.full((len(self.panel.stations), len(self.panel) + longest), np.nan)
        readings[:, :stop] = self.panel[self.target][:, :stop]
        ahead = sliding_window_view(readings, longest + 1, axis=1)
        return ahead[origins.station[:, None], origins.step[:, None], list(self.horizons)]

    def checkable(self, first: int, stop: int, least: int) -> Origins:
        """Of the forecasts that could be made and checked within a span, `least` to a horizon.

        None starts before the last step of the span before, so none overlaps that span's own.
        """
        first, seen = max(first - 1, 0), self._seen(stop)
        started = np.logical_or.accumulate(seen, axis=1)[:, first:]
        kept = np.zeros_like(started)
        for horizon in self.horizons:
            later = seen[:, first + horizon :]
            known = later & started[:, : later.shape[1]]
            if np.count_nonzero(known) < least:
                raise self._too_little()
            kept[:, : later.shape[1]] |= known
        row, step = np.nonzero(kept)
        return Origins(self.stations[row], step + first)

    def examples(self, first: int, stop: int, least: int) -> Examples:
        """The `checkable` origins with their outcomes."""
        return self._with_outcomes(self.checkable(first, stop, least), stop)

    def sample(self, first: int, stop: int, most: int, run: int, seed: int) -> Examples:
        """At most `most` of the `examples`. Of very many, only those in some runs of `run` steps.

        Rows that are close in time share the work of reading their past.
        """
        origins = self.origins(max(first - 1, 0), stop)
        if len(origins) > _SPARSEST * most:
            runs = (origins.step - origins.step.min()) // run
            count = int(runs.max()) + 1
            kept = max(count * _SPARSEST * most // len(origins), _LEAST_RUNS)
            origins = origins.take(np.isin(runs, np.linspace(count - 1, 0, kept).round()))
        origins = origins.take(sample_rows(len(origins), _SPARSEST * most, seed))
        y = self.outcomes(origins, stop)
        known = ~np.isnan(y).all(axis=1)
        return Examples(origins.station[known], origins.step[known], y[known]).sample(most, seed)

    def hold_out(self, stop: int, least: int) -> int:
        """The first step of a span held out before `stop`, with room for `least` examples.

        Only steps with a reading count, so that a long outage cannot empty the span.
        """
        seen = np.flatnonzero(self._seen(stop).any(axis=0))
        if len(seen) <= least or seen[-least] <= self.horizons[-1]:
            raise self._too_little()
        return int(min(seen[int(len(seen) * (1 - HELD_OUT))], seen[-least] - self.horizons[-1] + 1))

    def split(self, stop: int, deadline: float) -> "Split":
        """The steps before `stop`, divided into training and validation."""
        cut = self.hold_out(stop, LEAST_VALIDATION)
        panel = self.panel.until(stop)
        return Split(panel, self.target, self.stations, self.horizons, cut, deadline)

    def rolling(self, folds: int, share: float) -> list[tuple[int, int]]:
        """The first step and the stop of consecutive validation spans, which end the panel.

        Together they hold `share` of the steps that have a reading.
        """
        seen = np.flatnonzero(self._seen(len(self.panel)).any(axis=0))
        cuts = seen[(len(seen) * np.linspace(1 - share, 1, folds, endpoint=False)).astype(int)]
        return list(pairwise([*cuts.tolist(), len(self.panel)]))

    def _seen(self, stop: int) -> np.ndarray:
        return ~np.isnan(self.panel[self.target][:, :stop])[self.stations]

    def _with_outcomes(self, origins: Origins, stop: int) -> Examples:
        return Examples(origins.station, origins.step, self.outcomes(origins, stop))

    def _too_little(self) -> UsageError:
        return UsageError(
            f"too few readings of {self.target} to train, validate and calibrate a forecast "
            f"{self.horizons[-1]} steps ahead; give a longer history, shorter horizons or a "
            "lower interval level"
        )


@dataclass(frozen=True)
class Split(Series):
    """All that a model is given to fit. Its panel ends before the span kept for calibration."""

    cut: int  # the first step of the validation span
    deadline: float = math.inf  # on the clock of time.monotonic

    @cached_property
    def training(self) -> Examples:
        return self.examples(0, self.cut, LEAST_TRAINING)

    @cached_property
    def validation(self) -> Examples:
        return self.examples(self.cut, len(self.panel), LEAST_VALIDATION)

    def sampled(self, most: int, seed: int) -> tuple[Examples, Examples]:
        """At most `most` of `training` and a quarter as many of `validation`, without the rest."""

        def part(first: int, stop: int, least: int, most: int) -> Examples:
            origins = self.checkable(first, stop, least)
            return self._with_outcomes(origins.take(sample_rows(len(origins), most, seed)), stop)

        training = part(0, self.cut, LEAST_TRAINING, most)
        return training, part(self.cut, len(self.panel), LEAST_VALIDATION, most // 4)

    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0)
