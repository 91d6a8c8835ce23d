"""Make the runs, in this process or in several.

A compiled run takes about a millisecond and a new process about a second, so by default processes
start only once the runs so far show that they will pay.
"""

import math
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, wait
from functools import cache
from typing import Any

import loky
import psutil

from metaheur.comparison.entries import NamedProblem
from metaheur.comparison.plan import Job, Plan, Record
from metaheur.errors import UsageError
from metaheur.workers.batch import pack, unpack
from metaheur.workers.ending import exit_with_children
from metaheur.workers.processes import THREAD_VARIABLES

TRIAL_SECONDS = 0.3  # of runs in this process, from which the rest is estimated
WORTH_SECONDS = 5.0  # the least work left for which processes are started
BATCH_SECONDS = 0.1  # short runs travel together

Keep = Callable[[Job, Record], None]


def run_jobs(plan: Plan, jobs: list[Job], workers: int | None, keep: Keep) -> None:
    """Hand each run to `keep` as it ends."""
    left = deque(jobs)
    if workers is not None and workers > 1 and left:
        return _on_processes(pack(plan, "a problem or a method", "1"), left, workers, keep)

    # A user's objective may not be safe to run twice at once, so only they can ask for that.
    problems = plan.blocks["main"].problems.values()
    free = workers is None and all(isinstance(problem, NamedProblem) for problem in problems)
    seconds = 0.0
    while left:
        job = left.popleft()
        keep(job, record := plan.run(job))
        seconds += record.seconds
        to_come = seconds / (len(jobs) - len(left)) * len(left)
        if free and seconds > TRIAL_SECONDS and to_come > WORTH_SECONDS:
            free = False
            if loky.cpu_count() > 1 and (packed := _pack_if_possible(plan)):
                _on_processes(packed, left, loky.cpu_count(), keep)


def _pack_if_possible(plan: Plan) -> bytes:
    try:
        return pack(plan)
    except UsageError:
        return b""


def _on_processes(packed: bytes, left: deque[Job], workers: int, keep: Keep) -> None:
    workers = min(workers, len(left))
    pool = loky.ProcessPoolExecutor(
        workers,
        initializer=_start_worker,
        initargs=(packed, os.getpid()),
        env=dict.fromkeys(THREAD_VARIABLES, "1"),
    )
    under_way: dict[Any, list[Job]] = {}
    seconds = math.inf  # of one of the latest runs
    try:
        while left or under_way:
            while left and len(under_way) < 2 * workers:
                batch = _take(left, workers, seconds)
                under_way[pool.submit(_run_batch, batch)] = batch
            for future in wait(under_way, return_when=FIRST_COMPLETED).done:
                batch, records = under_way.pop(future), future.result()
                for job, record in zip(batch, records, strict=False):
                    keep(job, record)
                left.extendleft(reversed(batch[len(records) :]))
                seconds = sum(record.seconds for record in records) / len(records)
    except loky.BrokenProcessPool as error:
        raise UsageError(
            "a worker process died, for lack of memory or by a crash in a problem or a method; "
            "to see which, run again with one worker"
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _take(left: deque[Job], workers: int, seconds: float) -> list[Job]:
    """About what a worker will finish. Near the end, few enough to keep all busy."""
    more = min(100, len(left) // (8 * workers), int(BATCH_SECONDS / (seconds + 1e-9)))
    return [left.popleft() for _ in range(1 + more)]


_packed_plan = b""  # in a worker


def _start_worker(packed: bytes, parent: int) -> None:
    global _packed_plan
    _packed_plan = packed
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()


def _exit_after(parent: int) -> None:
    """A parent that is killed cannot end its workers."""
    try:
        process = psutil.Process(parent)
        while process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        exit_with_children()


@cache
def _plan() -> Plan:
    return unpack(_packed_plan, "a problem or a method")


def _run_batch(jobs: list[Job]) -> list[Record]:
    """The first few of them: a finished run must not wait long to be stored."""
    plan, records, began = _plan(), [], time.monotonic()
    for job in jobs:
        records.append(plan.run(job, threads=1))
        if time.monotonic() - began > BATCH_SECONDS:
            break
    return records
