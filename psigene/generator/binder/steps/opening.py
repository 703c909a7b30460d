"""The first look at a `Bind` block: its roles' names, its classes, its exceptions."""

from enum import Enum

from ....support.diagnostics import Mistake, Report, Reported, closest, suggest
from ...pedit import Assignment, Bind, Kind, Pattern, Role, Text
from ..model import Binding, Model, UserClass
from .roles import missing_role


def open_binding(model: Model, binding: Binding, bind: Bind, report: Report) -> None:
    """Raises if the classes are unknown, without which nothing else can be checked."""
    for assignment in bind.assignments:
        with report.collecting():
            _take(binding, assignment)
    failures = report.failures
    for role in binding.pattern.roles.values():
        if role.kind is Kind.OBJECT_TYPE and role.name not in binding.classes:
            with report.collecting():
                _bind_class(model, binding, role)
    if report.failures > failures:
        raise Reported
    for name in bind.exceptions:
        with report.collecting():
            binding.excepted.append(_exception(model, binding, name))


def require_role(pattern: Pattern, name: Text) -> None:
    if name.text not in pattern.roles:
        message = f"{pattern.name} has no role `{name.text}`"
        raise Mistake(message, name.place, suggest(name.text, pattern.roles, "roles"))


def _take(binding: Binding, assignment: Assignment) -> None:
    roles, name = binding.pattern.roles, assignment.role
    if name.text not in roles and (meant := closest(name.text, roles)):
        binding.mistaken.add(meant)
    require_role(binding.pattern, name)
    if first := binding.given.get(name.text):
        context = "it is first bound here", first.role.place
        raise Mistake(f"`{name.text}` is bound twice", name.place, context=context)
    if problem := _malformed(roles[name.text], assignment):
        binding.mistaken.add(name.text)
        raise Mistake(problem, name.place)
    binding.given[name.text] = assignment


def _malformed(role: Role, assignment: Assignment) -> str | None:
    if role.kind is not Kind.TABLE:
        if assignment.rows:
            return f"`{role.name}` is no table, so no rows can follow it"
        return (
            None if assignment.value.text else f"`{role.name}` has no value after `=`"
        )
    if assignment.value.text or not assignment.rows:
        row = " | ".join(column.name for column in role.columns or ())
        return f"`{role.name}` is a table: its rows follow on lines of their own, | {row} |"
    return None


def _bind_class(model: Model, binding: Binding, role: Role) -> None:
    if role.name in binding.given:
        name = binding.given[role.name].value
        binding.classes[role.name] = cls = model.class_named(name)
        if reason := _why_no_twin(cls.cls):
            message = f"{cls.name} is {reason}, so it cannot have a generated subclass"
            raise Mistake(message, name.place)
    elif role.name in binding.mistaken:
        raise Reported
    elif role.default and role.default.text in binding.classes:
        binding.classes[role.name] = binding.classes[role.default.text]
    elif not role.optional:
        raise missing_role(binding, role)


def _why_no_twin(cls: type) -> str | None:
    if issubclass(cls, Enum):
        return "an enum"
    if issubclass(cls, tuple):
        return "a tuple"
    if issubclass(cls, dict) and hasattr(cls, "__total__"):
        return "a TypedDict"
    return "final" if vars(cls).get("__final__") else None


def _exception(model: Model, binding: Binding, name: Text) -> UserClass:
    cls = model.class_named(name)
    bases = [each for each in binding.classes.values() if each is not cls]
    if not any(issubclass(cls.cls, base.cls) for base in bases):
        message = f"{cls.name} is no subclass of {binding.target.name}"
        if cls is binding.target:
            message = f"{cls.name} is the very class that is bound"
        raise Mistake(message, name.place, "only a subclass can be excepted")
    for each in model.descendants(cls.cls):
        each.excepted = True
    return cls
