"""What every kernel stands on: raw pointers, calls into the C library, and the queue.

Only the process that compiles imports this. Pointers take the place of arrays because
they need no reference counts, no bounds and no check for negative indices.
"""

from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import typed_passes, untyped_passes
from numba.core.compiler import CompilerBase
from numba.core.compiler_machinery import PassManager
from numba.extending import intrinsic

from .abi import FAILED, Control, Entry


class _Plain(CompilerBase):  # type: ignore[misc,unused-ignore]
    """Numba's pipeline without the passes for arrays, closures and changing types.

    Kernels have none of these, and it compiles in half the time.
    """

    def define_pipelines(self) -> list[Any]:
        passes: Any = PassManager("plain")
        for each in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            typed_passes.NopythonTypeInference,
            typed_passes.IRLegalization,
            typed_passes.AnnotateTypes,
            typed_passes.NativeLowering,
            typed_passes.NoPythonBackend,
        ):
            passes.add_pass(each)
        passes.finalize()
        return [passes]


_OPTIONS: dict[str, Any] = {"error_model": "numpy", "pipeline_class": _Plain}
routine: Any = numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)

_F, _I = types.float64, types.int64


def _pointer_to(item: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        return builder.inttoptr(words[0], context.get_value_type(signature.return_type))

    def pointer(context: Any, address: Any) -> Any:
        return types.CPointer(item)(_I), code

    return intrinsic(prefer_literal=False)(pointer)


def _call(context: Any, builder: Any, signature: Any, words: Any) -> Any:
    address, *arguments = words
    shape = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * len(arguments))
    return builder.call(builder.inttoptr(address, shape.as_pointer()), arguments)


def _call1(context: Any, address: Any, x: Any) -> Any:
    return _F(_I, _F), _call


def _call2(context: Any, address: Any, x: Any, y: Any) -> Any:
    return _F(_I, _F, _F), _call


def _sqrt(context: Any, x: Any) -> Any:
    """The processor's own, where Numba's `math.sqrt` would need the C library."""

    def code(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        root = builder.module.declare_intrinsic("llvm.sqrt", [ir.DoubleType()])
        return builder.call(root, words)

    return _F(_F), code


def _as_opaque_bits(builder: Any, number: Any) -> Any:
    """A float's bits, through an empty instruction that hides where they came from."""
    bits = builder.bitcast(number, ir.IntType(64))
    return builder.asm(
        ir.FunctionType(bits.type, [bits.type]), "", "=r,0", [bits], False
    )


def _select(context: Any, test: Any, this: Any, that: Any) -> Any:
    """A choice that stays one, where a branch would be mispredicted half the time."""
    kind = this if this in (_F, types.boolean) else _I

    def code(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        test, *sides = words
        if kind == _F:  # x86 can choose only between integers
            sides = [_as_opaque_bits(builder, each) for each in sides]
        choice = builder.select(test, *sides)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return builder.bitcast(choice, words[1].type)

    return kind(types.boolean, kind, kind), code


def _prefetch(context: Any, address: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        byte, option = ir.IntType(8).as_pointer(), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [byte, option, option, option])
        function = builder.module.declare_intrinsic("llvm.prefetch", [byte], shape)
        for_reading_soon = [option(0), option(3), option(1)]
        builder.call(function, [builder.inttoptr(words[0], byte), *for_reading_soon])
        return words[0]

    return _I(_I), code


floats, ints, rows, flags = map(_pointer_to, (_F, _I, types.int32, types.int8))
# By address, so that LLVM cannot swap in a function that rounds differently.
call1, call2 = intrinsic(_call1), intrinsic(_call2)
select, sqrt, prefetch = map(intrinsic, (_select, _sqrt, _prefetch))

(
    TREE,
    LEAVES,
    ENTRIES,
    END_TIME,
    END_RANK,
    FUEL,
    SPENT,
    CALLS,
    LAST_TIME,
    LAST_RANK,
    _,
) = map(int, Control)
ROUTINE, START, STOP, RANK, WAIT, PERIOD, DT, INTERVAL, ENTRY_SIZE = map(int, Entry)


def _seconds(time: int) -> float:
    """`time / 10**9` rounded once, as Python does it."""
    if time < 2**53:
        return time / 1e9
    return time // 10**9 + time % 10**9 / 1e9


seconds = routine(_seconds)


def _look_ahead(control: Any, leaf: int) -> None:
    """Fetch what a large queue will need soon: the next winner of this eighth of it."""
    leaves = control[LEAVES]
    who = ints(control[TREE])[2 * (leaf // (leaves >> 3)) + 1]
    prefetch(control[ENTRIES] + who * ENTRY_SIZE * 8)
    node = leaves + who
    while node > 1024:
        prefetch(control[TREE] + 16 * node)
        node >>= 1


look_ahead = routine(_look_ahead)


def scheduler(dispatch: Any) -> Any:
    """The kernel's entry point. Its queue is a tournament tree of (due, entry) pairs."""

    def run(control: Any) -> int:
        tree, leaves = ints(control[TREE]), control[LEAVES]
        end_time, end_rank = control[END_TIME], control[END_RANK]
        status = spent = calls = 0
        while spent < control[FUEL]:
            due, who = tree[2], tree[3]
            address = control[ENTRIES] + who * ENTRY_SIZE * 8
            entry, times = ints(address), floats(address)
            if due > end_time or (due == end_time and entry[RANK] >= end_rank):
                break
            interval = times[INTERVAL]
            cost = dispatch(control, entry, times, due)
            if cost < 0:
                status = cost
                break
            if times[INTERVAL] != interval:
                # Longer ones are converted by their decimal digits.
                if not 1e-9 <= times[INTERVAL] < 1e6:
                    status = int(FAILED)  # a bare global would pin its type
                    break
                entry[PERIOD] = int(times[INTERVAL] * 1e9 + 0.5)
            if entry[WAIT] != entry[PERIOD]:
                entry[WAIT], times[DT] = entry[PERIOD], seconds(entry[PERIOD])
            spent += cost
            calls += entry[STOP] - entry[START]
            control[LAST_TIME], control[LAST_RANK] = due, entry[RANK]
            due += entry[PERIOD]
            leaf = node = leaves + who
            tree[2 * node] = due
            while node > 1:
                rival = 2 * (node ^ 1)
                loses = tree[rival] - (node & 1) < due  # a tie goes to the left
                due, who = select(loses, tree[rival], due), select(
                    loses, tree[rival + 1], who
                )
                node >>= 1
                tree[2 * node], tree[2 * node + 1] = due, who
            if leaves > 4096:
                look_ahead(control, leaf)
        control[SPENT], control[CALLS] = spent, calls
        return status

    return numba.cfunc(_I(types.CPointer(_I)), **_OPTIONS)(run)
