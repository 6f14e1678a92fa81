"""A role's files."""

import os
from functools import cache, cached_property

from lintrules.knowledge.keywords import ROLE_KEYWORDS
from lintrules.knowledge.signatures import Option
from lintrules.lazy_regex import regex
from lintrules.project.disk import YAML_SUFFIXES, Disk
from lintrules.project.module_sources import options_in
from lintrules.project.playbooks import is_playbook
from lintrules.project.variable_files import Variables, variables_named
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Mapping, Yaml, as_list, position_of

ROLE_FOLDERS = ("tasks", "handlers", "defaults", "vars", "meta", "templates", "files")
IN_A_COLLECTION = regex(r"/ansible_collections/(\w+)/(\w+)/(?:roles|playbooks)/")


class RoleEntry:
    """An item of a play's `roles` or of a role's `dependencies`."""

    def __init__(self, written: object, near: Position) -> None:
        self.at = position_of(written, near)
        self.keywords = Mapping()
        self.keywords.at = self.at
        self.parameters: dict[Yaml, Yaml] = {}
        self.name: Yaml = written
        if isinstance(written, dict):
            self.name = written.get("role") or written.get("name") or written.get("src")
            for key, value in written.items():
                (self.keywords if key in ROLE_KEYWORDS else self.parameters)[key] = value

    @cached_property
    def spelled(self) -> str:
        """What tells it from another entry for the same role, which would not run again."""
        return repr([self.parameters, [self.keywords.get(key) for key in ("when", "vars", "tags")]])


class Role:
    def __init__(self, disk: Disk, path: str) -> None:
        self.disk = disk
        self.path = path
        self.name = os.path.basename(path)
        self._variables: dict[tuple[str, str], Variables] = {}
        self.entry_file = cache(self._entry_file)

    def _entry_file(self, folder: str, name: str = "main") -> str | None:
        suffixes = YAML_SUFFIXES if name == "main" else ("", *YAML_SUFFIXES)
        paths = (os.path.normpath(os.path.join(self.path, folder, name + s)) for s in suffixes)
        return next(filter(self.disk.is_file, paths), None)

    def variables(self, folder: str, name: str = "main") -> Variables:
        if (folder, name) not in self._variables:
            found = variables_named(self.disk, f"{self.path}/{folder}", name, bare_first=False)
            self._variables[folder, name] = found
        return self._variables[folder, name]

    def _meta_file(self, name: str) -> dict[Yaml, Yaml]:
        path = self.entry_file("meta", name)
        return (path and self.disk.load(path, dict, "a mapping of role metadata")) or {}

    @cached_property
    def meta(self) -> dict[Yaml, Yaml]:
        return self._meta_file("main")

    @cached_property
    def dependencies(self) -> list[RoleEntry]:
        near = Position(self.entry_file("meta") or self.path)
        return [RoleEntry(entry, near) for entry in as_list(self.meta.get("dependencies"))]

    @cached_property
    def collections(self) -> tuple[str, ...]:
        """Those in which its tasks look for a short name: its own, and those that it lists."""
        own = IN_A_COLLECTION.search(self.path)
        listed = map(str, as_list(self.meta.get("collections")))
        return (f"{own[1]}.{own[2]}", *listed) if own else tuple(listed)

    @cached_property
    def _written_options(self) -> dict[str, Yaml]:
        specs = (self._meta_file("argument_specs") or self.meta).get("argument_specs")
        entries = specs.items() if isinstance(specs, dict) else ()
        return {str(name): each.get("options") for name, each in entries if isinstance(each, dict)}

    @cached_property
    def argument_specs(self) -> dict[str, dict[str, Option]]:
        """By the tasks file that is entered."""
        return {name: options_in(each) for name, each in self._written_options.items()}

    @cached_property
    def documented_defaults(self) -> dict[str, Position]:
        """The options to which only its argument specs give a default."""
        return {
            str(name): position_of(name, Position(self.path))
            for each in self._written_options.values()
            if isinstance(each, dict)
            for name, option in each.items()
            if isinstance(option, dict) and "default" in option and not option.get("required")
        }

    @cached_property
    def declared_names(self) -> set[str]:
        """What the role answers to, whatever its folder is called."""
        names = {self.name, self.name.removeprefix("ansible-").removeprefix("role-")}
        info = self.meta.get("galaxy_info")
        if isinstance(info, dict):
            names.add(str(info.get("role_name") or self.name))
            owner = info.get("namespace") or info.get("author")
            names |= {f"{owner}.{name}" for name in names}
        return names


def is_role(disk: Disk, folder: str) -> bool:
    role = Role(disk, folder)
    in_roles = os.path.basename(os.path.dirname(folder)) == "roles"
    if main := role.entry_file("tasks"):
        # Some projects are laid out as a role, and keep their playbook there.
        return in_roles or not ("hosts:" in disk.peek(main) and is_playbook(disk.parsed(main)))
    return in_roles and any(disk.is_folder(f"{folder}/{name}") for name in ROLE_FOLDERS)
