"""`metaheur forecast inspect`: what was understood of the files, and what the readings are like."""

import argparse
import warnings
from pathlib import Path

import pandas as pd

from forecasting_plugins.cli.files import (
    add_file_arguments,
    add_out_argument,
    read_files,
    write_csv,
)
from forecasting_plugins.data import summary
from forecasting_plugins.data.export import self_describing
from forecasting_plugins.data.grid import time_axis, variables
from forecasting_plugins.data.names import find_column
from forecasting_plugins.data.reading import ReadingWarning
from forecasting_plugins.data.steps import describe
from forecasting_plugins.data.words import counted

_WIDEST_MATRIX = 16  # variables; of more, only the first one's correlations are printed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    parser.add_argument("--target", help="show how this variable correlates with the others")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="save plots as PNG, SVG or PDF")
    add_out_argument(parser, "save the table as it was read")


def run(args: argparse.Namespace) -> None:
    with warnings.catch_warnings(action="ignore", category=ReadingWarning):  # printed below
        table = read_files(args)
    target = find_column(variables(table), args.target) if args.target else None
    if args.out:
        write_csv(self_describing(table), args.out)
    if args.plot:
        from forecasting_plugins.data.plots import plot_table  # matplotlib is slow to import

        plot_table(table, args.plot, target)

    stations, readings = summary.stations(table), summary.readings(table)
    zone = " UTC" if table.attrs["timezone"] else ""
    print(
        f"{counted(len(stations), 'station')}, {counted(len(readings), 'variable')}, "
        f"{counted(len(table), 'row')}: every {describe(time_axis(table).step)} "
        f"from {table['time'].min()} to {table['time'].max()}{zone}"
    )
    for title, key in (("Understood", "notes"), ("Changed, left out or doubted", "warnings")):
        if table.attrs[key]:
            print(f"\n{title}", *(f"- {line}" for line in table.attrs[key]), sep="\n")
    _show("Stations", stations.rename_axis(None))
    _show("Variables, with the longest gap in time steps", readings)
    _show_correlations(table, target)
    if len(table) > summary.MOST_RANKED_ROWS:
        print(f"Spearman's are from a sample of {summary.MOST_RANKED_ROWS:,} rows.")
    _show("Means by season", summary.seasons(table))


def _show_correlations(table: pd.DataFrame, target: str | None) -> None:
    names = summary.varying(table)
    if len(names) < 2:
        return
    if target in names or len(names) > _WIDEST_MATRIX:
        target = target if target in names else names[0]
        matrices = summary.correlations(table, target)
        columns = pd.DataFrame({title: matrix[target] for title, matrix in matrices.items()})
        columns = columns.drop(target).sort_values("Spearman", key=abs, ascending=False)
        _show(f"Correlations with {target} (choose another with --target)", columns, "z.2f")
        return
    # Numbered columns keep the matrix narrow, however long the names are.
    numbers = range(1, len(names) + 1)
    labels = [f"{number:2} {name}" for number, name in zip(numbers, names, strict=True)]
    for title, matrix in summary.correlations(table).items():
        _show(f"{title} correlations", matrix.set_axis(labels).set_axis(numbers, axis=1), "z.2f")


def _show(title: str, frame: pd.DataFrame, numbers: str = ".6g") -> None:
    if frame.empty:
        return
    with pd.option_context("display.unicode.east_asian_width", True):
        text = frame.to_string(
            na_rep="-",
            float_format=f"{{:{numbers}}}".format,
            formatters={"missing": "{:.1%}".format},
        )
    print(f"\n{title}\n{text.replace(' NaT', '   -')}")
