import json
import os
import subprocess
import sys
import threading
import traceback

import numpy as np
import pytest

import metaheur as mh
from metaheur.workers import WorkerDied, processes
from tests.metaheur.workers.objectives import (
    RUN,
    Heavy,
    crashes,
    gives_nan,
    hangs,
    outcome,
    raises,
    sphere,
    workers_alive,
)


@pytest.fixture(autouse=True)
def nothing_is_left_behind():
    before = workers_alive()
    yield
    assert set(workers_alive()) <= set(before)


def test_a_lambda_with_constraints_and_fidelities_gives_the_same_run():
    settings = {
        "space": {"a": mh.Real(-5, 5), "g": mh.Choice([abs, lambda a: a * a])},
        "constraints": [lambda p: 0.5 - p["a"]],
        "fidelities": [1, 3],
    }

    def fun(p, fidelity):
        return p["g"](p["a"]) + 1 / fidelity

    assert outcome(fun, workers=3, **settings) == outcome(fun, **settings)


def test_large_data_goes_to_each_worker_once(tmp_path):
    assert outcome(Heavy(tmp_path / "log"), workers=2) == outcome(sphere)
    loads = (tmp_path / "log").read_text().split()
    assert len(loads) == len(set(loads)) == 2


def test_an_exception_keeps_its_type_traceback_and_point():
    with pytest.raises(KeyError, match="too far") as caught:
        mh.minimize(raises, workers=2, **RUN)
    assert 'raise KeyError("too far")' in "".join(traceback.format_exception(caught.value))
    assert caught.value.x[0] > 3
    assert caught.value.result.reason == "error"


def test_an_exception_that_cannot_travel_is_still_shown():
    class Fussy(Exception):
        def __init__(self, a, b):
            super().__init__(f"{a} and {b}")

    def fun(x):
        raise Fussy(1, 2)

    with pytest.raises(RuntimeError, match="Fussy: 1 and 2"):
        mh.minimize(fun, workers=1, **RUN)


@pytest.mark.parametrize(
    ("fun", "settings"),
    [
        (raises, {"workers": 2}),
        (crashes, {"workers": 2}),
        (crashes, {"workers": 1, "vectorized": True, "max_evals": 10}),
        (lambda x: sys.exit(1) if x[0] > 3 else sphere(x), {"workers": 1, "max_evals": 10}),
        (hangs, {"eval_timeout": 0.5}),
    ],
)
def test_only_the_candidate_at_fault_fails(fun, settings):
    budget = {"max_evals": settings.get("max_evals", 30)}
    expected = outcome(gives_nan, **budget)
    assert "nan" in expected
    assert outcome(fun, on_error="skip", **settings | budget) == expected


def test_a_crash_in_a_batch_repeats_no_evaluation(tmp_path):
    def fun(x):
        with open(tmp_path / "log", "a") as log:
            print(x[0], file=log)
        return os._exit(1) if x[0] > 4.98 else 0.0

    run = RUN | {"max_evals": 900, "population": 300, "method": "random"}
    result = mh.minimize(fun, workers=1, on_error="skip", **run)
    called = np.loadtxt(tmp_path / "log")
    assert len(called) == result.nfev == 900
    assert result.nfailed == np.sum(called > 4.98) > 0


@pytest.mark.parametrize(
    ("fun", "error", "text"),
    [(crashes, WorkerDied, "exited with status 7"), (hangs, TimeoutError, "eval_timeout=0.5 s")],
)
def test_by_default_a_crash_or_a_timeout_ends_the_run_and_names_the_point(fun, error, text):
    with pytest.raises(error, match=text) as caught:
        mh.minimize(fun, eval_timeout=0.5, **RUN)
    assert caught.value.x[0] > 3


def test_a_worker_killed_while_idle_fails_no_candidate():
    before = set(workers_alive())

    def kill(result):
        for worker in set(workers_alive()) - before if result.nit == 2 else ():
            worker.kill()

    assert outcome(sphere, workers=1, callback=kill) == outcome(sphere)


def test_the_time_limit_does_not_wait_for_an_evaluation():
    assert mh.minimize(hangs, workers=1, max_time=0.5, **RUN).reason == "max_time"


def test_workers_share_the_cores(monkeypatch):
    monkeypatch.setattr(processes, "cpu_count", lambda: 7)
    for name in processes.THREAD_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    result = mh.minimize(lambda x: int(os.environ["OPENBLAS_NUM_THREADS"]), workers=2, **RUN)
    assert result.fun == 3
    assert "OPENBLAS_NUM_THREADS" not in os.environ


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({"workers": 0}, "at least 1"),
        ({"workers": 1.5}, "whole number"),
        ({"workers": True}, "whole number"),
        ({"workers": "2"}, "number of processes"),
        ({"eval_timeout": 0}, "above 0"),
        ({"workers": 1, "fun": lambda x, lock=threading.Lock(): 0}, "cannot be sent"),  # noqa: B008
        ({"workers": 1, "fun": lambda x: "text"}, "must return one number"),
    ],
)
def test_mistakes(settings, text):
    with pytest.raises(mh.UsageError, match=text):
        mh.minimize(**{"fun": sphere, "on_error": "skip"} | RUN | settings)


def test_an_objective_that_workers_cannot_load_is_not_a_failure_to_skip():
    class Unloadable:
        def __call__(self, x):
            return 0.0

        def __reduce__(self):
            return __import__, ("no_such_module",)

    with pytest.raises(mh.UsageError, match=r"cannot load the objective.*no_such_module"):
        mh.minimize(Unloadable(), workers=2, on_error="skip", **RUN)


def test_the_command_line_with_workers_and_a_checkpoint(tmp_path):
    (tmp_path / "shift.py").write_text("SHIFT = 1")
    (tmp_path / "mine.py").write_text(
        "import shift\ndef f(x):\n print('noise')\n return sum((x - shift.SHIFT) ** 2)"
    )
    arguments = f"run {tmp_path}/mine.py:f --bounds 0:5 --dim 2 --method pso --max-evals 40 --json"
    script = "import sys; from metaheur.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", script, *arguments.split(), f"--checkpoint={tmp_path}/run"]

    first = subprocess.run([*command, "--workers=2"], capture_output=True, text=True)
    assert json.loads(first.stdout)["nfev"] == first.stderr.count("noise") == 40

    (tmp_path / "shift.py").write_text("SHIFT = 1.5")
    edited = subprocess.run(command, capture_output=True, text=True)
    assert edited.returncode == 2
    assert "changed: objective > shift.SHIFT" in edited.stderr
