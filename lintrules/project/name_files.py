"""Which files can say something about names, and what kind each is, by its path alone."""

import os
from collections.abc import Iterator
from enum import Enum, auto

from lintrules.lazy_regex import regex
from lintrules.project.inventory_sources import SAMPLE_SUFFIX
from lintrules.project.project import Project
from lintrules.project.roles import ROLE_FOLDERS

_VARIABLE_FOLDERS = ("defaults", "vars", "group_vars", "host_vars")
_KNOWN_FOLDERS = frozenset((*ROLE_FOLDERS, *_VARIABLE_FOLDERS))
_WRAPPER_FOLDERS = (".", "bin", "lib", "scripts", "tools", ".github/workflows", ".circleci")
_WRAPPER = regex(
    r"Makefile|GNUmakefile|Jenkinsfile.*|tox\.ini|\.(?:gitlab-ci|travis)\.yml|.*\.(?:sh|bash|mk)"
)
_OF_OTHER_TOOLS = regex(r"(?:galaxy|requirements|mkdocs|(?:docker-)?compose)\.ya?ml")


class Kind(Enum):
    VARIABLES = auto()
    METADATA = auto()
    # Plays, tasks, an inventory or variables: its shape tells.
    YAML = auto()
    INVENTORY = auto()
    # Without a suffix: a script or an inventory.
    BARE = auto()
    TEMPLATE = auto()
    WRAPPER = auto()
    MANUAL = auto()
    OTHER = auto()

    __hash__ = object.__hash__


def kind_of(path: str, root: str) -> Kind:
    shared = root if path.startswith(f"{root}/") else os.path.commonpath((root, path))
    *folders, name = path[len(shared) :].split("/")
    name = SAMPLE_SUFFIX.sub("", name)
    suffix = name.rpartition(".")[2].lower() if "." in name else ""
    folder = _deciding_folder(folders)
    if suffix in ("j2", "jinja", "jinja2") or folder == "templates":
        return Kind.TEMPLATE
    if suffix in ("md", "rst") or name.startswith("README"):
        return Kind.MANUAL
    if _WRAPPER.fullmatch(name) or "/.github/workflows/" in path or "/.circleci/" in path:
        return Kind.WRAPPER
    if folder in _VARIABLE_FOLDERS:
        # A file in host_vars may bear a host's name, dots and all.
        is_variables = suffix in ("yml", "yaml", "json", "") or folder == "host_vars"
        return Kind.VARIABLES if is_variables else Kind.OTHER
    if folder == "files" or _OF_OTHER_TOOLS.fullmatch(name):
        return Kind.OTHER
    if suffix in ("yml", "yaml") or (suffix == "json" and "vars" in name):
        return Kind.METADATA if folder == "meta" else Kind.YAML
    if suffix in ("ini", "inv", "hosts") or name.startswith(("hosts.", "inventory.")):
        return Kind.INVENTORY
    return Kind.OTHER if suffix else Kind.BARE


def _deciding_folder(folders: list[str]) -> str:
    """The outermost in its role, as templates/ may hold a vars/. A role may have any name."""
    if "roles" in folders:
        folders = folders[len(folders) - folders[::-1].index("roles") + 1 :]
    return next((folder for folder in folders if folder in _KNOWN_FOLDERS), "")


def wrappers_beside(project: Project) -> Iterator[str]:
    """Those that `project.files` may lack, being hidden or above the root."""
    disk = project.disk
    for base in (project.root, project.top):
        for folder in (os.path.normpath(f"{base}/{each}") for each in _WRAPPER_FOLDERS):
            for path in filter(disk.is_file, (f"{folder}/{name}" for name in disk.entries(folder))):
                kind = kind_of(path, project.root)
                if kind is Kind.WRAPPER or (kind is Kind.BARE and disk.peek(path)[:2] == "#!"):
                    yield path
