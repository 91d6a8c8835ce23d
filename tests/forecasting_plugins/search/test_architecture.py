import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import forecasting_plugins as fp
import metaheur as mh
from metaheur.errors import UsageError
from tests.forecasting_plugins.tables import noise

X = noise(400).reshape(200, 2)
y = 1000 + 50 * np.roll(X[:, 0], 1)
SMALL = {"units": 6, "layers": 1, "dropout": 0, "input_dropout": 0, "batch_size": 32, "epochs": 3}


def problem(X=X, y=y, **settings):
    return fp.BiLSTMArchitecture(X, y, **{"window": 3, "loss": "mse"} | SMALL | settings)


def test_the_default_space_has_the_five_settings():
    assert list(fp.BiLSTMArchitecture(X, y).space) == [
        "layers", "units", "dropout", "learning_rate", "batch_size"
    ]  # fmt: skip


def test_a_search_trains_no_point_twice_and_builds_what_it_scored():
    task = problem(learning_rate=mh.Choice([1e-5, 0.05]), epochs=9)
    result = mh.minimize(task, method="ga", max_evals=50, seed=0)
    assert (result.nfev, result.x) == (2, {"learning_rate": 0.05})
    errors = task.build(result.x).predict(X)[160:] - y[160:]
    assert np.mean(errors**2) / y[:160].var() == pytest.approx(result.fun, rel=1e-3)
    assert result.fun < 0.2


def test_a_fidelity_is_a_share_of_the_epochs():
    point = {"learning_rate": 0.02}
    assert problem()(point, 1 / 3) == problem(epochs=1)(point) > problem()(point)


def test_the_kind_of_network_can_be_searched():
    task = problem(kind=mh.Choice(["gru", "rnn"]), epochs=1)
    assert task({"kind": "gru"}) == problem(kind="gru", epochs=1)({}) != task({"kind": "rnn"})


def test_a_point_too_large_to_train_fails_alone():
    task, point = problem(window=1000), {"units": 1024}
    assert np.isnan(task(point))
    with pytest.raises(UsageError, match="65,600,000 values"):
        task.build(point)


def test_ready_windows_give_the_same_network():
    windows = X[(np.arange(200)[:, None] + [-2, -1, 0]).clip(0)]
    from_windows = problem(windows, window=None).build({})
    assert_allclose(from_windows.predict(windows), problem().build({}).predict(X), rtol=1e-6)


def test_a_copy_for_a_worker_scores_the_same():
    assert pickle.loads(pickle.dumps(problem(epochs=1)))({}) == problem(epochs=1)({})


def test_a_checkpoint_knows_its_data(tmp_path):
    search = {"method": "random", "max_evals": 1, "seed": 0, "checkpoint": tmp_path / "run"}
    assert mh.minimize(problem(), **search).fun == mh.minimize(problem(), **search).fun
    with pytest.raises(UsageError, match="objective"):
        mh.minimize(problem(y=-y), **search)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"unit": 3}, "did you mean 'units'"),
        ({"units": 10**6}, "at most 1024"),
        ({"X": [[1, 2], [3]]}, "array of numbers"),
        ({"y": y[1:]}, "200 rows and y has 199"),
        ({"X": np.zeros((200, 4, 2))}, "windows of 4 steps"),
        ({"y": np.where(np.arange(200) < 160, y, np.nan)}, "needs outcomes"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(UsageError, match=message):
        problem(**settings)
