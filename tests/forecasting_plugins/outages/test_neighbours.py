import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forecasting_plugins.outages.neighbours import Agreement, correlations, rank
from tests.forecasting_plugins.tables import noise


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(1, 6), st.floats(0, 0.8))
def test_silent_neighbours_take_the_textbook_conditional_mean(seed, stations, silence):
    rng = np.random.default_rng(seed)
    readings = rng.normal(size=(60, 1)) + rng.normal(size=(60, stations)) * rng.random(stations)
    agreement = Agreement.fit(readings)
    readings[rng.random(readings.shape) < silence] = np.nan
    covariance, expected = np.linalg.inv(agreement.precision), agreement.scaler.transform(readings)
    for row in expected:
        gap = np.isnan(row)
        if not gap.all():
            row[gap] = covariance[gap][:, ~gap] @ np.linalg.solve(
                covariance[~gap][:, ~gap], row[~gap]
            )
    completed = agreement.complete(readings)
    assert completed == pytest.approx(agreement.scaler.invert(expected), nan_ok=True)
    assert (completed == readings)[~np.isnan(readings)].all()


def test_neighbours_are_ranked_and_poor_ones_left_out():
    own, steps = noise(300), np.arange(300)
    others = pd.DataFrame(
        {
            "fair": own + noise(300, 1),
            "close": own + 0.1 * noise(300, 2),
            "opposite": -own,
            "stuck": 5.0,
            "brief": np.where(steps < 50, own, np.nan),
            "fleeting": np.where(steps < 20, own, np.nan),
        }
    )
    likeness, shared = (row[0, 1:] for row in correlations(np.vstack([own, others.T]), [0]))
    strict, loose = (list(others.columns[rank(likeness, shared, selective=s)]) for s in (1, 0))
    assert (strict, loose) == (["close", "fair"], ["brief", "close", "fair", "opposite"])


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.floats(0, 0.7), st.floats(-1e4, 1e4))
def test_correlations_are_those_of_pandas(seed, silence, level):
    rng = np.random.default_rng(seed)
    values = level + rng.normal(size=(1, 150)) + rng.normal(size=(5, 150))
    values[1, :100], values[3, 100:] = level + 0.1, np.nan  # stuck while the other is there
    values[rng.random(values.shape) < silence] = np.nan
    expected = pd.DataFrame(values.T).corr(min_periods=30).to_numpy()[[3, 1]]
    assert correlations(values, [3, 1])[0] == pytest.approx(expected, abs=1e-9, nan_ok=True)
