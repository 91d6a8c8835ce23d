"""Ridge regression as a candidate of `auto`. A trial costs no pass over the rows."""

from functools import cached_property
from typing import Any

import numpy as np

import metaheur as mh
from forecasting_plugins.features.layout import Layout
from forecasting_plugins.forecasters.auto.family import Family, Params
from forecasting_plugins.forecasters.auto.folds import Rows, Training, are_short, bands, relative
from forecasting_plugins.forecasters.base import State
from forecasting_plugins.forecasters.ridge import PENALTIES, Sums, solve, squared_errors, with_ones

_FURTHEST = 5  # standard deviations: a wilder input is drawn in, or the forecast would follow it
_TAILS = [0.02, 0.98]  # on short data, the quantiles that an input is drawn in to
_FLOOR = 6  # the least penalty for pure noise, times the number of horizons that training spans


class Linear(Family):
    """The setting "others" shrinks the other variables, which so bear a heavier penalty."""

    name = "ridge"
    checkpoint_key = "ridge 1"  # the checkpoint's name stands for the data

    def space(self) -> dict[str, Any]:
        return super().space() | {"others": mh.Real(0.1, 1, log=True)}

    def start(self) -> Params:
        others = np.clip(np.sqrt(self._steps / 3000), 0.15, 0.5)
        return super().start() | {"others": float(others)}

    def doubtful(self, layout: Layout) -> list[str]:
        # With less than a year to learn from, a line would be followed far into the next season.
        return [] if "year" in layout.cycles else ["other variables' levels"]

    def __call__(self, params: Params) -> float:
        errors = self._errors(params).min(axis=1)
        return float(relative(errors, self.naive.sum(axis=0)[self._probes]).mean())

    def validate(self, params: Params, seed: int) -> tuple[Params, list[np.ndarray]]:
        chosen = np.empty(len(self.horizons))
        best = self._errors(params).argmin(axis=1)
        for band, penalty in zip(bands(self.horizons), PENALTIES[best], strict=True):
            chosen[band] = penalty
        params = params | {"penalties": chosen, "short": self._is_short}
        return params, [apply(learn(params, f.training), f.validation.X) for f in self.folds]

    def _errors(self, params: Params) -> np.ndarray:
        """Sums of squares on validation, as (bands, penalties); infinite for too small a one."""
        errors = np.zeros((len(self._probes), len(PENALTIES)))
        for fold, products in zip(self.folds, self._products, strict=True):
            columns, scales = _columns(params, fold.training)
            for band, (training, validation) in enumerate(products):
                weights = _weights(training, columns, scales, PENALTIES)
                errors[band] += squared_errors(_part(validation, columns), weights)
        errors = np.maximum(errors, 0)
        # Neighbouring origins share most of a long horizon, so they count for fewer examples, and
        # a validation span of few such examples would often choose too small a penalty.
        noise = relative(errors.min(axis=1), self.naive.sum(axis=0)[self._probes]).clip(max=1) ** 4
        floor = _FLOOR * noise * (np.array(self.horizons)[self._probes] - 1) / self._steps
        return np.where(floor[:, None].clip(max=PENALTIES[-1]) <= PENALTIES, errors, np.inf)

    @cached_property
    def _probes(self) -> list[int]:
        """The horizon that stands for each band."""
        return [band[len(band) // 2] for band in bands(self.horizons)]

    @cached_property
    def _is_short(self) -> bool:
        return are_short(self.folds)

    @cached_property
    def _steps(self) -> int:
        return len(np.unique(self._first.rows.step))

    @cached_property
    def _products(self) -> list[list[tuple[np.ndarray, np.ndarray]]]:
        """For each fold and band: in training, and in validation in the target's own units."""
        products = []
        for fold in self.folds:
            limits = _limits(fold.training, self._is_short)
            spans = _sums(fold.training.rows, limits, False), _sums(fold.validation, limits, True)
            products.append([(spans[0].at(h), spans[1].at(h)) for h in self._probes])
        return products


def learn(params: Params, training: Training) -> State:
    columns, scales = _columns(params, training)
    limits = _limits(training, params["short"])
    sums = _sums(training.rows, limits, False)
    weights = [
        _weights(sums.at(horizon), columns, scales, np.array([penalty]))
        for horizon, penalty in enumerate(params["penalties"])
    ]
    return {"columns": columns, "limits": limits[:, columns], "weights": np.hstack(weights)}


def apply(state: State, X: np.ndarray) -> np.ndarray:
    X = X.take(state["columns"], axis=1).clip(*state["limits"])
    return X @ state["weights"][:-1] + state["weights"][-1]


def _limits(training: Training, is_short: bool) -> np.ndarray:
    """The least and the most that each input counts for, as (2, columns)."""
    limits = np.repeat([[-_FURTHEST], [_FURTHEST]], len(training.columns), axis=1)
    if is_short:
        limits = np.quantile(training.rows.X, _TAILS, axis=0).clip(*limits)
    return limits.astype(np.float32)


def _columns(params: Params, training: Training) -> tuple[np.ndarray, np.ndarray]:
    columns, target = training.in_use(params["inputs"]), training.context.layout.target
    own = [training.columns[i].variable == target for i in columns]
    return columns, np.where(own, 1, params["others"])


def _weights(
    products: np.ndarray, columns: np.ndarray, scales: np.ndarray, penalties: np.ndarray
) -> np.ndarray:
    if not products[-2, -2]:  # no example reaches this horizon
        return np.zeros((len(columns) + 1, len(penalties)))
    scales = np.append(scales, [1, 1])
    return solve(_part(products, columns) * np.outer(scales, scales), penalties) * scales[:-1, None]


def _part(products: np.ndarray, columns: np.ndarray) -> np.ndarray:
    kept = np.append(columns, [-2, -1])
    return products[np.ix_(kept, kept)]


def _sums(rows: Rows, limits: np.ndarray, in_units: bool) -> Sums:
    sizes = rows.spread if in_units else np.ones_like(rows.spread)
    return Sums(
        lambda chosen: with_ones(rows.X[chosen].clip(*limits)) * sizes[chosen],
        rows.change / rows.spread * sizes,
    )
