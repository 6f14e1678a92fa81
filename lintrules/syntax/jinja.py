"""Jinja text to trees. Nothing is ever compiled or rendered."""

import ast
import itertools
import re
from collections.abc import Sequence
from functools import cache
from sys import intern
from typing import Any, NamedTuple

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.lexer import Token
from jinja2.parser import Parser

from lintrules import limits
from lintrules.lazy_regex import regex
from lintrules.syntax import jinja_tokens
from lintrules.syntax.jinja_parser import CONSTANTS, TokenParser, name_node
from lintrules.syntax.numbers import has_long_number


class Broken(NamedTuple):
    line: int
    reason: str
    # Too deep for us, which does not show that Ansible would refuse it.
    past_limit: bool = False


class Use(NamedTuple):
    """Of a filter, a test or a tag."""

    name: str
    what: str
    line: int
    # It lies in an `if`, and in no loop or macro inside that.
    is_conditional: bool


_TOO_LARGE = Broken(1, "this Jinja is past the limit on nesting or size", past_limit=True)
Options = tuple[tuple[str, Any], ...]

_HEADER = "#jinja2:"
DELIMITER_OPTIONS = tuple(
    f"{kind}_{end}_string" for kind in ("block", "variable", "comment") for end in ("start", "end")
)
_OPTIONS = {*DELIMITER_OPTIONS, "trim_blocks", "lstrip_blocks", "line_statement_prefix"}
_OPTIONS.add("line_comment_prefix")
_CONSTANTS = CONSTANTS | {"not"}
_NAME_AND_FILTER = regex(r" *([A-Za-z_]\w*)(?: *\| *([a-z]\w*))? *", re.ASCII)
_ESCAPE = regex(r"\\(.)", re.DOTALL)
_ONLY_NAMES = regex(r"\{\{ *([A-Za-z_]\w*) *\}\}", re.ASCII)


Tree = list[nodes.Node] | Broken


def is_template(text: str) -> bool:
    return "{" in text and ("{{" in text or "{%" in text or "{#" in text)


@cache
def _environment(options: Options) -> Environment:
    extensions = ["jinja2.ext.do", "jinja2.ext.loopcontrols", "jinja2.ext.i18n"]
    return Environment(extensions=extensions, **{"trim_blocks": True, **dict(options)})


_plain_environment = cache(Environment)


def parse_template(text: str, options: Options = ()) -> list[nodes.Node] | Broken:
    """Parse a template file, whose first line may choose other delimiters."""
    if not text.startswith(_HEADER):
        return _parse(text, options, 0)
    header, _, body = text.partition("\n")
    chosen = dict(options)
    for pair in header[len(_HEADER) :].split(","):
        key, _, value = (part.strip() for part in pair.partition(":"))
        if key in _OPTIONS:
            try:
                chosen[key] = ast.literal_eval(value)
            except (ValueError, SyntaxError, MemoryError, RecursionError):
                return Broken(1, f"the #jinja2 header has no valid value for {key}")
    return _parse(body, tuple(chosen.items()), 1)


def _is_past_limit(text: str, options: Options = ()) -> bool:
    """Lexing is cheap enough to count a long text's tokens before the parser holds them all."""
    if len(text) <= limits.JINJA_TOKENS:
        return has_long_number(text)
    beyond = itertools.islice(_environment(options).lex(text), limits.JINJA_TOKENS, None)
    return has_long_number(text) or next(beyond, None) is not None


def _parser(
    text: str, tokens: list[Token] | None, options: Options = (), state: str | None = None
) -> Parser:
    """Of the tokens if there are any, and else of the text."""
    if tokens is None:
        return Parser(_environment(options), text, state=state)
    return TokenParser(_environment(options), tokens)


def _parse(text: str, options: Options, lines_before: int) -> list[nodes.Node] | Broken:
    try:
        if _is_past_limit(text, options):
            return _TOO_LARGE
        # `parse` would also give each node the environment, which only compiling needs.
        tokens = None if options else jinja_tokens.of_template(text)
        body = _parser(text, tokens, options).subparse()
        for node in nodes_in(body) if lines_before else ():
            node.lineno = (node.lineno or 0) + lines_before
    except TemplateSyntaxError as error:
        return Broken(error.lineno + lines_before, error.message or "invalid syntax")
    except (RecursionError, ValueError):
        return _TOO_LARGE
    except (AssertionError, TypeError, re.error):
        return Broken(1, "the template's delimiters are not usable")
    return body


@cache
def parse_scalar(text: str) -> list[nodes.Node] | Broken:
    """Parse a templated YAML string. Most hold only names, and skip Jinja's slow lexer."""
    pieces = _ONLY_NAMES.split(text)
    if "\n" in text or any("{" in p for p in pieces[::2]) or _CONSTANTS.intersection(pieces[1::2]):
        return (
            _parse(_keep_backslashes(text), (), 0)
            if "#jinja2" not in text
            else parse_template(text)
        )
    parts = [
        name_node(intern(piece), 1) if index % 2 else nodes.TemplateData(piece, lineno=1)
        for index, piece in enumerate(pieces)
        if piece
    ]
    return [nodes.Output(parts, lineno=1)]


def _keep_backslashes(text: str) -> str:
    """In YAML, Ansible takes a backslash in a string inside {{ }} literally."""
    if "\\" not in text or "{{" not in text or len(text) > limits.JINJA_TOKENS:
        return text
    pieces, inside = [], False
    try:
        for _, kind, token in _plain_environment().lex(text):
            inside = kind == "variable_begin" or (inside and kind != "variable_end")
            pieces.append(_ESCAPE.sub(_literal, token) if inside and kind == "string" else token)
    except TemplateSyntaxError:
        return text
    return "".join(pieces)


def _literal(escape: re.Match[str]) -> str:
    """Since Ansible 2.19, a backslash before a quote both stays and keeps the string open."""
    return "\\\\" + ("\\" if escape[1] in "\\'\"" else "") + escape[1]


@cache
def parse_expression(text: str) -> nodes.Expr | Broken:
    """Parse a bare expression, as `when` takes."""
    simple = _NAME_AND_FILTER.fullmatch(text)
    if simple and simple[1] not in _CONSTANTS:
        name = name_node(intern(simple[1]), 1)
        return nodes.Filter(name, simple[2], [], [], None, None, lineno=1) if simple[2] else name
    if len(text) > limits.JINJA_TOKENS or has_long_number(text):
        return _TOO_LARGE
    try:
        parser = _parser(text, jinja_tokens.of_expression(text), state="variable")
        expression = parser.parse_expression()
        if not parser.stream.eos:
            return Broken(1, "unexpected text after the end of the expression")
    except TemplateSyntaxError as error:
        return Broken(error.lineno, error.message or "invalid syntax")
    except (RecursionError, ValueError):
        return _TOO_LARGE
    return expression


def parse_condition(text: str) -> nodes.Expr | Broken:
    return parse_expression(text.strip().removeprefix("{{").removesuffix("}}"))


@cache
def names_in_condition(text: str) -> tuple[str, ...]:
    tree = parse_condition(text)
    found = () if isinstance(tree, Broken) else nodes_in([tree])
    return tuple([node.name for node in found if type(node) is nodes.Name])


def nodes_in(trees: Sequence[nodes.Node]) -> list[nodes.Node]:
    """These and all below them, in the order of `find_all` and at a third of its cost."""
    found: list[nodes.Node] = []
    pending: list[object] = [*reversed(trees)]
    while pending:
        if isinstance(each := pending.pop(), nodes.Node):
            found.append(each)
            if type(each) is not nodes.Name and type(each) is not nodes.Const:
                for field in reversed(each.fields):
                    pending.append(getattr(each, field))
        elif type(each) is list:
            pending += reversed(each)
    return found
