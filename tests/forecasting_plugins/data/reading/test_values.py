import pytest

from forecasting_plugins.data.reading import ReadingWarning, read_table
from metaheur.errors import UsageError
from tests.forecasting_plugins.data.reading.views import hourly, values, warned


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "1.234", "1.234,5"], [1.5, 1234, 1234.5]),
        (["1.5", "1,234", "1,23,456.5"], [1.5, 1234, 123456.5]),
        (["0,5", "1,234"], [0.5, 1.234]),
        (["1 234,5", "1\u00a0234", "1'234"], [1234.5, 1234, 1234]),
        (["−1.5", "(2)", "3-", "+4", "5E-1", "６"], [-1.5, -2, -3, 4, 0.5, 6]),
        (["12 ppb", "13ppb"], [12, 13]),
        (["1", "NA", "n/a", "-", "No data", "#N/A", "NULL", "inf"], [1, *[None] * 7]),
    ],
)
def test_ways_to_write_a_number(read, cells, expected):
    assert values(read(hourly("x", cells, ";"))) == {"x": expected}


def test_other_columns_settle_the_decimal_mark(read):
    assert values(read(hourly("x;y", ["1,234;0,5", "2,345;1"], ";")))["x"] == [1.234, 2.345]
    assert values(read(hourly("x;y", ["1.234;0,5", "987;1"], ";")))["x"] == [1234, 987]
    assert values(read(hourly("x,y", ['"1,234",0.5', "987,1"])))["x"] == [1234, 987]
    assert values(read(hourly("x", ["1.234", "2.345"])))["x"] == [1.234, 2.345]


@pytest.mark.parametrize(("mark", "other"), [".,", ",."])
def test_a_mark_that_nothing_settles_is_an_error(read, mark, other):
    text = hourly("x", [f"1{mark}234", "987"], ";")
    with pytest.raises(UsageError, match=r"line 2: '1.234'.*--decimal"):
        read(text)
    assert values(read(text, decimal=mark))["x"][0] == 1.234
    assert values(read(text, decimal=other))["x"][0] == 1234


def test_words_among_numbers_are_missing_and_reported(write):
    path = write(hourly("NO2", ["1", "Calib", "<0.5", "12#", "Calib", "2"]))
    with pytest.warns(ReadingWarning, match=r"4 cells of 'NO2'.*'Calib', '<0.5', '12#'.*line 3"):
        assert values(read_table(path)) == {"NO2": [1, None, None, None, None, 2]}


@pytest.mark.parametrize(
    ("name", "readings", "sentinel"),
    [
        ("PM2.5", [12, 80], -999),
        ("PM2.5", [12, 80], 9999),
        ("PM2.5", [12, 80], -500),
        ("CO(GT)", [1.2, 2], -200),
        ("CO (mg/m3)", [1.2, 2], 999),
        ("T", [-20, 15], -200),
        ("TEMP", [-60, 15], -99.9),
        ("TEMP", [-5, 15], 999.9),
        ("RH", [40, 99], 999),
        ("WSPD", [1, 12], 99.9),
        ("wd", [10, 350], 999),
        ("pressure", [999, 1013], 9999.9),
        ("pressure", [999, 1013], 0),
        ("sensor 1", [650, 2040], -200),
        ("flow", [-300, 400], -9999),
        ("flow", [-3, 4], 9.96921e36),
        ("flow", [-3, 4], -2147483648),
        ("flow", [-3, 4], -9.99e9),
    ],
)
def test_impossible_values_are_blanked_and_reported(read, name, readings, sentinel):
    table = read(hourly(name, [*readings, sentinel]))
    assert values(table) == {name: [*readings, None]}
    assert f"{sentinel:g} as missing" in warned(table)


@pytest.mark.parametrize(
    ("name", "readings"),
    [
        ("PRES", [1001, 999, 999]),
        ("PRES", [999, 999]),
        ("anything", [990, 999, 995]),
        ("PM2.5", [99, 600, 999]),
        ("CO", [300, 7000, 9999]),
        ("RH", [40, 99, 99.9]),
        ("flow", [-200, -150, 300]),
        ("visits", [12_000_000, 13_500_000, 2e12]),
        ("temperature", [700, 800, 900, 999]),
    ],
)
def test_possible_values_are_kept(read, name, readings):
    table = read(hourly(name, readings))
    assert values(table) == {name: readings}
    assert not warned(table)


def test_doubtful_values_are_kept_and_reported(read):
    text = hourly("PM2.5", [-1.5, 20, 999])
    assert values(read(text)) == {"PM2.5": [-1.5, 20, 999]}
    assert "below zero" in warned(read(text)) and "kept 999" in warned(read(text))
    assert values(read(text, missing=[999])) == {"PM2.5": [-1.5, 20, None]}


def test_a_recurring_minus_one_is_a_flag(read):
    assert values(read(hourly("NO2", [-1, 5, -1, -1]))) == {"NO2": [None, 5, None, None]}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["N", "nne", "South-West", "calm", "NA"], [0, 22.5, 225, None, None]),
        (["东北风", "西风", "静风"], [45, 270, None]),
        (["NO", "O", "SW", "W"], [45, 90, 225, 270]),
        (["NE", "O", "SO", "E"], [45, 270, 225, 90]),
    ],
)
def test_compass_points_become_degrees(read, cells, expected):
    table = read(hourly("Wind Direction", cells))
    assert values(table) == {"Wind Direction": expected}
    assert not warned(table)


def test_flags_are_not_compass_points(read):
    assert list(values(read(hourly("x,checked", ["1,N", "2,S"])))) == ["x"]


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("a,Status,b,Status", ["1,V,2,Invalid", "3,N,4,V"], {"a": [1, 3], "b": [None, 4]}),
        ("a,b,a_flag", ["1,2,bad", "3,4,ok"], {"a": [None, 3], "b": [2, 4]}),
        ("a,b,Validity", ["1,2,-1", "3,4,1"], {"a": [None, 3], "b": [None, 4]}),
    ],
)
def test_readings_flagged_invalid_are_missing(read, header, cells, expected):
    table = read(hourly(header, cells))
    assert values(table) == expected
    assert "as missing, since" in warned(table)


def test_nitric_oxide_is_not_a_row_number(read):
    assert values(read(hourly("NO,x", ["7,1", "3,1", "12,1"]))) == {"NO": [7, 3, 12], "x": [1] * 3}
    assert list(values(read(hourly("NO,x", ["1,1", "2,1", "3,1"])))) == ["x"]


def test_units_survive_a_wrong_decoding_elsewhere(read):
    table = read(hourly("CO (Âµg/mÂ³),NO2 (?g/m3),O3 (碌g/m鲁)", ["300,20,1", "400,30,2"]))
    assert list(table.attrs["units"].values()) == ["µg/m³"] * 3


def test_a_column_mostly_below_its_detection_limit_is_still_a_variable(read):
    table = read(hourly("Benzene,NO2", ["<0.1,1", "<0.2,2", "< 0.1,3", "0.4,4"]))
    assert values(table)["Benzene"] == [None, None, None, 0.4]


@pytest.mark.parametrize(("name", "flag"), [("PM2.5", -9.9), ("AQI", -1)])
def test_a_recurring_lone_negative_is_a_flag(read, name, flag):
    assert values(read(hourly(name, [20, flag, flag, flag]))) == {name: [20, None, None, None]}
