"""The types that roles declare, as Python annotations."""

import re

from ...pedit import Role
from ..model import Binding, Model
from ..reflection.hints import Shape, shape_of

_IN_PYTHON = {
    "duration": "psigene.Duration",
    "period": "psigene.Duration",
    "text": "str",
    "phrase": "Any",
}
_ZEROS = {
    "float": "0.0",
    "int": "0",
    "bool": "False",
    "str": '""',
    "psigene.Duration": "0.0",
    "list": "[]",
    "dict": "{}",
    "set": "set()",
    "tuple": "()",
    "Sequence": "[]",
}


def spell_role_type(type_: str, binding: Binding) -> str:
    """A type may name an ObjectType role, as in `list[source]`."""
    words = _IN_PYTHON | {role: cls.name for role, cls in binding.classes.items()}
    return re.sub(r"[\w.]+", lambda word: words.get(word[0], word[0]), type_)


def shape_wanted(model: Model, binding: Binding, role: Role) -> Shape:
    """The classes that a role names in its type, and whether it asks for many."""
    hint = model.speller.hint(spell_role_type(role.type or "Any", binding))
    return shape_of(hint)


def zero_of(annotation: str) -> str:
    """What an attribute of this type starts with if nothing says otherwise."""
    return _ZEROS.get(annotation.partition("[")[0], "None")


def annotation_for(value: object) -> str:
    if isinstance(value, list | set | tuple | dict):
        inside = {dict: "Any, Any", tuple: "Any, ..."}.get(type(value), "Any")
        return f"{type(value).__name__}[{inside}]"
    return "Any" if value is None or value is ... else type(value).__name__
