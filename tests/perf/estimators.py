"""Time SearchCV and FeatureSelector, beside scikit-learn scoring the same candidates and folds.

python tests/perf/estimators.py
"""

from functools import partial

from sklearn.base import clone
from sklearn.datasets import make_regression
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.svm import SVR
from workers import seconds

import metaheur as mh
from metaheur.sklearn import FeatureSelector, SearchCV

SCALE = mh.Real(0.01, 100, log=True)
# The estimator, its rows and columns, what is tuned, the candidates, and the repeats.
CASES = [
    (Ridge(), 500, 20, ["alpha"], 50, 5),
    (SVR(), 600, 20, ["C", "epsilon"], 30, 2),
    (Ridge(), 20_000, 200, ["alpha"], 10, 1),
]


def bare(estimator, X, y, candidates):
    """With none of scikit-learn's bookkeeping."""
    for params, mask in candidates:
        chosen = X[:, mask]
        for train, test in KFold(5).split(X):
            model = clone(estimator).set_params(**params).fit(chosen[train], y[train])
            model.score(chosen[test], y[test])


def cross_validated(estimator, X, y, masks):
    for mask in masks:
        cross_val_score(estimator, X[:, mask], y)


def compare(ours, X, y, repeats):
    points = [trial.x for trial in ours.fit(X, y).result_.trials]
    if isinstance(ours, SearchCV):
        grid = [{name: [value] for name, value in point.items()} for point in points]
        peer = partial(GridSearchCV(ours.estimator, grid, refit=False).fit, X, y)
        candidates = [(point, slice(None)) for point in points]
    else:
        peer = partial(cross_validated, ours.estimator, X, y, points)
        candidates = [({}, mask) for mask in points]
    turns = partial(ours.fit, X, y), peer, partial(bare, ours.estimator, X, y, candidates)
    rounds = [[seconds(turn) for turn in turns] for _ in range(repeats)]
    whole, theirs, fits = map(min, zip(*rounds, strict=True))
    print(
        f"{type(ours).__name__}({ours.estimator}), {X.shape}, {fits / len(points) / 5 * 1e3:.1f} ms"
        f" a fit: {whole / theirs - 1:+.0%} on scikit-learn (target +20%), and"
        f" {whole / fits - 1:+.0%} on the bare fits, to which it adds {theirs / fits - 1:+.0%}"
    )


if __name__ == "__main__":
    for estimator, rows, columns, tuned, count, repeats in CASES:
        X, y = make_regression(rows, columns, noise=10, random_state=0)
        settings = {"max_evals": count, "random_state": 0}
        space = dict.fromkeys(tuned, SCALE)
        compare(SearchCV(estimator, space, refit=False, **settings), X, y, repeats)
        compare(FeatureSelector(estimator, **settings), X, y, repeats)
