"""What numba needs to be taught: the `State` type, calls by address, and vector-friendly loops."""

import hashlib
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import extending, types
from numba.core import (
    analysis,
    cgutils,
    compiler,
    compiler_machinery,
    errors,
    imputils,
    lowering,
    typed_passes,
)
from numba.core.ir import SetAttr
from numba.core.typing import templates
from numba.np import arrayobj, numpy_support

from metaheur.kernels.state import Layout

SLOT = ir.IntType(64)
intrinsic: Any = extending.intrinsic  # its own annotation keeps the argument that numba supplies


class StateType(types.Type):
    """A pointer to a `State` of one layout."""

    def __init__(self, layout: Layout) -> None:
        self.fields: dict[str, tuple[int, Any]] = {}
        self.slots = 0
        for name, dtype, ndim in layout:
            scalar = numpy_support.from_dtype(np.dtype(dtype))
            self.fields[name] = self.slots, types.Array(scalar, ndim, "C") if ndim else scalar
            self.slots += 1 + ndim
        super().__init__("State" + hashlib.sha256(repr(layout).encode()).hexdigest()[:12])


@extending.register_model(StateType)
class _StateModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, state: StateType) -> None:
        super().__init__(manager, state, SLOT.as_pointer())


@templates.infer_getattr
class _StateAttribute(templates.AttributeTemplate):
    key = StateType

    def generic_resolve(self, state: StateType, name: str) -> Any:  # type: ignore[override]
        return state.fields[name][1] if name in state.fields else None


def _slot(builder: Any, pointer: Any, index: int, kind: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [SLOT(index)], inbounds=True), kind.as_pointer())


@imputils.lower_getattr_generic(StateType)
def _get(context: Any, builder: Any, state: StateType, pointer: Any, name: str) -> Any:
    index, kind = state.fields[name]
    if not isinstance(kind, types.Array):
        return builder.load(_slot(builder, pointer, index, context.get_value_type(kind)))
    # No meminfo: Python owns the memory, so there is no reference count to slow a loop.
    array = arrayobj.make_array(kind)(context, builder)
    shape = [builder.load(_slot(builder, pointer, index + 1 + k, SLOT)) for k in range(kind.ndim)]
    strides = [SLOT(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    data = builder.load(_slot(builder, pointer, index, array.data.type))
    arrayobj.populate_array(array, data, shape, strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()


@imputils.lower_setattr_generic(StateType)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    index, kind = signature.args[0].fields[name]
    value = context.cast(builder, args[1], signature.args[1], kind)
    builder.store(value, _slot(builder, args[0], index, value.type))


@intrinsic
def call(_: Any, address: Any, state: Any, step: Any, start: Any, stop: Any) -> Any:
    """Call the kernel at `address`. This lets one compiled driver serve every rule."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kernel = ir.FunctionType(SLOT, [SLOT.as_pointer(), SLOT, SLOT, SLOT])
        return builder.call(builder.inttoptr(args[0], kernel.as_pointer()), args[1:])

    return types.int64(types.int64, state, types.int64, types.int64, types.int64), generate


@intrinsic
def state_at(_: Any, address: Any, like: Any) -> Any:
    """The state at `address`, which begins with the same fields as `like`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], SLOT.as_pointer())

    return like(types.int64, like), generate


class _Coordinates(types.SimpleIteratorType):
    """Counts like `range`, and marks its loop as one whose steps are independent."""

    def __init__(self) -> None:
        super().__init__("coordinates", types.int64)


@extending.register_model(_Coordinates)
class _CoordinatesModel(extending.models.StructModel):
    def __init__(self, manager: Any, kind: _Coordinates) -> None:
        members = [("index", types.EphemeralPointer(types.int64)), ("count", types.int64)]
        super().__init__(manager, kind, members)


@intrinsic
def coordinates(_: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _start(context, builder, args[0])

    return _Coordinates()(types.int64), generate


@imputils.lower_builtin("getiter", _Coordinates)
def _restart(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Like a range, one that is kept in a variable serves any number of loops."""
    return _start(context, builder, context.make_helper(builder, _Coordinates(), args[0]).count)


def _start(context: Any, builder: Any, count: Any) -> Any:
    loop = context.make_helper(builder, _Coordinates())
    loop.index, loop.count = cgutils.alloca_once_value(builder, SLOT(0)), count
    return loop._getvalue()


@imputils.lower_builtin("iternext", _Coordinates)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next_coordinate(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    loop = context.make_helper(builder, signature.args[0], args[0])
    index = builder.load(loop.index)
    builder.block.counting = index, loop.index, _step(builder, index, loop.index)  # for `_Lower`
    result.set_valid(builder.icmp_signed("<", index, loop.count))
    result.yield_(index)


def _step(builder: Any, index: Any, counter: Any) -> list[Any]:
    following = builder.add(index, SLOT(1), flags=["nsw", "nuw"])
    return [following, builder.store(following, counter)]


class _Lower(lowering.Lower):
    """Tells LLVM what it needs to know to vectorise a rule well."""

    def pre_lower(self) -> None:
        super().pre_lower()
        self.loops = list(analysis.compute_cfg_from_blocks(self.blocks).loops().values())
        self.jumps: dict[int, Any] = {}  # the instruction that ends each of numba's blocks
        if not self.loops:
            return  # inlining a `noalias` helper into a loop would void that loop's hints
        # Writing to an array never changes the state itself, so its fields stay in registers.
        for kind, argument in zip(self.fndesc.argtypes, self.fnargs, strict=True):
            if isinstance(kind, StateType):
                argument.add_attribute("noalias")
                argument.attributes.dereferenceable = 8 * kind.slots
                argument.attributes.align = 8

    def lower_block(self, block: Any) -> None:
        super().lower_block(block)
        self.jumps[id(block)] = self.builder.block.terminator

    def lower_inst(self, inst: Any) -> None:
        state = self.typeof(inst.target.name) if isinstance(inst, SetAttr) else None
        if isinstance(state, StateType):
            kind, given = state.fields[inst.attr][1], self.typeof(inst.value.name)
            if isinstance(kind, types.Array):
                raise errors.TypingError(f"s.{inst.attr} is an array: set its elements", inst.loc)
            if isinstance(kind, types.Integer) and isinstance(given, types.Float):
                fault = f"s.{inst.attr} starts as an int, so it would drop this float's fraction"
                raise errors.TypingError(fault, inst.loc)
        super().lower_inst(inst)

    def lower_expr(self, result_type: Any, expr: Any) -> Any:
        block, done = self.builder.block, len(self.builder.block.instructions)
        value = super().lower_expr(result_type, expr)
        if expr.op == "inplace_binop":
            # Only `+=` and `*=` may be reordered: sums vectorise, range reductions stay exact.
            for instruction in block.instructions[done:]:
                if instruction.opname in ("fadd", "fmul"):
                    instruction.flags.append("reassoc")
        return value

    def post_lower(self) -> None:
        super().post_lower()
        loops = [loop for loop in self.loops if hasattr(self.blkmap[loop.header], "counting")]
        if not loops:
            return
        # Without these hints, overlap checks and a scalar tail would double a short row's cost.
        accesses = _Distinct(self.module)
        hints = [["llvm.loop.parallel_accesses", accesses]]
        if binding.get_host_cpu_features().get("avx512f"):
            hints.append(["llvm.loop.vectorize.predicate.enable", cgutils.true_bit])
        for loop in loops:
            self._hint(loop, hints)
        for block in self.function.blocks:
            for instruction in block.instructions:
                if instruction.opname in ("load", "store", "call"):
                    instruction.set_metadata("llvm.access.group", accesses)

    def _hint(self, loop: Any, hints: list[Any]) -> None:
        """Put the hints on each jump back to the loop's head, and move the step there.

        LLVM would drop a block that only jumps, and its hints with it.
        """
        head = self.blkmap[loop.header]
        index, counter, step = head.counting
        for instruction in step:
            head.instructions.remove(instruction)
        node = _Distinct(self.module)
        node.operands = (node, *map(self.module.add_metadata, hints))
        for block in (self.blocks[label] for label in loop.body):
            if loop.header in block.terminator.get_targets():
                jump = self.jumps[id(block)]
                jump.set_metadata("llvm.loop", node)
                self.builder.position_before(jump)
                _step(self.builder, index, counter)


class _Distinct(ir.MDValue):
    """A metadata node with an identity of its own, which llvmlite cannot make."""

    __hash__ = object.__hash__

    def __init__(self, module: Any) -> None:
        super().__init__(module, [], name=str(len(module.metadata)))

    def descr(self, text: list[str]) -> None:
        text.append("distinct ")
        super().descr(text)


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = "metaheur_lowering"
    lowering_class = _Lower


class Compiler(compiler.CompilerBase):
    """numba's nopython pipeline with `_Lower` as its last step."""

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, name)
            for step, name in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]
