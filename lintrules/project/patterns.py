"""Host patterns, as `hosts:` takes them."""

import fnmatch
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lintrules import limits
from lintrules.syntax.regex import bounded_regex

LOCAL_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
_COLON_SEPARATED = re.compile(r"(?:[^\s:\[\]]|\[[^\]]*\])+")
# IPv6, or a name with a port.
_ADDRESS = re.compile(r"[\da-f:]{0,40}::[\da-f:]{0,40}|[\w.-]+:\d+")
_MARK = re.compile(r"^~|[*?[]")
_SUBSCRIPT = re.compile(r"(.+)\[(?:(-?\d{1,9})|(\d{1,9})[:-](\d{0,9}))\]")


class Term(NamedTuple):
    # "" adds hosts, "&" intersects and "!" excludes.
    operator: str
    name: str
    part: slice | None = None

    @property
    def is_plain(self) -> bool:
        return not _MARK.search(self.name)

    @property
    def is_one_host(self) -> bool:
        """A group's name has no dot."""
        if self.part is None:
            return self.is_plain and "." in self.name
        return bool(self.part.start == -1 or self.part.stop == self.part.start + 1)


def parse_pattern(pattern: object) -> list[Term]:
    if isinstance(pattern, list):
        return [term for part in pattern for term in parse_pattern(part)]
    return list(map(_term, words_of_pattern(str(pattern))))


def words_of_pattern(pattern: str) -> list[str]:
    text = pattern[: limits.LINE_CHARACTERS]
    whole = "," in text or _ADDRESS.fullmatch(text)
    words = text.split(",") if whole else _COLON_SEPARATED.findall(text)
    return list(filter(None, map(str.strip, words)))


def _term(word: str) -> Term:
    operator = word[0] if word[0] in "&!" else ""
    name = word[len(operator) :]
    found = None if name.startswith("~") else _SUBSCRIPT.fullmatch(name)
    if not found:
        return Term(operator, name)
    if found[2]:
        return Term(operator, found[1], slice(int(found[2]), int(found[2]) + 1 or None))
    return Term(operator, found[1], slice(int(found[3]), int(found[4]) + 1 if found[4] else None))


def match_term(term: Term, groups: Mapping[str, Sequence[str]]) -> list[str]:
    if term.is_plain:
        names = [term.name] if term.name in groups else []
        by_name = [term.name] if (not names or "." in term.name) else []
        by_name = [name for name in by_name if name in groups["all"]]
    else:
        if term.name.startswith("~"):
            regex = bounded_regex(term.name[1:], 60)
        else:
            regex = re.compile(fnmatch.translate(term.name))
        names = [name for name in groups if regex and regex.match(name)]
        by_name = [name for name in groups["all"] if regex and regex.match(name)]
    hosts = [host for name in names for host in groups[name]] + by_name
    if not hosts and term.name in LOCAL_NAMES:
        hosts = [term.name]
    return hosts[term.part or slice(None)]


def match_pattern(terms: Sequence[Term], groups: Mapping[str, Sequence[str]]) -> list[str]:
    adding = [term for term in terms if not term.operator] or [Term("", "all")]
    hosts = list(dict.fromkeys(host for term in adding for host in match_term(term, groups)))
    for term in terms:
        if term.operator:
            matched = set(match_term(term, groups))
            hosts = [host for host in hosts if (host in matched) == (term.operator == "&")]
    return hosts
