"""Constraints of every accepted form, as one function that gives the total violation."""

import copy
import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from metaheur.errors import UsageError
from metaheur.scores import BadScore, as_array

EQUALITY_TOLERANCE = 1e-4  # no search lands exactly on a surface
FLOATS = {float, np.float64}


class Constraints:
    """Functions that are feasible where ≤ 0, and SciPy's constraint objects and dicts.

    `own` are a `Problem`'s. Like SciPy's, they only ever take one point.
    """

    def __init__(self, listed: Sequence[Any], own: Sequence[Any] = ()) -> None:
        self.functions = [item for item in listed if callable(item)]
        self.pointwise = [item if callable(item) else _Range(item) for item in own]
        self.pointwise += [_Range(item) for item in listed if not callable(item)]
        self.all = self.functions + self.pointwise

    def violation(self, x: Any) -> float:
        """The sum of the positive values at one point; NaN if any value is."""
        total = 0.0
        for g in self.all:
            value = g(_copy_point(x) if type(x) is dict else x.copy())
            if not isinstance(value, float):
                total += _excess(value)
            elif not value <= 0.0:
                total += value
        return total

    def violations(self, points: Any) -> np.ndarray:
        """The same for many. The user's functions take them all at once."""
        total = np.zeros(len(points))
        for g in self.functions:
            values = _numbers(g(copy.deepcopy(points)))
            if values.shape[:1] != total.shape:
                raise BadScore(
                    f"with vectorized=True a constraint must return a value or a row for each of "
                    f"the {len(points)} candidates, not shape {values.shape}"
                )
            total += np.maximum(values, 0.0).reshape(len(points), -1).sum(axis=1)
        for g in self.pointwise:
            total += [_excess(g(x)) for x in copy.deepcopy(points)]
        return total


def _copy_point(x: dict[Any, Any]) -> dict[Any, Any]:
    return {k: v.copy() if isinstance(v, np.ndarray) else v for k, v in x.items()}


def _excess(values: Any) -> float:
    """The sum of those that are positive or NaN. For a few, NumPy would take far longer."""
    if type(values) is not list or not FLOATS.issuperset(map(type, values)):
        values = _numbers(values).ravel()
        if len(values) > 30:
            return np.maximum(values, 0.0).sum()
        values = values.tolist()
    total = 0.0
    for value in values:
        if not value <= 0.0:
            total += value
    return total


def _numbers(value: Any) -> np.ndarray:
    values = as_array(value)
    # True could mean either "satisfied" or "1 too much".
    if values.dtype.kind not in "fiu":
        raise BadScore(
            f"a constraint must return numbers, feasible where ≤ 0, not {reprlib.repr(value)}"
        )
    return values


class _Range:
    """A SciPy constraint, lb ≤ f(x) ≤ ub, as a function that is feasible where ≤ 0."""

    def __init__(self, item: Any) -> None:
        self.function: Callable[[Any], Any]
        if isinstance(item, Mapping) and item.get("type") in ("eq", "ineq") and "fun" in item:
            self.function = lambda x: item["fun"](x, *item.get("args", ()))
            low, high = 0.0, 0.0 if item["type"] == "eq" else np.inf
        elif hasattr(item, "lb"):
            self.function = getattr(item, "fun", item.A.dot if hasattr(item, "A") else np.asarray)
            low, high = item.lb, item.ub
        else:
            raise UsageError(f"a constraint must be a function or one of SciPy's, not {item!r}")
        slack = EQUALITY_TOLERANCE * np.equal(low, high)
        self.low, self.high = low - slack, high + slack

    def __call__(self, x: Any) -> np.ndarray:
        values = _numbers(self.function(x))
        return np.maximum(self.low - values, values - self.high)
