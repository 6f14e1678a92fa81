"""Walks every run of a selection, and asks every rule about each trace."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from lintrules.analysis.collecting import Collector, places_of, sightings, touches
from lintrules.analysis.deployment import Deployment
from lintrules.analysis.flag_use import FlagUse
from lintrules.analysis.judging import findings_of
from lintrules.analysis.projects import Projects
from lintrules.analysis.selection import Selection
from lintrules.findings.finding import Related
from lintrules.findings.grading import in_doubt
from lintrules.findings.reporting import GUESSED_INVENTORY
from lintrules.models.files import is_within
from lintrules.models.ownership import Owners
from lintrules.project.path_patterns import is_under
from lintrules.project.tasks import leaves
from lintrules.rules.registry import RULES
from lintrules.summary import Summary
from lintrules.syntax.position import Position
from lintrules.trace.trace import Trace
from lintrules.values.faults import Fault
from lintrules.walk.focus import Focus
from lintrules.walk.include_names import INCLUDE_MODULES
from lintrules.walk.runs import (
    Run,
    file_trace,
    imported_playbooks,
    playbook_traces,
    role_traces,
)

Progress = Callable[[str, int, int], None]


class Walks:
    # Whether a run that is given flags is also walked whole, as the rules need.
    compares = True

    def __init__(self, selection: Selection, changed: Sequence[str] | None) -> None:
        self.selection = selection
        self.projects = selection.projects
        self.changed = None if changed is None else list(map(os.path.abspath, changed))
        self.collector = Collector()
        self.flag_use = FlagUse(self.projects)
        self.deployment = Deployment(selection)
        self.summary = Summary()
        self.unfollowed: set[Related] = set()
        self.inputs: set[Fault] = set()
        self.extra_vars: set[str] = set()
        # The tasks that certainly run with an inventory which the playbook is known to be for.
        self.decided: set[Position] = set()
        # The files whose tasks are counted.
        self.files: set[str] = set()
        focus = self.projects.reach.focus or Focus()
        self._sought = focus.sought
        self._rules = {each.rule for each in focus.sought} or RULES.keys() - focus.rules
        self._unmet = set(self._sought)

    @property
    def _has_met_all_sought(self) -> bool:
        return bool(self._sought) and not self._unmet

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
        left_out = projects.reach.focus.playbooks if projects.reach.focus else ()
        for done, path in enumerate([*tops, *(p for p in sessions if p not in tops)]):
            if self._has_met_all_sought:
                return
            if (path in tops or path not in covered) and path not in left_out:
                if progress:
                    progress(path, min(done, len(tops)), len(tops))
                covered |= self._playbook(path, path in whole)

    def _playbook(self, path: str, whole: bool) -> set[str]:
        """Gives the playbooks that it covers by importing them."""
        runs = [replace(run, is_compared=self.compares) for run in self.projects.runs(path)]
        covered: set[str] = set()
        self.decided.clear()
        for run in runs:
            for trace in playbook_traces(self.projects.session_of(path), run):
                if runs[-1].inventory_guessed and not run.inventory_guessed:
                    self.decided |= {s.task.at for s in trace.steps if not (s.side or s.undecided)}
                self._take(run, trace, whole)
                if self._has_met_all_sought:
                    return covered
                covered |= trace.playbooks - trace.narrowed_playbooks
                trace.discard()
        return covered

    def what_no_playbook_reaches(self) -> None:
        selection, projects = self.selection, self.projects
        for folder in self._wanted_alone(selection.roles):
            project = projects.project_of(folder)
            role = project.role_at(folder)
            if not project.is_third_party(role) and not selection.excludes(folder):
                run = self._lone_run(folder)
                for trace in role_traces(projects.session_of(folder), role, run):
                    self._take(run, trace, selection.is_in_a_folder(folder))
        # A file that another includes is walked from there.
        task_files = self._wanted_alone(selection.task_files)
        for path in sorted(task_files, key=lambda p: not _includes_others(projects, p)):
            session = projects.session_of(path)
            tasks = session.project.tasks(path)
            is_unread = tasks is None and path not in self.files
            is_unreached = tasks and projects.reach.tasks.isdisjoint(tasks)
            if not selection.excludes(path) and (is_unread or is_unreached):
                run = self._lone_run(path)
                self._take(run, file_trace(session, path, run), True)

    def _wanted_alone(self, paths: list[str]) -> list[str]:
        focus = self.projects.reach.focus
        if self._has_met_all_sought:
            return []
        return [path for path in dict.fromkeys(paths) if not focus or focus.wants_alone(path)]

    def _lone_run(self, path: str) -> Run:
        extra_vars, flags = self.projects.extra_vars, self.projects.flags
        return Run(path, extra_vars=extra_vars, flags=flags, is_compared=self.compares)

    def _reaches(self, trace: Trace, paths: list[str]) -> bool:
        deleted = (path for path in paths if not self.projects.disk.exists(path))
        return not trace.files.isdisjoint(paths) or any(
            is_within(path, folder) for path in deleted for folder in trace.folders
        )

    def _take(self, run: Run, trace: Trace, whole: bool) -> None:
        """Keep what a trace shows, if it is wanted."""
        findings = findings_of(trace, self._rules)
        self.flag_use.note(run, trace)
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
                # A fault that does not depend on this inventory is an error of the other one's run.
                finding = in_doubt(finding, GUESSED_INVENTORY)
            if doubt := self.deployment.doubt_about(finding, trace):
                finding = in_doubt(finding, doubt, at_most="note")
            if self.projects.reach.focus:
                # Only a part of the run was walked, which does not show its other faults truly.
                is_touched = touches(finding, self.changed or ())
            finding = replace(finding, origin=run.path, is_touched=is_touched)
            self.collector.add(finding, trace.settings)
            if self._unmet:
                self._unmet -= sightings(finding)
        summary, disk = self.summary, self.projects.disk
        summary.playbooks.append(run.path)
        if trace.chosen_release not in summary.releases:
            summary.releases.append(trace.chosen_release)
        summary.inventories += filter(disk.exists, map(os.path.abspath, run.inventories))
        summary.files.update(filter(disk.is_file, trace.files))
        self.unfollowed |= {Related(gap.at, gap.reason) for gap in trace.unfollowed}
        self.inputs |= trace.inputs
        self.files |= files
        self.extra_vars.update(run.extra_vars)


def _includes_others(projects: Projects, path: str) -> bool:
    return any(
        task.module in INCLUDE_MODULES for task in leaves(projects.documents.tasks(path) or [])
    )
