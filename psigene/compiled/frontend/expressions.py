"""Translating expressions. Whatever they do is written out in Python's order."""

import ast
from collections.abc import Callable
from functools import partial
from typing import Any

from ..ir.nodes import Operand
from ..state.types import BOOL, INT, NONE, Kind
from . import (
    arithmetic,
    assignments,
    closures,
    comparisons,
    containers,
    heap,
    iteration,
    keys,
    members,
    namespaces,
    narrowing,
    records,
    sequences,
)
from .context import Context, Frame, is_ours
from .exits import DeadEnd, Escape, Restart
from .flow import Loop, choose, leave_unless
from .iteration import Consumer
from .library import iterables
from .source import Definition, assigned_in, excerpt
from .values import (
    Arguments,
    Generator,
    Keywords,
    Macro,
    Scalar,
    ScratchList,
    Tuple,
    Unusable,
    Value,
    is_spent_by_use,
    known,
    number,
)

MOST_NESTED = 32
"""How many calls may be within each other."""

_MOST_SPREAD = 16
_UNARY: dict[type, str] = {ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"}
_WRAPPING: dict[type, str] = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul"}
_DISPLAYS: dict[type, type] = {ast.Tuple: tuple, ast.List: list, ast.Set: set}
_WITH_OPERANDS = ast.BinOp | ast.BoolOp | ast.Compare | ast.Call | ast.Tuple | ast.List
_REMEDIES: dict[type, str] = {
    ast.JoinedStr: "keep numbers or enum members, and make the text where it is shown",
    ast.DictComp: "use a list comprehension, or a generator",
    ast.SetComp: "use a list comprehension, or a generator",
    ast.Slice: "loop over a `range` of indices",
}


def evaluate(cx: Context, node: ast.expr) -> Value:
    frame = cx.frame
    outer, frame.node, obstructions = frame.node, node, cx.obstructions
    try:
        value = _evaluate(cx, node)
        if isinstance(value, Unusable):
            cx.refuse(
                f"`{excerpt(node)}` is sometimes one kind of value and sometimes another",
                "give it a tuple of the same length, or a single value, on every way",
            )
        return value
    except DeadEnd:
        if cx.unit.is_thorough and cx.obstructions > obstructions:
            _look_beside(cx, node, outer)
        raise
    finally:
        frame.node = outer


def _look_beside(cx: Context, failed: ast.expr, parent: ast.AST | None) -> None:
    """Translate the operands that an obstacle has cut off, in blocks that nothing leads to."""
    if not isinstance(parent, _WITH_OPERANDS):
        return
    parts = (
        each for each in ast.iter_child_nodes(parent) if type(each) is not ast.Starred
    )
    operands = [each for each in parts if isinstance(each, ast.expr)]
    if failed in operands[:-1]:
        cx.ir.block, cx.frame.node = cx.ir.new_block(), parent
        for operand in operands[operands.index(failed) + 1 :]:
            evaluate(cx, operand)  # If this fails too, it looks beside itself.


def condition(cx: Context, node: ast.expr) -> Operand:
    """The truth of an expression, whose operands then need not be of one kind."""
    if isinstance(node, ast.BoolOp):
        return comparisons.truth(
            cx, _chain(cx, node, node.values, lambda each: number(condition(cx, each)))
        )
    value, frame = evaluate(cx, node), cx.frame
    outer, frame.node = frame.node, node
    try:
        return comparisons.truth(cx, value)
    finally:
        frame.node = outer


def given(
    cx: Context, test: ast.expr, outcome: bool, act: Callable[[], Any] = lambda: None
) -> Any:
    """Act where a test has had this outcome."""
    narrowing.narrow(cx, test, outcome, evaluate)
    return act()


def _evaluate(cx: Context, node: ast.expr) -> Value:
    match node:
        case ast.Name(name):
            return _variable(cx, cx.frame.mangled(name))
        case ast.Attribute():
            return _attribute(cx, node, lambda value: value)
        case ast.Constant(fixed) if value := namespaces.embedded(cx, fixed):
            return value
        case ast.UnaryOp(
            ast.USub(), ast.Constant(int() | float() as fixed)
        ) if value := namespaces.embedded(cx, -fixed):
            return value
        case ast.UnaryOp(ast.Not(), operand):
            return number(cx.ir.negation(condition(cx, operand)))
        case ast.UnaryOp(operator, operand):
            return arithmetic.unary(cx, _UNARY[type(operator)], evaluate(cx, operand))
        case ast.BinOp(ast.BinOp() as left, ast.BitAnd(), right) if _is_plain(right):
            return _masked(cx, left, evaluate(cx, right))
        case ast.BinOp(left, operator, right):
            return _binary(cx, operator, evaluate(cx, left), evaluate(cx, right))
        case ast.BoolOp(_, operands):
            return _chain(cx, node, operands, partial(evaluate, cx))
        case ast.Compare(left, operators, operands):
            return _comparison(cx, evaluate(cx, left), operators, operands)
        case ast.IfExp(test, this, that):
            return choose(
                cx,
                condition(cx, test),
                partial(given, cx, test, True, partial(evaluate, cx, this)),
                partial(given, cx, test, False, partial(evaluate, cx, that)),
            )
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            return heap.fresh(cx, Tuple(_values(cx, items), _DISPLAYS[type(node)]))
        case ast.Dict(names, values) if all(names):
            pairs = zip(filter(None, names), values, strict=True)
            return heap.fresh(
                cx, Tuple([Tuple(_values(cx, [*each])) for each in pairs], dict)
            )
        case ast.Subscript(container, ast.Slice(start, stop, None)):
            parts = (
                evaluate(cx, each) if each else cx.constant(None)
                for each in (container, start, stop)
            )
            return containers.sliced(cx, *parts)
        case ast.Subscript(container, index):
            return subscript(cx, evaluate(cx, container), evaluate(cx, index))
        case ast.Call(ast.Attribute() as callee):
            return _attribute(cx, callee, partial(_call, cx, node))
        case ast.Call(callee):
            return _call(cx, node, evaluate(cx, callee))
        case ast.GeneratorExp():
            return _generator(cx, node)
        case ast.ListComp():
            return containers.collect(cx, _generator(cx, node))
        case ast.Lambda(ast.arguments([], parameters, None, [], [], None, []), body):
            return _lambda(cx, node, [each.arg for each in parameters], body)
        case ast.Lambda():
            return closure(cx, node, cx.frame)
        case ast.NamedExpr(target, value) if cx.frame.enclosing is None:
            assign(cx, target, result := evaluate(cx, value))
            return result
    reason = f"`{excerpt(node)}` is not in the compiled subset"
    cx.refuse(reason, *filter(None, [_REMEDIES.get(type(node))]))


def assign(cx: Context, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name(name):
            bind(cx, cx.frame.mangled(name), value)
        case ast.Attribute(owner, name):
            assignments.assign(cx, evaluate(cx, owner), cx.frame.mangled(name), value)
        case ast.Subscript(container, index):
            containers.set_item(cx, evaluate(cx, container), evaluate(cx, index), value)
        case ast.Tuple(targets) | ast.List(targets) if not any(
            isinstance(each, ast.Starred) for each in targets
        ):
            for each, part in zip(
                targets, iteration.unpack(cx, value, len(targets)), strict=True
            ):
                assign(cx, each, part)
        case _:
            cx.refuse(
                f"this assigns to `{excerpt(target)}`", "assign the items one by one"
            )


def bind(cx: Context, name: str, value: Value) -> None:
    """Give a variable of the present frame a value."""
    code = cx.frame.code
    if cx.frame.enclosing is None and name not in code.co_varnames + code.co_cellvars:
        cx.refuse(
            f"this assigns to `{name}`, which is outside the function",
            "keep it in an attribute of an object",
        )
    if is_spent_by_use(value) and not is_ours(code):
        cx.refuse(
            f"this keeps {value} in a variable",
            "make it a list, or write it where it is used",
        )
    cx.frame.variables[name] = value


def subscript(cx: Context, container: Value, index: Value) -> Value:
    if sequences.is_dict(container):
        return keys.look_up(cx, sequences.require_dict(cx, container), index)
    return sequences.item_at(cx, container, index)


def _variable(cx: Context, name: str) -> Value:
    frame = cx.frame
    while name not in frame.variables and frame.enclosing:
        frame = frame.enclosing
    value = frame.variables.get(name)
    if value is None:
        is_local = name in frame.code.co_varnames + frame.code.co_cellvars
        return cx.exit() if is_local else namespaces.global_name(cx, name)
    if isinstance(value, Unusable) and value.forgotten_by:
        cx.unit.carried.update(value.forgotten_by)
        raise Restart
    if isinstance(value, Unusable) and value.is_reported:
        cx.obstructions += 1
        cx.exit()
    return namespaces.present(cx, value) if isinstance(value, Scalar) else value


def _attribute(cx: Context, node: ast.Attribute, use: members.Use) -> Value:
    name = cx.frame.mangled(node.attr)
    match node.value:
        case ast.Call(ast.Name("super") as callee, [], []) if (
            known(evaluate(cx, callee)) is super
        ):
            receiver = cx.frame.receiver
            if not isinstance(receiver, Scalar):
                cx.refuse(
                    "this calls `super` in a comprehension",
                    "call it before the comprehension",
                )
            cls = known(namespaces.global_name(cx, "__class__"))
            return members.get_inherited(cx, receiver, cls, name, use)
    return members.get(cx, evaluate(cx, node.value), name, use)


def _values(cx: Context, nodes: list[ast.expr]) -> list[Value]:
    values: list[Value] = []
    for node in nodes:
        if not isinstance(node, ast.Starred):
            values.append(evaluate(cx, node))
        elif (spread := _spread(cx, evaluate(cx, node.value))) is not None:
            values += spread
        else:
            cx.refuse(
                f"`{excerpt(node)}` has no fixed length", "pass the items one by one"
            )
    return values


def _spread(cx: Context, value: Value) -> list[Value] | None:
    """Tuples that have all had one length so far, as positions do, are taken to keep it."""
    if isinstance(value := records.opened(cx, value), Tuple):
        return None if value.cls is set else value.members
    variants = value.type if isinstance(value, Scalar) else ()
    tables = (cx.unit.census.tables[v] for v in variants if v.cls is tuple)
    lengths = {len(each) for table in tables for each in table.objects}
    is_regular = len(lengths) == 1 and min(lengths) <= _MOST_SPREAD
    return iteration.unpack(cx, value, *lengths) if is_regular else None


def _call(cx: Context, node: ast.Call, callee: Value) -> Value:
    if known(callee) is print:  # Its arguments would often hide this reason.
        cx.refuse("this calls `print`")
    values, keywords = _values(cx, node.args), dict[str, Value]()
    for each in node.keywords:
        value = evaluate(cx, each.value)
        spread = Keywords({each.arg: value}) if each.arg else value
        if not isinstance(spread, Keywords):
            cx.refuse("this passes a dict by `**`", "name the arguments one by one")
        if not keywords.keys().isdisjoint(spread.values):
            cx.exit()
        keywords |= spread.values
    return cx.call(callee, *values, **keywords)


def _binary(cx: Context, operator: ast.operator, left: Value, right: Value) -> Value:
    options = [*(left.members if isinstance(left, Tuple) else [left]), right]
    if isinstance(operator, ast.BitOr) and all(
        isinstance(known(each), type) for each in options
    ):
        return Tuple(options)  # This is `A | B`, as `isinstance` takes it.
    return containers.binary(cx, operator, left, right)


def _is_plain(node: ast.expr) -> bool:
    """Such as `MASK` or `2**32 - 1`, which may be worked out before its turn."""
    if isinstance(node, ast.BinOp):
        return _is_plain(node.left) and _is_plain(node.right)
    return isinstance(node, ast.Name | ast.Constant)


def _masked(cx: Context, node: ast.BinOp, mask: Value) -> Value:
    """In `a * b + c & mask` the product may overflow, since only its low bits count."""

    def is_int(value: Value) -> bool:
        return isinstance(value, Scalar) and not value.type.isdisjoint([INT, BOOL])

    def wrapped(part: ast.expr) -> Value:
        if not (isinstance(part, ast.BinOp) and type(part.op) in _WRAPPING):
            return evaluate(cx, part)
        a: Any = wrapped(part.left)
        b: Any = wrapped(part.right)
        if not (is_int(a) and is_int(b)):
            if has_wrapped:
                cx.refuse(
                    "this masks a sum of ints and other numbers",
                    "convert them with `int`",
                )
            return _binary(cx, part.op, a, b)
        has_wrapped.append(part)
        words = (arithmetic.as_index(cx, cx.require(v, [INT, BOOL])) for v in (a, b))
        return number(cx.ir.op(_WRAPPING[type(part.op)], *words))

    has_wrapped: list[ast.expr] = []
    is_mask = isinstance(mask, Scalar) and mask.variant is INT
    value = wrapped(node) if is_mask else evaluate(cx, node)
    if has_wrapped:
        cx.exit_if(cx.ir.op("lt", arithmetic.as_index(cx, mask), 0))
    return _binary(cx, ast.BitAnd(), value, mask)


def _chain(
    cx: Context,
    node: ast.BoolOp,
    operands: list[ast.expr],
    value_of: Callable[[ast.expr], Value],
) -> Value:
    first = value_of(operands[0])
    if len(operands) == 1:
        return first
    test = comparisons.truth(cx, first)
    rest = partial(_chain, cx, node, operands[1:], value_of)
    rest = partial(given, cx, operands[0], isinstance(node.op, ast.And), rest)
    if isinstance(node.op, ast.And):
        return choose(cx, test, rest, lambda: _known_to_be(cx, first, False))
    return choose(cx, test, lambda: _known_to_be(cx, first, True), rest)


def _known_to_be(cx: Context, value: Value, truth: bool) -> Value:
    """In `x or y`, the result is None only if `y` is."""
    if not isinstance(value, Scalar) or not truth:
        return value
    others = [
        each
        for each in value.type
        if each.kind is not Kind.CONSTANT or each.subject is not None
    ]
    return cx.narrowed(value, others) if others else value


def _comparison(
    cx: Context, left: Value, operators: list[ast.cmpop], nodes: list[ast.expr]
) -> Value:
    operator, right = operators[0], evaluate(cx, nodes[0])
    if isinstance(operator, ast.In | ast.NotIn):
        found = _contains(cx, right, left)
        result: Value = number(
            found if isinstance(operator, ast.In) else cx.ir.negation(found)
        )
    else:
        result = comparisons.compare(cx, operator, left, right)
    if len(nodes) == 1:
        return result
    rest = partial(_comparison, cx, right, operators[1:], nodes[1:])
    return choose(cx, comparisons.truth(cx, result), rest, lambda: result)


def _contains(cx: Context, items: Value, wanted: Value) -> Operand:
    if isinstance(items, Scalar):
        items = cx.require(items, items.type - {NONE})
    if method := comparisons.python_method(cx, items, "__contains__"):
        return comparisons.truth(cx, cx.call(method, items, wanted))
    if isinstance(items, Scalar) and keys.has_keys(items):
        return keys.holds(cx, items, wanted)
    # What `in` means for an enum depends on Python's version.
    if isinstance(known(items), type):
        cx.refuse(f"this looks for something in {items}")
    if not isinstance(items, Tuple) or items.cls is dict:
        at = cx.call(iterables.position, items, wanted)
        return cx.ir.op("le", 0, arithmetic.as_index(cx, at))
    # Python finds a NaN only by its identity.
    cx.exit_unless(
        comparisons.truth(cx, comparisons.equality(cx, "eq", wanted, wanted))
    )
    tests = (comparisons.equality(cx, "eq", each, wanted) for each in items.members)
    return cx.ir.either([comparisons.truth(cx, each) for each in tests])


def _lambda(
    cx: Context, node: ast.Lambda, parameters: list[str], body: ast.expr
) -> Macro:
    home = cx.frame

    def expand(arguments: Arguments) -> Value:
        if arguments.keywords or len(arguments.values) != len(parameters):
            cx.refuse("this calls a lambda with keywords, or with too few arguments")
        scope = home.inner_scope()
        scope.caller = cx.frame
        if sum(1 for _ in scope.stack()) > MOST_NESTED:
            cx.refuse("this lambda calls itself", "write it as a loop")
        with cx.within(scope):
            for name, value in zip(parameters, arguments.values, strict=True):
                bind(cx, name, value)
            return evaluate(cx, body)

    return Macro(expand, partial(closure, cx, node, home))


def closure(cx: Context, node: Definition, home: Frame) -> Scalar:
    """A new function, which is written within the frame `home`."""
    with cx.within(home):
        defaults = _values(cx, node.args.defaults)
        return closures.new_closure(cx, home, node, defaults, partial(_variable, cx))


def _inner_iterable(cx: Context, node: ast.expr) -> Value:
    """A list that is made here would lie where the comprehension's own items go."""
    made, iterable = cx.new_lists, evaluate(cx, node)
    if cx.new_lists > made and isinstance(iterable, ScratchList) and iterable.origins:
        raise Escape(iterable.origins)
    if cx.new_lists > made:
        cx.refuse(
            "this makes a list for an inner `for` of a comprehension",
            "make it before the comprehension, or write a generator in its place",
        )
    return iterable


def _generator(cx: Context, node: ast.GeneratorExp | ast.ListComp) -> Generator:
    """Its loops carry the consumer's variables, and the body runs in the consumer's frame."""
    home, first = cx.frame, evaluate(cx, node.generators[0].iter)

    def clauses(scope: Frame, depth: int, iterable: Value, consumer: Consumer) -> None:
        clause = node.generators[depth]

        def body(item: Value, state: Loop) -> None:
            with cx.within(scope):
                assign(cx, clause.target, item)
                for test in clause.ifs:
                    leave_unless(cx, condition(cx, test), state.repeats, consumer.frame)
                    given(cx, test, True)
                is_last = depth + 1 == len(node.generators)
                value = (
                    evaluate(cx, node.elt)
                    if is_last
                    else _inner_iterable(cx, node.generators[depth + 1].iter)
                )
            if is_last:
                consumer.body(value, state)
            else:
                clauses(scope, depth + 1, value, consumer)

        iteration.for_each(cx, iterable, consumer._replace(body=body))

    def feed(consumer: Consumer) -> None:
        scope = home.inner_scope()
        names = (
            name for clause in node.generators for name in assigned_in(clause.target)
        )
        scope.variables = dict.fromkeys(
            map(home.mangled, names), Unusable(is_reported=True)
        )
        clauses(scope, 0, first, consumer)

    return Generator(feed)
