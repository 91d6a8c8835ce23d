"""Objectives that misbehave where x[0] > 3, and ways to check runs."""

import contextlib
import math
import os
import time

import numpy as np
import psutil

import metaheur as mh

RUN = {"space": [(-5, 5)] * 3, "method": "pso", "max_evals": 60, "population": 10, "seed": 0}


def sphere(x):
    return np.sum((x - 1) ** 2, axis=-1)


def gives_nan(x):
    return math.nan if x[0] > 3 else sphere(x)


def raises(x):
    if x[0] > 3:
        raise KeyError("too far")
    return sphere(x)


def crashes(x):
    if np.any(x[..., 0] > 3):
        os._exit(7)
    return sphere(x)


def hangs(x):
    if x[0] > 3:
        time.sleep(600)
    return sphere(x)


class Heavy:
    """Writes a line to `log` each time that it is unpickled."""

    def __init__(self, log):
        self.log, self.data = log, np.ones(100_000)

    def __setstate__(self, state):
        vars(self).update(state)
        with open(self.log, "a") as log:
            print(os.getpid(), file=log)

    def __call__(self, x):
        return sphere(x) * self.data[0]


def workers_alive():
    found = []
    for child in psutil.Process().children():
        with contextlib.suppress(psutil.Error):
            found += [child] if "popen_loky" in " ".join(child.cmdline()) else []
    return found


def eventually(condition):
    """Whether it comes to hold. Other processes take their time, and more on a busy machine."""
    end = time.monotonic() + 30
    while not condition() and time.monotonic() < end:
        time.sleep(0.02)
    return condition()


def outcome(fun, **settings):
    result = mh.minimize(fun, **RUN | settings)
    return repr((result.x, result.fun, result.nfev, result.nfailed, result.trials))
