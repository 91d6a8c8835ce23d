"""The record of every evaluation."""

from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from metaheur.result import Trial
from metaheur.spaces import Space

FEW = 1000  # trials that are always worth keeping
COSTLY_SECONDS = 1e-3  # of an evaluation; memory then grows slowly enough to keep them all
MOST_BYTES = 2**25  # unless asked to keep them


class TrialLog:
    """With `keep=None`, keeps trials only while they are few or costly."""

    def __init__(self, keep: bool | None) -> None:
        self.asked = bool(keep)
        self.kept = keep is not False
        self.count = 0
        self.bytes = 0
        self.batches: list[list[Any]] = []
        self._decoded: list[Trial] = []  # so that a callback does not decode them all again
        self._decoded_batches = 0

    def add(
        self,
        values: np.ndarray,
        scores: np.ndarray,
        violations: np.ndarray,
        rung: int,
        seconds: float,
    ) -> None:
        """Add a batch; `seconds` is the age of the run."""
        self.batches.append([values, scores, violations, rung])
        self.count += len(values)
        self.bytes += values.nbytes
        cheap = self.count > FEW and seconds < COSTLY_SECONDS * self.count
        if not self.asked and (cheap or self.bytes > MOST_BYTES):
            self.drop()

    def drop(self) -> None:
        self.kept, self.batches, self._decoded = False, [], []

    def trials(self, space: Space, fidelities: list[Any]) -> list[Trial] | None:
        if not self.kept:
            return None
        for values, scores, violations, rung in joined(self.batches[self._decoded_batches :]):
            used = [fidelities[rung]] * len(values)
            columns = space.present(values), scores.tolist(), violations.tolist(), used
            self._decoded += map(Trial._make, zip(*columns, strict=True))
        self._decoded_batches = len(self.batches)
        return self._decoded.copy()


def joined(batches: list[list[Any]]) -> list[list[Any]]:
    """A copy, with one batch for each stretch at one fidelity."""
    return [
        [*map(np.concatenate, list(zip(*stretch, strict=True))[:-1]), rung]
        for rung, stretch in groupby(batches, itemgetter(-1))
    ]
