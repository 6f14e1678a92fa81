"""Remembers evaluations by the definitions that they read.

Each key has a decision tree, since what an evaluation reads next depends on what it has read. An
entry is found only if the view gives the very same definition for all that it read. So an
evaluation must learn nothing about its host or walk but through the view, and must change no value.
"""

from collections.abc import Hashable, Iterable
from operator import itemgetter
from typing import Generic, TypeVar

from lintrules.values.faults import Fault
from lintrules.variables.hosts import View
from lintrules.variables.questions import Key

T = TypeVar("T")


class Entry(Generic[T]):
    __slots__ = ("faults", "reads", "value")

    def __init__(self, value: T, faults: tuple[Fault, ...], reads: frozenset[Key]) -> None:
        self.value = value
        self.faults = faults
        self.reads = reads


class _Fork(Generic[T]):
    """Names that every evaluation below has read. Their definitions choose the branch."""

    __slots__ = ("answer", "branches", "names")

    def __init__(self, names: Iterable[Key]) -> None:
        self.names = tuple(names)
        self.answer = itemgetter(*self.names)
        self.branches: dict[Hashable, _Fork[T] | Entry[T]] = {}

    def asking_first(self, names: set[Key]) -> "_Fork[T]":
        """The same branches, behind a question about only some of the names."""
        first: _Fork[T] = _Fork(names)
        rest = [name for name in self.names if name not in names]
        for answer, branch in self.branches.items():
            assert isinstance(answer, tuple)
            given = dict(zip(self.names, answer, strict=True))
            second = first.branches.setdefault(first.answer(given), _Fork(rest))
            assert isinstance(second, _Fork)
            second.branches[second.answer(given)] = branch
        return first


class Memo(Generic[T]):
    def __init__(self) -> None:
        self._trees: dict[Hashable, _Fork[T] | Entry[T]] = {}

    def find(self, key: Hashable, view: View) -> Entry[T] | None:
        node = self._trees.get(key)
        while isinstance(node, _Fork):
            node = node.branches.get(node.answer(view))
        return node

    def store(self, key: Hashable, view: View, entry: Entry[T]) -> None:
        branches, unasked = self._trees, set(entry.reads)
        while isinstance(node := branches.get(key), _Fork):
            shared = unasked.intersection(node.names)
            if not shared:
                break
            if len(shared) < len(node.names):
                node = branches[key] = node.asking_first(shared)
            unasked -= shared
            branches, key = node.branches, node.answer(view)
        if unasked:
            question: _Fork[T] = _Fork(unasked)
            branches[key] = question
            branches, key = question.branches, question.answer(view)
        branches[key] = entry
