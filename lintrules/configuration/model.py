"""The settings in force. All paths are absolute."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from lintrules.findings.finding import LEVELS, Finding, Level
from lintrules.project.path_patterns import is_under
from lintrules.project.settings import Settings

FailOn = Level | Literal["never"]
FAIL_ON: tuple[FailOn, ...] = (*LEVELS, "never")


@dataclass(frozen=True)
class Configuration:
    # What the walk needs. The other fields decide what becomes of its findings.
    settings: Settings = field(default_factory=Settings)
    # The files that all this was read from.
    read_from: tuple[str, ...] = ()
    baseline: str | None = None
    fail_on: FailOn = "warning"
    # Empty selects every rule.
    select: frozenset[str] = frozenset()
    ignore: frozenset[str] = frozenset()
    levels: Mapping[str, Level] = field(default_factory=dict)
    # From ansible-lint: rules, and pairs of file and rule, that warn without ever failing.
    tolerated_rules: frozenset[str] = frozenset()
    tolerated_in_file: frozenset[tuple[str, str]] = frozenset()
    ignored_in_file: frozenset[tuple[str, str]] = frozenset()
    # Its `exclude_paths`, which hide a finding in those files wherever the cause lies.
    hidden_paths: tuple[str, ...] = ()

    @property
    def files(self) -> tuple[str, ...]:
        return (*self.read_from, self.baseline) if self.baseline else self.read_from

    def enables(self, rule: str) -> bool:
        # A selected rule cannot vouch for a file that was never read.
        selected = not self.select or rule in self.select or rule == "unreadable-file"
        return selected and rule not in self.ignore

    def shows(self, finding: Finding) -> bool:
        in_file = (finding.at.path, finding.rule)
        is_left_out = in_file in self.ignored_in_file or is_under(in_file[0], self.hidden_paths)
        return self.enables(finding.rule) and not is_left_out

    def tolerates(self, finding: Finding) -> bool:
        in_file = (finding.at.path, finding.rule)
        return finding.rule in self.tolerated_rules or in_file in self.tolerated_in_file

    def level_of(self, finding: Finding) -> Level:
        level = self.levels.get(finding.rule, finding.level)
        return "warning" if level == "error" and self.tolerates(finding) else level

    def fails_on(self, finding: Finding) -> bool:
        if self.fail_on == "never" or self.tolerates(finding):
            return False
        return LEVELS.index(self.level_of(finding)) <= LEVELS.index(self.fail_on)

    def is_quiet_on(self, finding: Finding) -> bool:
        """A note that does not fail the check is shown only on request."""
        return self.level_of(finding) == "note" and not self.fails_on(finding)
