"""What an objective has started ends with its worker, and the objective never sees it end."""

import contextlib
import os
import signal
import subprocess
import sys
import uuid

import psutil
import pytest

import metaheur as mh
from tests.metaheur.workers.objectives import eventually


@pytest.fixture
def left(monkeypatch):
    """Lists the simulators that are alive. An orphan is nobody's child, so they bear a mark."""
    mark = uuid.uuid4().hex
    monkeypatch.setenv("SIMULATOR_MARK", mark)

    def simulators():
        found = psutil.process_iter(["name", "environ"])
        found = [p for p in found if p.info["name"] in ("sh", "sleep")]
        return [p for p in found if (p.info["environ"] or {}).get("SIMULATOR_MARK") == mark]

    yield simulators
    for process in simulators():
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_simulator_that_runs_out_of_time_gives_no_score_and_starts_no_other(left):
    def fun(x):
        if x[0] > 0:
            stages = [subprocess.Popen("sleep 100; sleep 100", shell=True) for _ in range(8)]
            stages[-1].wait()
            return -1.0  # as from a half-written output file
        return 1.0

    run = {"max_evals": 12, "x0": [[-1], [-2]], "seed": 0}
    result = mh.minimize(fun, [(-5, 5)], "random", eval_timeout=0.08, on_error="skip", **run)
    assert (result.fun, result.nfailed > 0) == (1.0, True)
    assert eventually(lambda: not left())


SCRIPT = """
import subprocess
import metaheur as mh

def simulate():
    return subprocess.Popen(["sleep", "100"], start_new_session=True)

def fun(x):
    if x[0] > 3:
        for simulator in [simulate() for _ in range(30)]:
            simulator.wait()
            simulate()
    return x[0]

"""
MINIMIZE = """result = mh.minimize(fun, [(-5, 5)], "pso", x0=[[0], [1], [4]], workers=2, seed=0)
print(result.reason, result.nfev > 0)"""
COMPARE = """class Simulation(mh.Problem):
    space, __call__ = [(-5, 5)], staticmethod(fun)

mh.compare(["pso"], [Simulation()], runs=2, max_evals=100, workers=2)"""


@pytest.mark.parametrize(
    ("job", "ctrl_c"),
    [(MINIMIZE, True), (MINIMIZE, False), (COMPARE, False)],
    ids=["ctrl-c", "kill-9", "kill-9-of-compare"],
)
def test_workers_and_their_children_end_with_the_run(job, ctrl_c, left):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", SCRIPT + job]
    with subprocess.Popen(command, start_new_session=True, **pipes) as run:
        try:
            assert eventually(lambda: len(left()) == 60)  # both workers are waiting
            family = psutil.Process(run.pid).children(recursive=True)
            if ctrl_c:
                os.killpg(run.pid, signal.SIGINT)
            else:
                run.kill()
            out, err = run.communicate(timeout=30)  # which waits for all that hold the pipes
        finally:  # or a failure would wait for the simulators
            run.kill()
    assert out == "interrupted True\n" * ctrl_c
    assert not err or job is COMPARE  # loky reports the locks that it clears away
    assert eventually(lambda: not left() and all(map(has_ended, family)))
