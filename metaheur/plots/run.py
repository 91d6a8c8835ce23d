"""The curve of a single run."""

import numpy as np
from matplotlib.figure import Figure

from metaheur.plots.canvas import Destination, finish, log_scale, plain, style, tidy
from metaheur.result import Result


def convergence(
    result: Result, path: Destination = None, optimum: float | None = None, title: str = ""
) -> Figure:
    """The best score against evaluations; or its distance from `optimum`, if that is given."""
    steps = result.history[_changes(result.history["best"])]
    evaluations, best = steps["evaluations"], steps["best"]
    if optimum is not None:
        best = np.abs(best - optimum)
    figure = Figure((6.4, 4), layout="constrained")
    axes = figure.subplots()
    tidy(axes)
    axes.set(xlabel="evaluations", ylabel="best score" if optimum is None else "error")
    axes.set_title(plain(title or result.method))

    finite = best[np.isfinite(best)]
    positive = finite[finite > 0]
    if not len(finite):
        axes.text(0.5, 0.5, "no feasible, finite score", ha="center", transform=axes.transAxes)
    elif finite.min() >= 0 and len(positive) and positive.max() / 100 > positive.min():
        # The curve leaves through the bottom of the plot where it reaches exactly 0.
        log_scale(axes, "y", positive.min(), positive.max())
    axes.step(evaluations, best, where="post", marker="o", markevery=[-1], ms=4, **style(0))
    axes.set_xlim(left=0)
    return finish(figure, path)


def _changes(best: np.ndarray) -> np.ndarray:
    """The rows that a step plot needs: in a long run, nearly all repeat the one before."""
    needed = ~np.isnan(best)
    needed[1:-1] &= best[1:-1] != best[:-2]
    return needed
