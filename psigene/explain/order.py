"""The order in which things run within one instant, as the generated code shows it."""

import ast
import math
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..generator.binder.model import Addition, Binding, Mention, Model, Part, UserClass
from ..runtime import DEFAULT_PRIORITY, Computation
from .layout import columns
from .roles import title_of

_TIMERS = ("at", "after", "every")
_AFTER_NINE = "after 9"  # as the priority of a condition


class Activity(NamedTuple):
    """Something that generated code has the scheduler call."""

    binding: Binding
    classes: list[UserClass]
    priority: str  # Python source
    call: str
    # It is None for a timer's callback, and for a service.
    computation: Computation[Any] | None
    mention: Mention | None = None

    @property
    def is_periodic(self) -> bool:
        return bool(self.computation or self.mention)


def activities(model: Model) -> list[Activity]:
    """In the order in which they run; last, those whose priority only a run can tell."""
    computations = dict(_computations(model))
    holders: dict[Addition, list[UserClass]] = defaultdict(list)
    for cls in model.classes:
        for addition in cls.additions:
            if addition.part is Part.CODE:
                holders[addition].append(cls)
    found = [
        Activity(addition.binding, classes, *scheduled)
        for addition, classes in holders.items()
        for scheduled in dict.fromkeys(_scheduled_in(addition.text, computations))
    ]
    return sorted([*_services(model), *found], key=_turn)


def _services(model: Model) -> Iterator[Activity]:
    """Each once, however many bindings mention it."""
    first: dict[Mention, Binding] = {}
    for binding in model.bindings:
        for mention in binding.mentions:
            first.setdefault(mention, binding)
    for mention, binding in first.items():
        yield Activity(binding, [], mention.priority, mention.what, None, mention)


def order_section(model: Model) -> Iterator[str]:
    found = activities(model)
    if not found:
        yield "These bindings schedule nothing."
        return
    yield "Order in one instant"
    yield from columns([("priority", "class", "runs", "when", "by"), *map(_row, found)])
    if any(_turn(each)[0] == math.inf for each in found):
        yield "  A priority that is an expression takes its turn by its value."


def _row(activity: Activity) -> tuple[str, ...]:
    if mention := activity.mention:
        return mention.priority, "-", mention.what, mention.when, "a service"
    computation = activity.computation
    otherwise = "every instant" if activity.priority == _AFTER_NINE else "on a timer"
    return (
        activity.priority,
        ", ".join(cls.name for cls in activity.classes),
        activity.call,
        f"every {computation.interval}" if computation else otherwise,
        " in ".join(map(title_of, activity.binding.lineage())),
    )


def _turn(activity: Activity) -> tuple[float, float]:
    priority, computation = activity.priority, activity.computation
    if priority == _AFTER_NINE:
        return 10, -math.inf
    otherwise = -math.inf if activity.mention else math.inf
    return (
        int(priority) if priority.isdecimal() else math.inf,
        computation.order if computation else otherwise,
    )


def _computations(model: Model) -> Iterator[tuple[str, Computation[Any]]]:
    for statement in model.statements:
        for node in ast.parse(statement.text).body:
            match node:
                case ast.Assign([ast.Name(name)], ast.Call() as call) | ast.AnnAssign(
                    ast.Name(name), _, ast.Call() as call
                ) if (ast.unparse(call.func).split(".")[-1] == "Computation"):
                    yield name, _declared(call)


def _declared(call: ast.Call) -> Computation[Any]:
    order = _text(_argument(call, 2, "order"), "0")
    return Computation(
        _text(_argument(call, 0, "call"), "?"),
        _text(_argument(call, 1, "interval"), "interval"),
        int(order) if order.isdecimal() else 0,
    )


def _text(node: ast.expr | None, default: str) -> str:
    match node:
        case ast.Constant(value):
            return str(value)
        case ast.Lambda(_, body):
            return ast.unparse(body).partition(".")[2]
    return ast.unparse(node) if node else default


def _scheduled_in(
    code: str, computations: dict[str, Computation[Any]]
) -> Iterator[tuple[str, str, Computation[Any] | None]]:
    for node in ast.walk(ast.parse(textwrap.dedent(code))):
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), "start")) if (
                name in computations
            ):
                yield _priority(node, 1), computations[name].call, computations[name]
            case ast.Call(ast.Attribute(_, method)) if (
                method in _TIMERS and "simulation_of" in code
            ):
                if callback := _argument(node, 1, "fn"):
                    yield _priority(node, 2), _name(callback), None
            case ast.Call(ast.Attribute(ast.Name("psigene"), "call_later"), [fn, *_]):
                yield _priority(node, len(node.args)), _name(fn), None
            case ast.Call(ast.Attribute(_, "time_out"), [_, ast.Constant(event), _]):
                yield str(DEFAULT_PRIORITY), f"timeout {event!r}", None
            case ast.Call(ast.Attribute(ast.Name(), "watch"), [ast.Name("self"), _]):
                yield _AFTER_NINE, "conditions", None
            case ast.Call(ast.Attribute(ast.Name("psigene"), "when"), [_, test, _]):
                yield _AFTER_NINE, _name(test), None


def _name(callback: ast.expr) -> str:
    return ast.unparse(callback).removeprefix("self.")


def _priority(call: ast.Call, position: int) -> str:
    node = _argument(call, position, "priority")
    return ast.unparse(node) if node else str(DEFAULT_PRIORITY)


def _argument(call: ast.Call, position: int, name: str) -> ast.expr | None:
    if position < len(call.args):
        return call.args[position]
    return next((each.value for each in call.keywords if each.arg == name), None)
