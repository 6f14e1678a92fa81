"""Where a YAML tree defines and declares names, and which of its strings are expressions.

A file is judged by its own shape, not by who includes it. No Jinja is parsed here. Nothing
recurses, since aliases can nest deeper than the parser lets text do.
"""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from lintrules.knowledge.keywords import ROLE_KEYWORDS
from lintrules.project.playbooks import PLAY_SECTIONS
from lintrules.project.tasks import FREE_FORM, SECTIONS, Task
from lintrules.syntax.jinja import is_template
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Mapping, Text, Yaml, as_list

_CONDITIONS = ("when", "changed_when", "failed_when", "until")
_LISTS = (*PLAY_SECTIONS, *SECTIONS)
_NO_VARIABLES = {
    "set_fact": {FREE_FORM, "cacheable"},
    "add_host": {FREE_FORM, "name", "host", "hostname", "groups", "group", "groupname"},
}
_NO_PARAMETERS = ROLE_KEYWORDS | {"src", "version", "scm"}
_MODULES = (*_NO_VARIABLES, "assert", "debug", "fail", "meta", "action", "include_vars")
_GROUP_KEYS = {"hosts", "children", "vars"}


class Purpose(Enum):
    PLAIN = auto()
    ASSERTS = auto()
    # The run ends when it holds.
    STOPS = auto()
    SETS_FACT = auto()


class Site(NamedTuple):
    """A string with Jinja in it. A bare one is an expression without braces."""

    text: Text
    is_bare: bool = False
    purpose: Purpose = Purpose.PLAIN
    fact: str = ""


def _mapping(node: Yaml) -> dict[Yaml, Yaml]:
    return node if isinstance(node, dict) else {}


def _task(entry: Yaml) -> Task | None:
    """Only for the modules that matter here; a task is slow to make."""
    if isinstance(entry, Mapping) and not isinstance(entry.get("name"), (list, dict)):
        wanted = any(isinstance(key, str) and key.endswith(_MODULES) for key in entry)
        if wanted and entry.keys().isdisjoint(SECTIONS):
            return Task(entry)
    return None


def _stops(task: Task | None) -> bool:
    if task and task.module == "meta":
        action = task.arguments.get(FREE_FORM)
        return isinstance(action, str) and action.startswith("end_")
    return task is not None and task.module == "fail"


def _only_stops(block: Yaml) -> bool:
    tasks = [_task(entry) for entry in as_list(block)]
    return any(map(_stops, tasks)) and all(
        task and (_stops(task) or task.module == "debug") for task in tasks
    )


def is_inventory(tree: Yaml) -> bool:
    groups = [group for group in _mapping(tree).values() if group is not None]
    return bool(groups) and all(
        isinstance(group, dict) and group.keys() <= _GROUP_KEYS for group in groups
    )


def templated_strings(tree: Yaml) -> Iterator[Text]:
    stack, seen = [tree], set()
    while stack:
        node = stack.pop()
        if id(node) in seen:
            continue
        seen.add(id(node))
        # Its subclasses, unsafe and encrypted text, are never templated.
        if type(node) is Text:
            if is_template(node):
                yield node
        elif isinstance(node, dict):
            stack += node
            stack += node.values()
        elif isinstance(node, list):
            stack += node


class Outline:
    def __init__(self) -> None:
        self.defined: dict[str, list[Position]] = {}
        self.declared: dict[str, list[Position]] = {}
        # Conditions and the values of facts. `templated_strings` finds the rest.
        self.sites: list[Site] = []

    def add_variables(self, variables: Yaml) -> None:
        for mapping in as_list(variables):
            _record(self.defined, _mapping(mapping))

    def add_inventory(self, tree: Yaml) -> None:
        groups = list(_mapping(tree).values())
        while groups:
            group = _mapping(groups.pop())
            self.add_variables([group.get("vars"), *_mapping(group.get("hosts")).values()])
            groups += _mapping(group.get("children")).values()

    def add_metadata(self, tree: Yaml) -> None:
        for entry_point in _mapping(_mapping(tree).get("argument_specs")).values():
            _record(self.declared, _mapping(_mapping(entry_point).get("options")))
        self._add_roles(_mapping(tree).get("dependencies"))

    def add_entries(self, tree: Yaml) -> None:
        """Plays, blocks and tasks, at any depth."""
        stack, seen = [tree], set()
        while stack:
            entry = stack.pop()
            if id(entry) in seen:
                continue
            seen.add(id(entry))
            if isinstance(entry, list):
                stack += entry
            elif isinstance(entry, dict):
                stack += (entry[key] for key in _LISTS if key in entry)
                self._add_entry(entry)

    def _add_entry(self, entry: dict[Yaml, Yaml]) -> None:
        if "hosts" in entry:
            self._add_roles(entry.get("roles"))
            prompts = as_list(entry.get("vars_prompt"))
            _record(self.declared, (_mapping(prompt).get("name") for prompt in prompts))
        self.add_variables(entry.get("vars"))
        control = _mapping(entry.get("loop_control"))
        named = (entry.get("register"), control.get("loop_var"), control.get("index_var"))
        _record(self.defined, named)
        if task := _task(entry):
            self._add_arguments(task)
        stops = _stops(task) or ("block" in entry and _only_stops(entry["block"]))
        for key in _CONDITIONS:
            if key in entry:
                purpose = Purpose.STOPS if stops and key == "when" else Purpose.PLAIN
                self._add_conditions(entry[key], purpose)

    def _add_arguments(self, task: Task) -> None:
        if task.module in _NO_VARIABLES:
            names = [key for key in task.arguments if key not in _NO_VARIABLES[task.module]]
            _record(self.defined, names)
            for name in names if task.module == "set_fact" else ():
                values = templated_strings(task.arguments[name])
                self.sites += (Site(value, False, Purpose.SETS_FACT, name) for value in values)
        elif task.module == "include_vars":
            _record(self.defined, [task.arguments.get("name")])
        elif task.module == "assert":
            self._add_conditions(task.arguments.get("that"), Purpose.ASSERTS)
        elif task.module == "debug":
            self._add_conditions(task.arguments.get("var"), Purpose.PLAIN)

    def _add_roles(self, entries: Yaml) -> None:
        for entry in map(_mapping, as_list(entries)):
            _record(self.defined, (key for key in entry if key not in _NO_PARAMETERS))
            self.add_variables(entry.get("vars"))
            self._add_conditions(entry.get("when"), Purpose.PLAIN)

    def _add_conditions(self, conditions: Yaml, purpose: Purpose) -> None:
        for text in as_list(conditions):
            if type(text) is Text:
                self.sites.append(Site(text, not is_template(text), purpose))


def _record(places: dict[str, list[Position]], names: Iterable[Yaml]) -> None:
    for name in names:
        if isinstance(name, Text):
            places.setdefault(name, []).append(name.at)
