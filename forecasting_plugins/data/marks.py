"""Telling filled values from observations.

Beside a filled variable stands a column such as "filled PM2.5", with 1 where the value was filled.
Unlike `attrs["repaired"]`, which holds each variable's method, it survives saving and merging.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from forecasting_plugins.data.names import key


def mark_of(name: str) -> str:
    return f"filled {name}"


def marks(table: pd.DataFrame) -> dict[str, str]:
    """The variable that each column of marks speaks of."""
    subjects = {key(mark_of(name)): name for name in table.columns}
    return {
        mark: subjects[key(mark)]
        for mark, column in table.items()
        if key(mark) in subjects and column.dtype.kind in "biuf"
        if column.dropna().between(0, 1).all()  # fractions come of averaging marks
    }


def fill_in(table: pd.DataFrame, name: str, values: np.ndarray, method: str) -> None:
    """Put `values` into the gaps of a variable and mark them, in place."""
    is_new = table[name].isna().to_numpy() & ~np.isnan(values)
    table[name] = np.where(is_new, values, table[name])
    table[mark_of(name)] = (is_new | (table.get(mark_of(name), 0) > 0)).astype("int8")
    table.attrs["repaired"] = table.attrs.get("repaired", {}) | {name: method}


def observations(table: pd.DataFrame, warn: Callable[[str], None] | None = None) -> pd.DataFrame:
    """The table without its marks, and with gaps again where they stood."""
    found = marks(table)
    if not found:
        return table
    result = table.drop(columns=list(found))
    if all(name in found.values() for name in table.attrs.get("repaired", ()) if name in table):
        result.attrs.pop("repaired", None)
    counts: dict[str, str] = {}
    for mark, name in found.items():
        is_filled = (table[mark] > 0).to_numpy(dtype=bool, na_value=False)
        result[name] = result[name].mask(is_filled)
        counts |= {mark: f"{name} ({is_filled.sum()})"} if is_filled.any() else {}
    if warn and counts:
        warn(
            f"took the values marked as filled as missing in {', '.join(counts.values())}; to use "
            f"them as readings, delete their marks, such as the column {next(iter(counts))!r}"
        )
    return result
