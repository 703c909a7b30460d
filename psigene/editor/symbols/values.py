"""What may stand after a role's `=`, or in a cell of its table."""

import re
from collections.abc import Iterable

from ...generator.binder.resolution.values import NUMBERS
from ...generator.pedit import Kind, Pattern, Role
from ..outline import ClassOutline, MemberOutline, Outline
from ..sketch import Block
from .records import Symbol, class_symbol, member_symbols

# This is a path up to the word at the cursor, such as `self.walls[0].` or `room.`.
_PATH = re.compile(r"(?<![\w.])((?:\w+(?:\[[^][]*\])?\.)*)\w*$")
_STEP = re.compile(r"(\w+)(\[[^][]*\])?\.")


class Values:
    """Finds the classes and members that the values of one block can name."""

    def __init__(self, block: Block, pattern: Pattern, outline: Outline) -> None:
        self._block, self._pattern, self._outline = block, pattern, outline

    def for_role(self, role: Role, before: str) -> Iterable[Symbol]:
        """`before` is the text between the `=` and the cursor."""
        if role.kind is Kind.OBJECT_TYPE:
            return map(class_symbol, self._outline.listed_classes())
        if not role.kind.is_member:
            return self._in_code(role, before)
        if not (path := _PATH.search(before)):
            return []
        holders = self._follow(self._hosts(role), path[1])
        symbols = member_symbols(holders, lambda member: self._fits(member, role))
        links = {
            each.name for each in member_symbols(holders, self._leads_on) if each.fits
        }
        # A link that cannot fill the role may lead to a member that can.
        return [each for each in symbols if each.fits] + [
            each._replace(fits=each.name in links and not role.implemented, suffix=".")
            for each in symbols
            if not each.fits
        ]

    def for_cell(self, line: int, before: str) -> Iterable[Symbol]:
        for table in self._block.assignments:
            lines = [row.place.line for row in table.rows if row.place]
            if line in lines and (role := self._pattern.roles.get(table.role.text)):
                is_heading = line == lines[0] and not re.search(r"\.\w*$", before)
                columns = [
                    Symbol(name, "Property", f"{name}: {type_ or 'expression'}")
                    for name, type_, _ in role.columns or ()
                    if is_heading
                ]
                words = [] if "." in before.rpartition("|")[2] else self._words(line)
                return [*columns, *words, *self._in_code(role, before)]
        return []

    def _words(self, line: int) -> list[Symbol]:
        """The plain words in the block's other rows, such as the names of states."""
        words = []
        for table in self._block.assignments:
            role = self._pattern.roles.get(table.role.text)
            headings = {column.name for column in (role and role.columns) or ()}
            for row in table.rows:
                cells = [each.text for each in row.cells if each.text.isidentifier()]
                is_heading = headings.issuperset(map(str.lower, cells))
                if row.place and row.place.line != line and not is_heading:
                    words += cells
        return [Symbol(word, "Keyword") for word in dict.fromkeys(words)]

    def bound_classes(self) -> list[ClassOutline]:
        roles = [r for r in self._pattern.roles.values() if r.kind is Kind.OBJECT_TYPE]
        return [cls for role in roles for cls in self._classes_of(role)]

    def _in_code(self, role: Role, before: str) -> list[Symbol]:
        path = _PATH.search(before)
        if not path or not (hosts := self._hosts(role)):
            return []
        if not path[1]:
            is_code = role.type not in ("text", "phrase", "name")
            this = class_symbol(hosts[0], is_code)._replace(
                name="self", kind="Variable"
            )
            return [
                this,
                *(class_symbol(c, False) for c in self._outline.listed_classes()),
            ]
        first, _, rest = path[1].partition(".")
        holders = self._follow(hosts, rest) if first == "self" else []
        return member_symbols(holders, lambda member: member.kind != "parameter")

    def _hosts(self, role: Role) -> list[ClassOutline]:
        """The classes that the role's member belongs to."""
        host = self._pattern.roles[role.at.text] if role.at else self._pattern.target
        return self._classes_of(host)

    def _classes_of(self, role: Role) -> list[ClassOutline]:
        """The class that a role is bound to, or those that its relations lead to."""
        given, default = (
            self._block.given(role.name),
            role.default and role.default.text,
        )
        if role.kind is Kind.OBJECT_TYPE:
            if not given and default in self._pattern.roles and default != role.name:
                return self._classes_of(self._pattern.roles[default])
            cls = given and self._outline.classes.get(given.value.text.split(".")[-1])
            return [cls] if cls else []
        classes = []
        for path in (given.value.text if given else default or role.name).split(","):
            links, dot, last = path.strip().rpartition(".")
            holders = self._follow(self._hosts(role), links + dot)
            classes += self._outline.linked(holders, last)
        return classes

    def _follow(self, holders: list[ClassOutline], path: str) -> list[ClassOutline]:
        """A relation to many leads on only with an index, and one to one only without."""
        for name, index in _STEP.findall(path):
            holders = [
                each
                for each in holders
                if (link := each.members.get(name)) and link.kind != "method"
                if link.is_many == bool(index)
            ]
            holders = self._outline.linked(holders, name)
        return holders

    def _leads_on(self, member: MemberOutline) -> bool:
        is_link = any(name in self._outline.classes for name in member.links)
        is_value = member.kind in ("attribute", "property")
        return is_link and is_value and not (member.is_many or member.is_plain)

    def _fits(self, member: MemberOutline, role: Role) -> bool:
        is_method = member.kind == "method"
        if member.kind == "parameter":
            return False
        if role.implemented:
            is_adoptable = role.preset and not is_method and not member.pattern
            is_alike = is_method == (role.kind is Kind.SINGLE_METHOD)
            return is_alike and (member.is_blank or is_adoptable)
        if self._leads_on(member) and role.kind is Kind.SINGLE_METHOD and role.type:
            return False
        if role.kind.is_relation:
            may_be_many = role.kind is Kind.COMPLEX_RELATION
            return not (is_method or member.is_plain) and member.is_many <= may_be_many
        if role.type in NUMBERS and not member.may_be_number:
            return False
        if role.kind is not Kind.SINGLE_METHOD:
            return not is_method and not (role.writable and member.is_read_only)
        if not is_method:
            return role.type != "None"
        offered = {column.name for column in role.columns or ()}
        return role.columns is None or offered.issuperset(member.required)
