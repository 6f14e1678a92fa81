from collections.abc import Iterator

from lintrules.findings.finding import Finding
from lintrules.findings.reporting import occurrences
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Step, Trace
from lintrules.values.faults import Fault, Kind

ID = "skipped-result"


def check(trace: Trace) -> Iterator[Finding]:
    for found in occurrences(trace, Kind.SKIPPED, Kind.LOOPED, where=_is_worth_saying):
        fault = found.fault
        # The caller's values may keep the reader's condition and the writer's in step.
        if trace.lone_role and fault.kind is Kind.SKIPPED and "when" in found.step.task.written:
            continue
        read = f"{fault.subject}.{fault.detail}"
        if fault.kind is Kind.LOOPED:
            message = f"{read} is undefined: the task loops, so its fields are under `results`"
            help = f"read {fault.subject}.results, which has one entry for each item"
        else:
            when = "when" if fault.unless else "here, as"
            message = f"{read} is undefined {when} the task that registers it is skipped"
            help = f"test `{fault.subject} is not skipped` first, or give the field a `default`"
        yield found.report(
            ID,
            message,
            label="undefined",
            assumptions=["the role's caller keeps its defaults"] if trace.lone_role else [],
            cause="registered here, even when skipped"
            if fault.kind is Kind.SKIPPED
            else "registered here",
            ansible_says=f"object of type 'dict' has no attribute '{fault.detail}'",
            help=help,
        )


def _is_worth_saying(step: Step, fault: Fault) -> bool:
    """A reader's own undecided condition may imply the writer's in a way that we cannot see."""
    same_file = fault.cause is not None and fault.cause.path == step.task.at.path
    return fault.kind is Kind.LOOPED or not (fault.guarded or (step.outer_claims and not same_file))


RULE = Rule(
    ID,
    "A field is read from a result that was skipped, overwritten or looped",
    """
    A skipped task still registers: its result is defined and has succeeded, but holds no `stdout`,
    `rc` or `stat`, and it replaces what an earlier task registered under that name. The result of
    a loop keeps those fields in `results`.

    It is an error when the task is certainly skipped for a host that reads the field, and a
    warning when it may be and the reader has no condition of its own. Sharing the condition, or
    testing `is not skipped`, `is changed` or `is defined` on the field, is a guard.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      tasks:
        - command: getenforce
          register: mode
          when: ansible_facts.os_family == 'RedHat'
        - debug: msg={{ mode.stdout }}
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - command: getenforce
          register: mode
          when: ansible_facts.os_family == 'RedHat'
        - debug: msg={{ mode.stdout }}
          when: mode is not skipped
    """,
    check=check,
    messages=(
        Message(r"has no attribute '(?:stdout|stderr|stdout_lines|rc|stat|content|json|files)'"),
    ),
)
