"""Remembers evaluations by the definitions that they read."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any, NamedTuple

from lintrules.values.faults import Fault
from lintrules.values.hosts import View

_VARIANTS = 12


class Entry(NamedTuple):
    value: Any
    faults: tuple[Fault, ...]
    reads: frozenset[str]


def _nothing(view: View) -> None:
    return None


class Memo:
    """An expression may read other names in other places, so each has a few variants."""

    def __init__(self) -> None:
        self._variants: dict[
            Any, dict[frozenset[str], tuple[Callable[[View], Any], dict[Any, Entry]]]
        ] = {}

    def find(self, key: Any, view: View) -> Entry | None:
        variants = self._variants.get(key)
        if variants:
            for definitions_in, entries in variants.values():
                if entry := entries.get(definitions_in(view)):
                    return entry
        return None

    def store(self, key: Any, view: View, entry: Entry) -> None:
        variants = self._variants.setdefault(key, {})
        if entry.reads not in variants:
            if len(variants) >= _VARIANTS:
                del variants[next(iter(variants))]
            variants[entry.reads] = (itemgetter(*entry.reads) if entry.reads else _nothing, {})
        definitions_in, entries = variants[entry.reads]
        entries[definitions_in(view)] = entry
