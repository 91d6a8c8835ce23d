"""Cut a sheet into blocks of readings, each with its column names and its source."""

import dataclasses
import re
from bisect import bisect

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from forecasting_plugins.data.names import key
from forecasting_plugins.data.reading.columns import Block, Source
from forecasting_plugins.data.reading.layout import headers
from forecasting_plugins.data.reading.layout.headers import Header, Row, filled
from forecasting_plugins.data.reading.layout.rows import Rows, cells_at, has_numbers, sort_rows
from forecasting_plugins.data.reading.layout.sheets import Sheet
from forecasting_plugins.data.reading.options import Options, Report
from forecasting_plugins.data.reading.spelling import is_stamp
from forecasting_plugins.data.units import split_unit
from forecasting_plugins.data.words import first_few
from metaheur.errors import UsageError

_HOUR = re.compile(r"(?:h|hr|hour)?[ _]?(\d\d?)(?::00){0,2}[h时]?", re.IGNORECASE)
_HOUR_FLAG = re.compile(r"v(\d\d)", re.IGNORECASE)


def find_blocks(sheet: Sheet, options: Options, report: Report) -> list[Block]:
    """The blocks of a sheet; none if it has no dated rows."""
    source = Source(sheet.path, sheet.label)
    if sheet.header is not None:
        header, run = _plain_header(sheet.header), np.arange(1, len(sheet.cells) + 1)
        return _blocks(sheet, source, header, run, options) if len(run) else []
    rows = sort_rows(sheet, options, report)
    if rows is None:
        return []
    if not rows.headers and not options.columns:
        raise UsageError(
            f"{sheet.label} has no header above line {rows.dated[0]}; "
            "name its columns in order with columns (--columns)"
        )

    blocks: list[Block] = []
    starts, lines, previous = rows.headers or [0], list(rows.others), 0
    runs = np.split(rows.dated, np.searchsorted(rows.dated, starts[1:]))
    for start, run in zip(starts, runs, strict=True):
        gap = {n: rows.others[n] for n in lines[bisect(lines, previous) : bisect(lines, run[0])]}
        above = [row for line, row in gap.items() if line < start]
        below = [row for line, row in gap.items() if line > start and not has_numbers(row)]
        header = _plain_header([])
        if start:
            header = headers.read_header(above, gap[start], below, rows.anchor)
        source = _titled(source, above, is_one_of_many=len(starts) > 1)
        blocks += _blocks(sheet, source, header, run, options)
        previous = run[-1]
    _report_odd_rows(sheet, rows, report)
    return blocks


def stack_hours(block: Block) -> Block:
    """Turn a row for each day, with a column for each hour, into a row for each hour."""
    hours, flags = (
        {int(m[1]): k for k, name in enumerate(block.header) if (m := pattern.fullmatch(name))}
        for pattern in (_HOUR, _HOUR_FLAG)
    )
    if sorted(hours) not in (list(range(24)), list(range(1, 25))):
        return block
    stacked = {"value": hours} | ({"valid": flags} if flags.keys() == hours.keys() else {})
    keys = [
        k for k in range(len(block.header)) if all(k not in s.values() for s in stacked.values())
    ]
    cells = [pa.chunked_array([np.repeat(list(hours), len(block.lines))])]
    cells += [pa.chunked_array(block.cells[k].chunks * 24) for k in keys]
    for places in stacked.values():
        parts = [block.cells[places[hour]].cast(pa.string()) for hour in hours]
        cells.append(pa.chunked_array([chunk for part in parts for chunk in part.chunks]))
    header = ["hour", *(block.header[k] for k in keys), *stacked]
    lines = np.tile(block.lines, 24)
    return Block(block.source, header, [None] * len(header), cells, lines, block.separator)


def _plain_header(names: Row) -> Header:
    return Header(names, [split_unit(name)[1] for name in names])


def _titled(previous: Source, titles: list[Row], is_one_of_many: bool) -> Source:
    """The source of a block, going by its titles. One with no titles continues the one before."""
    stated = filled([headers.stated_station(row) for row in titles])
    if is_one_of_many and titles and len(filled(titles[-1])) == 1:
        heading = filled(titles[-1])[0]
        is_listed = any(key(heading) in key(station) for station in stated)
        if not headers.stated_station(titles[-1]) and (
            is_listed or not (stated or previous.station)
        ):
            return dataclasses.replace(previous, title=heading, station="")
    return dataclasses.replace(previous, station=stated[0]) if stated else previous


def _blocks(
    sheet: Sheet, source: Source, header: Header, lines: np.ndarray, options: Options
) -> list[Block]:
    """The block under a header, or one for each station that it puts side by side."""
    if options.columns:
        header = _plain_header(list(options.columns))
    names, cells = header.names, cells_at(sheet, lines).columns
    width = len(names)
    # A separator at the end of the header names nothing, but a full column may lack a name.
    while width > 1 and not options.columns and not names[width - 1]:
        if not sheet.ragged and not cells[width - 1].null_count:
            break
        width -= 1
    if width > len(cells):
        raise UsageError(f"columns gives {width} names, but {sheet.label} has {len(cells)}")
    for extra in cells[width:]:
        row = pc.index(pc.match_substring_regex(extra.cast(pa.large_string()), r"\d"), True).as_py()
        if row >= 0:
            raise UsageError(
                f"{sheet.label}, line {lines[row]}: {str(extra[row])!r} lies beyond the {width} "
                "named columns; correct the row, or name all with columns (--columns)"
            )
    stations = header.stations or [""] * width
    blocks = []
    for station in dict.fromkeys(filled(stations)) or [""]:
        places = [place for place in range(width) if stations[place] in ("", station)]
        blocks.append(
            Block(
                dataclasses.replace(source, station=station or source.station),
                [names[place] for place in places],
                [header.units[place] for place in places],
                [cells[place] for place in places],
                lines,
                sheet.separator,
            )
        )
    return blocks


def _report_odd_rows(sheet: Sheet, rows: Rows, report: Report) -> None:
    """Rows of words are titles or footers. Rows of numbers are totals, or have a broken date."""
    lost = {}
    for line, row in rows.others.items():
        date, rest = row[rows.anchor], row[: rows.anchor] + row[rows.anchor + 1 :]
        is_title = rows.headers and line < rows.headers[0] and not is_stamp(date)
        if is_title or line in rows.headers or not has_numbers(rest):
            continue
        if re.match(r"\d+[-/.:]?\d", date) and not is_stamp(date):
            raise UsageError(f"{sheet.label}, line {line}: {date!r} is not a date; correct it")
        lost[line] = first_few(filled(row), 3)[:60]
    if lost:
        report.warn(
            f"{sheet.label}: left out {len(lost)} rows with numbers but no date or no header, "
            f"as line {min(lost)}: {lost[min(lost)]!r}"
        )
    if sheet.ragged and len(ragged := rows.dated[np.isin(rows.dated, sheet.ragged)]):
        report.warn(
            f"{sheet.label}: {len(ragged)} rows have more or fewer cells than the others and were "
            f"read from the left (line {first_few(ragged.tolist(), 3)})"
        )
