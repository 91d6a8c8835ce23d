"""What a fit found out, and whether a new table is of the kind that it was fitted on."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from forecasting_plugins.data import fill
from forecasting_plugins.data.steps import describe
from forecasting_plugins.forecasters.base import State
from forecasting_plugins.intervals import Calibration
from forecasting_plugins.panel import Panel
from metaheur.errors import UsageError, unknown


@dataclass
class Fitted:
    """Every field can be stored."""

    target: str
    known_stations: list[str]
    stations: list[str]  # those that are forecast
    step: float  # in seconds
    end: str
    zone: str | None
    variables: list[str]  # those that a forecast reads
    units: dict[str, str]
    floor: str  # from `lowest_possible`
    state: State
    searches: list[State]  # each with its method, evaluations and best scores
    calibration: State  # the fields of a `Calibration`
    calibrated_from: str  # the first origin that the model never saw an outcome of

    @property
    def intervals(self) -> Calibration:
        return Calibration(**self.calibration)

    def calibration_step(self, panel: Panel) -> int:
        """The step of `calibrated_from` on the panel's axis, which may begin after it."""
        return round((pd.Timestamp(self.calibrated_from) - panel.times[0]) / panel.step)

    @property
    def step_length(self) -> pd.Timedelta:
        return pd.Timedelta(seconds=self.step)

    @property
    def step_in_words(self) -> str:
        return describe(self.step_length)

    def name_station(self, panel: Panel) -> Panel:
        """Take a lone station that is only named after its file for the model's lone station."""
        are_lone = len(panel.stations) == len(self.known_stations) == 1
        if panel.unnamed and are_lone and panel.stations != self.known_stations:
            warnings.warn(
                f"the data names no station, and is taken to be from {self.known_stations[0]!r}",
                stacklevel=4,
            )
            return replace(panel, stations=self.known_stations)
        return panel

    def check_same_kind(self, panel: Panel) -> None:
        """Refuse a table that the model would misread."""
        if new := set(panel.stations) - set(self.known_stations):
            raise unknown("station", min(new), self.known_stations)
        if panel.step.total_seconds() != self.step:
            raise UsageError(
                f"the table's time step is {describe(panel.step)} but the model's is "
                f"{self.step_in_words}; give data at the model's step, average finer data with "
                "step (--step), or fit again"
            )
        if panel.zone != self.zone:
            raise UsageError(
                "only one of this table and the fitting data has a time zone; give times in the "
                "same form"
            )
        for name in self.variables:
            panel.check_unit(name, self.units)

    def warn_of_silence(self, panel: Panel) -> None:
        """Name what a forecast from the panel's last time has to do without."""
        latest = fill.last_seen(panel[self.target])[:, -1]
        silent = [
            f"{station} ({f'last read {panel.times[step]}' if step >= 0 else 'not forecast'})"
            for station, step in zip(panel.stations, latest, strict=True)
            if step < len(panel) - 1 and station in self.stations
        ]
        if silent:
            message = f"no reading of {self.target} at {panel.times[-1]} from {', '.join(silent)}"
            warnings.warn(message, stacklevel=3)
        if empty := [name for name in self.variables if np.isnan(panel[name]).all()]:
            warnings.warn(f"the table has no reading of {', '.join(empty)}", stacklevel=3)
