"""From a playbook or a lone role to its traces: one, or one for each value of an unknown name."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from lintrules import limits
from lintrules.project.playbooks import Play
from lintrules.project.roles import Role
from lintrules.syntax.yaml_tree import has_yaml_suffix
from lintrules.trace.trace import Alternative, Trace
from lintrules.values.gaps import SUPPLIER
from lintrules.variables.definitions import Source
from lintrules.variables.fleet import Fleet
from lintrules.variables.host_classes import Detail
from lintrules.walk import includes, lone_plays
from lintrules.walk.alternatives import alternatives
from lintrules.walk.detail import Allowance, left_together, with_each_kind
from lintrules.walk.plays import Imported, walk_play, walk_playbook
from lintrules.walk.retrials import retry
from lintrules.walk.session import Session
from lintrules.walk.state import RunState, WalkTooLong
from lintrules.walk.tasks import TaskWalk
from lintrules.walk.walk import Walk

_CLASSES = Detail({})


@dataclass(frozen=True)
class Run:
    # A playbook, or the folder of a role that no playbook uses.
    path: str
    inventories: tuple[str, ...] = ()
    extra_vars: tuple[str, ...] = ()
    # The inventory is a sample, or nothing shows that the playbook is for it.
    inventory_guessed: bool = False
    # For one that was only recognised: the groups of the project's other environments.
    other_groups: frozenset[str] | None = None
    # What ansible.cfg names as its inventory, but the project does not hold.
    absent_inventories: tuple[str, ...] = ()


def _begin(session: Session, run: Run, folder: str, detail: Detail = _CLASSES) -> TaskWalk:
    environment = session.environment(run.inventories, folder)
    extra, gaps = session.extra_variables(run.extra_vars)
    trace = Trace(session.facts, Fleet(environment, extra, session.settings, detail), run.path)
    trace.inventory_guessed = run.inventory_guessed
    trace.other_groups = run.other_groups
    trace.absent_inventories = run.absent_inventories
    trace.files.update(os.path.abspath(each[1:]) for each in run.extra_vars if each[:1] == "@")
    walk = TaskWalk(session, trace)
    for host in trace.fleet.hosts.values():
        host.gaps = gaps
        walk.note_definitions(host.inventory)
    return walk


def _finish(walk: Walk) -> Trace:
    trace = walk.trace
    for environment in (walk.fleet.environment, *trace.environments):
        trace.files |= environment.files
        trace.folders.update(environment.variable_folders())
    trace.files.update(filter(None, [walk.project.config.path]))
    trace.files.update([trace.chosen_release.source] * trace.chosen_release.is_file)
    if walk.project.config.hides_all_tasks:
        walk.session.reach.no_log_files.update(at.path for at in walk.project.disk.problems)
    walk.session.reached.update(trace.reached)
    return trace


def _walk(
    session: Session, run: Run, alternative: Alternative | None, allowance: Allowance
) -> Walk:
    walk = _walk_in(_CLASSES, session, run, alternative)
    for refine in (allowance.with_every_host, with_each_kind):
        if detail := refine(walk.trace):
            walk = _walk_in(detail, session, run, alternative)
    walk.trace.unfollowed += left_together(walk.trace)
    retry(walk, partial(_walk_in, _CLASSES, session, run, alternative))
    return walk


def _walk_in(
    detail: Detail,
    session: Session,
    run: Run,
    alternative: Alternative | None,
    prepare: Callable[[RunState], None] = lambda walk: None,
) -> Walk:
    walk = _begin(session, run, os.path.dirname(run.path), detail)
    walk.trace.alternative = alternative
    if alternative:
        definition = session.definitions.fixed(alternative.name, alternative.value, Source.EXTRA)
        walk.fleet.bind(alternative.name, definition)
    else:
        walk.include_sites = {}
    prepare(walk)
    try:
        walk_playbook(walk, run.path, Imported(session.no_keywords))
    except WalkTooLong as stop:
        walk.give_up(
            stop.args[0], f"the run is longer than the limit of {limits.WALK_TASKS:,} tasks", {}
        )
    return walk


def imported_playbooks(session: Session, path: str) -> list[str]:
    """Those that the playbook imports by a plain name."""
    names = (
        str(play.imports).split(" ")[0] for play in session.project.plays(path) if play.imports
    )
    return [os.path.normpath(os.path.join(os.path.dirname(path), name)) for name in names]


def playbook_traces(session: Session, run: Run) -> Iterator[Trace]:
    allowance = Allowance()
    first = _walk(session, run, None, allowance)
    yield _finish(first)
    reached = set(first.trace.reached)
    for alternative in alternatives(first, reached):
        trace = _finish(_walk(session, run, alternative, allowance))
        reached.update(trace.reached)
        yield trace


def role_traces(session: Session, role: Role, run: Run) -> Iterator[Trace]:
    """Walk a role as a play of its own, from each task file that nothing has reached."""
    folder = f"{role.path}/tasks"
    names = [name for name in session.project.disk.entries(folder) if has_yaml_suffix(name)]
    main = role.entry_file("tasks")
    for path in filter(None, [main, *(f"{folder}/{name}" for name in names)]):
        if _is_unreached(session, path):
            if path == main or not includes.is_included_by_sibling(session, path):
                play = lone_plays.for_tasks(
                    path, role, session.reach.groups_given.get(role.path, ())
                )
                yield _walk_alone(session, run, play, role.path)
    if (handlers := role.entry_file("handlers")) and _is_unreached(session, handlers):
        yield file_trace(session, handlers, run)


def _is_unreached(session: Session, path: str) -> bool:
    tasks = session.project.tasks(path)
    return bool(tasks) and session.reached.isdisjoint(tasks or ())


def file_trace(session: Session, path: str, run: Run) -> Trace:
    """Walk a file of tasks or handlers that nothing reaches, with the role that it lies in."""
    project = session.project
    around = re.fullmatch(r"(.+)/(?:tasks|handlers)/(?:[^/]+/){0,2}[^/]+", path)
    is_own = around and f"{around[1]}/".startswith(os.path.dirname(project.top))
    role = project.role_at(around[1]) if around and is_own else None
    folder = role.path if role else os.path.dirname(path)
    tasks = project.tasks(path) or []
    if lone_plays.are_handlers(path, tasks):
        play = lone_plays.for_handlers(path, tasks, role)
    else:
        play = lone_plays.for_tasks(path, role)
    return _walk_alone(session, run, play, folder)


def _walk_alone(session: Session, run: Run, play: Play, folder: str) -> Trace:
    def walk_once(prepare: Callable[[RunState], None] = lambda walk: None) -> Walk:
        walk = _begin(session, run, folder)
        walk.trace.lone_role = True
        # Its caller may supply anything: variables, facts, handlers and privileges.
        walk.fleet.invented.gaps |= {SUPPLIER}
        prepare(walk)
        try:
            walk_play(walk, play, folder, Imported(session.no_keywords))
        except WalkTooLong as stop:
            reason = f"the role is longer than the limit of {limits.WALK_TASKS:,} tasks"
            walk.give_up(stop.args[0], reason, {})
        return walk

    first = walk_once()
    retry(first, walk_once)
    return _finish(first)
