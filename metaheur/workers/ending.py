"""End a worker together with whatever it has started, such as a simulator.

No process may see its child die: it would start the next one, or score a half-finished output.
"""

import contextlib
import os
import signal
import sys
from typing import NoReturn

import psutil

KILL = getattr(signal, "SIGKILL", signal.SIGTERM)  # on Windows, the latter cannot be caught


def kill_with_children(pid: int) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        worker = psutil.Process(pid)
        worker.suspend()
        _kill([worker, *_freeze_children(worker)])


def exit_with_children() -> NoReturn:
    """For a thread beside the one that evaluates."""
    try:
        children = _freeze_children(psutil.Process())
        sys.setswitchinterval(60)  # this thread now keeps the GIL, so the objective cannot go on
        _kill(children)
    finally:
        os._exit(1)


def _freeze_children(parent: psutil.Process) -> list[psutil.Process]:
    """All its descendants, parents first. One may start another before it is suspended."""
    frozen: list[psutil.Process] = []
    while new := [child for child in parent.children(recursive=True) if child not in frozen]:
        for process in new:
            with contextlib.suppress(psutil.Error):
                process.suspend()
        frozen += new
    return frozen


def _kill(processes: list[psutil.Process]) -> None:
    """psutil's own `kill` reads a file, and so would let go of the GIL."""
    for process in processes:
        with contextlib.suppress(OSError):
            os.kill(process.pid, KILL)
