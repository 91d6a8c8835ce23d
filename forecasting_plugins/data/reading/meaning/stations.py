"""The station of each row, from the columns that tell stations apart."""

import numpy as np
import pandas as pd

from forecasting_plugins.data.names import find_column, stem
from forecasting_plugins.data.reading.columns import Column, Columns, Source, with_role
from forecasting_plugins.data.reading.options import Options, Report
from forecasting_plugins.data.reading.repeats import distinct_rows, row_ids, shared
from forecasting_plugins.data.reading.roles import role
from metaheur.errors import UsageError

_NO_NAME = "(no name)"
_TIME_OF_DAY = r"\d\d?[:h]\d\d.*|[ap]\.?m\.?"


def chosen_columns(table: Columns, options: Options) -> list[Column]:
    """The columns that the `station` option names; none if it is the station's own name."""
    by_name = {column.name: column for column in table.all}
    try:
        return [by_name[find_column(by_name, name)] for name in options.station]
    except UsageError:
        return []


def station_columns(labels: list[Column], slots: np.ndarray) -> list[Column]:
    """The columns, of those without readings, that name a row's station.

    The best-named one comes first. Others join it only if they separate rows that would
    otherwise share a slot (a file, time and variable).
    """
    # A label that is new in every row, such as a record number, would separate anything.
    labels = [c for c in labels if not c.is_empty and len(c.texts) < max(len(slots), 2)]
    named, monitors = with_role(labels, "station"), with_role(labels, "monitor")
    if monitors:  # a monitor's number counts within its site's code
        named.sort(key=lambda column: role(column.name)[1] != 1)
    chosen = named[:1] + monitors
    if named and stem(named[0].name) in ("sitenum", "sitenumber"):  # counts within its county
        chosen[:0] = [c for c in labels if stem(c.name) in ("statecode", "countycode")]

    def repeats(columns: list[Column]) -> int:
        ids = row_ids(*(column.categories() for column in columns), slots)
        repeated = ids[shared(ids)]
        return len(repeated) - len(pd.unique(repeated))

    left = repeats(chosen)
    spare = [
        c
        for c in named + labels
        if c.role in ("station", "other", "counter", None) and not c.mostly(_TIME_OF_DAY)
    ]
    while left:
        spare = [c for c in spare if c not in chosen and len(c.texts) <= len(slots) / 2]
        after = {column: repeats([*chosen, column]) for column in spare}
        useful = [
            column
            for column, count in after.items()
            if count < left
            and (column.role == "station" or (left > len(slots) / 10 and count <= left / 2))
        ]
        if not useful:
            break
        best = min(useful, key=lambda column: (after[column], column.role is not None))
        chosen.insert(len(chosen) - len(monitors), best)
        left = after[best]
    return chosen


def row_stations(
    columns: list[Column],
    measured: list[pd.Categorical],
    table: Columns,
    options: Options,
    report: Report,
) -> tuple[pd.Categorical, dict[str, Source]]:
    """Each row's station, and the sources for which that is a mark until they are named."""
    if columns:
        return _joined_names(columns, table, report), {}
    given = ", ".join(options.station)
    if given:
        if _names_several(measured, table):
            raise UsageError(
                f"station (--station) names a column, and {table.label} has none named {given!r}; "
                "to work on one of its stations, use stations (--only)"
            )
        report.note(f"all rows are of station {given!r}, as no column has that name")
    marks = {
        s: given or " ".join(s.station.split()) or f"{s.path} {s.title}" for s in table.sources
    }
    unnamed = {mark: s for s, mark in marks.items() if not given and not s.station}
    return pd.Categorical([marks[source] for source in table.sources]).take(table.origin), unnamed


def _names_several(measured: list[pd.Categorical], table: Columns) -> bool:
    """Whether the files name several stations. A sampling point for each variable is but one."""
    if titles := {source.station for source in table.sources} - {""}:
        return len(titles) > 1
    for column in with_role(table.all, "station")[:1]:
        pairs = distinct_rows(column.categories(), *measured)[0]
        if not measured or len(pairs) > len(measured[0].categories):
            return len(set(column.texts) - {""}) > 1
    return False


def _joined_names(columns: list[Column], table: Columns, report: Report) -> pd.Categorical:
    """The text of the station columns, joined by hyphens."""
    report.note(f"stations are from {' + '.join(repr(column.name) for column in columns)}")
    parts = [_names(column, table, report) for column in columns]
    if len(parts) == 1:
        return parts[0]
    firsts, codes = distinct_rows(*parts)
    return pd.Categorical(["-".join(part[row] for part in parts) for row in firsts]).take(codes)


def _names(column: Column, table: Columns, report: Report) -> pd.Categorical:
    texts = column.texts.str.normalize("NFC").str.replace(r"\s+", " ", regex=True)
    texts = texts.str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    # "Dongsi" and "DONGSI" are one place, spelt as it most often is.
    plain = texts.str.normalize("NFKC").str.casefold().str.rstrip(".").str.replace("’", "'")
    commonest_first = np.argsort(-np.bincount(column.spread(texts.index)), kind="stable")
    spelt = texts[commonest_first].groupby(plain).transform("first").sort_index()
    if (spelt != texts).any():
        other = (spelt != texts).idxmax()
        report.warn(f"took station {texts[other]!r} for {spelt[other]!r}, and likewise any others")
    names = pd.Series(column.categories(spelt.where(spelt != "")))
    blank = names.isna().to_numpy()
    if blank.any():
        if len(names.cat.categories) == 1:
            names = names.ffill().bfill()
        elif blank.mean() >= 0.5 and not blank[0]:  # merged cells
            names = names.ffill()
        else:
            report.warn(f"{table.where(blank)} and other rows with no station went to {_NO_NAME!r}")
            names = names.cat.add_categories(_NO_NAME).fillna(_NO_NAME)
    return names.array
