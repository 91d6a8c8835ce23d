"""Put readings on a regular time axis, so that a gap never shifts a lag."""

import copy
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecasting_plugins.data import limits
from forecasting_plugins.data.frames import KEYS, Warn, tidy
from forecasting_plugins.data.marks import observations
from forecasting_plugins.data.steps import Axis, describe, find_axis
from forecasting_plugins.data.zones import plain_times, standard_offset
from metaheur.errors import UsageError

_SPARSE_ROWS, _SPARSE_RATIO = 1_000_000, 100  # an axis this long may be at most this much padding


@dataclass(frozen=True)
class Places:
    """Where a table's rows lie on its time axis, in order of station and time."""

    names: pd.Index  # of the stations, in order
    axis: Axis
    rows: np.ndarray | slice  # of the table
    stations: np.ndarray
    slots: np.ndarray

    def spans(self) -> tuple[np.ndarray, np.ndarray]:
        """The first and the last place of each station."""
        firsts = np.append(0, np.flatnonzero(self.stations[1:] != self.stations[:-1]) + 1)
        return firsts, np.append(firsts[1:], len(self.stations)) - 1


def time_axis(table: pd.DataFrame) -> Axis:
    """The times that a table's readings keep to."""
    _, stations, times, _ = _sorted_keys(table)
    return find_axis(stations, times)


def variables(table: pd.DataFrame) -> list[str]:
    """The names of the columns that hold readings."""
    return [name for name in table.columns if name not in KEYS]


def regular(table: pd.DataFrame, warn: Warn = warnings.warn) -> pd.DataFrame:
    """`put_on_axis` for any DataFrame that a user brings."""
    return put_on_axis(tidy(table, warn), warn)


def put_on_axis(table: pd.DataFrame, warn: Warn) -> pd.DataFrame:
    """A copy of `table` with one row per station and time step, and NaN where nothing was read.

    `table` has "station", "time" and numeric columns. Stations come out in order of name, each
    from its own first time to its last, all on one step. Times with a zone become plain UTC.
    Values marked as filled become gaps, unless `attrs` still show the table to be repaired.
    `warn` hears of all that is moved or left out.
    """
    found = places(table, warn)
    axis, slots = found.axis, found.slots
    if "repaired" not in table.attrs:
        table = observations(table, warn)
    if len(slots) > 20 and np.count_nonzero(np.diff(slots) == 1) < len(slots) / 3:
        warn(
            f"the step is {describe(axis.step)}, but most rows are further apart; "
            "a longer step (--step) would leave fewer gaps"
        )

    columns, (firsts, lasts) = variables(table), found.spans()
    lengths = slots[lasts] - slots[firsts] + 1
    limits.check_table(int(lengths.sum()), len(columns))
    shifts = np.cumsum(lengths) - lengths - slots[firsts]  # from a station's slot to its row
    has_gaps = lengths.sum() > len(slots)
    targets = slots + np.repeat(shifts, lasts - firsts + 1) if has_gaps else slice(None)
    values = np.full((len(columns), lengths.sum()), np.nan)
    for target, name in zip(values, columns, strict=True):
        target[targets] = numbers(table[name])[found.rows]
        target[np.isinf(target)] = np.nan
    result = pd.DataFrame(values.T, columns=columns, copy=False)
    all_slots = np.arange(len(result)) - np.repeat(shifts, lengths)
    result.insert(0, "time", axis.times(all_slots).view("datetime64[us]"))
    result.insert(0, "station", found.names.take(np.repeat(found.stations[firsts], lengths)))
    result.attrs = copy.deepcopy(table.attrs)
    if isinstance(table["time"].dtype, pd.DatetimeTZDtype):
        result.attrs |= {"timezone": "UTC", "utc_offset": standard_offset(table["time"].iloc[0])}
    return result


def places(table: pd.DataFrame, warn: Warn) -> Places:
    """The slot of each row that gets one. `warn` hears of all that is moved or left out."""
    names, stations, times, rows = _sorted_keys(table)
    twice = np.flatnonzero((times[1:] == times[:-1]) & (stations[1:] == stations[:-1]))
    if len(twice):
        raise UsageError(
            f"station {names[stations[twice[0]]]!r} has two rows for {_stamp(times[twice[0]])}; "
            "keep one of them"
        )
    axis = find_axis(stations, times)
    slots, distance = axis.nearest(times)
    keep = _near_axis(axis, stations, times, slots, distance, warn) & ~_strays(times, slots, warn)
    if not keep.all():
        stations, slots, rows = stations[keep], slots[keep], np.arange(len(table))[rows][keep]
    found = Places(names, axis, rows, stations, slots)
    _refuse_padding(found)
    return found


def _sorted_keys(
    table: pd.DataFrame,
) -> tuple[pd.Index, np.ndarray, np.ndarray, np.ndarray | slice]:
    """The stations' names, then the station number, time and position of each row, sorted."""
    for name in KEYS:
        if table[name].isna().any():
            row = table[name].isna().idxmax()
            raise UsageError(f"row {row} of the table has no {name}; fill it in or drop the row")
    if table.empty:
        raise UsageError("the table has no rows")
    codes, labels = table["station"].factorize()
    ranks, names = pd.Index(labels.tolist()).astype("str").factorize(sort=True)
    stations, times = ranks.take(codes), plain_times(table["time"]).to_numpy().view("int64")
    # Most tables need no sorting, or only that of the stations.
    is_grouped = np.all(stations[1:] >= stations[:-1])
    rows = slice(None) if is_grouped else np.argsort(stations, kind="stable")
    ordered, own_times = stations[rows], times[rows]
    if np.any((own_times[1:] < own_times[:-1]) & (ordered[1:] == ordered[:-1])):
        rows = np.lexsort((times, stations))
        own_times = times[rows]
    return names, ordered, own_times, rows


def numbers(column: pd.Series) -> np.ndarray:
    """A column of readings as floats."""
    try:
        if column.dtype.kind in "mM":
            raise TypeError("times are not readings")
        return column.to_numpy(dtype=float, na_value=np.nan)
    except (ValueError, TypeError) as error:
        raise UsageError(
            f"column {column.name!r} does not hold numbers; drop or convert it, or use read_table"
        ) from error


def _near_axis(
    axis: Axis,
    stations: np.ndarray,
    times: np.ndarray,
    slots: np.ndarray,
    distance: np.ndarray,
    warn: Warn,
) -> np.ndarray:
    """Which rows get a slot: the nearest one to each, if it is near enough."""
    keep = distance <= axis.tolerance
    if not distance.any():
        return keep
    order = np.lexsort((distance, slots, stations))
    keep[order[1:][(np.diff(slots[order]) == 0) & (np.diff(stations[order]) == 0)]] = False
    steps = f"steps of {describe(axis.step)}"
    if len(moved := times[keep & (distance > 0)]):
        warn(f"moved {len(moved)} times to the nearest of the {steps}, as {_stamp(moved[0])}")
    if len(lost := times[~keep]):
        warn(f"left out {len(lost)} rows that lie between the {steps}, as {_stamp(lost[0])}")
    return keep


def _strays(times: np.ndarray, slots: np.ndarray, warn: Warn) -> np.ndarray:
    """Which rows are among a handful far before or after all the rest, like a mistyped year."""
    ordered = np.sort(slots)
    distinct = ordered[np.append(True, ordered[1:] > ordered[:-1])]  # quicker than `unique`
    few = min(max(3, len(distinct) // 1000), len(distinct) // 4)
    reach = max(100, (distinct[-few - 1] - distinct[few]) // 4)
    breaks = np.flatnonzero(np.diff(distinct) > reach)
    first = max(breaks[breaks < few] + 1, default=0)
    last = min(breaks[breaks >= len(distinct) - 1 - few], default=-1)
    strays = (slots < distinct[first]) | (slots > distinct[last])
    if strays.any():
        warn(f"left out {strays.sum()} rows dated far from the rest, as {_stamp(times[strays][0])}")
    return strays


def _refuse_padding(found: Places) -> None:
    axis, slots, (firsts, lasts) = found.axis, found.slots, found.spans()
    rows = int(np.sum(slots[lasts] - slots[firsts] + 1))
    if rows > max(_SPARSE_ROWS, _SPARSE_RATIO * len(slots)):
        distinct = axis.times(np.unique(slots))
        gap = np.argmax(np.diff(distinct))
        raise UsageError(
            f"{len(slots):,} readings would be spread over {rows:,} steps of "
            f"{describe(axis.step)}, with nothing from {_stamp(distinct[gap])} to "
            f"{_stamp(distinct[gap + 1])}; correct the dates, or read each period by itself"
        )


def _stamp(time: np.integer) -> pd.Timestamp:
    return pd.Timestamp(int(time), unit="us")
