"""Refusing a generated member beside one of the user's that may have been meant."""

from collections.abc import Iterator

from ....support.diagnostics import Mistake
from ...pedit import Role
from ..model import Binding, ClassMember, Model, UserClass
from ..reflection import hints
from ..resolution.types import shape_wanted
from ..resolution.values import NUMBERS
from ..views import MemberView


def open_clashes(model: Model, binding: Binding) -> Iterator[Mistake]:
    """A mistake for each role that has found its name taken, unless that is harmless."""
    for name, (wanted, made) in binding.displaced.items():
        role = binding.pattern.roles[name]
        cls = binding.class_of(role)
        assert cls
        for holder in model.family(cls, binding):
            own = holder.find(wanted)
            if not own or not _is_the_users(own, role):
                continue
            if made.kind == "method":
                # A method does what its body says, but a declaration would stay empty.
                is_open = holder is cls and own.kind == "method" and own.is_blank
            else:
                is_open = _could_fill(model, binding, role, own)
            if is_open and not _is_settled(model, binding, role, own):
                yield _clash(binding, role, holder, own, made)
                break


def _is_the_users(member: ClassMember, role: Role) -> bool:
    """Whether the user wrote it, or chose its name for a role of another kind."""
    if member.owner is None:
        return True
    *_, written = member.owner.lineage()
    return any(
        line.value.text == member.name and line.role.text != role.name
        for line in written.given.values()
    )


def _could_fill(model: Model, binding: Binding, role: Role, own: ClassMember) -> bool:
    if own.declared and own.kind != "method":
        # This declaration would have been filled, had no subclass taken its name.
        return False
    shape = hints.shape_of(own.hint)
    if not role.kind.is_relation:
        return not (shape.many and role.type in (*NUMBERS, "str", "bool"))
    wanted = shape_wanted(model, binding, role).classes
    fits = any(issubclass(cls, wanted) for cls in shape.classes)
    return binding.parent is None and (fits or not wanted)


def _is_settled(model: Model, binding: Binding, role: Role, own: ClassMember) -> bool:
    """Whether the bindings show that the user's member is not the one."""
    has_literal = role.name in binding.given
    if has_literal and not role.preset:
        return True
    if not has_literal and binding.parent is None:
        return False
    fillings = (other.fillings.get(role.name) for other in model.bindings)
    return any(isinstance(v, MemberView) and v.trail.member is own for v in fillings)


def _clash(
    binding: Binding, role: Role, holder: UserClass, own: ClassMember, made: ClassMember
) -> Mistake:
    *_, written = binding.lineage()
    cls, given = binding.class_of(role), binding.given.get(role.name)
    assert cls
    line = f"write `{role.name} = {own.name}`"
    if holder is not cls:
        line = f"give {cls.name} a value for it too and {line}"
    other = f"name the binding, as in `Bind {written.pattern.name} as NAME`"
    if written.name:
        other = "give the binding another name"
    if binding.parent:
        help = f"rename yours, or {other}"
    else:
        other += f", or write `{role.name} = NAME`" if role.implemented else ""
        help = f"to use yours, {line}; to keep the two apart, {other}"
    return Mistake(
        f"{holder.name} has its own `{own.name}`, but {binding.pattern.name} "
        f"would ignore it and make `{made.name}`",
        given.value.place if given else binding.place,
        help,
        ("it is declared here", own.place),
    )
