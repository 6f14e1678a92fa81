"""From a playbook or a lone role to its traces: one, or one for each value of an unknown name."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from lintrules import limits
from lintrules.project.flags import NO_FLAGS, Flag, Flags
from lintrules.project.playbooks import Play
from lintrules.project.roles import Role
from lintrules.project.tagging import Tagging
from lintrules.syntax.yaml_tree import has_yaml_suffix
from lintrules.trace.trace import Alternative, Trace
from lintrules.values.gaps import SUPPLIER
from lintrules.variables.definitions import Source
from lintrules.variables.fleet import Fleet
from lintrules.variables.host_classes import FEW_HOSTS, Detail
from lintrules.walk import includes, lone_plays
from lintrules.walk.alternatives import alternatives
from lintrules.walk.comparing import compare
from lintrules.walk.detail import Allowance, left_together, told_apart, with_every_host
from lintrules.walk.flag_variables import variables_of_flags
from lintrules.walk.host_sorting import at_the_start, walk_sorted
from lintrules.walk.plays import Imported, walk_play, walk_playbook
from lintrules.walk.retrials import retry
from lintrules.walk.session import Session
from lintrules.walk.state import RunState, WalkTooLong
from lintrules.walk.tasks import TaskWalk
from lintrules.walk.walk import Walk

_CLASSES = Detail()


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
    flags: Flags = NO_FLAGS
    # The whole run is walked too, and its trace is the one that is given. See `comparing.py`.
    is_compared: bool = False


class _Way(NamedTuple):
    """How one walk of a run goes."""

    follows_flags: bool
    alternative: Alternative | None = None


def _begin(
    session: Session, run: Run, way: _Way, folder: str, detail: Detail = _CLASSES
) -> TaskWalk:
    flags = run.flags if way.follows_flags else NO_FLAGS
    environment = session.environment(run.inventories, folder)
    extra, gaps = session.extra_variables(run.extra_vars)
    fleet = Fleet(environment, extra, session.settings, detail, flags.limit)
    trace = Trace(session.facts, fleet, run.path)
    trace.partial.flags = run.flags
    trace.inventory_guessed = run.inventory_guessed
    trace.other_groups = run.other_groups
    trace.absent_inventories = run.absent_inventories
    trace.files.update(os.path.abspath(each[1:]) for each in run.extra_vars if each[:1] == "@")
    walk = TaskWalk(session, trace)
    walk.flags = flags
    walk.tagging = Tagging(session.project.config, flags) if any(flags.of(Flag.TAGS)) else None
    for name, definition in variables_of_flags(walk, flags).items():
        fleet.bind(name, definition)
    if run.is_compared and not way.follows_flags:
        walk.probes.switch_on()
    for host in trace.fleet.hosts.values():
        host.gaps = gaps
    for layer in fleet.inventories_of(fleet.hosts.values()):
        walk.note_definitions(layer)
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
    def walk_one(follows_flags: bool) -> Walk:
        walk_in = partial(_walk_in, session, run, _Way(follows_flags, alternative))
        environment = session.environment(run.inventories, os.path.dirname(run.path))
        if len(environment.inventory.hosts) > FEW_HOSTS:
            # A watcher asks about each host's groups, whether or not the run reads them.
            first = _CLASSES if session.watching else at_the_start(environment)
            walk = walk_sorted(walk_in, first, allowance)
            retry(walk, partial(walk_in, Detail(walk.fleet.leads)))
            return walk
        walk = walk_in(_CLASSES)
        if detail := with_every_host(walk.trace, allowance):
            walk = walk_in(detail)
        walk.trace.unfollowed += left_together(walk.trace, told_apart(walk.trace))
        retry(walk, partial(walk_in, _CLASSES))
        return walk

    return _as_asked(run, walk_one)


def _as_asked(run: Run, walk_one: Callable[[bool], Walk]) -> Walk:
    """`walk_one` is told whether to follow the flags."""
    walk = walk_one(not run.is_compared)
    if run.is_compared and any(run.flags):
        compare(walk.trace, walk_one(True).trace)
    return walk


def _walk_in(
    session: Session,
    run: Run,
    way: _Way,
    detail: Detail,
    prepare: Callable[[RunState], None] = lambda walk: None,
) -> Walk:
    walk = _begin(session, run, way, os.path.dirname(run.path), detail)
    walk.trace.alternative = alternative = way.alternative
    if alternative:
        definition = session.definitions.fixed(alternative.name, alternative.value, Source.EXTRA)
        walk.fleet.bind(alternative.name, definition)
    else:
        walk.include_sites = {}
    prepare(walk)
    try:
        walk_playbook(walk, run.path, Imported(session.keywords_for(run.flags.tags)))
    except WalkTooLong as stop:
        walk.give_up(
            stop.args[0], f"the run is longer than the limit of {limits.WALK_TASKS:,} tasks", {}
        )
    walk.end()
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
    below = filter(has_yaml_suffix, session.project.disk.files_below(folder))
    main = role.entry_file("tasks")
    for path in filter(None, [main, *sorted(below, key=lambda path: path.count("/"))]):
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
    return bool(tasks) and not session.has_reached(tasks or ())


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
    def walk_once(way: _Way, prepare: Callable[[RunState], None] = lambda walk: None) -> Walk:
        walk = _begin(session, run, way, folder)
        walk.trace.lone_role = True
        # Its caller may supply anything: variables, facts, handlers and privileges.
        walk.fleet.invented.gaps |= {SUPPLIER}
        prepare(walk)
        try:
            walk_play(walk, play, folder, Imported(session.keywords_for(run.flags.tags)))
        except WalkTooLong as stop:
            reason = f"the role is longer than the limit of {limits.WALK_TASKS:,} tasks"
            walk.give_up(stop.args[0], reason, {})
        walk.end()
        return walk

    def walk_one(follows_flags: bool) -> Walk:
        first = walk_once(_Way(follows_flags))
        retry(first, partial(walk_once, _Way(follows_flags)))
        return first

    return _finish(_as_asked(run, walk_one))
