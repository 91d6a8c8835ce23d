"""Turn linked Python functions into the C++ source of kernels.

A function is translated once for each set of argument types and each way of running it. A team
behaves like the CPU's one thread: outside a `coordinates` loop its threads all compute the same
and one of them writes, and they wait for each other around every such write and loop.
"""

import enum
import inspect
import re
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType
from typing import Any

from metaheur.errors import UsageError
from metaheur.kernels import team
from metaheur.kernels.cuda import jit, operators, values
from metaheur.kernels.cuda.jit import VOID, Constant, Data, Range, Refused, Scalar
from metaheur.kernels.cuda.library import FUNCTIONS, Native, key
from metaheur.kernels.cuda.syntax import identifier, simplify
from metaheur.kernels.cuda.values import INT, Record, cast, common, data, invoke, item, whole

PRELUDE = Path(__file__).with_name("prelude.cuh").read_text()
_PURE_STEPS = {
    step.__name__: step
    for step in (
        *(values.attribute, values.item, values.pack, values.span, values.unpack),
        *(operators.choose, operators.either, operators.every, operators.operate, operators.truth),
    )
}
_REDUCTIONS = {key(step): step.__name__ for step in (team.total, team.product, team.largest)}
_RESULT = "return"  # stands for the result among the names of variables
# Marks where a team reads what its threads have set apart. An assignment passes the mark on, and a
# reduction takes it off. To forget that is harmless on the CPU, but here gives a wrong result.
_APART = re.compile(r"/\*line (\d+)\*/")


class Mode(enum.Enum):
    """Who runs a piece of code."""

    ALONE = enum.auto()  # one thread
    TEAM = enum.auto()  # all threads of a team, alike
    SHARE = enum.auto()  # each thread of a team, on its own share of `coordinates`


@dataclass(frozen=True)
class _Counting:
    """What `range` and `coordinates` return."""

    bounds: Any
    shared: bool = False


class Program:
    """The source of a module of kernels, each of which takes pointers to `records`."""

    def __init__(self, *records: Record) -> None:
        self.records = records
        try:
            self.parts = [PRELUDE, *[record.definition() for record in records]]
        except TypeError as error:
            raise UsageError(f"the state cannot be kept on the GPU: {error}") from None
        self.assigned: set[str] = set()  # the scalar fields that any kernel sets
        self.failure: UsageError | None = None  # the innermost; cupyx.jit keeps only its text
        self._translated: dict[Any, tuple[str, Any]] = {}

    @property
    def source(self) -> str:
        return "\n\n".join(self.parts)

    def add_kernel(self, name: str, function: FunctionType, mode: Mode, bounds: str) -> None:
        body, _ = self.translate(function, self.records, mode)
        # A team never changes a record itself, and saying so keeps its fields in registers.
        promise = "__restrict__" if mode is Mode.TEAM else ""
        parameters = ", ".join(f"{kind} {promise} p{k}" for k, kind in enumerate(self.records))
        arguments = ", ".join(f"p{k}" for k in range(len(self.records)))
        head = f'extern "C" __global__ void __launch_bounds__({bounds}) {name}({parameters})'
        self.parts.append(f"{head} {{ {body}({arguments}); }}")

    def translate(self, function: FunctionType, kinds: Any, mode: Mode) -> tuple[str, Any]:
        """The name and the result type of `function`'s version for these types of argument."""
        if (version := (function, tuple(map(str, kinds)), mode)) not in self._translated:
            try:
                self._translated[version] = self._define(function, kinds, mode)
            except Refused as refusal:
                code = function.__code__
                self.failure = self.failure or UsageError(
                    f"{code.co_name} ({code.co_filename}, line {refusal.line}) cannot run on the "
                    f'GPU: {refusal.reason}; change it, or use device="cpu"'
                )
                raise self.failure from None
        return self._translated[version]

    def _define(self, function: FunctionType, kinds: Any, mode: Mode) -> tuple[str, Any]:
        statements = simplify(function)
        types: dict[str, Any] = {}
        while True:  # until no variable has had to be widened after its first use
            scope = _Scope(self, kinds, mode, types)
            body = jit.transpile(statements, _PURE_STEPS | scope.steps())
            if not scope.widened:
                break
        if unjoined := _APART.search(body):
            reason = "what a `coordinates` loop has set must go through total, product or largest"
            raise Refused(reason, int(unjoined[1]))
        result = types.pop(_RESULT, VOID)
        name = identifier(function.__name__, f"g{len(self.parts)}")
        parameters = ", ".join(f"{kind} p{k}" for k, kind in enumerate(kinds))
        variables = "".join(f"{kind} {variable}{{}};\n" for variable, kind in types.items())
        self.parts.append(f"INLINE {result} {name}({parameters}) {{\n{variables}{body}\n}}")
        return name, result


class _Scope:
    """The steps that depend on where in a function they stand."""

    def __init__(self, program: Program, kinds: Any, mode: Mode, types: dict[str, Any]) -> None:
        self.program, self.kinds, self.mode, self.types = program, kinds, mode, types
        self.widened = False
        self.loops: list[Any] = []  # what each enclosing `for` goes over
        self.apart: set[str] = set()  # variables that differ between the threads of a team

    def steps(self) -> dict[str, Any]:
        variables = self.argument, self.assign, self.load, self.give, self.set_field, self.store
        others = self.enter, self.bounds, self.current, self.leave, self.call
        return {step.__name__: step for step in variables + others}

    def argument(self, k: Any) -> Any:
        return Data(f"p{k.obj}", self.kinds[k.obj])

    def _fit(self, variable: str, value: Any) -> Any:
        """`value` in the type of `variable`, which grows to hold all that it is ever given."""
        value = data(value)
        old = self.types.get(variable, value.ctype)
        self.types[variable] = new = common(old, value.ctype)
        self.widened |= new != old
        return cast(value, new)

    def assign(self, name: Any, variable: Any, value: Any) -> Any:
        if data(value).ctype is VOID:
            raise TypeError(f"{name.obj} is given None")
        code, parts = _APART.subn("", self._fit(variable.obj, value).code)
        (self.apart.add if parts or self.mode is Mode.SHARE else self.apart.discard)(variable.obj)
        return Data(f"{variable.obj} = {code}", VOID)

    def load(self, name: Any, variable: Any, line: Any) -> Any:
        if variable.obj not in self.types:
            raise NameError(f"{name.obj} is read above its first assignment")
        apart = self.mode is Mode.TEAM and variable.obj in self.apart
        return Data(f"/*line {line.obj}*/" * apart + variable.obj, self.types[variable.obj])

    def give(self, value: Any) -> Any:
        if any(isinstance(loop, _Counting) and loop.shared for loop in self.loops):
            raise TypeError("a `return` in a `coordinates` loop would end only some threads")
        return Data(f"return {self._fit(_RESULT, value).code}", VOID)

    def set_field(self, record: Any, name: Any, value: Any) -> Any:
        field = values.attribute(data(record), name)
        if not isinstance(data(record).ctype, Record) or not isinstance(field.ctype, Scalar):
            raise TypeError(f"`.{name.obj}` cannot be replaced: assign to an array's elements")
        if self.mode is not Mode.ALONE:
            raise TypeError(f"all rows share s.{name.obj}, so only schedule and adapt may set it")
        self.program.assigned.add(name.obj)
        return Data(f"{field.code} = {cast(value, field.ctype).code}", VOID)

    def store(self, array: Any, index: Any, value: Any) -> Any:
        if isinstance(array, Constant) or not isinstance(array.ctype, values.Array):
            raise TypeError("only arrays that were passed in can be written to")
        element = item(array, index)
        if not isinstance(element.ctype, Scalar):
            raise TypeError("a row or a slice cannot be assigned to: loop over its elements")
        value = cast(value, element.ctype)
        if self.mode is Mode.TEAM:
            return invoke("team_store", VOID, element, value)
        return Data(f"{element.code} = {value.code}", VOID)

    def enter(self, over: Any) -> Any:
        counting = isinstance(over, Constant) and isinstance(over.obj, _Counting)
        self.loops.append(over.obj if counting else over)
        return self._switch(self.loops[-1], Mode.SHARE)

    def leave(self) -> Any:
        return self._switch(self.loops.pop(), Mode.TEAM)

    def _switch(self, loop: Any, mode: Mode) -> Any:
        if not (isinstance(loop, _Counting) and loop.shared):
            return Constant(None)
        self.mode = mode
        return invoke("__syncwarp", VOID)

    def bounds(self) -> Any:
        loop = self.loops[-1]
        return loop.bounds if isinstance(loop, _Counting) else _range(values.length(loop))

    def current(self, counter: Any) -> Any:
        loop = self.loops[-1]
        return counter if isinstance(loop, _Counting) else item(loop, counter)

    def call(self, callee: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if not isinstance(callee, Constant):
            raise TypeError(f"{values.describe(callee.ctype)} cannot be called")
        function = callee.obj
        if function is range:
            return Constant(_Counting(_range(*arguments)))
        if key(function) in (key(team.coordinates), key(team.sync), *_REDUCTIONS):
            return self._together(function, *arguments, *keywords.values())
        is_step = isinstance(function, Native | values.View)
        if step := function if is_step else FUNCTIONS.get(key(function)):
            return step(*arguments, **keywords)
        if not isinstance(function, FunctionType) or function.__module__.startswith("numpy"):
            raise TypeError(f"{getattr(function, '__name__', function)}() is not supported")
        bound = inspect.signature(function).bind(*arguments, **keywords)
        bound.apply_defaults()
        given = [
            data(value if isinstance(value, Data | Constant) else Constant(value))
            for value in bound.arguments.values()
        ]
        if any(value.ctype is VOID for value in given):
            raise TypeError(f"{function.__name__} is given None")
        kinds = [value.ctype for value in given]
        return invoke(*self.program.translate(function, kinds, self.mode), *given)

    def _together(self, function: FunctionType, value: Any = None) -> Any:
        """The functions of `team`."""
        if self.mode is Mode.SHARE:
            raise TypeError(f"{function.__name__}() cannot be called in a `coordinates` loop")
        alone = self.mode is Mode.ALONE
        if key(function) == key(team.sync):
            return Constant(None)  # a team waits after every `coordinates` loop in any case
        if key(function) in _REDUCTIONS:
            kind = operators.widened(values.number(value))
            joined = Data(_APART.sub("", cast(value, kind).code), kind)
            return value if alone else invoke(f"team_{function.__name__}", kind, joined)
        if alone:
            return Constant(_Counting(_range(value)))
        share = Range(invoke("lane", INT), whole(value), Data("TEAM", INT), INT, True)
        return Constant(_Counting(share, shared=True))


def _range(first: Any, stop: Any = None, step: Any = None) -> Any:
    start, stop = (Constant(0), first) if stop is None else (first, stop)
    step = step or Constant(1)
    rising = bool(step.obj > 0) if isinstance(step, Constant) else None
    return Range(whole(start), whole(stop), whole(step), INT, rising)
