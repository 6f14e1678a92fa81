"""Jinja's tokens for ordinary text, in less than half the time that its own lexer takes.

Ordinary text has the usual delimiters, ASCII names, whole numbers and no `raw` block. For any
other, and for any mistake, there is no answer here, and Jinja's lexer decides.
"""

import re
from sys import intern

from jinja2.lexer import Token, operators

from lintrules.lazy_regex import regex

_OPENING = regex(r"\{([{%#])([-+]?)")
# What ends a tag takes the space after it, as `-` and `trim_blocks` ask.
_COMMENT = regex(r".*?(?:\+#\}|-#\}\s*|#\}\n?)", re.DOTALL)
_TAGS = {
    "{": ("variable_begin", "variable_end", regex(r"-\}\}\s*|\}\}")),
    "%": ("block_begin", "block_end", regex(r"\+%\}|-%\}\s*|%\}\n?")),
}
_RAW = regex(r"\{%[-+]?\s*raw")
_PIECE = regex(
    r"""(\s*)(?:([A-Za-z_]\w*)|(//|\*\*|[=!<>]=|[-+/*%~\[\](){}<>=.:|,;])"""
    r"""|('[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*")|((?:[1-9]\d*|0)(?!\w|\.\d))|(\Z)|.)""",
    re.ASCII | re.DOTALL,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_new = tuple.__new__


class _Unusual(Exception):
    pass


def of_template(text: str) -> list[Token] | None:
    if "\r" in text or _RAW.search(text):
        return None
    try:
        return _Reader(text).template()
    except (_Unusual, UnicodeError):
        return None


def of_expression(text: str) -> list[Token] | None:
    if "\r" in text:
        return None
    reader = _Reader(text)
    try:
        reader.expression(0, None)
    except (_Unusual, UnicodeError):
        return None
    return reader.tokens


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text.removesuffix("\n")
        self.tokens: list[Token] = []
        self.line = 1

    def template(self) -> list[Token]:
        text, start = self.text, 0
        while opening := _OPENING.search(text, start):
            data = text[start : opening.start()]
            if kept := data.rstrip() if opening[2] == "-" else data:
                self._add("data", kept)
            self.line += data.count("\n")
            if opening[1] == "#":
                closing = _COMMENT.match(text, opening.end())
            else:
                begin, end, ending = _TAGS[opening[1]]
                self._add(begin, opening[0])
                closing = self.expression(opening.end(), ending)
                self._add(end, closing[0] if closing else "")
            if closing is None:
                raise _Unusual
            self.line += closing[0].count("\n")
            start = closing.end()
        if rest := text[start:]:
            self._add("data", rest)
        return self.tokens

    def _add(self, kind: str, value: str | int) -> None:
        self.tokens.append(_new(Token, (self.line, kind, value)))

    def expression(self, start: int, ending: re.Pattern[str] | None) -> re.Match[str] | None:
        """Reads up to the end of its tag, and gives that."""
        awaited: list[str] = []
        add = self.tokens.append
        for piece in _PIECE.finditer(self.text, start):
            space, name, symbol, quoted, number, end_of_text = piece.groups()
            if "\n" in space:
                self.line += space.count("\n")
            if name:
                # One object for each name makes every later look-up of it faster.
                add(_new(Token, (self.line, "name", intern(name))))
            elif symbol:
                if ending and symbol in "}%-+" and not awaited:
                    if closing := ending.match(self.text, piece.end(1)):
                        return closing
                if symbol in _CLOSERS:
                    awaited.append(_CLOSERS[symbol])
                elif symbol in ")]}" and not (awaited and awaited.pop() == symbol):
                    raise _Unusual
                add(_new(Token, (self.line, operators[symbol], symbol)))
            elif quoted:
                self._add("string", _unescaped(quoted[1:-1]))
                self.line += quoted.count("\n")
            elif number:
                self._add("integer", int(number))
            elif end_of_text is None:
                raise _Unusual
        return None


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return intern(text)
    return text.encode("ascii", "backslashreplace").decode("unicode-escape")
