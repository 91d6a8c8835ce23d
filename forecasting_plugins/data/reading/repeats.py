"""Rows that share a station and a time."""

import numpy as np
import pandas as pd

from forecasting_plugins.data.reading.options import Report


def row_ids(*keys: np.ndarray | pd.Categorical | pd.Series) -> np.ndarray:
    """A number for each row, the same for rows that agree in every key.

    A key holds categories, whole numbers or times.
    """
    ids, size = np.zeros(len(keys[0]), np.int64), 1
    for key in keys:
        is_categorical = isinstance(key.dtype, pd.CategoricalDtype)
        codes = np.asarray(pd.Categorical(key).codes if is_categorical else key).astype(np.int64)
        if codes.min() == codes.max():
            continue
        codes -= codes.min()
        if size * (int(codes.max()) + 1) >= 2**62:  # hashing is slow, so only where we must
            ids, codes, size = pd.factorize(ids)[0], pd.factorize(codes)[0], len(ids)
        count = int(codes.max()) + 1
        ids *= count
        ids += codes
        size *= count
    return ids


def distinct_rows(*keys: np.ndarray | pd.Categorical | pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The first row with each combination of keys, and each row's place among those."""
    codes = pd.factorize(row_ids(*keys))[0]  # which count up as they first appear
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1)), codes


def shared(ids: np.ndarray) -> np.ndarray:
    """Which rows have the same id as another."""
    ordered = ids if np.all(ids[1:] >= ids[:-1]) else np.sort(ids)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    return pd.Index(ids).isin(repeated) if len(repeated) else np.zeros(len(ids), bool)


def conflicting(ids: np.ndarray, values: pd.DataFrame) -> np.ndarray:
    """Which rows share their id with a row that gives another reading of the same variable."""
    rows = shared(ids)
    if rows.any():
        groups = values[rows].groupby(ids[rows], sort=False)
        rows[rows.copy()] = (groups.transform("max") > groups.transform("min")).any(axis=1)
    return rows


def settle(table: pd.DataFrame, keys: list[str], report: Report) -> pd.DataFrame:
    """One row for each key. Where repeats disagree, the last reading of each variable stands."""
    ids = row_ids(*(table[key] for key in keys))
    rows = shared(ids)
    if not rows.any():
        return table
    values = table.drop(columns=keys)
    clashes = conflicting(ids, values)
    # Rows that only complete one another, as from a file for each pollutant, are no repeats.
    twice = values[rows].notna().groupby(ids[rows], sort=False).transform("sum").gt(1).any(axis=1)
    copies = np.zeros_like(rows)
    copies[rows] = twice.to_numpy() & ~clashes[rows]
    for mask, rule in (
        (copies, "are repeated with the same readings, and were kept once"),
        (clashes, "are repeated with different readings, and the last reading was kept"),
    ):
        if mask.any():
            first = table.iloc[np.argmax(mask)]
            is_clock_change = mask is clashes and _at_clock_change(table["time"][mask])
            hint = "; if clocks went back, set timezone (--timezone)" if is_clock_change else ""
            report.warn(
                f"{len(np.unique(ids[mask]))} times {rule}, as {first['time']} "
                f"at {first['station']!r}{hint}"
            )
    merged = table[rows].groupby(ids[rows], sort=False).last()
    return pd.concat([table[~rows], merged], ignore_index=True)


def _at_clock_change(times: pd.Series) -> bool:
    return bool(((times.dt.day_of_week == 6) & times.dt.hour.between(1, 3)).any())
