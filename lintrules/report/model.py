"""The result of a check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from lintrules.configuration.model import Configuration
from lintrules.report.baseline import Entry, Scope
from lintrules.report.sources import Sources
from lintrules.rules.finding import Finding, Related
from lintrules.summary import Summary


@dataclass(frozen=True)
class Report:
    # What is left after the settings, the noqa comments and the baseline.
    findings: list[Finding]
    summary: Summary
    configuration: Configuration
    scope: Scope
    sources: Sources
    # For each of the findings: what it is known by, whichever line it moves to.
    identities: dict[Finding, Entry]
    # How many findings each of these took out.
    ignored: int
    suppressed: int
    baselined: int
    stale_entries: list[Entry]
    unused_noqa: list[Related]
    # For fixes: all that the rules found, and the SHA-256 of each file as it was read.
    found: Sequence[Finding] = ()
    digests: Mapping[str, str] = field(default_factory=dict)

    @property
    def failed(self) -> bool:
        return any(map(self.configuration.fails_on, self.findings))
