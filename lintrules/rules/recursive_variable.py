import re
from collections.abc import Iterator

from lintrules.findings.finding import Finding
from lintrules.findings.reporting import occurrences
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Trace
from lintrules.values.faults import Fault, Kind
from lintrules.variables.definitions import Source

ID = "recursive-variable"


def check(trace: Trace) -> Iterator[Finding]:
    for found in occurrences(trace, Kind.RECURSION):
        name = found.fault.subject
        if name in trace.session.vocabulary.passed_by_scripts:
            continue
        others = _handed_on(trace, found.fault)
        if others == set():
            trace.inputs.add(found.fault)
            continue
        # Two defaults may be defined by each other, for the user to override one.
        overridable = found.fault.detail.count("->") > 1 and (
            found.step.host.invented or found.step.side
        )
        assumed = ["nothing overrides one of them"] if overridable else []
        assumed += ["`-e` does not supply it"] if others == {Source.DEFAULTS} else []
        yield found.report(
            ID,
            f"'{found.fault.subject}' is defined in terms of itself: {found.fault.detail}",
            label="reading it never ends",
            assumptions=assumed,
            ansible_says="Recursive loop detected in template",
            help="give one of them another name; a definition cannot see the one that it overrides",
        )


def _handed_on(trace: Trace, fault: Fault) -> set[Source] | None:
    """For `x: "{{ x }}"`, which works under `-e`: the other places that give x a value."""
    name = fault.subject
    definitions = [layer[name] for layer in (*trace.loaded, trace.set_names) if name in layer]
    plain = re.compile(rf"\{{\{{ *{re.escape(name)} *(?:\| *(?:bool|int|string|list) *)?\}}\}}")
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
    name, `port: "{{ port }}"` can only be meant for `-e`, and is listed as an input.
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
