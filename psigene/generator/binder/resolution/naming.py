"""Giving every generated member a name that takes nothing from anyone."""

import keyword
from collections.abc import Iterator

from ....support.diagnostics import Mistake, Place, closest
from ...pedit import Kind, Role, Text
from ..model import Binding, ClassMember, MemberKind, Model, UserClass
from .labels import distinctions
from .types import annotation_for, spell_role_type
from .values import Expression, is_name, read_first_value, read_literal, snake_case


def usual_names(role: Role) -> list[str]:
    """The names that a member may have and still be found for a role left out."""
    snake = snake_case(role.name)
    return list(dict.fromkeys([snake, role.name, snake.removeprefix("get_")]))


class Namer:
    """Settles the names of one binding.

    Each step is taken for all bindings before the next, so that a name which the user
    chose is never lost to a preset of an earlier binding.
    """

    def __init__(self, model: Model, binding: Binding) -> None:
        self.model = model
        self.binding = binding

    def claim_chosen(self, role: Role, cls: UserClass) -> None:
        """Step 1: what the pattern implements, under a name that the user chose."""
        given = self.binding.given.get(role.name)
        if not (given and role.implemented) or self._initial_value(role):
            return
        own = cls.members.get(given.value.text)
        if own and role.preset and _kind(role) == "attribute" and _has_value(own):
            self._adopt(cls, given.value)
        else:
            member = self.claim(cls, given.value, _kind(role), role.shared)
            self._describe(member, role, None)
        self.binding.names[role.name] = given.value

    def claim_preset(self, role: Role, cls: UserClass) -> None:
        """Step 2: presets, and the attributes that hold literals."""
        initial = self._initial_value(role)
        given = self.binding.given.get(role.name)
        if not initial and (given or not role.preset):
            return
        own = self._users_own(role, cls)
        if own and not initial:
            self.binding.names[role.name] = Text(own.name, self.binding.place)
            return
        if initial and given and role.writable:
            _refuse_literal(role, cls, own, given.value)
        kind = "attribute" if initial else _kind(role)
        if role.name == "init" and role.implemented and kind == "method":
            self._claim_init(role, cls)
            return
        name = snake_case(role.name)
        name = name.removeprefix("get_") if initial else name
        member = self.claim_like(cls, name, kind, role.shared)
        if member.name != (wanted := next(self._candidates(name, role.shared))):
            self.binding.displaced[role.name] = wanted, member
        self._describe(member, role, initial)
        place = given.value.place if given else self.binding.place
        self.binding.names[role.name] = Text(member.name, place)

    def claim_missing(self, role: Role, cls: UserClass) -> Text | None:
        """Step 3: a preset that was bound to a name the class lacks; return that name."""
        given = self.binding.given.get(role.name)
        if not (given and role.preset) or role.name in self.binding.names:
            return None
        name = given.value
        known = cls.find(name.text)
        if known and known.owner is self.binding and self._only_presets_name(name):
            raise _implemented_twice(cls, name, known.place)
        if not is_name(name.text) or (known and not _awaits_value(known)):
            return None
        if not known and closest(name.text, cls.members, cutoff=0.75):
            # This is probably a typo, which is reported when the role is filled.
            return None
        member = self.claim(cls, name, _kind(role))
        self._describe(
            member, role, role.default and read_first_value(role.default, role.type)
        )
        return None if known or role.kind is not Kind.ATTRIBUTE else name

    def claim(
        self, cls: UserClass, name: Text, kind: MemberKind, shared: bool = False
    ) -> ClassMember:
        """Take exactly this name."""
        if not is_name(name.text):
            raise Mistake(f"`{name.text}` cannot be the name of a member", name.place)
        handed = cls.generated.get(name.text)
        if (
            handed
            and not handed.defined
            and handed.owner in list(self.binding.lineage())[1:]
        ):
            handed.owner, handed.kind = self.binding, kind
            return handed
        for each in self.model.family(cls, self.binding):
            rival = each.generated.get(name.text)
            if rival and not (shared and rival.shared):
                raise _implemented_twice(each, name, rival.place)
            own = each.members.get(name.text)
            overrides = each is not cls and own and own.kind == kind == "method"
            if own and not (_declares(own, cls) or own.fillable or overrides):
                raise _would_replace(each, name, own)
            if kind == "attribute" and name.text in each.unkept_parameters:
                raise Mistake(
                    f"{each.name} takes `{name.text}` in its constructor, "
                    "but keeps no attribute of that name",
                    name.place,
                    "name the attribute that holds it, or choose another name",
                )
        return self._register(cls, name.text, kind, shared, name.place)

    def claim_like(
        self, cls: UserClass, wanted: str, kind: MemberKind, shared: bool = False
    ) -> ClassMember:
        """Take this name, or else the first free one with a prefix."""
        family = self.model.family(cls, self.binding)
        for name in self._candidates(wanted, shared):
            if all(_is_free(each, cls, name, kind, shared) for each in family):
                break
        return self._register(cls, name, kind, shared, self.binding.place)

    def _claim_init(self, role: Role, cls: UserClass) -> None:
        """Bindings share one, unless the user has declared this binding's own."""
        own = next(self._candidates("init", shared=False))
        if own != "init" and own in cls.members and _declares(cls.members[own], cls):
            member = self.claim(cls, Text(own, self.binding.place), "method")
        else:
            known = (name for name, each in cls.generated.items() if each.joins)
            member = self.claim_like(cls, next(known, "init"), "method", shared=True)
            for each in self.model.family(cls, self.binding):
                each.generated[member.name].joins = True
        self._describe(member, role, None)
        self.binding.names[role.name] = Text(member.name, self.binding.place)

    def _adopt(self, cls: UserClass, name: Text) -> None:
        """Let the user's attribute serve for one that the pattern would make."""
        for each in self.model.family(cls, self.binding):
            first = each.adopted.setdefault(name.text, self.binding)
            if first not in self.binding.lineage():
                raise _implemented_twice(each, name, first.place)

    def _candidates(self, wanted: str, shared: bool) -> Iterator[str]:
        lineage = list(self.binding.lineage())
        named = "_".join(snake_case(each.name) for each in lineage[::-1] if each.name)
        stem = wanted.lstrip("_")
        privacy = wanted.removesuffix(stem)
        if shared or not named:
            yield f"{wanted}_" if keyword.iskeyword(wanted) else wanted
        prefixed = f"{privacy}{named or snake_case(lineage[-1].pattern.name)}"
        yield f"{prefixed}_{stem}"
        for words in distinctions(self.model, self.binding):
            yield f"{privacy}{words}_{stem}"

    def _register(
        self,
        cls: UserClass,
        name: str,
        kind: MemberKind,
        shared: bool,
        place: Place | None,
    ) -> ClassMember:
        stub = cls.members.get(name)
        member = ClassMember(
            name, kind, place, owner=self.binding, stub=stub, shared=shared
        )
        for each in self.model.family(cls, self.binding):
            each.generated.setdefault(name, member)
        return cls.generated[name]

    def _only_presets_name(self, name: Text) -> bool:
        """Whether several roles would each create this member for their own use."""
        roles, given = self.binding.pattern.roles, self.binding.given
        naming = [roles[role] for role in given if given[role].value.text == name.text]
        return len(naming) > 1 and not any(role.implemented for role in naming)

    def _users_own(self, role: Role, cls: UserClass) -> ClassMember | None:
        if role.implemented or role.default:
            return None
        prefix = f"{snake_case(self.binding.name)}_" if self.binding.name else ""
        members = (cls.members.get(prefix + name) for name in usual_names(role))
        return next(
            (each for each in members if each and not _awaits_value(each)), None
        )

    def _initial_value(self, role: Role) -> Expression | None:
        given = self.binding.given.get(role.name)
        value = given.value if given else role.default
        is_value = role.kind is Kind.ATTRIBUTE and (role.preset or not role.implemented)
        is_getter = role.kind is Kind.SINGLE_METHOD and not role.implemented
        if value and (is_value or (is_getter and role.type != "None")):
            return read_first_value(value, role.type)
        return (
            read_literal(value, None) if value and role.preset and not given else None
        )

    def _describe(
        self, member: ClassMember, role: Role, initial: Expression | None
    ) -> None:
        """Give a member the type and first value that hold unless its template differs."""
        speller = self.model.speller
        if member.stub and not member.stub.untyped:
            annotation = speller.type(member.stub.hint)
        elif role.type:
            annotation = spell_role_type(role.type, self.binding)
        elif role.kind is Kind.COMPLEX_RELATION:
            annotation = "list[Any]"
        else:
            annotation = annotation_for(initial.value if initial else None)
        member.annotation, member.hint = annotation, speller.hint(annotation)
        if member.kind == "attribute":
            if not initial and role.default:
                initial = read_first_value(role.default, role.type)
                if not initial and role.default.text not in self.binding.pattern.roles:
                    message = f"`{role.default.text}` is no literal for `{role.name}` to start with"
                    raise Mistake(message, role.default.place)
            member.initial = initial.bare if initial else None


def _kind(role: Role) -> MemberKind:
    return "method" if role.kind is Kind.SINGLE_METHOD else "attribute"


def _awaits_value(member: ClassMember) -> bool:
    return member.declared and member.kind == "attribute"


def _has_value(member: ClassMember) -> bool:
    return member.kind != "method" and not (member.is_blank or member.fillable)


def _declares(member: ClassMember, bound: UserClass) -> bool:
    """Whether a binding of the class `bound` is to fill this member."""
    return member.declared or (
        member.empty and bound.members.get(member.name) is member
    )


def _is_free(
    cls: UserClass, bound: UserClass, name: str, kind: MemberKind, shared: bool
) -> bool:
    rival, own = cls.generated.get(name), cls.members.get(name)
    if rival and not (shared and rival.shared):
        return False
    if own is None:
        return kind == "method" or name not in cls.unkept_parameters
    return _declares(own, bound) and (own.kind == "method") == (kind == "method")


def _refuse_literal(
    role: Role, cls: UserClass, own: ClassMember | None, value: Text
) -> None:
    if not role.preset:
        message = f"the pattern writes to `{role.name}`, so it cannot be a literal"
        raise Mistake(message, value.place, "name an attribute")
    if own:
        raise Mistake(
            f"{cls.name} has its own `{own.name}`, which gives the first value",
            value.place,
            "leave this line out",
            ("it is declared here", own.place),
        )


def _implemented_twice(cls: UserClass, name: Text, other: Place | None) -> Mistake:
    return Mistake(
        f"{cls.name}.{name.text} is implemented twice",
        name.place,
        "give one of them another name",
        ("it is implemented here too", other),
    )


def _would_replace(cls: UserClass, name: Text, own: ClassMember) -> Mistake:
    declaration = (
        "`raise NotImplementedError`" if own.kind == "method" else "a bare annotation"
    )
    return Mistake(
        f"{cls.name} has its own {own.kind} `{name.text}`, which psigene never replaces",
        name.place,
        f"choose another name, or leave only {declaration} for the pattern to fill",
        ("it is defined here", own.place),
    )
