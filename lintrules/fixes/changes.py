"""Changes to a text, and where they move what is in it."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from lintrules.syntax.position import Position

_BREAK = re.compile(r"\r\n|[\r\n]")
_YAML_BREAK = re.compile(r"\r\n|[\r\n\x85\u2028\u2029]")


class Declined(Exception):
    """The right edit is not clear, or is not allowed. The message tells the user why."""


class Change(NamedTuple):
    start: int
    end: int
    text: str


def insertion(offset: int, text: str) -> Change:
    return Change(offset, offset, text)


def changed(text: str, changes: Sequence[Change]) -> str:
    """`changes` are in order, and do not overlap."""
    for start, end, new in reversed(changes):
        text = text[:start] + new + text[end:]
    return text


def moved(offset: int, changes: Sequence[Change]) -> int:
    """Where a character is after `changes`. One that was replaced goes to the replacement."""
    shift = 0
    for start, end, new in changes:
        if end <= offset:
            shift += len(new) - (end - start)
        elif start <= offset:
            return start + shift
    return offset + shift


class Lines:
    """Converts between positions and offsets. YAML has more kinds of line break than other text."""

    def __init__(self, text: str, is_yaml: bool) -> None:
        self._text = text
        breaks = list((_YAML_BREAK if is_yaml else _BREAK).finditer(text))
        self._starts = [0, *(found.end() for found in breaks)]
        self._ends = [*(found.start() for found in breaks), len(text)]

    def offset(self, line: int, column: int = 1) -> int:
        if line > len(self._starts):
            return len(self._text)
        return min(self._starts[line - 1] + column - 1, self._ends[line - 1])

    def position(self, path: str, offset: int) -> Position:
        return Position(path, self.number(offset), offset - self.start(offset) + 1)

    def number(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def start(self, offset: int) -> int:
        return self._starts[self.number(offset) - 1]

    def end(self, offset: int) -> int:
        """Where the line's break begins."""
        return self._ends[self.number(offset) - 1]

    def column(self, offset: int) -> int:
        """Counted from 0, so also the width of the indentation that reaches it."""
        return offset - self.start(offset)

    def line(self, number: int) -> str:
        is_there = 0 < number <= len(self._starts)
        return self._text[self._starts[number - 1] : self._ends[number - 1]] if is_there else ""

    def newline(self, offset: int) -> str:
        """The break that ends this line, or else the one before."""
        found = _BREAK.search(self._text, offset) or _BREAK.search(
            self._text, max(self.start(offset) - 2, 0)
        )
        return found[0] if found else "\n"
