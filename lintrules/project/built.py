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
