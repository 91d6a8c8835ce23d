"""Which objects a snapshot may hold, and which of their attributes are state."""

import sys
from collections.abc import Iterable
from typing import Any

from metaheur.fidelity import Ladder
from metaheur.kernels.generation import ADDRESSES
from metaheur.optimizer import Optimizer
from metaheur.repeats import Repeats
from metaheur.search import Search
from metaheur.trials import TrialLog, joined

# These are restored in place, into the ones that the same call has built again.
BUILT = (Search, Optimizer, Repeats, Ladder, TrialLog)
GIVEN_ATTRIBUTES = ("task", "space", "settings", "driver", "s")  # `s` is stored field by field
GIVEN_LIMITS = ("max_time", "default_budget")  # of a Search, which each call sets for itself
GIVEN_FIELDS = (*ADDRESSES, "data", "work")


def given(optimizer: Optimizer) -> list[Any]:
    """What is not stored, though state may refer to it."""
    return [getattr(optimizer, name) for name in GIVEN_ATTRIBUTES]


def attributes(value: Any) -> dict[str, Any]:
    """Those that are state."""
    if isinstance(value, Optimizer):
        return {k: v for k, v in vars(value).items() if k not in GIVEN_ATTRIBUTES}
    if isinstance(value, TrialLog):
        return _public(value) | {"batches": joined(value.batches)}  # arrays are stored singly
    return _public(value) if isinstance(value, BUILT) else vars(value)


def _public(value: Any) -> dict[str, Any]:
    return {k: v for k, v in vars(value).items() if k[0] != "_" and k not in GIVEN_LIMITS}


def label(value: Any) -> str:
    """Names a built object. A portfolio may reorder its members, so a position would not do."""
    if not isinstance(value, Optimizer):
        return type(value).__name__
    task = value.task
    options = sorted((k, v) for k, v in task.options.items() if isinstance(v, str | int | float))
    settings = f"dim={value.dim}, seed={task.seed}, population={task.population}, {options}"
    return f"{value.name}({settings})"


def helper_classes(methods: Iterable[type]) -> dict[str, type]:
    """The classes that a snapshot may make instances of: plain holders of attributes, which the
    modules of those methods name, directly or through other such classes' modules in the same
    package. Making one runs no code, and a file cannot name any other."""
    found: dict[str, type] = {}
    modules = [base.__module__ for method in methods for base in method.__mro__[:-1]]
    modules = [name for name in dict.fromkeys(modules) if name != Optimizer.__module__]
    for module in modules:  # which grows
        for kind in list(getattr(sys.modules.get(module), "__dict__", {}).values()):
            if not isinstance(kind, type) or not _is_plain(kind):
                continue
            found.setdefault(kind.__qualname__, kind)
            home = kind.__module__
            if home not in modules and home.partition(".")[0] == module.partition(".")[0]:
                modules.append(home)
    return found


def is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_fields")


def _is_plain(kind: Any) -> bool:
    if is_named_tuple(kind):
        return True
    special = ("__del__", "__slots__", "__setstate__", "__abstractmethods__")
    return (
        kind.__new__ is object.__new__
        and kind.__dictoffset__ != 0
        and not issubclass(kind, BUILT)
        and not any(getattr(kind, name, None) for name in special)
    )
