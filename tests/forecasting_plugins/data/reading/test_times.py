import pandas as pd
import pytest

from metaheur.errors import UsageError
from tests.forecasting_plugins.data.reading.views import times, values, warned


def dated(header, *stamps):
    return f"{header};NO2\n" + "".join(f"{stamp};{k}\n" for k, stamp in enumerate(stamps))


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("time", "2024-03-13T23:00:00.000", "2024-03-14T00:00:00.000"),
        ("time", "2024-03-13 23:00", "2024-03-14"),
        ("time", "13.03.2024 23:00", "13.03.2024 24:00"),
        ("time", "3/13/2024 11:00 PM", "3/14/2024 12:00 AM"),
        ("time", "13/03/24 23:00", "14/03/24 00:00"),
        ("time", "24/03/13 23:00", "24/03/14 00:00"),
        ("time", "13-Mar-2024 23:00", "14-Mar-2024 00:00"),
        ("time", "Wed, March 13th, 2024 11 pm", "Thu, March 14th, 2024 12 am"),
        ("时间", "2024年3月13日 23时", "2024年3月14日 0时"),
        ("MESS_DATUM", "2024031323", "2024031400"),
        ("time", "202403132300", "202403140000"),
        ("time", "2024-03-14 04:30+05:30", "2024-03-13 19:00:00-0500"),
        ("time", "2024-03-14 00:00 CET", "2024-03-14 02:00 CEST"),
        ("time", "2024-03-13 23:00 IST", "2024-03-14 00:00 IST"),
        ("timestamp", "1710370800", "1710374400"),
        ("timestamp", "1710370800000", "1710374400000"),
        ("date", "45364,958333333", "45365"),
        ("Date;Time", "13/03/2024;23.00.00", "14/03/2024;00.00.00"),
        ("Date;Time", "2024-03-13;23:00 - 24:00", "2024-03-14;00:00 - 01:00"),
        ("Date;Time", "20240313;2300", "20240314;0"),
        ("Date;Time", "2024-03-13;0,958333333", "2024-03-14;0"),
        ("Date;Time", "2024-03-13;23:00", ";24:00"),
        ("Date;Time;AM/PM", "2024-03-13;11:00;PM", "2024-03-14;12:00;AM"),
        ("Datum;Uhrzeit", "'13.03.2024';'23:00'", "'13.03.2024';'24:00'"),
        ("Date;hour", "2024-03-13;23", "2024-03-13;24"),
        ("hour;day;month;year", "23.0;13.0;3.0;2024.0", "0.0;14.0;3.0;2024.0"),
        ("YY;MM;DD;hh;mm", "24;03;13;23;00", "24;03;14;00;00"),
        ("Year;Month;Day;Hour", "2024;March;13;23:00", "2024;March;14;00:00"),
        ("year;doy;hour", "2024;73;23", "2024;74;0"),
        ("To Date;From Date", "2024-03-14 00:00;2024-03-13 23:00", "2024-03-14 01:00;2024-03-14"),
        ("updated;time", "2024-05-01 10:00;2024-03-13 23:00", "2024-05-02 10:00;2024-03-14 0:00"),
    ],
)
def test_ways_to_write_a_time(read, header, first, second):
    table = read(dated(header, first, second))
    assert times(table) == ["2024-03-13 23:00", "2024-03-14 00:00"]
    assert values(table) == {"NO2": [0, 1]}


def test_the_whole_column_settles_day_and_month(read, write):
    ambiguous = dated("date", "10/03/2024", "11/03/2024", "12/03/2024")
    with pytest.raises(UsageError, match=r"2024-03-10 or 2024-10-03.*--date-order"):
        read(ambiguous)
    assert times(read(ambiguous, date_order="dmy"))[0] == "2024-03-10 00:00"
    assert times(read(ambiguous + "13/03/2024;9\n"))[0] == "2024-03-10 00:00"
    later = write(dated("date", "13/03/2024"), "site_2024-03-13.csv")
    assert len(read([write(ambiguous), later])) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (dated("date", "13/03/2024", "14/03/2024", "03/15/2024"), "line 4: '03/15/2024'"),
        (dated("date", "2023-02-28", "2023-02-29"), "line 3"),
        (dated("year;month;day", "2023;2;28", "2023;2;29"), "no such date as 2023-2-29"),
        (dated("date;time", "2024-03-13;24:00", "2024-03-13;25:00"), "not a time of day"),
        (dated("time", "2024-03-13 01:00Z", "2024-03-13 02:00"), "no offset"),
        (dated("date", "2401130100", "2401130200"), "not a date"),
        (dated("date", "011324", "011424"), "not a date"),
    ],
)
def test_impossible_times_are_refused(read, text, message):
    with pytest.raises(UsageError, match=message):
        read(text)


def test_short_names_are_date_parts_only_if_their_cells_are(read):
    table = read("date,HR,SS,TS\n2024-01-13,55,3.5,12.1\n2024-01-14,60,80,11\n")
    assert times(table) == ["2024-01-13 00:00", "2024-01-14 00:00"]
    assert list(values(table)) == ["HR", "SS", "TS"]


@pytest.mark.parametrize("direction", [1, -1])
def test_both_readings_of_the_hour_that_comes_twice_are_kept(read, direction):
    rows = [f"2022-10-30 0{hour}:00,{k}\n" for k, hour in enumerate([1, 2, 2, 3])]
    text = "time,NO2\n" + "".join(rows[::direction])
    table = read(text, timezone="Europe/Berlin")
    assert table["time"].tolist() == list(pd.date_range("2022-10-29 23:00", periods=4, freq="h"))
    assert values(table) == {"NO2": [0, 1, 2, 3]}
    assert (table.attrs["timezone"], table.attrs["utc_offset"]) == ("UTC", 1)
    assert "--timezone" in warned(read(text))


def test_a_time_that_the_zone_skipped_is_refused(read):
    with pytest.raises(UsageError, match="skipped 2022-03-27 02:00"):
        read(dated("time", "2022-03-27 01:00", "2022-03-27 02:00"), timezone="Europe/Berlin")


def test_repeats_follow_the_stated_rule(read):
    days = [f"2024-01-{day},{day},{day}\n" for day in range(13, 17)]
    table = read("date,a,b\n" + "".join(days) + days[0] + "2024-01-14,99,\n")
    assert values(table) == {"a": [13, 99, 15, 16], "b": [13, 14, 15, 16]}
    same, different = table.attrs["warnings"]
    assert "same readings" in same and "2024-01-13" in same
    assert "last reading was kept" in different and "2024-01-14" in different


def test_irregular_readings_are_averaged_on_request(read):
    rows = ["00:01,1,350", "00:08,3,10", "00:47,5,0", "01:30,7,90", "01:32,9,90"]
    text = "time,NO2,wd\n" + "".join(f"2024-01-13 {row}\n" for row in rows)
    with pytest.raises(UsageError, match="--step"):
        read(text)
    assert values(read(text, step="1h")) == {"NO2": [3, 8], "wd": [0, 90]}


def test_a_step_is_a_length_and_an_unfinished_last_period_is_reported(read):
    text = dated("time", *map(str, pd.date_range("2024-01-13", periods=77, freq="h")))
    assert "only 5 of the usual 24" in read(text, step="1d").attrs["warnings"][0]
    assert not read(text, step="1h").attrs["warnings"]
    assert len(read(text + "2024-01-20 00:00:00;1\n", step="1w")) == 2
    with pytest.raises(UsageError, match="cannot be in months"):
        read(text, step="1M")


def test_a_midnight_written_as_24_closes_its_day(read):
    text = dated("time", "2024-01-13 23:00", "2024-01-13 24:00", "2024-01-14 01:00")
    assert read(text).attrs["hour_ending"]
    days = read(text, step="1d")
    assert (times(days)[0], values(days)) == ("2024-01-13 00:00", {"NO2": [0.5, 2]})
    assert not days.attrs["hour_ending"]


@pytest.mark.parametrize(
    ("header", "stamps", "expected"),
    [
        ("date", "2023-12-01|2024-01-01|2024-03-01", ["2023-12-01", "2024-02-01", "2024-03-01"]),
        ("date", "2023-12-31|2024-01-31|2024-03-31", ["2023-12-31", "2024-02-29", "2024-03-31"]),
        ("date", "2023-01-01|2023-04-01|2023-10-01", ["2023-01-01", "2023-07-01", "2023-10-01"]),
        ("date", "2020-07-01|2021-07-01|2023-07-01", ["2020-07-01", "2022-07-01", "2023-07-01"]),
        ("date", "2024-01-01|2024-01-29|2024-03-25", ["2024-01-01", "2024-02-26", "2024-03-25"]),
        ("month", "2023-12|2024-01|2024-03", ["2023-12-01", "2024-02-01", "2024-03-01"]),
        ("month", "12/2023|1/2024|3/2024", ["2023-12-01", "2024-02-01", "2024-03-01"]),
        ("month", "Dec 2023|Jan 2024|March 2024", ["2023-12-01", "2024-02-01", "2024-03-01"]),
        ("year;month", "2023;12|2024;1|2024;3", ["2023-12-01", "2024-02-01", "2024-03-01"]),
    ],
)
def test_months_quarters_and_years_keep_their_gaps(read, header, stamps, expected):
    table = read(dated(header, *stamps.split("|")))
    assert values(table) == {"NO2": [0, 1, None, 2]}
    assert [times(table)[k][:10] for k in (0, 2, 3)] == expected


@pytest.mark.parametrize(("form", "is_swapped"), [("%Y-%d-%m", True), ("%Y-%m-%d", False)])
def test_days_and_months_that_a_spreadsheet_swapped_are_put_back(read, form, is_swapped):
    days = pd.date_range("2024-01-05", "2024-02-20")
    table = read(dated("date", *(f"{d:{form if d.day <= 12 else '%d/%m/%Y'}}" for d in days)))
    assert table["time"].tolist() == days.tolist()
    assert values(table) == {"NO2": list(range(len(days)))}
    assert ("swapped" in warned(table)) == is_swapped


def test_a_midnight_that_comes_last_in_its_day_closes_it(read):
    stamps = [f"2024-01-{day};{hour % 24}:00" for day in (13, 14) for hour in range(1, 25)]
    table = read(dated("date;time", *stamps))
    assert values(table) == {"NO2": list(range(48))}
    assert table.attrs["hour_ending"] and "as 24:00" in warned(table)
    rows = [f"2024-01-{d} {h}:00;{site}" for d in (13, 14) for site in "abc" for h in range(24)]
    assert times(read(dated("time;site", *rows)))[0] == "2024-01-13 00:00"


def test_daily_means_are_of_local_days(read):
    hours = pd.date_range("2024-01-13", periods=48, freq="h", tz="Asia/Kolkata")
    assert values(read(dated("time", *hours), step="1d")) == {"NO2": [11.5, 35.5]}


def test_stations_in_two_zones_share_periods_of_some_hours(read):
    rows = [
        f"{name},2024-01-13T{hour:02}:00{offset},{hour}\n"
        for name, offset in (("east", "-05:00"), ("west", "-07:00"))
        for hour in range(12)
    ]
    table = read("station,time,NO2\n" + "".join(rows), step="6h")
    assert values(table) == {"NO2": [0.5, 4.5, 9.5, 2.5, 8.5]}
    assert table["time"].dt.hour.tolist() == [1, 7, 13, 7, 13]
