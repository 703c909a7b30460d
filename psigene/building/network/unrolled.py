"""The sweeps of small networks as straight lines of Python, which are faster than loops.

Python gets the lines of a whole network. A kernel gets those of each design of building.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import count
from typing import Any

from ...runtime import define
from .designs import Design
from .sparsity import Sparsity
from .sweeps import Sweeps
from .terms import variable_names, written_out

HOT_AFTER = 500
"""Steps. Unrolling takes milliseconds, which a network that keeps changing never repays."""

_ARRAYS = ("power", "conductance", "carried", "lower", "upper", "inverse_pivots")


@lru_cache(maxsize=8)
def unrolled(sparsity: Sparsity) -> type[Sweeps]:
    """A form of the sweeps for this one network, whose values must be in lists."""
    apart = [Sweeps.sum_flows, Sweeps.forward, Sweeps.backward]
    usual = apart if sparsity.control_paths or sparsity.flow_a else [Sweeps.solve]
    methods = {sweep.__name__: _once_hot(sweep, sparsity) for sweep in usual}
    return type("UnrolledSweeps", (Sweeps,), methods)


def _once_hot(sweep: Callable[[Any], None], sparsity: Sparsity) -> Callable[..., None]:
    """A method that runs the loops, until it replaces itself with their lines."""
    calls = count()

    def run(self: Sweeps) -> None:
        if next(calls) >= HOT_AFTER:
            setattr(type(self), sweep.__name__, _unroll(sweep, sparsity))
        sweep(self)

    return run


def _unroll(sweep: Callable[[Any], None], sparsity: Sparsity) -> Callable[..., None]:
    entries, size = range(len(sparsity.rows)), sparsity.node_count
    filled = (
        sparsity.source_slots,
        sparsity.junction_slots,
        range(len(sparsity.upstream)),
        entries,
        entries,
        range(sparsity.count),
    )
    constants = {
        name: {at: f"{name}[{at}]" for at in slots}
        for name, slots in zip(_ARRAYS, filled, strict=True)
    }
    lines, results = written_out(sweep, sparsity, constants, size)
    return _method(
        sweep.__name__,
        *(
            f"[{', '.join(variable_names(name, size))}] = self.{name}"
            for name in results
        ),
        *lines,
        *(f"self.{name}[:] = [{', '.join(items)}]" for name, items in results.items()),
    )


@lru_cache(maxsize=8)
def solver_for(designs: tuple[Design, ...]) -> Callable[..., None]:
    """`Sweeps.solve` in the compiled subset. It also takes how many there are of each design."""
    loops = (
        line for at, design in enumerate(designs) for line in _loop_for(design, at)
    )
    return _method(
        "solve",
        "temperature, far = self.temperature, self.sparsity.far",
        "upstream = self.sparsity.upstream",
        "node = entry = stream = 0",
        "junction = source = self.sparsity.count",
        *loops,
        parameters=", counts",
    )


def _loop_for(design: Design, number: int) -> Iterator[str]:
    """`node`, `junction`, `source`, `stream` and `entry` say where a building starts."""
    size, entries = design.count, range(len(design.rows))
    streams = range(len(design.upstream))

    def place(slot: int, further: str) -> str:
        return f"node + {slot}" if slot < size else f"{further} + {slot - size}"

    def items(name: str, slots: Iterable[int], further: str) -> dict[int, str]:
        return {slot: f"{name}[{place(slot, further)}]" for slot in slots}

    junctions = [
        slot for slot, far in enumerate(design.far) if far != design.near[slot]
    ]
    constants = {
        "power": items("power", range(len(design.heated)), "source"),
        "conductance": items("conductance", junctions, "junction"),
        "carried": {at: f"carried[stream + {at}]" for at in streams},
        "inverse_pivots": items("inverse_pivots", range(size), ""),
        **{
            name: {at: f"{name}[entry + {at}]" for at in entries}
            for name in ("lower", "upper")
        },
    }
    lines, results = written_out(
        Sweeps.solve, design, constants, size + len(design.far) + len(streams)
    )
    boundaries = [
        (far, f"far[{place(slot, 'junction')}]")
        for slot, far in enumerate(design.far)
        if far >= size
    ]
    boundaries += [
        (origin, f"upstream[stream + {at}]")
        for at, origin in enumerate(design.upstream)
        if origin >= size
    ]
    body = [
        *(f"temperature_{at} = temperature[node + {at}]" for at in range(size)),
        *(
            f"temperature_{at}, flows_{at} = temperature[{boundary}], 0.0"
            for at, boundary in boundaries
        ),
        *lines,
        *(
            f"temperature[node + {at}] = {results['temperature'][at]}"
            for at in range(size)
        ),
        f"node, entry, stream = node + {size}, entry + {len(entries)}, stream + {len(streams)}",
        f"junction, source = junction + {len(design.near) - size}, source + {len(design.heated) - size}",
    ]
    yield f"for _ in range(counts[{number}]):"
    yield from (f"    {line}" for line in body)


def _method(name: str, *lines: str, parameters: str = "") -> Callable[..., None]:
    arrays = (f"{each} = self.{each}" for each in _ARRAYS)
    body = "".join(f"    {line}\n" for line in (*arrays, *lines))
    return define(f"def {name}(self{parameters}):\n{body}", {})
