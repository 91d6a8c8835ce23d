"""Checks of what objectives return."""

import math
import reprlib
from typing import Any

import numpy as np

from metaheur.errors import UsageError


class BadScore(UsageError):
    """A mistake in the objective's code rather than a failed evaluation: never skipped."""


def as_score(value: Any) -> float:
    """One number, also from an array or tensor of one element."""
    if np.prod(getattr(value, "shape", 0)) == 1:
        value = _unmasked(value).item()
    if not hasattr(value, "__float__") or hasattr(value, "shape"):
        found = f"shape {tuple(value.shape)}" if hasattr(value, "shape") else reprlib.repr(value)
        raise BadScore(f"the objective must return one number, not {found}")
    return float(value)


def as_scores(values: Any, count: int, what: str = "scores") -> np.ndarray:
    """One number for each of `count` candidates."""
    if type(values) is np.ndarray and values.dtype.kind == "f" and values.shape == (count,):
        return values
    scores = as_array(values)
    if scores.dtype.kind not in "fiub":
        raise BadScore(f"{what} must be {count} numbers, not {reprlib.repr(values)}")
    if scores.shape != (count,) and scores.shape != (count, 1):
        raise BadScore(
            f"{what} must have shape ({count},), one for each candidate, not {scores.shape}"
        )
    return scores.reshape(count)


def as_array(values: Any) -> np.ndarray:
    """Of numbers if `values` holds only those, and otherwise of another dtype."""
    try:
        array = np.asarray(_unmasked(values))
    except ValueError:  # ragged
        return np.asarray(None)
    except (RuntimeError, TypeError):  # tensors that need a gradient, or are on another device
        parts = values.tolist() if hasattr(values, "tolist") else [v.tolist() for v in values]
        return as_array(parts)
    if array.dtype.kind == "O" and all(hasattr(v, "__float__") for v in array.flat):
        return array.astype(float)  # such as Decimal
    return array


def _unmasked(values: Any) -> Any:
    """What a masked array hides is no score, whatever number lies under the mask."""
    return values.astype(float).filled(math.nan) if hasattr(type(values), "filled") else values
