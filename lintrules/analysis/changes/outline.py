"""A project as plays and roles, with what each calls, reads and leaves to the others."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from lintrules.analysis.changes import words
from lintrules.analysis.selection import Selection
from lintrules.knowledge.facts import FROM_OWN_MODULES
from lintrules.lazy_regex import regex
from lintrules.project.name_files import Kind, kind_of
from lintrules.project.name_uses import FileUses, Use
from lintrules.project.playbooks import Play
from lintrules.project.roles import RoleEntry
from lintrules.project.tasks import Task, leaves, parse_tasks
from lintrules.syntax.yaml_tree import as_list, has_yaml_suffix
from lintrules.walk.runs import imported_playbooks

_OF_ANSIBLE = (Kind.VARIABLES, Kind.METADATA, Kind.YAML, Kind.INVENTORY, Kind.TEMPLATE, Kind.BARE)
_UNKNOWN = regex(r"\{[{%].*[}%]\}")
_PATH_INTO_A_ROLE = regex(
    r"(?:\.\.|roles|\}\})/([\w.-]+|\{\{[^{}\n]*\}\})/(?:tasks|templates|vars|defaults|handlers)\b"
)
_INCLUDED = regex(r"""(?:include|_tasks):\s+(?:file: *)?["']?((?:\{\{.*?\}\}|[^\s"'])+)""")


class Unit:
    """A play, a role, or a file of tasks that lies outside any role."""

    def __init__(self, text: str, calls: Iterable[str], variables: Iterable[str]) -> None:
        """`variables` are those that `include_vars` would load."""
        self.text = text
        # Patterns for the names of the roles that it runs, or takes a file from.
        self.calls = {_pattern_for(name) for name in (*calls, *roles_in_paths(text))}
        self._variables = variables

    @cached_property
    def reads(self) -> set[str]:
        return words.in_expressions(self.text)

    @cached_property
    def results(self) -> set[str]:
        return words.registered(self.text)

    @cached_property
    def leaves(self) -> set[str]:
        """The names that later plays may get from it."""
        loaded = self._variables if "include_vars" in self.text else ()
        gathered = (fact for fact, module in FROM_OWN_MODULES.items() if module in self.text)
        return {*self.results, *words.facts_set(self.text), *loaded, *gathered}

    @cached_property
    def groups(self) -> list[str]:
        return words.groups_made(self.text)


class Outline:
    def __init__(self, selection: Selection) -> None:
        self._projects = projects = selection.projects
        self._disk = disk = selection.disk
        self.playbooks = {path: self._with_imports(path) for path in selection.playbooks}
        played = dict.fromkeys(path for each in self.playbooks.values() for path in each)
        self._role_folders = set(selection.roles)
        found = dict.fromkeys(map(projects.project_of, (*played, *selection.roles)))
        # A project's text includes that around its ansible.cfg.
        configs = filter(None, (project.config.path for project in found))
        self.roots = [*(project.root for project in found), *map(os.path.dirname, configs)]
        self._collections = {name for project in found for name in project.collections}
        self._files: dict[str | None, dict[str, Kind]] = defaultdict(dict)
        for project in found:
            for path in project.files:
                if (kind := kind_of(path, project.root)) in _OF_ANSIBLE and path not in played:
                    self._files[self.role_around(path)][path] = kind
        self._task_files = [path for path in selection.task_files if not self.role_around(path)]
        # Inventories, variables and templates that belong to no role.
        self.loose = {p: disk.peek(p) for p in self._files[None] if p not in self._task_files}
        self._played = list(played)
        self._beside_playbooks = {f"{os.path.dirname(path)}/roles" for path in played}
        self._real_path = disk.snapshot.real_path

    def role_around(self, path: str) -> str | None:
        while path and path not in self._role_folders:
            path = path.rpartition("/")[0]
        return path or None

    @cached_property
    def roles(self) -> dict[str, Unit]:
        return {folder: self._role(folder) for folder in sorted(self._role_folders)}

    @cached_property
    def plays(self) -> dict[Play, Unit]:
        return dict(pair for path in self._played for pair in self._plays(path))

    @cached_property
    def units(self) -> list[Unit]:
        return [*self.roles.values(), *self.plays.values(), *self.task_files.values()]

    @cached_property
    def task_files(self) -> dict[str, Unit]:
        return {
            path: Unit(self._disk.peek(path), self._called_in([path]), self._names_in([]))
            for path in self._task_files
        }

    @cached_property
    def with_unknown_imports(self) -> set[str]:
        """The playbooks that import one by a variable, or from a collection."""
        imports = ((p, imported_playbooks(self._projects.session_of(p), p)) for p in self._played)
        return {path for path, imported in imports if not all(map(self._disk.is_file, imported))}

    @cached_property
    def texts(self) -> dict[str, str]:
        """Of every file that Ansible may read."""
        paths = (*self._played, *(path for each in self._files.values() for path in each))
        return {path: self._disk.peek(path) for path in paths}

    def readers(self, name: str) -> Iterator[str]:
        """The files whose Jinja reads it."""
        for path, text in self.texts.items():
            may_read = name in text and name in words.variables_read(text)
            if may_read and self._has(path, name, Use.READ):
                yield path

    def defines(self, name: str) -> bool:
        """In a file of variables, or by a task."""
        paths = (path for path, text in self.texts.items() if name in text)
        return name in self.values or any(self._has(path, name, Use.DEFINED) for path in paths)

    def _has(self, path: str, name: str, use: Use) -> bool:
        kind = self._files[self.role_around(path)].get(path, Kind.YAML)
        return any(FileUses(self._disk, path, kind).places(name, use))

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """The text of each value that a file of variables or an inventory gives to a name."""
        found = defaultdict(list)
        for files in self._files.values():
            for path in (path for path, kind in files.items() if kind is not Kind.TEMPLATE):
                for name, value in words.definitions(self._disk.peek(path)):
                    found[name].append(value)
        return dict(found)

    @cached_property
    def callees(self) -> dict[Unit, set[Unit]]:
        patterns = {pattern for unit in self.units for pattern in unit.calls}
        named = {pattern: self._roles_like(pattern) for pattern in patterns}
        found = {
            unit: set[Unit]().union(*map(named.__getitem__, unit.calls)) for unit in self.units
        }
        own = set(self.roles.values())
        for unit in self.units if self.task_files else ():
            # A plain name in a role stands for a file of its own.
            names = (
                name for name in _INCLUDED.findall(unit.text) if unit not in own or "/" in name
            )
            for pattern in set(map(_pattern_for, names)):
                files = self.task_files.items()
                found[unit].update(u for path, u in files if fnmatchcase(path, f"*/{pattern}"))
        return found

    @cached_property
    def callers(self) -> dict[Unit, set[Unit]]:
        found: dict[Unit, set[Unit]] = {unit: set() for unit in self.units}
        for unit, called in self.callees.items():
            for each in called:
                found[each].add(unit)
        return found

    def _roles_like(self, pattern: str) -> set[Unit]:
        # A collection's role is called by three words.
        collection, _, short = pattern.rpartition(".")
        if "*" not in pattern:
            return {*self._by_name.get(pattern, ()), *self._by_name.get(short, ())}
        if "." in collection and not any(fnmatchcase(c, collection) for c in self._collections):
            return set()
        return {u for name, us in self._by_name.items() if fnmatchcase(name, short) for u in us}

    @cached_property
    def _by_name(self) -> dict[str, list[Unit]]:
        found = defaultdict(list)
        for folder, unit in self.roles.items():
            for name in self._projects.project_of(folder).role_at(folder).declared_names:
                found[name].append(unit)
        for parent in {os.path.dirname(folder) for folder in self.roles} | self._beside_playbooks:
            for name in self._disk.entries(parent):
                if linked := self.roles.get(self._real_path(f"{parent}/{name}")):
                    found[name].append(linked)
        return found

    def _with_imports(self, playbook: str) -> list[str]:
        found, session = [playbook], self._projects.session_of(playbook)
        for path in found:
            imported = filter(self._disk.is_file, imported_playbooks(session, path))
            found += [each for each in dict.fromkeys(imported) if each not in found]
        return found

    def _role(self, folder: str) -> Unit:
        files = self._files[folder]
        role = self._projects.project_of(folder).role_at(folder)
        calls = [*(str(entry.name) for entry in role.dependencies), *self._called_in(files)]
        # A link may lead into another role.
        owners = {self.role_around(self._real_path(p)) for p in self._disk.files_below(folder)}
        calls += (owner for owner in owners if owner and owner != folder)
        optional = (p for p, kind in files.items() if kind is Kind.VARIABLES and "/main." not in p)
        own = list(map(self._disk.peek, optional))
        return Unit("\n".join(map(self._disk.peek, files)), calls, self._names_in(own))

    def _plays(self, playbook: str) -> Iterator[tuple[Play, Unit]]:
        plays, lines = (
            self._projects.documents.plays(playbook),
            self._disk.peek(playbook).split("\n"),
        )
        for play, following in zip(plays, [*plays[1:], None], strict=False):
            end = max(following.at.line - 1, play.at.line) if following else None
            text = "\n".join(lines[play.at.line - 1 : end])
            entries = (RoleEntry(each, play.at) for each in as_list(play.written.get("roles")))
            calls = [str(entry.name) for entry in entries]
            calls += (name for tasks in play.sections.values() for name in _called_by(tasks))
            yield play, Unit(text, calls, self._names_in([]))

    def _names_in(self, texts: list[str]) -> Iterator[str]:
        """With those of the files that anything may load."""
        for path, text in self.loose.items():
            if has_yaml_suffix(path) and "_vars/" not in path:
                texts.append(text)
        yield from (name for text in texts for name, _ in words.definitions(text))

    def _called_in(self, paths: Iterable[str]) -> Iterator[str]:
        for path in filter(has_yaml_suffix, paths):
            if "_role" in self._disk.peek(path) and isinstance(
                tree := self._disk.parsed(path), list
            ):
                yield from _called_by(parse_tasks(tree))


def roles_in_paths(text: str) -> list[str]:
    return _PATH_INTO_A_ROLE.findall(text)


def _called_by(tasks: list[Task]) -> Iterator[str]:
    for task in leaves(tasks):
        if task.module in ("include_role", "import_role"):
            yield str(task.arguments.get("name") or task.arguments.get("role") or "*")


def _pattern_for(name: str) -> str:
    return os.path.basename(_UNKNOWN.sub("*", name).rstrip("/"))
