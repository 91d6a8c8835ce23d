import math
import pickle
import re
import sys
from decimal import Decimal
from pathlib import Path

import numba
import numpy as np
import pytest
from scipy.optimize import Bounds

import benchmarks_funcs as bf
import forecasting_plugins as fp
import metaheur as mh

BOX = [(-5, 5)] * 4


def bowl(x):
    total = 0.0
    for value in x:
        total += (value - 1) * (value - 1)
    return total


def never(x):
    raise AssertionError("bad arguments must be refused before any evaluation")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"space": [(5, -5)]}, "reversed"),
        ({"space": [(0, math.inf)]}, "finite"),
        ({"space": [(0, 1), (math.nan, 1)]}, "variable 1.*finite"),
        ({"space": [(-1e308, 1e308)]}, "rescale"),
        ({"space": (-5, 5)}, "one \\(low, high\\) pair"),
        ({"space": [(0, 1), (0,)]}, "regular array"),
        ({"space": []}, "pair"),
        ({"space": {}}, "no variables"),
        ({"space": {"n": (1, 4)}}, "'n' must be a Real, Integer"),
        ({"space": None}, "needs a space"),
        ({"bounds": BOX}, "not both"),
        ({"method": "awspo"}, "did you mean 'awpso'"),
        ({"method": "pso", "options": {"inertai": 1}}, "did you mean 'inertia'"),
        ({"method": "ga", "options": {"selection": "rank"}}, "tournament"),
        ({"method": "de", "options": {"scale": 3}}, "at most 2"),
        ({"method": "de", "population": 3}, "at least 4"),
        ({"method": "pso", "population": 10**12}, "GiB of memory"),
        ({"max_eval": 10}, "did you mean 'max_evals'"),
        ({"maxiter": 10}, "did you mean 'max_evals'"),
        ({"max_evals": 0}, "at least 1"),
        ({"max_evals": 10.5}, "whole number"),
        ({"max_time": -1}, "above 0"),
        ({"seed": -1}, "seed"),
        ({"tol": 1e-3}, "needs patience"),
        ({"x0": [0, 0]}, "shape"),
        ({"x0": [0, 0, 0, 9]}, "variable 3"),
        ({"dtype": "int8"}, "float32"),
        ({"device": "tpu"}, "cuda"),
        ({"on_error": "ignore"}, "skip"),
        ({"callback": 3}, "callback"),
        ({"constraints": [3]}, "constraint"),
        ({"fidelities": [9, 3]}, "rise"),
        ({"fidelities": np.array([9, 3])}, "rise"),
        ({"method": dict}, "subclass of Optimizer"),
        (
            {"space": [(0, 1)] * 10**6, "method": "cmaes", "options": {"covariance": "full"}},
            "memory",
        ),
    ],
)
def test_bad_arguments_are_refused_at_once(arguments, cause):
    with pytest.raises(mh.UsageError, match=cause):
        mh.minimize(never, **{"space": BOX} | arguments)


@pytest.mark.parametrize(
    ("fun", "vectorized", "cause"),
    [
        (lambda x: x, False, r"one number, not shape \(4,\)"),
        (lambda x: None, False, "one number, not None"),
        (lambda x: "1", False, "one number"),
        (lambda rows: rows.sum(), True, r"shape \(30,\)"),
        (lambda rows: rows.sum(axis=0), True, r"not \(4,\)"),
    ],
)
def test_a_wrong_answer_is_named_and_never_skipped(fun, vectorized, cause):
    with pytest.raises(mh.UsageError, match=cause):
        mh.minimize(fun, BOX, "pso", vectorized=vectorized, on_error="skip")


@pytest.mark.parametrize("method", ["pso", "auto"])
def test_every_kind_of_objective_gives_one_result(method):
    def run(fun, **settings):
        return mh.minimize(fun, BOX, method, max_evals=3000, seed=0, **settings).history.tolist()

    expected = run(bowl)
    assert run(lambda rows: [bowl(x) for x in rows], vectorized=True) == expected
    assert run(numba.njit(bowl)) == expected
    assert run(numba.njit(bowl, nogil=True), threads=2) == expected


@pytest.mark.parametrize("compiled", [False, True])
def test_an_objective_may_change_its_argument(compiled):
    def spoil(x):
        score = np.sum((x - 1) ** 2)
        x[:] = 99.0
        return score

    result = mh.minimize(numba.njit(spoil) if compiled else spoil, BOX, "pso", seed=0)
    assert result.x == pytest.approx([1] * 4)


def test_an_objective_may_keep_its_argument():
    kept = []
    mh.minimize(lambda x: kept.append((x, x.copy())) or bowl(x), BOX, "pso", max_evals=200)
    assert all((x == copy).all() for x, copy in kept)


def test_maximize_keeps_the_sign_of_scores_and_target():
    low = mh.minimize(bowl, BOX, "pso", target=1e-3, seed=0)
    high = mh.maximize(lambda x: -bowl(x), BOX, "pso", target=-1e-3, seed=0)
    assert (high.fun, high.nfev, high.reason) == (-low.fun, low.nfev, "target")
    assert high.history["best"].tolist() == (-low.history["best"]).tolist()


def test_scipy_bounds_are_a_box():
    result = mh.minimize(bowl, Bounds([-5] * 4, 5), "pso", max_evals=300, seed=0)
    assert result.fun == mh.minimize(bowl, BOX, "pso", max_evals=300, seed=0).fun


def test_float32_stays_within_bounds_that_it_cannot_hold():
    result = mh.minimize(lambda x: x[0] - x[1], [(0.1, 0.7)] * 2, "pso", dtype="float32")
    assert result.x.dtype == np.float32
    assert 0.1 <= float(result.x[0]) < 0.1001
    assert 0.6999 < float(result.x[1]) <= 0.7


def test_a_drawn_seed_repeats_the_run():
    first, second = (mh.minimize(bowl, BOX, "ga", max_evals=300) for _ in range(2))
    assert first.fun != second.fun
    assert mh.minimize(bowl, BOX, "ga", max_evals=300, seed=first.seed).fun == first.fun


def test_a_swarm_that_starts_on_a_bound_leaves_it():
    result = mh.minimize(bowl, BOX, "pso", population=5, x0=[[5, 5, 5, -5]] * 5, seed=0)
    assert result.x == pytest.approx([1] * 4, abs=0.01)


def test_an_exploding_swarm_stays_in_the_box():
    options = {"inertia": 2.0, "max_velocity": 1e300}
    result = mh.minimize(bowl, [(0, 10)], "pso", options=options, keep_trials=True, population=5)
    assert all(0 <= trial.x[0] <= 10 for trial in result.trials)


@pytest.mark.parametrize("method", ["pso", "awpso", "ga", "ao", "jso"])
def test_large_populations_give_one_result_on_any_threads(method):
    problem = bf.get("rastrigin", 301, instance=1)
    settings = {"method": method, "population": 1001, "max_evals": 20_000, "seed": 0}
    results = [mh.minimize(problem, threads=n, **settings) for n in (1, 2, 5, None)]
    assert len({result.x.tobytes() for result in results}) == 1
    assert problem(results[0].x) == results[0].fun


@pytest.mark.parametrize("method", ["lshade", "jso", "lsrtde"])
def test_a_default_population_leaves_generations_to_search_in(method):
    assert mh.minimize(bf.get("sphere", 10_000), method=method, max_evals=1000).nit >= 20


class Tensor:
    """Like torch's, when it needs a gradient."""

    def __init__(self, values):
        self.values = np.asarray(values)

    def __array__(self, dtype=None, copy=None):
        raise RuntimeError("Can't call numpy() on Tensor that requires grad")

    def tolist(self):
        return self.values.tolist()


@pytest.mark.parametrize(
    "wrap", [Tensor, lambda v: [*map(Tensor, v)], lambda v: [*map(Decimal, v)], np.ma.array]
)
def test_numbers_may_come_in_other_types(wrap):
    def run(wrap):
        fun, limit = lambda rows: wrap(rows.sum(axis=1)), lambda rows: wrap(-rows[:, 0])
        return mh.minimize(fun, BOX, "pso", constraints=limit, vectorized=True, **settings).fun

    settings = {"max_evals": 90, "seed": 0}
    assert run(wrap) == run(np.array)


@pytest.mark.parametrize("vectorized", [False, True])
def test_a_masked_score_is_a_failure(vectorized):
    def fun(x):
        return 1 + np.ma.sqrt(x[..., 0])

    result = mh.minimize(fun, BOX, "pso", vectorized=vectorized, max_evals=90, seed=0)
    assert result.nfailed and result.x[0] >= 0 and result.fun >= 1


def test_the_widest_integer_is_searched():
    assert mh.minimize(sum, [mh.Integer(-(2**50), 2**50)], "pso", seed=0).x == -(2**50)


def test_a_long_history_keeps_every_gain_and_little_else():
    problem, steps = bf.get("sphere", 4, instance=1), {"population": 1, "seed": 1}
    result = mh.minimize(problem, method="random", max_evals=3_000_000, **steps)
    evaluations, best = result.history["evaluations"], result.history["best"]
    assert len(best) < 100_100 and evaluations[:100_000].tolist() == [*range(1, 100_001)]
    assert (evaluations[-1], best[-1]) == (result.nit, result.fun)
    gain = evaluations[best.argmin()]
    assert gain > 100_000
    assert mh.minimize(problem, method="random", max_evals=gain, **steps).fun == result.fun
    assert mh.minimize(problem, method="random", max_evals=gain - 1, **steps).fun > result.fun


def test_a_history_that_outgrows_the_memory_ends_the_run_with_its_result(monkeypatch):
    def refuse(what, size, *remedy):
        if size > 100_000:
            raise mh.UsageError(what)

    monkeypatch.setattr("metaheur.optimizer.check_fits", refuse)
    with pytest.raises(mh.UsageError, match="history") as caught:
        mh.minimize(bf.get("sphere", 2), method="pso", max_evals=10**6, seed=0)
    assert caught.value.result.nfev > 0


def test_the_reference_lists_every_name_and_keyword():
    page = (Path(__file__).parents[2] / "docs" / "api.md").read_text("utf-8")
    keywords = [
        name for call in (mh.minimize, mh.create, mh.compare) for name in call.__kwdefaults__
    ]
    names = [*mh.__all__, *bf.__all__, *fp.__all__, *mh.kernels.__all__, *keywords]
    assert not [name for name in names if not re.search(rf"`(mh\.|bf\.|fp\.)?{name}[`(]", page)]


def test_a_search_says_how_to_save_it():
    with pytest.raises(TypeError, match="snapshot"):
        pickle.dumps(mh.create("pso", BOX))


def test_a_frame_asks_for_pandas_alone(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(mh.UsageError, match=r"pip install pandas$"):
        mh.minimize(bowl, BOX, "pso", max_evals=5).history_frame()


def test_ask_and_tell_refuse_to_go_out_of_turn():
    search = mh.create("pso", BOX, max_evals=30)
    with pytest.raises(mh.UsageError, match="call `ask` first"):
        search.tell([0] * 30)
    assert search.ask().tolist() == search.ask().tolist()
    with pytest.raises(mh.UsageError, match=r"shape \(30,\)"):
        search.tell([0] * 29)
    search.tell(range(30))
    with pytest.raises(mh.UsageError, match="has ended"):
        search.ask()


def test_history_and_trials_become_frames():
    space = {"score": mh.Real(0, 1), "cell": mh.Choice(["a", "b"])}
    result = mh.minimize(lambda p: p["score"], space, "pso", max_evals=70, seed=0)
    trials, history = result.trials_frame(), result.history_frame()
    assert list(trials) == ["x_score", "cell", "score", "violation", "fidelity"]
    assert trials["score"].tolist() == trials["x_score"].tolist()
    assert history["best"].tolist() == [trials["score"][:n].min() for n in history["evaluations"]]


def test_many_cheap_trials_are_kept_only_on_request():
    problem = bf.get("sphere", 4)
    with pytest.raises(mh.UsageError, match="keep_trials=True"):
        mh.minimize(problem, max_evals=5000).trials_frame()
    assert len(mh.minimize(problem, max_evals=5000, keep_trials=True).trials) == 5000
