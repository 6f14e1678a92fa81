"""From what the walks have gathered to the result of a check."""

from dataclasses import dataclass, field

from lintrules.analysis import screening
from lintrules.analysis.collecting import places_of
from lintrules.analysis.coverage import passed_over, span_of, written_tasks
from lintrules.analysis.selection import Selection
from lintrules.analysis.walks import Walks
from lintrules.findings.finding import Finding, Related, TaskSpan
from lintrules.project.path_patterns import is_under
from lintrules.secrecy.screen import Screen
from lintrules.summary import Summary


@dataclass
class Analysis:
    """Every text in it has passed the screen."""

    screen: Screen
    findings: list[Finding] = field(default_factory=list)
    summary: Summary = field(default_factory=Summary)
    tasks: list[TaskSpan] = field(default_factory=list)
    # The SHA-256 of each file as it was read.
    digests: dict[str, str] = field(default_factory=dict)


def conclude(walks: Walks) -> Analysis:
    projects, summary = walks.projects, walks.summary
    hidden = _hidden_paths(walks.selection)
    tasks = _counted_tasks(walks, hidden)
    reached = {task.at for task in projects.reach.tasks}
    summary.tasks = len(tasks)
    summary.unreached = [Related(task.at, task.name) for task in tasks if task.at not in reached]
    summary.tasks_followed = summary.tasks - len(summary.unreached)
    summary.playbooks = list(dict.fromkeys(summary.playbooks))
    summary.inventories = list(dict.fromkeys(summary.inventories))
    gaps = set(walks.unfollowed)
    if not summary.is_focused:
        gaps.update(passed_over(projects, walks.selection, summary.files))
    summary.unfollowed = sorted(gaps, key=lambda gap: (gap.at, gap.message))

    screen = Screen(projects.disk)
    screening.tell_of(projects.reach, screen)
    screen.learn(summary.files, walks.extra_vars)
    screening.screen_summary(summary, walks.inputs, screen)
    findings = [
        screening.screened_finding(finding, screen)
        for finding in walks.collector.findings()
        if not all(is_under(path, hidden) for path in _own_places(finding))
    ]
    tasks = [screening.screened_task(task, screen) for task in tasks]
    return Analysis(screen, findings, summary, tasks, projects.disk.digests)


def _hidden_paths(selection: Selection) -> list[str]:
    """Excluded paths, and other people's roles."""
    projects = selection.projects
    excluded = (path for each in projects.sessions.values() for path in each.settings.exclude)
    entered = projects.reach.roles.items()
    foreign = (path for path, project in entered if project.is_third_party(project.role_at(path)))
    return list(dict.fromkeys([*selection.excluded, *excluded, *foreign]))


def _counted_tasks(walks: Walks, hidden: list[str]) -> list[TaskSpan]:
    projects, selection = walks.projects, walks.selection
    focus = projects.reach.focus
    named = filter(focus.wants_alone, selection.roles) if focus else selection.roles
    roles = {
        projects.project_of(folder).role_at(folder).path
        for folder in filter(selection.is_in_a_folder, named)
    }
    # An alias makes several tasks of one that is written once.
    written = {task.at: task for task in written_tasks(projects.documents, walks.files, roles)}
    shown = (task for at, task in written.items() if not is_under(at.path, hidden))
    return [span_of(task, projects.reach.roles) for task in shown]


def _own_places(finding: Finding) -> list[str]:
    """Where the fault lies. The play that merely leads there does not count."""
    plays = {hop.at.path for hop in finding.route if not hop.message.startswith("role ")}
    return [finding.at.path, *(path for path in places_of(finding) if path not in plays)]
