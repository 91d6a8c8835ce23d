"""Each standard's averaging of hourly readings."""

import numpy as np
import pandas as pd
import pytest

from forecasting_plugins.air_quality import STANDARDS, aqi, hours, with_aqi
from forecasting_plugins.data.reading import read_table
from forecasting_plugins.data.synthetic import synthetic_table
from metaheur.errors import UsageError
from tests.forecasting_plugins.real_data import real

pytestmark = pytest.mark.filterwarnings("ignore:.*rows have no index")
NAN = np.nan


def series(name, values, start="2024-01-01", step="h"):
    time = pd.date_range(start, periods=len(values), freq=step)
    return pd.DataFrame({"station": "a", "time": time, name: values})


def sub_index(frame, standard, **options):
    return aqi(frame, standard, **options).iloc[:, -1].to_numpy()


@pytest.mark.parametrize(
    ("standard", "name", "values", "expected"),
    [
        ("china-2012", "PM2.5", [35] * 23 + [995], 100),
        ("china-2012", "PM2.5", [NAN] * 4 + [35] * 20, 50),
        ("china-2012", "PM2.5", [NAN] * 5 + [35] * 19, NAN),
        ("china-2012", "NO2", [10, 150], 75),
        ("china-2012", "SO2", [150] * 22 + [NAN, 1070], 107),
        ("china-2012", "O3", [160] * 8, 100),
        ("china-2012", "PM2.5_24h", [35, 75], 100),
        ("china-2026", "PM2.5", [35, 60], 100),
        ("china-2026", "O3", [160] * 8, 50),
        ("india", "PM2.5", [30] * 8 + [60] * 8, 75),
        ("india", "PM2.5", [30] * 15, NAN),
        ("india", "CO", [2] * 8 + [0.5] * 16, 100),
        ("us-2024", "PM2.5", [20] * 10 + [30, 40], 95),
        ("us-2024", "PM2.5", [20] * 9 + [NAN, NAN, 40], NAN),
        ("us-2024", "PM2.5", [0] * 3, 0),
        ("us-2024", "CO", [NAN, NAN] + [8.4] * 6, 90),
        ("us-2024", "NO2", [500, 100], 100),
    ],
)
def test_real_time_index_at_the_last_hour(standard, name, values, expected):
    np.testing.assert_equal(sub_index(series(name, values), standard)[-1], expected)


@pytest.mark.parametrize(
    ("standard", "name", "values", "expected"),
    [
        ("china-2012", "NO2", [20] * 12 + [60] * 12 + [40] * 19, [50, NAN]),
        ("china-2012", "O3", [10] * 23 + [250], [125]),
        ("china-2026", "O3", [10] * 16 + [160] * 8 + [10] * 24, [100, 5]),
        ("china-2026", "O3", [215] * 10 + [NAN] * 14 + [100] * 10, [150, NAN]),
        ("india", "O3", [50] * 16 + [100] * 8, [100]),
        ("us-2024", "PM2.5", [9] * 18 + [NAN] * 6 + [9] * 17, [50, NAN]),
        ("us-2024", "NO2", [100] + [1] * 23, [100]),
        ("us-2024", "O3", [0.02] * 16 + [0.07] * 8 + [0.054] * 24, [100, 50]),
        ("us-2024", "CO", [1] * 8 + [8.4] * 8 + [1] * 8, [90]),
        ("us-2024", "SO2", [604] * 24 + [700] + [1] * 23, [300, 200]),
    ],
)
def test_daily_index(standard, name, values, expected):
    np.testing.assert_array_equal(sub_index(series(name, values), standard, daily=True), expected)


def test_which_day_midnight_belongs_to():
    frame = series("NO2", [20] * 23 + [500], start="2024-01-01 01:00")
    np.testing.assert_array_equal(sub_index(frame, "china-2012", daily=True), [25, NAN])
    assert sub_index(frame, "china-2012", daily=True, hour_ending=True).tolist() == [50]
    frame.attrs["hour_ending"] = True
    assert aqi(frame, "china-2012", daily=True)["time"].tolist() == [pd.Timestamp("2024-01-01")]


def test_days_are_local_days(tmp_path):
    frame = series(
        "NO2", [40] * 24 + [80] * 24, start=pd.Timestamp("2024-01-01", tz="Asia/Shanghai")
    )
    frame.to_csv(tmp_path / "a.csv", index=False)
    for table in (frame, read_table(tmp_path / "a.csv")):
        assert sub_index(table, "china-2012", daily=True).tolist() == [50, 100]


def test_an_hour_counts_once_it_is_over_and_has_45_minutes():
    frame = series("NO2", [100, NAN, 200, 150, 9, NAN, NAN, 9], step="15min")
    np.testing.assert_array_equal(sub_index(frame, "china-2026"), [NAN] * 3 + [75] * 4 + [NAN])


@pytest.mark.parametrize("window", [3, 8, 17, 24])
def test_trailing_windows_match_pandas(window):
    values = np.random.default_rng(0).uniform(-10, 40, 200)
    values[values < 0] = NAN
    rolling = pd.Series(values).rolling(window, min_periods=window - 2)
    np.testing.assert_allclose(hours.mean(values, window, window - 2), rolling.mean())
    np.testing.assert_array_equal(hours.highest(values, window, window - 2), rolling.max())


def test_nowcast_matches_its_definition(monkeypatch):
    monkeypatch.setattr(hours, "_BLOCK", 25)
    values = np.random.default_rng(0).uniform(15, 40, 60)
    values[[20, 31, 45]] = NAN
    for hour in range(11, 60):
        recent = values[hour - 11 : hour + 1][::-1]
        weights = max(0.5, np.nanmin(recent) / np.nanmax(recent)) ** np.arange(12)
        expected = np.nansum(weights * recent) / weights[~np.isnan(recent)].sum()
        assert hours.nowcast(values)[hour] == pytest.approx(expected)


@pytest.mark.parametrize("standard", STANDARDS)
@pytest.mark.parametrize("step", ["h", "15min"])
def test_the_index_uses_only_its_own_station_up_to_its_own_time(standard, step):
    table = synthetic_table(2, 320)
    table["time"] = np.tile(pd.date_range("2024-01-01", periods=320, freq=step), 2)
    whole = with_aqi(table.sample(frac=1, random_state=0), standard)["AQI"].sort_index()
    assert whole.notna().mean() > 0.6
    for end in (421, 530):
        alone = with_aqi(table.iloc[320:end], standard)["AQI"]
        pd.testing.assert_series_equal(alone, whole.iloc[320:end], check_index_type=False)


def test_a_reported_index_is_kept_beside_ours():
    frame = series("PM2.5", [35, 75], step="D").assign(aqi=7)
    assert with_aqi(frame, "china-2012").iloc[1, 2:].to_dict() == {
        "PM2.5": 75,
        "reported aqi": 7,
        "AQI": 100,
    }
    assert "AQI" not in frame


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (series("PM10", [1] * 9, step="3h"), "every 3 hours"),
        (series("PM10", [1] * 9).set_index("time"), 'named "time"'),
        (series("PM10", [1] * 9).rename(columns={"time": "date"}), 'named "time"'),
        (series("PM10", [1] * 9).iloc[[0, 1, 1, 2]], "two rows"),
    ],
)
def test_hourly_values_are_never_taken_for_daily_ones(frame, message):
    with pytest.raises(UsageError, match=message):
        aqi(frame, "india")


def test_reproduces_a_published_real_time_index():
    table = read_table(real("china/extracted_cnemc_nanjing_hourly.csv"))
    ours = aqi(table, "china-2012", hourly_pm=True)
    assert (ours["aqi"] - table["AQI"]).abs().median() == 0


def test_hours_are_those_of_the_local_clock_in_a_zone_of_half_hours():
    local = series("PM2.5", np.arange(12) * 10, step="15min")
    zoned = local.assign(time=local["time"].dt.tz_localize("Asia/Kolkata"))
    np.testing.assert_array_equal(sub_index(zoned, "china-2026"), sub_index(local, "china-2026"))
