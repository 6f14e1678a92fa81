"""The values of an inventory that never take effect."""

import difflib
import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from lintrules.lazy_regex import regex
from lintrules.models.files import is_within
from lintrules.project.names import Use
from lintrules.project.near_miss import are_siblings, differ_only_in_form, near_misses
from lintrules.project.project import Project
from lintrules.trace.trace import Trace
from lintrules.values.gaps import Unseen
from lintrules.variables.definitions import Definition, Layer, Source

_ALIKE = 0.85
_DIGITS = regex(r"\d+")


class Unused(NamedTuple):
    definition: Definition
    # The one that wins, or that of the like name which is read.
    other: Definition

    @property
    def makes_a_difference(self) -> bool:
        return _differ(self.definition, self.other)


def _read_names(project: Project) -> dict[str, bool]:
    return {}


class Overrides:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        hosts = dict.fromkeys(host for run in trace.plays for host in run.hosts)
        self._layers = list({id(each): each for each in trace.fleet.inventories_of(hosts)}.values())
        self._files = frozenset(trace.files)
        self._has_absent_roles = any(gap.what is Unseen.ROLE for host in hosts for gap in host.gaps)

    @cached_property
    def _definitions(self) -> list[Definition]:
        every = (each for layer in self._layers for each in layer.values())
        own = (each for each in every if each.source is Source.INVENTORY and each.at.path)
        return [each for each in dict.fromkeys(own) if not each.name.startswith("ansible_")]

    @cached_property
    def _by_source(self) -> dict[Source, Layer]:
        found: dict[Source, Layer] = defaultdict(dict)
        for layer in filter(None, self.trace.loaded):
            found[next(iter(layer.values())).source].update(layer)
        return found

    def _is_used(self, name: str) -> bool:
        trace, known = self.trace, self.trace.project.built(_read_names)
        if name not in known:
            # The run's own files settle it for most, and spare reading the rest of the project.
            is_read = trace.names.has(name, Use.READ, within=self._files)
            known[name] = (
                is_read or trace.names.has(name, Use.READ) or trace.vocabulary.may_use(name)
            )
        return known[name]

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        """One slip leaves the first or the last word of a name as it was."""
        found = defaultdict(list)
        for name in self.trace.defined:
            for word in _outer_words(name):
                found[word].append(name)
        return found

    def misnamed(self) -> Iterator[Unused]:
        defaults = self._by_source[Source.DEFAULTS] if self._definitions else {}
        for definition in self._definitions:
            name = definition.name
            if name not in defaults and not self._is_used(name):
                others = {each for word in _outer_words(name) for each in self._by_word[word]}
                like = sorted((-score, each) for each in others if (score := _likeness(name, each)))
                meant = (each for _, each in like if self._may_be_meant(definition, each))
                if first := next(meant, None):
                    yield Unused(definition, defaults.get(first) or self.trace.defined[first])

    def _may_be_meant(self, definition: Definition, meant: str) -> bool:
        names, name = self.trace.names, definition.name
        # A file that sets both has only left the old one behind.
        if any(at.path == definition.at.path for at in names.places(meant, Use.DEFINED)):
            return False
        # The inventory may lie outside the project, and read the name for another run.
        folder, disk = os.path.dirname(definition.at.path), self.trace.project.disk
        if names.has(name, Use.READ, within=[f"{folder}/{each}" for each in disk.entries(folder)]):
            return False
        is_a_slip = bool(near_misses(name, [meant]))
        # `repo_varnish_port` is of another family of settings than `repo_redis_port`.
        family = "_".join(name.split("_")[:2]) + "_"
        kin = (each for each in self.trace.vocabulary.settings if each != name)
        if not (is_a_slip or meant.startswith(family)) and any(
            each.startswith(family) for each in kin
        ):
            return False
        is_a_default = meant in self._by_source[Source.DEFAULTS]
        # Without the prefix of our own role, it may be meant for one that is absent.
        is_ours = name.split("_")[0] == meant.split("_")[0] or not self._has_absent_roles
        if self._has_absent_roles and not is_a_default and differ_only_in_form(name, meant):
            return False
        return (is_a_slip or (is_a_default and is_ours)) and names.has(meant, Use.READ)

    def outranked(self) -> Iterator[Unused]:
        trace = self.trace
        if trace.project.config.merges_hashes or not self._definitions:
            return
        for source in (Source.ROLE_VARS, Source.PLAY):
            for definition in self._definitions:
                winner = self._by_source[source].get(definition.name)
                if winner and _differ(definition, winner) and self._covers_each_read(winner):
                    yield Unused(definition, winner)
        for loser, winner in trace.fleet.environment.overruled:
            if _differ(loser, winner):
                yield Unused(loser, winner)

    def _covers_each_read(self, winner: Definition) -> bool:
        trace, path = self.trace, winner.at.path
        if winner.source is Source.ROLE_VARS:
            home = os.path.dirname(os.path.dirname(path))
            homes = [home] if os.path.basename(path).startswith("main.") else []
        else:
            # Any other play could read the inventory's.
            plays = [run for run in trace.plays if run.play.at.path == path]
            has_it = (winner.name in (run.play.written.get("vars") or ()) for run in plays)
            homes = [path] if plays and all(has_it) else []
        reads = list(trace.names.places(winner.name, Use.READ)) if homes else []
        texts = {trace.project.disk.peek(at.path) for at in reads}
        is_inside = all(is_within(at.path, homes[0]) for at in reads)
        return bool(reads) and is_inside and not any("hostvars" in text for text in texts)


def _differ(loser: Definition, winner: Definition) -> bool:
    return str(loser.value).lower() != str(winner.value).lower()


@lru_cache(maxsize=1 << 15)
def _outer_words(name: str) -> tuple[str, str]:
    """With its numbers, which must agree too."""
    numbers = " ".join(_DIGITS.findall(name))
    return f"{name.partition('_')[0]}_ {numbers}", f"_{name.rpartition('_')[2]} {numbers}"


@lru_cache(maxsize=1 << 16)
def _likeness(name: str, other: str) -> float:
    """0 unless one could be written for the other."""
    # A leading underscore marks a private twin.
    if name.lstrip("_") == other.lstrip("_") or are_siblings(name, other):
        return 0
    if near_misses(name, [other]):
        return 1
    # A word more at the end makes a setting of the thing that the shorter one names.
    if _DIGITS.findall(name) != _DIGITS.findall(other) or other.startswith(f"{name}_"):
        return 0
    if other.partition("_")[2] == name and "_" in name:
        return _ALIKE
    words, others = name.split("_"), other.split("_")
    # Among many words, one in the middle may be replaced by another that means the same.
    if len(words) == len(others) > 3 and (words[0], words[-1]) == (others[0], others[-1]):
        if sum(map(str.__ne__, words, others)) == 1:
            return _ALIKE
    matcher = difflib.SequenceMatcher(None, name, other)
    if matcher.real_quick_ratio() < _ALIKE or matcher.quick_ratio() < _ALIKE:
        return 0
    is_reordered = sorted(name.split("_")) == sorted(other.split("_"))
    # Something is put in or left out. A word in place of another makes another setting.
    is_one_change = [each[0] for each in matcher.get_opcodes() if each[0] != "equal"] in (
        ["insert"],
        ["delete"],
    )
    ratio = matcher.ratio()
    return _ALIKE if is_reordered else ratio * (is_one_change and ratio >= _ALIKE)
