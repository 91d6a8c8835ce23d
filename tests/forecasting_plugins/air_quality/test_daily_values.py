"""The standards' tables, on rows of daily values."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from forecasting_plugins.air_quality import aqi
from forecasting_plugins.air_quality.china import China2012
from forecasting_plugins.data.reading import read_table
from metaheur.errors import UsageError
from tests.forecasting_plugins.real_data import real

pytestmark = pytest.mark.filterwarnings("ignore:.*rows have no index")

DAY = {"PM2.5": 68, "PM10": 130, "SO2": 20, "NO2": 45, "CO": 1.2, "O3_8h": 150}


def one(values, standard, **options):
    return aqi(pd.DataFrame([values]), standard, **options).iloc[0]


@pytest.mark.parametrize(
    ("standard", "column", "pairs"),
    [
        ("china-2012", "PM2.5", {0: 0, 35: 50, 36: 52, 60: 82, 76: 102, 425: 450, 600: 500}),
        ("china-2012", "CO", {2.2: 55}),
        ("china-2012", "O3_1h", {250: 125}),
        ("china-2012", "SO2_1h", {800: 200, 900: np.nan}),
        ("china-2026", "PM2.5", {0: 1, 34.5: 49, 35.5: 52, 60: 100, 75: 114, 200: 250}),
        ("china-2026", "SO2_1h", {900: 200}),
        ("china-2026", "NO2_1h", {150: 75}),
        ("china-2026", "O3", {150: 92, 900: 300}),
        ("india", "pm25", {31: 52, 45: 75, 61: 103, 75: 150, 100: 233, 300: 438, 450: 500}),
        ("india", "PM10", {470: 450}),
        ("india", "O3", {208: 300, 748: 400, 802: 410}),
        ("india", "NH3", {300: 75}),
        ("us-2024", "PM2.5", {9: 50, 9.09: 50, 9.1: 51, 12: 56, 35.9: 102, 325.4: 500, 400: 649}),
        ("us-2024", "PM10", {100: 73, -1: np.nan, np.inf: np.nan}),
        ("us-2024", "O3", {0.07853: 126, 0.071: 101}),
        ("us-2024", "O3_1h", {0.124: np.nan, 0.164: 150}),
        ("us-2024", "CO", {4.45: 50, 8.4: 90}),
        ("us-2024", "SO2", {35: 50, 304: 200, 700: 200}),
        ("us-2024", "NO2", {100: 100, 1250: 301}),
    ],
)
def test_sub_indices(standard, column, pairs):
    result = aqi(pd.DataFrame({column: list(pairs)}), standard)
    np.testing.assert_array_equal(result.iloc[:, -1], list(pairs.values()))


@pytest.mark.parametrize(("what", "period"), China2012.nodes)
def test_rounding_up_matches_exact_fractions(what, period):
    nodes, indices = China2012.nodes[what, period], [0, 50, 100, 150, 200, 300, 400, 500]

    def slowly(value):
        k = next(k for k in range(1, len(nodes)) if value <= nodes[k])
        share = (value - nodes[k - 1]) / (nodes[k] - nodes[k - 1])
        return math.ceil(indices[k - 1] + share * (indices[k] - indices[k - 1]))

    values = [Fraction(k, 100) * nodes[-1] / 5 for k in range(501)]
    frame = pd.DataFrame({f"{what}_{period}h": [float(value) for value in values]})
    assert aqi(frame, "china-2012")["aqi"].tolist() == [slowly(value) for value in values]


@pytest.mark.parametrize(
    ("standard", "column", "low", "high", "bottom", "top", "spacing"),
    [
        ("india", "CO", "2", "10", 100, 200, "0.001"),
        ("india", "PM2.5", "60", "90", 100, 200, "0.01"),
        ("us-2024", "O3", "0.071", "0.085", 101, 150, "0.001"),
        ("us-2024", "PM2.5", "225.5", "325.4", 301, 500, "0.1"),
        ("us-2024", "CO", "4.5", "9.4", 51, 100, "0.1"),
    ],
)
def test_rounding_half_up_matches_exact_fractions(
    standard, column, low, high, bottom, top, spacing
):
    low, high, spacing = map(Fraction, (low, high, spacing))
    values = [low + k * spacing for k in range(int((high - low) / spacing) + 1)]
    exact = [bottom + (top - bottom) * (value - low) / (high - low) for value in values]
    result = aqi(pd.DataFrame({column: map(float, values)}), standard)
    assert result.iloc[:, -1].tolist() == [math.floor(index + Fraction(1, 2)) for index in exact]


def test_index_category_and_primary_pollutants():
    assert one(DAY, "china-2012").tolist() == [92, "Good", "PM2.5, O3", 92, 90, 20, 57, 30, 92]
    assert one(DAY, "china-2026").tolist()[:5] == [108, "Lightly polluted", "PM2.5", 108, 104]
    india = one({"PM2.5": 100, "PM10": 180, "NO2": 60, "CO": 1.5}, "india")
    assert india.tolist() == [233, "Poor", "PM2.5", 233, 153, 75, 75]
    assert one({"PM2.5": 5}, "us-2024").tolist() == [28, "Good", "PM2.5", 28]
    assert pd.isna(one({"PM2.5": 35}, "china-2012")["primary"])


@pytest.mark.parametrize(
    ("standard", "values", "expected"),
    [
        ("china-2026", {"PM2.5": 60}, np.nan),
        ("china-2026", {"PM2.5": 68}, 108),
        ("india", {"PM2.5": 60, "PM10": 60}, np.nan),
        ("india", {"NO2": 60, "SO2": 60, "CO": 1}, np.nan),
        ("china-2012", {"O3_8h": 100, "O3": 250}, 125),
        ("china-2012", {"O3_8h": 900, "O3_1h": 1000}, 400),
        ("china-2026", {"O3_8h": 215, "O3_1h": 1000}, 150),
        ("india", {"O3_8h": 220, "O3_1h": 748, "PM10": 1, "SO2": 1}, 400),
        ("us-2024", {"SO2_1h": 700, "SO2_24h": 604}, 300),
        ("us-2024", {"O3_8h": 0.078, "O3_1h": 0.164}, 150),
    ],
)
def test_rules_across_columns(standard, values, expected):
    np.testing.assert_equal(one(values, standard)["aqi"], expected)


def test_off_the_top_of_the_table():
    assert one({"PM2.5": 450}, "india", capped=False)["aqi_PM2.5"] == 554
    with pytest.warns(UserWarning, match="counts as 300"):
        assert one({"O3": 0.25}, "us-2024")["aqi"] == 300


def test_units_come_from_the_option_the_name_or_the_table():
    assert one({"CO": 2200}, "china-2012", units={"co": "ug/m3"})["aqi"] == 55
    assert one({"CO (µg/m³)": 2200}, "china-2012")["aqi"] == 55
    assert one({"O3_8h": 154}, "us-2024", units={"O3": "ug/m3"})["aqi"] == 126
    assert one({"NO2 (ppb)": 42.5}, "china-2012")["aqi"] == 100
    frame = pd.DataFrame({"CO": [2200]}, index=["row"])
    frame.attrs["units"] = {"CO": "µg/m³"}
    assert aqi(frame, "china-2012").loc["row", "aqi"] == 55
    with pytest.warns(UserWarning, match="took 'NO2' in ppb"):
        aqi(frame.assign(NO2=40), "us-2024")


@pytest.mark.parametrize(
    ("columns", "standard", "options", "message"),
    [
        ({"CO": [300, 900]}, "china-2012", {}, "not plausible in mg/m³.*CO=ug/m3"),
        ({"CO (mg/m3)": [900] * 30}, "india", {}, "not plausible"),
        ({"station": [*"aab"], "CO": [1, 1, 900]}, "india", {}, "not plausible"),
        ({"O3": [45]}, "us-2024", {}, "not plausible in ppm"),
        ({"O3": [0.045]}, "china-2026", {}, "O3=ppm"),
        ({"PM10": [1]}, "india", {"units": {"PM10": "ppb"}}, "cannot be in 'ppb'"),
        ({"PM10": [1]}, "india", {"units": {"CO": "ppm"}}, "unknown column"),
        ({"PM10": [1], "pm 10": [2]}, "india", {}, "both"),
        ({"PM10": ["high"]}, "india", {}, "does not hold numbers"),
        ({"rain": [1]}, "india", {}, "found none"),
        ({"PM10": [1]}, "china", {}, "unknown standard"),
        ({"PM10": [1]}, "india", {"hourly_pm": True}, "china-2012 only"),
        ({"PM10": [1]}, "us-2024", {"capped": False}, "india only"),
    ],
)
def test_mistakes_are_refused(columns, standard, options, message):
    with pytest.raises(UsageError, match=message):
        aqi(pd.DataFrame(columns), standard, **options)


def test_reproduces_a_published_daily_index():
    table = read_table(real("exports/gbk_daily_aqi.csv")).dropna()
    difference = (aqi(table, "china-2012")["aqi"] - table["AQI"]).abs()
    assert (difference == 0).mean() > 0.865 and (difference <= 1).mean() > 0.955


def test_a_pollutant_may_come_in_a_column_for_each_unit():
    frame = pd.DataFrame({"CO (mg/m3)": [4, np.nan], "CO (ug/m3)": [np.nan, 2000]})
    assert aqi(frame, "china-2012")["aqi"].tolist() == [100, 50]
