"""Cells from text in which commas, semicolons, tabs, bars or spaces separate them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from forecasting_plugins.data import limits
from forecasting_plugins.data.reading.spelling import is_number, is_stamp
from metaheur.errors import UsageError

_SAMPLE_BYTES, _SAMPLE_LINES = 400_000, 40
_BLANK = b",;| \t\r\n"
_READING = re.compile(rb"(?!#\s)\D*\d+\D+\d")  # no comment, and with a time and a value at least


def split_text(name: str, text: bytes) -> tuple[pa.Table, str, list[int]]:
    """The cells of UTF-8 text, their separator, and the lines with an unusual number of them."""
    if b"\n" not in text:  # as Excel saves on a Mac
        text = text.replace(b"\r", b"\n")
    sample = _sample(text)
    separator = _separator(sample)
    mark = re.escape(separator).encode()
    if separator == " ":
        text = re.sub(rb"(?m)^ +| +(?=\r?$)|(?<= ) +", b"", text)
        sample = [" ".join(line.split()) for line in sample]
    elif any(f'{separator} "' in line for line in sample):
        text = re.sub(rb'(%b) +"(?![%b\r\n])' % (mark, mark), rb'\1"', text)
    widths = Counter(len(_split(line, separator)) for line in sample)
    width = max(widths, key=lambda count: (count > 1, widths[count]), default=1)
    cells, ragged = _cells(name, text or b"\n", separator, width)
    if b'"' in text and text.count(b"\n") + (not text.endswith(b"\n")) > len(cells):
        _check_quotes(name, cells, separator, width)
    return cells, separator, ragged


def _sample(text: bytes) -> list[str]:
    """Lines of readings, from the middle on, since titles and footers can be long."""
    # A spreadsheet may save a million empty rows after the last reading.
    end = len(text if text[-100:].strip(_BLANK) else text.rstrip(_BLANK))
    start = max(0, end - _SAMPLE_BYTES) // 2
    lines = [n for n in text[start : start + _SAMPLE_BYTES].splitlines() if n.strip(_BLANK)]
    start = max(0, len(lines) - _SAMPLE_LINES) // 2
    lines = lines[start:] + lines[:start]
    chosen = list(islice(filter(_READING.match, lines), _SAMPLE_LINES)) or lines[:_SAMPLE_LINES]
    return [line.decode(errors="ignore") for line in chosen]


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # a cell that never ends, which `_check_quotes` will name
        return [line]


def _separator(lines: list[str]) -> str:
    """The separator that leaves the most cells that are whole numbers or dates."""

    def fits(separator: str) -> Iterator[bool]:
        rows = (_split(line, separator) for line in lines)
        return (is_number(c) or is_stamp(c) for row in rows if len(row) > 1 for c in row[:30])

    marks = [mark for mark in "\t;|," if any(mark in line for line in lines) and any(fits(mark))]
    if len(marks) > 1:
        return max(marks, key=lambda mark: sum(fits(mark)))
    return marks[0] if marks else " " if any(fits(" ")) else ","


def _cells(name: str, text: bytes, separator: str, width: int) -> tuple[pa.Table, list[int]]:
    """Arrow splits the rows of the usual width, and hands the others back to us."""
    odd: dict[int, list[str | None]] = {}

    def keep_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number] = [cell or None for cell in _split(row.text, separator)]
        return "skip"

    limits.check(name, width, limits.MAX_COLUMNS, "columns")
    names = [str(place) for place in range(width)]
    usual = pyarrow.csv.read_csv(
        pa.py_buffer(text),
        # With threads, Arrow does not know the number of a row that it hands back.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=keep_aside,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    if not odd:
        return usual, []
    height, width = len(usual) + len(odd), max(width, *map(len, odd.values()))
    limits.check(name, width, limits.MAX_COLUMNS, "columns")
    limits.check(name, height * width, limits.MAX_CELLS, "cells")
    columns = enumerate(zip_longest(*odd.values()))
    others = pa.table({str(place): pa.array(cells, pa.string()) for place, cells in columns})
    is_odd = np.isin(np.arange(1, height + 1), list(odd))
    order = np.where(is_odd, len(usual) + np.cumsum(is_odd), np.cumsum(~is_odd)) - 1
    return pa.concat_tables([usual, others], promote_options="default").take(order), list(odd)


def _check_quotes(name: str, cells: pa.Table, separator: str, width: int) -> None:
    """A quote that is never closed swallows the rows after it."""
    row = rf"\n(?:[^\n]*?{re.escape(separator)}){{{min(max(width - 1, 1), 20)}}}[^\n]*(?:\n|$)"
    for column in cells.columns:
        has_row, has_digits = (pc.match_substring_regex(column, p) for p in (row, r"\n[^\n]*\d"))
        if line := pc.index(pc.and_(has_row, has_digits), True).as_py() + 1:
            raise UsageError(f"{name}, line {line}: a quote is not closed; close it")
