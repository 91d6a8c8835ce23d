"""From a concentration to a sub-index, rounded as exact arithmetic would round it.

In binary floats, China's daily CO of 2.2 gives a hair over 55, which would be rounded up to 56. So
each rounding forgives `_SLACK`: far more than the error of floats, and less than the distance from
a rounding boundary of any sub-index whose concentration has up to six decimals.
"""

import numpy as np
from numpy.typing import ArrayLike

_SLACK = 1e-10
_FAR = 1e6  # a concentration that no air reaches

Line = tuple[np.ndarray, np.ndarray]  # concentrations, and the sub-index at each


def line(nodes: ArrayLike, indices: ArrayLike, *, goes_on: bool) -> Line:
    """The nodes may end before the indices do. Beyond them the line is level, unless it goes on."""
    x = np.array(nodes, float)
    y = np.array(indices, float)[: len(x)]
    if not goes_on:
        return x, y
    slope = (y[-1] - y[-2]) / (x[-1] - x[-2])
    return np.append(x, x[-1] + _FAR), np.append(y, y[-1] + slope * _FAR)


def rounded_up(values: np.ndarray, line: Line) -> np.ndarray:
    """The sub-indices on a line; NaN below its start."""
    index = np.interp(values, line[0], line[1] - _SLACK, left=np.nan)
    return np.abs(np.ceil(index, out=index), out=index)  # or 0 would be -0


def rounded_half_up(values: np.ndarray, line: Line) -> np.ndarray:
    """The same, to the nearest whole number."""
    index = np.interp(values, line[0], line[1] + (0.5 + _SLACK), left=np.nan)
    return np.floor(index, out=index)


def truncated(values: np.ndarray, decimals: int) -> np.ndarray:
    """Values with their further decimals cut off."""
    return np.floor(values * 10**decimals + _SLACK) / 10**decimals


def rounded_to_even(values: np.ndarray, decimals: int) -> np.ndarray:
    """Values rounded with exact halves going to the even digit (GB/T 8170)."""
    return np.rint(np.round(values * 10**decimals, 9)) / 10**decimals
