import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import r2_score

import forecasting_plugins as fp
from metaheur.errors import UsageError
from tests.forecasting_plugins.tables import noise, series_table

CAUSE = noise(700)
TABLE = series_table(v=10 * np.roll(CAUSE, 1), cause=CAUSE, idle=noise(700, 1))
PLAIN = {"features": "readings"}


def test_values_are_those_of_a_linear_model():
    model = fp.Forecaster("ridge", target="v", options=PLAIN).fit(TABLE)
    found = fp.explain(model, TABLE)
    assert found.r2 > 0.95
    assert found.importance.index[0] == "cause"
    assert found.importance["idle"] < 0.05 * found.importance["cause"]
    cause = TABLE.set_index("time")["cause"][found.values.index.get_level_values("origin")]
    imitation = found.base + found.values.sum(axis=1)
    assert r2_score(10 * cause, imitation) == pytest.approx(found.r2, abs=0.002)


def test_components_are_traced_back_to_variables_and_bands():
    options = PLAIN | {"correlation": 0, "wavelet_level": 1, "components": 6, "mask": "all"}
    options |= {"window": 1, "input_dropout": 0, "learning_rate": 0.05, "layers": 1, "units": 4}
    model = fp.Forecaster("aquawave", target="v", options=options).fit(TABLE)
    shares = model.model.make_up(model.fitted.state)
    assert_allclose(shares.sum(axis=1), 1)
    found = fp.explain(model, TABLE, rows=40)
    assert len(found.values) == 40
    assert found.importance.index[0] == "cause"
    assert set(found.bands["cause"].index) == {"A1", "D1"}
    assert found.features.index[0].startswith("component")
    assert "cause" in found.features["variables"].iloc[0]


def test_a_share_is_the_bands_part_of_a_components_variance():
    table = series_table(v=CAUSE.cumsum(), w=CAUSE.cumsum() + 9 * noise(700, 1), x=noise(700, 2))
    options = PLAIN | {"correlation": 0, "wavelet_level": 0, "mask": "all", "epochs": 1}
    model = fp.Forecaster("aquawave", target="v", options=options).fit(table)
    learnt = table[["v", "w", "x"]][:503]
    _, axes = np.linalg.eigh(learnt.corr())
    assert_allclose(model.model.make_up(model.fitted.state), axes[:, ::-1].T ** 2, atol=0.01)


def test_persistence_has_no_change_to_explain():
    model = fp.Forecaster("persistence", target="v").fit(TABLE)
    assert fp.explain(model, TABLE, rows=5, change=True).importance.max() == 0
    assert fp.explain(model, TABLE, rows=5).importance.index[0] == "v"


def test_the_table_may_be_short_beside_the_horizon():
    model = fp.Forecaster("persistence", target="v", horizons=60).fit(TABLE)
    assert fp.explain(model, TABLE[-70:], rows=5).importance.index[0] == "v"


def test_mistakes_are_named():
    model = fp.Forecaster("persistence", target="v").fit(TABLE)
    with pytest.raises(UsageError, match="unknown horizon 6"):
        fp.explain(model, TABLE, horizon=6)
    with pytest.raises(UsageError, match="allows 10"):
        fp.explain(model, TABLE, start=TABLE["time"].iloc[-10])
