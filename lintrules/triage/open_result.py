"""Deciding which of the lines after a host's status still belong to its result."""

from dataclasses import dataclass, field

from lintrules.triage.failure import Failure
from lintrules.triage.lines import PIECE, without_prefix
from lintrules.triage.results import LABELLED_FIELD

MOST_LINES = 5_000


@dataclass
class OpenResult:
    prefix: str
    first: str
    # Only a failure's lines are kept.
    failure: Failure | None = None
    is_item: bool = False
    # Whether the brackets are closed. Ansible 1.x and some callbacks then add labelled lines.
    is_closed: bool = False
    more: list[str] = field(default_factory=list)
    _size: int = 0

    @property
    def is_indented(self) -> bool:
        return not self.is_closed and (self.first in ("", "{") or self.first.startswith("changed="))

    def takes(self, line: str, has_marker: bool) -> bool:
        line = without_prefix(line, self.prefix)
        previous = self.more[-1] if self.more else ""
        if not self._belongs(line, previous, has_marker):
            return False
        under_heading = previous.isupper() and previous.endswith(":")
        has_room = self._size < PIECE and len(self.more) < MOST_LINES
        if self.failure and has_room and (line or (previous and not under_heading)):
            self.more.append(line)
            self._size += len(line)
        if line == "}" and self.first == "{":
            self.first, self.more, self.is_closed = "{" + "".join(self.more), [], True
        return True

    def _belongs(self, line: str, previous: str, has_marker: bool) -> bool:
        if self.is_closed:
            return not line or (not has_marker if previous else bool(LABELLED_FIELD.match(line)))
        if not self.is_indented:
            return bool(line) and not has_marker
        # A task's output may quote another run, whose markers are not this run's.
        if line[:1] in ("", " ", "\t") or line == "}":
            return True
        lost_indentation = not (self.more and self.more[0].startswith(" "))
        return lost_indentation and not has_marker
