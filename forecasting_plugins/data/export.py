"""A table in a form that says, once saved, what its `attrs` said."""

import datetime
from collections.abc import Mapping
from typing import Any

import pandas as pd

from forecasting_plugins.data.marks import mark_of, marks
from forecasting_plugins.data.units import split_unit, tidy_unit
from forecasting_plugins.data.zones import hours_ahead


def self_describing(table: pd.DataFrame) -> pd.DataFrame:
    """With units in the names and an offset on zoned times, so that it is read back the same."""
    names = {
        name: f"{name} ({unit})"
        for name, unit in table.attrs["units"].items()
        if unit != "°"  # the reader's own, for compass points
        if tidy_unit(unit) and not split_unit(name)[1] and f"{name} ({unit})" not in table
    }
    found = marks(table)
    names |= {mark: mark_of(names.get(name, name)) for mark, name in found.items()}
    if table.attrs["hour_ending"]:
        names["time"] = "time (period ending)"
    table = table.fillna(dict.fromkeys(found, 0)).astype(dict.fromkeys(found, int))
    return with_offsets(table, table.attrs).rename(columns=names)


def with_offsets(frame: pd.DataFrame, attrs: Mapping[str, Any]) -> pd.DataFrame:
    """Times that the reader turned into plain UTC, in local standard time with its offset."""
    if not attrs["timezone"]:
        return frame
    ahead, times = hours_ahead(frame, attrs), frame.select_dtypes("datetime").items()
    return frame.assign(**{name: _local(column, ahead) for name, column in times})


def _local(times: pd.Series, ahead: float | pd.Series) -> pd.Series:
    if isinstance(ahead, pd.Series):  # a column of timestamps has only one zone
        return times.groupby(ahead).transform(lambda own: _local(own, own.name).astype("str"))
    zone = datetime.timezone(datetime.timedelta(hours=ahead))
    return times.dt.tz_localize("UTC").dt.tz_convert(zone)
