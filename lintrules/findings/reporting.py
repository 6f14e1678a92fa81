"""Turns steps and faults into findings, and decides what a finding rests on."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from lintrules.findings.edits import Fix
from lintrules.findings.finding import Finding, Related, TaskSpan
from lintrules.project.tasks import FREE_FORM
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import position_of
from lintrules.trace.trace import Step, Trace
from lintrules.values.faults import Fault, Kind

_ALSO_SHOWN = 8
_UNDECIDED = "a condition that the files do not decide holds"
GUESSED_INVENTORY = "this playbook is run with the inventory that was found"


def is_tested(trace: Trace, step: Step) -> bool:
    """Whether anything reads the step's result for more than that it changed."""
    if not step.task.register:
        return False
    no_test = {"changed", "skipped", "results"}
    # Under `failed_when: false` the result has always succeeded.
    no_test |= {"failed", "succeeded"} if step.outcome.ignores == "failed_when" else set()
    return bool(trace.session.registration(step.task).fields_read - no_test)


def doubts(trace: Trace, step: Step, *earlier: Step, curable: bool = False) -> list[str]:
    """What a finding at this step assumes. With none, it can be an error."""
    found = [side.assumption for side in step.side.chain()] if step.side else []
    if trace.alternative:
        found.append(f"{trace.alternative.name} is '{trace.alternative.value}'")
    if step.undecided or any(other.undecided for other in earlier):
        found.append(_UNDECIDED)
    if step.context.rescued or (step.outcome.ignores and is_tested(trace, step)):
        found.append("the handling of this failure is not meant for it")
    if curable and trace.gap_before(step):
        found.append("nothing that could not be followed cures it")
    return found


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
    hosts = dict.fromkeys(step.host for step in steps)
    return tuple(name for host in hosts for name in host.names)


def finding(
    rule: str,
    step: Step,
    at: Position,
    message: str,
    *,
    assumptions: Iterable[str] = (),
    hazard: bool = False,
    related: Iterable[Related | None] = (),
    steps: Iterable[Step] = (),
    fix: Fix | None = None,
    **texts: Any,
) -> Finding:
    """An error, unless it assumes something or is only a `hazard`."""
    assumed = tuple(dict.fromkeys(assumptions))
    return Finding(
        rule,
        "warning" if hazard or assumed else "error",
        at if at.path else step.task.at,
        message,
        related=_distinct(filter(None, related), at),
        hosts=host_names([step, *steps]),
        assumptions=assumed,
        fix=fix,
        **_whereabouts(step),
        **texts,
    )


def _distinct(places: Iterable[Related], own: Position) -> tuple[Related, ...]:
    by_place = {each.at: each for each in reversed(list(places)) if each.at.path and each.at != own}
    return tuple(reversed(by_place.values()))


def _whereabouts(step: Step) -> dict[str, Any]:
    task, role, play = step.task, step.context.role, step.play.play
    role_name = role.name if role else None
    return {
        "task": TaskSpan(task.at, task.last_line, task.name, role_name, task.action),
        "route": tuple(Related(*hop) for hop in step.context.route),
        "play": Related(play.at, play.name),
    }


def parts_of(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(part for each in findings for part in each.parts)


def as_one(findings: list[Finding]) -> Finding:
    """The first, standing for the others too, as they have the same cause."""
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


class Occurrence(NamedTuple):
    """One fault, at the step where it is most certain, with the other steps that meet it."""

    trace: Trace
    fault: Fault
    step: Step
    steps: list[Step]
    # Those that meet it less certainly.
    doubtful_steps: list[Step]

    @property
    def is_undecided(self) -> bool:
        return self.step.leaves_open(self.fault)

    def doubt(self) -> tuple[bool, bool, int]:
        """Sorts the most certain first, then the earliest."""
        return self.step.side is not None, self.is_undecided, self.step.index

    def report(
        self,
        rule: str,
        message: str,
        *,
        cause: str = "",
        curable: bool = False,
        assumptions: Iterable[str] = (),
        related: Iterable[Related] = (),
        **more: Any,
    ) -> Finding:
        fault, step = self.fault, self.step
        of_step = (each for each in doubts(self.trace, step, curable=curable) if each != _UNDECIDED)
        assumed = [*of_step, *assumptions]
        places = [Related(fault.cause, cause)] if fault.cause and cause else []
        places += [*related, *(Related(at, "read from here") for at in fault.via[:4])]
        inside = (
            fault.at.path == step.task.at.path
            and step.task.at.line <= fault.at.line <= step.task.last_line
        )
        if not inside and not any(each.at.path == step.task.at.path for each in places[-1:]):
            places.append(Related(step.task.module_at, "in this task"))
        more.setdefault("subject", fault.subject)
        if fault.secret:
            more["hidden"] = f"it lies in the value of {fault.secret}"
        assumed += [_UNDECIDED] if self.is_undecided else []
        found = finding(
            rule,
            step,
            fault.at,
            message,
            assumptions=assumed,
            related=places,
            steps=self.steps,
            **more,
        )
        unsure = replace(found, level="warning", assumptions=found.assumptions or (_UNDECIDED,))
        parts = (*_by_site(found, self.steps), *_by_site(unsure, self.doubtful_steps))
        return replace(found, folded=parts) if len(parts) > 1 else found


def _by_site(found: Finding, steps: list[Step]) -> Iterator[Finding]:
    """The finding as each task of each play has it."""
    sites: dict[object, list[Step]] = {}
    for step in steps:
        sites.setdefault((step.task, step.play.play), []).append(step)
    for alike in sites.values():
        yield replace(found, hosts=host_names(alike), **_whereabouts(alike[0]))


def occurrences(
    trace: Trace, *kinds: Kind, where: Callable[[Step, Fault], bool] | None = None
) -> Iterator[Occurrence]:
    groups: dict[tuple[Kind, str, Position], list[tuple[Step, Fault]]] = {}
    for step, fault in trace.faults(*kinds):
        if where is None or where(step, fault):
            groups.setdefault((fault.kind, fault.subject, fault.at), []).append((step, fault))

    def doubt(pair: tuple[Step, Fault]) -> tuple[bool, bool]:
        return pair[0].side is not None, pair[0].leaves_open(pair[1])

    for pairs in groups.values():
        best = min(pairs, key=doubt)
        sure = [pair[0] for pair in pairs if doubt(pair) == doubt(best)]
        unsure = [pair[0] for pair in pairs if doubt(pair) != doubt(best)]
        yield Occurrence(trace, best[1], best[0], sure, unsure)
