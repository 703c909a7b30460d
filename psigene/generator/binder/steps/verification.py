"""The checks that wait for the whole model: what generated code writes, calls and reads."""

import ast
from collections import defaultdict

from ....support.diagnostics import Mistake, Place, Report
from ...pedit import Text
from ..model import Binding, Model
from ..reflection.signatures import is_required
from ..reflection.trees import nodes_of, self_path
from ..resolution.paths import Trail, follow
from ..views import Members, MemberView
from .clashes import open_clashes
from .definitions import Definition
from .slips import slips_in


def verify(model: Model, definitions: list[Definition], report: Report) -> None:
    by_binding = defaultdict(list)
    for definition in definitions:
        by_binding[definition.binding].append(definition)
        for node in (each for top in definition.nodes for each in nodes_of(top)):
            if isinstance(node, ast.Attribute | ast.Call | ast.Expr):
                with report.collecting():
                    _check_node(model, definition, node)
    for binding in model.bindings:
        slips = slips_in(model, binding, by_binding[binding])
        for mistake in (*open_clashes(model, binding), *slips):
            report.add(mistake)
        if not binding.failed:
            with report.collecting():
                _check_roles(model, binding)


def _check_roles(model: Model, binding: Binding) -> None:
    for name, role in binding.pattern.roles.items():
        view = binding.fillings[name]
        if role.writable and isinstance(view, Members):
            for each in view:
                _check_write(binding, each.trail, each.place)
        if not isinstance(view, MemberView):
            continue
        if role.writable or view.adopted:
            _check_write(binding, view.trail, view.place)
        if name == "init" and any(map(is_required, view.signature.parameters.values())):
            raise Mistake(f"`{view}` runs on joining, without arguments", view.place)
        if name == "init" and view.suspends:
            raise _does_not_run(view)


def _check_node(model: Model, definition: Definition, node: ast.AST) -> None:
    binding = definition.binding
    match node:
        case ast.Attribute(ctx=ast.Store()) if path := self_path(node):
            view = _view_named(binding, path)
            if view and view.created and _holds_literal(binding, view):
                message = (
                    f"{binding.pattern.name} writes to this, so it cannot be a literal"
                )
                raise Mistake(message, view.place, "name an attribute")
            if trail := view.trail if view else _trail(model, definition, path):
                _check_write(binding, trail, view.place if view else binding.place)
        case ast.Call(callee) if view := _view_named(binding, self_path(callee)):
            _check_call(binding, view, node)
        case ast.Expr(ast.Call(ast.Attribute() as callee)):
            view = _view_called(binding, callee)
            if view and view.suspends:
                raise _does_not_run(view)
        case ast.Expr(value) if view := _view_named(binding, self_path(value)):
            if view.stands_in:
                raise _not_a_method(binding, view)


def _check_write(binding: Binding, trail: Trail, place: Place | None) -> None:
    holder, member = trail.holder, trail.member
    if holder is None:
        return
    intent = f"{binding.pattern.name} must write to {holder.name}.{member.name}"
    context = "it is declared here", None if member.owner else member.place
    if holder.frozen_by:
        message = f"{intent}, but {holder.name} is {holder.frozen_by}"
        raise Mistake(message, place, "do not freeze the class", context)
    if member.read_only:
        raise Mistake(f"{intent}, which {member.read_only}", place, context=context)


def _check_call(binding: Binding, view: MemberView, call: ast.Call) -> None:
    member = view.trail.member
    if view.stands_in:
        raise _not_a_method(binding, view)
    keywords = [each.arg for each in call.keywords]
    unpacks = None in keywords or any(isinstance(a, ast.Starred) for a in call.args)
    if member.signature is None or unpacks:
        return
    try:
        member.signature.bind(*call.args, **dict.fromkeys(filter(None, keywords)))
    except TypeError as error:
        message = f"{binding.pattern.name} calls `{ast.unparse(call)}`: {error}"
        context = "the method is declared here", member.place
        raise Mistake(message, view.place, context=context) from None


def _not_a_method(binding: Binding, view: MemberView) -> Mistake:
    kind = view.trail.member.kind
    message = f"{binding.pattern.name} calls `{view}`, so it must be a method, not this {kind}"
    return Mistake(
        message, view.place, context=("it is declared here", view.trail.member.place)
    )


def _does_not_run(view: MemberView) -> Mistake:
    return Mistake(
        f"`{view}` is a generator or a coroutine, so calling it would do nothing",
        view.place,
        "write a plain method that does the work of one call and returns",
        ("it is declared here", view.trail.member.place),
    )


def _view_called(binding: Binding, callee: ast.Attribute) -> MemberView | None:
    """The role that is called, on `self` or on an object that the role is `at`."""
    view = _view_named(binding, self_path(callee))
    for role in binding.pattern.roles.values():
        if role.at and binding.fillings[role.name] is _view_named(binding, callee.attr):
            view = view or binding.fillings[role.name]
    return view


def _view_named(binding: Binding, path: str | None) -> MemberView | None:
    for filling in binding.fillings.values() if path else ():
        for view in filling if isinstance(filling, Members) else [filling]:
            if isinstance(view, MemberView) and view.name == path:
                return view
    return None


def _holds_literal(binding: Binding, view: MemberView) -> bool:
    roles = binding.pattern.roles.values()
    return any(
        binding.fillings[role.name] is view and not (role.preset or role.implemented)
        for role in roles
        if role.name in binding.given
    )


def _trail(model: Model, definition: Definition, path: str) -> Trail | None:
    """The member that a write reaches, if the model knows it."""
    try:
        return follow(model, definition.binding, definition.cls, Text(path))
    except Mistake:
        return None
