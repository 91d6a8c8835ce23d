"""An objective that brings its own space."""

from collections.abc import Sequence
from functools import cache
from importlib import metadata
from typing import Any

import numpy as np

from metaheur.errors import UsageError, unknown
from metaheur.kernels.formula import Formula

ENTRY_POINTS = "metaheur.problems"


class Problem:
    """`minimize(problem)` needs nothing else. Subclasses set `space`, and either set `formula`
    for the compiled path or write `__call__`.
    """

    name = "problem"
    space: Any  # in any form that `minimize` takes
    formula: Formula | None = None
    vectorized = False  # whether `__call__` takes a batch too, as it does with a formula
    constraints: Sequence[Any] = ()  # functions of one point, or SciPy's
    optimum_x: Any = None  # where they are known
    optimum_value: float | None = None

    @property
    def bounds(self) -> np.ndarray:
        """Of a box: the (low, high) of each variable, shape (dim, 2)."""
        return np.array(self.space, np.float64)

    @property
    def dim(self) -> int:
        return len(self.space)

    def __call__(self, x: Any) -> Any:
        """The score of one point, or of each row of a 2-D array."""
        if self.formula is None:
            raise NotImplementedError("a Problem needs a formula or its own __call__")
        x = np.asarray(x)
        if x.ndim not in (1, 2) or x.shape[-1] != self.dim:
            raise UsageError(f"{self.name} takes points of {self.dim} numbers, not shape {x.shape}")
        return self.formula(x) if x.ndim == 2 else float(self.formula(x[None])[0])


@cache
def collections() -> list[Any]:
    """Installed collections of problems. Each has `names()` and `get(name, dim=, instance=)`.

    One may also have `SUITES`: a dict from a suite's name to the names of further problems.
    """
    return [entry.load() for entry in metadata.entry_points(group=ENTRY_POINTS)]


def problem_names() -> list[str]:
    return [name for collection in collections() for name in collection.names()]


def problem_suites() -> dict[str, list[str]]:
    return {
        suite: members
        for collection in collections()
        for suite, members in getattr(collection, "SUITES", {}).items()
    }


def find_problem(name: str, **settings: Any) -> Problem:
    return find_collection(name).get(name, **settings)


def find_collection(name: str) -> Any:
    """The one that has a problem of that name."""
    for collection in collections():
        groups = [collection.names(), *getattr(collection, "SUITES", {}).values()]
        if any(name in group for group in groups):
            return collection
    spans = [f"{members[0]} to {members[-1]}" for members in problem_suites().values()]
    raise unknown("problem", name, problem_names() + spans)
