"""Times from a column of stamps or numbers, or from columns of date parts."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from forecasting_plugins.data.reading.columns import Column, Columns
from forecasting_plugins.data.reading.meaning import dates
from forecasting_plugins.data.reading.meaning.clocks import (
    DAY,
    clock_seconds,
    loose_numbers,
    offset_seconds,
)
from forecasting_plugins.data.reading.options import Options, Report
from forecasting_plugins.data.reading.spelling import STAMP
from metaheur.errors import UsageError

_SPREADSHEET_1970 = 25_569  # the day number of 1970-01-01
# Numbers that give other years are something else, such as 2401130100 for 13 January 2024.
_FIRST_DAY_NUMBER, _FIRST_UNIX_TIME, _LAST_NUMBER = -6.3e8, 4.7e8, 2.2e9  # 1950, 1985 and 2039


@dataclass
class Times:
    """Milliseconds since 1970 on the file's own clock, or in UTC where `is_utc`."""

    millis: np.ndarray
    is_utc: np.ndarray | bool = False  # of each row, or of all
    hour_ending: bool = False  # midnight is written 24:00, so a time closes its period
    ahead: np.ndarray | None = None  # each row's local time less UTC in hours, if the file says


def spread_millis(column: Column, seconds: np.ndarray, problem: str, table: Columns) -> np.ndarray:
    """Each row's milliseconds, from the seconds of each distinct text."""
    _check(column, seconds, problem, table)
    return column.spread(np.round(seconds * 1000).astype(np.int64))


def from_stamps(column: Column, table: Columns, options: Options, report: Report) -> Times:
    if not column.mostly(STAMP):
        return _from_numbers(column, table)
    if (millis := _plain_stamps(column)) is not None:
        return Times(millis)
    found = pc.extract_regex(pa.array(column.folded), f"^{STAMP}$")
    date, clock, zone = (
        Column(name, pa.chunked_array(pc.struct_field(found, name)))
        for name in ("date", "clock", "zone")
    )
    where = f"{table.label}, column {column.name!r}"
    days = np.array(dates.read_dates(date.texts.tolist(), options.date_order, where), "M8[D]")
    if (meant := dates.unswapped(date.texts.tolist(), days)) is not None:
        report.warn(f"{where}: put back days and months that a spreadsheet had swapped")
        days = meant
    midnights = (days - np.datetime64(0, "D")) / np.timedelta64(1, "s")
    clocks = np.array([clock_seconds(text or "0") for text in clock.texts], float)
    offsets = zone.spread(np.array([offset_seconds(text) for text in zone.texts], float))
    seconds = date.spread(midnights) + clock.spread(clocks) - np.nan_to_num(offsets)
    problem = "is not a date and time that fits the rest of the column"
    millis = spread_millis(column, seconds, problem, table)
    if len(zone.texts) == 1 and np.isnan(offsets[0]):
        return Times(millis, False, DAY in clocks)
    is_utc = column.spread(~np.isnan(offsets))
    if not is_utc.all() and not options.timezone:
        raise UsageError(
            f"{table.quote(column, ~is_utc)} has no offset from UTC that we know, unlike other "
            "rows; set timezone (--timezone)"
        )
    return Times(
        millis, is_utc, DAY in clocks, column.spread(offsets / 3600) if offsets.any() else None
    )


def _plain_stamps(column: Column) -> np.ndarray | None:
    """The times of a column of ISO 8601 with no zone, which Arrow reads directly."""
    if column.cells.null_count or not column.mostly(r"\d{4}-\d\d-\d\d(?:[ t][\d:.]+)?"):
        return None
    try:
        return (column.cells.cast(pa.timestamp("us")).to_numpy().view("int64") + 500) // 1000
    except pa.ArrowException:
        return None


def _from_numbers(column: Column, table: Columns) -> Times:
    """Spreadsheet day numbers, or Unix time in seconds, milliseconds and so on."""
    numbers = loose_numbers(column)
    typical = np.nanmedian(numbers)
    if 10_000 < typical < 80_000:
        seconds, is_utc = np.round((numbers - _SPREADSHEET_1970) * DAY), False
    else:
        seconds, is_utc = numbers / 1000 ** max(0, np.log10(typical / 1e8) // 3), True
    first = _FIRST_UNIX_TIME if is_utc else _FIRST_DAY_NUMBER
    seconds[(seconds < first) | (seconds > _LAST_NUMBER)] = np.nan
    return Times(spread_millis(column, seconds, "is not a date", table), is_utc)


def from_parts(columns: list[Column], table: Columns) -> Times:
    """A date from a year with a month and a day, with a day of the year, or with a month."""
    numbers = []
    for column in columns:
        values = loose_numbers(column)
        if column.date_part == "month":
            values = np.where(np.isnan(values), column.folded.map(dates.month_number), values)
        values[(values % 1 != 0) | (values < 0) | (values > 9999)] = np.nan
        _check(column, values, "is not part of a date", table)
        if column.date_part == "year":
            values = np.where(values < 100, dates.full_year(values), values)
        numbers.append(column.spread(values.astype(int)))
    if columns[-1].date_part == "month":
        numbers.append(np.ones_like(numbers[0]))
    year, day = numbers[0], numbers[-1]
    month, length = (numbers[1], 1) if len(numbers) == 3 else (np.ones_like(year), 12)
    months = (year - 1970) * 12 + month - 1
    lowest = months.min()  # NumPy is slow to turn months into days, so do each month once
    firsts = np.arange(lowest, months.max() + 13).astype("M8[M]").astype("M8[D]").view("int64")
    days, ends = firsts[months - lowest] + (day - 1), firsts[months - (lowest - length)]
    if (bad := (month < 1) | (month > 12) | (day < 1) | (days >= ends)).any():
        date = "-".join(str(part[np.argmax(bad)]) for part in numbers)
        raise UsageError(f"{table.where(bad)}: there is no such date as {date}; correct it")
    return Times(days * (1000 * DAY))


def _check(column: Column, values: np.ndarray, problem: str, table: Columns) -> None:
    """Refuse the first row whose text, of the column's distinct ones, gave no value."""
    if (bad := ~np.isfinite(values)).any():
        raise UsageError(f"{table.quote(column, column.spread(bad))} {problem}; correct it")
