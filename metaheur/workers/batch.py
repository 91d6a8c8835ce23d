"""What a worker does with a batch of candidates, and what it sends back."""

import pickle
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import cloudpickle

from metaheur.errors import UsageError
from metaheur.evaluation import Objective, summary

BATCH_SECONDS = 0.05  # cheap evaluations travel together, about this much work at a time
MOST_BATCH = 4096


class WorkerDied(RuntimeError):
    """The process that ran an evaluation crashed, exited or was killed."""


class RemoteTraceback(Exception):
    """The cause of an exception from another process, so that its traceback is printed too."""


@dataclass
class Outcome:
    """The scores of a batch's first candidates. The rest are still to be scored."""

    scores: list[float] = field(default_factory=list)
    violations: list[float] = field(default_factory=list)
    seconds: float = 0.0
    error: BaseException | None = None  # of the next candidate
    lost: bool = False  # whether that error is its worker's death, or its time running out
    certain: bool = True  # or else any of the rest may be the one at fault
    skipped: str = ""  # the latest exception that was skipped

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"error": None if self.error is None else _pack_error(self.error)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, error=state["error"] and _unpack_error(*state["error"]))


def score(
    objective: Objective,
    candidates: Any,
    fidelity: tuple[Any, ...],
    before_call: Callable[[Outcome], None] | None = None,
) -> Outcome:
    """Stops early if the candidates prove costlier than was thought, so that others can help."""
    outcome, began = Outcome(certain=not objective.vectorized), time.monotonic()
    step = len(candidates) if objective.vectorized else 1
    for start in range(0, len(candidates), step):
        if before_call:
            before_call(outcome)
        for _, scores, violations, error, skipped in objective.evaluate(
            candidates[start : start + step], fidelity
        ):
            outcome.scores.extend(scores)
            outcome.violations.extend([0.0] * len(scores) if violations is None else violations)
            outcome.error, outcome.skipped = error, skipped or outcome.skipped
            if error is not None:
                return outcome
        outcome.seconds = time.monotonic() - began
        if outcome.seconds > 2 * BATCH_SECONDS:
            break
    return outcome


def pack(value: Any, what: str = "the objective", workers: str = "a ThreadPoolExecutor") -> bytes:
    """Lambdas and what a script or a notebook defines go by value. `workers` need no copy."""
    try:
        return cloudpickle.dumps(value)
    except MemoryError:
        raise UsageError(f"there is too little memory to copy {what} for the workers") from None
    except Exception as error:
        raise UsageError(
            f"{what} cannot be sent to another process ({error}); make locks, files and "
            f"connections inside the objective, or pass {workers} as workers"
        ) from None


def unpack(packed: bytes, what: str = "the objective") -> Any:
    try:
        return pickle.loads(packed)
    except MemoryError:
        raise UsageError(f"a worker has too little memory for its copy of {what}") from None
    except Exception as error:
        raise UsageError(
            f"a worker cannot load {what} ({summary(error)}); "
            "each worker must be able to import the modules that it uses"
        ) from None


def pack_batch(candidates: Any, fidelity: tuple[Any, ...]) -> bytes:
    return pack((candidates, fidelity), "a candidate")


def unpack_batch(packed: bytes) -> tuple[Any, tuple[Any, ...]]:
    return unpack(packed, "a candidate")


def _pack_error(error: BaseException) -> tuple[bytes | None, str, str]:
    trace = "".join(traceback.format_exception(error)).rstrip() if error.__traceback__ else ""
    if isinstance(error.__cause__, RemoteTraceback):  # on its second hop
        trace = error.__cause__.args[0].lstrip()
    try:
        packed = cloudpickle.dumps(error)
    except Exception:
        packed = None
    return packed, summary(error), trace


def _unpack_error(packed: bytes | None, line: str, trace: str) -> BaseException:
    try:
        error = pickle.loads(packed or b"")
    except Exception:  # such as one whose constructor takes other arguments than it keeps
        error = RuntimeError(line)
    if trace:
        error.__cause__ = RemoteTraceback("\n" + trace)
    return error
