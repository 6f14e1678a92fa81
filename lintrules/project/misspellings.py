"""The words in a role's Jinja that stand only once, and are nearly a word that it knows.

A walk meets only the branches that its values take. This reads all of them, as text.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from jinja2 import nodes

from lintrules.knowledge.plugin_names import FILTERS
from lintrules.project.name_uses import words_in
from lintrules.project.names import Names, Use
from lintrules.project.near_miss import differ_only_in_form, is_a_typing_slip, slips_for
from lintrules.project.own_names import meant_by_ansibles, meant_facts, meant_output_fields
from lintrules.project.roles import Role
from lintrules.project.vocabulary import Vocabulary
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import has_yaml_suffix

_FOLDERS = ("tasks", "handlers", "templates", "defaults", "vars")
_JINJA = re.compile(r"\{[{%][^{}]{0,2000}")
_CONDITION = re.compile(r"(?:when|until|that):.*(?:\n +(?![\w.]+:).*){0,50}")
_SHORTEST_KEY, _SHORTEST_NAME = 4, 7


class Word(Enum):
    VARIABLE = auto()
    KEY = auto()
    FILTER = auto()


class Misspelling(NamedTuple):
    kind: Word
    word: str
    meant: list[str]
    at: Position


class RoleText:
    def __init__(self, role: Role, names: Names, vocabulary: Vocabulary) -> None:
        self.role, self.names, self.vocabulary = role, names, vocabulary
        disk = role.disk
        paths = (path for each in _FOLDERS for path in disk.files_below(f"{role.path}/{each}"))
        self.texts = {path: disk.peek(path) for path in paths}
        self.whole = "\n".join(self.texts.values())

    def misspellings(self) -> Iterator[Misspelling]:
        counts = Counter(words_in(self.whole))
        for path, text in self.texts.items():
            spans = _JINJA.findall(text) + (_CONDITION.findall(text) * has_yaml_suffix(path))
            words = {word.decode() for word in words_in(" ".join(spans)) if counts[word] == 1}
            for word in sorted(words):
                if len(word) >= _SHORTEST_KEY and (near := self._near(word, text)):
                    yield from self._confirmed(path, word, near)

    def _near(self, word: str, text: str) -> dict[Word, list[str]]:
        """What was meant, for each thing that the word may be."""
        near = {}
        if word not in FILTERS and re.search(rf"\| *{word}\b", text):
            near[Word.FILTER] = slips_for(word, FILTERS)
        elif f".{word}" in text or f"['{word}'" in text or f'["{word}"' in text:
            near[Word.KEY] = self._near_keys(word, text)
        elif len(word) >= _SHORTEST_NAME:
            own = [
                each for each in slips_for(word, self._variables) if is_a_typing_slip(word, each)
            ]
            near[Word.VARIABLE] = own or [*meant_by_ansibles(word)]
        return {kind: meant for kind, meant in near.items() if meant}

    def _near_keys(self, word: str, text: str) -> list[str]:
        if re.search(rf"ansible_facts\W\W?{word}\b", text):
            return [*meant_facts(word)]
        if f"item.{word}" in text:
            near = [each for each in slips_for(word, self._keys) if is_a_typing_slip(word, each)]
            read = [each for each in near if f"item.{each}" in self.whole]
            if near:
                return read or near
        return [*meant_output_fields(word, f"stat.{word}" in text)]

    @cached_property
    def _variables(self) -> list[str]:
        folders = (f"{self.role.path}/defaults/", f"{self.role.path}/vars/")
        texts = (text for path, text in self.texts.items() if path.startswith(folders))
        return re.findall(r"(?m)^(\w+):", "\n".join(texts)) + re.findall(
            r"register: *['\"]?(\w+)", self.whole
        )

    @cached_property
    def _keys(self) -> set[str]:
        return {*re.findall(r"\b(\w+)['\"]?:", self.whole), *re.findall(r"item\.(\w+)", self.whole)}

    def _confirmed(
        self, path: str, word: str, near: dict[Word, list[str]]
    ) -> Iterator[Misspelling]:
        is_template = path.startswith(f"{self.role.path}/templates/")
        if is_template and os.path.basename(path).removesuffix(".j2") not in self.whole:
            return
        # A name that is optional, and differs only in its underscores, is an old one or an input.
        if any(differ_only_in_form(word, each) for each in near.get(Word.VARIABLE, ())):
            if self.names.has(word, Use.TESTED, Use.DEFAULTED, within=[path]):
                return
        for node, at in self.names.nodes_with(word, path):
            if (kind := _kind_of(node, word)) in near and self.vocabulary.stands_once(word):
                yield Misspelling(kind, word, near[kind], at)


def _kind_of(node: nodes.Node, word: str) -> Word | None:
    match node:
        case nodes.Name(name=name, ctx="load") if name == word:
            return Word.VARIABLE
        case nodes.Filter(name=name) if name == word:
            return Word.FILTER
        case nodes.Getattr(attr=name) | nodes.Getitem(arg=nodes.Const(value=name)) if name == word:
            return Word.KEY
    return None
