"""Finding the members of a class, however it is written."""

import ast
import dataclasses
import sys
from collections.abc import Iterator, Mapping
from functools import cached_property
from types import MemberDescriptorType, NoneType
from typing import Any

from ....support.annotations import annotations_of
from ..reflection.construction import has_default, is_pydantic
from ..reflection.hints import alternatives, unwrapped
from ..reflection.scopes import Scope, unconditional
from ..reflection.signatures import (
    evaluated_signature,
    is_untyped,
    signature_of_node,
    suspends,
)
from ..reflection.trees import nodes_of
from .records import ClassMember

_CONSTRUCTORS = ("__init__", "__post_init__", "__attrs_post_init__", "model_post_init")
_LITERAL_TYPES: dict[type, type] = {
    ast.List: list,
    ast.ListComp: list,
    ast.Dict: dict,
    ast.DictComp: dict,
    ast.Set: set,
    ast.Tuple: tuple,
}
_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Inspector:
    """Finds the members of classes, from their source and from the live class objects."""

    def __init__(self, classes: Mapping[str, type]) -> None:
        self._classes = classes
        self._scopes: dict[str, Scope] = {}
        self._own: dict[type, dict[str, ClassMember]] = {}

    def scope(self, cls: type) -> Scope:
        if cls.__module__ not in self._scopes:
            module = sys.modules.get(cls.__module__, sys.modules["builtins"])
            self._scopes[cls.__module__] = Scope(module, self._classes)
        return self._scopes[cls.__module__]

    def members(self, cls: type) -> dict[str, ClassMember]:
        members: dict[str, ClassMember] = {}
        for base in reversed(cls.__mro__[:-1]):
            for name, member in self._own_members(base).items():
                inherited = members.get(name)
                if inherited is None or not _only_restates(member, inherited):
                    members[name] = member
        return members

    def _own_members(self, cls: type) -> dict[str, ClassMember]:
        if cls not in self._own:
            if cls.__module__.partition(".")[0] in ("pydantic", "typing", "abc"):
                names = [name for name in vars(cls) if not name.startswith("_")]
                self._own[cls] = {name: ClassMember(name, "method") for name in names}
            else:
                self._own[cls] = _ClassBody(cls, self.scope(cls)).members()
        return self._own[cls]


def _only_restates(member: ClassMember, inherited: ClassMember) -> bool:
    """Whether a subclass merely assigns or annotates what its base has."""
    if member.kind != "attribute" or inherited.declared:
        return False
    return member.declared or member.hint is Any or member.inferred


class _ClassBody:
    """The members that one class statement brings."""

    def __init__(self, cls: type, scope: Scope) -> None:
        self.cls = cls
        self.scope = scope
        node = scope.class_nodes.get(cls.__name__)
        self.body = list(unconditional(node.body)) if node else []
        self.functions = {n.name: n for n in self.body if isinstance(n, _Function)}

    def members(self) -> dict[str, ClassMember]:
        members = {each.name: each for each in self._annotated()}
        for name, value in vars(self.cls).items():
            if name in members:
                members[name].declared &= isinstance(value, MemberDescriptorType)
            elif not name.startswith(("__", "_abc_")) or name in self.functions:
                members[name] = self._from_value(name, value)
        # This adds the methods that exist only for type checkers.
        for name, node in self.functions.items():
            members.setdefault(name, self._unseen_method(node))
        for node in self.functions.values():
            self._add_assigned(members, node)
        for name, has_value in _fields(self.cls).items():
            if name in members:
                members[name].declared = False
                members[name].fillable = not has_value
        for name in _left_to_others(self.cls) - self._assigned_at_birth():
            members[name].declared, members[name].fillable = True, False
        for name, info in getattr(self.cls, "__pydantic_fields__", {}).items():
            if info.frozen and name in members:
                members[name].read_only = "is a frozen field"
        return members

    def _assigned_at_birth(self) -> set[str]:
        functions = [f for name, f in self.functions.items() if name in _CONSTRUCTORS]
        return {name for each in functions for name, _ in _assignments_to_self(each)}

    def _annotated(self) -> Iterator[ClassMember]:
        nodes = [node for node in self.body if isinstance(node, ast.AnnAssign)]
        for node in nodes:
            if isinstance(node.target, ast.Name):
                hint = unwrapped(self.scope.hint(node.annotation))
                if not isinstance(hint, dataclasses.InitVar):
                    place, bare = self.scope.place(node), node.value is None
                    yield ClassMember(
                        node.target.id, "attribute", place, hint, declared=bare
                    )
        if not self.body:  # there is no source
            for name, annotation in annotations_of(self.cls).items():
                yield ClassMember(
                    name, "attribute", hint=unwrapped(self.scope.hint(annotation))
                )

    def _from_value(self, name: str, value: Any) -> ClassMember:
        if isinstance(value, property | cached_property):
            getter = value.fget if isinstance(value, property) else value.func
            member = self._from_function(name, getter, bound=True)
            member.kind, member.signature = "property", None
            if isinstance(value, property) and value.fset is None:
                member.read_only = "is a property without a setter"
            return member
        if isinstance(value, staticmethod | classmethod):
            bound = isinstance(value, classmethod)
            return self._from_function(name, value.__func__, bound)
        if callable(value) and hasattr(type(value), "__get__"):
            return self._from_function(name, value, bound=True)
        is_descriptor = hasattr(type(value), "__get__")
        return ClassMember(
            name, "attribute", hint=Any if is_descriptor else _widened(value)
        )

    def _from_function(self, name: str, function: Any, bound: bool) -> ClassMember:
        node = self.functions.get(name)
        member = ClassMember(name, "method", self.scope.place(node) if node else None)
        abstract = getattr(function, "__isabstractmethod__", False)
        member.declared = abstract or (node is not None and _is_stub(node))
        member.empty = node is not None and _is_empty(node)
        member.suspends = suspends(function)
        member.signature = evaluated_signature(function, self.scope, bound)
        member.untyped = is_untyped(function)
        member.hint = member.signature.return_annotation if member.signature else Any
        return member

    def _unseen_method(self, node: _Function) -> ClassMember:
        is_property = any(
            ast.unparse(each) == "property" for each in node.decorator_list
        )
        hint = self.scope.hint(node.returns) if node.returns else Any
        place = self.scope.place(node)
        member = ClassMember(node.name, "method", place, hint, declared=True)
        if is_property:
            member.kind = "property"
        else:
            member.signature = signature_of_node(node, self.scope.hint)
        return member

    def _add_assigned(
        self, members: dict[str, ClassMember], function: _Function
    ) -> None:
        for name, node in _assignments_to_self(function):
            known = members.get(name)
            if known is None or (known.kind == "attribute" and known.hint is Any):
                member = ClassMember(name, "attribute", self.scope.place(node))
                if isinstance(node, ast.AnnAssign):
                    member.hint = unwrapped(self.scope.hint(node.annotation))
                elif isinstance(node, ast.Assign):
                    member.hint = self._infer(node.value, function)
                    member.inferred = True
                members[name] = member
            elif known.kind == "attribute" and function.name in _CONSTRUCTORS:
                known.declared = False

    def _infer(self, value: ast.expr, function: _Function) -> Any:
        match value:
            case ast.Constant(constant):
                return _widened(constant)
            case ast.Name(name):
                parameters = (
                    n for n in nodes_of(function.args) if isinstance(n, ast.arg)
                )
                found = next((n.annotation for n in parameters if n.arg == name), None)
                return self.scope.hint(found) if found else Any
            case ast.Call(ast.Name("list" | "tuple" | "set" | "sorted"), [source]):
                return _at_least_many(self._infer(source, function))
            case ast.Call(ast.Name() | ast.Attribute() as callee):
                made = self.scope.hint(callee)
                return made if isinstance(made, type) else Any
            case ast.BoolOp(ast.Or(), [first, last]) | ast.IfExp(_, first, last):
                return _either(
                    self._infer(first, function), self._infer(last, function)
                )
        return _LITERAL_TYPES.get(type(value), Any)


def _fields(cls: type) -> dict[str, bool]:
    """The fields that a library makes of annotations, and whether each has a value."""
    if is_pydantic(cls):
        fields = cls.model_fields  # type: ignore[attr-defined]
        return {name: not info.is_required() for name, info in fields.items()}
    if "__dataclass_fields__" in vars(cls):
        return {each.name: has_default(each) for each in dataclasses.fields(cls)}
    return {each.name: True for each in vars(cls).get("__attrs_attrs__", ())}


def _left_to_others(cls: type) -> set[str]:
    """The dataclass fields that get a value from neither a default nor an argument."""
    fields = vars(cls).get("__dataclass_fields__", {})
    own = (fields[name] for name in annotations_of(cls) if name in fields)
    return {each.name for each in own if not each.init and not has_default(each)}


def _is_stub(node: _Function) -> bool:
    match _statements_of(node):
        case [ast.Expr(ast.Constant(value))]:
            return value is ...
    return False


def _is_empty(node: _Function) -> bool:
    match _statements_of(node):
        case [] | [ast.Pass()]:
            return True
        case [ast.Raise(ast.Name(error) | ast.Call(ast.Name(error)))]:
            return error == "NotImplementedError"
    return False


def _statements_of(node: _Function) -> list[ast.stmt]:
    has_docstring = ast.get_docstring(node, clean=False) is not None
    return node.body[1:] if has_docstring else node.body


def _assignments_to_self(function: _Function) -> Iterator[tuple[str, ast.stmt]]:
    this = next((arg.arg for arg in function.args.posonlyargs + function.args.args), "")
    for node in nodes_of(function):
        if isinstance(node, ast.Assign | ast.AnnAssign):
            for target in (
                node.targets if isinstance(node, ast.Assign) else [node.target]
            ):
                unpacks = isinstance(target, ast.Tuple | ast.List)
                for each in getattr(target, "elts", [target]):
                    match each:
                        case ast.Attribute(ast.Name(owner), name) if owner == this:
                            yield name, (
                                ast.copy_location(ast.Pass(), node) if unpacks else node
                            )


def _widened(value: object) -> Any:
    """The hint that a first value suggests: an attribute set to 0 may well hold 0.5."""
    return float if type(value) is int else type(value)


def _at_least_many(hint: Any) -> Any:
    return hint if hasattr(hint, "__args__") else list


def _either(first: Any, last: Any) -> Any:
    """The hint for `walls or []` and its like: that of the side that tells more."""
    options = [*alternatives(first), *alternatives(last)] or [Any]
    best = max(options, key=lambda hint: (hint is not Any, hasattr(hint, "__args__")))
    return best | None if NoneType in (first, last) else best
