"""Status and unit columns, which speak of the readings beside them."""

import re

import numpy as np
import pandas as pd

from forecasting_plugins.data.names import key, pollutant, stem
from forecasting_plugins.data.reading.columns import Column, Columns, with_role
from forecasting_plugins.data.reading.options import Report
from forecasting_plugins.data.units import concentration_unit, tidy_unit
from forecasting_plugins.data.words import first_few

_INVALID = (
    r"(?:inv(?:alid\w*|ld)?|not valid|bad|reject\w*|void|missing|cal(?:ib\w*)?|maint\w*|fault\w*"
    r"|fail\w*|err(?:or)?|offline|无效)(?:\W.*)?"
)
_FLAG_WORDS = re.compile("status|flags?|validity|qualifier|qc|qa|code|units?|状态|标识")
_NOT_VALID = r"false|no?|f|0(?:\.0)?|-\d+(?:\.0)?"  # under a header such as "valid"


def apply_flags(
    readings: dict[Column, np.ndarray], table: Columns, is_long: bool, report: Report
) -> dict[Column, pd.Categorical]:
    """Blank the readings that are flagged invalid, and return the units that rows state."""
    units: dict[Column, pd.Categorical] = {}
    for flag in with_role(table.all, "status") + with_role(table.all, "unit"):
        if flag in readings or flag.is_empty:
            continue
        is_of_row = is_long and flag.role == "unit" and len(with_role(table.all, "unit")) == 1
        subjects = list(readings) if is_of_row else _subjects(flag, list(readings), table)
        if flag.role == "status":
            _blank_invalid(flag, {column: readings[column] for column in subjects}, report)
            stated = flag.texts.map(concentration_unit)
        else:
            stated = flag.texts.map(lambda text: tidy_unit(text) or text or None)
        if stated.notna().any():
            units |= {column: flag.categories(stated) for column in subjects[-1:]}
    return units


def _subjects(flag: Column, readings: list[Column], table: Columns) -> list[Column]:
    """The readings that a column speaks of: by its name, or else by where it stands."""
    subject = _FLAG_WORDS.sub("", stem(flag.name))
    if named := [column for column in readings if subject and stem(column.name) == subject]:
        return named[:1]
    place = table.all.index(flag)
    before = [column for column in readings if table.all.index(column) < place]
    stands_alone = len(with_role(table.all, flag.role or "")) == 1
    if flag.role == "status" and stands_alone and len(before) in (0, len(readings)):
        return readings
    if flag.role == "unit" and stands_alone and len(readings) > 1:
        pollutants = [column for column in readings if pollutant(column.name)]
        return pollutants if len(pollutants) == 1 else []  # or it could be the unit of any
    return before[-1:] or readings[:1]


def _blank_invalid(flag: Column, readings: dict[Column, np.ndarray], report: Report) -> None:
    invalid = flag.folded.str.fullmatch(_INVALID)
    if "valid" in key(flag.name) and "invalid" not in key(flag.name):
        invalid |= flag.folded.str.fullmatch(_NOT_VALID)
    rows = flag.spread(invalid)
    for column, values in readings.items():
        if count := np.count_nonzero(~np.isnan(values[rows])):
            values[rows] = np.nan
            report.warn(
                f"took {count} readings of {column.name!r} as missing, since {flag.name!r} "
                f"says {first_few(flag.texts[invalid].tolist())}"
            )
    if kept := sorted(set(flag.texts[~invalid]) - {""}):
        report.note(f"kept readings whose {flag.name!r} is {first_few(kept)}")
