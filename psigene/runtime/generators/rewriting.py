"""Taking a generator through the stages, and making classes of the result."""

import ast
import builtins
import linecache
from types import CellType, FunctionType
from typing import Any

from ..objects import marks
from .arms import Arms, field
from .closures import Capture, capture_lambdas
from .lowering import lower
from .sources import LAZY_ANNOTATIONS, nested_code
from .support import Frame
from .syntax import Block, Refusal, clone, code, heading_of, names_bound, parameters_of
from .tidying import tidy

_STEP = "def _made_(_frame_, _value_, _error_): BODY"
_SCRATCH = {"_has_failed_"}  # This is false at every Pause.


class Unrewritable(SyntaxError):
    """A generator has a construct that a frame cannot carry."""

    def __init__(self, refusal: Refusal, file: str) -> None:
        node = refusal.node
        text = linecache.getline(file, node.lineno)
        place = file, node.lineno, node.col_offset + 1, text
        super().__init__(f"{refusal.problem}; {refusal.remedy}", place)
        self.problem, self.remedy = refusal.problem, refusal.remedy

    def __reduce__(self) -> tuple[Any, ...]:
        return SyntaxError, self.args


def rewrite(
    function: FunctionType, tree: ast.FunctionDef, helpers: dict[str, Any]
) -> list[type]:
    """The frame class of `function`, and then a class for each lambda that it holds.

    `helpers` are what the stages' code refers to, by name. Raises Unrewritable.
    """
    try:
        return _Rewriting(function, tree, helpers).classes()
    except Refusal as refusal:
        raise Unrewritable(refusal, function.__code__.co_filename) from None


class _Rewriting:
    def __init__(
        self, function: FunctionType, tree: ast.FunctionDef, helpers: dict[str, Any]
    ) -> None:
        self._function, self._tree, self._at = function, tree, heading_of(tree)
        self._cells = {name: CellType(value) for name, value in helpers.items()}
        self._cells.update(
            zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        )
        self._globals = tidy(tree, function.__code__.co_qualname)

    def classes(self) -> list[type]:
        tree, at = self._tree, self._at
        captures = capture_lambdas(tree, self._variables())
        lambdas = list(map(self._lambda_class, captures))
        self._cells |= {
            c.name: CellType(cls) for c, cls in zip(captures, lambdas, strict=True)
        }
        hidden = {*self._variables(), *self._cells, *self._function.__globals__}
        lower(tree, lambda name: name not in hidden and hasattr(builtins, name))
        arms = Arms(tree, self._variables() - _SCRATCH, at)
        declared = code(
            "\n".join(f"global {each}" for each in sorted(self._globals)), at
        )
        step = self._compiled(code(_STEP, at, BODY=declared + arms.body())[0])
        values = dict.fromkeys(map(field, sorted(arms.carried)), "None")
        values |= {field(name): name for name in parameters_of(tree)}
        init = self._constructor(tree.args, {"at": "0", **values})
        init.__defaults__ = self._function.__defaults__
        init.__kwdefaults__ = self._function.__kwdefaults__
        members = {"__slots__": tuple(values), "__init__": init, "step": step}
        return [type(self._function.__name__, (Frame,), members), *lambdas]

    def _variables(self) -> set[str]:
        return {
            *parameters_of(self._tree),
            *names_bound(self._tree.body),
        } - self._globals

    def _lambda_class(self, capture: Capture) -> type:
        node, values = capture.function, {
            field(name): name for name in capture.variables
        }
        lines = [
            *(f"{name} = _frame_.{slot}" for slot, name in values.items()),
            "return IT",
        ]
        call = self._method(node.args, code("\n".join(lines), node, IT=node.body), node)
        heading: Any = code(f"def _made_({', '.join(capture.variables)}): pass", node)[
            0
        ]
        init = self._constructor(heading.args, values)
        return type(
            "lambda",
            (),
            {"__slots__": tuple(values), "__init__": init, "__call__": call},
        )

    def _constructor(self, args: ast.arguments, values: dict[str, str]) -> FunctionType:
        lines = "\n".join(f"_frame_.{slot} = {value}" for slot, value in values.items())
        return self._method(args, code(lines or "pass", self._at), self._at)

    def _method(self, args: ast.arguments, body: Block, at: ast.AST) -> FunctionType:
        """A function that takes `_frame_`, and then `args`."""
        node: Any = code("def _made_(_frame_): BODY", at, BODY=body)[0]
        first, node.args = node.args.args, clone(args)
        (node.args.posonlyargs or node.args.args)[:0] = first
        for each in ast.walk(node.args):
            if isinstance(each, ast.arg):
                each.annotation = None
        return self._compiled(node)

    def _compiled(self, node: Any) -> FunctionType:
        """A function with the name, file and globals of the generator."""
        original = self._function.__code__
        outer = code(
            f"def _outer_({', '.join(self._cells)}): MADE", self._at, MADE=[node]
        )
        flags = original.co_flags & LAZY_ANNOTATIONS
        module = compile(
            ast.Module(outer, []),
            original.co_filename,
            "exec",
            flags,
            dont_inherit=True,
        )
        made = next(each for each in nested_code(module) if each.co_name == "_made_")
        made = made.replace(co_name=original.co_name, co_qualname=original.co_qualname)
        node.name = original.co_name
        marks.rewritten[made] = node
        cells = tuple(self._cells[name] for name in made.co_freevars)
        return FunctionType(made, self._function.__globals__, closure=cells)
