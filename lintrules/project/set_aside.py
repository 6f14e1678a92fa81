"""Folders whose names say that nobody deploys what is in them."""

import re

from lintrules.lazy_regex import regex
from lintrules.project.project import Project

_EXAMPLE = regex(r"(?<!/roles)/(?:[\w-]+[-_])?(?:examples?|samples?|demos?)(?:[-_]playbooks)?/")
_IN_A_ROLES_OWN = regex(r"/(?:tasks|templates|files|vars)/(?:.*/)?[\w-]*(?:example|sample|demo)")
_OLD = (
    "old|legacy|deprecated|retired|archived?|attic|obsolete|unused|unsupported|graveyard|disabled"
    "|wip|todo"
)
_RETIRED = regex(
    rf"(?<!/roles)/_?(?:(?:playbooks?|roles)[-_.])?(?:{_OLD})(?:[-_.](?:playbooks?|roles|stuff))?/",
    re.I,
)


def is_an_example(project: Project, path: str) -> bool:
    inner = path[len(project.top) :]
    return bool(_EXAMPLE.search(inner)) and not _IN_A_ROLES_OWN.search(inner)


def is_retired(project: Project, path: str) -> bool:
    return bool(_RETIRED.search(path[len(project.top) :]))
