import numpy as np
import pytest
from llvmlite import binding

import metaheur as mh
from metaheur.kernels import compiler, coordinates, cpu_kernels


def branching(x, out):
    for j in coordinates(len(x)):
        if x[j] < 0.2:
            continue
        if x[j] < 0.6:
            out[j] = 1.0
        else:
            out[j] = x[j] if j % 2 else -x[j]


def breaking(x, out):
    for j in coordinates(len(x)):
        if x[j] > 0.9:
            break
        out[j] = j


def nested(x, out):
    i = 0
    while i < len(x):
        for j in coordinates(i):
            out[j] += x[i]
        i += 1


def wrapped(x, out):
    for j, k in zip(coordinates(len(x)), coordinates(len(x) - 1)):  # noqa: B905
        out[j] = k
    for j, k in enumerate(coordinates(len(x))):
        out[j] += x[k]


def reused(x, out):
    kept = coordinates(len(x))
    for _ in range(2):
        for j in kept:
            out[j] += x[j]


def dependent_inside(x, out):
    for j in coordinates(min(len(x) // 30, 1)):
        k = j + 1
        while k < 30:
            out[k] = out[k - 1] + x[k]
            k += 1


@pytest.mark.parametrize("loop", [branching, breaking, nested, wrapped, reused, dependent_inside])
def test_a_loop_over_coordinates_runs_as_in_python(loop):
    for size in 0, 1, 7, 8, 37:
        x, (slow, fast) = np.random.default_rng(size).random(size), np.zeros((2, size))
        loop(x, slow)
        compiler.compile_function(loop)(x, fast)
        assert fast == pytest.approx(slow, rel=1e-14)


@pytest.mark.skipif(not binding.get_host_cpu_features().get("avx512f"), reason="needs AVX-512")
def test_a_rule_has_no_scalar_tail():
    rule = mh.create("ao", [(0, 1)]).optimizer
    linked = compiler._link(cpu_kernels.run_hook, dict(rule._bindings()))
    code = compiler.Kernel(
        linked, rule.s.layout, False, **compiler.OPTIONS
    )._compiled.inspect_llvm()
    assert "vector.body" in code and "middle.block" not in code
