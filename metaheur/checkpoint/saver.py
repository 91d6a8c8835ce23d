"""When a run is saved, and whether a file may be resumed."""

import sys
import time
import warnings
from collections import Counter
from typing import Any

import metaheur
from metaheur import files
from metaheur.checkpoint import file, identity, restoring, storing
from metaheur.errors import UsageError
from metaheur.evaluation import REPORT_SECONDS, Objective, summary
from metaheur.search import Search

INTERVAL = 1.0  # seconds between saves of cheap evaluations
COSTLY_SECONDS = REPORT_SECONDS  # an evaluation that takes this long is saved as soon as it ends
COSTLY_SHARE, CHEAP_SHARE = 0.1, 0.03  # of a run's time, the most that saving takes
REVIEW_SHARE = 0.01  # and the most that fingerprinting again does
BRIEF_SECONDS = 0.2  # a review no longer than this does not hold up Ctrl-C


class Checkpoint:
    """Keeps the file at `path` up to date with `search`. Call `resume` first."""

    def __init__(self, path: Any, search: Search, objective: Objective) -> None:
        self.path, self.search, self.objective = file.as_path(path), search, objective
        self.settings = identity.settings(search)
        started = time.monotonic()
        self.parts = identity.fingerprints(search, objective)
        self.review_seconds, self.review_due = time.monotonic() - started, 0.0
        self.built = Counter(storing.store(search)[2])
        self.due = self.saving_seconds = 0.0
        self.failing = False

    def resume(self) -> None:
        """Go on from the file if there is one. Either way, find out now whether saving works."""
        if stored := file.read(self.path):
            self._restore(*stored)
        self.started = time.monotonic()
        self.first = self.saved = self.search.evaluations
        self.finished = self.search.reason != "running"  # then the file is only read
        if not self.finished:
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                files.remove_drafts(self.path)
                self._write()
            except OSError as error:
                raise UsageError(f"cannot write the checkpoint {self.path}: {error}") from None

    def save_if_due(self) -> None:
        if time.monotonic() >= self.due and self.search.evaluations != self.saved:
            self._save(review=time.monotonic() >= self.review_due)

    def save(self) -> None:
        """Save now: the run is ending."""
        if not self.finished:
            self._save(review=not self.review_due or self.review_seconds < BRIEF_SECONDS)

    def _restore(self, header: dict[str, Any], data: bytes) -> None:
        if why := identity.mismatch(header, self.settings, self.parts):
            raise UsageError(f"the checkpoint {self.path} {why}")
        if not header["evaluations"]:
            return
        search, logged = self.search, self.search.log.kept
        try:
            restoring.load(search, header["state"], data)
        except MemoryError:
            raise file.too_large(self.path) from None
        except (ValueError, LookupError, TypeError) as error:
            raise UsageError(
                f"the checkpoint {self.path}, made by metaheur {header['metaheur']}, does not fit "
                f"the method as it is now ({error}); resume it with the code that made it"
            ) from None
        if not logged:  # this call takes a route that keeps no trials
            search.log.drop()
        for name, saved in header["fingerprints"].items():  # what is known to vary stays left out
            if saved:
                self.parts[name] = {k: v for k, v in self.parts[name].items() if k in saved}
        # The callback and the time limit are this call's, and may let the run go further.
        if search.reason == "callback" or (
            search.reason == "max_time" and not search.out_of_time()
        ):
            search.reason = "running"
        doing = "Resuming" if search.reason == "running" else "Returning the finished run"
        print(
            f"{doing} from {self.path}, after {header['evaluations']:,} evaluations.",
            file=sys.stderr,
        )

    def _save(self, review: bool) -> None:
        if review:
            self._review()
        began = time.monotonic()
        try:
            self._write()
            self.failing = False
        except (OSError, MemoryError) as error:  # the run is worth more than its copy
            if not self.failing:
                warnings.warn(
                    f"cannot write the checkpoint {self.path} ({summary(error)}). The last good "
                    "one is kept, and the run goes on.",
                    RuntimeWarning,
                    stacklevel=2,
                )
            self.failing = True
        now, self.saved = time.monotonic(), self.search.evaluations
        self.saving_seconds += now - began
        if now - self.started - self.saving_seconds >= COSTLY_SECONDS * (self.saved - self.first):
            self.due = self.started + self.saving_seconds / COSTLY_SHARE
        else:
            self.due = now + max(INTERVAL, (now - began) / CHEAP_SHARE)

    def _review(self) -> None:
        """Whatever has changed during the run is a counter, a log or a cache: leave it out."""
        began = time.monotonic()
        for name, now in identity.fingerprints(self.search, self.objective).items():
            for part in identity.changed(self.parts[name], now):
                del self.parts[name][part]
        self.review_seconds = time.monotonic() - began
        self.review_due = began + self.review_seconds / REVIEW_SHARE

    def _write(self) -> None:
        tree, chunks, built = storing.store(self.search)
        for label in Counter(built) - self.built:
            raise UsageError(
                f"a checkpoint cannot store {label}, which was made during the run; "
                "make the members of a portfolio in its `start`"
            )
        header = {
            "metaheur": metaheur.__version__,
            "python": identity.PYTHON,
            "evaluations": self.search.evaluations,
            "settings": self.settings,
            "fingerprints": self.parts,
            "state": tree,
        }
        file.write(self.path, header, *chunks)


def stored_seed(path: Any) -> int | None:
    """The seed of the run saved at `path`, if there is one."""
    stored = file.read(file.as_path(path))
    return int(stored[0]["settings"]["seed"]) if stored else None


def accept_edits(path: Any) -> None:
    """Vouch that the objective and the constraints still give the scores that `path` holds.

    The next run that opens the file resumes it, whatever was edited. Without a file, does nothing.
    """
    path = file.as_path(path)
    if stored := file.read(path):
        header, data = stored
        header["fingerprints"]["objective"] = {}
        file.write(path, header, data)
