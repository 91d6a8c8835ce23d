"""`metaheur forecast`: one module per subcommand, each with `add_arguments` and `run`."""

import sys
import warnings
from functools import cache

from forecasting_plugins.data import limits
from metaheur.cli import Parser
from metaheur.errors import require

COMMANDS = {
    "inspect": "show what was understood of the files",
    "evaluate": "score a model on the end of the data, beside persistence",
    "compare": "test models against each other, station by station",
    "fit": "fit a model and save it",
    "predict": "forecast with a saved model",
    "explain": "show which variables a saved model's forecasts depend on",
    "fill": "fill gaps from neighbouring stations, or forecast a silent one",
    "aqi": "compute an air quality index",
}


def main(argv: list[str]) -> int:
    """Run the subcommand that `argv` names, and return the exit status."""
    parser = Parser(
        prog="metaheur forecast", description="Forecast from the files a network exports."
    )
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if argv[:1] == [name]:  # only the chosen command pays for its imports
            command = require(f"{__name__}.{name}", "forecast")
            command.add_arguments(subparser)
    args = parser.parse_args(argv)
    show_once = cache(lambda text: print("warning:", *text.split(), file=sys.stderr))
    with warnings.catch_warnings(), limits.within_memory():
        warnings.showwarning = lambda message, *_, **__: show_once(str(message))
        return command.run(args) or 0
