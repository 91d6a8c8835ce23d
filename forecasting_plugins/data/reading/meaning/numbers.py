"""From cells to numbers: decimal commas, words for "missing", units in cells, compass points."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from forecasting_plugins.data.names import pollutant, quantity
from forecasting_plugins.data.reading.columns import Column, Columns
from forecasting_plugins.data.reading.meaning import compass
from forecasting_plugins.data.reading.options import Options, Report
from forecasting_plugins.data.reading.spelling import AMBIGUOUS, NUMBER, WITH_COMMA, WITH_POINT
from forecasting_plugins.data.units import tidy_unit
from forecasting_plugins.data.words import first_few
from metaheur.errors import UsageError

_MISSING = (
    r"[-–—_.?*/\\ ]*|#?n[/.]?[ad]\.?|nan|nat|null|none|nil|<na>|missing|no ?data|not available"
    r"|缺测|缺失|无|无数据"
)


def read_numbers(
    columns: list[Column], table: Columns, options: Options, report: Report
) -> dict[Column, np.ndarray]:
    """The values of those columns that hold numbers. Units found in cells go to the column."""
    plain = {column: _plain(column) for column in columns}
    texts = {column: _bare_numbers(column) for column in columns if plain[column] is None}
    has_commas = any(t[t.str.contains(",")].str.fullmatch(NUMBER).any() for t in texts.values())
    if has_commas or table.separator == ";" or options.decimal == ",":
        # Here even "1.234" is in doubt.
        texts |= {c: _bare_numbers(c) for c in columns if c not in texts and not _is_numeric(c)}
    fits = {column: _fits(text) for column, text in texts.items()}
    file_marks = set().union(*(_proven_marks(*both) for both in fits.values()))

    numbers = {}
    for column in columns:
        if column not in texts:
            values = plain[column]
        elif (bearings := compass.degrees(column)) is not None:
            report.note(f"compass points in {column.name!r} became degrees")
            column.unit = "°"
            is_calm = column.folded.str.fullmatch(compass.CALM)
            words = bearings.isna() & ~is_calm & ~_is_missing(column, options)
            values = _finish(column, bearings, words, table, report)
        else:
            values = _read(column, texts[column], fits[column], file_marks, table, options, report)
        if values is not None:
            numbers[column] = np.require(values, requirements="W")
            numbers[column][np.isinf(values)] = np.nan
    return numbers


def _is_numeric(column: Column) -> bool:
    """Whether the format itself holds numbers, so that there is no text to doubt."""
    kinds = (pa.types.is_floating, pa.types.is_integer, pa.types.is_boolean)
    return any(is_kind(column.cells.type) for is_kind in kinds)


def _plain(column: Column) -> np.ndarray | None:
    """The values of a column that needs no interpretation, which is the usual case."""
    cells = column.cells
    try:
        if not _is_numeric(column):
            cells = pc.if_else(pc.equal(cells, "NA"), None, cells)
            cells[:100].cast(pa.float64())  # a failing cast is slow, so fail early
        return cells.cast(pa.float64(), safe=False).to_numpy()
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def _bare_numbers(column: Column) -> pd.Series:
    """The distinct cells without spaces between thousands or a unit, and with any sign in front."""
    texts = column.folded
    if texts.str.fullmatch(r"[-\d.,]*\d|[a-z ]*").all():
        return texts
    for _ in range(2):  # matches overlap in "1 234 567"
        texts = texts.str.replace(r"(\d)[ '’](\d{3})\b", r"\1\2", regex=True)
    texts = texts.str.replace(r"^[$€£¥] ?| ?[$€£¥]$", "", regex=True)
    texts = texts.str.replace(r"^\(([\d.,]+)\)$", r"-\1", regex=True)
    texts = texts.str.replace(r"^([\d.,]+)-$", r"-\1", regex=True)
    texts = texts.str.replace(r"^–([\d.,]+)$", r"-\1", regex=True)
    number = r"^[-+]?[\d.,]*\d ?"
    suffixes = texts[texts.str.contains(number)].str.replace(number, "", regex=True)
    units = {suffix: unit for suffix in suffixes.unique()[:50] if (unit := tidy_unit(suffix))}
    if len(set(units.values())) > 1 and suffixes.isin(list(units)).mean() > 0.5:
        found = first_few(sorted(set(units.values())))
        raise UsageError(f"column {column.name!r} mixes units ({found}); convert them to one")
    for suffix, unit in units.items():
        carries = (suffixes == suffix).reindex(texts.index, fill_value=False)
        # A letter after the odd reading is a flag, and another unit than the header's is a clash.
        is_usual = carries.sum() > len(suffixes) / 2 or len(suffix) > 1 or suffix in "%°"
        if is_usual and (column.unit or unit).lower() == unit.lower():
            column.unit = column.unit or unit.replace("°c", "°C").replace("°f", "°F")
            texts = texts.mask(carries, texts.str.removesuffix(suffix).str.strip())
    return texts


def _fits(texts: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Which texts are numbers with a decimal point, and which with a comma. Many are both."""
    return texts.str.fullmatch(WITH_POINT), texts.str.fullmatch(WITH_COMMA)


def _proven_marks(point: pd.Series, comma: pd.Series) -> set[str]:
    """The decimal marks of those texts that can be read in only one way."""
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}


def _read(
    column: Column,
    texts: pd.Series,
    fits: tuple[pd.Series, pd.Series],
    file_marks: set[str],
    table: Columns,
    options: Options,
    report: Report,
) -> np.ndarray | None:
    point, comma = fits
    numeric = point | comma
    words = ~numeric & ~_is_missing(column, options)
    prose = words & ~texts.str.fullmatch(r"[<>≤≥]=? ?[\d.,]+")  # limits are readings of a kind
    is_text = (
        prose.sum() > numeric.sum() and column.spread(prose).sum() > column.spread(numeric).sum()
    )
    if is_text and not (pollutant(column.name) or (quantity(column.name) and numeric.any())):
        return None

    doubtful = texts.str.fullmatch(AMBIGUOUS)
    marks = {options.decimal} if options.decimal else _proven_marks(point, comma)
    if not marks and doubtful.any():
        marks = _likely_marks(texts, doubtful, file_marks, table.separator)
    if doubtful.any() and len(marks) != 1:
        raise UsageError(
            f"{table.quote(column, column.spread(doubtful))} could have a decimal or a thousands "
            "mark; set decimal (--decimal) to '.' or ','"
        )
    decimal_comma = comma & (~point | (doubtful & (marks == {","})))
    if decimal_comma.any():
        report.note("numbers have decimal commas")
        texts = texts.mask(decimal_comma, texts.str.replace(".", "").str.replace(",", "."))
    values = pc.cast(pa.array(texts.str.replace(",", "").where(numeric)), pa.float64())
    return _finish(column, values.to_pandas(), words, table, report)


def _likely_marks(
    texts: pd.Series, doubtful: pd.Series, file_marks: set[str], separator: str
) -> set[str]:
    """The decimal mark of a column that does not show it, going by the rest of the file."""
    used = set(texts[doubtful].str[-4])
    marks = file_marks or ({"."} if used == {"."} and separator != ";" else set())
    # Beside 987, "1,056" is no small fraction, whatever the other columns say.
    return (
        set()
        if marks == used and texts.str.fullmatch(r"\d{3}").any() and separator != ","
        else marks
    )


def _is_missing(column: Column, options: Options) -> pd.Series:
    given = [marker.lower() for marker in options.missing]
    return column.folded.str.fullmatch(_MISSING) | column.folded.isin(given)


def _finish(
    column: Column, values: pd.Series, words: pd.Series, table: Columns, report: Report
) -> np.ndarray:
    if words.any():
        rows = column.spread(words)
        examples = first_few([repr(text[:30]) for text in column.texts[words].head(4)])
        report.warn(
            f"took {rows.sum()} cells of {column.name!r} that are not numbers as missing: "
            f"{examples} (first in {table.where(rows)})"
        )
    return column.spread(values.to_numpy(dtype=float))
