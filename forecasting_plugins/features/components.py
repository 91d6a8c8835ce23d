"""AquaWave's feature extraction: the wavelet bands of every channel, then principal components."""

from dataclasses import dataclass

import numpy as np

from forecasting_plugins.features.wavelets import band_filters, filtered
from forecasting_plugins.features.windows import Windows
from metaheur.checks import whole
from metaheur.errors import require


@dataclass(frozen=True)
class Components:
    """Every field can be stored. Bands are ordered by channel, and within one from low to high."""

    filters: np.ndarray  # (bands, width)
    centre: np.ndarray  # (channels × bands,)
    axes: np.ndarray  # (components, channels × bands), each of length 1
    variance: float  # the share of the bands' variance that the components keep

    @classmethod
    def fit(cls, windows: Windows, filters: np.ndarray, count: int) -> "Components":
        """At most `count` components of the bands at the windows' ends; with 0, the bands."""
        rows = windows.of(_bands(windows.values, filters)).back().astype(float)
        count = whole("components", count, least=0)
        if count == 0 or not np.ptp(rows, axis=0).any():
            return cls(filters, rows.mean(axis=0), np.eye(rows.shape[1]), 1.0)
        pca = require("sklearn.decomposition", "forecast").PCA(
            min(count, *rows.shape), svd_solver="covariance_eigh"
        )
        pca.fit(rows)
        return cls(filters, pca.mean_, pca.components_, float(pca.explained_variance_ratio_.sum()))

    def transform(self, values: np.ndarray) -> np.ndarray:
        """From (series, steps, channels) to (series, steps, components)."""
        series = (
            (_bands(one[None], self.filters)[0] - self.centre) @ self.axes.T for one in values
        )
        return np.array([one.astype(np.float32) for one in series])


def filters_or_none(wavelet: str, level: int) -> np.ndarray:
    """At level 0, the one filter that changes nothing."""
    return band_filters(wavelet, level) if whole("wavelet_level", level, 0) else np.ones((1, 1))


def _bands(values: np.ndarray, filters: np.ndarray) -> np.ndarray:
    bands = np.empty((*values.shape, len(filters)), np.float32)
    for band, weights in enumerate(filters):
        bands[..., band] = filtered(values, weights, axis=1)
    return bands.reshape(*values.shape[:2], -1)
