"""Walks roles: their dependencies and tasks, each as often as Ansible runs it."""

from __future__ import annotations

import os
from functools import partial

from lintrules import limits
from lintrules.jinja import finding_files
from lintrules.jinja.finding_files import ROLE_VARIABLES, Found
from lintrules.jinja.operations import to_flag
from lintrules.project.project import FoundRole
from lintrules.project.roles import Role, RoleEntry
from lintrules.project.tasks import Task, named_place
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Yaml, has_yaml_suffix, position_of
from lintrules.trace.context import Context, Walkers
from lintrules.trace.steps import Outcome
from lintrules.values.faults import Fault, Kind
from lintrules.values.gaps import SUPPLIER, Gap, Unseen
from lintrules.values.guards import ALWAYS
from lintrules.values.platforms import is_named_after_the_platform
from lintrules.values.terms import Value, has_holes, show, to_text
from lintrules.walk import includes
from lintrules.walk.repeats import Dependencies
from lintrules.walk.role_arguments import note_call
from lintrules.walk.role_completion import unless_completed
from lintrules.walk.role_loading import is_public, load_included_role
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
from lintrules.walk.stopping import support
from lintrules.walk.walk import Walk

_OF_GALAXY = ("src", "scm", "version")


def _find(
    walk: Walk, written: Yaml, at: Position, context: Context, hosts: Walkers
) -> FoundRole | None:
    name, found = look_up(walk, written, context)
    walk.handlers.incomplete |= found is None
    if context.off is not None or (found and not found.is_off_the_path):
        return found
    folders = walk.project.role_folders(context.play.folder, context.role)
    reason = f"the role {show(name)} is not known"
    if not has_holes(name):
        ours = [folder for folder in folders if walk.project.holds(folder + "/")]
        places = [*map(os.path.relpath, ours), *(each for each in folders if each not in ours)]
        reason = f"the role {name} is not in {', '.join(places)}"
        where = os.path.dirname(found.role.path) if found else ""
        fault = Fault(Kind.NO_ROLE, name, position_of(written, at), where, options=tuple(folders))
        walk.add_faults(named_place(at, f"role {name}"), context, hosts, fault)
        walk.trace.folders.update(f"{folder}/{name}" for folder in folders)
    if found is None:
        walk.give_up(at, reason, hosts, SUPPLIER if has_holes(name) else Gap(Unseen.ROLE, name))
    return found


def listed_role(
    walk: Walk,
    entry: RoleEntry,
    context: Context,
    hosts: Walkers,
    among: Dependencies | None = None,
) -> None:
    """A role of `roles:` or of `dependencies:`, which runs once unless its parameters differ."""
    found = _find(walk, entry.name, entry.at, context, hosts)
    if found is None or context.roles.count(role := found.role) > 1:
        return
    if (
        walk.wanted_parts
        and not context.roles
        and (context.play.play, role) not in walk.wanted_parts
    ):
        return

    # Galaxy's own keys in a dependency are no parameters.
    passed = tuple(
        key for key in entry.parameters if isinstance(key, str) and key not in _OF_GALAXY
    )

    def run(hosts: Walkers, is_completed: bool) -> None:
        inner = inside_entry(walk, found, entry, context)._replace(is_completed=is_completed)
        body = partial(_run, walk, role, MAIN, passed=passed, among=among)
        walk.guarded(entry.keywords, inner, hosts, body)

    may_repeat = bool(role.meta.get("allow_duplicates"))
    tagged = walk.with_tags(context, entry.keywords).tagged
    unless_completed(walk, (role, entry.spelled), tagged, may_repeat, context, hosts, run)


def include_role(
    walk: Walk,
    task: Task,
    arguments: dict[str, Value],
    outcome: Outcome | None,
    context: Context,
    hosts: Walkers,
) -> None:
    found = _find(walk, role_name_in(arguments), task.at, context, hosts)
    if found is None:
        return
    role, parts = found.role, parts_in(arguments)
    is_imported = task.module == "import_role"
    if not is_imported and _is_out_of_focus(walk, role):
        return
    public = is_public(walk, arguments, is_imported)
    # An import was loaded with its file, unless only the run has given it its name.
    if not (is_imported and walk.handlers.knows(role, parts.handlers)):
        load_included_role(walk, found, parts, task.module_at, context._replace(files=()), public)
    for kind, name in parts._asdict().items():
        if name != "main" and not has_holes(name) and _lacks(role, kind, name):
            at, tried = (
                position_of(arguments[f"{kind}_from"], task.at),
                (f"{role.path}/{kind}/{name}",),
            )
            what = "tasks" if kind in ("tasks", "handlers") else ROLE_VARIABLES
            walk.add_faults(
                task, context, hosts, Fault(Kind.NO_FILE, name, at, what, options=tried)
            )
    inner = inside(walk, found, parts, context, task.module_at)
    item = includes.spelled_item(outcome) if outcome and outcome.item else None
    key = role, (parts, repr(task.written.get("vars")), item)
    may_repeat = to_flag(arguments.get("allow_duplicates", True)) is not False
    passed = () if to_flag(arguments.get("rolespec_validate", True)) is True else None

    def run(hosts: Walkers, is_completed: bool) -> None:
        _run(walk, role, parts, inner.but(is_completed=is_completed), hosts, passed)

    unless_completed(walk, key, context.tagged, may_repeat, context, hosts, run)


def _is_out_of_focus(walk: Walk, role: Role) -> bool:
    focus = walk.session.reach.focus
    return focus is not None and role.path in focus.roles


def _lacks(role: Role, kind: str, name: str) -> bool:
    if kind in ("tasks", "handlers"):
        is_there = bool(role.entry_file(kind, name))
    else:
        is_there = bool(role.variables(kind, name).files)
    # Ansible does not look for the file if there is no such folder.
    return not is_there and (kind == "tasks" or role.disk.is_folder(f"{role.path}/{kind}"))


def _run(
    walk: Walk,
    role: Role,
    parts: Parts,
    context: Context,
    hosts: Walkers,
    passed: tuple[str, ...] | None,
    among: Dependencies | None = None,
) -> None:
    """`passed` names its parameters; it is None where its arguments are not validated."""
    if _is_out_of_focus(walk, role):
        return
    # Each role around it adds to the cost of its variables.
    walk.spent += len(context.roles) - 1
    walk.session.reach.roles.setdefault(role.path, walk.project)
    if not walk.trace.lone_role:
        walk.session.reach.groups_given.setdefault(role.path, set()).update(
            *[host.groups for host in hosts]
        )
    walk.trace.folders.add(role.path)
    walk.trace.files.update(
        filter(None, [role.entry_file("meta"), role.entry_file("meta", "argument_specs")])
    )
    gaps = layers_of(walk, role, parts, context).gaps
    for host in hosts if gaps else ():
        walk.fleet.add_gaps(host, gaps)
    if len(context.route) > limits.INCLUDE_DEPTH:
        walk.give_up(
            context.route[-1].at,
            f"roles nest deeper than the limit of {limits.INCLUDE_DEPTH}",
            hosts,
        )
        return
    if role.dependencies:
        _run_dependencies(walk, role, context, hosts, among or Dependencies(role.name))
    if context.off is None and not walk.handlers.knows(role, parts.handlers):
        walk.handlers.add_role(role, parts.handlers, context)
    if passed is not None:
        note_call(walk, role, parts.tasks, context, hosts, passed)
    remaining, was_ending = dict(walk.standing.remaining), walk.is_role_ending
    walk.is_role_ending = False
    _run_tasks(walk, role, parts.tasks, context, hosts)
    if walk.is_role_ending:
        walk.standing.remaining = remaining
    walk.is_role_ending = was_ending


def _run_dependencies(
    walk: Walk, role: Role, context: Context, hosts: Walkers, among: Dependencies
) -> None:
    for entry in role.dependencies:
        if not among.is_spent(entry):
            start = len(walk.trace.steps)
            listed_role(walk, entry, context, hosts, among)
            if len(walk.trace.steps) > start:
                among.note_run(entry)
        elif not among.is_reported:
            among.is_reported = True
            walk.give_up(entry.at, among.reason(entry), hosts)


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
