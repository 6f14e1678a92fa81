from collections.abc import Iterator

from lintrules.findings.finding import Finding
from lintrules.findings.reporting import occurrences
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind

ID = "loop-variable"


def check(trace: Trace) -> Iterator[Finding]:
    for found in occurrences(
        trace, Kind.UNDEFINED, where=lambda step, fault: fault.subject == "item"
    ):
        task = found.step.task
        renamed = task.loop and task.loop_variable != "item"
        # A role's caller may include it in a loop.
        if trace.lone_role and not renamed:
            continue
        yield found.report(
            ID,
            f"'item' is undefined: this loop's variable is '{task.loop_variable}'"
            if renamed
            else "'item' is read where no loop defines it",
            label="undefined",
            hazard=trace.lone_role,
            ansible_says="'item' is undefined",
            help=f"read '{task.loop_variable}'"
            if renamed
            else "add the loop, or name the value itself",
        )
    for found in occurrences(trace, Kind.HIDDEN_ITEM):
        yield found.report(
            ID,
            f"the outer loop's '{found.fault.subject}' is hidden by an inner loop's",
            label="gets the inner item",
            cause="the inner loop",
            help="give one of the loops its own `loop_control.loop_var`",
        )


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
