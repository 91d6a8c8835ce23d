"""numba's cache of machine code, made quick to read and harmless where it cannot be written."""

from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from metaheur.kernels.linking import Function


class _Cache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first load all that it needs to compile, which doubles a process's start.
        rtsys.initialize(context)
        with suppress(OSError):
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, result)


def keep_on_disk(compiled: Any, function: Function) -> None:
    """What `cache=True` does for `compiled`, numba's wrapper of `function`."""
    with suppress(RuntimeError):  # there is no folder to write to
        compiled._cache = _Cache(function)
