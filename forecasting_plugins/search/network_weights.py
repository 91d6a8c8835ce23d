"""The weights of a network as a search space."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from forecasting_plugins import checks
from forecasting_plugins.search.backprop import backpropagate
from forecasting_plugins.search.network import Network
from forecasting_plugins.search.network_loss import NetworkLoss
from metaheur.checks import positive
from metaheur.errors import UsageError
from metaheur.problem import Problem


class NetworkWeights(Problem):
    """Find weights for a network with one hidden layer; the score is its loss on X and y, scaled.

    >>> problem = NetworkWeights(X, y, hidden=7)  # doctest: +SKIP
    >>> network = problem.build(mh.minimize(problem, method="awpso").x)  # doctest: +SKIP

    With `dtype="float32"` a search scores in float32 too, which is about twice as fast.

    Args:
        X: (rows, inputs).
        y: (rows,) or (rows, outputs). NaN marks an output that was not observed.
        hidden: the number of hidden units; by default √(inputs + outputs) + `extra` (3).
        activation, output: of the two layers: "tanh", "sigmoid", "relu" or "linear".
        loss: "mse" or "mae".
        scale: "z-score", "min-max" or "none", fitted on X and y. Under an output that is not
            linear, y is scaled by min-max.
        bound: each weight is searched from −bound to bound.
    """

    name = "network weights"

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        hidden: int | None = None,
        *,
        extra: int | None = None,
        activation: str = "tanh",
        output: str = "linear",
        loss: str = "mse",
        scale: str = "z-score",
        bound: float = 1.0,
    ) -> None:
        self.X, self.y = X, y = checks.examples(X, y, gaps=True)
        self._blank = blank = Network.untrained(
            X, y, hidden, extra, activation, output, loss, scale
        )
        self.space = np.tile([-1, 1], (len(blank.weights), 1)) * positive("bound", bound)
        self.formula = NetworkLoss(blank, blank.x_scaler.transform(X), blank.y_scaler.transform(y))

    def network(self, weights: ArrayLike) -> Network:
        """The network with exactly these weights."""
        return self._blank.with_weights(weights)

    def build(self, weights: ArrayLike, *, validation: Any = 0.2, **training: Any) -> Network:
        """The network that back-propagation makes of these weights.

        It stops early by `validation`: the share of rows to hold out from the end, or a pair
        (X, y) of other rows. `training` may set epochs, patience, learning_rate, decay and seed.
        """
        for name in training:
            checks.one_of("training keyword", name, backpropagate.__kwdefaults__ or ())
        rows, held_out = checks.hold_out(self.X, self.y, validation)
        held_out = checks.examples(*held_out, gaps=True)
        if held_out[1].shape[1] != self.y.shape[1]:
            raise UsageError(f"the validation y must have {self.y.shape[1]} columns, as y has")
        return backpropagate(self.network(weights), rows, held_out, **training)
