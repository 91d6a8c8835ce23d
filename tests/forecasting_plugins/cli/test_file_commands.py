"""`inspect`, `aqi`, and the file handling that all commands share."""

import io

import matplotlib.font_manager
import matplotlib.image
import numpy as np
import pandas as pd
import pytest

from forecasting_plugins.cli import main
from forecasting_plugins.cli.files import write_csv
from forecasting_plugins.data import summary
from forecasting_plugins.data.reading import read_table
from forecasting_plugins.data.synthetic import synthetic_table
from metaheur import cli
from metaheur.errors import UsageError


@pytest.fixture
def path(tmp_path):
    table = synthetic_table(2, 72)[["station", "time", "PM2.5", "CO", "wd"]]
    table.loc[5:7, "PM2.5"] = -999
    table.assign(station=table["station"] + " $_$").to_csv(tmp_path / "a.csv", index=False)
    return str(tmp_path / "a.csv")


def test_inspect_shows_what_was_understood(path, tmp_path, capsys):
    assert main(["inspect", path, "--plot", str(tmp_path / "a.png")]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("2 stations, 3 variables, 144 rows: every 1 hour from 2020-01-01")
    for part in ("-999 as missing", "2020-01-01 05:00", "Pearson", "Spearman", "Dec-Feb"):
        assert part in out
    assert not err
    assert matplotlib.image.imread(tmp_path / "a.png").std() > 0.1


def test_inspect_takes_reading_options_and_saves_the_table(path, tmp_path, capsys):
    main(["inspect", path, "--target", "co", "--step", "1d", "--out", str(tmp_path / "b.csv")])
    assert "Correlations with CO" in capsys.readouterr().out
    assert len(pd.read_csv(tmp_path / "b.csv")) == 6
    with pytest.raises(UsageError, match="one of the files to read"):
        main(["inspect", path, "--out", path])


def test_gaps_end_with_their_station():
    table = synthetic_table(2, 5)[["station", "time"]]
    table["x"] = [1, np.nan, 1, np.nan, np.nan, np.nan, np.nan, np.nan, 1, 1]
    facts = summary.readings(table).loc["x"]
    assert facts[["valid", "gaps", "longest", "from"]].tolist() == [4, 3, 3, table["time"][5]]


def test_correlations_and_seasons():
    time = pd.to_datetime(["2023-12-01", "2024-02-01", "2024-03-01", "2024-11-01"])
    table = pd.DataFrame({"station": "a", "time": time, "x": [1, 2, 3, 4], "y": [1, 2, 3, 40]})
    found = summary.correlations(table)
    assert found["Pearson"]["x"]["y"] == pytest.approx(np.corrcoef(table["x"], table["y"])[0, 1])
    assert found["Spearman"]["x"]["y"] == pytest.approx(1)
    for title, matrix in summary.correlations(table, "y").items():
        pd.testing.assert_frame_equal(matrix, found[title][["y"]])
    assert summary.seasons(table).loc["x"].to_dict() == {"Dec-Feb": 1.5, "Mar-May": 3, "Sep-Nov": 4}


def test_aqi_prints_csv_and_says_which_index_it_is(path, capsys):
    command = ["aqi", path, "--standard", "china-2012"]
    with pytest.raises(UsageError, match="--units CO=ug/m3"):
        main(command)
    with pytest.raises(UsageError, match="pairs"):
        main([*command, "--units", "ug/m3"])
    main([*command, "--units", "CO=ug/m3"])
    out, err = capsys.readouterr()
    assert len(pd.read_csv(io.StringIO(out))) == 144
    assert "real-time" in err and "warning: took -999" in err
    main([*command, "--units", "CO=ug/m3", "--daily"])
    days = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert list(days) == ["station", "time", "aqi", "category", "primary", "aqi_PM2.5", "aqi_CO"]
    assert (len(days), days["aqi"].dtype) == (6, "int64")


def test_text_stays_text_in_a_spreadsheet(capsys):
    write_csv(pd.DataFrame({"=a": ["=1+1", "@x", "南京", None], "b": [-1, 2, 3, 4]}), None)
    assert capsys.readouterr().out == "'=a,b\n'=1+1,-1\n'@x,2\n南京,3\n,4\n"


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(frame, file, **_):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    write_csv(pd.DataFrame({"a": [1]}), tmp_path / "out.csv")
    monkeypatch.setattr(pd.DataFrame, "to_csv", fill_the_disk)
    with pytest.raises(UsageError, match="No space"):
        write_csv(pd.DataFrame({"a": [2]}), tmp_path / "out.csv")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["a\n1\n"]


def test_the_saved_table_and_index_keep_what_the_times_mean(tmp_path, capsys):
    rows = "".join(f"2024-01-13 {hour}:00+08:00,{hour},ug/m3\n" for hour in range(1, 25))
    (tmp_path / "a.csv").write_text("time,NO2,unit\n" + rows)
    main(["inspect", str(tmp_path / "a.csv"), "--out", str(tmp_path / "b.csv")])
    given, back = (read_table(tmp_path / name) for name in ("a.csv", "b.csv"))
    assert back["time"].equals(given["time"])
    facts = [back.attrs[name] for name in ("hour_ending", "utc_offset", "units")]
    assert facts == [True, 8, {"NO2 (µg/m³)": "µg/m³"}]
    main(["aqi", str(tmp_path / "a.csv"), "--standard", "china-2012"])
    assert "\na,2024-01-13 01:00:00+08:00,1," in capsys.readouterr().out


def test_monthly_data_is_inspected_and_a_letter_in_no_font_is_named(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(matplotlib.font_manager, "findSystemFonts", list)
    rows = "".join(f"2024-{month:02},{month},{month % 3}\n" for month in range(1, 13))
    (tmp_path / "a.csv").write_text("month,NO2,温\n" + rows, encoding="utf-8")
    main(["inspect", str(tmp_path / "a.csv"), "--plot", str(tmp_path / "a.svg")])
    out, err = capsys.readouterr()
    assert "12 rows: every 1 month" in out and "no installed font has '温'" in err
    with pytest.raises(UsageError, match="picture format"):
        main(["inspect", str(tmp_path / "a.csv"), "--plot", str(tmp_path / "a.csv")])


def test_daily_values_keep_their_local_dates(tmp_path, capsys):
    rows = "".join(f"2024-01-{day}T00:00+05:30,30\n" for day in (13, 14))
    (tmp_path / "a.csv").write_text("date,PM2.5\n" + rows)
    main(["aqi", str(tmp_path / "a.csv"), "--standard", "us-2024", "--daily"])
    assert "\na,2024-01-13 00:00:00+05:30," in capsys.readouterr().out


def test_standard_output_is_utf8_whatever_the_locale(tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_bytes("site,date,NO2\n东四,2024-01-13,3\n东四,2024-01-14,4".encode())
    monkeypatch.setattr("sys.stdout", out := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    cli.main(["forecast", "aqi", str(tmp_path / "a.csv"), "--standard", "us-2024"])
    assert "东四" in out.buffer.getvalue().decode()
