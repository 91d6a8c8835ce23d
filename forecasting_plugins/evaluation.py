"""Backtests: fit on the past, forecast from every later origin, and score beside persistence."""

import time
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from forecasting_plugins import checks, limits, metrics
from forecasting_plugins.data.limits import within_memory
from forecasting_plugins.forecaster import Forecaster
from forecasting_plugins.outlook import Outlook
from forecasting_plugins.panel import Panel
from forecasting_plugins.target import prepare
from metaheur.checks import whole
from metaheur.errors import UsageError
from metaheur.files import PathLike

_GROUPS = ["horizon"], ["station", "horizon"]


@dataclass(frozen=True)
class Backtest:
    """The outcome of `backtest`.

    `scores` has a row per horizon for the model and for persistence: model, horizon, n, rmse, mae,
    mape, r2, skill, coverage, top_coverage and width. `forecasts` is as from `predict`, with the
    columns "observed" and "persistence". `models` holds the fitted forecaster of each fold.
    """

    scores: pd.DataFrame
    station_scores: pd.DataFrame
    forecasts: pd.DataFrame
    models: list[Forecaster]
    table: pd.DataFrame = field(repr=False)

    def report(self, path: PathLike) -> None:
        """Write one self-contained HTML page about the data, the model and its forecasts."""
        from forecasting_plugins import report  # matplotlib is slow to import

        report.of_backtest(path, self.models, self.table, self.forecasts)


@within_memory()
def backtest(
    model: Forecaster,
    table: pd.DataFrame,
    test_fraction: float | None = None,
    *,
    start: Any = None,
    folds: int = 1,
    thresholds: float | Iterable[float] = (),
    standard: str | None = None,
) -> Backtest:
    """Score a fresh copy of `model` on the end of `table`. Only real observations are scored.

    The test span is the last `test_fraction` of the time (0.3 by default), or begins at `start`.
    With one fold the model is fitted once, on all that comes before. With more the origin rolls:
    the span is cut into that many parts, and the model is fitted afresh on all before each.
    `thresholds` and `standard` are as in `Forecaster.predict`, and are scored too.
    """
    if not isinstance(model, Forecaster):
        raise UsageError(f"model must be an fp.Forecaster; got {type(model).__name__}")
    settings = model.settings
    panel, target = prepare(table, settings.target)
    first = _first_test_step(panel, test_fraction, start)
    if whole("folds", folds) > len(panel) - first:
        raise UsageError(f"the test span has {len(panel) - first} steps, too few for {folds} folds")
    baseline = Forecaster(
        "persistence",
        target=settings.target,
        horizons=settings.horizons,
        stations=settings.stations,
        level=settings.level,
    )
    edges = np.linspace(first, len(panel), folds + 1).astype(int)
    stations = len(settings.stations or panel.stations)
    limits.check_forecasts(stations * (len(panel) - first), len(settings.horizons))
    asked = checks.at_most("thresholds", thresholds, limits.MOST_THRESHOLDS), standard
    # Persistence goes first, to find bad input in no time.
    forecasts, models = _roll(baseline, panel, target, edges, asked)
    _check_scorable(forecasts, target)
    forecasts["persistence"] = naive = forecasts["forecast"]
    scores = [metrics.score("persistence", forecasts, by) for by in _GROUPS]
    if model.name != "persistence":
        del forecasts  # only one model's rows are held at a time
        forecasts, models = _roll(model, panel, target, edges, asked)
        forecasts["persistence"] = naive
        for number, by in enumerate(_GROUPS):
            both = pd.concat([metrics.score(model.name, forecasts, by), scores[number]])
            scores[number] = both.sort_values(by, kind="stable", ignore_index=True)
    return Backtest(scores[0], scores[1], forecasts, models, table.copy(deep=False))


def _first_test_step(panel: Panel, test_fraction: float | None, start: Any) -> int:
    if start is None:
        fraction = 0.3 if test_fraction is None else test_fraction
        checks.fraction("test_fraction", fraction)
        return max(int(len(panel) * (1 - fraction) + 1e-9), 1)
    if test_fraction is not None:
        raise UsageError("give the test span by its fraction or by its start, not both")
    moment = panel.moment(start)
    if not panel.times[0] < moment <= panel.times[-1]:
        raise UsageError(
            f"the test span must start within the data, {panel.times[0]} to {panel.times[-1]}; "
            f"got {moment}"
        )
    return int(panel.times.searchsorted(moment))


def _roll(
    model: Forecaster, panel: Panel, target: str, edges: np.ndarray, asked: tuple[Any, Any]
) -> tuple[pd.DataFrame, list[Forecaster]]:
    frames, models = [], []
    for first, stop in pairwise(edges):
        fitted = model.fresh().fit_panel(panel.until(first), target, time.monotonic())
        series = fitted.series(panel)
        origins = series.origins(first, stop)
        outlook = Outlook(series, model.settings.target, *asked)
        frame = fitted.predict_from(series, origins, outlook)
        frame["observed"] = observed = series.outcomes(origins, len(panel)).ravel()
        if outlook.index:
            frame["observed_category"] = outlook.index(observed)["category"]
        frames.append(frame)
        models.append(fitted)
    return pd.concat(frames, ignore_index=True), models


def _check_scorable(forecasts: pd.DataFrame, target: str) -> None:
    counts = forecasts.groupby("horizon")["observed"].count()
    if not counts.all():
        raise UsageError(
            f"the test span has no reading of {target} to score at horizon {counts.idxmin()}; "
            "lengthen it or shorten the horizons"
        )
    if (forecasts["observed"] == 0).any():
        warnings.warn(f"MAPE leaves out the times when {target} was zero", stacklevel=3)
