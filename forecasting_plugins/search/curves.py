"""The activations and losses of `network.py` for one number, in forms that vectorise.

Those for float32 differ only where half the digits need a shorter formula.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Curve = Callable[[Any], Any]

# tanh(z) ≈ z P(z²) / Q(z²), highest power first: a minimax fit, within 2e-8 up to the reach.
_P = tuple(map(np.float32, (1.4250267e-08, 2.1236961e-05, 0.0035331543, 0.13412508, 1)))
_Q = tuple(map(np.float32, (8.137246e-07, 0.0003347449, 0.026019419, 0.4674583, 1)))
_REACH, _HALF = np.float32(8.5), np.float32(0.5)


def _clipped(z: Any, reach: Any) -> Any:
    z = -reach if z < -reach else z
    return reach if z > reach else z


def _exponential(z: float, n: float) -> tuple[float, float]:
    """exp(16 z / n) as a ratio, in half the operations of `exp` and its division.

    Take the Padé approximant of degree 5 at z / n, and square it four times. It is loose only
    where the curves below are flat, so that they are within 3e-15 everywhere.
    """
    z = _clipped(z, 2.5 * n)
    s, m = z * z, n * n
    even = (s + 112.0 * m) * s + 1008.0 * m * m
    odd = z * ((s * (1.0 / (30.0 * n)) + 14.0 * n) * s + 504.0 * m * n)
    top, bottom = even + odd, even - odd
    for _ in range(4):
        top, bottom = top * top, bottom * bottom
    return top, bottom


def _sigmoid(z: float) -> float:
    top, bottom = _exponential(z, 16.0)
    return top / (top + bottom)


def _tanh(z: float) -> float:
    top, bottom = _exponential(z, 8.0)
    return (top - bottom) / (top + bottom)


def _quartic(c: tuple[np.float32, ...], s: np.float32) -> np.float32:
    return (((c[0] * s + c[1]) * s + c[2]) * s + c[3]) * s + c[4]


def _single_tanh(z: np.float32) -> np.float32:
    z = _clipped(z, _REACH)
    return z * _quartic(_P, z * z) / _quartic(_Q, z * z)


def _single_sigmoid(z: np.float32) -> np.float32:
    return _HALF + _HALF * _single_tanh(_HALF * z)


def _relu(z: float) -> float:
    return 0.0 if z < 0.0 else z


def _linear(z: float) -> float:
    return z


def _square(error: float) -> float:
    return error * error


def _size(error: float) -> float:
    return abs(error)


_EXACT: dict[str, Curve] = {"linear": _linear, "relu": _relu, "mse": _square, "mae": _size}
CURVES: dict[type, dict[str, Curve]] = {
    np.float64: _EXACT | {"sigmoid": _sigmoid, "tanh": _tanh},
    np.float32: _EXACT | {"sigmoid": _single_sigmoid, "tanh": _single_tanh},
}
