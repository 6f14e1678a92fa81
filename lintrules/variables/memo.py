"""Remembers evaluations by the definitions that they read."""

from collections.abc import Iterable
from operator import itemgetter
from typing import Any, NamedTuple

from lintrules.values.faults import Fault
from lintrules.variables.hosts import View


class Entry(NamedTuple):
    value: Any
    faults: tuple[Fault, ...]
    reads: frozenset[str]


class _Question:
    """Names that every evaluation below has read. Their definitions choose the branch."""

    __slots__ = ("answer", "branches", "names")

    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(names)
        self.answer = itemgetter(*self.names)
        self.branches: dict[Any, _Question | Entry] = {}

    def asking_first(self, names: set[str]) -> "_Question":
        """The same branches, behind a question about only some of the names."""
        first = _Question(names)
        rest = [name for name in self.names if name not in names]
        for answer, branch in self.branches.items():
            given = dict(zip(self.names, answer, strict=True))
            second = first.branches.setdefault(first.answer(given), _Question(rest))
            assert isinstance(second, _Question)
            second.branches[second.answer(given)] = branch
        return first


class Memo:
    """A decision tree for each expression, since what it reads next depends on what it has read."""

    def __init__(self) -> None:
        self._trees: dict[Any, _Question | Entry] = {}

    def find(self, key: Any, view: View) -> Entry | None:
        node = self._trees.get(key)
        while isinstance(node, _Question):
            node = node.branches.get(node.answer(view))
        return node

    def store(self, key: Any, view: View, entry: Entry) -> None:
        branches, unasked = self._trees, set(entry.reads)
        while isinstance(node := branches.get(key), _Question):
            shared = unasked.intersection(node.names)
            if not shared:
                break
            if len(shared) < len(node.names):
                node = branches[key] = node.asking_first(shared)
            unasked -= shared
            branches, key = node.branches, node.answer(view)
        if unasked:
            question = branches[key] = _Question(unasked)
            branches, key = question.branches, question.answer(view)
        branches[key] = entry
