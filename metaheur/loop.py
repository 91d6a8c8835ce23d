"""The run loop behind `minimize` and `maximize`."""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from metaheur.errors import UsageError
from metaheur.evaluation import Evaluator
from metaheur.kernels.formula import Jitted
from metaheur.progress import Progress
from metaheur.result import Result
from metaheur.search import Search

CHUNK_SECONDS = 0.02  # compiled code sees neither Ctrl-C nor the clock, so it returns this often
SLOW_SECONDS = 0.2  # a numba objective with longer generations is called point by point instead


class Loop:
    """Runs a search to its end.

    `evaluator` scores batches. With a `compiled` objective, whole chunks of generations run
    without it. The two ways give the same numbers, so the loop is free to switch between them.
    """

    def __init__(
        self,
        search: Search,
        evaluator: Evaluator,
        compiled: Any,
        *,
        strict: bool,
        vectorized: bool,
        callback: Callable[[Result], Any] | None,
        checkpoint: Any,
        progress: Progress,
    ) -> None:
        self.search, self.evaluator, self.compiled = search, evaluator, compiled
        self.strict, self.vectorized, self.callback = strict, vectorized, callback
        self.checkpoint, self.progress = checkpoint, progress
        self.chunk = 1
        self.attached = False
        # A numba objective starts point by point: that times it, and shows its mistakes plainly.
        self.generation_seconds = math.inf if isinstance(compiled, Jitted) else 0.0

    def run(self) -> Result:
        search = self.search
        try:
            self._loop()
        except KeyboardInterrupt:
            search.stop("interrupted")
        except Exception as error:
            search.stop("error")
            error.result = result = search.result  # type: ignore[attr-defined]
            if result.nfev > result.nfailed:
                error.add_note(
                    f"The best of {result.nfev} evaluations was {result.fun!r}, at {result.x!r}. "
                    "It is kept as `result` on this exception."
                )
            raise
        finally:
            self.progress.close(search)
            self.evaluator.close()
            search.optimizer.close()
        return search.result

    def _loop(self) -> None:
        search, s = self.search, self.search.optimizer.s
        if s.generation and not len(search.waiting) and search.reason == "running":
            self._call_back()  # a checkpoint is saved before the callback has had its say
        if self.compiled and not isinstance(self.compiled, Jitted):
            self._attach()
        while not search.done:
            generation, started = s.generation, time.perf_counter()
            slow = isinstance(self.compiled, Jitted) and self.generation_seconds > SLOW_SECONDS
            if self.compiled and search.optimizer.compiled and not slow and not len(search.waiting):
                self._advance()
            else:
                self._score_stage()
            if s.generation > generation:
                self.generation_seconds = (time.perf_counter() - started) / (
                    s.generation - generation
                )
                self._call_back()
        if self.checkpoint:
            self.checkpoint.save()

    def _call_back(self) -> None:
        if self.callback and self.callback(self.search.result):
            self.search.stop("callback")

    def _attach(self) -> None:
        self.search.optimizer.attach(self.compiled, self.strict)
        self.search.start_clock()
        self.attached = True

    def _advance(self) -> None:
        search = self.search
        if not self.attached:
            self._attach()
        search.log.drop()
        if not self.callback and self.generation_seconds:
            # Short enough that a schedule which follows the clock moves in small steps.
            seconds = min(CHUNK_SECONDS, (search.max_time or math.inf) / 500)
            self.chunk = max(1, min(32 * self.chunk, int(seconds / self.generation_seconds)))
        point = search.advance(self.chunk)
        if point is not None:
            # Compiled code keeps no traceback, so have the objective raise again from Python.
            error = next(self.evaluator.evaluate(point[None].copy(), ())).error
            _fail(error or RuntimeError("the compiled objective raised an exception"), point)
        self._report()

    def _score_stage(self) -> None:
        search = self.search
        candidates, rows = search.ask(), search.waiting
        fidelity = (search.fidelity,) if search.ladder else ()
        for scored in self.evaluator.evaluate(candidates, fidelity):
            start, scores, violations, error, skipped = scored
            search.skipped = search.skipped or skipped
            end = start + len(scores)
            if end > start:
                search.record(rows[start:end], scores, violations)
            if error:
                if self.checkpoint:  # now, since stopping cuts the generation short
                    self.checkpoint.save()
                rest = search.points(rows[end:] if self.vectorized else rows[end : end + 1])
                _fail(error, rest if self.vectorized else rest[0])
            if search.out_of_time():
                return search.stop("max_time")
            self._report()

    def _report(self) -> None:
        if self.checkpoint:
            self.checkpoint.save_if_due()
        if self.search.seconds >= self.progress.due:
            self.progress.show(self.search)


def _fail(error: BaseException, point: Any) -> None:
    if isinstance(error, Exception) and not isinstance(error, UsageError):
        error.x = point  # type: ignore[attr-defined]
        with np.printoptions(floatmode="unique"):
            error.add_note(f"The objective was called with x = {point!r}")
    raise error
