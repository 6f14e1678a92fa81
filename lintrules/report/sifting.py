"""From all that the rules found to what the user is shown."""

import os
from collections.abc import Sequence
from dataclasses import replace

from lintrules.analysis.collecting import is_under
from lintrules.configuration.model import Configuration
from lintrules.report.baseline import Entry, Scope, entry_for, match_baseline
from lintrules.report.model import Report
from lintrules.report.noqa import NoqaComments
from lintrules.report.sources import Sources
from lintrules.rules.finding import Finding
from lintrules.summary import Summary


def sift(
    found: Sequence[Finding],
    summary: Summary,
    paths: Sequence[str],
    configuration: Configuration,
    baseline: Sequence[Entry] = (),
) -> Report:
    sources = Sources(summary.secret_lines)
    comments = NoqaComments(sources)
    scope = Scope(
        tuple(map(os.path.abspath, paths)), frozenset(summary.playbooks), configuration.enables
    )
    wanted = [
        finding
        for finding in found
        if configuration.shows(finding)
        and not is_under(finding.at.path, configuration.hidden_paths)
    ]
    entries = {
        finding: entry_for(finding, sources)
        for finding in wanted
        if not comments.suppressing(finding)
    }
    known, left_over = match_baseline(entries, baseline)
    shown = {
        replace(finding, level=configuration.level_of(finding)): entry
        for finding, entry in entries.items()
        if finding not in known
    }
    return Report(
        findings=list(shown),
        summary=summary,
        configuration=configuration,
        scope=scope,
        sources=sources,
        identities=shown,
        ignored=len(found) - len(wanted),
        suppressed=len(wanted) - len(entries),
        baselined=len(known),
        stale_entries=[entry for entry in left_over if scope.covers(entry)],
        found=found,
    )
