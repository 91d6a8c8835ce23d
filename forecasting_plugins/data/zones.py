"""Tables hold plain times, which are UTC if they came with a zone. Their `attrs` keep the zone."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from metaheur.errors import UsageError


def plain_times(column: pd.Series) -> pd.Series:
    """A "time" column as timestamps with no zone, converted to UTC if it had one."""
    problem = 'the "time" column must hold timestamps; convert it with pandas.to_datetime'
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if pd.api.types.is_numeric_dtype(column):
        raise UsageError(problem)
    if not pd.api.types.is_datetime64_dtype(column):
        try:
            column = pd.to_datetime(column, format="ISO8601", utc=True).dt.tz_localize(None)
        except (ValueError, TypeError) as error:
            raise UsageError(problem) from error
    return column.dt.as_unit("us")


def standard_offset(time: pd.Timestamp) -> float:
    """The hours by which a zone is ahead of UTC outside summer time."""
    seasons = (pd.Timestamp(f"{time.year}-{month}-15", tz=time.tz) for month in (1, 7))
    return min(season.utcoffset() / pd.Timedelta(hours=1) for season in seasons)


def hours_ahead(frame: pd.DataFrame, attrs: Mapping[str, Any]) -> float | pd.Series:
    """How far local standard time is ahead of the frame's times: for each row, if that differs."""
    usual, others = attrs.get("utc_offset", 0.0), attrs.get("station_offsets")
    if not others or "station" not in frame:
        return usual
    return frame["station"].map(others).astype(float).fillna(usual)
