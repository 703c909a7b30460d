"""Spelling a condition as a number, which is below zero where the condition is true."""

import ast
from itertools import pairwise

_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


def spell_margin(node: ast.expr) -> str:
    """The code skips what `and` and `or` would skip. It may use `math`."""
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            return f"-({spell_margin(operand)})"
        case ast.BoolOp(operator, [first, *others]):
            rest = others[0] if len(others) == 1 else ast.BoolOp(operator, others)
            own, test = spell_margin(first), ast.unparse(first)
            if isinstance(operator, ast.And):
                return f"max({own}, {spell_margin(rest)}) if ({test}) else ({own})"
            return f"({own}) if ({test}) else min({own}, {spell_margin(rest)})"
        case ast.Compare(left, [operator], [right]) if isinstance(operator, _ORDERINGS):
            sides = [ast.unparse(left), ast.unparse(right)]
            low, high = sides if isinstance(operator, ast.Lt | ast.LtE) else sides[::-1]
            or_equal = ", True" if isinstance(operator, ast.LtE | ast.GtE) else ""
            return f"psigene.margin({low}, {high}{or_equal})"
        case ast.Compare(left, operators, others) if len(others) > 1:
            links = zip(operators, pairwise([left, *others]), strict=True)
            tests: list[ast.expr] = [ast.Compare(a, [op], [b]) for op, (a, b) in links]
            return spell_margin(ast.BoolOp(ast.And(), tests))
    return f"-math.inf if ({ast.unparse(node)}) else math.inf"
