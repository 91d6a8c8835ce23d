"""`metaheur forecast predict` from a fresh process: 12 stations, 24 horizons, and a month of rows.

    OMP_NUM_THREADS=1 python tests/perf/service.py FOLDER [MODEL ...]

Models have their default sizes but are barely trained, and are kept in FOLDER for the next run.
The table ends where the intervals have the most forecasts to make again.
"""

import argparse
import resource
import subprocess
import sys
import time
import timeit
from functools import partial
from pathlib import Path

import pandas as pd

import forecasting_plugins as fp
from forecasting_plugins.forecasters import registry

TABLE = fp.synthetic_table(12, 2000)
MONTH = pd.Timedelta(days=30)


def fitted(folder, name):
    if not folder.exists():
        options = {"epochs": 1} if "epochs" in registry.find(name).defaults else {}
        model = fp.Forecaster(
            name, target="PM2.5", horizons=range(1, 25), max_evals=1, options=options
        )
        model.fit(TABLE[TABLE["time"] < TABLE["time"].min() + MONTH]).save(folder)
    return fp.load(folder).fitted


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("models", nargs="*", default=fp.models())
    args = parser.parse_args()
    command = [Path(sys.executable).with_name("metaheur"), "forecast", "predict"]
    for name in args.models:
        fit = fitted(folder := args.folder / name, name)
        end = pd.Timestamp(fit.calibrated_from) + (3 * fit.intervals.block - 1) * fit.step_length
        file = args.folder / "latest.csv"
        TABLE[TABLE["time"].between(end - MONTH, end)].to_csv(file, index=False)
        began, used = time.perf_counter(), cpu_seconds()
        subprocess.run([*command, folder, file], check=True, capture_output=True)
        wall, cpu = time.perf_counter() - began, cpu_seconds() - used
        model, table = fp.load(folder), fp.read_table(file)
        warm = min(timeit.repeat(partial(model.predict, table), number=1, repeat=2))
        print(f"{name:18} {wall:5.2f} s, {cpu:5.2f} s of CPU; {warm:5.3f} s in a running program")


if __name__ == "__main__":
    main()
