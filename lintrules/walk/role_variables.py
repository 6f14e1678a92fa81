"""Finds the role that a name means, and gives its tasks their variables.

A role's tasks see, weakest first, the defaults of its dependencies, of the roles that led to it,
and its own. For vars, the order is those that led to it, its dependencies, and its own.
"""

from collections.abc import Hashable
from typing import NamedTuple

from lintrules.jinja.operations import join
from lintrules.project.project import FoundRole
from lintrules.project.roles import Role, RoleEntry
from lintrules.project.tasks import FREE_FORM
from lintrules.syntax.jinja import is_template
from lintrules.syntax.position import Malformed, Position
from lintrules.syntax.yaml_tree import Yaml, as_list
from lintrules.trace.context import Context, Hop
from lintrules.values.gaps import NO_GAPS, SUPPLIER, vaults
from lintrules.values.terms import Value, has_holes, to_text
from lintrules.variables.definitions import Layer, Source
from lintrules.variables.hosts import Frame, RoleUse
from lintrules.walk.kept import RoleLayers
from lintrules.walk.state import RunState


class Parts(NamedTuple):
    """The files that `tasks_from` and its like choose."""

    tasks: str = "main"
    defaults: str = "main"
    vars: str = "main"
    handlers: str = "main"


MAIN = Parts()
_PART_KEYS = [f"{kind}_from" for kind in Parts._fields]


def parts_in(arguments: dict[str, Value]) -> Parts:
    return Parts(
        *[to_text(join([arguments[k]])) if arguments.get(k) else "main" for k in _PART_KEYS]
    )


def role_name_in(arguments: dict[str, Value]) -> Value:
    name = arguments.get("name") or arguments.get("role") or arguments.get(FREE_FORM)
    # It may be a whole entry, as under `roles`.
    return name.get("role") or name.get("name") if isinstance(name, dict) else name


def look_up(walk: RunState, name: Yaml, context: Context) -> tuple[str, FoundRole | None]:
    if isinstance(name, str) and is_template(name) and context.play.hosts:
        host = context.play.hosts[0]
        name = walk.evaluate(host, context.frame, lambda: walk.evaluator.value(name)).value
    text, role = to_text(name), context.role
    if has_holes(text):
        return text, None
    listed = context.play.play.written.get("collections")
    collections = role.collections if role else tuple(map(str, as_list(listed)))
    return text, walk.project.find_role(text, context.play.folder, role, collections)


def layers_of(walk: RunState, role: Role, parts: Parts, context: Context) -> RoleLayers:
    loaded = _layers(walk, role, parts, context, ())
    if id(loaded) not in walk.noted:
        walk.trace.files.update(loaded.files)
        walk.note_definitions(loaded.defaults)
        walk.note_definitions(loaded.variables)
        if walk.side is None:
            walk.noted.add(id(loaded))
    return loaded


def _layers(
    walk: RunState, role: Role, parts: Parts, context: Context, above: tuple[Role, ...]
) -> RoleLayers:
    key, known = (role, parts[1:3], context.play.folder), walk.kept.role_layers
    if key in known:
        return known[key]
    below, exported = [], dict[Hashable, Layer]()
    for each, entry in _dependencies(walk, role, context, above):
        below.append(_layers(walk, each, MAIN, context, (*above, role)))
        # Of vars, a dependency that comes twice counts where it comes first.
        for dependency, layer in (
            *below[-1].exported.items(),
            ((each, entry.spelled), below[-1].variables),
        ):
            exported.setdefault(dependency, layer)
    definitions = walk.definitions
    defaults, variables = (
        role.variables("defaults", parts.defaults),
        role.variables("vars", parts.vars),
    )
    own_defaults = definitions.stack(
        *(definitions.layer(m, Source.DEFAULTS) for m in defaults.mappings)
    )
    own_variables = definitions.stack(
        *(definitions.layer(m, Source.ROLE_VARS) for m in variables.mappings)
    )
    inherited_defaults = definitions.stack(*(each.defaults for each in below))
    gaps = vaults([*defaults.unread, *variables.unread]).union(*(each.gaps for each in below))
    known[key] = RoleLayers(
        definitions.stack(inherited_defaults, own_defaults),
        definitions.stack(*exported.values(), own_variables),
        inherited_defaults,
        own_defaults,
        own_variables,
        gaps | ({SUPPLIER} if has_holes(parts.defaults + parts.vars) else NO_GAPS),
        frozenset((*defaults.files, *variables.files)).union(*(each.files for each in below)),
        exported,
    )
    return known[key]


def _dependencies(
    walk: RunState, role: Role, context: Context, above: tuple[Role, ...]
) -> list[tuple[Role, RoleEntry]]:
    found, inner, above = [], context._replace(roles=(role,)), (*above, role)
    for entry in role.dependencies:
        dependency = look_up(walk, entry.name, inner)[1]
        if dependency and dependency.role in above:
            circle = (*above[above.index(dependency.role) :], dependency.role)
            names = " -> ".join(each.name for each in circle)
            walk.project.disk.report(Malformed(entry.at, f"roles depend on each other: {names}"))
        elif dependency:
            found.append((dependency.role, entry))
    return found


def inside(
    walk: RunState,
    found: FoundRole,
    parts: Parts,
    context: Context,
    at: Position,
    entry: RoleEntry | None = None,
) -> Context:
    """`entry` is that of `roles` or `dependencies`; there is none for an include or import."""
    role, layer = found.role, walk.definitions.layer
    layers = layers_of(walk, role, parts, context)
    given = (entry.keywords.get("vars"), entry.parameters) if entry else (None, None)
    entry_vars, parameters = (
        walk.note_definitions(layer(written, source)) if written else {}
        for written, source in zip(given, (Source.TASK, Source.PARAMETER), strict=True)
    )
    key = (
        context.frame,
        found,
        parts[1:3],
        context.roles,
        context.play.folder,
        entry if any(given) else entry is None,
    )
    if key not in walk.kept.frames:
        chain = context.frame.chain
        # To Ansible, a role that depends on it is no parent.
        includers = (*context.roles[-1:] * (entry is None), *(chain[-1].includers if chain else ()))
        use = RoleUse(layers.own_defaults, layers.own_variables, entry_vars, parameters, includers)
        magic = _magic(walk, found, context, includers)
        walk.kept.frames[key] = _frame(walk, layers, use, magic, context.frame, entry is None)
    route = (*context.route, Hop(at, f"role {role.name}"))
    return context.but(
        frame=walk.kept.frames[key], roles=(*context.roles, role), route=route, is_completed=False
    )


def inside_entry(walk: RunState, found: FoundRole, entry: RoleEntry, context: Context) -> Context:
    inner = inside(walk, found, MAIN, context, entry.at, entry)
    inner = walk.with_tags(inner, entry.keywords) if "tags" in entry.keywords else inner
    return inner.under(inner.keywords.child(entry.keywords), inner.frame)


def _frame(
    walk: RunState, layers: RoleLayers, use: RoleUse, magic: Layer, outer: Frame, is_included: bool
) -> Frame:
    stack, chain = walk.definitions.stack, outer.chain
    handed_down = (layer for each in chain for layer in (each.entry_vars, each.variables))
    # The parameters of the including role outrank even the `vars` of the include.
    of_the_includer = chain[-1].parameters if chain and is_included else {}
    return Frame(
        stack(layers.inherited_defaults, *(each.defaults for each in chain), use.defaults)
        if chain
        else layers.defaults,
        stack(*handed_down, layers.variables, use.entry_vars, magic),
        outer.task_vars,
        stack(outer.role_parameters, use.parameters),
        stack(outer.parameters, of_the_includer),
        (*chain, use),
        outer.task_folder,
    )


def _magic(
    walk: RunState, found: FoundRole, context: Context, includers: tuple[Role, ...]
) -> Layer:
    role, outer = found.role, (each.path for each in reversed(context.roles))
    texts = {"role_path": role.path, "role_name": found.name, "ansible_role_name": found.full_name}
    # The play that stands in for a caller gives it by its path, as a real one seldom does.
    if found.name == role.path == context.play.folder:
        texts["role_name"] = texts["ansible_role_name"] = role.name
    lists: dict[str, tuple[str, ...]] = {
        "ansible_search_path": (role.path, *outer, f"{role.path}/tasks", context.play.folder)
    }
    if includers:
        lists["ansible_parent_role_names"] = tuple(each.name for each in includers)
        lists["ansible_parent_role_paths"] = tuple(each.path for each in includers)
    return {name: walk.definitions.fixed(name, text) for name, text in texts.items()} | {
        name: walk.definitions.shared(value, name, list(value)) for name, value in lists.items()
    }
