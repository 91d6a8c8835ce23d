"""The base of models that learn from a row of lagged readings per origin."""

from typing import Any, ClassVar

import numpy as np

from forecasting_plugins.checks import Rows
from forecasting_plugins.features import lags
from forecasting_plugins.forecasters.base import Model, State
from forecasting_plugins.panel import Panel
from forecasting_plugins.splits import Origins, Split, blocks

_MOST_ROWS = 120_000  # more examples than this are sampled, which bounds time and memory
_MOST_VALUES = 2**25  # in the rows that are built at once
_FURTHEST = 5  # standard deviations: a wilder input is drawn in, or a linear model would follow it
_BLOCK = 16_384  # rows predicted at once


class TabularModel(Model):
    """Builds X and y for all stations together. A subclass writes `learn` and `apply`."""

    defaults: ClassVar[dict[str, Any]] = lags.OPTIONS

    def learn(self, split: Split, training: Rows, validation: Rows) -> State:
        """The state for `apply`. Each y has a column per horizon, with NaN where unobserved."""
        raise NotImplementedError

    def apply(self, state: State, X: np.ndarray) -> np.ndarray:
        """y for the rows of X, with a column per horizon."""
        raise NotImplementedError

    def fit(self, split: Split) -> State:
        features = lags.LagFeatures.fit(split, self.options)
        most = min(_MOST_ROWS, _MOST_VALUES // features.most_columns)
        spans = split.sampled(most, self.settings.seed)
        station, step, y = (
            np.concatenate([getattr(span, name) for span in spans])
            for name in ("station", "step", "y")
        )
        X, level = features.rows(split.panel, Origins(station, step))
        X, y, cut = X.astype(float, order="C"), y - level, len(spans[0])
        limits = np.array([[-np.inf], [np.inf]])
        if self.options["features"] == "full":
            mean, reach = X[:cut].mean(axis=0), _FURTHEST * X[:cut].std(axis=0)
            limits = np.array([mean - reach, mean + reach])
        X.clip(*limits, out=X)
        learnt = self.learn(split, (X[:cut], y[:cut]), (X[cut:], y[cut:]))
        return {"features": vars(features), "limits": limits, "learnt": learnt}

    def predict(self, state: State, panel: Panel, target: str, origins: Origins) -> np.ndarray:
        features, parts = lags.LagFeatures(**state["features"]), []
        for rows in blocks(len(origins), _MOST_VALUES // features.most_columns):
            X, level = features.rows(panel, origins.take(rows))
            for block in blocks(len(X), _BLOCK):
                inputs = X[block].clip(*state["limits"])
                parts.append(level[block] + self.apply(state["learnt"], inputs))
        return np.vstack(parts)

    def history(self, state: State) -> int:
        return lags.LagFeatures(**state["features"]).history

    def inputs(self, state: State) -> list[str]:
        return state["features"]["inputs"]
