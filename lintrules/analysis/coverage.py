"""Counts the tasks that were written and those that a walk reached."""

from lintrules.project.tasks import Task, leaves
from lintrules.run.session import Session


def written_tasks(session: Session, files: set[str], roles: set[str]) -> list[Task]:
    """The tasks of these files, and of every task file of these roles."""
    project, disk = session.project, session.project.disk
    paths = set(files)
    for role in roles:
        for folder in ("tasks", "handlers"):
            for path in disk.files_below(f"{role}/{folder}"):
                if path.endswith((".yml", ".yaml")) and isinstance(disk.parsed(path), list):
                    project.tasks(path)
                    paths.add(path)
    tasks: list[Task] = []
    for path in sorted(paths):
        tasks += leaves(project.task_files.get(path) or [])
        for play in project.playbooks.get(path, ()):
            tasks += [task for section in play.sections.values() for task in leaves(section)]
    return tasks
