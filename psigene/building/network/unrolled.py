"""The sweeps of a small network as straight lines of Python, without loops.

The loops of `Sweeps` are run once on names in place of numbers, and each operation is
written down. So the lines do the same arithmetic in the same order, only faster.

Terms that are always zero are left out. That can change only the sign of a zero, which
never reaches a temperature, since none is read as -0.0.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import count
from typing import Any

from ...runtime import define
from .sparsity import Sparsity
from .sweeps import Sweeps

HOT_AFTER = 500
"""Steps. Unrolling takes milliseconds, which a network that keeps changing never repays."""


class _Term:
    """Stands for a number: a name, or an operator and its two operands."""

    def __init__(self, text: str, *operands: "_Term") -> None:
        self.text, self.operands, self.uses = text, operands, 0
        for operand in operands:
            operand.uses += 1

    def __add__(self, other: "_Term") -> "_Term":
        if _ZERO in (self, other):
            return other if self is _ZERO else self
        return _Term("+", self, other)

    def __sub__(self, other: "_Term") -> "_Term":
        return self if other is _ZERO else _Term("-", self, other)

    def __mul__(self, other: "_Term") -> "_Term":
        return _ZERO if _ZERO in (self, other) else _Term("*", self, other)

    def code(self, kept: list["_Term"]) -> str:
        """An operation that is needed again is `kept` in a variable until then."""
        self.uses -= 1
        if self in kept:
            return f"kept_{kept.index(self)}"
        if not self.operands:
            return self.text
        left, right = (operand.code(kept) for operand in self.operands)
        if self.uses <= 0:
            return f"({left} {self.text} {right})"
        while kept and kept[-1].uses <= 0:
            kept.pop()
        kept.append(self)
        return f"(kept_{len(kept) - 1} := {left} {self.text} {right})"


_ZERO = _Term("0.0")
_Stores = list[tuple[str, _Term]]


class _Constants:
    """Stands for a list that the sweeps only read, and that is zero unless `filled`."""

    def __init__(self, name: str, filled: Iterable[int]) -> None:
        self._name, self._filled = name, set(filled)

    def __getitem__(self, at: int) -> _Term:
        return _Term(f"{self._name}[{at}]") if at in self._filled else _ZERO


class _Variables:
    """Stands for a list that the sweeps change, as one local variable for each item.

    A term names these variables, so it must be stored before one of them changes.
    """

    def __init__(self, name: str, length: int, stores: _Stores) -> None:
        self._name, self._stores = name, stores
        self._names = [f"{name}_{at}" for at in range(length)]
        self._terms = list(map(_Term, self._names))

    def __getitem__(self, at: int) -> _Term:
        return self._terms[at]

    def __setitem__(self, at: int, term: _Term) -> None:
        if term is not _ZERO:
            term.uses += 1
            self._stores.append((self._names[at], term))
            term = _Term(self._names[at])
        self._terms[at] = term

    def loading(self) -> str:
        return f"[{', '.join(self._names)}] = self.{self._name}"

    def saving(self) -> str:
        return f"self.{self._name}[:] = [{', '.join(t.text for t in self._terms)}]"


@lru_cache(maxsize=8)
def unrolled(sparsity: Sparsity) -> type[Sweeps]:
    """A form of the sweeps for this one network, whose values must be in lists."""
    apart = [Sweeps.sum_flows, Sweeps.forward, Sweeps.backward]
    usual = apart if sparsity.control_paths else [Sweeps.solve]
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
    stores: _Stores = []
    constants = _constants_of(sparsity)
    variables = {
        name: _Variables(name, sparsity.node_count, stores)
        for name in ("temperature", "flows")
    }
    stand_in = object.__new__(Sweeps)
    vars(stand_in).update(constants | variables, sparsity=sparsity)
    sweep(stand_in)
    kept: list[_Term] = []
    lines = [
        *(f"{name} = self.{name}" for name in constants),
        *(each.loading() for each in variables.values()),
        *(f"{name} = {term.code(kept)}" for name, term in stores),
        *(each.saving() for each in variables.values()),
    ]
    body = "".join(f"    {line}\n" for line in lines)
    return define(f"def {sweep.__name__}(self):\n{body}", {})


def _constants_of(sparsity: Sparsity) -> dict[str, _Constants]:
    filled = {
        "power": sparsity.source_slots,
        "conductance": sparsity.junction_slots,
        "lower": range(len(sparsity.rows)),
        "upper": range(len(sparsity.rows)),
        "inverse_pivots": range(sparsity.count),
    }
    return {name: _Constants(name, slots) for name, slots in filled.items()}
