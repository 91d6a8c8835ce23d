"""Feature selection, as a sibling of `SequentialFeatureSelector`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_classifier
from sklearn.feature_selection import SelectorMixin
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv
from sklearn.utils import _safe_indexing, get_tags, indexable
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, validate_data

from metaheur import checks
from metaheur.errors import UsageError
from metaheur.sklearn.searching import start_search
from metaheur.variables import Mask

TIE = 1e-10  # of a score: enough for the smaller of two equally good masks to win


class FeatureSelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):
    """Keep the columns on which an estimator cross-validates best.

    >>> from sklearn.linear_model import LinearRegression
    >>> X = np.random.default_rng(0).normal(size=(100, 5))
    >>> selector = FeatureSelector(LinearRegression(), penalty=0.01, random_state=0)
    >>> selector.fit(X, X[:, 1] - X[:, 3]).get_support(indices=True)
    array([1, 3])

    Args:
        min_features, max_features: How many columns to keep. By default any number.
        penalty: Taken off the score, times the share of the columns that is kept.
        max_evals: How many sets of columns to cross-validate, at most. None is tried twice.
        method, max_time, population, options: As in `metaheur.minimize`.
        random_state: Fixes the search.
        scoring, cv, n_jobs: As in `cross_val_score`.

    Attributes:
        support_: True for each column that is kept.
        best_score_: Their mean score, without the penalty.
        result_: The optimizer's own `Result`.
    """

    def __init__(
        self,
        estimator: Any,
        *,
        min_features: int = 1,
        max_features: int | None = None,
        penalty: float = 0.0,
        method: Any = "auto",
        max_evals: int | None = 200,
        max_time: float | None = None,
        population: int | None = None,
        options: Mapping[str, Any] | None = None,
        random_state: Any = None,
        scoring: Any = None,
        cv: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator, self.penalty = estimator, penalty
        self.min_features, self.max_features = min_features, max_features
        self.method, self.options, self.random_state = method, options, random_state
        self.max_evals, self.max_time, self.population = max_evals, max_time, population
        self.scoring, self.cv, self.n_jobs = scoring, cv, n_jobs

    def fit(self, X: Any, y: Any = None, *, groups: Any = None) -> "FeatureSelector":
        """Search for the columns. `groups` is for a splitter such as `GroupKFold`."""
        X, y = self._checked(X, y)
        penalty, space = checks.number("penalty", self.penalty, least=0), self._space(X.shape[1])
        if isinstance(self.scoring, list | tuple | set | dict):
            raise UsageError(f"scoring must be one score, not {self.scoring!r}")
        scorer = check_scoring(self.estimator, self.scoring)
        cv = check_cv(self.cv, y, classifier=is_classifier(self.estimator))
        splits = list(cv.split(X, y, groups))
        # Starting from all the columns, the answer cannot score below them.
        search = start_search(
            self, space, np.ones(space.size) if space.most == space.size else None
        )

        means: dict[bytes, float] = {}
        with Parallel(self.n_jobs) as parallel:
            while not search.done:
                masks = search.ask()
                scores = parallel(
                    delayed(_score)(self.estimator, scorer, X, y, mask, split)
                    for mask in masks
                    for split in splits
                )
                scores = np.reshape(scores, (len(masks), -1)).mean(axis=1)
                means.update(zip(map(bytes, masks), scores.tolist(), strict=True))
                tie = TIE * np.maximum(np.abs(np.nan_to_num(scores)), TIE)
                search.tell(scores - (penalty + tie) * masks.mean(axis=1))
        result = search.result
        if not result.success:
            raise UsageError(f"no columns can be chosen: {result.message}; check scoring and cv")
        self.result_, self.support_, self.best_score_ = result, result.x, means[bytes(result.x)]
        return self

    def _checked(self, X: Any, y: Any) -> Any:
        tags = get_tags(self)
        X = validate_data(
            self,
            X,
            skip_check_array=hasattr(X, "iloc"),  # the estimator may need the columns' types
            accept_sparse="csr",
            order="F",  # from which columns are taken three times as fast
            ensure_all_finite=not tags.input_tags.allow_nan,
        )
        if y is None and tags.target_tags.required:
            raise UsageError("FeatureSelector requires y to be passed, but the target y is None")
        return indexable(X, y)

    def _space(self, columns: int) -> Mask:
        least = checks.whole("min_features", self.min_features)
        if least > columns:
            raise UsageError(f"min_features is {least}, but X has {columns} feature(s)")
        most = columns if self.max_features is None else self.max_features
        return Mask(
            columns, least=least, most=min(checks.whole("max_features", most, least), columns)
        )

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.input_tags.allow_nan = inner.input_tags.allow_nan
        tags.input_tags.sparse = inner.input_tags.sparse
        tags.input_tags.positive_only = inner.input_tags.positive_only
        tags.target_tags.required = inner.target_tags.required
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _score(estimator: Any, scorer: Any, X: Any, y: Any, mask: np.ndarray, split: Any) -> float:
    X = X.iloc[:, mask] if hasattr(X, "iloc") else X[:, mask]
    training, test = ((_rows(X, rows), _rows(y, rows)) for rows in split)
    return scorer(clone(estimator).fit(*training), *test)


def _rows(values: Any, rows: np.ndarray) -> Any:
    if values is None:
        return None
    # `_safe_indexing` takes longer than a small fit does.
    return values[rows] if isinstance(values, np.ndarray) else _safe_indexing(values, rows)
