from collections.abc import Iterator

from lintrules.findings.finding import Finding
from lintrules.findings.occurrences import Occurrence, occurrences
from lintrules.jinja.conditionals import DELIMITERS, UNSAFE
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind

ID = "non-boolean-condition"
_WITHOUT_BRACES = "write the expression without {{ }}, and join text with `~`"
# By the fault's detail: the message, and what Ansible says.
_OF_BRACES = {
    DELIMITERS: ("this condition has {{ }} around a part of it", "Syntax error in expression"),
    UNSAFE: (
        "this condition has a command's output put into its text",
        "Conditional is marked as unsafe",
    ),
}


def check(trace: Trace) -> Iterator[Finding | None]:
    yield from map(_finding, occurrences(trace, Kind.NOT_BOOLEAN))


def _finding(found: Occurrence) -> Finding | None:
    name, gives = found.fault.subject, found.fault.detail
    if gives in _OF_BRACES:
        message, says = _OF_BRACES[gives]
        return found.report(ID, message, ansible_says=says, help=_WITHOUT_BRACES)
    return found.report(
        ID,
        f"this condition gives {gives}{f' from {name!r}' if name else ''}, not a boolean",
        # Whichever operand gives the value, one edit mends the condition.
        subject="",
        label="not a boolean",
        cause="the value comes from here",
        ansible_says="Conditionals must have a boolean result.",
        help="say what is asked: `is truthy`, `| length > 0`, `is defined` or a comparison",
    )


RULE = Rule(
    ID,
    "A condition gives text, a number, a list or a result",
    """
    Since ansible-core 2.19, `when`, `until`, `changed_when`, `failed_when` and `assert` must give a
    boolean, and may not have `{{ }}` around a part. For a project on an older release this is a
    note. `allow_broken_conditionals` in ansible.cfg allows other values. Text that spells a boolean
    belongs to `string-boolean`.
    """,
    bad="""
    -- .lintrules.toml --
    ansible-core = "2.19"
    -- site.yml --
    - hosts: all
      vars:
        packages: [curl]
      tasks:
        - package: name={{ packages }}
          become: true
          when: packages
    """,
    good="""
    -- .lintrules.toml --
    ansible-core = "2.19"
    -- site.yml --
    - hosts: all
      vars:
        packages: [curl]
      tasks:
        - package: name={{ packages }}
          become: true
          when: packages | length > 0
    """,
    check=check,
    messages=(
        Message(r"was derived from value of type '(?!str)|Conditional expressions must be strings"),
        Message(r"Empty conditional expressions are not allowed|Conditional is marked as unsafe"),
    ),
)
