"""Fits CPython to a walk, which recurses deeply and makes many objects that live to the end."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
_STACK_SLOTS = 1 << 17


@contextmanager
def tuned_interpreter() -> Iterator[None]:
    depth, thresholds = sys.getrecursionlimit(), gc.get_threshold()
    sys.setrecursionlimit(max(depth, 2500))
    gc.set_threshold(5_000_000, 5, 100)
    try:
        yield
    finally:
        sys.setrecursionlimit(depth)
        gc.set_threshold(*thresholds)


def with_room_for_frames(work: Callable[[], T]) -> T:
    """CPython maps and unmaps memory whenever a call crosses the end of its 16 KB of frames.

    That costs a tenth of a large check. One huge frame makes it map room for all the others.
    """

    def call() -> T:
        return work()

    call.__code__ = call.__code__.replace(co_stacksize=_STACK_SLOTS)
    return call()
