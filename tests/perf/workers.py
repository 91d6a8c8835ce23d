"""Time two worker processes, beside SciPy, pygmo and joblib, and on Dask.

python tests/perf/workers.py [peers | command | dask | interrupt]...
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

import metaheur as mh

DIM = 10
BOX = [(-5, 5)] * DIM
# The seconds of an evaluation, the population and the generations.
CASES = (0, 30, 2), (0, 30, 500), (0, 1000, 100), (1e-3, 30, 100), (0.02, 30, 6), (0.05, 30, 6)


class Burning:
    """An objective that keeps a core busy for `cost` seconds. It is a pygmo problem too."""

    def __init__(self, cost):
        self.cost = cost

    def __call__(self, x):
        if self.cost:
            end = time.thread_time() + self.cost
            while time.thread_time() < end:
                pass
        return float(np.sin(1e4 * x[0]))  # on which no method converges and stops

    def fitness(self, x):
        return [self(x)]

    def get_bounds(self):
        return tuple(zip(*BOX, strict=True))


def seconds(function, *args, **keywords):
    began = time.perf_counter()
    function(*args, **keywords)
    return time.perf_counter() - began


def metaheur(fun, size, generations, **settings):
    budget = {"population": size, "max_evals": size * generations, "workers": 2}
    mh.minimize(fun, BOX, "de", seed=0, progress=False, **budget | settings)


def scipy(fun, size, generations):
    from scipy.optimize import differential_evolution

    budget = {"popsize": size // DIM, "maxiter": generations - 1, "tol": 0, "polish": False}
    result = differential_evolution(fun, BOX, updating="deferred", workers=2, rng=0, **budget)
    assert result.nfev == size * generations


def pygmo(fun, size, generations):
    import pygmo as pg

    pg.mp_bfe.init_pool(2)
    batches, method = pg.bfe(pg.mp_bfe()), pg.pso_gen(generations - 1, seed=0)
    method.set_bfe(batches)
    pg.algorithm(method).evolve(pg.population(fun, size, b=batches, seed=0))
    pg.mp_bfe.shutdown_pool()


def joblib(fun, size, generations):
    """With no optimizer at all."""
    from joblib import Parallel, delayed
    from joblib.externals.loky import get_reusable_executor

    with Parallel(2) as parallel:
        for _ in range(generations):
            parallel(delayed(fun)(x) for x in np.zeros((size, DIM)))
    get_reusable_executor(reuse=True).shutdown()


def peers():
    """Seconds of a whole run, with starting and ending the processes."""
    solvers = metaheur, scipy, pygmo, joblib
    for solver in solvers:
        solver(Burning(0), 30, 2)  # imports
    print("cost, population, generations, half the work:", *[s.__name__ for s in solvers])
    for cost, *size in CASES:
        times = [f"{seconds(solver, Burning(cost), *size):.2f}" for solver in solvers]
        print(f"{cost * 1e3:g} ms", *size, f"{cost * size[0] * size[1] / 2:.2f}:", *times)


def command():
    """`metaheur run` from a fresh process, on 20 ms evaluations."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "slow.py")
        file.write_text("import time\ndef f(x): return time.sleep(0.02) or x[0]")
        line = f"-m metaheur run {file}:f --bounds 0:1 --dim {DIM} --method de --population 30"
        for extra in "", "--workers 2":
            words = [sys.executable, *f"{line} --max-evals 180 {extra}".split()]
            took = seconds(subprocess.run, words, check=True, capture_output=True)
            print(f"{extra or 'alone'}: {took:.2f} s")


def dask_client():
    from distributed import Client

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    return Client(n_workers=2, threads_per_worker=1, **local)


def dask():
    with dask_client() as client:
        for name, fun in ("work", Burning(0.05)), ("sleep", lambda x: time.sleep(0.05) or 0):
            took = seconds(metaheur, fun, 30, 6, workers=client)
            print(f"50 ms of {name}: {took:.2f} s, {0.05 * 180 / took:.2f}x")


def interrupt():
    """From Ctrl-C to the return, in the middle of evaluations that take a minute."""

    def delay(workers):
        threading.Timer(1.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        settings = {"workers": workers, "on_error": "skip"}
        return seconds(metaheur, lambda x: time.sleep(60), 30, 1, **settings) - 1.5

    print(f"processes: {delay(2):.2f} s (target 1 s)")
    with dask_client() as client:
        print(f"Dask: {delay(client):.2f} s")


if __name__ == "__main__":
    metaheur(Burning(0), 30, 2, workers=None)  # loads the kernels
    for part in peers, command, dask, interrupt:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(f"## {part.__name__}")
            part()
