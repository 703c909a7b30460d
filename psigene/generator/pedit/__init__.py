"""Parsing PEdit, the language of patterns and bindings, into records with positions."""

from .bindings import parse_bindings, read_bindings
from .descriptions import parse_pattern
from .records import (
    Assignment,
    Bind,
    BindingFile,
    Kind,
    Pattern,
    Role,
    RoleColumn,
    TableRow,
    Text,
)

__all__ = [
    "Assignment",
    "Bind",
    "BindingFile",
    "Kind",
    "Pattern",
    "Role",
    "RoleColumn",
    "TableRow",
    "Text",
    "parse_bindings",
    "parse_pattern",
    "read_bindings",
]
