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


def _select(context: Any, test: Any, this: Any, that: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        choice = builder.select(*words)
        # Keeps it from becoming a branch, which would be mispredicted half the time.
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return _I(types.boolean, _I, _I), code


floats, ints = _pointer_to(_F), _pointer_to(_I)
# By address, so that LLVM cannot swap in a function that rounds differently.
call1, call2 = intrinsic(_call1), intrinsic(_call2)
select, sqrt = intrinsic(_select), intrinsic(_sqrt)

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
            node = leaves + who
            tree[2 * node] = due
            while node > 1:
                rival = 2 * (node ^ 1)
                loses = tree[rival] - (node & 1) < due  # a tie goes to the left
                due, who = select(loses, tree[rival], due), select(
                    loses, tree[rival + 1], who
                )
                node >>= 1
                tree[2 * node], tree[2 * node + 1] = due, who
        control[SPENT], control[CALLS] = spent, calls
        return status

    return numba.cfunc(_I(types.CPointer(_I)), **_OPTIONS)(run)
