"""Where a project begins. The working folder decides only when nothing else does."""

import os

from lintrules.lazy_regex import regex
from lintrules.project.disk import Disk
from lintrules.project.roles import is_role

NEVER_ENTERED = frozenset({"node_modules", "__pycache__", "site-packages", "venv"})
_WEAK_MARK = regex(r"(?:hosts|inventory|inventories)(?:\.(?:ini|ya?ml))?|\.lintrules\.toml")


def folders_above(path: str) -> list[str]:
    """The folder and its parents, up to the top of its repository."""
    folders = [path]
    while not os.path.exists(f"{path}/.git") and os.path.dirname(path) not in (path, "/"):
        path = os.path.dirname(path)
        folders.append(path)
    return folders


def repository_of(folder: str) -> str | None:
    top = folders_above(folder)[-1]
    return top if os.path.exists(f"{top}/.git") else None


def folders_of_one_owner(folder: str) -> list[str]:
    """As `folders_above`, without the home folder or /tmp, which hold many projects."""
    shared = os.path.expanduser("~")
    above = folders_above(folder)[1:]
    top = repository_of(folder)
    return [folder, *(f for f in above if f != shared and (f == top or f.count("/") > 1))]


def find_root(disk: Disk, folder: str) -> str:
    above = folders_above(folder)
    for candidate in above:
        names = disk.entries(candidate)
        if "ansible.cfg" in names or "galaxy.yml" in names or names.get("roles"):
            # Many projects link their roles in beside each playbook.
            if not os.path.islink(f"{candidate}/roles") or "ansible.cfg" in names:
                return candidate
    for candidate in above:
        if is_role(disk, candidate):
            return above[-1] if _is_one_of_a_library(disk, candidate) else candidate
    near = folders_of_one_owner(folder)
    for candidate in near:
        if any(map(_WEAK_MARK.fullmatch, disk.entries(candidate))):
            return candidate
    return next((each for each in (repository_of(folder), os.getcwd()) if each in near), folder)


def _is_one_of_a_library(disk: Disk, role: str) -> bool:
    """Some repositories are themselves a folder of roles."""
    top = repository_of(role) or role
    others = (f"{top}/{name}" for name in disk.entries(top))
    return top != role and any(is_role(disk, folder) for folder in others if folder != role)


def find_top(disk: Disk, folder: str) -> str:
    """What a file's name is given from, wherever the check started."""
    return repository_of(folder) or find_root(disk, folder)
