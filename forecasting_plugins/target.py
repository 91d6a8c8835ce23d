"""What is forecast: a column of the table, or an air quality index computed from several."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import pandas as pd

from forecasting_plugins import checks
from forecasting_plugins.air_quality import with_aqi
from forecasting_plugins.data import fill, grid
from forecasting_plugins.data.frames import tidy
from forecasting_plugins.data.names import find_column, key, pollutant, quantity, stem
from forecasting_plugins.data.units import concentration_unit
from forecasting_plugins.panel import Panel
from forecasting_plugins.splits import Origins, Series
from metaheur.errors import UsageError


def prepare(
    table: pd.DataFrame, target: str, units: Mapping[str, str] | None = None
) -> tuple[Panel, str]:
    """The table as a panel, and the name of its target column.

    A target such as "AQI:china-2012" is computed from the pollutants by that standard. `units`
    serve for the columns that state none.
    """
    table = tidy(table)
    if "repaired" in table.attrs:
        raise UsageError(
            "this table was repaired, so its filled values could carry the future or be scored "
            "as observations; forecast from the table with its gaps"
        )
    stated = {name: unit for name, unit in table.attrs.get("units", {}).items() if unit}
    assumed = {name: unit for name, unit in (units or {}).items() if name in table}
    table.attrs["units"] = assumed | stated
    if (standard := standard_of(target)) and target not in table:
        with advice_on_units():
            table, target = with_aqi(table, standard), "AQI"
    panel = Panel.from_regular(grid.put_on_axis(table, warnings.warn))
    if key(target) == "aqi" and not any("aqi" in key(column) for column in panel.readings):
        raise UsageError(
            "the table has no AQI column; to compute one from the pollutants, name a standard, "
            "as in the target 'AQI:china-2012'"
        )
    return panel, find_column(panel.readings, target)


def standard_of(target: str) -> str | None:
    """The standard that a target such as "AQI:china-2012" names."""
    name, _, standard = target.partition(":")
    return standard if standard and key(name) == "aqi" else None


@contextmanager
def advice_on_units() -> Iterator[None]:
    try:
        yield
    except UsageError as error:  # a Forecaster has no `units` keyword
        message = str(error).replace("as in units=", 'as in table.attrs["units"] |= ')
        raise UsageError(message) from None


def is_concentration(panel: Panel, name: str) -> bool:
    """Whether a variable is a concentration or an index of them, which cannot be negative."""
    unit = concentration_unit(panel.units.get(name) or name)
    return bool(pollutant(name) or unit or stem(name) == "aqi")


def lowest_possible(panel: Panel, name: str) -> str:
    """Whether forecasts stop at zero: "zero", "none", or "habit" while the series stays above."""
    if is_concentration(panel, name):
        return "zero"
    is_temperature = quantity(name) == "temperature" or "temp" in stem(name)
    is_temperature |= "°" in panel.units.get(name, "")
    return "none" if is_temperature or np.nanmin(panel[name]) < 0 else "habit"


def lowest_values(floor: str, series: Series, origins: Origins) -> np.ndarray:
    """As one column, the lowest value that a forecast from each origin may take."""
    stops = np.full(len(origins), floor == "zero")
    if floor == "habit":
        stops = fill.forward(series.panel[series.target])[origins.station, origins.step] >= 0
    return np.where(stops, 0, -np.inf)[:, None]


def stations_to_forecast(panel: Panel, target: str, named: list[str] | None) -> list[str]:
    if quantity(target) == "wind direction":  # 359° would be taken to be far from 1°
        raise UsageError(f"{target} is an angle; forecast the wind's east and north parts instead")
    is_silent = dict(zip(panel.stations, np.isnan(panel[target]).all(axis=1), strict=True))
    asked = named or panel.stations
    silent = [name for name in asked if is_silent[checks.one_of("station", name, is_silent)]]
    problem = f"no reading of {target} to fit on at {', '.join(silent)}"
    if silent and (named or len(silent) == len(asked)):
        raise UsageError(f"{problem}; choose another target or other stations")
    if silent:
        warnings.warn(f"{problem}, which will not be forecast", stacklevel=4)
    kept = set(asked) - set(silent)
    return [name for name in panel.stations if name in kept]
