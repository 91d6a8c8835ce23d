"""A network with one hidden layer, whose weights are one flat vector that an optimizer can move."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from forecasting_plugins import checks, splits
from forecasting_plugins.data.scale import Scaler
from metaheur.checks import whole
from metaheur.errors import UsageError

Curve = Callable[[np.ndarray], np.ndarray]

# Each activation, and its slope as a function of its own output.
ACTIVATIONS: dict[str, tuple[Curve, Curve]] = {
    "linear": (lambda z: z, np.ones_like),
    "relu": (lambda z: np.maximum(z, 0), np.sign),
    "sigmoid": (lambda z: 0.5 + 0.5 * np.tanh(0.5 * z), lambda a: a * (1 - a)),
    "tanh": (np.tanh, lambda a: 1 - a * a),
}
# Each loss of an error, and its slope.
LOSSES: dict[str, tuple[Curve, Curve]] = {
    "mse": (np.square, lambda error: 2 * error),
    "mae": (np.abs, np.sign),
}
MOST_HIDDEN, MOST_WEIGHTS = 10_000, 5_000_000
_BLOCK = 2**16  # values of hidden units computed at once, so that they stay in cache


@dataclass(frozen=True)
class Network:
    """Scale the inputs, apply the two layers, and scale back to the units of y.

    `weights` holds a row per hidden unit and then a row per output, each ending with its bias.
    """

    weights: np.ndarray
    hidden: int
    activation: str
    output: str
    loss: str
    x_scaler: Scaler
    y_scaler: Scaler

    @classmethod
    def untrained(
        cls,
        X: np.ndarray,
        y: np.ndarray,
        hidden: int | None = None,
        extra: int | None = None,
        activation: str = "tanh",
        output: str = "linear",
        loss: str = "mse",
        scale: str = "z-score",
    ) -> "Network":
        """A network of zero weights, sized and scaled for the training rows `X` and `y`."""
        inputs, outputs = X.shape[1], y.shape[1]
        if hidden is None:  # the papers' rule
            extra = whole("extra", 3 if extra is None else extra, least=0)
            hidden = round(math.sqrt(inputs + outputs)) + extra
        elif extra is not None:
            raise UsageError("give hidden, or extra for the rule that sets it, but not both")
        hidden = whole("hidden", hidden, most=MOST_HIDDEN)
        size = hidden * (inputs + 1) + outputs * (hidden + 1)
        if size > MOST_WEIGHTS:
            raise UsageError(
                f"a {inputs}-{hidden}-{outputs} network has {size:,} weights, and the limit is "
                f"{MOST_WEIGHTS:,}; use fewer inputs or hidden units"
            )
        # An output that cannot go below zero could never reach half of the z-scores.
        y_scale = scale if output == "linear" or scale == "none" else "min-max"
        return cls(
            np.zeros(size),
            hidden,
            checks.one_of("activation", activation, ACTIVATIONS),
            checks.one_of("output activation", output, ACTIVATIONS),
            checks.one_of("loss", loss, LOSSES),
            Scaler.fit(X, scale),
            Scaler.fit(y, y_scale),
        )

    @property
    def inputs(self) -> int:
        return len(self.x_scaler.offset)

    @property
    def outputs(self) -> int:
        return len(self.y_scaler.offset)

    def with_weights(self, weights: ArrayLike) -> "Network":
        weights = np.array(weights, dtype=float)
        if weights.shape != self.weights.shape:
            raise UsageError(f"the network has {len(self.weights)} weights; got {weights.shape}")
        return replace(self, weights=weights)

    def randomized(self, seed: int) -> "Network":
        """With small random weights, the usual start of back-propagation."""
        weights = np.random.default_rng(seed).uniform(-1, 1, len(self.weights))
        first, second = self.layers(weights)
        first /= math.sqrt(self.inputs)
        second /= self.hidden
        if self.output == "relu":  # or it may start at zero on every row, and never learn
            second[:, -1] = 1
        return self.with_weights(weights)

    def layers(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Views of a flat vector as (hidden, inputs + 1) and (outputs, hidden + 1)."""
        split = self.hidden * (self.inputs + 1)
        return weights[:split].reshape(self.hidden, -1), weights[split:].reshape(self.outputs, -1)

    def scaled(self, X: np.ndarray) -> np.ndarray:
        """The inputs as the hidden layer reads them, with a column of ones for its bias."""
        rows = np.ones((len(X), self.inputs + 1))
        rows[:, :-1] = self.x_scaler.transform(X)
        return rows

    def forward(self, weights: np.ndarray, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values of the hidden and output units for `scaled` inputs."""
        first, second = self.layers(weights)
        hidden = ACTIVATIONS[self.activation][0](X @ first.T)
        return hidden, ACTIVATIONS[self.output][0](hidden @ second[:, :-1].T + second[:, -1])

    def blocks(self, X: np.ndarray) -> list[np.ndarray]:
        """The rows in parts, for `forward`: all at once would take rows × units of memory."""
        return [X[rows] for rows in splits.blocks(len(X), max(_BLOCK // self.hidden, 128))]

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predictions in the units of y: shape (rows,), or (rows, outputs) with several."""
        X = checks.matrix("X", X, columns=self.inputs)
        parts = [self.forward(self.weights, self.scaled(rows))[1] for rows in self.blocks(X)]
        y = self.y_scaler.invert(np.vstack(parts))
        return y[:, 0] if self.outputs == 1 else y

    def to_state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Network":
        scalers: dict[str, Any] = {name: Scaler(**state[name]) for name in ("x_scaler", "y_scaler")}
        return cls(**state | scalers)
