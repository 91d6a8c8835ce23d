"""A tidy table, and its forms as text, CSV and LaTeX. Users' names stay text in each."""

import csv
import io
import math
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from metaheur import files
from metaheur.cells import inert
from metaheur.errors import require
from metaheur.page import short

LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "*": "{*}", "-": "-{}"}  # which would join the row's end, or make a dash
)


class Table:
    """A sequence of rows, each a dict. A value that does not apply is None."""

    def __init__(self, columns: list[str]) -> None:
        self.columns = columns
        self.rows: list[dict[str, Any]] = []

    def add(self, *values: Any) -> None:
        plain = [value.item() if isinstance(value, np.generic) else value for value in values]
        plain = [None if isinstance(v, float) and math.isnan(v) else v for v in plain]
        self.rows.append(dict(zip(self.columns, plain, strict=True)))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> dict[str, Any]:
        return self.rows[index]

    def select(self, *columns: str) -> "Table":
        """A table of those columns alone."""
        table = Table(list(columns))
        table.rows = [{column: row[column] for column in columns} for row in self]
        return table

    def is_text(self, column: str) -> bool:
        return any(isinstance(row[column], str) for row in self)

    def __repr__(self) -> str:
        columns = []
        for column in self.columns:
            cells = [column, *(show(row[column]) for row in self)]
            align, width = str.ljust if self.is_text(column) else str.rjust, max(map(len, cells))
            columns.append([align(cell, width) for cell in cells])
        return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))

    def to_frame(self) -> Any:
        """As a pandas DataFrame."""
        return require("pandas").DataFrame(self.rows, columns=self.columns)

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """With every digit. A name that a spreadsheet would run gets an apostrophe in front."""
        buffer = io.StringIO()
        writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(self.columns)
        writer.writerows([inert(value) for value in row.values()] for row in self)
        text = buffer.getvalue()
        # Excel takes a file for UTF-8 only if it begins with a mark.
        with files.output(path) as stream:
            stream.write(text.encode("ascii" if text.isascii() else "utf-8-sig"))

    def to_latex(self) -> str:
        """A table that can run over several pages."""
        aligns = "".join("l" if self.is_text(column) else "r" for column in self.columns)
        head, *body = (
            " & ".join(map(_latex, values)) + r" \\"
            for values in (self.columns, *(row.values() for row in self))
        )
        lines = [r"% Needs \usepackage{booktabs,longtable}", r"{\footnotesize\tabcolsep=4pt"]
        lines += [rf"\begin{{longtable}}{{{aligns}}}"]
        lines += [r"\toprule", head, r"\midrule", r"\endhead", *body, r"\bottomrule"]
        return "\n".join([*lines, r"\end{longtable}}", ""])


def show(value: Any) -> str:
    """A cell for people to read."""
    if isinstance(value, float):
        return short(value, 4)
    return "" if value is None else str(value)


def _latex(value: Any) -> str:
    if value is None or isinstance(value, str):
        return show(value).translate(LATEX)
    mantissa, _, exponent = show(value).replace("inf", r"\infty").partition("e")
    return rf"${mantissa} \times 10^{{{exponent}}}$" if exponent else f"${mantissa}$"
