"""Checks of what callers pass, each failing with one line that names the argument."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from metaheur.checks import number
from metaheur.errors import UsageError, unknown

Rows = tuple[np.ndarray, np.ndarray]  # X and y, where NaN in y marks an outcome not observed


def fraction(name: str, value: Any) -> float:
    if not 0 < number(name, value) < 1:
        raise UsageError(f"{name} must be between 0 and 1, not {value!r}")
    return float(value)


def one_of(kind: str, value: Any, known: Collection[str]) -> str:
    if not isinstance(value, str) or value not in known:
        raise unknown(kind, value, known)
    return value


def listed(values: Any) -> list[Any]:
    """Several values as a list, and a single one as a list of one."""
    is_many = isinstance(values, Iterable) and not isinstance(values, str)
    return list(values) if is_many else [values]


def at_most(name: str, values: Any, most: int, least: int = 0) -> list[Any]:
    """As `listed`, but a huge range is refused before it fills the memory."""
    few = listed(values[: most + 1] if isinstance(values, range) else values)
    if not least <= len(few) <= most:
        raise UsageError(f"give {f'{least} to' if least else 'at most'} {most} {name}")
    return few


def matrix(
    name: str, values: ArrayLike, *, columns: int | None = None, gaps: bool = False
) -> np.ndarray:
    """`values` as a 2-D float array with a row per example. NaN passes only with `gaps`."""
    try:
        array = np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise UsageError(f"{name} must hold only numbers: {error}") from None
    if array.ndim not in (1, 2) or not array.size:
        raise UsageError(f"{name} must have a row per example, not shape {array.shape}")
    if columns not in (None, array.size // len(array)):
        raise UsageError(f"{name} must have shape (rows, {columns}), not {array.shape}")
    if (np.isinf(array) if gaps else ~np.isfinite(array)).any():
        raise UsageError(f"{name} holds missing or infinite values; fill or drop those rows")
    return array.reshape(len(array), -1)


def examples(X: ArrayLike, y: ArrayLike, *, gaps: bool = False) -> Rows:
    """Inputs and outputs as 2-D arrays of equal length. With `gaps`, `y` may hold NaN."""
    X, y = matrix("X", X), matrix("y", y, gaps=gaps)
    if len(X) != len(y):
        raise UsageError(f"X has {len(X)} rows and y has {len(y)}; give one of each per example")
    if np.isnan(y).all():
        raise UsageError("y holds only missing values; give rows with an outcome")
    return X, y


def hold_out(X: np.ndarray, y: np.ndarray, validation: Any) -> tuple[Rows, Rows]:
    """Training and validation rows. `validation` is a share of the last rows, or its own (X, y)."""
    if isinstance(validation, tuple | list) and len(validation) == 2:
        other_X = matrix("the validation X", validation[0], columns=X.shape[1])
        if np.shape(validation[1])[:1] != (len(other_X),):
            raise UsageError(
                "the validation X and y differ in length; give one of each per example"
            )
        return (X, y), (other_X, np.asarray(validation[1]))
    cut = round(len(X) * (1 - fraction("validation", validation)))
    if not 2 <= cut <= len(X) - 2:
        raise UsageError(f"{len(X)} rows are too few to hold out {validation} of them; give more")
    return (X[:cut], y[:cut]), (X[cut:], y[cut:])
