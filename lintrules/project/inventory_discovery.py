"""Finds every inventory of a project: the one that ansible.cfg names, and the others by content."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from lintrules.lazy_regex import regex
from lintrules.project.discovery import DATA_FOLDERS, ONLY_WHEN_NAMED, find_playbooks
from lintrules.project.disk import Disk
from lintrules.project.inventory_sources import SECTION, load_inventory
from lintrules.project.playbooks import is_playbook
from lintrules.project.project import Project
from lintrules.project.roots import NEVER_ENTERED, folders_of_one_owner
from lintrules.syntax.position import Unreadable
from lintrules.syntax.yaml_tree import has_yaml_suffix

_FILE_NAME = regex(r"^[^.]+$|\.(?:ini|ya?ml|json|inv|hosts)$|^(?:hosts|inventory)\.", re.I)
_OWN_NAME = regex(r"(?:hosts|inventory)(?:[-_.]|$)")
_NUMBERED = regex(r"\d+[-_]")
_PREFIX = regex(r"/(?:hosts|inventory)[-_](?=[^/]+$)")
_BACKUP = regex(r"(?:~|\.(?:bak|orig|old|retry|j2|tf|(?:tf)?tpl|tmpl|erb|md|rst))$")
_FOLDER_NAME = regex(r"inventor|inv$|env|hosts")
_SAMPLE = regex(r"sample|example|template|\.dist$", re.I)
_HOST_LINE = regex(r"[\w.\[\]:@%/+-]+(?:\s+[\w.-]+=.*|\s*#.*)?")
_YAML_GROUP = regex(r"^[\w.-]+:\s*\n(?:\s*#.*\n){0,20}\s+(?:hosts|children|vars):", re.M)
_NEVER_HOLD_ONE = NEVER_ENTERED | DATA_FOLDERS | {"roles", "tasks", "collections"}


@dataclass(frozen=True)
class FoundInventory:
    # What `-i` would be given.
    sources: tuple[str, ...]
    # The one of them that is its own.
    path: str
    # It is for the playbooks below this folder.
    home: str
    # It shows users what theirs could look like.
    is_sample: bool = False

    @property
    def name(self) -> str:
        """That of its environment: `staging` for `staging.ini`, and for `staging/hosts`."""
        path = _PREFIX.sub("/", self.path[len(self.home) :])
        parts = (part.partition(".")[0] for part in path.split("/")[::-1])
        return next((part for part in parts if part and not _FOLDER_NAME.match(part)), "inventory")


def configured_sources(project: Project) -> list[str]:
    """Whether they exist or not."""
    return project.config.paths("inventory", ",") or project.config.paths("hostfile")


def holds_environments(disk: Disk, folder: str) -> bool:
    """Ansible loads the variables of its sub-folders only where one of them is given by itself."""
    entries = disk.entries(folder)
    own = [name for name in entries if disk.is_folder(f"{folder}/{name}/group_vars")]
    return len(own) > 1 and "group_vars" not in entries


def recognised_inventories(project: Project) -> list[FoundInventory]:
    disk = project.disk
    found = _below(disk, project.root, iter(project.files))
    # Playbooks and roles often have a folder of their own, beside that of the inventories.
    is_whole = configured_sources(project) or (project.config.path and project.root == project.top)
    for folder in [] if found or is_whole else folders_of_one_owner(project.root)[1:3]:
        if found := _below(disk, folder, _files_beside(disk, folder)):
            break
    return found


def _files_beside(disk: Disk, folder: str) -> Iterator[str]:
    for name, is_folder in disk.entries(folder).items():
        if is_folder and _FOLDER_NAME.match(name):
            yield from disk.files_below(f"{folder}/{name}", NEVER_ENTERED)
        elif not is_folder and (_OWN_NAME.match(name) or disk.is_folder(f"{folder}/group_vars")):
            yield f"{folder}/{name}"


def _below(disk: Disk, root: str, files: Iterator[str]) -> list[FoundInventory]:
    by_folder: dict[str, list[str]] = {}
    for path in files:
        *folders, name = path[len(root) + 1 :].split("/")
        is_beside_others = (
            folders and _FOLDER_NAME.match(folders[-1]) and name.endswith((".txt", ".cfg"))
        )
        if (_FILE_NAME.search(name) or is_beside_others) and not _BACKUP.search(name):
            if _may_lie_there(disk, path, folders) and _is_inventory(disk, path, folders):
                by_folder.setdefault(os.path.dirname(path), []).append(path)
    found = []
    for folder, paths in by_folder.items():
        home = _home(disk, root, folder)
        samples = [path for path in paths if _SAMPLE.search(os.path.basename(path))]
        own = [path for path in paths if path not in samples]
        for sources in (*_environments(disk, own, home), *((path,) for path in samples)):
            is_sample = bool(_SAMPLE.search(sources[0][len(root) :]))
            found.append(FoundInventory(sources, sources[0], home, is_sample))
    return found


def _may_lie_there(disk: Disk, path: str, folders: list[str]) -> bool:
    # Below a folder of inventories, `test` is the name of an environment.
    own = next((n for n, name in enumerate(folders) if _FOLDER_NAME.match(name)), None)
    if _NEVER_HOLD_ONE.intersection(folders) or ONLY_WHEN_NAMED.intersection(folders[:own]):
        return False
    folder, name = os.path.split(path)
    has_variables = any(disk.is_folder(f"{folder}/{kind}_vars") for kind in ("group", "host"))
    return not folders or own is not None or has_variables or bool(_OWN_NAME.match(name))


def _home(disk: Disk, root: str, folder: str) -> str:
    """The nearest folder with playbooks, outside any folder of inventories."""
    home = root
    for name in folder[len(root) :].split("/")[1:]:
        if _FOLDER_NAME.match(name) or not find_playbooks(disk, f"{home}/{name}"):
            break
        home = f"{home}/{name}"
    return home


def _environments(disk: Disk, paths: list[str], home: str) -> list[tuple[str, ...]]:
    """Files in one folder are rivals when they fill the same groups, and else parts of one."""
    if len(paths) < 2:
        return [tuple(paths)] if paths else []
    folder = os.path.dirname(paths[0])
    alone = {path: load_inventory(disk, [path]) for path in paths}
    filled = [name for inventory in alone.values() for name in inventory.filled_groups]
    are_named_alike = all(_OWN_NAME.match(os.path.basename(path)) for path in paths)
    is_one_environment = not (
        are_named_alike
        or _FOLDER_NAME.match(os.path.basename(folder))
        or _SAMPLE.search(os.path.basename(folder))
    )
    # Numbers give the order in which the parts of one are read.
    is_one_environment |= all(_NUMBERED.match(os.path.basename(path)) for path in paths)
    if folder != home and (is_one_environment or (filled and len(filled) == len(set(filled)))):
        return [tuple(paths)]
    # A file that only arranges groups serves each of the others.
    layers = [
        path
        for path, inventory in alone.items()
        if not (inventory.hosts or inventory.dynamic)
        and any(group.children for name, group in inventory.groups.items() if name != "all")
    ]
    return [(path, *layers) for path in paths if path not in layers] or [tuple(layers)]


def _is_inventory(disk: Disk, path: str, folders: list[str]) -> bool:
    """One whose name or place says so counts even when it is broken."""
    text, name = disk.peek(path), os.path.basename(path)
    is_placed = any(folder.startswith(("inventor", "hosts")) for folder in folders)
    if text.startswith("#!"):
        return is_placed and "--list" in text
    if has_yaml_suffix(name) and "hosts:" in text and is_playbook(disk.parsed(path)):
        return False
    is_named = bool(_OWN_NAME.match(name))
    lines = [line for line in map(str.strip, text.split("\n")) if line and line[0] not in "#;"]
    hosts, others = _count_ini_lines(lines)
    if any(map(SECTION.match, lines)):
        is_expected = is_placed or is_named
        if (is_expected and hosts) or others <= hosts // 4:
            return is_expected or not (has_yaml_suffix(name) or name.endswith(".json"))
    elif is_named and not others:
        # With no hosts, it only lets Ansible load the variables beside it.
        if hosts or (
            is_placed and not lines and disk.is_folder(f"{os.path.dirname(path)}/group_vars")
        ):
            return True
    if "hosts" not in text and "plugin" not in text and "children" not in text:
        return False
    tree = disk.parsed(path)
    if _is_yaml_inventory(tree):
        return True
    is_like_one = isinstance(tree, (Unreadable, dict)) and bool(_YAML_GROUP.search(text))
    return is_like_one and (is_placed or is_named or text.lstrip("-\n").startswith("all:"))


def _count_ini_lines(lines: list[str]) -> tuple[int, int]:
    """Those that name a host or a group, and those that no INI inventory could hold."""
    kind, hosts, others = None, 0, 0
    for line in lines:
        if header := SECTION.match(line):
            kind = header[2]
        elif kind == "vars":
            others += "=" not in line
        elif _HOST_LINE.fullmatch(line) and not line.endswith(":") and line != "---":
            hosts += 1
        else:
            others += 1
    return hosts, others


def _is_yaml_inventory(tree: object) -> bool:
    if not isinstance(tree, dict):
        return False
    if isinstance(tree.get("plugin"), str):
        return True
    groups = [group for group in tree.values() if group is not None]
    return bool(groups) and all(
        isinstance(group, dict)
        and group.keys() <= {"hosts", "children", "vars"}
        and not any(isinstance(part, list) for part in group.values())
        for group in groups
    )
