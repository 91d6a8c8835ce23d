"""Scoring candidates in this process. `metaheur.workers` does the same in others."""

import copy
import math
import time
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from metaheur.constraints import Constraints
from metaheur.scores import BadScore, as_score, as_scores

REPORT_SECONDS = 0.02  # the longest that finished scores are held back from the run loop


class Scored(NamedTuple):
    """The outcomes of the candidates from `start` on, NaN where one failed."""

    start: int
    scores: Any
    violations: Any  # None without constraints
    # What the next candidate raised, unless failures are skipped. Nothing is scored after it.
    error: BaseException | None = None
    skipped: str = ""  # the latest exception that was skipped


def summary(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


class Evaluator(Protocol):
    def evaluate(self, candidates: Any, fidelity: tuple[Any, ...]) -> Iterator[Scored]:
        """Yield outcomes as they come, in any order, and empty ones during a long wait.

        `fidelity` is empty, or holds `fun`'s second argument.
        """

    def close(self) -> None:
        """Abandon whatever is under way."""


@dataclass
class Objective:
    """The user's functions and how to call them: an `Evaluator`, and what a worker is sent."""

    fun: Callable[..., Any]
    constraints: Constraints | None
    vectorized: bool
    skip: bool  # whether an exception fails its candidate instead of ending the run

    def evaluate(self, candidates: Any, fidelity: tuple[Any, ...]) -> Iterator[Scored]:
        if self.vectorized:
            return self._together(candidates, fidelity, 0)
        return self._one_by_one(candidates, fidelity)

    def close(self) -> None:
        """There is nothing to release in this process."""

    def _one_by_one(self, candidates: Any, fidelity: tuple[Any, ...]) -> Iterator[Scored]:
        fun, constraints, clock = self.fun, self.constraints, time.monotonic
        start, due, skipped = 0, clock() + REPORT_SECONDS, ""
        scores = array("d")
        violations: Any = array("d") if constraints else None
        for x in candidates:
            try:
                if constraints:  # first, since `fun` may change x
                    violation = constraints.violation(x)
                score = fun(x, *fidelity) if fidelity else fun(x)
                if not isinstance(score, float):
                    score = as_score(score)
            except BaseException as error:
                if not self._skips(error):
                    yield Scored(start, scores, violations, error)
                    return
                score = violation = math.nan
                skipped = summary(error)
            scores.append(score)
            if constraints:
                violations.append(violation)
            if clock() > due:
                yield Scored(start, scores, violations, None, skipped)
                start, due = start + len(scores), clock() + REPORT_SECONDS
                scores, violations = array("d"), array("d") if constraints else None
        if scores:
            yield Scored(start, scores, violations, None, skipped)

    def _together(self, rows: Any, fidelity: tuple[Any, ...], start: int) -> Iterator[Scored]:
        try:
            violations = self.constraints.violations(rows) if self.constraints else None
            answer = self.fun(copy.deepcopy(rows) if self.skip else rows, *fidelity)
            scores = as_scores(answer, len(rows), "a vectorized objective's scores")
        except BaseException as error:
            if not self._skips(error):
                yield Scored(start, [], None, error)
            elif len(rows) == 1:
                yield Scored(start, [math.nan], None, None, summary(error))
            else:  # halve the batch until only the candidates at fault are left
                half = len(rows) // 2
                yield from self._together(rows[:half], fidelity, start)
                yield from self._together(rows[half:], fidelity, start + half)
        else:
            yield Scored(start, scores, violations)

    def _skips(self, error: BaseException) -> bool:
        return self.skip and isinstance(error, Exception) and not isinstance(error, BadScore)
