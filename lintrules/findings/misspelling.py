"""Turns a slip in a part that no walk has evaluated into a finding."""

from collections.abc import Iterator
from dataclasses import replace

from lintrules.findings.edits import Fix, ReplaceText
from lintrules.findings.finding import Finding
from lintrules.findings.grading import Failure
from lintrules.findings.reporting import finding_in_file
from lintrules.project.misspellings import Misspelling, RoleText, Word
from lintrules.project.project import Project
from lintrules.project.roles import Role
from lintrules.project.tasks import Task
from lintrules.syntax.position import Position
from lintrules.trace.trace import Trace

_IS_MET = "some run evaluates this"


def _by_role(project: Project) -> dict[Role, list[Misspelling]]:
    return {}


def misspellings(trace: Trace, *kinds: Word) -> Iterator[Misspelling]:
    known = trace.project.built(_by_role)
    for role in trace.roles:
        if role not in known:
            known[role] = list(RoleText(role, trace.names, trace.vocabulary).misspellings())
        yield from (each for each in known[role] if each.kind in kinds)


def idle_tasks(trace: Trace) -> Iterator[tuple[Task, Role]]:
    """Those of roles that the run loads and never carries out, such as a loop over nothing."""
    for task, (context, _, _) in trace.reached.items():
        if task not in trace.steps_by_task and context.role:
            yield task, context.role


def unevaluated(
    rule: str, at: Position, word: str, meant: list[str], message: str, ansible_says: str
) -> Finding | None:
    found = finding_in_file(
        rule,
        at,
        message,
        Failure().assuming(_IS_MET),
        subject=word,
        ansible_says=ansible_says,
        help=f"did you mean '{meant[0]}'?",
        fix=None
        if meant[1:]
        else Fix(f"write {meant[0]}", (ReplaceText(at, word, meant[0]),), False),
    )
    return found and replace(found, yields_to_others=True)
