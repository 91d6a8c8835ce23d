"""Time our methods beside their fastest peers, on one thread in float64.

    python tests/perf/speed.py [core] [strong] [threads] [start] [memory]

The peers install with: pip install pygmo evosax minionpy modcma
"""

import os
import subprocess
import sys
import tempfile
import time

import peers
from racing import ours, race, show

import benchmarks_funcs as bf

SIZES = [(30, 30, 500), (1000, 100, 100), (10_000, 1000, 5), (50, 7, 2000)]
SIZES += [(5, 2, 20_000), (100_000, 2, 5), (5, 10_000, 50)]


def core():
    print("ns per coordinate, objective included; population x dimension x generations")
    for name, methods in [
        ("rastrigin", ["pso", "awpso", "ga", "ao", "aoa", "aoaoa", "de", "gwo"]),
        ("rosenbrock", ["pso", "ga"]),
    ]:
        for size, dim, generations in SIZES:
            problem = bf.get(name, dim, instance=1)
            runs = {m: ours(m, problem, None, size, size * generations) for m in methods}
            for method in {"pso", "ga", "de", "gwo"}.intersection(methods):
                runs[f"pygmo-{method}"] = peers.pygmo(method, name, size, dim, generations)
            if name == "rastrigin":
                runs["evosax-pso"] = peers.evosax(size, dim, generations)
            show(f"{name} {size}x{dim}x{generations}", race(runs), 1e9 / dim)


def strong():
    print("µs per evaluation of Rastrigin, each method at its default population")
    for dim in 10, 30, 100:
        problem, evals = bf.get("rastrigin", dim, instance=1), 20_000 if dim < 100 else 50_000
        runs = {m: ours(m, problem, None, None, evals) for m in ("jso", "lshade", "cmaes", "auto")}
        runs["minionpy-jso"] = peers.minionpy("jSO", dim, evals)
        runs["minionpy-lshade"] = peers.minionpy("LSHADE", dim, evals)
        runs["modcma"] = peers.modcma(dim, min(evals, 10_000))
        show(f"dimension {dim}", race(runs), 1e6)


def threads():
    print("speed relative to one thread")
    for method in "pso", "ga", "ao", "de":
        for size, dim, generations in (30, 30, 5000), (1000, 100, 300), (10_000, 1000, 30):
            problem = bf.get("rastrigin", dim, instance=1)
            counts = {"one": 1, "default": None} | ({"two": 2} if size > 30 else {})
            evals = size * generations
            times = race(
                {k: ours(method, problem, None, size, evals, threads=n) for k, n in counts.items()}
            )
            one = times.pop("one")
            show(f"{method} {size}x{dim}", {name: one / t for name, t in times.items()}, 1)


def timed(*arguments, **env):
    before = time.perf_counter()
    command = [sys.executable, *arguments]
    subprocess.run(command, env=os.environ | env, check=True, capture_output=True)
    return time.perf_counter() - before


def start():
    print("seconds from a fresh process to the result")
    for method in "awpso", "auto":
        with tempfile.TemporaryDirectory() as cache:
            command = "-m", "metaheur", "run", "rastrigin", "--method", method
            seconds = [timed(*command, NUMBA_CACHE_DIR=cache) for _ in range(5)]
        show(method, {"first": seconds[0], "warm": min(seconds[1:])}, 1)
    evolve = "pg.algorithm(pg.pso(1000)).evolve(pg.population(pg.rastrigin(30), 30))"
    for code in "import numpy", "import numba", f"import pygmo as pg; {evolve}":
        show(code[:12], {"warm": min(timed("-c", code) for _ in range(4))}, 1)


def memory():
    print("peak memory at 10,000 x 1,000, in population-sized arrays beyond the interpreter")
    script = """
import sys, benchmarks_funcs as bf, metaheur as mh
# getrusage would give the parent's peak.
peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024
problem, method = bf.get("rastrigin", 1000, 1), sys.argv[1]
mh.minimize(problem, method=method, max_evals=100)
before = peak()
for generations in 5, 50:
    mh.minimize(problem, method=method, population=10_000, max_evals=10_000 * generations)
    print(f"{generations} generations {(peak() - before) / 8e7:.2f}", end="  ")
"""
    for method in "pso", "awpso", "ga", "ao", "aoa", "aoaoa":
        command = [sys.executable, "-c", script, method]
        print(f"{method:28}", subprocess.check_output(command, text=True))


if __name__ == "__main__":
    for part in core, strong, threads, start, memory:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
