"""One worker process, which can crash or be killed without harm to any other evaluation."""

import contextlib
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from multiprocessing.reduction import ForkingPickler
from typing import Any

from loky.backend import get_context

from metaheur.errors import UsageError
from metaheur.workers.batch import MOST_BATCH, Outcome, WorkerDied, score, unpack, unpack_batch
from metaheur.workers.ending import exit_with_children, kill_with_children

POLL_SECONDS = 0.1
# The board is shared memory on which the process shows how far it is, so that neither a crash nor
# a hang loses the batch's other scores. After these two come a score and a violation for each.
DONE, BEGAN = 0, 1

_starting = threading.Lock()


class Process:
    """Holds one objective. `load` and `score` block, and are for one thread at a time."""

    def __init__(self, env: dict[str, str]) -> None:
        context = get_context("loky")
        self.board = context.RawArray("d", 2 + 2 * MOST_BATCH)
        self.pipe, pipe = context.Pipe()
        lifeline, self.lifeline = context.Pipe(duplex=False)
        arguments = pipe, lifeline, _Inherited(self.board), sys.stdout is sys.stderr
        self.process = context.Process(target=_serve, args=arguments, env=env)
        self.killing = threading.Lock()
        self.loaded = False
        with _starting:
            # A daemon, such as a Dask worker, may not have children lest they outlive it.
            # The lifeline sees to that.
            parent = multiprocessing.current_process()
            daemon, parent.daemon = parent.daemon, False
            try:
                self.process.start()
            finally:
                parent.daemon = daemon
        pipe.close()
        lifeline.close()

    def load(self, objective: bytes) -> None:
        """This is apart from `score`, since starting and importing are no evaluation's fault."""
        try:
            self.pipe.send_bytes(objective)
            problem = self.pipe.recv()
        except (EOFError, OSError):
            raise WorkerDied(f"a worker {self._fate()} while it loaded the objective") from None
        if problem:
            raise UsageError(problem)
        self.loaded = True

    def score(self, batch: bytes, timeout: float | None) -> Outcome:
        board = self.board
        board[DONE] = -1
        with contextlib.suppress(EOFError, OSError):
            self.pipe.send_bytes(batch)
            while not self.pipe.poll(min(POLL_SECONDS, (timeout or 1) / 4)):
                done = board[DONE]
                if timeout and done >= 0 and time.monotonic() - board[BEGAN] > timeout:
                    self.kill()
                    late = TimeoutError(
                        f"an evaluation took longer than eval_timeout={timeout:g} s"
                    )
                    return self._salvage(late if board[DONE] == done else None)
                if not self.alive():  # a child of its own may be keeping the pipe open
                    break
            else:
                return self.pipe.recv()
        died = WorkerDied(
            f'a worker {self._fate()} during an evaluation; with on_error="skip" the run goes on'
        )
        return self._salvage(died if board[DONE] >= 0 else None)

    def alive(self) -> bool:
        with self.killing:
            return self.process.is_alive()

    def dismiss(self) -> None:
        """Let an idle process end in its own way, which flushes the files it has open."""
        with contextlib.suppress(OSError):
            self.pipe.send_bytes(b"")

    def kill(self, patience: float = 0.0) -> None:
        """With whatever it has started, such as a simulator."""
        with self.killing:
            self.process.join(patience)
            if self.process.is_alive():
                kill_with_children(self.process.pid)
                self.process.join()

    def _salvage(self, error: Exception | None) -> Outcome:
        pairs = self.board[2 : 2 + 2 * max(0, int(self.board[DONE]))]
        return Outcome(pairs[::2], pairs[1::2], error=error, lost=error is not None)

    def _fate(self) -> str:
        self.kill(patience=1.0)
        code = self.process.exitcode or 0
        if code >= 0:
            return f"exited with status {code}"
        hint = ", perhaps for want of memory," if code == -9 else ""
        return f"died of signal {-code} ({signal.strsignal(-code)}){hint}"


class _Inherited:
    """Shared memory for a new process. Only the standard library's pickler can pass it on."""

    def __init__(self, memory: Any) -> None:
        self.memory = memory

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (bytes(ForkingPickler.dumps(self.memory)),)


def _serve(pipe: Any, lifeline: Any, board: Any, redirected: bool) -> None:
    """The worker's whole life."""
    if redirected:  # as by the command line, which keeps what objectives print out of its result
        os.dup2(2, 1)
    # Ctrl-C reaches every process of a terminal, and is the parent's to act on.
    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()

    def show(outcome: Outcome) -> None:
        if done := len(outcome.scores):
            board[2 * done], board[2 * done + 1] = outcome.scores[-1], outcome.violations[-1]
        board[BEGAN] = time.monotonic()
        board[DONE] = done

    with contextlib.suppress(EOFError, ConnectionError):
        try:
            objective = unpack(pipe.recv_bytes())
        except UsageError as error:
            return pipe.send(str(error))
        pipe.send(None)
        while batch := pipe.recv_bytes():
            try:
                outcome = score(objective, *unpack_batch(batch), show)
            except UsageError as error:
                outcome = Outcome(error=error)
            if isinstance(outcome.error, SystemExit):
                raise outcome.error
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            pipe.send_bytes(pickle.dumps(outcome))


def _end_with_parent(lifeline: Any) -> None:
    """Nothing is ever sent on it: it closes when the parent ends, even by `kill -9`."""
    with contextlib.suppress(EOFError, OSError):
        lifeline.recv_bytes()
    exit_with_children()
