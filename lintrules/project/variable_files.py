"""Finds and reads files of variables: group_vars, host_vars, and a role's defaults and vars."""

import os
from dataclasses import dataclass, field

from lintrules.project.disk import YAML_SUFFIXES, Disk
from lintrules.syntax.yaml_tree import Yaml


@dataclass
class Variables:
    """Mappings of variables, weakest first."""

    mappings: list[dict[Yaml, Yaml]] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    # Those of the files that are encrypted, or cannot be read.
    unread: list[str] = field(default_factory=list)

    def read(self, disk: Disk, path: str, *, exactly: bool = False, listed: bool = False) -> None:
        """`exactly` refuses `[]`, and `listed` also takes a list of mappings."""
        self.files.append(path)
        tree = disk.parsed(path)
        if listed and isinstance(tree, list) and all(isinstance(each, dict) for each in tree):
            self.mappings += tree
        elif (mapping := disk.load(path, dict, "a mapping of variables", exactly=exactly)) is None:
            self.unread.append(path)
        else:
            self.mappings.append(mapping)

    def extend(self, other: "Variables") -> None:
        self.mappings += other.mappings
        self.files += other.files
        self.unread += other.unread


def variables_named(
    disk: Disk,
    folder: str,
    name: str,
    *,
    bare_first: bool = True,
    suffixes: list[str] | None = None,
) -> Variables:
    """Read the first of NAME, NAME.yml and so on, or all files of the folder NAME."""
    found = Variables()
    valid = YAML_SUFFIXES if suffixes is None else (*suffixes, "")
    paths = (
        os.path.normpath(f"{folder}/{name}{each}")
        for each in (("", *valid) if bare_first else valid)
    )
    path = next(filter(disk.exists, paths), None) if disk.entries(folder) else None
    if path and disk.is_folder(path):
        for file in sorted(disk.files_below(path), key=lambda file: file.split("/")):
            passed_over = file.endswith("~") or "." in os.path.dirname(file[len(path) :])
            if os.path.splitext(file)[1] in valid and not passed_over:
                found.read(disk, file)
    elif path:
        found.read(disk, path)
    return found
