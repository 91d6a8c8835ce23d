"""The shape and training settings of a BiLSTM as a search space."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from forecasting_plugins import checks
from forecasting_plugins.data.scale import Scaler
from forecasting_plugins.features.windows import Windows
from forecasting_plugins.networks import recurrent
from forecasting_plugins.networks.recurrent import Recipe, Sequences
from forecasting_plugins.networks.training import find_device
from metaheur.checks import number, whole
from metaheur.errors import UsageError
from metaheur.problem import Problem
from metaheur.variables import Choice, Integer, Variable

_WINDOW = 12
_SETTINGS = ["kind", *recurrent.OPTIONS]


class Architecture(Problem):
    """Variations on a recipe, each scored by its validation loss on prepared windows."""

    name = "BiLSTM architecture"
    fidelities = (1 / 9, 1 / 3, 1.0)  # shares of the epochs

    def __init__(
        self,
        recipe: Recipe,
        training: Sequences,
        validation: Sequences,
        *,
        seed: int,
        device: str,
        deadline: float = math.inf,
    ) -> None:
        self.recipe, self.training, self.validation = recipe, training, validation
        self.seed, self.device, self.deadline = seed, device, deadline
        # Every variable has steps, so that the search can remember what it has trained.
        self.space: dict[str, Variable] = {
            "layers": Integer(1, min(recipe.layers + 1, recurrent.MOST_LAYERS)),
            "units": Integer(
                min(16, recipe.units), min(2 * recipe.units, recurrent.MOST_UNITS), log=True
            ),
            "dropout": Choice(sorted({0.0, 0.1, 0.2, 0.3, 0.4, recipe.dropout})),
            "learning_rate": Choice(
                sorted({0.001, 0.002, 0.005, 0.01, 0.02, recipe.learning_rate})
            ),
            "batch_size": Choice(sorted({64, 128, 256, 512, recipe.batch_size})),
        }

    @property
    def start(self) -> dict[str, Any]:
        """The recipe's own point."""
        return {name: getattr(self.recipe, name) for name in self.space}

    @property
    def checkpoint_key(self) -> Any:
        """All that a score depends on but the deadline, which is another at each start."""
        spans = [(vars(s.windows), s.y, s.weights) for s in (self.training, self.validation)]
        return vars(self.recipe), self.seed, self.device, spans

    def __call__(self, params: Mapping[str, Any], fidelity: float = 1.0) -> float:
        """The validation loss; NaN, which ranks last, if the network is too large to train."""
        recipe = self._recipe(params).shortened(number("fidelity", fidelity, 0, 1))
        if recipe.values(self.training.windows) > recurrent.MOST_VALUES:
            return math.nan
        return self._train(recipe, progress=False)[1]

    def _recipe(self, params: Mapping[str, Any]) -> Recipe:
        if not isinstance(params, Mapping):
            raise UsageError(f"an architecture is a dict, as in result.x; got {params!r}")
        for name in params:
            checks.one_of("setting", name, _SETTINGS)
        return replace(self.recipe, **params)

    def _train(self, recipe: Recipe, progress: bool) -> tuple[recurrent.Trained, float]:
        both = self.training, self.validation
        return recipe.train(
            *both, self.seed, self.device, deadline=self.deadline, progress=progress
        )


class BiLSTMArchitecture(Architecture):
    """Find the layers, units, dropout, learning rate and batch size that validate best.

    >>> problem = BiLSTMArchitecture(X, y)  # doctest: +SKIP
    >>> result = mh.minimize(problem, max_evals=30, fidelities=problem.fidelities)  # doctest: +SKIP
    >>> network = problem.build(result.x)  # doctest: +SKIP

    Args:
        X: (steps, inputs) in time order, where y[i] is predicted from the `window` rows that end
            with row i; or ready windows, as (rows, steps, inputs).
        y: (rows,) or (rows, outputs). NaN marks an output that was not observed.
        window: 12 by default.
        validation: the share of rows to hold out from the end.
        settings: any of `Recipe`'s. A value fixes it, and a variable such as `mh.Integer(1, 4)`
            searches it.
    """

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        window: int | None = None,
        validation: float = 0.2,
        seed: int = 0,
        device: str = "cpu",
        **settings: Any,
    ) -> None:
        for name in settings:
            checks.one_of("setting", name, _SETTINGS)
        searched = {name: v for name, v in settings.items() if isinstance(v, Variable)}
        recipe = Recipe(**{name: v for name, v in settings.items() if name not in searched})
        find_device(device)
        windows = _windows(X, window)
        _, y = checks.examples(windows.back(), y, gaps=True)
        spans = checks.hold_out(np.arange(len(y)), y, checks.fraction("validation", validation))
        if any(np.isnan(outcomes).all() for _, outcomes in spans):
            raise UsageError("y needs outcomes in both the training and the validation rows")
        self._scalers = Scaler.fit(windows.back()[spans[0][0]]), Scaler.fit(spans[0][1])
        windows = windows.of(self._scalers[0].transform(windows.values).astype(np.float32))
        both = (
            Sequences(windows.only(rows), self._scalers[1].transform(y), np.ones((len(rows), 1)))
            for rows, y in spans
        )
        super().__init__(recipe, *both, seed=whole("seed", seed, 0, 2**32 - 1), device=device)
        self.space = {name: v for name, v in self.space.items() if name not in settings} | searched

    def build(self, params: Mapping[str, Any]) -> "TrainedNetwork":
        """The network that these settings train in full, and that scored `self(params)`."""
        trained, _ = self._train(self._recipe(params), progress=True)
        return TrainedNetwork(trained, len(self.training.windows.offsets), *self._scalers)


@dataclass(frozen=True)
class TrainedNetwork:
    """A trained network with its scalers."""

    trained: recurrent.Trained
    window: int
    x_scaler: Scaler
    y_scaler: Scaler

    def predict(self, X: ArrayLike) -> np.ndarray:
        """A prediction for each row of X, in the units of y: (rows,), or (rows, outputs)."""
        windows = _windows(X, self.window, len(self.x_scaler.offset))
        scaled = windows.of(self.x_scaler.transform(windows.values))
        y = self.y_scaler.invert(recurrent.outputs(self.trained, scaled))
        return y[:, 0] if y.shape[1] == 1 else y


def _windows(X: Any, length: int | None, inputs: int | None = None) -> Windows:
    try:
        X = np.asarray(X, float)
    except (TypeError, ValueError) as error:
        raise UsageError(f"X must be an array of numbers: {error}") from None
    if X.ndim != 3:
        X = checks.matrix("X", X, columns=inputs)
        length = _WINDOW if length is None else length
        return Windows.over(X[None], np.zeros(len(X), int), np.arange(len(X)), length)
    rows, steps, _ = shape = X.shape
    if length not in (None, steps):
        raise UsageError(f"X holds windows of {steps} steps, but the window is {length}")
    X = checks.matrix("X", X.reshape(rows * steps, shape[2]), columns=inputs).reshape(shape)
    return Windows.over(X, np.arange(rows), np.full(rows, steps - 1), steps)
