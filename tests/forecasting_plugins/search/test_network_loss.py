import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import forecasting_plugins as fp
import metaheur as mh
from forecasting_plugins.search.backprop import mean_loss
from forecasting_plugins.search.curves import CURVES
from tests.metaheur.cuda.checks import assert_compiles
from tests.metaheur.cuda.emulator import emulated_gpu

# Rows, inputs, hidden units and outputs: short and full groups, and part of each size of tile.
CASES = [
    ((300, 6, 7, 1), ("tanh", "linear", "mse")),
    ((5, 1, 2, 1), ("sigmoid", "relu", "mae")),
    ((1100, 19, 16, 3), ("relu", "sigmoid", "mse")),
    ((257, 12, 5, 2), ("linear", "tanh", "mae")),
]


def problem_of(sizes, curves):
    (rows, inputs, hidden, outputs), rng = sizes, np.random.default_rng(0)
    X, y = rng.normal(size=(rows, inputs)), rng.normal(size=(rows, outputs))
    y[1::3, -1] = np.nan
    settings = dict(zip(["activation", "output", "loss"], curves, strict=True))
    return fp.NetworkWeights(X, y, hidden, scale="none", **settings)


def by_numpy(problem, weights):
    network = problem.network(weights)
    return mean_loss(network, network.weights, network.scaled(problem.X), problem.y)


@pytest.mark.parametrize(("sizes", "curves"), CASES)
def test_kernel_matches_numpy(sizes, curves):
    problem = problem_of(sizes, curves)
    weights = np.random.default_rng(0).normal(size=(4, problem.dim)) * [[0.1], [1], [5], [1000]]
    assert_allclose(problem(weights), [by_numpy(problem, w) for w in weights], rtol=1e-12)


@pytest.mark.parametrize(("sizes", "curves"), [CASES[0], CASES[2]])
def test_a_search_in_float32_is_scored_in_float32(sizes, curves):
    problem = problem_of(sizes, curves)
    result = mh.minimize(problem, method="pso", max_evals=60, seed=0, dtype="float32")
    assert 0 < abs(result.fun / by_numpy(problem, result.x) - 1) < 1e-6
    assert problem(np.float32(result.x)) == result.fun != problem(np.float64(result.x))


@pytest.mark.cuda_compile
@pytest.mark.parametrize(("sizes", "curves"), CASES[2:])
def test_the_same_source_compiles_for_the_gpu(sizes, curves):
    assert_compiles("awpso", problem_of(sizes, curves))


@pytest.mark.parametrize(("sizes", "curves"), CASES[2:])
def test_the_emulated_gpu_agrees_with_the_cpu(sizes, curves):
    problem = problem_of(sizes, curves)
    with emulated_gpu():
        cpu, gpu = (
            mh.minimize(problem, method="pso", population=5, max_evals=15, seed=0, device=device)
            for device in ("cpu", "cuda")
        )
    assert_allclose(gpu.history["best"], cpu.history["best"], rtol=1e-12)


def test_a_nan_weight_gives_a_nan_loss():
    problem = problem_of(*CASES[0])
    assert np.isnan(problem([np.nan] + [1.0] * (problem.dim - 1)))


@pytest.mark.parametrize(("real", "error"), [(np.float64, 3e-15), (np.float32, 4e-7)])
@pytest.mark.parametrize(("name", "exact"), [("sigmoid", expit), ("tanh", np.tanh)])
def test_curves_have_the_precision_of_their_type(name, exact, real, error):
    huge = np.finfo(real).max
    z = real(np.append(np.linspace(-50, 50, 20_001), [-np.inf, -huge, huge, np.inf, np.nan]))
    values = np.array(list(map(CURVES[real][name], z)))
    assert values.dtype == real
    assert_allclose(values, exact(np.float64(z)), rtol=0, atol=error)
