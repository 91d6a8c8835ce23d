"""The base classes of methods: `Optimizer`, on NumPy arrays, and `Rule`, which is compiled."""

import inspect
import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from metaheur import checks
from metaheur.errors import UsageError
from metaheur.kernels import IF_BETTER, State, hooks
from metaheur.kernels.cpu import CpuDriver
from metaheur.kernels.formula import Formula, Jitted
from metaheur.kernels.generation import RUNNING, common_fields
from metaheur.kernels.linking import Function
from metaheur.kernels.state import aligned_zeros, make_state
from metaheur.memory import check_fits
from metaheur.options import as_options, resolve
from metaheur.task import UNLIMITED, Task

RESERVED = ("dim", "driver", "population", "s", "space", "task")


class Optimizer:
    """A method on NumPy arrays. Subclasses write `propose`, and usually `start` and `learn`.

    The base class draws the first generation, clips to the bounds, ranks failures last, and keeps
    the budget and the best point. A checkpoint stores the attributes that a subclass sets.
    """

    name: ClassVar[str] = ""  # the class's own, unless `register` gives another
    options: ClassVar[Mapping[str, Any]] = {}  # a default or an `Option` for each setting
    devices: ClassVar[tuple[str, ...]] = ("cpu",)
    least_population: ClassVar[int] = 1
    compiled = False  # whether `advance` works

    def start(self) -> None:
        """Set up the method's own attributes."""

    def propose(self) -> np.ndarray:
        """The next generation: any number of rows of `self.dim` coordinates."""
        raise NotImplementedError(f"{self.name} needs a `propose` method")

    def learn(self, rows: np.ndarray, scores: np.ndarray, violations: np.ndarray) -> None:
        """Take in a scored generation, the first one too. Lower is better, violation first."""

    def default_population(self) -> int:
        return 30

    @classmethod
    def default_budget(cls, dim: int) -> int:
        return min(1000 * max(dim, 10), 1_000_000)

    @classmethod
    def for_task(cls, task: Task) -> "type[Optimizer]":
        """The class that is to do this task, for a method that hands some to others."""
        return cls

    @property
    def best(self) -> np.ndarray:
        """The best row so far."""
        return self.s.best.copy()

    @property
    def tau(self) -> float:
        """The share of the budget that is used, from 0 to 1."""
        return self.s.tau

    @cached_property
    def rng(self) -> np.random.Generator:
        """The only source of randomness that a method may use."""
        return np.random.default_rng(self.task.seed)

    # The rest is what the run loop calls.

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)  # a variant is not its parent

    def __init__(self, task: Task) -> None:
        self.task, self.space, self.dim = task, task.space, task.space.dim
        self.lower, self.upper = task.space.lower.copy(), task.space.upper.copy()  # its to change
        self.settings = resolve(self.name, self.options, task.options)
        x0 = np.empty((0, self.dim)) if task.x0 is None else task.x0
        population = task.population or max(self.default_population(), len(x0))
        self.population = checks.whole(
            f"{self.name}'s population", population, self.least_population
        )
        if len(x0) > min(population, task.max_evals):
            raise UsageError(f"x0 has {len(x0)} points, more than the population or max_evals")

        self.s, self.driver = self._build()
        self.s.trial[: len(x0)] = x0
        self.s.assign(
            {
                "lower": task.space.lower,
                "upper": task.space.upper,
                "population": population,
                "batch": population,
                "given": len(x0),
                "seed": task.seed,
                "sign": task.sign,
                "max_evals": task.max_evals,
                "timed": task.timed,
                "target": math.nan if task.target is None else task.sign * task.target,
                "patience": task.patience or UNLIMITED,
                "tol": task.tol,
            }
        )
        kept = {name: vars(self)[name] for name in RESERVED}
        self.start()
        for name, value in kept.items():
            if vars(self)[name] is not value:
                raise UsageError(f"{self.name} sets self.{name}, which the run uses; rename yours")

    def capacity(self) -> int:
        """The most rows that a generation will have."""
        return self.population

    def _own_fields(self) -> dict[str, Any]:
        return {}

    def _bindings(self) -> hooks.Bindings:
        return ()

    def _build(self) -> tuple[State, Any]:
        what = f"{self.name} with a population of {self.population:,} in {self.dim:,} dimensions"
        block = self.capacity() * self.dim * self.task.dtype.itemsize
        fits: Callable[[str, int], None] = check_fits
        if self.task.device == "cuda":  # the host's copy stays unwritten, and so takes no memory
            from metaheur.kernels.cuda import check_fits as fits
        fits(what, 2 * block)
        common = common_fields(self.capacity(), self.dim, self.task.dtype)
        own = self._own_fields()
        if taken := common.keys() & own.keys():
            raise UsageError(f"{self.name} names a field {taken.pop()!r}, which the driver uses")
        # Zeros take no memory until they are written, so it is not too late to refuse.
        fields = common | own
        fits(what, sum(getattr(value, "nbytes", 0) for value in fields.values()))
        s = make_state(fields)
        s.batch = self.population
        if self.task.device == "cuda":
            from metaheur.kernels.cuda import CudaDriver

            return s, CudaDriver(s, self._bindings())
        return s, CpuDriver(s, s.layout[: len(common)], self._bindings(), self.task.threads)

    def ask(self) -> np.ndarray:
        """Begin a generation. The rows belong to the optimizer."""
        s = self.s
        self.make_room(1)
        if s.generation == 0:
            return self.driver.propose()
        self.driver.open()
        rows = np.asarray(self.propose())
        if rows.ndim != 2 or rows.shape[1] != self.dim or not len(rows):
            raise UsageError(f"{self.name} proposed shape {rows.shape}, not (n, {self.dim})")
        s.batch = len(rows)
        if s.batch > len(s.trial):
            for name in "trial", "trial_score", "trial_violation", "failure":
                old = getattr(s, name)
                s.bind(name, np.zeros((s.batch, *old.shape[1:]), old.dtype))
        return np.fmin(np.fmax(rows, s.lower), s.upper, out=s.trial[: s.batch])

    def pending(self) -> np.ndarray:
        """The rows that `ask` last returned."""
        return self.driver.trials()

    def tell(self, scores: Any, violations: Any, spent: int) -> None:
        """End it, with the objective's value for every row; `spent` of them cost an evaluation.

        `violations` is None if there are no constraints.
        """
        s = self.s
        self.driver.finish(scores, violations, spent)
        if s.stop == RUNNING:
            arrays = s.trial, s.trial_score, s.trial_violation
            self.learn(*[array[: s.batch].copy() for array in arrays])

    def attach(self, objective: Formula | Jitted, strict: bool) -> None:
        """Give `advance` its objective, and say whether an exception in it ends the run."""
        self.s.strict = strict
        self.driver.attach(objective)

    def advance(self, generations: int) -> np.ndarray | None:
        """Run up to that many generations; return the point at which the objective raised."""
        self.make_room(generations)
        self.driver.advance(generations)
        return self.s.trial[self.s.raised].copy() if self.s.raised >= 0 else None

    def make_room(self, generations: int) -> None:
        """Let the history take that many more."""
        s = self.s
        if s.recorded + generations > len(s.history):
            rows = 2 * (s.recorded + generations)
            check_fits("the history", 16 * rows, "a larger population, for fewer generations")
            history = np.zeros((rows, 2), np.int64)
            history[: s.recorded] = s.history[: s.recorded]
            s.bind("history", history)

    def close(self) -> None:
        self.driver.close()


class Rule(Optimizer):
    """A method as plain functions of its state `s`, compiled for the CPU and the GPU.

    Subclasses write `move`, and any other of the hooks in `metaheur.kernels.hooks`, as static
    methods. Each option is a field of `s`; `fields` adds more.
    """

    devices: ClassVar[tuple[str, ...]] = ("cpu", "cuda")
    compiled = True
    replacement: ClassVar[int] = IF_BETTER  # when trial i replaces member i
    reads_partners: ClassVar[bool] = True  # False, if `move` reads no other row, saves a pass
    substitutes: ClassVar[Mapping[Function, Function]] = {}  # helpers to swap, for a variant

    schedule = staticmethod(hooks.schedule)
    prepare = staticmethod(hooks.prepare)
    move = staticmethod(hooks.move)
    adapt = staticmethod(hooks.adapt)

    def fields(self) -> dict[str, Any]:
        """The starting values of the rule's own arrays, floats and ints."""
        return {}

    def zeros(self) -> np.ndarray:
        """An array shaped like the population."""
        return aligned_zeros(self.capacity(), self.dim, self.task.dtype)

    def _own_fields(self) -> dict[str, Any]:
        settings = {
            name: option.choices.index(self.settings[name])
            if option.choices
            else self.settings[name]
            for name, option in as_options(self.options).items()
        }
        return settings | self.fields()

    def _bindings(self) -> hooks.Bindings:
        own = []
        for name in "schedule", "prepare", "move", "adapt":
            hook, function = getattr(hooks, name), getattr(type(self), name)
            code = getattr(function, "__code__", None)
            if code is None or code.co_argcount != hook.__code__.co_argcount:
                arguments = ", ".join(inspect.signature(hook).parameters)
                raise UsageError(f"{self.name}.{name} must be a static method of ({arguments})")
            own.append((hook, function))
        if all(hook is function for hook, function in own):
            raise UsageError(f"{self.name} needs a static method move(s, i)")
        return (*own, *self.substitutes.items())

    def _build(self) -> tuple[State, Any]:
        s, driver = super()._build()
        s.replacement = self.replacement
        s.fused = not self.reads_partners and type(self).adapt is hooks.adapt
        return s, driver

    def ask(self) -> np.ndarray:
        self.make_room(1)
        return self.driver.propose()

    def tell(self, scores: Any, violations: Any, spent: int) -> None:
        self.driver.finish(scores, violations, spent)
