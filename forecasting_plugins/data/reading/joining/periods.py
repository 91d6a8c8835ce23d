"""Means over equal periods, for readings that are irregular or too frequent."""

from typing import Any

import numpy as np
import pandas as pd

from forecasting_plugins.data.grid import variables
from forecasting_plugins.data.names import quantity
from forecasting_plugins.data.reading.options import Report
from forecasting_plugins.data.zones import hours_ahead

_WHOLE_PERIOD = 0.75  # the share of its times that a period needs, as in the standards' means


def average(
    table: pd.DataFrame, step: pd.Timedelta, attrs: dict[str, Any], report: Report
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The mean of each period, and the `attrs` that now hold.

    Periods are those of local standard time, so that a day is the station's day. One shorter
    than a day stands at its end if the readings did, and any other at its start.
    """
    is_short = step < pd.Timedelta(days=1)
    is_closing = attrs["hour_ending"] and is_short
    # All zones share one axis: they have the same short periods, or the same dates.
    ahead = usual = pd.Timedelta(hours=attrs["utc_offset"])
    if not is_short:
        ahead = pd.to_timedelta(hours_ahead(table, attrs), unit="h")
        attrs = attrs | {"station_offsets": {}}
    time = table["time"] + ahead - pd.Timedelta(microseconds=int(attrs["hour_ending"]))
    start = time.dt.floor(step)
    keys = [table["station"], (start - usual + step * int(is_closing)).rename("time")]
    counts = start[~time.duplicated()].value_counts().sort_index()
    if counts.iloc[-1] < _WHOLE_PERIOD * counts.median():  # a forecast would start from it
        report.warn(
            f"the last period, from {counts.index[-1]}, is the mean of only {counts.iloc[-1]} of "
            f"the usual {counts.median():.0f} times"
        )
    means = table[variables(table)].groupby(keys, observed=True).mean()
    for name in means.columns:
        if quantity(name) == "wind direction":  # the mean of 350° and 10° is 0°
            angle = np.radians(table[name])
            east, north = (f(angle).groupby(keys, observed=True).mean() for f in (np.sin, np.cos))
            means[name] = np.degrees(np.arctan2(east, north)).round(9) % 360
    averaged = attrs["averaged"] or len(means) < len(table)
    return means.reset_index(), attrs | {"hour_ending": is_closing, "averaged": averaged}
