from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor

from forecasting_plugins.forecasters.forest import Forest
from metaheur.errors import UsageError

X = np.random.default_rng(0).normal(size=(700, 3)).astype(np.float32)
FITTED = RandomForestRegressor(3, min_samples_leaf=9, random_state=0).fit(X, np.sin(X).sum(axis=1))
FOREST = Forest.of(FITTED)


def test_predicts_as_scikit_learn_does_even_on_a_threshold():
    thresholds = np.concatenate([each.tree_.threshold for each in FITTED.estimators_])
    rows = np.vstack([X, np.outer(thresholds, np.ones(3)).astype(np.float32)])
    np.testing.assert_allclose(FOREST.predict(rows), FITTED.predict(rows), atol=1e-6)


def test_a_tree_may_be_a_single_leaf():
    forest = Forest.of(RandomForestRegressor(2).fit(X, np.full(len(X), 7)))
    assert forest.predict(X[:2]).tolist() == [7, 7]


@settings(max_examples=100)
@given(st.sampled_from(["roots", "children", "feature"]), st.integers(0), st.integers(-2, 400))
def test_a_changed_number_is_refused_or_leaves_every_walk_finite(name, place, number):
    array = getattr(FOREST, name).copy()
    array.flat[place % array.size] = number
    try:
        forest = replace(FOREST, **{name: array})
    except ValueError:
        return
    nodes = forest.roots
    for _ in range(60):  # more than twice as deep as any of the trees
        assert nodes.min() >= 0
        assert set(forest.feature[nodes]) <= {0, 1, 2}
        nodes = np.unique(forest.children[nodes])
    assert (forest.children[nodes] == nodes[:, None]).all()


@pytest.mark.parametrize(
    "change",
    [{"value": FOREST.value[1:]}, {"roots": FOREST.roots[:0]}, {"feature": FOREST.feature / 1}],
)
def test_arrays_of_another_shape_or_type_are_refused(change):
    with pytest.raises(ValueError, match="do not match"):
        replace(FOREST, **change)


def test_rows_of_another_width_are_refused():
    with pytest.raises(UsageError, match="reads 3 inputs"):
        FOREST.predict(X[:, :2])
