import contextlib
import sqlite3
import subprocess
import sys

import numpy as np
import pytest

import benchmarks_funcs as bf
import metaheur as mh
from metaheur.comparison import report, store
from metaheur.comparison.plan import Plan

SMALL = {"runs": 3, "max_evals": 60, "audit": False}
BOX = [(-1, 1)] * 2


@pytest.fixture(autouse=True)
def made(monkeypatch):
    """The runs that are really made. Drawing the page is left out, as it is slow."""
    jobs, run = [], Plan.run
    monkeypatch.setattr(Plan, "run", lambda plan, job: jobs.append(job) or run(plan, job))
    monkeypatch.setattr(report, "page", lambda comparison: b"")
    return jobs


def test_only_what_is_missing_is_run(tmp_path, made):
    mh.compare("pso", ["sphere", bf.get("ackley", 2, 1)], out=tmp_path, **SMALL)
    made.clear()
    more = ["pso", "ga"], ["sphere", bf.get("ackley", 2, 1)]
    resumed = mh.compare(*more, out=tmp_path, **SMALL | {"runs": 4})
    assert len(made) == 16 - 6
    assert np.array_equal(resumed.curves, mh.compare(*more, **SMALL | {"runs": 4}).curves)


@pytest.mark.parametrize(
    "change", [{"max_evals": 90}, {"seed": 1}, {"dim": 4}, {"instance": 0}, {"population": 9}]
)
def test_other_settings_are_refused(tmp_path, change):
    mh.compare("pso", "sphere", out=tmp_path, **SMALL)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(mh.UsageError, match=f"with {next(iter(change))}="):
        mh.compare("pso", "sphere", out=tmp_path, **SMALL | change)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_later_version_reads_the_runs_but_adds_none(tmp_path, made, monkeypatch):
    first = mh.compare("pso", "sphere", out=tmp_path, **SMALL)
    made.clear()
    monkeypatch.setattr(store, "__version__", "99")
    assert np.array_equal(mh.compare("pso", "sphere", out=tmp_path, **SMALL).curves, first.curves)
    with pytest.raises(mh.UsageError, match="not 99"):
        mh.compare(["pso", "ga"], "sphere", out=tmp_path, **SMALL)
    assert not made


def test_edits_under_the_same_labels_are_refused(tmp_path):
    def compare(centre=0.1, step=0.1, population=5):
        class Jitter(mh.Optimizer):
            def propose(self):
                return self.best + self.rng.normal(0, step, (self.population, self.dim))

        methods = {"mine": Jitter, "pso": ("pso", {"inertia": population / 10})}
        mh.compare(methods, {"f": (lambda x: abs(x - centre).sum(), BOX)}, out=tmp_path, **SMALL)

    compare()
    compare()
    for edit, part in ("centre", "objective"), ("step", "code"), ("population", "options"):
        with pytest.raises(mh.UsageError, match=f"change to its {part}"):
            compare(**{edit: 3})


def test_an_objective_that_never_ran_can_be_put_right(tmp_path):
    with pytest.raises(IndexError):
        mh.compare("pso", {"f": (lambda x: x[2], BOX)}, out=tmp_path, **SMALL)
    assert len(mh.compare("pso", {"f": (lambda x: x[1], BOX)}, out=tmp_path, **SMALL).runs) == 3


def test_an_interrupted_run_stops_all_and_is_not_stored(tmp_path, made, monkeypatch):
    learn = mh.Optimizer.learn

    class Guess(mh.Optimizer):
        def propose(self):
            return self.rng.uniform(self.lower, self.upper, (self.population, self.dim))

    def interrupt(self, *scored):
        if self.task.seed == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(mh.Optimizer, "learn", interrupt)
    with pytest.raises(KeyboardInterrupt):
        mh.compare(Guess, "sphere", out=tmp_path, **SMALL)
    assert [job.run for job in made] == [0, 1]
    monkeypatch.setattr(mh.Optimizer, "learn", learn)
    resumed = mh.compare(Guess, "sphere", out=tmp_path, **SMALL)
    assert [job.run for job in made] == [0, 1, 1, 2]
    assert {row["evaluations"] for row in resumed.runs} == {60}


KILLED = """
import os, sys, metaheur as mh
from metaheur.comparison import plan, store
store.COMMIT_SECONDS, run = -1, plan.Plan.run
plan.Plan.run = lambda self, job: os._exit(9) if job.run == 2 else run(self, job)
mh.compare("pso", "sphere", runs=3, max_evals=60, audit=False, out=sys.argv[1])
"""


def test_a_killed_comparison_resumes(tmp_path, made):
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path]).returncode == 9
    resumed = mh.compare("pso", "sphere", out=tmp_path, **SMALL)
    assert [job.run for job in made] == [2]
    assert np.array_equal(resumed.curves, mh.compare("pso", "sphere", **SMALL).curves)


def test_a_long_run_is_stored_at_once_even_if_another_has_just_been(tmp_path, monkeypatch):
    run, add, waiting = Plan.run, store.Store.add, []

    def watched(self, *outcome):
        add(self, *outcome)
        waiting.append(self.db.in_transaction)

    monkeypatch.setattr(Plan, "run", lambda *job: run(*job)._replace(seconds=3600.0))
    monkeypatch.setattr(store.Store, "add", watched)
    mh.compare("pso", "sphere", out=tmp_path, workers=1, **SMALL)
    assert waiting == [False] * 3


def test_a_full_disk_is_one_line_and_the_stored_runs_stay(tmp_path, made, monkeypatch):
    mh.compare("pso", "sphere", out=tmp_path, **SMALL)
    with monkeypatch.context() as patch:
        full = "PRAGMA max_page_count = 1"  # which SQLite raises to the present size
        patch.setattr(store.Store, "_open", lambda self: self.db.execute(full))
        with pytest.raises(mh.UsageError, match=r"cannot write .*full"):
            mh.compare("pso", "sphere", out=tmp_path, **SMALL | {"runs": 99})
    made.clear()
    mh.compare("pso", "sphere", out=tmp_path, **SMALL)
    assert not made


def test_a_store_of_another_format_or_a_damaged_one_is_refused(tmp_path):
    mh.compare("pso", "sphere", out=tmp_path, **SMALL)
    with contextlib.closing(sqlite3.connect(tmp_path / "runs.sqlite")) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(mh.UsageError, match="has format 2"):
        mh.compare("pso", "sphere", out=tmp_path, **SMALL)
    (tmp_path / "runs.sqlite").write_text("something else " * 100)
    with pytest.raises(mh.UsageError, match="cannot be used"):
        mh.compare("pso", "sphere", out=tmp_path, **SMALL)


def test_someone_elses_files_are_not_overwritten(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(mh.UsageError, match="would overwrite"):
        mh.compare("pso", "sphere", out=tmp_path, **SMALL)
    assert (tmp_path / "summary.csv").read_text() == "mine"
