"""Turn a search into plain data.

None, bools, ints, floats and strings stand for themselves. Anything else is a list that begins
with its kind. What is mutable is numbered as it is met and stored once, so that shared objects,
and arrays that share memory, still do after a restore.
"""

from collections import OrderedDict, defaultdict, deque
from typing import Any

import numpy as np
from numpy.lib.format import dtype_to_descr

from metaheur.checkpoint import objects
from metaheur.errors import UsageError
from metaheur.optimizer import Optimizer
from metaheur.search import Search

ATOMS = frozenset({type(None), bool, int, float, str})
FACTORIES = {kind.__name__: kind for kind in (bool, dict, float, int, list, set)}


def store(search: Search) -> tuple[Any, list[Any], list[str]]:
    """A tree that JSON can hold, its arrays' memory, which is not copied, and the labels of the
    objects that it is to be restored into."""
    writer = _Writer()
    try:
        tree = writer.store(search)
    except _Unstorable as error:
        kind, *path = error.args
        raise UsageError(
            f"a checkpoint cannot store {'.'.join(reversed(path))}, which holds a {kind}; keep a "
            "method's state in arrays, numbers, strings, lists, tuples, dicts and NumPy generators"
        ) from None
    return tree, writer.chunks, writer.built


class _Unstorable(Exception):
    """Its arguments are a type's name, and then the attributes that lead to it, backwards."""


class _Writer:
    def __init__(self) -> None:
        self.chunks: list[Any] = []
        self.size = self.count = 0
        self.built: list[str] = []
        self.methods: list[type] = []
        self.helpers: dict[str, type] = {}
        # By id. The objects are kept too, or a temporary one's id could be used again.
        self.numbers: dict[int, tuple[int, Any]] = {}
        self.buffers: dict[int, tuple[list[int], Any]] = {}

    def store(self, value: Any) -> Any:
        kind = type(value)
        if kind in ATOMS:
            return value
        if isinstance(value, np.generic):
            return ["scalar", self._array(np.array(value))]
        if kind is bytes:
            return ["bytes", self._append(value, len(value))]
        if kind is tuple:
            return ["tuple", self._items(value)]
        if kind is range or kind is slice:
            return [kind.__name__, self._items((value.start, value.stop, value.step))]
        if objects.is_named_tuple(kind):
            return ["record", self._helper(kind), self._items(value)]
        if id(value) in self.numbers:
            return ["same", self.numbers[id(value)][0]]
        self._number(value)
        return self._mutable(value)

    def _number(self, value: Any) -> None:
        self.numbers[id(value)] = self.count, value
        self.count += 1

    def _mutable(self, value: Any) -> Any:
        kind = type(value)
        if kind is np.ndarray:
            return ["array", self._array(value)]
        if kind is list or kind is set:
            return [kind.__name__, self._items(value)]
        if kind is deque:
            return ["deque", self._items(value), value.maxlen]
        if kind is dict or kind is OrderedDict:
            return [kind.__name__, self._items(value), self._items(value.values())]
        if kind is defaultdict and value.default_factory in FACTORIES.values():
            factory = value.default_factory.__name__
            return ["defaultdict", self._items(value), self._items(value.values()), factory]
        if kind is np.random.Generator:
            bits = value.bit_generator
            return ["generator", self.store(bits.state), self.store(bits.seed_seq.state)]
        if isinstance(value, objects.BUILT):
            self.built.append(label := objects.label(value))
            fields = self._fields(value) if isinstance(value, Optimizer) else None
            return ["built", label, fields, self._named(objects.attributes(value))]
        return ["helper", self._helper(kind), self._named(vars(value))]

    def _fields(self, optimizer: Optimizer) -> dict[str, Any]:
        self.methods.append(type(optimizer))
        for value in objects.given(optimizer):
            self._number(value)
        optimizer.driver.pull()
        return self._named({k: v for k, v in optimizer.s.items() if k not in objects.GIVEN_FIELDS})

    def _named(self, values: dict[str, Any]) -> dict[str, Any]:
        stored = {}
        for name, value in values.items():
            try:
                stored[name] = self.store(value)
            except _Unstorable as error:
                raise _Unstorable(*error.args, name) from None
        return stored

    def _helper(self, kind: type) -> str:
        name = kind.__qualname__
        if name not in self.helpers:
            self.helpers = objects.helper_classes(self.methods)
        if self.helpers.get(name) is not kind:
            raise _Unstorable(name)
        return name

    def _items(self, values: Any) -> list[Any]:
        return [self.store(value) for value in values]

    def _array(self, array: np.ndarray) -> list[Any]:
        """As a view of its owner's memory. That keeps the layout too, which rounding depends on."""
        if array.dtype.hasobject:
            raise _Unstorable("NumPy array of objects")
        owner = array.base if type(array.base) is np.ndarray and array.size else array
        if not owner.flags.forc:
            owner = array = array.copy("K")
        if id(owner) not in self.buffers:
            memory = owner.ravel("K").view(np.uint8)
            self.buffers[id(owner)] = self._append(memory, memory.size), owner
        start = 0 if owner is array else array.ctypes.data - owner.ctypes.data
        descr = dtype_to_descr(array.dtype)
        return [self.buffers[id(owner)][0], start, descr, list(array.shape), list(array.strides)]

    def _append(self, memory: Any, size: int) -> list[int]:
        self.chunks.append(memory)
        self.size += size
        return [self.size - size, size]
