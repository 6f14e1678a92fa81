from collections.abc import Iterator

from lintrules.findings.finding import Finding
from lintrules.findings.grading import Failure
from lintrules.findings.occurrences import Meeting, occurrences
from lintrules.models.outside import BY_THE_CALLER, Outside
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind
from lintrules.values.guards import ALWAYS

ID = "broken-render"
_HELP = {
    "JSON": "look at the commas of each branch, and put values through `to_json`",
    "TOML": "quote text, and put booleans and lists through `to_json`",
    "YAML": "look at the indentation of each branch, and put values through `to_json`",
}


def check(trace: Trace) -> Iterator[Finding | None]:
    for found in occurrences(trace, Kind.BROKEN_RENDER, judge=_fails):
        fault = found.fault
        yield found.report(ID, fault.detail, label="breaks here", help=_HELP[fault.subject])


def _fails(met: Meeting) -> Failure:
    """An empty default is a placeholder, which whoever turns its switch on fills."""
    fails = met.fails()
    if met.fault.is_of_nothing:
        fails = fails.unless(met.trace.model(Outside).fills_a_placeholder(met.step))
        return fails if met.fault.bad is ALWAYS else fails.unless(BY_THE_CALLER)
    # Some programs take a comma before a closing bracket, or single quotes.
    is_lenient = met.fault.subject == "JSON"
    return fails.assuming("the program that reads it wants strict JSON") if is_lenient else fails


RULE = Rule(
    ID,
    "A template renders to JSON, YAML or TOML that does not parse",
    """
    The task succeeds, and the service that reads the file does not start. The format is that of the
    file's suffix. A template is judged with each host's values, and again with each of its first
    eight switches turned. An unknown part may be anything that fits, so nothing is judged past one
    that could hold more than a value. JSON draws a warning, since some programs are lenient.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      vars: {use_tls: true}
      tasks:
        - template: src=app.toml.j2 dest=/tmp/app.toml
    -- templates/app.toml.j2 --
    tls = {{ use_tls }}
    """,
    good="""
    -- site.yml --
    - hosts: all
      vars: {use_tls: true}
      tasks:
        - template: src=app.toml.j2 dest=/tmp/app.toml
    -- templates/app.toml.j2 --
    tls = {{ use_tls | to_json }}
    """,
    check=check,
    messages=(
        Message(r"JSONDecodeError|TOMLDecodeError|Expecting ',' delimiter|yaml: line \d+: "),
    ),
)
