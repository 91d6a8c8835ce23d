"""A table as models see it: arrays with a row per station, on one shared time axis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from forecasting_plugins.data import grid, limits
from forecasting_plugins.data.names import find_column
from forecasting_plugins.data.steps import Axis, find_axis
from metaheur.errors import UsageError


@dataclass(frozen=True)
class Panel:
    """`panel[name]` is a read-only (stations, steps) array, NaN where nothing was observed."""

    stations: list[str]
    times: pd.DatetimeIndex
    axis: Axis
    readings: dict[str, np.ndarray]
    units: dict[str, str]
    zone: str | None  # "UTC" if the times came with a zone
    unnamed: bool = False  # whether the data did not name its stations

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> "Panel":
        return cls.from_regular(grid.regular(table))

    @classmethod
    def from_regular(cls, table: pd.DataFrame) -> "Panel":
        """From a table that is on its time axis already."""
        variables, (row, stations) = grid.variables(table), pd.factorize(table["station"])
        times = table["time"].to_numpy().view("int64")
        distinct = np.sort(pd.unique(times))
        axis = find_axis(np.zeros_like(distinct), distinct)
        first, last = axis.nearest(distinct[[0, -1]])[0]
        shape = len(stations), int(last - first) + 1
        limits.check_table(shape[0] * shape[1], len(variables))
        values = table[variables].to_numpy(float).T
        if len(table) < shape[0] * shape[1]:  # some station begins late or ends early
            rows, values = values, np.full((len(variables), shape[0] * shape[1]), np.nan)
            values[:, row * shape[1] + axis.nearest(times)[0] - first] = rows
        readings = dict(zip(map(str, variables), values.reshape(-1, *shape), strict=True))
        units, zone = table.attrs.get("units", {}), table.attrs.get("timezone")
        names, stamps = stations.tolist(), _stamps(axis, np.arange(first, last + 1))
        return cls(names, stamps, axis, readings, units, zone, table.attrs.get("unnamed") == names)

    @property
    def step(self) -> pd.Timedelta:
        return self.axis.step_length

    def __getitem__(self, name: str) -> np.ndarray:
        values = self.readings[self.column(name)].view()
        values.flags.writeable = False
        return values

    def __len__(self) -> int:
        return len(self.times)

    def column(self, name: str) -> str:
        """The variable that `name` means, whatever its case, punctuation or unit."""
        return name if name in self.readings else find_column(self.readings, name)

    def times_of(self, steps: np.ndarray) -> pd.DatetimeIndex:
        """The times of any steps, including those after the last."""
        return _stamps(self.axis, self.axis.nearest(self.times[:1].asi8)[0] + steps)

    def check_unit(self, name: str, fitted_units: Mapping[str, str]) -> None:
        """Refuse a variable that a model was fitted on, if it is absent or in another unit."""
        try:
            unit, fitted = self.units.get(self.column(name)), fitted_units.get(name)
        except UsageError:
            raise UsageError(f"the table lacks {name}, which the model uses; add it") from None
        if unit and fitted and unit != fitted:
            raise UsageError(
                f"{name} is in {unit} but the model was fitted on {fitted}; convert it, "
                "or fit again"
            )

    def until(self, stop: int) -> "Panel":
        """Only the steps before `stop`."""
        readings = {name: values[:, :stop] for name, values in self.readings.items()}
        return replace(self, times=self.times[:stop], readings=readings)

    def rows_of(self, stations: Sequence[str]) -> np.ndarray:
        """-1 for a station that the panel lacks."""
        rows = {name: row for row, name in enumerate(self.stations)}
        return np.array([rows.get(name, -1) for name in stations], int)

    def of_stations(self, stations: Sequence[str]) -> "Panel":
        """With these stations in this order. One that the panel lacks is silent throughout."""
        if list(stations) == self.stations:
            return self
        rows = self.rows_of(stations)
        absent = (rows < 0)[:, None]
        readings = {name: np.where(absent, np.nan, v[rows]) for name, v in self.readings.items()}
        return replace(self, stations=list(stations), readings=readings)

    def moment(self, when: Any) -> pd.Timestamp:
        """`when` as a time on this axis."""
        try:
            # Text must put the year first: 01/02/2016 could be either of two days.
            moment = pd.to_datetime(str(when), format="ISO8601")
        except (TypeError, ValueError):
            moment = pd.NaT
        if moment is pd.NaT:
            raise UsageError(f"{when!r} is not a time; write it as in 2016-01-31 18:00")
        if moment.tz is not None and self.zone is None:
            raise UsageError(f"{when} has a time zone but the table has none; leave the zone out")
        return moment if moment.tz is None else moment.tz_convert(None)


def _stamps(axis: Axis, slots: np.ndarray) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(axis.times(slots).view("datetime64[us]"))
