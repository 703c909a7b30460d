"""What a template sees of the classes and members that are bound to its roles."""

import inspect
from functools import cached_property
from pathlib import Path
from typing import Any

from ....runtime import Unrewritable, check_generator
from ....support.diagnostics import Mistake, Place, Source
from ...pedit import Role, Text
from ..model import Addition, Binding, ClassMember, Model, Part, UserClass
from ..reflection import hints
from ..reflection.signatures import spell_arguments, spell_parameters, spellable
from ..reflection.spelling import SourceText
from ..resolution.paths import Trail, follow
from ..resolution.types import spell_role_type
from ..resolution.values import UNBOUND, Expression, Unbound, read_first_value
from .forwarding import Forwarding
from .routes import Route


class ClassView:
    """A class as a template sees it. It prints as the name of its twin."""

    def __init__(self, model: Model, binding: Binding, subject: UserClass) -> None:
        self._model, self._binding, self.subject = model, binding, subject
        self.name = subject.name
        self.frozen = subject.frozen_by is not None

    def __str__(self) -> str:
        is_exported = self._model.exported.get(self.name) is self.subject.cls
        return self.name if is_exported else self._model.speller.cls(self.subject.cls)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ClassView) and other.subject is self.subject

    def __hash__(self) -> int:
        return hash(self.subject)

    @property
    def place(self) -> Place | None:
        """Where the binding names this class."""
        binding = self._binding
        roles = [r for r, cls in binding.classes.items() if cls is self.subject]
        named = [binding.given[r].value.place for r in roles if r in binding.given]
        return named[0] if named else binding.place

    @property
    def original(self) -> str:
        """Code for the user's own class, as opposed to its twin."""
        return self._model.speller.cls(self.subject.cls)

    def is_a(self, other: "ClassView") -> bool:
        return issubclass(self.subject.cls, other.subject.cls)

    def has(self, name: object) -> bool:
        return self.subject.find(str(name)) is not None

    def member(self, name: object, blame: object = None) -> "MemberView":
        """A member or a dotted path. If there is none, the mistake is put at `blame`."""
        place = getattr(blame or name, "place", None) or self._binding.place
        trail = follow(self._model, self._binding, self.subject, Text(str(name), place))
        return MemberView(self._model, self._binding, trail)

    @property
    def subclasses(self) -> list["ClassView"]:
        found = self._model.descendants(self.subject.cls)
        return [self._view(each) for each in found if each is not self.subject]

    @property
    def relations(self) -> list["MemberView"]:
        """The public attributes that refer to classes of the model."""
        names = [n for n in self.subject.member_names() if not n.startswith("_")]
        names = [n for n in names if (m := self.subject.find(n)) and m.kind != "method"]
        members = [self.member(name) for name in names]
        return [each for each in members if each.links_to_model]

    def route_to(
        self,
        end: "ClassView",
        avoiding: Expression | None = None,
        using: Expression | None = None,
        avoiding_classes: Expression | None = None,
    ) -> Route:
        """The relations on all paths to `end`. The other arguments are lists of names."""
        avoided = map(self._model.class_named, _listed(avoiding_classes))
        views = [self._view(each) for each in avoided]
        return Route(self._model, self, end, _listed(avoiding), _listed(using), views)

    def decorate(self, decorator: object) -> None:
        """Put a class decorator on the twin, once however often it is asked for."""
        self._model.add(
            self.subject, Addition(self._binding, Part.DECORATOR, str(decorator))
        )

    def _view(self, subject: UserClass) -> "ClassView":
        return ClassView(self._model, self._binding, subject)


def _listed(names: Expression | None) -> list[Text]:
    parts = Text(names.text, names.place).split(",") if names else []
    return [each for each in parts if each.text]


class MemberView:
    """An attribute, a relation or a method. It prints as its name or its dotted path."""

    def __init__(
        self, model: Model, binding: Binding, trail: Trail, role: Role | None = None
    ) -> None:
        self._model, self._binding, self._role = model, binding, role
        self.trail = trail
        self.name = trail.path.text
        self.place = trail.path.place

    def __str__(self) -> str:
        return self.name

    @property
    def _member(self) -> ClassMember:
        return self.trail.member

    # Any member

    @property
    def is_method(self) -> bool:
        return self._member.kind == "method"

    @property
    def is_attribute(self) -> bool:
        return not self.is_method

    @property
    def is_property(self) -> bool:
        return self._member.kind == "property"

    @property
    def read_only(self) -> str | Unbound:
        """Why it cannot be assigned, if so, as in `is a property without a setter`."""
        return self._member.read_only or UNBOUND

    @property
    def suspends(self) -> bool:
        """Whether it or an override is a generator or a coroutine."""
        holder, name = self.trail.holder, self._member.name
        family = self._model.family(holder, self._binding) if holder else []
        overrides = filter(None, (each.find(name) for each in family))
        return any(each.suspends for each in (self._member, *overrides))

    @property
    def stands_in(self) -> bool:
        """Whether it is an attribute in the role of a method."""
        return self.is_attribute and bool(
            self._role and self._role.kind == "SingleMethod"
        )

    @property
    def created(self) -> bool:
        """Whether this binding makes the member, so that its template may define it."""
        return self._member.owner is self._binding

    @property
    def adopted(self) -> bool:
        """Whether the user's attribute serves for one that the pattern implements."""
        return bool(self._role and self._role.implemented) and not self._member.owner

    @property
    def generated(self) -> bool:
        """Whether only twins have it, so that the user's annotations do not show it."""
        return self._member.owner is not None and self._member.stub is None

    @property
    def declared(self) -> bool:
        """Whether it fills a declaration of the user's, whose types it must keep."""
        return self._member.stub is not None

    @property
    def read(self) -> str:
        """Code for its value, be it a method or an attribute."""
        return f"self.{self.call}"

    @property
    def type(self) -> str:
        """The annotation of its value, or of what it returns."""
        return self._member.annotation or self._model.speller.type(self._member.hint)

    @property
    def optional(self) -> bool:
        return hints.is_optional(self._member.hint)

    @property
    def initial(self) -> str | Unbound:
        """Source of the literal that a created attribute starts with."""
        return self._member.initial or UNBOUND

    @property
    def default(self) -> Any:
        """The role's default, if that is a literal."""
        role = self._role
        return (
            role and role.default and read_first_value(role.default, role.type)
        ) or UNBOUND

    # Relations

    @cached_property
    def _shape(self) -> hints.Shape:
        return hints.shape_of(self._member.hint)

    @property
    def many(self) -> bool:
        return self._shape.many

    @property
    def gaps(self) -> bool:
        """Whether None may be among its many objects."""
        return self._shape.gaps

    @property
    def each(self) -> str:
        """Code to iterate over, for a relation to many."""
        return self.each_of("self")

    def each_of(self, owner: str) -> str:
        read = f"{owner}.{self.call}"
        values = f"{read}.values()" if self._shape.keyed else read
        return f"({values} if {read} else ())" if self.optional else values

    @property
    def classes(self) -> list[ClassView]:
        """The classes that its annotation names."""
        described = map(self._model.describe, self._shape.classes)
        return [ClassView(self._model, self._binding, each) for each in described]

    @property
    def cls(self) -> ClassView | Unbound:
        return next(iter(self.classes), UNBOUND)

    @property
    def links_to_model(self) -> bool:
        return any(
            self._model.descendants(cls) and not hints.is_plain_value(cls)
            for cls in self._shape.classes
        )

    def check_links(self) -> None:
        """Declare that the pattern follows this relation, or the first of this path.

        A run then refuses a twin in it that was never added.
        """
        cls, link = self.trail.start, self.name.partition(".")[0]
        member = cls.find(link)
        if member is None or (member.owner and member.kind != "attribute"):
            return
        classes = hints.shape_of(member.hint).classes
        if not classes or any(map(self._model.descendants, classes)):
            self._model.add(cls, Addition(self._binding, Part.LINK, link))

    # Methods

    @property
    def signature(self) -> inspect.Signature:
        """That of the member or of its declaration, or else the role's."""
        if self.is_attribute:
            return inspect.Signature()
        known = self._member.signature or (
            self._member.stub and self._member.stub.signature
        )
        if known or self._member.owner is None:
            return spellable(known or None, self._model.speller)
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        return inspect.Signature(
            [
                inspect.Parameter(
                    column.name, kind, annotation=self._spell(column.type)
                )
                for column in (self._role and self._role.columns) or ()
            ]
        )

    @property
    def parameters(self) -> str:
        """What follows `self` in its `def`, as in `dt: float, scale: float = 1.0`."""
        return ", ".join(spell_parameters(self.signature, self._model.speller) or ())

    @property
    def parameter_types(self) -> dict[str, str]:
        parameters = self.signature.parameters.values()
        return {p.name: self._model.speller.type(p.annotation) for p in parameters}

    @property
    def arguments(self) -> str:
        """Arguments that pass its parameters on."""
        return ", ".join(spell_arguments(self.signature))

    @property
    def returns(self) -> str:
        return self.type

    @property
    def call(self) -> str:
        """A call that passes those of the role's parameters that the method asks for."""
        if self.is_attribute:
            return self.name
        positional, keywords = self.offered_arguments()
        arguments = [*positional, *(f"{name}={name}" for name in keywords)]
        return f"{self.name}({', '.join(arguments)})"

    def check_process(self) -> None:
        """Refuse a method that could not run as a process, here or in a subclass."""
        holder = self.trail.holder
        for each in self._model.family(holder, self._binding) if holder else ():
            try:
                check_generator(each.cls, self._member.name)
            except Unrewritable as error:
                source = Source.read(Path(str(error.filename)))
                place = Place(source, error.lineno or 1, error.offset or 1)
                context = "it is bound here", self.place
                raise Mistake(error.problem, place, error.remedy, context) from None

    def accepts(self, parameter: str, choices: list[Any]) -> None:
        """State all the values of a parameter, so that calls in bindings are checked."""
        self._member.choices[parameter] = list(choices)

    def holds(self, values: list[Any]) -> None:
        """State all the values of an attribute, so that comparisons are checked."""
        self._member.values = list(values)

    def forward(
        self,
        *callees: "MemberView | Unbound | str",
        at: list[ClassView] | None = None,
        arguments: Expression | None = None,
    ) -> Forwarding:
        """Plan this method as one that calls `callees`: members, or names `at` classes."""
        members = [each._member for each in callees if isinstance(each, MemberView)]
        for cls in at or ():
            for name in map(str, callees):
                found = cls.subject.find(name)
                # If the method calls itself, only its overrides can reveal a signature.
                kinds = [cls, *cls.subclasses] if found is self._member else [cls]
                members += filter(None, (each.subject.find(name) for each in kinds))
        return Forwarding(self._model, self._member, members, arguments or None)

    def offered_arguments(self) -> tuple[list[str], list[str]]:
        offered = [column.name for column in (self._role and self._role.columns) or ()]
        positional: list[str] = []
        keywords: list[str] = []
        parameters = (self._member.signature or self.signature).parameters
        for at, each in enumerate(parameters.values()):
            if each.name in offered:
                in_turn = len(positional) == at and each.kind is not each.KEYWORD_ONLY
                (positional if in_turn else keywords).append(each.name)
        return positional, keywords

    def _spell(self, type_: str | None) -> SourceText:
        return SourceText(spell_role_type(type_ or "Any", self._binding))


class Members(list[MemberView]):
    """The members of an AttributeList or a ComplexRelation."""

    def __init__(self, views: list[MemberView], written: Text) -> None:
        super().__init__(views)
        self.text, self.place = written

    def __str__(self) -> str:
        return ", ".join(map(str, self))
