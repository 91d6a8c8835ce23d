"""Support vectors, a random forest and boosted trees, with settings searched by the core."""

import math
import time
from functools import partial
from typing import Any, ClassVar

import numpy as np

import metaheur as mh
from forecasting_plugins import limits
from forecasting_plugins.checks import Rows
from forecasting_plugins.data.scale import Scaler
from forecasting_plugins.forecasters.base import State
from forecasting_plugins.forecasters.forest import Forest
from forecasting_plugins.forecasters.tabular import TabularModel
from forecasting_plugins.settings import Settings
from forecasting_plugins.splits import Split, blocks, sample_rows
from metaheur.checks import whole
from metaheur.errors import require

Params = dict[str, Any]

_PILOT_ROWS = 300


class TunedModel(TabularModel):
    """One estimator per horizon, with one set of settings for all.

    The search scores settings on a sample of the rows, at the shortest and the longest horizon.
    """

    keywords = ("optimizer", "workers", "checkpoint")
    start: ClassVar[Params]  # the first settings tried
    search_rows: ClassVar[int]
    final_rows: ClassVar[int]
    precision: ClassVar[type] = np.float32  # of the inputs, as the library holds them
    growth: ClassVar[int] = 1  # the power of the rows that the cost of training grows as

    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name, settings)
        if "trees" in self.options:
            self.options["trees"] = whole("trees", self.options["trees"], most=limits.MOST_TREES)

    def space(self) -> dict[str, Any]:
        raise NotImplementedError

    def train(self, params: Params, X: np.ndarray, y: np.ndarray) -> Any:
        """A fitted estimator for z-scores."""
        raise NotImplementedError

    def estimate(self, estimator: Any, X: np.ndarray) -> np.ndarray:
        return estimator.predict(X)

    def learn(self, split: Split, training: Rows, validation: Rows) -> State:
        x_scaler, y_scaler = Scaler.fit(training[0]), Scaler.fit(training[1])
        X = x_scaler.transform(np.vstack([training[0], validation[0]]))
        X = X.astype(self.precision, copy=False)
        y = y_scaler.transform(np.vstack([training[1], validation[1]]))
        cut, params, estimators = len(training[0]), self.start, []
        if self.settings.max_evals != 1:  # or the start is all that would be tried
            params = self._search(split, (X[:cut], y[:cut]), (X[cut:], y[cut:]))
        for horizon, outcomes in enumerate(y.T):
            seconds = split.seconds_left() / (y.shape[1] - horizon)
            most = min(self._affordable(params, X, outcomes, seconds), self.final_rows)
            estimators.append(self.train(params, *self._sample(X, outcomes, most)))
        scalers = {"x_scaler": vars(x_scaler), "y_scaler": vars(y_scaler)}
        return scalers | {"params": params, "estimators": estimators}

    def apply(self, state: State, X: np.ndarray) -> np.ndarray:
        X = np.ascontiguousarray(Scaler(**state["x_scaler"]).transform(X), self.precision)
        y = np.column_stack([self.estimate(estimator, X) for estimator in state["estimators"]])
        return Scaler(**state["y_scaler"]).invert(y)

    def _search(self, split: Split, training: Rows, validation: Rows) -> Params:
        # A trial cannot be cut short, so it must be small enough for several to fit in the time;
        # but a search can be resumed only on the same rows.
        seconds = math.inf if self.settings.checkpoint else split.seconds_left() / 20
        most = self._affordable(self.start, training[0], training[1][:, 0], seconds)
        folds = [
            [
                self._sample(X, y[:, h], min(most, self.search_rows))
                for X, y in (training, validation)
            ]
            for h in sorted({0, len(split.horizons) - 1})
        ]
        # Workers get a copy of the objective, which must not hold the executor that runs them.
        plain = type(self)(self.name, Settings(**self.settings.stored()))
        result = self.minimize(
            partial(plain._validation_error, folds),
            self.space(),
            split=split,
            method="surrogate",
            max_evals=20,
            time_share=0.4,
            x0=self.start,
        )
        return dict(result.x)

    def _validation_error(self, folds: list[list[Rows]], params: Params) -> float:
        errors = (self.estimate(self.train(params, *rows), X) - y for rows, (X, y) in folds)
        return sum(float(np.mean(np.square(error))) for error in errors)

    def _sample(self, X: np.ndarray, y: np.ndarray, most: int) -> Rows:
        """Of the rows whose outcome is known."""
        known = np.flatnonzero(~np.isnan(y))
        chosen = known[sample_rows(len(known), most, self.settings.seed)]
        return X[chosen], y[chosen]

    def _affordable(self, params: Params, X: np.ndarray, y: np.ndarray, seconds: float) -> int:
        """About how many rows can be learnt in `seconds`, judged from ever larger pilot fits."""
        count = int(np.isfinite(y).sum())
        if seconds == math.inf:
            return count
        size, end = _PILOT_ROWS, time.monotonic() + seconds
        while size < min(count, self.final_rows):
            began = time.monotonic()
            self.train(params, *self._sample(X, y, size))
            now = time.monotonic()
            affordable = size * (max(end - now, 0) / (now - began + 1e-9)) ** (1 / self.growth)
            if affordable >= count or affordable < 8 * size:
                return int(max(affordable, _PILOT_ROWS))
            size *= 4
        return count


class SupportVectors(TunedModel):
    """Support vector regression with a Gaussian kernel."""

    start: ClassVar[Params] = {"C": 1.0, "gamma": 0.3, "epsilon": 0.2}
    search_rows, final_rows = 2000, 8000
    precision, growth = np.float64, 2

    def space(self) -> dict[str, Any]:
        return {
            "C": mh.Real(0.1, 30, log=True),
            "gamma": mh.Real(0.02, 2, log=True),  # divided by the number of inputs
            "epsilon": mh.Real(0.05, 0.6, log=True),
        }

    def train(self, params: Params, X: np.ndarray, y: np.ndarray) -> Any:
        gamma = params["gamma"] / X.shape[1]
        svr = require("sklearn.svm", "forecast").SVR(**params | {"gamma": gamma}).fit(X, y)
        vectors, weights, bias = svr.support_vectors_, svr.dual_coef_[0], svr.intercept_[0]
        return {"vectors": vectors, "weights": weights, "bias": bias, "gamma": gamma}

    def estimate(self, estimator: Any, X: np.ndarray) -> np.ndarray:
        """As `SVR.predict`, but by matrix products, which is several times faster."""
        vectors, gamma = estimator["vectors"], estimator["gamma"]
        # −γ|x − v|² = 2γ x·v − γ|x|² − γ|v|², which is one product of longer vectors.
        left = np.column_stack([X, np.square(X).sum(axis=1), np.ones(len(X))])
        right = -gamma * np.vstack(
            [-2 * vectors.T, np.ones(len(vectors)), (vectors**2).sum(axis=1)]
        )
        sums = []
        for block in blocks(len(X), 64):
            kernel = left[block] @ right
            sums.append(np.exp(kernel, out=kernel) @ estimator["weights"])
        return np.concatenate(sums) + estimator["bias"]


class RandomForest(TunedModel):
    """A forest whose trees each draw at most 4,000 rows, which keeps it quick and small."""

    defaults: ClassVar[Params] = TunedModel.defaults | {"trees": 60}
    start: ClassVar[Params] = {"min_samples_leaf": 8, "max_features": 0.3}
    search_rows, final_rows = 2000, 150_000

    def space(self) -> dict[str, Any]:
        return {"min_samples_leaf": mh.Integer(3, 40), "max_features": mh.Real(0.1, 0.6)}

    def train(self, params: Params, X: np.ndarray, y: np.ndarray) -> Any:
        forest = require("sklearn.ensemble", "forecast").RandomForestRegressor(
            self.options["trees"],
            max_samples=min(len(X), 4000),
            random_state=self.settings.seed,
            **params,
        )
        return Forest.of(forest.fit(X, y))


class XGBoost(TunedModel):
    """Gradient-boosted trees (Chen and Guestrin, 2016)."""

    defaults: ClassVar[Params] = TunedModel.defaults | {"trees": 150}
    start: ClassVar[Params] = {
        "learning_rate": 0.04,
        "max_depth": 5,
        "min_child_weight": 20.0,
        "subsample": 0.7,
        "colsample_bytree": 0.6,
    }
    search_rows, final_rows = 20_000, 150_000

    def space(self) -> dict[str, Any]:
        return {
            "learning_rate": mh.Real(0.01, 0.2, log=True),
            "max_depth": mh.Integer(2, 7),
            "min_child_weight": mh.Real(2, 200, log=True),
            "subsample": mh.Real(0.4, 1),
            "colsample_bytree": mh.Real(0.3, 1),
        }

    def train(self, params: Params, X: np.ndarray, y: np.ndarray) -> Any:
        xgboost = require("xgboost", "forecast")
        return xgboost.train(
            params | {"max_bin": 64, "seed": self.settings.seed},
            xgboost.QuantileDMatrix(X, y, max_bin=64),
            num_boost_round=self.options["trees"],
        )

    def estimate(self, estimator: Any, X: np.ndarray) -> np.ndarray:
        return estimator.inplace_predict(X)
