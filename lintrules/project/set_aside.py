"""Folders whose names say that nobody deploys what is in them."""

from lintrules.lazy_regex import regex
from lintrules.project.project import Project

_EXAMPLE = regex(r"(?<!/roles)/(?:[\w-]+[-_])?(?:examples?|samples?|demos?)(?:[-_]playbooks)?/")
_RETIRED = regex(
    r"(?<!/roles)/_?(?:old|deprecated|retired|archived?|attic|obsolete|unused|graveyard)/"
)


def is_an_example(project: Project, path: str) -> bool:
    return bool(_EXAMPLE.search(path[len(project.top) :]))


def is_retired(project: Project, path: str) -> bool:
    return bool(_RETIRED.search(path[len(project.top) :]))
