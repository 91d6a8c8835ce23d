"""A function of the catalog as a problem: shifted, rotated and compiled."""

import zlib
from functools import cache

import numpy as np
from numpy import ndarray

from benchmarks_funcs.catalog import CATALOG, Function
from metaheur import checks
from metaheur.errors import UsageError
from metaheur.kernels import Formula, coordinates, total
from metaheur.problem import Problem

MOST_DIM = 10_000_000
MOST_ROTATED_DIM = 5_000

# A problem's data is the function's constants and then the terms of its transform, in order:
# z = x - offset, or z = rotation (x - optimum) + anchor.


def _shift(x: ndarray, data: ndarray, z: ndarray) -> None:
    offset = max(len(data) - len(x), 0)  # max() tells the compiler that no index wraps around
    for j in coordinates(len(x)):
        z[j] = x[j] - data[offset + j]


def _rotate(x: ndarray, data: ndarray, z: ndarray) -> None:
    dim = len(x)
    optimum = max(len(data) - 2 * dim, 0)
    for j in range(dim):
        row, partial = max(optimum - (dim - j) * dim, 0), 0.0
        for k in coordinates(dim):
            partial += data[row + k] * (x[k] - data[optimum + k])
        z[j] = total(partial) + data[optimum + dim + j]


@cache
def _of_work(function: Function) -> Function:
    def score(x: ndarray, data: ndarray, z: ndarray) -> float:
        return function(z, data)

    return score


class Benchmark(Problem):
    """See `benchmarks_funcs.get`."""

    vectorized = True

    def __init__(self, name: str, dim: int | None, instance: int, rotate: bool, seed: int) -> None:
        self._arguments = name, dim, instance, rotate, seed
        function, facts = CATALOG[name]
        if np.ndim(facts.at):
            if dim not in (None, len(facts.at)):
                raise UsageError(f"{name} has {len(facts.at)} dimensions, not {dim}")
            dim = len(facts.at)
        most = MOST_ROTATED_DIM if rotate else MOST_DIM
        dim = checks.whole(f"{name}'s dim", 30 if dim is None else dim, facts.least_dim, most)
        instance, seed = checks.whole("instance", instance, 0), checks.whole("seed", seed, 0, 2**32)
        if facts.constraints:
            if rotate:
                raise UsageError(f"{name} is an engineering design, which cannot be rotated")
            self.constraints, instance = (facts.constraints,), 0

        self.name, self.instance, self.rotate = name, instance, rotate
        self.space = np.empty((dim, 2))
        self.space[:] = facts.box if np.ndim(facts.box) else (-facts.box, facts.box)
        self.optimum_value = facts.value + facts.value_per_dim * dim
        anchor, offset = np.full(dim, facts.at, np.float64), np.zeros(dim)
        rng = np.random.default_rng([zlib.crc32(name.encode()), dim, instance])
        if instance:
            low, high = self.space.T
            offset = low + rng.uniform(0.1, 0.9, dim) * (high - low) - anchor
            offset = np.rint(offset * 2**30) / 2**30  # so that taking it off again is exact
        self.optimum_x = anchor + offset

        constants = facts.constants(dim) if callable(facts.constants) else facts.constants
        parts = [[seed] if facts.noisy else constants]
        parts += [_rotation(dim, rng), self.optimum_x, anchor] if rotate else [offset]
        data = np.concatenate([np.ravel(part) for part in parts], dtype=np.float64)
        self.formula = Formula(_of_work(function), data, dim, _rotate if rotate else _shift)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Benchmark, self._arguments

    def __repr__(self) -> str:
        form = f"shifted, instance {self.instance}" if self.instance else "textbook form"
        return f"{self.name} in {self.dim} dimensions ({'rotated, ' * self.rotate}{form})"


def _rotation(dim: int, rng: np.random.Generator) -> ndarray:
    """An orthogonal matrix, drawn uniformly (Mezzadri 2007)."""
    q, r = np.linalg.qr(rng.standard_normal((dim, dim)))
    return q * np.sign(np.diag(r))
