"""Finds the operands of `and` and `or` in a file, and rewrites it so that each can be deleted."""

import ast
import copy
from dataclasses import dataclass


@dataclass(frozen=True)
class Operand:
    path: str
    # The start and end of its expression, and its place there.
    span: tuple[int, int, int, int]
    index: int
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.text}"


def _span(node: ast.BoolOp) -> tuple[int, int, int, int]:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


def expressions(path: str, source: str) -> list[list[Operand]]:
    """The operands of each expression, in the order of the file."""
    nodes = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.BoolOp))
    return [
        [
            Operand(path, _span(node), index, value.lineno, _text(node, index))
            for index, value in enumerate(node.values)
        ]
        for node in sorted(nodes, key=_span)
    ]


def _text(node: ast.BoolOp, index: int) -> str:
    word, operand = type(node.op).__name__.lower(), ast.unparse(node.values[index])
    if isinstance(node.values[index], ast.BoolOp):
        operand = f"({operand})"
    return f"... {word} {operand}" if index else f"{operand} {word} ..."


def switchable(source: str, numbers: dict[Operand, int]) -> str:
    """Each of these operands reports to `operand_probe`, and is gone when that names its number."""
    tree = _Switches(numbers).visit(ast.parse(source))
    # Only a docstring and `from __future__` may come before the import.
    first = next(
        index
        for index, node in enumerate(tree.body)
        if not isinstance(node, ast.Expr) and getattr(node, "module", "") != "__future__"
    )
    tree.body.insert(first, ast.parse("import operand_probe").body[0])
    return ast.unparse(tree) + "\n"


class _Switches(ast.NodeTransformer):
    def __init__(self, numbers: dict[Operand, int]) -> None:
        self.numbers = {(each.span, each.index): number for each, number in numbers.items()}

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        plain = copy.deepcopy(node.values)
        result = self.generic_visit(node)
        for index in range(len(plain)):
            number = self.numbers.get((_span(node), index))
            if number is None:
                continue
            probe = _parsed(f"operand_probe.seen({number}, {isinstance(node.op, ast.Or)})")
            probe.args.append(node.values[index])
            node.values[index] = probe
            rest = plain[:index] + plain[index + 1 :]
            without = ast.BoolOp(node.op, rest) if len(rest) > 1 else rest[0]
            result = ast.IfExp(_parsed(f"operand_probe.deleted == {number}"), without, result)
        return result


def _parsed(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body
