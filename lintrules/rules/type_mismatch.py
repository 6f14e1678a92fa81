from collections.abc import Iterator

from lintrules.findings.finding import Finding
from lintrules.findings.grading import Failure
from lintrules.findings.occurrences import Meeting, occurrences
from lintrules.findings.refusing import refusals_about
from lintrules.knowledge.releases import OLDEST
from lintrules.models.outside import Outside
from lintrules.models.refusals.refusal import About
from lintrules.project.tasks import Task
from lintrules.rules.rule import Message, Rule
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind

ID = "type-mismatch"
# By the fault's subject: what Ansible says, and the cure.
_ADVICE = {
    "loop": (
        "The `loop` value must resolve to a 'list'",
        "give it a list, as from `dict2items` or `from_yaml`",
    ),
    "range": ("Type 'range' is unsupported for variable storage", "add `| list`"),
    "else": (
        "Type 'Undefined' is unsupported for variable storage",
        "add `else ''` or `else omit`",
    ),
    "compared with": (
        "not supported between instances of 'str' and 'int'",
        "add `| int` to the text",
    ),
    "added to": (
        'can only concatenate str (not "int") to str',
        "add `| int` for a sum, or join text with `~`",
    ),
    "bare name": ("has no attribute", "put {{ }} around the name"),
    "pairs": ("too many values to unpack", "add `.items()`"),
    **dict.fromkeys(("-", "/", "//"), ("unsupported operand type(s)", "add `| int` to the text")),
    **dict.fromkeys(
        ("length", "count"), ("has no len()", "give it a list or text, as with `default([], true)`")
    ),
    "from_json": (
        "the JSON object must be str, bytes or bytearray",
        "leave the filter out: it is parsed already",
    ),
}
_OF_A_FILTER = ("The filter plugin failed", "give it the type that it works on")


def check(trace: Trace) -> Iterator[Finding | None]:
    yield from refusals_about(ID, About.TYPE, trace)
    for found in occurrences(trace, Kind.WRONG_TYPE, judge=_fails):
        says, help = _ADVICE.get(found.fault.subject, _OF_A_FILTER)
        yield found.report(
            ID, found.fault.detail, cause="the value comes from here", ansible_says=says, help=help
        )


def _fails(met: Meeting) -> Failure:
    """An empty default is a placeholder, for a value of the right type."""
    trace, step, fault = met
    fails = met.fails_beyond_doubt()
    if fault.subject != "bare name":
        # Releases before those that we know converted more, and Python 2 compared anything.
        fails = fails.only(trace.since(OLDEST))
    elif not _reads_a_key(step.task):
        fails = fails.assuming("that text is not meant")
    is_blank = fault.is_of_nothing or (fault.subject == "else" and _reads_a_blank_default(step))
    return fails.unless(trace.model(Outside).fills_a_placeholder(step)) if is_blank else fails


def _reads_a_blank_default(step: Step) -> bool:
    defaults = step.context.frame.role_defaults
    return any(each.value is None for name, each in defaults.items() if name in step.outcome.reads)


def _reads_a_key(task: Task) -> bool:
    name, text = task.loop_variable, str(task.arguments)
    return (f"{name}." in text or f"{name}[" in text) and "default" not in text


RULE = Rule(
    ID,
    "A value has the wrong type for what is done with it",
    """
    A `loop` over text, a mapping or none; text that is compared with a number or added to one;
    a filter that is given the wrong type, such as `dict2items` a list; a `for` that wants pairs of
    a mapping; a `with_items` without its braces; a keyword such as `become` that is given a word; a
    `range()` that is stored without `list`; and an argument that is only an `if` without `else`.
    Facts and results have their types. What a template gives depends on the release: before
    ansible-core 2.19 a number became text, and text that spelt a list became a list.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      vars:
        users: {deploy: /bin/bash}
      tasks:
        - debug: msg={{ item }}
          loop: "{{ users }}"
    """,
    good="""
    -- site.yml --
    - hosts: all
      vars:
        users: {deploy: /bin/bash}
      tasks:
        - debug: msg={{ item }}
          loop: "{{ users | dict2items }}"
    """,
    check=check,
    messages=(
        Message(r"`loop` value must resolve to a|Invalid data passed to 'loop'|has no len\(\)"),
        Message(
            r"not supported between instances of|can only concatenate|unsupported for variable"
        ),
    ),
)
