"""Turn plain functions into CPU kernels, cached on disk."""

import ctypes
import gc
import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numba
from numba.core.ccallback import CFunc
from numba.core.compiler import Compiler
from numba.core.errors import NumbaError
from numba.extending import register_jitable

from metaheur.errors import UsageError
from metaheur.kernels import lowering, team
from metaheur.kernels.caching import keep_on_disk
from metaheur.kernels.linking import Function, Linker
from metaheur.kernels.mistakes import explain
from metaheur.kernels.state import Layout

OPTIONS: dict[str, Any] = {
    "pipeline_class": lowering.Compiler,
    "error_model": "numpy",  # 1 / 0 is inf, without a branch
    "fastmath": {"contract"},  # never the flags that assume there is no NaN or infinity
    "_nrt": False,  # kernels allocate nothing, so they need no reference counts
}
_PROTOTYPE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, *[ctypes.c_int64] * 3)
_helpers: dict[str, FunctionType] = {}


class Kernel:
    """Machine code for `function(s, step, start, stop) -> int`. Calls release the GIL."""

    def __init__(self, function: Function, layout: Layout, cached: bool, **options: Any) -> None:
        signature = (lowering.StateType(layout), *[numba.int64] * 3), numba.int64
        pipeline = options.pop("pipeline_class", Compiler)
        self._compiled = CFunc(function, signature, {}, options, pipeline)
        if cached:
            keep_on_disk(self._compiled, function)
        collecting = gc.isenabled()
        gc.disable()  # scanning the compiler's many objects would add a tenth to its time
        try:
            self._compiled.compile()
        except NumbaError as error:
            raise explain(error, layout) from error
        finally:
            if collecting:
                gc.enable()
        self.address = cast(int, self._compiled.address)
        self.run = _PROTOTYPE(self.address)


def compile_kernel(
    function: Function, layout: Layout, substitutes: Mapping[Any, Any] | None = None
) -> Kernel:
    """Compile `function` and its helpers for states of `layout`, or load them from disk."""
    linked = _link(function, substitutes or {})
    # numba names a cache file after the function, so no two kernels ever share one.
    linked.__qualname__ += lowering.StateType(layout).name
    return Kernel(linked, layout, cached=True, **OPTIONS)


@cache
def compile_function(function: Function) -> Function:
    """Likewise for a function of arrays and numbers, which Python calls. It allocates nothing."""
    linked = _link(function, {})
    compiled = numba.njit(linked, no_cfunc_wrapper=True, **OPTIONS)  # type: ignore[call-overload]
    keep_on_disk(compiled, linked)
    return compiled


def _link(function: Function, substitutes: Mapping[Any, Any]) -> FunctionType:
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        raise UsageError("metaheur's kernels must be compiled; unset NUMBA_DISABLE_JIT")
    substitutes = {team.coordinates: lowering.coordinates, **substitutes}
    return Linker(_helper, substitutes, _version()).link(function)


def _helper(function: FunctionType) -> FunctionType:
    if function.__qualname__ not in _helpers:
        jitable = register_jitable(forceinline=True, no_cfunc_wrapper=True, **OPTIONS)
        _helpers[function.__qualname__] = jitable(function)
    return _helpers[function.__qualname__]


@cache
def _version() -> str:
    """Changes with the way in which kernels are compiled."""
    sources = [Path(file).read_bytes() for file in (__file__, lowering.__file__)]
    return hashlib.sha256(b"".join(sources)).hexdigest()
