"""The switches that a walk has met, and which of them decide what its tasks define."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from lintrules.project.tasks import Task
from lintrules.secrecy.names import BOOLEAN_WORDS
from lintrules.syntax.jinja import names_in_condition
from lintrules.trace.context import Context
from lintrules.variables.definitions import Definition, Source
from lintrules.variables.hosts import View

# What an operator is meant to override.
_SETTINGS = (Source.DEFAULTS, Source.INVENTORY, Source.PLAY)
_STOPS = ("fail", "assert", "meta")


class Writer(NamedTuple):
    task: Task
    conditions: frozenset[str]
    # How many tasks ran before it.
    turn: int
    # Where it is reached, it leaves nothing of an earlier value.
    replaces: bool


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
        # The conditions under which the run stops.
        self.stops: set[str] = set()
        self._seen: set[Hashable] = set()

    def note(self, task: Task, context: Context, view: View, turn: int) -> None:
        """For each task that is reached, whether or not it runs."""
        keywords = context.keywords
        if keywords.when and keywords not in self._seen:
            self._seen.add(keywords)
            for name in names_in(conditions_of(context)) - self.values.keys():
                if (value := _setting(view[name])) is not None:
                    self.values[name] = value
        if task.module in _STOPS:
            self.stops |= conditions_of(context)
        if task.register:
            writer = Writer(task, conditions_of(context), turn, not context.conditions)
            self.writers[task.register].append(writer)
        for name in task.arguments if task.module == "set_fact" else ():
            self.writers[str(name)].append(Writer(task, conditions_of(context), turn, False))

    def behind(self, conditions: Iterable[str]) -> set[str]:
        """The switches that these read, also through the facts and results that they read."""
        names = [*names_in(conditions)]
        seen = set(names)
        for name in names:
            writers = self.writers.get(name, ())
            fresh = names_in(each for writer in writers for each in writer.conditions) - seen
            seen |= fresh
            names += fresh
        return seen & self.values.keys()


def _setting(definition: Definition | None) -> bool | None:
    if definition is None or definition.source not in _SETTINGS or not definition.final:
        return None
    value = definition.value
    return value if isinstance(value, bool) else BOOLEAN_WORDS.get(str(value).lower())
