"""Running the loops of `Sweeps` on names in place of numbers, to write down what they do.

The lines that result do the same arithmetic in the same order. Terms that are always zero
are left out. That can change only the sign of a zero, which never reaches a temperature,
since none is read as -0.0.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .sweeps import Sweeps


class Term:
    """Stands for a number: a name, or an operator and its two operands."""

    def __init__(self, text: str, *operands: "Term") -> None:
        self.text, self.operands, self.uses = text, operands, 0
        for operand in operands:
            operand.uses += 1

    def __add__(self, other: "Term") -> "Term":
        if _ZERO in (self, other):
            return other if self is _ZERO else self
        return Term("+", self, other)

    def __sub__(self, other: "Term") -> "Term":
        return self if other is _ZERO else Term("-", self, other)

    def __mul__(self, other: "Term") -> "Term":
        return _ZERO if _ZERO in (self, other) else Term("*", self, other)

    def code(self, kept: list["Term"]) -> str:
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


_ZERO = Term("0.0")


class _Constants(dict[int, str]):
    """Stands for an array that the sweeps only read. It has the code for each item but 0."""

    def __getitem__(self, at: int) -> Any:
        return Term(self.get(at, "")) if at in self else _ZERO


class _Variables:
    """Stands for an array that the sweeps change, as one local variable for each item.

    A term names these variables, so it must be stored before one of them changes.
    """

    def __init__(self, names: Iterable[str], stores: list[tuple[str, Term]]) -> None:
        self._names, self._stores = list(names), stores
        self.terms = list(map(Term, self._names))

    def __getitem__(self, at: int) -> Term:
        return self.terms[at]

    def __setitem__(self, at: int, term: Term) -> None:
        if term is not _ZERO:
            term.uses += 1
            self._stores.append((self._names[at], term))
            term = Term(self._names[at])
        self.terms[at] = term


def written_out(
    sweep: Callable[[Any], None],
    sparsity: Any,
    constants: Mapping[str, dict[int, str]],
    node_count: int,
) -> tuple[list[str], dict[str, list[str]]]:
    """The lines of a sweep, and for each array that it changes the code of its last items.

    The lines work on variables such as `temperature_0` and `flows_0`.
    """
    stores: list[tuple[str, Term]] = []
    variables = {
        name: _Variables(variable_names(name, node_count), stores)
        for name in ("temperature", "flows")
    }
    stand_in = object.__new__(Sweeps)
    vars(stand_in).update(variables, sparsity=sparsity)
    vars(stand_in).update({name: _Constants(each) for name, each in constants.items()})
    sweep(stand_in)
    kept: list[Term] = []
    lines = [f"{name} = {term.code(kept)}" for name, term in stores]
    return lines, {
        name: [term.text for term in each.terms] for name, each in variables.items()
    }


def variable_names(array: str, count: int) -> list[str]:
    return [f"{array}_{at}" for at in range(count)]
