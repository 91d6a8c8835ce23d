"""Read the files that monitoring networks export.

There are three stages. `layout` finds the blocks of readings in a file, `meaning` turns the cells
under one header into stations, times and numbers, and `joining` makes one table of it all. Every
stage may use the modules beside this one: `spelling` (how a cell is written), `roles` (what a name
means), `columns`, `repeats` and `options`.
"""

import dataclasses
import glob
import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast

import pandas as pd

from forecasting_plugins.data import limits
from forecasting_plugins.data.grid import variables
from forecasting_plugins.data.reading.columns import Block, Columns
from forecasting_plugins.data.reading.joining import join
from forecasting_plugins.data.reading.layout import read_blocks
from forecasting_plugins.data.reading.meaning import interpret
from forecasting_plugins.data.reading.options import Options, Report
from forecasting_plugins.data.words import first_few
from metaheur.errors import UsageError, unknown

__all__ = ["ReadingWarning", "read_table"]

PathLike = str | os.PathLike[str]
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", "sv.gz", "sv.bz2")
_DOUBTFUL_SUFFIXES = (".txt", ".dat")


class ReadingWarning(UserWarning):
    """Something in a file was changed, left out or doubted."""


def read_table(paths: PathLike | Iterable[PathLike], **options: Any) -> pd.DataFrame:
    """Read CSV, TSV, Excel or Parquet files, or folders of them, into one table.

    The table has "station", "time" and a float column for each variable, with a row for every
    time step of each station. Its `attrs` hold "units", "notes" (what was understood), "warnings"
    (what was changed or left out; each is also issued as a `ReadingWarning`), and the other facts
    that docs/reading-files.md lists.

    Most files need no options, and one that is ambiguous raises an error naming the one to set:

    - columns: the names of the columns in order, for a file with no header
    - time: the column or columns that hold the time
    - station: the column or columns that name the station, or else a name for all rows
    - missing: further words or numbers that mean "no reading"
    - date_order: "dmy", "mdy" or "ymd"
    - decimal: "." or ","
    - timezone: the zone of local times, such as "Europe/Berlin"; they become UTC
    - step: average the readings over periods of this length, such as "1h"
    - sheet: the one sheet of a workbook to read; by default, all with dated rows
    - encoding: of text that is not UTF-8, UTF-16, GBK or Western European
    """
    known = [field.name for field in dataclasses.fields(Options)]
    for name in options.keys() - known:
        raise unknown("option", name, known)
    settings, report = Options(**options), Report()
    files = _files(paths, report)
    with limits.within_memory():
        groups = _alike_blocks(files, settings, report)
        # Popping lets go of each group's text as soon as it is read.
        parts = [interpret(Columns(groups.pop(form)), settings, report) for form in list(groups)]
        table = join(parts, settings, report)
    _report_empty(table, report)
    table.attrs |= {
        "files": [str(path) for path in files],
        "notes": report.notes,
        "warnings": report.warnings,
    }
    for message in report.warnings:
        warnings.warn(message, ReadingWarning, stacklevel=2)
    return table


def _files(paths: PathLike | Iterable[PathLike], report: Report) -> list[Path]:
    """The files named, in a folder named, or matching a pattern (which Windows leaves to us)."""
    files: list[Path] = []
    is_many = isinstance(paths, Iterable) and not isinstance(paths, str | pd.DataFrame)
    for given in cast(Iterable[object], paths) if is_many else [paths]:
        if not isinstance(given, str | os.PathLike):
            raise UsageError(f"expected the path of a file; got {type(given).__name__}")
        path = Path(given).expanduser()
        if path.is_dir():
            inside = sorted(f for f in path.iterdir() if not f.name.startswith((".", "~$")))
            found = [file for file in inside if file.name.lower().endswith(_SUFFIXES)]
            if others := [
                file.name for file in inside if file.suffix.lower() in _DOUBTFUL_SUFFIXES
            ]:
                report.warn(f"left out {first_few(others)} in {given}; name any that hold readings")
            problem = f"the folder {given} holds no CSV, TSV, Excel or Parquet file"
            problem += f" (name those like {others[0]} one by one, or with a *)" if others else ""
        else:
            found = [path] if path.exists() else [Path(match) for match in glob.glob(str(path))]
            problem = f"there is no file {given}"
        if not found:
            raise UsageError(f"{problem}; check the path")
        files += sorted(found)
    if not files:
        raise UsageError("no files to read; give at least one")
    files = list(dict.fromkeys(files))
    size = sum(file.stat().st_size for file in files if file.exists())  # a link may be broken
    limits.check(first_few([file.name for file in files], 3), size, limits.MAX_BYTES, "bytes")
    return files


def _alike_blocks(files: list[Path], options: Options, report: Report) -> dict[object, list[Block]]:
    """The files' blocks, in groups with the same header."""
    groups: dict[object, list[Block]] = {}
    cells = 0
    for path in files:
        for block in read_blocks(path, options, report):
            groups.setdefault(block.form, []).append(block)
            cells += len(block.lines) * len(block.cells)
        limits.check(f"the files up to {path.name}", cells, limits.MAX_CELLS, "cells")
    return groups


def _report_empty(table: pd.DataFrame, report: Report) -> None:
    shares = {name: table[name].isna().mean() for name in variables(table)}
    if empty := [name for name, share in shares.items() if share == 1]:
        report.note(f"no readings at all of {first_few(empty, 20)}")
    if sparse := [f"{name} ({share:.0%})" for name, share in shares.items() if 0.8 < share < 1]:
        report.note(f"mostly missing: {first_few(sparse, 20)}")
