"""The last stage: from the readings under each header to one regular table.

`variables` matches columns across files, `unnamed` names the stations of files that name none,
and `periods` averages on request.
"""

import pandas as pd

from forecasting_plugins.data.grid import put_on_axis
from forecasting_plugins.data.reading.joining.periods import average
from forecasting_plugins.data.reading.joining.unnamed import name_sources, renamed
from forecasting_plugins.data.reading.joining.variables import combine
from forecasting_plugins.data.reading.meaning import Part
from forecasting_plugins.data.reading.options import Options, Report
from forecasting_plugins.data.reading.repeats import settle


def join(parts: list[Part], options: Options, report: Report) -> pd.DataFrame:
    """The table, with the `attrs` that describe its units, times and stations."""
    table, units = combine(parts, report)
    unnamed = {mark: source for part in parts for mark, source in part.unnamed.items()}
    names = name_sources(table, unnamed, report) if unnamed else {}
    table["station"] = renamed(table["station"], names)

    # Of a station's offsets, the lowest is that of standard time.
    found = sorted((hours, names.get(s, s)) for part in parts for s, hours in part.offsets.items())
    offsets = {station: hours for hours, station in reversed(found)}
    usual = found[0][0]
    attrs = {
        "units": units,
        "timezone": "UTC" if parts[0].is_utc else None,
        "utc_offset": usual,
        "station_offsets": {s: hours for s, hours in offsets.items() if hours != usual},
        "hour_ending": all(part.hour_ending for part in parts),
        "averaged": any(part.averaged for part in parts),
        "unnamed": sorted(set(names.values())),
    }
    if options.step:
        table, attrs = average(table, pd.Timedelta(options.step), attrs, report)
    table = put_on_axis(settle(table, ["station", "time"], report), report.warn)
    table.attrs = attrs | {"units": {name: unit for name, unit in units.items() if name in table}}
    return table
