from collections.abc import Iterator

from lintrules.findings.finding import Finding
from lintrules.findings.grading import Failure
from lintrules.findings.occurrences import Meeting, occurrences
from lintrules.models.outside import Outside
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind
from lintrules.values.guards import ALWAYS

ID = "skipped-result"


def check(trace: Trace) -> Iterator[Finding | None]:
    for found in occurrences(trace, Kind.SKIPPED, Kind.LOOPED, Kind.NOT_SKIPPED, judge=_fails):
        fault = found.fault
        read = f"{fault.subject}.{fault.detail}"
        if fault.kind is Kind.LOOPED:
            message = f"{read} is undefined: the task loops, so its fields are under `results`"
            help = f"read {fault.subject}.results, which has one entry for each item"
        elif fault.kind is Kind.NOT_SKIPPED:
            message = f"{read} is undefined when the task that registers it has run"
            help = f"test `{fault.subject} is skipped`"
        else:
            when = "when" if fault.bad is not ALWAYS else "here, as"
            whose = f" on {fault.options[0]}" if fault.options else ""
            message = f"{read} is undefined {when} the task that registers it is skipped{whose}"
            tested = f"hostvars[...].{fault.subject}" if whose else fault.subject
            if fault.computed:
                entry = f"an entry of {fault.subject}.results"
                message = f"{entry} has no {fault.detail} {when} its item is skipped"
                tested = "item"
            help = f"test `{tested} is not skipped` first, or give the field a `default`"
        yield found.report(
            ID,
            message,
            label="undefined",
            cause="registered here, even when skipped"
            if fault.kind is Kind.SKIPPED
            else "registered here",
            ansible_says=f"object of type 'dict' has no attribute '{fault.detail}'",
            help=help,
            kin=f"{fault.cause}" if fault.cause else "",
        )


def _fails(met: Meeting) -> Failure:
    trace, step, fault = met
    if fault.kind is not Kind.SKIPPED:
        return met.fails()
    return met.fails_beyond_doubt().unless(trace.model(Outside).runs_the_skipped_task(step, fault))


RULE = Rule(
    ID,
    "A field is read from a result that was skipped, overwritten or looped",
    """
    A skipped task still registers: its result is defined and has succeeded, but holds no `stdout`,
    `rc` or `stat`, and it replaces what an earlier task registered under that name. The result of
    a loop keeps those fields in `results`.

    It is an error when the task is certainly skipped for a host that reads the field, and a
    warning when some platform, switch or outcome skips it but not the reader. Sharing the
    condition, or testing `is not skipped`, `is changed` or `is defined` on the field, is a guard.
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
