import math
import os
import threading

import numpy as np
import pytest

import benchmarks_funcs as bf
import metaheur as mh
from metaheur.comparison import running

SMALL = {"runs": 3, "max_evals": 200, "audit": False}
BOX = [(-1, 1)] * 2


def bowl(x):
    return float(((x - 0.3) ** 2).sum())


def test_each_row_can_be_repeated_by_minimize():
    methods = {"slow": ("pso", {"inertia": 0.3, "population": 7}), "ga": "ga"}
    comparison = mh.compare(methods, ["sphere", "ackley"], dim=3, seed=5, **SMALL)
    assert [(row["instance"], row["seed"]) for row in comparison.runs][:3] == [
        (1, 5),
        (2, 6),
        (3, 7),
    ]
    for row in comparison.runs:
        problem = bf.get(row["problem"], 3, row["instance"])
        how = {"method": "pso", "options": {"inertia": 0.3}, "population": 7}
        how = how if row["method"] == "slow" else {"method": "ga"}
        result = mh.minimize(problem, max_evals=200, seed=row["seed"], **how)
        assert (row["score"], row["evaluations"]) == (result.fun, 200)
    assert np.array_equal(comparison.curves[..., -1], comparison.errors)
    assert "shifted, instances 1 to 3" in comparison.protocol


def test_a_curve_knows_only_the_evaluations_so_far():
    scores = []
    problem = (lambda x: scores.append(bowl(x)) or scores[-1]), BOX
    comparison = mh.compare("pso", problem, runs=1, max_evals=100, population=10, audit=False)
    expected = [min(scores[: n // 10 * 10], default=math.inf) for n in comparison.evaluations]
    assert comparison.curves[0, 0, 0].tolist() == expected


def test_the_table_summarises_the_runs():
    comparison = mh.compare(
        ["pso", "random"], (bowl, BOX, 0), runs=8, max_evals=900, tolerance=1e-4, audit=False
    )
    errors, row = comparison.errors[0, 0], comparison.table[0]
    expected = np.median(errors), errors.mean(), errors.std(ddof=1), np.percentile(errors, 25)
    assert [row[key] for key in ("median", "mean", "std", "q1")] == pytest.approx(expected)
    assert (row["success"], row["wins"], row["losses"]) == (1, 1, 0)
    assert [(row["method"], row["mean_rank"]) for row in comparison.ranking] == [
        ("pso", 1),
        ("random", 2),
    ]


def test_tiny_scores_are_not_tied_when_the_optimum_is_unknown():
    tiny = (lambda x: 1e-12 * bowl(x)), BOX
    comparison = mh.compare(["random", "pso"], tiny, runs=8, max_evals=900, audit=False)
    assert comparison.wilcoxon[0]["better"] == "pso"
    assert (comparison.table[0]["measure"], comparison.table[0]["success"]) == ("score", None)


def test_an_infeasible_run_is_a_failure_however_low_its_score():
    problem = bf.get("sphere", 2, 1)
    problem.constraints = [lambda x: 1.0]
    row = mh.compare("pso", problem, **SMALL).table[0]
    assert (row["failed"], row["median"], row["success"]) == (3, math.inf, 0)


def test_the_audit_finds_a_pull_to_the_centre():
    class Shrink(mh.Optimizer):
        def propose(self):
            return self.best * self.rng.uniform(0, 1, (self.population, 1))

    audit = mh.compare([Shrink, "random"], (bowl, BOX), runs=3, max_evals=300).audit
    assert [row["verdict"] for row in audit] == ["biased", "no bias found"]


def test_a_suite_stands_for_its_functions():
    pytest.importorskip("ioh")
    comparison = mh.compare("random", "cec2022", runs=1, max_evals=30, audit=False)
    assert comparison.problems == bf.SUITES["cec2022"]
    assert (comparison.errors > 0).all()


def test_processes_give_the_same_runs():
    class Jitter(mh.Optimizer):
        def propose(self):
            return self.best + self.rng.normal(0, 0.1, (self.population, self.dim))

    problems = {"bowl": (bowl, BOX), "pid": (lambda x: os.getpid(), BOX)}
    here, there = (mh.compare(["pso", Jitter], problems, workers=n, **SMALL) for n in (1, 2))
    assert np.array_equal(here.curves[0], there.curves[0])
    assert os.getpid() not in there.errors[1]


def test_processes_start_unasked_only_for_named_problems(monkeypatch):
    handed = []
    monkeypatch.setattr(running, "TRIAL_SECONDS", 0)
    monkeypatch.setattr(running, "WORTH_SECONDS", 0)
    monkeypatch.setattr(running.loky, "cpu_count", lambda: 2)
    monkeypatch.setattr(running, "_on_processes", lambda _, left, *rest: handed.append(len(left)))
    mh.compare("pso", (bowl, BOX), **SMALL)
    assert handed == []
    mh.compare("pso", "sphere", **SMALL)
    assert handed == [2]


def never(x):
    raise AssertionError("a mistake must be found before any run")


@pytest.mark.parametrize(
    ("methods", "problems", "settings", "message"),
    [
        (["pso", "psoo"], (never, BOX), {}, "did you mean 'pso'"),
        (["pso", "pso"], (never, BOX), {}, "two methods are called"),
        (["ga", ("pso", {"inertio": 1})], (never, BOX), {}, "on never: unknown pso option"),
        ([], "sphere", {}, "at least one method"),
        ([dict], "sphere", {}, "must be a subclass"),
        ("pso", [never], {}, "a problem must be"),
        ("pso", [(never, BOX), "branin"], {"dim": 30}, "branin has 2 dimensions"),
        ("pso", [("sphere", {"size": 3})], {}, "unknown setting"),
        ("pso", (never, BOX), {"dim": 3}, "only to problems given by name"),
        ("pso", "sphere", {"runs": 0}, "runs must be at least 1"),
        ("pso", "sphere", {"runs": 10**9}, "the most in one comparison"),
        (dict.fromkeys(range(1, 202), "pso"), "sphere", {}, "201 methods; the most"),
        (
            dict.fromkeys(range(1, 201), "pso"),
            dict.fromkeys(range(1, 52), (never, BOX)),
            {},
            "10,200",
        ),
        ("pso", "sphere", {"latex": True}, "latex needs out"),
        ("pso", (lambda x, lock=threading.Lock(): 0, BOX), {"workers": 2}, "cannot be sent"),  # noqa: B008
    ],
)
def test_mistakes(methods, problems, settings, message):
    with pytest.raises(mh.UsageError, match=message):
        mh.compare(methods, problems, **SMALL | settings)


def test_a_worker_that_dies_is_named():
    with pytest.raises(mh.UsageError, match="worker process died"):
        mh.compare(["pso"], {"exits": (lambda x: os._exit(1), BOX)}, workers=2, **SMALL)
