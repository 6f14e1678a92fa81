"""Naming the cause of each group of failures, from the log alone or with the project."""

from collections.abc import Sequence
from dataclasses import dataclass

from lintrules.findings.finding import LEVELS, Finding, TaskSpan
from lintrules.rules.registry import RULES
from lintrules.syntax.position import Position
from lintrules.triage.failure import LoggedTask
from lintrules.triage.groups import Group, GroupedLog
from lintrules.triage.likely import KnownMessages
from lintrules.triage.tasks import best_tasks, name_fit


@dataclass(frozen=True)
class Diagnosis:
    group: Group
    rule: str | None
    finding: Finding | None
    # True when the finding is about the task that failed, and not just a likely cause.
    confirmed: bool
    # The project's tasks that the log may mean.
    tasks: Sequence[TaskSpan]
    # Findings on those tasks that do not explain this message.
    other_findings: Sequence[Finding]

    @property
    def at(self) -> Position | None:
        if self.finding:
            return self.finding.at
        return self.tasks[0].at if len(self.tasks) == 1 else None


def diagnose(
    log: GroupedLog, findings: Sequence[Finding] = (), tasks: Sequence[TaskSpan] = ()
) -> list[Diagnosis]:
    messages = KnownMessages(RULES)
    # Of findings that fit a failure equally well, the first is named.
    findings = sorted(findings, key=lambda finding: LEVELS.index(finding.level))
    return [_diagnose(group, log, messages, findings, tasks) for group in log.groups]


def _diagnose(
    group: Group,
    log: GroupedLog,
    messages: KnownMessages,
    findings: Sequence[Finding],
    all_tasks: Sequence[TaskSpan],
) -> Diagnosis:
    failure = group.first
    rules, is_weak = messages.rules_for(failure.text, failure.ignored)
    tasks = best_tasks(all_tasks, failure.task, failure.origin)
    own = [finding for finding in findings if _is_on(finding, tasks)]
    involving = [f for f in findings if f in own or _is_related_to(f, tasks)]
    explaining = [
        finding
        for finding in involving
        if finding.rule in rules
        or (finding in own and _predicts(finding, group))
        or (finding in own and failure.ignored and finding.rule in messages.about_ignoring)
    ]

    def merit(finding: Finding) -> tuple[bool, bool, bool, int]:
        rank = rules.index(finding.rule) if finding.rule in rules else len(rules)
        return finding in own, _predicts(finding, group), _shares_hosts(finding, group), -rank

    if explaining:
        best = max(explaining, key=merit)
        return Diagnosis(group, best.rule, best, True, tasks, ())
    if is_weak and own:
        # Many faults end in a message such as "is undefined"; the task's own finding says which.
        best = max(own, key=merit)
        return Diagnosis(group, best.rule, best, False, tasks, [f for f in own if f != best])
    before = log.started[: group.tasks_before]
    earlier = [f for f in findings if f.rule in rules and _may_lead_to(f, group, before)]
    if earlier:
        best = max(earlier, key=lambda finding: (merit(finding), _ran_at(finding, before)))
        return Diagnosis(group, best.rule, best, False, tasks, own)
    return Diagnosis(group, rules[0] if rules else None, None, False, tasks, own)


def _is_on(finding: Finding, tasks: Sequence[TaskSpan]) -> bool:
    failing = finding.task.at if finding.task else None
    return any(task.at == failing or task.holds(finding.at) for task in tasks)


def _is_related_to(finding: Finding, tasks: Sequence[TaskSpan]) -> bool:
    return any(task.holds(related.at) for task in tasks for related in finding.related)


def _predicts(finding: Finding, group: Group) -> bool:
    says = " ".join(finding.ansible_says.split()).rstrip(".").lower()
    return bool(says) and says in group.first.text.lower()


def _shares_hosts(finding: Finding, group: Group) -> bool:
    return any(host in group.hosts for host in finding.hosts)


def _may_lead_to(finding: Finding, group: Group, before: Sequence[LoggedTask]) -> bool:
    """Whether a finding on another task, or on none, can be behind this failure."""
    if not group.hosts:
        # An error that ends the whole run is not always printed under its task.
        return _predicts(finding, group)
    if finding.ansible_says and not _predicts(finding, group):
        return False
    # A finding that foretells a failure of its own task cannot be behind another's.
    fails_by_itself = finding.level == "error" and finding.ansible_says
    return not fails_by_itself and (finding.task is None or _ran_at(finding, before) >= 0)


def _ran_at(finding: Finding, before: Sequence[LoggedTask]) -> int:
    task = finding.task
    return max(
        (n for n, logged in enumerate(before) if task and name_fit(task, logged)), default=-1
    )
