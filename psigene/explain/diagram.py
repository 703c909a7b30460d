"""The classes and their bindings, as a Mermaid class diagram."""

from collections.abc import Iterator

from ..generator.binder.model import Binding, ClassMember, Model, UserClass
from ..generator.binder.reflection import hints
from .roles import title_of


def class_diagram(model: Model) -> str:
    nodes = {each: f"binding_{n}" for n, each in enumerate(model.bindings, 1)}
    lines = [line for cls in model.classes for line in _class(model, cls)]
    lines += [line for binding in nodes for line in _binding(binding, nodes)]
    return "\n    ".join(["classDiagram", *lines])


def _class(model: Model, cls: UserClass) -> Iterator[str]:
    yield f"class {cls.name}"
    bases = [each for each in model.classes if each.cls in cls.cls.__bases__]
    yield from (f"{base.name} <|-- {cls.name}" for base in bases)
    for name in cls.member_names():
        member = cls.find(name)
        if member and name[0] != "_" and (member.place or member.owner):
            inherited = (base.find(name) for base in bases)
            if not any(each and each.place == member.place for each in inherited):
                yield from _member(model, cls, member)


def _member(model: Model, cls: UserClass, member: ClassMember) -> Iterator[str]:
    shape = hints.shape_of(member.hint)
    ends = [each for each in model.classes if each.cls in shape.classes]
    if member.kind == "method" or not ends:
        yield f"{cls.name} : {member.name}{'()' * (member.kind == 'method')}"
        return
    count = "*" if shape.many else "0..1" if hints.is_optional(member.hint) else "1"
    for end in ends:
        yield f'{cls.name} --> "{count}" {end.name} : {member.name}'


def _binding(binding: Binding, nodes: dict[Binding, str]) -> Iterator[str]:
    node = nodes[binding]
    yield f'class {node}["{title_of(binding)}"]'
    yield f"<<pattern>> {node}"
    for role, cls in binding.classes.items():
        yield f"{node} ..> {cls.name} : {role}"
    if binding.parent:
        yield f"{nodes[binding.parent]} ..> {node} : applies"
