from collections.abc import Iterator

from lintrules.findings.finding import Finding, Related
from lintrules.findings.occurrences import occurrences
from lintrules.findings.reporting import host_names
from lintrules.remedies.membership import guard_task, membership_test
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind

ID = "host-not-in-group"


def check(trace: Trace) -> Iterator[Finding | None]:
    for found in occurrences(trace, Kind.NOT_MEMBER, Kind.NO_ENTRY):
        fault, step = found.fault, found.step
        group = f"the group {fault.subject}" if fault.subject else "a list of hosts"
        own = fault.detail in ("", step.host.name)
        names = host_names(found.steps) if own else (fault.detail,)
        if fault.options:
            message = f"{fault.options[0]} is looked up in {group}, which holds inventory names"
        elif names:
            shown = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
            message = (
                f"{shown} {'is' if len(names) == 1 else 'are'} looked up in {group}, but not in it"
            )
        else:
            message = (
                f"each host of '{step.play.pattern}' is looked up in {group}, but need not be in it"
            )
        guard = membership_test(fault.subject)
        guardable = own and fault.subject and not fault.options
        yield found.report(
            ID,
            message,
            label="fails for a host outside the group",
            related=[Related(step.play.play.written.key_position("hosts"), "the play's hosts")],
            ansible_says=f"'{names[0] if names else 'HOST'}' is not in list"
            if fault.kind is Kind.NOT_MEMBER
            else "",
            help="look up inventory_hostname"
            if fault.options
            else f"guard it with `{guard}`, or narrow the play"
            if fault.subject
            else "test that the host is there first, or narrow the play",
            fix=guard_task(found) if guardable else None,
        )


RULE = Rule(
    ID,
    "A host is looked up in a group list that does not hold it",
    """
    `groups['a'].index(inventory_hostname)` fails on any host outside `a`, and `default()` does not
    rescue it. So does a selection of the host that is followed by `first`, and a key into a
    mapping that was built from the group. A short name or an address that is sought among
    inventory names fails on members too.

    The list is followed through `sort`, `map` and their like, variables, templates, macros,
    includes and `set`, and every guard counts: `when` at any level, `{% if %}`, an inline `if`, or
    the play's pattern. A guard protects only what comes after it, and never the task's `loop`.

    It is an error, naming the hosts, when an inventory shows them. It is a warning in a lone role,
    and when there is no inventory and the play's pattern does not imply membership.
    """,
    bad="""
    -- site.yml --
    - hosts: routers:caches
      tasks:
        - debug:
            msg: "priority {{ groups['routers'].index(inventory_hostname) }}"
    """,
    good="""
    -- site.yml --
    - hosts: routers:caches
      tasks:
        - debug:
            msg: "priority {{ groups['routers'].index(inventory_hostname) }}"
          when: inventory_hostname in groups['routers']
    """,
    check=check,
    messages=(Message(r"is not in list|x not in list"),),
    fixable=True,
)
