"""What Ansible does with roles as it reads a play or an included file, before any task of it runs.

Each role that is listed or imported there gives the play its handlers and, if it is public, its
variables. Of those that come twice, the later place counts.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from lintrules import limits
from lintrules.jinja.operations import to_flag
from lintrules.project.project import FoundRole
from lintrules.project.roles import Role, RoleEntry
from lintrules.project.tasks import Task
from lintrules.syntax.position import Malformed, Position
from lintrules.trace.context import Context
from lintrules.values.terms import Value, to_text
from lintrules.walk.include_names import candidates_for, file_name, is_static
from lintrules.walk.kept import RoleLayers
from lintrules.walk.role_variables import (
    MAIN,
    Parts,
    inside,
    inside_entry,
    layers_of,
    look_up,
    parts_in,
    role_name_in,
)
from lintrules.walk.walk import Walk


class _HandlerFile(NamedTuple):
    role: Role
    name: str
    # The entry of `roles` that gives it variables of its own.
    entry: RoleEntry | None = None


# Leads from one context into another: a block, an import or a role.
_Turn = Callable[[Context], Context]


class _Loaded:
    """What a role or a list of tasks brings. It is the same wherever they are used."""

    def __init__(self) -> None:
        self.handlers: dict[_HandlerFile, tuple[_Turn, ...]] = {}
        # By their `id`.
        self.public: dict[int, RoleLayers] = {}

    def add(self, later: "_Loaded", *way: _Turn) -> None:
        for file, rest in later.handlers.items():
            self.handlers.pop(file, None)
            self.handlers[file] = (*way, *rest)
        for layers in later.public.values():
            self.expose(layers)

    def for_entry(self, role: Role, entry: RoleEntry) -> "_Loaded":
        """With the role's own handlers kept apart from those of its other entries."""
        apart = _Loaded()
        apart.public = self.public
        for file, way in self.handlers.items():
            apart.handlers[file._replace(entry=entry) if file.role is role else file] = way
        return apart

    def expose(self, layers: RoleLayers) -> None:
        self.public.pop(id(layers), None)
        self.public[id(layers)] = layers

    def give_handlers(self, walk: Walk, outer: Context) -> None:
        for (role, name, _), way in self.handlers.items():
            context = outer
            for turn in way if role.entry_file("handlers", name) else ():
                context = turn(context)
            walk.handlers.add_role(role, name, context)


def is_public(walk: Walk, arguments: dict[str, Value], is_imported: bool) -> bool:
    if arguments.get("public") is not None:
        return to_flag(arguments["public"]) is not False
    config = walk.project.config
    return (
        is_imported
        if config.get("private_role_vars") is None
        else not config.flag("private_role_vars")
    )


def load_play(walk: Walk, entries: list[RoleEntry], context: Context) -> None:
    loader, listed, imported = _Loader(walk), _Loaded(), _Loaded()
    for entry in entries:
        if found := loader.look_up(entry.name, context):
            turn = partial(inside_entry, walk, found, entry)
            own, nested = loader.role(found, MAIN, entry.at, turn, context)
            has_variables = entry.parameters or entry.keywords.get("vars")
            listed.add(own.for_entry(found.role, entry) if has_variables else own, turn)
            imported.add(nested, turn)
            if is_public(walk, {}, True):
                listed.expose(layers_of(walk, found.role, MAIN, context))
    sections = context.play.play.sections
    for section in ("pre_tasks", "post_tasks", "tasks"):
        imported.add(loader.scan(sections[section], context))
    listed.give_handlers(walk, context)
    walk.handlers.add(sections["handlers"], context)
    imported.give_handlers(walk, context)
    walk.expose([*listed.public.values(), *imported.public.values()])


def load_included_role(
    walk: Walk, found: FoundRole, parts: Parts, at: Position, context: Context, public: bool
) -> None:
    _take(walk, _Loader(walk).brought_in(found, parts, at, context, public), context)


def load_included_file(walk: Walk, path: str, context: Context) -> None:
    if _imports_among(walk, tasks := walk.project.tasks(path) or []):
        _take(walk, _Loader(walk).scan(tasks, context._replace(files=(path,))), context)


def _take(walk: Walk, loaded: _Loaded, context: Context) -> None:
    loaded.give_handlers(walk, context)
    walk.expose([*loaded.public.values()])


def _imports_among(walk: Walk, tasks: list[Task]) -> list[tuple[Task, ...]]:
    """Each after the blocks around it."""
    if tasks and tasks[0] not in walk.kept.imports:
        walk.kept.imports[tasks[0]] = list(_imports(tasks))
    return walk.kept.imports[tasks[0]] if tasks else []


def _imports(tasks: list[Task]) -> Iterator[tuple[Task, ...]]:
    for task in tasks:
        if is_static(task):
            yield (task,)
        for section in task.sections.values():
            yield from ((task, *inner) for inner in _imports(section))


class _Loader:
    def __init__(self, walk: Walk) -> None:
        self.walk = walk
        self._roles: dict[tuple[Role, Parts], tuple[_Loaded, _Loaded]] = {}
        self._files: dict[str, _Loaded] = {}

    def look_up(self, name: Value, context: Context) -> FoundRole | None:
        found = look_up(self.walk, name, context)[1]
        self.walk.handlers.incomplete |= found is None
        return found

    def brought_in(
        self, found: FoundRole, parts: Parts, at: Position, outer: Context, public: bool
    ) -> _Loaded:
        loaded, turn = _Loaded(), partial(inside, self.walk, found, parts, at=at)
        for part in reversed(self.role(found, parts, at, turn, outer)):
            loaded.add(part, turn)
        if public:
            loaded.expose(layers_of(self.walk, found.role, parts, outer))
        return loaded

    def role(
        self, found: FoundRole, parts: Parts, at: Position, turn: _Turn, outer: Context
    ) -> tuple[_Loaded, _Loaded]:
        """Its handlers, after those of its dependencies; and what any of them imports."""
        role = found.role
        path = role.entry_file("tasks", parts.tasks)
        if (role, parts) in self._roles:
            self._leads_back(path, at, outer)
            return self._roles[role, parts]
        own, nested = self._roles[role, parts] = _Loaded(), _Loaded()
        inner = turn(outer)
        for each in role.dependencies:
            if (
                dependency := self.look_up(each.name, inner)
            ) and dependency.role not in inner.roles:
                onward = partial(inside_entry, self.walk, dependency, each)
                its_own, its_nested = self.role(dependency, MAIN, each.at, onward, inner)
                own.add(its_own, onward)
                nested.add(its_nested, onward)
        own.handlers[_HandlerFile(role, parts.handlers)] = ()
        nested.add(self._file(path, at, inner))
        return own, nested

    def _leads_back(self, path: str | None, at: Position, context: Context) -> bool:
        if path in context.files:
            reason = (
                "this import leads back to its own file, and Ansible reads it before any `when`"
            )
            self.walk.project.disk.report(Malformed(at, reason))
        return path in context.files

    def _file(self, path: str | None, at: Position, inner: Context) -> _Loaded:
        if (
            not path
            or self._leads_back(path, at, inner)
            or len(inner.files) >= limits.INCLUDE_DEPTH
        ):
            return _Loaded()
        if path not in self._files:
            tasks = self.walk.project.tasks(path) or []
            if not _imports_among(self.walk, tasks):
                return _Loaded()
            self._files[path] = self.scan(tasks, inner.but(files=(*inner.files, path)))
        return self._files[path]

    def scan(self, tasks: list[Task], inner: Context) -> _Loaded:
        walk, loaded = self.walk, _Loaded()
        for *blocks, task in _imports_among(walk, tasks):
            way = [partial(walk.inside, written=each.written) for each in (*blocks, task)]
            arguments = task.arguments
            if task.module != "import_role":
                paths = candidates_for(walk.project, to_text(file_name(arguments)), task, inner)
                path = next(filter(walk.project.disk.is_file, paths), None)
                # The old `include` of its own file was left until the run reached it.
                if task.module != "include" or path not in inner.files:
                    loaded.add(self._file(path, task.at, inner), *way)
            elif found := self.look_up(role_name_in(arguments), inner):
                public = is_public(walk, arguments, True)
                loaded.add(
                    self.brought_in(found, parts_in(arguments), task.at, inner, public), *way
                )
        return loaded
