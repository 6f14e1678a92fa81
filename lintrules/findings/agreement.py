"""Keeps a fix only if it is right for every host and run that the edit reaches."""

from collections import defaultdict
from dataclasses import replace

from lintrules.findings.edits import Fix
from lintrules.findings.finding import Finding
from lintrules.findings.visits import Visits


class Agreement:
    def __init__(self) -> None:
        self.visits = Visits()
        self._proposed: dict[object, list[Fix | None]] = defaultdict(list)

    def propose(self, finding: Finding) -> None:
        for key in _keys(finding):
            self._proposed[key].append(finding.fix)

    def on(self, finding: Finding) -> Fix | None:
        if (fix := finding.fix) is None:
            return None
        for other in (each for key in _keys(finding) for each in self._proposed[key]):
            if other is None or not set(other.edits) <= set(fix.edits):
                return None
            if not all(holds(self.visits) for holds in other.provided):
                return None
        return replace(fix, provided=())


def _keys(finding: Finding) -> set[object]:
    """Findings with one of these in common are shown as one."""
    places = (finding.at, finding.covers or finding.at)
    return {(finding.rule, place, finding.subject) for place in places}
