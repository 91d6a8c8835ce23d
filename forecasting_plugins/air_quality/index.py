"""The air quality index of a table, by any of the standards."""

import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd

from forecasting_plugins.air_quality.china import China2012, China2026
from forecasting_plugins.air_quality.concentrations import Concentrations, concentrations
from forecasting_plugins.air_quality.hours import Hours, highest
from forecasting_plugins.air_quality.india import India
from forecasting_plugins.air_quality.standard import Standard
from forecasting_plugins.air_quality.united_states import UnitedStates
from forecasting_plugins.data.grid import places
from forecasting_plugins.data.marks import observations
from forecasting_plugins.data.names import key
from forecasting_plugins.data.steps import DAY
from forecasting_plugins.data.zones import hours_ahead, plain_times, standard_offset
from metaheur.errors import UsageError, unknown

STANDARDS = {
    "china-2012": China2012,
    "china-2026": China2026,
    "india": India,
    "us-2024": UnitedStates,
}


def aqi(
    frame: pd.DataFrame,
    standard: str,
    *,
    units: Mapping[str, str] | None = None,
    daily: bool = False,
    hour_ending: bool | None = None,
    hourly_pm: bool = False,
    capped: bool = True,
) -> pd.DataFrame:
    """The index of each row: "aqi", "category", "primary", and sub-indices like "aqi_PM2.5".

    `standard` is "china-2012", "china-2026", "india" or "us-2024". Rows are daily values, unless
    a "time" column shows them to be hourly or finer. Then each row gets the standard's real-time
    index, from readings up to its own time; or, with `daily`, each station and day gets one row
    with the daily index. "station" and "time" are kept if the frame has them.

    - units: such as {"CO": "ug/m3"}, for columns whose names and `attrs["units"]` state none;
      otherwise they are taken in the standard's own, and refused if implausible in it
    - hour_ending: whether a time closes its period, so that midnight belongs to the day before;
      by default, whether the file wrote 24:00
    - hourly_pm: for "china-2012", read each hour's particulates on the 24-hour table, as
      published real-time values did, in place of their running 24-hour mean
    - capped: for "india", whether the index stops at 500

    >>> aqi(pd.DataFrame({"PM2.5": [68], "NO2": [45]}), "china-2012")["aqi"].tolist()
    [92.0]
    """
    rules = _standard(standard, hourly_pm, capped)
    if not isinstance(frame, pd.DataFrame):
        raise UsageError(f"expected a DataFrame of concentrations; got {type(frame).__name__}")
    if "repaired" not in frame.attrs:
        frame = observations(frame, warnings.warn)
    found = concentrations(frame, rules, units or {})
    keys = frame[[name for name in ("station", "time") if name in frame.columns]]
    if hour_ending is None:
        hour_ending = bool(frame.attrs.get("hour_ending"))
    hours = _hours(frame, hour_ending)
    if hours and daily:
        keys = keys.iloc[hours.day_rows].assign(time=hours.dates).reset_index(drop=True)
    if not hours and frame.attrs.get("averaged"):
        _refuse_means(found, rules)

    sub_indices = {}
    for what, given in found.items():
        averages = (
            _averaged(what, given, hours, rules, daily) if hours else _as_daily(what, given, rules)
        )
        if (values := rules.sub_index(what, averages)) is not None:
            sub_indices[what] = values
    if unused := [what for what in found if what not in sub_indices]:
        message = f"{standard} has no sub-index for the given average of {', '.join(unused)}"
        warnings.warn(message, stacklevel=2)
    index = np.full(len(keys), np.nan)
    for values in sub_indices.values():
        np.fmax(index, values, out=index)
    if (lost := ~np.isnan(index) & ~rules.is_valid(sub_indices, index)).any():
        message = f"{lost.sum()} rows have no index: {standard} needs {rules.needs}"
        warnings.warn(message, stacklevel=2)
        index[lost] = np.nan
    columns = {
        "aqi": index,
        "category": rules.category(pd.Series(index, copy=False)).array,
        "primary": _primary(sub_indices, index, rules),
    } | {f"aqi_{what}": values for what, values in sub_indices.items()}
    result = pd.concat([keys, pd.DataFrame(columns, keys.index, copy=False)], axis=1)
    result.attrs = {"standard": standard, "period": "day" if daily or not hours else "hour"}
    return result


def with_aqi(
    table: pd.DataFrame,
    standard: str,
    *,
    units: Mapping[str, str] | None = None,
    hourly_pm: bool = False,
    capped: bool = True,
) -> pd.DataFrame:
    """A copy of `table` with an "AQI" column to forecast, from data up to each row's time only.

    Filled values are not used. An index that the table already had becomes "reported AQI". The
    options are those of `aqi`.
    """
    observed = observations(table) if isinstance(table, pd.DataFrame) else table
    index = aqi(observed, standard, units=units, hourly_pm=hourly_pm, capped=capped)["aqi"]
    renames = {name: f"reported {name}" for name in table.columns if key(name) == "aqi"}
    return table.rename(columns=renames).assign(AQI=index.to_numpy())


def _standard(name: str, hourly_pm: bool, capped: bool) -> Standard:
    if name not in STANDARDS:
        raise unknown("standard", name, STANDARDS)
    if hourly_pm and name != "china-2012":
        raise UsageError(f"hourly_pm (--hourly-pm) is for china-2012 only, not {name}")
    if not capped and name != "india":
        raise UsageError(f"capped=False (--uncapped) is for india only, not {name}")
    if name == "china-2012":
        return China2012(hourly_pm)
    return India(capped) if name == "india" else STANDARDS[name]()


def _hours(frame: pd.DataFrame, hour_ending: bool) -> Hours | None:
    """The hours that the rows fall in, or None if they are daily values."""
    if "time" not in frame.columns:
        for name, column in [*frame.items(), ("index", frame.index.to_series())]:
            if column.dtype.kind == "M" and column.dt.hour.nunique() > 2:
                raise UsageError(f'{name!r} has times of day; make it a column named "time"')
        return None
    times = plain_times(frame["time"]).to_numpy().view("int64")
    if np.array_equal(times - times[:1], (times - times[:1]) // DAY * DAY):
        return None
    keys = pd.DataFrame({"station": frame.get("station", ""), "time": frame["time"]}, copy=False)
    changes: list[str] = []
    found = places(keys, changes.append)
    if found.axis.step >= DAY:
        return None
    if changes:
        raise UsageError(
            f"the times are not regular; read the data with read_table, which {changes[0]}"
        )
    # The standards' hours and days are those of local standard time.
    latest = frame["time"].max()
    own = standard_offset(latest) if getattr(latest, "tz", None) else 0
    ahead = np.broadcast_to(own or hours_ahead(frame, frame.attrs), len(frame))
    return Hours(found, hour_ending, ahead[found.rows][found.spans()[0]])


def _refuse_means(found: Concentrations, rules: Standard) -> None:
    if peaks := [what for what in rules.daily_hours if None in found.get(what, ())]:
        raise UsageError(
            f"the index needs each day's highest {', '.join(peaks)}, but these are the days' "
            "means; give hourly readings with no step (--step), and ask for daily (--daily)"
        )


def _as_daily(
    what: str, given: dict[int | None, np.ndarray], rules: Standard
) -> dict[int, np.ndarray]:
    """A plain "O3" is the standard's daily value, or the highest hour if "O3_8h" is beside it."""
    averages = {period: values for period, values in given.items() if period}
    if None in given:
        usual = rules.daily_hours.get(what, 24)
        averages.setdefault(1 if usual in averages else usual, given[None])
    return averages


def _averaged(
    what: str, given: dict[int | None, np.ndarray], hours: Hours, rules: Standard, daily: bool
) -> dict[int, np.ndarray]:
    """Averages of the hourly values. Ones that come ready-made serve where those are absent."""
    hourly = given.get(None, given.get(1))
    if hourly is not None:
        trailing = rules.averages(what, hours.means(hourly), daily)
    else:
        trailing = {period: hours.means(values) for period, values in given.items() if period}
        if daily and 8 in trailing:
            trailing[8] = highest(trailing[8], 17, least=14)
    rows = hours.day_ends if daily else hours.latest
    return {period: values.take(rows) for period, values in trailing.items()}


def _primary(
    sub_indices: dict[str, np.ndarray], index: np.ndarray, rules: Standard
) -> pd.Categorical:
    """The names of all pollutants that reach the index."""
    bits = np.zeros(len(index), np.uint8)
    for place, values in enumerate(sub_indices.values()):
        bits |= (values == index).view(np.uint8) << place
    bits *= index > rules.primary_above
    masks = np.flatnonzero(np.bincount(bits, minlength=1)[1:]) + 1  # those that occur
    labels = [", ".join(n for k, n in enumerate(sub_indices) if mask >> k & 1) for mask in masks]
    codes = np.full(256, -1, np.int16)
    codes[masks] = range(len(masks))
    return pd.Categorical.from_codes(codes.take(bits), labels)
