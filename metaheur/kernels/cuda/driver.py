"""The CUDA driver: queues a state's generations on the GPU, where its arrays stay."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from metaheur.errors import UsageError
from metaheur.kernels import hooks
from metaheur.kernels.cuda import device, kernels, programs
from metaheur.kernels.cuda.mirror import Mirror
from metaheur.kernels.cuda.programs import BLOCK, MOST_CLOSERS, RESIDENT, TEAM
from metaheur.kernels.cuda.translate import Program
from metaheur.kernels.formula import Formula
from metaheur.kernels.linking import Function
from metaheur.kernels.state import State, make_state
from metaheur.scores import as_scores


class CudaDriver:
    """Like `CpuDriver`, for a rule.

    Between calls, the host has the current scalars, `best` and `history`, and may set scalars and
    bind new arrays. The other arrays are current on the device alone, until `pull`.
    """

    def __init__(self, s: State, rule: hooks.Bindings) -> None:
        if not rule:
            raise UsageError('only a subclass of metaheur.Rule runs on the GPU; use device="cpu"')
        self.s, self._rule, self._gpu = s, rule, device.current()
        rows, dim = s.trial.shape
        self._most_blocks = self._gpu.attributes["MultiProcessorCount"] * RESIDENT
        self._teams = self._grid(rows * TEAM)
        self._closers = min(MOST_CLOSERS, 2 ** math.ceil(math.log2(max(rows, dim))))
        self._d = make_state(kernels.driver_fields(self._closers))
        self._state, self._own = Mirror(s), Mirror(self._d)

        program = programs.rule_program(rule, s.layout)
        self._kernels: dict[Function, Any] = {}
        self._load(program, programs.ALONE + programs.IN_TEAMS)
        self._assigned = program.assigned
        self._prepares = dict(rule)[hooks.prepare] is not hooks.prepare
        self._function: Callable[[Any], Any] | None = None
        self._answer: Any = None

    def attach(self, objective: Formula | Callable[[Any], Any]) -> None:
        """Give `advance` its objective: a formula, or a function of a CuPy array of rows."""
        if not isinstance(objective, Formula):
            self._function = objective
            return
        parts = objective.function, objective.transform
        program = programs.breeding_program(self._rule, self.s.layout, *parts)
        self._load(program, (kernels.breed_rows,))
        work = np.zeros((math.prod(self._teams) // TEAM, objective.work_size))
        self._d.assign({"data": np.asarray(objective.data, np.float64), "work": work})
        self._function = None

    def propose(self) -> Any:
        """Begin a generation and return its trials, as a view of the device's array."""
        with self._turn():
            self._launch(kernels.open_generation, (1, 1))
            self._get_ready()
            self._launch(kernels.move_rows, self._teams)
        return self.trials()

    def trials(self) -> Any:
        if "trial" not in self._state.arrays:  # a checkpoint has just been restored
            with self._gpu:
                self._state.send()
        return self._state.arrays["trial"][: self.s.batch]

    def to_host(self, values: Any) -> Any:
        """Values that were computed from `trials`, in a form that NumPy takes."""
        return device.to_host(values)

    def finish(self, scores: Any, violations: Any, spent: int) -> None:
        """End the generation, with a value for every trial, of which `spent` cost an evaluation."""
        s = self.s
        s.scored, s.constrained, s.spent = s.batch, violations is not None, spent
        with self._turn():
            self._write("trial_score", scores)
            if violations is not None:
                self._write("trial_violation", violations)
            self._close_scored()

    def advance(self, generations: int) -> None:
        """Run up to that many generations on the attached objective."""
        self.s.constrained = False
        with self._turn():
            if self._function is None:
                self._advance_formula(generations)
            else:
                self._advance_function(self._function, generations)

    def pull(self) -> None:
        """Bring the arrays of `s` up to date."""
        for name in self._state.arrays:
            self._state.fetch(name)

    def push(self) -> None:
        """Take up changes made to the arrays of `s`."""
        self._state.forget()

    def close(self) -> None:
        self._answer = None

    def _advance_formula(self, generations: int) -> None:
        for _ in range(generations):
            self._launch(kernels.open_generation, (1, 1))
            self._get_ready()
            self._launch(kernels.breed_rows, self._teams)
            self._launch(kernels.close_generation, (1, self._closers))
            if not self.s.fused:
                self._launch(kernels.select_rows, self._teams)

    def _advance_function(self, function: Callable[[Any], Any], generations: int) -> None:
        s = self.s
        # The function must not be called after a stop. If the budget alone can cause one, and the
        # batch is fixed, the host knows each generation's count without waiting to be told.
        foreseen = (
            math.isnan(s.target)
            and s.stalled + generations <= s.patience
            and not self._assigned & {"batch", "pause"}
        )
        left = s.max_evals - s.evals
        for _ in range(generations):
            self._launch(kernels.open_generation, (1, 1))
            if not foreseen:
                self._state.receive()
                self._own.receive()
            count = min(s.batch, left)
            if not (count and self._d.live):
                break
            left -= count
            self._get_ready()
            self._launch(kernels.move_rows, self._teams)
            with device.allocating():
                rows = self._state.arrays["trial"][:count].copy()
            self._take_scores(function(rows), count)
            del rows  # so that the next copy can have its memory
            self._close_scored()

    def _take_scores(self, answer: Any, count: int) -> None:
        what, scores = "a vectorized objective's scores", device.adopt(answer)
        if scores is None:
            return self._write("trial_score", as_scores(device.to_host(answer), count, what))
        as_scores(np.broadcast_to(np.zeros((), scores.dtype), scores.shape), count, what)
        self._state.arrays["trial_score"][:count] = scores.reshape(count)
        self._answer = scores  # its library must not reuse that memory before the copy has run

    def _write(self, name: str, values: np.ndarray) -> None:
        self._state.arrays[name][: len(values)].set(np.ascontiguousarray(values, np.float64))

    def _get_ready(self) -> None:
        s, d = self.s, self._d
        if d.sums.size:
            self._launch(kernels.sum_bands, self._grid(d.sums.size))
            self._launch(kernels.average, self._grid(s.dim))
        if self._prepares:
            self._launch(kernels.prepare_rows, self._teams)

    def _close_scored(self) -> None:
        self._launch(kernels.settle_rows, self._grid(len(self.s.trial)))
        self._launch(kernels.close_generation, (1, self._closers))
        self._launch(kernels.select_rows, self._teams)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Hand the state to the device, and take back the books, after an exception too."""
        s, d, first = self.s, self._d, self.s.generation
        row = max(s.recorded - 1, 0)  # the last row may be written again
        d.resumed = d.live = True
        if (s.wants_mean or "wants_mean" in self._assigned) and not d.sums.size:
            d.bind("sums", np.zeros((math.isqrt(len(s.x)), s.dim)))
        with self._gpu:
            self._state.send()
            self._own.send()
            try:
                yield
            finally:
                self._state.receive()
                if s.generation > first:
                    self._state.fetch("best")
                    self._state.fetch("history", slice(row, s.recorded))

    def _grid(self, threads: int) -> tuple[int, int]:
        """Blocks and their size: that many threads, or all that the device holds at once."""
        return min(-(-threads // BLOCK), self._most_blocks), BLOCK

    def _load(self, program: Program, wanted: tuple[Function, ...]) -> None:
        module = device.load(program.source)
        with self._gpu:
            self._kernels |= {kernel: module.get_function(kernel.__name__) for kernel in wanted}

    def _launch(self, kernel: Function, grid: tuple[int, int]) -> None:
        self._kernels[kernel](grid[:1], grid[1:], (self._state.block, self._own.block))
