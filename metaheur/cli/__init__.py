"""The `metaheur` command. A command's module is imported only when it is run."""

import argparse
import io
import os
import re
import sys
from importlib import import_module, metadata
from typing import Any, NoReturn

from metaheur import __version__
from metaheur.errors import UsageError, unknown

ENTRY_POINTS = "metaheur.commands"  # each is a function from the arguments to an exit status
COMMANDS = {
    "list": "show the methods and the built-in problems",
    "run": "minimise a built-in problem or your own function",
    "compare": "run several methods on several problems, and write a report",
}
INTERRUPTED = 130


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, like any other."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._negative_number_matcher = re.compile(r"-\.?\d|-inf")  # -5:5 and -1e3 are no flags

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def main(argv: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has no Chinese, for one
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        status = _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
        return status
    except UsageError as error:
        print("metaheur:", *str(error).split(), file=sys.stderr)
        return 2
    except MemoryError as error:
        print(f"metaheur: out of memory. {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _dispatch(argv: list[str]) -> int:
    name, *rest = argv or ["--help"]
    if name in COMMANDS:
        command = import_module(f"metaheur.cli.{name}")
        parser = Parser(prog=f"metaheur {name}", description=command.__doc__)
        command.add_arguments(parser)
        return command.run(parser.parse_args(rest))

    plugins = metadata.entry_points(group=ENTRY_POINTS)
    if name in plugins.names:
        return plugins[name].load()(rest)
    if name == "--version":
        print("metaheur", __version__)
    elif name in ("-h", "--help"):
        others = {entry.name: f"from {entry.module.partition('.')[0]}" for entry in plugins}
        print("usage: metaheur COMMAND [--help] ...\n\nFast population-based optimization.\n")
        for command_name, summary in (COMMANDS | others).items():
            print(f"  {command_name:10}{summary}")
    else:
        raise unknown("command", name, [*COMMANDS, *plugins.names])
    return 0
