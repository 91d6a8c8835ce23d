"""Pooled networks as candidates of `auto`. Training needs torch; a forecast needs only NumPy.

A network does not give the change itself, but how much of each of a few "levers" to take: the
latest changes, the gap to the neighbours and the like. So it can follow a front of any size.
"""

import math
import time
from typing import Any, ClassVar

import numpy as np

import metaheur as mh
from forecasting_plugins.features.layout import Layout
from forecasting_plugins.forecasters.auto.family import Family, Params
from forecasting_plugins.forecasters.auto.folds import Fold, Training, emphasis, relative
from forecasting_plugins.forecasters.base import State
from forecasting_plugins.splits import blocks, sample_rows
from metaheur.errors import require

_USUAL_WIDTH = 192
_LEVER = 0.2  # the size of a lever, beside the constant one
_BLOCK = 4096
_DAYS_FOR_SEASONS = 3 * 365


class Networks(Family):
    """The fidelity of a call is the number of folds that it validates on."""

    tilt: ClassVar[float]  # see `emphasis`
    first: ClassVar[Params]

    def __init__(
        self, folds: list[Fold], horizons: tuple[int, ...], seed: int, work: int, deadline: float
    ) -> None:
        super().__init__(folds, horizons, seed)
        self.work, self.deadline = work, deadline
        self.checkpoint_key = f"{self.name} 1"  # the checkpoint's name stands for the data
        self._errors: dict[tuple[bytes, int, int], np.ndarray] = {}

    def space(self) -> dict[str, Any]:
        first = self.first
        return super().space() | {
            "width": mh.Integer(first["width"] // 3, first["width"] * 3 // 2, log=True),
            "depth": mh.Integer(1, 3),
            "passes": mh.Integer(max(first["passes"] // 3, 1), first["passes"] * 5 // 2, log=True),
            "dropout": mh.Real(0, first["dropout"] + 0.2),
            "decay": mh.Real(first["decay"] / 8, first["decay"] * 6, log=True),
            "learning_rate": mh.Real(1e-3, 1e-2, log=True),
            "huber": mh.Real(0.4, 4, log=True),
        }

    def start(self) -> Params:
        return super().start() | self.first

    def doubtful(self, layout: Layout) -> list[str]:
        # A network uses the date to memorise single episodes, unless it has good reason not to.
        times = self.folds[-1].training.series.panel.times
        off = ["season"] if (times[-1] - times[0]).days < _DAYS_FOR_SEASONS else []
        return off if layout.weekly else [*off, "day of the week"]

    def __call__(self, params: Params, count: int) -> float:
        for number in range(count):
            key = _key(params), number, self.seed
            if key not in self._errors and self._forecast(params, number, self.seed) is None:
                return math.nan
        errors = sum(self._errors[_key(params), number, self.seed] for number in range(count))
        scores = relative(np.asarray(errors), self.naive[:count].sum(axis=0))
        return float(emphasis(self.horizons, self.tilt) @ scores)

    def validate(self, params: Params, seed: int) -> tuple[Params, list[np.ndarray]] | None:
        forecasts = []
        for number in range(len(self.folds)):
            if (forecast := self._forecast(params, number, seed)) is None:
                return None
            forecasts.append(forecast)
        return self._complete(params), forecasts

    def _forecast(self, params: Params, number: int, seed: int) -> np.ndarray | None:
        fold = self.folds[number]
        state = learn(self._complete(params), fold.training, seed, self.deadline)
        if state is None:
            return None
        forecast = apply([state], fold.validation.X)
        self._errors[_key(params), number, seed] = fold.squared_errors(forecast)
        return forecast

    def _complete(self, params: Params) -> Params:
        return _rounded(params) | {"tilt": min(self.tilt, 0), "work": self.work}


class Near(Networks):
    """Trained long, for the shortest horizons, where each example is news."""

    name, tilt = "near", -1.2
    first: ClassVar[Params] = {
        "width": 192, "depth": 2, "passes": 8, "dropout": 0.07, "decay": 0.3,
        "learning_rate": 0.003, "huber": 0.7,
    }  # fmt: skip


class Far(Networks):
    """Trained briefly: at long horizons the examples repeat each other, and are soon memorised."""

    name, tilt = "far", 0.3
    first: ClassVar[Params] = {
        "width": 128, "depth": 2, "passes": 2, "dropout": 0.2, "decay": 1.5,
        "learning_rate": 0.003, "huber": 2.0,
    }  # fmt: skip


def learn(params: Params, training: Training, seed: int, deadline: float) -> State | None:
    """A trained network, or None if the deadline came first."""
    if time.monotonic() > deadline:
        return None
    mlp = require("forecasting_plugins.forecasters.auto.mlp", "forecast")
    rows, columns = training.rows, training.in_use(params["inputs"])
    levers = np.array([i for i in columns if training.columns[i].lever], int)
    work = int(params["work"] * min(_USUAL_WIDTH / params["width"], 1))
    chosen = sample_rows(len(rows.X), work, seed)
    passes = min(params["passes"], round(work / len(chosen)))
    y = rows.change[chosen] / rows.spread[chosen]
    sizes = np.sqrt(np.nansum(y * y, axis=0) / np.isfinite(y).sum(axis=0).clip(1)) + 1e-12
    state: State = {"columns": columns, "levers": levers, "sizes": sizes.astype(np.float32)}
    horizons = training.series.horizons
    state["layers"] = mlp.train(
        (_inputs(state, rows.X[chosen[part]]) for part in blocks(len(chosen), _BLOCK)),
        y / state["sizes"],
        len(horizons) * emphasis(horizons, params["tilt"]),
        params | {"passes": passes},
        seed,
        deadline,
    )
    return state if time.monotonic() <= deadline else None


def apply(copies: list[State], X: np.ndarray) -> np.ndarray:
    """The mean forecast of networks that read the same columns."""
    total = np.zeros((len(X), len(copies[0]["sizes"])))
    for rows in blocks(len(X), _BLOCK):
        inputs, levers = _inputs(copies[0], X[rows])
        for state in copies:
            *hidden, (last, bias) = state["layers"]
            values = inputs
            for weights, biases in hidden:
                values = np.maximum(values @ weights + biases, 0)
            shares = (values @ last + bias).reshape(len(inputs), -1, levers.shape[1])
            total[rows] += np.einsum("nhk,nk->nh", shares, levers) * state["sizes"]
    return total / len(copies)


def _inputs(state: State, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns in use with their tails drawn in, and the levers as they are."""
    inputs = X.take(state["columns"], axis=1)
    inputs /= np.sqrt(1 + 0.5 * np.abs(inputs))
    return inputs, np.hstack([np.ones((len(X), 1), np.float32), _LEVER * X[:, state["levers"]]])


def _rounded(params: Params) -> Params:
    """So that the start is the same point after its trip through the core."""
    return {name: round(v, 9) if isinstance(v, float) else v for name, v in params.items()}


def _key(params: Params) -> bytes:
    return np.hstack([value for _, value in sorted(_rounded(params).items())]).tobytes()
