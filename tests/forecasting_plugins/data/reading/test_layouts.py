"""Where the table is in a file, and what shape it has."""

import datetime
import gzip

import openpyxl
import pandas as pd
import pytest

from metaheur.errors import UsageError
from tests.forecasting_plugins.data.reading.views import by_station, hourly, times, values, warned

HEADER = "date,PM2.5,NO2\n"
ROWS = "2024-01-13,1.5,20\n2024-01-14,2.5,21\n2024-01-15,3.5,22\n"
CLEAN = HEADER + ROWS
EXPECTED = {"PM2.5": [1.5, 2.5, 3.5], "NO2": [20, 21, 22]}

SAME = {
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned spaces": CLEAN.replace(",", "   "),
    "semicolons": "sep=;\n" + HEADER.replace(",", ";") + ROWS.replace(",", ";").replace(".", ","),
    "padded": CLEAN.replace(",", " , "),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators in rows only": HEADER + ROWS.replace("\n", ",\n"),
    "titles": "Air quality, 2024\nDate,2024-02-01\nLatitude,56.4\n\n" + CLEAN,
    "dated title": "2024-02-01,export\n" + CLEAN,
    "commented header": "# exported today\n# " + CLEAN,
    "long comments": "# Line 1 of 150, about the analyser\n" * 150 + CLEAN,
    "long footer": CLEAN + "Provisional, and subject to revision\n" * 150,
    "footers": CLEAN + "\n3 rows\n2024-02-01\nEnd\n",
    "blank rows": HEADER + ROWS.replace("\n", "\n\n,,\n \n"),
    "many empty rows": CLEAN.replace(",", ";") + ";;\n" * 200_000,
    "repeated header": HEADER + ROWS.replace("\n", "\n" + HEADER, 1),
    "row of units": HEADER + "-,µg/m³,ppb\n" + ROWS,
    "row of groups": "When,Pollutants,\n" + CLEAN,
    "merged header": "date,Pollutants,\n,PM2.5,NO2\n" + ROWS,
    "logger header": "TOA5,box,CR1000\nTIMESTAMP,PM2.5,NO2\nTS,ug/m3,ppb\n,Avg,Avg\n" + ROWS,
    "unknown name for time": CLEAN.replace("date", "when"),
    "no name for time": CLEAN.replace("date", ""),
    "newest first": HEADER + "".join(reversed(ROWS.splitlines(keepends=True))),
    "identifiers": "No,lat,County Code,year,date,PM2.5,NO2\n"
    + "".join(f"{k},51.5,7,2024,{row}\n" for k, row in enumerate(ROWS.split())),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_reads_as_the_clean_file(read, text):
    table = read(text)
    assert values(table) == EXPECTED
    assert times(table)[0] == "2024-01-13 00:00"
    assert set(table["station"]) == {"site"}
    assert not warned(table)


@pytest.mark.parametrize(
    ("name", "encoding", "options"),
    [
        ("温度", "gbk", {}),
        ("Température (°C)", "cp1252", {}),
        ("CO (µg/m³)", "cp1252", {}),
        ("CO (µg/m3)", "cp1252", {}),
        ("CO (µg/m3)", "utf-8-sig", {"encoding": "utf-8"}),
        ("浓度 (μg/m3)", "gbk", {}),
        ("PM10 (µg/m³)", "utf-16", {}),
        ("Zoë − 1", "utf-8", {}),
        ("Температура", "cp1251", {"encoding": "cp1251"}),
    ],
)
def test_encodings(read, write, name, encoding, options):
    table = read(write(CLEAN.replace("NO2", name), encoding=encoding), **options)
    assert values(table)[name] == [20, 21, 22]


@pytest.mark.parametrize(("name", "encoding"), [("Łódź", "utf-8"), ("München", "cp1252")])
def test_a_name_whose_bytes_are_also_valid_gbk(read, write, name, encoding):
    times = pd.date_range("2024", periods=300, freq="h")
    text = pd.DataFrame({"station": name, "time": times, "NO2": 20}).to_csv(index=False)
    assert set(read(write(text, encoding=encoding))["station"]) == {name}


@pytest.mark.parametrize("digits", ["٠١٢٣٤٥٦٧٨٩", "०१२३४५६७८९"])
def test_digits_of_other_scripts(read, write, digits):
    header, rows = CLEAN.strip().split("\n", 1)
    text = header + "\n" + rows.translate(str.maketrans("0123456789", digits))
    assert values(read(write(text))) == EXPECTED


def test_a_variable_may_be_named_like_a_unit(read, write):
    assert values(read(write(CLEAN.replace("NO2", "v"))))["v"] == [20, 21, 22]


def test_other_formats(read, tmp_path):
    frame = pd.DataFrame(EXPECTED, pd.date_range("2024-01-13", periods=3, tz="Asia/Tokyo"))
    frame.to_parquet(tmp_path / "a.parquet")
    assert values(read(tmp_path / "a.parquet")) == EXPECTED
    assert times(read(tmp_path / "a.parquet"))[0] == "2024-01-12 15:00"
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert by_station(read(tmp_path / "a.csv.gz")) == {"a": EXPECTED}


def test_workbook_with_a_sheet_for_each_station(read, tmp_path):
    book, day = openpyxl.Workbook(), datetime.date(2024, 1, 13)
    book.active.append(["Notes, and no readings"])
    for name, first, second in (("North", 1.234, "2,5"), ("South", 7, "#N/A")):
        sheet = book.create_sheet(name)
        sheet.append(["Date", "Time", "CO"])
        sheet.append([day, datetime.time(23), first])
        sheet.append([day, datetime.timedelta(hours=24), second])
    book.save(path := tmp_path / "book.xlsx")
    assert by_station(read(path)) == {"North": {"CO": [1.234, 2.5]}, "South": {"CO": [7, None]}}
    assert times(read(path, sheet="South")) == ["2024-01-13 23:00", "2024-01-14 00:00"]
    with pytest.raises(UsageError, match="unknown sheet"):
        read(path, sheet="West")


def test_a_file_without_a_header_takes_its_names_from_an_option(read):
    with pytest.raises(UsageError, match=r"no header.*--columns"):
        read(ROWS)
    assert values(read(ROWS, columns=["date", "PM2.5", "NO2"])) == EXPECTED
    assert values(read("2024,1,13,5\n2024,1,14,6", columns="year,month,day,O3")) == {"O3": [5, 6]}


def test_units_come_from_headers_rows_and_cells(read):
    text = "time,CO [mg/m3],NO2,RH,O3,Status\n,,ppb,,,\n" + "".join(
        f"2024-01-1{day},1,2,50 %,4,V ugm-3\n" for day in (3, 4)
    )
    assert read(text).attrs["units"] == {
        "CO [mg/m3]": "mg/m³",
        "NO2": "ppb",
        "RH": "%",
        "O3": "µg/m³",
    }


TWO_STATIONS = {
    "stacked": """
        Ort,Datum,NO2,O3
        A,2024-01-13,1,2
        B,2024-01-13,5,6
        A,2024-01-14,3,4
        B,2024-01-14,7,8
        Printed,2024-02-01""",
    "under an unknown name": """
        where,date,NO2,O3
        A,2024-01-13,1,2
        A,2024-01-14,3,4
        B,2024-01-13,5,6
        B,2024-01-14,7,8""",
    "merged cells": """
        site,date,NO2,O3
        A,2024-01-13,1,2
        ,2024-01-14,3,4
        B,2024-01-13,5,6
        ,2024-01-14,7,8""",
    "blocks under headings": """
        Station,"A, B"
        ,A,
        From Date,NO2,O3
        2024-01-13,1,2
        2024-01-14,3,4
        ,B,
        From Date,NO2,O3
        2024-01-13,5,6
        2024-01-14,7,8""",
    "blocks with their own titles": """
        Station: A
        Urban background
        date,NO2,O3
        2024-01-13,1,2
        2024-01-14,3,4
        Station: B
        Roadside
        date,O3,NO2
        2024-01-13,6,5
        2024-01-14,8,7""",
    "side by side": """
        Site Name,A,,,,B,,,
        Latitude,51.5,,,,52.5,,,
        Date,NO2,Status,O3,Status,NO2,Status,O3,Status
        2024-01-13,1,V,2,V,5,V,6,V
        2024-01-14,3,V,4,V,7,V,8,V""",
    "side by side under the header": """
        Date,A,A,B,B
        ,NO2,O3,NO2,O3
        ,ppb,ppb,ppb,ppb
        2024-01-13,1,2,5,6
        2024-01-14,3,4,7,8""",
    "pollutants over stations": """
        Date,NO2,,O3,
        ,A,B,A,B
        2024-01-13,1,5,2,6
        2024-01-14,3,7,4,8""",
    "long": "location,city,parameter,utc,value,unit,latitude\n"
    + "".join(
        f"{'AB'[k // 4]},X,{['NO2', 'O3'][k % 2]},2024-01-1{3 + k // 2 % 2},{k + 1},ppb,51.{k}\n"
        for k in range(8)
    ),
    "long with a column for each station": """
        date,hour,type,A,B
        20240113,0,NO2,1,5
        20240113,0,O3,2,6
        20240113,1,NO2,3,7
        20240113,1,O3,4,8""",
}


@pytest.mark.parametrize("text", TWO_STATIONS.values(), ids=TWO_STATIONS)
def test_two_stations(read, text):
    table = read(text)
    assert by_station(table) == {
        "A": {"NO2": [1, 3], "O3": [2, 4]},
        "B": {"NO2": [5, 7], "O3": [6, 8]},
    }
    assert not warned(table)


def test_a_column_for_each_hour(read):
    header = "site,date,item," + ",".join(f"{hour:02}" for hour in range(24))
    rows = [
        f"A,2024/01/13,{name}," + ",".join(str(base + hour) for hour in range(24))
        for name, base in (("NO2", 0), ("O3", 100))
    ]
    table = read("\n".join([header, *rows]))
    assert values(table) == {"NO2": list(range(24)), "O3": list(range(100, 124))}
    assert times(table)[-1] == "2024-01-13 23:00"


def test_one_pollutant_in_two_units_is_two_variables(read):
    table = read("""
        site,date,parameter,value,unit
        A,2024-01-13,o3,40,µg/m³
        A,2024-01-14,o3,0.02,ppm""")
    assert values(table) == {"o3 (ppm)": [None, 0.02], "o3 (µg/m³)": [40, None]}


def test_monitors_at_one_site_stay_apart(read):
    rows = [f"2024-01-1{day},007,{poc},Park,{poc * day}\n" for day in (3, 4) for poc in (1, 2)]
    table = read("Date,Site ID,POC,Site Name,PM10\n" + "".join(rows))
    assert by_station(table) == {"007-1": {"PM10": [3, 4]}, "007-2": {"PM10": [6, 8]}}


def test_an_unrecognised_station_column_is_an_error_and_not_a_repeat(read):
    text = "date,box,NO2\n" + "".join(
        f"2024-01-1{d},{b},{b * d}\n" for d in (3, 4, 5) for b in (1, 2)
    )
    with pytest.raises(UsageError, match=r"more than once.*--station"):
        read(text)
    assert by_station(read(text, station="box"))["2"] == {"NO2": [6, 8, 10]}
    assert set(read(CLEAN, station="Hill")["station"]) == {"Hill"}


def test_totals_and_a_cut_last_line_are_reported(read):
    table = read(CLEAN + "Total,7.5,63\n")
    assert values(table) == EXPECTED
    assert "line 5: 'Total" in warned(table)
    table = read(CLEAN + "2024-01-16,4")
    assert values(table)["PM2.5"] == [1.5, 2.5, 3.5, None]
    assert "cut short" in warned(table)
    table = read(CLEAN + "2024-01-16,4\n")
    assert values(table)["PM2.5"][-1] == 4
    assert "fewer cells" in warned(table)


def test_columns_of_one_name_are_both_kept(read):
    table = read(hourly("NO2,NO2", ["1,2", "3,4"]))
    assert list(values(table).values()) == [[1, 3], [2, 4]]
    assert "several columns named 'NO2'" in warned(table)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows with a date"),
        (HEADER, "no rows with a date"),
        ("a,b\n1,2\n3,4\n", "--time"),
        ("date,note\n2024-01-13,calm\n2024-01-14,wet\n", "no column of numbers"),
        (HEADER + "2024-01-13,1,2\n", "two times"),
        (HEADER + ROWS.replace(".", ","), "line 2.*beyond the 3 named columns"),
        (CLEAN.replace("2.5,21", "2,5,21"), "line 3.*beyond"),
        (CLEAN.replace(",1.5", ',"1.5'), "line 2: a quote is not closed"),
        (CLEAN.replace(",21", ',"21'), "line 3: a quote is not closed"),
        (CLEAN.replace(",21", ',"21').replace("\n", "\r"), "line 3: a quote is not closed"),
        (CLEAN.replace("01-14", "01-l4"), "line 3: '2024-01-l4' is not a date"),
        ("date,a,date,b\n2024-01-13,1,2024-01-15,2\n2024-01-14,1,2024-01-16,2", "two columns"),
        ("PK\x03\x04 and no workbook", "cannot read"),
        ("PAR1 and no table", "cannot read"),
    ],
)
def test_bad_files_are_refused(read, text, message):
    with pytest.raises(UsageError, match=message):
        read(text)


@pytest.mark.parametrize(
    "options",
    [
        {"dayfirst": True},
        {"date_order": "ydm"},
        {"decimal": ";"},
        {"timezone": "Mars/Olympus"},
        {"step": "often"},
        {"encoding": "runes"},
        {"time": "when"},
        {"columns": "date,a,b,c"},
    ],
)
def test_bad_options_are_refused(read, options):
    with pytest.raises(UsageError):
        read(CLEAN, **options)


def test_one_site_number_in_two_counties_is_two_stations(read):
    sites = ["003,0010", "005,0010", *(f"007,002{k}" for k in range(9))]
    rows = [f"01,{site},1,2024-01-1{day},{day}{site[2]}" for site in sites for day in (3, 4)]
    table = read("State Code,County Code,Site Num,POC,Date Local,NO2\n" + "\n".join(rows))
    assert table["station"][:4].tolist() == ["01-003-0010-1"] * 2 + ["01-005-0010-1"] * 2
    assert table["NO2"][:4].tolist() == [33, 43, 35, 45]


@pytest.mark.parametrize("count", [20, 40, 80])
def test_a_blank_line_after_every_row(read, count):
    header, rows = hourly("NO2", range(count)).split("\n", 1)
    assert values(read(header + "\n" + rows.replace("\n", "\n\n"))) == {"NO2": [*range(count)]}


@pytest.mark.parametrize("days", [3, 10, 30])
@pytest.mark.parametrize(("name", "clock"), [("Time", "%H:%M"), ("Hour", "%H")])
def test_a_date_only_beside_each_days_first_hour(read, days, name, clock):
    stamps = pd.date_range("2024-01-13", periods=24 * days, freq="h")
    rows = [f"{'' if stamp.hour else stamp.date()},{stamp:{clock}},5\n" for stamp in stamps]
    table = read(f"Date,{name},NO2\n" + "".join(rows))
    assert table["time"].tolist() == stamps.tolist()
    assert not warned(table)
