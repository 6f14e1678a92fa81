"""Tells what a project deploys from what it only keeps: examples, old playbooks, unused roles."""

from functools import cache
from itertools import islice

from lintrules.analysis.pairing import Pairing
from lintrules.analysis.selection import Selection
from lintrules.findings.finding import Finding
from lintrules.models.files import is_within
from lintrules.project import discovery
from lintrules.project.patterns import LOCAL_NAMES, parse_pattern
from lintrules.project.project import Project
from lintrules.project.set_aside import is_an_example, is_retired
from lintrules.project.unused_roles import is_left_behind, unused_roles
from lintrules.trace.trace import Trace

# With fewer playbooks that find their hosts, the inventories may be only a part of the truth.
_SHARE_THAT_FINDS_HOSTS = 2 / 3


class Deployment:
    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.projects = selection.projects
        self._doubt_about_run = cache(self._doubt_about)
        self._is_left_behind = cache(is_left_behind)
        self._lists_its_hosts = cache(self._has_whole_inventories)

    def doubt_about(self, finding: Finding, trace: Trace) -> str | None:
        """What must be assumed for the finding to matter, if the project shows that it does not."""
        project, origin = trace.project, trace.playbook
        if self._is_asked_for(origin, project):
            return None
        # The roles that an example calls are what the project is for.
        if is_an_example(project, finding.at.path):
            return "this example is deployed as it is"
        if doubt := self._doubt_about_run(origin, trace.lone_role):
            return doubt
        if self._is_in_a_dead_file(finding, trace):
            return "something includes this file, though nothing names it"
        if not trace.lone_role and self._has_lost_its_hosts(finding, trace):
            return "this play is in use, though no inventory has its host"
        return None

    def _is_in_a_dead_file(self, finding: Finding, trace: Trace) -> bool:
        if finding.task and trace.lone_role and trace.plays:
            path = trace.plays[0].play.at.path
        # One that belongs to no task may lie in a file that the run does not load.
        elif finding.task or (path := finding.at.path) in trace.files:
            return False
        project = trace.project
        return not self._is_asked_for(path, project) and self._is_left_behind(project, path)

    def _has_lost_its_hosts(self, finding: Finding, trace: Trace) -> bool:
        """Its play names only machines that have left the inventory."""
        plays = (run.play for run in trace.plays if finding.play and run.play.at == finding.play.at)
        terms = parse_pattern([play.written.get("hosts") for play in islice(plays, 1)])
        names = {each.name for each in terms if each.is_one_host and not each.part} - LOCAL_NAMES
        if len(names) < len(terms) or any("{" in name for name in names):
            return False
        pairing = self._pairing(trace.playbook)
        return pairing is not None and pairing.has_any_of(names) is False

    def _is_asked_for(self, path: str, project: Project) -> bool:
        """The command or the settings name it, or a folder that is set aside like it."""
        selection, runs = self.selection, self.projects.settings_at(path).runs
        if path in selection.named or any(path in run.playbooks for run in runs):
            return True
        if not selection.lenient and any(is_within(each, path) for each in selection.files):
            return True
        return any(
            is_within(folder, path)
            or (is_within(path, folder) and _is_set_aside(project, f"{folder}/"))
            for folder in selection.folders
        )

    def _doubt_about(self, path: str, is_lone: bool) -> str | None:
        project = self.projects.project_of(path)
        if is_retired(project, f"{path}/"):
            return "it is deployed, though its folder says otherwise"
        if is_lone:
            is_unused = any(is_within(path, role) for role in project.built(unused_roles))
            return "something uses this role, though no playbook does" if is_unused else None
        if self._finds_hosts(path) is False and self._lists_its_hosts(project):
            return "this playbook is in use, though no inventory has its hosts"
        return None

    def _finds_hosts(self, playbook: str) -> bool | None:
        pairing = self._pairing(playbook)
        return pairing.finds_hosts(playbook) if pairing else None

    def _pairing(self, playbook: str) -> Pairing | None:
        """None where the user names the inventory, which may be one of several."""
        session = self.projects.session_of(playbook)
        is_given = self.projects.inventories or session.settings.inventories
        return None if is_given else self.projects.pairing(session)

    def _has_whole_inventories(self, project: Project) -> bool:
        answers = list(map(self._finds_hosts, discovery.find_playbooks(project.disk, project.root)))
        finding, lacking = answers.count(True), answers.count(False)
        return finding >= _SHARE_THAT_FINDS_HOSTS * (finding + lacking)


def _is_set_aside(project: Project, path: str) -> bool:
    return is_an_example(project, path) or is_retired(project, path)
