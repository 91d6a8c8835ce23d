"""Finished runs in an SQLite file, so that a comparison that is killed loses next to nothing."""

import contextlib
import json
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from metaheur import __version__
from metaheur.checkpoint.fingerprint import fingerprint
from metaheur.checkpoint.identity import changed
from metaheur.comparison.entries import Method, NamedProblem
from metaheur.comparison.plan import Job, Plan, Record
from metaheur.comparison.records import Records
from metaheur.errors import UsageError
from metaheur.spaces import make_space

NAME = "runs.sqlite"
VERSION = 1
APPLICATION = 0x4D484331  # marks the file as ours
COMMIT_SECONDS = 0.25  # the most finished work that a kill can lose
SHARED = "the comparison"  # the subject whose facts bear on every run
SCHEMA = f"""
    BEGIN;
    PRAGMA application_id = {APPLICATION};
    PRAGMA user_version = {VERSION};
    CREATE TABLE subjects (name TEXT PRIMARY KEY, facts TEXT);
    CREATE TABLE runs (
        block TEXT, problem TEXT, method TEXT, run INTEGER, score REAL, error REAL,
        instance INTEGER, nfev INTEGER, seconds REAL, curve BLOB,
        PRIMARY KEY (block, problem, method, run)
    );
    COMMIT;
"""


class Store:
    """A stored run is used again only if all that it depends on is the same.

    More runs, methods and problems may be added. The facts of each are stored with its first run,
    so a mistake that stopped it from ever running can be put right.
    """

    def __init__(self, folder: Path, plan: Plan) -> None:
        self.path, self.facts = folder / NAME, _facts(plan)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self.db = sqlite3.connect(self.path, timeout=1)
        except (OSError, sqlite3.Error) as error:
            raise UsageError(f"cannot write to the folder {folder}: {error}") from None
        self.due = time.monotonic() + COMMIT_SECONDS

    def load(self, records: Records) -> None:
        """Add to `records` the stored runs that it wants."""
        with self._using():
            self._open()
            subjects = self.db.execute("SELECT * FROM subjects")
            stored = {name: json.loads(facts) for name, facts in subjects}
            version = stored.get(SHARED, {}).pop("metaheur", __version__)
            for name, facts in stored.items():
                self._check(name, facts, self.facts.pop(name, {}))
            for row in self.db.execute("SELECT * FROM runs"):
                if records.wants(job := Job._make(row[:4])):
                    records.add(job, Record._make([*row[4:-1], np.frombuffer(row[-1], "<f8")]))
        if not records.complete():  # any version may read runs, but not add to them
            self._check(SHARED, {"metaheur": version}, {"metaheur": __version__})

    def add(self, job: Job, record: Record) -> None:
        row = (*job, *record[:-1], record.curve.astype("<f8").tobytes())
        with self._using():
            for name in SHARED, f"method {job.method}", _subject(job.block, job.problem):
                if name in self.facts:
                    facts = json.dumps(self.facts.pop(name))
                    self.db.execute("INSERT INTO subjects VALUES (?, ?)", (name, facts))
            self.db.execute(f"INSERT INTO runs VALUES ({', '.join('?' * len(row))})", row)
            # Not by the clock alone: on several processes, long runs can end together.
            self.due -= record.seconds
            if time.monotonic() > self.due:
                self.db.commit()
                self.due = time.monotonic() + COMMIT_SECONDS

    def close(self) -> None:
        with self._using(), contextlib.closing(self.db):
            self.db.commit()

    @contextlib.contextmanager
    def _using(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name = error.sqlite_errorname
            if name == "SQLITE_BUSY":
                raise self._refusal("is in use by another comparison") from None
            if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                raise UsageError(
                    f"cannot write {self.path} ({error}); it keeps the earlier runs, so make room "
                    "and repeat the comparison"
                ) from None
            raise self._refusal(f"cannot be used ({error})") from None

    def _open(self) -> None:
        self.db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        if not self.db.execute("SELECT * FROM sqlite_master").fetchall():
            self.db.executescript(SCHEMA)
        if self.db.execute("PRAGMA application_id").fetchone() != (APPLICATION,):
            raise self._refusal("is not a store of a comparison")
        (version,) = self.db.execute("PRAGMA user_version").fetchone()
        if version != VERSION:
            raise self._refusal(f"has format {version}, and this metaheur reads format {VERSION}")

    def _check(self, name: str, saved: dict[str, str], now: dict[str, str]) -> None:
        for key in changed(saved, now):
            if key.startswith("its "):
                raise self._refusal(f"holds runs of {name} from before a change to {key}")
            raise self._refusal(f"holds runs of {name} with {key}={saved[key]}, not {now[key]}")

    def _refusal(self, cause: str) -> UsageError:
        return UsageError(f"{self.path} {cause}; choose another folder, or delete it to start anew")


def _subject(block: str, problem: str) -> str:
    return f"problem {problem}" if block == "main" else f"the audit's {block} {problem}"


def _facts(plan: Plan) -> dict[str, dict[str, str]]:
    """What the runs depend on, as text. A key that begins with "its" has a digest."""
    shared = {"max_evals": plan.blocks["main"].max_evals, "seed": plan.seed}
    facts = {SHARED: _texts(shared | {"metaheur": __version__})}
    facts |= {f"method {label}": _method_facts(method) for label, method in plan.methods.items()}
    for name, block in plan.blocks.items():
        for label, problem in block.problems.items():
            facts[_subject(name, label)] = _problem_facts(problem)
    return facts


def _method_facts(method: Method) -> dict[str, str]:
    kind = method.kind
    facts = _texts({"class": kind.__name__, "population": method.population})
    facts |= fingerprint({"its options": method.options})
    if not kind.__module__.startswith("metaheur.optimizers."):  # the version stands for those
        facts |= fingerprint({"its code": kind})
    return facts


def _problem_facts(problem: Any) -> dict[str, str]:
    fun, space, optimum = problem.build(0)
    space = make_space(space, np.dtype(float))
    facts: dict[str, Any] = {"name": getattr(problem, "name", None), "dim": space.dim}
    if isinstance(problem, NamedProblem):
        rotate = bool(problem.settings.get("rotate"))
        return _texts(facts | {"instance": problem.instance, "rotate": rotate})
    constraints = getattr(fun, "constraints", ())
    parts = {"its space": space.describe(), "its objective": fun, "its constraints": constraints}
    return _texts(facts | {"optimum": optimum}) | fingerprint(parts)


def _texts(values: dict[str, Any]) -> dict[str, str]:
    return {name: str(value) for name, value in values.items()}
