"""A station's neighbours, and what those that are silent would probably have read."""

from dataclasses import dataclass

import numpy as np

from forecasting_plugins.data.scale import Scaler
from forecasting_plugins.features.lags import station_means
from forecasting_plugins.splits import blocks

LEAST_SHARED = 30  # readings that a station and a neighbour must both have
LEAST_CORRELATION = 0.3
_RIDGE = 0.01  # on the neighbours' correlations, which are singular if two stations are copies
_ROUNDING = 1e-10  # a variance below this share of the mean square is none
_BLOCK = 2048  # rows solved at once


def correlations(values: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the stations in `rows` with every station, and how many readings each pair shares.

    It is NaN where they share too few, or one is stuck. pandas would take the pairs one by one.
    """
    seen = (~np.isnan(values)).astype(float)
    centred = np.where(seen, values - station_means(values)[:, None], 0)
    squares, shared = np.square(centred), seen[rows] @ seen.T
    count = np.where(shared >= LEAST_SHARED, shared, np.nan)

    def spread(sums: np.ndarray, sums_of_squares: np.ndarray) -> np.ndarray:
        variation = sums_of_squares - sums * sums / count
        return np.sqrt(np.where(variation > _ROUNDING * sums_of_squares, variation, np.nan))

    own, other = centred[rows] @ seen.T, seen[rows] @ centred.T
    scale = spread(own, squares[rows] @ seen.T) * spread(other, seen[rows] @ squares.T)
    return (centred[rows] @ centred.T - own * other / count) / scale, shared


def rank(likeness: np.ndarray, shared: np.ndarray, *, selective: bool) -> np.ndarray:
    """The usable stations in one row of `correlations`, the most like first.

    Files seldom give coordinates, so nearness is correlation. Being `selective` also leaves out
    those that follow the station poorly, or were there for little of its history.
    """
    found = np.flatnonzero(likeness >= (LEAST_CORRELATION if selective else -np.inf))
    if selective:
        found = found[shared[found] >= shared[found].max(initial=0) / 3]
    return found[np.argsort(-likeness[found], kind="stable")]


@dataclass(frozen=True)
class Agreement:
    """How some stations' readings vary together: their scales and inverse correlations."""

    scaler: Scaler
    precision: np.ndarray

    @classmethod
    def fit(cls, readings: np.ndarray) -> "Agreement":
        """From readings with a column per station and NaN for gaps."""
        readings = readings[~np.isnan(readings).all(axis=1)]
        scaler = Scaler.fit(readings)
        scores = scaler.transform(readings)
        # Correlations taken pair by pair need not be consistent, so fill the gaps roughly first.
        scores = np.where(np.isnan(scores), np.nanmean(scores, axis=1, keepdims=True), scores)
        likeness = scores.T @ scores / len(scores) + _RIDGE * np.eye(scores.shape[1])
        return cls(scaler, np.linalg.inv(likeness))

    def complete(self, readings: np.ndarray) -> np.ndarray:
        """Each gap takes its Gaussian conditional mean, given the other readings in its row.

        A row with no reading stays empty.
        """
        silent, completed = np.isnan(readings), readings.copy()
        counts, scaler = np.count_nonzero(silent, axis=1), self.scaler
        for count in range(1, readings.shape[1]):  # rows with as many gaps are solved together
            alike = np.flatnonzero(counts == count)
            for block in blocks(len(alike), _BLOCK):
                rows = alike[block]
                gaps = np.nonzero(silent[rows])[1].reshape(-1, count)
                pull = -np.nan_to_num(scaler.transform(readings[rows])) @ self.precision
                among_gaps = self.precision[gaps[:, :, None], gaps[:, None, :]]
                scores = np.linalg.solve(among_gaps, np.take_along_axis(pull, gaps, 1)[..., None])
                values = scores[..., 0] * scaler.spread[gaps] + scaler.offset[gaps]
                completed[rows[:, None], gaps] = values
        return completed
