import numpy as np
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

import forecasting_plugins as fp
from forecasting_plugins.forecasters.ridge import PENALTIES
from forecasting_plugins.splits import Split


def test_each_horizon_is_scikit_learns_ridge_with_the_penalty_that_validates_best():
    rng = np.random.default_rng(0)
    X = rng.normal(1000, [1, 9, 1, 0, 1], (60, 5))
    X[:, 4] = X[:, 2]
    y = X[:, :2] + rng.normal(9, [3, 1], (60, 2))
    y[rng.random(y.shape) < 0.2] = np.nan
    model = fp.Forecaster("ridge", target="v").model
    state = model.learn(Split(None, "v", None, (1, 1), 40), (X[:40], y[:40]), (X[40:], y[40:]))

    Z = StandardScaler().fit(X[:40]).transform(X)
    for outcomes, forecast in zip(y.T, model.apply(state, X).T, strict=True):

        def fitted(penalty, stop, outcomes=outcomes):
            known = np.flatnonzero(~np.isnan(outcomes[:stop]))
            return Ridge(len(known) * penalty).fit(Z[known], outcomes[known]).predict(Z)

        best = min(PENALTIES, key=lambda p: np.nansum((fitted(p, 40) - outcomes)[40:] ** 2))
        assert_allclose(forecast, fitted(best, 60))
