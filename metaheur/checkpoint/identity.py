"""What makes two calls the same run: their settings, their space and their objective."""

import hashlib
import sys
from typing import Any

from metaheur.checkpoint.fingerprint import Parts, fingerprint
from metaheur.evaluation import Objective
from metaheur.search import Search

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"  # each has its own bytecode


def settings(search: Search) -> dict[str, str]:
    """Those that steer the search, as text. How it is run and watched is free to change."""
    optimizer, task = search.optimizer, search.optimizer.task
    values = {
        "method": optimizer.name,
        "dim": optimizer.dim,
        "seed": task.seed,
        "max_evals": None if task.timed else task.max_evals,
        "max_time": search.max_time if task.timed else None,  # beside a budget it only stops
        "population": task.population,
        "maximize": task.sign < 0,
        "target": task.target,
        "patience": task.patience,
        "tol": task.tol,
        "noisy": bool(task.noisy),
        "dtype": task.dtype.name,
        "device": task.device,
        "keep_trials": search.log.asked,
        "x0": task.x0,
        "fidelities": search.ladder.values if search.ladder else None,
        **{f"option {name}": value for name, value in optimizer.settings.items()},
    }
    return {name: _text(value) for name, value in values.items()}


def _text(value: Any) -> str:
    items = value if isinstance(value, list | tuple) else [value]
    if all(item is None or type(item) in (bool, int, float, str) for item in items):
        return repr(value)
    parts = repr(sorted(fingerprint({"": value}).items()))
    return f"<digest {hashlib.sha256(parts.encode()).hexdigest()[:16]}>"


def space(search: Search) -> Parts:
    return fingerprint({"space": search.optimizer.space.describe()})


def fingerprints(search: Search, objective: Objective) -> dict[str, Parts]:
    functions = objective.constraints.all if objective.constraints else []
    return {
        "space": space(search),
        "objective": fingerprint({"objective": objective.fun, "constraints": functions}),
    }


def changed(saved: dict[str, str], now: dict[str, str]) -> list[str]:
    """Names that only one side has do not count. A later version may add a setting, and a part of
    a fingerprint comes or goes only when the part that holds it changes."""
    return [name for name, value in saved.items() if now.get(name, value) != value]


def other_run(
    saved_settings: dict[str, str], saved_space: Parts, settings: dict[str, str], space: Parts
) -> str | None:
    """How a saved search differs from this one, if it does."""
    if changed(saved_space, space):
        return "is of another space"
    for name in changed(saved_settings, settings):
        return f"was made with {name}={saved_settings[name]}, not {settings[name]}"
    return None


def mismatch(
    saved: dict[str, Any], settings: dict[str, str], parts: dict[str, Parts]
) -> str | None:
    """Why the file whose header is `saved` is another run's, and what to do about it."""
    anew = "give another path, or delete the file to start anew"
    if why := other_run(
        saved["settings"], saved["fingerprints"]["space"], settings, parts["space"]
    ):
        return f"{why}; put that back, {anew}"
    edits = changed(saved["fingerprints"]["objective"], parts["objective"])
    if not edits or not saved["evaluations"]:  # a slip in the objective shows at its first call
        return None
    cause = f"is of another objective or other constraints (changed: {', '.join(edits[:3])})"
    if saved["python"] != PYTHON:
        cause = f"is from Python {saved['python']}, so the objective's code cannot be compared"
    accept = "if the scores are the same, call metaheur.checkpoint.accept_edits(path)"
    return f"{cause}; {accept}, else {anew}"
