"""Turns a slip in a part that no walk has evaluated into a finding."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from lintrules.findings.edits import Fix, ReplaceText
from lintrules.findings.finding import Finding
from lintrules.findings.grading import Failure
from lintrules.findings.reporting import Details, finding_in_file
from lintrules.project.misspellings import Misspelling, Texts, Word
from lintrules.project.project import Project
from lintrules.project.roles import Role
from lintrules.project.tasks import Task
from lintrules.syntax.position import Position
from lintrules.trace.context import Context
from lintrules.trace.trace import Trace

if TYPE_CHECKING:
    from typing_extensions import Unpack

_IS_MET = "some run evaluates this"
_FOLDERS = ("tasks", "handlers", "templates", "defaults", "vars")


def _known(project: Project) -> dict[Role | str, list[Misspelling]]:
    return {}


def misspellings(trace: Trace, *kinds: Word) -> Iterator[Misspelling]:
    return (each for each in trace.model(_of_a_run) if each.kind in kinds)


def _of_a_run(trace: Trace) -> list[Misspelling]:
    known, found = trace.project.built(_known), []
    apart = {task.at.path for task, (context, _, _) in trace.reached.items() if not context.roles}
    holders: list[Role | str] = [*trace.roles, *sorted(apart)]
    for holder in holders:
        if holder not in known:
            paths = [holder] if isinstance(holder, str) else _files_of(holder)
            known[holder] = list(Texts(paths, trace.names, trace.vocabulary).misspellings())
        found += known[holder]
    return found


def _files_of(role: Role) -> list[str]:
    return [path for each in _FOLDERS for path in role.disk.files_below(f"{role.path}/{each}")]


def idle_tasks(trace: Trace) -> list[tuple[Task, Context]]:
    """Those that the run loads and never carries out, such as a loop over nothing."""
    steps = trace.steps_by_task
    return [(task, visit[0]) for task, visit in trace.reached.items() if task not in steps]


def unevaluated(
    rule: str, at: Position, message: str, **details: "Unpack[Details]"
) -> Finding | None:
    found = finding_in_file(rule, at, message, Failure().assuming(_IS_MET), **details)
    return found and replace(found, yields_to_others=True)


def misspelt(
    rule: str, at: Position, word: str, meant: list[str], message: str, says: str
) -> Finding | None:
    fix = Fix(f"write {meant[0]}", (ReplaceText(at, word, meant[0]),), safe=False)
    return unevaluated(
        rule,
        at,
        message,
        subject=word,
        ansible_says=says,
        help=f"did you mean '{meant[0]}'?",
        fix=None if meant[1:] else fix,
    )
