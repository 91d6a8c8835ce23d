"""Recurrent networks that read a window and give one row of outputs."""

from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from forecasting_plugins import checks
from forecasting_plugins.features.windows import Windows
from forecasting_plugins.networks import training
from forecasting_plugins.splits import sample_rows
from metaheur.checks import number, positive, whole
from metaheur.errors import UsageError

KINDS: dict[str, Any] = {
    "rnn": nn.RNN,
    "lstm": nn.LSTM,
    "gru": nn.GRU,
    "bilstm": nn.LSTM,
    "bigru": nn.GRU,
    "bilstm-attention": nn.LSTM,
}
MOST_LAYERS, MOST_UNITS, MOST_BATCH = 8, 1024, 8192
MOST_VALUES = 50_000_000  # of channels and units in one batch; each takes up to 60 bytes to train
_PREDICTED = 2**19  # such values at once, which stay in cache
_SHAPE = ("kind", "layers", "units", "dropout", "input_dropout", "shortcut")

Trained = dict[str, Any]  # a network's shape and weights, in a form that can be stored


class Recurrent(nn.Module):
    """Recurrent layers, and a linear layer on their summary of the window.

    `input_dropout` hides whole channels from the recurrent layers, which otherwise learn single
    episodes by heart within two epochs. With `shortcut` the linear layer also reads the last step.
    """

    def __init__(
        self,
        kind: str,
        inputs: int,
        outputs: int,
        layers: int,
        units: int,
        dropout: float,
        input_dropout: float,
        shortcut: bool,
    ) -> None:
        super().__init__()
        self.directions = _directions(kind)
        self.layers = KINDS[kind](
            inputs,
            units,
            layers,
            batch_first=True,
            dropout=dropout if layers > 1 else 0,  # torch applies it only between layers
            bidirectional=self.directions == 2,
        )
        width = self.directions * units
        self.attention = None
        if kind.endswith("attention"):  # additive (Bahdanau et al., 2015)
            self.attention = nn.Sequential(nn.Linear(width, units), nn.Tanh(), nn.Linear(units, 1))
            width *= 2
        self.dropout, self.input_dropout = nn.Dropout(dropout), nn.Dropout(input_dropout)
        self.shortcut, self.head = shortcut, nn.Linear(width + shortcut * inputs, outputs)
        # Training then starts from the mean outcome, and no epoch that does worse is kept.
        for values in self.head.parameters():
            nn.init.zeros_(values)

    def summary(self, windows: Tensor) -> Tensor:
        """The top layer's final state in each direction, and with attention a mean of its steps.

        The last step's output would not do: its backward half has seen that one step alone.
        """
        steps, final = self.layers(windows)
        hidden = final[0] if isinstance(final, tuple) else final
        parts = list(hidden[-self.directions :])
        if self.attention is not None:
            parts.append((self.attention(steps).softmax(dim=1) * steps).sum(dim=1))
        return torch.cat(parts, dim=1)

    def forward(self, windows: Tensor) -> Tensor:
        shown = self.input_dropout(torch.ones_like(windows[:, :1]))
        summary = self.dropout(self.summary(windows * shown))
        return self.head(torch.cat([summary, windows[:, -1]], dim=1) if self.shortcut else summary)


class Sequences(NamedTuple):
    """Windows with their scaled outcomes, and how much each one's error counts."""

    windows: Windows
    y: np.ndarray
    weights: np.ndarray

    def sample(self, most: int, seed: int) -> "Sequences":
        rows = sample_rows(len(self.y), most, seed)
        return Sequences(self.windows.only(rows), self.y[rows], self.weights[rows])


@dataclass
class Recipe:
    """A network's shape and how to train it. `training.train` explains the settings."""

    kind: str = "bilstm"
    layers: int = 1
    units: int = 32
    dropout: float = 0.1
    input_dropout: float = 0.3
    shortcut: bool = True
    learning_rate: float = 0.005
    batch_size: int = 128
    epochs: int = 9
    patience: int = 10
    schedule: str = "cosine"
    reduce_after: int = 3
    decay: float = 0.1
    loss: str = "huber"

    def __post_init__(self) -> None:
        checks.one_of("network", self.kind, KINDS)
        checks.one_of("loss", self.loss, training.LOSSES)
        checks.one_of("schedule", self.schedule, training.SCHEDULES)
        self.layers = whole("layers", self.layers, most=MOST_LAYERS)
        self.units = whole("units", self.units, most=MOST_UNITS)
        self.dropout = number("dropout", self.dropout, 0, 0.9)
        self.input_dropout = number("input_dropout", self.input_dropout, 0, 0.9)
        if self.shortcut not in (True, False):
            raise UsageError(f"shortcut must be true or false, not {self.shortcut!r}")
        self.shortcut = bool(self.shortcut)
        self.learning_rate = positive("learning_rate", self.learning_rate)
        self.decay = number("decay", self.decay, least=0)
        self.batch_size = whole("batch_size", self.batch_size, most=MOST_BATCH)
        for name in "epochs", "patience", "reduce_after":
            setattr(self, name, whole(name, getattr(self, name)))

    def shortened(self, share: float) -> "Recipe":
        return replace(self, epochs=max(round(share * self.epochs), 1))

    def values(self, windows: Windows) -> int:
        """How many a batch holds, which is what its memory grows with."""
        return min(self.batch_size, len(windows)) * _values(vars(self), windows)

    @training.memory_guard()
    def train(
        self, examples: Sequences, held_out: Sequences, seed: int, device: str = "cpu", **run: Any
    ) -> tuple[Trained, float]:
        """The trained network and its validation loss. `run` is passed on to `training.train`."""
        if (values := self.values(examples.windows)) > MOST_VALUES:
            raise UsageError(
                f"a batch would hold {values:,} values, and the limit is {MOST_VALUES:,}; use "
                f"{training.SMALLER}"
            )
        settings, place = dict(vars(self)), training.find_device(device)
        shape = {name: settings.pop(name) for name in _SHAPE}
        shape |= {"inputs": examples.windows.values.shape[2], "outputs": examples.y.shape[1]}
        network = _built(shape, seed).to(place)
        learnt, held = (
            training.Examples(_on(place, windows), _tensor(y, place), _tensor(weights, place))
            for windows, y, weights in (examples, held_out)
        )
        losses = training.train(network, learnt, held, clip=1.0, seed=seed, **settings, **run)
        weights = {name: each.cpu().numpy() for name, each in network.state_dict().items()}
        return {"shape": shape, "weights": weights}, float(np.nanmin(losses))


OPTIONS = {field.name: field.default for field in fields(Recipe) if field.name != "kind"}


@training.memory_guard()
def outputs(trained: Trained, windows: Windows) -> np.ndarray:
    """A trained network's outputs, computed on the CPU wherever it was trained."""
    network = _built(trained["shape"], seed=0)
    network.load_state_dict({name: torch.tensor(w) for name, w in trained["weights"].items()})
    block = max(_PREDICTED // _values(trained["shape"], windows), 8)
    inputs = _on(torch.device("cpu"), windows)
    return training.predict(network, inputs, len(windows), block).numpy()


def _built(shape: dict[str, Any], seed: int) -> Recurrent:
    """In float32, whatever default the user has given torch."""
    with training.seeded(seed):
        return Recurrent(**shape).float()


def _values(shape: dict[str, Any], windows: Windows) -> int:
    """In one window: those of every channel and unit at every step."""
    units = shape["layers"] * _directions(shape["kind"]) * shape["units"]
    return len(windows.offsets) * (windows.values.shape[2] + units)


def _directions(kind: str) -> int:
    return 2 if kind.startswith("bi") else 1


def _tensor(values: np.ndarray, place: torch.device) -> Tensor:
    return torch.as_tensor(values, dtype=torch.float32, device=place)


def _on(place: torch.device, windows: Windows) -> Windows:
    positions = (windows.series, windows.end, windows.offsets)
    return Windows(
        _tensor(windows.values, place), *(torch.tensor(p, device=place) for p in positions)
    )
