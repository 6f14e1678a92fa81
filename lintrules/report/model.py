"""The result of a check."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from lintrules.configuration.loader import Configurations
from lintrules.findings.finding import Finding, Related
from lintrules.fixes.offers import Offers
from lintrules.project.path_patterns import is_under
from lintrules.report.entries import Entry, Scope, entry_for
from lintrules.report.noqa import NoqaComments
from lintrules.report.sources import Sources
from lintrules.report.why_command import RunOptions
from lintrules.rules.registry import RULES
from lintrules.summary import Summary


class Since(NamedTuple):
    """The outcome of a comparison with an earlier revision."""

    revision: str
    # The findings that it has too.
    set_aside: int = 0
    # Why it could not be checked, which makes every finding new.
    problem: str = ""


@dataclass(frozen=True)
class Report:
    # What is left after the settings, the noqa comments and the baseline, at every level.
    kept: list[Finding]
    summary: Summary
    configurations: Configurations
    scope: Scope
    sources: Sources
    # How many findings each of these took out.
    ignored: int
    suppressed: int
    baselined: int
    # Older findings of runs that a commit does not touch.
    untouched: int
    stale_entries: list[Entry]
    # All that the rules found.
    found: Sequence[Finding]
    since: Since | None = None
    # A finding's own `fix` is only a proposal, which these have tried.
    offers: Offers = field(default_factory=Offers)
    run_options: RunOptions = field(default_factory=RunOptions)

    @cached_property
    def findings(self) -> list[Finding]:
        """The errors and warnings."""
        return [finding for finding in self.kept if finding.level != "note"]

    @cached_property
    def notes(self) -> list[Finding]:
        return [finding for finding in self.kept if finding.level == "note"]

    def shown(self, verbose: bool = False) -> list[Finding]:
        """What a person is shown, and so what may be fixed."""
        return [f for f in self.kept if verbose or not self.configurations.of(f).is_quiet_on(f)]

    def fails_on(self, finding: Finding) -> bool:
        return self.configurations.of(finding).fails_on(finding)

    @property
    def failed(self) -> bool:
        return any(map(self.fails_on, self.kept))

    @property
    def entries(self) -> list[Entry]:
        """What a baseline would record."""
        return [entry_for(part, self.sources) for each in self.kept for part in each.folded]

    @property
    def excluded(self) -> list[str]:
        return [p for each in self.configurations.used.values() for p in each.settings.exclude]

    @cached_property
    def unused_noqa(self) -> list[Related]:
        """Reads every file of the run again, so it waits until a report asks for it."""
        if self.summary.is_focused:
            return []
        comments = NoqaComments(self.sources)
        parts = (part for finding in self.found for part in (finding, *finding.folded))
        used = {comment for part in parts for comment in comments.suppressing(part)}
        return [
            Related(comment.at, f"noqa: {comment.rule} suppresses nothing")
            for path in sorted(self.summary.files)
            for comment in comments.in_file(path)
            if comment.rule in RULES and comment not in used
            if not is_under(path, self.excluded)
        ]
