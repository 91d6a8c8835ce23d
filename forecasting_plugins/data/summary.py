"""Facts about a regular table: coverage, gaps, correlations and seasons."""

import numpy as np
import pandas as pd

from forecasting_plugins.data.grid import variables
from forecasting_plugins.data.names import quantity

SEASONS = ("Dec-Feb", "Mar-May", "Jun-Aug", "Sep-Nov")
MOST_RANKED_ROWS = 50_000  # ranking each pair afresh is slow; a sample errs by about 0.005


def stations(table: pd.DataFrame) -> pd.DataFrame:
    """Each station's span, and the share of its values that are missing."""
    groups = table.groupby("station")
    facts = groups["time"].agg(first="min", last="max", rows="size")
    facts["missing"] = 1 - groups[variables(table)].count().mean(axis=1) / facts["rows"]
    return facts


def readings(table: pd.DataFrame) -> pd.DataFrame:
    """Each variable's unit, count and range, and its gaps; the longest is in time steps."""
    first_rows = (table["station"] != table["station"].shift()).to_numpy()
    rows = {}
    for name in variables(table):
        values = table[name]
        starts, lengths = _gaps(values.isna().to_numpy(), first_rows)
        rows[name] = {
            "unit": table.attrs.get("units", {}).get(name, ""),
            "valid": values.count(),
            "missing": values.isna().mean(),
            **values.agg(["min", "mean", "max"]),
            "gaps": len(starts),
            "longest": lengths.max(initial=0),
            "from": table["time"].iloc[starts[np.argmax(lengths)]] if len(starts) else pd.NaT,
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def varying(table: pd.DataFrame) -> list[str]:
    """The variables that can be correlated."""
    return [name for name in linear(table) if table[name].min() < table[name].max()]


def correlations(table: pd.DataFrame, target: str | None = None) -> dict[str, pd.DataFrame]:
    """Pearson's and Spearman's coefficients over all stations: of all pairs, or with `target`."""
    values = table[varying(table)]
    sample = values.sample(min(len(values), MOST_RANKED_ROWS), random_state=0)
    found = {}
    for title, rows in {"Pearson": values, "Spearman": sample}.items():
        if target is None:
            found[title] = rows.corr(title.lower())
        else:
            pairs = {name: rows[[target, name]].corr(title.lower()).iloc[0, 1] for name in rows}
            found[title] = pd.DataFrame({target: pairs})
    return found


def seasons(table: pd.DataFrame) -> pd.DataFrame:
    """Each variable's mean in each season that has rows."""
    means = table[linear(table)].groupby(table["time"].dt.month % 12 // 3).mean()
    return means.rename(index=dict(enumerate(SEASONS))).rename_axis(None).T


def linear(table: pd.DataFrame) -> list[str]:
    """The variables with readings that can be averaged, which directions cannot."""
    names = variables(table)
    return [n for n in names if quantity(n) != "wind direction" and table[n].notna().any()]


def _gaps(missing: np.ndarray, first_rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row and the length of each run of missing values within a station."""
    begins = missing & (first_rows | ~np.roll(missing, 1))
    ends = missing & np.roll(first_rows | ~missing, -1)
    starts = np.flatnonzero(begins)
    return starts, np.flatnonzero(ends) - starts + 1
