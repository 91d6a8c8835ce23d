"""India's National Air Quality Index (CPCB 2014).

The published bands have gaps and the last has no top. We join the bands into a continuous line,
and continue the slope of "Very poor" through "Severe".
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from forecasting_plugins.air_quality import hours, scales
from forecasting_plugins.air_quality.standard import Standard, count

_INDICES = (0, 50, 100, 200, 300, 400)
_NODES: dict[str, tuple[float, ...]] = {
    "PM2.5": (0, 30, 60, 90, 120, 250),
    "PM10": (0, 50, 100, 250, 350, 430),
    "SO2": (0, 40, 80, 380, 800, 1600),
    "NO2": (0, 40, 80, 180, 280, 400),
    "CO": (0, 1, 2, 10, 17, 34),
    "O3": (0, 50, 100, 168, 208, 748),
    "NH3": (0, 200, 400, 800, 1200, 1800),
    "Pb": (0, 0.5, 1, 2, 3, 3.5),
}


@dataclass
class India(Standard):
    capped: bool = True
    units: ClassVar = dict.fromkeys(_NODES, "µg/m³") | {"CO": "mg/m³"}
    daily_hours: ClassVar = {"CO": 8, "O3": 8}
    categories: ClassVar = {
        "Good": 50,
        "Satisfactory": 100,
        "Moderately polluted": 200,
        "Poor": 300,
        "Very poor": 400,
        "Severe": np.inf,
    }
    needs = "three pollutants, with PM2.5 or PM10 among them"

    def averages(self, pollutant: str, hourly: np.ndarray, daily: bool) -> dict[int, np.ndarray]:
        if pollutant not in self.daily_hours:
            return {24: hours.mean(hourly, 24, least=16)}
        top = hours.highest(hours.mean(hourly, 8, least=6), 24, least=1)
        averages = {8: np.where(hours.count(hourly, 24) >= 16, top, np.nan)}
        return averages | ({1: hours.highest(hourly, 24, least=16)} if pollutant == "O3" else {})

    def sub_index(self, pollutant: str, averages: dict[int, np.ndarray]) -> np.ndarray | None:
        values = averages.get(self.daily_hours.get(pollutant, 24))
        if values is None:
            return None
        if pollutant == "O3" and 1 in averages:  # the two top bands are for the highest hour
            hourly = np.where(np.isnan(averages[1]), values, np.maximum(averages[1], 208))
            values = np.where(values > 208, hourly, values)
        index = scales.rounded_half_up(
            values, scales.line(_NODES[pollutant], _INDICES, goes_on=True)
        )
        return np.minimum(index, 500) if self.capped else index

    def is_valid(self, sub_indices: dict[str, np.ndarray], index: np.ndarray) -> np.ndarray:
        particulates = [values for what, values in sub_indices.items() if what.startswith("PM")]
        return (count(particulates) > 0) & (count(sub_indices.values()) >= 3)
