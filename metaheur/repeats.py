"""Remembers the points of a discrete space, so that none is evaluated twice."""

import math

import numpy as np
from numpy import ndarray

from metaheur.kernels import coordinates
from metaheur.kernels.compiler import compile_function
from metaheur.kernels.rng import mix
from metaheur.kernels.vecmath import to_bits

MOST_SLOTS = 2**22  # of 32 bytes each


class Repeats:
    """A hash table from a point's 128-bit digest to its outcome. When full, it starts again."""

    def __init__(self) -> None:
        self._clear(64)
        self.slots = np.empty(0, np.intp)  # of the generation under way
        self.idle = 0  # generations in a row without a new point

    def new_rows(self, values: ndarray) -> ndarray:
        """Begin a generation: the first row of each point that has no outcome yet."""
        if 2 * (self.taken + len(values)) > len(self.digests):
            self._make_room(len(values))
        self.slots, rows = np.empty(len(values), np.intp), np.empty(len(values), np.intp)
        count = compile_function(_look_up)(values, self.digests, self.outcomes, self.slots, rows)
        self.taken += count
        self.idle = 0 if count else self.idle + 1
        return rows[:count]

    def complete(self, scored: ndarray, scores: ndarray, violations: ndarray) -> None:
        """End it: remember the rows that were scored, and fill in the repeats."""
        compile_function(_exchange)(self.outcomes, self.slots, scored, scores, violations)
        self.count += len(scored)

    def _clear(self, size: int) -> None:
        self.digests = np.zeros((size, 2), np.uint64)  # zeros in a free slot
        self.outcomes = np.full((size, 2), math.nan)  # the score and the violation
        self.taken = self.count = 0  # slots, at most; and those with an outcome

    def _make_room(self, rows: int) -> None:
        """Keep the table at most half full."""
        size = 2 ** math.ceil(math.log2(2 * (self.taken + rows)))
        if size > MOST_SLOTS:
            return self._clear(max(MOST_SLOTS, 2 ** math.ceil(math.log2(2 * rows))))
        digests, outcomes, count = self.digests, self.outcomes, self.count
        self._clear(min(2 * size, MOST_SLOTS))
        compile_function(_move)(digests, outcomes, self.digests, self.outcomes)
        self.taken = self.count = count


def _claim(digests: ndarray, first: np.uint64, second: np.uint64) -> int:
    """The slot of a digest, which takes the next free one if it is new."""
    last, second = len(digests) - 1, second | np.uint64(1)
    slot = np.int64(first) & last
    while digests[slot, 1] and (digests[slot, 0] != first or digests[slot, 1] != second):
        slot = (slot + 1) & last
    digests[slot, 0], digests[slot, 1] = first, second
    return int(slot)


def _look_up(
    values: ndarray, digests: ndarray, outcomes: ndarray, slots: ndarray, new: ndarray
) -> int:
    for i in range(len(values)):
        first = second = np.uint64(0)
        for j in coordinates(values.shape[1]):
            bits = np.uint64(to_bits(values[i, j]))
            first += mix(bits, j)
            second += mix(~bits, j)
        slots[i] = _claim(digests, first, second)
    count = 0
    for i in range(len(values)):
        if math.isnan(outcomes[slots[i], 0]):
            outcomes[slots[i], 0] = math.inf  # for now, to pass over its repeats in this batch
            new[count] = i
            count += 1
    for k in range(count):
        outcomes[slots[new[k]], 0] = math.nan
    return count


def _exchange(
    outcomes: ndarray, slots: ndarray, scored: ndarray, scores: ndarray, violations: ndarray
) -> None:
    k = 0  # `scored` rises, and a point's first row comes before its repeats
    for i in range(len(slots)):
        slot = slots[i]
        if k < len(scored) and scored[k] == i:
            k += 1
            # A failure is counted once; its repeats only rank last.
            failed = math.isnan(scores[i]) or math.isnan(violations[i])
            outcomes[slot, 0] = math.inf if failed else scores[i]
            outcomes[slot, 1] = math.inf if failed else violations[i]
        elif not math.isnan(outcomes[slot, 0]):
            scores[i], violations[i] = outcomes[slot, 0], outcomes[slot, 1]


def _move(digests: ndarray, outcomes: ndarray, to_digests: ndarray, to_outcomes: ndarray) -> None:
    for old in range(len(digests)):
        if not math.isnan(outcomes[old, 0]):
            slot = _claim(to_digests, digests[old, 0], digests[old, 1])
            to_outcomes[slot, 0], to_outcomes[slot, 1] = outcomes[old, 0], outcomes[old, 1]
