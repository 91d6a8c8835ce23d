"""Name the stations of files that name none, and tell a station's pieces from its neighbours."""

import itertools
import os
import re

import numpy as np
import pandas as pd

from forecasting_plugins.data.grid import variables
from forecasting_plugins.data.reading.columns import Source
from forecasting_plugins.data.reading.options import Report
from forecasting_plugins.data.reading.repeats import conflicting, row_ids, shared
from forecasting_plugins.data.words import first_few

_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_PERIOD = re.compile(
    r"(?<!\d)(?:19|20)\d\d(?:[-_.年]?[01]\d(?:[-_.月]?[0-3]\d)?)?[年月日]?(?!\d)"
    rf"|(?<![a-z])(?:{_MONTH}|q[1-4]|(?:part|page|sheet)[-_ ]?\d+)(?![a-z])|\(\d+\)",
    re.IGNORECASE,
)
_LONGEST_BREAK = pd.Timedelta(days=2)


def name_sources(table: pd.DataFrame, sources: dict[str, Source], report: Report) -> dict[str, str]:
    """A station for each of `sources`, whose keys stand in the table's "station" column.

    Sources that continue or complete one another are one station. Otherwise they take the
    shortest names, from their titles, files and folders, under which no readings clash.
    """
    namings = [
        {mark: _names(source)[level] for mark, source in sources.items()} for level in range(4)
    ]
    chosen = namings[0]
    if len(sources) > 1:
        table = table[table["station"].isin(list(sources))]
        if len(set(chosen.values())) > 1 and _are_pieces(table):
            names = sorted(chosen.values())
            prefix = os.path.commonprefix(names).strip("-_. ")  # noqa: RUF071 (names, not paths)
            namings.insert(0, dict.fromkeys(sources, prefix if len(prefix) > 2 else names[0]))
        chosen = next((naming for naming in namings if not _clash(table, naming)), namings[-1])
    stations = sorted(set(chosen.values()))
    if len(stations) < len(sources):
        labels = first_few(list(dict.fromkeys(source.label for source in sources.values())), 3)
        report.note(f"joined {len(sources)} pieces ({labels}) into station {first_few(stations)}")
    else:
        report.note("stations are named after their file, sheet or heading")
    return chosen


def renamed(stations: pd.Series, names: dict[str, str]) -> pd.Categorical:
    """Unlike `map`, this keeps to categories where several take one name."""
    categories = [names.get(station, station) for station in stations.cat.categories]
    return pd.Categorical(categories).take(stations.cat.codes)


def _names(source: Source) -> list[str]:
    """Ever fuller names for a source."""
    file = re.sub(r"(?i)\.(csv|tsv|txt)$", "", source.path.stem)
    title, folder = " ".join(source.title.split()), source.path.resolve().parent.name
    short_file, short_title = (_PERIOD.sub("", text).strip("-_. ") for text in (file, title))
    return [
        short_title or short_file or "station",
        title or file,
        " ".join(filter(None, [short_file, short_title] if title else [folder, short_file])),
        " ".join(filter(None, [folder, source.path.name, title])),
    ]


def _are_pieces(table: pd.DataFrame) -> bool:
    """Whether sources either follow one another in time or hold different variables."""
    groups = table.groupby("station", observed=True)
    spans = groups["time"].agg(["min", "max"])
    held = groups[variables(table)].count() > 0
    if (held.sum() <= 1).all():
        return bool(spans["min"].max() <= spans["max"].min())
    if spans.duplicated().any():
        return False
    spans = spans.sort_values("min")
    return all(
        later[0] - earlier[1] <= _LONGEST_BREAK
        for earlier, later in itertools.pairwise(
            zip(spans["min"], spans["max"].cummax(), strict=True)
        )
    )


def _clash(table: pd.DataFrame, naming: dict[str, str]) -> bool:
    """Whether sources of one name disagree at most of the times that they share."""
    table = table.drop_duplicates(["station", "time"])
    ids = row_ids(renamed(table["station"], naming), table["time"])
    disagreements = np.count_nonzero(conflicting(ids, table[variables(table)]))
    return bool(disagreements > np.count_nonzero(shared(ids)) / 2)
