"""Follows each variable through the texts that a walk has evaluated, to see what it can decide.

A name that is only copied into a file's content tells no hosts apart, unless its values differ in
form. One that a condition or a filter works on may single out any host.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lintrules.project.tasks import FREE_FORM, Task
from lintrules.syntax import jinja
from lintrules.syntax.jinja_mentions import ANY_NAME, Mentions
from lintrules.syntax.yaml_tree import Yaml
from lintrules.trace.context import Keywords
from lintrules.variables.definitions import Definition
from lintrules.variables.host_values import ADDRESSES, Bearing
from lintrules.walk.include_names import INCLUDE_MODULES
from lintrules.walk.readings import Readings
from lintrules.walk.state import RunState

_CONDITIONS = ("when", "failed_when", "changed_when", "until", "break_when", "that", "var")
_CONTENT = ("content", "line", "block", "msg", "fail_msg", "success_msg", "body")
_NAME_A_FILE = ("src", "file", "dir")
_LOADERS = ("include_vars", "add_host", "group_by")
_STEERING = frozenset({*INCLUDE_MODULES, *_LOADERS, "meta", "script", "setup"})
_SPELLED_KEYWORDS = ("environment", "become_user", "remote_user", "module_defaults", "server")
# The rules read what these say, and not only whether it parses.
_OF_A_PROGRAM = ("[Service]", "#!")


class _Text(NamedTuple):
    mentions: Mentions
    # What a name that it copies has a bearing on.
    bearing: Bearing
    # The variables that get its value, or a value that follows from it.
    defines: tuple[str, ...] = ()
    task: Task | None = None

    @property
    def names(self) -> set[str]:
        return self.mentions.copied | self.mentions.tested

    @property
    def tested(self) -> set[str]:
        return self.names if self.bearing is Bearing.TESTED else self.mentions.tested


def mentions_in(written: Yaml, are_conditions: bool = False) -> Mentions:
    found, pending, seen = Mentions(), [written], set()
    for each in pending:
        if isinstance(each, (list, dict)) and id(each) not in seen:
            seen.add(id(each))
            pending += [*each, *each.values()] if isinstance(each, dict) else each
        elif isinstance(each, str) and jinja.is_template(each):
            _add(found, jinja.parse_scalar(each))
        elif isinstance(each, str) and are_conditions:
            tree = jinja.parse_condition(each)
            _add(found, tree if isinstance(tree, jinja.Broken) else [tree])
    return found


def _add(found: Mentions, tree: jinja.Tree) -> None:
    if not isinstance(tree, jinja.Broken):
        found.add(tree, is_copied=True)


class NameFlow:
    def __init__(self, walk: RunState, readings: Readings) -> None:
        self._templates = defaultdict(list)
        for path, text, tree in walk.evaluator.parsed_templates():
            self._templates[path].append((text, tree))
        self._on_shared_machines = {
            step.task for step in walk.trace.steps if step.outcome.effects and step.machine.shared
        }
        self._texts = [*_of_definitions(walk.fleet.met), *self._of_readings(readings)]
        self._mentioning: dict[str, list[_Text]] = defaultdict(list)
        for each in self._texts:
            for name in each.names:
                self._mentioning[name].append(each)
        self.groups = {group for each in self._texts for group in each.mentions.groups}

    def bearing_of(self, name: str) -> Bearing:
        names = self.following_from([name])
        texts = ((each, text) for each in names for text in self._mentioning.get(each, ()))
        is_tested = ANY_NAME in self._mentioning or any(n in text.tested for n, text in texts)
        # Two hosts may come to one address.
        if is_tested or not (names - {name}).isdisjoint(ADDRESSES):
            return Bearing.TESTED
        return self.bearing_as_a_copy(name)

    def bearing_as_a_copy(self, name: str) -> Bearing:
        """Apart from where it is tested."""
        names = self.following_from([name])
        texts = (text for each in names for text in self._mentioning.get(each, ()))
        is_spelled = any(t.bearing is Bearing.SPELLED and names & t.mentions.copied for t in texts)
        return Bearing.SPELLED if is_spelled or any(map(_is_a_setting, names)) else Bearing.SHOWN

    def following_from(self, names: Iterable[str]) -> set[str]:
        """With the variables that are made from these."""
        pending = list(found := set(names))
        for name in pending:
            made = {each for text in self._mentioning.get(name, ()) for each in text.defines}
            pending += made - found
            found |= made
        return found

    def deciding_by(self, names: dict[str, Bearing]) -> tuple[set[Task], set[str]]:
        """The tasks that do this much with one of these, and the variables that follow from it."""
        carriers = self.following_from(names) | {ANY_NAME}
        spelled = self.following_from(name for name in names if names[name] is Bearing.SPELLED)
        testing = [
            each
            for each in self._texts
            if carriers & each.tested or (each.bearing is Bearing.SPELLED and spelled & each.names)
        ]
        decided = self.following_from(name for each in testing for name in each.defines)
        return {each.task for each in testing if each.task}, decided

    def _of_readings(self, readings: Readings) -> Iterator[_Text]:
        files: dict[tuple[Task, Keywords], set[str]] = defaultdict(set)
        for task, context, plans in readings.planned:
            outcomes = (each for plan in set(plans.values()) for each in plan.outcomes)
            files[task, context.keywords].update(path for each in outcomes for path in each.files)
        for (task, keywords), paths in files.items():
            yield from self._of_task(task, keywords, paths)
        for conditions in {id(each[0]): each for each, _, _ in readings.tested}.values():
            yield _Text(mentions_in(conditions, are_conditions=True), Bearing.TESTED)
        for play in {context.play.play for _, context, _ in readings.planned}:
            yield _Text(mentions_in(play.written.get("vars_files")), Bearing.TESTED, (ANY_NAME,))

    def _of_task(self, task: Task, keywords: Keywords, paths: set[str]) -> Iterator[_Text]:
        results = (task.register,) if task.register else ()
        made = (*results, *_made_by(task))
        shown = Bearing.SPELLED if task in self._on_shared_machines else Bearing.SHOWN
        skipped = ("name", "vars", "args", "action", "local_action", task.module_key)
        own = {key: value for key, value in task.written.items() if key not in skipped}
        for key, value in (*own.items(), *keywords.values.items(), ("when", [*keywords.when])):
            bearing = Bearing.SPELLED if key in _SPELLED_KEYWORDS else Bearing.TESTED
            yield _Text(mentions_in(value, key in _CONDITIONS), bearing, made, task)
        stops = task.loop_control.get("break_when")
        yield _Text(mentions_in(stops, are_conditions=True), Bearing.TESTED, made, task)
        for key, value in task.arguments.items():
            found = mentions_in(
                {key: value} if key not in _CONDITIONS else value, key in _CONDITIONS
            )
            if task.module == "set_fact" and key != FREE_FORM and not jinja.is_template(str(key)):
                yield _Text(found, Bearing.SHOWN, (str(key),), task)
            elif (
                task.module in _STEERING
                or task.module == "set_fact"
                or key in ("that", *_NAME_A_FILE)
            ):
                yield _Text(found, Bearing.TESTED, made, task)
            else:
                is_shown = key in (*_CONTENT, "var") and not is_a_program(str(value))
                yield _Text(found, shown if is_shown else Bearing.SPELLED, (), task)
        for text, tree in (each for path in paths for each in self._templates.get(path, ())):
            _add(found := Mentions(), tree)
            if task.module != "template":
                yield _Text(found, Bearing.TESTED, made, task)
            else:
                yield _Text(found, Bearing.SPELLED if is_a_program(text) else shown, (), task)


def _made_by(task: Task) -> Iterator[str]:
    if task.module in _LOADERS:
        yield ANY_NAME
    elif task.module in INCLUDE_MODULES:
        yield from (task.loop_variable, *map(str, task.arguments))
    elif task.module == "set_fact":
        yield from (ANY_NAME if jinja.is_template(str(key)) else str(key) for key in task.arguments)


def _of_definitions(met: set[Definition]) -> Iterator[_Text]:
    pending = [(each.name, each) for each in met]
    for name, each in pending:
        if each.arms or each.merges or each.entries:
            arms = (arm for _, arm in each.arms)
            inner = (*arms, *(each.merges or ()), *(each.entries or {}).values())
            pending += ((name, part) for part in inner)
        elif not each.final:
            yield _Text(mentions_in(each.value), Bearing.SHOWN, (name,))


def is_a_program(text: str) -> bool:
    return any(mark in text for mark in _OF_A_PROGRAM)


def _is_a_setting(name: str) -> bool:
    """The walk and the rules read these by themselves."""
    return name.startswith("ansible_") or "port" in name
