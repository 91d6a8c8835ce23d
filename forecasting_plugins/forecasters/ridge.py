"""Ridge regression, with the penalty of each horizon chosen on the validation span."""

from collections.abc import Callable

import numpy as np

from forecasting_plugins.checks import Rows
from forecasting_plugins.data.scale import Scaler
from forecasting_plugins.forecasters.base import State
from forecasting_plugins.forecasters.tabular import TabularModel
from forecasting_plugins.splits import Split, blocks

PENALTIES = np.logspace(-5, 2, 15)  # per row, on z-scores

_BLOCK = 8192


class Ridge(TabularModel):
    """Every penalty has its solution in closed form, so there is nothing for an optimizer to do."""

    def learn(self, split: Split, training: Rows, validation: Rows) -> State:
        first = training[0][0].copy()  # measured from here, a constant column is exactly zero

        def sums(X: np.ndarray, y: np.ndarray) -> Sums:
            return Sums(lambda rows: with_ones(X[rows] - first), y)

        spans, weights = (sums(*training), sums(*validation)), []
        moments = spans[0].square / len(training[0])
        variances = (moments.diagonal() - moments[-1] ** 2)[:-1]
        scaler = Scaler(first, np.sqrt(np.where(variances > 0, variances, 1)))
        sizes = np.append(scaler.spread, [1, 1])
        for horizon, ahead in enumerate(split.horizons):
            earlier, later = (span.at(horizon) / np.outer(sizes, sizes) for span in spans)
            # Neighbouring origins share most of a long horizon, so they count for fewer examples,
            # and a validation span of few such examples would often choose too small a penalty.
            penalties = PENALTIES + len(first) * (ahead - 1) / split.cut
            best = squared_errors(later, solve(earlier, penalties)).argmin()
            weights.append(solve(earlier + later, penalties[[best]]))
        return {"scaler": vars(scaler), "weights": np.hstack(weights)}

    def apply(self, state: State, X: np.ndarray) -> np.ndarray:
        return Scaler(**state["scaler"]).transform(X) @ state["weights"][:-1] + state["weights"][-1]


class Sums:
    """Sums of products of the columns of X, a column of ones, and y at each horizon.

    `inputs` gives some rows of X `with_ones`. All horizons share one pass over them, and each then
    takes out the rows whose outcome it does not know.
    """

    def __init__(self, inputs: Callable[[np.ndarray], np.ndarray], y: np.ndarray) -> None:
        self.inputs, self.unknown, self.y = inputs, np.isnan(y), np.nan_to_num(y)
        width = inputs(np.arange(0)).shape[1]
        self.square, self.cross = np.zeros((width, width)), np.zeros((width, y.shape[1]))
        for block in blocks(len(y), _BLOCK):
            X = inputs(np.arange(*block.indices(len(y))))
            self.square += X.T @ X
            self.cross += X.T @ self.y[block]

    def at(self, horizon: int) -> np.ndarray:
        unknown = np.flatnonzero(self.unknown[:, horizon])
        products = np.zeros((len(self.square) + 1,) * 2)
        if len(unknown) < len(self.y):
            parts = (self.inputs(unknown[block]) for block in blocks(len(unknown), _BLOCK))
            products[:-1, :-1] = self.square - sum((X.T @ X).astype(float) for X in parts)
            products[-1, :-1] = products[:-1, -1] = self.cross[:, horizon]
            products[-1, -1] = np.square(self.y[:, horizon], dtype=float).sum()
        return products


def with_ones(X: np.ndarray) -> np.ndarray:
    return np.hstack([X, np.ones((len(X), 1), X.dtype)])


def squared_errors(products: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The sum for each column of weights, over the rows that `products` sums."""
    weights = np.vstack([weights, -np.ones(weights.shape[1])])
    return (weights * (products @ weights)).sum(axis=0)


def solve(products: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """A column of weights per penalty, ending with the intercept, which is not penalised.

    `products` is as from `Sums.at`.
    """
    means = products[-2] / products[-2, -2]
    covariance = products / products[-2, -2] - np.outer(means, means)
    variances, axes = np.linalg.eigh(covariance[:-2, :-2])
    along = axes.T @ covariance[:-2, -1]
    slopes = axes @ (along[:, None] / (np.maximum(variances, 0)[:, None] + penalties))
    return np.vstack([slopes, means[-1] - means[:-2] @ slopes])
