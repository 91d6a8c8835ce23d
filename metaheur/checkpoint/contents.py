"""What objects of different kinds hold, for a fingerprint."""

import copyreg
import functools
import inspect
import sys
from argparse import Namespace
from collections import deque
from collections.abc import ItemsView, KeysView, Mapping, MutableSequence, ValuesView
from types import BuiltinFunctionType, MemberDescriptorType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from metaheur.kernels.formula import Formula

# Libraries' objects that only hold what the user has put into them.
HOLDERS = (functools.partial, Mapping, Namespace, SimpleNamespace, deque)
COLLECTIONS = (ItemsView, KeysView, MutableSequence, ValuesView)  # some of which do not pickle
# Special names that do not bear on what an object does once it is made.
INERT = frozenset({
    "__annotations__", "__builtins__", "__cached__", "__dict__", "__doc__", "__file__",
    "__firstlineno__", "__init__", "__loader__", "__module__", "__name__", "__package__",
    "__path__", "__repr__", "__slotnames__", "__spec__", "__static_attributes__", "__weakref__",
    "__warningregistry__",
})  # fmt: skip


class Unpicklable(Exception):
    """Raised inside a library's object that holds a live resource, and so is one."""


def reduce(value: Any) -> tuple[tuple[Any, ...], Any]:
    """What a library's object is made from, and its state."""
    pandas, torch = sys.modules.get("pandas"), sys.modules.get("torch")
    try:
        if isinstance(value, functools.partial):
            return (), {"function": value.func, "args": value.args, "keywords": value.keywords}
        if isinstance(value, Formula):
            return (), {name: v for name, v in vars(value).items() if not name.startswith("_")}
        if isinstance(value, BuiltinFunctionType):
            owner = value.__self__
            return (short_name(value),), None if isinstance(owner, ModuleType) else owner
        if isinstance(value, Mapping) and not isinstance(value, dict):
            return (), dict(value)
        if isinstance(value, COLLECTIONS) and not isinstance(value, list):
            return (), list(value)
        # These two pickle their layout in memory, or its address.
        if pandas and isinstance(value, pandas.DataFrame | pandas.Series | pandas.Index):
            labels = list(value.columns) if value.ndim == 2 else value.name
            try:
                return (labels, pandas.util.hash_pandas_object(value).to_numpy()), None
            except TypeError:  # cells that hold lists
                return (labels, value.to_numpy()), None
        if torch and isinstance(value, torch.Tensor):
            memory = value.detach().cpu().to_dense().contiguous().reshape(-1).view(torch.uint8)
            return (str(value.dtype), tuple(value.shape), memory.numpy()), None
        reducer = copyreg.dispatch_table.get(type(value))
        reduced: Any = reducer(value) if reducer else value.__reduce_ex__(4)
        if isinstance(reduced, str):
            return (reduced, None), None
        _, arguments, state, items, pairs = (*reduced, None, None, None)[:5]
        if pairs and not state:
            return (arguments, None), dict(pairs)
        return (arguments, list(items or ()), list(pairs or ())), state
    except Exception:
        raise Unpicklable from None


def wrapped(value: Any) -> Any:
    """The function inside one of numba's, NumPy's or Python's wrappers."""
    if isinstance(value, property):
        return value.fget
    if isinstance(value, functools.cached_property):
        return value.func
    if isinstance(value, staticmethod | classmethod):
        return value.__func__
    if type(value).__name__ == "JitClassType":
        return value.class_type.jit_methods
    inner = getattr(value, "__dict__", {}) if callable(value) else {}
    return inner.get("py_func") or inner.get("__wrapped__")


def key(value: Any) -> Any:
    """The `checkpoint_key` with which the user has named a function or an object, if any."""
    holders: Any = (value.__func__, value.__self__) if isinstance(value, MethodType) else [value]
    for holder in holders:
        # Asked in this way first, since a proxy answers to any name.
        if inspect.getattr_static(holder, "checkpoint_key", None) is not None:
            return holder.checkpoint_key
    return None


def attributes(value: Any) -> dict[str, Any]:
    """An object's own, but for the values that it caches."""
    kind = type(value)
    slots = [
        name
        for base in kind.__mro__
        for name, member in vars(base).items()
        if isinstance(member, MemberDescriptorType) and not name.startswith("__")
    ]
    return {name: getattr(value, name, None) for name in slots} | {
        name: member
        for name, member in dict(getattr(value, "__dict__", {})).items()
        if not isinstance(getattr(kind, name, None), functools.cached_property)
    }


def is_machinery(name: str, member: Any) -> bool:
    """What Python and its class decorators add to a class."""
    return (name.startswith("__") and not callable(member)) or name in ("_abc_impl", "__repr__")


def without_inert(members: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in members.items() if name not in INERT}


def short_name(value: Any) -> str:
    """With the package alone, since libraries move things between their modules."""
    return f"{str(value.__module__).partition('.')[0]}.{value.__qualname__}"
