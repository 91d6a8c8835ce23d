"""A function of two variables, and a run's path over it."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from metaheur.errors import UsageError
from metaheur.plots.canvas import Destination, finish, plain, style
from metaheur.problem import Problem
from metaheur.result import Result
from metaheur.scores import as_score
from metaheur.spaces import Space, make_space

POINTS = 120  # along each side
MOMENTS = (0, 0.1, 0.4, 1)  # of a run, at which its swarm is shown


def landscape(fun: Any, path: Destination = None, bounds: Any = None) -> Figure:
    """The surface of a `Problem`, or of a function within `bounds`, from 14,400 evaluations."""
    x, y, scores = _grid(fun, bounds)
    figure = Figure((6.4, 5.2), layout="constrained")
    axes: Any = figure.add_subplot(projection="3d")
    mesh = {"rcount": POINTS, "ccount": POINTS, "antialiased": False, "rasterized": True}
    axes.plot_surface(x, y, scores, cmap="viridis", linewidth=0, **mesh)
    axes.set(xlabel="x0", ylabel="x1", zlabel="score", title=_title(fun))
    axes.set_box_aspect(None, zoom=0.9)
    return finish(figure, path)


def swarm(fun: Any, result: Result, path: Destination = None, bounds: Any = None) -> Figure:
    """Four generations of a run that kept its trials, and the path of its best point so far."""
    if not result.trials:
        raise UsageError("this run kept no trials; run it with keep_trials=True")
    x, y, scores = _grid(fun, bounds)
    if np.shape(result.x) != (2,):
        raise UsageError("the run must be one of the same function, in 2 dimensions")
    points = np.array([trial.x for trial in result.trials])
    ends = np.append(0, result.history["evaluations"])
    best = result.history["best"]
    # Where each score was first seen. Going by the history heeds constraints and maximising.
    first = {trial.score: trial.x for trial in reversed(result.trials) if not trial.violation}
    # Levels of equal area show the valleys even beside very steep walls.
    levels = np.unique(np.nanquantile(scores, np.linspace(0, 1, 16)))

    figure = Figure((8, 8), layout="constrained")
    figure.suptitle(f"{plain(result.method)} on {_title(fun)}")
    for axes, moment in zip(figure.subplots(2, 2).flat, MOMENTS, strict=True):
        generation = round(moment * (len(best) - 1))
        if len(levels) > 1:
            shades = [str(grey) for grey in np.linspace(1, 0.55, len(levels) - 1)]
            axes.contourf(x, y, scores, levels, colors=shades)
        trail = [first[score] for score in dict.fromkeys(best[: generation + 1]) if score in first]
        axes.plot(*np.reshape(trail, (-1, 2)).T, ".-", color=style(1)["color"], label="best so far")
        members = points[ends[generation] : ends[generation + 1]]
        axes.scatter(*members.T, 14, style(0)["color"], zorder=3, label="candidates")
        if (optimum := getattr(fun, "optimum_x", None)) is not None:
            axes.plot(*optimum, "k+", markersize=14, zorder=4, label="optimum")
        axes.set(xlim=(x.min(), x.max()), ylim=(y.min(), y.max()))
        axes.set_title(f"after {ends[generation + 1]:,} evaluations", size=10)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return finish(figure, path)


def _grid(fun: Any, bounds: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if bounds is None and not isinstance(fun, Problem):
        raise UsageError("a function needs bounds, such as bounds=[(-5, 5)] * 2")
    space = make_space(fun.space if bounds is None else bounds, np.dtype(float))
    if type(space) is not Space or space.dim != 2:
        raise UsageError("only a box of 2 real variables can be drawn; make the problem with dim=2")
    x, y = np.meshgrid(*np.linspace(space.lower, space.upper, POINTS).T)
    points = np.column_stack([x.ravel(), y.ravel()])
    batched = isinstance(fun, Problem) and (fun.formula or fun.vectorized)
    scores = np.reshape(fun(points) if batched else [as_score(fun(p)) for p in points], x.shape)
    if not np.isfinite(scores).any():
        raise UsageError("the function has no finite score within the bounds")
    return x, y, np.where(np.isfinite(scores), scores, np.nan)


def _title(fun: Any) -> str:
    return plain(fun.name if isinstance(fun, Problem) else getattr(fun, "__name__", "the function"))
