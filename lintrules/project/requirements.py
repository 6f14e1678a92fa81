"""The roles and collections that a project has others install for it."""

import os
from functools import cached_property

from lintrules.lazy_regex import regex
from lintrules.project.disk import Disk
from lintrules.project.manifests import TEMPLATE_OF_A_MANIFEST
from lintrules.project.roots import folders_above
from lintrules.syntax.yaml_tree import Yaml, as_list, has_yaml_suffix

_IN_THE_NAME = ("requirements", "galaxy", "ansiblefile", "collections")
_OF_AN_IMAGE = regex(r"(?m)^dependencies:\s*\n(?:.*\n){0,60}?\s+galaxy:")
_SHOWS_COMMANDS = regex(r"(?:\.(?:md|rst|sh)|/Makefile)$")
_GIVEN_TO_GALAXY = regex(
    r"ansible-galaxy [^\n]{0,200}?(?:-r|--r\w+-file)[ =](?:\S{0,200}/)?([\w.-]+\.ya?ml)"
)
_FOR_USERS = regex(r"example|sample|(?:^|/)(?:molecule|tests?|docs?)/")
_ZUUL = ("zuul.yaml", ".zuul.yaml", "zuul.d", ".zuul.d")


class Requirements:
    def __init__(self, disk: Disk, root: str, files: list[str]) -> None:
        self.disk = disk
        self.root = root
        self.files = files

    @cached_property
    def _lists(self) -> dict[str, Yaml]:
        """Requirements files, and the definitions of execution environments."""
        disk = self.disk
        above = [f"{f}/{name}" for f in folders_above(self.root) for name in disk.entries(f)]
        paths = (*self.files, *above)
        shown = (disk.peek(path) for path in paths if _SHOWS_COMMANDS.search(path))
        given = {name for text in shown for name in _GIVEN_TO_GALAXY.findall(text)}

        def is_a_list(path: str) -> bool:
            name = os.path.basename(path)
            if name in given or any(word in name.lower() for word in _IN_THE_NAME):
                return True
            return " galaxy:" in disk.peek(path) and bool(_OF_AN_IMAGE.search(disk.peek(path)))

        return {
            path: disk.parsed(path)
            for path in paths
            if TEMPLATE_OF_A_MANIFEST.search(path) or (has_yaml_suffix(path) and is_a_list(path))
        }

    @cached_property
    def _names(self) -> set[str]:
        return {name for tree in self._lists.values() for name in _required_names(tree)}

    @cached_property
    def dependencies(self) -> set[str]:
        """Examples and tests list the project's own roles, as its users would."""
        return {
            name
            for path, tree in self._lists.items()
            if not _FOR_USERS.search(os.path.relpath(path, self.root))
            for name in _required_names(tree)
        }

    @cached_property
    def _has_an_unnamed_collection(self) -> bool:
        """The address of a repository or an archive need not show what its collection is called."""
        trees = (_of_galaxy(tree) for tree in self._lists.values())
        entries = (e for t in trees if isinstance(t, dict) for e in as_list(t.get("collections")))
        return any("/" in _source(entry) for entry in entries)

    @property
    def is_stated(self) -> bool:
        return bool(self._names)

    def lists(self, role: str) -> bool:
        if role.count(".") > 1 and self._has_an_unnamed_collection:
            return True
        collection = ".".join(role.split(".")[:2])
        return not self._names.isdisjoint((role.rpartition("/")[2], role, collection))

    @cached_property
    def _jobs(self) -> dict[str, str]:
        paths = ((f, f"{f}/{name}") for f in folders_above(self.root) for name in _ZUUL)
        texts: dict[str, str] = {}
        for folder, path in paths:
            files = self.disk.files_below(path) if self.disk.is_folder(path) else [path]
            texts[folder] = texts.get(folder, "") + "".join(map(self.disk.peek, files))
        return texts

    def is_a_step_of_a_job(self, playbook: str) -> bool:
        """Zuul brings the roles, hosts and variables of the playbooks that its jobs name."""
        return any(
            os.path.splitext(os.path.relpath(playbook, folder))[0].join((" ", ".y")) in text
            for folder, text in self._jobs.items()
        )


def _of_galaxy(tree: Yaml) -> Yaml:
    dependencies = tree.get("dependencies") if isinstance(tree, dict) else None
    inner = dependencies.get("galaxy") if isinstance(dependencies, dict) else None
    return inner if isinstance(inner, dict) else tree


def _source(entry: Yaml) -> str:
    name = (entry.get("name") or entry.get("src")) if isinstance(entry, dict) else entry
    return name if isinstance(name, str) else ""


def _required_names(tree: Yaml) -> list[str]:
    entries = tree = _of_galaxy(tree)
    if isinstance(tree, dict):
        dependencies = tree.get("dependencies")
        entries = [*as_list(tree.get("roles")), *as_list(tree.get("collections"))]
        entries += list(dependencies) if isinstance(dependencies, dict) else []
    names = []
    for name in filter(None, map(_source, as_list(entries))):
        base = name.split(",")[0].rstrip("/").rpartition("/")[2].removesuffix(".git")
        names += [base, name.split(",")[-1]]
    return names
