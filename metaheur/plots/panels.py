"""Plots of a comparison with a panel for each problem."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from metaheur.plots.canvas import Destination, finish, legend, log_scale, plain, style, tidy

if TYPE_CHECKING:
    from metaheur.comparison import Comparison

COLUMNS = 3
ABOVE, BELOW = 0.4, 0.55  # inches, for a panel's title and its lower axis
LEAST_ERROR = 1e-16  # where a log axis ends if the tolerance is 0


def bands(comparison: "Comparison", path: Destination = None) -> Figure:
    """The median error against evaluations, in a band from the first quartile to the third."""
    methods, counts = comparison.methods, comparison.evaluations
    columns = max(1, min(6, 80 // (max(map(len, methods)) + 6)))
    figure, panels = _panels(comparison, 1.8, (0.9, 0.9), 0.25 * math.ceil(len(methods) / columns))
    legend(figure, methods, "upper center", columns)
    for p, axes in enumerate(panels):
        quartiles = _scaled(comparison, p, comparison.curves[p], [0.25, 0.5, 0.75], axes, "y")
        for m, (low, median, high) in enumerate(quartiles.swapaxes(0, 1)):
            axes.fill_between(counts, low, high, color=style(m)["color"], alpha=0.15, linewidth=0)
            axes.plot(counts, median, linewidth=1.4, **style(m))
        axes.set(xlim=(0, comparison.max_evals), xlabel="evaluations")
        axes.locator_params("x", nbins=4)
    return finish(figure, path)


def boxes(comparison: "Comparison", path: Destination = None) -> Figure:
    """The final errors: their median, quartiles and extremes."""
    methods = comparison.methods
    labels = 0.3 + max(map(_width, methods))
    figure, panels = _panels(comparison, 0.1 + 0.22 * len(methods), (labels, 0.4), 0)
    rows, colours = np.arange(len(methods)), [style(m)["color"] for m in range(len(methods))]
    for p, axes in enumerate(panels):
        shares = [0, 0.25, 0.5, 0.75, 1]
        least, low, median, high, most = _scaled(
            comparison, p, comparison.errors[p], shares, axes, "x"
        )
        axes.hlines(rows, least, most, colours, linewidth=1)
        axes.hlines(rows, low, high, colours, linewidth=10, alpha=0.55)
        axes.scatter(median, rows, 130, colours, marker="|", linewidths=2)
        for m, failed in enumerate(np.isinf(comparison.errors[p]).sum(axis=1)):
            if failed:
                place = axes.get_yaxis_transform()
                axes.text(1, m, f"{failed} failed", ha="right", size=8, transform=place)
        axes.set_yticks(rows, [plain(label) if p % COLUMNS == 0 else "" for label in methods])
        axes.set_ylim(len(methods) - 0.4, -0.6)
    return finish(figure, path)


def _panels(
    comparison: "Comparison", height: float, gaps: tuple[float, float], top: float
) -> tuple[Figure, list[Axes]]:
    """In inches: a panel's height, the room to the left of the first column and of the others, and
    more room on top. A constrained layout would take time by the square of the panels."""
    count, (left, between) = len(comparison.problems), gaps
    columns, rows = min(count, COLUMNS), math.ceil(count / COLUMNS)
    room = max(8, 3.7 * columns) - 0.9
    width = (room - between * (columns - 1)) / columns
    pitch = ABOVE + height + BELOW
    size = left + room + 0.3, top + rows * pitch
    figure, panels = Figure(size), []
    for p, problem in enumerate(comparison.problems):
        row, column = divmod(p, COLUMNS)
        corner = left + column * (width + between), BELOW + (rows - 1 - row) * pitch
        axes = figure.add_axes(tuple(np.divide([corner, (width, height)], size).flat))
        panels.append(axes)
        tidy(axes)
        axes.set_title(plain(problem), size=11, y=1)  # a given place saves measuring the axes
    return figure, panels


def _width(label: str) -> float:
    """In inches, as the label of a tick."""
    return text_to_path.get_text_width_height_descent(label, FontProperties(size=9), False)[0] / 72


def _scaled(
    comparison: "Comparison", p: int, values: np.ndarray, shares: list[float], axes: Axes, on: Any
) -> np.ndarray:
    """Quantiles over the runs as they are drawn, and an axis that suits them."""
    from metaheur.comparison.statistics import quantile

    shown = np.array([quantile(values, share, axis=1) for share in shares])
    shown[np.isinf(shown)] = np.nan
    known = comparison.known[p]
    if known:
        shown = np.maximum(shown, comparison.tolerance or LEAST_ERROR)
    finite = shown[~np.isnan(shown)]
    if not len(finite):
        axes.set(**{f"{on}ticks": []})
    elif finite.min() > 0 and (known or finite.max() / 100 > finite.min()):
        log_scale(axes, on, finite.min(), finite.max())
    else:  # short labels, and few
        axes.ticklabel_format(axis=on, scilimits=(-2, 4))
        axes.locator_params(on, nbins=4)
    axes.set(**{f"{on}label": "error" if known else "score"})
    return shown
