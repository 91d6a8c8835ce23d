"""A space translates between the user's points and the rows of numbers that optimizers see."""

import math
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from metaheur.errors import UsageError
from metaheur.kernels.compiler import compile_function
from metaheur.variables import Choice, Integer, Mask, Real, Variable, read_values


class Space:
    """A box of real numbers, whose points are the rows themselves.

    `lower` and `upper` bound each coordinate. Methods that treat discrete coordinates apart read
    `levels` (how many equal steps an integer or a choice has, else 0), `unordered` (true for a
    choice) and `threshold` (of a mask's entry, else NaN).
    """

    discrete = False  # whether different rows can be the same point
    count = math.inf  # of different points
    masks: Sequence[tuple[Mask, slice]] = ()  # each with its coordinates

    def __init__(self, bounds: np.ndarray, dtype: np.dtype) -> None:
        self.dim = len(bounds)
        self.lower, self.upper = _checked(bounds, dtype)
        self.levels = np.zeros(self.dim, np.int64)
        self.unordered = np.zeros(self.dim, bool)
        self.threshold = np.full(self.dim, np.nan)
        self._bounds = bounds

    def values(self, rows: np.ndarray) -> np.ndarray:
        """The number that each coordinate stands for. Rows of the same point get the same."""
        return rows

    def present(self, values: np.ndarray) -> Any:
        """Those as the points that the objective gets. They may share its memory."""
        return values

    def decode(self, rows: np.ndarray) -> Any:
        return self.present(self.values(rows))

    def keys(self, rows: np.ndarray) -> list[bytes]:
        """Equal for two rows exactly when they are the same point."""
        return [row.tobytes() for row in self.values(rows) + 0]  # adding 0 turns -0.0 into 0.0

    def encode(self, x0: Any) -> np.ndarray:
        """Rows for one starting point or several."""
        rows = np.atleast_2d(_floats("x0", x0))
        if rows.ndim != 2 or rows.shape[1] != self.dim:
            raise UsageError(
                f"x0 must have shape ({self.dim},) or (n, {self.dim}), not {rows.shape}"
            )
        outside = np.argwhere(~((self._bounds[:, 0] <= rows) & (rows <= self._bounds[:, 1])))
        if len(outside):
            i, j = outside[0]
            raise UsageError(
                f"x0 is outside the bounds: variable {j} is {rows[i, j]}, "
                f"not within {self._bounds[j].tolist()}"
            )
        return np.clip(rows, self.lower, self.upper)

    def describe(self) -> Any:
        """All that defines the space."""
        return self._bounds


class NamedSpace(Space):
    """Variables of any kind by name. A point is a dict."""

    def __init__(self, variables: Mapping[Any, Variable], dtype: np.dtype) -> None:
        self.variables = dict(variables)
        kinds = list(variables.values())
        widths = [kind.width for kind in kinds]
        super().__init__(np.repeat([kind.box for kind in kinds], widths, axis=0), dtype)
        self.levels = np.repeat([kind.levels for kind in kinds], widths)
        self.unordered = np.repeat([isinstance(kind, Choice) for kind in kinds], widths)
        self.threshold = np.repeat([getattr(kind, "threshold", np.nan) for kind in kinds], widths)
        self.discrete = not all(isinstance(kind, Real) for kind in kinds)
        self.count = math.prod(float(kind.count) for kind in kinds)
        if self.levels.max() - 1 > 0.5 / np.finfo(dtype).eps:
            raise UsageError(f"{dtype} cannot tell {self.levels.max()} integers apart; use float64")
        ends = np.cumsum(widths).tolist()
        self._parts = [
            (kind, slice(end - kind.width, end)) for kind, end in zip(kinds, ends, strict=True)
        ]
        self.masks = [(kind, part) for kind, part in self._parts if isinstance(kind, Mask)]
        self._readings = np.repeat(
            np.array([kind.reading for kind in kinds], float), widths, axis=0
        )

    def values(self, rows: np.ndarray) -> np.ndarray:
        values = np.empty(rows.shape)
        compile_function(read_values)(rows, self._readings, values)
        for mask, part in self.masks:
            mask.repair(rows[:, part], values[:, part])
        return values

    def present(self, values: np.ndarray) -> Any:
        columns = [kind.present(values[:, part]) for kind, part in self._parts]
        return list(map(dict, map(zip, repeat(self.variables), zip(*columns, strict=True))))

    def encode(self, x0: Any) -> np.ndarray:
        points = self._as_dicts(x0)
        rows = np.empty((len(points), self.dim))
        for row, point in zip(rows, points, strict=True):
            if not isinstance(point, Mapping) or point.keys() != self.variables.keys():
                raise UsageError(f"x0 must give a value for each of {list(self.variables)}")
            for name, (kind, part) in zip(self.variables, self._parts, strict=True):
                row[part] = kind.encode(f"x0[{name!r}]", point[name])
        return np.clip(rows, self.lower, self.upper)

    def _as_dicts(self, x0: Any) -> list[Any]:
        return list(x0) if isinstance(x0, list | tuple) else [x0]

    def describe(self) -> Any:
        return type(self).__name__, self.variables


class ArraySpace(NamedSpace):
    """A list of reals and integers, or one mask. A point is a 1-D array."""

    def __init__(self, variables: Mapping[Any, Variable], dtype: np.dtype) -> None:
        super().__init__(variables, dtype)
        whole = all(isinstance(kind, Integer) for kind in variables.values())
        self._dtype = bool if self.masks else np.int64 if whole else np.float64

    def present(self, values: np.ndarray) -> Any:
        return values.astype(self._dtype, copy=False)

    def _as_dicts(self, x0: Any) -> list[Any]:
        rows = np.atleast_2d(_floats("x0", x0))
        if self.masks:
            return [{0: row} for row in rows]
        return [dict(enumerate(row)) for row in rows.tolist()]


def make_space(space: Any, dtype: np.dtype) -> Space:
    """From any of the forms that `minimize` takes."""
    if isinstance(space, Mapping):
        if not space:
            raise UsageError("the space has no variables")
        return NamedSpace({name: _variable(name, kind) for name, kind in space.items()}, dtype)
    if isinstance(space, Mask):
        return ArraySpace({0: space}, dtype)
    if isinstance(space, list | tuple) and any(isinstance(kind, Variable) for kind in space):
        variables = {j: _variable(j, kind) for j, kind in enumerate(space)}
        if not all(isinstance(kind, Real | Integer) for kind in variables.values()):
            raise UsageError("a list may hold only Real and Integer; name the variables in a dict")
        return ArraySpace(variables, dtype)
    if hasattr(space, "lb"):  # scipy.optimize.Bounds
        space = np.column_stack(np.broadcast_arrays(space.lb, space.ub))
    bounds = _floats("bounds", space)
    if bounds.ndim != 2 or bounds.shape[1] != 2 or not len(bounds):
        raise UsageError(
            "bounds must be one (low, high) pair for each variable, such as [(-5, 5)] * 10, "
            f"not of shape {bounds.shape}"
        )
    return Space(bounds, dtype)


def _variable(name: Any, kind: Any) -> Variable:
    if isinstance(kind, Variable):
        return kind
    if isinstance(kind, tuple) and len(kind) == 2 and any(isinstance(v, float) for v in kind):
        return Real(*kind)
    raise UsageError(f"variable {name!r} must be a Real, Integer, Choice or Mask, not {kind!r}")


def _floats(name: str, values: Any) -> np.ndarray:
    try:
        return np.array(values, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise UsageError(f"{name} must be a regular array of numbers: {error}") from None


def _checked(bounds: np.ndarray, dtype: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    """The lower and upper bounds, moved inwards to values that `dtype` holds."""

    def refuse(wrong: np.ndarray, problem: str) -> None:
        if wrong.any():
            j = int(wrong.argmax())
            raise UsageError(f"the bounds of variable {j}, {bounds[j].tolist()}, {problem}")

    low, high = bounds.T
    most = math.sqrt(np.finfo(dtype).max)  # rules multiply coordinates together
    refuse(~np.isfinite(bounds).all(axis=1), "must be finite numbers")
    refuse(low > high, "are reversed: the lower comes first")
    refuse(np.abs(bounds).max(axis=1) > most, f"must be within ±{most:.1e}; rescale the variable")
    lower, upper = low.astype(dtype), high.astype(dtype)
    lower = np.where(lower < low, np.nextafter(lower, np.inf), lower)
    upper = np.where(upper > high, np.nextafter(upper, -np.inf), upper)
    refuse(lower > upper, f"hold no {dtype} number; use float64")
    return lower.astype(np.float64), upper.astype(np.float64)
