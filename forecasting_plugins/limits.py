"""The limits of a model's size, which are checked before the work that they bound begins."""

from forecasting_plugins.splits import Series
from metaheur.errors import UsageError

MOST_STATIONS = 5000  # every pair of them is compared
MOST_EXAMPLES = 500_000_000  # stations × steps × horizons
MOST_FORECASTS = 50_000_000  # of about 100 bytes each
MOST_INPUTS, MOST_LAGS = 200, 1000
MOST_THRESHOLDS = 100
MOST_TREES = 10_000


def check_stations(count: int) -> None:
    if count > MOST_STATIONS:
        raise UsageError(
            f"{count:,} stations pass the limit of {MOST_STATIONS:,} for one model; take one "
            "region at a time"
        )


def check_fit(series: Series) -> None:
    check_stations(len(series.panel.stations))
    stations, steps, horizons = len(series.stations), len(series.panel), len(series.horizons)
    if stations * steps * horizons > MOST_EXAMPLES:
        raise UsageError(
            f"{stations:,} stations × {steps:,} steps × {horizons:,} horizons pass the limit of "
            f"{MOST_EXAMPLES:,} for one fit; use fewer of any of them"
        )


def check_forecasts(origins: int, horizons: int) -> None:
    if origins * horizons > MOST_FORECASTS:
        raise UsageError(
            f"{origins:,} origins × {horizons:,} horizons pass the limit of {MOST_FORECASTS:,} "
            "forecasts at once; start later, or use fewer stations or horizons"
        )
