"""The first stage: spelling out what depends on where a function stands."""

import ast
import re
from typing import Any

from .syntax import Block, Refusal, code, expression, own_nodes, parameters_of


def tidy(function: ast.FunctionDef, qualname: str) -> set[str]:
    """Alter `function` in place, and return the names that it had declared `global`."""
    for node in ast.walk(function):
        _refuse_unfit(node)
    if classes := re.findall(r"(\w+)\.(?!<locals>)", qualname):
        _mangle(function, classes[-1].lstrip("_"))
    nodes = list(own_nodes(function.body))
    for node in nodes:
        match node:
            case ast.Call(ast.Name("super"), []) if parameters_of(function):
                names = "__class__", parameters_of(function)[0]
                node.args = [expression(each, node) for each in names]
    _Tidying().generic_visit(function)
    return {name for n in nodes if isinstance(n, ast.Global) for name in n.names}


def _refuse_unfit(node: ast.AST) -> None:
    match node:
        case ast.Nonlocal():
            remedy = "keep the value in an attribute"
            raise Refusal(node, "a process cannot use `nonlocal`", remedy)
        case ast.ClassDef() | ast.AsyncFunctionDef():
            problem = "a process cannot define a class or a coroutine"
            raise Refusal(node, problem, "move it to the top level of the module")
        case ast.Call(ast.Name("locals" | "vars" as name), []) | ast.Call(
            ast.Name("eval" | "exec" as name), [_]
        ):
            problem = (
                f"`{name}` would miss the variables that a process no longer needs"
            )
            raise Refusal(node, problem, "name the variables that you mean")


def _mangle(function: ast.FunctionDef, owner: str) -> None:
    """Python does this to private names in a class, and the step will be in none."""

    def mangled(name: Any) -> Any:
        is_private = owner and name and name[:2] == "__" and name[-2:] != "__"
        return f"_{owner}{name}" if is_private else name

    node: Any
    for node in ast.walk(function):
        if isinstance(node, ast.Global):
            node.names = list(map(mangled, node.names))
        elif not isinstance(node, ast.keyword | ast.alias):
            for field in {"id", "attr", "arg", "name", "rest"} & set(node._fields):
                setattr(node, field, mangled(getattr(node, field)))


class _Tidying(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        return node

    def visit_Global(self, node: ast.Global) -> Block:
        return code("pass", node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Block:
        text = "TARGET = VALUE" if node.value else "pass"
        return code(text, node, TARGET=node.target, VALUE=node.value)

    def visit_Delete(self, node: ast.Delete) -> Block:
        """Later stages take one target at a time."""
        block: Block = []
        for target in node.targets:
            if isinstance(target, ast.Tuple | ast.List):
                block += self.visit(ast.copy_location(ast.Delete(target.elts), node))
            else:
                block += code("del TARGET", node, TARGET=target)
        return block

    def visit_Expr(self, node: ast.Expr) -> Block:
        """A call whose generator is dropped does nothing, and Python would not tell."""
        if not isinstance(node.value, ast.Call):
            return [node]
        text = "if _type_(CALL) is _Generator_: raise _dropped_(NAME)"
        name = expression(repr(ast.unparse(node.value.func)), node)
        return code(text, node, CALL=node.value, NAME=name)
