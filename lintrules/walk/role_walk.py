"""Walks roles: their dependencies, variables, tasks and handlers."""

from __future__ import annotations

import os
from collections.abc import Hashable
from dataclasses import replace

from lintrules import limits
from lintrules.jinja import finding_files
from lintrules.jinja.finding_files import Found
from lintrules.jinja.operations import join, to_bool
from lintrules.project.roles import Role, RoleEntry
from lintrules.project.tasks import FREE_FORM, Task, leaves, named_place
from lintrules.project.variable_files import Variables
from lintrules.syntax.jinja import is_template
from lintrules.syntax.position import Malformed, Position
from lintrules.syntax.yaml_tree import Yaml, has_yaml_suffix, position_of
from lintrules.trace.context import Context, Hop, Walkers
from lintrules.trace.steps import Outcome
from lintrules.values.faults import Fault, Kind
from lintrules.values.gaps import NO_GAPS, SUPPLIER, Gap, Unseen, vaults
from lintrules.values.guards import ALWAYS, NEVER, Guard
from lintrules.values.platforms import is_named_after_the_platform
from lintrules.values.terms import Value, has_holes, show, to_text
from lintrules.variables.definitions import Source
from lintrules.variables.hosts import Frame, Host
from lintrules.walk import includes
from lintrules.walk.include_names import candidates_for, file_name, is_static
from lintrules.walk.kept import RoleLayers
from lintrules.walk.stopping import support
from lintrules.walk.walk import Walk

# The files chosen by tasks_from, defaults_from, vars_from and handlers_from.
Parts = tuple[str, str, str, str]
MAIN: Parts = ("main", "main", "main", "main")


def _parts(arguments: dict[str, Value]) -> Parts:
    tasks, defaults, variables, handlers = [
        to_text(join([arguments[key]])) if arguments.get(key) else "main"
        for key in ("tasks_from", "defaults_from", "vars_from", "handlers_from")
    ]
    return tasks, defaults, variables, handlers


def _role_name(arguments: dict[str, Value]) -> Value:
    return arguments.get("name") or arguments.get("role") or arguments.get(FREE_FORM)


def _look_up(walk: Walk, name: Yaml, context: Context) -> tuple[str, Role | None]:
    if isinstance(name, str) and is_template(name) and context.play.hosts:
        host = context.play.hosts[0]
        name = walk.evaluate(host, context.frame, lambda: walk.evaluator.value(name)).value
    text = to_text(name)
    return text, None if has_holes(text) else walk.project.find_role(
        text, context.play.folder, context.role
    )


def _find(walk: Walk, written: Yaml, at: Position, context: Context, hosts: Walkers) -> Role | None:
    name, role = _look_up(walk, written, context)
    if role is None:
        walk.handlers.incomplete = True
    if role is None and context.off is None:
        folders = walk.project.role_folders(context.play.folder, context.role)
        reason = f"the role {show(name)} is not known"
        if not has_holes(name):
            searched = ", ".join(
                os.path.relpath(folder) for folder in folders if walk.project.holds(folder + "/")
            )
            elsewhere = [folder for folder in folders if not walk.project.holds(folder + "/")]
            reason = f"the role {name} is not in {', '.join(filter(None, [searched, *elsewhere]))}"
            fault = Fault(Kind.NO_ROLE, name, position_of(written, at), options=tuple(folders))
            walk.add_faults(named_place(at, f"role {name}"), context, hosts, fault)
            walk.trace.folders.update(f"{folder}/{name}" for folder in folders)
        walk.give_up(at, reason, hosts, SUPPLIER if has_holes(name) else Gap(Unseen.ROLE, name))
    return role


def _with_dependencies(
    walk: Walk, role: Role, context: Context, above: tuple[Role, ...] = ()
) -> list[Role]:
    """The role after all that it depends on."""
    key, known = (role, context.play.folder), walk.kept.dependencies
    if key not in known:
        found = known[key] = [role]
        inner, above = context._replace(roles=(role,)), (*above, role)
        for entry in role.dependencies:
            dependency = _look_up(walk, entry.name, inner)[1]
            if dependency in above:
                names = " -> ".join(r.name for r in (*above[above.index(dependency) :], dependency))
                walk.project.disk.report(
                    Malformed(entry.at, f"roles depend on each other: {names}")
                )
            elif dependency:
                below = _with_dependencies(walk, dependency, context, above)
                found[-1:] = [*(each for each in below if each not in found), role]
    return known[key]


def _layers(walk: Walk, role: Role, parts: Parts, context: Context) -> RoleLayers:
    key, known = (role, parts[1:3], context.play.folder), walk.kept.role_layers
    if key not in known:
        layers, files, gaps = [], [], NO_GAPS
        for folder, name, source in (
            ("defaults", parts[1], Source.DEFAULTS),
            ("vars", parts[2], Source.ROLE_VARS),
        ):
            found = Variables()
            for each in _with_dependencies(walk, role, context):
                found.extend(each.variables(folder, name if each is role else "main"))
            layers.append(
                walk.definitions.stack(*(walk.definitions.layer(m, source) for m in found.mappings))
            )
            files += found.files
            gaps |= vaults(found.unread) | ({SUPPLIER} if has_holes(name) else NO_GAPS)
        known[key] = RoleLayers(layers[0], layers[1], gaps, files)
    loaded = known[key]
    if id(loaded) not in walk.noted:
        walk.trace.files.update(loaded.files)
        walk.note_definitions(loaded.defaults)
        walk.note_definitions(loaded.variables)
        if walk.side is None:
            walk.noted.add(id(loaded))
    return loaded


def _inside(walk: Walk, role: Role, parts: Parts, context: Context, at: Position) -> Context:
    defaults, variables, *_ = _layers(walk, role, parts, context)
    outer, stack = context.frame, walk.definitions.stack
    key = (outer, role, parts[1:3], context.roles, context.play.folder)
    if key not in walk.kept.frames:
        chain = [each.path for each in (role, *reversed(context.roles))]
        search = (*chain, f"{role.path}/tasks", context.play.folder)
        magic = {"role_path": role.path, "role_name": role.name, "ansible_role_name": role.name}
        magic_layer = {name: walk.definitions.fixed(name, value) for name, value in magic.items()}
        for name, value in (
            ("ansible_search_path", search),
            ("ansible_parent_role_names", tuple(each.name for each in reversed(context.roles))),
            ("ansible_parent_role_paths", tuple(chain[1:])),
        ):
            magic_layer[name] = walk.definitions.shared(value, name, list(value))
        walk.kept.frames[key] = Frame(
            stack(outer.role_defaults, defaults),
            stack(outer.role_vars, variables, magic_layer),
            outer.task_vars,
            outer.parameters,
            outer.task_folder,
        )
    route = (*context.route, Hop(at, f"role {role.name}"))
    return context._replace(frame=walk.kept.frames[key], roles=(*context.roles, role), route=route)


def _expose(walk: Walk, exposed: list[RoleLayers]) -> None:
    play, stack = walk.fleet.play, walk.definitions.stack
    exposed = [layers for layers in exposed if (id(layers[0]), id(layers[1])) not in walk.exposed]
    if not exposed:
        return
    walk.exposed.update((id(layers[0]), id(layers[1])) for layers in exposed)
    defaults = stack(play.role_defaults, *(layers[0] for layers in exposed))
    variables = stack(play.role_vars, *(layers[1] for layers in exposed))
    walk.fleet.set_play(replace(play, role_defaults=defaults, role_vars=variables))


def load_static_roles(walk: Walk, entries: list[RoleEntry], context: Context) -> None:
    """Roles that a play lists or imports give it their variables and handlers from the start."""
    exposed: list[RoleLayers] = []
    seen: set[Hashable] = set()

    def load(name: Yaml, parts: Parts, at: Position, outer: Context) -> None:
        role = _look_up(walk, name, outer)[1]
        walk.handlers.incomplete |= role is None
        if role is None:
            return
        if (role, parts) in seen:
            scan_file(role.entry_file("tasks", parts[0]), at, outer)
            return
        seen.add((role, parts))
        inner = _inside(walk, role, parts, outer, at)
        for entry in role.dependencies:
            load(entry.name, MAIN, entry.at, inner)
        exposed.append(_layers(walk, role, parts, outer))
        walk.handlers.add_role(role, parts[3], inner)
        scan_file(role.entry_file("tasks", parts[0]), at, inner)

    def scan_file(path: str | None, at: Position, inner: Context) -> None:
        if path in inner.files:
            reason = (
                "this import leads back to its own file, and Ansible reads it before any `when`"
            )
            walk.project.disk.report(Malformed(at, reason))
        elif path and path not in seen and len(inner.files) < limits.INCLUDE_DEPTH:
            seen.add(path)
            scan(walk.project.tasks(path) or [], inner._replace(files=(*inner.files, path)))

    def scan(tasks: list[Task], inner: Context) -> None:
        for task in _imports_among(walk, tasks):
            if task.module == "import_role":
                load(_role_name(task.arguments), _parts(task.arguments), task.at, inner)
            else:
                paths = candidates_for(to_text(file_name(task.arguments)), task, inner)
                path = next(filter(walk.project.disk.is_file, paths), None)
                # The old `include` of its own file was left until the run reached it.
                if task.module != "include" or path not in inner.files:
                    scan_file(path, task.at, inner)

    for entry in entries:
        load(entry.name, MAIN, entry.at, context)
    walk.handlers.add(context.play.play.sections["handlers"], context)
    for section in ("pre_tasks", "tasks", "post_tasks"):
        scan(context.play.play.sections[section], context)
    _expose(walk, exposed)


def _imports_among(walk: Walk, tasks: list[Task]) -> list[Task]:
    if tasks and tasks[0] not in walk.kept.imports:
        walk.kept.imports[tasks[0]] = list(filter(is_static, leaves(tasks)))
    return walk.kept.imports[tasks[0]] if tasks else []


def listed_role(walk: Walk, entry: RoleEntry, context: Context, hosts: Walkers) -> None:
    """A role of `roles:` or of `dependencies:`, which runs once unless its parameters differ."""
    role = _find(walk, entry.name, entry.at, context, hosts)
    if role is None or context.roles.count(role) > 1:
        return
    if (
        walk.wanted_parts
        and not context.roles
        and (context.play.play, role) not in walk.wanted_parts
    ):
        return
    key = (role, entry.spelled)
    if not role.meta.get("allow_duplicates"):
        hosts = {
            host: guard
            for host, guard in hosts.items()
            if not guard.implies(walk.completed_roles.get((key, host), NEVER))
        }
    if not hosts:
        return
    inner = walk.inside(_inside(walk, role, MAIN, context, entry.at), entry.keywords)
    inner = inner.under(inner.keywords, walk.frame_with(inner.frame, entry.parameters, True))
    walk.guarded(entry.keywords, inner, hosts, lambda c, h: _run(walk, role, MAIN, c, h))
    # Under an inherited condition it may have been skipped, and Ansible then runs it again.
    if context.off is None:
        completed = walk.completed_roles
        passing = (host for host in hosts if _passes_conditions(walk, host, context))
        before: dict[tuple[Hashable, Host], Guard] = {
            (key, host): completed.get((key, host), NEVER) for host in passing
        }
        completed |= {(key, host): guard | hosts[host] for (_, host), guard in before.items()}
        walk.fleet.record(lambda: completed.update(before))


def _passes_conditions(walk: Walk, host: Host, context: Context) -> bool:
    when, at = context.keywords.when, context.play.play.at
    if not when:
        return True
    entry = walk.evaluate(host, context.frame, lambda: walk.evaluator.conditions(when, at))
    return entry.value is not None and entry.value.guard is ALWAYS


def include_role(
    walk: Walk,
    task: Task,
    arguments: dict[str, Value],
    outcome: Outcome | None,
    context: Context,
    hosts: Walkers,
) -> None:
    role = _find(walk, _role_name(arguments), task.at, context, hosts)
    if role is None:
        return
    parts = _parts(arguments)
    if to_bool(arguments.get("public", task.module == "import_role")) is not False:
        _expose(walk, [_layers(walk, role, parts, context)])
    inner = _inside(walk, role, parts, context, task.module_at)
    if parts[0] != "main" and not has_holes(parts[0]) and not role.entry_file("tasks", parts[0]):
        at = position_of(arguments["tasks_from"], task.at)
        tried = (f"{role.path}/tasks/{parts[0]}",)
        walk.add_faults(
            task, context, hosts, Fault(Kind.NO_FILE, parts[0], at, "tasks", options=tried)
        )
    _run(walk, role, parts, inner, hosts)


def _run(walk: Walk, role: Role, parts: Parts, context: Context, hosts: Walkers) -> None:
    walk.session.reach.roles.setdefault(role.path, walk.project)
    if not walk.trace.lone_role:
        walk.session.reach.groups_given.setdefault(role.path, set()).update(
            *[host.groups for host in hosts]
        )
    walk.trace.folders.add(role.path)
    walk.trace.files.update(
        filter(None, [role.entry_file("meta"), role.entry_file("meta", "argument_specs")])
    )
    gaps = _layers(walk, role, parts, context).gaps
    for host in hosts if gaps else ():
        walk.fleet.add_gaps(host, gaps)
    if len(context.route) > limits.INCLUDE_DEPTH:
        walk.give_up(
            context.route[-1].at,
            f"roles nest deeper than the limit of {limits.INCLUDE_DEPTH}",
            hosts,
        )
        return
    for entry in role.dependencies:
        listed_role(walk, entry, context, hosts)
    if context.off is None:
        walk.handlers.add_role(role, parts[3], context)
    remaining, was_ending = dict(walk.standing.remaining), walk.is_role_ending
    walk.is_role_ending = False
    _run_tasks(walk, role, parts[0], context, hosts)
    if walk.is_role_ending:
        walk.standing.remaining = remaining
    walk.is_role_ending = was_ending


def _run_tasks(walk: Walk, role: Role, name: str, context: Context, hosts: Walkers) -> None:
    def find(arm: Value, optional: bool) -> Found:
        text = to_text(arm)
        if not has_holes(text):
            main = role.entry_file("tasks", text)
            return [(ALWAYS, main)] if main else []
        pattern = f"{role.path}/tasks/{text}" + ("" if has_yaml_suffix(text) else ".yml")
        paths = finding_files.matching_files(walk.evaluator, [pattern])
        own = [path for path in paths if not includes.is_included_by_sibling(walk.session, path)]
        return finding_files.one_of(text, own)

    found = finding_files.for_each_name(walk.evaluator, name, find)
    if has_holes(name) and not found:
        walk.give_up(context.route[-1].at, f"the task file {show(name)} is not known", hosts)
    elif is_named_after_the_platform(name):
        support(walk, hosts, found)
    includes.walk_each(walk, found, context, hosts)
