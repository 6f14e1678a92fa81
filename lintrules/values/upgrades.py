"""What would happen in a later release of ansible-core.

The walk computes with the project's own release. That it stays there is a choice which is expected
to hold, so a fault that needs a later release is in no error or warning, and grading can still ask
which upgrade would bring it about. A value that a later release would not convert is marked by its
type, which any filter takes off.
"""

from collections.abc import Iterator
from functools import cache

from lintrules.knowledge.releases import RELEASES, Release
from lintrules.values.choices import Owner
from lintrules.values.guards import ALWAYS, Guard, stated
from lintrules.values.terms import Value


class WasNumber(str):
    """A number that templating has turned into text."""


class WasNone(str):
    """The empty text that templating has made of none."""


class NoElse(str):
    """The empty text of an `if` that is false and has no `else`."""


class ListFromText(list[Value]):
    pass


class MappingFromText(dict[Value, Value]):
    pass


@cache
def _stays_before(release: Release) -> Guard:
    return stated(f"ansible-core is older than {release}", Owner.ANALYSER, usually=True)


_UPGRADES = {_stays_before(each).choice: each for each in RELEASES}


def from_release(own: Release, later: Release) -> Guard:
    """The runs under `later` or a newer one."""
    return ALWAYS if own >= later else ~_stays_before(later)


def upgrades_in(*guards: Guard) -> Iterator[tuple[Release, list[Guard]]]:
    """Each release at which they change, the oldest first, with what they then are."""
    asked = {choice for guard in guards for choice in guard.choices if choice in _UPGRADES}
    for choice in sorted(asked, key=_UPGRADES.__getitem__):
        guards = tuple(
            (each & ~_stays_before(_UPGRADES[choice])).for_some(choice.__eq__) for each in guards
        )
        yield _UPGRADES[choice], list(guards)
