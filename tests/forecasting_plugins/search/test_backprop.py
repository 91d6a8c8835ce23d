import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime

from forecasting_plugins.search.backprop import backpropagate, gradient, mean_loss
from forecasting_plugins.search.network import ACTIVATIONS, LOSSES, Network

rng = np.random.default_rng(0)
X = rng.normal(size=(600, 2))
y = 1000 + 50 * np.sin(2 * X[:, :1]) * X[:, 1:].clip(-1, 1)
TRAINING, VALIDATION = (X[:400], y[:400]), (X[400:], y[400:])


def test_the_papers_rule_for_the_hidden_layer():
    X, y = np.ones((2, 6)), np.ones((2, 1))
    assert [Network.untrained(X, y, extra=extra).hidden for extra in (None, 4)] == [6, 7]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_gradient_matches_finite_differences(activation, loss):
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(30, 3)), rng.normal(size=(30, 2))
    y[::4, 1] = np.nan
    network = Network.untrained(X, y, 4, activation=activation, output=activation, loss=loss)
    X, weights = network.scaled(X), rng.normal(size=len(network.weights))
    expected = approx_fprime(weights, lambda w: mean_loss(network, w, X, y))
    assert_allclose(gradient(network, weights, X, y), expected, atol=1e-5)


@pytest.mark.parametrize("output", ["linear", "relu"])
def test_learns_a_curve_in_the_units_of_y(output):
    start = Network.untrained(*TRAINING, hidden=12, output=output).randomized(0)
    network = backpropagate(start, TRAINING, VALIDATION, learning_rate=0.01, epochs=80)
    assert np.mean((network.predict(X[400:]) - y[400:, 0]) ** 2) < 0.1 * y.var()


def test_never_returns_worse_than_its_start():
    start = Network.untrained(*TRAINING).randomized(0)
    agrees_with_start = X[400:], start.predict(X[400:])[:, None]
    assert_array_equal(backpropagate(start, TRAINING, agrees_with_start).weights, start.weights)


def test_a_deadline_in_the_past_allows_one_epoch():
    start = Network.untrained(*TRAINING).randomized(0)
    late = backpropagate(start, TRAINING, VALIDATION, deadline=0)
    assert_array_equal(late.weights, backpropagate(start, TRAINING, VALIDATION, epochs=1).weights)
