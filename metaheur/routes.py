"""Choose how a run's candidates get their scores: compiled, in this process, or on workers."""

from collections.abc import Callable
from typing import Any

from numba.extending import is_jitted

from metaheur.constraints import Constraints
from metaheur.errors import UsageError
from metaheur.evaluation import Evaluator, Objective
from metaheur.kernels.formula import Jitted
from metaheur.problem import Problem
from metaheur.search import Search
from metaheur.spaces import Space


def make_objective(
    fun: Callable[..., Any], constraints: Any, vectorized: bool, skip: bool
) -> Objective:
    if not isinstance(constraints, list | tuple):
        constraints = [] if constraints is None else [constraints]
    own = fun.constraints if isinstance(fun, Problem) else ()
    if isinstance(fun, Problem) and not constraints:
        # Constraints beside a formula may be slow, and a batch cannot be stopped half way.
        vectorized = vectorized or fun.vectorized or bool(fun.formula and not own)
    joined = Constraints(constraints, own) if constraints or own else None
    return Objective(fun, joined, vectorized, skip)


def choose_route(
    search: Search, objective: Objective, workers: Any, eval_timeout: float | None
) -> tuple[Evaluator, Any]:
    """What scores a batch, and the objective for `Optimizer.attach` if whole generations can run
    without returning here."""
    optimizer, fun = search.optimizer, objective.fun
    formula = fun.formula if isinstance(fun, Problem) else None
    if formula and isinstance(fun, Problem) and optimizer.dim != fun.dim:
        raise UsageError(f"{fun.name} has {fun.dim} variables, and the space has {optimizer.dim}")
    remote = workers is not None or eval_timeout is not None

    if optimizer.task.device == "cuda":
        refuse_on_gpu(
            {
                "an objective of one point (pass vectorized=True for a function of a CuPy array)": (
                    not formula and not objective.vectorized
                ),
                "constraints": objective.constraints,
                "workers or eval_timeout": remote,
                'on_error="skip"': objective.skip,
            }
        )
        return objective, formula or fun
    if remote:
        from metaheur.workers import make_pool

        return make_pool(objective, workers, eval_timeout), None

    compiled = formula or (Jitted(fun) if is_jitted(fun) and not objective.vectorized else None)
    plain = type(optimizer.space) is Space and not objective.constraints and not search.ladder
    return objective, compiled if plain and not search.log.asked else None


def refuse_on_gpu(features: dict[str, Any]) -> None:
    for feature, used in features.items():
        if used:
            raise UsageError(f'device="cuda" cannot be used with {feature}; use device="cpu"')
