"""Filling one role, and checking that what fills it fits."""

import re
from collections.abc import Iterator
from typing import Any

from ....support.diagnostics import Fix, Mistake, Place, Reported, suggest
from ...pedit import Kind, Role, Text
from ..model import Binding, Model, UserClass
from ..reflection import hints
from ..reflection.signatures import is_required
from ..resolution.naming import usual_names
from ..resolution.paths import follow
from ..resolution.tables import read_table
from ..resolution.types import shape_wanted
from ..resolution.values import DURATIONS, NUMBERS, UNBOUND, is_name, read_expression
from ..views import ClassView, Members, MemberView

_IN_WORDS = {
    Kind.ATTRIBUTE: "attribute",
    Kind.ATTRIBUTE_LIST: "attribute",
    Kind.SINGLE_METHOD: "method",
    Kind.SINGLE_RELATION: "relation",
    Kind.COMPLEX_RELATION: "relation",
}
# A class with such a method serves as that number, as NumPy's scalars do.
_CONVERSIONS: dict[type, str] = {float: "__float__", int: "__index__"}
# A method's role takes a generator or a coroutine only if it returns such a type.
_TAKES_SUSPENDING = re.compile(
    r"^([\w.]+\.)?(Any|Awaitable|Coroutine|(Async)?(Generator|Iterable|Iterator))\b"
)


def missing_role(binding: Binding, role: Role, likely: str | None = None) -> Mistake:
    message = f"{binding.pattern.name} needs `{role.name}` ({role.kind}) to be bound"
    if likely is None:
        return Mistake(message, binding.place, f"add a line `{role.name} = ...`")
    line, fix = f"{role.name} = {likely}", None
    if (place := binding.place) and not binding.parent:
        end = len(place.source.lines[place.line - 1]) + 1
        fix = Fix(Place(place.source, place.line, end, 0), f"\n    {line}")
    return Mistake(message, place, f"did you mean to add `{line}`?", fix=fix)


class RoleFiller:
    """Turns what a binding gives each role into the object that its template sees."""

    def __init__(self, model: Model, binding: Binding) -> None:
        self.model = model
        self.binding = binding

    def fill(self, role: Role) -> Any:
        """What the template will see of this role."""
        if role.kind is Kind.OBJECT_TYPE:
            cls = self.binding.classes.get(role.name)
            return ClassView(self.model, self.binding, cls) if cls else UNBOUND
        hosts = self._hosts(role)
        if hosts is None:
            return UNBOUND
        if role.kind is Kind.TABLE:
            return self._table(role, hosts[0])
        value = self._value(role, hosts)
        if value is None:
            return UNBOUND
        if role.kind is Kind.EXPRESSION:
            scope = (hosts[0] if hosts else self.binding.target).scope
            return read_expression(value, role.type, scope)
        if role.kind.is_list:
            names = _listed(role, value)
            return Members([self._common(role, hosts, name) for name in names], value)
        return self._common(role, hosts, value)

    def _hosts(self, role: Role) -> list[UserClass] | None:
        """The classes that must have the member; None if the role it is at is unbound."""
        if cls := self.binding.class_of(role):
            return [cls]
        assert role.at
        if role.at.text not in self.binding.fillings:
            raise Reported
        host = self.binding.fillings[role.at.text]
        if not host:
            if given := self.binding.given.get(role.name):
                message = f"`{role.name}` is bound, so `{role.at.text}` must be too"
                raise Mistake(message, given.role.place)
            return None
        relations = host if isinstance(host, Members) else [host]
        return list(
            dict.fromkeys(c.subject for each in relations for c in each.classes)
        )

    def _value(self, role: Role, hosts: list[UserClass]) -> Text | None:
        binding = self.binding
        if role.name in binding.names:
            return binding.names[role.name]
        if role.name in binding.given:
            return binding.given[role.name].value
        # A role that is its own default takes the member of its name, if there is one.
        seeks_namesake = role.default is not None and role.default.text == role.name
        if role.default and not seeks_namesake:
            if other := binding.pattern.roles.get(role.default.text):
                return self._value(other, hosts)
            is_name = role.kind.is_member
            return Text(role.default.text, binding.place) if is_name else role.default
        can_find = role.kind.is_member and not role.implemented and hosts
        if can_find and (seeks_namesake or not role.optional):
            for name in usual_names(role):
                if hosts[0].find(name):
                    return Text(name, binding.place)
        if role.optional:
            return None
        likely = self._only_candidate(role, hosts) if can_find else None
        raise missing_role(binding, role, likely)

    def _only_candidate(self, role: Role, hosts: list[UserClass]) -> str | None:
        is_method = role.kind is Kind.SINGLE_METHOD
        names = [
            name
            for name, member in (hosts[0].members.items() if hosts else ())
            if (member.kind == "method") == is_method
            and member.place
            and name[0] != "_"
        ]
        return names[0] if len(names) == 1 else None

    def _table(self, role: Role, cls: UserClass) -> Any:
        given = self.binding.given.get(role.name)
        if given is None and role.optional:
            return UNBOUND
        if given is None:
            raise missing_role(self.binding, role)
        return read_table(role, given.rows, cls.scope)

    def _common(self, role: Role, hosts: list[UserClass], name: Text) -> MemberView:
        """A member that each of the hosts must have."""
        views = [self._member(role, host, name) for host in hosts]
        return views[0] if views else self._unchecked_member(role, name)

    def _unchecked_member(self, role: Role, value: Text) -> MemberView:
        """A member at a relation whose annotation names no class."""
        assert role.at
        raise Mistake(
            f"cannot look for `{value.text}`: no annotation tells the class "
            f"that `{self.binding.fillings[role.at.text]}` refers to",
            self.binding.fillings[role.at.text].place,
            "annotate the relation, as in `walls: list[Wall]` or `room: Room | None`",
        )

    def _member(self, role: Role, cls: UserClass, name: Text) -> MemberView:
        if not all(is_name(step.text) for step in name.split(".")):
            literal = ", or a literal" if role.kind is Kind.ATTRIBUTE else ""
            wanted = f"the name of {_a(_IN_WORDS[role.kind])}{literal}"
            called = name.text.partition("(")[0]
            help = f"write `{called}`" if cls.find(called) else None
            if role.kind.is_list and all(map(cls.find, words := name.text.split())):
                help = f"write `{', '.join(words)}`"
            raise Mistake(f"expected {wanted}, not `{name.text}`", name.place, help)
        trail = follow(self.model, self.binding, cls, name, _IN_WORDS[role.kind])
        view = MemberView(self.model, self.binding, trail, role)
        if role.kind is Kind.SINGLE_METHOD and trail.holder is None:
            # No annotation says what this member is, so we trust the role.
            trail.member.kind = "method"
        if trail.member.untyped:
            self.model.mypy_flags.add("allow-untyped-calls")
        if view.adopted or not (view.created or role.implemented):
            for problem, help in self._misfits(role, view):
                label = f"{cls.name}.{name.text}"
                context = "it is declared here", trail.member.place
                raise Mistake(f"{label} {problem}", name.place, help, context)
        return view

    def _misfits(
        self, role: Role, view: MemberView
    ) -> Iterator[tuple[str, str | None]]:
        member = view.trail.member
        if role.kind is Kind.SINGLE_METHOD and view.is_method:
            yield from self._call_misfits(role, view)
        elif role.kind is Kind.SINGLE_METHOD and role.type == "None":
            yield f"is {_a(member.kind)}, but `{role.name}` must be a method", None
        elif view.is_method:
            wanted = _a(_IN_WORDS[role.kind])
            yield f"is a method, but {_subject(role)} must be {wanted}", None
        if role.kind.is_relation:
            yield from self._relation_misfits(role, view)
        elif role.type in NUMBERS and hints.cannot_be_number(member.hint):
            yield f"is of type {view.type}, but {_subject(role)} must be a number", None
        elif role.kind is Kind.ATTRIBUTE_LIST and not self._has_type(role, view):
            wanted = f"{_subject(role)} must be of type {role.type}"
            yield f"is of type {view.type}, but {wanted}", None

    def _has_type(self, role: Role, view: MemberView) -> bool:
        """False only if the role's type and the member's annotation are at odds."""
        wanted = shape_wanted(self.model, self.binding, role)
        found = hints.shape_of(view.trail.member.hint)
        is_known = all(shape.classes or shape.many for shape in (wanted, found))
        if role.type in DURATIONS or not is_known:
            return True
        fits = [_serves_as(f, w) for f in found.classes for w in wanted.classes]
        return found.many == wanted.many and (any(fits) or not fits)

    def _relation_misfits(
        self, role: Role, view: MemberView
    ) -> Iterator[tuple[str, str | None]]:
        shape = hints.shape_of(view.trail.member.hint)
        if any(map(hints.is_plain_value, shape.classes)):
            yield f"is of type {view.type}, so it is no relation", None
        if role.kind is Kind.SINGLE_RELATION and shape.many:
            yield f"is a relation to many, but `{role.name}` must be one to one", None
        if role.kind is Kind.COMPLEX_RELATION and not shape.many and not shape.classes:
            help = "annotate it, as in `walls: list[Wall]` or `room: Room | None`"
            yield "has no annotation that tells whether it holds one object or many", help
        wanted = shape_wanted(self.model, self.binding, role).classes
        for cls in shape.classes if wanted else ():
            if not any(cls in each.__mro__ or each in cls.__mro__ for each in wanted):
                names = " or ".join(_a(each.__name__) for each in wanted)
                yield f"refers to {_a(cls.__name__)}, not to {names}", None

    def _call_misfits(
        self, role: Role, view: MemberView
    ) -> Iterator[tuple[str, str | None]]:
        member = view.trail.member
        if view.suspends and not _TAKES_SUSPENDING.search(role.type or "Any"):
            help = "write a plain method that does the work of one call and returns"
            yield "is a generator or a coroutine, so calling it would do nothing", help
        if role.columns is None or member.signature is None:
            return
        offered = [column.name for column in role.columns]
        for name, parameter in member.signature.parameters.items():
            if is_required(parameter) and name not in offered:
                passed = " and ".join(f"`{each}`" for each in offered)
                choice = (
                    f"the pattern passes only {passed}"
                    if offered
                    else "give it a default"
                )
                help = "; ".join(filter(None, [suggest(name, offered), choice]))
                yield f"has a parameter `{name}` that the pattern cannot supply", help
        yield from self._override_misfits(view)

    def _override_misfits(self, view: MemberView) -> Iterator[tuple[str, str | None]]:
        holder, name = view.trail.holder, view.trail.member.name
        positional, keywords = view.offered_arguments()
        for each in self.model.family(holder, self.binding) if holder else ():
            override = each.members.get(name)
            if override and override is not view.trail.member and override.signature:
                try:
                    override.signature.bind(*positional, **dict.fromkeys(keywords))
                except TypeError:
                    help = f"give it the same parameters, or add `Except {each.name}`"
                    yield f"is overridden in {each.name} with other parameters", help


def _listed(role: Role, value: Text) -> list[Text]:
    """The names between the commas, of which none may come twice."""
    names: dict[str, Text] = {}
    for name in value.split(","):
        path = ".".join(step.text for step in name.split("."))
        if path in names:
            raise Mistake(f"`{path}` is listed twice", name.place)
        if path:
            names[path] = name
    if not names:
        raise Mistake(f"expected the names of {_IN_WORDS[role.kind]}s", value.place)
    return list(names.values())


def _serves_as(cls: type, wanted: type) -> bool:
    conversion = _CONVERSIONS.get(wanted)
    return wanted in cls.__mro__ or bool(conversion and hasattr(cls, conversion))


def _subject(role: Role) -> str:
    return f"each of `{role.name}`" if role.kind.is_list else f"`{role.name}`"


def _a(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiouAEIOU" else f"a {noun}"
