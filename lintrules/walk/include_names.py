"""Which tasks include others, and where the files that they name are looked for."""

import os
from collections.abc import Sequence

from lintrules.project.project import Project
from lintrules.project.search import include_candidates
from lintrules.project.tasks import FREE_FORM, Task
from lintrules.syntax.jinja import is_template
from lintrules.trace.context import Context
from lintrules.values.terms import Value, to_text

INCLUDE_MODULES = frozenset(
    {"include", "include_tasks", "import_tasks", "include_role", "import_role"}
)


def is_static(task: Task) -> bool:
    """An import whose name is templated is followed as an include, which can try several."""
    if task.module in ("include", "import_tasks"):
        return not task.loop and not is_template(to_text(file_name(task.arguments)))
    return task.module == "import_role"


def file_name(arguments: dict[str, Value]) -> Value:
    name = arguments.get("file") or arguments.get(FREE_FORM)
    return name.strip() if type(name) is str else name


def candidates_for(project: Project, name: str, task: Task, context: Context) -> Sequence[str]:
    files, role = (task.at.path, *context.files[::-1]), context.role.path if context.role else None
    around = _folders_around(project, context)
    return include_candidates(name, files, role, around, task.module == "include_tasks")


def _folders_around(project: Project, context: Context) -> tuple[str, ...]:
    """The root stands for the working folder, which Ansible tries for all but a play's own."""
    folder, root = context.play.folder, project.root
    if context.role:
        # A role that this folder cannot reach is meant for a playbook at the root.
        is_off_the_path = context.role.path.startswith(f"{root}/roles/") and not project.config.get(
            "roles_path"
        )
        return f"{root}/tasks", f"{folder}/tasks", folder, *([root] * is_off_the_path)
    if not context.files:
        return (folder,)
    inner = [os.path.dirname(each).replace(folder, root, 1) for each in context.files[::-1]]
    is_lone = context.files[0] == context.play.play.at.path
    is_like_a_role = any(project.disk.is_file(f"{folder}/{k}/main.yml") for k in ("tasks", "meta"))
    own = (folder, f"{folder}/tasks") if is_lone or is_like_a_role else (folder,)
    return (*inner, *own, root)
