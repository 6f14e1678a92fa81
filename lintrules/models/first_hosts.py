"""The `run_once` steps whose outcome depends on which host comes first."""

import re
from collections.abc import Iterator

from lintrules.lazy_regex import regex
from lintrules.syntax.yaml_tree import as_list
from lintrules.trace.steps import Outcome, Step
from lintrules.trace.trace import Trace
from lintrules.values.conditions import group_asked
from lintrules.values.terms import to_text

_MEMBERSHIP = regex(r"inventory_hostname in groups|(?<!not) in group_names")


def names_its_host(outcome: Outcome, name: str) -> bool:
    """On its own machine, a task may well name whichever host comes first."""
    texts = (to_text(each) for value in outcome.arguments.values() for each in as_list(value))
    return outcome.delegate not in (None, name) and any(name in text for text in texts)


def once_for_any_host(trace: Trace) -> Iterator[Step]:
    """A lone role's caller may well run it on one host."""
    for step in () if trace.lone_role else trace.steps:
        if step.once and step.host.invented and step.play.many and not step.outcome.skipped:
            if step.task.module not in ("add_host", "pause"):
                yield step


def deciding_group(step: Step) -> str | None:
    """The group that the step's own condition asks for, if the play puts other hosts before its."""
    own = " ".join(map(str, as_list(step.task.written.get("when"))))
    needed = sorted(filter(None, (group_asked(choice) for choice, _ in step.outcome.guard.needs)))
    if not (needed and _MEMBERSHIP.search(own)):
        return None
    terms = re.split("[:,]", step.play.pattern)
    return needed[0] if terms == ["all"] or needed[0] in terms[1:] else None


def runs_by_another_way(trace: Trace, step: Step) -> bool:
    """The play may come to the task again, by a way that has no such condition."""
    again = (each for each in trace.steps_by_task.get(step.task, ()) if each.side is step.side)
    return any(each.shares_its_play(step) and not each.outcome.skipped for each in again)
