"""Rows to learn from and to validate on, with every scale taken from the training rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from forecasting_plugins.data.scale import Scaler
from forecasting_plugins.features.context import Context
from forecasting_plugins.features.layout import Layout
from forecasting_plugins.splits import LEAST_TRAINING, Examples, Series, Split, sample_rows

FOLDS, VALIDATED = 2, 0.4  # validation spans, and the share of the time that they hold together
ALWAYS = "recent changes"  # the aspect that cannot be switched off

_SHORT = 500  # validated steps, which is about nine weeks of hourly data in all
_FURTHEST = 20  # standard deviations
_MOST_VALUES = 150_000_000  # in the rows of one training span, which is 0.6 GB


@dataclass(frozen=True)
class Rows:
    X: np.ndarray  # z-scores
    change: np.ndarray  # from the latest reading: a column per horizon, NaN where unobserved
    spread: np.ndarray  # one column; models forecast change / spread
    step: np.ndarray


class Training:
    """The examples before the step `stop`, at all stations, whichever of them are forecast."""

    def __init__(self, series: Series, layout: Layout, stop: int, most: int, seed: int) -> None:
        self.series, self.seed = series, seed
        self.context = Context.fit(layout, series.panel.until(stop))
        self.columns = self.context.columns(series.panel)
        self.most = min(most, _MOST_VALUES // (len(self.columns) + 20 * len(series.horizons)))
        pooled = replace(series, stations=np.arange(len(series.panel.stations)))
        self.rows = self._unscaled(pooled.sample(0, stop, self.most, 4 * layout.reach, seed))
        some = self.rows.X[sample_rows(len(self.rows.X), 20_000, seed)]
        scaler = Scaler.fit(some)
        # A column that never varied here says nothing, whatever it does later.
        gains = (np.ptp(some, axis=0) > 1e-6) / scaler.spread
        self.scaling = np.array([scaler.offset, gains], np.float32)
        standardise(self.rows.X, self.scaling)

    def later(self, first: int, stop: int) -> Rows:
        """Examples to validate on, at the stations that are forecast."""
        run = 4 * self.context.layout.reach
        rows = self._unscaled(self.series.sample(first, stop, self.most // 3, run, self.seed))
        standardise(rows.X, self.scaling)
        return rows

    @cached_property
    def switches(self) -> list[tuple[str, str]]:
        """What a mask has an entry for: each aspect, and each variable besides the target."""
        aspects = dict.fromkeys(c.aspect for c in self.columns if c.aspect != ALWAYS)
        others = self.context.layout.variables[1:]
        return [("aspect", name) for name in aspects] + [("variable", name) for name in others]

    def in_use(self, mask: np.ndarray) -> np.ndarray:
        """The numbers of the columns that a mask leaves on."""
        return np.flatnonzero(~self._needs[:, ~np.asarray(mask, bool)].any(axis=1))

    @cached_property
    def _needs(self) -> np.ndarray:
        """(columns, switches): whether a column is off without a switch."""
        needs = [[getattr(c, kind) == name for kind, name in self.switches] for c in self.columns]
        return np.array(needs, bool)

    def _unscaled(self, examples: Examples) -> Rows:
        panel = self.series.panel
        X = np.empty((len(examples), len(self.columns)), np.float32)
        for rows, block in self.context.blocks(panel, examples):
            X[rows] = block
        latest, spread = self.context.baseline(panel, examples)
        change = (examples.y - latest).astype(np.float32)
        return Rows(X, change, spread.astype(np.float32), examples.step)


@dataclass(frozen=True)
class Fold:
    training: Training
    validation: Rows

    def squared_errors(self, forecast: np.ndarray | float) -> np.ndarray:
        """The sum for each horizon, given forecasts of change / spread. Persistence's is 0."""
        rows = self.validation
        return np.nansum(np.square(forecast * rows.spread - rows.change, dtype=float), axis=0)


def spans(split: Split) -> list[tuple[int, int]]:
    """Rolling validation spans; or the split's own, if the first would leave too little before."""
    rolling = split.rolling(FOLDS, VALIDATED)
    readings = split.panel[split.target][split.stations]
    (first, _), (last, _), longest = rolling[0], rolling[-1], split.horizons[-1]
    began = np.flatnonzero(~np.isnan(readings).all(axis=0))[0]
    before = np.count_nonzero(~np.isnan(readings[:, began + longest : first]).all(axis=0))
    has_room = before >= 3 * LEAST_TRAINING and last <= split.cut
    return rolling if has_room else [(split.cut, len(split.panel))]


def are_short(folds: list[Fold]) -> bool:
    """Whether the data holds so few episodes that the next is likely to be unlike them all."""
    return sum(len(np.unique(fold.validation.step)) for fold in folds) < _SHORT


def standardise(X: np.ndarray, scaling: np.ndarray) -> np.ndarray:
    """In place."""
    X -= scaling[0]
    X *= scaling[1]
    return X.clip(-_FURTHEST, _FURTHEST, out=X)


def bands(horizons: tuple[int, ...]) -> list[np.ndarray]:
    """The positions of horizons that are chosen for together: 1, 2–3, 4–7, 8–15 and so on."""
    octaves = np.log2(horizons).astype(int)
    return [np.flatnonzero(octaves == octave) for octave in np.unique(octaves)]


def emphasis(horizons: tuple[int, ...], tilt: float) -> np.ndarray:
    """Weights that sum to 1. A band's weight goes as its horizons to the power `tilt`."""
    weights = np.array(horizons, float) ** tilt
    for band in bands(horizons):
        weights[band] /= len(band)
    return weights / weights.sum()


def relative(errors: np.ndarray, naive: np.ndarray) -> np.ndarray:
    """RMSE as a share of that of persistence, from sums of squares."""
    tiny = 1e-12 * naive.max() + 1e-30
    return np.sqrt((errors + tiny) / (naive + tiny))
