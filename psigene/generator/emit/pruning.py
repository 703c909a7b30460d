"""Leaving out the members of applied patterns that nobody has asked for.

Weather applies ContinuousComputation, but its user has no need of `event` or `establish`.
Unless code names it, a member goes that the pattern made only for lack of one to `use`. A
method that only its `init` calls is written out there.
"""

import re
import textwrap
from collections import defaultdict

from ..binder.model import Addition, Model, Part, UserClass
from ..binder.steps.fragments import expressions_of
from ..binder.steps.joining import can_be_merged
from ..pedit import Role
from .methods import split

_ON_SELF = re.compile(r"\bself\.(\w+)")
_ON_ANY = re.compile(r"(?<!\bpsigene)\.(\w+)")
# A template's own call, as in `active_object(self).event`, gives no object of the model.
_ON_OTHERS = re.compile(r"(?:(?<!\bself)(?<!\bpsigene)(?<!\))\.|[\"'])(\w+)")


def prune(model: Model) -> None:
    """Remove them from the model's classes."""
    holders: dict[Addition, list[UserClass]] = defaultdict(list)
    for cls in model.classes:
        for addition in cls.additions:
            holders[addition].append(cls)
    unasked = [
        each for each, classes in holders.items() if _is_unasked(each, classes[0])
    ]
    named = _named_elsewhere(model, list(holders)) if unasked else set()
    for addition in unasked:
        classes = holders[addition]
        if addition.name not in named and _make_needless(addition, classes):
            addition.binding.dropped.add(addition.name)
            for cls in classes:
                cls.additions.remove(addition)


def _is_unasked(addition: Addition, cls: UserClass) -> bool:
    binding = addition.binding
    if addition.part is not Part.CODE or not binding.parent:
        return False
    member = cls.generated[addition.name]
    role = _role_of(addition)
    return bool(
        role and role.name not in binding.given and not (member.shared or member.stub)
    )


def _role_of(addition: Addition) -> Role | None:
    names, roles = addition.binding.names, addition.binding.pattern.roles
    return next(
        (roles[role] for role in names if names[role].text == addition.name), None
    )


def _named_elsewhere(model: Model, additions: list[Addition]) -> set[str]:
    """What the user's code may use, and generated code on other objects or in text."""
    written = [scope.source.text for scope in {each.scope for each in model.classes}]
    written += [
        e.text for each in model.bindings for e in expressions_of(each) if e.tree
    ]
    generated = [each.text for each in additions] + [s.text for s in model.statements]
    generated += [each.name for each in additions if each.part is Part.DECORATOR]
    return {
        *_ON_ANY.findall("\n".join(written)),
        *_ON_OTHERS.findall("\n".join(generated)),
    }


def _make_needless(method: Addition, classes: list[UserClass]) -> bool:
    """Write a method out where `init` calls it. False if other code needs it too."""
    users = [
        each
        for each in {each for cls in classes for each in cls.additions}
        if method.name in each.text and method.name in _ON_SELF.findall(each.text)
    ]
    if not users:
        role = _role_of(method)
        return bool(role and not role.implemented)
    user, call = users[0], re.compile(rf"^( +)self\.{method.name}\(\)$", re.MULTILINE)
    is_only_call = len(users) == 1 and user.text.count(f"self.{method.name}") == 1
    is_in_init = (
        user.binding is method.binding and classes[0].generated[user.name].joins
    )
    if not (is_only_call and is_in_init and can_be_merged(method.text)):
        return False
    body = split(method.text)[1]
    user.text, count = call.subn(
        lambda found: textwrap.indent(body, found[1]), user.text
    )
    return count > 0
