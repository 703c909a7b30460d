"""Python that a template has yielded: parsed, and its names looked up."""

import ast
import re
import warnings
from dataclasses import dataclass
from functools import lru_cache

from ....support.diagnostics import Mistake, Place, Report, closest, did_you_mean
from ..model import Binding, Model, UserClass
from ..reflection.spelling import Import
from ..reflection.trees import REMEMBERED
from ..resolution.values import UNBOUND, Expression, free_names


@dataclass
class Fragment:
    """The output of a template for one class, or for the module if `cls` is None."""

    cls: UserClass | None
    lines: list[str]
    places: list[Place]  # in the template, one for each line

    def place(self, line: int | None) -> Place:
        return self.places[min(line or 1, len(self.places)) - 1]

    def parse(self, binding: Binding) -> ast.Module:
        try:
            tree = _parsed("\n".join(self.lines))
        except SyntaxError as error:
            line = self.lines[min(error.lineno or 1, len(self.lines)) - 1].strip()
            place = self.place(error.lineno)
            raise Mistake(
                f"the template yields invalid Python: {error.msg}",
                place,
                f"this line became `{line}`{_unbound_note(binding, place)}",
                ("for this binding", binding.place),
            ) from None
        return tree

    def source_of(self, node: ast.expr) -> str:
        if node.lineno == node.end_lineno:
            line = self.lines[node.lineno - 1].encode()  # ast counts bytes
            return line[node.col_offset : node.end_col_offset].decode()
        return ast.get_source_segment("\n".join(self.lines), node) or ""


@lru_cache(maxsize=REMEMBERED)
def _parsed(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
        compile(tree, "", "exec")
    return tree


def _unbound_note(binding: Binding, place: Place) -> str:
    for name in re.findall(r"\{\{\s*(\w+)", place.source.lines[place.line - 1]):
        if binding.fillings.get(name) is UNBOUND:
            return f"; `{name}` is unbound here, so test it with {{% if %}} first"
    return ""


def expressions_of(binding: Binding) -> list[Expression]:
    found = []
    for filling in binding.fillings.values():
        rows = filling if isinstance(filling, list) else ()
        cells = [cell for row in rows for cell in vars(row).values()]
        found += [each for each in (filling, *cells) if isinstance(each, Expression)]
    return found


def adopt_imports(model: Model, fragment: Fragment, tree: ast.Module) -> None:
    for node in tree.body:
        if isinstance(node, ast.Import):
            imports = [Import(each.name, None, each.asname) for each in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module != "__future__":
            module = "." * node.level + (node.module or "")
            imports = [Import(module, each.name, each.asname) for each in node.names]
        else:
            continue
        for each in imports:
            if each.name == "*" or not model.speller.adopt(each):
                name = each.alias or each.name or each.module
                message = (
                    f"`{name}` cannot be imported: it may mean something else here"
                )
                help = "import its module, or give it another name with `as`"
                raise Mistake(message, fragment.place(node.lineno), help)


def qualify_names(
    model: Model, binding: Binding, fragment: Fragment, tree: ast.Module, report: Report
) -> bool:
    """Spell the names of the user's module as this module must; True if any were."""
    written = {n: each for each in expressions_of(binding) for n in each.names}
    siblings = {name for node in tree.body if (name := defined_name(node))}
    edits = []
    for statement in tree.body:
        for node in free_names(statement):
            expression = written.get(node.id)
            scope = expression.scope if expression else None
            if scope and node.id in vars(scope.module):
                if model.exported.get(node.id, node) is not vars(scope.module)[node.id]:
                    edits.append((node, model.speller.global_name(node.id, scope)))
            elif not model.speller.knows(node.id) and (
                expression or node.id not in siblings
            ):
                report.add(_undefined(node, expression, binding, fragment, statement))
    for node, text in sorted(edits, key=lambda edit: -edit[0].col_offset):
        line = fragment.lines[node.lineno - 1].encode()  # ast counts bytes
        line = line[: node.col_offset] + text.encode() + line[node.end_col_offset :]
        fragment.lines[node.lineno - 1] = line.decode()
    return bool(edits)


def defined_name(node: ast.stmt) -> str | None:
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.AnnAssign(ast.Name(name)) | ast.Assign([ast.Name(name)]):
            return name
    return None


def _undefined(
    node: ast.Name,
    expression: Expression | None,
    binding: Binding,
    fragment: Fragment,
    statement: ast.stmt,
) -> Mistake:
    message = f"the name `{node.id}` is not defined"
    if expression is None or expression.scope is None:
        is_role = node.id in binding.pattern.roles
        help = (
            f"write `{{{{ {node.id} }}}}`" if is_role else "import it in the template"
        )
        return Mistake(message, fragment.place(node.lineno), help)
    module = expression.scope.module
    parameters = [each.arg for each in ast.walk(statement) if isinstance(each, ast.arg)]
    choices = {name: name for name in [*vars(module), *parameters]}
    choices |= {name: f"self.{name}" for name in binding.target.member_names()}
    close = closest(node.id, choices)
    help = (
        did_you_mean(node.id, choices[close])
        if close
        else (
            f"an expression sees self, its method's parameters and the names of {module.__name__}"
        )
    )
    return Mistake(message, expression.names[node.id], help)
