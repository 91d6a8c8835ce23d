"""One station's readings as a function of its surroundings."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from forecasting_plugins.data import fill
from forecasting_plugins.outages.inputs import Inputs, Surroundings
from forecasting_plugins.outages.learners import Learner
from forecasting_plugins.panel import Panel

_PENALTY = 1e-3  # per row, on z-scores
_SORTED = 5  # the nearest neighbours also enter in order of size, so that an outlier counts less
_MOVING = 4  # the nearest neighbours, whose changes enter one by one
_TRUST = 0.7  # in the learner's correction: stations drift apart, and it fits their past
_MEMORY = 48  # steps after which a station's last reading no longer counts


class PaperEstimator:
    """The learner alone, on the neighbours' readings and the weather."""

    def __init__(self, surroundings: Surroundings, learner: Learner, panel: Panel) -> None:
        self.surroundings = surroundings
        steps, y = _examples(surroundings, panel)
        self.regressor = learner.train(self._rows(surroundings.observed(panel, steps)), y)

    def predict(
        self, inputs: Inputs, panel: Panel, origins: np.ndarray, ahead: np.ndarray | int
    ) -> np.ndarray:
        return self.regressor.predict(self._rows(inputs))

    def _rows(self, inputs: Inputs) -> np.ndarray:
        return np.hstack([inputs.now, inputs.weather])


class Estimator:
    """Ridge regression on the neighbours, which the learner then corrects.

    Trees alone cannot reach levels that they never saw, and spend their splits on a straight line.
    """

    def __init__(self, surroundings: Surroundings, learner: Learner | None, panel: Panel) -> None:
        self.surroundings = surroundings
        steps, y = _examples(surroundings, panel)
        inputs = surroundings.observed(panel, steps)
        X = _linear_rows(inputs)
        ridge = Ridge(_PENALTY * len(X) + X.shape[1])  # the second term steadies a short history
        self.linear = make_pipeline(StandardScaler(), ridge).fit(X, y)
        level = self.linear.predict(X)
        self.corrector = learner.train(_departures(inputs, level), y - level) if learner else None
        self.carry = _carry(steps, y - level)

    def predict(
        self, inputs: Inputs, panel: Panel, origins: np.ndarray, ahead: np.ndarray | int
    ) -> np.ndarray:
        """Estimates for `ahead` steps after each origin, from the station's readings up to it.

        The error at its last reading tends to last a while, so a fading share of it is added.
        """
        around = self.surroundings
        own = np.where(around.is_heard(panel), panel[around.target][around.station], np.nan)
        last = fill.last_seen(own[None])[0, origins]
        shares = self.carry[np.minimum(origins + ahead - last, _MEMORY)] * (last >= 0)
        estimates = self._from_surroundings(inputs)
        if (is_recent := shares > 0).any():
            steps, which = np.unique(last[is_recent], return_inverse=True)
            errors = own[steps] - self._from_surroundings(around.observed(panel, steps))
            estimates[is_recent] += shares[is_recent] * errors[which]
        return estimates

    def _from_surroundings(self, inputs: Inputs) -> np.ndarray:
        level = self.linear.predict(_linear_rows(inputs))
        if self.corrector is None:
            return level
        return level + _TRUST * self.corrector.predict(_departures(inputs, level))


def _examples(surroundings: Surroundings, panel: Panel) -> tuple[np.ndarray, np.ndarray]:
    """The steps at which both the station and a neighbour were read, and its readings there."""
    own = panel[surroundings.target][surroundings.station]
    steps = np.flatnonzero(~np.isnan(own) & surroundings.is_heard(panel))
    return steps, own[steps]


def _linear_rows(inputs: Inputs) -> np.ndarray:
    return np.hstack([inputs.now, np.sort(inputs.now[:, :_SORTED], axis=1), inputs.before])


def _departures(inputs: Inputs, level: np.ndarray) -> np.ndarray:
    changes = inputs.now - inputs.before
    around = [inputs.now - level[:, None], changes[:, :_MOVING], changes.mean(axis=1)]
    return np.column_stack([level, *around, inputs.weather, inputs.calendar])


def _carry(steps: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """The share of an error left after 0, 1, ... steps: its autocorrelation, falling to 0."""
    spaced = np.zeros(steps[-1] + 1 + _MEMORY)
    spaced[steps] = errors
    products = np.correlate(spaced[:-1], spaced[:-_MEMORY])
    shares = np.append(products / (products[0] or 1), 0)
    return np.minimum.accumulate(shares.clip(0, 1))
