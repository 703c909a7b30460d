"""Reading a pattern description, and checking it on its own."""

import ast
import re
from typing import Any

from ...support.diagnostics import Mistake, Report, Reported, Source, suggest
from .records import Kind, Pattern, Role, RoleColumn, Text
from .syntax import Reader, keywords

MAX_DEFAULT_CHAIN = 32
_JINJA_WORDS = re.findall(
    r"\w+",
    "and or not in is if elif else endif for endfor recursive set block macro "
    "true false none True False None self loop super caller varargs kwargs",
)
_TEMPLATE_WORDS = ("binding", "apply", "fail")
_COLUMN = re.compile(r"([^\W\d]\w*)(\?)?(?:\s*:\s*(.+))?", re.DOTALL)


def parse_pattern(source: Source, report: Report) -> Pattern:
    failures = report.failures
    reader = Reader(source, report)
    name, category, page, *body, end = reader.parse("description")
    roles: dict[str, Role] = {}
    applications = []
    for node in body:
        with report.collecting():
            if node.data == "role":
                _add_role(roles, _role(reader, node))
            else:
                applications.append(reader.block(node))
    reader.require_end(end, name)
    if report.failures == failures:
        _check_whole(reader.text(name), roles, report)
    if report.failures > failures:
        raise Reported
    page = page and page.strip("\"'")
    place = reader.text(name).place
    return Pattern(str(name), place, str(category), page, roles, tuple(applications))


def _role(reader: Reader, node: Any) -> Role:
    kind, mode, modifiers, name, parameters, type_, unit, at, default = node.children
    flags = {str(modifier): True for modifier in modifiers.children}
    role = Role(
        name=str(name),
        place=reader.text(name).place,
        kind=_kind(reader, kind.children[0]),
        implemented=mode.children[0] == "implement",
        columns=parameters and _columns(reader.text(parameters)),
        type=type_ and _type(reader.text(type_)),
        unit=unit and unit[1:-1],
        at=at and reader.text(at),
        default=default and reader.value(default),
        **flags,
    )
    if problem := _contradiction(role):
        raise Mistake(problem, role.place)
    return role


def _kind(reader: Reader, token: Any) -> Kind:
    if token != "SigleMethod":
        return Kind(token)
    place = reader.text(token).place
    assert place
    reader.report.warn("`SigleMethod` is read as `SingleMethod`", place)
    return Kind.SINGLE_METHOD


def _type(text: Text) -> str:
    try:
        ast.parse(text.text, mode="eval")
    except (SyntaxError, RecursionError, MemoryError):
        raise Mistake(f"`{text.text}` is not a type", text.place) from None
    return text.text


def _columns(text: Text) -> tuple[RoleColumn, ...]:
    columns = []
    for part in text.part(1, len(text.text) - 1).split(","):
        if found := _COLUMN.fullmatch(part.text):
            type_ = found[3] and _type(Text(found[3], text.place))
            columns.append(RoleColumn(found[1], type_, optional=bool(found[2])))
        elif part.text:
            help = "write `name` or `name: type`"
            raise Mistake(f"`{part.text}` is not a parameter", text.place, help)
    return tuple(columns)


def _contradiction(role: Role) -> str | None:
    is_method = role.kind is Kind.SINGLE_METHOD
    if role.optional and role.preset:
        return "a role is `optional` or `preset`, not both"
    if role.kind is Kind.ATTRIBUTE_LIST and (role.implemented or role.preset):
        return "an AttributeList creates nothing, so it is `use` and not `preset`"
    if role.preset and not role.kind.is_member:
        return f"only a member can be `preset`, and this is of kind {role.kind}"
    if role.shared and not (is_method and role.implemented):
        return "only a method that the pattern implements can be `shared`"
    if role.writable and (is_method or not role.kind.is_member):
        return "only an attribute or a relation can be `writable`"
    if role.kind is Kind.TABLE and not role.columns:
        return f"a table needs columns, as in `{role.name}(start: duration, value)`"
    if role.columns is not None and not is_method and role.kind is not Kind.TABLE:
        return "only a method has parameters, and only a table has columns"
    if role.kind is Kind.OBJECT_TYPE and (role.implemented or role.at):
        return "an ObjectType is always `use`, and has no `at`: classes are the user's"
    if role.default and not role.default.text:
        return "the default is missing after `=`"
    return None


def _add_role(roles: dict[str, Role], role: Role) -> None:
    reserved = {"PEdit": keywords().values(), "Jinja": _JINJA_WORDS}
    for owner, words in (reserved | {"templates": _TEMPLATE_WORDS}).items():
        if role.name in words:
            message = f"`{role.name}` is reserved in {owner}, so it cannot name a role"
            raise Mistake(message, role.place, "choose another name")
    if first := roles.get(role.name):
        message = f"there are two roles named `{role.name}`"
        raise Mistake(message, role.place, context=("the first is here", first.place))
    roles[role.name] = role


def _check_whole(name: Text, roles: dict[str, Role], report: Report) -> None:
    classes = [role for role in roles.values() if role.kind is Kind.OBJECT_TYPE]
    if not classes or classes[0].optional:
        help = "start with `ObjectType use target`"
        raise Mistake(f"{name.text} needs a class to be bound to", name.place, help)
    for role in roles.values():
        with report.collecting():
            _check_at(role, roles)
            _check_default(role, roles)


def _check_default(role: Role, roles: dict[str, Role]) -> None:
    """A default may name another role, whose default may do so in turn."""
    chain, last = [role.name], role
    while last.default and (other := roles.get(last.default.text, last)) is not last:
        if other.name in chain:
            circle = " = ".join([*chain, other.name])
            raise Mistake(f"the defaults go in a circle: {circle}", role.place)
        if len(chain) > MAX_DEFAULT_CHAIN:
            message = f"this default leads through more than {MAX_DEFAULT_CHAIN} roles"
            raise Mistake(message, role.place)
        chain.append((last := other).name)


def _check_at(role: Role, roles: dict[str, Role]) -> None:
    if role.at is None:
        return
    hosts = [r.name for r in roles.values() if r.kind is Kind.OBJECT_TYPE]
    if not role.implemented and not role.preset and not role.kind.is_relation:
        hosts += [r.name for r in roles.values() if r.kind.is_relation]
    if role.at.text not in hosts:
        help = suggest(role.at.text, hosts, "roles it can be at")
        raise Mistake(
            f"`{role.name}` cannot be at `{role.at.text}`", role.at.place, help
        )
