import re
from collections.abc import Iterator

from lintrules.findings.edits import Fix, ReplaceText
from lintrules.findings.finding import Finding
from lintrules.findings.grading import NO_FAILURE, SOMETIMES, Failure
from lintrules.findings.occurrences import Meeting, Occurrence, occurrences
from lintrules.findings.refusing import refusals_about
from lintrules.models.refusals.refusal import About
from lintrules.project.near_miss import differ_only_in_form
from lintrules.remedies.mentions import text_around
from lintrules.rules.rule import Rule
from lintrules.syntax.yaml_tree import position_of
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind

ID = "impossible-condition"


def check(trace: Trace) -> Iterator[Finding | None]:
    yield from refusals_about(ID, About.CONDITION, trace)
    yield from map(_finding, occurrences(trace, Kind.IMPOSSIBLE, judge=_misleads))


def _misleads(met: Meeting) -> Failure:
    """Beside the right constant, a wrong one does no harm."""
    meant = re.escape(met.fault.options[0]).replace("'", "[\"']")
    around = text_around(met.trace, met.step.task, met.fault.at)
    if re.search(rf"(?<![\w\"'.]){meant}(?![\w\"'.])", around):
        return NO_FAILURE
    # Another inventory, or a manual, may have that value.
    if met.fault.cause and not met.trace.vocabulary.is_only_compared(met.fault.subject.strip("'")):
        return NO_FAILURE
    fails = met.fails().only(SOMETIMES)
    task = met.step.task
    changes = position_of(task.written.get("changed_when"), task.at)
    if (
        "changed_when" in task.written
        and changes.line == met.fault.at.line
        and not task.written.get("notify")
    ):
        return fails.as_minor("something relies on whether it has changed")
    return fails


def _finding(found: Occurrence) -> Finding | None:
    fault = found.fault
    old, new = fault.subject.strip("'"), fault.options[0].strip("'")
    fix = None
    if old != new and differ_only_in_form(old, new):
        fix = Fix(f"write {new}", (ReplaceText(fault.at, old, new),), safe=False)
    return found.report(
        ID,
        fault.detail,
        # One edit mends a list of numbers.
        subject="" if old == new else fault.subject,
        label="never equal",
        cause="it is set here",
        help=f"did you mean {fault.options[0]}?",
        fix=fix,
    )


RULE = Rule(
    ID,
    "A condition makes a test that no host can pass",
    """
    The run succeeds, and a task is skipped on the hosts that it was written for. The rule finds a
    family, distribution or system that is misspelt, or a distribution where a family belongs; a
    fact or result that is text and is compared with a number, or the reverse; capitals after
    `lower`; and a `when` that asks one value to equal two. It is silent where the right constant
    stands beside the wrong one.

    It is a warning, and a note in the `changed_when` of a task that notifies nothing.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      tasks:
        - debug: msg="uses apt"
          when: ansible_facts.os_family == 'Ubuntu'
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - debug: msg="uses apt"
          when: ansible_facts.os_family == 'Debian'
    """,
    check=check,
    fixable=True,
)
