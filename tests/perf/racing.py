"""Timing solvers on one thread: the best of several warm runs, with the solvers taking turns."""

import os
import time

import threadpoolctl

import metaheur as mh

os.environ["JAX_ENABLE_X64"] = "1"
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # for libraries yet to load
threadpoolctl.threadpool_limits(1)


def race(runs, seconds=1.0):
    """The least time of each function, per the count that it returns."""
    best = dict.fromkeys(runs, float("inf"))
    started, rounds = time.perf_counter(), 0
    while rounds < 2 or time.perf_counter() - started < seconds:
        for name, run in runs.items():
            # Each turn repeats: at first the last solver's threads spin, and memory is cold.
            turn, repeats = time.perf_counter(), 0
            while (before := time.perf_counter()) - turn < 0.03 or repeats < 2:
                count, repeats = run(), repeats + 1
                best[name] = min(best[name], (time.perf_counter() - before) / count)
        rounds += 1
    return best


def ours(method, fun, space, population, evals, **settings):
    settings = {"population": population, "max_evals": evals, "seed": 0, "threads": 1} | settings
    return lambda: mh.minimize(fun, space, method, **settings).nfev


def show(label, times, scale):
    print(
        f"{label:28}", "  ".join(f"{name} {scale * t:.3g}" for name, t in times.items()), flush=True
    )
