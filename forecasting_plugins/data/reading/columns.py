"""The columns under one header, gathered from all the files that share it."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from forecasting_plugins.data.names import key
from forecasting_plugins.data.reading.roles import DOUBTFUL, date_part, role
from forecasting_plugins.data.reading.spelling import fold, fold_all


@dataclass(frozen=True)
class Source:
    """Where a block of rows came from."""

    path: Path
    label: str  # the file and sheet, for messages
    title: str = ""  # a heading or sheet name, which may be a station's
    station: str = ""  # a station that the file names outright


@dataclass
class Block:
    """Rows of cells under one header."""

    source: Source
    header: list[str]
    units: list[str | None]
    cells: list[pa.ChunkedArray]  # for each name
    lines: np.ndarray
    separator: str

    @property
    def form(self) -> tuple[object, ...]:
        """The same for blocks that can be read as one."""
        return *self.header, *self.units, *(cells.type for cells in self.cells), self.separator


@dataclass(eq=False)
class Column:
    """A named column. Cells repeat a lot, so each distinct text is interpreted once."""

    name: str
    cells: pa.ChunkedArray
    unit: str | None = None

    @cached_property
    def role(self) -> str | None:
        kind = role(self.name)[0]
        if kind in ("time", "part") and key(self.name) in DOUBTFUL:
            return kind if self.folded.str.fullmatch(DOUBTFUL[key(self.name)]).all() else None
        return kind

    @property
    def date_part(self) -> str | None:
        return date_part(self.name) if self.role == "part" else None

    @cached_property
    def _distinct(self) -> tuple[np.ndarray, pa.Array]:
        """Each row's number among the distinct cells, and those cells."""
        chunks = pc.dictionary_encode(self.cells, null_encoding="encode").chunks
        return np.concatenate([chunk.indices for chunk in chunks]), chunks[-1].dictionary

    @cached_property
    def texts(self) -> pd.Series:
        """The distinct cells without padding; an empty one is ""."""
        cells = self._distinct[1].to_pandas()
        texts = cells.astype("str").fillna("").str.strip().str.strip("\0")
        return texts.str.removesuffix(".0") if cells.dtype.kind == "f" else texts

    @cached_property
    def folded(self) -> pd.Series:
        """`texts` as the patterns expect them."""
        return fold_all(pa.array(self.texts)).to_pandas()

    @cached_property
    def _sample(self) -> list[str]:
        """Filled cells from all along the column, folded."""
        cells = [self.cells[k] for k in range(0, len(self.cells), max(1, len(self.cells) // 50))]
        if sum(cell.is_valid for cell in cells) < 10:  # a sparse column
            cells = self.cells.drop_null()[:50]
        return [fold(str(cell)) for cell in cells if cell.is_valid]

    @property
    def is_empty(self) -> bool:
        return not any(self._sample) and not (self.texts != "").any()

    def spread(self, per_text: pd.Series | pd.Index | np.ndarray) -> np.ndarray:
        """One value for each row, from one for each of `texts`."""
        return np.asarray(per_text).take(self._distinct[0])

    def categories(self, per_text: pd.Series | None = None) -> pd.Categorical:
        """Each row's text, or what `per_text` makes of it."""
        codes, labels = (self.texts if per_text is None else per_text).factorize()
        return pd.Categorical.from_codes(self.spread(codes), labels, validate=False)

    def mostly(self, pattern: str) -> bool:
        """Whether most filled cells match, going by a sample."""
        return (
            sum(map(bool, map(re.compile(pattern).fullmatch, self._sample))) > len(self._sample) / 2
        )


class Columns:
    """Blocks with the same header, end to end, so that all of them settle what is ambiguous."""

    def __init__(self, blocks: list[Block]) -> None:
        first = blocks[0]
        self.sources = [block.source for block in blocks]
        self.separator = first.separator
        self.label = first.source.label
        self.origin = np.repeat(np.arange(len(blocks)), [len(block.lines) for block in blocks])
        self._lines = [block.lines for block in blocks]
        self.all = [
            Column(name, pa.chunked_array([c for b in blocks for c in b.cells[k].chunks]), unit)
            for k, (name, unit) in enumerate(zip(first.header, first.units, strict=True))
        ]

    def where(self, rows: np.ndarray) -> str:
        """The file and line of the first row in a mask."""
        row = int(np.argmax(rows))
        return f"{self.sources[self.origin[row]].label}, line {np.concatenate(self._lines)[row]}"

    def quote(self, column: Column, rows: np.ndarray) -> str:
        """The place and text of the first cell in a mask, to begin a message."""
        text = column.spread(column.texts)[np.argmax(rows)]
        return f"{self.where(rows)}: {text[:60]!r} in column {column.name!r}"


def with_role(columns: list[Column], kind: str) -> list[Column]:
    """The columns of one role, the best choice first."""
    return sorted((c for c in columns if c.role == kind), key=lambda column: role(column.name)[1])
