"""The BP networks of three papers: screen the inputs, search the weights, back-propagate.

- `bp`: Wang and Yang (2020).
- `pso-bp`, `awpso-bp`, `rf-awpso-bp`: Zhu et al. (2025).
- `ga-bp`, `rf-ga-bp`: Liu et al. (2023).

The defaults were chosen on validation data; `preset="paper"` gives each paper's own settings.
"""

from typing import Any, ClassVar

import numpy as np

import forecasting_plugins as fp
from forecasting_plugins.checks import Rows
from forecasting_plugins.forecasters.base import State
from forecasting_plugins.forecasters.tabular import TabularModel
from forecasting_plugins.search.backprop import backpropagate
from forecasting_plugins.search.network import Network
from forecasting_plugins.splits import Split, sample_rows
from metaheur.checks import whole

Options = dict[str, Any]

_NETWORK = {
    "hidden": 32,
    "extra": None,
    "activation": "relu",
    "output": "linear",
    "loss": "mse",
    "scale": "z-score",
}
_TRAINING = {"epochs": 200, "patience": 10, "learning_rate": 0.003, "decay": 0.5}
_SEARCH = {"population": 30, "bound": 0.25}
_SCREENING = {"threshold": None, "count": None}
_SEARCH_ROWS, _GENERATIONS = 4096, 200
_INSTEAD = {"hidden": "extra", "threshold": "count"}  # the second, if given, unsets the first

_PAPER = {
    "features": "readings",
    "hidden": None,
    "activation": "sigmoid",
    "decay": 0.0,
    "learning_rate": 0.01,
}
_XIAN = _PAPER | {"hidden": 7, "output": "relu", "fill": "mean"}
_SWARM = _PAPER | {"scale": "min-max", "population": 20, "bound": 5.0}
_GENETIC = _PAPER | {"scale": "min-max", "loss": "mae", "bound": 1.0}


class BP(TabularModel):
    """Back-propagation from random weights, with an output per horizon."""

    defaults: ClassVar[Options] = TabularModel.defaults | _NETWORK | _TRAINING
    presets: ClassVar[dict[str, Options]] = {"paper": _XIAN}

    def choose_columns(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.ones(X.shape[1], bool)

    def start(self, split: Split, X: np.ndarray, y: np.ndarray) -> Network:
        return Network.untrained(X, y, **self._some(_NETWORK)).randomized(self.settings.seed)

    def learn(self, split: Split, training: Rows, validation: Rows) -> State:
        kept = self.choose_columns(*training)
        training, validation = ((X.compress(kept, axis=1), y) for X, y in (training, validation))
        network = backpropagate(
            self.start(split, *training),
            training,
            validation,
            seed=self.settings.seed,
            deadline=split.deadline,
            **self._some(_TRAINING),
        )
        return {"kept": kept, "network": network.to_state()}

    def apply(self, state: State, X: np.ndarray) -> np.ndarray:
        network = Network.from_state(state["network"])
        return network.predict(X[:, state["kept"]]).reshape(len(X), -1)

    def _some(self, names: Options) -> Options:
        given = self.settings.options
        unset = {name for name, other in _INSTEAD.items() if other in given and name not in given}
        return {name: None if name in unset else self.options[name] for name in names}


class SearchedBP(BP):
    """Back-propagation from the best weights that an optimizer finds on a sample of the rows."""

    defaults: ClassVar[Options] = BP.defaults | _SEARCH
    keywords = ("optimizer", "checkpoint", "device")
    method: ClassVar[str]

    def start(self, split: Split, X: np.ndarray, y: np.ndarray) -> Network:
        rows = sample_rows(len(X), _SEARCH_ROWS, self.settings.seed)
        problem = fp.NetworkWeights(X[rows], y[rows], **self._some(_NETWORK | {"bound": None}))
        population = whole("population", self.options["population"])
        result = self.minimize(
            problem,
            split=split,
            method=self.method,
            max_evals=population * _GENERATIONS,
            population=population,
            dtype="float32",  # twice as fast, and a ranking needs no more
        )
        return problem.network(result.x)


class ScreenedBP(SearchedBP):
    """The same, on the inputs that a random forest finds important."""

    defaults: ClassVar[Options] = SearchedBP.defaults | _SCREENING

    def choose_columns(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        rule = self._some(_SCREENING)
        if rule == _SCREENING:
            rule["count"] = (X.shape[1] + 1) // 2
        return fp.screen(X, y, seed=self.settings.seed, **rule).kept


class PSOBP(SearchedBP):
    method = "pso"
    presets: ClassVar[dict[str, Options]] = {"paper": _SWARM}


class AWPSOBP(PSOBP):
    method = "awpso"


class RFAWPSOBP(ScreenedBP):
    method = "awpso"
    presets: ClassVar[dict[str, Options]] = {"paper": _SWARM | {"threshold": 0.035}}


class GABP(SearchedBP):
    method = "ga"
    presets: ClassVar[dict[str, Options]] = {"paper": _GENETIC}


class RFGABP(ScreenedBP):
    method = "ga"
    presets: ClassVar[dict[str, Options]] = {"paper": _GENETIC}
