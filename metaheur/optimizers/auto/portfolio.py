"""Runs other methods in turns, called legs, and keeps one set of books for them all."""

import ctypes
import dataclasses
import math
from typing import Any

import numpy as np

from metaheur.kernels.generation import RUNNING
from metaheur.optimizer import Optimizer
from metaheur.task import UNLIMITED

MOST_IDLE = 10


class Portfolio(Optimizer):
    """Subclasses `enlist` members in `start`, and choose among them in `next_leg`.

    A leg lasts until its member pauses, has used its allowance or finds only repeats. All happen
    at the end of a generation, so the run is the same however its generations are chunked.
    """

    def start(self) -> None:
        self.members: dict[str, Optimizer] = {}
        self.turn = ""  # the member whose leg it is; nobody's during the uniform start
        self.idle = 0  # its generations in a row that held only repeats

    def next_leg(self) -> None:
        """Call `begin_leg`."""
        raise NotImplementedError

    def enlist(self, name: str, kind: type[Optimizer], **changes: Any) -> None:
        fresh: dict[str, Any] = dict.fromkeys(["population", "x0", "target", "patience"])
        fresh |= {"options": {}, "seed": int(self.rng.integers(2**62))}
        member = self.members[name] = kind(dataclasses.replace(self.task, **fresh | changes))
        member.s.parent = ctypes.addressof(self.s)
        member.s.generation = 1  # no uniform start, unless it begins afresh
        member.s.timed = False

    def begin_leg(self, name: str, allowance: float = math.inf) -> Any:
        """The member counts its evaluations and its best point from here."""
        self.turn, s = name, self.members[name].s
        s.evals, s.max_evals = 0, max(1, int(min(allowance, UNLIMITED)))
        s.best_score = s.best_violation = math.inf
        s.stop, s.pause, s.recorded = RUNNING, False, 0
        return self.members[name]

    def begin_afresh(self, name: str, allowance: float) -> None:
        """Begin a leg of a rule from a new uniform population."""
        member = self.begin_leg(name, allowance)
        member.s.assign(member.fields())
        member.s.population = member.s.batch = member.population
        member.s.generation, member.s.seed = 0, int(self.rng.integers(2**62))
        member.start()

    @property
    def budget(self) -> float:
        """With only a time limit, as many evaluations as the pace so far would give."""
        s = self.s
        return s.max_evals if not s.timed else s.evals / s.tau if s.tau else math.inf

    @property
    def compiled(self) -> bool:  # type: ignore[override]
        return bool(self.turn) and self.members[self.turn].compiled

    def ask(self) -> np.ndarray:
        self.make_room(1)
        return self.members[self.turn].ask() if self.turn else super().ask()

    def pending(self) -> np.ndarray:
        return self.members[self.turn].pending() if self.turn else super().pending()

    def tell(self, scores: Any, violations: Any, spent: int) -> None:
        if self.turn:
            self.members[self.turn].tell(scores, violations, spent)
        else:
            super().tell(scores, violations, spent)
        self.idle = 0 if spent else self.idle + 1
        self._steer()

    def attach(self, objective: Any, strict: bool) -> None:
        for member in self.members.values():
            member.attach(objective, strict)

    def advance(self, generations: int) -> np.ndarray | None:
        self.make_room(generations)
        raised = self.members[self.turn].advance(generations)
        self._steer()
        return raised

    def close(self) -> None:
        super().close()
        for member in self.members.values():
            member.close()

    def _steer(self) -> None:
        member = self.members.get(self.turn)
        over = member is None or member.s.stop or member.s.pause or self.idle == MOST_IDLE
        if over and self.s.stop == RUNNING:
            self.idle = 0
            self.next_leg()
