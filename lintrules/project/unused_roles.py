"""The roles and task files that a project's playbooks have left behind."""

import os
import re
from collections.abc import Iterator

from lintrules.lazy_regex import regex
from lintrules.project import discovery
from lintrules.project.project import Project
from lintrules.project.roles import RoleEntry
from lintrules.project.tasks import Task, leaves, parse_tasks
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import as_list, has_yaml_suffix

# A project whose playbooks use fewer of its roles is a library of them.
_SHARE_IN_USE = 1 / 2
_FEWEST_IN_USE = 3
_MAY_NAME_IT = (".yml", ".yaml", ".md", ".rst")
_FROM_A_LOOP = regex(r"\{\{ *item\.\w+ *\}\}")
_VALUE = regex(r"""(?m): +["']?([\w.-]+)["']? *(?:[,}#]|$)""")
_WORKS_OUT_A_FILE = regex(r"(?:include\w*|import_tasks|tasks_from):\s+(?:file: )?.*\{\{")


def unused_roles(project: Project) -> list[str]:
    """None in a collection, nor where the name of a role is worked out."""
    disk, root = project.disk, project.root
    if disk.is_file(f"{root}/galaxy.yml") and not project.config.get("inventory"):
        return []
    roles = [path for path in discovery.find_roles(disk, root) if path != root]
    playbooks = discovery.find_playbooks(disk, root)
    inside = tuple(f"{path}/" for path in roles)
    loose = [
        path
        for path in discovery.files_that_may_hold_tasks(disk, root)
        if not path.startswith(inside)
    ]
    named = [name for path in playbooks for name in _named_by_plays(project, path)]
    named += _named_in_files(project, [path for path in loose if path not in playbooks])
    unused, seen = set(roles), set()
    while named:
        if (name := named.pop()) in seen:
            continue
        seen.add(name)
        if _FROM_A_LOOP.fullmatch(name):
            named += _spelled_as_values(project, roles)
        elif "{" in name.rpartition("/")[2]:
            return []
        last = name.rstrip("/").rpartition("/")[2]
        for path in [
            each for each in unused if os.path.basename(each) in (last, last.rpartition(".")[2])
        ]:
            unused.remove(path)
            named += [str(entry.name) for entry in project.role_at(path).dependencies]
            named += _named_in_files(project, list(disk.files_below(f"{path}/tasks")))
    in_use = len(roles) - len(unused)
    return sorted(unused) if in_use >= max(_FEWEST_IN_USE, _SHARE_IN_USE * len(roles)) else []


def _spelled_as_values(project: Project, roles: list[str]) -> list[str]:
    texts = (project.disk.peek(path) for path in project.files if has_yaml_suffix(path))
    values = {value for text in texts for value in _VALUE.findall(text)}
    return [name for name in map(os.path.basename, roles) if name in values]


def is_left_behind(project: Project, path: str) -> bool:
    """Whether it is a task file beside a role's `main`, whose name no other file spells."""
    disk, stem = project.disk, os.path.splitext(os.path.basename(path))[0]
    role = path.rpartition("/tasks/")[0]
    # A role that is published on its own may be entered by any of its files.
    main = project.role_at(role).entry_file("tasks") if role not in ("", project.root) else None
    if not main or os.path.basename(path) == os.path.basename(main):
        return False
    own = "\n".join(map(disk.peek, disk.files_below(f"{role}/tasks")))
    others = (
        disk.peek(each) for each in project.files if each != path and each.endswith(_MAY_NAME_IT)
    )
    named = re.compile(
        rf"(?m)^[^#\n]*(?:tasks_from\W+{re.escape(stem)}\b|\b{re.escape(stem)}\.ya?ml)"
    )
    return not (
        _WORKS_OUT_A_FILE.search(own) or any(stem in text and named.search(text) for text in others)
    )


def _named_by_plays(project: Project, playbook: str) -> Iterator[str]:
    for play in project.plays(playbook):
        for entry in as_list(play.written.get("roles")):
            yield str(RoleEntry(entry, Position(playbook)).name)
        for tasks in play.sections.values():
            yield from _named_by_tasks(tasks)


def _named_in_files(project: Project, paths: list[str]) -> Iterator[str]:
    disk = project.disk
    for path in filter(has_yaml_suffix, paths):
        if "_role" in disk.peek(path) and isinstance(tree := disk.parsed(path), list):
            yield from _named_by_tasks(parse_tasks(tree))


def _named_by_tasks(tasks: list[Task]) -> Iterator[str]:
    for task in leaves(tasks):
        if task.module in ("include_role", "import_role"):
            yield str(task.arguments.get("name") or task.arguments.get("role"))
