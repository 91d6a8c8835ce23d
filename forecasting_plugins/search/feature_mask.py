"""Which columns to use, as a search space."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone, is_classifier
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from forecasting_plugins import checks
from forecasting_plugins.search.ridge_proxy import RidgeProxy
from metaheur.checks import number, whole
from metaheur.errors import UsageError
from metaheur.problem import Problem
from metaheur.variables import Mask

_WIDEST = 2000  # columns, beyond which their products would take more room than they save time


@dataclass(frozen=True)
class MaskedModel:
    """An estimator fitted on the columns that `mask` selects. `predict` takes all the columns."""

    mask: np.ndarray
    estimator: Any

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.estimator.predict(checks.matrix("X", X, columns=len(self.mask))[:, self.mask])


class FeatureMask(Problem):
    """Find the columns of X with which an estimator predicts y best. A point is a boolean array.

    The score is the validation error plus `penalty` times the share of columns used. The error is
    1 − the estimator's own score: 1 − R² for a regressor, the error rate for a classifier. A search
    never scores an empty mask, nor the same mask twice.

    Args:
        X, y: (rows, columns), and a value or class for each row.
        estimator: any scikit-learn estimator; by default ridge regression on z-scores, which is
            scored from the columns' products, at a cost that does not grow with the rows.
        groups: for each column, the entry of the mask that selects it, or −1 to use it always.
            By default each column has its own.
        validation: the share of rows to hold out from the end, or a pair (X, y) of other rows.
        least, most, threshold: as in `mh.Mask`.
    """

    name = "feature mask"

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        estimator: Any = None,
        *,
        groups: ArrayLike | None = None,
        validation: Any = 0.2,
        penalty: float = 0.01,
        least: int = 1,
        most: int | None = None,
        threshold: float = 0.5,
    ) -> None:
        is_ridge = estimator is None
        estimator = make_pipeline(StandardScaler(), Ridge()) if is_ridge else estimator
        if isinstance(estimator, type) or not hasattr(estimator, "__sklearn_tags__"):
            raise UsageError(f"estimator must be a scikit-learn estimator, not {estimator!r}")
        X, y = checks.matrix("X", X), np.asarray(y)
        checks.examples(X, np.zeros(y.shape) if is_classifier(estimator) else y)
        self.estimator, self.penalty = estimator, number("penalty", penalty, least=0)
        self.training, self.validation = checks.hold_out(X, y, validation)
        self.groups = _checked_groups(groups, X.shape[1])
        least = whole("least", least)
        self.space = Mask(self.groups.max() + 1, least=least, most=most, threshold=threshold)
        self.proxy = None
        if is_ridge and X.shape[1] <= _WIDEST:
            self.proxy = RidgeProxy(
                *(checks.examples(*r) for r in (self.training, self.validation))
            )

    @property
    def dim(self) -> int:
        return self.space.size

    @property
    def bounds(self) -> np.ndarray:
        return np.tile(self.space.box, (self.dim, 1))

    def __call__(self, mask: ArrayLike) -> float:
        if self.proxy:
            error = self.proxy.error(self._columns(mask))
        else:
            model, (X, y) = self._fit(mask, *self.training), self.validation
            error = 1 - model.estimator.score(X[:, model.mask], y)
        return float(error + self.penalty * np.count_nonzero(mask) / self.dim)

    def build(self, mask: ArrayLike) -> MaskedModel:
        """The estimator fitted on those columns of all the rows, validation included."""
        return self._fit(
            mask, *map(np.concatenate, zip(self.training, self.validation, strict=True))
        )

    def _fit(self, mask: ArrayLike, X: np.ndarray, y: np.ndarray) -> MaskedModel:
        used = self._columns(mask)
        return MaskedModel(used, clone(self.estimator).fit(X[:, used], y))

    def _columns(self, mask: ArrayLike) -> np.ndarray:
        self.space.encode("mask", mask)  # refuses one of the wrong length or size
        return np.append(np.array(mask, bool), True)[self.groups]


def _checked_groups(groups: ArrayLike | None, columns: int) -> np.ndarray:
    groups = np.arange(columns) if groups is None else np.asarray(groups)
    if groups.shape == (columns,) and groups.dtype.kind == "i":
        entries = np.unique(groups[groups != -1])
        if len(entries) and np.array_equal(entries, np.arange(len(entries))):
            return groups
    raise UsageError(
        f"groups must hold a whole number for each of the {columns} columns: 0, 1, 2 and so on "
        "with none skipped, or -1"
    )
