import math
import time

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint

import benchmarks_funcs as bf
import metaheur as mh

BOX = [(-5, 5)] * 2


def bowl(x):
    return np.sum((x - 2) ** 2, axis=-1)


@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize(
    "constraints",
    [
        lambda x: x.sum(axis=-1) - 2,
        [lambda x: x[..., 0] - 1, lambda x: x[..., 1] - 1],
        lambda x: x - 1,
        LinearConstraint([[1, 1]], ub=2),
        NonlinearConstraint(lambda x: x @ x, 0, 2),
        Bounds(-5, 1),
        {"type": "ineq", "fun": lambda x, most: most - x.sum(), "args": (2,)},
        {"type": "eq", "fun": lambda x: x.sum() - 2},
    ],
)
def test_every_form_of_constraint_holds_the_answer_back(constraints, vectorized):
    result = mh.minimize(
        bowl, BOX, "cmaes", constraints=constraints, vectorized=vectorized, max_evals=2000, seed=0
    )
    assert result.feasible
    assert result.x == pytest.approx([1, 1], abs=0.01)


def test_with_nothing_feasible_the_least_violation_is_returned():
    result = mh.minimize(bowl, BOX, "de", constraints=[lambda x: 1 + abs(x + 3)], seed=0)
    assert (result.feasible, result.success) == (False, False)
    assert (result.x, result.violation) == (pytest.approx([-3, -3]), pytest.approx(2))
    assert "least violating" in result.message


def test_an_infeasible_point_never_reaches_the_target():
    result = mh.minimize(bowl, BOX, "pso", constraints=[lambda x: x[0]], target=1, max_evals=900)
    assert result.reason == "max_evals"


def test_a_nan_constraint_fails_its_candidate():
    result = mh.minimize(bowl, BOX, "de", constraints=[lambda x: math.nan if x[0] > 0 else -1.0])
    assert result.x[0] <= 0 < result.nfailed


def test_a_true_or_false_constraint_is_refused_as_ambiguous():
    with pytest.raises(mh.UsageError, match="feasible where ≤ 0"):
        mh.minimize(bowl, BOX, constraints=[lambda x: x[0] < 1])


def test_violations_can_be_told():
    search = mh.create("de", BOX, max_evals=3000, seed=0)
    while not search.done:
        rows = search.ask()
        search.tell(bowl(rows), violations=rows.sum(axis=1) - 2)
    assert search.result.x == pytest.approx([1, 1], abs=0.01)


@pytest.mark.parametrize("size", [1, 5, 50])
@pytest.mark.parametrize("form", [list, tuple, np.array, np.ndarray.tolist])
def test_the_violation_is_the_sum_of_the_positive_values(form, size):
    values = np.random.default_rng(0).normal(size=size)
    run = {"method": "pso", "max_evals": 1}
    result = mh.minimize(sum, [(0, 1)], constraints=lambda x: form(values), **run)
    assert result.violation == pytest.approx(values[values > 0].sum())
    values[-1] = np.nan
    assert mh.minimize(sum, [(0, 1)], constraints=lambda x: form(values), **run).nfailed == 1


def test_a_problem_keeps_its_constraints_beside_vectorized_ones():
    spring, thick = bf.get("spring"), lambda rows: 0.06 - rows[:, 0]
    result = mh.minimize(spring, method="de", constraints=thick, vectorized=True, seed=0)
    assert result.x[0] >= 0.06 and max(spring.constraints[0](result.x)) <= 0


@pytest.mark.parametrize("batches", [False, True])
def test_a_problem_may_have_one_of_scipys_constraints(batches):
    class Held(mh.Problem):
        space, vectorized, __call__ = BOX, batches, staticmethod(bowl)
        constraints = (LinearConstraint([[1, 1]], ub=2),)

    result = mh.minimize(Held(), method="cmaes", max_evals=2000, seed=0)
    assert result.x == pytest.approx([1, 1], abs=0.01)


def test_slow_constraints_beside_a_formula_can_be_stopped_within_a_generation():
    class Slow(mh.Problem):
        space, formula = BOX, bf.get("sphere", 2).formula
        constraints = [lambda x: time.sleep(0.01) or 0.0]

    assert mh.minimize(Slow(), method="pso", population=500, max_time=0.05).nfev < 500
