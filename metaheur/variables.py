"""The kinds of variable, and how each is read from the numbers that optimizers search."""

import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from metaheur import checks
from metaheur.errors import UsageError

PLAIN, LOG, STEPS, LOG_STEPS, ABOVE = range(5)  # the ways in which a coordinate is read


class Variable:
    """Takes `width` coordinates, each within `box`."""

    width = 1
    box = (0.0, 1.0)
    levels = 0  # of one coordinate, each with an equal share of the box; 0 if it has no such steps

    @property
    def count(self) -> float:
        """How many values there are."""
        return self.levels

    @property
    def reading(self) -> tuple[int, float, float]:
        """For `read_values`: the way, and the lowest and highest value, or the threshold."""
        raise NotImplementedError

    def present(self, values: np.ndarray) -> list[Any]:
        """From numeric values, shape (n, width), to the n that the objective sees."""
        raise NotImplementedError

    def encode(self, name: str, value: Any) -> Any:
        """Coordinates that decode to `value`."""
        raise NotImplementedError


@dataclass
class Real(Variable):
    """A float from `low` to `high`. With `log`, each factor of ten gets an equal share."""

    low: float
    high: float
    _: KW_ONLY
    log: bool = False

    def __post_init__(self) -> None:
        self.low = checks.number("Real's low", self.low)
        self.high = checks.number("Real's high", self.high, least=self.low)
        if self.log:
            checks.positive("Real's low, on a log scale,", self.low)
        else:
            self.box = (self.low, self.high)

    @property
    def count(self) -> float:
        return 1 if self.low == self.high else math.inf

    @property
    def reading(self) -> tuple[int, float, float]:
        return LOG if self.log else PLAIN, self.low, self.high

    def present(self, values: np.ndarray) -> list[Any]:
        return values[:, 0].tolist()

    def encode(self, name: str, value: Any) -> float:
        value = checks.number(name, value, self.low, self.high)
        return _log_share(value, self.low, self.high) if self.log else value


@dataclass
class Integer(Variable):
    """An int from `low` to `high`, both included."""

    low: int
    high: int
    _: KW_ONLY
    log: bool = False

    def __post_init__(self) -> None:
        self.low = checks.whole("Integer's low", self.low, 1 if self.log else -(2**50), 2**50)
        self.high = checks.whole("Integer's high", self.high, self.low, 2**50)
        self.levels = 0 if self.log else self.high - self.low + 1

    @property
    def count(self) -> float:
        return self.high - self.low + 1

    @property
    def reading(self) -> tuple[int, float, float]:
        return LOG_STEPS if self.log else STEPS, self.low, self.high

    def present(self, values: np.ndarray) -> list[Any]:
        return values[:, 0].astype(np.int64).tolist()

    def encode(self, name: str, value: Any) -> float:
        value = checks.whole(name, value, self.low, self.high)
        if self.log:
            return _log_share(value, self.low - 0.5, self.high + 0.5)
        return (value - self.low + 0.5) / self.levels


@dataclass
class Choice(Variable):
    """One of `values`, which may be any objects."""

    values: Any

    def __post_init__(self) -> None:
        # A set's order changes from one process to the next, and a seeded run would too.
        if isinstance(self.values, str | set | frozenset) or not isinstance(self.values, Iterable):
            raise UsageError(f"Choice takes a list of values, not {self.values!r}")
        self.values = list(self.values)
        self.levels = checks.whole("the number of Choice's values", len(self.values))

    @property
    def reading(self) -> tuple[int, float, float]:
        return STEPS, 0, self.levels - 1

    def present(self, values: np.ndarray) -> list[Any]:
        return [self.values[index] for index in values[:, 0].astype(np.int64).tolist()]

    def encode(self, name: str, value: Any) -> float:
        if value not in self.values:
            raise UsageError(f"{name} must be one of {self.values}, not {value!r}")
        return (self.values.index(value) + 0.5) / self.levels


@dataclass
class Mask(Variable):
    """A boolean array of `size` entries, of which from `least` to `most` are true.

    An entry is true when its coordinate is above `threshold`. If that selects too few or too
    many, the entries with the highest coordinates are selected.
    """

    size: int
    _: KW_ONLY
    least: int = 1
    most: int | None = None
    threshold: float = 0.5

    def __post_init__(self) -> None:
        self.width = self.size = checks.whole("Mask's size", self.size, 1, 10**7)
        self.least = checks.whole("Mask's least", self.least, 0, self.size)
        most = self.size if self.most is None else self.most
        self.most = self._most = checks.whole("Mask's most", most, max(1, self.least), self.size)
        if not 0 < checks.number("Mask's threshold", self.threshold) < 1:
            raise UsageError(f"Mask's threshold must be between 0 and 1, not {self.threshold}")

    @property
    def count(self) -> float:
        if self.size > 1000:
            return math.inf
        return sum(math.comb(self.size, k) for k in range(self.least, self._most + 1))

    @property
    def reading(self) -> tuple[int, float, float]:
        return ABOVE, self.threshold, self.threshold

    def repair(self, block: np.ndarray, masks: np.ndarray) -> None:
        """Bring `masks`, as read from the coordinates `block`, within the limits of size."""
        sizes = masks.sum(axis=1)
        for wrong, size in (sizes < self.least, self.least), (sizes > self._most, self._most):
            if wrong.any():
                rows = np.flatnonzero(wrong)
                highest = np.argpartition(-block[rows], size - 1, axis=1)[:, :size]
                masks[rows] = False
                masks[rows[:, None], highest] = True

    def present(self, values: np.ndarray) -> list[Any]:
        return list(values.astype(bool))

    def encode(self, name: str, value: Any) -> np.ndarray:
        mask = np.asarray(value)
        if mask.shape != (self.size,) or not np.isin(mask, (0, 1)).all():
            raise UsageError(f"{name} must be {self.size} booleans, not {value!r}")
        checks.whole(f"the number selected in {name}", int(mask.sum()), self.least, self._most)
        return (self.threshold + mask) / 2


def read_values(rows: np.ndarray, readings: np.ndarray, values: np.ndarray) -> None:
    """Fill `values` with what each coordinate stands for, by its variable's `reading`."""
    for i in range(len(rows)):
        for j in range(len(readings)):
            x, how, low, high = rows[i, j], readings[j, 0], readings[j, 1], readings[j, 2]
            if how == STEPS:
                x = low + np.floor(x * (high - low + 1.0))
            elif how == LOG:
                x = low ** (1.0 - x) * high**x
            elif how == LOG_STEPS:  # half a step is added at each end, to give it a fair share
                x = np.rint((low - 0.5) ** (1.0 - x) * (high + 0.5) ** x)
            values[i, j] = (x > low) if how == ABOVE else min(max(x, low), high) + 0.0  # not -0.0


def _log_share(value: float, low: float, high: float) -> float:
    return (math.log(value) - math.log(low)) / ((math.log(high) - math.log(low)) or 1.0)
