"""The ways into the analysis: a check of some paths, and the traces of one playbook."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from lintrules.analysis import screening
from lintrules.analysis.concluding import Analysis, conclude
from lintrules.analysis.flag_use import FlagUse
from lintrules.analysis.interpreter import tuned_interpreter, with_room_for_frames
from lintrules.analysis.projects import Projects, SettingsAt
from lintrules.analysis.selection import Selection
from lintrules.analysis.walks import Progress, Walks
from lintrules.errors import CannotCheck
from lintrules.project import discovery
from lintrules.project.disk import Disk
from lintrules.project.flags import NO_FLAGS, Flags
from lintrules.secrecy.screen import Screen
from lintrules.syntax.position import Unreadable
from lintrules.syntax.yaml_tree import has_yaml_suffix
from lintrules.trace.trace import Trace
from lintrules.walk.focus import Focus
from lintrules.walk.runs import Run, playbook_traces


def analyse(
    paths: Sequence[str],
    *,
    inventories: Sequence[str] = (),
    extra_vars: Sequence[str] = (),
    flags: Flags = NO_FLAGS,
    settings_at: SettingsAt,
    lenient: bool = False,
    changed: Sequence[str] | None = None,
    focus: Focus | None = None,
    progress: Progress | None = None,
    disk: Disk | None = None,
) -> Analysis:
    """`changed` are a commit's files, which decide whether a finding `is_touched`."""

    def walk_all() -> Analysis:
        projects = Projects(disk or Disk(), settings_at, inventories, extra_vars, flags)
        projects.reach.focus = focus
        walks = Walks(Selection(projects, paths or ["."], lenient), changed)
        walks.playbooks(progress)
        walks.what_no_playbook_reaches()
        if not walks.summary.playbooks and not lenient:
            raise CannotCheck(f"found nothing to check: {_why_nothing(projects.disk, paths)}")
        walks.summary.is_focused = focus is not None
        walks.unfollowed.update(walks.flag_use.require_matches())
        return conclude(walks)

    with tuned_interpreter():
        return with_room_for_frames(walk_all)


def _why_nothing(disk: Disk, paths: Sequence[str]) -> str:
    for path in paths:
        tree = disk.parsed(os.path.abspath(path)) if has_yaml_suffix(path) else None
        if isinstance(tree, Unreadable):
            return f"{path}:{tree.at.line}: {tree.reason}"
    return f"no playbook, role or task is in, or reaches, {', '.join(paths) or '.'}"


def traces(
    playbook: str,
    *,
    inventories: Sequence[str] = (),
    extra_vars: Sequence[str] = (),
    flags: Flags = NO_FLAGS,
    settings_at: SettingsAt,
    screen: Screen | None = None,
) -> Iterator[Trace]:
    """`screen` learns the secrets of each trace before it is given."""
    projects = Projects(Disk(), settings_at, inventories, extra_vars, flags)
    path = os.path.abspath(playbook)
    if not projects.disk.is_file(path) or not discovery.holds_plays(projects.disk, path):
        raise CannotCheck(f"{playbook} is not a playbook")
    flag_use = FlagUse(projects)

    def walked(run: Run) -> Iterator[Trace]:
        compared = replace(run, is_compared=any(run.flags))
        for trace in playbook_traces(projects.session_of(path), compared):
            flag_use.note(run, trace)
            shown = trace.narrowed or trace
            if screen:
                screening.tell_of(projects.reach, screen)
                screen.learn(trace.files | shown.files, run.extra_vars)
            yield shown

    with tuned_interpreter():
        runs = projects.runs(path)
        found: Iterable[Trace] = chain.from_iterable(map(walked, runs))
        if any(any(run.flags) for run in runs):
            # A flag that matches nothing is refused before anything is shown.
            found = list(found)
            flag_use.require_matches()
        yield from found
