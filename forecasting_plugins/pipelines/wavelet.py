"""W-BiLSTM(PSO)-GRU and its two ablations (Chang et al., 2023).

The target is split into a low and a high band, a network forecasts each, and the two are summed.
The paper appears to decompose the whole series; these bands come from the past alone.
"""

import math
import time
from dataclasses import replace
from typing import ClassVar

import numpy as np

from forecasting_plugins.data import fill
from forecasting_plugins.data.scale import Scaler
from forecasting_plugins.features.channels import Channels
from forecasting_plugins.features.wavelets import band_filters, filtered
from forecasting_plugins.features.windows import Windows
from forecasting_plugins.forecasters.base import State
from forecasting_plugins.networks.recurrent import Recipe, Sequences
from forecasting_plugins.panel import Panel
from forecasting_plugins.pipelines.recurrent import (
    CHANG,
    CHANG_GRU,
    Options,
    SequenceModel,
    sequences,
)
from forecasting_plugins.splits import Examples, Origins, Split
from metaheur.checks import whole
from metaheur.errors import UsageError

_HIGH = {f"high_{name}": value for name, value in CHANG_GRU.items()}
_SEARCH_ROWS, _EVALUATIONS, _SEARCH_SHARE = 8192, 27, 0.6


class WBiLSTM(SequenceModel):
    """A BiLSTM for each band. The high band's settings are the low one's, unless given."""

    defaults: ClassVar[Options] = (
        SequenceModel.defaults | {"wavelet": "db4", "wavelet_level": 1} | dict.fromkeys(_HIGH)
    )
    presets: ClassVar[dict[str, Options]] = {"paper": CHANG}
    high_kind: ClassVar[str] = "bilstm"
    networks = 2

    def fit(self, split: Split) -> State:
        own = {name: self.options[f"high_{name}"] for name in CHANG_GRU}
        own = {name: value for name, value in own.items() if value is not None}
        high = replace(self.recipe, kind=self.high_kind, **own)
        encoder, panel, spans = Channels.fit(split, self.options), split.panel, self.spans(split)
        if split.target not in encoder.sources:
            raise UsageError(f"{self.name} decomposes {split.target}; add it to the inputs")
        bands = band_filters(self.options["wavelet"], self.options["wavelet_level"])
        filters = np.array([bands[0], bands[1:].sum(axis=0)])
        state = {"channels": encoder.to_state(), "filters": filters}
        self.check_history(split, self.history(state))
        views = [self.views(state, panel, examples) for examples in spans]

        def band(number: int) -> tuple[Scaler, list[Sequences]]:
            moves = [band_moves(encoder, split, examples, filters[number]) for examples in spans]
            return sequences(encoder, panel, spans, [view[number] for view in views], moves)

        scaler, both = band(0)
        low = self.learn(split, self.choose(split, both), scaler, both, share=0.5)
        return state | {"parts": [low, self.learn(split, high, *band(1))]}

    def choose(self, split: Split, both: list[Sequences]) -> Recipe:
        """The low band's network."""
        return self.recipe

    def views(self, state: State, panel: Panel, origins: Origins) -> list[Windows]:
        """Each band's network reads that band of the target, and the other inputs whole."""
        encoder, filters = Channels.from_state(state["channels"]), state["filters"]
        windows = encoder.windows(panel, origins, earlier=filters.shape[1] - 1)
        own = np.array(encoder.sources) == encoder.features.target
        views = [windows.of(windows.values.copy()), windows]
        for view, weights in zip(views, filters, strict=True):
            view.values[..., own] = filtered(view.values[..., own], weights, axis=1)
        return views

    def history(self, state: State) -> int:
        return super().history(state) + state["filters"].shape[1] - 1


class WBiLSTMGRU(WBiLSTM):
    """A GRU for the high band."""

    presets: ClassVar[dict[str, Options]] = {"paper": CHANG | _HIGH}
    high_kind = "gru"


class WBiLSTMPSOGRU(WBiLSTMGRU):
    """The BiLSTM's architecture is searched on a sample of the rows, starting from the options."""

    defaults: ClassVar[Options] = WBiLSTMGRU.defaults | {"population": 6}
    keywords = ("optimizer", "workers", "checkpoint", "device")

    def choose(self, split: Split, both: list[Sequences]) -> Recipe:
        from forecasting_plugins.search.architecture import Architecture  # numba is slow to import

        settings = self.settings
        # The search can abandon a worker's trial, but one in this process has to stop itself.
        deadline = time.monotonic() + _SEARCH_SHARE * split.seconds_left()
        problem = Architecture(
            self.recipe,
            *(span.sample(_SEARCH_ROWS, settings.seed) for span in both),
            seed=settings.seed,
            device=settings.device,
            deadline=math.inf if "workers" in settings.search_keywords() else deadline,
        )
        result = self.search(
            problem,
            split=split,
            method="pso",
            max_evals=_EVALUATIONS,
            time_share=_SEARCH_SHARE,
            population=whole("population", self.options["population"]),
            fidelities=problem.fidelities,
            x0=problem.start,
        )
        return replace(self.recipe, **result.x or {})


def band_moves(
    encoder: Channels, split: Split, examples: Examples, weights: np.ndarray
) -> np.ndarray:
    """A band's share of each outcome. The shares of all bands sum to the target's own move.

    A model of changes measures a band from where it would be if the target stayed as it is. The
    readings already made then drop out, so the network need not learn the filter.
    """
    series = fill.forward(split.panel[split.target])
    latest = encoder.baseline(split.panel, examples)[0][:, 0]
    moves, count = np.empty_like(examples.y), 0
    for column, horizon in enumerate(split.horizons):
        taps = weights[:horizon] if encoder.features.from_latest else weights
        if len(taps) > count:  # later horizons all take the whole filter
            band, count = filtered(series, taps, axis=1), len(taps)
        later = np.minimum(examples.step + horizon, len(split.panel) - 1)
        moves[:, column] = band[examples.station, later] - latest * taps.sum()
    return np.where(np.isnan(examples.y), np.nan, moves)
