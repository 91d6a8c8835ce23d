import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import forecasting_plugins as fp
from metaheur.errors import UsageError
from tests.forecasting_plugins.tables import series_table


def test_on_plain_rows():
    X = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (30, 2)), columns=["a", "b"])
    y = 3 * X["a"] + X["b"]
    table = fp.sensitivity(LinearRegression().fit(X, y), X, "a")
    assert table["change"].tolist() == [-0.5, -0.3, -0.1, 0.1, 0.3, 0.5]
    expected = 3 * X["a"].mean() * table["change"].abs()
    assert table["mean_change"].tolist() == pytest.approx(expected.tolist())
    assert table["rate"].tolist() == pytest.approx((expected / y.mean()).tolist())


def test_on_a_forecaster():
    table = series_table(v=np.arange(100.0), other=np.ones(100))
    model = fp.Forecaster("persistence", target="v").fit(table[:81])
    assert fp.sensitivity(model, table, "v", [0.5])["mean_change"][0] == 0.5 * 89.5
    assert fp.sensitivity(model, table, "other", [0.5])["mean_change"][0] == 0


def test_mistakes_are_named():
    with pytest.raises(UsageError, match="or have predict"):
        fp.sensitivity("ridge", [[1.0]], 0)
    with pytest.raises(UsageError, match="a change must be a finite number"):
        fp.sensitivity(LinearRegression(), [[1.0]], 0, ["10%"])
