"""Keeps what is built from one source, so that each is built once."""

from collections.abc import Callable
from typing import Generic, TypeVar, cast

S = TypeVar("S")
M = TypeVar("M")


class Built(Generic[S]):
    def __init__(self, source: S) -> None:
        self._source = source
        self._made: dict[object, object] = {}

    def __call__(self, build: Callable[[S], M]) -> M:
        if build not in self._made:
            self._made[build] = build(self._source)
        return cast("M", self._made[build])

    def take_apart(self) -> None:
        """Empty what holds the source. It may refer to itself, and so keep both in memory."""
        for made in self._made.values():
            parts = getattr(made, "__dict__", {})
            if any(part is self._source for part in parts.values()):
                parts.clear()
        self._made.clear()
