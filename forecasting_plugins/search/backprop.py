"""Back-propagation with early stopping.

The papers take plain gradient steps of an unstated size. Here the steps are Adam's (Kingma and Ba,
2015) on small batches, which needs no tuning per data set. They are taken in NumPy: a network this
small is trained in less time than torch takes to import.
"""

import math
import time

import numpy as np

from forecasting_plugins.checks import Rows
from forecasting_plugins.networks.epochs import best_epoch, shuffled
from forecasting_plugins.search.network import ACTIVATIONS, LOSSES, Network
from metaheur.checks import number, positive, whole

_BATCH, _LEAST_STEPS = 128, 50


def backpropagate(
    network: Network,
    training: Rows,
    validation: Rows,
    *,
    epochs: int = 200,
    patience: int = 10,
    learning_rate: float = 0.003,
    decay: float = 0.0,
    seed: int = 0,
    deadline: float = math.inf,
) -> Network:
    """The network at the epoch with the lowest validation loss, its starting weights included.

    Training ends after `patience` epochs without a gain, or with the epoch in which
    `time.monotonic()` passes `deadline`. Each step also shrinks the weights by `decay` times the
    learning rate.
    """
    learning_rate, decay = positive("learning_rate", learning_rate), number("decay", decay, least=0)
    (X, y), held_out = (
        (network.scaled(X), network.y_scaler.transform(y)) for X, y in (training, validation)
    )
    rng = np.random.default_rng(whole("seed", seed, least=0))
    weights = network.weights.copy()
    adam = _Adam(len(weights))

    def epoch(factor: float) -> np.ndarray:
        # The mean of an epoch's weights is free of the jitter of single batches.
        summed, rate = np.zeros_like(weights), factor * learning_rate
        batches = shuffled(len(X), _BATCH, _LEAST_STEPS, rng)
        for batch in batches:
            slope = gradient(network, weights, X.take(batch, axis=0), y.take(batch, axis=0))
            np.subtract((1 - rate * decay) * weights, adam.step(slope, rate), out=weights)
            summed += weights
        return summed / len(batches)

    best, _ = best_epoch(
        network.weights,
        epoch,
        lambda weights: mean_loss(network, weights, *held_out),
        epochs=epochs,
        patience=patience,
        is_late=lambda: time.monotonic() > deadline,
    )
    return network.with_weights(best)


def mean_loss(network: Network, weights: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """The loss over the observed outputs of scaled rows."""
    errors = np.vstack([network.forward(weights, rows)[1] for rows in network.blocks(X)]) - y
    return float(LOSSES[network.loss][0](errors[~np.isnan(y)]).mean())


def gradient(network: Network, weights: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The slope of `mean_loss` in each weight."""
    hidden, output = network.forward(weights, X)
    observed = ~np.isnan(y)
    at_output = LOSSES[network.loss][1](np.where(observed, output - y, 0))
    at_output *= ACTIVATIONS[network.output][1](output) / max(np.count_nonzero(observed), 1)
    at_hidden = at_output @ network.layers(weights)[1][:, :-1]
    at_hidden *= ACTIVATIONS[network.activation][1](hidden)
    slope = np.empty_like(weights)
    first, second = network.layers(slope)
    np.matmul(at_hidden.T, X, out=first)
    second[:, :-1], second[:, -1] = at_output.T @ hidden, at_output.sum(axis=0)
    return slope


class _Adam:
    """Running means of the slope and of its square."""

    def __init__(self, size: int) -> None:
        self.mean, self.square, self.steps = np.zeros(size), np.zeros(size), 0

    def step(self, slope: np.ndarray, rate: float) -> np.ndarray:
        self.steps += 1
        self.mean += 0.1 * (slope - self.mean)
        self.square += 0.001 * (slope * slope - self.square)
        unbias = math.sqrt(1 - 0.999**self.steps) / (1 - 0.9**self.steps)
        return rate * unbias * self.mean / (np.sqrt(self.square) + 1e-8)
