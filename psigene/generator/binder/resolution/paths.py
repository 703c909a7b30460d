"""Following a name or a dotted path, such as `room.temperature`, through the classes."""

from typing import NamedTuple

from ....support.diagnostics import Mistake, suggest
from ...pedit import Text
from ..model import Binding, ClassMember, Model, UserClass
from ..reflection import hints
from .values import is_name


class Trail(NamedTuple):
    """A dotted path that has been followed, with the member at which it ends."""

    path: Text
    start: UserClass
    holder: UserClass | None  # the class of the last member, if annotations tell
    member: ClassMember


def follow(
    model: Model, binding: Binding, start: UserClass, path: Text, what: str = "member"
) -> Trail:
    steps = path.split(".")
    if not all(is_name(step.text) for step in steps):
        raise Mistake(f"`{path.text}` is not the name of a {what}", path.place)
    if steps[0].text == "self" and len(steps) > 1:
        help = f"write `{path.text.removeprefix('self.')}`"
        raise Mistake("a member is named without `self.`", path.place, help)
    holders = [start]
    member = _require(model, start, steps[0], what if len(steps) == 1 else "relation")
    guards = []
    for at, step in enumerate(steps[1:], 1):
        link = ".".join(each.text for each in steps[:at])
        holders = _linked_classes(model, member, steps[at - 1])
        kind = what if step is steps[-1] else "relation"
        found = [_require(model, holder, step, kind) for holder in holders]
        guards += _guard(f"{start.name}.{link}", f"self.{link}", member, holders, found)
        member = (
            found[0] if found else ClassMember(step.text, "attribute", inferred=True)
        )
    if guards:
        binding.guards[path.text] = guards
    return Trail(path, start, holders[0] if holders else None, member)


def _require(model: Model, cls: UserClass, name: Text, what: str) -> ClassMember:
    if member := model.lookup(cls, name.text):
        return member
    names = cls.member_names()
    methods = [n for n in names if (m := cls.find(n)) and m.kind == "method"]
    likely = methods if what == "method" else [n for n in names if n not in methods]
    public = [each for each in likely if not each.startswith("_")]
    help = suggest(name.text, likely) or suggest(name.text, names)
    help = help or suggest(name.text, public, f"{what}s of {cls.name}")
    raise Mistake(f"{cls.name} has no {what} `{name.text}`", name.place, help)


def _linked_classes(model: Model, link: ClassMember, name: Text) -> list[UserClass]:
    shape = hints.shape_of(link.hint)
    if link.kind == "method" or shape.many:
        what = "a method" if link.kind == "method" else "a relation to many"
        message = f"a path cannot go through `{name.text}`, which is {what}"
        raise Mistake(message, name.place, context=("it is declared here", link.place))
    return [model.describe(cls) for cls in shape.classes]


def _guard(
    label: str,
    code: str,
    link: ClassMember,
    holders: list[UserClass],
    found: list[ClassMember],
) -> list[str]:
    """An assert that tells the user what is missing, and type checkers what is there."""
    if any(member.owner and not member.stub for member in found):
        classes = " | ".join(holder.name for holder in holders)
        return [f'assert isinstance({code}, {classes}), "{label} must be a {classes}"']
    if hints.is_optional(link.hint):
        return [f'assert {code} is not None, "{label} is not set"']
    return []
