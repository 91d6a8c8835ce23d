"""Scores of forecasts against observations."""

import numpy as np
import pandas as pd

from forecasting_plugins.checks import listed
from forecasting_plugins.outlook import CHANCE

_SCORED = ["observed", "forecast", "persistence", "lower", "upper"]


def score(name: str, frame: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """A row for each group of a model's forecasts, over those with an observation."""
    rows = []
    columns = [frame[column].to_numpy() for column in _SCORED]
    chances = {c.removeprefix(CHANCE): frame[c].to_numpy() for c in frame if c.startswith(CHANCE)}
    hits = None
    if "observed_category" in frame:
        hits = (frame["category"] == frame["observed_category"]).to_numpy()
    for keys, group in frame.groupby(by).indices.items():
        if not len(known := group[~np.isnan(columns[0][group])]):
            continue
        observed, forecast, baseline, lower, upper = (column[known] for column in columns)
        row = {"model": name, **dict(zip(by, listed(keys), strict=True)), "n": len(known)}
        row |= errors(forecast, observed, baseline)
        row |= of_intervals(forecast, observed, lower, upper)
        for threshold, chance in chances.items():
            happened = observed > float(threshold)
            row[f"brier_{threshold}"] = np.square(chance[known] - happened).mean()
        rows.append(row if hits is None else row | {"category_hits": hits[known].mean()})
    return pd.DataFrame(rows).sort_values(by, kind="stable", ignore_index=True)


def errors(forecast: np.ndarray, observed: np.ndarray, baseline: np.ndarray) -> dict[str, float]:
    """RMSE, MAE, MAPE, R² and skill, which is 1 − RMSE / the baseline's RMSE.

    MAPE is a fraction, over the observations that are not zero. A score whose divisor is zero,
    such as R² of a constant series, is NaN.
    """
    error = forecast - observed
    squared = np.square(error).sum()
    nonzero = observed != 0
    spread = np.square(observed - observed.mean()).sum() if np.ptp(observed) else 0
    return {
        "rmse": np.sqrt(squared / len(error)),
        "mae": np.abs(error).mean(),
        "mape": _ratio(np.abs(error[nonzero] / observed[nonzero]).sum(), nonzero.sum()),
        "r2": 1 - _ratio(squared, spread),
        "skill": 1 - np.sqrt(_ratio(squared, np.square(baseline - observed).sum())),
    }


def of_intervals(
    forecast: np.ndarray, observed: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> dict[str, float]:
    """The share covered of all observations and of the top tenth of forecasts; the mean width."""
    covered = (lower <= observed) & (observed <= upper)
    return {
        "coverage": covered.mean(),
        "top_coverage": covered[forecast >= np.quantile(forecast, 0.9)].mean(),
        "width": (upper - lower).mean(),
    }


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom else np.nan
