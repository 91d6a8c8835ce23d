"""Accuracy and speed of outage models, with Aotizhongxin in Beijing as the silent station.

    METAHEUR_DATA=... OMP_NUM_THREADS=1 python tests/perf/outages.py [PART...] [--validation]

With `--validation` the last 30% of the data is thrown away first. Choose settings that way only.
"""

import argparse
import os
import resource
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.pipeline import Pipeline
from xgboost import XGBRegressor

import forecasting_plugins as fp
from forecasting_plugins.outages import learners

STATION = "Aotizhongxin"
WEATHER = ["TEMP", "PRES", "DEWP", "RAIN", "wd", "WSPM"]


def model(method="xgboost", target="PM2.5", **keywords):
    return fp.OutageModel(method, target=target, stations=STATION, **keywords)


def is_test(table):
    times = np.sort(table["time"].unique())
    return table["time"] >= times[int(0.7 * len(times))]


def silenced(table, stations, columns):
    table = table.copy()
    table.loc[is_test(table) & table["station"].isin(stations), columns] = np.nan
    return table


def show(label, model, table, *, baselines=False, length=None):
    began = time.process_time()
    scores = fp.backtest_outage(model, table, length=length)
    seconds = time.process_time() - began
    for k, row in enumerate(scores[: None if baselines else 1].itertuples()):
        print(
            f"{'' if k else label:28}{row.model:18}n {row.n:5}  RMSE {row.rmse:6.2f}  "
            f"MAE {row.mae:6.2f}  R² {row.r2:6.3f}" + ("" if k else f"  {seconds:4.1f} CPU s"),
            flush=True,
        )


def default(table):
    show("default", model(), table, baselines=True)
    show("same hour only", model(lag=0), table)
    show("Guanyuan only", model(neighbours="Guanyuan"), table, baselines=True)
    for method in ("ridge", "svr", "decision-tree", "mlp"):
        show("another method", model(method), table)


def paper(table):
    for label, neighbours in (("paper, Guanyuan", "Guanyuan"), ("paper, 11 stations", 11)):
        for method in learners.NAMES:
            show(label, model(method, preset="paper", neighbours=neighbours), table)


def pollutants(table):
    for name in ("PM10", "SO2", "NO2", "CO", "O3"):
        show(name, model(target=name), table, baselines=True)
        show(f"{name}, paper", model(target=name, preset="paper", neighbours="Guanyuan"), table)


def gaps(table):
    for length in (1, 6, 24):
        show(f"gaps of {length} h", model(), table, baselines=True, length=length)
        own = table[table["station"] == STATION]
        is_hidden = is_test(own) & (is_test(own).cumsum() % (length + 1) > 0)
        repaired = fp.repair(own.assign(**{"PM2.5": own["PM2.5"].mask(is_hidden)}))
        errors = (repaired["PM2.5"].to_numpy() - own["PM2.5"])[is_hidden].dropna()
        print(f"{'':28}{'adjacent':18}n {len(errors):5}  RMSE {np.sqrt((errors**2).mean()):6.2f}")


def silence(table):
    show("own weather silent too", model(), silenced(table, [STATION], WEATHER))
    nearest = list(model("ridge").fit(table[~is_test(table)]).neighbours[STATION])
    for count in (1, 4):
        broken = silenced(table, nearest[:count], "PM2.5")
        show(f"nearest {count} silent too", model(), broken, baselines=True)


def forecasts(table):
    past, start = table[~is_test(table)], table["time"][is_test(table)].min()
    broken, outage = silenced(table, [STATION], "PM2.5"), model().fit(past)
    for name in ("persistence", "ridge"):
        forecaster = fp.Forecaster(name, target="PM2.5", horizons=[1, 6, 12, 24]).fit(past)
        for label, frame in (
            ("silent, through its neighbours", outage.forecast(broken, forecaster, start)),
            ("silent, from its last reading", forecaster.predict(broken, start)),
            ("reporting", forecaster.predict(table, start)),
        ):
            both = frame[frame["station"] == STATION].merge(table, on=["station", "time"])
            squares = (both["forecast"] - both["PM2.5"]) ** 2
            errors = np.sqrt(squares.groupby(both["horizon"]).mean()).round(2).to_dict()
            print(f"{name:12}{label:32}RMSE by horizon {errors}")


def speed(_):
    """On synthetic data. The libraries' time is that inside the regressors' own `fit`."""
    inside = []

    def counted(fit):
        def timed(*arguments):
            began = time.process_time()
            fitted = fit(*arguments)
            inside.append(time.process_time() - began)
            return fitted

        return timed

    for kind in XGBRegressor, Pipeline:
        kind.fit = counted(kind.fit)
    fp.OutageModel(target="PM2.5").fit(fp.synthetic_table(2, 500))  # imports
    for stations, steps in ((12, 3506), (12, 35_064), (120, 35_064)):
        table = fp.synthetic_table(stations, steps)
        inside.clear()
        began = time.process_time()
        fitted = fp.OutageModel(target="PM2.5").fit(table)
        middle = time.process_time()
        fitted.fill(table)
        print(
            f"{stations} stations × {steps} hours: fit {middle - began:.2f} CPU s, "
            f"{(middle - began) / sum(inside) - 1:.0%} over the libraries; "
            f"fill {time.process_time() - middle:.2f}; "
            f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB"
        )


if __name__ == "__main__":
    parts = {f.__name__: f for f in (default, paper, pollutants, gaps, silence, forecasts, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--validation", action="store_true")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", ".*are not scored")  # n shows it
    table = fp.read_table(Path(os.environ["METAHEUR_DATA"]) / "beijing")
    for part in args.parts or parts:
        print(f"\n{part}")
        parts[part](table[~is_test(table)] if args.validation else table)
