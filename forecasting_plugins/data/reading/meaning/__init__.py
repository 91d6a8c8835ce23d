"""The second stage: from columns of text to a station, a time and readings for each row.

`times` (with `stamps`, `dates` and `clocks`) goes first. Of the columns that it leaves, `numbers`
(with `compass`) takes the readings, and `stations` and `long` look among the rest for the station
and the variable. `flags` and `sentinels` blank what is no reading.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecasting_plugins.data import limits
from forecasting_plugins.data.marks import observations
from forecasting_plugins.data.names import key
from forecasting_plugins.data.reading.columns import Column, Columns, Source, with_role
from forecasting_plugins.data.reading.meaning import long, stations
from forecasting_plugins.data.reading.meaning.flags import apply_flags
from forecasting_plugins.data.reading.meaning.numbers import read_numbers
from forecasting_plugins.data.reading.meaning.sentinels import blank_sentinels
from forecasting_plugins.data.reading.meaning.times import (
    offsets_by_station,
    read_times,
    timestamps,
)
from forecasting_plugins.data.reading.options import Options, Report
from forecasting_plugins.data.reading.repeats import conflicting, row_ids
from forecasting_plugins.data.units import split_unit
from forecasting_plugins.data.words import first_few
from metaheur.errors import UsageError


@dataclass
class Part:
    """The readings under one header: "station", "time" and a column for each variable."""

    label: str
    frame: pd.DataFrame
    units: dict[str, str]
    unnamed: dict[str, Source]  # the marks that stand in for stations yet to be named
    is_utc: bool
    hour_ending: bool
    averaged: bool  # the file calls its readings means
    offsets: dict[str, float]  # hours by which each station's standard time is ahead of "time"


def interpret(table: Columns, options: Options, report: Report) -> Part:
    times, spoken_for = read_times(table, options, report)
    chosen = stations.chosen_columns(table, options)
    rest = [column for column in table.all if column not in spoken_for + chosen]
    readings = read_numbers(
        [c for c in rest if _may_hold_readings(c, table)], table, options, report
    )
    labels = [column for column in rest if column not in readings]
    variable = long.variable_column(labels, list(readings))
    if variable and (values := with_role(list(readings), "value")):
        readings = {values[0]: readings[values[0]]}
    if not readings:
        raise UsageError(f"{table.label} has no column of numbers besides its times and labels")
    row_units = apply_flags(readings, table, variable is not None, report)

    measured = [long.variable_names(variable, table)] if variable else []
    slots = row_ids(table.origin, *measured, times.millis)
    if not options.station:
        chosen = stations.station_columns([c for c in labels if c is not variable], slots)
    station, unnamed = stations.row_stations(chosen, measured, table, options, report)
    sheets = pd.Categorical([f"{s.path} {s.label}" for s in table.sources]).codes[table.origin]
    series = row_ids(sheets, station, *measured)
    keys = pd.DataFrame(
        {"station": station, "time": timestamps(times, series, table, options)}, copy=False
    )
    _check_conflicts(row_ids(series, keys["time"]), readings, keys, table, options)

    ignored = [c for c in rest if c not in readings and c not in [*chosen, variable] and c.name]
    if ignored := [c for c in ignored if c.role not in ("status", "unit")]:
        report.note(f"not variables: {first_few([repr(column.name) for column in ignored], 20)}")
    offsets = offsets_by_station(times, keys, options)
    if not variable:
        frame, units = _wide(keys, readings, row_units, table, report)
    else:
        report.note(f"each row is a reading of the variable in {variable.name!r}")
        is_by_station = len(readings) > 1 and not chosen and not options.station
        stated = next(iter(row_units.values()), None)
        frame, units = long.widen(keys, measured[0], readings, stated, is_by_station, report)
        if is_by_station:
            unnamed, offsets = {}, dict.fromkeys((c.name for c in readings), min(offsets.values()))
    frame = observations(frame, report.warn)
    blank_sentinels(frame, units, options.missing, report)
    is_utc = bool(np.all(times.is_utc)) or options.timezone is not None
    averaged = bool(variable) and all(re.search("mean|average|avg", key(c.name)) for c in readings)
    return Part(table.label, frame, units, unnamed, is_utc, times.hour_ending, averaged, offsets)


def _may_hold_readings(column: Column, table: Columns) -> bool:
    """Under a name like "No" or "index", or under none, it depends on the cells."""
    if column.role == "unit":  # as in "units sold"
        return column.mostly(r"[\d.,]+")
    if column.role != "counter":
        return column.role in (None, "value")
    may_be_gas = key(column.name) == "no" and column.name.rstrip(".") != "No"
    if not column.folded.str.fullmatch(r"\d+(?:\.0*)?").all():
        return bool(key(column.name)) or not column.is_empty
    if not may_be_gas and (key(column.name) or column is table.all[0]):
        return False
    numbers = column.spread(column.folded.astype(float))
    return bool(np.count_nonzero(np.abs(np.diff(numbers)) == 1) < 0.9 * (len(numbers) - 1))


def _check_conflicts(
    ids: np.ndarray,
    readings: dict[Column, np.ndarray],
    keys: pd.DataFrame,
    table: Columns,
    options: Options,
) -> None:
    """A few repeated times are corrections. Many mean that we missed a station or a time column."""
    clashes = conflicting(ids, pd.DataFrame(dict(enumerate(readings.values())), copy=False))
    if clashes.sum() > max(4, len(ids) / 4) and not options.step:
        raise UsageError(
            f"{table.where(clashes)}: {keys['time'][np.argmax(clashes)]} and many other times come "
            "more than once, with different readings; name the columns that tell the rows apart "
            "with station (--station) or time (--time), or average them with step (--step)"
        )


def _wide(
    keys: pd.DataFrame,
    readings: dict[Column, np.ndarray],
    row_units: dict[Column, pd.Categorical],
    table: Columns,
    report: Report,
) -> tuple[pd.DataFrame, dict[str, str]]:
    columns = dict(keys.items())
    units: dict[str, str] = {}
    names = [column.name for column in readings]
    for column, values in readings.items():
        name = column.name or f"column {table.all.index(column) + 1}"
        if names.count(column.name) > 1 and column.name:
            name = f"{name} ({column.unit or table.all.index(column) + 1})"
            name = name if name not in columns else f"{name} ({table.all.index(column) + 1})"
            report.warn(f"{table.label} has several columns named {column.name!r}; one is {name!r}")
        if column in row_units and not split_unit(column.name)[1]:
            every_row = pd.Categorical.from_codes(np.zeros(len(values), int), [name])
            split, stated = long.by_unit(every_row, row_units[column])
            limits.check_table(len(values), len(columns) + len(split.categories))
            columns |= {
                label: np.where(split == label, values, np.nan) for label in split.categories
            }
            units |= stated
        else:
            columns[name] = values
            units |= {name: column.unit} if column.unit else {}
    return pd.DataFrame(columns, copy=False), units
