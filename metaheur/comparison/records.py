"""The outcomes of a plan's runs."""

import math

import numpy as np

from metaheur.comparison.plan import Job, Plan, Record
from metaheur.memory import check_fits

FEWER = "fewer runs, methods or problems"


class Records:
    """Has room for every run from the start, so that a plan too large for memory fails at once.

    `blocks` has an array for each block, by problem, method and run, with the fields of a `Record`.
    A run that is still to be made has an `nfev` of 0.
    """

    def __init__(self, plan: Plan) -> None:
        self.methods = {label: m for m, label in enumerate(plan.methods)}
        self.problems: dict[str, dict[str, int]] = {}
        self.blocks: dict[str, np.ndarray] = {}
        for name, block in plan.blocks.items():
            self.problems[name] = {label: p for p, label in enumerate(block.problems)}
            fields = [*Record.__annotations__.items()][:-1]
            dtype = np.dtype([*fields, ("curve", float, len(block.grid))])
            shape = len(block.problems), len(plan.methods), block.runs
            # The tables and the plots take about as much again.
            size = 2 * math.prod(shape) * dtype.itemsize
            check_fits(f"a comparison of {math.prod(shape):,} runs", size, FEWER)
            self.blocks[name] = np.zeros(shape, dtype)

    def wants(self, job: Job) -> bool:
        """Whether the plan has that run, and it is still to be made."""
        planned = job.problem in self.problems.get(job.block, ()) and job.method in self.methods
        return planned and job.run < self.blocks[job.block].shape[2] and not self._slot(job)["nfev"]

    def complete(self) -> bool:
        return all(block["nfev"].all() for block in self.blocks.values())

    def add(self, job: Job, record: Record) -> None:
        self._slot(job)[...] = record

    def _slot(self, job: Job) -> np.ndarray:
        p, m = self.problems[job.block][job.problem], self.methods[job.method]
        return self.blocks[job.block][p, m, job.run, ...]
