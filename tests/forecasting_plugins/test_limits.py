import pandas as pd
import pytest

import forecasting_plugins as fp
from forecasting_plugins import intervals, limits
from forecasting_plugins.forecasters import tabular
from forecasting_plugins.intervals import tracking
from metaheur.errors import UsageError
from tests.forecasting_plugins.tables import first_steps

TABLE = fp.synthetic_table(stations=3, steps=900)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"horizons": range(1, 10**12)}, "1 to 1000 horizons"),
        ({"horizons": 10**12}, "too few readings"),
        ({"options": {"lags": range(1, 10**12)}}, "values for lags"),
        ({"options": {"lags": range(1, 2000)}}, "at most 1000 lags"),
        ({"options": {"lags": 10**12}}, "beyond the"),
        ({"options": {"trees": 10**9}}, "trees must be at most"),
    ],
)
def test_huge_settings_are_refused(keywords, message):
    with pytest.raises(UsageError, match=message):
        fp.Forecaster("random-forest", target="NO2", **keywords).fit(TABLE)


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MOST_STATIONS", "3 stations pass"),
        ("MOST_EXAMPLES", "3 stations × 630 steps × 1 horizons pass"),
        ("MOST_FORECASTS", "810 origins"),
        ("MOST_INPUTS", "at most 2 variables"),
        ("MOST_THRESHOLDS", "at most 2 thresholds"),
    ],
)
def test_each_limit_is_named(monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(UsageError, match=message):
        fp.backtest(fp.Forecaster("ridge", target="NO2"), TABLE, thresholds=[1, 2, 3])


def test_running_out_of_memory_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(intervals, "calibrate", lambda *_: bytearray(2**60))
    with pytest.raises(UsageError, match="not enough memory"):
        fp.Forecaster("persistence", target="NO2").fit(TABLE)


def test_working_in_small_pieces_changes_nothing(monkeypatch):
    model = fp.Forecaster("ridge", target="NO2", horizons=[1, 4]).fit(first_steps(TABLE, 200))
    whole = model.predict(TABLE, start=model.fitted.end)
    monkeypatch.setattr(tabular, "_MOST_VALUES", 50_000)
    monkeypatch.setattr(tabular, "_BLOCK", 100)
    monkeypatch.setattr(tracking, "_CELLS", 2000)
    pd.testing.assert_frame_equal(model.predict(TABLE, start=model.fitted.end), whole)
