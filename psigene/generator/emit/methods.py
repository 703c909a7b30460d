"""Working on the text of generated methods: their bodies, and joining those."""

import ast
import re
import textwrap

_HEADER = re.compile(r"(?:#.*\n)*(def \w+\(.*\)(?: -> [^#\n]*)?:) *\n")
# Triple quotes or a final backslash, other than in a docstring of one line.
_UNCLOSED_STRING = re.compile(
    r"""^(?! *"{3}[^"\n]*[^"\\\n]"{3}$).*(?:"{3}|'{3}|\\$)""", re.MULTILINE
)


def split(method: str) -> tuple[str, str]:
    """A method's header, and its statements without a docstring or an indent."""
    header = _HEADER.match(method)
    if header and not re.search(r"\"{3}|'{3}|\\$", method, re.MULTILINE):
        return header[1], textwrap.dedent(method[header.end() :]).strip("\n")
    # This way loses the comments, but each string is then on one line.
    (function,) = ast.parse(method).body
    assert isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef)
    body = function.body[1:] if ast.get_docstring(function) else function.body
    function.body = [ast.Pass()]
    statements = "\n".join(map(ast.unparse, body)) or "pass"
    return ast.unparse(function).rpartition("\n")[0], statements


def indented(code: str) -> str:
    """Indent code, but not the text inside its multi-line strings, docstrings apart."""
    inside: set[int] = set()
    if _UNCLOSED_STRING.search(code):
        tree = ast.parse(code)
        docstrings = {id(n.value) for n in ast.walk(tree) if isinstance(n, ast.Expr)}
        for node in ast.walk(tree):
            if (
                isinstance(node, ast.Constant | ast.JoinedStr)
                and id(node) not in docstrings
            ):
                inside.update(range(node.lineno + 1, (node.end_lineno or 0) + 1))
    lines = enumerate(code.split("\n"), 1)
    return "\n".join(
        line if at in inside or not line else f"    {line}" for at, line in lines
    )
