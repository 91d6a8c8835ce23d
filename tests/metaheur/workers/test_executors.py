import multiprocessing
import threading
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import metaheur as mh
from metaheur.workers import WorkerDied, executors
from tests.metaheur.workers.objectives import RUN, Heavy, crashes, outcome, raises, sphere


class Inline(Executor):
    """Runs each job at once, and counts them."""

    _max_workers, jobs = 2, 0

    def submit(self, function, *args):
        self.jobs += 1
        future = Future()
        future.set_result(function(*args))
        return future


def test_threads_share_the_objective_and_finish_in_any_order():
    lock, calls = threading.Lock(), []

    def fun(x):
        time.sleep(abs(x[0]) / 1000)
        with lock:
            calls.append(threading.get_ident())
        return sphere(x)

    with ThreadPoolExecutor(3) as threads:
        assert outcome(fun, workers=threads) == outcome(sphere)
        assert threads.submit(len, calls).result() == 60
        assert threading.get_ident() not in calls
        with pytest.raises(KeyError) as caught:
            mh.minimize(raises, workers=threads, **RUN)
        assert caught.traceback[-1].name == "raises"
        with pytest.raises(mh.UsageError, match="cannot stop an evaluation"):
            mh.minimize(sphere, workers=threads, eval_timeout=1, **RUN)


def test_cheap_evaluations_are_batched_and_costly_ones_are_not():
    cheap, costly = Inline(), Inline()
    mh.minimize(sphere, workers=cheap, **RUN | {"max_evals": 2000, "population": 200})
    mh.minimize(lambda x: time.sleep(0.03) or 0, workers=costly, **RUN | {"max_evals": 14})
    assert cheap.jobs < 200
    assert costly.jobs == 14


def test_the_last_batches_are_smaller_so_that_no_worker_is_left_idle():
    sizes = []

    class Timed(Inline):
        def submit(self, function, job):
            sizes.append(len(job.batch[0]))
            future = super().submit(function, job)
            future.result().seconds = 0.012 * sizes[-1]
            return future

    mh.minimize(sphere, workers=Timed(), **RUN | {"population": 20, "max_evals": 40})
    assert sizes[-7:] == [4, 4, 4, 4, 2, 1, 1]


def test_a_batch_that_proves_costly_is_dealt_out_again():
    calls, inline = [], Inline()

    def fun(x):
        calls.append(time.sleep(0.11 * (len(calls) >= 10)))
        return sphere(x)

    assert outcome(fun, workers=inline, max_evals=15) == outcome(sphere, max_evals=15)
    assert len(calls) == 15


def test_a_vectorized_objective_gets_a_share_on_each_worker():
    sizes = []
    run = outcome(lambda x: sizes.append(len(x)) or sphere(x), workers=Inline(), vectorized=True)
    assert run == outcome(sphere)
    assert sizes == [5] * 12


def test_a_process_pool(tmp_path, monkeypatch):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert outcome(lambda x: sphere(x), workers=pool) == outcome(sphere)
        with pytest.raises(mh.UsageError, match="cannot be sent"):
            mh.minimize(lambda x, lock=threading.Lock(): 0, workers=pool, **RUN)  # noqa: B008

        sent, reduce = [], executors._Job.__reduce__
        monkeypatch.setattr(
            executors._Job, "__reduce__", lambda job: sent.append(job.carries) or reduce(job)
        )
        long = {"max_evals": 600}
        assert outcome(Heavy(tmp_path / "log"), workers=pool, **long) == outcome(sphere, **long)
        assert len((tmp_path / "log").read_text().split()) <= 2
        assert sum(sent) < len(sent) / 4

        with pytest.raises(WorkerDied, match="broke the executor"):
            mh.minimize(crashes, workers=pool, on_error="skip", **RUN)
