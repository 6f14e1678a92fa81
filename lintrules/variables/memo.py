"""Remembers evaluations by the definitions that they read.

Each key has a decision tree, since what an evaluation reads next depends on what it has read. An
entry is found only if the view gives the very same definition for all that it read. So an
evaluation must learn nothing about its host or walk but through the view, and must change no value.
"""

from collections.abc import Hashable
from operator import itemgetter
from typing import Generic, TypeVar

from lintrules.values.faults import Fault
from lintrules.variables.hosts import View
from lintrules.variables.questions import Key

T = TypeVar("T")
_NOTHING: frozenset[Key] = frozenset()


class Entry(Generic[T]):
    __slots__ = ("faults", "reads", "value")

    def __init__(self, value: T, faults: tuple[Fault, ...], reads: frozenset[Key]) -> None:
        self.value = value
        self.faults = faults
        self.reads = reads


class _Fork(Generic[T]):
    """Names that every evaluation below has read. Their definitions choose the branch."""

    __slots__ = ("answer", "asked", "branches")

    def __init__(self, asked: frozenset[Key]) -> None:
        self.asked = asked
        self.answer = itemgetter(*asked)
        self.branches: dict[Hashable, _Fork[T] | Entry[T]] = {}

    def asking_first(self, names: frozenset[Key]) -> "_Fork[T]":
        """The same branches, behind a question about only some of the names."""
        first: _Fork[T] = _Fork(names)
        rest = self.asked - names
        for answer, branch in self.branches.items():
            assert isinstance(answer, tuple)
            given = dict(zip(self.asked, answer, strict=True))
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
        branches, unasked = self._trees, entry.reads
        while isinstance(node := branches.get(key), _Fork):
            if node.asked is not unasked and not node.asked <= unasked:
                if not (shared := node.asked & unasked):
                    break
                node = branches[key] = node.asking_first(shared)
            unasked = unasked - node.asked if len(node.asked) < len(unasked) else _NOTHING
            branches, key = node.branches, node.answer(view)
        if unasked:
            question: _Fork[T] = _Fork(unasked)
            branches[key] = question
            branches, key = question.branches, question.answer(view)
        branches[key] = entry
