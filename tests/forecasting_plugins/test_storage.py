import errno
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import FunctionTransformer

import forecasting_plugins as fp
from forecasting_plugins import storage
from metaheur import files
from metaheur.errors import UsageError
from tests.forecasting_plugins.tables import series_table

FORMAT_1 = Path(__file__).parent / "stored/format-1"


def stored_table():
    """The made-up data of the stored models, which were fitted on its first 150 steps."""
    t = np.arange(160)
    return pd.concat(
        series_table(station=name, NO2=40 + 9 * np.sin(t / 4 + s) + t * t % 7, wd=t * 37 % 360)
        for s, name in enumerate(["north", "南站"])
    )


@pytest.mark.parametrize("name", sorted(path.name for path in FORMAT_1.iterdir() if path.is_dir()))
def test_models_of_format_1_always_open(name):
    expected = json.loads((FORMAT_1 / "forecasts.json").read_text())[name]
    forecasts = fp.load(FORMAT_1 / name).predict(stored_table())
    np.testing.assert_allclose(forecasts[["forecast", "lower", "upper"]], expected, rtol=1e-5)


def test_a_model_loads_without_the_optimizer_that_tuned_it(tmp_path, monkeypatch):
    model = fp.Forecaster("svr", target="NO2", optimizer="random", max_evals=1)
    model.fit(stored_table()).save(tmp_path)
    monkeypatch.setattr("metaheur.methods", list)
    assert fp.load(tmp_path).settings.optimizer == "random"


def test_saving_again_replaces_the_model_and_nothing_else(tmp_path):
    (tmp_path / "notes.safetensors").write_text("mine")
    storage.write(tmp_path, {"a": np.zeros(3)})
    storage.write(tmp_path, {"a": [np.arange(6).reshape(2, 3).T, np.float32(2), None]})
    array, *rest = storage.read(tmp_path)["a"]
    assert (array.tolist(), rest) == ([[0, 3], [1, 4], [2, 5]], [2, None])
    assert len(list(tmp_path.iterdir())) == 3
    assert (tmp_path / "notes.safetensors").read_text() == "mine"


@pytest.mark.parametrize("writes", [0, 1])
def test_a_full_disk_leaves_the_previous_model_whole(tmp_path, monkeypatch, writes):
    storage.write(tmp_path, {"a": np.zeros(3)})
    before, left = set(tmp_path.iterdir()), iter(range(writes, -1, -1))

    def fsync(_):
        if not next(left):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(UsageError, match="No space left"):
        storage.write(tmp_path, {"a": np.ones(3)})
    assert storage.read(tmp_path)["a"].tolist() == [0, 0, 0]
    assert set(tmp_path.iterdir()) == before


def test_an_interrupted_save_leaves_the_previous_model_and_no_litter(tmp_path, monkeypatch):
    storage.write(tmp_path, {"a": np.zeros(3)})
    before, write = set(tmp_path.iterdir()), files.write

    def interrupted(path, data):
        write(path, data)
        raise KeyboardInterrupt

    monkeypatch.setattr(files, "write", interrupted)
    with pytest.raises(KeyboardInterrupt):
        storage.write(tmp_path, {"a": np.ones(3)})
    assert set(tmp_path.iterdir()) == before


def test_a_model_that_is_replaced_while_it_loads_is_read_again(tmp_path, monkeypatch):
    storage.write(tmp_path, {"a": np.zeros(3)})
    read_file = storage._read_file

    def after_a_save(folder, name):
        storage.write(tmp_path, {"a": np.ones(3)})
        return read_file(folder, name)

    monkeypatch.setattr(storage, "_read_file", after_a_save)
    assert storage.read(tmp_path)["a"].tolist() == [1, 1, 1]


def test_another_programs_model_is_not_overwritten(tmp_path):
    (tmp_path / "model.json").write_text('{"learner": 1}')
    with pytest.raises(UsageError, match="left as it is"):
        storage.write(tmp_path, {})
    assert (tmp_path / "model.json").read_text() == '{"learner": 1}'


@pytest.mark.parametrize(
    ("pattern", "change", "message"),
    [
        ("*.safetensors", lambda data: data[:-1] + b"x", "missing or damaged"),
        ("model.json", lambda data: data[:20], "is damaged"),
        ("model.json", lambda data: data.replace(b'"format": 1', b'"format": 2'), "upgrade"),
        ("model.json", lambda data: data.replace(b'"arrays": "', b'"arrays": "../'), "damaged"),
        ("model.json", lambda data: data.replace(b'"fitted"', b'"fit"'), "is damaged"),
    ],
)
def test_damage_is_named(tmp_path, pattern, change, message):
    fp.Forecaster("persistence", target="NO2").fit(stored_table()).save(tmp_path)
    (path,) = tmp_path.glob(pattern)
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(UsageError, match=message):
        fp.load(tmp_path)


def test_a_stored_forest_with_a_loop_is_refused(tmp_path):
    model = fp.load(FORMAT_1 / "random-forest")
    model.fitted.state["learnt"]["estimators"][0].children[1] = 0
    model.save(tmp_path)
    with pytest.raises(UsageError, match=r"is damaged .*have a loop"):
        fp.load(tmp_path)


def test_a_plugins_estimator_is_stored(tmp_path):
    storage.write(tmp_path, {"a": LinearRegression().fit([[0], [1]], [1, 3])})
    assert storage.read(tmp_path)["a"].predict([[2]]) == pytest.approx([5])


def test_code_is_neither_stored_nor_loaded(tmp_path, monkeypatch):
    holds_code = FunctionTransformer(os.getcwd)
    with pytest.raises(UsageError, match="cannot hold this"):
        storage.write(tmp_path, {"a": object()})
    with pytest.raises(UsageError, match="without running code"):
        storage.write(tmp_path, {"a": holds_code})
    with monkeypatch.context() as unchecked:
        unchecked.setattr(skops.io, "loads", lambda *args, **keywords: None)
        storage.write(tmp_path, {"a": holds_code})
    with pytest.raises(UsageError, match="without running code"):
        storage.read(tmp_path)
