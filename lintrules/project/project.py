"""One project root: its configuration, and where its roles and collections are."""

import fnmatch
import os
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from lintrules.project.built import Built
from lintrules.project.config import Config
from lintrules.project.disk import Disk
from lintrules.project.documents import Documents
from lintrules.project.manifests import collections_among
from lintrules.project.plugins import Plugins
from lintrules.project.requirements import Requirements
from lintrules.project.roles import Role, is_role
from lintrules.project.roots import NEVER_ENTERED, folders_above, repository_of
from lintrules.syntax.ini import parse_ini
from lintrules.syntax.position import Malformed
from lintrules.syntax.yaml_tree import has_yaml_suffix, repeated_keys


def find_config(disk: Disk, root: str) -> Config:
    """Ansible reads the one in the working folder, and a project is run from its root."""
    if named := os.environ.get("ANSIBLE_CONFIG"):
        for path in map(os.path.abspath, (named, f"{named}/ansible.cfg")):
            if disk.is_file(path):
                return Config(disk, path, os.getcwd())
    return Config(disk, next(_configs_above(disk, root), None))


def _configs_above(disk: Disk, root: str) -> Iterator[str]:
    return filter(disk.is_file, (f"{folder}/ansible.cfg" for folder in folders_above(root)))


class FoundRole(NamedTuple):
    role: Role
    # As `role_name` has it, and with its collection.
    name: str
    full_name: str
    # It lies in the project's roles folder, where Ansible does not look for this playbook.
    is_off_the_path: bool = False


class Project:
    def __init__(self, documents: Documents, root: str) -> None:
        self.documents = documents
        self.disk = documents.disk
        self.root = root
        self.config = find_config(self.disk, root)
        self.tasks, self.plays = documents.tasks, documents.plays
        self.built = Built(self)
        self._roles: dict[str, Role] = {}
        self._searches: dict[tuple[str, str, Role | None, tuple[str, ...]], FoundRole | None] = {}

    @cached_property
    def files(self) -> list[str]:
        return list(self.disk.files_below(self.root, NEVER_ENTERED))

    @cached_property
    def files_of_the_checkout(self) -> list[str]:
        return list(self.disk.files_below(self.top, NEVER_ENTERED))

    @cached_property
    def configs(self) -> list[Config]:
        """A playbook with its own ansible.cfg may also be run from a folder above, with another."""
        others = [p for p in _configs_above(self.disk, self.root) if p != self.config.path]
        return [self.config, *(Config(self.disk, path) for path in others)]

    @cached_property
    def plugins(self) -> Plugins:
        return Plugins(self.disk, self.configs, self.files + self._plugins_of_outside_roles())

    def _plugins_of_outside_roles(self) -> list[str]:
        outside = [f for f in self._role_folders if not f.startswith(self.root + "/")]
        # An example lies inside the role or collection whose plugins it uses.
        above = folders_above(self.root)[1:]
        outside += [
            f"{f}/{n}"
            for f in above
            if self.holds(f"{f}/")
            for n in self.disk.entries(f)
            if n.endswith(("plugins", "library"))
        ]
        return [file for folder in outside for file in self.disk.files_below(folder)]

    @cached_property
    def top(self) -> str:
        """The top of the checkout, which may lie above the root."""
        return repository_of(self.root) or os.path.dirname(self.config.path or f"{self.root}/")

    def holds(self, path: str) -> bool:
        """Whether the checkout decides if this path exists, rather than the controller."""
        inside = path.startswith((self.root + "/", self.top + "/"))
        return inside and not self.is_in_absent_submodule(path)

    @cached_property
    def _absent_submodules(self) -> tuple[str, ...]:
        listing = parse_ini(self.disk.peek(f"{self.top}/.gitmodules"))
        paths = (path for (_, key), path in listing.items() if key == "path")
        folders = (os.path.normpath(f"{self.top}/{path}") for path in paths)
        return tuple(f"{folder}/" for folder in folders if not self.disk.entries(folder))

    def is_in_absent_submodule(self, path: str) -> bool:
        return f"{path}/".startswith(self._absent_submodules)

    def refused_by_settings(self, paths: Iterable[str]) -> Iterator[Malformed]:
        """What Ansible would take of these files, were it not for ansible.cfg."""
        reason = "this key is there twice, and duplicate_dict_key is set to error"
        if self.config.get("duplicate_dict_key") == "error":
            for path in filter(has_yaml_suffix, sorted(paths)):
                yield from (Malformed(at, reason) for at in repeated_keys(self.disk.parsed(path)))

    def role_at(self, path: str) -> Role:
        real = self.disk.snapshot.real_path(path)
        if real not in self._roles:
            # One name for each role, however many links lead to it.
            for base in (self.top, self.root):
                real_base = self.disk.snapshot.real_path(base)
                if f"{real}/".startswith(real_base + "/"):
                    path = base + real[len(real_base) :]
            self._roles[real] = Role(self.disk, path)
        return self._roles[real]

    @cached_property
    def _role_folders(self) -> list[str]:
        return self.config.paths("roles_path") or [
            f"{self.config.home}/roles",
            "/etc/ansible/roles",
        ]

    def role_folders(self, playbook_folder: str, parent: Role | None) -> list[str]:
        """Those that Ansible searches."""
        siblings = [os.path.dirname(parent.path)] if parent else []
        folders = [f"{playbook_folder}/roles", *self._role_folders, *siblings, playbook_folder]
        return list(dict.fromkeys(folders))

    def find_role(
        self,
        name: str,
        playbook_folder: str,
        parent: Role | None,
        collections: tuple[str, ...] = (),
    ) -> FoundRole | None:
        """`collections` are those in which a short name is looked for first."""
        key = (name, playbook_folder, parent, collections)
        if key not in self._searches:
            self._searches[key] = self._find_role(*key) if name else None
        return self._searches[key]

    def _find_role(
        self, name: str, playbook_folder: str, parent: Role | None, collections: tuple[str, ...]
    ) -> FoundRole | None:
        for full_name in (name, *(f"{each}.{name}" for each in collections)):
            if collection := self.collection_of(full_name, playbook_folder):
                own = full_name.split(".", 2)[2]
                if self.disk.is_folder(path := f"{collection}/roles/{own.replace('.', '/')}"):
                    return FoundRole(self.role_at(path), own, full_name)
        searched = self.role_folders(playbook_folder, parent)
        folders = [*searched, f"{self.root}/roles", self.root]
        for folder in folders:
            if self.disk.is_folder(path := os.path.normpath(os.path.join(folder, name))):
                own = (
                    os.path.basename(name)
                    if folder == self.root and folder not in searched
                    else name
                )
                # A collection's playbook finds its roles once the collection is installed.
                installed = (f"{each}/roles" for each in self.collections.values())
                is_off_the_path = folder not in (*searched, self.root, *installed)
                return FoundRole(self.role_at(path), own, own, is_off_the_path)
        # A library of roles is checked out as one folder of its user's roles.
        if parent and is_role(self.disk, path := f"{self.top}/{name.partition('/')[2]}"):
            if path != f"{self.top}/" and not self.disk.is_folder(f"{self.top}/roles"):
                return FoundRole(self.role_at(path), name, name)
        own = name.split(".", 2)[2] if name.count(".") > 1 else name
        if own != name and (beside := self._collections_of_the_checkout.get(name[: -len(own) - 1])):
            if self.disk.is_folder(path := f"{beside}/roles/{own}"):
                return FoundRole(self.role_at(path), own, name)
        return FoundRole(role, own, name) if (role := self._declared(name, folders)) else None

    def _declared(self, name: str, folders: list[str]) -> Role | None:
        paths = [f"{folder}/{entry}" for folder in folders for entry in self.disk.entries(folder)]
        for path in (*folders_above(folders[-2]), *paths):
            if is_role(self.disk, path) and name in self.role_at(path).declared_names:
                return self.role_at(path)
        owner, _, own = name.partition(".")
        # A collection's roles may also be published one by one, in its namespace.
        if any(each.startswith(f"{owner}.") for each in self.collections):
            if named := [p for p in paths if p.endswith(f"/{own}") and is_role(self.disk, p)]:
                return self.role_at(named[0])
        if "." not in name and "/" not in name:
            # A play's `collections` keyword lets it use a collection's roles by short name.
            found = (f"{folder}/roles/{name}" for folder in self.collections.values())
            return next((self.role_at(p) for p in found if self.disk.is_folder(p)), None)
        return None

    @cached_property
    def collections(self) -> dict[str, str]:
        """The folder of each one that the project is or holds."""
        above = (f"{folder}/galaxy.yml" for folder in folders_above(self.root))
        return collections_among(self.disk, (*self.files, *filter(self.disk.is_file, above)))

    @cached_property
    def _collections_of_the_checkout(self) -> dict[str, str]:
        """One that lies beside the playbooks is installed before they are run."""
        return collections_among(self.disk, self.files_of_the_checkout)

    def collection_of(self, name: str, playbook_folder: str) -> str | None:
        """The folder of the collection that a name such as `a.b.c` belongs to."""
        parts = name.split(".")
        if len(parts) < 3 or "/" in name:
            return None
        if folder := self.collections.get(f"{parts[0]}.{parts[1]}"):
            return folder
        bases = [f"{playbook_folder}/collections", f"{self.root}/collections"]
        bases += [*self.config.paths("collections_path"), f"{self.config.home}/collections"]
        bases += ["/usr/share/ansible/collections", self.root.partition("/ansible_collections/")[0]]
        if self.config.flag("collections_scan_sys_path", default=True):
            bases += filter(os.path.isabs, sys.path)
        paths = (f"{base}/ansible_collections/{parts[0]}/{parts[1]}" for base in bases)
        # An empty folder is a submodule that is not checked out.
        return next(filter(self.disk.entries, paths), None)

    @cached_property
    def requirements(self) -> Requirements:
        return Requirements(self.disk, self.root, self.files)

    def is_ignored(self, paths: tuple[str, ...]) -> bool:
        """Whether a .gitignore names one of them, so that each checkout supplies its own."""
        for path in paths:
            for folder in folders_above(os.path.dirname(path)):
                if self.disk.is_file(f"{folder}/.gitignore"):
                    lines = self.disk.peek(f"{folder}/.gitignore").split("\n")
                    patterns = [
                        line.strip().strip("/") for line in lines if line.strip()[:1] not in "#!"
                    ]
                    inner = path[len(folder) :]
                    if any(fnmatch.fnmatchcase(inner + "/", f"*/{each}/*") for each in patterns):
                        return True
        return False

    def links_out(self, path: str) -> bool:
        """It is a link to what each checkout supplies for itself, and this one has not."""
        target = self.disk.snapshot.real_path(path)
        if not self.disk.snapshot.link_at(path) or self.disk.exists(target):
            return False
        is_beside = not self.holds(target) and target.startswith(f"{os.path.dirname(self.top)}/")
        return is_beside or self.is_in_absent_submodule(target) or self.is_ignored((target,))

    def is_third_party(self, role: Role) -> bool:
        installed = self.disk.exists(f"{role.path}/meta/.galaxy_install_info")
        collection = os.path.dirname(os.path.dirname(role.path))
        built = self.disk.exists(f"{collection}/MANIFEST.json")
        if role.path == self.root or self.root.startswith((role.path + "/", collection + "/")):
            return installed and not self.root.startswith(role.path)
        return (
            installed
            or (built and collection != self.root)
            or role.name in self.requirements.dependencies
        )
