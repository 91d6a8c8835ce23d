"""Deal a generation out in batches, wherever the workers are."""

import math
import queue
from collections import deque
from collections.abc import Iterator
from typing import Any, Protocol

from metaheur.evaluation import Objective, Scored, summary
from metaheur.workers.batch import BATCH_SECONDS, MOST_BATCH, Outcome

WAIT_SECONDS = 0.05  # how often the run loop gets to look at the clock during a wait


class Workers(Protocol):
    def width(self) -> int:
        """How many evaluations can run at once."""

    def submit(self, candidates: Any, fidelity: tuple[Any, ...]) -> Any:
        """Start on a batch, and return a future."""

    def outcome(self, future: Any) -> Outcome:
        """Of a future that is done."""

    def close(self, futures: list[Any]) -> None:
        """Abandon these, and release whatever the run has taken."""


class Pool:
    """An `Evaluator`. Each score goes to its candidate's row, so their order does not matter."""

    def __init__(self, objective: Objective, workers: Workers) -> None:
        self.objective, self.workers = objective, workers
        self.running: dict[Any, range] = {}
        self.seconds = math.inf  # of one of the latest evaluations

    def evaluate(self, candidates: Any, fidelity: tuple[Any, ...]) -> Iterator[Scored]:
        waiting = deque([range(len(candidates))])
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        while waiting or self.running:
            width = self.workers.width()
            # Each worker has a second batch queued, so that it never waits for this thread.
            while waiting and len(self.running) < 2 * width:
                rows = waiting.popleft()
                size = self._size(len(candidates), len(rows), width)
                if rows[size:]:
                    waiting.appendleft(rows[size:])
                rows = rows[:size]
                future = self.workers.submit(candidates[rows.start : rows.stop], fidelity)
                self.running[future] = rows
                future.add_done_callback(finished.put)
            try:
                future = finished.get(timeout=WAIT_SECONDS)
            except queue.Empty:
                yield Scored(0, [], None)
            else:
                yield self._settle(self.running.pop(future), self.workers.outcome(future), waiting)

    def close(self) -> None:
        self.workers.close(list(self.running))
        self.running.clear()

    def _size(self, count: int, left: int, width: int) -> int:
        share = math.ceil(count / width)
        most = min(max(1, int(BATCH_SECONDS / (self.seconds + 1e-9))), MOST_BATCH)
        if self.objective.vectorized or share <= most:
            return share
        return min(most, math.ceil(left / width))  # smaller at the end, so that all end together

    def _settle(self, rows: range, outcome: Outcome, waiting: deque[range]) -> Scored:
        """What to tell the run loop. Rows that are left go back to `waiting`."""
        scores, violations, error = outcome.scores, outcome.violations, outcome.error
        if outcome.seconds and scores:
            self.seconds = outcome.seconds / len(scores)
        rest = rows[len(scores) :]
        if outcome.lost and not outcome.certain and len(rest) > 1:
            error, half = None, len(rest) // 2  # halve it until the one at fault is alone
            waiting.appendleft(rest[half:])
            rest = rest[:half]
        elif error and outcome.lost and self.objective.skip:
            outcome.skipped, error, rest = summary(error), None, rest[1:]
            scores.append(math.nan)
            violations.append(math.nan if self.objective.constraints else 0.0)
        if rest:
            waiting.appendleft(rest)
        return Scored(rows.start, scores, violations, error, outcome.skipped)
