"""How much each candidate counts at each horizon."""

import numpy as np

import metaheur as mh
from forecasting_plugins.forecasters.auto.folds import Fold, are_short, bands

PERSISTENCE, RIDGE = 0, 1  # the first two candidates

# The next four are in units of one independent example's share of the squared error.
_PRICE = 2  # what ridge must gain on persistence; a blend, half a unit more for each member
_EVENNESS = 40  # the pull towards even weights, which are hard to beat on little evidence
_LUCK = 10  # by how much the best of many trials flatters itself
_DOUBT = 4  # on short data, the gain at which half the weight stays with persistence
_LEAST_WEIGHT = 0.05


class Evidence:
    """The validation spans together. A candidate is its forecasts of change / spread in each."""

    def __init__(self, folds: list[Fold], horizons: tuple[int, ...]) -> None:
        self.horizons, self.bands = np.array(horizons), bands(horizons)
        self.is_short = are_short(folds)
        self.change, self.spread, step = (
            np.concatenate([getattr(fold.validation, name) for fold in folds])
            for name in ("change", "spread", "step")
        )
        self.naive = np.nansum(np.square(self.change, dtype=float), axis=0)
        # Stations that move together count as one, and so do the origins within one horizon.
        moves = np.nan_to_num(self.change / self.spread).T.astype(float)
        together = [np.square(np.bincount(step, y)).sum() / (y @ y + 1e-30) for y in moves]
        counts = np.isfinite(self.change).sum(axis=0)
        self.independent = np.maximum(counts / np.maximum(together, 1) / self.horizons, 1)
        # Where a few large changes make up the error, a search has more room to be lucky.
        fourth = np.nansum(np.square(self.change, dtype=float) ** 2, axis=0)
        self.tails = np.maximum(counts * fourth / (3 * self.naive**2 + 1e-300), 1)

    def products(self, candidates: list[list[np.ndarray]]) -> np.ndarray:
        """Sums of products of the errors, as (horizons, candidates, candidates)."""
        sums = []
        for h, change in enumerate(self.change.T):
            forecasts = np.array([np.concatenate([f[:, h] for f in c]) for c in candidates], float)
            errors = np.nan_to_num(forecasts * self.spread.T - change)
            sums.append(errors @ errors.T)
        return np.array(sums)

    def weights(
        self, products: np.ndarray, families: list[str], searched: list[bool], seed: int
    ) -> np.ndarray:
        """(horizons, candidates), summing to 1 at each horizon."""
        even = np.array([0, *(1 / families.count(family) for family in families[RIDGE:])])
        even = even / max(even.sum(), 1)
        # As weights sum to 1, this adds the weight of the searched candidates to a blend's error.
        share = np.add.outer(searched, searched, dtype=float) / 2
        weights = np.empty(products.shape[:2])
        for band in self.bands:
            pooled = (products[band] / (self.naive[band, None, None] + 1e-30)).mean(axis=0)
            independent = float(self.independent[band].mean())
            luck = min(_LUCK * self.tails[band].mean() / independent, 1)
            pooled += luck * pooled.diagonal().min() * share
            chosen = _choose(pooled, even, independent, seed)
            weights[band] = _hedged(chosen, pooled, independent) if self.is_short else chosen
        return weights


def _choose(products: np.ndarray, even: np.ndarray, independent: float, seed: int) -> np.ndarray:
    """Persistence, ridge or a blend: the first of them that no later one beats by its price."""
    alone = np.eye(len(products))
    if not products[PERSISTENCE, PERSISTENCE]:
        return alone[PERSISTENCE]
    choices = [alone[PERSISTENCE], alone[RIDGE], _blend(products, even, independent, seed)]
    prices = [0, _PRICE, _PRICE + np.count_nonzero(choices[-1]) / 2]
    errors = [weights @ products @ weights for weights in choices]
    return choices[int(np.argmin(errors * np.exp(np.array(prices) / independent)))]


def _hedged(weights: np.ndarray, products: np.ndarray, independent: float) -> np.ndarray:
    """Drawn towards persistence, since a gain on one or two episodes may be a loss on the next."""
    errors = np.maximum([products[PERSISTENCE, PERSISTENCE], weights @ products @ weights], 1e-30)
    gain = independent * max(np.log(errors[0] / errors[1]), 0)
    hedged = weights * gain / (gain + _DOUBT)
    hedged[PERSISTENCE] = 1 - hedged[RIDGE:].sum()
    return hedged


def _blend(products: np.ndarray, even: np.ndarray, independent: float, seed: int) -> np.ndarray:
    count = len(products)
    pull = _EVENNESS / independent * products.diagonal().min()

    def error(sizes: np.ndarray) -> float:
        weights = (sizes + 1e-9) / (sizes + 1e-9).sum()
        uneven = np.square(weights - even).sum()
        return float(np.log(weights @ products @ weights + pull * uneven + 1e-30))

    starts = np.vstack([np.eye(count), even])
    result = mh.minimize(
        error, [(0, 1)] * count, "surrogate", max_evals=20 * count, x0=starts, seed=seed
    )
    if result.reason == "interrupted":
        raise KeyboardInterrupt
    weights = np.where(result.x >= _LEAST_WEIGHT * result.x.sum(), result.x + 1e-9, 0)
    return weights / weights.sum()
