"""The file: a line that names the format, a checksum, a line of JSON, and the arrays' bytes."""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any

from metaheur import files
from metaheur.errors import UsageError
from metaheur.memory import check_fits

FORMAT = 1
FIRST_LINE = b"metaheur checkpoint, format %d\n"


def as_path(path: Any) -> Path:
    """Absolute, since an objective may change directory, and with links followed."""
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise UsageError(f"checkpoint must be the path of a file, not {path!r}")
    return Path(path).expanduser().resolve()


def write(path: Path, header: dict[str, Any], *data: Any) -> None:
    """Replace the file in one step, and only with one that is whole and on the disk."""
    text = json.dumps(header, separators=(",", ":")).encode() + b"\n"
    files.write(path, FIRST_LINE % FORMAT, _checksum(text, *data), text, *data)


def read(path: Path) -> tuple[dict[str, Any], bytes] | None:
    """What `write` was given, or None if there is no such file."""
    if not os.path.exists(path):
        return None
    if not path.is_file():
        raise UsageError(f"checkpoint must be the path of a file, which {path} is not")
    try:
        with path.open("rb") as stream:
            _check_format(path, stream.readline(64))
            size = path.stat().st_size
            check_fits(f"resuming from {path}", 2 * size, "a machine with more")
            # Given a size, `read` makes no second copy.
            checksum, text, data = stream.readline(), stream.readline(), stream.read(size)
    except OSError as error:
        raise UsageError(f"cannot read the checkpoint {path}: {error.strerror}") from None
    except MemoryError:
        raise too_large(path) from None
    if checksum != _checksum(text, data):
        raise UsageError(
            f"the checkpoint {path} is damaged; put a copy in its place, or delete it to start anew"
        )
    return json.loads(text), data


def too_large(path: Path) -> UsageError:
    return UsageError(
        f"there is too little memory for the checkpoint {path}; resuming needs twice the file's "
        "size beside the run's own"
    )


def _check_format(path: Path, line: bytes) -> None:
    found = re.fullmatch(FIRST_LINE.replace(b"%d", rb"(\d+)"), line)
    if not found:
        what = "not a checkpoint, or is damaged" if line else "empty, and so no checkpoint"
        raise UsageError(f"{path} is {what}; give another path, or delete the file")
    if int(found[1]) != FORMAT:
        raise UsageError(
            f"the checkpoint {path} has format {int(found[1])}, and this version of metaheur "
            f"reads format {FORMAT}; upgrade metaheur"
        )


def _checksum(*parts: Any) -> bytes:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest().encode() + b"\n"
