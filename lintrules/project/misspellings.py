"""The words in Jinja that the project has nowhere else, and that are nearly a word which it knows.

A walk meets only the branches that its values take. This reads all of them, as text.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from jinja2 import nodes

from lintrules.knowledge.plugin_names import FILTERS
from lintrules.lazy_regex import regex
from lintrules.project.name_uses import words_in
from lintrules.project.names import Names, Use
from lintrules.project.near_miss import differ_only_in_form, is_a_typing_slip, slips_for
from lintrules.project.own_names import meant_by_ansibles, meant_facts, meant_output_fields
from lintrules.project.vocabulary import GROUP_READ, Vocabulary
from lintrules.project.word_indexes import NearWords
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import has_yaml_suffix

_JINJA = regex(r"\{[{%][^{}]{0,2000}")
_CONDITION = regex(r"(?:when|until|that):.*(?:\n +(?![\w.]+:).*){0,50}")
# Each branch starts with a literal, which makes the search several times faster.
_KEY = regex(
    r"""\n[ {-]*(\w+)["']?:|\{ *["']?(\w+)["']?:|, *["']?(\w+)["']?:"""
    r"""|register: *["']?(\w+)|item\.(\w+)"""
)
_AFTER = regex(r"""(\| *|ansible_facts\W\W?|item\.|stat\.|\.|\[["']|)(\w{4,})""")
_TITLE = regex(r"""- name: ["']?\w+ """)
_SHORTEST_NAME = 7


class Word(Enum):
    VARIABLE = auto()
    KEY = auto()
    FILTER = auto()
    GROUP = auto()


class Misspelling(NamedTuple):
    kind: Word
    word: str
    meant: list[str]
    at: Position


class Texts:
    """The files of one role, or one other file of tasks."""

    def __init__(self, paths: Iterable[str], names: Names, vocabulary: Vocabulary) -> None:
        self.names, self.vocabulary = names, vocabulary
        self.texts = {path: names.project.disk.peek(path) for path in paths}
        self.whole = "\n".join(self.texts.values())
        self.counts = Counter(words_in(self.whole))

    def misspellings(self) -> Iterator[Misspelling]:
        for path, text in self.texts.items():
            spans = _JINJA.findall(text) + (_CONDITION.findall(text) * has_yaml_suffix(path))
            for kind, word, meant in self._suspects(" ".join(spans)):
                if meant and (at := self._place_of(kind, word, meant, path)):
                    yield Misspelling(kind, word, meant, at)

    def _suspects(self, jinja: str) -> Iterator[tuple[Word, str, list[str]]]:
        count = self.counts.get
        rare = {pair for pair in _AFTER.findall(jinja) if count(pair[1].encode()) == 1}
        for before, word in sorted(rare):
            kind, meant = self._near(before, word)
            yield kind, word, meant
        for name in sorted(set(GROUP_READ.findall(jinja))):
            if self.whole.count(name) == 1:
                yield Word.GROUP, name, self._slips(name, self.vocabulary.groups_like(name))

    def _near(self, before: str, word: str) -> tuple[Word, list[str]]:
        if before.startswith("|"):
            return Word.FILTER, [] if word in FILTERS else slips_for(word, FILTERS)
        if before.startswith("ansible_facts"):
            return Word.KEY, [*meant_facts(word)]
        if before == "item." and (near := self._slips(word, self._keys_like(word))):
            return Word.KEY, [each for each in near if f"item.{each}" in self.whole] or near
        if before:
            return Word.KEY, [*meant_output_fields(word, before == "stat.")]
        return Word.VARIABLE, self._near_variables(word) if len(word) >= _SHORTEST_NAME else []

    def _near_variables(self, word: str) -> list[str]:
        if "_" not in word or word in self.vocabulary.settings:
            return []
        near = self._slips(word, (*self._keys_like(word), *self.vocabulary.settings_like(word)))
        return near or [*meant_by_ansibles(word)] or sorted(self._with_a_word_more.get(word, ()))

    @cached_property
    def _with_a_word_more(self) -> dict[str, set[str]]:
        """One that is set beside a name and never read may have a word more."""
        found = defaultdict(set)
        for key in (each for each in self._keys if self.counts[each.encode()] == 1):
            words = key.split("_")
            for name in ("_".join(words[:n] + words[n + 1 :]) for n in range(1, len(words) - 1)):
                if key.startswith(name[:4]):
                    found[name].add(key)
        return found

    def _keys_like(self, word: str) -> Iterable[str]:
        return self._near_keys.among(word, self._keys)

    @cached_property
    def _near_keys(self) -> NearWords:
        return NearWords(self._keys)

    @staticmethod
    def _slips(word: str, known: Iterable[str]) -> list[str]:
        return [each for each in slips_for(word, known) if is_a_typing_slip(word, each)]

    @cached_property
    def _keys(self) -> set[str]:
        return {"".join(found) for found in _KEY.findall(f"\n{self.whole}")}

    def _is_named(self, file: str) -> bool:
        return any(file in line.partition("#")[0] for line in self.whole.split("\n"))

    def _place_of(self, kind: Word, word: str, meant: list[str], path: str) -> Position | None:
        """None unless the parser agrees, and something may use the file."""
        if "/templates/" in path and not self._is_named(os.path.basename(path).removesuffix(".j2")):
            return None
        # One that is optional is an older name or an input, unless its letters are only swapped.
        is_swapped = any(sorted(word) == sorted(each) for each in meant)
        if not is_swapped and self.names.has(word, Use.DEFAULTED, within=[path]):
            return None
        if self.names.has(word, Use.REQUIRED, within=[path]):
            return None
        # `_port: "{{ port }}"` hands an input on.
        lines = [line.lstrip() for line in self.texts[path].split("\n") if word in line]
        if kind is Word.VARIABLE and any(line.partition(":")[0] in meant for line in lines):
            return None
        # Ansible shows a task's name as it is where that cannot be templated.
        if all(map(_TITLE.match, lines)):
            return None
        if any(differ_only_in_form(word, each) for each in meant):
            if kind is Word.KEY or self.names.has(word, Use.TESTED, within=[path]):
                return None
        places = (at for node, at in self.names.nodes_with(word, path) if _is(node, kind, word))
        at = next(places, None)
        return at if at and self.vocabulary.stands_once(word) else None


def _is(node: nodes.Node, kind: Word, word: str) -> bool:
    match node:
        case nodes.Name(name=name, ctx="load") if name == word:
            return kind is Word.VARIABLE
        case nodes.Filter(name=name) if name == word:
            return kind is Word.FILTER
        case nodes.Getattr(attr=name) | nodes.Getitem(arg=nodes.Const(value=name)) if name == word:
            return kind in (Word.KEY, Word.GROUP)
    return False
