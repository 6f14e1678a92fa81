"""Turns what a partial run breaks into findings: one for each task that it leaves out."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from lintrules.findings.doubt import asks_for_its_facts
from lintrules.findings.edits import Fix
from lintrules.findings.finding import Finding, Related
from lintrules.findings.grading import NO_FAILURE, Failure, grade
from lintrules.findings.occurrences import Meeting, Occurrence
from lintrules.findings.reporting import as_one, gravest_first
from lintrules.knowledge.check_mode import CHECK_MODE
from lintrules.models.omissions import OF_GROUPS, Omission, Omissions
from lintrules.models.partial_use import PartialUse
from lintrules.project.flags import Flag, Flags
from lintrules.project.tasks import COMMAND_MODULES, Task
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import as_list, position_of
from lintrules.trace.partial_runs import FACTS, SHAPERS
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.choices import Choice
from lintrules.values.conditions import asks_if_defined, group_asked, is_supplied
from lintrules.values.faults import Fault, Kind
from lintrules.values.guards import is_widened
from lintrules.values.partial_runs import ASKED_FOR, is_run_with
from lintrules.values.terms import root_of

_READERS_KEPT = 4


class Wording(NamedTuple):
    message: str
    # Beside the task that is left out.
    cause: str
    help: str
    fix: Fix | None


class _Judged(NamedTuple):
    rank: tuple[int, int]
    omission: Omission
    fails: Failure
    shown: Related | None


def in_a_run_with(
    trace: Trace, flags: Flags, fails: Failure, other: str = ""
) -> tuple[Failure, Related | None]:
    """With the line that shows such a run. `other` is the host that a limit leaves out."""
    if any(trace.partial.flags):
        return fails, None
    shown = trace.model(PartialUse).shown(flags, other)
    reached = (
        fails.reached.for_some(ASKED_FOR.choices.__contains__) if flags.tags else fails.reached
    )
    fails = fails._replace(reached=reached, partial=is_run_with(str(flags), shown is not None))
    return fails, shown and Related(shown, "the project is run so")


def _may_protect(trace: Trace, omission: Omission, choice: Choice) -> bool:
    """Whether a partial run may well make this choice so that the task is not reached."""
    group, root = group_asked(choice), root_of(choice.subject)
    if group is not None:
        return not omission.broken.is_certain and trace.fleet.is_made_open(group)
    is_about_it = root == omission.name and not asks_if_defined(choice)
    return (
        is_widened(choice)
        or is_about_it
        or root.startswith("groups.")
        or asks_for_its_facts(omission.broken.fault, choice)
    )


def _is_read_after_a_skipped_command(step: Step, fault: Fault) -> bool:
    """Ansible judges no result of a command that it has not run."""
    task = step.task
    is_skipped = task.module in COMMAND_MODULES and not step.outcome.is_forced
    judgements = (task.written.get(key) for key in ("changed_when", "failed_when"))
    lines = {position_of(each, task.at).line for group in judgements for each in as_list(group)}
    return is_skipped and fault.at.path == task.at.path and fault.at.line in lines


def _fails(trace: Trace, omission: Omission) -> tuple[Failure, Related | None]:
    step, fault = omission.broken[:2]
    met = Meeting(trace, step, fault)
    is_allowed_for = CHECK_MODE in str(step.context.keywords.values.get("ignore_errors"))
    is_ignored = met.is_ignored or step.outcome.ignores == "ignore_errors"
    if is_ignored or step.context.rescued or (is_allowed_for and omission.flags.check):
        return NO_FAILURE, None
    if omission.flags.check and _is_read_after_a_skipped_command(step, fault):
        return NO_FAILURE, None
    fails = met.fails(curable=omission.broken.is_certain)
    fails = fails._replace(reached=fails.reached.for_all(partial(_may_protect, trace, omission)))
    name = f"ansible_{fault.subject}" if fault.kind is Kind.NO_FACT else fault.subject
    # Where it is missing, a test that it is defined is false.
    fails = fails._replace(given=(*fails.given, ~is_supplied(name)))
    fails = fails.unless(trace.model(PartialUse).makes_up_for(omission))
    return in_a_run_with(trace, omission.flags, fails, fault.detail)


def broken_by(
    flag: Flag, rule: str, word: Callable[[Trace, Omission], Wording], trace: Trace
) -> Iterator[Finding | None]:
    by_maker: dict[Task, dict[Position, list[_Judged]]] = {}
    for omission in trace.model(Omissions).by_flag[flag]:
        fails, shown = _fails(trace, omission)
        if graded := grade(fails):
            places = by_maker.setdefault(omission.maker.task, {})
            judged = _Judged(graded.rank, omission, fails, shown)
            places.setdefault(omission.broken.fault.at, []).append(judged)
    for maker, places in by_maker.items():
        gravest = sorted(places.values(), key=lambda each: min(one.rank for one in each))
        made = (_finding(rule, trace, each, word) for each in gravest[:_READERS_KEPT])
        if found := gravest_first(made):
            # Whichever of its names another playbook misses first, the cause is the same.
            first = replace(found[0], subject=maker.register or maker.module or FACTS)
            first = replace(
                first, folded=tuple(replace(p, subject=first.subject) for p in first.folded)
            )
            yield as_one([first, *found[1:]])


def _finding(
    rule: str, trace: Trace, alike: list[_Judged], word: Callable[[Trace, Omission], Wording]
) -> Finding | None:
    rank, omission, fails, shown = min(alike, key=lambda each: each.rank)
    step, fault = omission.broken[:2]
    steps = [each.omission.broken.step for each in alike if each.rank == rank]
    wording, maker = word(trace, omission), omission.maker.task
    return Occurrence(Meeting(trace, step, fault), fails, steps, []).report(
        rule,
        wording.message,
        related=[Related(maker.module_at, wording.cause, tells=True), *filter(None, [shown])],
        subject=omission.name,
        covers=str(maker.at),
        # Such a run of the role ends at the first of them.
        kin=f"{omission.flags} {step.context.role.path}" if step.context.role else "",
        label=f"fails with {omission.flags}",
        ansible_says=_ansible_says(fault),
        help=wording.help,
        fix=wording.fix,
    )


def what_is_missed(omission: Omission) -> str:
    fault = omission.broken.fault
    if fault.kind is Kind.NO_FACT:
        return f"the fact '{fault.subject}'"
    if omission.name in SHAPERS.values():
        noun = "handler " if fault.kind is Kind.NO_HANDLER else "group " * (fault.kind in OF_GROUPS)
        return f"{'the ' * bool(noun)}{noun}'{fault.subject}'"
    return "its facts" if omission.name == FACTS else f"'{omission.name}'"


def _ansible_says(fault: Fault) -> str:
    name = f"ansible_{fault.subject}" if fault.kind is Kind.NO_FACT else fault.subject
    if fault.kind is Kind.UNDEFINED or (fault.kind is Kind.NO_FACT and not fault.detail):
        return f"'{name}' is undefined"
    if fault.kind in (Kind.NO_FACT, Kind.NO_HOST_VARIABLE, Kind.SKIPPED):
        return f"has no attribute '{fault.detail if fault.kind is Kind.SKIPPED else name}'"
    return ""
