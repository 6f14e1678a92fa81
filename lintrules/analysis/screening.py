"""Takes what a check has found through the screen, before anything else may see it."""

import hashlib
from dataclasses import replace

from lintrules.findings.finding import Finding, Related, TaskSpan
from lintrules.rules.registry import RULES
from lintrules.secrecy.names import is_secret_name
from lintrules.secrecy.redaction import redacted
from lintrules.secrecy.screen import Screen
from lintrules.summary import Summary
from lintrules.values.faults import Fault
from lintrules.walk.session import Reach

_NO_LOG = "the task is no_log"
_IN_SECRET = "it lies in a secret"
_NO_LOG_CAUSE = "a task that leads to it is no_log"


def tell_of(reach: Reach, screen: Screen) -> None:
    """What only the walk knows: which tasks and files inherit a `no_log`."""
    for task in reach.no_log_tasks:
        screen.hide_task(task.at, task.last_line)
    screen.hide_files(reach.no_log_files)


def screened_finding(finding: Finding, screen: Screen) -> Finding:
    text, task = screen.text, finding.task
    if why := _why_hidden(finding, screen) or finding.hidden:
        finding = _without_details(finding, why)
    return replace(
        finding,
        message=text(finding.message),
        subject=text(finding.subject),
        label=text(finding.label),
        related=tuple(_place(each, screen) for each in finding.related),
        hosts=tuple(map(text, finding.hosts)),
        task=task and screened_task(task, screen),
        route=tuple(_place(each, screen) for each in finding.route),
        play=finding.play and _place(finding.play, screen),
        witness=tuple(map(text, finding.witness)),
        assumptions=tuple(map(text, finding.assumptions)),
        ansible_says=text(finding.ansible_says),
        help=text(finding.help),
        fix=finding.fix and replace(finding.fix, title=text(finding.fix.title)),
        # These served only to merge the findings.
        covers="",
        kin="",
        unless_given=None,
        folded=tuple(screened_finding(part, screen) for part in finding.folded),
        members=tuple(screened_finding(member, screen) for member in finding.members),
    )


def screened_task(task: TaskSpan, screen: Screen) -> TaskSpan:
    is_known = task.action and not screen.is_no_log(task.at)
    action = redacted(task.action, is_data=True) if is_known else ""
    digest = action and hashlib.sha256(action.encode(errors="replace")).hexdigest()[:12]
    return replace(task, name=screen.text(task.name), action=digest)


def screen_summary(summary: Summary, inputs: set[Fault], screen: Screen) -> None:
    summary.inputs = sorted({shown_subject(read, screen) for read in inputs})
    summary.unreached = [_place(each, screen) for each in summary.unreached]
    summary.unfollowed = [_place(replace(gap, tells=True), screen) for gap in summary.unfollowed]


def shown_subject(fault: Fault, screen: Screen) -> str:
    """What looks like a variable may be a piece of a password that holds braces."""
    if fault.secret or (fault.subject and fault.subject in screen.stray_jinja(fault.at)):
        return f"a name in {fault.secret or 'a secret'}"
    if screen.is_no_log(fault.at) and not is_secret_name(fault.subject):
        return "a name in a no_log task"
    return screen.text(fault.subject)


def _why_hidden(finding: Finding, screen: Screen) -> str:
    if finding.task and screen.is_no_log(finding.task.at):
        return _NO_LOG
    stray = screen.stray_jinja(finding.at)
    if stray and finding.subject and (finding.subject in stray or finding.subject == "syntax"):
        return _IN_SECRET
    alike = [part for part in finding.folded if part.task]
    for cause in finding.related:
        if cause.tells and screen.is_no_log(cause.at):
            if not any(p.at == cause.at or (p.task and p.task.holds(cause.at)) for p in alike):
                return _NO_LOG_CAUSE
    return ""


def _without_details(finding: Finding, why: str) -> Finding:
    subject = finding.task.name if finding.task and why == _NO_LOG else ""
    is_no_log = why in (_NO_LOG, _NO_LOG_CAUSE)
    return replace(
        finding,
        hidden=why,
        message=f"{RULES[finding.rule].summary} (details are hidden, as {why})",
        subject=subject,
        related=tuple(Related(each.at, "this line is involved") for each in finding.related),
        witness=("certain conditions hold",) * bool(finding.witness),
        assumptions=("something that the files do not decide",) * bool(finding.assumptions),
        label="",
        ansible_says="",
        help="" if is_no_log else "if the braces belong to the secret, mark it as !unsafe",
        fix=None,
        variable=None,
    )


def _place(place: Related, screen: Screen) -> Related:
    if place.tells and screen.is_no_log(place.at):
        return Related(place.at, f"(details are hidden, as {_NO_LOG})")
    return Related(place.at, screen.text(place.message))
