"""Jinja's parser, for the tokens of `jinja_tokens.py`. It builds the same trees in fewer calls.

Jinja goes down through ten levels of operators for each operand, though most stand alone. Here the
operand is parsed first, and is put back as one token only if an operator follows.
"""

from functools import cache
from typing import Any

from jinja2 import Environment, nodes
from jinja2.lexer import Token, TokenStream
from jinja2.parser import Parser

_PARSED = "parsed"
_AFTER_A_COMPARISON = frozenset(
    "variable_end block_end eof rparen rbracket rbrace comma colon".split()
)
_LOGICAL_WORDS = frozenset({"and", "or", "if", "else"})
CONSTANTS = frozenset({"true", "false", "none", "True", "False", "None"})


def name_node(name: str, line: int) -> nodes.Name:
    """A third of all nodes are names, and Jinja's constructor takes four times as long."""
    node = object.__new__(nodes.Name)
    node.name, node.ctx, node.lineno, node.environment = name, "load", line, None
    return node


class _Stream(TokenStream):
    def skip_if(self, expr: str) -> bool:
        """Nearly always asked in vain."""
        token = self.current
        return expr.startswith(token.type) and token.test(expr) and bool(next(self))

    def expect(self, expr: str) -> Token:
        return self.__next__() if self.current.type == expr else super().expect(expr)

    def put_back(self, node: nodes.Expr, line: int) -> None:
        self._pushed.appendleft(self.current)
        self.current = Token(line, _PARSED, node)  # type: ignore[arg-type]


@cache
def _fresh_state(environment: Environment) -> dict[str, Any]:
    """Jinja's constructor would start a lexer and sort the extensions each time."""
    return vars(Parser(environment, ""))


class TokenParser(Parser):
    stream: _Stream

    def __init__(self, environment: Environment, tokens: list[Token]) -> None:
        vars(self).update(_fresh_state(environment), _tag_stack=[], _end_token_stack=[])
        self.stream = _Stream(tokens, None, None)

    def parse_condexpr(self) -> nodes.Expr:
        line, first = self.stream.current.lineno, self.parse_not()
        if self.stream.current.type in _AFTER_A_COMPARISON:
            return first
        self.stream.put_back(first, line)
        return super().parse_condexpr()

    def parse_compare(self) -> nodes.Expr:
        line, first = self.stream.current.lineno, self.parse_unary()
        after = self.stream.current
        if after.type in _AFTER_A_COMPARISON or after.value in _LOGICAL_WORDS:
            return first
        self.stream.put_back(first, line)
        return super().parse_compare()

    def parse_unary(self, with_filter: bool = True) -> nodes.Expr:
        line, kind, value = self.stream.current
        if kind == _PARSED:
            next(self.stream)
            assert isinstance(value, nodes.Expr)
            return value
        if kind != "name" or value in CONSTANTS or not with_filter:
            return super().parse_unary(with_filter)
        next(self.stream)
        node: nodes.Expr = name_node(value, line)
        if self.stream.current.type in _AFTER_A_COMPARISON:
            return node
        return self.parse_filter_expr(self.parse_postfix(node))
