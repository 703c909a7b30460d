"""Whatever is indexed or looped over, as a length and a way to get the nth item."""

import ast
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from . import kinds
from .kinds import INT, Buffer, Group, Items, Known, Value
from .refusal import Refusal
from .writer import Cells

if TYPE_CHECKING:
    from .expressions import Expressions

MOST_TURNS = 10**9
"""A loop that gets this far may be endless. In Python, Ctrl-C can end it."""

_SEQUENCES = {list, tuple, deque}


def is_dict(value: Value) -> bool:
    return isinstance(value.kind, Items) and value.kind.classes == {dict}


class Series(NamedTuple):
    length: str
    item: Callable[[str], Value]
    is_reversible: bool = False


class Iteration:
    def __init__(self, code: "Expressions") -> None:
        self.code = code
        self.writer = code.writer

    def series(self, node: ast.expr) -> Series:
        """What a `for` runs over."""
        match node, self.code.known_callee(node):
            case ast.Call(_, arguments, []), callee if callee is range:
                return self._range(arguments)
            case ast.Call(_, [inner], []), callee if callee is enumerate:
                length, item, _ = self.series(inner)
                return Series(
                    length, lambda at: kinds.group([Value(INT, (at,)), item(at)])
                )
            case ast.Call(_, [inner], []), callee if callee is reversed:
                length, item, is_reversible = self.series(inner)
                if not is_reversible:
                    raise Refusal("this reverses what is no list, tuple or range")
                return Series(
                    length, lambda at: item(self.writer.name(f"{length} - 1 - {at}"))
                )
            case ast.List(members), _:
                values = [self.code.value(each) for each in members]
                return self.of_value(kinds.group(values), node)
            case ast.Call(_, [_, *_] as arguments, keywords), callee if callee is zip:
                return self._zip([self.series(each) for each in arguments], keywords)
        return self.of_value(self.code.value(node), node)

    def of_value(self, value: Value, node: ast.AST) -> Series:
        writer = self.writer
        value = writer.copy(value)  # a loop's body may assign to its variables
        match value.kind:
            case Items(column, classes) if dict not in classes:
                start, stop = value.words
                length = writer.assign(f"{stop} - {start}", "length")
                return Series(
                    length,
                    lambda at: writer.load(Cells([column]), f"{start} + {at}"),
                    classes <= _SEQUENCES,
                )
            case Buffer() if self.code.frame.trusted:
                item = value.kind.item
                pointer, length = value.words
                return Series(
                    length, lambda at: Value(item, (writer.name(f"{pointer}[{at}]"),))
                )
            case Group(members):
                return Series(
                    str(len(members)), lambda at: self._member(value, at, node), True
                )
            case Known(None):
                writer.fail()
        what = (
            "the keys of a dict" if isinstance(value.kind, Items) else value.kind.name
        )
        raise Refusal(f"this goes through {what}")

    def item(self, container: Value, index: Value, node: ast.AST) -> Value:
        kind, writer = container.kind, self.writer
        if is_dict(container):
            row = self.find(container, index)
            writer.fail_if(f"{row} < 0")
            return self._value_at(container, row)
        if isinstance(kind, Items) and not kind.classes <= _SEQUENCES:
            raise Refusal("this indexes what is not always a sequence or always a dict")
        if isinstance(kind, Group) and index.kind == INT and index.code.isdecimal():
            return self._member(container, index.code, node)
        length, item, _ = self.of_value(container, node)
        at = self.code.arithmetic.integer(index)
        if not self.code.frame.trusted:
            if at.isdecimal():
                writer.fail_if(f"{length} <= {at}")
            else:
                at = writer.name(at, "at")
                writer.fail_if(f"({at} < -{length}) | ({at} >= {length})")
                at = writer.assign(f"{at} + {length} * ({at} < 0)", "at")
        return item(at)

    def find(self, mapping: Value, key: Value) -> str:
        """The row of a dict's key, or -1. It tries each, which suits small tables."""
        assert isinstance(mapping.kind, Items)
        writer, (start, stop) = self.writer, mapping.words
        key = writer.settle(key, "key")
        self.code.arithmetic.shun_nan(key)
        found = writer.assign("-1", "found")
        with writer.counting(stop, start) as row:
            each = writer.load(Cells([mapping.kind.column.keys()]), row)
            same = self.code.arithmetic.compare(ast.Eq(), each, key)
            with writer.block(f"if {same.code}:"):
                writer.line(f"{found} = {row}")
                writer.jump("break")
        return found

    def get(self, mapping: Value, key: Value, default: Value | None = None) -> Value:
        row = self.find(mapping, key)
        result = self.code.frame.variable((self.code.frame.site, "get"), "item")
        with self.writer.block(f"if {row} >= 0:"):
            result.set(self._value_at(mapping, row))
        with self.writer.block("else:"):
            result.set(default or Value(kinds.NONE))
        return result.get()

    def _value_at(self, mapping: Value, row: str) -> Value:
        assert isinstance(mapping.kind, Items)
        return self.writer.load(Cells([mapping.kind.column]), row)

    def set_item(self, container: Value, index: Value, value: Value) -> None:
        if not (isinstance(container.kind, Buffer) and self.code.frame.trusted):
            raise Refusal(f"this changes an item of {container.kind.name}")
        arithmetic = self.code.arithmetic
        convert = arithmetic.integer if container.kind.item == INT else arithmetic.real
        self.writer.line(
            f"{container.code}[{arithmetic.integer(index)}] = {convert(value)}"
        )

    def each(
        self, node: ast.expr, body: Callable[[Value], None], wanted: str = ""
    ) -> None:
        """Write `body` for each value of a generator, a comprehension or a series.

        Once the variable `wanted` is false, nothing more is evaluated.
        """
        is_eager = isinstance(node, ast.ListComp)
        if isinstance(node, ast.GeneratorExp | ast.ListComp) and not (
            is_eager and wanted
        ):
            frame = self.code.frame
            names, assigned = dict(frame.names), set(frame.assigned)
            self._generate(
                node.generators, lambda: body(self.code.value(node.elt)), wanted
            )
            frame.names, frame.assigned = names, assigned
        else:
            self._loop(self.series(node), body, wanted)

    def _generate(
        self, clauses: list[ast.comprehension], finish: Callable[[], None], wanted: str
    ) -> None:
        clause, *inner = clauses

        def body(item: Value) -> None:
            self._bind(clause.target, item)
            for condition in clause.ifs:
                self.writer.line(f"if not {self.code.truth(condition).code}: continue")
            if inner:
                self._generate(inner, finish, wanted)
            else:
                finish()

        self._loop(self.series(clause.iter), body, wanted)

    def _bind(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.code.frame.names[target.id] = self.writer.settle(value, target.id)
        elif isinstance(target, ast.Tuple):
            for each, part in zip(
                target.elts, self.unpack(value, len(target.elts), target), strict=True
            ):
                self._bind(each, part)
        else:
            raise Refusal("this loop's variable is not a name")

    def unpack(self, value: Value, count: int, node: ast.AST) -> list[Value]:
        if isinstance(value.kind, Group) and len(value.kind.kinds) == count:
            return self.writer.copy(value).parts()
        length, item, _ = self.of_value(value, node)
        self.writer.fail_if(f"{length} != {count}")
        return [item(str(at)) for at in range(count)]

    def _loop(self, series: Series, body: Callable[[Value], None], wanted: str) -> None:
        with self.writer.counting(series.length) as at:
            if wanted:
                self.writer.line(f"if not {wanted}: break")
            body(series.item(at))

    def count_turns(self, turns: str) -> None:
        if not self.code.frame.trusted:
            self.writer.line(f"cost += {turns}")
            self.writer.fail_if(f"bad | (cost > {MOST_TURNS})")

    def _range(self, arguments: list[ast.expr]) -> Series:
        writer = self.writer
        if not 1 <= len(arguments) <= 3:
            writer.fail()
        values = [self.code.value(each) for each in arguments]
        codes = [
            writer.assign(self.code.arithmetic.integer(v), "bound") for v in values
        ]
        start, stop, step, *_ = ["0", *codes, "1"] if len(codes) == 1 else [*codes, "1"]
        if len(codes) == 3:
            writer.fail_if(f"{step} == 0")
            length = writer.assign(f"max(0, -(({start} - {stop}) // {step}))", "length")
        else:
            length = (
                stop if start == "0" else writer.assign(f"{stop} - {start}", "length")
            )
        self.count_turns(f"max(0, {length})")
        offset = f"{start} + " * (start != "0") + f"{step} * " * (step != "1")
        return Series(
            length, lambda at: Value(INT, (writer.name(f"{offset}{at}", "i"),)), True
        )

    def _zip(self, every: list[Series], keywords: list[ast.keyword]) -> Series:
        first, *others = (series.length for series in every)
        for keyword in keywords:
            if keyword.arg != "strict":
                self.writer.fail()
            strict = self.code.truth(keyword.value).code
            for length in others:
                self.writer.fail_if(f"{strict} & (max(0, {length}) != max(0, {first}))")
        length = self.writer.name(
            f"min({first}, {', '.join(others)})" if others else first
        )
        return Series(
            length, lambda at: kinds.group([series.item(at) for series in every])
        )

    def _member(self, group: Value, at: str, node: ast.AST) -> Value:
        parts = group.parts()
        if not parts or (at.isdecimal() and int(at) >= len(parts)):
            self.writer.fail()
        if at.isdecimal() or len(parts) == 1:
            return parts[int(at) if at.isdecimal() else 0]
        result = self.code.frame.variable((node, "member"), "item")
        for number, part in enumerate(parts):
            test = f"{'elif' if number else 'if'} {at} == {number}:"
            with self.writer.block("else:" if number == len(parts) - 1 else test):
                result.set(part)
        return result.get()
