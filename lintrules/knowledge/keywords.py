"""Ansible's playbook keywords, by the place in which each may stand."""

from enum import Enum

from lintrules.knowledge.core import table
from lintrules.knowledge.releases import NEWEST, RETIRED_KEYWORDS, Release


class Place(Enum):
    """By the name that Ansible's messages give it."""

    PLAY = "Play"
    PLAYBOOK_IMPORT = "PlaybookInclude"
    ROLE = "RoleInclude"
    METADATA = "RoleMetadata"
    BLOCK = "Block"
    TASK = "Task"
    HANDLER = "Handler"
    INCLUDE = "TaskInclude"
    LOOP_CONTROL = "LoopControl"


def keywords_of(place: Place, release: Release) -> dict[str, str]:
    """Each with its type."""
    found: dict[str, str] = table("keywords", release)[place.value]
    return found


def _ever(*places: Place) -> frozenset[str]:
    return frozenset(RETIRED_KEYWORDS).union(*(keywords_of(each, NEWEST) for each in places))


PLAY_KEYWORDS = _ever(Place.PLAY, Place.ROLE) - {"role"}
ROLE_KEYWORDS = _ever(Place.ROLE)
TASK_KEYWORDS = _ever(Place.HANDLER)
# Those that no module or variable is likely to be named after, as `tags` or `port` may be.
UNMISTAKABLE_KEYWORDS = frozenset(
    """become become_user changed_when delegate_to failed_when ignore_errors loop loop_control
    notify register run_once until when with_dict with_items""".split()
)
