"""Playbooks and task files. Each is parsed once, and checked for the shape that Ansible demands."""

from collections.abc import Iterator

from lintrules.project.disk import Disk
from lintrules.project.playbooks import PLAY_SECTIONS, Play
from lintrules.project.tasks import SECTIONS, Task, parse_tasks
from lintrules.syntax.position import Malformed, Position, Unreadable
from lintrules.syntax.yaml_tree import Mapping, Yaml, as_list, position_of

_ONLY_TEXT = "each key needs a colon and a plain space"


class Documents:
    def __init__(self, disk: Disk) -> None:
        self.disk = disk
        self.task_files: dict[str, list[Task] | None] = {}
        self.playbooks: dict[str, list[Play]] = {}

    def tasks(self, path: str) -> list[Task] | None:
        if path not in self.task_files:
            tree = self.disk.load(path, list, "a list of tasks, each after a dash")
            self.task_files[path] = None if tree is None else parse_tasks(tree)
            self._report(_faults_of_tasks(tree or [], Position(path)))
        return self.task_files[path]

    def plays(self, path: str) -> list[Play]:
        if path not in self.playbooks:
            tree = self.disk.load(path, list, "a list of plays, each after a dash")
            if tree == []:
                self.disk.report(Unreadable(Position(path), "a playbook needs a play"))
            self.playbooks[path] = [Play(each) for each in tree or () if isinstance(each, Mapping)]
            self._report(_faults_of_entries(tree or [], Position(path), "play"))
            for play in self.playbooks[path]:
                self._report(_faults_of_play(play))
        return self.playbooks[path]

    def _report(self, faults: Iterator[Malformed]) -> None:
        for fault in faults:
            self.disk.report(fault)


def _faults_of_entries(entries: list[Yaml], near: Position, noun: str) -> Iterator[Malformed]:
    for entry in entries:
        if isinstance(entry, str):
            yield Malformed(position_of(entry, near), f"a {noun} is only text; {_ONLY_TEXT}")
        elif isinstance(entry, Mapping):
            near = entry.at
        else:
            yield Malformed(near, f"the next {noun} is not a mapping; look for a stray dash")


def _faults_of_play(play: Play) -> Iterator[Malformed]:
    written, place = play.written, play.written.key_position
    hosts = written.get("hosts")
    if play.imports is not None:
        return
    if "hosts" not in written:
        yield Malformed(play.at, "a play needs `hosts`")
    elif not hosts:
        yield Malformed(place("hosts"), "`hosts` cannot be empty")
    elif not all(isinstance(each, str) for each in as_list(hosts)):
        yield Malformed(place("hosts"), "`hosts` takes text, or a list of texts")
    for key in (*PLAY_SECTIONS, "roles"):
        if not isinstance(entries := written.get(key), list | None):
            yield Malformed(place(key), f"`{key}` takes a list, each entry after a dash")
        elif key != "roles":
            yield from _faults_of_tasks(entries or [], place(key))


def _faults_of_tasks(entries: list[Yaml], near: Position) -> Iterator[Malformed]:
    # Outside a block, Ansible passes over an empty entry.
    yield from _faults_of_entries([each for each in entries if each is not None], near, "task")
    for entry in entries:
        for key in entry.keys() & SECTIONS if isinstance(entry, Mapping) else ():
            at = entry.key_position(key)
            if "block" not in entry:
                yield Malformed(at, f"`{key}` needs a `block` beside it")
            elif not isinstance(entry[key], list) or None in entry[key]:
                yield Malformed(at, f"`{key}` takes a list of tasks, each after a dash")
            else:
                yield from _faults_of_tasks(entry[key], at)
