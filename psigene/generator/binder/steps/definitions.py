"""Taking the members that a template defines into the model."""

import ast
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ....support.diagnostics import Mistake, Place, Report
from ...pedit import Kind, Text
from ..model import (
    Addition,
    Binding,
    ClassMember,
    MemberKind,
    Model,
    Part,
    Statement,
    UserClass,
)
from ..reflection.signatures import signature_of_node
from ..reflection.spelling import SourceText
from ..reflection.trees import nodes_of, self_path
from ..resolution.naming import Namer
from ..resolution.types import zero_of
from ..resolution.values import free_names
from ..views import Members, MemberView
from .fragments import Fragment, adopt_imports, defined_name, qualify_names
from .joining import set_apart

_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Definition(NamedTuple):
    """A generated member's code, kept for the checks that need the whole model."""

    binding: Binding
    cls: UserClass
    nodes: list[ast.stmt]
    place: Place


class Definer:
    """Enters the attributes and methods that one binding generates into the model."""

    def __init__(self, model: Model, binding: Binding, report: Report) -> None:
        self.model = model
        self.binding = binding
        self.report = report

    def take(self, fragments: list[Fragment]) -> list[Definition]:
        trees = [fragment.parse(self.binding) for fragment in fragments]
        if set_apart(self.model, self.binding, fragments, trees):
            trees = [fragment.parse(self.binding) for fragment in fragments]
        for fragment, tree in zip(fragments, trees, strict=True):
            adopt_imports(self.model, fragment, tree)
            if fragment.cls is None:
                self.model.speller.constants.update(
                    filter(None, map(defined_name, tree.body))
                )
        definitions = []
        for fragment, tree in zip(fragments, trees, strict=True):
            if qualify_names(self.model, self.binding, fragment, tree, self.report):
                tree = fragment.parse(self.binding)
            for nodes, lines in _statements(fragment, tree):
                if fragment.cls is None:
                    statement = Statement(self.binding.order, "\n".join(lines))
                    self.model.statements.append(statement)
                elif not self._is_adopted(fragment.cls, nodes[0]):
                    definitions.append(
                        self._define(fragment, fragment.cls, nodes, lines)
                    )
        return definitions

    def add_fields(self) -> None:
        """Declare the binding's attributes that its template has left to psigene."""
        for view in self._own_members():
            member = view.trail.member
            if not member.defined and member.kind == "attribute":
                annotation = member.annotation or "Any"
                initial = member.initial or zero_of(annotation)
                self._check_type(annotation)
                if initial == "None" and annotation != "Any" and not view.optional:
                    annotation += " | None"
                self._add_field(view.trail.start, member, annotation, initial)

    def require_methods(self) -> None:
        for role in self.binding.pattern.roles.values():
            view = self.binding.fillings[role.name]
            is_own = role.kind is Kind.SINGLE_METHOD and view and view.created
            # A pattern may have nothing to do on joining.
            if is_own and not (view.trail.member.defined or view.trail.member.joins):
                pattern = self.binding.pattern.name
                raise Mistake(
                    f"the template of {pattern} does not define `{view}`",
                    role.place,
                    f"write `def {{{{ {role.name} }}}}(self) -> None:` in it",
                    ("for this binding", self.binding.place),
                )

    def _own_members(self) -> Iterator[MemberView]:
        for filling in self.binding.fillings.values():
            for view in filling if isinstance(filling, Members) else [filling]:
                if isinstance(view, MemberView) and view.created:
                    yield view

    def _is_adopted(self, cls: UserClass, node: ast.stmt) -> bool:
        """Whether it declares an attribute for which the user's own serves."""
        owner = cls.adopted.get(defined_name(node) or "")
        return isinstance(node, ast.AnnAssign) and owner in [*self.binding.lineage()]

    def _define(
        self,
        fragment: Fragment,
        cls: UserClass,
        nodes: list[ast.stmt],
        lines: list[str],
    ) -> Definition:
        first = nodes[0]
        place, name = fragment.place(first.lineno), defined_name(first)
        if name is None:
            message = (
                "a template holds imports, methods and attributes, and this is none"
            )
            raise Mistake(message, place, "put it in a method, or in {% module %}")
        cls = self._home_of(name, cls)
        member = self._member(cls, Text(name, place), _kind_of(first))
        if isinstance(first, ast.AnnAssign):
            initial = fragment.source_of(first.value) if first.value else member.initial
            annotation = fragment.source_of(first.annotation)
            self._add_field(cls, member, annotation, initial or _blank(annotation))
        else:
            if isinstance(first, _Function):
                self._describe_function(member, first, place)
                member.suspends = _suspends(first, lines, member.callees)
            code = "\n".join(self._guarded(lines, nodes))
            self.model.add(cls, Addition(self.binding, Part.CODE, name, code))
        member.defined = True
        if member.kind == "property" and len(nodes) == 1:
            member.read_only = "is a property without a setter"
        self._note_override(member)
        return Definition(self.binding, cls, nodes, place)

    def _home_of(self, name: str, written_for: UserClass) -> UserClass:
        """A role that is `at` another class goes there, wherever the template puts it."""
        homes = [view.trail.start for view in self._own_members() if view.name == name]
        here = written_for.generated.get(name)
        return (
            homes[0]
            if homes and not (here and here.owner is self.binding)
            else written_for
        )

    def _member(self, cls: UserClass, name: Text, kind: MemberKind) -> ClassMember:
        binding = self.binding
        member = cls.generated.get(name.text)
        shares = (
            member
            and member.joins
            and binding.names.get("init", name).text == name.text
        ) or any(
            role.shared and str(binding.fillings[role.name]) == name.text
            for role in binding.pattern.roles.values()
        )
        if member is None or not (
            shares or (member.owner is binding and not member.defined)
        ):
            member = Namer(self.model, binding).claim(cls, name, kind)
        member.kind = kind
        return member

    def _add_field(
        self, cls: UserClass, member: ClassMember, annotation: str, initial: str
    ) -> None:
        member.annotation, member.hint = annotation, self.model.speller.hint(annotation)
        member.initial, member.defined = initial, True
        self.model.add(
            cls, Addition(self.binding, Part.FIELD, member.name, initial, annotation)
        )

    def _check_type(self, annotation: str) -> None:
        for name in free_names(ast.parse(annotation)):
            if not self.model.speller.knows(name.id):
                pattern = self.binding.pattern
                message = f"a role of {pattern.name} has the unknown type `{name.id}`"
                raise Mistake(message, pattern.place, "import it in the template")

    def _describe_function(
        self, member: ClassMember, node: _Function, place: Place
    ) -> None:
        signature = signature_of_node(node, lambda hint: SourceText(ast.unparse(hint)))
        if member.shared and not member.joins:
            _check_sharing(member, node, signature, place)
        member.annotation = ast.unparse(node.returns) if node.returns else "Any"
        member.hint = self.model.speller.hint(member.annotation)
        member.signature = signature if member.kind == "method" else None

    def _note_override(self, member: ClassMember) -> None:
        if member.stub and member.stub.fillable and member.kind != "attribute":
            raise Mistake(
                f"`{member.name}` is a field of the constructor, so it cannot be computed",
                member.place,
                "declare it as a method or a property that raises NotImplementedError",
                ("it is declared here", member.stub.place),
            )
        if member.stub and member.stub.kind == "attribute" and member.read_only:
            self.model.mypy_disabled.add("override")

    def _guarded(self, lines: list[str], nodes: list[ast.stmt]) -> list[str]:
        """Start each method with the asserts for the dotted paths that it follows."""
        if not self.binding.guards:
            return lines
        first_line = (nodes[-1].end_lineno or 0) - len(lines) + 1
        for node in reversed([each for each in nodes if isinstance(each, _Function)]):
            used = {self_path(each) for each in nodes_of(node)}
            guards = [
                g
                for path, gs in self.binding.guards.items()
                if path in used
                for g in gs
            ]
            body = node.body[1:] if ast.get_docstring(node) else node.body
            if guards and body and body[0].lineno > node.lineno:
                at, indent = body[0].lineno - first_line, " " * body[0].col_offset
                lines[at:at] = [indent + guard for guard in dict.fromkeys(guards)]
        return lines


def _statements(
    fragment: Fragment, tree: ast.Module
) -> Iterator[tuple[list[ast.stmt], list[str]]]:
    """Each statement with the comments above it. A property goes with its setter."""
    start = 0
    for _, group in groupby(tree.body, lambda node: defined_name(node) or node):
        nodes = list(group)
        lines = fragment.lines[start : nodes[-1].end_lineno]
        start = nodes[-1].end_lineno or start
        while lines and not lines[0].strip():
            del lines[0]
        if not isinstance(nodes[0], ast.Import | ast.ImportFrom):
            yield nodes, lines


def _kind_of(node: ast.stmt) -> MemberKind:
    if not isinstance(node, _Function):
        return "attribute"
    decorators = " ".join(map(ast.unparse, node.decorator_list))
    return "property" if "property" in decorators else "method"


def _suspends(
    function: _Function, lines: list[str], callees: list[ClassMember]
) -> bool:
    """Whether it is a generator or a coroutine, or hands on what one returns."""
    suspending = {each.name for each in callees if each.suspends}
    # Most methods need no search.
    is_suspect = suspending or any("yield" in line for line in lines)
    pending: list[ast.AST] = [*function.body] if is_suspect else []
    for node in pending:
        match node:
            case ast.Yield() | ast.YieldFrom():
                return True
            case ast.Return(ast.Call(ast.Attribute(_, name))) if name in suspending:
                return True
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                continue
        pending += ast.iter_child_nodes(node)
    return isinstance(function, ast.AsyncFunctionDef)


def _check_sharing(
    member: ClassMember, node: _Function, signature: object, place: Place
) -> None:
    if any(isinstance(each, ast.Return) for each in nodes_of(node)):
        message = "a shared method cannot `return`: that would skip what others add"
        raise Mistake(message, place)
    if member.signature not in (None, signature):
        message = (
            f"the bindings that share `{member.name}` give it different parameters"
        )
        raise Mistake(message, place, context=("it is first bound here", member.place))


def _blank(annotation: str) -> str:
    """The first value of an attribute that a template declares without one."""
    zero = zero_of(annotation)
    may_be_none = re.search(r"\b(None|Any|Optional|object)\b", annotation)
    return "psigene.UNSET" if zero == "None" and not may_be_none else zero
