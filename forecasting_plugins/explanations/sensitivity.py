"""How much a model's output depends on one input."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from forecasting_plugins import checks
from forecasting_plugins.forecaster import Forecaster
from metaheur.checks import number
from metaheur.errors import UsageError, unknown

CHANGES = (-0.5, -0.3, -0.1, 0.1, 0.3, 0.5)


def sensitivity(
    model: Any,
    data: Any,
    variable: str | int,
    changes: Iterable[float] = CHANGES,
    start: Any = None,
) -> pd.DataFrame:
    """Scale one input by each of `changes`, hold the rest, and see how far the output moves.

    This is equation 29 of Zhu et al. (2025). "mean_change" is the mean of |Y' − Y| in the units
    of the output, and "rate" is that as a share of the mean of |Y|.

    `model` is a fitted `Forecaster` with a table, from every origin at or after `start` (the end
    of its fitting data by default); or anything with `predict(X)`, with X and one of its columns.
    """
    changes = [number("a change", change) for change in checks.listed(changes)]
    if isinstance(model, Forecaster):
        predict = _on_table(model, data, str(variable), start)
    elif not hasattr(model, "predict"):
        raise UsageError(f"model must be a fitted fp.Forecaster, or have predict(X); got {model!r}")
    elif start is not None:
        raise UsageError("start is for a Forecaster; with plain X, pass only the rows to use")
    else:
        predict = _on_rows(model, data, variable)
    before = predict(1.0)
    rows = pd.DataFrame({"change": changes})
    rows["mean_change"] = [np.abs(predict(1 + change) - before).mean() for change in changes]
    rows["rate"] = rows["mean_change"] / np.abs(before).mean()
    return rows


def _on_table(
    model: Forecaster, table: pd.DataFrame, variable: str, start: Any
) -> Callable[[float], np.ndarray]:
    series, origins = model.origins(table, model.fitted.end if start is None else start)
    panel = series.panel
    name = panel.column(variable)

    def predict(factor: float) -> np.ndarray:
        changed = replace(panel, readings=panel.readings | {name: factor * panel[name]})
        return model.forecasts_from(replace(series, panel=changed), origins)

    return predict


def _on_rows(model: Any, X: Any, column: str | int) -> Callable[[float], np.ndarray]:
    columns = list(getattr(X, "columns", range(checks.matrix("X", X).shape[1])))
    if column not in columns:
        raise unknown("column", column, map(str, columns))
    chosen = np.array([name == column for name in columns])
    return lambda factor: np.asarray(model.predict(X * np.where(chosen, factor, 1)))
