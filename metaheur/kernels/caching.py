"""numba's cache of machine code, made quick to read and harmless where it cannot be written."""

import hashlib
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from metaheur import files
from metaheur.kernels.linking import Function


class _Cache(FunctionCache):
    """A file for each signature and processor, which begins with a checksum.

    numba's own numbers its files in an index. Two processes can take the same number for different
    code, and that or a damaged file fails every later start.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first load all that it needs to compile, which doubles a process's start.
        rtsys.initialize(context)
        with suppress(OSError):
            checksum, _, data = self._path(signature, context).read_bytes().partition(b"\n")
            if checksum == self._checksum(data):
                return self._impl.rebuild(context, pickle.loads(data))

    def save_overload(self, signature: Any, result: Any) -> None:
        if self._impl.check_cachable(result):
            path = self._path(signature, result.target_context)
            data = dumps(self._impl.reduce(result))
            with suppress(OSError):
                self._impl.locator.ensure_cache_path()
                files.write(path, self._checksum(data), b"\n", data)

    def _path(self, signature: Any, context: Any) -> Path:
        key = hashlib.sha256(repr(self._index_key(signature, context.codegen())).encode())
        return Path(self.cache_path, f"{self._impl.filename_base}.{key.hexdigest()[:16]}.nbc")

    def _checksum(self, data: bytes) -> bytes:
        """Also fails what another version of numba or of the source file has made."""
        versions = repr((numba.__version__, self._cache_file._source_stamp)).encode()
        return hashlib.sha256(versions + data).hexdigest().encode()


def keep_on_disk(compiled: Any, function: Function) -> None:
    """What `cache=True` does for `compiled`, numba's wrapper of `function`."""
    with suppress(RuntimeError):  # there is no folder to write to
        compiled._cache = _Cache(function)
