"""Choosing inputs by a random forest's importances."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.ensemble import RandomForestRegressor

from forecasting_plugins import checks
from forecasting_plugins.data.scale import Scaler
from metaheur.checks import whole
from metaheur.errors import UsageError

_MOST_ROWS = 3000  # drawn for each tree


@dataclass(frozen=True)
class Screening:
    """The importance of each column, summing to 1, and a mask of the columns kept."""

    importances: np.ndarray
    kept: np.ndarray


def screen(
    X: ArrayLike,
    y: ArrayLike,
    *,
    threshold: float | None = None,
    count: int | None = None,
    trees: int = 60,
    seed: int = 0,
) -> Screening:
    """Keep the columns whose importance is above `threshold`, or the `count` most important.

    With neither, those above the mean importance are kept. The best column is always kept.
    Importance is the fall in squared error at the column's splits, the counterpart for regression
    of the papers' Gini index. Several outputs count equally, and NaN in `y` counts as its mean.
    """
    X, y = checks.examples(X, y, gaps=True)
    if threshold is not None and count is not None:
        raise UsageError("screen by threshold or by count, not both")
    limit = 1 / X.shape[1] if threshold is None else checks.fraction("threshold", threshold)
    count = None if count is None else whole("count", count)
    y = np.nan_to_num(Scaler.fit(y).transform(y))
    forest = RandomForestRegressor(
        whole("trees", trees),
        min_samples_leaf=min(10, max(len(X) // 50, 1)),
        max_features=1 / 3,
        max_samples=min(len(X), _MOST_ROWS),
        random_state=whole("seed", seed, 0, 2**32 - 1),
    )
    importances = forest.fit(X, y[:, 0] if y.shape[1] == 1 else y).feature_importances_
    kept = importances > limit if count is None else np.zeros(X.shape[1], bool)
    kept[np.argsort(-importances, kind="stable")[: count or 1]] = True
    return Screening(importances, kept)
