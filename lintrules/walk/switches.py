"""The switches that a walk has met, and which of them decide what its tasks define."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

from jinja2 import nodes

from lintrules.project.tasks import Task
from lintrules.secrecy.names import BOOLEAN_WORDS
from lintrules.syntax.jinja import Broken, is_template, names_in_condition, parse_condition
from lintrules.syntax.yaml_tree import Yaml, as_list
from lintrules.trace.context import Context, Keywords, Part
from lintrules.values.terms import Value
from lintrules.variables.definitions import Definition, Source
from lintrules.variables.hosts import View

# What an operator is meant to override.
SETTINGS = (Source.DEFAULTS, Source.INVENTORY, Source.PLAY)
_SHAPE_THE_RUN = ("add_host", "group_by", "include_vars")
_STOPS = ("fail", "assert", "meta")


class Writer(NamedTuple):
    """A task that sets a fact or registers a result, as the walk has reached it."""

    task: Task
    context: Context
    # How many tasks ran before it.
    turn: int

    @property
    def conditions(self) -> frozenset[str]:
        return conditions_of(self.context)

    @property
    def replaces(self) -> bool:
        """It leaves nothing of an earlier value, whether or not its conditions hold."""
        return bool(self.task.register) and not self.context.conditions


def conditions_of(context: Context) -> frozenset[str]:
    return context.conditions | context.keywords.conditions


def _texts(written: Iterable[Yaml]) -> frozenset[str]:
    return frozenset([each for each in written if isinstance(each, str)])


def names_in(conditions: Iterable[str]) -> set[str]:
    return set().union(*map(names_in_condition, conditions))


class Switches:
    def __init__(self) -> None:
        # For each setting that a condition reads: its opposite, or the words it is compared with.
        self.others: dict[str, set[str | bool]] = {}
        self.writers: dict[str, list[Writer]] = defaultdict(list)
        # The conditions under which each part of the run stops.
        self.stops: dict[Part, set[str]] = defaultdict(set)
        # The parts that leave hosts, groups or files of variables to later ones.
        self.shaping: set[Part] = set()
        # By the name of a variable that is worked out from others.
        self._expressions: dict[str, str] = {}
        self._seen: set[Keywords | str] = set()
        # Worked out once the walk is over.
        self._deciders: dict[str, set[str]] = {}
        self._behind: dict[str | frozenset[str], frozenset[str]] = {}

    def note(self, task: Task, context: Context, view: View, turn: int) -> None:
        """For each task that is reached, whether or not it runs."""
        if context.keywords not in self._seen:
            self._seen.add(context.keywords)
            self.note_conditions(context.keywords.conditions, view)
        if task.register:
            self.writers[task.register].append(Writer(task, context, turn))
        if task.module == "set_fact":
            for name in task.arguments:
                self.writers[str(name)].append(Writer(task, context, turn))
        elif task.module in _STOPS:
            asserted = _texts(as_list(task.arguments.get("that")))
            self.note_conditions(asserted, view)
            self.stops[context.part] |= conditions_of(context) | asserted
        elif task.module in _SHAPE_THE_RUN:
            self.shaping.add(context.part)

    def note_conditions(self, conditions: frozenset[str], view: View) -> None:
        for condition in sorted(conditions - self._seen):
            self._seen.add(condition)
            for name in names_in_condition(condition):
                definition = view[name]
                if definition and definition.final and definition.source in SETTINGS:
                    if others := _other_settings(name, definition.value, condition):
                        self.others.setdefault(name, set()).update(others)
                elif definition and _is_one_expression(definition):
                    self._expressions[name] = definition.value
                    self.note_conditions(frozenset({definition.value}), view)

    def decides(self, name: str) -> bool:
        """Whether it is a switch, or is worked out from other variables or by a task."""
        return name in self.others or name in self._expressions or name in self.writers

    def behind(self, conditions: Iterable[str]) -> frozenset[str]:
        """The switches that these read, also through other variables, facts and results."""
        if (key := frozenset(conditions)) not in self._behind:
            self._behind[key] = frozenset().union(*map(self.behind_name, names_in(key)))
        return self._behind[key]

    def behind_name(self, name: str) -> frozenset[str]:
        if name not in self._behind:
            self._behind[name] = frozenset(self._leading_to([name]) & self.others.keys())
        return self._behind[name]

    def _leading_to(self, names: Collection[str]) -> set[str]:
        """These and all that decide them. Facts may decide each other in a circle."""
        pending, seen = [*names], set(names)
        for name in pending:
            if name not in self._deciders:
                self._deciders[name] = names_in(self._deciding(name))
            fresh = self._deciders[name] - seen
            seen |= fresh
            pending += fresh
        return seen

    def _deciding(self, name: str) -> set[str]:
        conditions = {each for writer in self.writers.get(name, ()) for each in writer.conditions}
        return conditions | {self._expressions[name]} if name in self._expressions else conditions

    def parts_behind(self, names: Collection[str], changed: Collection[str]) -> set[Part]:
        """Those that a reader of these names depends on, when these switches are changed."""
        parts = {
            part for part, stops in self.stops.items() if not self.behind(stops).isdisjoint(changed)
        }
        for name in self._leading_to(names):
            parts.update(writer.context.part for writer in self.writers.get(name, ()))
        return parts | self.shaping


def _is_one_expression(definition: Definition) -> bool:
    value = definition.value
    is_written = not (definition.final or definition.arms or definition.is_secret)
    return (
        is_written and isinstance(value, str) and value.startswith("{{") and value.count("{{") == 1
    )


def _other_settings(name: str, value: Value, condition: str) -> set[str | bool]:
    says = value if isinstance(value, bool) else BOOLEAN_WORDS.get(str(value).lower())
    # Text that is compared with such a word has no other value that works.
    if says is not None and not (isinstance(value, str) and name in words_compared(condition)):
        return {not says}
    words = words_compared(condition).get(name, ()) if isinstance(value, str) else ()
    return {word for word in words if word and word != value and not is_template(word)}


@cache
def words_compared(condition: str) -> dict[str, list[str]]:
    """By variable: the words that the condition tests it for."""
    tree, found = parse_condition(condition), defaultdict(list)
    for node in () if isinstance(tree, Broken) else (tree, *tree.find_all(nodes.Compare)):
        if isinstance(node, nodes.Compare) and isinstance(node.expr, nodes.Name):
            operator, other = node.ops[0].op, node.ops[0].expr
            is_listed = operator in ("in", "notin") and isinstance(other, (nodes.List, nodes.Tuple))
            for each in (
                other.iter_child_nodes() if is_listed else [other] * (operator in ("eq", "ne"))
            ):
                if isinstance(each, nodes.Const) and isinstance(each.value, str):
                    found[node.expr.name].append(each.value)
    return found
