"""Long files, which have a row for each reading and a column that says what was read."""

from collections import Counter

import numpy as np
import pandas as pd

from forecasting_plugins.data import limits
from forecasting_plugins.data.names import key, pollutant, quantity
from forecasting_plugins.data.reading.columns import Column, Columns, with_role
from forecasting_plugins.data.reading.options import Report
from forecasting_plugins.data.reading.repeats import distinct_rows, settle
from forecasting_plugins.data.units import split_unit

_EEA_CODES = {"1": "SO2", "5": "PM10", "7": "O3", "8": "NO2", "9": "NOx", "10": "CO", "38": "NO"}
_EEA_CODES |= {"20": "C6H6", "6001": "PM2.5"}


def variable_column(labels: list[Column], readings: list[Column]) -> Column | None:
    """The column that says what each row measures, if the file is long."""
    if any(pollutant(column.name) for column in readings):
        return None
    named = [column for column in with_role(labels, "variable") if not column.is_empty]
    if named:
        return named[0]
    for column in labels:
        is_short = column.role is None and len(column.texts) <= 200
        if is_short and np.mean([bool(quantity(text)) for text in column.texts]) >= 0.5:
            return column
    return None


def variable_names(variable: Column, table: Columns) -> pd.Categorical:
    """What each row measures, in the first of its spellings."""
    texts = variable.texts.groupby(variable.folded).transform("first").replace("", "(no name)")
    if any(key(column.name) == "samplingpoint" for column in table.all):
        texts = texts.replace(_EEA_CODES)
    return variable.categories(texts.mask(texts.isin(["station", "time"]), texts + " value"))


def by_unit(
    names: pd.Categorical, units: pd.Categorical | None
) -> tuple[pd.Categorical, dict[str, str]]:
    """Each row's variable, and the variables' units. One name in two units is two variables."""
    if units is None:
        return names, {}
    firsts, codes = distinct_rows(names, units)
    pairs = list(zip(names[firsts], units[firsts], strict=True))
    kinds = Counter(name for name, unit in pairs if pd.notna(unit))
    labels = [f"{n} ({unit})" if kinds[n] > 1 and pd.notna(unit) else n for n, unit in pairs]
    stated = {label: u for label, (_, u) in zip(labels, pairs, strict=True) if pd.notna(u)}
    return pd.Categorical(labels, list(dict.fromkeys(labels))).take(codes), stated


def widen(
    keys: pd.DataFrame,
    names: pd.Categorical,
    readings: dict[Column, np.ndarray],
    row_units: pd.Categorical | None,
    is_by_station: bool,
    report: Report,
) -> tuple[pd.DataFrame, dict[str, str]]:
    """A column for each variable, and their units.

    Several columns of readings are a station each if `is_by_station`, and else statistics.
    """
    names, stated = by_unit(names, row_units)
    names = names.reorder_categories(sorted(names.categories))
    given = dict(keys.items()) | {"variable": names} | dict(enumerate(readings.values()))
    rows = settle(pd.DataFrame(given, copy=False), ["station", "time", "variable"], report)

    firsts, slots = distinct_rows(rows["station"], rows["time"])
    limits.check_table(len(firsts), len(names.categories) * len(readings))
    values = np.full((len(names.categories), len(readings), len(firsts)), np.nan)
    codes = rows["variable"].cat.codes.to_numpy()
    for place in range(len(readings)):
        values[codes, place, slots] = rows[place].to_numpy()

    station, time = rows["station"].array[firsts], rows["time"].to_numpy()[firsts]
    columns = list(readings)
    if is_by_station:
        report.note("each column of numbers is a station")
        station = pd.Categorical([column.name for column in columns]).repeat(len(time))
        time, columns = np.tile(time, len(columns)), columns[:1]
    units = {
        f"{name} {column.name}" if len(columns) > 1 else name: (
            stated.get(name) or split_unit(name)[1] or column.unit
        )
        for name in names.categories
        for column in columns
    }
    wide = {"station": station, "time": time}
    wide |= dict(zip(units, values.reshape(-1, len(time)), strict=True))
    return pd.DataFrame(wide, copy=False), {name: unit for name, unit in units.items() if unit}
