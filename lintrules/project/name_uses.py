"""What one file does with a name.

Each use is found in two steps. `words` is cheap, parses nothing, and gives every name that may
have the use. `places` is exact, and parses only the strings that hold the name.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property

from jinja2 import nodes

from lintrules.lazy_regex import regex
from lintrules.project import name_lines
from lintrules.project.disk import Disk
from lintrules.project.name_files import Kind
from lintrules.project.name_outline import Outline, Purpose, Site, is_inventory, templated_strings
from lintrules.project.name_reads import Read, reads_in
from lintrules.syntax.jinja import Broken, parse_condition, parse_scalar, parse_template
from lintrules.syntax.position import Position, Unreadable
from lintrules.syntax.yaml_tree import located


class Use(Enum):
    # It is given a value: in variables, an inventory or a sample, or by a task.
    DEFINED = auto()
    # Jinja reads it. A name that is tested or defaulted is also read.
    READ = auto()
    # `is defined` or its opposite: the project allows for its absence.
    TESTED = auto()
    DEFAULTED = auto()
    # The run stops without it, so the operator supplies it.
    REQUIRED = auto()
    # An option in `argument_specs`, or a prompt.
    DECLARED = auto()
    # A script or a CI job gives it with `-e`.
    PASSED = auto()
    # A manual names it, or a comment shows it as a setting.
    DOCUMENTED = auto()

    __hash__ = object.__hash__


_YAML = (Kind.VARIABLES, Kind.METADATA, Kind.YAML)
_JINJA = (*_YAML, Kind.TEMPLATE)
_SETTINGS = (*_YAML, Kind.INVENTORY, Kind.BARE)
KINDS: dict[Use, tuple[Kind, ...]] = {
    Use.DEFINED: _SETTINGS,
    Use.READ: (*_JINJA, Kind.INVENTORY, Kind.BARE),
    Use.TESTED: _JINJA,
    Use.DEFAULTED: _JINJA,
    Use.REQUIRED: _JINJA,
    Use.DECLARED: (Kind.METADATA, Kind.YAML),
    Use.PASSED: (Kind.WRAPPER, Kind.BARE),
    Use.DOCUMENTED: (*_SETTINGS, Kind.MANUAL),
}

_APPLIED = {
    Use.TESTED: ("defined", "undefined"),
    Use.DEFAULTED: ("default", "d"),
    Use.REQUIRED: ("mandatory",),
}
# Each starts with a literal, which makes the search many times faster.
_MARKS = {
    Use.TESTED: re.compile(r"defined\b"),
    Use.DEFAULTED: re.compile(r"\|\s*(?:ansible\.builtin\.)?d(?:efault)?\b"),
    Use.REQUIRED: re.compile(r"mandatory\b"),
}
_BETWEEN_NAME_AND_MARK = frozenset((b"is", b"not", b"un", b"ansible", b"builtin"))
# The longest name, with the indentation of a test on the next line.
_REACH = 200
_MANY_SITES = 500
_DEMANDS = ("assert", "fail:", "fail ", "end_", "set_fact")
_CHECKS = (Purpose.ASSERTS, Purpose.STOPS)
_ONLY_WORDS = bytes(c if bytes([c]).isalnum() or c == ord("_") else ord(" ") for c in range(256))
_WORD_CHARACTER = regex(r"\w", re.ASCII)
_AFTER_A_KEY = regex(r"[\"']?[ \t]*[:=]")
_NAMING_KEYS = ("register", "loop_var", "index_var")


def words_in(text: str) -> list[bytes]:
    """Several times faster than a regular expression."""
    return text.encode(errors="replace").translate(_ONLY_WORDS).split()


def _offsets(text: str, name: str) -> Iterator[int]:
    start = text.find(name)
    while start >= 0:
        end = start + len(name)
        if not _WORD_CHARACTER.search(text[start - 1 : start] + text[end : end + 1]):
            yield start
        start = text.find(name, end)


def _positions(text: str, offsets: Iterable[int], path: str) -> Iterator[Position]:
    """The offsets ascend."""
    line, line_start, done = 1, 0, 0
    for offset in offsets:
        line += text.count("\n", done, offset)
        line_start = max(line_start, text.rfind("\n", done, offset) + 1)
        done = offset
        yield Position(path, line, offset - line_start + 1)


class FileUses:
    def __init__(self, disk: Disk, path: str, kind: Kind) -> None:
        self.disk, self.path, self.kind = disk, path, kind
        text = disk.peek(path)
        self.text = "" if text.startswith("$ANSIBLE_VAULT;") or "\0" in text else text
        if kind is Kind.BARE:
            self.kind = Kind.WRAPPER if text.startswith("#!") else Kind.INVENTORY
        self._reads: dict[tuple[str, bool], dict[str, list[Read]]] = {}

    def words(self, use: Use) -> set[bytes] | None:
        """None where any of its words may have the use."""
        text = self.text
        if self.kind not in KINDS[use]:
            return set()
        if use is Use.PASSED:
            return {name.encode() for name in self._passed}
        if use is Use.DOCUMENTED and self.kind is not Kind.MANUAL:
            return {name.encode() for name, _ in name_lines.commented_defaults(text)}
        if use is Use.DECLARED and "argument_specs" not in text and "vars_prompt" not in text:
            return set()
        if use is Use.REQUIRED and self.kind is Kind.YAML and any(w in text for w in _DEMANDS):
            return None
        return self._marked(use) if use in _MARKS else None

    def _marked(self, use: Use) -> set[bytes]:
        """The word before each test or filter of this use."""
        found = set()
        for mark in _MARKS[use].finditer(self.text):
            before = words_in(self.text[max(0, mark.start() - _REACH) : mark.start()])
            while before and before[-1] in _BETWEEN_NAME_AND_MARK:
                before.pop()
            found.update(before[-1:])
        return found

    def places(self, name: str, use: Use) -> Iterable[Position]:
        """For a name among `words(use)`."""
        if use is Use.DEFINED:
            return self._definitions(name)
        if use is Use.DECLARED:
            return self._outline.declared.get(name, ())
        if use is Use.PASSED:
            return self._passed.get(name, ())
        if use is Use.DOCUMENTED:
            is_manual = self.kind is Kind.MANUAL
            return self._occurrences(name) if is_manual else self._commented.get(name, ())
        return self._in_jinja(name, use)

    def _occurrences(self, name: str) -> Iterator[Position]:
        return _positions(self.text, _offsets(self.text, name), self.path)

    def _by_name(self, found: name_lines.Found) -> dict[str, list[Position]]:
        pairs = list(found)
        positions = _positions(self.text, (offset for _, offset in pairs), self.path)
        places: dict[str, list[Position]] = {}
        for (name, _), at in zip(pairs, positions, strict=True):
            places.setdefault(name, []).append(at)
        return places

    @cached_property
    def _passed(self) -> dict[str, list[Position]]:
        return self._by_name(name_lines.extra_variables(self.text))

    @cached_property
    def _commented(self) -> dict[str, list[Position]]:
        return self._by_name(name_lines.commented_defaults(self.text))

    def _definitions(self, name: str) -> Iterable[Position]:
        text = self.text
        for start in _offsets(text, name):
            before = text[max(0, start - _REACH) : start].rstrip(" \t\n\"':")
            if _AFTER_A_KEY.match(text, start + len(name)) or before.endswith(_NAMING_KEYS):
                return self._outline.defined.get(name, ())
        return ()

    @cached_property
    def _outline(self) -> Outline:
        outline = Outline()
        if self.kind is Kind.TEMPLATE:
            return outline
        tree = self.disk.parsed(self.path)
        if self.kind is Kind.METADATA:
            outline.add_metadata(tree)
        elif self.kind is not Kind.VARIABLES and is_inventory(tree):
            outline.add_inventory(tree)
        elif self.kind is Kind.INVENTORY:
            outline.defined = self._by_name(name_lines.inventory_variables(self.text))
        elif isinstance(tree, Unreadable):
            outline.defined = self._by_name(name_lines.top_level_keys(self.text))
        elif self.kind is Kind.VARIABLES or isinstance(tree, dict):
            outline.add_variables(tree)
        else:
            outline.add_entries(tree)
        return outline

    @cached_property
    def _sites(self) -> list[Site]:
        if self.kind in (Kind.TEMPLATE, Kind.INVENTORY):
            return [Site(located(self.text, Position(self.path)))]
        strings = templated_strings(self.disk.parsed(self.path))
        return [*self._outline.sites, *map(Site, strings)]

    @cached_property
    def _demanding_sites(self) -> list[Site]:
        if "mandatory" in self.text:
            return self._sites
        return [site for site in self._outline.sites if site.purpose is not Purpose.PLAIN]

    def _sites_with(self, word: str) -> Iterable[Site]:
        if len(self._sites) < _MANY_SITES or words_in(word) != [word.encode(errors="replace")]:
            return (each for each in self._sites if word in each.text)
        return self._sites_by_word.get(word.encode(), ())

    @cached_property
    def _sites_by_word(self) -> dict[bytes, list[Site]]:
        found: dict[bytes, list[Site]] = {}
        for site in self._sites:
            for word in set(words_in(site.text)):
                found.setdefault(word, []).append(site)
        return found

    def _in_jinja(self, name: str, use: Use) -> Iterator[Position]:
        in_file: list[Position] = []
        for site in self._demanding_sites if use is Use.REQUIRED else self._sites_with(name):
            if name not in site.text or not _may_show(site, name, use):
                continue
            if reads := _showing(self._reads_of(site).get(name, []), site, use):
                # Quotes and folding shift a string, but keep the order of its words.
                in_file = in_file or list(self._occurrences(name))
                first = bisect_left(in_file, site.text.at)
                lines = [at.line for at in _positions(site.text, _offsets(site.text, name), "")]
                for read in reads:
                    index = first + min(bisect_left(lines, read.line), len(lines) - 1)
                    yield in_file[index] if 0 <= index < len(in_file) else site.text.at

    def nodes_with(self, word: str) -> Iterator[tuple[nodes.Node, Position]]:
        """All nodes of the Jinja that holds the word, with the place that a fault there has."""
        for site in self._sites_with(word):
            at = site.text.at
            if self.kind is Kind.TEMPLATE:
                at = Position(self.path, next(self._occurrences(word), at).line)
            for tree in self._parse(site):
                yield from ((node, at) for node in (tree, *tree.find_all(nodes.Node)))

    def _reads_of(self, site: Site) -> dict[str, list[Read]]:
        key = site.text, site.is_bare
        if key not in self._reads:
            self._reads[key] = {}
            for read in reads_in(self._parse(site)):
                self._reads[key].setdefault(read.name, []).append(read)
        return self._reads[key]

    def _parse(self, site: Site) -> list[nodes.Node]:
        if site.is_bare:
            tree = parse_condition(site.text)
            return [] if isinstance(tree, Broken) else [tree]
        trees = parse_scalar(site.text) if self.kind in _YAML else parse_template(site.text)
        return [] if isinstance(trees, Broken) else trees


def _may_show(site: Site, name: str, use: Use) -> bool:
    if use is Use.REQUIRED and (site.fact == name or site.purpose in _CHECKS):
        return True
    return use is Use.READ or bool(_MARKS[use].search(site.text))


def _showing(reads: list[Read], site: Site, use: Use) -> list[Read]:
    """Those of one name's reads that are this use."""
    if use is Use.READ:
        return reads
    applied = [read for read in reads if read.applied in _APPLIED[use]]
    if use is not Use.REQUIRED or not reads:
        return applied
    absent = [read for read in reads if read.wants_absence]
    if site.purpose is Purpose.STOPS:
        return applied + absent
    # `x is not defined or x > 0` demands nothing.
    if site.purpose is Purpose.ASSERTS and not absent:
        return reads
    guards = (*_APPLIED[Use.TESTED], *_APPLIED[Use.DEFAULTED])
    if site.fact == reads[0].name and not any(read.applied in guards for read in reads):
        return [read for read in reads if not read.is_of_a_host]
    return applied
