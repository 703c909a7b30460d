"""Operators on values, each to the last bit as CPython computes it, or not at all."""

import ast
from collections.abc import Callable
from enum import Enum
from typing import Any

from . import kinds, library
from .kinds import (
    BOOL,
    FLOAT,
    INT,
    MIXED,
    Group,
    Items,
    Known,
    Link,
    Symbol,
    Tag,
    Value,
)
from .refusal import Refusal
from .writer import Writer, as_float

TRUE, FALSE = Value(BOOL, ("True",)), Value(BOOL, ("False",))

_SIGNS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.MatMult: "@",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}


def literal(number: float) -> Value:
    if type(number) is int and abs(number) >= kinds.LARGEST:
        raise Refusal("this int is too large for a machine word")
    code = repr(number).replace("inf", "math.inf")
    kind = {bool: BOOL, int: INT, float: FLOAT}[type(number)]
    return Value(kind, (f"({code})" if code[0] == "-" else code,))


def boolean(code: str | bool) -> Value:
    return Value(BOOL, (str(code) if isinstance(code, bool) else f"({code})",))


def negation(test: Value) -> Value:
    return {TRUE: FALSE, FALSE: TRUE}.get(test) or boolean(f"not {test.code}")


def either(tests: list[Value]) -> Value:
    tests = [each for each in tests if each != FALSE]
    if TRUE in tests or not tests:
        return boolean(bool(tests))
    return boolean(" | ".join(each.code for each in tests))


class Arithmetic:
    def __init__(
        self, writer: Writer, trusted: bool, inline: Callable[..., Value]
    ) -> None:
        self.writer = writer
        self._trusted = trusted  # its integers are indices, which cannot overflow
        self._inline = inline

    # Conversions

    def number(self, value: Value) -> Value:
        if value.kind == kinds.NONE:
            self.writer.fail()
        if value.kind == kinds.MAYBE:
            self.writer.spoil_if(f"{value.words[1]} == {Tag.NONE}")
            return Value(MIXED, value.words)
        if value.kind not in kinds.NUMBERS:
            raise Refusal(f"this calculates with {value.kind.name}")
        return value

    def real(self, value: Value) -> str:
        return as_float(self.number(value))

    def integer(self, value: Value) -> str:
        """Where Python takes nothing but an int, as for an index."""
        value = self.number(value)
        if value.kind == FLOAT:
            self.writer.fail()
        if value.kind == MIXED:
            self.writer.spoil_if(f"{value.words[1]} == {Tag.FLOAT}")
            return self.rounded(value, "int").code
        return value.code if value.kind == INT else f"int({value.code})"

    def rounded(self, value: Value, how: str) -> Value:
        """An int from a number, by `int`, `round`, `math.floor` or `math.ceil`."""
        value = self.number(value)
        if value.kind in (INT, BOOL):
            return Value(INT, (self.integer(value),))
        code = self.writer.name(value.code)
        self.writer.fail_if(f"not abs({code}) < {float(kinds.LARGEST)}")
        return Value(
            INT, (f"int(numpy.rint({code}))" if how == "round" else f"{how}({code})",)
        )

    def truth(self, value: Value) -> Value:
        match value.kind:
            case kinds.BOOL:
                return value
            case kinds.FLOAT | kinds.INT | kinds.MIXED | kinds.MAYBE | kinds.SPAN:
                return boolean(f"{value.code} != 0")
            case Known(known):
                return boolean(known is not None)
            case Group(members):
                return boolean(bool(members))
            case Items():
                return boolean(f"{value.words[0]} < {value.words[1]}")
            case Link(tables) if not any(
                hasattr(t.cls, "__bool__") or hasattr(t.cls, "__len__") for t in tables
            ):
                return negation(self.is_none(value))
        raise Refusal(f"this asks whether {value.kind.name} is true")

    # Operators

    def unary(self, operator: ast.unaryop, value: Value) -> Value:
        if isinstance(operator, ast.Invert):
            return self._checked(f"~{self.integer(value)}")
        sign = "-" if isinstance(operator, ast.USub) else "+"
        return self.signed(value, sign + "{}")

    def signed(self, value: Value, form: str) -> Value:
        """`-x`, `+x` or `abs(x)`."""
        value = self.number(value)
        if value.kind == MIXED:
            return self._mixed(form.format(value.code), f"{value.words[1]} != 0")
        code = value.code if value.kind == FLOAT else self.integer(value)
        return Value(FLOAT if value.kind == FLOAT else INT, (f"({form.format(code)})",))

    def binary(self, operator: ast.operator, left: Value, right: Value) -> Value:
        sign, left, right = (
            _SIGNS[type(operator)],
            self.number(left),
            self.number(right),
        )
        both = {left.kind, right.kind}
        if sign == "@":
            raise Refusal("`@` is not compiled")
        if sign in ("&", "|", "^", "<<", ">>"):
            return self._bitwise(sign, left, right)
        if sign == "/":
            return self._divided(left, right)
        if FLOAT in both:
            return Value(
                FLOAT, (self._of_floats(sign, as_float(left), as_float(right)),)
            )
        if MIXED not in both and sign != "**":
            return self._of_integers(sign, self.integer(left), self.integer(right))
        a, b = (
            self.writer.name(self.writer.exact_float(each)) for each in (left, right)
        )
        wholes = [f"({v.words[1]} != 0)" for v in (left, right) if v.kind == MIXED]
        if sign == "**" and not right.code.isdecimal():
            wholes.append(f"({b} >= 0.0)")
        result = self._mixed(self._of_floats(sign, a, b), " & ".join(wholes) or "True")
        return result if wholes else self.rounded(result, "int")

    def c_call(self, name: str, *arguments: str) -> str:
        """Python raises, or has a rule of its own, only where something is not finite."""
        function = self.writer.c_function(name)
        arguments = tuple(map(self.writer.name, arguments))
        call = f"call{len(arguments)}({function}, {', '.join(arguments)})"
        result = self.writer.assign(call, name)
        # With two arguments, Python settles infinities without asking the C library.
        for each in [result, *arguments] if len(arguments) == 2 else [result]:
            if not each[0].isdigit():
                self.writer.spoil_if(f"not abs({each}) < math.inf")
        return result

    def _divided(self, left: Value, right: Value) -> Value:
        # Python divides two ints exactly, and rounds once.
        real = as_float if FLOAT in (left.kind, right.kind) else self.writer.exact_float
        return Value(FLOAT, (f"({real(left)} / {self._divisor(real(right))})",))

    def _divisor(self, code: str) -> str:
        code = self.writer.name(code)
        if not code[0].isdigit() or not float(code):
            self.writer.spoil_if(f"{code} == 0")
        return code

    def _of_floats(self, sign: str, a: str, b: str) -> str:
        if sign == "**":
            return self.c_call("pow", a, b)
        if sign in ("%", "//"):
            function = library.modulo if sign == "%" else library.floor_quotient
            return self._inline(function, Value(FLOAT, (a,)), Value(FLOAT, (b,))).code
        return f"({a} {sign} {b})"

    def _of_integers(self, sign: str, a: str, b: str) -> Value:
        if sign in ("%", "//"):
            return Value(INT, (f"({a} {sign} {self._divisor(b)})",))
        if sign == "*" and not self._trusted:
            # As a variable, since Python would fold two literals into any size of int.
            a, b = self.writer.assign(a, "n"), self.writer.name(b)
            self.writer.fail_if(f"abs(1.0 * {a} * {b}) >= 4e18")
            return Value(INT, (f"({a} * {b})",))
        return self._checked(f"{a} {sign} {b}")

    def _bitwise(self, sign: str, left: Value, right: Value) -> Value:
        if sign in "&|^" and left.kind == right.kind == BOOL:
            return boolean(f"{left.code} {sign} {right.code}")
        if sign in "&|^" and {left.kind, right.kind} <= {BOOL, MIXED}:
            raise Refusal(f"`{sign}` is used on what is sometimes a bool")
        a, b = self.integer(left), self.writer.name(self.integer(right))
        if sign in "&|^":
            return self._checked(f"{a} {sign} {b}")
        if not (b.isdecimal() and int(b) < 62):
            b = self.writer.assign(b, "n")
            self.writer.fail_if(f"not 0 <= {b} < 62")
        if sign == "<<":
            return self._of_integers("*", a, f"(1 << {b})")
        return Value(INT, (f"({a} >> {b})",))

    def _checked(self, code: str) -> Value:
        if self._trusted:
            return Value(INT, (f"({code})",))
        result = self.writer.assign(code, "n")
        self.writer.fail_if(f"abs({result}) >= {kinds.LARGEST}")
        return Value(INT, (result,))

    def _mixed(self, code: str, is_whole: str) -> Value:
        """The result of an operation that is an int if its operands are."""
        writer = self.writer
        result, whole = writer.assign(code, "x"), writer.assign(is_whole, "whole")
        writer.spoil_if(f"{whole} & (abs({result}) >= {float(kinds.EXACT)})")
        writer.line(f"if {whole}: {result} += 0.0")  # an int has no minus zero
        return Value(MIXED, (result, writer.assign(f"int({whole})", "tag")))

    # Comparisons

    def compare(self, operator: ast.cmpop, left: Value, right: Value) -> Value:
        if isinstance(operator, ast.Is | ast.IsNot):
            same = self._identical(left, right)
            return same if isinstance(operator, ast.Is) else negation(same)
        sign = _SIGNS[type(operator)]
        numeric = all(v.kind in (*kinds.NUMBERS, kinds.MAYBE) for v in (left, right))
        if sign in ("==", "!=") and not numeric:
            equal = self._equal(left, right)
            return equal if sign == "==" else negation(equal)
        left, right = self.number(left), self.number(right)
        if {left.kind, right.kind} <= {INT, BOOL}:
            return boolean(f"{self.integer(left)} {sign} {self.integer(right)}")
        real = self.writer.exact_float
        return boolean(f"{real(left)} {sign} {real(right)}")

    def shun_nan(self, value: Value) -> None:
        """Before a search: Python finds a NaN by identity, if at all."""
        if value.kind in (FLOAT, MIXED, kinds.MAYBE):
            self.writer.spoil_if(f"math.isnan({value.code})")

    def is_none(self, value: Value) -> Value:
        match value.kind:
            case Link(optional=True) | Symbol(optional=True):
                return boolean(f"{value.code} < 0")
            case kinds.MAYBE:
                return boolean(f"{value.words[1]} == {Tag.NONE}")
        return boolean(value.kind == kinds.NONE)

    def is_instance(self, value: Value, cls: type) -> Value:
        def holds(actual: type) -> bool:
            return issubclass(actual, cls)

        tests = [self.is_none(value)] if holds(type(None)) else []
        match value.kind:
            case kinds.FLOAT | kinds.INT | kinds.BOOL:
                cls_of: dict[object, type] = {FLOAT: float, INT: int, BOOL: bool}
                return boolean(holds(cls_of[value.kind]))
            case kinds.MIXED | kinds.MAYBE:
                tags = [
                    tag for tag, each in enumerate((float, int, bool)) if holds(each)
                ]
                return either(
                    [*tests, *(boolean(f"{value.words[1]} == {t}") for t in tags)]
                )
            case Link(tables, optional):
                numbers = [table.number for table in tables if holds(table.cls)]
                if len(numbers) == len(tables) and not optional:
                    return TRUE
                return either(
                    [
                        *tests,
                        *(boolean(f"{value.table_number} == {n}") for n in numbers),
                    ]
                )
            case Known(None):
                return either(tests)
        raise Refusal(f"this asks for the class of {value.kind.name}")

    def _identical(self, left: Value, right: Value) -> Value:
        if kinds.NONE in (left.kind, right.kind):
            return self.is_none(right if left.kind == kinds.NONE else left)
        match left.kind, right.kind:
            case Link(mine), Link(yours):
                same = f"({left.code} == {right.code})"
                if len(mine) > 1 or mine != yours:
                    same += f" & ({left.table_number} == {right.table_number})"
                return boolean(same)
            case Symbol(these), Symbol(those) if str not in these | those:
                return boolean(f"{left.code} == {right.code}")
            case (kinds.BOOL, kinds.BOOL):
                return boolean(f"{left.code} == {right.code}")
            case Known(), Known():
                return boolean(left.kind == right.kind)
        raise Refusal(f"this asks whether {left.kind.name} is {right.kind.name}")

    def _equal(self, left: Value, right: Value) -> Value:
        classes = {cls for value in (left, right) for cls in _classes_of(value)}
        if all(
            cls.__eq__ is object.__eq__ and cls.__ne__ is object.__ne__
            for cls in classes
        ):
            return self._identical(left, right)
        if len(classes) == 1 and _equals_by_value(*classes):
            if kinds.NONE in (left.kind, right.kind):
                return self._identical(left, right)
            if isinstance(left.kind, Symbol) and isinstance(right.kind, Symbol):
                return boolean(f"{left.code} == {right.code}")
        raise Refusal(f"this compares {left.kind.name} with {right.kind.name} by `==`")


def _classes_of(value: Value) -> list[Any]:
    if isinstance(value.kind, Link):
        return [table.cls for table in value.kind.tables]
    return list(value.kind.classes) if isinstance(value.kind, Symbol) else []


def _equals_by_value(cls: Any) -> bool:
    return cls is str or (
        issubclass(cls, Enum) and cls.__eq__ in (str.__eq__, int.__eq__)
    )
