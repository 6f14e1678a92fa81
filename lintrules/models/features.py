"""Where a run uses something that only some releases of ansible-core accept."""

import keyword
from collections.abc import Iterator
from typing import NamedTuple

from lintrules.knowledge import releases
from lintrules.knowledge.releases import FEATURES, Feature, Place
from lintrules.project.project import Project
from lintrules.project.tasks import Task
from lintrules.syntax.jinja import names_in_condition
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Mapping, Yaml, as_list, position_of
from lintrules.trace.trace import Trace

_BY_NAME = {(each.place, each.module, each.name): each for each in FEATURES}
_MODULES = frozenset(each.module for each in FEATURES)
_AFTERWARDS = ("changed_when", "failed_when", "until")


class FeatureUse(NamedTuple):
    feature: Feature
    at: Position
    # None for a play or an inventory.
    task: Task | None = None
    # It is refused as its file is read, whatever the task's conditions.
    at_load: bool = True


class _OfTasks(dict[Task, list[FeatureUse]]):
    def __init__(self, project: Project) -> None:
        self.plain: set[Task] = set()

    def among(self, tasks: set[Task]) -> list[FeatureUse]:
        for task in tasks - self.plain - self.keys():
            if uses := list(_of_task(task)):
                self[task] = uses
            else:
                self.plain.add(task)
        return [
            use for task in sorted(tasks & self.keys(), key=lambda t: t.at) for use in self[task]
        ]


def feature_uses(trace: Trace) -> list[FeatureUse]:
    found = trace.project.built(_OfTasks).among(trace.reached)
    for run in trace.plays:
        written = run.play.written
        found += _of_keywords(written, None)
        found += (FeatureUse(f, at) for f, at in _named(Place.PLAY, "", written))
        for definition in filter(
            None, (host.inventory.get("ansible_connection") for host in run.hosts)
        ):
            found += _of_connection(definition.value, definition.at, None)
    return list(dict.fromkeys(found))


def _named(place: Place, module: str, written: Yaml) -> Iterator[tuple[Feature, Position]]:
    for key in written if isinstance(written, dict) else ():
        if feature := _BY_NAME.get((place, module, key)):
            yield feature, position_of(key, Position(""))


def _of_connection(value: Yaml, at: Position, task: Task | None) -> Iterator[FeatureUse]:
    name = str(value).removeprefix("ansible.builtin.")
    if feature := _BY_NAME.get((Place.CONNECTION, "", name)):
        yield FeatureUse(feature, at, task, at_load=False)


def _of_keywords(written: Mapping, task: Task | None) -> Iterator[FeatureUse]:
    if isinstance(written.get("vars"), list):
        yield FeatureUse(releases.LISTED_VARS, written.key_position("vars"), task)
    if isinstance(names := written.get("vars"), Mapping) and "ansible_connection" in names:
        at = names.key_position("ansible_connection")
        yield from _of_connection(names["ansible_connection"], at, task)
    if "connection" in written:
        yield from _of_connection(written["connection"], written.key_position("connection"), task)


def _of_task(task: Task) -> Iterator[FeatureUse]:
    written, module = task.written, task.full_module
    yield from _of_keywords(written, task)
    for feature, at in _named(Place.LOOP_CONTROL, "", written.get("loop_control")):
        yield FeatureUse(feature, at, task)
    for feature, at in _named(
        Place.ARGUMENT, module, task.arguments if module in _MODULES else None
    ):
        yield FeatureUse(feature, at, task, at_load=module.endswith("_role"))
    if isinstance(written.get("register"), dict):
        yield FeatureUse(releases.MAPPED_REGISTER, task.register_at, task)
    for key in filter(written.__contains__, _AFTERWARDS):
        if any("_task" in names_in_condition(str(each)) for each in as_list(written[key])):
            yield FeatureUse(releases.OWN_RESULT, written.key_position(key), task, at_load=False)
    if module == "set_fact":
        for name in filter(keyword.iskeyword, task.arguments):
            at = position_of(name, task.at)
            yield FeatureUse(releases.KEYWORD_AS_FACT, at, task, at_load=False)
    if module == "stat" and task.arguments.get("path", "") is None:
        yield FeatureUse(releases.NULL_PATH, task.module_at, task, at_load=False)
