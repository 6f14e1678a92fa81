"""The reads of facts and results that another setting of the switches could leave undefined.

A read is suspect if a switch decides whether its value is there, and the reader does not stand
under the writer's conditions. In a small run, the switches behind both are then set in every way.
In a large one, only a switch that the reader does not depend on is changed, and only one.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import combinations, islice, product

from lintrules import limits
from lintrules.project.tasks import Task
from lintrules.trace.context import Part
from lintrules.trace.steps import Step
from lintrules.variables.questions import Key
from lintrules.walk.state import RunState
from lintrules.walk.switches import Switches, Writer, conditions_of, names_in

_STATUS = frozenset({"changed", "skipped", "failed", "succeeded", ""})
# With more switches behind one read, they are changed only one at a time.
_FEW_SWITCHES = 4
Setting = frozenset[tuple[str, str | bool]]


@dataclass
class Suspects:
    """Of one setting."""

    # Each with the names that it may find missing.
    readers: dict[Task, set[str]] = field(default_factory=dict)
    # All that they read, and the parts of the run that they are in.
    reads: set[Key] = field(default_factory=set)
    parts: set[Part] = field(default_factory=set)
    # Some reader stands under none of the switches that are changed.
    is_likely: bool = False

    def add(self, step: Step, name: str, is_likely: bool) -> None:
        self.readers.setdefault(step.task, set()).add(name)
        self.reads |= names_in(conditions_of(step.context))
        self.reads |= step.outcome.reads
        self.parts.add(step.context.part)
        self.is_likely |= is_likely


def every_setting(walk: RunState) -> list[Setting] | None:
    """None unless the run is so small, and its switches so few, that each setting can be tried."""
    switches = walk.switches
    is_conditional = any(each.conditions for found in switches.writers.values() for each in found)
    if not is_conditional or len(switches.others) > _FEW_SWITCHES:
        return None
    ways = math.prod(1 + len(others) for others in switches.others.values())
    if (ways - 1) * walk.spent > limits.RETRIAL_TASKS:
        return None
    return sorted(_all_settings(switches, frozenset(switches.others)), key=in_order)


def in_order(setting: Setting) -> tuple[int, list[str]]:
    return len(setting), sorted(map(str, setting))


def suspects_of(walk: RunState) -> dict[Setting, Suspects]:
    switches = walk.switches
    names = frozenset(filter(switches.behind_name, switches.writers))
    found: dict[Setting, Suspects] = defaultdict(Suspects)
    seen: set[Hashable] = set()
    for step in walk.trace.steps if names else ():
        if (key := (step.task, step.context.keywords, step.outcome.reads)) not in seen:
            seen.add(key)
            for name in names.intersection(step.outcome.reads):
                for setting, is_likely in _settings_to_try(walk, step, str(name)):
                    found[setting].add(step, str(name), is_likely)
    return found


def _settings_to_try(walk: RunState, step: Step, name: str) -> Iterator[tuple[Setting, bool]]:
    switches, own = walk.switches, conditions_of(step.context)
    is_small, is_tested = walk.spent < limits.RETRIAL_TASKS, name in names_in(own)
    if is_tested and not is_small:
        return
    writers = _writers_that_matter(walk, step, name, own)
    if not (deciding := switches.behind(each for writer in writers for each in writer.conditions)):
        return
    guarding, needed = switches.behind(own), _setting_of(step, switches)
    for each in deciding - guarding:
        for other in switches.others[each]:
            yield frozenset((needed | {each: other}).items()), not is_tested
    if needed and deciding.isdisjoint(guarding):
        yield frozenset(needed.items()), not is_tested
    if is_small:
        stopping = switches.behind(each for stops in switches.stops.values() for each in stops)
        yield from (
            (each, False) for each in _all_settings(switches, deciding | guarding | stopping)
        )


def _setting_of(step: Step, switches: Switches) -> dict[str, str | bool]:
    """What the side walk of the step assumes, as far as an operator can set it."""
    bindings = (
        pair for side in (step.side.chain() if step.side else ()) for pair in side.bindings.items()
    )
    values = ((name, definition.value) for name, definition in bindings if name in switches.others)
    return {name: value for name, value in values if isinstance(value, (str, bool))}


def _all_settings(switches: Switches, free: frozenset[str]) -> Iterator[Setting]:
    for count in range(1, len(free) + 1 if len(free) <= _FEW_SWITCHES else 2):
        for names in combinations(free, count):
            ways = product(*(switches.others[name] for name in names))
            yield from (
                frozenset(zip(names, way, strict=True))
                for way in islice(ways, limits.RETRIAL_TASKS)
            )


def _writers_that_matter(
    walk: RunState, step: Step, name: str, own: frozenset[str]
) -> list[Writer]:
    """The latest first. None if one has certainly left its value, or if nothing needs the value."""
    found: list[Writer] = []
    for writer in reversed(walk.switches.writers[name]):
        if writer.turn < step.turn and writer.task is not step.task:
            if writer.conditions <= own and not any(each.task.register for each in found):
                return []
            found.append(writer)
            if writer.replaces:
                break
    if not all(each.task.register for each in found):
        weaker = (step.context.frame.role_defaults, step.host.inventory)
        return [] if any(name in layer for layer in weaker) else found
    fields = (walk.trace.fields_read.get(each.task.at, _STATUS) for each in found)
    is_always_there = bool(found) and found[-1].replaces
    return [] if is_always_there and all(each <= _STATUS for each in fields) else found
