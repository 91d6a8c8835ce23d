import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import forecasting_plugins as fp
from forecasting_plugins.panel import Panel
from metaheur.errors import UsageError
from tests.forecasting_plugins.tables import first_steps, noise, series_table

TABLE = fp.synthetic_table(stations=3, steps=500)
TIMES = TABLE["time"].unique()
HOUR = pd.Timedelta(hours=1)


@pytest.fixture(scope="module")
def model():
    return fp.Forecaster("ridge", target="pm25", horizons=[6, 1]).fit(first_steps(TABLE, 400))


def with_units(table, **units):
    table = table.copy()
    table.attrs["units"] |= units
    return table


def test_predicts_from_the_last_origin(model):
    forecasts = model.predict(TABLE)
    assert (
        " ".join(forecasts) == "station origin time horizon forecast lower upper last_reading stale"
    )
    assert forecasts["horizon"].tolist() == [1, 6] * 3
    assert (forecasts["origin"] == TIMES[-1]).all()
    assert (forecasts["time"] == TIMES[-1] + HOUR * forecasts["horizon"]).all()
    assert forecasts.eval("0 <= lower <= forecast < upper").all()


def test_the_order_of_rows_and_columns_changes_nothing(model):
    shuffled = TABLE.sample(frac=1, random_state=0).iloc[:, ::-1]
    pd.testing.assert_frame_equal(model.predict(shuffled), model.predict(TABLE))


def test_a_short_history_gives_the_same_forecasts_and_similar_intervals(model):
    short, full = model.predict(TABLE[TABLE["time"] >= TIMES[-24]]), model.predict(TABLE)
    assert short["forecast"].tolist() == pytest.approx(full["forecast"].tolist())
    assert short["upper"].tolist() == pytest.approx(full["upper"].tolist(), rel=0.25)


def test_a_silent_or_stale_station_is_named_and_the_rest_are_forecast(model):
    table = TABLE[TABLE["station"] != "synthetic-1"][:-5]
    with pytest.warns(UserWarning, match=r"synthetic-1 \(not forecast\), synthetic-3 \(last read"):
        forecasts = model.predict(table)
    assert forecasts["station"].tolist() == ["synthetic-2"] * 2 + ["synthetic-3"] * 2
    assert forecasts["stale"].tolist() == [False, False, True, True]
    assert forecasts["last_reading"].tolist() == list(TIMES[[-1, -1, -6, -6]])


def test_stations_that_begin_late_or_end_early_keep_their_times():
    table = pd.concat(
        series_table(station=name, start=start, v=values)
        for name, start, values in [("a", "2020-01-01 02:00", [3, 4]), ("b", "2020", [1, 2, 3])]
    )
    np.testing.assert_equal(
        Panel.from_table(table)["v"], [[np.nan] * 2 + [3, 4], [1, 2, 3, np.nan]]
    )


def test_a_dead_sensor_is_named(model):
    with pytest.warns(UserWarning, match="no reading of PRES"):
        assert len(model.predict(TABLE.assign(PRES=np.nan))) == 6


def test_stations_that_are_not_forecast_still_inform():
    lead = noise(801).cumsum()
    table = pd.concat([series_table(v=lead[:-1]), series_table(station="upwind", v=lead[1:])])
    result = fp.backtest(fp.Forecaster("ridge", target="v", stations=["a"]), table)
    assert set(result.forecasts["station"]) == {"a"}
    assert result.scores["skill"][0] > 0.9


@pytest.mark.parametrize(
    ("change", "start", "message"),
    [
        (lambda t: t, TIMES[398], "fitted on data up to"),
        (lambda t: first_steps(t, 300), None, "fitted on data up to"),
        (lambda t: t, "2031-01-01", "the table ends at"),
        (lambda t: t, "01/02/2020", "not a time"),
        (lambda t: t, "2020-01-20T00:00Z", "has a time zone"),
        (lambda t: t.drop(columns="WSPM"), None, "lacks WSPM"),
        (lambda t: t.replace({"synthetic-3": "new"}), None, "unknown station 'new'"),
        (lambda t: t[::2], None, "time step is"),
        (lambda t: t[t["time"] > TIMES[-5]], None, "needs 24 steps of history"),
        (lambda t: t.assign(time=t["time"].dt.tz_localize("UTC")), None, "time zone"),
        (lambda t: with_units(t, CO="mg/m³"), None, "CO is in mg/m³"),
        (lambda t: t.assign(**{"PM2.5": np.nan}), None, "no reading of PM2.5"),
        (lambda t: "file.csv", None, "expected a DataFrame"),
    ],
)
def test_predict_refuses(model, change, start, message):
    with pytest.raises(UsageError, match=message):
        model.predict(change(TABLE), start=start)


@pytest.mark.parametrize(
    ("name", "keywords", "message"),
    [
        ("persistence", {"optimizer": "pso"}, "cannot use optimizer"),
        ("bp", {"optimizer": "pso"}, "cannot use optimizer"),
        ("ridge", {"workers": 2, "checkpoint": "x"}, "cannot use checkpoint or workers"),
        ("xgboost", {"device": "cuda"}, "cannot use device"),
        ("pso-bp", {"optimizer": "psoo"}, "did you mean 'pso'"),
        ("ridge", {"preset": "paper"}, "unknown ridge preset"),
        ("bp", {"options": {"hiden": 3}}, "did you mean 'hidden'"),
        ("bp", {"options": {"population": 3}}, "unknown bp option"),
        ("bp", {"options": {"hidden": 3, "extra": 3}}, "not both"),
        ("ridge", {"horizons": [0]}, "horizon must be at least 1"),
        ("ridge", {"horizons": []}, "1 to 1000 horizons"),
        ("ridge", {"horizons": [400]}, "too few readings"),
        ("ridge", {"level": 90}, "between 0 and 1"),
        ("ridge", {"max_time": 0}, "above 0"),
        ("ridge", {"stations": ["synthetic-9"]}, "unknown station"),
        ("ridge", {"target": "PM4"}, "unknown column"),
        ("ridge", {"target": "AQI"}, "AQI:china-2012"),
    ],
)
def test_what_cannot_work_is_an_error(name, keywords, message):
    with pytest.raises(UsageError, match=message):
        fp.Forecaster(name, **{"target": "PM2.5"} | keywords).fit(TABLE)


@pytest.mark.parametrize(("name", "floored"), [("NO2", True), ("sales", True), ("TEMP", False)])
def test_a_falling_series_stops_at_zero_unless_it_may_be_negative(name, floored):
    table = series_table(**{name: np.arange(200.0, 0, -1)})
    forecast = fp.Forecaster("ridge", target=name, horizons=9).fit(table).predict(table).iloc[0]
    assert [forecast["forecast"], forecast["lower"]] == pytest.approx([0 if floored else -8] * 2)


@pytest.mark.parametrize("freq", ["15min", "D", "7D"])
def test_other_time_steps(freq):
    table = series_table(freq, v=50 + 9 * np.sin(np.arange(200)) + noise(200))
    result = fp.backtest(fp.Forecaster(target="v", horizons=[1, 2]), table)
    assert result.forecasts["time"][1] == table["time"][142]
    assert result.scores["skill"][0] > 0.5


def test_times_with_a_zone_are_forecast_in_utc():
    table = series_table(start="2020-01-01T08:00+08:00", v=noise(99))
    model = fp.Forecaster("persistence", target="v").fit(table[:60])
    assert model.predict(table, start=table["time"][72])["origin"][0] == pd.Timestamp("2020-01-04")


def test_a_computed_index_is_forecast_from_new_pollutant_readings(tmp_path):
    fp.Forecaster("persistence", target="AQI:china-2012").fit(first_steps(TABLE, 400)).save(
        tmp_path
    )
    expected = fp.with_aqi(TABLE, "china-2012").groupby("station")["AQI"].last()
    assert fp.load(tmp_path).predict(TABLE)["forecast"].tolist() == expected.tolist()


def test_an_index_says_where_to_state_a_unit():
    table = TABLE.copy()
    table.attrs = {}
    with pytest.raises(UsageError, match=r'table.attrs\["units"\] \|= \{"CO"'):
        fp.Forecaster("persistence", target="AQI:china-2012").fit(table)


def test_importing_is_light_and_a_missing_extra_is_named():
    script = "import sys; sys.modules['pandas'] = None; import forecasting_plugins as fp\n"
    script += "assert 'numpy' not in sys.modules; fp.Forecaster"
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "pandas is not installed" in error
    assert "'forecast' extra" in error
