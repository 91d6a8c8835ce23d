"""Worker processes on this machine."""

import os
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from loky import cpu_count

from metaheur import checks
from metaheur.evaluation import Objective
from metaheur.workers.batch import Outcome, WorkerDied, pack, pack_batch
from metaheur.workers.process import Process

MOST_WORKERS = 1024
EXIT_SECONDS = 0.4  # that idle processes get to end by themselves
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "LOKY_MAX_CPU_COUNT",  # for scikit-learn's n_jobs=-1
)


class Crew:
    """A process for each thread that calls `score`, replaced when it dies."""

    def __init__(
        self, objective: bytes, vectorized: bool, timeout: float | None, env: dict[str, str]
    ) -> None:
        self.objective, self.vectorized = objective, vectorized
        self.timeout, self.env = timeout, env
        self.idle: list[Process] = []
        self.busy: set[Process] = set()
        self.lock = threading.Lock()
        self.closed = False

    def score(self, batch: bytes) -> Outcome:
        for _ in range(3):  # a process that died while it was idle is no candidate's fault
            process = self._take()
            try:
                if not process.loaded:
                    process.load(self.objective)
                outcome = process.score(batch, self.timeout)
            finally:
                self._give_back(process)
            if outcome.scores or outcome.error is not None:
                outcome.certain = not self.vectorized
                return outcome
        raise WorkerDied("workers keep dying before they begin an evaluation")

    def close(self) -> None:
        with self.lock:
            self.closed = True
            idle, busy, self.idle = self.idle, list(self.busy), []
        for process in idle:
            process.dismiss()
        end = time.monotonic() + EXIT_SECONDS
        for process in busy:
            process.kill()
        for process in idle:
            process.kill(patience=max(0.0, end - time.monotonic()))

    def _take(self) -> Process:
        with self.lock:
            if self.closed:
                raise WorkerDied("the run has ended")
            process = self.idle.pop() if self.idle else Process(self.env)
            self.busy.add(process)
            return process

    def _give_back(self, process: Process) -> None:
        with self.lock:
            self.busy.remove(process)
            if process.loaded and process.alive() and not self.closed:
                return self.idle.append(process)
        process.kill()


class OnProcesses:
    """`Workers`: `count` processes, or one for each core if it is -1."""

    def __init__(self, objective: Objective, count: Any, timeout: float | None) -> None:
        cores = cpu_count()
        self.count = cores if count == -1 else checks.whole("workers", count, 1, MOST_WORKERS)
        # Libraries start a thread for each core. Here they get a share, unless the user has chosen.
        share = str(max(1, cores // self.count))
        share = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0] or share
        env = {name: os.environ.get(name, share) for name in THREAD_VARIABLES}
        self.crew = Crew(pack(objective), objective.vectorized, timeout, env)
        self.threads = ThreadPoolExecutor(self.count, "metaheur-worker")

    def width(self) -> int:
        return self.count

    def submit(self, candidates: Any, fidelity: tuple[Any, ...]) -> Future[Outcome]:
        return self.threads.submit(self.crew.score, pack_batch(candidates, fidelity))

    def outcome(self, future: Future[Outcome]) -> Outcome:
        return future.result()

    def close(self, futures: list[Any]) -> None:
        self.threads.shutdown(wait=False, cancel_futures=True)
        self.crew.close()
        self.threads.shutdown()
