"""A space as the unit cube: what a model sees of a point, and what its neighbours are."""

import numpy as np

from metaheur.spaces import Space
from metaheur.variables import Integer

MOST_CODE = 32  # features of one choice
JITTER = 1e-9  # on a mask's entries, so that its repair to the size limits breaks ties fairly


class Cube:
    """Points are rows scaled to [0, 1], with each discrete value in one standard place.

    A point's features are its ordered coordinates, then its masks' entries, then a code for each
    choice. Fixed variables have none.
    """

    def __init__(self, space: Space) -> None:
        self.space, self.width = space, space.upper - space.lower
        self.logs = []
        free, start = self.width > 0, 0
        for kind in getattr(space, "variables", {}).values():
            part = slice(start, start + kind.width)
            start, free[part] = part.stop, kind.count > 1
            if isinstance(kind, Integer) and kind.log:
                self.logs.append((kind, part, np.log((kind.high + 0.5) / (kind.low - 0.5))))
        masked = ~np.isnan(space.threshold)
        self.ordered = np.flatnonzero(free & ~masked & ~space.unordered)
        self.bits = np.flatnonzero(free & masked)
        self.choices = np.flatnonzero(free & space.unordered)
        self.stepped = np.flatnonzero(space.levels)
        self.codes = [_code(levels) for levels in space.levels[self.choices]]
        self.plain = np.r_[self.ordered, self.bits]
        self.free = len(self.plain) + len(self.choices)
        sizes = np.array([1] * len(self.plain) + [code.shape[1] for code in self.codes], int)
        self.owner = np.arange(self.free).repeat(sizes)  # the free coordinate behind each feature

    def points(self, rows: np.ndarray) -> np.ndarray:
        return self.snap((rows - self.space.lower) / np.where(self.width > 0, self.width, 1))

    def rows(self, points: np.ndarray) -> np.ndarray:
        return np.minimum(self.space.lower + points * self.width, self.space.upper)

    def features(self, points: np.ndarray) -> np.ndarray:
        chosen = (points[:, self.choices] * self.space.levels[self.choices]).astype(int)
        coded = [code[column] for code, column in zip(self.codes, chosen.T, strict=True)]
        return np.hstack([points[:, self.plain], *coded])

    def snap(self, points: np.ndarray) -> np.ndarray:
        """The nearest points of the space."""
        points = np.minimum(np.maximum(points, 0), 1)
        levels = self.space.levels[self.stepped]
        level = np.minimum(np.floor(points[:, self.stepped] * levels), levels - 1)
        points[:, self.stepped] = (level + 0.5) / levels
        if self.space.masks or self.logs:
            values = self.space.values(self.rows(points))
            for _, part in self.space.masks:
                points[:, part] = values[:, part]
            for kind, part, width in self.logs:
                points[:, part] = np.log(values[:, part] / (kind.low - 0.5)) / width
        return points

    def grain(self, point: np.ndarray) -> np.ndarray:
        """For each ordered coordinate, the distance to the next value: 0 for a real."""
        grain = np.zeros(len(point))
        grain[self.stepped] = 1 / self.space.levels[self.stepped]
        if self.logs:
            values = self.space.values(self.rows(point[None]))[0]
            for _, part, width in self.logs:
                grain[part] = 1 / (width * values[part])
        return grain[self.ordered]

    def uniform(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self.snap(rng.random((count, self.space.dim)))

    def inner(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Random points that are seldom near a bound."""
        points = rng.random((count, self.space.dim))
        points[:, self.ordered] = rng.beta(2, 2, (count, len(self.ordered)))
        return self.snap(points)

    def neighbours(
        self, points: np.ndarray, reach: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """A random move from each point, of up to about `reach` in the ordered coordinates.

        Each move draws its own size, and its own share of the coordinates to change.
        """
        count, dim = points.shape
        smallness, rarity, kept_inside = rng.random((3, count, 1))
        draws = rng.random(points.shape)
        changed = draws < (1 / dim) ** rarity
        changed[np.arange(count), draws.argmin(axis=1)] = True
        moved = points.copy()
        steps = rng.standard_normal((count, len(self.ordered))) * reach * 0.01**smallness
        moved[:, self.ordered] += steps * changed[:, self.ordered]
        # Clipping alone would pile points up on the bounds, and reflection would never reach them.
        moved = np.where(kept_inside < 0.8, 1 - np.abs(1 - np.abs(moved)), moved)
        if len(self.ordered) < self.free:
            jumps = changed & (rng.random(points.shape) < 0.5 * 0.2**smallness)
            moved = np.where(jumps & self.space.unordered, rng.random(points.shape), moved)
            moved[:, self.bits] = self.flipped(points, jumps[:, self.bits], rng)
        return self.snap(moved)

    def flipped(
        self, points: np.ndarray, flips: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """The masks' entries of `points`, changed where `flips` is true."""
        return np.abs(np.abs(points[:, self.bits] - flips) - JITTER * rng.random(flips.shape))


def _code(levels: int) -> np.ndarray:
    """A row for each value, 1 away from all the others; only roughly so if they are many."""
    if levels <= MOST_CODE:
        return np.eye(levels) / np.sqrt(2)
    return np.sin(np.outer(np.arange(levels), np.arange(1, MOST_CODE + 1) ** 2)) / MOST_CODE**0.5
