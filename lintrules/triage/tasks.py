"""Finding the tasks in a project that a log's header may stand for."""

import re
from collections.abc import Iterable
from pathlib import PurePath

from lintrules.findings.finding import TaskSpan
from lintrules.triage.failure import LoggedTask, Origin

_JINJA = re.compile(r"\{\{.*?\}\}|\{%.*%\}")
_MODULE = re.compile(r"[a-z_][\w.]*")


def best_tasks(
    tasks: Iterable[TaskSpan], logged: LoggedTask | None, origin: Origin | None
) -> list[TaskSpan]:
    """The tasks that fit best. There are several when the log cannot tell them apart."""
    fits: dict[TaskSpan, tuple[int, bool, int]] = {}
    for task in tasks:
        by_place = _shared_folders(task, origin) if origin else 0
        by_name = name_fit(task, logged) if logged else None
        # A name that is all Jinja fits any header, which proves nothing.
        if by_name or (by_place and (logged is None or by_name is not None)):
            fits[task] = (by_place, bool(task.role) == bool(logged and logged.role), by_name or 0)
    best = max(fits.values(), default=None)
    return [task for task, fit in fits.items() if fit == best]


def name_fit(task: TaskSpan, logged: LoggedTask) -> int | None:
    """How many characters of the header the task accounts for; None if it cannot be this task."""
    if task.role and logged.role and _last_part(task.role) != _last_part(logged.role):
        return None
    written, shown = " ".join(task.name.split()), " ".join(logged.name.split())
    if written == shown:
        return len(shown) + 1
    if _JINJA.search(written):
        return _template_fit(_JINJA.split(written), shown)
    # A task with no name is shown by its module, which Ansible 1.x followed with the arguments.
    module, _, arguments = shown.partition(" ")
    is_module = _MODULE.fullmatch(written) and _last_part(written) == _last_part(module)
    return 1 if is_module and (not arguments or "=" in arguments or arguments[0] in ":/") else None


def _template_fit(literals: list[str], shown: str) -> int | None:
    first, *middle, last = (literal.strip() for literal in literals)
    if not shown.startswith(first):
        return None
    position = len(first)
    for literal in middle:
        if (position := shown.find(literal, position)) < 0:
            return None
        position += len(literal)
    return len("".join([first, *middle, last])) if shown[position:].endswith(last) else None


def _shared_folders(task: TaskSpan, origin: Origin) -> int:
    """The log comes from another checkout, so only the ends of the paths can agree."""
    if not task.at.line <= origin.line <= task.last_line:
        return 0
    here, there = PurePath(task.at.path).parts[::-1], PurePath(origin.path).parts[::-1]
    differing = (n for n, pair in enumerate(zip(here, there, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(here), len(there)))


def _last_part(name: str) -> str:
    """A role or module without its folder or collection."""
    return re.split(r"[./]", name.rstrip("/"))[-1]
