"""What a class does on joining is one method, to which each binding adds its lines."""

import ast
import re
from functools import lru_cache

from ..model import Binding, Model
from ..reflection.trees import REMEMBERED, nodes_of
from ..resolution.naming import Namer
from ..resolution.values import snake_case
from .fragments import Fragment, defined_name

_DOES_NOT_MERGE = (
    *(ast.Return, ast.Yield, ast.YieldFrom, ast.Global, ast.Import, ast.ImportFrom),
    *(
        ast.FunctionDef,
        ast.AsyncFunctionDef,
        ast.ClassDef,
        ast.ExceptHandler,
        ast.Match,
    ),
)


@lru_cache(maxsize=REMEMBERED)
def can_be_merged(method: str | ast.stmt) -> bool:
    """Whether its statements mean the same among others: no variable, and no `return`."""
    function = ast.parse(method).body[0] if isinstance(method, str) else method
    if not isinstance(function, ast.FunctionDef) or function.decorator_list:
        return False
    nodes = (node for statement in function.body for node in nodes_of(statement))
    return ast.unparse(function.args) == "self" and not any(
        isinstance(node, _DOES_NOT_MERGE)
        or (isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load))
        for node in nodes
    )


def set_apart(
    model: Model, binding: Binding, fragments: list[Fragment], trees: list[ast.Module]
) -> bool:
    """Make a private method of an `init` that cannot be merged. True if there was one."""
    role = binding.pattern.roles.get("init")
    cls = binding.class_of(role) if role and role.implemented else None
    name = binding.names["init"].text if cls and "init" in binding.names else ""
    if not (cls and name and cls.generated[name].joins):
        return False
    # A pattern that calls its own `init` must not run those of the others.
    calls = re.compile(rf"\bself\.{name}\b")
    is_called = any(calls.search(line) for each in fragments for line in each.lines)
    for fragment, tree in zip(fragments, trees, strict=True):
        for node in tree.body if fragment.cls else ():
            if defined_name(node) == name and (is_called or not can_be_merged(node)):
                wanted = f"_start_{snake_case(binding.pattern.name)}"
                private = Namer(model, binding).claim_like(cls, wanted, "method").name
                for each in fragments:
                    each.lines[:] = [
                        calls.sub(f"self.{private}", x) for x in each.lines
                    ]
                _rename(fragment, node.lineno, name, private)
                return True
    return False


def _rename(fragment: Fragment, line: int, name: str, private: str) -> None:
    """The method gets the private name, and a new one of the old name calls it."""
    lines = fragment.lines
    lines[line - 1] = re.sub(rf"\b{name}\b", private, lines[line - 1], count=1)
    lines += [f"def {name}(self) -> None:", f"    self.{private}()"]
    fragment.places += [fragment.place(line)] * 2
