"""Turning a model's classes into plain data for the server."""

import ast
import inspect
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...generator.binder.model import ClassMember, Model, UserClass
from ...generator.binder.reflection import hints
from ...generator.binder.reflection.signatures import is_required
from ...generator.emit.pruning import prune
from ..outline import ClassOutline, MemberOutline

_MODULE_PREFIX = re.compile(r"\b(?:[^\W\d]\w*\.)+")


def outline_classes(
    model: Model, is_in_project: Callable[[Path], bool]
) -> dict[str, ClassOutline]:
    """The model's classes, and those of the project that their links lead to."""
    prune(model)
    outlines: dict[str, ClassOutline] = {}
    waiting, listed = list(model.classes), set(model.classes)
    for cls in waiting:
        if cls.name not in outlines:
            members = [m for name in cls.member_names() if (m := cls.find(name))]
            members = [
                m for m in members if not (m.owner and m.name in m.owner.dropped)
            ]
            outlines[cls.name] = _class(cls, members, cls in listed)
            linked = {c for m in members for c in hints.shape_of(m.hint).classes}
            waiting += [
                model.describe(each)
                for each in linked
                if (file := _file_of(each)) and is_in_project(file)
            ]
    return outlines


def _file_of(cls: type) -> Path | None:
    """None for a library's class, whose source would take long to read."""
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    is_library = "site-packages" in (file or "") or cls.__module__.startswith(
        "psigene."
    )
    return Path(file) if file and not is_library else None


def _class(cls: UserClass, members: list[ClassMember], is_listed: bool) -> ClassOutline:
    node = cls.scope.class_nodes.get(cls.name)
    outlines = {member.name: _member(member) for member in members}
    for name in sorted(cls.unkept_parameters - {"self", *outlines}):
        constructor = cls.members.get("__init__")
        place = constructor.place if constructor else None
        outlines[name] = MemberOutline(name, "parameter", name, place)
    return ClassOutline(
        cls.name,
        cls.scope.place(node) if node else None,
        (node and ast.get_docstring(node)) or "",
        tuple(base.__name__ for base in cls.cls.__mro__),
        outlines,
        is_listed,
    )


def _member(member: ClassMember) -> MemberOutline:
    shape = hints.shape_of(member.hint)
    parameters = member.signature.parameters if member.signature else {}
    if member.kind == "method":
        head = f"{member.name}({', '.join(parameters)}) -> "
    else:
        head = f"{member.name}: "
    return MemberOutline(
        member.name,
        member.kind,
        head + _spelled(member.hint),
        member.place,
        pattern=list(member.owner.lineage())[-1].pattern.name if member.owner else None,
        links=tuple(each.__name__ for each in shape.classes),
        is_many=shape.many,
        is_plain=any(map(hints.is_plain_value, shape.classes)),
        may_be_number=not hints.cannot_be_number(member.hint),
        is_read_only=bool(member.read_only),
        is_blank=member.is_blank or member.fillable or member.stub is not None,
        required=tuple(name for name, p in parameters.items() if is_required(p)),
    )


def _spelled(hint: Any) -> str:
    text = _MODULE_PREFIX.sub("", inspect.formatannotation(hint))
    return text.replace("NoneType", "None")
