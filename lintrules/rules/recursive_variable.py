import re
from collections.abc import Iterator

from lintrules.findings.finding import Finding
from lintrules.findings.grading import NO_FAILURE, Failure
from lintrules.findings.occurrences import Meeting, occurrences
from lintrules.models.outside import Outside
from lintrules.models.suppliers import Suppliers
from lintrules.project.names import Use
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Trace
from lintrules.values.faults import Fault, Kind
from lintrules.variables.definitions import Definition, Source

ID = "recursive-variable"
_NOT_PASSED = "`-e` does not supply it"
_PASSES_IT_ON = "bool|int|string|list|mandatory"


def check(trace: Trace) -> Iterator[Finding | None]:
    for found in occurrences(trace, Kind.RECURSION, judge=_fails):
        yield found.report(
            ID,
            f"'{found.fault.subject}' is defined in terms of itself: {found.fault.detail}",
            label="reading it never ends",
            ansible_says="Recursive loop detected in template",
            help="give one of them another name; a definition cannot see the one that it overrides",
        )


def _fails(met: Meeting) -> Failure:
    trace, step, fault = met
    if trace.names.has(fault.subject, Use.PASSED):
        return NO_FAILURE
    layers = (*trace.loaded, trace.set_names)
    definitions = [layer[fault.subject] for layer in layers if fault.subject in layer]
    if fault.subject in trace.launching.passed:
        is_optional = any("default" in str(each.value) for each in definitions)
        is_shown = fault.subject in trace.launching.shown
        return met.fails().assuming(_NOT_PASSED) if is_optional and is_shown else NO_FAILURE
    others = _handed_on(fault, definitions)
    if others == set():
        trace.inputs.add(fault)
        return NO_FAILURE
    fails = met.fails()
    # Such a default marks a name that the inventory gives to the hosts which get the role.
    if others is not None and trace.model(Suppliers).is_in_some_inventory(fault.subject):
        fails = fails.unless(trace.model(Outside).fills_a_placeholder(step))
    fails = fails.unless(trace.model(Outside).passes_to_the_include(fault))
    # Two defaults may be defined by each other, for the user to override one.
    if fault.detail.count("->") > 1:
        fails = fails.unless(trace.model(Outside).overrides_a_default(step))
    loaded = {fault.at.path, *(each.at.path for each in definitions if each.at)}
    if trace.launching.may_pass(fault.subject, loaded):
        return fails.as_minor("it is run without the file that the project's wrapper passes")
    return fails.assuming(_NOT_PASSED) if others == {Source.DEFAULTS} else fails


def _handed_on(fault: Fault, definitions: list[Definition]) -> set[Source] | None:
    """For `x: "{{ x }}"`, which works under `-e`: the other places that give x a value."""
    name = fault.subject
    plain = re.compile(rf"\{{\{{ *{re.escape(name)} *(?:\| *(?:{_PASSES_IT_ON}) *)?\}}\}}")
    handing = [d for d in definitions if isinstance(d.value, str) and plain.fullmatch(d.value)]
    if not any(each.at == fault.at for each in handing):
        return None
    return {each.source for each in definitions if each not in handing}


RULE = Rule(
    ID,
    "A variable that is read is defined in terms of itself",
    """
    Variables are templated when they are read, and only the strongest definition of a name exists.
    So `port: "{{ port }}"` as a role's parameter does not pass the outer value on, and `default()`
    does not rescue it. A cycle can also close only when an override meets a role's defaults.
    `set_fact` is evaluated at once, and may build on the old value. When nothing else defines the
    name, `port: "{{ port }}"` can only be meant for `-e`, and is listed as an input. It is a note
    when a wrapper passes some file with `-e @`, and a file that no run loads sets the name.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      vars: {port: 8080}
      tasks:
        - debug: msg={{ port }}
          vars: {port: "{{ port | default(80) }}"}
    """,
    good="""
    -- site.yml --
    - hosts: all
      vars: {port: 8080}
      tasks:
        - debug: msg={{ listen_port }}
          vars: {listen_port: "{{ port | default(80) }}"}
    """,
    check=check,
    messages=(Message(r"recursive loop detected|maximum recursion depth exceeded"),),
)
