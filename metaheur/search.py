"""Ask and tell: the one place that turns a method's generations into evaluations and a result."""

import math
import sys
import time
from typing import Any, NoReturn

import numpy as np

from metaheur.errors import UsageError
from metaheur.fidelity import SHORTFALL, Ladder
from metaheur.kernels import generation
from metaheur.optimizer import Optimizer
from metaheur.repeats import Repeats
from metaheur.result import HISTORY, Result
from metaheur.scores import as_scores
from metaheur.trials import TrialLog

MOST_IDLE = 200  # generations in a row of repeats alone, after which the run ends
STOPS = {
    generation.BUDGET: "max_evals",
    generation.TARGET: "target",
    generation.PATIENCE: "patience",
}
NONE = np.empty(0, np.intp)
MOST_VIOLATION = np.float64(sys.float_info.max)  # a Python float would be cast to float32


class Search:
    """A run whose loop is the caller's. Make one with `metaheur.create`.

    A generation is scored in stages, one for each fidelity. A stage holds only the rows that are
    new and within the budget; a row that gets no score ranks last.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        *,
        max_time: float | None,
        default_budget: bool,
        repeats: Repeats | None,
        ladder: Ladder | None,
        log: TrialLog,
    ) -> None:
        self.optimizer, self.repeats, self.ladder, self.log = optimizer, repeats, ladder, log
        self.max_time, self.default_budget = max_time, default_budget
        self.reason = "running"
        self.seconds = 0.0  # as of the last look at the clock
        self.skipped = ""  # an exception that failed its candidate

        # The generation under way. Scores and violations are infinite until they are recorded.
        # The others are row numbers.
        self.scores, self.violations = np.empty(0), np.empty(0)
        self.stage = self.waiting = self.scored = NONE
        self.spent = 0

        self._values: Any = None
        self._all = NONE  # kept, since most batches are of one size
        self.asked = False
        self.start_clock()

    @property
    def done(self) -> bool:
        """Whether the run has ended."""
        if self.repeats:
            self._open()  # only the next generation can tell whether anything new is left
        return self.reason != "running"

    @property
    def fidelity(self) -> Any:
        """With `fidelities`, the one at which to score what `ask` has just returned."""
        return self.ladder.values[self.ladder.rung] if self.ladder else None

    def ask(self) -> Any:
        """The candidates to score next: rows for a box, a list of dicts for named variables.

        They are the caller's to keep or change. Asking again before `tell` gives the same ones.
        """
        self._open()
        if self.reason != "running":
            raise UsageError(f"the run has ended ({self._ending()}); check `done` before `ask`")
        self.asked = True
        return self.points(self.waiting)

    def tell(self, scores: Any, violations: Any = None) -> None:
        """Give a score for each candidate, in the order asked, and NaN for one that failed.

        With constraints, also give each one's total violation: 0 or less is feasible.
        """
        if not self.asked:
            raise UsageError("there is nothing to tell: call `ask` first")
        count, to_host = len(self.waiting), self.optimizer.driver.to_host
        scores = as_scores(to_host(scores), count)
        if violations is not None:
            violations = as_scores(to_host(violations), count, "violations")
        self.record(self.waiting, scores, violations)

    def record(self, rows: np.ndarray, scores: Any, violations: Any) -> None:
        """Like `tell`, for some of the `waiting` rows and without the checks."""
        if violations is not None:  # an infinite one is kept for failures
            violations = np.minimum(np.maximum(violations, 0.0), MOST_VIOLATION)
        if len(rows) == len(self._all) and not (self.repeats or self.ladder or self.log.kept):
            self.asked, self.waiting = False, NONE  # a whole generation, with nothing to note
            return self._tell(scores, violations, len(rows))
        self.scores[rows] = scores
        self.violations[rows] = 0.0 if violations is None else violations
        if len(rows) < len(self.waiting):
            self.waiting = self.waiting[~np.isin(self.waiting, rows, kind="table")]
        else:
            self.waiting = NONE
            self._close_stage(self.stage)

    def advance(self, generations: int) -> np.ndarray | None:
        """Run whole generations on the attached objective; return a point at which it raised."""
        raised = self.optimizer.advance(generations)
        self._check_stop()
        return raised

    def stop(self, reason: str) -> None:
        """End the run now, keeping what is scored of the generation under way."""
        if self.reason == "running":
            self.reason = reason
            if len(self.waiting):
                self._close_stage(self.stage[~np.isin(self.stage, self.waiting)])

    def start_clock(self) -> None:
        """Count on from `seconds`: compiling is not part of the run."""
        self._started = time.monotonic() - self.seconds

    def out_of_time(self) -> bool:
        self.seconds = time.monotonic() - self._started
        return self.max_time is not None and self.seconds >= self.max_time

    @property
    def remaining(self) -> int:
        """Evaluations left in the budget."""
        return self.optimizer.s.max_evals - self.optimizer.s.evals - self.spent

    @property
    def evaluations(self) -> int:
        """Those made so far, with those of the generation under way."""
        stage = len(self.stage) - len(self.waiting) if len(self.waiting) else 0
        return self.optimizer.s.evals + self.spent + stage

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a Search cannot be pickled or copied; keep metaheur.checkpoint.snapshot(search), and "
            "`restore` it into a search made with the same arguments"
        )

    def points(self, rows: np.ndarray) -> Any:
        return self.optimizer.space.present(self._take(rows))

    def _take(self, rows: np.ndarray) -> Any:
        """A copy of the values in those rows of the generation under way."""
        if self._values is None:
            self._values = self.optimizer.space.values(self.optimizer.pending())
        return self._values.copy() if rows is self._all else self._values.take(rows, 0)

    def _open(self) -> None:
        """Make generations until one has rows to score."""
        while not len(self.waiting) and self.reason == "running":
            values = self._values = self.optimizer.space.values(self.optimizer.ask())
            if len(self._all) != len(values):
                self._all = np.arange(len(values))
                self.scores, self.violations = np.full((2, len(values)), math.inf)
            if self.ladder:
                self.ladder.begin(self.remaining)
            self._open_stage(self.repeats.new_rows(values) if self.repeats else self._all)
            self.scored = NONE
            if not len(self.stage):
                self._close_generation()

    def _open_stage(self, rows: np.ndarray) -> None:
        most = self.ladder.affordable(self.remaining) if self.ladder else self.remaining
        self.stage = self.waiting = rows if len(rows) <= most else rows[:most]

    def _close_stage(self, scored: np.ndarray) -> None:
        self.asked, self.waiting = False, NONE
        if not self.spent:
            self.scored = scored
        self.spent += len(scored)
        if self.log.kept:
            self.out_of_time()
            rung = self.ladder.rung if self.ladder else 0
            outcome = self.scores[scored], self.violations[scored]
            self.log.add(self._take(scored), *outcome, rung, self.seconds)
        if self.ladder:
            sign = self.optimizer.s.sign
            promoted = self.ladder.promote(scored, self.scores, self.violations, sign)
            if len(promoted) and self.reason == "running":
                return self._open_stage(promoted)
        if self.spent:
            self._close_generation()

    def _close_generation(self) -> None:
        if self.repeats:
            self.repeats.complete(self.scored, self.scores, self.violations)
        spent, self.spent = self.spent, 0
        self._tell(self.scores, self.violations, spent)
        self.scores.fill(math.inf)
        self.violations.fill(math.inf)

    def _tell(self, scores: Any, violations: Any, spent: int) -> None:
        self._follow_clock()  # a portfolio plans by it as soon as it is told
        self.optimizer.tell(scores, violations, spent)
        self._check_stop()

    def _check_stop(self) -> None:
        s, repeats = self.optimizer.s, self.repeats
        late = self.out_of_time()
        if self.reason != "running":
            return
        if s.stop:
            self.reason = STOPS[s.stop]
        elif late:
            self.reason = "max_time"
        elif repeats and (repeats.idle >= MOST_IDLE or self._exhausted()):
            self.reason = "repeats"
        else:
            self._follow_clock()

    def _follow_clock(self) -> None:
        if self.max_time and self.optimizer.s.timed:
            self.optimizer.s.tau = 1.0 if self.out_of_time() else self.seconds / self.max_time

    def _exhausted(self) -> bool:
        return bool(self.repeats and self.repeats.count >= self.optimizer.space.count)

    @property
    def result(self) -> Result:
        """The best so far, as of the last whole generation."""
        optimizer, s = self.optimizer, self.optimizer.s
        ranked = s.best_violation < math.inf
        feasible = s.best_violation == 0.0
        fun = s.sign * s.best_score if ranked else math.nan
        fault = self._fault()
        history = s.history[: s.recorded].view(HISTORY)[:, 0]
        history.flags.writeable = False
        return Result(
            x=optimizer.space.decode(optimizer.best[None])[0] if s.generation else None,
            fun=fun,
            success=not fault and self.reason not in ("interrupted", "error"),
            message=f"{fault}; {self._ending()}" if fault else self._ending(),
            reason=self.reason,
            feasible=feasible,
            violation=s.best_violation,
            nfev=s.evals,
            nfailed=s.failed,
            nit=s.generation,
            method=optimizer.name,
            population=optimizer.population,
            max_evals=None if s.timed else s.max_evals,
            seed=s.seed,
            seconds=self.seconds,
            history=history,
            trials=self.log.trials(optimizer.space, self.ladder.values if self.ladder else [None]),
        )

    def _fault(self) -> str:
        """Why the best point is no answer, if it is not."""
        s = self.optimizer.s
        if s.best_violation == math.inf:
            cause = f" (one failed with {self.skipped})" if self.skipped else ""
            return f"no evaluation gave a finite score{cause}"
        if self.ladder and 0 < s.best_violation <= SHORTFALL * self.ladder.top:
            return "no candidate has a score at full fidelity"
        if s.best_violation > 0:
            return "no feasible point was found, and x is the least violating"
        if s.best_score == math.inf:
            return "no feasible evaluation gave a finite score"
        return "the best score is not finite" if s.best_score == -math.inf else ""

    def _ending(self) -> str:
        s = self.optimizer.s
        budget = f"{'default ' * self.default_budget}budget of {s.max_evals:,} evaluations"
        if self.reason == "max_evals":
            return f"used the {budget}"
        ending = {
            "running": "still running",
            "max_time": f"reached the time limit of {self.max_time} s",
            "target": "reached the target",
            "patience": f"no improvement in {s.patience} generations",
            "callback": "stopped by the callback",
            "interrupted": "interrupted",
            "error": "stopped by an exception",
            "repeats": "every point of the space has been evaluated"
            if self._exhausted()
            else f"found only repeats of earlier points in {MOST_IDLE} generations",
        }[self.reason]
        return f"{ending}, within the {budget}" if self.default_budget else ending
