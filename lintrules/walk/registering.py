"""The result that a task registers, and the runs in which it is that of a skipped task."""

import re
from collections.abc import Callable

from lintrules.jinja.concealing import concealed
from lintrules.project.tasks import Task
from lintrules.syntax.yaml_tree import Yaml
from lintrules.trace.steps import Outcome
from lintrules.values.conditions import is_true
from lintrules.values.guards import ALWAYS, NEVER, Guard, any_of
from lintrules.variables.results import Result, SomeResults, shape_of_result
from lintrules.walk.kept import Plan
from lintrules.walk.session import Session


def _is_about_the_host(condition: Yaml) -> bool:
    """Whether it asks only which host this is, and so is no switch."""
    text = str(condition)
    return ("inventory_hostname" in text or "group_names" in text) and not re.search(
        r"\b(?:and|or)\b", text
    )


def result_of_plan(
    session: Session, task: Task, plan: Plan, before: Guard, *, is_secret: bool, skips_no_item: bool
) -> Result:
    """`before` is the runs that get as far as a condition that is false."""

    def result_of(outcome: Outcome, number: int) -> Result:
        result = Result(task, not plan.once, outcome.guard, number)
        if outcome.skipped:
            result.reached, result.switched_off = before, not _is_about_the_host(outcome.skipped_by)
        if outcome.item:
            name, value = outcome.item.name, outcome.item.value
            result.known = {name: concealed(value, name) if is_secret else value}
            for other in outcome.loop_names[1:]:
                result.known[other.name] = result.part("index") if is_secret else other.value
        return result

    ways = tuple(
        (each.item, each.skipped_by, each.guard)
        for each in plan.outcomes
        if each.item or not task.loop
    )
    key = task, plan.once, plan.complete, before, is_secret, skips_no_item, ways
    results = session.kept.results
    if key not in results:
        results[key] = (
            _of_a_loop(task, plan, result_of, skips_no_item)
            if task.loop
            else result_of(plan.outcomes[0], 0)
        )
    return results[key]


def _of_a_loop(
    task: Task, plan: Plan, result_of: Callable[[Outcome, int], Result], skips_no_item: bool
) -> Result:
    items = [result_of(each, n) for n, each in enumerate((o for o in plan.outcomes if o.item), 1)]
    ran = any_of(each.ran for each in items)
    whole = Result(task, not plan.once, ran if plan.complete else ALWAYS)
    whole.looped, whole.switched_off = True, True
    if plan.complete:
        whole.known = {"results": [*items]}
    else:
        whole.ran = is_true(whole.part("ran")) if ran is not NEVER else NEVER
        any_item = items[0] if len(items) == 1 else None
        if any_item and skips_no_item:
            any_item.ran = ALWAYS
        whole.known = {"results": SomeResults(whole, any_item)}
    return whole


def constant_result(session: Session, task: Task, in_progress: bool) -> Result:
    """What the task's own keywords see, or else the result of a task that is switched off."""
    results = session.kept.results
    if (task, in_progress) not in results:
        result = results[task, in_progress] = Result(task, True, ALWAYS if in_progress else NEVER)
        result.in_progress, result.switched_off = in_progress, not in_progress
        if in_progress:
            result.shape = shape_of_result(task)
        elif task.loop:
            result.known = {"results": SomeResults(result, None)}
    return results[task, in_progress]


def executed(
    session: Session, result: Result, execution: int, reached: Guard, must_pass: bool
) -> Result:
    key, kept = (id(result), execution, reached, must_pass), session.kept.executed
    if key not in kept:
        kept[key] = result.executed(execution, reached)
        kept[key].has_passed = must_pass
    return kept[key]
