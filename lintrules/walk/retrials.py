"""Walks a run again with other settings of its switches, to see which facts and results it then lacks.

A read is suspect if a switch decides whether its value is there, and the reader does not stand under
the writer's conditions. For each, the switches behind both are set in every way, the fewest changes
first, for as long as the allowance lasts. A retrial is a whole run, with no side walks, in which only
the suspects and the tasks that change the state are evaluated. Its faults join the first trace.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations

from lintrules import limits
from lintrules.project.tasks import Task
from lintrules.trace.context import Part
from lintrules.trace.steps import Step
from lintrules.values.faults import Kind
from lintrules.values.terms import Value
from lintrules.walk.sides import new_side
from lintrules.walk.switches import Writer, conditions_of, names_in
from lintrules.walk.tasks import TaskWalk
from lintrules.walk.walk import Walk

_OF_THE_STATE = (Kind.SKIPPED, Kind.UNDEFINED)
_STATUS = frozenset({"changed", "skipped", "failed", "succeeded", ""})
# With more switches behind one read, they are changed only one at a time.
_FEW_SWITCHES = 4
Setting = frozenset[tuple[str, Value]]


def retry(first: Walk, walk_again: Callable[[Callable[[TaskWalk], None]], Walk]) -> None:
    suspects = _suspects(first)
    allowance = limits.RETRIAL_TASKS + first.spent // limits.RETRIAL_SHARE
    for setting in sorted(
        suspects, key=lambda each: (*suspects[each].rank(each), sorted(map(str, each)))
    ):
        if allowance <= 0 or not (
            suspects[setting].is_likely or first.spent < limits.RETRIAL_TASKS
        ):
            return
        side = replace(new_side(first, dict(sorted(setting, key=str))), is_whole=True)
        readers, reads, parts = (
            suspects[setting].readers,
            suspects[setting].reads,
            suspects[setting].parts,
        )
        parts |= first.switches.parts_behind(reads, side.bindings)

        def prepare(walk: TaskWalk) -> None:
            walk.takes_side_walks, walk.wanted = False, frozenset(readers)
            walk.wanted_parts = parts
            for name, definition in side.bindings.items():
                walk.fleet.bind(name, definition)

        again = walk_again(prepare)
        allowance -= again.spent
        for step, fault in again.trace.faults(*_OF_THE_STATE):
            if fault.subject in readers.get(step.task, ()):
                step.side = side
                first.trace.add_fault(step, fault)


@dataclass
class _Suspects:
    # Each with the names that it may find missing.
    readers: dict[Task, set[str]] = field(default_factory=dict)
    # All that they read, and the parts of the run that they are in.
    reads: set[str] = field(default_factory=set)
    parts: set[Part] = field(default_factory=set)
    # Some reader stands under none of the switches that are changed.
    is_likely: bool = False

    def rank(self, setting: Setting) -> tuple[bool, int]:
        return not self.is_likely, len(setting)


def _suspects(walk: Walk) -> dict[Setting, _Suspects]:
    switches = walk.switches
    names = {
        n
        for n, all_ in switches.writers.items()
        if any(switches.behind(w.conditions) for w in all_)
    }
    found: dict[Setting, _Suspects] = defaultdict(_Suspects)
    seen: set[Hashable] = set()
    for step in walk.trace.steps if names else ():
        for name in names.intersection(step.outcome.reads):
            if (key := (step.task, step.context.keywords, name)) not in seen:
                seen.add(key)
                for setting, is_likely in _settings_to_try(walk, step, str(name)):
                    found[setting].readers.setdefault(step.task, set()).add(str(name))
                    found[setting].reads |= names_in(conditions_of(step.context)) | {
                        n
                        for n in switches.writers.keys() & step.outcome.reads
                        if isinstance(n, str)
                    }
                    found[setting].parts.add(step.context.part)
                    found[setting].is_likely |= is_likely
    return found


def _settings_to_try(walk: Walk, step: Step, name: str) -> Iterator[tuple[Setting, bool]]:
    switches, own = walk.switches, conditions_of(step.context)
    writers = _writers_that_matter(walk, step, name, own)
    deciding = switches.behind(each for writer in writers for each in writer.conditions)
    if not deciding or (walk.spent >= limits.RETRIAL_TASKS and name in names_in(own)):
        return
    assumed = {
        n: d.value
        for side in (step.side.chain() if step.side else ())
        for n, d in side.bindings.items()
    }
    base = {
        n: v
        for n, v in assumed.items()
        if isinstance(v, str | bool | int) and n not in switches.values
    }
    guarding = switches.behind(own)
    free = sorted(
        deciding
        | guarding
        | switches.behind(each for stops in switches.stops.values() for each in stops)
    )
    if len(free) > _FEW_SWITCHES:
        free, base = sorted(deciding), base | {n: assumed[n] for n in guarding & assumed.keys()}
    needed = {n for n in assumed if n in switches.values}
    for count in range(len(free) + 1 if len(free) <= _FEW_SWITCHES else 2):
        for changed in combinations(free, count):
            if setting := base | {each: not switches.values[each] for each in changed}:
                is_likely = (
                    needed <= setting.keys() and (setting.keys() - needed) <= deciding - guarding
                )
                yield frozenset(setting.items()), is_likely and name not in names_in(own)


def _writers_that_matter(walk: Walk, step: Step, name: str, own: frozenset[str]) -> list[Writer]:
    """None if one of them has certainly left its value for this reader."""
    found: list[Writer] = []
    for writer in reversed(walk.switches.writers[name]):
        if writer.turn < step.turn and writer.task is not step.task:
            if writer.conditions <= own and not any(each.task.register for each in found):
                return []
            found.append(writer)
            if writer.replaces:
                break
    registers = [each.task for each in found if each.task.register]
    if len(registers) < len(found):
        weaker = (step.context.frame.role_defaults, step.host.inventory)
        return [] if any(name in layer for layer in weaker) else found
    fields = (walk.trace.fields_read.get(task.at, _STATUS) for task in registers)
    return (
        found
        if any(not each <= _STATUS for each in fields) or not found[-1:] or not found[-1].replaces
        else []
    )
