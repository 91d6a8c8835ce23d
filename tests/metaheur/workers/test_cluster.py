import os
import signal
import traceback

import pytest

import metaheur as mh
from metaheur.evaluation import Objective
from metaheur.workers import WorkerDied, make_pool
from tests.metaheur.workers.objectives import (
    RUN,
    Heavy,
    crashes,
    eventually,
    gives_nan,
    hangs,
    outcome,
    raises,
    sphere,
    workers_alive,
)

distributed = pytest.importorskip("distributed", reason="needs the dask extra")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"allowed_failures": 1, "dashboard": False},
        local_directory=str(tmp_path_factory.mktemp("dask")),
    ) as cluster:
        yield cluster


def left_behind(client):
    def look(dask_worker):
        return bool(workers_alive()) or any("metaheur" in name for name in dask_worker.plugins)

    return not eventually(lambda: not any(client.run(look).values()))


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2)
        yield client
        assert not left_behind(client)


def test_the_run_is_the_same_and_large_data_goes_once(client, tmp_path):
    assert outcome(Heavy(tmp_path / "log"), workers=client) == outcome(sphere)
    loads = (tmp_path / "log").read_text().split()
    assert len(loads) == len(set(loads)) == 2


@pytest.mark.parametrize("timeout", [None, 60])
def test_an_exception_keeps_its_traceback(client, timeout):
    with pytest.raises(KeyError) as caught:
        mh.minimize(raises, workers=client, eval_timeout=timeout, **RUN)
    assert 'raise KeyError("too far")' in "".join(traceback.format_exception(caught.value))


def test_crashes_and_hangs_fail_their_candidates_and_spare_the_cluster(client):
    def fun(x):
        return crashes(x) if x[1] > 0 else hangs(x)

    pids = client.run(os.getpid)
    run = outcome(fun, workers=client, on_error="skip", eval_timeout=1, max_evals=20)
    assert run == outcome(gives_nan, max_evals=20)
    assert client.run(os.getpid) == pids


def test_a_client_that_vanishes_leaves_nothing_on_the_workers(cluster, client):
    with distributed.Client(cluster, set_as_default=False) as other:
        pool = make_pool(Objective(abs, None, False, True), other, None)
        assert [s.scores for s in pool.evaluate([-1.0], ()) if s.scores] == [[1.0]]
    assert not left_behind(client)
    with pytest.raises(mh.UsageError, match="open"):
        mh.minimize(sphere, workers=other, **RUN)


def test_a_worker_killed_in_mid_run_changes_nothing(client, tmp_path):
    def fun(x):
        if sphere(x) < 3 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return sphere(x)

    assert outcome(fun, workers=client) == outcome(sphere)
    assert (tmp_path / "killed").exists()


def test_by_default_an_objective_that_kills_workers_ends_the_run(client):
    with pytest.raises(WorkerDied, match="2 Dask workers died") as caught:
        mh.minimize(crashes, workers=client, **RUN | {"x0": [4, 0, 0], "max_evals": 1})
    assert caught.value.x.tolist() == [4, 0, 0]
    client.wait_for_workers(2)
