"""What a task takes its loop's item to be."""

import re

from lintrules.lazy_regex import regex
from lintrules.project.tasks import Task
from lintrules.trace.context import Context
from lintrules.trace.steps import Step
from lintrules.values.faults import Fault
from lintrules.variables.definitions import Definition

_READS_THE_ITEM = regex(r"\{\{[^{}]*(?<![\w.])item\b")
_TESTS_A_TYPE = regex(r"^\w+ is (?:not )?(?:string|iterable|mapping|sequence)$")


def is_of_the_item(step: Step, fault: Fault) -> bool:
    """Whether the task reads a key of an item that its own loop spells out."""
    task = step.task
    is_spelt_out = task.loop is not None and isinstance(task.loop[1], list)
    return is_spelt_out and fault.detail == task.loop_variable and not fault.via


def hidden_by(task: Task, context: Context) -> Definition | None:
    """A variable of a looped include, which gets this task's item in place of the include's."""
    if not task.loop or task.loop_variable != "item":
        return None
    words = re.findall(r"\{\{ *(\w+)", str(task.arguments))
    given = filter(None, map(context.frame.parameters.get, words))
    outer = context.frame.parameters.get("item")
    found = (
        each for each in given if each is not outer and _READS_THE_ITEM.search(str(each.value))
    )
    return next(found, None) if outer else None


def is_skipped_for_its_type(step: Step) -> bool:
    """Which item a value is made from does not change whether it is text or a list."""
    is_skipped = step.outcome.skipped and step.task.loop is not None
    return is_skipped and bool(_TESTS_A_TYPE.search(str(step.outcome.skipped_by)))
