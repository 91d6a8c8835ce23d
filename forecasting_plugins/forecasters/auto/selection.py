"""The searches of one fit, and what they leave in the model."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import metaheur as mh
from forecasting_plugins.forecasters.auto import blend
from forecasting_plugins.forecasters.auto.effort import Effort
from forecasting_plugins.forecasters.auto.family import Family, Params, describe_inputs, same
from forecasting_plugins.forecasters.auto.folds import Fold, emphasis, relative
from forecasting_plugins.forecasters.auto.linear import Linear
from forecasting_plugins.forecasters.auto.networks import Far, Near
from forecasting_plugins.forecasters.base import State
from forecasting_plugins.splits import Split

Search = Callable[[Family, int, float], "mh.Result"]  # with a budget and a share of the time left

_RIDGE_SHARE, _NETWORKS_SHARE = 0.08, 0.65  # of the time left, for their searches
_NEAR_SHARE = 0.65  # of the networks' share
_RESERVE = 6  # the time that training the final model takes, over that of validating a start


@dataclass(frozen=True)
class Candidate:
    family: str
    params: Params
    forecasts: list[np.ndarray]  # in each fold
    searched: bool


class Selection:
    """Validates each family's start and the best that its search finds, then blends them."""

    def __init__(
        self, split: Split, folds: list[Fold], effort: Effort, seed: int, search: Search
    ) -> None:
        self.split, self.folds, self.effort, self.seed = split, folds, effort, seed
        self.search, self.evidence = search, blend.Evidence(folds, split.horizons)
        still = [np.zeros_like(fold.validation.change) for fold in folds]
        self.candidates = [Candidate("persistence", {}, still, searched=False)]
        self.results: dict[str, mh.Result] = {}
        if self.evidence.naive.any():
            self._try_ridge()
            if len(folds[-1].training.rows.X) >= effort.networks_from:
                self._try_networks()
        self.products = self.evidence.products([c.forecasts for c in self.candidates])
        families = [candidate.family for candidate in self.candidates]
        searched = [candidate.searched for candidate in self.candidates]
        self.weights = self.evidence.weights(self.products, families, searched, seed)

    def members(self) -> list[State]:
        """Those that count, and ridge, which stands in for a network not trained in time."""
        counts = np.count_nonzero(self.weights, axis=0)
        return [
            {"family": candidate.family, "params": candidate.params, "weights": self.weights[:, i]}
            for i, candidate in enumerate(self.candidates)
            if (i > blend.RIDGE and counts[i]) or (i == blend.RIDGE and counts[i:].any())
        ]

    def progress(self) -> State:
        """The best score so far, as a mean over the near and the far horizons, then the blend's."""
        horizons, naive = self.split.horizons, self.evidence.naive
        tilts = np.array([emphasis(horizons, family.tilt) for family in (Near, Far)])
        scores = tilts @ relative(np.einsum("hii->hi", self.products).T, naive).T
        simple = [c.family in ("persistence", "ridge") for c in self.candidates]
        parts = dict(zip((Near.name, Far.name), scores[:, simple].min(axis=1), strict=True))
        evaluations, best = [0], [1.0]
        for name, result in self.results.items():
            spent, lowest = evaluations[-1], result.history["best"]
            for count, score in zip(result.history["evaluations"], lowest, strict=True):
                if name in parts:
                    parts[name] = np.fmin(parts[name], score)
                    score = np.mean(list(parts.values()))
                evaluations.append(spent + int(count))
                best.append(np.fmin(best[-1], score))
        best[-1] = min(best[-1], (tilts @ self._scores()).mean())
        return {"evaluations": np.array(evaluations), "best": np.array(best)}

    def sentences(self) -> list[str]:
        """What was kept, in words."""
        names, scores, lines = list(map(_name, self.candidates)), self._scores(), []
        for band in self.evidence.bands:
            first, last = self.evidence.horizons[band[[0, -1]]]
            weights = self.weights[band[0]]
            pairs = zip(weights, names, strict=True)
            shares = [f"{weight:.0%} {name}" for weight, name in pairs if weight >= 0.005]
            line = f"Horizon {first}" if first == last else f"Horizons {first}–{last}"
            if weights[blend.PERSISTENCE] == 1:
                lines.append(f"{line}: persistence, which nothing clearly beat on validation.")
            else:
                gain = f"{1 - scores[band].mean():.0%} below that of persistence"
                lines.append(f"{line}: {', '.join(shares)}; the validation RMSE is {gain}.")
        for candidate, name, weights in zip(self.candidates, names, self.weights.T, strict=True):
            if weights.any() and (params := candidate.params):
                shape = ""
                if "width" in params:
                    shape = f"is {params['depth']} deep and {params['width']} wide, and "
                inputs = describe_inputs(self.folds[0].training, params)
                lines.append(f"The {name} {shape}{inputs}.")
        return lines

    def _scores(self) -> np.ndarray:
        errors = np.einsum("hi,hij,hj->h", self.weights, self.products, self.weights)
        return relative(np.maximum(errors, 0), self.evidence.naive)

    def _try_ridge(self) -> None:
        family = Linear(self.folds, self.split.horizons, self.seed)
        self._offer(family, family.start(), searched=False)
        if best := self._search(family, self.effort.evaluations[0], _RIDGE_SHARE):
            self._offer(family, best, searched=True)

    def _try_networks(self) -> None:
        split, effort = self.split, self.effort
        deadline = time.monotonic() + 0.85 * split.seconds_left()  # the winners are still to train
        near, far = (
            kind(self.folds, split.horizons, self.seed, effort.work, deadline)
            for kind in (Near, Far)
        )
        self._offer(far, far.start(), searched=False)  # the first also pays for importing torch
        began = time.monotonic()
        self._offer(near, near.start(), searched=False)
        reserve = _RESERVE * (time.monotonic() - began)
        share = min(max(1 - reserve / (split.seconds_left() + 1e-9), 0), _NETWORKS_SHARE)
        first = _NEAR_SHARE * share
        best_near = self._search(near, effort.evaluations[1], first)
        best_far = self._search(far, effort.evaluations[2], (share - first) / (1 - first))
        for family, best in (near, best_near), (far, best_far):
            if best:
                self._offer(family, best, searched=True)

    def _offer(self, family: Family, params: Params, searched: bool) -> None:
        # A winner is validated again from another seed, so that its luck does not count.
        if outcome := family.validate(params, self.seed + searched):
            self.candidates.append(Candidate(family.name, *outcome, searched=searched))

    def _search(self, family: Family, budget: int, share: float) -> Params | None:
        """The best settings that a search finds, unless they are the start."""
        if not budget:
            return None
        self.results[family.name] = result = self.search(family, budget, share)
        return dict(result.x) if result.success and not same(result.x, family.start()) else None


def _name(candidate: Candidate) -> str:
    if candidate.family == "persistence":
        return candidate.family
    kind = "ridge regression" if candidate.family == "ridge" else f"{candidate.family} network"
    return f"{'searched' if candidate.searched else 'default'} {kind}"
