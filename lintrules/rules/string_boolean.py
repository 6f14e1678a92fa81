from collections.abc import Iterator

from lintrules.findings.finding import Finding
from lintrules.findings.grading import SOMETIMES, Failure
from lintrules.findings.occurrences import Meeting, Occurrence, occurrences
from lintrules.remedies.booleans import pass_through_bool
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind

ID = "string-boolean"
_CONSEQUENCES = {
    "whole": "which Ansible refuses as a condition",
    "truthy": "which counts as true",
    "compared": "which never equals a boolean",
}


def check(trace: Trace) -> Iterator[Finding | None]:
    for found in occurrences(trace, Kind.STRING_BOOLEAN, judge=_fails):
        fault, name = found.fault, found.fault.subject
        if fault.detail == "expression":
            yield _of_an_expression(found)
            continue
        word = fault.options[0]
        yield found.report(
            ID,
            f"'{name}' is the string \"{word}\", {_CONSEQUENCES[fault.detail]}",
            label="a string, not a boolean",
            cause="the string comes from here",
            ansible_says="Conditionals must have a boolean result."
            if fault.detail == "whole"
            else "",
            help=f"write `{name} | bool`",
            fix=pass_through_bool(found),
        )


def _of_an_expression(found: Occurrence) -> Finding | None:
    return found.report(
        ID,
        f"'{found.fault.subject}' is the text of a condition, which Ansible does not evaluate",
        label="a string, not a boolean",
        cause="the string comes from here",
        help="put {{ }} around it where it is defined",
    )


def _fails(met: Meeting) -> Failure:
    """A run that asks whether the task was skipped may mean it to be."""
    is_asked = "skipped" in met.trace.fields_read.get(met.step.task.at, ())
    may_be_meant = is_asked and met.step.outcome.skipped and met.fault.detail != "whole"
    return met.fails().only(SOMETIMES) if may_be_meant else met.fails()


RULE = Rule(
    ID,
    'A string such as "no" is used as a condition',
    """
    A quoted `"no"`, `false` in an INI inventory, `-e flag=false` and `set_fact: flag=false` are all
    strings, and any string but the empty one is true. So `{% if flag %}` takes the wrong branch,
    `not flag` skips silently, and `flag == true` never holds. As a whole `when`, any string makes
    Ansible 2.19 fail.

    `{% if x %}Option {{ x }}{% endif %}` asks whether `x` is set, and is left alone.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      vars: {wipe: "no"}
      tasks:
        - file: path=/srv/cache state=absent
          when: wipe
    """,
    good="""
    -- site.yml --
    - hosts: all
      vars: {wipe: "no"}
      tasks:
        - file: path=/srv/cache state=absent
          when: wipe | bool
    """,
    check=check,
    messages=(
        Message(r"derived from value of type 'str'|Conditionals must have a boolean result"),
    ),
    fixable=True,
)
