"""`compare`: check the arguments, make the runs that are missing, and write the report."""

import contextlib
import os
from pathlib import Path
from typing import Any

from tqdm import tqdm

from metaheur import checks
from metaheur.comparison import audit as auditing
from metaheur.comparison import report, store
from metaheur.comparison.entries import read_methods, read_problems
from metaheur.comparison.plan import Block, Job, Plan, Record
from metaheur.comparison.records import FEWER, Records
from metaheur.comparison.results import Comparison
from metaheur.comparison.running import run_jobs
from metaheur.errors import UsageError

MOST_METHODS = 200  # since every pair of them is tested on each problem
MOST_ROWS = 10_000  # methods times problems, since the report draws a band for each
MOST_RUNS = 1_000_000  # in all, since the curve of each is held in memory


def compare(
    methods: Any,
    problems: Any,
    *,
    dim: int | None = None,
    runs: int = 30,
    max_evals: int = 15_000,
    population: int | None = None,
    instance: int | None = None,
    seed: int = 0,
    tolerance: float = 1e-8,
    audit: bool = True,
    workers: int | None = None,
    out: str | os.PathLike[str] | None = None,
    latex: bool = False,
    progress: bool | None = None,
) -> Comparison:
    """Minimise each problem with each method, several times and at the same budget.

    >>> comparison = compare(["pso", "random"], ["sphere"], dim=5, runs=8, audit=False)
    >>> comparison.wilcoxon[0]["better"]
    'pso'

    Args:
        methods: A list, or a dict by label. Each is a name or a class, or one of these with its
            options, as in `("pso", {"inertia": 0.5, "population": 50})`.
        problems: A list, or a dict by label. Each is a problem's or a suite's name, a name with
            settings, as in `("ackley", {"dim": 10, "rotate": True})`, a `Problem`,
            `(function, space)` or `(function, space, optimum)`.
        dim: Of the problems given by name. By default each has its own.
        runs: Of each method on each problem. Run r, counted from 0, has the seed `seed + r`.
        max_evals: The budget of every run.
        population: For all methods. By default each chooses.
        instance: Of the problems given by name; 0 is the textbook form. By default run r has the
            shifted instance r + 1.
        tolerance: An error this small is a success, and ties with any other success.
        audit: Also test each method for a bias to the centre, with up to 100 more runs of it.
        workers: A number of processes. By default, one for each core if that will pay and all
            problems are given by name. The results do not depend on it.
        out: A folder for the report, the tables and the runs. The same call resumes from it.
        latex: Also write the main table there as LaTeX.
        progress: Whether to show a bar. By default, in a terminal.

    Ctrl-C raises KeyboardInterrupt; the runs that had finished stay in `out`.
    """
    runs = checks.whole("runs", runs)
    max_evals = checks.whole("max_evals", max_evals, 1, 2**53)
    tolerance = checks.number("tolerance", tolerance, 0)
    workers = None if workers is None else checks.whole("workers", workers, 1, 1024)
    instance = None if instance is None else checks.whole("instance", instance, 0)
    population = None if population is None else checks.whole("population", population)
    if latex and out is None:
        raise UsageError("latex needs out, the folder to write the table to")

    chosen = {problem.label: problem for problem in read_problems(problems, dim, instance)}
    plan = Plan(
        {method.label: method for method in read_methods(methods, population)},
        {"main": Block(chosen, runs, max_evals)},
        checks.whole("seed", seed, 0),
    )
    rows = len(plan.methods) * len(chosen)
    for what, count, most in (
        ("methods", len(plan.methods), MOST_METHODS),
        ("pairs of a method and a problem", rows, MOST_ROWS),
        ("runs", rows * runs, MOST_RUNS),
    ):
        if count > most:
            raise UsageError(f"that makes {count:,} {what}; the most in one comparison is {most:,}")
    if audit:
        plan.blocks |= auditing.blocks(runs, max_evals)
    plan.check()

    folder = None if out is None else Path(out).expanduser()
    try:
        records = Records(plan)
    except MemoryError:  # past a limit of this process, such as `ulimit -v`
        raise UsageError(f"{rows * runs:,} runs do not fit in memory; use {FEWER}") from None
    _complete(plan, records, folder, workers, progress)
    comparison = Comparison(plan, records, tolerance)
    if folder:
        report.write(comparison, folder, latex)
    return comparison


def _complete(
    plan: Plan, records: Records, folder: Path | None, workers: int | None, progress: bool | None
) -> None:
    with contextlib.ExitStack() as cleanup:
        saved, jobs = None, plan.jobs()
        if folder:
            if not (folder / store.NAME).exists():
                report.check_free(folder)
            saved = cleanup.enter_context(contextlib.closing(store.Store(folder, plan)))
            saved.load(records)
        missing = [job for job in jobs if records.wants(job)]
        bar = tqdm(
            total=len(jobs),
            initial=len(jobs) - len(missing),
            unit=" runs",
            disable=None if progress is None else not progress,
        )
        cleanup.enter_context(bar)

        def keep(job: Job, record: Record) -> None:
            records.add(job, record)
            if saved:
                saved.add(job, record)
            bar.update()

        run_jobs(plan, missing, workers, keep)
