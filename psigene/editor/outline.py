"""What a check has learnt of the classes and patterns, as data that holds no user's code."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..support.diagnostics import Place


class MemberOutline(NamedTuple):
    """A member of a class, which is the user's own or a generated one."""

    name: str
    kind: str  # attribute, property, method, or a parameter of the constructor
    declaration: str  # such as `level: float`
    place: Place | None = None
    pattern: str | None = None  # that generates it
    links: tuple[str, ...] = ()  # the classes that it refers to
    is_many: bool = False
    is_plain: bool = False  # a number, a text or the like, and so no relation
    may_be_number: bool = True
    is_read_only: bool = False
    is_blank: bool = False  # declared for a pattern to fill
    required: tuple[str, ...] = ()  # the parameters that a call must give


class ClassOutline(NamedTuple):
    """One of the user's classes."""

    name: str
    place: Place | None
    docstring: str
    lineage: tuple[str, ...]  # its name and those of its bases
    members: dict[str, MemberOutline]
    is_listed: bool  # in a module of `Classes`, and not merely linked to


@dataclass
class Outline:
    """All that the text of one file can name."""

    classes: dict[str, ClassOutline] = field(default_factory=dict)
    patterns: dict[str, Path] = field(default_factory=dict)  # their descriptions
    files: list[Path] = field(default_factory=list)  # the bindings checked with it

    def listed_classes(self) -> list[ClassOutline]:
        return [each for each in self.classes.values() if each.is_listed]

    def linked(self, holders: list[ClassOutline], name: str) -> list[ClassOutline]:
        """The classes that a member of any of the holders refers to."""
        members = (each.members[name] for each in holders if name in each.members)
        names = dict.fromkeys(link for member in members for link in member.links)
        return [self.classes[each] for each in names if each in self.classes]
