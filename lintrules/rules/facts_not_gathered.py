from collections.abc import Iterator

from lintrules.findings.finding import Finding, Related
from lintrules.findings.reporting import Occurrence, as_one, occurrences
from lintrules.knowledge.facts import FROM_OWN_MODULES
from lintrules.models.gathering import is_left_out
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind

ID = "facts-not-gathered"


def check(trace: Trace) -> Iterator[Finding]:
    config = trace.project.config
    if trace.lone_role or (config.caches_facts and config.get("fact_caching_timeout") == "0"):
        return
    by_play: dict[object, list[Occurrence]] = {}
    for found in occurrences(trace, Kind.NO_FACT):
        # The switch of a side walk may also turn on an earlier step that gathers them.
        aside = trace.gathered_aside
        if found.step.side and aside is not None and aside <= found.step.index:
            continue
        of_another = found.fault.detail not in ("", found.step.host.name)
        by_play.setdefault((found.step.play.play, of_another), []).append(found)
    for found in occurrences(trace, Kind.MEMBER_FACT):
        if is_left_out(trace, found.step, found.fault.detail):
            by_play.setdefault((found.step.play.play, True), []).append(found)
    for reads in by_play.values():
        reads.sort(key=Occurrence.doubt)
        yield as_one([_finding(each, config.caches_facts) for each in reads])


def _finding(found: Occurrence, cached: bool) -> Finding:
    fault, step = found.fault, found.step
    of_another = fault.detail not in ("", step.host.name)
    owner = f"a host of {fault.detail}" if fault.kind is Kind.MEMBER_FACT else fault.detail
    whose = f"of {owner} " if of_another else ""
    assumed = ["the fact cache is cold or has expired"] if cached else []
    if module := FROM_OWN_MODULES.get(fault.subject):
        help = f"run `{module}` first"
    elif of_another:
        help = "gather those hosts' facts in an earlier play"
    else:
        help = "set `gather_facts: true`, or run `setup` first"
    return found.report(
        ID,
        f"the fact '{fault.subject}' {whose}is read before any step has gathered it",
        label="undefined",
        curable=True,
        assumptions=assumed,
        related=[Related(step.play.play.written.key_position("gather_facts"), "not gathered here")],
        ansible_says=f"'ansible_{fault.subject}' is undefined",
        help=help,
    )


RULE = Rule(
    ID,
    "A fact of this or another host is read before any step has gathered it",
    """
    A host has facts only after a play with `gather_facts`, or a `setup` task, has run for it; a
    `filter` or a minimal `gather_subset` gathers only some. Reading another host's facts through
    `hostvars` needs an earlier play on that host, or `delegate_facts`. With no inventory, that is
    reported only for a group that the project neither targets nor relates to the play's.

    There is one finding for each play. It is an error, a warning when `ansible.cfg` sets up a fact
    cache that expires, and nothing when the cache never does.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      gather_facts: false
      tasks:
        - debug: msg="{{ ansible_facts.distribution }}"
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - debug: msg="{{ ansible_facts.distribution }}"
    """,
    check=check,
    messages=(
        Message(r"'ansible_(?!host|user|port|ssh|become|connection)\w+' is undefined"),
        Message(r"'ansible_hostname' is undefined"),
        Message(
            r"has no attribute 'ansible_(?!host'|user'|port')\w+'|ansible_facts.*has no attribute"
        ),
    ),
)
