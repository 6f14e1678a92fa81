from collections.abc import Iterator
from dataclasses import replace

from lintrules.findings.finding import Finding, Related
from lintrules.findings.grading import NO_FAILURE, Failure
from lintrules.findings.occurrences import Meeting, occurrences
from lintrules.findings.unevaluated import idle_tasks, unevaluated
from lintrules.jinja.mismatches import LIST
from lintrules.models.loop_items import hidden_by, is_of_the_item, is_skipped_for_its_type
from lintrules.models.outside import Outside
from lintrules.project.tasks import Task
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind

ID = "loop-variable"
_OWN_NAME = "give one of the loops its own `loop_control.loop_var`"


def check(trace: Trace) -> Iterator[Finding | None]:
    for found in occurrences(trace, Kind.UNDEFINED, judge=_fails):
        task = found.step.task
        renamed = _has_another_variable(task)
        yield found.report(
            ID,
            f"'item' is undefined: this loop's variable is '{task.loop_variable}'"
            if renamed
            else "'item' is read where no loop defines it",
            label="undefined",
            ansible_says="'item' is undefined",
            help=f"read '{task.loop_variable}'"
            if renamed
            else "add the loop, or name the value itself",
        )
    for found in occurrences(trace, Kind.UNDEFINED, judge=_lacks_the_details):
        yield found.report(
            ID,
            "'ansible_loop' is undefined: only an extended loop has it",
            label="undefined",
            ansible_says="'ansible_loop' is undefined",
            help="add `extended: true` to `loop_control`",
        )
    for found in occurrences(trace, Kind.RENAMED_ITEM):
        yield found.report(
            ID,
            f"an entry of {found.fault.subject}.results has no 'item':"
            f" its loop's variable is '{found.fault.detail}'",
            label="undefined",
            cause="registered here",
            ansible_says="object of type 'dict' has no attribute 'item'",
            help=f"read the field '{found.fault.detail}'",
        )
    for found in occurrences(trace, Kind.NO_ATTRIBUTE, judge=_is_no_mapping):
        name = found.fault.subject
        yield found.report(
            ID,
            f"an item of this loop is {found.fault.options[0]}, which has no '{name}'",
            label="undefined",
            ansible_says=f"has no attribute '{name}'",
            help=f"read `{found.fault.detail}` itself, or make each item a mapping",
        )
    for task, context in trace.model(idle_tasks):
        if hidden := hidden_by(task, context):
            message = "the outer loop's 'item' is hidden by an inner loop's"
            found_here = unevaluated(ID, hidden.at, message, subject="item", help=_OWN_NAME)
            yield found_here and replace(found_here, related=(Related(task.at, "the inner loop"),))
    for found in occurrences(trace, Kind.HIDDEN_ITEM, judge=_gets_the_inner_item):
        yield found.report(
            ID,
            f"the outer loop's '{found.fault.subject}' is hidden by an inner loop's",
            label="gets the inner item",
            cause="the inner loop",
            help=_OWN_NAME,
        )


def _fails(met: Meeting) -> Failure:
    if met.fault.subject != "item":
        return NO_FAILURE
    return met.fails().unless(met.trace.model(Outside).loops(_has_another_variable(met.step.task)))


def _is_no_mapping(met: Meeting) -> Failure:
    loop = met.step.task.loop
    is_flattened = loop and loop[0] in ("items", "flattened") and met.fault.options == (LIST,)
    return met.fails() if is_of_the_item(met.step, met.fault) and not is_flattened else NO_FAILURE


def _gets_the_inner_item(met: Meeting) -> Failure:
    return NO_FAILURE if is_skipped_for_its_type(met.step) else met.fails()


def _lacks_the_details(met: Meeting) -> Failure:
    if met.fault.subject != "ansible_loop":
        return NO_FAILURE
    return met.fails().unless(met.trace.model(Outside).loops(bool(met.step.task.loop)))


def _has_another_variable(task: Task) -> bool:
    return bool(task.loop) and task.loop_variable != "item"


RULE = Rule(
    ID,
    "`item` is read with no loop, or is hidden by an inner one",
    """
    `item` exists only inside a loop, and not when `loop_control.loop_var` renames it. The rule
    follows it into variables and templates.

    An include's `vars` are templated when they are read. So `name: "{{ item }}"` on a looped
    include gives the inner item wherever the included file has a loop of its own.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      tasks:
        - file: path=/srv/{{ item }} state=directory
          loop: [mail, web]
          loop_control: {loop_var: site}
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - file: path=/srv/{{ site }} state=directory
          loop: [mail, web]
          loop_control: {loop_var: site}
    """,
    check=check,
    messages=(Message(r"'item' is undefined|loop variable '\w+' is already in use"),),
)
