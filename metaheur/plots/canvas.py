"""What all plots share. They draw on their own `Figure`, and leave matplotlib's settings alone."""

import math
import os
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from metaheur import files
from metaheur.errors import UsageError
from metaheur.page import short

Destination = str | os.PathLike[str] | None

# Okabe and Ito's colours, which stay apart for colour-blind readers, with grey for their yellow.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#999999"]
DASHES = ["-", "--", ":", "-."]


def style(index: int) -> dict[str, Any]:
    """The look of the method at that position, the same in every plot."""
    lap, colour = divmod(index, len(COLOURS))
    return {"color": COLOURS[colour], "linestyle": DASHES[lap % len(DASHES)]}


def plain(text: str) -> str:
    """A user's text, which matplotlib would read as a formula between dollar signs."""
    return text.replace("$", r"\$")


def tidy(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e6e6", linewidth=0.6)
    axes.set_axisbelow(True)
    axes.tick_params(labelsize=9)


def log_scale(axes: Axes, which: str, low: float, high: float) -> None:
    """Show `low` to `high` on a log axis, labelled in plain text: formulas are slow to set."""
    axis: Axis = getattr(axes, f"{which}axis")
    low, high = max(low, 1e-300), min(high, 1e300)
    decades = math.log10(high) - math.log10(low)
    margin = 10 ** min(max(0.04 * decades, 0.05), 5)
    axes.set(**{f"{which}scale": "log", f"{which}lim": (low / margin, high * margin)})
    steps = (1.0,) if decades > 2 else (1.0, 2.0, 5.0)
    axis.set_major_locator(LogLocator(subs=steps, numticks=7))
    axis.set_major_formatter(FuncFormatter(lambda value, _: short(value, 3)))
    axis.set_minor_locator(NullLocator())


def finish(figure: Figure, path: Destination) -> Figure:
    """Save to `path`, if there is one, in the format that its ending names."""
    if path is not None:
        formats = figure.canvas.get_supported_filetypes()
        if (ending := Path(path).suffix[1:].lower()) not in formats:
            raise UsageError(f"cannot tell a picture format from {path}; end it in .png or .pdf")
        with files.output(path) as stream:
            figure.savefig(stream, format=ending, dpi=150)
    return figure


def legend(figure: Figure, labels: list[str], place: Any, columns: int = 1) -> None:
    lines = [Line2D([], [], linewidth=2, **style(index)) for index in range(len(labels))]
    texts = [plain(label) for label in labels]
    figure.legend(lines, texts, loc=place, ncols=columns, frameon=False)
