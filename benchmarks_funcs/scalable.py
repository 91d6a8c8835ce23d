"""Functions of any dimension. F1 to F13 are those of Yao, Liu and Lin (1999).

Each takes the point `z` and the problem's constants `c`.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy import ndarray

from benchmarks_funcs.catalog import entry
from metaheur.kernels import coordinates, cospi, largest, product, sinpi, total
from metaheur.kernels.rng import mix, unit
from metaheur.kernels.vecmath import to_bits


def summed(term: Callable[[ndarray, int], float], skip: int = 0) -> Callable[..., float]:
    """The function that adds up `term(z, j)` over all coordinates but the last `skip`."""

    def added(z: ndarray, c: ndarray) -> float:
        partial = 0.0
        for j in coordinates(len(z) - skip):
            partial += term(z, j)
        return total(partial)

    added.__name__ = term.__name__
    return added


def summed_over_pairs(term: Callable[[ndarray, int], float]) -> Callable[..., float]:
    return summed(term, skip=1)


@entry(100)
@summed
def sphere(z: ndarray, j: int) -> float:  # F1
    return z[j] ** 2


@entry(10)
def schwefel_2_22(z: ndarray, c: ndarray) -> float:  # F2
    added, multiplied = 0.0, 1.0
    for j in coordinates(len(z)):
        added += abs(z[j])
        multiplied *= abs(z[j])
    multiplied = product(multiplied)
    # In many dimensions a part of the product may overflow while another is 0.
    return total(added) + (0.0 if math.isnan(multiplied) else multiplied)


@entry(100)
def schwefel_1_2(z: ndarray, c: ndarray) -> float:  # F3
    running, value = 0.0, 0.0
    for j in range(len(z)):
        running += z[j]
        value += running**2
    return value


@entry(100)
def schwefel_2_21(z: ndarray, c: ndarray) -> float:  # F4
    most = 0.0
    for j in coordinates(len(z)):
        most = max(most, abs(z[j]))
    return largest(most)


@entry(30, at=1, least_dim=2)
@summed_over_pairs
def rosenbrock(z: ndarray, j: int) -> float:  # F5
    return 100.0 * (z[j + 1] - z[j] ** 2) ** 2 + (z[j] - 1.0) ** 2


@entry(100)
@summed
def step(z: ndarray, j: int) -> float:  # F6
    return np.floor(z[j] + 0.5) ** 2


@entry(1.28, noisy=True)
def quartic_noise(z: ndarray, c: ndarray) -> float:  # F7
    """The noise, uniform in [0, 1), is a hash of the seed and the point. A run then repeats
    exactly, in whatever order and on whatever worker its points are scored."""
    value, noise = 0.0, 0.0
    for j in coordinates(len(z)):
        value += (j + 1) * z[j] ** 4
        noise += unit(mix(mix(np.uint64(c[0]), j) ^ np.uint64(to_bits(z[j])), 0))
    noise = total(noise)
    return total(value) + (noise - np.floor(noise))


@entry(500, at=420.96874635998205, value_per_dim=-418.9828872724337)
@summed
def schwefel_2_26(z: ndarray, j: int) -> float:  # F8
    """Beyond ±500, which a shift brings into the box, the formula has deeper minima. There we
    hold its value at the edge and add a penalty."""
    inside = min(max(z[j], -500.0), 500.0)
    return -inside * sinpi(math.sqrt(abs(inside)) * (1.0 / math.pi)) + 0.01 * (z[j] - inside) ** 2


@entry(5.12)
@summed
def rastrigin(z: ndarray, j: int) -> float:  # F9
    return z[j] ** 2 + 20.0 * sinpi(z[j]) ** 2  # 10 - 10 cos 2πz, without the cancellation


@summed
def _ripples(z: ndarray, j: int) -> float:
    return 2.0 * sinpi(z[j]) ** 2  # 1 - cos 2πz


@entry(32)
def ackley(z: ndarray, c: ndarray) -> float:  # F10
    radius, ripple = math.sqrt(sphere(z, c) / len(z)), _ripples(z, c) / len(z)
    return -20.0 * math.expm1(-0.2 * radius) - math.e * math.expm1(-ripple)


@entry(600, constants=lambda dim: 1 / (np.pi * np.sqrt(np.arange(1, dim + 1))))
def griewank(z: ndarray, c: ndarray) -> float:  # F11
    waves = 1.0
    for j in coordinates(len(z)):
        waves *= cospi(z[j] * c[j])
    return sphere(z, c) / 4000.0 + max(1.0 - product(waves), 0.0)


def _walls(z: ndarray, edge: float) -> float:
    partial = 0.0
    for j in coordinates(len(z)):
        partial += 100.0 * max(abs(z[j]) - edge, 0.0) ** 4
    return total(partial)


@summed_over_pairs
def _penalized_1_chain(z: ndarray, j: int) -> float:
    return (0.25 * (z[j] + 1.0)) ** 2 * (1.0 + 10.0 * sinpi(0.25 * (z[j + 1] + 1.0)) ** 2)


@entry(50, at=-1)
def penalized_1(z: ndarray, c: ndarray) -> float:  # F12
    ends = 10.0 * sinpi(0.25 * (z[0] + 1.0)) ** 2 + (0.25 * (z[len(z) - 1] + 1.0)) ** 2
    return math.pi / len(z) * (ends + _penalized_1_chain(z, c)) + _walls(z, 10.0)


@summed_over_pairs
def _penalized_2_chain(z: ndarray, j: int) -> float:
    return (z[j] - 1.0) ** 2 * (1.0 + sinpi(3.0 * z[j + 1]) ** 2)


@entry(50, at=1)
def penalized_2(z: ndarray, c: ndarray) -> float:  # F13
    last = z[len(z) - 1]
    ends = sinpi(3.0 * z[0]) ** 2 + (last - 1.0) ** 2 * (1.0 + sinpi(2.0 * last) ** 2)
    return 0.1 * (ends + _penalized_2_chain(z, c)) + _walls(z, 5.0)


@summed_over_pairs
def _levy_chain(z: ndarray, j: int) -> float:
    w = 0.25 * (z[j] - 1.0)
    return w**2 * (1.0 + 10.0 * sinpi(w + 1.0 / math.pi) ** 2)


@entry(10, at=1)
def levy(z: ndarray, c: ndarray) -> float:
    first, last = 0.25 * (z[0] - 1.0), 0.25 * (z[len(z) - 1] - 1.0)
    return sinpi(first) ** 2 + _levy_chain(z, c) + last**2 * (1.0 + sinpi(2.0 * last) ** 2)


@summed
def _ramp(z: ndarray, j: int) -> float:
    return 0.5 * (j + 1) * z[j]


@entry((-5, 10))
def zakharov(z: ndarray, c: ndarray) -> float:
    ramp = _ramp(z, c)
    return sphere(z, c) + ramp**2 + ramp**4


@entry(100, constants=lambda dim: np.logspace(0, 6, dim))
def ellipsoid(z: ndarray, c: ndarray) -> float:
    """Weights from 1 to 1e6, as in the BBOB and CEC suites."""
    partial = 0.0
    for j in coordinates(len(z)):
        partial += c[j] * z[j] ** 2
    return total(partial)
