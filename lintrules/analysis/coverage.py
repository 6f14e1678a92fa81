"""What the walks of a check have covered, and what they have left out."""

import os
from collections.abc import Container, Iterable, Iterator

from lintrules.analysis.projects import Projects
from lintrules.analysis.selection import Selection
from lintrules.findings.finding import Related, TaskSpan
from lintrules.project.discovery import playbooks_for_tests
from lintrules.project.documents import Documents
from lintrules.project.path_patterns import is_under
from lintrules.project.tasks import Task, leaves
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import has_yaml_suffix, position_of


def written_tasks(documents: Documents, files: Iterable[str], roles: Iterable[str]) -> list[Task]:
    """The tasks of these files, and of every task file of these roles."""
    disk, paths = documents.disk, set(files)
    for folder in (f"{role}/{kind}" for role in roles for kind in ("tasks", "handlers")):
        for path in disk.files_below(folder):
            if has_yaml_suffix(path) and isinstance(disk.parsed(path), list):
                documents.tasks(path)
                paths.add(path)
    tasks: list[Task] = []
    for path in sorted(paths):
        tasks += leaves(documents.task_files.get(path) or [])
        for play in documents.playbooks.get(path, ()):
            tasks += [task for section in play.sections.values() for task in leaves(section)]
    return tasks


def span_of(task: Task, roles: Container[str]) -> TaskSpan:
    path = task.at.path
    role = path.rpartition("/tasks/")[0] or path.rpartition("/handlers/")[0]
    name = os.path.basename(role) if role in roles else None
    return TaskSpan(task.at, task.last_line, task.name, name)


def passed_over(projects: Projects, selection: Selection, read: set[str]) -> Iterator[Related]:
    """The playbooks and inventories that a check of these paths would be taken to cover."""
    yield from _playbooks_left(selection, read)
    yield from _absent_inventories(projects)
    # With `-i`, the user has said which one is meant.
    if selection.folders and not projects.inventories:
        yield from _inventories_left(projects, selection, read)


def _playbooks_left(selection: Selection, read: set[str]) -> Iterator[Related]:
    for path in selection.unlisted:
        if path not in read:
            yield Related(Position(path), "no run in the settings lists this playbook")
    found = (p for each in selection.folders for p in playbooks_for_tests(selection.disk, each))
    if left := [path for path in found if not (path in read or is_under(path, selection.excluded))]:
        more = f", like {len(left) - 1} more," if left[1:] else ""
        reason = f"this playbook{more} lies among tests or docs, and is checked only when named"
        yield Related(Position(left[0]), reason)


def _absent_inventories(projects: Projects) -> Iterator[Related]:
    for session, pairing in projects.pairings.items():
        config = session.project.config
        for path in pairing.absent:
            name = os.path.relpath(path) if session.project.holds(path) else path
            at = position_of(config.get("inventory"), Position(config.path or path))
            yield Related(at, f"the inventory {name} is not in the project")


def _inventories_left(
    projects: Projects, selection: Selection, read: set[str]
) -> Iterator[Related]:
    for session in projects.sessions.values():
        for path in (found.path for found in projects.pairing(session).recognised):
            if selection.is_in_a_folder(path) and path not in read and not selection.excludes(path):
                yield Related(Position(path), "no checked playbook is run with this inventory")
