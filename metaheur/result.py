"""What a run returns."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from metaheur.errors import UsageError, require

HISTORY = np.dtype([("evaluations", np.int64), ("best", np.float64)])


class Trial(NamedTuple):
    """One evaluation. The score is NaN if it failed."""

    x: Any
    score: float
    violation: float
    fidelity: Any


@dataclass(frozen=True, eq=False)
class Result:
    """The best point of a run, and how the run went."""

    x: Any  # an array, or a dict for named variables
    fun: float  # the objective at x; NaN if every evaluation failed
    success: bool  # x is feasible, its score is finite, and the run was not cut off
    message: str
    # max_evals, max_time, target, patience, callback, repeats, interrupted, error or running
    reason: str
    feasible: bool
    violation: float
    nfev: int  # evaluations
    nfailed: int  # those that gave NaN or were skipped
    nit: int  # generations, the uniform start included
    method: str
    population: int
    max_evals: int | None  # the budget, chosen by the method if none was given
    seed: int  # drawn at random if none was given; pass it to repeat the run
    seconds: float
    # A row for each generation: "evaluations" so far, and the "best" feasible score or NaN.
    # Past 100,000 generations, a stretch without a gain has only its first and last.
    history: np.ndarray = field(repr=False)
    trials: list[Trial] | None = field(repr=False)  # kept on request, or if few or costly

    def history_frame(self) -> Any:
        """`history` as a pandas DataFrame."""
        return require("pandas").DataFrame(self.history)

    def trials_frame(self) -> Any:
        """`trials` as a pandas DataFrame, with a column for each variable."""
        if self.trials is None:
            raise UsageError("this run kept no trials; run it with keep_trials=True")
        pandas = require("pandas")
        outcomes = pandas.DataFrame(self.trials, columns=Trial._fields)
        points = pandas.DataFrame(outcomes.pop("x").tolist())
        points.columns = [
            f"x{name}" if isinstance(name, int) else f"x_{name}" if name in outcomes else name
            for name in points.columns
        ]
        return points.join(outcomes)
