"""The section of an explanation that tells what each role of each binding is bound to."""

from collections.abc import Iterator

from ..generator.binder.model import Binding, Model
from ..generator.binder.resolution.values import UNBOUND, Expression
from ..generator.binder.views import ClassView, Members, MemberView
from ..generator.emit.pruning import prune
from ..generator.pedit import Kind, Role, Text
from .layout import columns


def roles_section(model: Model) -> Iterator[str]:
    prune(model)
    for binding in model.bindings:
        if binding.parent is None:
            yield from _block(binding, "")
            yield ""


def title_of(binding: Binding) -> str:
    return binding.pattern.name + (f" as {binding.name}" if binding.name else "")


def _block(binding: Binding, indent: str) -> Iterator[str]:
    title = title_of(binding)
    yield f"{indent}applies {title}" if binding.parent else f"{title} ({binding.place})"
    rows = [
        (role.name, _value(binding, role), _origin(binding, role))
        for role in binding.pattern.roles.values()
        if binding.names.get(role.name, Text("")).text not in binding.dropped
    ]
    if binding.excepted:
        rows.append(("Except", ", ".join(each.name for each in binding.excepted), ""))
    yield from columns(rows, indent + "  ")
    for each in binding.applied:
        yield from _block(each, indent + "  ")


def _value(binding: Binding, role: Role) -> str:
    filling = binding.fillings[role.name]
    if filling is UNBOUND:
        return "-"
    if role.kind is Kind.TABLE:
        return f"{len(filling)} row{'s' * (len(filling) != 1)}"
    if isinstance(filling, ClassView):
        return filling.name
    if isinstance(filling, Expression):
        return filling.text
    views = filling if isinstance(filling, Members) else [filling]
    return ", ".join(_member(binding, role, view) for view in views)


def _member(binding: Binding, role: Role, view: MemberView) -> str:
    text = f"{view.trail.start.name}.{view}{'()' * view.is_method}"
    if not (view.created and view.initial and view.trail.member.kind == "attribute"):
        return text
    given = binding.given.get(role.name)
    written = given.value if given and given.value.text != view.name else role.default
    return f"{text} = {written.text if written else view.initial}"


def _origin(binding: Binding, role: Role) -> str:
    filling = binding.fillings[role.name]
    if filling is UNBOUND:
        return "unbound"
    notes = []
    if role.name not in binding.given:
        notes.append(_why_not_given(binding, role))
    for view in filling if isinstance(filling, Members) else [filling]:
        if isinstance(view, MemberView) and (owner := view.trail.member.owner):
            notes.append("generated" if owner is binding else f"from {title_of(owner)}")
    return ", ".join(filter(None, dict.fromkeys(notes)))


def _why_not_given(binding: Binding, role: Role) -> str:
    filling = binding.fillings[role.name]
    if binding.parent and any(filling is f for f in binding.parent.fillings.values()):
        return ""  # handed on by the pattern that applies this one
    if role.default:
        return "default"
    return "preset" if role.preset else "found by name" * role.kind.is_member
