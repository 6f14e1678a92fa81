"""From all that the rules found to what the user is shown."""

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from lintrules.analysis import Analysis
from lintrules.analysis.collecting import as_one_family, best_parts, rank
from lintrules.configuration.loader import Configurations
from lintrules.configuration.model import Configuration
from lintrules.errors import CannotCheck, GitFailure
from lintrules.findings.finding import LEVELS, Finding, Level, Related
from lintrules.report.entries import Entry, Known, Scope, screened_entry
from lintrules.report.model import Report, Since
from lintrules.report.noqa import NoqaComments
from lintrules.report.sources import Sources
from lintrules.rules import restart_without_wait

_Parts = dict[Finding, list[Finding]]


class Commit(NamedTuple):
    files: Sequence[str]
    # The faults of the tree before it, which cost another check. It is told which are in doubt.
    entries_before: Callable[[Collection[Finding]], Sequence[Entry]]


class Earlier(NamedTuple):
    """A revision whose faults are set aside."""

    name: str
    # They cost another check, which may raise CannotCheck.
    entries: Callable[[], Sequence[Entry]]


def sift(
    analysis: Analysis,
    paths: Sequence[str],
    configurations: Configurations,
    baseline: Sequence[Entry] = (),
    commit: Commit | None = None,
    earlier: Earlier | None = None,
) -> Report:
    sources = Sources(configurations.disk, analysis.screen)
    comments = NoqaComments(sources)
    scope = Scope(
        configurations.disk,
        tuple(map(os.path.abspath, paths)),
        frozenset(analysis.summary.playbooks),
        frozenset((task.at.path, task.name) for task in analysis.tasks),
        lambda playbook, rule: configurations.at(playbook).enables(rule),
    )
    apart = (each for whole in analysis.findings for each in _parted_by(comments, whole))
    recorded = [_as_recorded(each, configurations.of(each)) for each in apart]
    found = _merged(recorded, configurations)
    wanted = _merged([f for f in recorded if configurations.of(f).shows(f)], configurations)
    open_ones = {
        finding: [part for part in finding.parts if not comments.suppressing(part)]
        for finding in wanted
        if not comments.suppressing(finding)
    }
    known = Known(baseline, sources, scope)
    new = shown = known.new(open_ones)
    baselined, is_focused = len(open_ones) - len(new), analysis.summary.is_focused
    if commit and is_focused:
        new = shown = {
            f: new[f] for f in new if f.is_touched or not configurations.of(f).is_quiet_on(f)
        }
    # No run reads the settings or the baseline, yet they bear on every run.
    if commit and configurations.files.isdisjoint(commit.files):
        # The age of a note that cannot stop the commit is not worth a second check.
        elsewhere = {f for f in new if not (f.is_touched or configurations.of(f).is_quiet_on(f))}
        if elsewhere:
            caused = Known(commit.entries_before(elsewhere), sources, scope).new(new)
            shown = {f: parts for f, parts in new.items() if f not in elsewhere or f in caused}
    untouched, since = 0 if is_focused else len(new) - len(shown), None
    if earlier:
        entries, problem = _entries_of(earlier) if shown else ((), "")
        # Of all of them, or a new twin would take the entry of one that is in the baseline.
        caused = Known(entries, sources, scope).new(open_ones)
        shown = _in_both(shown, caused)
        since = Since(earlier.name, len(new) - len(shown), analysis.screen.text(problem))
    findings = (_as_far_as(parts, finding) for finding, parts in shown.items())
    graded = (replace(f, level=configurations.of(f).level_of(f)) for f in findings)
    return Report(
        kept=sorted(graded, key=_urgency),
        summary=analysis.summary,
        configurations=configurations,
        scope=scope,
        sources=sources,
        ignored=len(found) - len(wanted),
        suppressed=len(wanted) - len(open_ones),
        baselined=baselined,
        untouched=untouched,
        since=since,
        stale_entries=[
            screened_entry(entry, analysis.screen)
            for entry in known.left_over
            if scope.covers(entry) and not is_focused
        ],
        found=analysis.findings,
    )


def _urgency(finding: Finding) -> tuple[int, bool]:
    """Most projects have many unwatched restarts, which must not bury the other warnings."""
    is_routine = finding.level == "warning" and finding.rule == restart_without_wait.ID
    return LEVELS.index(finding.level), is_routine


def _entries_of(earlier: Earlier) -> tuple[Sequence[Entry], str]:
    """With the reason why there are none."""
    try:
        return earlier.entries(), ""
    except GitFailure:
        raise
    except CannotCheck as error:
        return (), str(error)


def _in_both(one: _Parts, other: _Parts) -> _Parts:
    sites = {finding: {part.site for part in parts} for finding, parts in other.items()}
    shared = {f: [p for p in parts if p.site in sites[f]] for f, parts in one.items() if f in sites}
    return {finding: parts for finding, parts in shared.items() if parts}


def _parted_by(comments: NoqaComments, finding: Finding) -> list[Finding]:
    """A comment at one role's restart of a service does not speak for another role's."""
    waived = [each for each in finding.members if comments.suppressing(each)]
    if not waived:
        return [finding]
    others = [each for each in finding.members if not comments.suppressing(each)]
    return [*waived, as_one_family(others)] if others else waived


def _as_recorded(finding: Finding, configuration: Configuration) -> Finding:
    """With the levels that a baseline holds. A note may have been recorded unseen, so it is new
    once it is graver, even if the settings made it so."""

    def level_of(part: Finding) -> Level:
        if configuration.level_of(part) == "note":
            return "note"
        return "warning" if part.level == "note" else part.level

    parts = tuple(replace(part, level=level_of(part)) for part in finding.folded)
    return replace(finding, level=level_of(finding), folded=parts)


def _merged(findings: Sequence[Finding], configurations: Configurations) -> list[Finding]:
    """Projects that share a role share its faults, and hidden findings may read alike."""

    def strictness(finding: Finding) -> tuple[object, ...]:
        """One project's lenient settings must not pass what another's would fail."""
        own = configurations.of(finding)
        return not own.fails_on(finding), LEVELS.index(own.level_of(finding)), rank(finding)

    merged: dict[object, Finding] = {}
    for finding in findings:
        key = finding.rule, finding.at, finding.subject
        if other := merged.get(key):
            parts = best_parts([*other.parts, *finding.parts])
            gravest = min(other, finding, key=strictness)
            is_touched = other.is_touched or finding.is_touched
            finding = replace(gravest, folded=parts, is_touched=is_touched)
        merged[key] = finding
    return list(merged.values())


def _as_far_as(new: list[Finding], finding: Finding) -> Finding:
    """A finding that is known in part is shown where it is new."""
    if any(part.site == finding.site for part in new):
        return replace(finding, folded=tuple(new))
    first = min(new, key=lambda part: LEVELS.index(part.level))
    others = {part.at: Related(part.at, "and here") for part in new if part.at != first.at}
    related = (*first.related, *others.values())
    return replace(first, related=related, origin=finding.origin, fix=None, folded=tuple(new))
