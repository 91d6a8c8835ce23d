"""Time and peak memory of `read_table`, beside pandas told the layout in advance.

    python tests/perf/reading.py [CASE...]

The Beijing cases need METAHEUR_DATA; the others write synthetic files. Each reader runs in a fresh
process on one thread, and its time is the best of three, after the imports. pandas takes the faster
of its engines, and must give the same table. Exits with 1 if a limit is missed.
"""

import multiprocessing
import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

import forecasting_plugins as fp
from forecasting_plugins.data.reading import read_table

BEIJING_SECONDS = 3
TENFOLD_RATIO = 13  # ten times the data may take this many times as long
STATIONS, HOURS = 12, 35_064
POINTS = "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW"


def beijing(folder, copies=1):
    for path in (Path(os.environ["METAHEUR_DATA"]) / "beijing").glob("*.csv"):
        data, station = path.read_bytes(), path.name.split("_")[2].encode()
        for copy in range(copies):
            (folder / f"{copy}{path.name}").write_bytes(
                data.replace(station, b"%d" % copy + station)
            )


def beijing_x10(folder):
    beijing(folder, copies=10)


def small(folder):
    fp.synthetic_table(1, 30 * 24).to_csv(folder / "a.csv", index=False)


def semicolons(folder):
    table = fp.synthetic_table(STATIONS, HOURS // 4)
    table.to_csv(folder / "a.csv", sep=";", decimal=",", date_format="%d.%m.%Y %H:%M", index=False)


def long(folder):
    table = fp.synthetic_table(STATIONS, HOURS // 12).melt(["station", "time"])
    table.to_csv(folder / "a.csv", date_format="%Y-%m-%dT%H:%M:%SZ", index=False)


def minutes(folder):
    """No two times or values alike."""
    table = pd.DataFrame(np.random.default_rng(0).random((400_000, 3)), columns=list("abc"))
    table["station"] = "a"
    table["time"] = pd.date_range("2020-01-01", periods=len(table), freq="min")
    table.to_csv(folder / "a.csv", index=False)


def daily_files(folder):
    table = fp.synthetic_table(STATIONS, 365 * 24)
    for day, rows in table.groupby(table["time"].dt.date):
        rows.to_csv(folder / f"{day}.csv", index=False)


def parquet(folder):
    fp.synthetic_table(STATIONS, HOURS).to_parquet(folder / "a.parquet")


def workbook(folder):
    fp.synthetic_table(1, HOURS // 4).to_excel(folder / "a.xlsx", index=False)


def with_pandas(folder, case, engine):
    """The least that a user would write for the same table. It checks nothing."""
    paths = sorted(folder.iterdir())
    if case == "parquet":
        table = pd.read_parquet(paths[0])
    elif case == "workbook":
        table = pd.read_excel(paths[0], engine="calamine")
    else:
        options = {"sep": ";", "decimal": ","} if case == "semicolons" else {}
        table = pd.concat(pd.read_csv(path, engine=engine, **options) for path in paths)
    if case.startswith("beijing"):
        parts = ["year", "month", "day", "hour"]
        degrees = {point: 22.5 * k for k, point in enumerate(POINTS.split())}
        table = table.assign(time=pd.to_datetime(table[parts]), wd=table["wd"].map(degrees))
        table = table.drop(columns=["No", *parts])
    else:
        form = "%d.%m.%Y %H:%M" if case == "semicolons" else "ISO8601"
        table["time"] = pd.to_datetime(table["time"], format=form)
    if case == "long":
        table = table.pivot(index=["station", "time"], columns="variable", values="value")
        table = table.reset_index()
    step = "min" if case == "minutes" else "h"
    stations = {
        name: rows.drop(columns="station").set_index("time").asfreq(step)
        for name, rows in table.groupby("station")
    }
    return pd.concat(stations, names=["station"]).reset_index()


def measure(folder, case, engine=None):
    """Seconds, peak MB, and the sum of each variable."""
    pa.set_cpu_count(1)
    if hasattr(pd.options.mode, "max_threads"):  # from pandas 3.1, read_csv has threads
        pd.options.mode.max_threads = 1
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        table = with_pandas(folder, case, engine) if engine else read_table(folder)
        seconds.append(time.perf_counter() - start)
        sums = table.iloc[:, 2:].sum().sort_index().tolist()
        del table
    return min(seconds), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, sums


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main(names):
    cases = [small, beijing, beijing_x10, semicolons, long, minutes, daily_files, parquet, workbook]
    cases = {case.__name__: case for case in cases}
    seconds = {}
    for name in names or cases:
        if name.startswith("beijing") and "METAHEUR_DATA" not in os.environ:
            print(f"{name:12} skipped: set METAHEUR_DATA")
            continue
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            in_new_process(cases[name], folder)
            size = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
            seconds[name], peak, sums = in_new_process(measure, folder, name)
            engines = ["c"] if name in ("parquet", "workbook") else ["c", "pyarrow"]
            theirs = min(in_new_process(measure, folder, name, engine) for engine in engines)
        np.testing.assert_allclose(sums, theirs[2])
        print(
            f"{name:12}{size:6.1f} MB  ours {seconds[name]:6.3f} s {peak:5.0f} MB  "
            f"pandas {theirs[0]:6.3f} s {theirs[1]:5.0f} MB"
        )
    once = seconds.get("beijing")
    return int(
        bool(once)
        and (once > BEIJING_SECONDS or seconds.get("beijing_x10", 0) > TENFOLD_RATIO * once)
    )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
