"""What a check of some templates need not walk."""

from typing import NamedTuple

from lintrules.project.playbooks import Play
from lintrules.syntax.position import Position


class Sighting(NamedTuple):
    """A part of a finding, as it is known in another tree whose lines have not moved."""

    rule: str
    level: str
    at: Position
    play: Position | None


class Focus(NamedTuple):
    """It names what is left out, so that a role which nobody foresaw is still walked."""

    playbooks: frozenset[str] = frozenset()
    # These still gather their facts.
    plays: frozenset[Position] = frozenset()
    # A play that lists one still has its variables and handlers.
    roles: frozenset[str] = frozenset()
    rules: frozenset[str] = frozenset()
    # The only roles and files that are walked on their own, if no playbook reaches them.
    wanted_alone: frozenset[str] | None = None
    # If any, the check only has to meet these again.
    sought: frozenset[Sighting] = frozenset()

    def wants_alone(self, path: str) -> bool:
        return self.wanted_alone is None or path in self.wanted_alone

    def needs_nothing_of(self, play: Play) -> bool:
        return play.at in self.plays and play.written.get("gather_facts") is False
