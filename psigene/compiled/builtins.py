"""The built-in functions, and those of `math`, that kernels can call."""

import ast
import bisect
import math
import sys
from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING, Any

from ..runtime import simulation_of
from ..runtime.scheduler.nanoseconds import seconds
from . import kinds, libm, library
from .arithmetic import boolean, either, literal, negation
from .kinds import BOOL, FLOAT, INT, Group, Items, Known, Link, Value
from .refusal import Refusal

if TYPE_CHECKING:
    from .expressions import Expressions

_ROUNDING: dict[Any, str] = {
    int: "int",
    round: "round",
    math.trunc: "int",
    math.floor: "math.floor",
    math.ceil: "math.ceil",
}
_TESTS: dict[Any, str] = {
    math.isnan: "math.isnan({})",
    math.isinf: "abs({}) == math.inf",
    math.isfinite: "abs({}) < math.inf",
}
_IN_C = {(getattr(math, name), 1): name for name in libm.UNARY}
_IN_C |= {(getattr(math, name), 2): name for name in libm.BINARY}
_SPELLED_OUT: dict[tuple[Any, int], Callable[..., Any]] = {
    (math.log, 2): library.logarithm,
    (math.radians, 1): library.radians,
    (math.degrees, 1): library.degrees,
    (divmod, 2): library.quotient_and_rest,
    (bisect.bisect_right, 2): library.bisect_right,
    (bisect.bisect_left, 2): library.bisect_left,
}
_SCALES = {str(digits): float(10**digits) for digits in range(10)}
REDUCTIONS = (sum, min, max, any, all)


class Builtins:
    def __init__(self, code: "Expressions") -> None:
        self.code = code
        self.writer = code.writer
        self.arithmetic = code.arithmetic

    def call(self, function: Any, values: list[Value]) -> Value | None:
        """None if this is no call that is known here."""
        key = function, len(values)
        if key in _IN_C:
            reals = map(self.arithmetic.real, values)
            return Value(FLOAT, (self.arithmetic.c_call(_IN_C[key], *reals),))
        if key in _SPELLED_OUT:
            return self.code.library(_SPELLED_OUT[key], *values)
        if function in (min, max) and len(values) > 1:
            choose = library.smaller if function is min else library.larger
            pairs = enumerate(values[1:])
            return reduce(
                lambda a, b: self.code.library(choose, a, b[1], turn=b[0]),
                pairs,
                values[0],
            )
        if len(values) == 1:
            return self._of_one(function, values[0])
        return self._of_two(function, *values) if len(values) == 2 else None

    def _of_one(self, function: Any, value: Value) -> Value | None:
        arithmetic = self.arithmetic
        if function in _ROUNDING:
            return arithmetic.rounded(value, _ROUNDING[function])
        if function in _TESTS:
            return boolean(_TESTS[function].format(arithmetic.real(value)))
        if function is float:
            return Value(FLOAT, (arithmetic.real(value),))
        if function is math.fabs:
            return Value(FLOAT, (f"abs({arithmetic.real(value)})",))
        if function is math.sqrt:
            code = self.writer.name(arithmetic.real(value))
            self.writer.spoil_if(f"{code} < 0.0")
            return Value(FLOAT, (f"sqrt({code})",))
        if function is abs:
            return arithmetic.signed(value, "abs({})")
        if function is bool:
            return arithmetic.truth(value)
        if function is len:
            return self._length(value)
        if function is seconds:
            return (
                Value(kinds.MIXED, value.words)
                if value.kind == kinds.SPAN
                else arithmetic.number(value)
            )
        return self._simulation_of(value) if function is simulation_of else None

    def _of_two(self, function: Any, first: Value, second: Value) -> Value | None:
        if function is math.copysign:
            size, sign = self.arithmetic.real(first), self.writer.name(
                self.arithmetic.real(second)
            )
            self.writer.spoil_if(
                f"math.isnan({sign})"
            )  # whose sign is not reproducible
            return Value(FLOAT, (f"math.copysign({size}, {sign})",))
        if function is round:
            if second.kind != INT or second.code not in _SCALES:
                raise Refusal("`round` compiles only with 0 to 9 digits, written out")
            scale = literal(_SCALES[second.code])
            return self.code.library(library.round_to, first, scale)
        if function is pow:
            return self.arithmetic.binary(ast.Pow(), first, second)
        if function is isinstance:
            options = second.parts() if isinstance(second.kind, Group) else [second]
            classes = [
                each.kind.value for each in options if isinstance(each.kind, Known)
            ]
            if len(classes) == len(options) and all(map(_decides_by_class, classes)):
                return either(
                    [self.arithmetic.is_instance(first, cls) for cls in classes]
                )
        return None

    def _length(self, value: Value) -> Value:
        if isinstance(value.kind, Items):
            return Value(INT, (f"({value.words[1]} - {value.words[0]})",))
        assert self.code.frame.site
        return Value(
            INT, (self.code.iteration.of_value(value, self.code.frame.site).length,)
        )

    def _simulation_of(self, value: Value) -> Value | None:
        if not isinstance(value.kind, Link) or value.kind.optional:
            return None
        for table in value.kind.tables:
            table.must_belong = True
        return Value(Known(self.writer.store.simulation))

    # Reductions, which take their argument as a loop and not as a value

    def reduce(self, function: Any, node: ast.Call) -> Value | None:
        keywords = {each.arg: each.value for each in node.keywords}
        match node.args, list(keywords):
            case [source], [] if function in (any, all):
                return self._search(source, function is any)
            case [source], [] | ["default"] if function in (min, max):
                return self._extreme(node, source, function, keywords.get("default"))
            case ([source, *rest], []) | ([source, *rest], ["start"]) if (
                function is sum
            ):
                starts = [*rest, *keywords.values()]
                if len(starts) < 2:
                    return self._sum(
                        node, source, self._pure(starts[0]) if starts else literal(0)
                    )
        return None

    def _pure(self, node: ast.expr) -> Value:
        """An argument that Python evaluates at another moment than the kernel does."""
        if any(isinstance(each, ast.Call) for each in ast.walk(node)):
            raise Refusal("the start or default here must not hold a call")
        return self.code.value(node)

    def _sum(self, node: ast.Call, source: ast.expr, start: Value) -> Value:
        frame, compensates = self.code.frame, sys.version_info >= (3, 12)
        total, error = frame.variable((node, "total"), "total"), frame.variable(
            (node, "error"), "error"
        )
        if start.kind not in (INT, FLOAT):
            raise Refusal("this sum starts from neither an int nor a float")
        total.set(start)

        def add(item: Value) -> None:
            frame.site = node
            if compensates:
                step = self.code.library(
                    library.add_compensated, total.get(), error.get(), item
                )
                for variable, value in zip((total, error), step.parts(), strict=True):
                    variable.set(value)
            else:
                total.set(self.arithmetic.binary(ast.Add(), total.get(), item))

        if compensates:
            error.set(literal(0.0))
        self.code.iteration.each(source, add)
        frame.site = node
        if compensates:
            return self.code.library(
                library.finish_compensated, total.get(), error.get()
            )
        return total.get()

    def _extreme(
        self, node: ast.Call, source: ast.expr, function: Any, default: ast.expr | None
    ) -> Value:
        writer, best = self.writer, self.code.frame.variable((node, "best"), "best")
        beats = ast.Lt() if function is min else ast.Gt()
        empty = writer.assign("True", "empty")
        if default:
            best.set(self._pure(default))
        else:
            best.clear()

        def consider(item: Value) -> None:
            item = writer.settle(self.arithmetic.number(item))
            with writer.block(f"if {empty}:"):
                writer.line(f"{empty} = False")
                best.set(item)
            with writer.block(
                f"if {self.arithmetic.compare(beats, item, best.get()).code}:"
            ):
                best.set(item)

        self.code.iteration.each(source, consider)
        if not default:
            writer.fail_if(empty)
        return best.get()

    def _search(self, source: ast.expr, until: bool) -> Value:
        searching = self.writer.assign("True", "searching")

        def look(item: Value) -> None:
            truth = self.arithmetic.truth(item)
            self.writer.line(
                f"{searching} = {(negation(truth) if until else truth).code}"
            )

        self.code.iteration.each(source, look, wanted=searching)
        result = Value(BOOL, (searching,))
        return negation(result) if until else result


def _decides_by_class(cls: object) -> bool:
    """Whether `isinstance` looks at nothing but the object's class."""
    return isinstance(cls, type) and not getattr(cls, "_is_protocol", False)
