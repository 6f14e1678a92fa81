"""Whether a role that the project lacks is installed for it all the same."""

import os

from lintrules.project.project import Project
from lintrules.syntax.yaml_tree import as_list
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.faults import Fault

_BUILT_IN = ("ansible.builtin", "ansible.legacy")


def is_supplied(trace: Trace, step: Step, fault: Fault) -> bool:
    """The project says how it is installed, or the settings list it."""
    name, project = fault.subject, trace.project
    role, listed = step.context.role, step.play.play.written.get("collections")
    collections = (*(role.collections if role else ()), *as_list(listed))
    absent = (each for each in collections if each not in (*project.collections, *_BUILT_IN))
    paths = [f"{folder}/{name}" for folder in fault.options]
    # A link may lead to where a requirement will be installed.
    links = (os.path.basename(project.disk.snapshot.real_path(path)) for path in paths)
    # A requirement may be a folder of roles.
    names = (name, name.partition("/")[0], *(f"{each}.{name}" for each in absent), *links)
    return (
        any(project.requirements.lists(n) or trace.vocabulary.installs(n) for n in names)
        or name in trace.settings.supplied_roles
        or trace.manuals.install_role(name)
        # A role's own playbook calls it by the name of its repository.
        or (name.startswith("ansible-") and bool(project.role_at(project.root).entry_file("tasks")))
        or _is_ignored_by_name(project, name)
        or ("." in name and _comes_from_galaxy(project, fault, paths))
        or project.requirements.is_a_step_of_a_job(trace.playbook)
        or any(map(project.is_in_absent_submodule, paths))
    )


def _is_ignored_by_name(project: Project, name: str) -> bool:
    """Git ignores this role or its folder, and not all that is installed beside it."""
    own, other = (f"{project.root}/roles/{each}/tasks" for each in (name, "-"))
    return project.is_ignored((own,)) and not project.is_ignored((other,))


def _comes_from_galaxy(project: Project, fault: Fault, paths: list[str]) -> bool:
    """With the published role that depends on it, or into a folder that git ignores."""
    own = tuple(filter(project.holds, paths))
    return fault.at.path.startswith(f"{project.top}/meta/") or (
        project.is_ignored(own) and not project.requirements.is_stated
    )


def doubt_about(trace: Trace, fault: Fault) -> str | None:
    """What must be assumed for it to be missed, where the project shows that it may not be."""
    name = fault.subject
    if trace.launching.brings_roles:
        return "no script brings it with the roles that it copies"
    if not trace.lone_role:
        return None
    if "." in name:
        return "the project that uses this role does not install it"
    tail = f"/{os.path.basename(name)}/tasks/"
    is_in_the_library = any(tail in path for path in trace.project.files_of_the_checkout)
    return "the library's folders are not on its user's path" if is_in_the_library else None
