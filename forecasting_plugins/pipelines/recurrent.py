"""A recurrent network on a window of readings, and the base of the wavelet papers' models.

The defaults were chosen on validation data; `preset="paper"` gives a paper's own settings.
"""

import time
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

import metaheur as mh
from forecasting_plugins.data.scale import Scaler
from forecasting_plugins.features import channels
from forecasting_plugins.features.channels import MOST_ROWS, Channels
from forecasting_plugins.features.windows import MOST_STEPS, Windows
from forecasting_plugins.forecasters.base import Model, State
from forecasting_plugins.networks import recurrent
from forecasting_plugins.networks.recurrent import Recipe, Sequences
from forecasting_plugins.networks.training import find_device
from forecasting_plugins.panel import Panel
from forecasting_plugins.settings import Settings
from forecasting_plugins.splits import Examples, Origins, Split
from metaheur.checks import whole
from metaheur.errors import UsageError

Options = dict[str, Any]

_PAPER = {
    "features": "readings",
    "scale": "min-max",
    "loss": "mse",
    "schedule": "plateau",
    "decay": 0.0,
    "input_dropout": 0.0,
    "shortcut": False,
}
CHANG = _PAPER | {  # Chang et al. (2023), table 2
    "inputs": "target",
    "fill": "neighbours",
    "window": 36,
    "layers": 3,
    "units": 135,
    "dropout": 0.16,
    "learning_rate": 0.01,
    "batch_size": 94,
    "epochs": 50,
    "patience": 50,
    "reduce_after": 50,
}
CHANG_GRU = {"layers": 2, "units": 150, "dropout": 0.2, "batch_size": 32}  # table 3
SANKAR = _PAPER | {  # Sankar and Arasu (2025), section 4.6
    "window": 24,
    "layers": 2,
    "units": 50,
    "learning_rate": 0.0005,
    "batch_size": 64,
    "epochs": 100,
    "patience": 10,
    "reduce_after": 5,
}


class SequenceModel(Model):
    """One network for all stations and horizons. A subclass names its `kind`."""

    defaults: ClassVar[Options] = channels.OPTIONS | recurrent.OPTIONS
    presets: ClassVar[dict[str, Options]] = {"paper": SANKAR}
    keywords: ClassVar[tuple[str, ...]] = ("device",)
    kind: ClassVar[str] = "bilstm"
    networks: ClassVar[int] = 1

    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name, settings)
        find_device(settings.device)
        self.options["window"] = whole("window", self.options["window"], most=MOST_STEPS)
        self.recipe = Recipe(self.kind, **{name: self.options[name] for name in recurrent.OPTIONS})

    def fit(self, split: Split) -> State:
        encoder = Channels.fit(split, self.options)
        self.check_history(split, encoder.history)
        spans = self.spans(split)
        windows = [encoder.windows(split.panel, examples) for examples in spans]
        scaler, both = sequences(encoder, split.panel, spans, windows)
        part = self.learn(split, self.recipe, scaler, both)
        return {"channels": encoder.to_state(), "parts": [part]}

    def views(self, state: State, panel: Panel, origins: Origins) -> list[Windows]:
        """What each network reads. Their forecasts are summed."""
        return [Channels.from_state(state["channels"]).windows(panel, origins)]

    def predict(self, state: State, panel: Panel, target: str, origins: Origins) -> np.ndarray:
        latest, unit = Channels.from_state(state["channels"]).baseline(panel, origins)
        return latest + unit * sum(
            Scaler(**part["scaler"]).invert(recurrent.outputs(part["network"], windows))
            for part, windows in zip(state["parts"], self.views(state, panel, origins), strict=True)
        )

    def history(self, state: State) -> int:
        return Channels.from_state(state["channels"]).history

    def inputs(self, state: State) -> list[str]:
        return state["channels"]["features"]["inputs"]

    def spans(self, split: Split) -> list[Examples]:
        return list(split.sampled(MOST_ROWS, self.settings.seed))

    def learn(
        self, split: Split, recipe: Recipe, scaler: Scaler, both: list[Sequences], share: float = 1
    ) -> State:
        """Train one network, in `share` of the time that is left."""
        deadline = time.monotonic() + share * split.seconds_left()
        # Calibration forecasts from about as many origins as the validation span has.
        spare = self.networks * len(split.stations) * (len(split.panel) - split.cut)
        seed, device = self.settings.seed, self.settings.device
        network, _ = recipe.train(
            both[0], both[1], seed, device, deadline=deadline, spare_rows=spare
        )
        return {"recipe": vars(recipe), "scaler": vars(scaler), "network": network}

    def search(self, problem: Any, **keywords: Any) -> "mh.Result":
        """`minimize` with the optimizer on the CPU: the device is where networks train."""
        on_cpu = type(self)(self.name, replace(self.settings, device="cpu"))
        return on_cpu.minimize(problem, **keywords)

    def check_history(self, split: Split, steps: int) -> None:
        if steps > split.cut:
            raise UsageError(
                f"{self.name} reads {steps} steps back, and the training span has {split.cut}; "
                "give a longer history, or a shorter window or lower wavelet level"
            )


def sequences(
    encoder: Channels,
    panel: Panel,
    spans: list[Examples],
    windows: list[Windows],
    moves: list[np.ndarray] | None = None,
) -> tuple[Scaler, list[Sequences]]:
    """The training and validation spans as a network learns them, and the scaler of the outcomes.

    The outcomes are how far the target moved from its baseline, or else `moves`. An error
    counts by its unit, which lies between the best for clean air and the best for RMSE.
    """
    baselines = [encoder.baseline(panel, examples) for examples in spans]
    moves = moves or [span.y - latest for span, (latest, _) in zip(spans, baselines, strict=True)]
    units = [unit for _, unit in baselines]
    scaler = Scaler.fit(moves[0] / units[0])
    return scaler, [
        Sequences(own, scaler.transform(move / unit), unit)
        for own, move, unit in zip(windows, moves, units, strict=True)
    ]


class RNN(SequenceModel):
    kind = "rnn"


class LSTM(SequenceModel):
    kind = "lstm"
    presets: ClassVar[dict[str, Options]] = {"paper": CHANG}


class GRU(SequenceModel):
    kind = "gru"
    presets: ClassVar[dict[str, Options]] = {"paper": CHANG | CHANG_GRU}


class BiLSTM(SequenceModel):
    presets: ClassVar[dict[str, Options]] = {"paper": CHANG}


class BiGRU(SequenceModel):
    kind = "bigru"


class BiLSTMAttention(SequenceModel):
    kind = "bilstm-attention"
