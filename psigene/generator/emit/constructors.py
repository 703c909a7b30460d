"""Declaring a twin's attributes, in the way that the user's class declares its own."""

import ast
import dataclasses
import inspect
from typing import Any

from ..binder.model import Addition, Model, UserClass
from ..binder.reflection.construction import has_default, is_pydantic
from ..binder.reflection.signatures import (
    evaluated_signature,
    is_untyped,
    spell_arguments,
    spell_parameters,
    spellable,
)


@dataclasses.dataclass
class Declarations:
    """The lines of a twin's source that declare its generated attributes."""

    decorators: list[str] = dataclasses.field(default_factory=list)
    attributes: list[str] = dataclasses.field(default_factory=list)
    methods: list[str] = dataclasses.field(default_factory=list)


def style_of(cls: UserClass) -> str:
    if is_pydantic(cls.cls):
        return "pydantic"
    return "dataclass" if _has_dataclass_constructor(cls.cls) else "plain"


def declare(
    model: Model, cls: UserClass, fields: list[Addition], inherited: list[Addition]
) -> Declarations:
    """`inherited` are the fields that a parent twin has declared in the same style."""
    own = [each for each in fields if each not in inherited]
    if not fields:
        return Declarations()
    if style_of(cls) == "pydantic":
        return _pydantic_fields(model, own)
    if style_of(cls) == "dataclass":
        return _dataclass_fields(cls, own)
    declared = _constructor(model, cls, fields, has_parent=bool(inherited))
    if cls.cls.__getstate__.__name__ in _SLOT_SAVERS:
        declared.methods.append(_KEEP_STATE)
    return declared


# attrs and dataclasses give a class with slots a `__getstate__` that saves only those
# slots.
_SLOT_SAVERS = ("slots_getstate", "_dataclass_getstate")
_KEEP_STATE = """\
def __getstate__(self) -> Any:
    return super().__getstate__(), vars(self)

def __setstate__(self, state: Any) -> None:
    super().__setstate__(state[0])  # type: ignore[misc, unused-ignore]
    vars(self).update(state[1])"""


def _pydantic_fields(model: Model, fields: list[Addition]) -> Declarations:
    if not fields:
        return Declarations()
    pydantic = model.speller.module("pydantic")
    lines = []
    if any(each.annotation not in _PYDANTIC_KNOWS for each in fields):
        lines.append(
            f"model_config = {pydantic}.ConfigDict(arbitrary_types_allowed=True)"
        )
    for each in fields:
        maker = "PrivateAttr" if _is_private(each) else "Field"
        made = f"{pydantic}.{maker}(default_factory={_factory(each.text)})"
        lines.append(
            f"{each.name}: {each.annotation} = {each.text if _is_shareable(each) else made}"
        )
    return Declarations(attributes=lines)


_PYDANTIC_KNOWS = ("float", "int", "bool", "str", "psigene.Duration")


def _dataclass_fields(cls: UserClass, fields: list[Addition]) -> Declarations:
    frozen = ", frozen=True" if cls.frozen_by else ""
    decorator = f"dataclass(kw_only=True, eq=False, repr=False{frozen})"
    positional = _keep_their_position(cls, fields)
    lines = []
    for each in fields:
        shareable = _is_shareable(each)
        options = [
            (
                f"default={each.text}"
                if shareable
                else f"default_factory={_factory(each.text)}"
            )
        ]
        options += ["init=False"] * _is_private(each) + ["kw_only=False"] * (
            each.name in positional
        )
        value = (
            each.text
            if shareable and len(options) == 1
            else f"field({', '.join(options)})"
        )
        lines.append(f"{each.name}: {each.annotation} = {value}")
    return Declarations([decorator], lines)


def _keep_their_position(cls: UserClass, fields: list[Addition]) -> set[str]:
    """The user's fields that get a default here, and that no required field follows."""
    filled = {each.name for each in fields}
    kept = set()
    for each in reversed(dataclasses.fields(cls.cls)):
        if each.init and not each.kw_only:
            if each.name in filled:
                kept.add(each.name)
            elif not has_default(each):
                break
    return kept


def _constructor(
    model: Model, cls: UserClass, fields: list[Addition], has_parent: bool
) -> Declarations:
    on_class = [each for each in fields if _belongs_on_class(cls, each)]
    attributes = [f"{each.name}: {each.annotation} = {each.text}" for each in on_class]
    fields = [each for each in fields if not (_is_private(each) and each in on_class)]
    if not fields:
        return Declarations(attributes=attributes)
    signature = _constructor_signature(model, cls)
    parameters = spell_parameters(signature, model.speller) or []
    keywords = [
        f for f in fields if not _is_private(f) and f.name not in signature.parameters
    ]
    if keywords:
        at = len(parameters) - (bool(parameters) and parameters[-1].startswith("**"))
        star = [] if any(each.startswith("*") for each in parameters[:at]) else ["*"]
        parameters[at:at] = [*star, *map(_keyword, keywords)]
    call = [f"super().__init__({', '.join(spell_arguments(signature))})"]
    if cls.cls.__init__ is object.__init__:  # type: ignore[misc]
        call = call * has_parent
    assignments = [_assignment(cls, each, each in keywords) for each in fields]
    if _resets_fields(cls, fields, has_parent):
        body = call + assignments
    elif len(model.descendants(cls.cls)) > 1:
        body = [*map(_unless_set, fields, assignments), *call]
    else:
        # The assignments come first, since the user's constructor may use them.
        body = assignments + call
    header = f"def __init__({', '.join(['self', *parameters])}) -> None:"
    return Declarations([], attributes, ["\n    ".join([header, *body])])


def _resets_fields(cls: UserClass, fields: list[Addition], has_parent: bool) -> bool:
    """Whether the constructors above a twin's would undo what it has assigned."""
    in_slot = any(
        inspect.ismemberdescriptor(getattr(cls.cls, each.name, None)) for each in fields
    )
    replaces_dict = hasattr(cls.cls, "__pydantic_fields__")
    return replaces_dict or (
        has_parent and (in_slot or dataclasses.is_dataclass(cls.cls))
    )


def _unless_set(field: Addition, assignment: str) -> str:
    """The twin of a subclass gets there first, with the value that the user gave."""
    return f'if "{field.name}" not in vars(self):\n        {assignment}'


def _constructor_signature(model: Model, cls: UserClass) -> inspect.Signature:
    owner: Any = next(base for base in cls.cls.__mro__ if "__init__" in vars(base))
    if owner is object:
        return inspect.Signature()
    if is_untyped(owner.__init__):
        model.mypy_flags.add("allow-untyped-calls")
    signature = evaluated_signature(
        owner.__init__, model.describe(owner).scope, bound=True
    )
    return spellable(signature, model.speller)


def _keyword(field: Addition) -> str:
    if _is_shareable(field):
        return f"{field.name}: {field.annotation} = {field.text}"
    return f"{field.name}: {field.annotation.removesuffix(' | None')} | None = None"


def _assignment(cls: UserClass, field: Addition, is_keyword: bool) -> str:
    value = field.name if is_keyword else field.text
    if is_keyword and not _is_shareable(field):
        value = f"{field.text} if {field.name} is None else {field.name}"
    if cls.frozen_by:
        return f'object.__setattr__(self, "{field.name}", {value})'
    return f"self.{field.name}: {field.annotation} = {value}"


def _belongs_on_class(cls: UserClass, field: Addition) -> bool:
    """Private state, and what must hide a declared property or be seen when frozen."""
    stub = cls.members.get(field.name)
    hides_property = stub is not None and stub.kind == "property"
    return _is_shareable(field) and (
        _is_private(field) or hides_property or bool(cls.frozen_by)
    )


def _is_private(field: Addition) -> bool:
    return field.name.startswith("_")


def _is_shareable(field: Addition) -> bool:
    """Whether all objects can start with the very same value."""
    if field.text in ("float('inf')", "float('-inf')"):
        return True
    making = ast.List | ast.Dict | ast.Set | ast.Call | ast.comprehension
    return not any(
        isinstance(node, making) for node in ast.walk(ast.parse(f"({field.text})"))
    )


def _factory(source: str) -> str:
    if source.endswith("()") and source[:-2].replace(".", "_").isidentifier():
        return source[:-2]
    return {"[]": "list", "{}": "dict"}.get(source, f"lambda: {source}")


def _has_dataclass_constructor(cls: type) -> bool:
    """Whether a dataclass that derives from `cls` would make its objects the same way."""
    owner: Any = next(base for base in cls.__mro__ if "__init__" in vars(base))
    if "__dataclass_fields__" not in vars(owner) or hasattr(cls, "__pydantic_fields__"):
        return False
    is_made = owner.__init__.__code__.co_filename == "<string>"
    fields = dataclasses.fields(cls)
    # Only the constructor of a class with slots sets these.
    slotted = any(
        not f.init and inspect.ismemberdescriptor(getattr(cls, f.name, None))
        for f in fields
    )
    return is_made and fields == dataclasses.fields(owner) and not slotted
