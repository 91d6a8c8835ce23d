"""The time of each row, from one column or several."""

import itertools
import re

import numpy as np
import pandas as pd

from forecasting_plugins.data.names import find_column, key
from forecasting_plugins.data.reading.columns import Column, Columns
from forecasting_plugins.data.reading.meaning.clocks import (
    DAY,
    loose_numbers,
    midnight_closes_day,
    time_of_day,
)
from forecasting_plugins.data.reading.meaning.stamps import (
    Times,
    from_parts,
    from_stamps,
    spread_millis,
)
from forecasting_plugins.data.reading.options import Options, Report
from forecasting_plugins.data.reading.repeats import conflicting, row_ids
from forecasting_plugins.data.reading.spelling import STAMP
from forecasting_plugins.data.zones import standard_offset
from metaheur.errors import UsageError

_DAY_MILLIS = 1000 * DAY
_DATE_PARTS = [("year", "month", "day"), ("year", "doy"), ("year", "month")]
_NUMERIC = r"\d{5,}(?:[.,]\d+)?|\d\.\d+e\+?\d+"
_SIDE_ISSUE = re.compile("updat|chang|modif|export|upload|insert|publi|install|retriev|result")
_END = re.compile("^(?:to|end)(?:date|time|$)|(?:date|time)(?:to|end)$|ending|结束")
_UTC = re.compile(r"(?:utc|gmt)(?! ?[-+] ?0*[1-9])", re.IGNORECASE)
_LOCAL = re.compile("local|(?:date|time)ls?t$")


def read_times(table: Columns, options: Options, report: Report) -> tuple[Times, list[Column]]:
    """The rows' times, and the columns that are about time and so hold no readings."""
    columns = table.all
    if options.time:
        names = [find_column([column.name for column in columns], name) for name in options.time]
        columns = [column for column in columns if column.name in names]
    stamped = [
        column
        for column in columns
        if (column.role not in ("station", "other") and column.mostly(STAMP))
        or ((column.role == "time" or options.time) and column.mostly(_NUMERIC))
    ]
    others = [column for column in columns if column not in stamped]
    best = min(stamped, key=_unsuitability) if len(stamped) > 1 else next(iter(stamped), None)
    if best:
        _check_twins(best, stamped, table)
    times, used = _read(best, others, table, options, report)
    report.note(f"time is from {' + '.join(repr(column.name) for column in used)}")

    local = [c for c in stamped if c is not best and _LOCAL.search(key(c.name))]
    if local and np.all(times.is_utc) and times.ahead is None:  # it tells each station's zone
        clock, _ = _read(min(local, key=_unsuitability), others, table, options, report)
        ahead = np.round((clock.millis - times.millis) / 900_000) / 4
        times.ahead = ahead if np.abs(ahead).max() <= 14 else None
    offset = next((column for column in table.all if key(column.name) == "gmtoffset"), None)
    if offset and key(used[-1].name) == "validtime":  # AirNow's, which is UTC but does not say so
        times.is_utc, times.ahead = True, None if options.timezone else _hours(offset, table)
    return times, used + stamped


def timestamps(times: Times, series: np.ndarray, table: Columns, options: Options) -> pd.Index:
    """The rows' times, in UTC if they are local times of a given zone."""
    local = pd.DatetimeIndex((times.millis * 1000).view("M8[us]"), copy=False)
    if not options.timezone:
        return local
    # Of the hour that comes twice when clocks go back, the earlier is in summer time.
    newest_first = np.sign(np.diff(times.millis)).sum() < 0
    again = pd.Index(row_ids(series, times.millis)).duplicated("last" if newest_first else "first")
    zoned = local.tz_localize(options.timezone, ambiguous=~again, nonexistent="NaT")
    utc = zoned.tz_convert(None).where(~np.broadcast_to(times.is_utc, len(local)), local)
    if utc.hasnans:
        raise UsageError(
            f"{table.where(utc.isna())}: clocks in {options.timezone} skipped "
            f"{local[utc.isna()][0]}; the file may keep one time all year, so leave timezone out"
        )
    return utc


def offsets_by_station(times: Times, keys: pd.DataFrame, options: Options) -> dict[str, float]:
    """The hours by which each station's standard time is ahead of UTC; 0 if nothing says."""
    lowest = 0.0
    if options.timezone:
        lowest = standard_offset(keys["time"].max().tz_localize("UTC").tz_convert(options.timezone))
    elif times.ahead is not None:
        lowest, ahead = float(times.ahead.min()), pd.DataFrame({"hours": times.ahead})
        # Two offsets may be summer and winter. Two at the same time are two zones.
        if lowest < times.ahead.max() and conflicting(times.millis, ahead).any():
            return ahead["hours"].groupby(keys["station"]).min().to_dict()
    return dict.fromkeys(keys["station"].cat.categories, lowest)


def _hours(offset: Column, table: Columns) -> np.ndarray:
    hours = offset.spread(pd.to_numeric(offset.folded, errors="coerce")).astype(float)
    if (wrong := ~(np.abs(hours) <= 14)).any():
        raise UsageError(
            f"{table.quote(offset, wrong)} is not a number of hours from UTC; correct it, or give "
            "timezone (--timezone)"
        )
    return hours


def _read(
    stamps: Column | None, others: list[Column], table: Columns, options: Options, report: Report
) -> tuple[Times, list[Column]]:
    """The times of a column of stamps, or else of date parts, and all the columns used."""
    parts = _parts(others)
    if stamps:
        times, used = from_stamps(stamps, table, options, report), [stamps]
    elif form := next((form for form in _DATE_PARTS if set(form) <= parts.keys()), None):
        used = [parts[part] for part in form]
        times = from_parts(used, table)
    else:
        raise UsageError(
            f"{table.label} has no column of dates that we know; name it with time (--time)"
        )
    if not np.any(times.millis % _DAY_MILLIS):
        others = [column for column in others if column not in used]
        used += _add_clock(times, used[-1], others, parts, table, is_chosen=bool(options.time))
    if midnight_closes_day(times.millis[:20_000] / 1000):
        report.warn(
            f"{table.label}: took 00:00 as 24:00, since it comes last among each day's rows"
        )
        times.millis += _DAY_MILLIS * (times.millis % _DAY_MILLIS == 0)
        times.hour_ending = True
    times.is_utc |= bool(_UTC.search(used[-1].name))
    times.hour_ending |= bool(_END.search(key(used[-1].name)))
    return times, used


def _parts(columns: list[Column]) -> dict[str, Column]:
    parts = {part: column for column in reversed(columns) if (part := column.date_part)}
    # "mm" and "min" say what they are only by where they stand.
    for before, column in itertools.pairwise(columns):
        follows = {"year": "month", "hour": "minute"}.get(before.date_part or "")
        if follows and key(column.name) in ("mm", "min", "mi"):
            parts.setdefault(follows, column)
    return parts


def _unsuitability(column: Column) -> tuple[bool, ...]:
    """Prefer the start of the measurement, in full, and free of clock changes."""
    name = key(column.name)
    return (
        bool(_SIDE_ISSUE.search(name)),
        len(column.texts) == 1,
        bool(_END.search(name)),
        not column.mostly(rf".*\d:\d\d.*|{_NUMERIC}"),
        not column.mostly(r".*:\d\d.*[-+]\d\d:?\d\d"),
        not (column.mostly(r".*\dz") or _UTC.search(column.name)),
    )


def _check_twins(chosen: Column, stamped: list[Column], table: Columns) -> None:
    for other in stamped:
        if other is not chosen and other.name == chosen.name:
            differs = other.spread(other.texts) != chosen.spread(chosen.texts)
            if differs.any():
                raise UsageError(
                    f"{table.where(differs)}: two columns named {chosen.name!r} give different "
                    "times; put each table in a sheet or file of its own"
                )


def _add_clock(
    times: Times,
    date: Column,
    others: list[Column],
    parts: dict[str, Column],
    table: Columns,
    is_chosen: bool,
) -> list[Column]:
    """Add the time of day to plain dates, and return the columns that gave it."""
    place = table.all.index(date)

    def is_clock(column: Column) -> bool:
        if column.date_part:
            return column is parts.get("hour")
        if is_chosen or column.role == "time":
            return column.mostly(r"\d.*")
        is_beside = table.all.index(column) == place + 1 and "sun" not in key(column.name)
        return is_beside and column.mostly(r"\d\d?:\d\d.*")

    clocks = sorted(
        filter(is_clock, others),
        key=lambda column: (bool(_END.search(key(column.name))), table.all.index(column) < place),
    )
    if not clocks:
        return []
    seconds = time_of_day(clocks[0])
    used, of_day = clocks[:1], spread_millis(clocks[0], seconds, "is not a time of day", table)
    for half in [column for column in others if column.mostly("am|pm")][:1]:
        of_day = of_day % (_DAY_MILLIS // 2) + _DAY_MILLIS // 2 * half.spread(half.folded == "pm")
        used.append(half)
    times.hour_ending |= DAY in seconds
    times.millis += of_day
    for part, length in (("minute", 60), ("second", 1)):
        if {"minute", part} <= parts.keys() and not np.any(seconds % 3600):
            values = loose_numbers(parts[part])
            values[(values < 0) | (values > 60)] = np.nan
            times.millis += spread_millis(parts[part], values * length, f"is not a {part}", table)
            used.append(parts[part])
    return used
