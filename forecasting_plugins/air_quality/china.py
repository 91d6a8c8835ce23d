"""China's index: HJ 633-2012, and HJ 633-2026, which replaces it from March 2026."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from forecasting_plugins.air_quality import hours, scales
from forecasting_plugins.air_quality.standard import Standard, count

_INDICES = (0, 50, 100, 150, 200, 300, 400, 500)
Nodes = dict[tuple[str, int], tuple[int, ...]]
_NODES_2012: Nodes = {
    ("PM2.5", 24): (0, 35, 75, 115, 150, 250, 350, 500),
    ("PM10", 24): (0, 50, 150, 250, 350, 420, 500, 600),
    ("SO2", 24): (0, 50, 150, 475, 800, 1600, 2100, 2620),
    ("SO2", 1): (0, 150, 500, 650, 800),
    ("NO2", 24): (0, 40, 80, 180, 280, 565, 750, 940),
    ("NO2", 1): (0, 100, 200, 700, 1200, 2340, 3090, 3840),
    ("CO", 24): (0, 2, 4, 14, 24, 36, 48, 60),
    ("CO", 1): (0, 5, 10, 35, 60, 90, 120, 150),
    ("O3", 1): (0, 160, 200, 300, 400, 800, 1000, 1200),
    ("O3", 8): (0, 100, 160, 215, 265, 800),
}
_NODES_2026: Nodes = _NODES_2012 | {
    ("PM2.5", 24): (0, 35, 60, 115, 150, 250, 350, 500),
    ("PM10", 24): (0, 50, 120, 250, 350, 420, 500, 600),
}


class _China(Standard):
    units: ClassVar = dict.fromkeys(["PM2.5", "PM10", "SO2", "NO2", "CO", "O3"], "µg/m³") | {
        "CO": "mg/m³"
    }
    daily_hours: ClassVar = {"O3": 8}
    categories: ClassVar = {
        "Excellent": 50,
        "Good": 100,
        "Lightly polluted": 150,
        "Moderately polluted": 200,
        "Heavily polluted": 300,
        "Severely polluted": np.inf,
    }
    primary_above = 50
    nodes: ClassVar[Nodes]

    def _lookup(self, pollutant: str, period: int, values: np.ndarray) -> np.ndarray | None:
        """A sub-index, which stops at the last node of its row. Particulates have one row."""
        nodes = self.nodes.get((pollutant, 24 if pollutant.startswith("PM") else period))
        if nodes is None:
            return None
        return scales.rounded_up(values, scales.line(nodes, _INDICES, goes_on=False))


def _daily_ozone(hourly: np.ndarray) -> np.ndarray:
    """The highest of the 17 windows of 8 hours within a day (HJ 663)."""
    return hours.highest(hours.mean(hourly, 8, least=6), 17, least=14, unless_above=160)


@dataclass
class China2012(_China):
    hourly_pm: bool = False
    nodes: ClassVar = _NODES_2012

    def averages(self, pollutant: str, hourly: np.ndarray, daily: bool) -> dict[int, np.ndarray]:
        if pollutant == "O3" and daily:
            return {8: _daily_ozone(hourly), 1: hours.highest(hourly, 24, 20, unless_above=200)}
        if pollutant == "O3":
            return {8: hours.mean(hourly, 8, least=6), 1: hourly}
        if daily or (pollutant.startswith("PM") and not self.hourly_pm):
            return {24: hours.mean(hourly, 24, least=20)}
        if pollutant == "SO2" and (is_off_row := hourly > 800).any():  # the day's mean takes over
            return {1: hourly, 24: np.where(is_off_row, hours.mean(hourly, 24, least=20), np.nan)}
        return {1: hourly}

    def sub_index(self, pollutant: str, averages: dict[int, np.ndarray]) -> np.ndarray | None:
        found = {
            period: index
            for period, values in averages.items()
            if (index := self._lookup(pollutant, period, values)) is not None
        }
        if pollutant == "SO2" and 1 in found:
            found[1] = np.where(averages[1] > 800, np.nan, found[1])
        if len(found) < 2:
            return next(iter(found.values()), None)
        if pollutant == "O3":  # past the end of the 8-hour row, the hourly one is the higher
            return np.fmax(found[8], found[1])
        longest, shortest = found[max(found)], found[min(found)]
        return np.where(np.isnan(longest), shortest, longest)


class China2026(_China):
    nodes: ClassVar = _NODES_2026
    needs = "all six pollutants, unless it is above 100"

    def averages(self, pollutant: str, hourly: np.ndarray, daily: bool) -> dict[int, np.ndarray]:
        if not daily:
            return {1: hourly}
        return {8: _daily_ozone(hourly)} if pollutant == "O3" else {24: hours.mean(hourly, 24, 20)}

    def sub_index(self, pollutant: str, averages: dict[int, np.ndarray]) -> np.ndarray | None:
        for period in sorted(averages, reverse=True):
            values = scales.rounded_to_even(averages[period], 1 if pollutant == "CO" else 0)
            if (index := self._lookup(pollutant, period, values)) is not None:
                return np.maximum(index, 1)
        return None

    def is_valid(self, sub_indices: dict[str, np.ndarray], index: np.ndarray) -> np.ndarray:
        return (count(sub_indices.values()) == len(self.units)) | (index > 100)
