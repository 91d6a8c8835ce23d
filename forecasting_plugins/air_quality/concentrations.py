"""Find a table's pollutants, and bring them to a standard's units."""

import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd

from forecasting_plugins.air_quality.standard import Standard
from forecasting_plugins.data.grid import numbers
from forecasting_plugins.data.names import find_column, pollutant
from forecasting_plugins.data.units import concentration_unit, split_unit
from metaheur.errors import UsageError

# Concentrations by pollutant, then by the hours that the column's name says it averages.
Concentrations = dict[str, dict[int | None, np.ndarray]]

_MOLAR_VOLUME = 24.45  # litres, at 25 °C and 1 atm
_MOLAR_MASS = {"O3": 48.00, "NO2": 46.01, "SO2": 64.07, "CO": 28.01, "NH3": 17.03}
_MICROGRAMS = {"ng/m³": 1e-3, "µg/m³": 1, "mg/m³": 1e3}
_PPB = {"ppb": 1, "pphm": 10, "ppm": 1e3}
# In µg/m³: outdoor air has its median below the first, and its highest reading above the second.
# A column outside these is a factor of 1000 out.
_MEDIAN_BELOW = {"CO": 95_000, "O3": 2000, "Pb": 10}
_HIGHEST_ABOVE = {"CO": 20, "O3": 0.5, "NO2": 0.5, "SO2": 0.05, "PM2.5": 0.5, "PM10": 0.5}
_ENOUGH_TO_DOUBT = 24  # readings, before we doubt a stated unit or very clean air


def concentrations(
    frame: pd.DataFrame, standard: Standard, units: Mapping[str, str]
) -> Concentrations:
    """The standard's pollutants in its own units. Negative and infinite values are missing."""
    kinds = {name: pollutant(name) for name in frame.columns}
    columns = {name: kind for name, kind in kinds.items() if kind and kind[0] in standard.units}
    if not columns:
        raise UsageError(
            f"found none of {', '.join(standard.units)} among the columns "
            f"{', '.join(map(str, frame.columns))}; rename those that hold them"
        )
    given = _given_units(columns, list(frame.columns), units)
    found: Concentrations = {}
    gases: dict[bool, dict[str, str]] = {True: {}, False: {}}  # units, stated and assumed
    for name, (what, period) in columns.items():
        values = numbers(frame[name])
        if np.fmin.reduce(values, initial=0) < 0 or np.fmax.reduce(values, initial=0) == np.inf:
            values = np.where((values >= 0) & np.isfinite(values), values, np.nan)
        stated = given.get(name) or split_unit(name)[1] or frame.attrs.get("units", {}).get(name)
        unit = stated or standard.units[what]
        if name not in given:
            _check_plausible(frame, name, values, what, unit, is_stated=bool(stated))
        if what in _MOLAR_MASS:
            gases[bool(stated)][name] = concentration_unit(unit) or unit
        factor = _micrograms(what, unit, name) / _micrograms(what, standard.units[what], name)
        values = values if factor == 1 else values * factor
        # Networks that use different units come in different columns, each with its own rows.
        if (earlier := found.setdefault(what, {}).get(period)) is not None:
            if np.isfinite(earlier + values).any():
                other = next(other for other in columns if columns[other] == (what, period))
                raise UsageError(f"both {other!r} and {name!r} hold {what}; drop one")
            values = np.fmax(earlier, values)
        found[what][period] = values
    _doubt_assumptions(gases[True], gases[False])
    return {what: found[what] for what in standard.units if what in found}


def _given_units(
    columns: dict[str, tuple[str, int | None]], names: list[str], units: Mapping[str, str]
) -> dict[str, str]:
    """Each column's given unit. One for "O3" holds for "O3_8h" too, unless it has its own."""
    if not isinstance(units, Mapping):
        raise UsageError(f'units must be like {{"CO": "ug/m3"}}; got {units!r}')
    given: dict[str, str] = {}
    for wanted, unit in sorted(units.items(), key=lambda item: len(item[0])):
        kind = pollutant(wanted)
        family = [name for name, (what, _) in columns.items() if kind == (what, None)]
        given |= dict.fromkeys(family or [find_column(names, wanted)], unit)
    return given


def _doubt_assumptions(stated: dict[str, str], assumed: dict[str, str]) -> None:
    """Values cannot tell ppb from µg/m³, but a network seldom gives its gases in both."""
    by_volume = {unit in _PPB for unit in stated.values()}
    for name, unit in assumed.items():
        if by_volume == {unit not in _PPB}:
            warnings.warn(
                f"took {name!r} in {unit}, though other gases are in "
                f"{next(iter(stated.values()))}; if that is wrong, set units (--units)",
                stacklevel=4,
            )


def _micrograms(what: str, unit: str, name: str) -> float:
    """How many µg/m³ one of `unit` is."""
    scales = dict(_MICROGRAMS)
    if what in _MOLAR_MASS:
        scales |= {ratio: ppb * _MOLAR_MASS[what] / _MOLAR_VOLUME for ratio, ppb in _PPB.items()}
    if (usual := concentration_unit(str(unit))) not in scales:
        raise UsageError(
            f"{name!r} cannot be in {unit!r}; set units (--units) to one of {', '.join(scales)}"
        )
    return scales[usual]


def _check_plausible(
    frame: pd.DataFrame, name: str, values: np.ndarray, what: str, unit: str, is_stated: bool
) -> None:
    scale = _micrograms(what, unit, name)
    top = scale * np.fmax.reduce(values, initial=0)
    if _HIGHEST_ABOVE.get(what, 0) <= top <= _MEDIAN_BELOW.get(what, np.inf):
        return
    stations = frame["station"].factorize()[0] if "station" in frame else np.zeros(len(frame))
    found = pd.Series(values * scale).groupby(stations).agg(["median", "max", "count"])
    is_long = found["count"] >= _ENOUGH_TO_DOUBT
    too_high = (found["median"] > _MEDIAN_BELOW.get(what, np.inf)) & (is_long | (not is_stated))
    too_low = found["max"].between(0, _HIGHEST_ABOVE.get(what, 0), inclusive="neither")
    too_low &= (is_long | (what in ("O3", "NO2"))) & (not is_stated)
    if too_high.any() or (too_low.any() and (too_low | ~(found["max"] > 0)).all()):
        typical = found["median"][too_high | too_low].iloc[0] / scale
        likely = "ug/m3" if too_high.any() else "ppm" if what in _MOLAR_MASS else "mg/m3"
        raise UsageError(
            f"{name!r} is typically {typical:g}, which is not plausible in {unit}; state its "
            f'unit, as in units={{"{what}": "{likely}"}} (--units {what}={likely})'
        )
