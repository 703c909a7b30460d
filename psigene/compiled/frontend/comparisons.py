"""Truth, equality, identity, order and class tests, for values of any type."""

import ast
from collections import deque
from collections.abc import Hashable, Iterator
from types import FunctionType
from typing import Any

from ..ir.builder import FALSE, TRUE, literal, zero
from ..ir.nodes import F64, I1, Operand
from ..state.assumptions import Lookup
from ..state.types import (
    ABSENT,
    BOOL,
    NONE,
    NUMPY,
    NUMPY_BOOL,
    TEXT,
    Kind,
    Variant,
    number_word,
)
from . import arithmetic, records, sequences
from .context import Context
from .exits import Obstacle
from .flow import branch, by_variant
from .library import ordering
from .values import (
    Generator,
    Keywords,
    Macro,
    Scalar,
    ScratchList,
    Series,
    Tuple,
    Value,
    known,
    number,
)

_ORDERS: dict[type, tuple[str, bool]] = {
    ast.Lt: ("lt", False),
    ast.LtE: ("le", False),
    ast.Gt: ("lt", True),
    ast.GtE: ("le", True),
}
EQUALITY = ("__eq__", "__ne__", "__hash__")
_ORDER_METHODS = ("__lt__", "__le__", "__gt__", "__ge__")
_TRUTH = ("__bool__", "__len__")


def special(cx: Context, variant: Variant, name: str) -> Any:
    """A class's special method, such as `__eq__`, or ABSENT."""
    return cx.schema.assumptions.meaning(Lookup.CLASS, variant.cls, name)


def truth(cx: Context, value: Value) -> Operand:
    if isinstance(value, Tuple):
        return literal(bool(value.members))
    if isinstance(value, ScratchList):
        return cx.ir.op("lt", 0, value.length)
    if isinstance(value, Macro | Keywords):
        return literal(isinstance(value, Macro) or bool(value.values))
    if not isinstance(value, Scalar):
        cx.refuse(f"this asks whether {value} is true")
    if all(each.kind is Kind.NUMBER for each in value.type):
        word = value.number
        return word if word.word == I1 else cx.ir.op("ne", word, zero(word.word))
    value = arithmetic.unwrapped(cx, value, _TRUTH)

    def act(alike: Scalar, how: Any) -> Value:
        if isinstance(how, bool):
            return number(literal(how))
        if how is TEXT:
            return number(cx.ir.op("ne", alike.row, cx.text("").row))
        if how is Kind.COLLECTION:
            return number(cx.ir.op("lt", 0, sequences.length(cx, alike)))
        if how is not Kind.NUMBER and not isinstance(how, FunctionType):
            cx.refuse(
                f"this asks whether {alike} is true",
                "compare it, or its length, with something",
            )
        return number(
            truth(cx, alike if how is Kind.NUMBER else _checked_call(cx, how, alike))
        )

    result = by_variant(cx, value, lambda variant: _way_to_truth(cx, variant), act)
    assert isinstance(result, Scalar)
    return result.number


def _checked_call(cx: Context, method: FunctionType, obj: Scalar) -> Value:
    result = cx.call(method, obj)
    if method.__name__ == "__len__":
        cx.exit_if(cx.ir.op("lt", arithmetic.as_index(cx, result), 0))
        return result
    return cx.require(arithmetic.as_number(cx, result), [BOOL])


def _way_to_truth(cx: Context, variant: Variant) -> Hashable:
    if variant in (NONE, TEXT):
        return variant is TEXT and TEXT
    if variant.kind is Kind.ARRAY:
        return None if variant.subject.__name__ == "ndarray" else Kind.COLLECTION
    if variant.kind in (Kind.NUMBER, Kind.COLLECTION):
        return variant.kind
    methods = (special(cx, variant, name) for name in _TRUTH)
    method = next((each for each in methods if each is not ABSENT), True)
    return method if method is True or isinstance(method, FunctionType) else None


def compare(cx: Context, operator: ast.cmpop, left: Value, right: Value) -> Value:
    if isinstance(operator, ast.Is | ast.IsNot):
        same = identical(cx, left, right)
        return number(same if isinstance(operator, ast.Is) else cx.ir.negation(same))
    if type(operator) in _ORDERS:
        op, is_swapped = _ORDERS[type(operator)]
        left, right = _ordered_by_fields(cx, operator, left, right)
        if _are_alike_sequences(left, right):
            pair = (right, left) if is_swapped else (left, right)
            return cx.call(ordering.is_before, *pair, number(literal(op == "le")))
        if isinstance(operator, ast.Lt) and (
            method := python_method(cx, left, "__lt__")
        ):
            return cx.require(
                arithmetic.as_number(cx, cx.call(method, left, right)), [BOOL]
            )
        a, b = arithmetic.as_number(cx, left), arithmetic.as_number(cx, right)
        return arithmetic.order(cx, op, *((b, a) if is_swapped else (a, b)))
    return equality(cx, "eq" if isinstance(operator, ast.Eq) else "ne", left, right)


def _ordered_by_fields(cx: Context, operator: ast.cmpop, *pair: Value) -> list[Value]:
    """Two records as the tuples that they compare like, and other values as they are."""
    method = _ORDER_METHODS[list(_ORDERS).index(type(operator))]
    variant, other = (v.variant if isinstance(v, Scalar) else None for v in pair)
    names = (
        variant and variant is other and records.compared_fields(cx, variant, method)
    )
    if names:
        return [fields_of(cx, each, names) for each in pair]
    return [records.opened(cx, each, *_ORDER_METHODS) for each in pair]


def fields_of(cx: Context, obj: Value, names: list[str]) -> Tuple:
    return Tuple([cx.call(getattr, obj, cx.text(each)) for each in names])


def _are_alike_sequences(*values: Value) -> bool:
    return any(all(sequences.is_all(v, cls) for v in values) for cls in (tuple, list))


def python_method(cx: Context, value: Value, name: str) -> FunctionType | None:
    """The special method that all its variants have, if that is written in Python."""
    variants = value.type if isinstance(value, Scalar) else ()
    methods = {special(cx, v, name) if v.has_identity else None for v in variants}
    return (
        method
        if len(methods) == 1 and type(method := methods.pop()) is FunctionType
        else None
    )


def equality(cx: Context, op: str, left: Value, right: Value) -> Value:
    left, right = (records.opened(cx, each, *EQUALITY) for each in (left, right))
    if _are_alike_sequences(left, right):
        same = truth(cx, _are_equal_sequences(cx, left, right))
        return number(same if op == "eq" else cx.ir.negation(same))
    for this, that in (left, right), (right, left):
        if isinstance(this, Scalar) and len({v.cls is tuple for v in this.type}) > 1:
            return _equality_by_kind(cx, op, this, that)
    for this, that in (left, right), (right, left):
        if sequences.is_all(this, tuple) and isinstance(that, Scalar):
            cx.exit_if(arithmetic.has_bit(cx, _comparable(cx, that), NUMPY))
            return number(literal(op == "ne"))
    if not (isinstance(left, Scalar) and isinstance(right, Scalar)):
        cx.refuse(
            f"this compares {left} with {right}", "compare their items one by one"
        )
    a, b = _comparable(cx, left), _comparable(cx, right)

    def act(x: Scalar, y: Scalar, are_numbers: tuple[bool, bool]) -> Value:
        if all(are_numbers):
            return arithmetic.order(cx, op, x, y)
        for each in (x, y):  # The class of NumPy's answer depends on its version.
            cx.exit_if(arithmetic.has_bit(cx, each, NUMPY))
        same = FALSE if any(are_numbers) else _are_equal_objects(cx, x, y)
        return number(same if op == "eq" else cx.ir.negation(same))

    def is_number(variant: Variant) -> bool:
        return variant.kind is Kind.NUMBER

    return by_variant(
        cx,
        a,
        is_number,
        lambda x, first: by_variant(
            cx, b, is_number, lambda y, second: act(x, y, (first, second))
        ),
    )


def _are_equal_sequences(cx: Context, left: Value, right: Value) -> Value:
    """One that is written out needs no loop, and its items may be of unlike types."""
    written, other = (right, left) if isinstance(right, Tuple) else (left, right)
    if not isinstance(written, Tuple):
        return cx.call(ordering.are_equal, left, right)
    series, count = sequences.series_of(cx, other), len(written.members)
    pairs = (
        (each, series.item(literal(at))) for at, each in enumerate(written.members)
    )
    return _and(cx, cx.ir.op("eq", series.length, count), pairs)


def _and(cx: Context, test: Operand, pairs: Iterator[tuple[Value, ...]]) -> Value:
    """Whether the test holds, and each pair is equal. A pair is read only if it matters."""

    def rest() -> Value:
        if (pair := next(pairs, None)) is None:
            return number(TRUE)
        if isinstance(one := pair[0], Scalar) and number_word(one.type) == F64:
            cx.exit_if(cx.ir.op("ne", one.number, one.number))  # A NaN has an identity.
        return _and(cx, truth(cx, equality(cx, "eq", *pair)), pairs)

    return branch(cx, test, rest, lambda: number(FALSE))


def _equality_by_kind(cx: Context, op: str, value: Scalar, other: Value) -> Value:
    """For a value that may or may not be a tuple."""
    return by_variant(
        cx, value, lambda v: v.cls is tuple, lambda one, _: equality(cx, op, one, other)
    )


def _are_equal_objects(cx: Context, a: Scalar, b: Scalar) -> Operand:
    def act(one: Scalar, variant: Variant | None) -> Value:
        if variant is None:
            return number(_same_row(cx, one, b))
        return branch(
            cx,
            cx.is_any_of(b, [variant]),
            lambda: cx.call(ordering.are_equal_objects, one, cx.narrowed(b, [variant])),
            lambda: number(FALSE),
        )

    def by_fields(variant: Variant) -> Variant | None:
        return variant if _is_dataclass(cx, variant) and variant in b.type else None

    return truth(cx, by_variant(cx, a, by_fields, act))


def are_fields_equal(cx: Context, a: Scalar, b: Scalar) -> Value:
    names = records.compared_fields(cx, a.only, "__eq__") or []
    return _and(cx, TRUE, ((_field(cx, a, n), _field(cx, b, n)) for n in names))


def _field(cx: Context, obj: Scalar, name: str) -> Value:
    """One that needs Python is no obstacle, since an earlier field mostly decides."""
    field = records.opened(cx, cx.call(getattr, obj, cx.text(name)), *EQUALITY)
    if not isinstance(field, Scalar) or sequences.is_all(field, list):
        return field
    field = arithmetic.unwrapped(cx, field, EQUALITY)
    return cx.require(
        field, (v for v in field.type if v.cls is tuple or _is_comparable(cx, v))
    )


def _is_dataclass(cx: Context, variant: Variant) -> bool:
    is_negated = special(cx, variant, "__ne__") is vars(object)["__ne__"]
    return is_negated and records.compared_fields(cx, variant, "__eq__") is not None


def _comparable(cx: Context, value: Scalar) -> Scalar:
    """Leave to Python unless it is a number, a string, a dataclass, or equal only to itself."""
    if all(each.kind is Kind.NUMBER for each in value.type):
        return value
    value = arithmetic.unwrapped(cx, value, EQUALITY)
    others = [v for v in cx.schema.ordered(value.type) if not _is_comparable(cx, v)]
    if not others:
        return value
    remedy = "compare with `is`, or compare attributes"
    obstacle = Obstacle(f"this compares {others[0]} by `==`", remedy)
    return cx.require(value, value.type.difference(others), obstacle)


def _is_comparable(cx: Context, variant: Variant) -> bool:
    if variant.kind is Kind.NUMBER or variant in (NONE, TEXT):
        return True
    methods = (
        special(cx, variant, name) is vars(object)[name]
        for name in ("__eq__", "__ne__")
    )
    return (variant.has_identity and all(methods)) or _is_dataclass(cx, variant)


def identical(cx: Context, left: Value, right: Value) -> Operand:
    if not (isinstance(left, Scalar) and isinstance(right, Scalar)):
        constants = (known(each) for each in (left, right))
        if any(each is None or isinstance(each, type) for each in constants):
            return FALSE
        cx.refuse(f"this asks whether {left} is {right}")
    ir = cx.ir
    _shun_unknown_identity(cx, left, right)
    same = _same_row(cx, left, right)
    if truths := left.type & right.type & {BOOL, NUMPY_BOOL}:
        a, b = (
            ir.op("ne", each.number, zero(each.number.word)) for each in (left, right)
        )
        differ = ir.op("and", cx.is_any_of(left, truths), ir.op("xor", a, b))
        same = ir.op("and", same, ir.negation(differ))
    return same


def _shun_unknown_identity(cx: Context, left: Scalar, right: Scalar) -> None:
    """A kernel cannot tell whether two equal floats, strings or the like are one object."""
    shared = {v.cls for v in left.type} & {v.cls for v in right.type}
    unclear = {
        v.cls: v
        for v in cx.schema.ordered(left.type | right.type)
        if v.cls in shared and not v.has_identity and v not in (BOOL, NUMPY_BOOL)
    }
    if unclear:
        name = min(map(str, unclear.values()))
        tests = (
            cx.is_any_of(each, [v for v in each.type if v.cls in unclear])
            for each in (left, right)
        )
        cx.exit_if(
            cx.ir.op("and", *tests),
            Obstacle(f"this asks whether {name} is another one", "compare with `==`"),
        )


def _same_row(cx: Context, a: Scalar, b: Scalar) -> Operand:
    if not (common := a.type & b.type):
        return FALSE
    with_rows = [each for each in common if each.has_rows]
    lacks_row = cx.ir.negation(cx.is_any_of(a, with_rows))
    same_row = (
        cx.ir.op("or", lacks_row, cx.ir.op("eq", a.row, b.row)) if with_rows else TRUE
    )
    return cx.ir.op("and", cx.ir.op("eq", a.tag, b.tag), same_row)


def is_instance(cx: Context, value: Value, classes: tuple[type, ...]) -> Operand:
    if isinstance(value, Tuple | ScratchList):
        return literal(issubclass(value.cls, classes))
    if isinstance(value, Generator | Series) and {*classes} <= {list, tuple, deque}:
        return FALSE
    if isinstance(value, Macro):
        value = value.keep()
    if not isinstance(value, Scalar):
        cx.refuse(f"this asks for the class of {value}")
    if posing := [
        v for v in cx.schema.ordered(value.type) if not is_ordinary(cx, v, "__class__")
    ]:
        obstacle = Obstacle(
            f"this asks for the class of {posing[0]}, which poses as another"
        )
        value = cx.require(value, value.type.difference(posing), obstacle)
    return cx.is_any_of(value, [v for v in value.type if issubclass(v.cls, classes)])


_PLAIN_GETTERS = (
    "object",
    "tuple",
    "int",
    "str",
    "float",
    "list",
    "dict",
    "SimpleNamespace",
    "method",
    "builtin_function_or_method",
    "partial",
    "BaseException",
    "Exception",
    "GeneratorExit",
    "Random",
    "timedelta",
    "ndarray",
)


def is_ordinary(cx: Context, variant: Variant, *inherited: str) -> bool:
    """Whether Python finds an object's attributes in the usual way."""
    if variant.kind is not Kind.OBJECT:
        return True
    getter = special(cx, variant, "__getattribute__")
    owner = getattr(getter, "__objclass__", None)
    are_objects = all(
        special(cx, variant, name) is vars(object)[name] for name in inherited
    )
    return owner is not None and owner.__name__ in _PLAIN_GETTERS and are_objects
