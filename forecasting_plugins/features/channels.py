"""The readings as a row of channels per step, for models that learn from windows."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from forecasting_plugins.data.scale import Scaler
from forecasting_plugins.features.lags import LagFeatures, is_direction
from forecasting_plugins.features.wavelets import filtered
from forecasting_plugins.features.windows import Windows
from forecasting_plugins.panel import Panel
from forecasting_plugins.splits import Origins, Split
from forecasting_plugins.target import is_concentration

OPTIONS: dict[str, Any] = {
    "inputs": None,
    "features": "full",
    "fill": "forward",
    "scale": "z-score",
    "window": 12,
}
MOST_ROWS = 120_000  # more examples than this are sampled, which bounds the time of an epoch

_RECENT = 24  # steps in the mean that a drifting variable is measured from
_SOFTEST = 0.1  # of the mean: added to a concentration, so that clean air too can change


@dataclass(frozen=True)
class Channels:
    """Each variable's level; in full, also its latest change, the neighbours and the calendar."""

    features: LagFeatures  # fills the gaps, and gives a step's row
    window: int
    full: bool
    sources: list[str]  # of each channel: a variable, "neighbours" or "calendar"
    kinds: list[str]  # of each: "level", "change" or "context"
    rooted: np.ndarray  # the levels taken by their square root, which evens out their changes
    drifting: np.ndarray  # the levels taken from their recent mean
    scaler: Scaler

    @classmethod
    def fit(cls, split: Split, options: dict[str, Any]) -> "Channels":
        """Settle the `OPTIONS` from the training span alone."""
        panel, examples = split.panel, split.sampled(MOST_ROWS, seed=0)[0]
        if options["inputs"] == "target" and "target" not in panel.readings:
            options = options | {"inputs": split.target}
        features = LagFeatures.fit(split, options | {"lags": []})
        full = options["features"] == "full"
        names = [n for n in features.inputs for _ in range(1 + is_direction(n))]
        calendar = ["calendar"] * 2 * len(features.cycles)
        width = features.rows(panel.until(1), Origins(*np.zeros((2, 1), int)))[0].shape[1]
        context = ["neighbours"] * (width - len(names) - len(calendar)) + calendar
        changes = names if full else []
        # With less than a year to learn from, the next season's levels would be unlike any seen.
        drifts = features.from_latest and "year" not in features.cycles
        unscaled = cls(
            features=features,
            window=options["window"],
            full=full,
            sources=names + changes + context,
            kinds=["level"] * len(names) + ["change"] * len(changes) + ["context"] * len(context),
            rooted=np.array([full and is_concentration(panel, name) for name in names]),
            drifting=np.array([drifts and name != split.target for name in names]),
            scaler=Scaler(np.zeros(1), np.ones(1)),
        )
        rows = unscaled._unscaled(panel, examples, 0).back()
        return replace(unscaled, scaler=Scaler.fit(rows, options["scale"]))

    @property
    def history(self) -> int:
        return int(self.window) + (_RECENT - 1 if self.drifting.any() else int(self.full))

    def windows(self, panel: Panel, origins: Origins, earlier: int = 0) -> Windows:
        """The window at each origin. The values begin `earlier` steps sooner, for a filter."""
        windows = self._unscaled(panel, origins, earlier)
        values = np.empty(windows.values.shape, np.float32)  # each step's channels side by side
        for own, unscaled in zip(values, windows.values, strict=True):
            scaled = self.scaler.transform(unscaled)
            own[:] = np.arcsinh(scaled) if self.full else scaled  # draws in wild readings
        return windows.of(values)

    def baseline(self, panel: Panel, origins: Origins) -> tuple[np.ndarray, np.ndarray]:
        """What an outcome is measured from, and in what unit, as one column each.

        A concentration moves more the higher it is, about as its square root.
        """
        features, target = self.features, self.features.target
        if not features.from_latest:
            return np.zeros((len(origins), 1)), np.ones((len(origins), 1))
        means = features.means[[features.inputs.index(target)]]
        latest = replace(features, inputs=[target], means=means, cycles=[]).rows(panel, origins)[1]
        if self.rooted[self.sources.index(target)]:
            return latest, np.sqrt(latest / (means.mean() or 1) + _SOFTEST)
        return latest, np.ones_like(latest)

    def make_up(self) -> pd.DataFrame:
        """For explanations: a row per channel, with a 1 under its (variable, band)."""
        ones = pd.get_dummies(self.sources, dtype=float)
        columns = pd.MultiIndex.from_product([ones.columns, [""]])
        return pd.DataFrame(ones.to_numpy(), self.sources, columns)

    def _unscaled(self, panel: Panel, origins: Origins, earlier: int) -> Windows:
        stations, series = np.unique(origins.station, return_inverse=True)
        first = max(origins.step.min() + 1 - self.history - earlier, 0)
        steps = np.arange(first, origins.step.max() + 1)
        every = Origins(stations.repeat(len(steps)), np.tile(steps, len(stations)))
        rows = self.features.rows(panel.until(steps[-1] + 1), every)[0]
        rows = rows.reshape(len(stations), len(steps), -1)
        levels, context = np.split(rows, [len(self.rooted)], axis=2)
        levels[..., self.rooted] = np.sqrt(levels[..., self.rooted])
        changes = [np.diff(levels, axis=1, prepend=levels[:, :1])] if self.full else []
        for channel in np.flatnonzero(self.drifting):
            levels[..., channel] -= filtered(levels[..., channel], np.full(_RECENT, 1 / _RECENT), 1)
        values = np.concatenate([levels, *changes, context], axis=2)
        return Windows.over(values, series, origins.step - first, self.window)

    def to_state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Channels":
        features, scaler = LagFeatures(**state["features"]), Scaler(**state["scaler"])
        return replace(cls(**state), features=features, scaler=scaler)
