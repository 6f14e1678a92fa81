"""Whether a word is refused by every release, or only by the earlier or the later ones."""

from collections.abc import Callable

from lintrules.knowledge.releases import NEWEST, RELEASES, Release
from lintrules.models.refusals.refusal import About, Refusal, removal, too_new
from lintrules.syntax.position import Position


def of_other_releases(
    is_taken: Callable[[Release], bool],
    release: Release,
    about: About,
    at: Position,
    name: str,
    what: str,
) -> Refusal | None:
    """None if all releases agree on it."""
    if is_taken(release) and is_taken(NEWEST):
        return None
    taking = [each for each in RELEASES if is_taken(each)]
    if taking and release < taking[0]:
        return too_new(about, at, name, what, taking[0])
    if taking and taking[-1] != NEWEST:
        gone = RELEASES[RELEASES.index(taking[-1]) + 1]
        return removal(at, name, what, gone, "leave it out, or see the porting guide")
    return None
