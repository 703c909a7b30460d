"""The source of each twin, which is the generated subclass of one of the user's classes."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial

from ..binder.model import Addition, Binding, Model, Part, UserClass
from ..binder.resolution.labels import label_of
from .constructors import declare, style_of
from .methods import indented, split

Label = Callable[[Binding], str]


class Twins:
    """Decides which classes need a twin, and writes the source of each."""

    def __init__(self, model: Model) -> None:
        self.model = model
        wanted = [c for c in model.classes if c.additions or c.excepted]
        wanted = [c for c in wanted if model.exported.get(c.name) is c.cls]
        self._by_class = {each.cls: each for each in wanted}
        self._parents = cache(self._find_parents)
        self.classes: dict[UserClass, None] = {}  # an ordered set, parents first
        for each in wanted:
            self._place(each)

    def source(self, cls: UserClass) -> str:
        parents = self._parents(cls)
        additions = _by_order(cls.additions)
        fields = [each for each in additions if each.part is Part.FIELD]
        alike = [
            p
            for p in parents
            if style_of(p) == style_of(cls) or style_of(cls) == "plain"
        ]
        inherited = [each for each in fields if any(each in p.additions for p in alike)]
        label = cache(partial(label_of, self.model, class_name=cls.name))
        with self.model.speller.inside(cls.cls):
            declared = declare(self.model, cls, fields, inherited)
            bases = [self.model.speller.type(cls.cls), *(p.annotation for p in parents)]
        if cls.frozen_by and style_of(cls) == "pydantic":
            # The twin inherits this anyway, but type checkers need to see it.
            bases.append("frozen=True")
        decorators = [
            _plan(additions, parents),
            *_names(additions, Part.DECORATOR),
            *declared.decorators,
        ]
        blocks = [
            _docstring(cls, additions, parents),
            "\n".join(_labelled(declared.attributes, fields, label)),
            *declared.methods,
            *_methods(cls, additions, parents, label),
        ]
        header = [
            *(f"@{each}" for each in decorators),
            f"class {cls.name}({', '.join(bases)}):",
        ]
        return "\n".join([*header, indented("\n\n".join(filter(None, blocks)))])

    def _place(self, cls: UserClass) -> None:
        if cls not in self.classes:
            for parent in self._parents(cls):
                self._place(parent)
            self.classes[cls] = None

    def _find_parents(self, cls: UserClass) -> list[UserClass]:
        """The nearest twins of its bases whose every member suits it."""
        parents: list[UserClass] = []
        for base in cls.cls.__mro__[1:]:
            twin = self._by_class.get(base)
            is_implied = any(issubclass(parent.cls, base) for parent in parents)
            if twin and twin.additions and not is_implied and _can_inherit(cls, twin):
                parents.append(twin)
        return parents


def _can_inherit(cls: UserClass, twin: UserClass) -> bool:
    # A declaration in the subclass would hide what it inherits from the twin.
    hidden = any(
        (own := cls.members.get(each.name))
        and own.declared
        and own is not twin.members.get(each.name)
        for each in twin.additions
    )
    return set(twin.additions) <= set(cls.additions) and not hidden


def _names(additions: list[Addition], part: Part) -> list[str]:
    return list(dict.fromkeys(each.name for each in additions if each.part is part))


def _own(additions: list[Addition], parents: list[UserClass]) -> list[Addition]:
    inherited = {each for parent in parents for each in parent.additions}
    return [each for each in additions if each not in inherited]


def _docstring(
    cls: UserClass, additions: list[Addition], parents: list[UserClass]
) -> str:
    own = (each.binding.written.pattern.name for each in _own(additions, parents))
    parts = [*(f"the patterns of {each.name}" for each in parents), *dict.fromkeys(own)]
    return f'"""{cls.name} with {", ".join(parts) or "no patterns"}."""'


def _plan(additions: list[Addition], parents: list[UserClass]) -> str:
    """The decorator, without what the twin's parents hand on."""
    own, init = _own(additions, parents), _names(additions, Part.INIT)
    inherited = [each for parent in parents for each in _by_order(parent.additions)]
    plan = {
        "init": init if init != _names(inherited, Part.INIT) else None,
        "links": _names(own, Part.LINK),
        "units": {each.name: each.text for each in own if each.part is Part.UNIT},
    }
    arguments = [
        f"{key}={json.dumps(value, ensure_ascii=False)}"
        for key, value in plan.items()
        if value
    ]
    return f"psigene.twin({', '.join(arguments if additions else ['required=False'])})"


def _by_order(additions: list[Addition]) -> list[Addition]:
    return sorted(additions, key=lambda each: each.binding.order)


def _labelled(lines: list[str], fields: list[Addition], label: Label) -> Iterator[str]:
    """Declarations of attributes, with a comment above those of each binding."""
    bindings, last = {each.name: each.binding.written for each in fields}, None
    for line in lines:
        binding = bindings.get(line.partition(":")[0])
        if binding and binding is not last:
            yield label(last := binding)
        yield line


def _methods(
    cls: UserClass, additions: list[Addition], parents: list[UserClass], label: Label
) -> Iterator[str]:
    """What runs on joining comes first, and then the methods of each binding."""
    pieces: dict[str, list[Addition]] = defaultdict(list)
    for each in additions:
        if each.part is Part.CODE and cls.find(each.name) is cls.generated[each.name]:
            pieces[each.name].append(each)
    last = None
    for name in sorted(pieces, key=lambda name: not cls.generated[name].joins):
        parts = pieces[name]
        # The first parent that has any of them is the one that Python would ask.
        shares = ([each for each in parts if each in p.additions] for p in parents)
        inherited = next(filter(None, shares), [])
        if inherited == parts:
            continue
        if len(parts) > 1 or cls.generated[name].joins:
            can_extend = (
                cls.generated[name].joins and inherited == parts[: len(inherited)]
            )
            yield _merged(parts, len(inherited) if can_extend else 0, label)
            last = None
        elif parts[0].binding.written is last:
            yield parts[0].text
        else:
            yield f"{label(last := parts[0].binding.written)}\n{parts[0].text}"


def _merged(parts: list[Addition], inherited: int, label: Label) -> str:
    """One method with the bodies of all, of which `super()` runs the first `inherited`."""
    lines, last = [f"super().{parts[0].name}()"] * bool(inherited), None
    for each in parts[inherited:]:
        if each.binding.written is not last:
            lines.append(label(last := each.binding.written))
        lines.append(split(each.text)[1])
    return "\n".join([split(parts[0].text)[0], indented("\n".join(lines))])
