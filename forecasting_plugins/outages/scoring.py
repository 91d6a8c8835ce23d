"""How well an outage model does, found by silencing stations that were in fact read."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

from forecasting_plugins import checks, metrics
from forecasting_plugins.data import fill
from forecasting_plugins.data.limits import within_memory
from forecasting_plugins.outages.fitted import FittedStations
from forecasting_plugins.outages.inputs import first_reading
from forecasting_plugins.outages.model import OutageModel
from forecasting_plugins.panel import Panel
from metaheur.checks import whole
from metaheur.errors import UsageError

_AVERAGED = 4


@within_memory()
def backtest_outage(
    model: OutageModel,
    table: pd.DataFrame,
    test_fraction: float = 0.3,
    *,
    length: int | None = None,
) -> pd.DataFrame:
    """Fit on the start of the table, silence each station in turn for the rest, and score it.

    With `length`, outages of that many steps follow one another, with one reading between them.
    The model itself is not changed, and only real observations are scored.

    Each station has a row for the model and for three baselines on the same readings: a copy of
    the nearest neighbour that reports, the mean of the nearest four, and its own last reading.
    The columns are station, model, n, rmse, mae, mape, r2 and skill over that last reading.
    """
    if not isinstance(model, OutageModel):
        raise UsageError(f"model must be an fp.OutageModel; got {model!r}")
    panel, target = model.prepare(table)
    first = max(int(len(panel) * (1 - checks.fraction("test_fraction", test_fraction)) + 1e-9), 1)
    silenced = np.arange(first, len(panel))
    if length is not None:
        silenced = silenced[(silenced - first) % (whole("length", length) + 1) < length]
    fitted = model.fit_panel(panel.until(first), target)
    rows = []
    for station in fitted.estimators:
        observed = panel[target][panel.stations.index(station), silenced]
        guesses = _guesses(model.method, fitted, panel, station, silenced)
        is_scored = ~np.isnan(observed) & ~np.isnan(guesses[model.method])
        if missed := np.count_nonzero(~np.isnan(observed) & ~is_scored):
            message = f"{missed} readings at {station} are not scored, as no neighbour had one"
            warnings.warn(message, stacklevel=3)
        if is_scored.any():
            observed, last = observed[is_scored], guesses["persistence"][is_scored]
            rows += [
                {"station": station, "model": name, "n": len(observed)}
                | metrics.errors(guess[is_scored], observed, last)
                for name, guess in guesses.items()
            ]
    if not rows:
        raise UsageError(f"the test span has no reading of {target} to score; lengthen it")
    return pd.DataFrame(rows)


def _guesses(
    method: str, fitted: FittedStations, panel: Panel, station: str, silenced: np.ndarray
) -> dict[str, np.ndarray]:
    around, values = fitted.estimators[station].surroundings, panel[fitted.target].copy()
    values[around.station, silenced] = np.nan
    panel = replace(panel, readings=panel.readings | {fitted.target: values})
    nearest = first_reading(values, around.neighbours, silenced)
    mean = pd.DataFrame(values[np.ix_(around.neighbours[:_AVERAGED], silenced)]).mean().to_numpy()
    return {
        method: fitted.estimate(panel, station, silenced),
        "nearest": nearest,
        "neighbours' mean": np.where(np.isnan(mean), nearest, mean),
        "persistence": fill.forward(values[[around.station]])[0, silenced],
    }
