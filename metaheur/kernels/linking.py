"""Follow a plain function's calls, so that it and its helpers can be compiled for any device."""

import dis
import hashlib
import random
from collections.abc import Callable, Mapping
from enum import EnumType
from itertools import pairwise
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from metaheur.errors import UsageError

Function = Callable[..., Any]
LIBRARIES = ("math", "numba", "numpy")  # compilers know these already


class Linker:
    """Copies a function so that each helper it calls is `convert`'s version of that helper.

    `substitutes` swaps helpers wherever they are called: a template's placeholder for a rule's
    `move`, say. A copy's name ends in a digest of all the code and constants it reaches, so
    whatever is cached under that name is out of date as soon as any of them changes.
    """

    def __init__(
        self, convert: Function, substitutes: Mapping[Any, Any] | None = None, salt: str = ""
    ) -> None:
        self.convert = convert
        self.substitutes = substitutes or {}
        self.salt = salt
        self._linked: dict[Any, FunctionType | None] = {}  # None while it is being copied

    def link(self, function: Any) -> FunctionType:
        if function not in self._linked:
            self._linked[function] = None
            self._linked[function] = self._copy(function)
        if (linked := self._linked[function]) is None:
            raise UsageError(f"{function.__name__} calls itself, which kernels cannot; use a loop")
        return linked

    def _copy(self, function: FunctionType) -> FunctionType:
        code, digest = function.__code__, hashlib.sha256(self.salt.encode())
        names = digest_code(code, digest)
        if _draws_unseeded(function, names):
            raise UsageError(
                f"{function.__name__} takes random numbers from NumPy or Python, which the seed "
                "would not fix; use uniforms, normals or pick from metaheur.kernels"
            )
        scope = {
            name: self._resolve(function.__globals__[name], names, digest)
            for name in _globals_read(code)
            if name in function.__globals__
        }
        cells = tuple(
            CellType(self._resolve(cell.cell_contents, names, digest))
            for cell in function.__closure__ or ()
        )
        digest.update(repr(function.__defaults__).encode())
        scope["__name__"] = function.__module__ or "__main__"
        copy = FunctionType(code, scope, function.__name__, function.__defaults__, cells)
        copy.__qualname__ = f"{function.__name__}_{digest.hexdigest()[:20]}"
        return copy

    def _resolve(self, value: Any, names: list[str], digest: Any) -> Any:
        """What a global or closure variable becomes in the copy."""
        if isinstance(value, ModuleType) and not _in_library(value.__name__):
            module = ModuleType(value.__name__)
            for name in names:
                if hasattr(value, name):
                    rest = [other for other in names if other != name]
                    setattr(module, name, self._resolve(getattr(value, name), rest, digest))
            return module
        if callable(value):
            value = getattr(value, "py_func", value)  # a helper that its author gave to numba
            value = self.substitutes.get(value, value)
        if isinstance(value, FunctionType) and not _in_library(value.__module__):
            linked = self.link(value)
            digest.update(linked.__qualname__.encode())
            return self.convert(linked)
        if hasattr(type(value), "nin") and hasattr(value, "__wrapped__"):  # by `numba.vectorize`
            digest.update(self.link(value.__wrapped__).__qualname__.encode())
        digest.update(_describe(value))
        return value


def _globals_read(code: CodeType) -> list[str]:
    """Unlike `co_names`, without attributes: `s.score` is not the script's function `score`."""
    names, high, load = [], 0, dis.opmap["LOAD_GLOBAL"]
    for step, low in zip(code.co_code[::2], code.co_code[1::2], strict=True):  # `dis` is slow
        if step == load:
            names.append(code.co_names[(high | low) >> 1])
        high = (high | low) << 8 if step == dis.EXTENDED_ARG else 0
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names += _globals_read(constant)
    return list(dict.fromkeys(names))


def _in_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in LIBRARIES  # what `exec` defines may have no module


def _draws_unseeded(function: FunctionType, names: list[str]) -> bool:
    """numba would compile such a draw, with a hidden stream for each thread."""
    scope = function.__globals__
    if "random" not in names and not any(_is_random(scope.get(name)) for name in names):
        return False  # reading the instructions is slow
    for step, after in pairwise(dis.get_instructions(function)):
        if step.opname == "LOAD_GLOBAL":  # as opposed to a field of that name
            value = scope.get(step.argval)
            if _is_random(value) or (value is np and after.argval == "random"):
                return True
    return False


def _is_random(value: Any) -> bool:
    if isinstance(value, ModuleType):
        return value.__name__ in ("random", "numpy.random")
    owner = type(getattr(value, "__self__", value))
    return owner is random.Random or owner.__module__.startswith("numpy.random")


def digest_code(code: CodeType, digest: Any) -> list[str]:
    """Feed what `code` does, but not where it is written, to `digest`; return the names it uses."""
    names = list(code.co_names)
    digest.update(code.co_code + repr((names, code.co_argcount)).encode())
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names += digest_code(constant, digest)
        else:
            digest.update(_describe(constant))
    return names


def _describe(value: Any) -> bytes:
    if isinstance(value, np.ndarray):
        return repr((value.dtype, value.shape)).encode() + value.tobytes()
    if isinstance(value, tuple):
        return b"(%b)" % b",".join(map(_describe, value))
    if isinstance(value, EnumType):
        return repr(value.__members__).encode()
    if isinstance(value, frozenset):
        return b"{%b}" % b",".join(sorted(map(_describe, value)))
    return str(getattr(value, "__name__", None) or repr(value)).encode()
