"""Time and memory of the BP and deep models on synthetic data, beside the libraries alone.

    OMP_NUM_THREADS=1 python tests/perf/deep_speed.py [PART...]

Times are CPU seconds. A peer is given ready arrays, and takes the same steps on the same network.
The part `neuralforecast` needs that package, and runs only when named.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import contextmanager
from unittest import mock

import numpy as np
import pywt
import torch
from sklearn.base import clone
from sklearn.neural_network import MLPRegressor

import forecasting_plugins as fp
import metaheur as mh
from forecasting_plugins.networks.epochs import shuffled
from forecasting_plugins.networks.recurrent import KINDS, Recipe, Recurrent
from forecasting_plugins.pipelines import bp as pipelines

YEAR, HOURS, HORIZONS = 8766, 35_064, [1, 6, 12, 24]
PIPELINES = ["w-bilstm", "w-bilstm-gru", "w-bilstm-pso-gru", "aquawave"]
rng = np.random.default_rng(0)


def seconds(work, *arguments, repeats=1):
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work(*arguments)
        times.append(time.process_time() - began)
    return min(times)


@contextmanager
def calls(owner, name):
    """The arguments, result and seconds of each call to a function meanwhile."""
    seen, function = [], getattr(owner, name)

    def recorded(*arguments, **keywords):
        began = time.process_time()
        result = function(*arguments, **keywords)
        seen.append((arguments, result, time.process_time() - began))
        return result

    with mock.patch.object(owner, name, recorded):
        yield seen


def timed(name, stations, steps, spied, repeats=1, **keywords):
    """Print the time to fit, and to forecast from a quarter as many later origins."""
    table = fp.synthetic_table(stations, steps * 5 // 4)
    past = table[table["time"] < table["time"].iloc[steps]]
    model = fp.Forecaster(name, target="PM2.5", horizons=HORIZONS, **keywords)
    small = {"options": {"epochs": 1}, "max_evals": 1}
    fp.Forecaster(name, target="PM2.5", **small).fit(fp.synthetic_table(1, 300))  # imports
    with calls(*spied) as seen:
        fit = seconds(model.fit, past, repeats=repeats)
    predict = seconds(model.predict, table, model.fitted.end, repeats=2)
    print(f"{name}, {stations} × {steps:,}: fit {fit:.2f}, predict {predict:.3f}", end="; ")
    return model, fit, seen[: len(seen) // repeats], len(table) - len(past)


def bp():
    warnings.filterwarnings("ignore", "Stochastic Optimizer")
    keywords = {"options": {"epochs": 25, "patience": 25}, "repeats": 2}
    searched = [(name, 1, HOURS) for name in fp.models() if name.endswith("-bp")]
    for case in ("bp", 1, 2000), ("bp", 1, HOURS), ("bp", 12, HOURS), *searched:
        _, _, seen, origins = timed(*case, (pipelines, "backpropagate"), **keywords)
        (network, (X, y), _), _, training = seen[0]
        X, y = network.x_scaler.transform(X), np.nan_to_num(network.y_scaler.transform(y))
        passes = 25 * sum(map(len, shuffled(len(X), 128, 50, rng))) // len(X)
        peer = MLPRegressor(hidden_layer_sizes=32, batch_size=128, max_iter=passes, tol=0)
        theirs = seconds(peer.set_params(n_iter_no_change=passes).fit, X, y)
        forward = seconds(peer.predict, np.resize(X, (origins, X.shape[1])), repeats=2)
        print(f"training {training:.2f}; MLPRegressor {theirs:.2f} and {forward:.4f}", flush=True)


def bare_torch(recipe, examples, held_out, shape, origins):
    """Seconds to train and to predict in a plain loop, on windows copied beforehand."""
    X, held = (torch.tensor(span.windows[np.arange(len(span.y))]) for span in (examples, held_out))
    y, network = torch.tensor(examples.y).float().nan_to_num(), Recurrent(**shape)

    @torch.no_grad()
    def predict(windows):
        return torch.cat([network.eval()(block) for block in windows.split(512)])

    def train():
        optimizer = torch.optim.AdamW(network.parameters(), fused=True)
        for _ in range(recipe.epochs):
            network.train()
            for batch in map(torch.from_numpy, shuffled(len(y), recipe.batch_size, 10, rng)):
                optimizer.zero_grad()
                torch.nn.functional.huber_loss(network(X[batch]), y[batch]).backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                optimizer.step()
            predict(held)

    return seconds(train), seconds(predict, X[torch.arange(origins) % len(X)])


def beside_torch(name, stations, steps):
    budget = {"max_evals": 6} if "pso" in name else {}
    model, fit, seen, origins = timed(name, stations, steps, (Recipe, "train"), **budget)
    bare = np.array([bare_torch(*given[:3], made[0]["shape"], origins) for given, made, _ in seen])
    train, predict = bare[:, 0].sum(), bare[-model.model.networks :, 1].sum()
    print(f"torch {train:.2f} and {predict:.3f}; fit / torch {fit / train:.2f}", flush=True)


def networks():
    for name in *KINDS, *PIPELINES:
        beside_torch(name, 1, YEAR)


def sizes():
    for stations, steps in (1, 2000), (12, HOURS):
        beside_torch("lstm", stations, steps)


def neuralforecast():
    """From a table, with as many channels, units, steps and windows a step."""
    from neuralforecast import NeuralForecast
    from neuralforecast.models import LSTM

    for steps in 2000, HOURS:
        _, _, seen, origins = timed("lstm", 1, steps, (Recipe, "train"))
        (recipe, examples, *_), (trained, _), _ = seen[0]
        inputs = {f"x{k}": rng.normal(size=steps) for k in range(trained["shape"]["inputs"] - 1)}
        table = fp.synthetic_table(1, steps)[["station", "time", "PM2.5"]].ffill().bfill()
        table = table.set_axis(["unique_id", "ds", "y"], axis=1).assign(**inputs)
        each = len(shuffled(len(examples.y), 128, 10, rng))
        network = LSTM(
            len(HORIZONS), 12, encoder_n_layers=1, encoder_hidden_size=32, decoder_layers=1,
            hist_exog_list=list(inputs), max_steps=each * recipe.epochs, val_check_steps=each,
            scaler_type="identity", logger=False, enable_progress_bar=False,
            enable_model_summary=False,
        )  # fmt: skip
        peer = NeuralForecast([network], freq="h")
        fit = seconds(lambda: peer.fit(table, val_size=steps // 8))  # noqa: B023
        predict = seconds(lambda: peer.cross_validation(table, n_windows=origins, use_fitted=True))  # noqa: B023
        print(f"neuralforecast {fit:.2f} and {predict:.3f}", flush=True)


def bands():
    for steps in 1000, 10 * HOURS:
        series = rng.normal(size=steps).cumsum()
        windows = np.lib.stride_tricks.sliding_window_view(series, 56).copy()
        with calls(pywt, "mra") as seen:
            last = np.array(pywt.mra(windows, "db4", 3, transform="dwt", mode="reflect"))[..., -1]
        np.testing.assert_allclose(fp.wavelet_bands(series, level=3)[55:], last.T, atol=1e-7)
        ours = seconds(fp.wavelet_bands, series, "db4", 3, repeats=3)
        print(f"level-3 bands of {steps:,}: {ours:.4f}; PyWavelets on all windows {seen[0][2]:.4f}")


def masks():
    X = rng.normal(size=(20_000, 50))
    y = X[:, :10].sum(axis=1) + rng.normal(size=len(X))
    search = {"method": "random", "population": 50, "seed": 0}
    mh.minimize(quick := fp.FeatureMask(X, y), max_evals=100, **search)  # compiles
    ours = seconds(lambda: mh.minimize(fp.FeatureMask(X, y), max_evals=5000, **search))
    slow = fp.FeatureMask(X, y, quick.estimator)
    (X, y), (held_X, held_y) = slow.training, slow.validation

    def plain(masks):
        return [clone(slow.estimator).fit(X[:, m], y).score(held_X[:, m], held_y) for m in masks]

    with calls(mh, "minimize") as seen:
        tried = [trial.x for trial in mh.minimize(slow, max_evals=200, **search).trials]
    print(f"5,000 masks {ours:.2f}; 200 with an estimator {seen[0][2]:.2f}", end="; ")
    print(f"the same in a plain loop {seconds(plain, tried):.2f}")


def explain():
    from forecasting_plugins.explanations.shapley import RandomForestRegressor, shap

    for stations, steps in (1, 2000), (12, HOURS):
        table = fp.synthetic_table(stations, steps)
        model = fp.Forecaster("ridge", target="PM2.5").fit(table)
        with (
            calls(RandomForestRegressor, "fit") as forest,
            calls(shap.TreeExplainer, "__init__") as built,
            calls(shap.TreeExplainer, "__call__") as values,
        ):
            whole = seconds(fp.explain, model, table)
        inside = f"forest {forest[0][2]:.2f}, shap {built[0][2] + values[0][2]:.2f}"
        print(f"explain, {stations} × {steps:,}: {whole:.2f}; {inside}")


def process(*arguments, folder=None):
    """The seconds and peak memory of a fresh Python, whose parent is too small to count in it."""
    parent = (
        "import resource, subprocess, sys;"
        "subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(f'{used.ru_utime + used.ru_stime:.1f} s, {used.ru_maxrss / 2**20:.1f} GB', end='')"
    )
    return subprocess.check_output(
        [sys.executable, "-c", parent, *arguments], cwd=folder, text=True
    )


def commands(names=("bp", "pso-bp", "bilstm", "aquawave"), stations=1, steps=YEAR, more=()):
    """Fit from a file, and predict from its last 30 days."""
    make = (
        f"import forecasting_plugins as fp; t = fp.synthetic_table({stations}, {steps});"
        "t.to_parquet('all.parquet'); t.groupby('station').tail(720).to_csv('new.csv', index=False)"
    )
    with tempfile.TemporaryDirectory() as folder:
        process("-c", make, folder=folder)
        for name in names:
            fit = f"fit all.parquet --target PM2.5 --horizons 1,6,12,24 --model {name} --out {name}"
            lines = [*fit.split(), *more], ["predict", name, "new.csv"]
            took = [process("-m", "metaheur", "forecast", *line, folder=folder) for line in lines]
            print(f"{name}, {stations} × {steps:,}: fit {took[0]}; predict {took[1]}", flush=True)
    if not more:
        print("import torch:", process("-c", "import torch"))
        optimizer = "import torch; torch.optim.AdamW([torch.ones(1)])"
        print("with an optimizer:", process("-c", optimizer))


def growth():
    for stations in 12, 120:
        commands(("bp", "w-bilstm-gru", "aquawave"), stations, HOURS, ("--option", "epochs=1"))


if __name__ == "__main__":
    parts = bp, networks, sizes, bands, masks, explain, commands, growth
    for name in sys.argv[1:] or [part.__name__ for part in parts]:
        globals()[name]()
