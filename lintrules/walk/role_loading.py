"""What Ansible does with roles as it reads a play or an included file, before any task of it runs.

Each role that is listed or imported there gives the play its handlers and, if it is public, its
variables. Of those that come twice, the later place counts.
"""

from dataclasses import replace
from typing import NamedTuple

from lintrules import limits
from lintrules.jinja.operations import to_flag
from lintrules.project.project import FoundRole
from lintrules.project.roles import Role, RoleEntry
from lintrules.project.tasks import Task, leaves
from lintrules.syntax.position import Malformed, Position
from lintrules.trace.context import Context
from lintrules.values.terms import Value, to_text
from lintrules.walk.include_names import candidates_for, file_name, is_static
from lintrules.walk.kept import RoleLayers
from lintrules.walk.role_variables import (
    MAIN,
    Parts,
    inside,
    layers_of,
    look_up,
    parts_in,
    role_name_in,
)
from lintrules.walk.walk import Walk


class _HandlerFile(NamedTuple):
    role: Role
    name: str


_HandlerFiles = dict[_HandlerFile, Context]


def is_public(walk: Walk, arguments: dict[str, Value], is_imported: bool) -> bool:
    if arguments.get("public") is not None:
        return to_flag(arguments["public"]) is not False
    config = walk.project.config
    return (
        is_imported
        if config.get("private_role_vars") is None
        else not config.flag("private_role_vars")
    )


def expose(walk: Walk, roles: list[RoleLayers]) -> None:
    roles = list({id(each): each for each in reversed(roles)}.values())[::-1]
    if roles and list(walk.exposed)[-len(roles) :] != list(map(id, roles)):
        for each in roles:
            walk.exposed.pop(id(each), None)
            walk.exposed[id(each)] = None
        play, stack = walk.fleet.play, walk.definitions.stack
        defaults = stack(play.role_defaults, *(each.defaults for each in roles))
        variables = stack(play.role_vars, *(each.variables for each in roles))
        walk.fleet.set_play(replace(play, role_defaults=defaults, role_vars=variables))


def load_play(walk: Walk, entries: list[RoleEntry], context: Context) -> None:
    loader, listed, public = _Loader(walk), _HandlerFiles(), []
    for entry in entries:
        if found := loader.look_up(entry.name, context):
            _extend(listed, loader.role(found, MAIN, entry.at, context, entry))
            public += [layers_of(walk, found.role, MAIN, context)] * is_public(walk, {}, True)
    sections = context.play.play.sections
    for section in ("pre_tasks", "post_tasks", "tasks"):
        loader.scan(sections[section], context)
    _add_handlers(walk, listed)
    walk.handlers.add(sections["handlers"], context)
    loader.finish(public)


def load_included_role(
    walk: Walk, found: FoundRole, parts: Parts, at: Position, context: Context, public: bool
) -> None:
    loader = _Loader(walk)
    loader.bring_in(found, parts, at, context, public)
    loader.finish([])


def load_included_file(walk: Walk, path: str, context: Context) -> None:
    if _imports_among(walk, tasks := walk.project.tasks(path) or []):
        loader = _Loader(walk)
        loader.scan(tasks, context._replace(files=(path,)))
        loader.finish([])


def _extend(files: _HandlerFiles, later: _HandlerFiles) -> None:
    for file, context in later.items():
        files.pop(file, None)
        files[file] = context


def _add_handlers(walk: Walk, files: _HandlerFiles) -> None:
    for (role, name), context in files.items():
        walk.handlers.add_role(role, name, context)


def _imports_among(walk: Walk, tasks: list[Task]) -> list[Task]:
    if tasks and tasks[0] not in walk.kept.imports:
        walk.kept.imports[tasks[0]] = list(filter(is_static, leaves(tasks)))
    return walk.kept.imports[tasks[0]] if tasks else []


class _Loader:
    def __init__(self, walk: Walk) -> None:
        self.walk = walk
        # Of the roles that are imported.
        self._handlers: _HandlerFiles = {}
        self._public: list[RoleLayers] = []
        self._roles: dict[tuple[Role, Parts], _HandlerFiles] = {}
        self._files: set[str] = set()

    def finish(self, listed: list[RoleLayers]) -> None:
        _add_handlers(self.walk, self._handlers)
        expose(self.walk, [*listed, *self._public])

    def look_up(self, name: Value, context: Context) -> FoundRole | None:
        found = look_up(self.walk, name, context)[1]
        self.walk.handlers.incomplete |= found is None
        return found

    def bring_in(
        self, found: FoundRole, parts: Parts, at: Position, outer: Context, public: bool
    ) -> None:
        _extend(self._handlers, self.role(found, parts, at, outer))
        self._public += [layers_of(self.walk, found.role, parts, outer)] * public

    def role(
        self,
        found: FoundRole,
        parts: Parts,
        at: Position,
        outer: Context,
        entry: RoleEntry | None = None,
    ) -> _HandlerFiles:
        """Gives its handlers, after those of its dependencies."""
        role, inner = found.role, outer
        if (role, parts) not in self._roles:
            files = self._roles[role, parts] = {}
            inner = inside(self.walk, found, parts, outer, at, entry)
            for each in role.dependencies:
                if dependency := self.look_up(each.name, inner):
                    _extend(files, dict(self.role(dependency, MAIN, each.at, inner, each)))
            files[_HandlerFile(role, parts.handlers)] = inner
        self._scan_file(role.entry_file("tasks", parts.tasks), at, inner)
        return self._roles[role, parts]

    def _scan_file(self, path: str | None, at: Position, inner: Context) -> None:
        project = self.walk.project
        if path in inner.files:
            reason = (
                "this import leads back to its own file, and Ansible reads it before any `when`"
            )
            project.disk.report(Malformed(at, reason))
        elif path and path not in self._files and len(inner.files) < limits.INCLUDE_DEPTH:
            self._files.add(path)
            if _imports_among(self.walk, tasks := project.tasks(path) or []):
                self.scan(tasks, inner._replace(files=(*inner.files, path)))

    def scan(self, tasks: list[Task], inner: Context) -> None:
        for task in _imports_among(self.walk, tasks):
            arguments = task.arguments
            if task.module != "import_role":
                paths = candidates_for(to_text(file_name(arguments)), task, inner)
                path = next(filter(self.walk.project.disk.is_file, paths), None)
                # The old `include` of its own file was left until the run reached it.
                if task.module != "include" or path not in inner.files:
                    self._scan_file(path, task.at, inner)
            elif found := self.look_up(role_name_in(arguments), inner):
                public = is_public(self.walk, arguments, True)
                self.bring_in(found, parts_in(arguments), task.at, inner, public)
