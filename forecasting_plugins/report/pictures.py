"""The report's figures."""

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from forecasting_plugins.report.words import span
from metaheur.plots.canvas import COLOURS, tidy

_WIDTH = 11
_WINDOW = 168  # steps that one plot can show clearly
_BLUE, _ORANGE, _BLACK, _GREY = COLOURS[0], COLOURS[1], COLOURS[6], COLOURS[7]


def by_horizon(scores: pd.DataFrame, level: float, step: str) -> Figure:
    figure = Figure((_WIDTH, 3.2), layout="constrained")
    errors, coverage = figure.subplots(1, 2)
    lines = [
        (errors, "rmse", "model", _BLUE),
        (errors, "baseline", "persistence", _GREY),
        (coverage, "coverage", "all", _BLUE),
        (coverage, "top_coverage", "top tenth", _ORANGE),
    ]
    for axes, column, label, colour in lines:
        marker = "o" if len(scores) <= 48 else ""
        axes.plot(scores["horizon"], scores[column], color=colour, label=label, marker=marker, ms=4)
    coverage.axhline(level, color=_BLACK, linewidth=0.8, linestyle="--", label="aim")
    lowest = scores[["coverage", "top_coverage"]].min(axis=None)
    coverage.set_ylim(max(min(lowest, level) - 0.15, 0), 1.01)
    coverage.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    errors.set_ylim(bottom=0)
    for axes, title in (errors, "RMSE"), (coverage, "Coverage of the intervals"):
        _finish(axes, title)
        axes.set_xlabel(f"steps of {step} ahead")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 3, 6, 10]))
        axes.legend(frameon=False, loc="lower right", ncols=3)
    return figure


def forecasts(by_horizon: dict[str, pd.DataFrame], level: float) -> Figure:
    """A row per horizon. Of a long span, the end and the time around the highest reading."""
    first = next(iter(by_horizon.values()))
    seen = first.dropna(subset="observed") if first["observed"].count() else first
    windows = {"": (seen["time"].min(), seen["time"].max())}
    if len(first) > 2.5 * _WINDOW:
        length = (first["time"].iloc[1] - first["time"].iloc[0]) * _WINDOW
        begin, end = windows[""]
        peak = seen["time"].iloc[seen["observed"].fillna(0).argmax()]
        start = max(min(peak - length / 2, end - length), begin)
        windows = {
            ", around the highest reading": (start, start + length),
            ", at the end": (end - length, end),
        }
    # With one of these for each station, the margins are fixed: fitting them doubles the time.
    height = 0.7 + 2.2 * len(by_horizon)
    figure = Figure((_WIDTH, height))
    figure.subplots_adjust(0.07, 0.55 / height, 0.985, 1 - 0.6 / height, wspace=0.16, hspace=0.25)
    grid = figure.subplots(len(by_horizon), len(windows), sharex="col", squeeze=False)
    for row, (ahead, frame) in zip(grid, by_horizon.items(), strict=True):
        for axes, (where, window) in zip(row, windows.items(), strict=True):
            _series(axes, frame[frame["time"].between(*window)], level)
            _finish(axes, ahead + where)
    for axes, window in zip(grid[-1], windows.values(), strict=True):
        axes.set_xlabel(span(*window), fontsize=9)
    handles, labels = grid[0, 0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="upper right", ncols=4, frameon=False)
    return figure


def searches(progress: list[tuple[str, np.ndarray, np.ndarray]]) -> Figure:
    columns = min(len(progress), 3)
    rows = -(-len(progress) // columns)
    figure = Figure((min(_WIDTH, 6 * columns), 2.8 * rows), layout="constrained")
    for place, (title, evaluations, best) in enumerate(progress, 1):
        axes = figure.add_subplot(rows, columns, place)
        axes.step(evaluations, best, where="post", color=_BLUE, marker="o", markevery=[-1], ms=4)
        axes.set(xlabel="evaluations", ylabel="best score", xlim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.ticklabel_format(useOffset=False)
        _finish(axes, title)
    return figure


def _series(axes: Axes, frame: pd.DataFrame, level: float) -> None:
    time, observed, lower, upper = (frame[name] for name in ("time", "observed", "lower", "upper"))
    missed = (observed < lower) | (observed > upper)
    axes.plot(time, observed, ".-", color=_BLACK, lw=0.9, ms=2, label="observed", zorder=3)
    axes.plot(time, frame["forecast"], color=_BLUE, lw=1.3, label="forecast")
    band = f"{level * 100:g}% interval"
    axes.fill_between(time, lower, upper, color=_BLUE, alpha=0.18, lw=0, label=band)
    axes.plot(time[missed], observed[missed], "o", color=_ORANGE, ms=3, label="outside", zorder=4)
    locator = dates.AutoDateLocator(minticks=3, maxticks=8)
    formatter = dates.ConciseDateFormatter(locator, show_offset=False)
    axes.xaxis.set(major_locator=locator, major_formatter=formatter)
    axes.margins(x=0.01)


def _finish(axes: Axes, title: str) -> None:
    tidy(axes)
    axes.set_title(title, loc="left", y=1, fontsize=11, parse_math=False)  # `y` saves a search
