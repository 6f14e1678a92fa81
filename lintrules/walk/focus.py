"""What a check of some templates need not walk."""

from typing import NamedTuple

from lintrules.syntax.position import Position


class Focus(NamedTuple):
    """It names what is left out, so that a role which nobody foresaw is still walked."""

    playbooks: frozenset[str] = frozenset()
    # These still gather their facts.
    plays: frozenset[Position] = frozenset()
    # A play that lists one still has its variables and handlers.
    roles: frozenset[str] = frozenset()
    # The only roles and files that are walked on their own, if no playbook reaches them.
    wanted_alone: frozenset[str] = frozenset()
