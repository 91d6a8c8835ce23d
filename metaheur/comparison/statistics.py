"""Rank tests on errors, following Demšar (2006). An infinite error is a run that failed."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from scipy import stats

ALPHA = 0.05
MOST_EXACT = 50  # pairs, above which the normal approximation is as good

_exact: dict[tuple[int, float], float] = {}  # p by the count and the sum of the signed ranks


class Friedman(NamedTuple):
    statistic: float
    p: float
    ranks: np.ndarray  # each method's mean, where 1 is the best
    critical_difference: float  # mean ranks this far apart differ, if `p` is below ALPHA


def quantile(values: np.ndarray, share: float, axis: int = -1) -> np.ndarray:
    """NumPy's, but right beside an infinite value too."""
    with np.errstate(invalid="ignore"):
        between = np.quantile(values, share, axis)
    return np.where(np.isnan(between), np.quantile(values, share, axis, method="higher"), between)


def settle(errors: np.ndarray, tolerance: np.ndarray) -> np.ndarray:
    """Make ties of runs that solved the problem, or that differ only by rounding."""
    rounded = np.reshape([float(f"{error:.12g}") for error in errors.flat], errors.shape)
    return np.where(np.abs(rounded) <= tolerance, 0.0, rounded)


def wilcoxon(first: np.ndarray, second: np.ndarray) -> tuple[float, int]:
    """The two-sided p of the signed-rank test, and -1, 0 or 1 as `first` tends lower or higher."""
    differ = first != second
    differences = first[differ] - second[differ]
    if not len(differences):
        return 1.0, 0
    signed = np.sign(differences) * stats.rankdata(np.abs(differences))
    count, total = len(signed), signed.sum()
    if count > MOST_EXACT:
        return float(stats.wilcoxon(signed).pvalue), int(np.sign(total))
    if (count, total) not in _exact:
        # With ties, SciPy's own choice for few pairs is a slow permutation test.
        _exact[count, total] = float(stats.wilcoxon(signed, method="exact").pvalue)
    return _exact[count, total], int(np.sign(total))


def holm(p: np.ndarray | list[float]) -> np.ndarray:
    """Adjusted so that the chance of any false finding among them is bounded (Holm 1979)."""
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(np.asarray(p)[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)


def mean_ranks(medians: np.ndarray) -> np.ndarray:
    return stats.rankdata(medians, axis=1).mean(axis=0)


def friedman(medians: np.ndarray) -> Friedman | None:
    """From a row for each problem and a column for each method, if there are enough of both."""
    problems, methods = medians.shape
    if problems < 2 or methods < 3:
        return None
    ranks = stats.rankdata(medians, axis=1)
    all_tied = (ranks == ranks[:, :1]).all()
    statistic, p = (0.0, 1.0) if all_tied else stats.friedmanchisquare(*ranks.T)
    means = mean_ranks(medians)

    # Holm's procedure on the z tests of all pairs stops at one gap, which is the critical one.
    spread = math.sqrt(methods * (methods + 1) / (6 * problems))
    gaps = np.array([abs(a - b) for a, b in itertools.combinations(means, 2)])
    left = max(1, int((holm(2 * stats.norm.sf(gaps / spread)) >= ALPHA).sum()))
    return Friedman(float(statistic), float(p), means, spread * stats.norm.isf(ALPHA / 2 / left))


def cliques(test: Friedman) -> list[tuple[float, float]]:
    """The longest spans of mean rank within which no two methods are shown to differ."""
    ranks = np.sort(test.ranks)
    reach = test.critical_difference if test.p < ALPHA else math.inf
    spans, covered = [], 0
    for start, low in enumerate(ranks):
        end = int(np.searchsorted(ranks, low + reach)) - 1
        if end > max(start, covered):
            spans.append((float(low), float(ranks[end])))
            covered = end
    return spans
