from collections.abc import Iterator
from functools import partial

from lintrules.findings.doubt import asks_for_its_facts
from lintrules.findings.finding import Finding, Related
from lintrules.findings.grading import NO_FAILURE, Failure
from lintrules.findings.occurrences import Meeting, Occurrence, occurrences
from lintrules.findings.reporting import as_one
from lintrules.jinja.evaluator import NOT_INJECTED
from lintrules.knowledge.facts import FROM_OWN_MODULES, is_fact_variable
from lintrules.lazy_regex import regex
from lintrules.models.gathering import is_left_out
from lintrules.models.outside import Outside
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Trace
from lintrules.values.conditions import asks_if_defined, is_supplied
from lintrules.values.faults import Kind

ID = "facts-not-gathered"
_IS_COLD = "the fact cache is cold or has expired"
_FILLS_THE_CACHE = regex(r"(?:-m|--module-name)[ =](?:ansible\.builtin\.)?(?:setup|gather_facts)\b")


def check(trace: Trace) -> Iterator[Finding | None]:
    config = trace.project.config
    if config.caches_facts and config.get("fact_caching_timeout") == "0":
        return
    by_play: dict[object, list[Occurrence]] = {}
    for found in occurrences(trace, Kind.NO_FACT, Kind.MEMBER_FACT, judge=_fails):
        by_play.setdefault((found.step.play.play, _is_of_another(found)), []).append(found)
    for reads in by_play.values():
        yield as_one(map(_finding, reads))


def _fails(met: Meeting) -> Failure:
    trace, step, fault = met
    if fault.kind is Kind.MEMBER_FACT and not is_left_out(trace, step, fault.detail):
        return NO_FAILURE
    if NOT_INJECTED in fault.options:
        return met.fails()
    fails = met.fails(curable=True).unless(trace.model(Outside).gathers_facts(step))
    fails = fails._replace(reached=fails.reached.for_all(partial(asks_for_its_facts, fault)))
    if trace.project.config.caches_facts:
        is_filled = trace.vocabulary.mentions(_FILLS_THE_CACHE)
        fails = fails.as_minor(_IS_COLD) if is_filled else fails.assuming(_IS_COLD)
    # Where it is missing, a test that it or another fact is defined is false.
    tested = (each.subject for each in met.runs.choices if asks_if_defined(each))
    absent = {f"ansible_{fault.subject}", *(each for each in tested if is_fact_variable(each))}
    return fails._replace(given=(*fails.given, *(~is_supplied(name) for name in sorted(absent))))


def _is_of_another(found: Occurrence) -> bool:
    return found.fault.detail not in ("", found.step.host.name)


def _finding(found: Occurrence) -> Finding | None:
    fault, step = found.fault, found.step
    if NOT_INJECTED in fault.options:
        return found.report(
            ID,
            f"'ansible_{fault.subject}' is undefined, as inject_facts_as_vars is off",
            label="undefined",
            ansible_says=f"'ansible_{fault.subject}' is undefined",
            help=f"read ansible_facts['{fault.subject}']",
        )
    of_another = _is_of_another(found)
    owner = f"a host of {fault.detail}" if fault.kind is Kind.MEMBER_FACT else fault.detail
    whose = f"of {owner} " if of_another else ""
    if module := FROM_OWN_MODULES.get(fault.subject):
        help = f"run `{module}` first"
    elif fault.detail in step.play.waiting:
        help = (
            "that host is in a later batch; gather its facts in an earlier play, without `serial`"
        )
    elif of_another:
        help = "gather those hosts' facts in an earlier play"
    else:
        help = "set `gather_facts: true`, or run `setup` first"
    return found.report(
        ID,
        f"the fact '{fault.subject}' {whose}is read before any step has gathered it",
        label="undefined",
        related=[Related(step.play.play.written.key_position("gather_facts"), "not gathered here")],
        kin=_IS_COLD if found.trace.project.config.caches_facts else "",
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

    There is one finding for each play. It is an error. Where `ansible.cfg` sets up a fact cache
    that expires, all are one warning, or a note if a script of the project fills the cache. With a
    cache that never expires there is none.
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
