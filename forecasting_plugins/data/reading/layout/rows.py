"""Sort a sheet's rows into readings, headers and the rest.

A row of readings is one with a date in the anchor column. The other rows are few, and are
looked at singly. Lines count from 1, as in an editor.
"""

import dataclasses
import functools
import itertools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from forecasting_plugins.data.names import key
from forecasting_plugins.data.reading.columns import Column
from forecasting_plugins.data.reading.layout import headers
from forecasting_plugins.data.reading.layout.headers import Row, filled
from forecasting_plugins.data.reading.layout.sheets import Sheet
from forecasting_plugins.data.reading.options import Options, Report
from forecasting_plugins.data.reading.roles import date_part, names_time
from forecasting_plugins.data.reading.spelling import STAMP, fold_all, is_number, is_stamp
from metaheur.errors import UsageError

_NUMERIC_TIME = r"\d[\d.,]*(?:e\+?\d+)?"
_CLOCK = r" *\d\d?(?::\d\d){0,2}(?: ?[AaPp][Mm])? *"
_MONTHS_AS_DAYS = {
    r"((?:19|20)\d\d)[-/年](\d\d?)月?": r"\1-\2-1",
    r"(\d\d?)[-/]((?:19|20)\d\d)": r"\2-\1-1",
    r"([A-Za-z]{3,9})[- ]((?:19|20)\d\d)": r"1 \1 \2",
}
_TOP_ROWS = 500
_MOST_DATED_TITLES = 20
_MOST_UNDATED = 100_000


@dataclasses.dataclass
class Rows:
    """A sheet's rows by kind, as line numbers."""

    anchor: int
    dated: np.ndarray
    others: dict[int, Row]  # every other row that is not blank
    headers: list[int]


def sort_rows(sheet: Sheet, options: Options, report: Report) -> Rows | None:
    """The kinds of a sheet's rows, or None if none has a date. Its cells are mended on the way."""
    if not (found := _anchor(sheet, options)):
        _write_months_as_days(sheet)
        if not (found := _anchor(sheet, options)):
            return None
    anchor, pattern = found
    _fill_dates_down(sheet, anchor)
    is_dated = np.asarray(_matches(fold_all(sheet.cells[anchor].combine_chunks()), pattern))
    dated = _without_footer(sheet, np.flatnonzero(is_dated) + 1, report)
    if not len(dated):
        return None
    others = _filled_rows(sheet, np.delete(np.arange(1, len(is_dated) + 1), dated - 1))
    starts = _header_lines(others, dated, anchor)
    if starts and dated[0] < starts[0]:  # titles such as "From, 2024-01-01"
        others = dict(sorted((others | _filled_rows(sheet, np.arange(1, starts[0]))).items()))
        dated = dated[dated > starts[0]]
    return Rows(anchor, dated, others, starts)


def cells_at(sheet: Sheet, lines: np.ndarray) -> pa.Table:
    """The cells of these lines, which are in order."""
    if len(lines) and lines[-1] - lines[0] + 1 == len(lines):
        return sheet.cells.slice(lines[0] - 1, len(lines))
    is_wanted = np.zeros(len(sheet.cells), bool)
    is_wanted[lines - 1] = True
    return sheet.cells.filter(is_wanted)  # `take` would first copy all of a large file


def has_numbers(row: Row) -> bool:
    return any(map(is_number, row))


def _rows(cells: pa.Table) -> list[Row]:
    columns = [column.to_pylist() for column in cells.columns]
    return [[(cell or "").strip() for cell in row] for row in zip(*columns, strict=True)]


def _not_blank(sheet: Sheet, lines: np.ndarray) -> np.ndarray:
    """Those of the lines that have a cell."""
    columns = sheet.cells.columns
    if not len(lines) or not all(column.null_count for column in columns):
        return lines
    return lines[functools.reduce(pc.or_, map(pc.is_valid, columns)).to_numpy()[lines - 1]]


def _filled_rows(sheet: Sheet, lines: np.ndarray) -> dict[int, Row]:
    lines = _not_blank(sheet, lines)
    if len(lines) > _MOST_UNDATED:
        raise UsageError(
            f"{sheet.label} has {len(lines):,} rows with no date that we know, such as line "
            f"{lines[len(lines) // 2]}; correct or delete them"
        )
    rows = zip(lines.tolist(), _rows(cells_at(sheet, lines)), strict=True)
    return {line: row for line, row in rows if any(row)}


def _matches(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$").fill_null(False)


def _replace(sheet: Sheet, place: int, cells: pa.ChunkedArray) -> None:
    sheet.cells = sheet.cells.set_column(place, str(place), cells)


def _anchor(sheet: Sheet, options: Options) -> tuple[int, str] | None:
    """The column that dates the rows, and the pattern of its cells."""
    height, width = sheet.cells.shape
    lines = _not_blank(sheet, np.arange(1, height + 1))
    if len(lines) / 2 < len(sheet.ragged) < len(lines):  # notes outnumber the readings
        lines = np.setdiff1d(lines, sheet.ragged)
    lines = lines[:: max(1, len(lines) // 20)]
    sample = _rows(cells_at(sheet, lines).select(range(min(width, 100))))
    stamps = [sum(map(is_stamp, column)) for column in zip(*sample, strict=True)]
    if max(stamps, default=0) > sum(map(has_numbers, sample)) / 3:
        return int(np.argmax(stamps)), STAMP
    for place in range(min(width, 10)):  # the sample may miss a date that comes once a day
        if _skips_dates(sheet, place) and Column("", sheet.cells[place]).mostly(STAMP):
            return place, STAMP
    # Years, Unix times and spreadsheet day numbers are known only by their header.
    wanted = {key(name) for name in options.time}
    for top in (10, _TOP_ROWS):
        for row in [list(options.columns)[:width], *_rows(sheet.cells[:top])]:
            places = [k for k, name in enumerate(row) if names_time(name) or key(name) in wanted]
            places.sort(key=lambda place: date_part(row[place]) != "year")
            for place in places:
                if Column("", sheet.cells[place]).mostly(_NUMERIC_TIME):
                    return place, _NUMERIC_TIME
    return (int(np.argmax(stamps)), STAMP) if any(stamps) else None


def _write_months_as_days(sheet: Sheet) -> None:
    """Make "2024-01" and the like first days. Beside real dates, they would be titles."""
    places = range(min(sheet.cells.num_columns, 10))
    for place, (month, day) in itertools.product(places, _MONTHS_AS_DAYS.items()):
        if Column("", sheet.cells[place]).mostly(month):
            days = pc.replace_substring_regex(sheet.cells[place], f"^ *{month} *$", day)
            _replace(sheet, place, days)


def _skips_dates(sheet: Sheet, place: int) -> bool:
    """Reports often give the date only beside the first hour of each day."""
    return (
        place + 1 < sheet.cells.num_columns
        and sheet.cells[place].null_count >= 0.3 * len(sheet.cells)
        and Column("", sheet.cells[place + 1]).mostly(_CLOCK)
    )


def _fill_dates_down(sheet: Sheet, anchor: int) -> None:
    if _skips_dates(sheet, anchor):
        dates, has_clock = sheet.cells[anchor], _matches(sheet.cells[anchor + 1], _CLOCK)
        _replace(sheet, anchor, pc.if_else(has_clock, pc.fill_null_forward(dates), dates))


def _without_footer(sheet: Sheet, dated: np.ndarray, report: Report) -> np.ndarray:
    """Drop a last line like "Printed, 2024-05-01", or the last value of one that was cut short."""
    if len(dated) < 3:
        return dated
    line = dated[-1]
    is_odd = line in sheet.ragged and not np.isin(dated[-50:-1], sheet.ragged).any()
    if not is_odd and line == dated[-2] + 1:
        return dated
    (last,) = _rows(cells_at(sheet, dated[-1:]))
    if not has_numbers(last):
        return dated[:-1]
    if is_odd and not last[-1] and sheet.ends_mid_line and line == len(sheet.cells):
        report.warn(f"{sheet.label}: line {line} is cut short, so its last value was left out")
        place = max(k for k, cell in enumerate(last) if cell)
        _replace(sheet, place, pc.if_else(np.arange(1, line + 1) < line, sheet.cells[place], None))
    return dated


def _header_lines(others: dict[int, Row], dated: np.ndarray, anchor: int) -> list[int]:
    """The line of each block's header."""
    top = dated[min(_MOST_DATED_TITLES, len(dated) - 1)]
    named = [n for n, row in others.items() if n < top and headers.heads_time(row, anchor)]
    first = dated[dated > named[0]][0] if named else dated[0]
    before = [n for n in others if n < first]
    pick = headers.pick_header([others[n] for n in before], anchor)
    if pick is None:
        return []
    header = others[before[pick]]
    starts = {first: before[pick]}  # one header for each run of dated rows
    for line, row in others.items():
        is_alike = key(row[anchor]) == key(header[anchor]) and (row[anchor] or row == header)
        is_header = headers.heads_time(row, anchor) or (is_alike and len(filled(row)) > 1)
        if first < line < dated[-1] and is_header:
            starts.setdefault(dated[np.searchsorted(dated, line)], line)
    return list(starts.values())
