"""The module that a task names: one of ansible-core, of a `library` or of a collection."""

import os
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, cached_property
from typing import NamedTuple

from lintrules.knowledge.releases import Release
from lintrules.knowledge.signatures import (
    BUILT_IN,
    Signature,
    core_modules,
    core_signature,
    moved_modules,
)
from lintrules.lazy_regex import regex
from lintrules.project.module_sources import signature_in
from lintrules.project.near_miss import slips_for
from lintrules.project.project import Project

_LEGACY = "ansible.legacy"
_KINDS = ("modules", "action")
_LONGEST_REDIRECT = 8
_IN_A_COLLECTION = regex(r"/ansible_collections/\w+/\w+/plugins/")


class Status(Enum):
    FOUND = auto()
    # It belongs to a collection that is absent, or its name is not known.
    UNSEEN = auto()
    # Not in ansible-core, or not in the collection that it names.
    REFUSED = auto()
    # A short name that nothing which we can see has.
    NOWHERE = auto()
    GONE = auto()


class Module(NamedTuple):
    status: Status
    signature: Signature | None = None
    # Its short name, if it is one of ansible-core.
    core: str = ""
    # For one that is not found: the names that may have been meant.
    meant: tuple[str, ...] = ()


class Modules:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.find = cache(self._find)
        self._files_of = cache(self._files_in)
        self._read = cache(self._signature)

    def _find(self, name: str, release: Release, folder: str, listed: tuple[str, ...]) -> Module:
        """`folder` is the playbook's, and `listed` the collections searched for a short name."""
        collection, _, short = name.rpartition(".")
        if "{" in name:
            return Module(Status.UNSEEN)
        if collection == BUILT_IN:
            return self._of_core(short, release, folder, f"{BUILT_IN}.")
        if collection == _LEGACY:
            return self._of_library(short) or self._find(short, release, folder, ())
        if collection:
            # The loader also takes the name of a module's file.
            own = self._of_library(name) or self._of_library(name.removesuffix(".py"))
            return own or self._by_full_name(name, release, folder)
        others = [f"{each}.{name}" for each in listed if each not in (BUILT_IN, _LEGACY)]
        in_listed = [self._of_collection(each, release, folder) for each in others]
        found = next((each for each in in_listed if each.status is Status.FOUND), None)
        found = found or self._of_library(name) or self._of_core(name, release, folder, "")
        is_open = any(each.status is Status.UNSEEN for each in in_listed)
        if found.status is Status.REFUSED:
            return self._nowhere(name, found.meant, is_open)
        # A collection that we cannot see may have its own module of this name.
        if is_open and found.signature:
            return found._replace(signature=found.signature._replace(is_closed=False))
        return found

    def _nowhere(self, name: str, of_core: tuple[str, ...], is_open: bool) -> Module:
        holders = (f"{each}.{name}" for each in self._holders(name))
        meant = (*holders,) or (*of_core, *slips_for(name, self._library))
        return Module(Status.UNSEEN if is_open else Status.NOWHERE, meant=meant)

    def _of_core(self, name: str, release: Release, folder: str, prefix: str) -> Module:
        if signature := core_signature(name, release):
            return Module(Status.FOUND, signature, name)
        moved = moved_modules(release)
        if name not in moved:
            meant = slips_for(name, core_modules(release)) or slips_for(name, moved)
            return Module(Status.REFUSED, meant=tuple(prefix + each for each in meant))
        if not (target := moved[name]):
            return Module(Status.GONE)
        found = self.find(
            target if target.count(".") > 1 else f"{target}.{name}", release, folder, ()
        )
        # The version that is installed here need not be the one that the project runs with.
        return found if found.status is Status.FOUND else Module(Status.UNSEEN)

    def _by_full_name(self, name: str, release: Release, folder: str) -> Module:
        found = self._of_collection(name, release, folder)
        collection, _, short = name.rpartition(".")
        is_core = short in core_modules(release)
        if name.count(".") == 1:
            return Module(Status.NOWHERE, meant=(f"{BUILT_IN}.{short}",) * is_core)
        if found.status is Status.UNSEEN and is_core and slips_for(collection, [BUILT_IN]):
            return Module(Status.NOWHERE, meant=(f"{BUILT_IN}.{short}",))
        return found

    def _of_collection(self, name: str, release: Release, folder: str, depth: int = 0) -> Module:
        collection, _, short = name.rpartition(".")
        if collection == BUILT_IN:
            # A collection may send a name back to core, which sends it to that collection.
            is_sent_back = depth and short in moved_modules(release)
            return Module(Status.UNSEEN) if is_sent_back else self.find(name, release, folder, ())
        path = self.project.collection_of(name, folder)
        if not path or depth > _LONGEST_REDIRECT:
            return Module(Status.UNSEEN)
        *owner, short = name.split(".", 2)
        modules, actions = (self._files_of(f"{path}/plugins/{kind}") for kind in _KINDS)
        route, of_the_action = (self._route(path, kind, short) for kind in _KINDS)
        if "tombstone" in route:
            return Module(Status.GONE)
        if of_the_action:
            return Module(Status.FOUND)
        if isinstance(target := route.get("redirect"), str):
            found = self._of_collection(target, release, folder, depth + 1)
            return Module(Status.UNSEEN) if found.status is Status.REFUSED else found
        last = short.rpartition(".")[2]
        if last in modules:
            has_action = last in actions or "action_plugin" in route
            return Module(Status.FOUND, self._read(modules[last], has_action))
        if last in actions or route:
            return Module(Status.FOUND)
        meant = (".".join([*owner, each]) for each in slips_for(short, [*modules, *actions]))
        return Module(Status.REFUSED, meant=tuple(meant))

    def _route(self, collection: str, kind: str, name: str) -> dict[str, object]:
        disk, runtime = self.project.disk, f"{collection}/meta/runtime.yml"
        entry = disk.parsed(runtime) if disk.is_file(runtime) else None
        for key in ("plugin_routing", kind, name):
            entry = entry.get(key) if isinstance(entry, dict) else None
        return entry if isinstance(entry, dict) else {}

    def _files_in(self, folder: str) -> dict[str, str]:
        """By the name that each answers to. Documentation may lie in a file beside a module."""
        paths = sorted(self.project.disk.files_below(folder), key=lambda p: p.endswith(".py"))
        return {_name_of(path): path for path in paths}

    def _signature(self, path: str, has_action: bool) -> Signature | None:
        return signature_in(self.project.disk.peek(path), has_action)

    @cached_property
    def _library(self) -> dict[str, list[str]]:
        """Whichever role or playbook brings them."""
        in_collections = tuple(f"{each}/plugins/" for each in self.project.collections.values())
        home = self.project.config.home
        paths = [
            path
            for path in self.project.plugins.module_files
            if not (path.startswith(in_collections) or _IN_A_COLLECTION.search(path))
        ]
        paths += self.project.plugins.configured_modules
        for base in (home, "/usr/share/ansible"):
            paths += (
                p for kind in _KINDS for p in self._files_of(f"{base}/plugins/{kind}").values()
            )
        found: dict[str, list[str]] = {}
        for path in sorted(set(paths)):
            found.setdefault(_name_of(path), []).append(path)
        return found

    def _of_library(self, name: str) -> Module | None:
        if not (paths := self._library.get(name)):
            return None
        # With several we cannot tell which is loaded, and one may be an action.
        is_plain = len(paths) == 1 and "action" not in os.path.basename(os.path.dirname(paths[0]))
        return Module(Status.FOUND, self._read(paths[0], False) if is_plain else None)

    def _holders(self, name: str) -> Iterator[str]:
        """The project's collections that have a module of this name."""
        for path in self.project.plugins.module_files:
            if _name_of(path) == name:
                folder = path.rpartition("/plugins/")[0]
                known = (each for each, at in self.project.collections.items() if at == folder)
                yield next(known, ".".join(folder.split("/")[-2:]))


def _name_of(path: str) -> str:
    """An underscore marks one that is deprecated."""
    return os.path.splitext(os.path.basename(path))[0].removeprefix("_")
