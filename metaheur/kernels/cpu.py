"""The CPU driver: runs a state's generations, on several threads where that pays."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np

from metaheur.kernels import cpu_kernels as steps
from metaheur.kernels import hooks
from metaheur.kernels.compiler import Kernel, compile_kernel
from metaheur.kernels.formula import WORK_ROWS, Formula, Jitted
from metaheur.kernels.generation import RUNNING
from metaheur.kernels.state import Layout, State, aligned_zeros

SECONDS_PER_THREAD = 250e-6  # less work than this in a generation is lost in the hand-over
MOVE_SECONDS = 1e-9  # about what one coordinate's move costs


@cache
def _drive_kernel(layout: Layout) -> Kernel:
    return compile_kernel(steps.drive, layout)


@cache
def _hook_kernel(rule: hooks.Bindings, layout: Layout) -> Kernel:
    return compile_kernel(steps.run_hook, layout, dict(rule))


class CpuDriver:
    """`propose` and `finish` make one generation around outside scoring; `advance` makes many.

    `common` is the part of the layout that all methods share. `rule` pairs each placeholder with
    the function that stands for it, and is empty for a method that makes its trials in Python.
    With `threads=None` the driver takes as many as pay.
    """

    def __init__(self, s: State, common: Layout, rule: hooks.Bindings, threads: int | None) -> None:
        self.s = s
        kernel = _drive_kernel(common)
        self._run, s.driver = kernel.run, kernel.address
        s.hooks = _hook_kernel(rule, s.layout).address if rule else 0
        self._prepares = dict(rule).get(hooks.prepare, hooks.prepare) is not hooks.prepare
        self._automatic = threads is None
        self._most = threads or 0  # counting the cores is slow, so that waits for the need
        self._thread_safe = True
        self._seconds = MOVE_SECONDS * s.batch * s.dim  # of one generation on one thread
        self._pool: ThreadPoolExecutor | None = None

    def attach(self, objective: Formula | Jitted) -> None:
        """Give `advance` its objective."""
        self._scorer = objective.kernel(self.s.trial.dtype)
        self._thread_safe = objective.thread_safe
        self.s.scorer = self._scorer.address
        self.s.assign(
            {"data": objective.data, "work": aligned_zeros(WORK_ROWS, objective.work_size)}
        )

    def open(self) -> None:
        """Begin a generation whose trials the caller will write."""
        self._run(self.s.pointer, steps.OPEN, 0, 0)

    def propose(self) -> np.ndarray:
        """Begin a generation and return its trials, as a view of the state."""
        s, threads = self.s, self._threads()
        if threads == 1:
            self._run(s.pointer, steps.PROPOSE, 0, 0)
        else:
            self._get_ready(threads)
            self._share(steps.MOVE, s.batch, threads)
        return self.trials()

    def trials(self) -> np.ndarray:
        return self.s.trial[: self.s.batch]

    def to_host(self, values: Any) -> Any:
        """Values that were computed from `trials`, in a form that NumPy takes."""
        return values

    def finish(self, scores: Any, violations: Any, spent: int) -> None:
        """End the generation, with a value for every trial, of which `spent` cost an evaluation."""
        s = self.s
        s.scored = batch = s.batch
        s.constrained, s.spent = violations is not None, spent
        s.trial_score[:batch] = scores
        if violations is not None:
            s.trial_violation[:batch] = violations
        self._run(s.pointer, steps.FINISH, 0, 0)

    def advance(self, generations: int) -> None:
        """Run up to that many generations on the attached objective."""
        s, threads = self.s, self._threads()
        s.constrained = False
        first, started = s.generation, time.perf_counter()
        if threads == 1:
            self._run(s.pointer, steps.ADVANCE, 0, generations)
        else:
            self._advance_on_threads(generations, threads)
        self._seconds = threads * (time.perf_counter() - started) / (s.generation - first)

    def pull(self) -> None:
        """Bring the arrays of `s` up to date. On the CPU they always are."""

    def push(self) -> None:
        """Take up changes made to the arrays of `s`. On the CPU there is no other copy."""

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()
            self._pool = None

    def _threads(self) -> int:
        if not self._automatic:
            return self._most
        wanted = int(self._seconds / SECONDS_PER_THREAD)
        if wanted < 2 or not self._thread_safe:
            return 1
        if not self._most:
            from loky import cpu_count  # heeds affinity and container limits

            self._most = cpu_count()
        return min(wanted, self._most)

    def _advance_on_threads(self, generations: int, threads: int) -> None:
        s = self.s
        if len(s.work) < threads * WORK_ROWS:
            s.bind("work", aligned_zeros(threads * WORK_ROWS, s.work.shape[1]))
        for _ in range(generations):
            self._get_ready(threads)
            self._share(steps.BREED, s.batch, threads)
            self._run(s.pointer, steps.CLOSE, 0, 0)
            if not s.fused:
                self._share(steps.SELECT, s.batch, threads)
            if s.stop != RUNNING or s.pause or s.raised >= 0:
                break

    def _get_ready(self, threads: int) -> None:
        s = self.s
        self.open()
        if s.wants_mean:
            self._share(steps.AVERAGE, s.dim, threads)
        if self._prepares and not s.first:
            self._share(steps.PREPARE, s.batch, threads)

    def _share(self, step: int, count: int, threads: int) -> None:
        """Run `step` on range(count), a slice on each thread."""
        self._pool = self._pool or ThreadPoolExecutor(max(1, self._most - 1), "metaheur")

        def work(thread: int) -> Any:
            start, stop = count * thread // threads, count * (thread + 1) // threads
            self._run(self.s.pointer, step + thread * (step == steps.BREED), start, stop)

        others = [self._pool.submit(work, thread) for thread in range(1, threads)]
        work(0)
        for other in others:
            other.result()
