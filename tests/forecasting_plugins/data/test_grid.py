import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forecasting_plugins.data import limits
from forecasting_plugins.data.grid import regular, time_axis
from metaheur.errors import UsageError

START = pd.Timestamp("2024-01-01")


def table(hours, station="a"):
    time = START + pd.to_timedelta(np.array(hours, float) * 3600, "s").round("s")
    return pd.DataFrame({"station": station, "time": time, "x": np.array(hours, float)})


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.sets(st.integers(0, 40), min_size=1), min_size=1, max_size=3), st.randoms())
def test_matches_reindexing_each_station(stations, random):
    frames = [table(sorted(hours), f"s{k}") for k, hours in enumerate([range(150), *stations])]
    rows = pd.concat(frames, ignore_index=True)
    result = regular(rows.iloc[random.sample(range(len(rows)), len(rows))])
    for frame, (_, got) in zip(frames, result.groupby("station"), strict=True):
        expected = frame.set_index("time")["x"].asfreq("h")
        assert got["time"].tolist() == expected.index.tolist()
        np.testing.assert_array_equal(got["x"], expected)


def test_a_gap_never_shifts_a_lag():
    given = table([1, 2, 5, 6])
    given.attrs["units"] = {"x": "ppb"}
    result = regular(given)
    np.testing.assert_array_equal(result["x"], [1, 2, np.nan, np.nan, 5, 6])
    assert result.attrs == given.attrs and len(given) == 4


def test_stations_share_the_finer_step():
    both = pd.concat([table(range(40)), table(np.arange(0, 3, 0.25), "b")])
    assert time_axis(both).step_length == pd.Timedelta("15min")
    with pytest.warns(UserWarning, match="most rows are further apart"):
        assert regular(both)["x"].count() == len(both)


@pytest.mark.parametrize("stray", [-400_000, 8760, 2_000_000])
def test_a_stray_date_is_left_out(stray):
    with pytest.warns(UserWarning, match="left out 1 rows dated far"):
        assert len(regular(table([*range(50), stray]))) == 50


def test_wandering_times_move_to_their_step():
    late = np.random.default_rng(0).uniform(-0.02, 0.02, 100)
    with pytest.warns(UserWarning, match="moved"):
        result = regular(table(np.arange(100) + late))
    assert result["time"].tolist() == table(range(100))["time"].tolist()
    assert result["x"].notna().all()


def test_an_odd_row_between_steps_does_not_replace_a_reading():
    with pytest.warns(UserWarning, match="left out 2 rows that lie between"):
        assert regular(table([*range(200), 7.1, 9.5]))["x"].tolist() == list(range(200))


def test_local_midnights_stay_daily_across_a_clock_change():
    time = pd.date_range("2024-03-20", periods=20, tz="Europe/Berlin")
    with pytest.warns(UserWarning, match="moved"):
        result = regular(pd.DataFrame({"station": "a", "time": time, "x": 1}))
    assert (len(result), time_axis(result).step_length) == (20, pd.Timedelta(days=1))
    assert result.attrs == {"timezone": "UTC", "utc_offset": 1}


def test_limits_are_refused_before_memory_is_taken(monkeypatch):
    with pytest.raises(UsageError, match="with nothing from 2024-01-01 09:00"):
        regular(table([*range(10), *range(2_000_000, 2_000_010)]))
    monkeypatch.setattr(limits, "MAX_VALUES", 5)
    with pytest.raises(UsageError, match="limit"):
        regular(table(range(6)))


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (table([1, 2, 2], "150"), "'150' has two rows for 2024-01-01 02:00"),
        (table([1, 2]).drop(columns="time"), "no 'time' column"),
        (table([1, 2]).assign(time=[1, 2]), "timestamps"),
        (table([1, 2]).assign(time=["01/02/2024", "02/02/2024"]), "timestamps"),
        (table([1, 2]).assign(station=["a", None]), "row 1"),
        (table([1, 2]).assign(wd=["NW", "45"]), "'wd' does not hold numbers"),
        (table([]), "no rows"),
        ([1, 2], "DataFrame"),
    ],
)
def test_bad_tables_are_refused(frame, message):
    with pytest.raises(UsageError, match=message):
        regular(frame)
