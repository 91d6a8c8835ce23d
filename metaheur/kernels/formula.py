"""Objectives that kernels can call without returning to Python."""

import math
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from metaheur.errors import UsageError
from metaheur.kernels.compiler import Kernel, compile_kernel
from metaheur.kernels.linking import Function
from metaheur.kernels.state import Layout, State, aligned_zeros, make_state

BLOCK = 1024  # coordinates handled at a time, so that they stay in cache
GROUP = 8  # rows transformed before the first is scored, so that no load waits for a store
WORK_ROWS = 2 * GROUP  # for each thread, with a gap that keeps threads off each other's cache lines


def scoring_fields(rows: int, dim: int, dtype: Any) -> dict[str, Any]:
    """All that a scoring kernel sees. Every optimizer's state begins with these fields."""
    return {
        "trial": aligned_zeros(rows, dim, dtype),
        "trial_score": np.zeros(rows),
        "data": np.zeros(0),
        "work": np.zeros((0, 0)),  # scratch space
    }


@cache
def _scoring_layout(dtype: np.dtype) -> Layout:
    return make_state(scoring_fields(0, 0, dtype)).layout


def formula(x: np.ndarray, data: np.ndarray, work: np.ndarray) -> float:
    """A placeholder for `Formula.function`."""
    raise NotImplementedError


def no_transform(x: np.ndarray, data: np.ndarray, work: np.ndarray) -> None:
    """The default of `Formula.transform`, and its placeholder."""


def _score(s: State, thread: int, start: int, stop: int) -> int:
    own = thread * WORK_ROWS
    while start < stop:
        count = min(GROUP, stop - start)
        for k in range(count):
            no_transform(s.trial[start + k], s.data, s.work[own + k])
        for k in range(count):
            s.trial_score[start + k] = formula(s.trial[start + k], s.data, s.work[own + k])
        start += count
    return -1


@cache
def _formula_kernel(function: Function, transform: Function, dtype: np.dtype) -> Kernel:
    substitutes = {formula: function, no_transform: transform}
    return compile_kernel(_score, _scoring_layout(dtype), substitutes)


@dataclass(eq=False)
class Formula:
    """`function(x, data, work) -> float`, written like a rule, for the CPU and the GPU.

    `x` is one candidate and `data` a 1-D float64 array of constants; it changes neither.
    `work` is its own float64 scratch array of `work_size` elements. `transform` takes the same
    arguments and runs first, to fill `work`.
    """

    function: Function
    data: np.ndarray
    work_size: int = 0
    transform: Function = no_transform
    _spare: list[State] = field(default_factory=list, init=False, repr=False)

    thread_safe = True

    def __post_init__(self) -> None:
        self.data = np.asarray(self.data, np.float64)  # kernels read its memory as that type
        if self.data.ndim != 1:
            raise UsageError(f"a Formula's data must be 1-D, not of shape {self.data.shape}")

    def kernel(self, dtype: np.dtype) -> Kernel:
        return _formula_kernel(self.function, self.transform, dtype)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """The score of each row, by the same machine code as in a run."""
        count, dim = rows.shape
        try:
            s: State | None = self._spare.pop()  # popped, so that two threads never share one
        except IndexError:
            s = None
        if s is None or s.trial.shape[1] != dim:
            s = make_state(scoring_fields(max(1, 16 * BLOCK // dim), dim, np.float64))
            s.assign({"data": self.data, "work": aligned_zeros(GROUP, self.work_size)})
        run, step = self.kernel(s.trial.dtype).run, len(s.trial)
        scores = np.empty(count)
        for start in range(0, count, step):
            size = min(step, count - start)
            s.trial[:size] = rows[start : start + size]
            run(s.pointer, 0, 0, size)
            scores[start : start + size] = s.trial_score[:size]
        self._spare.append(s)
        return scores


class Jitted:
    """A user's numba function of one point, made to look like a `Formula`."""

    data = np.zeros(0)
    work_size = 0

    def __init__(self, function: Any) -> None:
        self.function = function
        # nogil=True is its author's word that several threads may run it at once.
        options = function.targetoptions
        self.thread_safe = bool(options.get("nogil")) and not options.get("parallel")

    def kernel(self, dtype: np.dtype) -> Kernel:
        """A kernel that returns the first row to raise an exception, or -1."""
        function = self.function

        def score(s: State, thread: int, start: int, stop: int) -> int:
            raised, x = -1, np.empty(s.trial.shape[1], s.trial.dtype)
            for i in range(start, stop):
                for j in range(len(x)):  # a copy, which the function is free to change
                    x[j] = s.trial[i, j]
                s.trial_score[i] = math.nan
                try:
                    s.trial_score[i] = function(x)
                except Exception:
                    raised = i if raised < 0 else raised
            return raised

        kernels = vars(function).setdefault("_metaheur_kernels", {})  # gone when it is
        if dtype not in kernels:
            kernels[dtype] = Kernel(score, _scoring_layout(dtype), cached=False)
        return kernels[dtype]
