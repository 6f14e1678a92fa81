"""Something that Ansible refuses, or misreads, as it is written."""

from enum import Enum, auto
from typing import NamedTuple

from lintrules.knowledge.releases import OLDEST, Release
from lintrules.syntax.position import Position


class About(Enum):
    KEYWORD = auto()
    MODULE = auto()
    ARGUMENT = auto()
    # What an earlier release took.
    REMOVAL = auto()
    TYPE = auto()
    QUOTING = auto()
    CONDITION = auto()


class Refusal(NamedTuple):
    about: About
    at: Position
    subject: str
    message: str
    ansible_says: str = ""
    help: str = ""
    # The words that may have been meant, where the subject is one that can be replaced.
    meant: tuple[str, ...] = ()
    # It is refused as its file is read, whatever the task's conditions.
    at_load: bool = True
    # The first release that is known to refuse it; None if any does.
    since: Release | None = None
    # What must hold besides, which the files do not show.
    assuming: str = ""
    # Another module or role, which the run lacks, could make it right.
    needs_whole_run: bool = False
    # What it assumes is seldom so.
    is_unlikely: bool = False


def removal(at: Position, name: str, what: str, gone: Release, instead: str) -> Refusal:
    when = "is gone from ansible-core" + (f" {gone}" if gone > OLDEST else "")
    return Refusal(About.REMOVAL, at, name, f"{what} {when}", help=instead, since=gone)


def too_new(about: About, at: Position, name: str, what: str, first: Release) -> Refusal:
    message = f"{what} needs ansible-core {first}, which is later than the project's"
    return Refusal(about, at, name, message, help="do without it, or upgrade")
