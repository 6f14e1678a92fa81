"""The plays that stand in for the caller of a lone role, tasks file or handlers file."""

import os
from collections.abc import Iterable

from lintrules.project.playbooks import Play
from lintrules.project.roles import Role
from lintrules.project.tasks import Task, leaves
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Mapping, as_list


def _mapping(path: str, **entries: object) -> Mapping:
    made = Mapping(entries)
    made.at, made.last_line = Position(path), 1
    return made


def are_handlers(path: str, tasks: list[Task]) -> bool:
    folder, name = path.split("/")[-2:]
    return folder == "handlers" or "handler" in name or any("listen" in t.written for t in tasks)


def for_tasks(path: str, role: Role | None, groups: Iterable[str] = ()) -> Play:
    """`groups` are those that the role's other files are run on."""
    if role is None:
        task = _mapping(path, import_tasks=path)
        return Play(_mapping(path, hosts="all", name=os.path.basename(path), tasks=[task]))
    entry = os.path.relpath(os.path.realpath(path), os.path.realpath(f"{role.path}/tasks"))
    task = _mapping(path, import_role=_mapping(path, name=role.path, tasks_from=entry))
    return Play(
        _mapping(
            path, hosts=":&".join(["all", *sorted(groups)]), name=f"role {role.name}", tasks=[task]
        )
    )


def for_handlers(path: str, handlers: list[Task], role: Role | None) -> Play:
    """One task notifies them all, so that they run as handlers do."""
    labels = [
        label
        for task in leaves(handlers)
        for label in (*as_list(task.written.get("name")), *as_list(task.written.get("listen")))
    ]
    if any(task.module == "import_tasks" for task in handlers):
        labels.append("{{ any_imported_handler }}")
    caller = _mapping(path, name="its caller", ping=None, notify=labels)
    play = _mapping(path, hosts="all", name=os.path.basename(path), tasks=[caller])
    play["handlers"] = [_mapping(path, import_tasks=path)]
    files = (role.entry_file(folder) for folder in ("defaults", "vars")) if role else ()
    play["vars_files"] = [file for file in files if file]
    return Play(play)
