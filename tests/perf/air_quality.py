"""Time of `aqi` by china-2012, beside vectorised pandas and the packages that go row by row.

    pip install python-aqi aqipy-atmotech  # optional
    python tests/perf/air_quality.py [STATIONS...]

Each station has four years of synthetic hours. For "daily values" the same rows come with no time.
The command is timed from a fresh process on a CSV file, beside this script doing it by hand.
Times are the best of five, and of three for commands. The packages get 2,000 rows, and their
time is scaled up.
"""

import importlib.util
import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import forecasting_plugins as fp
from forecasting_plugins.air_quality import STANDARDS
from forecasting_plugins.air_quality.china import China2012

HOURS, SAMPLE = 35_064, 2000
POLLUTANTS = ["PM2.5", "PM10", "SO2", "NO2", "CO", "O3"]
INDICES = [0, 50, 100, 150, 200, 300, 400, 500]


def with_pandas(table, kind):
    """What a user would write by hand: no checks, no units, and one primary pollutant."""

    def sub_index(values, name, hours):
        nodes = China2012.nodes[name, hours]
        return np.ceil(np.interp(values, nodes, INDICES[: len(nodes)]))

    def running(names, hours, least):
        means = table.groupby("station", sort=False)[names].rolling(hours, min_periods=least).mean()
        return means.droplevel(0)

    if kind == "daily values":
        subs = {
            name: sub_index(table[name], name, 8 if name == "O3" else 24) for name in POLLUTANTS
        }
    elif kind == "real time":
        subs = {n: sub_index(v, n, 24) for n, v in running(POLLUTANTS[:2], 24, 20).items()}
        subs |= {name: sub_index(table[name], name, 1) for name in POLLUTANTS[2:]}
        subs["O3"] = np.fmax(subs["O3"], sub_index(running("O3", 8, 6), "O3", 8))
    else:
        eight = running("O3", 8, 6).where(table["time"].dt.hour >= 7)
        days = table.assign(eight=eight).groupby(["station", table["time"].dt.floor("D")])
        means = days[POLLUTANTS[:5]].mean().where(days[POLLUTANTS[:5]].count() >= 20)
        subs = {name: sub_index(values, name, 24) for name, values in means.items()}
        peaks = days[["O3", "eight"]].max()
        subs["O3"] = np.fmax(sub_index(peaks["O3"], "O3", 1), sub_index(peaks["eight"], "O3", 8))
    result = pd.DataFrame(subs)
    index, primary = result.max(axis=1), result.fillna(-1).idxmax(axis=1)
    category = pd.cut(
        index, [-1, *China2012.categories.values()], labels=list(China2012.categories)
    )
    return result.assign(aqi=index, category=category, primary=primary)


def with_python_aqi(rows):
    import aqi

    names = ["pm25", "pm10", "so2_24h", "no2_24h", "co_24h", "o3_8h"]
    return [aqi.to_aqi(list(zip(names, row, strict=True)), algo=aqi.ALGO_MEP) for row in rows]


def with_aqipy(rows):
    from aqipy import aqi_cn

    names = ["pm25_24h", "pm10_24h", "so2_24h", "no2_24h", "co_24h", "o3_8h"]
    return [aqi_cn.get_aqi(**dict(zip(names, row, strict=True))) for row in rows]


def best(function, *arguments, repeat=5, **options):
    return 1000 * min(
        timeit.repeat(partial(function, *arguments, **options), number=1, repeat=repeat)
    )


def time_commands(table):
    with tempfile.TemporaryDirectory() as folder:
        given, out = f"{folder}/given.csv", f"{folder}/out.csv"
        table.to_csv(given, index=False)
        ours = [Path(sys.executable).with_name("metaheur"), "forecast", "aqi", given]
        ours += ["--standard", "china-2012", "--out", out]
        ours, theirs = (
            best(subprocess.run, command, check=True, capture_output=True, repeat=3)
            for command in (ours, [sys.executable, __file__, "by-hand", given, out])
        )
    print(f"  {'command':16} ours {ours:7.1f}  pandas {theirs:7.1f}")


def by_hand(given, out):
    table = pd.read_csv(given, parse_dates=["time"], engine="pyarrow")
    table[["station", "time"]].join(with_pandas(table, "real time")).to_csv(out, index=False)


def main(sizes):
    for stations in sizes:
        table = fp.synthetic_table(stations, HOURS)[["station", "time", *POLLUTANTS]]
        table["CO"] /= 1000
        table.attrs["units"]["CO"] = "mg/m³"
        print(f"{len(table):,} rows, in ms")
        for kind in ("real time", "days from hours", "daily values"):
            frame = table[POLLUTANTS] if kind == "daily values" else table
            ours = partial(fp.aqi, frame, "china-2012", daily=kind == "days from hours")
            differ = np.abs(ours()["aqi"].to_numpy() - with_pandas(frame, kind)["aqi"])
            print(
                f"  {kind:16} ours {best(ours):7.1f}  pandas {best(with_pandas, frame, kind):7.1f}"
                f"  same index in {np.mean(differ == 0):.2%}"
            )
        on_table = table[POLLUTANTS].dropna().query("O3 < 800 and `PM2.5` < 500 and PM10 < 600")
        rows = on_table.head(SAMPLE).to_numpy().tolist()
        for package, function in (("aqi", with_python_aqi), ("aqipy", with_aqipy)):
            if importlib.util.find_spec(package):
                print(
                    f"  {function.__name__[5:]:16} {best(function, rows) * len(table) / SAMPLE:.0f}"
                )
        for standard in list(STANDARDS)[1:]:
            print(f"  {standard:16} ours {best(fp.aqi, table, standard):7.1f}")
        if stations <= 12:
            time_commands(table)


if __name__ == "__main__":
    if sys.argv[1:2] == ["by-hand"]:
        sys.exit(by_hand(*sys.argv[2:]))
    main([int(size) for size in sys.argv[1:]] or [1, 12, 120])
