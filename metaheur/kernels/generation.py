"""The steps of a generation that are the same for every method and every device.

A driver runs them in this order, with a rule's hooks in brackets:

    begin, [schedule], limit, average, [prepare], [move], score, settle, tally, [adapt], select

The first generation is made by `scatter`, and skips the hooks before `adapt`.
"""

import math
from typing import Any

import numpy as np

from metaheur.kernels.formula import scoring_fields
from metaheur.kernels.rng import mix, uniforms
from metaheur.kernels.state import State, aligned_zeros
from metaheur.kernels.team import coordinates
from metaheur.kernels.vecmath import to_bits

# When trial i replaces member i: the values of `s.replacement`.
NEVER, IF_BETTER, IF_NOT_WORSE, ALWAYS = range(4)
# The values of `s.stop`.
RUNNING, BUDGET, TARGET, PATIENCE = range(4)
FULL_HISTORY = 100_000  # generations that all get a row of the history
# Fields that point at kernels and at a portfolio's state, and so hold only in this process.
ADDRESSES = ("driver", "hooks", "scorer", "parent")


def common_fields(rows: int, dim: int, dtype: Any) -> dict[str, Any]:
    """The fields that every method's state begins with."""
    return scoring_fields(rows, dim, dtype) | {
        # For rules to read. Scores are minimised; a failure has an infinite score and violation.
        "trial_violation": np.zeros(rows),
        "x": aligned_zeros(rows, dim, dtype),  # the members
        "score": np.zeros(rows),
        "violation": np.zeros(rows),
        "best": np.zeros(dim, dtype),
        "best_score": math.inf,
        "best_violation": math.inf,
        "mean": np.zeros(dim),  # of the members, while `wants_mean` is set
        "lower": np.zeros(dim),
        "upper": np.zeros(dim),
        "dim": dim,
        "tau": 0.0,  # the share of the budget that is used
        "generation": 0,  # how many are finished
        "first": True,  # whether this is the uniform start
        "evals": 0,
        "max_evals": 0,
        # For `schedule` and `adapt` to set.
        "population": 0,  # how many rows of `x` are members
        "batch": 0,  # how many trials a generation makes
        "replacement": NEVER,
        "wants_mean": False,
        "pause": False,  # asks the driver to return to Python after this generation
        # The books.
        "seed": 0,
        "key": 0,  # of this generation's random numbers
        "given": 0,  # starting points in the first rows of `trial`
        "sign": 1.0,
        "timed": False,  # whether Python sets `tau` by the clock
        "constrained": False,  # whether `trial_violation` was filled in with the scores
        "scored": 0,  # trials that have a score
        "spent": 0,  # evaluations that this generation cost
        "failure": np.zeros(rows, np.bool_),
        "failed": 0,
        "history": np.zeros((256, 2), np.int64),  # evaluations, and the bits of the best score
        "recorded": 0,  # rows of the history in use
        "target": math.nan,
        "patience": 0,
        "tol": 0.0,
        "stalled": 0,  # generations since the best beat the anchor by more than `tol`
        "anchor_score": math.inf,
        "anchor_violation": math.inf,
        "stop": RUNNING,
        "fused": False,  # whether a row may be selected while others still move
        "strict": False,  # whether an exception in the objective ends `advance`
        "raised": -1,  # the row that raised it
        **dict.fromkeys(ADDRESSES, 0),
    }


def better(score: Any, violation: Any, other_score: Any, other_violation: Any) -> Any:
    """The one order of candidates: by violation, then by score. Takes scalars or arrays."""
    return (violation < other_violation) | ((violation == other_violation) & (score < other_score))


def place(s: State, i: int, j: int, value: float) -> None:
    """Set coordinate `j` of trial `i`, clipped to the box. NaN goes to the lower bound."""
    value = value if value > s.lower[j] else s.lower[j]
    s.trial[i, j] = value if value < s.upper[j] else s.upper[j]


def begin(s: State) -> None:
    s.first = s.generation == 0
    s.key = int(mix(np.uint64(s.seed), s.generation) >> np.uint64(1))
    if not s.timed:
        s.tau = s.evals / s.max_evals


def limit(s: State) -> None:
    """Trials past the budget are made, so that rules always see a full batch, but not scored."""
    s.scored = s.spent = min(s.batch, s.max_evals - s.evals)


def scatter(s: State, i: int) -> None:
    """A uniform point in the box."""
    for j in coordinates(s.dim):
        place(s, i, j, s.lower[j] + uniforms(s, i, 0, j)[0] * (s.upper[j] - s.lower[j]))


def settle(s: State, i: int) -> None:
    """Turn the objective's answer into a score to minimise, with failures ranked last."""
    score, violation = s.sign * s.trial_score[i], s.trial_violation[i] if s.constrained else 0.0
    s.failure[i] = i < s.scored and (math.isnan(score) or math.isnan(violation))
    last = i >= s.scored or math.isnan(score) or not violation < math.inf
    s.trial_score[i] = math.inf if last else score
    s.trial_violation[i] = math.inf if last else violation


def wins(s: State, i: int) -> bool:
    """Whether trial `i` is to replace member `i`."""
    if s.replacement == NEVER:
        return False
    if s.replacement == ALWAYS or s.first:
        return True
    if s.replacement == IF_BETTER:
        return better(s.trial_score[i], s.trial_violation[i], s.score[i], s.violation[i])
    return not better(s.score[i], s.violation[i], s.trial_score[i], s.trial_violation[i])


def replace(s: State, member: int, i: int) -> None:
    """Put trial `i` in the place of `member`."""
    for j in coordinates(s.dim):
        s.x[member, j] = s.trial[i, j]
    s.score[member], s.violation[member] = s.trial_score[i], s.trial_violation[i]


def leads(s: State, score: float, violation: float) -> bool:
    """Whether a generation's best trial becomes the run's best point."""
    return s.generation == 0 or better(score, violation, s.best_score, s.best_violation)


def record(s: State, best: np.int64) -> None:
    """Add to the history. A long one keeps only the ends of a stretch without a gain."""
    row = s.recorded
    if row > FULL_HISTORY and s.history[row - 1, 1] == best and s.history[row - 2, 1] == best:
        row -= 1
    s.history[row, 0], s.history[row, 1] = s.evals, best
    s.recorded = row + 1


def tally(s: State, score: float, violation: float, spent: int, failed: int) -> None:
    """Book a generation, given its best trial, and decide whether the run stops."""
    if leads(s, score, violation):
        s.best_score, s.best_violation = score, violation
    feasible = s.best_violation == 0.0
    s.evals += spent
    s.failed += failed
    record(s, to_bits(s.sign * s.best_score if feasible else math.nan))
    s.generation += 1

    s.stalled += 1
    if better(s.best_score + s.tol, s.best_violation, s.anchor_score, s.anchor_violation):
        s.anchor_score, s.anchor_violation = s.best_score, s.best_violation
        s.stalled = 0

    if feasible and s.best_score <= s.target:
        s.stop = TARGET
    elif s.evals >= s.max_evals:
        s.stop = BUDGET
    elif s.stalled >= s.patience:
        s.stop = PATIENCE
