"""The runs of a comparison, and how one of them is made."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from metaheur.api import create, minimize
from metaheur.comparison.entries import Method
from metaheur.errors import UsageError

NO_INSTANCE = -1  # of a problem that is taken as it was given


class Job(NamedTuple):
    block: str  # "main", or one of the audit's two
    problem: str
    method: str
    run: int


class Record(NamedTuple):
    """A finished run. Its error is its score less the optimum, if that is known."""

    score: float  # infinite if it found no feasible point with a finite score
    error: float
    instance: int  # or NO_INSTANCE
    nfev: int
    seconds: float
    curve: np.ndarray  # the error so far at each count of `Block.grid`


@dataclass
class Block:
    """Problems on which every method has the same number of runs and the same budget."""

    problems: dict[str, Any]
    runs: int
    max_evals: int

    @cached_property
    def grid(self) -> np.ndarray:
        """Counts of evaluations that are close enough together on a linear and on a log axis."""
        counts = np.linspace(1, self.max_evals, 80), np.geomspace(1, self.max_evals, 80)
        return np.unique(np.rint(counts).astype(np.int64))


@dataclass
class Plan:
    methods: dict[str, Method]
    blocks: dict[str, Block]
    seed: int

    def jobs(self) -> list[Job]:
        """Every first run, then every second one: any stretch then costs about the same."""
        return [
            Job(name, problem, method, run)
            for name, block in self.blocks.items()
            for run in range(block.runs)
            for problem in block.problems
            for method in self.methods
        ]

    def check(self) -> None:
        """Refuse now a method that does not suit a problem, and not hours into the runs."""
        for name, block in self.blocks.items():
            for label, problem in block.problems.items():
                _, space, _ = problem.build(0)
                for method in self.methods.values():
                    try:
                        create(method.kind, space, **self._keywords(method, block, 0))
                    except UsageError as error:
                        where = label if name == "main" else "the audit (which can be turned off)"
                        raise UsageError(f"{method.label} on {where}: {error}") from None

    def run(self, job: Job, threads: int | None = None) -> Record:
        block, method = self.blocks[job.block], self.methods[job.method]
        fun, space, optimum = block.problems[job.problem].build(job.run)
        keywords = self._keywords(method, block, job.run)
        try:
            result = minimize(fun, space, method.kind, threads=threads, progress=False, **keywords)
        except Exception as error:
            error.add_note(f"In the run of {job.method} on {job.problem}, seed {keywords['seed']}")
            raise
        if result.reason == "interrupted":
            raise KeyboardInterrupt
        score, floor = result.fun if result.success else math.inf, optimum or 0.0
        best = np.append(math.inf, result.history["best"])
        best[~np.isfinite(best)] = math.inf
        curve = best[np.searchsorted(result.history["evaluations"], block.grid, "right")] - floor
        instance = getattr(fun, "instance", None)
        instance = instance if isinstance(instance, int) else NO_INSTANCE
        return Record(score, score - floor, instance, result.nfev, result.seconds, curve)

    def _keywords(self, method: Method, block: Block, run: int) -> dict[str, Any]:
        return {
            "max_evals": block.max_evals,
            "population": method.population,
            "options": method.options,
            "seed": self.seed + run,
            "keep_trials": False,
        }
