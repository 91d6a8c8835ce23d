"""The United States' index (EPA 2024, EPA-454/B-24-002)."""

import functools
import warnings
from typing import ClassVar

import numpy as np

from forecasting_plugins.air_quality import hours, scales
from forecasting_plugins.air_quality.standard import Standard

_INDICES = ((0, 50), (51, 100), (101, 150), (151, 200), (201, 300), (301, 500))
_DECIMALS = {"PM2.5": 1, "PM10": 0, "SO2": 0, "NO2": 0, "CO": 1, "O3": 3}


def _bands(*edges: tuple[float, float], first: int = 0) -> scales.Line:
    """Truncation keeps a value out of the gaps between bands, so one line serves for all."""
    return scales.line(np.ravel(edges), np.ravel(_INDICES[first:]), goes_on=True)


_BANDS = {
    ("PM2.5", 24): _bands(
        (0, 9), (9.1, 35.4), (35.5, 55.4), (55.5, 125.4), (125.5, 225.4), (225.5, 325.4)
    ),
    ("PM10", 24): _bands((0, 54), (55, 154), (155, 254), (255, 354), (355, 424), (425, 604)),
    ("SO2", 1): _bands((0, 35), (36, 75), (76, 185), (186, 304)),
    ("SO2", 24): _bands((305, 604), (605, 1004), first=4),
    ("NO2", 1): _bands((0, 53), (54, 100), (101, 360), (361, 649), (650, 1249), (1250, 2049)),
    ("CO", 8): _bands((0, 4.4), (4.5, 9.4), (9.5, 12.4), (12.5, 15.4), (15.5, 30.4), (30.5, 50.4)),
    ("O3", 8): _bands((0, 0.054), (0.055, 0.07), (0.071, 0.085), (0.086, 0.105), (0.106, 0.2)),
    ("O3", 1): _bands((0.125, 0.164), (0.165, 0.204), (0.205, 0.404), (0.405, 0.604), first=2),
}
_CEILINGS = {("SO2", 1): 200, ("O3", 8): 300}  # higher indices come from the other average only


class UnitedStates(Standard):
    units: ClassVar = {
        "PM2.5": "µg/m³",
        "PM10": "µg/m³",
        "SO2": "ppb",
        "NO2": "ppb",
        "CO": "ppm",
        "O3": "ppm",
    }
    daily_hours: ClassVar = {"SO2": 1, "NO2": 1, "CO": 8, "O3": 8}
    categories: ClassVar = {
        "Good": 50,
        "Moderate": 100,
        "Unhealthy for Sensitive Groups": 150,
        "Unhealthy": 200,
        "Very Unhealthy": 300,
        "Hazardous": np.inf,
    }

    def averages(self, pollutant: str, hourly: np.ndarray, daily: bool) -> dict[int, np.ndarray]:
        if pollutant.startswith("PM"):
            return {24: hours.mean(hourly, 24, least=18) if daily else hours.nowcast(hourly)}
        averages = {1: hours.highest(hourly, 24, least=18) if daily else hourly}
        if pollutant == "SO2":
            averages[24] = hours.mean(hourly, 24, least=18)
        elif pollutant != "NO2":
            averages[8] = eight = hours.mean(hourly, 8, least=6)
            if daily and pollutant == "O3":  # its 17 windows lie within the day
                averages[8] = hours.highest(eight, 17, least=13)
            elif daily:  # those of CO end in it
                top = hours.highest(eight, 24, least=1)
                averages[8] = np.where(hours.count(hourly, 24) >= 18, top, np.nan)
        return averages

    def sub_index(self, pollutant: str, averages: dict[int, np.ndarray]) -> np.ndarray | None:
        found = []
        for period, values in averages.items():
            if bands := _BANDS.get((pollutant, period)):
                values = scales.truncated(values, _DECIMALS[pollutant])
                index = scales.rounded_half_up(values, bands)
                found.append(np.minimum(index, _CEILINGS.get((pollutant, period), np.inf)))
                if (pollutant, period) == ("O3", 8) and (values > 0.2).any():
                    message = "8-hour O3 above 0.200 ppm is off the EPA's table, and counts as 300"
                    warnings.warn(message, stacklevel=2)
        return functools.reduce(np.fmax, found) if found else None
