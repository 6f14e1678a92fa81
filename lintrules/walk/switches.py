"""The switches that a walk has met, and which of them decide what its tasks define."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from typing import NamedTuple

from lintrules.project.tasks import Task
from lintrules.secrecy.names import BOOLEAN_WORDS
from lintrules.syntax.jinja import names_in_condition
from lintrules.trace.context import Context, Part
from lintrules.variables.definitions import Definition, Source
from lintrules.variables.hosts import View

# What an operator is meant to override.
_SETTINGS = (Source.DEFAULTS, Source.INVENTORY, Source.PLAY)
_SHAPE_THE_RUN = ("add_host", "group_by", "include_vars")
_STOPS = ("fail", "assert", "meta")


class Writer(NamedTuple):
    task: Task
    conditions: frozenset[str]
    # How many tasks ran before it.
    turn: int
    # Where it is reached, it leaves nothing of an earlier value.
    replaces: bool
    part: Part


def conditions_of(context: Context) -> frozenset[str]:
    written = (*context.conditions, *context.keywords.when)
    return frozenset(each for each in written if isinstance(each, str))


def names_in(conditions: Iterable[str]) -> set[str]:
    return {name for condition in conditions for name in names_in_condition(condition)}


class Switches:
    def __init__(self) -> None:
        # A switch is a setting that says yes or no, and that a condition reads.
        self.values: dict[str, bool] = {}
        self.writers: dict[str, list[Writer]] = defaultdict(list)
        # The conditions under which each part stops.
        self.stops: dict[Part, set[str]] = defaultdict(set)
        # The parts that leave hosts, groups or files of variables to later ones.
        self.shaping: set[Part] = set()
        self._seen: set[Hashable] = set()
        self._behind: dict[str, frozenset[str]] = {}

    def note(self, task: Task, context: Context, view: View, turn: int) -> None:
        """For each task that is reached, whether or not it runs."""
        keywords, part = context.keywords, context.part
        if keywords.when and keywords not in self._seen:
            self._seen.add(keywords)
            for name in names_in(conditions_of(context)) - self.values.keys():
                if (value := _setting(view[name])) is not None:
                    self.values[name] = value
        if task.module in _STOPS:
            self.stops[part] |= conditions_of(context)
        elif task.module in _SHAPE_THE_RUN:
            self.shaping.add(part)
        if task.register:
            writer = Writer(task, conditions_of(context), turn, not context.conditions, part)
            self.writers[task.register].append(writer)
        for name in task.arguments if task.module == "set_fact" else ():
            self.writers[str(name)].append(Writer(task, conditions_of(context), turn, False, part))

    def parts_behind(self, names: Collection[str], changed: Collection[str]) -> set[Part]:
        """Those that a reader of these names depends on, when these switches are changed."""
        parts = {
            part for part, stops in self.stops.items() if not self.behind(stops).isdisjoint(changed)
        }
        pending, seen = [*names], set(names)
        for writer in (each for name in pending for each in self.writers.get(name, ())):
            parts.add(writer.part)
            fresh = names_in(writer.conditions) - seen
            seen |= fresh
            pending += fresh
        return parts | self.shaping

    def behind(self, conditions: Iterable[str]) -> frozenset[str]:
        """The switches that these read, also through the facts and results that they read."""
        return frozenset().union(*map(self._behind_name, sorted(names_in(conditions))))

    def _behind_name(self, name: str) -> frozenset[str]:
        if name not in self._behind:
            # A fact's own conditions may read it.
            self._behind[name] = frozenset({name} & self.values.keys())
            conditions = {
                each for writer in self.writers.get(name, ()) for each in writer.conditions
            }
            self._behind[name] |= self.behind(conditions)
        return self._behind[name]


def _setting(definition: Definition | None) -> bool | None:
    if definition is None or definition.source not in _SETTINGS or not definition.final:
        return None
    value = definition.value
    return value if isinstance(value, bool) else BOOLEAN_WORDS.get(str(value).lower())
