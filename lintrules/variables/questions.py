"""What an evaluation may depend on besides variables.

A view answers each question with a definition, so the memo treats it as it does a name. Equal
questions are one object.
"""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cache


class About(Enum):
    # The fleet answers these.
    MEMBERS = auto()
    MEMBERSHIP = auto()
    GROUPS = auto()
    GAPS = auto()
    # The hosts that a long loop over hosts visits, or nothing for all of them.
    SAMPLE = auto()
    # Whether there is a host of this name.
    IS_A_HOST = auto()
    # Its answer changes when that of any host to the inner question does.
    ANY_HOST = auto()
    # The task's frame: the folder of a file outside its role's tasks folder, or the playbook's.
    TASK_FOLDER = auto()
    # What the inner question comes to before a play has hosts. No view keeps its answer.
    WITHOUT_HOST = auto()
    # The planner: the folder in which the task's module looks for files.
    FILE_KIND = auto()
    # A probe of `--limit`: whether the hosts of open groups lack this variable.
    LEFT_OUT = auto()

    __hash__ = object.__hash__


@dataclass(frozen=True, eq=False)
class Question:
    about: About
    subject: "Key" = ""


Key = str | Question
GROUPS, SAMPLE = Question(About.GROUPS), Question(About.SAMPLE)
TASK_FOLDER, FILE_KIND = Question(About.TASK_FOLDER), Question(About.FILE_KIND)


# With one argument, `cache` would tell plain text from text that knows its place.
_question = cache(Question)


def members_of(group: str) -> Question:
    return _question(About.MEMBERS, str(group))


def gaps_for(name: str) -> Question:
    """Those that are not known to leave this name alone."""
    return _question(About.GAPS, name)


def is_in(group: str) -> Question:
    return _question(About.MEMBERSHIP, str(group))


def is_a_host(name: str) -> Question:
    return _question(About.IS_A_HOST, str(name))


def is_left_out(name: str) -> Question:
    return _question(About.LEFT_OUT, str(name))


def of_any_host(key: Key) -> Question:
    if isinstance(key, Question) and key.about is About.ANY_HOST:
        return key
    return _question(About.ANY_HOST, key)


def without_host(key: Key) -> Question:
    return _question(About.WITHOUT_HOST, key)


def groups_asked(keys: frozenset[Key] | set[Key]) -> set[str]:
    about_groups = (About.MEMBERS, About.MEMBERSHIP)
    return {str(k.subject) for k in keys if isinstance(k, Question) and k.about in about_groups}
