"""Turns steps into findings."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, TypedDict

from lintrules.findings.edits import Fix
from lintrules.findings.finding import LEVELS, Finding, Related, TaskSpan, Variable
from lintrules.findings.grading import Failure, grade
from lintrules.findings.platform_witness import supported_by
from lintrules.models.workable import workable_platforms
from lintrules.project.tasks import FREE_FORM
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import position_of
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.guards import ALWAYS, NEVER, all_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

_ALSO_SHOWN = 8
UNHANDLED = "the handling of this failure is not meant for it"
GUESSED_INVENTORY = "this playbook is run with the inventory that was found"


def is_tested(trace: Trace, step: Step) -> bool:
    """Whether anything reads the step's result for more than that it changed."""
    no_test = {"changed", "skipped", "results"}
    # Under `failed_when: false` the result has always succeeded.
    no_test |= {"failed", "succeeded"} if step.outcome.ignores == "failed_when" else set()
    return bool(trace.fields_read.get(step.task.at, no_test) - no_test)


def whenever(trace: Trace, step: Step, *earlier: Step, curable: bool = False) -> Failure:
    """The step fails whenever it and the earlier ones run.

    With `curable`, a task that could not be followed may have prevented that.
    """
    runs = step.guard & all_of(
        NEVER if _is_outdated(each, step) else step.guard_of(each) for each in earlier
    )
    return setting_of(trace, step, curable).only(runs)


def among_hosts(trace: Trace, fails: Failure) -> Failure:
    """For a failure that takes several hosts in one run."""
    is_limited = not trace.fleet.limit and trace.manuals.is_run_with_a_limit(trace.playbook)
    return fails.as_minor("it is run without the limit that is shown") if is_limited else fails


def setting_of(trace: Trace, step: Step, curable: bool) -> Failure:
    """What any failure at the step rests on, apart from its conditions."""
    reached = step.side.guard if step.side else ALWAYS
    if trace.alternative:
        reached &= trace.alternative.guard
    failure = Failure(
        reached,
        ALWAYS,
        step.given,
        (),
        supported_by(step.context.role),
        trace.model(workable_platforms).get(step.host, ALWAYS),
    )
    if step.context.rescued or (step.outcome.ignores and is_tested(trace, step)):
        failure = failure.assuming(UNHANDLED)
    if curable and trace.gap_before(step):
        failure = failure.assuming("nothing that could not be followed cures it")
    return failure


def _is_outdated(earlier: Step, step: Step) -> bool:
    """It was walked before a side walk changed a variable that it reads."""
    sides = step.side.chain() if step.side else ()
    later = (side for side in sides if not side.assumed <= earlier.setting)
    return not all(earlier.outcome.reads.isdisjoint(side.bindings) for side in later)


def place_of(step: Step, *arguments: str) -> Position:
    """The first of these arguments that the task has, or else its command or its module."""
    task = step.task
    for name in (*arguments, FREE_FORM, "cmd"):
        at = position_of(task.arguments.get(name), task.module_at)
        # A value may come from an anchor in another task.
        if (
            name in task.arguments
            and at.path == task.at.path
            and task.at.line <= at.line <= task.last_line
        ):
            return at
    return task.module_at


def note(step: Step, message: str, *arguments: str) -> Related:
    return Related(place_of(step, *arguments), message, tells=True)


def host_names(steps: Iterable[Step]) -> tuple[str, ...]:
    hosts = tuple(dict.fromkeys(step.host for step in steps))
    return hosts[0].fleet.names_of(hosts) if hosts else ()


class Details(TypedDict, total=False):
    """The fields of a `Finding` that a rule may give."""

    subject: str
    label: str
    ansible_says: str
    help: str
    fix: Fix | None
    covers: str
    kin: str
    unless_given: tuple[str, tuple[str, ...]] | None
    hidden: str
    variable: Variable | None


def finding_in_file(
    rule: str, at: Position, message: str, fails: Failure, **details: "Unpack[Details]"
) -> Finding | None:
    """For a fault that belongs to no task. None where there is nothing to report."""
    if (graded := grade(fails)) is None:
        return None
    level, witness, assumptions = graded
    return Finding(rule, level, at, message, witness=witness, assumptions=assumptions, **details)


def finding(
    rule: str,
    step: Step,
    at: Position,
    message: str,
    fails: Failure,
    *,
    related: Iterable[Related | None] = (),
    steps: Iterable[Step] = (),
    **details: "Unpack[Details]",
) -> Finding | None:
    found = finding_in_file(rule, at if at.path else step.task.at, message, fails, **details)
    return found and at_step(
        replace(found, related=_distinct(filter(None, related), at)), [step, *steps]
    )


def _distinct(places: Iterable[Related], own: Position) -> tuple[Related, ...]:
    by_place = {each.at: each for each in reversed(list(places)) if each.at.path and each.at != own}
    return tuple(reversed(by_place.values()))


def at_step(found: Finding, steps: list[Step]) -> Finding:
    """At the task of the first, for the hosts of all."""
    step = steps[0]
    task, role, play = step.task, step.context.role, step.play.play
    return replace(
        found,
        hosts=host_names(steps),
        task=TaskSpan(task.at, task.last_line, task.name, role.name if role else None, task.action),
        route=tuple(Related(*hop) for hop in step.context.route),
        play=Related(play.at, play.name),
    )


def gravest_first(findings: Iterable[Finding | None]) -> list[Finding]:
    return sorted(filter(None, findings), key=lambda each: LEVELS.index(each.level))


def parts_of(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(part for each in findings for part in each.parts)


def as_one(alike: Iterable[Finding | None]) -> Finding | None:
    """The gravest, standing for the others too, as they have the same cause."""
    if not (findings := gravest_first(alike)):
        return None
    first, *rest = findings
    # One for each file first, so that a few show the spread.
    firsts = {each.at.path: each for each in reversed(rest)}
    shown = list({id(each): each for each in (*reversed(firsts.values()), *rest)}.values())
    others = (
        Related(each.at, "and here" if each.hidden else f"and here, with '{each.subject}'", True)
        for each in shown[:_ALSO_SHOWN]
    )
    related = _distinct((*first.related, *others), first.at)
    return replace(first, related=related, folded=parts_of(findings))
