import math

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import nnls
from sklearn.linear_model import Ridge

import forecasting_plugins as fp
from forecasting_plugins.features.layout import Layout
from forecasting_plugins.forecasters.auto import blend, linear, mlp, networks
from forecasting_plugins.forecasters.auto.folds import Fold, Training, bands, emphasis, spans
from forecasting_plugins.panel import Panel
from forecasting_plugins.splits import Series
from tests.forecasting_plugins.tables import noise, series_table

HORIZONS = (1, 5)


@pytest.fixture(scope="module")
def fold():
    panel = Panel.from_table(fp.synthetic_table(stations=2, steps=700))
    series = Series(panel, "PM2.5", np.arange(2), HORIZONS)
    layout = Layout.choose(series, {"inputs": ["PM2.5", "CO", "WSPM"], "lags": None})
    training = Training(series, layout, 500, 10_000, seed=0)
    return Fold(training, training.later(500, 700))


def test_no_training_outcome_lies_in_the_validation_span(fold):
    rows = fold.training.rows
    outcomes = (rows.step[:, None] + HORIZONS)[~np.isnan(rows.change)]
    assert outcomes.max() <= fold.validation.step.min()


def test_ridge_from_sums_is_scikit_learns(fold):
    family, rows = linear.Linear([fold], HORIZONS, 0), fold.training.rows
    params = family.start() | {"others": 1.0, "penalties": [0.1, 0.5], "short": False}
    state = linear.learn(params, fold.training)
    X, y = rows.X[:, state["columns"]].clip(-5, 5), rows.change / rows.spread
    for h, penalty in enumerate(params["penalties"]):
        known = ~np.isnan(y[:, h])
        assert not known.all()
        reference = Ridge(penalty * known.sum()).fit(X[known], y[known, h])
        assert_allclose(linear.apply(state, rows.X)[:, h], reference.predict(X), atol=1e-4)


def test_a_ridge_trial_scores_what_its_forecasts_would(fold):
    family = linear.Linear([fold], HORIZONS, 0)
    params = {"inputs": np.arange(len(fold.training.switches)) % 3 > 0, "others": 0.3}
    errors = fold.squared_errors(family.validate(params, 0)[1][0])
    assert family(params) == pytest.approx(np.sqrt(errors / family.naive[0]).mean(), rel=1e-4)


def test_a_mask_switches_off_every_column_of_a_variable(fold):
    training = fold.training
    used = training.in_use(np.array([name != "CO" for _, name in training.switches]))
    assert list(used) == [i for i, c in enumerate(training.columns) if c.variable != "CO"]


def test_numpy_forecasts_as_the_trained_torch_network_does(fold, monkeypatch):
    trained, train = [], mlp.training.train

    def kept(network, *arguments, **keywords):
        trained.append(network)
        return train(network, *arguments, **keywords)

    monkeypatch.setattr(mlp.training, "train", kept)
    params = networks.Far([fold], HORIZONS, 0, 10_000, math.inf).start()
    state = networks.learn(params | {"tilt": 0, "work": 10_000}, fold.training, 0, math.inf)
    inputs = map(torch.from_numpy, networks._inputs(state, fold.validation.X))
    expected = trained[0](*inputs).detach().numpy() * state["sizes"]
    assert_allclose(networks.apply([state, state], fold.validation.X), expected, atol=1e-5)


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.integers(0, 1000), st.integers(2, 6))
def test_the_blend_is_close_to_least_squares(seed, count):
    rng = np.random.default_rng(seed)
    errors = rng.normal(size=(500, 1)) + rng.normal(size=(500, count)) * rng.uniform(0.1, 1, count)
    products = errors.T @ errors / 500
    exact = nnls(np.vstack([errors, np.full(count, 1e4)]), np.append(np.zeros(500), 1e4))[0]
    weights = blend._blend(products, np.full(count, 1 / count), math.inf, seed)
    assert weights.sum() == pytest.approx(1)
    assert weights @ products @ weights < 1.003 * exact @ products @ exact


def test_a_small_gain_needs_much_evidence():
    products = np.full((3, 3), 0.97) + np.diag([0.03, 0.02, 0.02])
    even = np.array([0, 0.5, 0.5])
    assert blend._choose(products, even, 20, 0).tolist() == [1, 0, 0]
    assert blend._choose(products, even, 20_000, 0).min() > 0.15


def test_on_short_data_a_gain_counts_by_the_evidence_for_it():
    products, ridge = np.array([[1, 0.5], [0.5, 0.5]]), np.array([0.0, 1.0])
    few, many = (blend._hedged(ridge, products, independent) for independent in (1, 200))
    assert few[1] < 0.2 and many[1] > 0.95
    assert few.sum() == many.sum() == 1


def test_each_band_counts_the_same_however_many_horizons_it_has():
    horizons = tuple(range(1, 25))
    weights = emphasis(horizons, 0)
    assert_allclose([weights[band].sum() for band in bands(horizons)], [0.2] * 5)


@pytest.mark.parametrize(("steps", "expected"), [(200, [(120, 160), (160, 200)]), (40, [(34, 40)])])
def test_validation_rolls_if_there_is_room(steps, expected):
    panel = Panel.from_table(series_table(v=noise(steps)))
    assert spans(Series(panel, "v", np.array([0]), (1,)).split(steps, math.inf)) == expected
