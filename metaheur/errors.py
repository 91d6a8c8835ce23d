"""Errors that name their cause and the remedy."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class UsageError(ValueError):
    """A mistake in what the caller asked for. The command line prints it as one line."""


def unknown(kind: str, name: object, known: Iterable[str], like: str = "") -> UsageError:
    """The error for a name that is not among `known`. The nearest to it, or `like`, is a hint."""
    names = list(known)
    close = difflib.get_close_matches(like or str(name).lower(), names, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    choices = f"choose from {', '.join(names)}" if names else "there are none"
    return UsageError(f"unknown {kind} {name!r}{hint}; {choices}")


def require(module: str, extra: str | None = None) -> ModuleType:
    """Import an optional dependency, or say how to install it: by an extra, or by its name."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        by_extra = f'install metaheur with its {extra!r} extra, as in: pip install ".[{extra}]"'
        remedy = by_extra if extra else f"run: pip install {module}"
        raise UsageError(f"{error.name} is not installed; {remedy}") from error
