"""Walks every run of the named paths, and asks every rule about each trace."""

import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from lintrules.analysis import screening
from lintrules.analysis.collecting import Collector, is_under, places_of
from lintrules.analysis.coverage import passed_over, span_of, written_tasks
from lintrules.analysis.projects import Projects, SettingsAt
from lintrules.analysis.selection import Selection
from lintrules.errors import CannotCheck
from lintrules.project import discovery
from lintrules.project.disk import Disk
from lintrules.project.tasks import leaves
from lintrules.rules.finding import Finding, Related, TaskSpan
from lintrules.rules.registry import RULES
from lintrules.rules.reporting import GUESSED_INVENTORY
from lintrules.run import includes
from lintrules.run.files import is_within
from lintrules.run.ownership import Owners
from lintrules.run.runs import (
    Run,
    file_trace,
    imported_playbooks,
    is_unreached,
    playbook_traces,
    role_traces,
)
from lintrules.run.trace import Trace
from lintrules.secrecy.screen import Screen
from lintrules.summary import Summary
from lintrules.syntax.position import Position, Unreadable
from lintrules.syntax.yaml_tree import has_yaml_suffix
from lintrules.values.faults import Fault

Progress = Callable[[str, int, int], None]


@dataclass
class Analysis:
    """Every text in it has passed the screen."""

    screen: Screen
    findings: list[Finding] = field(default_factory=list)
    summary: Summary = field(default_factory=Summary)
    tasks: list[TaskSpan] = field(default_factory=list)
    # The SHA-256 of each file as it was read.
    digests: dict[str, str] = field(default_factory=dict)


@contextmanager
def _tuned_interpreter() -> Iterator[None]:
    """Evaluation recurses deeply, and makes many objects that live to the end."""
    depth, thresholds = sys.getrecursionlimit(), gc.get_threshold()
    sys.setrecursionlimit(max(depth, 2500))
    gc.set_threshold(1_500_000, 5, 100)
    try:
        yield
    finally:
        sys.setrecursionlimit(depth)
        gc.set_threshold(*thresholds)


def analyse(
    paths: Sequence[str],
    *,
    inventories: Sequence[str] = (),
    extra_vars: Sequence[str] = (),
    settings_at: SettingsAt,
    lenient: bool = False,
    changed: Sequence[str] | None = None,
    progress: Progress | None = None,
    disk: Disk | None = None,
) -> Analysis:
    """`changed` are a commit's files, which decide whether a finding `is_touched`."""
    with _tuned_interpreter():
        projects = Projects(disk or Disk(), settings_at, inventories, extra_vars)
        check = _Check(Selection(projects, paths or ["."], lenient), changed)
        check.playbooks(progress)
        check.what_no_playbook_reaches()
        if not check.analysis.summary.playbooks and not lenient:
            raise CannotCheck(f"found nothing to check: {_why_nothing(projects.disk, paths)}")
        return check.finish()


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
    settings_at: SettingsAt,
    screen: Screen | None = None,
) -> Iterator[Trace]:
    """`screen` learns the secrets of each trace before it is given."""
    projects, path = (
        Projects(Disk(), settings_at, inventories, extra_vars),
        os.path.abspath(playbook),
    )
    if not projects.disk.is_file(path) or not discovery.holds_plays(projects.disk, path):
        raise CannotCheck(f"{playbook} is not a playbook")
    with _tuned_interpreter():
        for run in projects.runs(path):
            for trace in playbook_traces(projects.session_of(path), run):
                if screen:
                    screening.tell_of(projects.reach, screen)
                    screen.learn(trace.files, run.extra_vars)
                yield trace


class _Check:
    def __init__(self, selection: Selection, changed: Sequence[str] | None) -> None:
        self.selection = selection
        self.projects = selection.projects
        self.changed = None if changed is None else list(map(os.path.abspath, changed))
        self.collector = Collector()
        self.analysis = Analysis(Screen(selection.disk), digests=selection.disk.digests)
        self.unfollowed: set[Related] = set()
        self.inputs: set[Fault] = set()
        self.extra_vars: set[str] = set()
        # The tasks that certainly run with an inventory which the playbook is known to be for.
        self.decided: set[Position] = set()
        # The files whose tasks are counted.
        self.files: set[str] = set()

    def playbooks(self, progress: Progress | None) -> None:
        selection, projects = self.selection, self.projects
        whole = [
            p for p in selection.playbooks if p in selection.named or not selection.excludes(p)
        ]
        sessions = {path: projects.session_of(path) for path in (*whole, *selection.others)}
        projects.reach.checked_playbooks = set(sessions)
        # One that another imports is walked there, with what that one has set up.
        imported = {each for path in sessions for each in imported_playbooks(sessions[path], path)}
        listed = {
            p for each in sessions.values() for run in each.settings.runs for p in run.playbooks
        }
        tops = [p for p in sessions if p not in imported or p in selection.named or p in listed]
        covered: set[str] = set()
        for done, path in enumerate([*tops, *(p for p in sessions if p not in tops)]):
            if path in tops or path not in covered:
                if progress:
                    progress(path, min(done, len(tops)), len(tops))
                runs = projects.runs(path)
                self.decided.clear()
                for run in runs:
                    for trace in playbook_traces(sessions[path], run):
                        if runs[-1].inventory_guessed and not run.inventory_guessed:
                            self.decided |= {
                                s.task.at for s in trace.steps if not (s.side or s.undecided)
                            }
                        self._take(run, trace, path in whole)
                        covered |= trace.playbooks - trace.narrowed_playbooks

    def what_no_playbook_reaches(self) -> None:
        selection, projects = self.selection, self.projects
        for folder in dict.fromkeys(selection.roles):
            project = projects.project_of(folder)
            role = project.role_at(folder)
            if not project.is_third_party(role) and not selection.excludes(folder):
                run = Run(folder, extra_vars=projects.extra_vars)
                for trace in role_traces(projects.session_of(folder), role, run):
                    self._take(run, trace, selection.is_in_a_folder(folder))
        # A file that another includes is walked from there.
        for path in sorted(selection.task_files, key=lambda p: not _includes_others(projects, p)):
            session = projects.session_of(path)
            is_unread = session.project.tasks(path) is None and path not in self.files
            if not selection.excludes(path) and (is_unread or is_unreached(session, path)):
                run = Run(path, extra_vars=projects.extra_vars)
                self._take(run, file_trace(session, path, run), True)

    def _reaches(self, trace: Trace, paths: list[str]) -> bool:
        deleted = (path for path in paths if not self.projects.disk.exists(path))
        return not trace.files.isdisjoint(paths) or any(
            is_within(path, folder) for path in deleted for folder in trace.folders
        )

    def _take(self, run: Run, trace: Trace, whole: bool) -> None:
        """Keep what a trace shows, if it is wanted."""
        findings = [finding for rule in RULES.values() for finding in rule.check(trace)]
        self.collector.agreement.visits.add(trace)
        self.collector.note_grants(trace.model(Owners).grants(), run.path)
        files, parts = trace.files, self.selection.parts
        if not (whole or self._reaches(trace, self.selection.files)):
            if not (files := {path for path in files if is_under(path, parts)}):
                return
            findings = [f for f in findings if any(is_under(p, parts) for p in places_of(f))]
        is_touched = self.changed is None or self._reaches(trace, self.changed)
        for finding in findings:
            if run.inventory_guessed and finding.task and finding.task.at in self.decided:
                finding = _in_doubt(finding)
            finding = replace(finding, origin=run.path, is_touched=is_touched)
            self.collector.add(finding, trace.session.settings)
        summary, disk = self.analysis.summary, self.projects.disk
        summary.playbooks.append(run.path)
        summary.inventories += filter(disk.exists, map(os.path.abspath, run.inventories))
        summary.files.update(filter(disk.is_file, trace.files))
        self.unfollowed |= {Related(gap.at, gap.reason) for gap in trace.unfollowed}
        self.inputs |= trace.inputs
        self.files |= files
        self.extra_vars.update(run.extra_vars)

    def _hidden(self) -> list[str]:
        """Excluded paths, and other people's roles."""
        projects = self.projects
        sessions = projects.sessions.values()
        hidden = [
            *self.selection.excluded,
            *(p for each in sessions for p in each.settings.exclude),
        ]
        for project in {session.project for session in sessions}:
            hidden += [
                p for p in projects.reach.roles if project.is_third_party(project.role_at(p))
            ]
        return list(dict.fromkeys(hidden))

    def finish(self) -> Analysis:
        analysis, summary, projects = self.analysis, self.analysis.summary, self.projects
        hidden = self._hidden()
        analysis.findings = [
            finding
            for finding in self.collector.findings()
            if not all(is_under(path, hidden) for path in _own_places(finding))
        ]
        named = filter(self.selection.is_in_a_folder, self.selection.roles)
        roles = {projects.project_of(folder).role_at(folder).path for folder in named}
        written = written_tasks(projects.documents, self.files, roles)
        spans = {
            t: span_of(t, projects.reach.roles) for t in written if not is_under(t.at.path, hidden)
        }
        # An alias makes several tasks of one that is written once.
        reached = {task.at for task in projects.reach.tasks}
        analysis.tasks = list({span.at: span for span in spans.values()}.values())
        summary.tasks = len(analysis.tasks)
        summary.unreached = [Related(t.at, t.name) for t in analysis.tasks if t.at not in reached]
        summary.tasks_followed = summary.tasks - len(summary.unreached)
        summary.playbooks = list(dict.fromkeys(summary.playbooks))
        summary.inventories = list(dict.fromkeys(summary.inventories))
        left_out = passed_over(projects, self.selection, summary.files)
        summary.unfollowed = sorted({*self.unfollowed, *left_out}, key=lambda g: (g.at, g.message))
        screen = analysis.screen
        screening.tell_of(projects.reach, screen)
        screen.learn(summary.files, self.extra_vars)
        screening.screen_summary(summary, self.inputs, screen)
        analysis.tasks = [screening.screened_task(task, screen) for task in analysis.tasks]
        analysis.findings = [screening.screened_finding(each, screen) for each in analysis.findings]
        return analysis


def _in_doubt(finding: Finding) -> Finding:
    """A fault that does not depend on this inventory is an error of the other one's run."""
    assumed = tuple(dict.fromkeys([*finding.assumptions, GUESSED_INVENTORY]))
    parts = tuple(map(_in_doubt, finding.folded))
    return replace(finding, level="warning", assumptions=assumed, folded=parts)


def _includes_others(projects: Projects, path: str) -> bool:
    return any(
        task.module in includes.MODULES for task in leaves(projects.documents.tasks(path) or [])
    )


def _own_places(finding: Finding) -> list[str]:
    """Where the fault lies. The play that merely leads there does not count."""
    plays = {hop.at.path for hop in finding.route if not hop.message.startswith("role ")}
    return [finding.at.path, *(path for path in places_of(finding) if path not in plays)]
