import numpy as np
import pytest

import forecasting_plugins as fp
import metaheur as mh
from metaheur.errors import UsageError

X = np.random.default_rng(0).normal(50, 10, (300, 6))
X.flags.writeable = False
y = 1000 + 40 * np.tanh((X[:, 0] - X[:, 1]) / 10)


def error(network):
    return np.mean((network.predict(X) - y) ** 2) / y.var()


@pytest.mark.parametrize("method", ["pso", "awpso", "ga"])
def test_search_then_back_propagation(method):
    problem = fp.NetworkWeights(X, y, hidden=7)
    assert problem.bounds.shape == (6 * 7 + 7 + 7 + 1, 2)
    result = mh.minimize(problem, method=method, max_evals=3000, seed=0)
    assert result.fun == pytest.approx(error(problem.network(result.x)))
    assert error(problem.build(result.x, epochs=30)) < 0.05
    assert result.fun < 0.7


def test_validation_may_be_other_rows():
    problem = fp.NetworkWeights(X[:200], y[:200], hidden=7)
    start = np.random.default_rng(0).uniform(-0.3, 0.3, problem.dim)
    assert error(problem.build(start, validation=(X[200:], y[200:]), epochs=30)) < 0.05


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fp.NetworkWeights(X, y[1:]), "300 rows and y has 299"),
        (lambda: fp.NetworkWeights(X * np.nan, y), "X holds missing"),
        (lambda: fp.NetworkWeights(X, y, hidden=0), "hidden must be at least 1"),
        (lambda: fp.NetworkWeights(np.eye(600), np.ones(600), 10_000), "6,020,001 weights"),
        (lambda: fp.NetworkWeights(X, y, activation="tan"), "did you mean 'tanh'"),
        (lambda: fp.NetworkWeights(X, y, 7).build([0.0]), "has 57 weights"),
        (lambda: fp.NetworkWeights(X, y, 7).build([0.0] * 57, epoch=3), "did you mean 'epochs'"),
        (lambda: fp.NetworkWeights(X, y, 7).network([0.0] * 57).predict(X.T), r"\(rows, 6\)"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(UsageError, match=message):
        call()
