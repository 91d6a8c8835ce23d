"""SHAP values (Lundberg and Lee, 2017) of a random forest that imitates a forecaster.

This is section 5.4 of Sankar and Arasu (2025). The values describe the forest, so they hold for the
forecaster only as far as the forest's R² says.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import shap
from sklearn.ensemble import RandomForestRegressor

from forecasting_plugins import metrics
from forecasting_plugins.data import fill
from forecasting_plugins.data.limits import within_memory
from forecasting_plugins.features import channels
from forecasting_plugins.features.channels import Channels
from forecasting_plugins.features.windows import Windows
from forecasting_plugins.forecaster import Forecaster
from forecasting_plugins.splits import Origins, Series, sample_rows
from metaheur.checks import whole
from metaheur.errors import UsageError, unknown

_LEAST_ORIGINS, _MOST_ORIGINS = 50, 5000
_BLOCKS, _HELD = 25, 5  # the time is cut into blocks, and every fifth is held out of the forest


@dataclass(frozen=True)
class Explanation:
    """The outcome of `explain`, in the target's units."""

    importance: pd.Series  # each variable's mean absolute SHAP value, largest first
    bands: pd.Series  # the same by variable and wavelet band
    features: pd.DataFrame  # the same by what the model reads, with its three main variables
    values: pd.DataFrame  # a row per station and origin, and a column per variable
    base: float  # with a row of `values`, it sums to the forest's output
    r2: float  # of the forest against the forecaster, on origins that it did not learn from


@within_memory()
def explain(
    model: Forecaster,
    table: pd.DataFrame,
    *,
    horizon: int | None = None,
    start: Any = None,
    change: bool = False,
    rows: int = 300,
) -> Explanation:
    """Share a fitted model's forecasts out among the table's variables.

    Args:
        horizon: the shortest by default.
        start: the first origin; by default the table's first with enough history.
        change: explain the forecast's distance from the latest reading, and not its value.
        rows: the most origins to explain.
    """
    if not isinstance(model, Forecaster):
        raise UsageError(f"model must be a fitted fp.Forecaster; got {model!r}")
    horizons, seed, rows = model.settings.horizons, model.settings.seed, whole("rows", rows)
    if horizon not in (None, *horizons):
        raise unknown("horizon", horizon, map(str, horizons))
    series, origins = _origins(model, table, start)
    y = model.forecasts_from(series, origins)[:, horizons.index(horizon or horizons[0])]
    if change:
        y = y - fill.forward(series.panel[series.target])[origins.station, origins.step]

    windows, make_up = _inputs(model, series, origins)
    now, length = windows.back(), len(windows.offsets)
    X = np.hstack([now, now - windows.back(min(1, length - 1)), now - windows.back(length - 1)])
    place = np.unique(origins.step, return_inverse=True)[1]
    held = place * _BLOCKS // (place.max() + 1) % _HELD == _HELD // 2
    forest = RandomForestRegressor(
        40, max_depth=10, min_samples_leaf=3, max_features=0.5, random_state=seed
    ).fit(X[~held], y[~held])
    r2 = metrics.errors(forest.predict(X[held]), y[held], y[held])["r2"]

    shown = np.flatnonzero(held)[sample_rows(held.sum(), rows, seed)]
    explained = shap.TreeExplainer(forest)(X[shown])
    by_feature = explained.values.reshape(len(shown), -1, len(make_up)).sum(axis=1)
    stations = pd.Index(series.panel.stations, name="station")[origins.station[shown]]
    times = series.panel.times[origins.step[shown]].rename("origin")
    index = pd.MultiIndex.from_arrays([stations, times])
    by_band = pd.DataFrame(by_feature @ make_up.to_numpy(), index, make_up.columns)
    values = _totals(by_band)
    return Explanation(
        importance=_ranked(values),
        bands=_ranked(by_band),
        features=_features(pd.DataFrame(by_feature, columns=make_up.index), make_up),
        values=values,
        base=float(explained.base_values.flat[0]),
        r2=float(r2),
    )


def _origins(model: Forecaster, table: pd.DataFrame, start: Any) -> tuple[Series, Origins]:
    """A sample of the origins. Nothing is scored here, so they may lie in the fitting data."""
    series, _ = model.origins(table, None)
    panel, first = series.panel, model.model.history(model.fitted.state) - 1
    if start is not None:
        first = max(first, int(panel.times.searchsorted(panel.moment(start))))
    origins = series.origins(first, len(panel))
    if (count := len(np.unique(origins.step))) < _LEAST_ORIGINS:
        raise UsageError(
            f"an explanation needs forecasts from {_LEAST_ORIGINS} times, and the table allows "
            f"{count}; include more rows, or start earlier"
        )
    some = sample_rows(len(origins), _MOST_ORIGINS, model.settings.seed)
    return series, Origins(origins.station[some], origins.step[some])


def _inputs(model: Forecaster, series: Series, origins: Origins) -> tuple[Windows, pd.DataFrame]:
    """What the forest learns from, and the share of each channel from each (variable, band)."""
    own: Any = model.model
    state = model.fitted.state
    if hasattr(own, "make_up"):
        return own.views(state, series.panel, origins)[0], own.make_up(state)
    # Any other model is imitated from the recent readings of the variables that it reads.
    options = channels.OPTIONS | {"inputs": model.fitted.variables}
    # Only scales are fitted, which a forest hardly minds, so one station and horizon will do.
    readings = np.count_nonzero(~np.isnan(series.panel[series.target][series.stations]), axis=1)
    one = replace(series, stations=series.stations[[readings.argmax()]], horizons=(1,))
    encoder = Channels.fit(one.split(len(series.panel), math.inf), options)
    return encoder.windows(series.panel, origins), encoder.make_up()


def _features(values: pd.DataFrame, make_up: pd.DataFrame) -> pd.DataFrame:
    shares = _totals(make_up).groupby(level=0).mean()
    features = _ranked(_totals(values)).rename_axis("feature").to_frame()
    largest = (shares.loc[name].nlargest(3) for name in features.index)
    features["variables"] = [", ".join(row.index[row > 1e-9]) for row in largest]
    return features


def _totals(frame: pd.DataFrame) -> pd.DataFrame:
    """With the columns of one name added together."""
    return frame.T.groupby(level=0).sum().T


def _ranked(values: pd.DataFrame) -> pd.Series:
    return values.abs().mean().sort_values(ascending=False).rename("importance")
