"""Put a stored state back into a search that the same call has built. The mirror of `storing`."""

from collections import OrderedDict, defaultdict, deque
from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype

from metaheur.checkpoint import objects
from metaheur.checkpoint.storing import FACTORIES
from metaheur.errors import UsageError
from metaheur.kernels.state import State
from metaheur.optimizer import Optimizer
from metaheur.search import Search

BIT_GENERATORS = {
    name: getattr(np.random, name) for name in ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")
}


def load(search: Search, tree: Any, data: bytes) -> None:
    """Make `search`, which is new and has the same settings, go on from what `store` returned.

    Attributes and fields are matched by name. One that the tree lacks keeps its first value.
    """
    built = _built(search, {})
    optimizers = [value for value in built if isinstance(value, Optimizer)]
    _Reader(data, built, objects.helper_classes(map(type, optimizers))).load(tree)
    for optimizer in optimizers:
        optimizer.driver.push()
    search.start_clock()


def _built(value: Any, seen: dict[int, Any]) -> list[Any]:
    """The objects to restore in place, in the order that `storing` meets them."""
    if id(value) in seen:
        return []
    seen[id(value)] = value
    if isinstance(value, dict):
        inner: Any = value.values()
    elif isinstance(value, list | tuple | deque):
        inner = value
    else:
        inner = objects.attributes(value).values() if hasattr(value, "__dict__") else ()
    found = [value] if isinstance(value, objects.BUILT) else []
    return found + [other for item in inner for other in _built(item, seen)]


class _Reader:
    def __init__(self, data: bytes, built: list[Any], helpers: dict[str, type]) -> None:
        self.data, self.helpers = memoryview(data), helpers
        self.unused: dict[str, list[Any]] = {}
        for value in built:
            self.unused.setdefault(objects.label(value), []).append(value)
        self.numbered: list[Any] = []
        self.buffers: dict[tuple[int, int], np.ndarray] = {}

    def load(self, node: Any) -> Any:
        match node:
            case ["scalar", array]:
                return self._array(*array)[()]
            case ["bytes", [offset, size]]:
                return bytes(self.data[offset : offset + size])
            case ["tuple", items]:
                return tuple(self._items(items))
            case ["range" | "slice" as kind, items]:
                return (range if kind == "range" else slice)(*self._items(items))
            case ["record", name, items]:
                return tuple.__new__(self._helper(name), self._items(items))
            case ["same", number]:
                return self.numbered[number]
            case list():
                return self._mutable(node)
        return node

    def _number(self, value: Any) -> Any:
        """Before it is filled, since what it holds may refer back to it."""
        self.numbered.append(value)
        return value

    def _mutable(self, node: list[Any]) -> Any:
        match node:
            case ["array", array]:
                value = self._number(self._array(*array))
            case ["list", items]:
                (value := self._number([])).extend(self._items(items))
            case ["set", items]:
                (value := self._number(set())).update(self._items(items))
            case ["deque", items, most]:
                (value := self._number(deque(maxlen=most))).extend(self._items(items))
            case ["dict" | "OrderedDict" | "defaultdict" as kind, keys, values, *factory]:
                empty: Any = OrderedDict() if kind == "OrderedDict" else {}
                value = self._number(defaultdict(FACTORIES[factory[0]]) if factory else empty)
                value.update(zip(self._items(keys), self._items(values), strict=True))
            case ["generator", state, seeds]:
                number = len(self.numbered)
                self._number(None)
                value = self.numbered[number] = _generator(self.load(state), self.load(seeds))
            case ["built", label, fields, attributes]:
                if not self.unused.get(label):
                    raise _changed(f"a {label}, which the method's constructor does not build")
                value = self._number(self.unused[label].pop(0))
                if fields is not None:
                    self.numbered += objects.given(value)
                    self._fill(value.s, self._named(fields))
                vars(value).update(self._named(attributes))
            case ["helper", name, attributes]:
                value = self._number(object.__new__(self._helper(name)))
                vars(value).update(self._named(attributes))
            case _:
                raise _changed(f"a value of the unknown kind {node[0]!r}")
        return value

    def _named(self, nodes: dict[str, Any]) -> dict[str, Any]:
        return {name: self.load(node) for name, node in nodes.items()}

    def _items(self, nodes: list[Any]) -> list[Any]:
        return [self.load(node) for node in nodes]

    def _helper(self, name: str) -> Any:
        if name not in self.helpers:
            raise _changed(f"a {name}, which the method does not have")
        return self.helpers[name]

    def _array(self, buffer: Any, start: int, descr: Any, shape: Any, strides: Any) -> np.ndarray:
        offset, size = buffer
        if (offset, size) not in self.buffers:
            self.buffers[offset, size] = np.frombuffer(self.data, np.uint8, size, offset).copy()
        dtype = descr_to_dtype(descr)
        if dtype.hasobject:
            raise _changed("an array of objects")
        return np.ndarray(shape, dtype, self.buffers[offset, size], start, strides)

    @staticmethod
    def _fill(s: State, fields: dict[str, Any]) -> None:
        def form(value: Any) -> Any:
            """Kernels check no index. Only the number of rows may change during a run."""
            if isinstance(value, np.ndarray):
                return value.dtype, value.ndim, value.shape[1:]
            return type(value)

        fresh = dict(s.items())
        for name, value in fields.items():
            if name not in fresh or form(value) != form(fresh[name]):
                raise _changed(f"a field {name!r} that the method lacks, or has in another form")
        s.assign(fields)


def _generator(state: dict[str, Any], seeds: dict[str, Any]) -> np.random.Generator:
    bits = BIT_GENERATORS[state["bit_generator"]](np.random.SeedSequence(**seeds))
    bits.state = state
    return np.random.Generator(bits)


def _changed(what: str) -> UsageError:
    return UsageError(f"the saved state holds {what}")
