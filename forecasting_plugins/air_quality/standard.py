"""What every air quality standard has to say."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar

import numpy as np
import pandas as pd


class Standard(ABC):
    """How to average each pollutant, turn that into a sub-index, and name the result."""

    units: ClassVar[dict[str, str]]
    daily_hours: ClassVar[dict[str, int]]  # what a daily value averages, where not 24 hours
    categories: ClassVar[dict[str, float]]  # each with its highest index
    primary_above: ClassVar[int] = -1
    needs: ClassVar[str] = "at least one pollutant"

    @abstractmethod
    def averages(self, pollutant: str, hourly: np.ndarray, daily: bool) -> dict[int, np.ndarray]:
        """Trailing averages of hourly values. Daily ones are read at each day's last hour."""

    @abstractmethod
    def sub_index(self, pollutant: str, averages: dict[int, np.ndarray]) -> np.ndarray | None:
        """The pollutant's sub-index, or None if the standard has none for these averages."""

    def is_valid(self, sub_indices: dict[str, np.ndarray], index: np.ndarray) -> np.ndarray:
        """Which rows have enough pollutants for an overall index."""
        return ~np.isnan(index)

    def category(self, index: pd.Series) -> pd.Series:
        """The name of the band that each whole-numbered index is in."""
        values = index.to_numpy(dtype=float)
        # NaN is above no edge, so it gets the code -1 of a missing category.
        codes = sum((values > edge).view(np.int8) for edge in (-1, *self.categories.values())) - 1
        names = pd.Categorical.from_codes(codes, list(self.categories), ordered=True)
        return pd.Series(names, index.index)


def count(arrays: Iterable[np.ndarray]) -> np.ndarray:
    """How many of the arrays have a value in each row."""
    return np.asarray(sum((~np.isnan(values)).view(np.int8) for values in arrays))
