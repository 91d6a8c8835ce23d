"""What a calibration found, and how it turns a centre and a width into bounds and chances."""

import math
from dataclasses import dataclass

import numpy as np

TINY = 1e-30  # keeps a constant series from dividing by zero
_BLOCK = 240  # steps, and at least ten times the longest horizon


@dataclass(frozen=True)
class Calibration:
    """What the errors of the calibration span were like. Every field can be stored."""

    level: float
    gain: float  # how far the log of the width moves per standard deviation of a miss
    horizons: np.ndarray
    bend: float | None  # the size from which readings count by their root; None if never
    # For each station, on that scale:
    mean: np.ndarray
    deviation: np.ndarray
    change: np.ndarray  # the mean size of a step in the calibration span
    drift: np.ndarray  # (stations, k): and of a change over 2**k steps, in all the data
    error: np.ndarray  # (stations, horizons): the mean size of an error
    worst: np.ndarray  # (stations, horizons): and the largest
    # For each horizon:
    pull: np.ndarray  # the centre's share of the way from the forecast to the recent mean
    quantile: np.ndarray
    tail: np.ndarray  # the shape of a Weibull distribution of the errors' sizes

    @property
    def block(self) -> int:
        return max(_BLOCK, 10 * int(self.horizons[-1]))

    def first_needed(self, step: int) -> int:
        """The earliest step that an interval depends on. Step 0 begins the calibration span.

        Each block of steps adapts afresh, from the start of the block before it. So an interval
        is the same whichever others are asked for, and its cost does not grow with the model's age.
        """
        return max(step // self.block - 1, 0) * self.block

    def bounds(self, centre: np.ndarray, width: np.ndarray) -> list[np.ndarray]:
        return [_unbent(centre + side * width, self.bend) for side in (-1, 1)]

    def chance_above(self, threshold: float, centre: np.ndarray, width: np.ndarray) -> np.ndarray:
        """It is (1 − level) / 2 at the interval's upper end, and one half at its centre."""
        distance = (bent(np.array(threshold), self.bend) - centre) / width
        beyond = (1 - self.level) ** (np.abs(distance) ** self.tail) / 2
        return np.where(distance >= 0, beyond, 1 - beyond)


def bent(values: np.ndarray, bend: float | None) -> np.ndarray:
    """A square root that is straight near zero, and goes on below it."""
    if bend is None:
        return values
    return np.copysign(np.sqrt(np.abs(values) + bend) - math.sqrt(bend), values)


def _unbent(values: np.ndarray, bend: float | None) -> np.ndarray:
    return values if bend is None else values * (np.abs(values) + 2 * math.sqrt(bend))
