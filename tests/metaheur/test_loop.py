"""Stopping, failing objectives and the progress bar."""

import _thread
import sys
import threading
import time

import numba
import numpy as np
import pytest

import benchmarks_funcs as bf
import metaheur as mh
from metaheur import progress

BOX = [(-5, 5)] * 3


def bowl(x):
    return np.sum((x - 1) ** 2)


def fragile(x):
    if x[0] > 0.99 and x[0] < 1.01:
        raise ZeroDivisionError("too close")
    return np.sum((x - 1) ** 2)


def test_the_target_ends_the_first_generation_that_reaches_it():
    result = mh.minimize(bf.get("sphere", 3, 1), method="pso", target=1e-4, seed=0)
    assert result.reason == "target"
    assert result.history["best"][-1] <= 1e-4 < result.history["best"][-2]


def test_a_flat_function_stops_only_if_asked():
    assert mh.minimize(lambda x: 1.0, BOX, "pso", max_evals=900).nfev == 900
    result = mh.minimize(lambda x: 1.0, BOX, "pso", patience=4)
    assert (result.reason, result.nit) == ("patience", 5)


def test_gains_under_tol_do_not_renew_patience():
    assert mh.minimize(bowl, BOX, "pso", patience=9, tol=1e9, seed=0).nit == 10


def test_the_callback_sees_every_generation_and_can_stop():
    seen = []
    result = mh.minimize(
        bf.get("sphere", 3), method="pso", callback=lambda r: seen.append(r.nfev) or r.nit == 3
    )
    assert (seen, result.reason, result.success) == ([30, 60, 90], "callback", True)


def test_time_counts_from_the_start_and_cuts_a_generation_short(monkeypatch):
    now = [1e6]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])

    def slow(x):
        now[0] += 1
        return bowl(x)

    result = mh.minimize(slow, BOX, "pso", max_time=45)
    assert (result.reason, result.nfev, result.max_evals) == ("max_time", 45, None)


@pytest.mark.parametrize("method", ["pso", "auto"])
def test_a_compiled_run_heeds_the_clock(method):
    result = mh.minimize(bf.get("rastrigin", 30, 1), method=method, max_time=0.05)
    assert result.reason == "max_time"


@pytest.mark.parametrize("fun", [bf.get("sphere", 3), bowl])
def test_ctrl_c_keeps_the_best_so_far(fun):
    mh.minimize(fun, BOX, "pso", max_evals=100)  # so that the signal does not meet the compiler
    threading.Timer(0.3, _thread.interrupt_main).start()
    result = mh.minimize(fun, BOX, "pso", max_evals=10**12)
    assert (result.reason, result.success) == ("interrupted", False)
    assert result.fun == fun(result.x)


@pytest.mark.parametrize("fun", [fragile, numba.njit(fragile)])
def test_an_exception_comes_with_its_point_and_the_best_so_far(fun):
    with pytest.raises(ZeroDivisionError, match="too close") as caught:
        mh.minimize(fun, BOX, "pso", seed=0)
    error = caught.value
    assert 0.99 < error.x[0] < 1.01
    assert error.result.fun == pytest.approx(bowl(error.result.x))
    assert "called with x" in "".join(error.__notes__)


def test_skipping_fails_only_the_candidates_at_fault():
    def run(fun, **settings):
        return mh.minimize(fun, BOX, "pso", on_error="skip", max_evals=1500, seed=0, **settings)

    result = run(fragile, keep_trials=True)
    assert result.nfailed == sum(0.99 < trial.x[0] < 1.01 for trial in result.trials) > 0
    for other in run(numba.njit(fragile)), run(lambda X: [*map(fragile, X)], vectorized=True):
        assert (other.nfailed, other.x.tolist()) == (result.nfailed, result.x.tolist())


def test_a_run_of_failures_says_so():
    result = mh.minimize(lambda x: 1 / 0, BOX, "pso", on_error="skip", max_evals=60)
    assert (result.success, result.nfailed) == (False, 60)
    assert "no evaluation gave a finite score" in result.message


@pytest.mark.parametrize(
    ("terminal", "delay", "shown"), [(True, 0, True), (True, 1e9, False), (False, 0, False)]
)
def test_the_bar_shows_on_long_runs_in_a_terminal(capsys, monkeypatch, terminal, delay, shown):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr(progress, "DELAY_SECONDS", delay)
    mh.minimize(bowl, BOX, "pso", max_evals=300)
    out, err = capsys.readouterr()
    assert (out, "100%" in err) == ("", shown)


@pytest.mark.parametrize("settings", [{}, {"vectorized": True}, {"workers": 1}])
def test_a_run_in_which_all_was_skipped_names_a_cause(settings):
    result = mh.minimize(
        lambda x: x.typo, [(0, 1)], "pso", on_error="skip", max_evals=5, **settings
    )
    assert "AttributeError" in result.message and "typo" in result.message


def test_the_exception_of_a_vectorized_objective_carries_the_batch():
    with pytest.raises(ZeroDivisionError) as caught:
        mh.minimize(lambda rows: 1 / 0, [(0, 1)] * 2, "pso", vectorized=True, population=5)
    assert caught.value.x.shape == (5, 2)
