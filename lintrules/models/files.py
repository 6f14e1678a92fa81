"""What the run has done to each path, and what unknown programs and packages may have."""

import fnmatch
import glob
import posixpath
import re
from collections import defaultdict
from functools import cached_property, lru_cache

from lintrules.effects.kinds import WILDCARD, Account, Install, Opaque, Write
from lintrules.knowledge.tables import PLACES, plain_name
from lintrules.trace.machines import Machine
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.guards import taken
from lintrules.values.terms import has_holes, known_parts

SYSTEM_FOLDERS = PLACES.system
TEMPORARY_FOLDERS = PLACES.temporary
Event = tuple[Step, Write]

_MANY_EVENTS = 50


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


@lru_cache(maxsize=1 << 12)
def is_temporary(path: str) -> bool:
    return any(is_within(path, folder) for folder in TEMPORARY_FOLDERS)


def is_stock_folder(path: str) -> bool:
    """Every new host has it, so naming it shows nothing."""
    return path in SYSTEM_FOLDERS or path in TEMPORARY_FOLDERS


@lru_cache(maxsize=1 << 12)
def parents(path: str) -> tuple[str, ...]:
    """The nearest first."""
    found = []
    while (parent := posixpath.dirname(path)) not in (path, ""):
        found.append(path := parent)
    return tuple(found)


def is_on_no_new_host(step: Step) -> bool:
    """It runs only where it has found an earlier run's files."""
    found = (taken(each) for each in step.guard.choices if each.subject.endswith(".stat.exists"))
    return any(map(step.guard.implies, found))


class Files:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.at: dict[str, list[Event]] = defaultdict(list)
        # Writes that make this folder on their way to a path below it.
        self.through: dict[str, list[Event]] = defaultdict(list)
        self.given_to: dict[str | None, list[Event]] = defaultdict(list)
        for event in trace.effects(Write):
            self.given_to[event[1].owner].append(event)
            self.at[event[1].path].append(event)
            if event[1].makes_parents:
                for parent in parents(event[1].path):
                    if parent not in SYSTEM_FOLDERS:
                        self.through[parent].append(event)
        self._with_trees = {write.path for _, write in trace.effects(Write) if write.recursive}
        self._links = {write.path for _, write in trace.effects(Write) if write.is_link}
        self._opaque: dict[str, list[Step]] = defaultdict(list)
        for step, opaque in trace.effects(Opaque):
            self._opaque["\0".join(opaque.words)].append(step)
        # By the `id` of a list, which is kept: the places in it of the events at each address.
        self._places: dict[int, tuple[dict[str | None, list[int]], list[Event]]] = {}
        self._naming: dict[str, list[Step]] = {}

    def near(self, events: list[Event], machine: Machine) -> list[Event]:
        """At least those that may be on that machine, of a list that does not change."""
        if len(events) < _MANY_EVENTS or machine.vague:
            return events
        if id(events) not in self._places:
            places: dict[str | None, list[int]] = defaultdict(list)
            for place, (step, write) in enumerate(events):
                where = step.machine_of(write)
                places[None if where.vague else where.address].append(place)
            self._places[id(events)] = places, events
        places = self._places[id(events)][0]
        own, vague = places[machine.address], places[None]
        # Where one machine has many, a search that ends early is cheaper than their list.
        is_crowded = len(own) + len(vague) >= _MANY_EVENTS
        return events if is_crowded else [events[place] for place in sorted([*own, *vague])]

    def before(
        self,
        events: list[Event],
        step: Step,
        machine: Machine,
        own: Write | None = None,
        most: int = -1,
    ) -> list[Event]:
        """What happened on that machine earlier, or in this step before its own write."""
        found: list[Event] = []
        for event in self.near(events, machine):
            other, write = event
            if other.index > step.index or (other is step and write is own) or len(found) == most:
                break
            if other.machine_of(write).may_be(machine) and step.sees(other):
                found.append(event)
        return found

    def history(
        self, path: str, step: Step, machine: Machine, own: Write | None = None, most: int = -1
    ) -> list[Event]:
        """Earlier writes to the path, through it, or over all that lies around it.

        With `most`, all but so many of the first may be left out.
        """
        events = self.before(self.at.get(path, []), step, machine, own, most)
        events += self.before(self.through.get(path, []), step, machine, own, most)
        for parent in parents(path):
            if parent in self._with_trees:
                above = self.before(self.at[parent], step, machine, own)
                events += [event for event in above if event[1].recursive]
        return sorted(events, key=lambda event: event[0].index)

    def matching(self, pattern: str) -> list[Event]:
        """The writes to a path, which may hold a shell's wildcards."""
        if WILDCARD not in pattern:
            return self.at.get(pattern, [])
        parts = pattern.split(WILDCARD)
        folder = posixpath.dirname(parts[0])
        depth = pattern.count("/")
        glob_pattern = "*".join(map(glob.escape, parts))
        return [
            event
            for event in self.below.get(folder, ())
            if event[1].path.count("/") == depth
            and fnmatch.fnmatchcase(event[1].path, glob_pattern)
        ]

    @cached_property
    def below(self) -> dict[str, list[Event]]:
        """By folder: the writes at any depth in it."""
        found = defaultdict(list)
        for event in self.trace.effects(Write):
            for parent in parents(event[1].path):
                found[parent].append(event)
        return found

    def is_behind_a_link(self, path: str, step: Step) -> bool:
        """Such a path lies wherever the link points, which is not followed."""
        around = (self.at[each] for each in self._links.intersection((path, *parents(path))))
        earlier = (e for events in around for e in self.before(events, step, step.machine))
        return any(write.is_link and other is not step for other, write in earlier)

    def unknown_steps_naming(self, text: str, step: Step) -> list[Step]:
        """The steps up to this one that give this path or name to a program that we do not know."""
        if text not in self._naming:
            whole = re.compile(re.escape(text) + r"/?(?![\w./-])")
            naming = (
                each
                for words, steps in self._opaque.items()
                if text in words and whole.search(words)
                for each in steps
            )
            self._naming[text] = sorted(naming, key=lambda other: other.index)
        return [s for s in self._naming[text] if s.index <= step.index and step.sees(s)]

    def unknown_step_before(self, step: Step) -> bool:
        return self._earlier(self.trace.effects(Opaque), step)

    def install_before(self, step: Step) -> bool:
        return self._earlier(self.trace.effects(Install), step)

    @staticmethod
    def _earlier(
        events: list[tuple[Step, Opaque]] | list[tuple[Step, Install]], step: Step
    ) -> bool:
        for other, _ in events:
            if other.index >= step.index:
                break
            if other.machine.may_be(step.machine) and step.sees(other):
                return True
        return False

    def package_may_supply(self, name: str, step: Step, unknown_too: bool = True) -> bool:
        """Whether a package installed earlier is named like this path or account."""
        tables = self.trace.tables
        words = {word for word in re.split(r"[/_.\s-]+", known_parts(name)) if len(word) > 2}
        words -= {"etc", "var", "lib", "usr", "opt", "log", "srv", "conf", "share", "local"}
        words.update(*(each for top, each in PLACES.packages.items() if is_within(top, name)))
        kinds = {tables.service_named(word) for word in words} - {None}
        for other, install in self.trace.effects(Install):
            if other.index < step.index and other.machine.may_be(step.machine) and step.sees(other):
                role = other.context.role
                names = list(install.names)
                # A role's packages are most likely named as it is.
                names += [role.name] if role and any(map(has_holes, names)) else []
                for package in map(plain_name, names):
                    stem = package.partition("-")[0]
                    alike = any(word in package or word.startswith(stem) for word in words)
                    if (
                        alike
                        or (unknown_too and has_holes(package))
                        or tables.service_named(stem) in kinds
                    ):
                        return True
        return False

    def accounts(self, name: str, step: Step) -> list[Account]:
        return [
            account
            for other, account in self.trace.effects(Account)
            if account.name == name
            and other.index <= step.index
            and other.machine.may_be(step.machine)
        ]
