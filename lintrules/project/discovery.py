"""Recognises playbooks, roles and files of tasks by their content."""

import os
import re
from collections.abc import Callable

from lintrules.knowledge.keywords import TASK_KEYWORDS
from lintrules.lazy_regex import regex
from lintrules.project.disk import Disk
from lintrules.project.playbooks import is_playbook, lacks_its_dash
from lintrules.project.roles import ROLE_FOLDERS, is_role
from lintrules.project.roots import NEVER_ENTERED, find_top
from lintrules.project.tasks import leaves, parse_tasks
from lintrules.syntax.position import Unreadable
from lintrules.syntax.yaml_tree import Mapping, has_yaml_suffix

ONLY_WHEN_NAMED = frozenset({"molecule", "test", "tests", "docs"})
DATA_FOLDERS = frozenset({"group_vars", "host_vars", "templates", "files", "defaults", "vars"})
_TASK_FOLDERS = frozenset({"tasks", "handlers"})
_SKIPPED = NEVER_ENTERED | ONLY_WHEN_NAMED
_YAML_NAME = regex(r"\.(?:ya?ml|json)(?:\.(?:sample|example|dist))?$|/[^./]+$", re.I)
_USUAL_NAME = regex(r"/(?:site|playbook)\.ya?ml$")
_PLAY_KEY = regex(
    r"""(?:^[-\s]{0,12}|[{\[,]\s{0,12})["']?(?:hosts?|tasks|roles|[\w.]*import_playbook)["']?\s*:""",
    re.M,
)
_INCLUDES = frozenset({"include", "include_tasks", "import_tasks"})
_INCLUDE = regex(r"include:|- (?:include|import)_tasks:")
_BROKEN_PLAY = regex(
    r"^(?: {0,2}-\s?|  |\t|- *\{(?:.*, *)?)(?:hosts|[\w.]*import_playbook):"
    r"|^hosts: *\S.*\n(?:.*\n){0,20}?(?:tasks|roles):",
    re.M,
)
_OF_KUBERNETES = regex(r"(?m)^apiVersion:")
_STARTS_AS_TASKS = regex(r"(?:(?:---|[ \t]*#.*)?[ \t\r]*\n){0,200}[ \t]*-\s+[\w.]+:")


def find_playbooks(disk: Disk, folder: str, skipped: frozenset[str] = _SKIPPED) -> list[str]:
    found = []
    for path in disk.files_below(folder, skipped | DATA_FOLDERS):
        if _YAML_NAME.search(path) and not _in_role_tasks(disk, path):
            text = _text_of(disk, path)
            may_be_one = _PLAY_KEY.search(text) or _INCLUDE.search(text) or _USUAL_NAME.search(path)
            if may_be_one and (is_playbook(disk.parsed(path)) or _is_meant_as_one(disk, path)):
                found.append(path)
    return found


def playbooks_for_tests(disk: Disk, folder: str) -> list[str]:
    """Those that `find_playbooks` passes over, apart from Molecule's, which nobody deploys."""
    found = find_playbooks(disk, folder, skipped=NEVER_ENTERED | {"molecule", "roles"})
    return [
        path for path in found if ONLY_WHEN_NAMED.intersection(path[len(folder) :].split("/")[:-1])
    ]


def _text_of(disk: Disk, path: str) -> str:
    """Enough to know a playbook in UTF-16, so that it is refused and not passed over."""
    return disk.peek(path).replace("\0", "").lstrip("\ufffd")


def _is_meant_as_one(disk: Disk, path: str) -> bool:
    """A playbook that Ansible refuses, or that has only the old `include`."""
    tree = disk.parsed(path)
    if tree is None:
        return bool(_USUAL_NAME.search(path))
    # With no-break spaces after its colons, a whole play reads as one string.
    only_text = isinstance(tree, list) and all(isinstance(entry, str) for entry in tree)
    if not (only_text or isinstance(tree, Unreadable)):
        return lacks_its_dash(tree) or _includes_plays(disk, path)
    text = _text_of(disk, path)
    is_a_list = re.search(r"^ {0,2}-[\sa-z]", text, re.M)
    is_like_one = is_a_list and _BROKEN_PLAY.search(text) and not _OF_KUBERNETES.search(text)
    return has_yaml_suffix(path) and bool(is_like_one)


def _in_role_tasks(disk: Disk, path: str) -> bool:
    role, found, _ = path.rpartition("/tasks/")
    return bool(found) and is_role(disk, role)


def _includes_plays(disk: Disk, path: str, depth: int = 0) -> bool:
    tree = disk.parsed(path)
    for entry in tree[:3] if isinstance(tree, list) and depth < 5 else ():
        keys = _INCLUDES.intersection(entry) if isinstance(entry, dict) else ()
        if isinstance(entry, dict) and keys and isinstance(name := entry[min(keys)], str):
            target = os.path.normpath(os.path.join(os.path.dirname(path), name.split(" ")[0]))
            if is_playbook(disk.parsed(target)) or _includes_plays(disk, target, depth + 1):
                return True
    return False


def holds_plays(disk: Disk, path: str) -> bool:
    tree = disk.parsed(path)
    only_hosts = isinstance(tree, list) and any(isinstance(e, dict) and "hosts" in e for e in tree)
    if only_hosts or is_playbook(tree):
        return True
    return DATA_FOLDERS.isdisjoint(_folders_in_project(disk, path)) and _is_meant_as_one(disk, path)


def is_only_for_tests(disk: Disk, path: str) -> bool:
    return not ONLY_WHEN_NAMED.isdisjoint(_folders_in_project(disk, path))


def _folders_in_project(disk: Disk, path: str) -> list[str]:
    """From the top of its repository or project, so that the working folder does not matter."""
    folder = os.path.dirname(path)
    return os.path.relpath(folder, find_top(disk, folder)).split("/")


def holds_tasks(disk: Disk, path: str, is_module: Callable[[str], bool]) -> bool:
    """Whether it is a list of tasks or handlers, and not of data that looks like one."""
    if not has_yaml_suffix(path) or DATA_FOLDERS.intersection(_folders_in_project(disk, path)[-2:]):
        return False
    tree = disk.parsed(path)
    if _TASK_FOLDERS.intersection(path.split("/")[-2:-1]):
        # Other tools have such folders too.
        is_broken = isinstance(tree, Unreadable) and _STARTS_AS_TASKS.match(disk.peek(path))
        return isinstance(tree, list) or bool(is_broken)
    if not isinstance(tree, list) or not all(isinstance(entry, Mapping) for entry in tree):
        return False
    tasks = leaves(parse_tasks(tree))
    modules = (
        [k for k in t.as_written if k not in TASK_KEYWORDS and "with_" not in str(k)] for t in tasks
    )
    return all(len(keys) < 2 for keys in modules) and any(is_module(t.full_module) for t in tasks)


def files_that_may_hold_tasks(disk: Disk, folder: str) -> list[str]:
    return list(disk.files_below(folder, _SKIPPED | DATA_FOLDERS))


def find_roles(disk: Disk, folder: str) -> list[str]:
    folders = {os.path.dirname(path) for path in disk.files_below(folder, _SKIPPED)}
    parents = {os.path.dirname(path) for path in folders if path.endswith(ROLE_FOLDERS)}
    candidates = (path for path in parents if is_role(disk, path))
    return sorted(path for path in candidates if (path + "/").startswith(folder + "/"))
