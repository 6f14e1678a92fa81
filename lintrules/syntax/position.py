"""A place in a file."""

from functools import lru_cache
from typing import NamedTuple


class Position(NamedTuple):
    """`path` is absolute. Lines and columns start at 1 and count characters."""

    path: str
    line: int = 1
    column: int = 1


class Unreadable(Exception):
    """A file that cannot be read, or that Ansible refuses. The reason quotes no value."""

    def __init__(self, at: Position, reason: str) -> None:
        super().__init__(reason)
        self.at = at
        self.reason = reason


class TooLarge(Unreadable):
    """Past a limit of ours, so Ansible may well read it."""


class Malformed(Unreadable):
    """One entry of a file whose other entries can still be checked."""


@lru_cache(maxsize=4)
def lines_of(text: str) -> tuple[str, ...]:
    """Kept, as the findings of one file ask one after another."""
    return tuple(text.split("\n"))
