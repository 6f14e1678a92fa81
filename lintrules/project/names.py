"""One index of variable names: where each is defined, read, tested, declared and so on.

For each use, a word leads to the files that may show it. A file enters that index when a question
first covers it, and is parsed only when it holds the name that is asked about. An answer
depends only on the files that the question covers, never on earlier questions or on a walk.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from jinja2 import nodes

from lintrules.project.name_files import Kind, kind_of, wrappers_beside
from lintrules.project.name_uses import KINDS, FileUses, Use, words_in
from lintrules.project.project import Project
from lintrules.syntax.position import Position

__all__ = ["Mention", "Names", "Use"]


class Mention(NamedTuple):
    use: Use
    at: Position


class _Index:
    def __init__(self) -> None:
        self.holders: defaultdict[bytes, list[FileUses]] = defaultdict(list)
        # Those in which any word may have the use. Their words are in one map for all uses.
        self.whole: set[FileUses] = set()
        self.covered: set[str] = set()
        # The last set of files that cannot change, so that asking again need not go through it.
        self.last: frozenset[str] | None = None


class Names:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._indexes = {use: _Index() for use in Use}
        self._holders: defaultdict[bytes, list[FileUses]] = defaultdict(list)
        self._kinds: dict[str, Kind] = {}
        self._files: dict[str, FileUses] = {}

    def mentions(self, name: str) -> tuple[Mention, ...]:
        """Every mention, by position. Like uses on one line of Jinja count once."""
        found = {Mention(use, at) for use in Use for at in self._places(name, use, self._own)}
        return tuple(sorted(found, key=lambda mention: (mention.at, mention.use.value)))

    def places(self, name: str, use: Use) -> Iterator[Position]:
        return self._places(name, use, self._own)

    def has(self, name: str, *uses: Use, within: Collection[str] | None = None) -> bool:
        """Whether it has one of the uses. `within` may also name files outside the project."""
        paths = self._own if within is None else within
        return any(True for use in uses for _ in self._places(name, use, paths))

    def nodes_with(self, word: str, path: str) -> Iterator[tuple[nodes.Node, Position]]:
        if path not in self._files:
            self._files[path] = FileUses(self.project.disk, path, kind_of(path, self.project.root))
        return self._files[path].nodes_with(word)

    @cached_property
    def _own(self) -> frozenset[str]:
        return frozenset((*self.project.files, *wrappers_beside(self.project)))

    def _places(self, name: str, use: Use, paths: Collection[str]) -> Iterator[Position]:
        index = self._indexes[use]
        if paths is not index.last:
            if not index.covered.issuperset(paths):
                self._cover(index, use, paths)
            index.last = paths if isinstance(paths, frozenset) else None
        word = name.encode(errors="replace")
        whole = filter(index.whole.__contains__, self._holders.get(word, ()))
        for file in sorted([*index.holders.get(word, ()), *whole], key=attrgetter("path")):
            if file.path in paths:
                yield from file.places(name, use)

    def _cover(self, index: _Index, use: Use, paths: Collection[str]) -> None:
        kinds = KINDS[use]
        for path in sorted(set(paths) - index.covered):
            if path not in self._kinds:
                self._kinds[path] = kind_of(path, self.project.root)
            if self._kinds[path] in kinds:
                if path not in self._files:
                    self._files[path] = FileUses(self.project.disk, path, self._kinds[path])
                self._enter(self._files[path], index, use)
        index.covered.update(paths)

    def _enter(self, file: FileUses, index: _Index, use: Use) -> None:
        holders, words = index.holders, file.words(use)
        if words is None:
            is_entered = any(file in each.whole for each in self._indexes.values())
            holders, words = self._holders, set(() if is_entered else words_in(file.text))
            index.whole.add(file)
        for word in words:
            holders[word].append(file)
