"""`metaheur forecast aqi`: the air quality index of the files, as CSV."""

import argparse
import sys

from forecasting_plugins.air_quality import STANDARDS, aqi
from forecasting_plugins.cli.files import (
    add_file_arguments,
    add_out_argument,
    add_units_argument,
    parse_units,
    read_files,
    write_csv,
)
from forecasting_plugins.data.export import with_offsets


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    add = parser.add_argument
    add("--standard", required=True, choices=list(STANDARDS))
    add_units_argument(parser)
    add("--daily", action="store_true", help="from hourly data, give each day's index")
    add(
        "--hour-ending",
        action=argparse.BooleanOptionalAction,
        help="a time closes its hour (default: if the file writes midnight as 24:00)",
    )
    add("--hourly-pm", action="store_true", help="china-2012: use each hour's PM, not its mean")
    add("--uncapped", action="store_true", help="india: let the index pass 500")
    add_out_argument(parser)


def run(args: argparse.Namespace) -> None:
    units, table = parse_units(args.units), read_files(args)
    result = aqi(
        table,
        args.standard,
        units=units,
        daily=args.daily,
        hour_ending=args.hour_ending,
        hourly_pm=args.hourly_pm,
        capped=not args.uncapped,
    )
    if result.attrs["period"] == "hour":
        print("This is the real-time index; --daily gives the daily one.", file=sys.stderr)
    if result["time"].equals(table["time"]):  # days made from hours are local already
        result = with_offsets(result, table.attrs)
    elif table.attrs["timezone"] and not (args.timezone or table.attrs["utc_offset"]):
        print("Days are those of UTC; --timezone gives local ones.", file=sys.stderr)
    whole = dict.fromkeys(result.select_dtypes(float).columns, "Int64")
    write_csv(result.astype(whole), args.out)
