"""The ways of writing that only some releases accept, and that no table of names shows."""

import keyword
from collections.abc import Iterator

from lintrules.knowledge import releases
from lintrules.knowledge.releases import CONNECTIONS, Feature, Release
from lintrules.models.refusals.refusal import About, Refusal, removal, too_new
from lintrules.project.tasks import Task
from lintrules.syntax.jinja import names_in_condition
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Mapping, Yaml, as_list, position_of

_AFTERWARDS = ("changed_when", "failed_when", "until")


def _use(feature: Feature, at: Position, release: Release, at_load: bool) -> Iterator[Refusal]:
    name = feature.name
    if feature.until:
        gone = removal(at, name, name, Release(2, feature.until), feature.instead)
        yield gone._replace(at_load=at_load)
    elif release < (first := Release(2, feature.since)):
        early = too_new(About.KEYWORD, at, name, name, first)
        yield early._replace(at_load=at_load, help=feature.instead or early.help)


def of_connection(value: Yaml, at: Position, release: Release) -> Iterator[Refusal]:
    if feature := CONNECTIONS.get(str(value).removeprefix("ansible.builtin.")):
        yield from _use(feature, at, release, at_load=False)


def of_keywords(written: Mapping, release: Release) -> Iterator[Refusal]:
    if isinstance(written.get("vars"), list):
        yield from _use(releases.LISTED_VARS, written.key_position("vars"), release, at_load=True)
    for holder, key in ((written.get("vars"), "ansible_connection"), (written, "connection")):
        if isinstance(holder, Mapping) and key in holder:
            yield from of_connection(holder[key], holder.key_position(key), release)


def of_task(task: Task, release: Release) -> Iterator[Refusal]:
    written, module = task.written, task.full_module
    yield from of_keywords(written, release)
    if isinstance(written.get("register"), dict):
        yield from _use(releases.MAPPED_REGISTER, task.register_at, release, at_load=True)
    for key in filter(written.__contains__, _AFTERWARDS):
        conditions = (str(each) for each in as_list(written[key]) if "_task" in str(each))
        if any("_task" in names_in_condition(each) for each in conditions):
            yield from _use(releases.OWN_RESULT, written.key_position(key), release, at_load=False)
    if module == "set_fact":
        for name in filter(keyword.iskeyword, task.arguments):
            at = position_of(name, task.at)
            yield from _use(releases.KEYWORD_AS_FACT, at, release, at_load=False)
    if module == "stat" and task.arguments.get("path", "") is None:
        yield from _use(releases.NULL_PATH, task.module_at, release, at_load=False)
