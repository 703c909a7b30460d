"""The model: the user's classes, the bindings, and what each binding adds to a class."""

from .model import Model
from .records import (
    Addition,
    Binding,
    ClassMember,
    MemberKind,
    Mention,
    Part,
    Statement,
    UserClass,
)

__all__ = [
    "Addition",
    "Binding",
    "ClassMember",
    "MemberKind",
    "Mention",
    "Model",
    "Part",
    "Statement",
    "UserClass",
]
