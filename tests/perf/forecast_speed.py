"""Forecasters beside their peers and libraries, and how their time and memory grow.

    OMP_NUM_THREADS=1 python tests/perf/forecast_speed.py peers PYTHON [MODEL ...]
    OMP_NUM_THREADS=1 python tests/perf/forecast_speed.py library
    OMP_NUM_THREADS=1 python tests/perf/forecast_speed.py growth STATIONS HORIZONS

PYTHON is an interpreter with mlforecast, skforecast and XGBoost; the first two need an older pandas
than ours. Libraries are imported late, so that a fresh process pays only for its own.
"""

import json
import pickle
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import forecasting_plugins as fp

MODELS = ["persistence", "ridge", "xgboost", "random-forest", "svr"]
HORIZONS, LAGS, NEW = 4, 24, 504  # NEW: the hours that a forecast is given, three weeks
SETTINGS = {"target": "flow", "horizons": range(1, HORIZONS + 1), "max_evals": 1}


def seconds(function):
    began = time.perf_counter()
    function()
    return time.perf_counter() - began


def tables(stations, steps):
    """Random walks to fit on, and their next three weeks."""
    walks = np.random.default_rng(0).normal(size=(stations, steps + NEW)).cumsum(axis=1)
    times = pd.date_range("2020", periods=steps + NEW, freq="h")
    names = np.repeat([f"s{number}" for number in range(stations)], len(times))
    table = pd.DataFrame(
        {"station": names, "time": np.tile(times, stations), "flow": walks.ravel()}
    )
    return table[table["time"] < times[steps]], table[table["time"] >= times[steps]]


def sizes(name):
    """No larger than a model trains on in full, so that all solvers learn from the same rows."""
    return [(1, 2000), (1, 4000) if name == "svr" else (12, 8760)]


def learner(name, rows):
    """With the settings that our search starts from."""
    if name == "xgboost":
        from xgboost import XGBRegressor

        shares = {"learning_rate": 0.04, "subsample": 0.7, "colsample_bytree": 0.6}
        return XGBRegressor(
            n_estimators=150, max_depth=5, min_child_weight=20, max_bin=64, **shares
        )
    from sklearn import dummy, ensemble, linear_model, svm

    if name == "random-forest":
        leaves = {"min_samples_leaf": 8, "max_features": 0.3}
        return ensemble.RandomForestRegressor(
            60, max_samples=4000 if rows > 4000 else None, **leaves
        )
    if name == "svr":
        return svm.SVR(gamma=0.01, epsilon=0.2)
    # The peers forecast changes, so a constant zero is persistence.
    zero = dummy.DummyRegressor(strategy="constant", constant=0)
    return linear_model.Ridge() if name == "ridge" else zero


class Wave:
    """One of the six calendar columns that our models add."""

    def __init__(self, hours, turn):
        self.hours, self.turn, self.__name__ = hours, turn, f"wave {hours} {turn}"

    def __call__(self, times):
        hours = np.asarray(times).astype("M8[h]").astype(float)
        return np.sin(2 * np.pi * (hours / self.hours + self.turn))


CALENDAR = [Wave(hours, turn) for hours in (12, 24, 168) for turn in (0, 0.25)]


class Ours:
    def fit(self, name, table):
        options = {} if name == "persistence" else {"lags": range(1, LAGS)}
        self.model = fp.Forecaster(name, options=options, **SETTINGS).fit(table)

    def predict(self, table):
        return self.model.predict(table)


class Mlforecast:
    def fit(self, name, table):
        from mlforecast import MLForecast
        from mlforecast.target_transforms import Differences
        from mlforecast.utils import PredictionIntervals

        inputs = {"lags": range(1, LAGS + 1), "date_features": CALENDAR}
        inputs = {"lags": [1]} if name == "persistence" else inputs
        estimator = learner(name, len(table))
        self.model = MLForecast(estimator, "h", target_transforms=[Differences([1])], **inputs)
        intervals = PredictionIntervals(10, HORIZONS)  # about the fewest errors for 90%
        keywords = {"max_horizon": HORIZONS, "prediction_intervals": intervals, "as_numpy": True}
        self.model.fit(table, "station", "time", "flow", **keywords)

    def predict(self, table):
        self.model.update(table)  # far quicker than new_df, which calibrates again
        return self.model.predict(HORIZONS, level=[90])


class Skforecast:
    """It has no direct forecaster for several stations at once."""

    def fit(self, name, table):
        from skforecast.direct import ForecasterDirect

        y, self.is_plain = table.set_index("time")["flow"].asfreq("h"), name == "persistence"
        lags = 1 if self.is_plain else LAGS
        self.model = ForecasterDirect(learner(name, len(y)), HORIZONS, lags, differentiation=1)
        self.model.fit(y, self.exog(y.index), store_in_sample_residuals=True)

    def predict(self, table):
        y = table.set_index("time")["flow"].asfreq("h")
        exog = self.exog(pd.date_range(y.index[-1], periods=HORIZONS + 1, freq="h")[1:])
        return self.model.predict_interval(None, y, exog, method="conformal", interval=0.9)

    def exog(self, times):
        waves = pd.DataFrame({wave.__name__: wave(times) for wave in CALENDAR}, times)
        return None if self.is_plain else waves


SOLVERS = {"ours": Ours, "mlforecast": Mlforecast, "skforecast": Skforecast}


def warm(solver, name, stations, steps):
    """The best seconds to fit and to predict; and of ours, the fit over its library's training."""
    (past, new), runs, inside = tables(int(stations), int(steps)), [], []
    model = SOLVERS[solver]()
    model.fit(name, tables(1, 300)[0])  # imports
    if solver == "ours" and hasattr(kind := type(model.model.model), "train"):
        train = kind.train

        def timed(*arguments):
            inside.append(-time.perf_counter())
            estimator = train(*arguments)
            inside[-1] += time.perf_counter()
            return estimator

        kind.train = timed
    while sum(map(sum, runs)) < 1 and len(runs) < 7:
        runs.append([seconds(lambda: model.fit(name, past)), seconds(lambda: model.predict(new))])
    share = [sum(fit for fit, _ in runs) / sum(inside)] if inside else []
    print(json.dumps([*np.min(runs, axis=0), *share]))


def fresh(solver, name, folder, step):
    """What our two commands do, by a peer."""
    table, saved = (
        pd.read_csv(Path(folder, f"{step}.csv"), parse_dates=["time"]),
        Path(folder, solver),
    )
    if step == "fit":
        (model := SOLVERS[solver]()).fit(name, table)
        saved.write_bytes(pickle.dumps(model))
    else:
        print(pickle.loads(saved.read_bytes()).predict(table).to_csv())


def commands(python, solver, name, folder):
    if solver != "ours":
        return [[python, __file__, "fresh", solver, name, folder, step] for step in ("fit", "new")]
    command, model = [Path(sys.executable).with_name("metaheur"), "forecast"], Path(folder, solver)
    flags = f"--model {name} --target flow --horizons 1-{HORIZONS} --max-evals 1".split()
    flags += [] if name == "persistence" else ["--option", f"lags={list(range(1, LAGS))}"]
    fit = [*command, "fit", Path(folder, "fit.csv"), *flags, "--out", model]
    return [fit, [*command, "predict", model, Path(folder, "new.csv")]]


def run(command):
    return subprocess.run(command, check=True, capture_output=True).stdout


def peers(python, *names):
    print("Seconds: fit, predict; from a fresh process: fit, predict; our fit / the training in it")
    for name, (stations, steps) in [(n, size) for n in names or MODELS for size in sizes(n)]:
        for solver in list(SOLVERS)[: 3 if stations == 1 else 2]:
            interpreter = sys.executable if solver == "ours" else python
            job = [interpreter, __file__, "warm", solver, name, str(stations), str(steps)]
            figures = json.loads(run(job))
            with tempfile.TemporaryDirectory() as folder:
                for step, table in zip(("fit", "new"), tables(stations, steps), strict=True):
                    table.to_csv(Path(folder, f"{step}.csv"), index=False)
                both = commands(python, solver, name, folder)
                figures[2:2] = [seconds(lambda: run(command)) for command in both]  # noqa: B023
            cells = (f"{figure:7.4f}" for figure in figures)
            print(f"{name:14}{stations:3} × {steps} {solver:11}", *cells, flush=True)


def growth(stations, horizons):
    """Four years of hours and twelve variables, as in the Beijing set, forecast by ridge."""
    table = fp.synthetic_table(int(stations), 35_064)
    model = fp.Forecaster("ridge", target="PM2.5", horizons=range(1, int(horizons) + 1))
    latest = table[table["time"] > table["time"].max() - pd.Timedelta(hours=NEW)]
    jobs = {
        "fit": lambda: model.fit(table),
        "predict": lambda: model.predict(latest),
        "backtest": lambda: fp.backtest(model, table),
    }
    for name, job in jobs.items():
        taken, peak = seconds(job), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(f"{name}: {taken:.2f} s, and the process has reached {peak / 2**20:.2f} GB")


def library():
    """Forecasts from 20,000 origins, over the library's own `predict` on ready z-scores."""
    table, rng = tables(1, 22_000)[0], np.random.default_rng(0)
    X, y = rng.normal(size=(20_000, LAGS + len(CALENDAR))), rng.normal(size=1700)
    for name in MODELS[1:]:
        (ours := Ours()).fit(name, table[:2000])
        estimator = learner(name, len(y)).fit(X[: len(y)], y)
        forecast = partial(ours.model.predict, table, start=table["time"][2000])
        calls = forecast, partial(estimator.predict, X)
        whole, bare = (min(seconds(call) for _ in range(2)) for call in calls)
        print(f"{name:14} ours {whole:.3f} s, the library {HORIZONS * bare:.3f} s")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    tasks = {task.__name__: task for task in (peers, library, growth, warm, fresh)}
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    tasks[sys.argv[1]](*sys.argv[2:])
