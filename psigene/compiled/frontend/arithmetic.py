"""Operators on numbers. Each gives CPython's result to the last bit, or is a side exit."""

import ast
import math
from collections.abc import Callable, Collection
from enum import Enum
from typing import Any

from ..ir.builder import FALSE, literal
from ..ir.nodes import F64, I1, I64, Literal, Operand
from ..llvm.symbols import address_of, has_exact_pow
from ..state.sources import Place, Source, class_member
from ..state.types import (
    EXACT,
    HUGE_INT,
    INTEGRAL,
    NONE,
    NUMBERS,
    NUMPY,
    NUMPY_BOOL,
    REAL,
    Kind,
    Variant,
)
from . import storage
from .context import Context
from .exits import Obstacle
from .flow import by_variant
from .library import floats
from .values import Scalar, Value, number

_NAMES: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
}
_BITWISE = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.LShift, ast.RShift)
_LARGEST_INT = 2.0**63
_AS_BUILT_IN: dict[type, Callable[[Any], Any]] = {
    int: int.__int__,
    float: float.__float__,
    str: str.__str__,
}
_ARITHMETIC = frozenset(
    name for name in (*vars(int), *vars(float)) if name.startswith("__")
) - {"__new__", "__doc__", "__repr__", "__str__", "__format__"}


def _acts_as_value(variant: Variant, methods: Collection[str]) -> bool:
    """Whether it is an enum that has these methods from int, float or str, as IntEnum does."""
    cls = variant.subject
    if variant.kind is not Kind.OBJECT or not issubclass(cls, Enum):
        return False
    base = next((each for each in _AS_BUILT_IN if issubclass(cls, each)), None)
    return base is not None and all(
        class_member(cls, name) is class_member(base, name)
        for name in methods
        if name != "__len__" or base is str  # The truth of a number needs no length.
    )


def _built_in_value(member: Enum, _: str) -> Any:
    """An enum with a `__new__` of its own may have a `value` that differs from this."""
    base = next(each for each in _AS_BUILT_IN if isinstance(member, each))
    return _AS_BUILT_IN[base](member)


_ENUM_VALUE = Source(Place.FIXED, "value", _built_in_value)


def unwrapped(cx: Context, value: Scalar, methods: Collection[str]) -> Scalar:
    """The value, with the members of such enums replaced by their values."""

    def act(each: Scalar, is_wrapped: bool) -> Value:
        return storage.read(cx, each, _ENUM_VALUE) if is_wrapped else each

    result = by_variant(
        cx, value, lambda variant: _acts_as_value(variant, methods), act
    )
    assert isinstance(result, Scalar)
    return result


def as_number(cx: Context, value: Value) -> Scalar:
    """Leave to Python unless the value is a number."""
    if not isinstance(value, Scalar):
        cx.refuse(f"this calculates with {value}")
    if all(each.kind is Kind.NUMBER for each in value.type):
        return value
    value = unwrapped(cx, value, _ARITHMETIC)
    others = [
        v
        for v in cx.schema.ordered(value.type)
        if v.kind is not Kind.NUMBER and v is not NONE
    ]
    # The items of a tuple share one type, so `("lathe", 12.0)` is no sign of an obstacle.
    if any(each.kind is Kind.NUMBER for each in value.type):
        others = [v for v in others if v is HUGE_INT or hasattr(v.cls, "__neg__")]
    return cx.require(
        value, NUMBERS.values(), _no_number(others[0]) if others else None
    )


def _no_number(variant: Variant) -> Obstacle:
    reason = f"this calculates with {variant}"
    if variant is HUGE_INT:
        return Obstacle(
            reason, "keep ints below 2**63, and below 2**53 where floats are kept too"
        )
    if variant.cls.__name__ == "ndarray":
        return Obstacle(reason, "loop over its items")
    return Obstacle(reason, "keep the quantity as a float or an int")


def as_float(cx: Context, value: Value) -> Operand:
    return cx.ir.convert(as_number(cx, value).number, F64)


def as_index(cx: Context, value: Value) -> Operand:
    """For where Python takes nothing but an int."""
    whole = (
        each
        for tag, each in NUMBERS.items()
        if not tag & REAL and each is not NUMPY_BOOL
    )
    return cx.ir.convert(cx.require(as_number(cx, value), whole).number, I64)


def has_bit(cx: Context, value: Scalar, bit: int) -> Operand:
    """The test whether a number is a float, or whether it is one of NumPy's."""
    return cx.is_any_of(value, (each for tag, each in NUMBERS.items() if tag & bit))


def is_finite(cx: Context, real: Operand) -> Operand:
    return cx.ir.op("lt", cx.ir.op("abs", real), math.inf)


def to_int(cx: Context, value: Value, rounding: str | None) -> Scalar:
    """An int from a number, by `floor`, `ceil` or `rint`, or else towards zero."""
    given = as_number(cx, value)
    if rounding:
        cx.exit_if(cx.is_any_of(given, [NUMPY_BOOL]))
    if (word := given.number).word != F64:
        if rounding:  # `math.floor` takes NumPy's ints by way of a float.
            cx.exact_float(word)
        return number(cx.ir.convert(word, I64))
    cx.exit_unless(cx.ir.op("lt", cx.ir.op("abs", word), _LARGEST_INT))
    return number(cx.ir.op("to_int", cx.ir.op(rounding, word) if rounding else word))


def bit_length(cx: Context, value: Scalar) -> Scalar:
    size = unary(cx, "abs", value).number
    return number(cx.ir.op("sub", 64, cx.ir.op("leading_zeros", size)))


def c_function(cx: Context, name: str, *arguments: Operand) -> Operand:
    """Python raises, or has a rule of its own, only where something is not finite."""
    if not address_of(name):
        cx.refuse(f"this Python has a `math.{name}` of its own")
    for each in arguments if len(arguments) == 2 else ():
        cx.exit_unless(is_finite(cx, each))
    result = cx.ir.value("math", F64, *arguments, detail=name)
    cx.exit_unless(is_finite(cx, result))
    return result


def unary(cx: Context, op: str, value: Value) -> Scalar:
    """`neg`, `pos`, `abs` or `invert`."""
    ir, given = cx.ir, as_number(cx, value)
    cx.exit_if(cx.is_any_of(given, [NUMPY_BOOL]))
    if given.number.word == F64 and op != "invert":
        real = given.number if op == "pos" else ir.op(op, given.number)
        return _result(cx, given, given, INTEGRAL, real)
    given = cx.require(given, (each for tag, each in NUMBERS.items() if not tag & REAL))
    whole = ir.convert(given.number, I64)
    if op in ("neg", "abs"):
        negated = _checked(cx, "sub", literal(0), whole)
        whole = (
            negated if op == "neg" else ir.select(ir.op("lt", whole, 0), negated, whole)
        )
    return _result(
        cx, given, given, INTEGRAL, ir.op("xor", whole, -1) if op == "invert" else whole
    )


def binary(cx: Context, operator: ast.operator, left: Value, right: Value) -> Scalar:
    if isinstance(operator, ast.MatMult):
        cx.refuse("this uses `@`", "write the products as loops")
    a, b = as_number(cx, left), as_number(cx, right)
    if isinstance(operator, _BITWISE):
        return _bitwise(cx, operator, a, b)
    _shun_numpy_logic(cx, a, b)
    is_float = any(all(v.subject & REAL for v in each.type) for each in (a, b))
    if is_float or isinstance(operator, ast.Div):
        # Python divides two ints exactly, and rounds once.
        x, y = (
            as_float(cx, v) if is_float else cx.exact_float(v.number) for v in (a, b)
        )
        return _result(cx, a, b, INTEGRAL | REAL, _of_floats(cx, operator, x, y))
    if isinstance(operator, ast.Pow):
        return _power(cx, a, b)
    if F64 in (a.number.word, b.number.word):
        x, y = cx.exact_float(a.number), cx.exact_float(b.number)
        return _result(cx, a, b, INTEGRAL, _of_floats(cx, operator, x, y))
    x, y = cx.ir.convert(a.number, I64), cx.ir.convert(b.number, I64)
    return _result(cx, a, b, INTEGRAL, _of_integers(cx, operator, x, y))


def order(cx: Context, op: str, a: Scalar, b: Scalar) -> Scalar:
    """`lt`, `le`, `eq` or `ne` of two numbers. NumPy's give a truth value of NumPy's."""
    if F64 in (a.number.word, b.number.word):
        test = cx.ir.op(op, cx.exact_float(a.number), cx.exact_float(b.number))
    else:
        test = cx.ir.op(op, cx.ir.convert(a.number, I64), cx.ir.convert(b.number, I64))
    type_ = frozenset(
        NUMBERS[(x.subject | y.subject) & NUMPY] for x in a.type for y in b.type
    )
    return cx.scalar(
        type_, lambda: cx.ir.op("and", cx.ir.op("or", a.tag, b.tag), NUMPY), test
    )


def _result(cx: Context, a: Scalar, b: Scalar, bits: int, word: Operand) -> Scalar:
    """The outcome of an operation, whose tag has these bits and those of its operands."""
    ir = cx.ir
    type_ = frozenset(
        NUMBERS[x.subject | y.subject | bits] for x in a.type for y in b.type
    )
    result = cx.scalar(
        type_, lambda: ir.op("or", ir.op("or", a.tag, b.tag), bits), word
    )
    if word.word != F64:
        return result
    if (is_whole := ir.negation(has_bit(cx, result, REAL))) is not FALSE:
        cx.exit_if(
            ir.op("and", is_whole, ir.op("le", float(EXACT), ir.op("abs", word)))
        )
        # An int has no minus zero, and adding zero removes that.
        result.number = ir.select(is_whole, ir.op("add", word, 0.0), word)
    if (is_numpys := has_bit(cx, result, NUMPY)) is not FALSE:  # NumPy would warn.
        cx.exit_if(ir.op("and", is_numpys, ir.negation(is_finite(cx, word))))
    return result


def _shun_numpy_logic(cx: Context, a: Scalar, b: Scalar) -> None:
    """Between truth values, NumPy's arithmetic is logic."""
    if NUMPY_BOOL in a.type | b.type:
        cx.exit_if(cx.ir.op("eq", cx.ir.op("or", a.tag, b.tag), NUMPY_BOOL.subject))


def _of_floats(cx: Context, operator: ast.operator, x: Operand, y: Operand) -> Operand:
    if isinstance(operator, ast.Pow):
        if (
            isinstance(x, Literal)
            and isinstance(y, Literal)
            and 1e-3 < x.value < 1e3
            and abs(y.value) < 100
        ):
            return literal(x.value**y.value)
        if isinstance(y, Literal) and y.value == 2 and has_exact_pow():
            return as_float(cx, cx.call(floats.square, number(x)))
        return c_function(cx, "pow", x, y)
    if isinstance(operator, ast.Mod | ast.FloorDiv):
        function = (
            floats.modulo if isinstance(operator, ast.Mod) else floats.floor_quotient
        )
        return as_float(cx, cx.call(function, number(x), number(y)))
    if isinstance(operator, ast.Div):
        cx.exit_if(cx.ir.op("eq", y, 0.0))
    return cx.ir.op(_NAMES.get(type(operator), "div"), x, y)


def _of_integers(
    cx: Context, operator: ast.operator, x: Operand, y: Operand
) -> Operand:
    ir = cx.ir
    if not isinstance(operator, ast.Mod | ast.FloorDiv):
        return _checked(cx, _NAMES[type(operator)], x, y)
    cx.exit_if(ir.op("eq", y, 0))
    cx.exit_if(ir.op("and", ir.op("eq", y, -1), ir.op("eq", x, -(2**63))))
    # The processor rounds towards zero, and Python downwards.
    rest = ir.op("rem", x, y)
    is_off = ir.op("and", ir.op("ne", rest, 0), ir.op("lt", ir.op("xor", rest, y), 0))
    if isinstance(operator, ast.Mod):
        return ir.op("add", rest, ir.select(is_off, y, literal(0)))
    return ir.op("sub", ir.op("quot", x, y), ir.convert(is_off, I64))


def _checked(cx: Context, op: str, x: Operand, y: Operand) -> Operand:
    if not cx.frame.is_trusted:
        cx.exit_if(cx.ir.op(f"{op}_overflows", x, y))
    return cx.ir.op(op, x, y)


def _power(cx: Context, a: Scalar, b: Scalar) -> Scalar:
    """Of two numbers that may both be ints, whose power is a float if it is negative."""
    ir, exponent = cx.ir, b.number
    if (
        a.number.word != F64
        and isinstance(exponent, Literal)
        and 0 <= exponent.value <= 8
        and exponent.word == I64
    ):
        base, product = ir.convert(a.number, I64), literal(1)
        power: Operand = product
        for _ in range(exponent.value):
            power = _checked(cx, "mul", power, base)
        return _result(cx, a, b, INTEGRAL, power)
    x, y = cx.exact_float(a.number), cx.exact_float(exponent)
    is_negative = ir.op("lt", y, 0.0)
    if is_negative is not FALSE:
        is_numpys = ir.op("or", has_bit(cx, a, NUMPY), has_bit(cx, b, NUMPY))
        cx.exit_if(ir.op("and", is_negative, is_numpys))
        real = ir.select(is_negative, literal(INTEGRAL | REAL), literal(0))
        b = Scalar(b.type | {NUMBERS[INTEGRAL | REAL]}, ir.op("or", b.tag, real), y)
    return _result(cx, a, b, INTEGRAL, c_function(cx, "pow", x, y))


def _bitwise(cx: Context, operator: ast.operator, a: Scalar, b: Scalar) -> Scalar:
    ir, whole = cx.ir, [each for tag, each in NUMBERS.items() if not tag & REAL]
    a, b = cx.require(a, whole), cx.require(b, whole)
    if type(operator) in _NAMES:
        word = I1 if a.number.word == b.number.word == I1 else I64
        x, y = ir.convert(a.number, word), ir.convert(b.number, word)
        return _result(cx, a, b, 0, ir.op(_NAMES[type(operator)], x, y))
    _shun_numpy_logic(cx, a, b)
    x, y = ir.convert(a.number, I64), ir.convert(b.number, I64)
    cx.exit_if(ir.op("or", ir.op("lt", y, 0), ir.op("lt", 62, y)))
    if isinstance(operator, ast.RShift):
        return _result(cx, a, b, INTEGRAL, ir.op("shr", x, y))
    return _result(cx, a, b, INTEGRAL, _checked(cx, "mul", x, ir.op("shl", 1, y)))
