"""From a file to sheets of cells, with no view yet on what the cells mean."""

import codecs
import datetime
import io
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import chardet
import pandas as pd
import pyarrow as pa
import python_calamine

from forecasting_plugins.data import limits
from forecasting_plugins.data.reading.layout.delimited import split_text
from forecasting_plugins.data.reading.options import Options, Report
from forecasting_plugins.data.reading.spelling import AMBIGUOUS
from metaheur.errors import UsageError, unknown

_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("gb18030", "cp1252"),
]
_CHUNK = 2**22


@dataclass
class Sheet:
    """A row of text for each line, with null for an empty cell. Parquet's keep their type."""

    path: Path
    cells: pa.Table
    name: str = ""
    separator: str = ""
    header: list[str] | None = None  # where the format itself names the columns
    ragged: list[int] = field(default_factory=list)  # lines with an unusual number of cells
    ends_mid_line: bool = False

    @property
    def label(self) -> str:
        return f"{self.path.name}, sheet {self.name}" if self.name else self.path.name


def read_sheets(path: Path, options: Options, report: Report) -> list[Sheet]:
    """The sheets of a workbook, or the one sheet of a text or Parquet file."""
    try:
        data = _read_bytes(path)
        if data.startswith(b"PAR1"):
            return [_parquet(path, data)]
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _workbook(path, data, options.sheet)
        data = _as_utf8(path, data, options.encoding, report)
        cells, separator, ragged = split_text(path.name, data)
        is_open = not data.endswith((b"\n", b"\r"))
        return [Sheet(path, cells, separator=separator, ragged=ragged, ends_mid_line=is_open)]
    except MemoryError:  # Arrow's own is also an ArrowException, and the file is not at fault
        raise
    except (OSError, zipfile.BadZipFile, pa.ArrowException, python_calamine.CalamineError) as error:
        reason = str(error).splitlines()[0][:200]
        raise UsageError(
            f"cannot read {path} ({reason}); give an intact CSV, TSV, Excel or Parquet file"
        ) from error


def _read_bytes(path: Path) -> bytes:
    compression = {".gz": "gzip", ".bz2": "bz2"}.get(path.suffix.lower())
    if not compression:
        return path.read_bytes()
    data = io.BytesIO()
    with pa.input_stream(path, compression) as stream:
        while data.write(stream.read(_CHUNK)):
            limits.check(f"{path.name}, unpacked,", data.tell(), limits.MAX_BYTES, "bytes")
    return data.getvalue()


def _as_utf8(path: Path, data: bytes, given: str | None, report: Report) -> bytes:
    search = {"include_encodings": _ENCODINGS, "max_bytes": len(data) + 1, "compat_names": False}
    encoding = given or chardet.detect(data, **search)["encoding"]  # type: ignore[arg-type]
    if not given and encoding in ("ascii", "utf-8", "utf-8-sig"):
        return data.removeprefix(codecs.BOM_UTF8)
    try:
        text = data.decode(encoding or "ascii")
    except UnicodeError:
        wrong = f"not {given} text" if given else "not text that we know"
        raise UsageError(f"{path.name} is {wrong}; set encoding (--encoding)") from None
    if not given:
        report.note(f"text was read as {encoding}; if names are garbled, set --encoding")
    return text.removeprefix("\ufeff").encode()


def _parquet(path: Path, data: bytes) -> Sheet:
    from pyarrow import parquet  # slow to import

    size = parquet.read_metadata(pa.BufferReader(data))
    limits.check(path.name, size.num_columns, limits.MAX_COLUMNS, "columns")
    limits.check(path.name, size.num_rows * size.num_columns, limits.MAX_VALUES, "values")
    frame = pd.read_parquet(pa.BufferReader(data))
    is_labelled = any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex)
    if is_labelled and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    columns = [c.astype("str") if c.dtype.kind == "O" else c for _, c in frame.items()]
    header = [str(name) for name in frame.columns]
    return Sheet(path, pa.table(columns, names=header), header=header)


def _workbook(path: Path, data: bytes, wanted: str | None) -> list[Sheet]:
    if data.startswith(b"PK"):
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if not any(member.filename.endswith(".xml") for member in members):
            raise UsageError(f"{path.name} is an archive; unpack it, and name the files in it")
        size = sum(member.file_size for member in members)
        limits.check(f"{path.name}, unpacked,", size, limits.MAX_WORKBOOK_BYTES, "bytes")
    book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    if wanted not in (None, *book.sheet_names):
        raise unknown(f"sheet of {path.name}", wanted, book.sheet_names)
    sheets = []
    for name in [wanted] if wanted else book.sheet_names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        rows = sheet.to_python(skip_empty_area=False, empty_as_none=True)
        columns = {
            str(place): pa.array([c if c is None else _cell_text(c) for c in cells], pa.string())
            for place, cells in enumerate(zip(*rows, strict=True))
        }
        sheets.append(Sheet(path, pa.table(columns), name))
    return sheets


def _cell_text(cell: object) -> str | None:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A true number must not be mistaken for text with a thousands point.
        return text + "e0" if text[-4:-3] == "." and re.fullmatch(AMBIGUOUS, text) else text
    if isinstance(cell, datetime.datetime) and cell.year <= 1900:  # 24:00 in a column of times
        cell = datetime.timedelta(days=cell.year - 1899, hours=cell.hour, minutes=cell.minute)
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(cell) or None
