"""The name that a variable which nothing defines was most likely meant to be."""

from collections import defaultdict
from functools import cached_property, lru_cache

from lintrules.lazy_regex import regex
from lintrules.project.names import Use
from lintrules.project.near_miss import bare, near_misses, one_word_apart
from lintrules.project.own_names import meant_by_ansibles
from lintrules.project.word_indexes import NearWords
from lintrules.secrecy.names import is_secret_name
from lintrules.trace.trace import Trace
from lintrules.values.faults import Fault

_IN_ROLE_VARIABLES = regex(r"/roles/.*/(?:defaults|vars)/")
_MAGIC = ("inventory_hostname", "inventory_hostname_short", "inventory_dir", "playbook_dir")


class NearNames:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self._found: dict[tuple[str, str, bool], list[str]] = {}

    def of(self, fault: Fault) -> list[str]:
        key = fault.subject, fault.detail, bool(_IN_ROLE_VARIABLES.search(fault.at.path))
        if key not in self._found:
            self._found[key] = self._find(*key)
        return self._found[key]

    def _find(self, name: str, with_underscore: str, in_role_variables: bool) -> list[str]:
        defined = self.trace.defined
        # The evaluator has taken `a-b` for a slip for `a_b`.
        if "-" in name:
            return [with_underscore] if with_underscore in defined else []
        start, end = _ends(name)
        near = near_misses(name, self._near.among(name, self._by_ends[start], self._by_ends[end]))
        near = near or list(meant_by_ansibles(name))
        longer = self._by_stem.get(name, [])
        if not near and len(longer) == 1 and "_" in name and self._stands_once(longer[0]):
            near = longer
        # A role's own values seldom rest on an input that nothing else so much as mentions.
        if not near and in_role_variables and not is_secret_name(name.rpartition("_")[2]):
            near = one_word_apart(name, defined) if self._stands_once(name) else []
        return [] if near and self.trace.names.has(name, Use.DEFINED, Use.DOCUMENTED) else near

    def _stands_once(self, name: str) -> bool:
        return len({mention.at for mention in self.trace.names.mentions(name)}) == 1

    @cached_property
    def _near(self) -> NearWords:
        return NearWords([*self.trace.defined, *_MAGIC])

    @cached_property
    def _by_ends(self) -> dict[str, set[str]]:
        """One slip leaves the start or the end of a name as it was."""
        found = defaultdict(set)
        for name in (*self.trace.defined, *_MAGIC):
            start, end = _ends(name)
            found[start].add(name)
            found[end].add(name)
        return found

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name in self.trace.defined:
            found[name.rpartition("_")[0]].append(name)
        return found


@lru_cache(maxsize=1 << 15)
def _ends(name: str) -> tuple[str, str]:
    return bare(name)[:2] + "*", "*" + bare(name)[-2:]
