"""`minimize`, `maximize` and `create`: check the arguments and put the parts together."""

import os
import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from metaheur import checks
from metaheur.errors import UsageError, unknown
from metaheur.fidelity import Ladder
from metaheur.loop import Loop
from metaheur.memory import SMALLER
from metaheur.optimizer import Optimizer
from metaheur.problem import Problem
from metaheur.progress import Progress
from metaheur.registry import lookup
from metaheur.repeats import Repeats
from metaheur.result import Result
from metaheur.routes import choose_route, make_objective, refuse_on_gpu
from metaheur.search import Search
from metaheur.spaces import Space, make_space
from metaheur.task import UNLIMITED, Task
from metaheur.trials import TrialLog


def create(
    method: str | type[Optimizer],
    space: Any,
    *,
    max_evals: int | None = None,
    population: int | None = None,
    seed: int | None = None,
    options: Mapping[str, Any] | None = None,
    x0: Any = None,
    max_time: float | None = None,
    target: float | None = None,
    patience: int | None = None,
    tol: float | None = None,
    maximize: bool = False,
    noisy: bool = False,
    fidelities: Sequence[Any] | None = None,
    keep_trials: bool | None = None,
    dtype: Any = "float64",
    device: str = "cpu",
    threads: int | None = None,
) -> Search:
    """Start a run whose loop you write. The keywords are those of `minimize`.

    >>> search = create("pso", [(-5, 5)] * 3, max_evals=3000, seed=0)
    >>> while not search.done:
    ...     search.tell([sum((x - 1) ** 2) for x in search.ask()])
    >>> search.result.x.round(2)
    array([1., 1., 1.])
    """
    dtype = _dtype(dtype)
    space = make_space(space.space if isinstance(space, Problem) else space, dtype)
    kind = lookup(method)
    cpu_only = {
        "threads": threads,
        "fidelities": fidelities is not None,
        "keep_trials": keep_trials,
    }
    _check_device(device, kind, space, cpu_only)
    if tol is not None and patience is None:
        raise UsageError("tol needs patience: the number of generations to wait for a gain of tol")

    def given(check: Callable[..., Any], name: str, value: Any, *limits: float) -> Any:
        return None if value is None else check(name, value, *limits)

    max_evals = given(checks.whole, "max_evals", max_evals, 1, UNLIMITED - 1)
    max_time = given(checks.positive, "max_time", max_time)
    population = given(checks.whole, "population", population)
    default_budget = max(kind.default_budget(space.dim), 100 * (population or 0))
    task = Task(
        space=space,
        seed=secrets.randbits(32) if seed is None else checks.whole("seed", seed, 0, 2**63 - 1),
        max_evals=max_evals or (UNLIMITED if max_time else default_budget),
        population=population,
        x0=None if x0 is None else space.encode(x0),
        options={} if options is None else options,
        sign=-1.0 if maximize else 1.0,
        target=given(checks.number, "target", target),
        patience=given(checks.whole, "patience", patience),
        tol=given(checks.number, "tol", tol, 0) or 0.0,
        noisy=noisy,
        dtype=dtype,
        device=device,
        threads=given(checks.whole, "threads", threads, 1, 1024),
    )
    try:
        optimizer = kind.for_task(task)(task)
    except MemoryError as error:  # past a limit of this process, such as `ulimit -v`
        raise UsageError(f"{kind.name} does not fit in memory ({error}); use {SMALLER}") from None
    return Search(
        optimizer,
        max_time=max_time,
        default_budget=not max_evals and not max_time,
        repeats=Repeats() if space.discrete and not noisy else None,
        ladder=None if fidelities is None else Ladder(fidelities),
        log=TrialLog(keep_trials if device == "cpu" else False),
    )


def minimize(
    fun: Callable[..., Any],
    space: Any = None,
    method: str | type[Optimizer] = "auto",
    *,
    constraints: Any = None,
    vectorized: bool = False,
    on_error: str = "raise",
    workers: Any = None,
    eval_timeout: float | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    callback: Callable[[Result], Any] | None = None,
    progress: bool | None = None,
    bounds: Any = None,
    **settings: Any,
) -> Result:
    """Find the point of `space` at which `fun` is least.

    >>> result = minimize(lambda x: sum((x - 1) ** 2), [(-5, 5)] * 3, max_evals=3000, seed=0)
    >>> result.x.round(3)
    array([1., 1., 1.])

    Args:
        fun: Takes a point and returns a number. A numba function or a `Problem` runs compiled.
        space: A (low, high) pair for each variable, or SciPy's `Bounds`; `fun` then gets a 1-D
            array. Or a dict of `Real`, `Integer`, `Choice` and `Mask`; `fun` then gets a dict.
            A `Problem` brings its own. `bounds` is another name for this argument.
        method: One of `methods()`.
        max_evals: The budget, which is never exceeded. By default the method chooses one.
        population: The size of a generation. By default the method chooses.
        seed: Fixes the run. By default one is drawn, and reported in the result.
        options: The method's own settings.
        x0: One starting point or several, put into the first generation.
        max_time: Stop after this many seconds.
        target: Stop at a feasible score this good.
        patience, tol: Stop after `patience` generations without a gain of more than `tol`.
        callback: Gets the result so far after each generation, and stops the run with True.
        constraints: Functions of a point, feasible where ≤ 0, or SciPy's constraints.
        vectorized: `fun` and constraint functions take many candidates and answer for each.
        noisy: The same point can score differently, so a discrete one may be evaluated again.
        fidelities: Values, cheapest first, to call `fun(x, fidelity)` with.
        on_error: "raise" ends the run at an exception; "skip" fails that candidate alone.
        workers: A number of processes, a `concurrent.futures` executor or a Dask client.
        eval_timeout: Seconds after which an evaluation on a worker fails.
        checkpoint: A file to save progress to, and to resume from if it exists.
        keep_trials: Whether to keep every evaluation. By default, if they are few or costly.
        progress: Whether to show a bar. By default, on long runs in a terminal.
        dtype: "float64" or "float32", for the population.
        device: "cpu" or "cuda".
        threads: For the compiled kernels. By default, as many as pay.

    Ctrl-C ends the run and returns the best so far, with `reason` "interrupted".
    """
    for name in settings.keys() - _SETTINGS:
        known = sorted({*_SETTINGS, *(minimize.__kwdefaults__ or ())})
        raise unknown("keyword", name, known, _ELSEWHERE.get(name, ""))
    if not callable(fun):
        raise UsageError(f"the objective must be a function, not {fun!r}")
    if callback is not None and not callable(callback):
        raise UsageError(f"callback must be a function, not {callback!r}")
    if on_error not in ("raise", "skip"):
        raise unknown("on_error", on_error, ["raise", "skip"])
    if space is not None and bounds is not None:
        raise UsageError("give either space or bounds, not both")
    space = bounds if space is None else space
    if space is None and not isinstance(fun, Problem):
        raise UsageError("the objective needs a space, such as [(-5, 5)] * 10")

    if checkpoint is not None and settings.get("seed") is None:
        from metaheur.checkpoint import stored_seed

        settings["seed"] = stored_seed(checkpoint)
    search = create(method, fun if space is None else space, **settings)
    objective = make_objective(fun, constraints, vectorized, skip=on_error == "skip")
    evaluator, compiled = choose_route(search, objective, workers, eval_timeout)
    saver = None
    if checkpoint is not None:
        from metaheur.checkpoint import Checkpoint

        saver = Checkpoint(checkpoint, search, objective)
        saver.resume()
    return Loop(
        search,
        evaluator,
        compiled,
        strict=not objective.skip,
        vectorized=objective.vectorized,
        callback=callback,
        checkpoint=saver,
        progress=Progress(progress),
    ).run()


def maximize(fun: Callable[..., Any], *args: Any, **keywords: Any) -> Result:
    """Like `minimize`, for the greatest score. `target` and the result keep `fun`'s own sign."""
    return minimize(fun, *args, maximize=True, **keywords)


_SETTINGS = set(create.__kwdefaults__ or ())
_ELSEWHERE = {  # what other libraries call our keywords
    **dict.fromkeys(["maxiter", "max_iter", "maxfun", "n_trials"], "max_evals"),
    **dict.fromkeys(["rng", "random_state"], "seed"),
    **{"popsize": "population", "n_jobs": "workers", "timeout": "max_time"},
}


def _dtype(dtype: Any) -> np.dtype:
    if dtype not in ("float64", "float32", np.float64, np.float32, float):
        raise UsageError(f'dtype must be "float64" or "float32", not {dtype!r}')
    return np.dtype(dtype)


def _check_device(
    device: str, kind: type[Optimizer], space: Space, cpu_only: dict[str, Any]
) -> None:
    if device not in ("cpu", "cuda"):
        raise unknown("device", device, ["cpu", "cuda"])
    if device not in kind.devices:
        raise UsageError(f"{kind.name} does not run on {device}; `metaheur list` shows which do")
    if device == "cuda":
        refuse_on_gpu({"a space other than a box": type(space) is not Space, **cpu_only})
