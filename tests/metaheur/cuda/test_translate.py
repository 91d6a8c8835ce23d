"""Ordinary Python means on the GPU what it means on the CPU, or is refused with its line."""

import inspect
import math
from typing import NamedTuple

import numpy as np
import pytest

import metaheur as mh
from metaheur.errors import UsageError
from metaheur.kernels import coordinates, largest, product, sync, total, vecmath
from tests.metaheur.cuda.checks import assert_compiles, assert_matches_cpu
from tests.metaheur.cuda.problems import benchmark, of_function


class Limits(NamedTuple):
    low: float
    high: int


LIMITS = Limits(-0.5, 3)
STEPS = (0.5, 2.0, -7.25)
TABLE = np.array([[1.5, -math.inf, 3.0], [4.0, 5.0, math.nan]])


def scaled(value, by=2.0, plus=0):
    return value * by + plus


def mixed(k):
    if k > 0:
        return 1, 0.5
    return 2.5, k


def arithmetic(x, out):
    a, k = x[0], int(3 * x[1])
    out[0], out[1], out[2], out[3] = k // 4, k % 4, k // -4, k % -4
    out[4], out[5], out[6], out[7] = a // 0.7, a % -0.7, k / 4, +k - -1
    out[8], out[9], out[10], out[11] = a**5, a**-2, k**3, abs(a) ** 0.3
    out[12], out[13], out[14] = 2 ** abs(k), a**k, 2.0**k
    out[15], out[16], out[17] = (a > 0) + (k > 0), -int(a > 0), (a > 0) ^ (k > 0)
    out[18], out[19], out[20] = k << 40 >> 3, ~k & 0xFF | 256, np.int32(k << 29)
    out[21] = np.int32(2**30) * np.int32(k)
    out[22] = (np.uint64(k) * np.uint64(0x9E3779B97F4A7C15)) >> 40
    out[23], out[24] = np.float32(a) * np.float32(x[2]), np.uint8(k & 0x7F) - 200


def logic(x, out):
    a, k = x[0], int(x[1])
    out[0], out[1], out[2] = -2 < a <= 2 < x[2], not k, k or a
    out[3], out[4], out[5] = k and a, a > 0 or k > 0 or x[2] > 0, 1 if k else 0.5
    out[6], out[7] = k > 100 and x[k + 1000] > 0, math.inf if a > 0 else math.nan
    out[8], out[9], out[10] = min(a, k, 1), max(a, math.nan), max(math.nan, a)


def functions(x, out):
    a, b = x[0], abs(x[1]) / 6
    out[0], out[1], out[2], out[3] = math.floor(a) % 3, math.ceil(a), round(a), np.trunc(a)
    out[4], out[5], out[6] = math.atan2(a, b), math.hypot(a, b), math.copysign(b, a)
    out[7], out[8], out[9] = np.tanh(a), math.erf(a), math.gamma(b) + math.lgamma(b)
    out[10], out[11], out[12] = np.sign(a), np.maximum(a, math.nan), np.minimum(a, b)
    out[13], out[14], out[15] = vecmath.exp(a), vecmath.log(b), vecmath.to_bits(a) >> 52
    out[16], out[17], out[18] = math.isfinite(a), math.isinf(a), np.isnan(a) + np.fmax(a, b)
    out[19], out[20], out[21] = scaled(a), scaled(3, plus=a), scaled(by=a, value=True)
    out[22] = math.acos(b) + math.log2(b) + math.log10(b) + math.sinh(a) + math.pow(b, a)


def variables(x, out):
    double = new = min1 = out0_type = 0  # names that mean something to C++ or to CuPy
    for σ in x[:3]:
        new += min1 + out0_type + σ
        min1, out0_type = σ / 2, min1
    double, new = new, double
    out[0], out[1] = double, new
    k: int = int(abs(x[0]))
    out[2] = x[k]
    k = x[k] / 3
    (a, b), c = mixed(int(k)), mixed(-1)[int(k > 0)]
    out[3], out[4], out[5] = a, b, c
    for step in STEPS:
        out[6] += step
    for j in range(10, 0, -3):
        if j == 7:
            continue
        out[7] += j
    while True:
        out[8] += 1
        if out[8] > x[0]:
            return


def indexing(x, out):
    k = int(abs(x[0])) % 3
    out[0], out[1], out[2], out[3] = STEPS[k], STEPS[-1 - k], TABLE[k % 2, k], TABLE[1][-k]
    out[4], out[5], out[6] = x[-1 - k], len(x[k:-2]), x[-4:][k]
    out[7], out[8], out[9] = len(x[50:]), TABLE[0, 1:][1], x.shape[0] + x.size + x.ndim
    out[10], out[11] = LIMITS.low * LIMITS.high, len(STEPS)


def teamwork(x, out):
    """With none of the care that threads would need."""
    added, multiplied, most, count = 0, 1.0, -math.inf, 0
    out[0] += 1
    for j in coordinates(len(x)):
        added += x[j] * out[0]
        multiplied *= x[j]
        most, count = max(most, x[j]), count + (x[j] > 0)
        out[5 + j] = x[j]
    out[0] = out[5] + out[len(x) + 4]
    sync()
    out[1], out[2], out[3], out[4] = total(added), product(multiplied), largest(most), total(count)


def probe(function):
    """A rule that shows `function` a random point, and keeps its answers in the state."""

    class Probe(mh.Rule):
        def fields(self):
            return {"out": np.zeros((self.population, 40))}

        @staticmethod
        def move(s, i):
            function(s.x[i], s.out[i])

    return Probe


SAMPLES = [arithmetic, logic, functions, variables, indexing, teamwork]


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_meaning_is_the_same(cupy, sample):
    assert_matches_cpu(probe(sample), benchmark(), generations=2)


@pytest.mark.cuda_compile
@pytest.mark.parametrize("sample", SAMPLES)
def test_it_compiles(sample):
    assert_compiles(probe(sample), benchmark("sphere"))


def test_a_lambda_and_a_closure(cupy):
    offset = 1.5
    assert_matches_cpu("random", of_function(lambda x, data, work: x[0] + offset), 3, 2)


def listing(x, out):
    out[0] = [1, 2][0]  # `[1, 2]` is not supported


def summing(x, out):
    out[0] = x.sum()  # `.sum` of a 1-D array of float64 is not supported


def whole_arrays(x, out):
    out[0] = (x * 2)[0]  # a number is needed, not a 1-D array of float64


def filling(x, out):
    out[:] = 0  # a row or a slice cannot be assigned to


def library(x, out):
    out[0] = np.mean(x)  # mean() is not supported


def float_index(x, out):
    out[0] = x[x[0]]  # an integer is needed, not a float


def raising(x, out):
    raise ValueError  # `raise ValueError` is not supported


def half_a_result(x, out):
    if x[0]:  # one value cannot be both a number and nothing
        return 1


def leaving(x, out):
    for _ in coordinates(len(x)):
        return  # a `return` in a `coordinates` loop would end only some threads


def nested(x, out):
    for j in coordinates(len(x)):
        out[j] = total(x[j])  # total() cannot be called in a `coordinates` loop


def forgetting(x, out):
    added = 0.0
    for j in coordinates(len(x)):
        added += x[j]
    out[0] = added / len(x)  # what a `coordinates` loop has set must go through total


@pytest.mark.parametrize(
    "sample",
    [
        *(listing, summing, whole_arrays, filling, library),
        *(float_index, raising, half_a_result, leaving, nested, forgetting),
    ],
)
def test_a_refusal_names_the_function_and_the_line(emulator, sample):
    lines, first = inspect.getsourcelines(sample)
    [(k, reason)] = [(k, line.split("# ")[1]) for k, line in enumerate(lines) if "#" in line]
    with pytest.raises(UsageError) as caught:
        mh.create(probe(sample), [(0, 1)], device="cuda")
    place = f"{sample.__name__} ({__file__}, line {first + k})"
    assert str(caught.value).startswith(f"{place} cannot run on the GPU: {reason.strip()}")
    assert "\n" not in str(caught.value)


def counting(s, i):
    s.tau += 1


def misspelt(s, i):
    s.trial[i, 0] = s.bets[0]


def endless(s, i):
    endless(s, i)


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (counting, "only schedule and adapt may set it"),
        (misspelt, "the state has no field 'bets'"),
        (endless, "calls itself"),
        (eval("lambda s, i: None"), "its source cannot be found"),
    ],
)
def test_mistakes_in_a_rule(emulator, move, reason):
    rule = type("Mistaken", (mh.Rule,), {"move": staticmethod(move)})
    with pytest.raises(UsageError, match=reason):
        mh.create(rule, [(0, 1)], device="cuda")
