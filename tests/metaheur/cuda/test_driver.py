"""Whole runs: chunks, stops, users' functions, checkpoints and what goes wrong."""

import math
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest

import metaheur as mh
from metaheur.errors import UsageError
from metaheur.kernels.generation import FULL_HISTORY
from metaheur.testing import check_optimizer
from tests.metaheur.cuda.checks import RULES, assert_matches_cpu, real_cupy, start
from tests.metaheur.cuda.problems import benchmark, of_function

PROBLEM = benchmark()
RUN = {"method": "pso", "population": 10, "max_evals": 205, "seed": 0, "device": "cuda"}


class Recorded:
    """A vectorized objective. The same code serves the emulator, so it computes on the host."""

    def __init__(self, answer, fails_at=None):
        self.answer, self.fails_at = answer, fails_at
        self.batches, self.scores = [], []

    def __call__(self, rows):
        if len(self.batches) == self.fails_at:
            raise OverflowError
        self.batches.append(rows)
        scores = PROBLEM(rows.get())
        self.scores.extend(scores)
        return self.answer(scores)


def minimize(fun, **changes):
    return mh.minimize(fun, PROBLEM.bounds, vectorized=True, **RUN | changes)


def assert_same(a, b):
    assert a.history.tobytes() == b.history.tobytes() and np.array_equal(a.x, b.x)


def by_ask_and_tell(**changes):
    search = mh.create(space=PROBLEM, **RUN | changes)
    while not search.done:
        search.tell(PROBLEM(search.ask().get()))
    return search.result


@pytest.mark.parametrize("method", ["pso", "ao"])
@pytest.mark.parametrize("stop", [{}, {"patience": 2}, {"target": 700}])
def test_generations_queued_past_a_stop_change_nothing(cupy, method, stop):
    settings = {"population": 10, "max_evals": 205, "device": "cuda"} | stop
    stepped, queued = start(method, PROBLEM, **settings), start(method, PROBLEM, **settings)
    while not stepped.done:
        stepped.advance(1)
    queued.advance(30)
    assert queued.result.reason == next(iter(stop), "max_evals")
    assert_same(queued.result, stepped.result)
    for search in stepped, queued:
        search.optimizer.driver.pull()
    for name, value in queued.optimizer.s.items():
        np.testing.assert_array_equal(value, getattr(stepped.optimizer.s, name), name)


def test_a_pause_ends_a_chunk(cupy):
    class Pausing(mh.Rule):
        @staticmethod
        def adapt(s):
            s.pause = s.generation == 3

    for objective in PROBLEM.formula, Recorded(cupy.asarray):
        search = mh.create(Pausing, PROBLEM, population=2, device="cuda")
        search.optimizer.attach(objective, True)
        search.advance(10)
        assert search.result.nit == 3
        search.advance(2)
        assert search.result.nit == 5
    assert len(objective.batches) == 5


def test_the_host_waits_once_for_a_chunk_of_three_launches_each(emulator):
    search = start("pso", PROBLEM, population=4, device="cuda")
    waits = []
    for objective in PROBLEM.formula, lambda rows: rows[:, 0]:
        search.optimizer.attach(objective, True)
        for generations in 1, 20:
            emulator.waits = 0
            search.advance(generations)
            waits.append(emulator.waits)
    assert len(set(waits)) == 1
    assert emulator.launches[:63] == ["open_generation", "breed_rows", "close_generation"] * 21


def test_the_history_outgrows_its_first_array(cupy):
    result = mh.minimize(PROBLEM, **RUN | {"population": 2, "max_evals": 700})
    evals, best = np.transpose(result.history.tolist())
    assert evals.tolist() == list(range(2, 701, 2))
    assert (np.diff(best) <= 0).all() and best[-1] == result.fun == pytest.approx(PROBLEM(result.x))


def test_a_schedule_follows_the_clock(cupy):
    search = start("pso", PROBLEM, population=2, max_time=100, device="cuda")
    search.optimizer.s.tau = 0.25
    search.optimizer.advance(3)
    assert search.optimizer.s.tau == 0.25


def test_nan_from_a_formula_ranks_last(cupy):
    def half(x, data, work):
        return math.nan if x[0] > 0 else x[1]

    assert_matches_cpu("pso", of_function(half), generations=4)


@pytest.mark.parametrize("changes", [{}, {"patience": 2}, {"target": 700}, {"method": "lshade"}])
def test_a_function_gets_each_candidate_once_and_none_after_the_stop(cupy, changes):
    fun = Recorded(cupy.asarray)
    result = minimize(fun, **changes)
    assert all(isinstance(rows, cupy.ndarray) for rows in fun.batches)
    assert result.nfev == len(fun.scores) <= 205 and result.fun == min(fun.scores)
    assert_same(result, by_ask_and_tell(**changes))
    kept = np.concatenate([PROBLEM(rows.get()) for rows in fun.batches])
    assert kept.tolist() == fun.scores


def test_a_function_may_change_its_rows(cupy):
    def vandal(rows):
        scores = PROBLEM(rows.get())
        rows[:] = math.nan
        return scores

    assert_same(minimize(vandal), by_ask_and_tell())


def test_answers_of_other_shapes_and_types(cupy):
    expected = minimize(Recorded(np.floor))
    for answer in (
        lambda scores: cupy.asarray(scores[:, None] // 1),
        lambda scores: cupy.asarray((scores // 1).astype(np.float32)),
        lambda scores: cupy.asarray(scores.astype(int)),
        lambda scores: [cupy.asarray(score // 1) for score in scores],
    ):
        assert_same(minimize(Recorded(answer)), expected)


def test_another_library_answers_through_dlpack(emulator):
    def tensor(scores):
        plain = mock.NonCallableMock(["__dlpack__", "__dlpack_device__"])
        plain.__dlpack__, plain.__dlpack_device__ = lambda: emulator.asarray(scores), lambda: (2, 0)
        tracked = mock.NonCallableMock([], requires_grad=True, detach=lambda: plain)
        tracked.__dlpack_device__ = plain.__dlpack_device__
        return tracked

    assert_same(minimize(Recorded(tensor)), by_ask_and_tell())


@pytest.mark.gpu
@pytest.mark.parametrize("own_stream", [False, True])
def test_torch_answers(own_stream):
    real_cupy()
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("this build of torch has no CUDA")
    weight = torch.ones((), device="cuda", requires_grad=True)

    def late(rows):
        x = torch.from_dlpack(rows)
        torch.cuda._sleep(2_000_000)  # a copy that did not wait for torch would come first
        return weight * x.abs().amax(1)

    with torch.cuda.stream(torch.cuda.Stream() if own_stream else None):
        result = minimize(late)
    assert_same(result, minimize(lambda rows: abs(rows).max(axis=1)))


def test_a_wrong_shape_is_named(cupy):
    with pytest.raises(UsageError, match=r"must have shape \(10,\).* not \(10, 35\)"):
        minimize(lambda rows: rows)
    with pytest.raises(UsageError, match="must be 10 numbers, not None"):
        minimize(lambda rows: None)


def test_an_exception_keeps_the_best_so_far(cupy):
    fun = Recorded(cupy.asarray, fails_at=7)
    with pytest.raises(OverflowError) as caught:
        minimize(fun)
    result = caught.value.result
    assert (result.nfev, result.fun, PROBLEM(result.x)) == (70, min(fun.scores), min(fun.scores))


def test_a_checkpoint_resumes_exactly(cupy, tmp_path):
    def interrupt(result):
        if result.nit == 9:
            raise KeyboardInterrupt

    path = tmp_path / "run"
    with mock.patch("metaheur.checkpoint.Checkpoint.save_if_due", lambda self: self.save()):
        assert mh.minimize(PROBLEM, checkpoint=path, callback=interrupt, **RUN).nit == 9
    seen = []
    resumed = mh.minimize(PROBLEM, checkpoint=path, callback=lambda r: seen.append(r.nit), **RUN)
    assert seen[0] >= 9
    assert_same(resumed, mh.minimize(PROBLEM, **RUN))


def test_the_guarantees_on_the_emulator(emulator):
    check_optimizer("pso", device="cuda", max_evals=203)


@pytest.mark.gpu
@pytest.mark.parametrize("method", ["auto", *RULES])
def test_the_guarantees_on_a_gpu(method):
    real_cupy()
    check_optimizer(method, device="cuda")


@pytest.mark.gpu
@pytest.mark.parametrize("method", ["pso", "ao"])
def test_more_rows_than_a_gpu_has_teams(method):
    real_cupy()
    assert_matches_cpu(method, benchmark(dim=70), population=20_011, generations=6)


def test_a_function_of_one_point_is_refused(emulator):
    with pytest.raises(UsageError, match="vectorized=True"):
        mh.minimize(sum, [(0, 1)], "pso", device="cuda")


def test_too_little_memory(cupy):
    with pytest.raises(UsageError, match=r"GiB of GPU memory.* use a smaller population"):
        mh.create("pso", [(0, 1)] * 10_000, population=10**9, device="cuda")


def test_memory_that_runs_out_later(emulator):
    search = start("pso", PROBLEM, device="cuda")
    emulator.memory = 1000
    with pytest.raises(UsageError, match="ran out of memory"):
        search.advance(1)


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ("sys.modules['cupy'] = None", "cupy is not installed; install metaheur with its 'gpu'"),
        ("", 'device="cuda" found no working GPU'),
    ],
)
def test_one_line_without_cupy_or_a_gpu(setup, message, monkeypatch):
    pytest.importorskip("cupy")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    script = f"""import sys, metaheur; {setup}
try: metaheur.create("pso", [(0, 1)], device="cuda")
except ValueError as error: print(error)"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.startswith(message) and printed.count("\n") == 1


@pytest.mark.parametrize("chunk", [1, 7])
def test_a_long_history_is_thinned_as_on_the_cpu(cupy, chunk):
    def tail(device):
        search = start("random", PROBLEM, population=2, max_evals=120, device=device)
        search.optimizer.make_room(FULL_HISTORY)
        search.optimizer.s.recorded = FULL_HISTORY - 5  # as if it had come that far
        while not search.done:
            search.advance(chunk)
        return search.result.history[FULL_HISTORY - 5 :]

    gpu, cpu = tail("cuda"), tail("cpu")
    assert gpu["evaluations"].tolist() == cpu["evaluations"].tolist() and len(cpu) < 60
    assert gpu["best"] == pytest.approx(cpu["best"])
