"""Indexes that are built only once searching without them has cost as much as they do."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import chain

from lintrules.lazy_regex import regex
from lintrules.project.near_miss import bare

_WORD = regex(r"\w+")
# An index costs about so many searches through all that it holds.
_SEARCHES = 40


class WordCounts:
    def __init__(self, text: str) -> None:
        self._text = text
        self._searches = 0
        self._counts: Counter[str] | None = None

    def of(self, word: str) -> int:
        self._searches += 1
        if self._searches > 10 * _SEARCHES and _WORD.fullmatch(word):
            self._counts = self._counts or Counter(_WORD.findall(self._text))
            return self._counts[word]
        # It starts with a literal, which makes the search many times faster.
        escaped = re.escape(word)
        return len(re.findall(rf"{escaped}(?<!\w{escaped})(?!\w)", self._text))


class NearWords:
    def __init__(self, words: Collection[str]) -> None:
        self._words = words
        self._searched = 0
        self._by_variant: dict[str, set[str]] = defaultdict(set)

    def among(self, word: str, *parts: Collection[str]) -> Iterable[str]:
        """Of these parts of the words, at least those that are one slip from this one."""
        self._searched += sum(map(len, parts))
        if self._searched <= _SEARCHES * len(self._words):
            return chain(*parts)
        for each in () if self._by_variant else self._words:
            for variant in _variants(each):
                self._by_variant[variant].add(each)
        near = {each for key in _variants(word) for each in self._by_variant.get(key, ())}
        return [each for each in near if any(each in part for part in parts)]


def _variants(word: str) -> list[str]:
    """Words that are one slip apart have one of these in common."""
    own = bare(word)
    return [own, *(own[:n] + own[n + 1 :] for n in range(len(own)))]
