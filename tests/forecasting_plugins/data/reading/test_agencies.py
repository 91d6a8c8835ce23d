"""Made-up files in the layouts of the agencies' exports."""

import pandas as pd
import pytest

from forecasting_plugins.air_quality import aqi
from forecasting_plugins.data.export import self_describing
from metaheur.errors import UsageError
from tests.forecasting_plugins.data.reading.views import by_station, values

HOURS = pd.date_range("2024-01-13", periods=48, freq="h")


def epa_hours(parameter="PM2.5 - Local Conditions", unit="Micrograms/cubic meter (LC)"):
    """Two zones, each with 9 on its first local day and 12 on its second."""
    header = "Site Num,Parameter Name,Date Local,Time Local,Date GMT,Time GMT,Sample Measurement"
    rows = [
        f"{site},{parameter},{time:%F,%H:%M},{time + pd.Timedelta(hours=behind):%F,%H:%M},"
        f"{9 if time.day == 13 else 12},{unit}\n"
        for site, behind in (("0001", 8), ("0002", 5))
        for time in HOURS
    ]
    return f"{header},Units of Measure\n{''.join(rows)}"


def test_epa_hours_are_in_utc_and_their_days_are_local(read, tmp_path):
    table = read(epa_hours())
    assert table.groupby("station")["time"].min().dt.hour.tolist() == [8, 5]
    self_describing(table).to_csv(tmp_path / "saved.csv", index=False)
    for each in (table, read(tmp_path / "saved.csv"), read(epa_hours(), step="1d")):
        days = aqi(each, "us-2024", daily=True)
        assert days["aqi"].tolist() == [50, 56] * 2
        assert days["time"].dt.day.tolist() == [13, 14] * 2


def test_a_days_mean_is_not_taken_for_its_highest_ozone(read):
    daily = "Parameter Name,Date Local,Arithmetic Mean,1st Max Value\n"
    daily += "Ozone,2024-01-13,0.04,0.07\nOzone,2024-01-14,0.04,0.08\n"
    for table in (read(daily), read(epa_hours("Ozone", "ppb"), step="1d")):
        with pytest.raises(UsageError, match="each day's highest O3"):
            aqi(table, "us-2024")


def test_airnow_identifiers_are_not_variables(read):
    rows = [f"060371103,Park,-8,01/13/24,0{hour}:00,{hour},UG/M3\n" for hour in (1, 2)]
    table = read("AQSID,SiteName,GMTOffset,ValidDate,ValidTime,PM25,PM25_Unit\n" + "".join(rows))
    assert by_station(table) == {"Park": {"PM25": [1, 2]}}


def test_airnow_hours_are_in_utc_and_their_days_are_local(read):
    header = "ValidDate,ValidTime,id,site,GMTOffset,parameter,unit,value"
    rows = "".join(
        f"{time + pd.Timedelta(hours=behind):%m/%d/%y,%H:%M},0{behind},{site},-{behind},"
        f"PM2.5,UG/M3,{9 if time.day == 13 else 12}\n"
        for site, behind in (("Park", 8), ("Port", 5))
        for time in HOURS
    )
    for table in (read(f"{header}\n{rows}"), read(rows.replace(",", "|"), columns=header)):
        assert table.groupby("station")["time"].min().dt.hour.tolist() == [8, 5]
        assert aqi(table, "us-2024", daily=True)["aqi"].tolist() == [50, 56] * 2

    blank = f"{header}\n{rows.replace(',-5,', ',,')}"
    with pytest.raises(UsageError, match=r"line 50: '' in column 'GMTOffset'.*timezone"):
        read(blank)
    assert read(blank, timezone="America/New_York")["time"].equals(table["time"])


def test_eea_sampling_points_name_their_pollutants_and_may_be_one_station(read, tmp_path):
    for code in (8, 6001):
        frame = pd.DataFrame(
            {"Samplingpoint": f"SPO_{code}", "Pollutant": code, "Start": HOURS[:2]}
        )
        frame.assign(Value=[code / 100, -999], Unit="ug.m-3", Validity=[1, -1]).to_parquet(
            tmp_path / f"{code}.parquet"
        )
    assert list(by_station(read(tmp_path))) == ["SPO_6001", "SPO_8"]
    table = read(tmp_path, station="Park")
    assert by_station(table) == {"Park": {"NO2": [0.08, None], "PM2.5": [60.01, None]}}


def test_the_unit_of_a_long_row_holds_for_each_stations_column(read):
    table = read("date,type,unit,1001A,1002A\n20240113,NO2,ppb,1,3\n20240114,NO2,ppb,2,4\n")
    assert (values(table), table.attrs["units"]) == ({"NO2": [1, 2, 3, 4]}, {"NO2": "ppb"})
