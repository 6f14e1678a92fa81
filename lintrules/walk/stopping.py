"""What `fail`, `assert` and the `end_` actions leave true for the hosts that go on.

A stop under an undecided condition rules those runs out. One that the project's own values bring
about ends no walk: it shows that the operator supplies others, such as for `release: CHANGE_ME`,
or that what follows is a feature that is off. Only a retrial ends there.
"""

import os
from collections.abc import Iterable

from lintrules.jinja.finding_files import Found
from lintrules.lazy_regex import regex
from lintrules.secrecy.names import BOOLEAN_WORDS
from lintrules.syntax.jinja import is_template, names_in_condition
from lintrules.syntax.yaml_tree import Yaml, as_list
from lintrules.trace.context import Walkers
from lintrules.trace.steps import Step
from lintrules.values.choices import Choice, Owner
from lintrules.values.guards import ALWAYS, NEVER, any_of, stated
from lintrules.values.platforms import is_platform
from lintrules.values.terms import named
from lintrules.variables.definitions import Definition, Source
from lintrules.variables.hosts import Host
from lintrules.walk.flag_variables import variables_of_flags
from lintrules.walk.state import RunState

_GOES_ON = "the run does not stop at"
_FACT_TEST = regex(r"(?<![\w.])(ansible_\w+) +is +(?:not +|un)?defined")


def check(state: RunState, step: Step, host: Host) -> None:
    """For a `fail` or an `assert`."""
    outcome, task = step.outcome, step.task
    is_assertion = task.module == "assert"
    conditions = as_list(task.arguments.get("that") if is_assertion else task.written.get("when"))
    stops = step.guard & ~outcome.passes if is_assertion else step.guard
    # Past one stop that the walk has gone through, a second is as certain as the first.
    stops = stops.for_some(_is_about_an_earlier_stop)
    if not (is_assertion and step.undecided):
        _expect_facts(state, host, conditions)
    if stops is NEVER or outcome.ignores:
        return
    tested = _names_in([outcome.refused_by] if is_assertion else conditions)
    if task.loop and task.loop_variable in tested:
        # Each item is the value, or the name, of something that is demanded.
        by_name = not {"vars", "lookup", "hostvars"}.isdisjoint(tested)
        tested += _names_in(e for e in as_list(task.loop[1]) if by_name or is_template(str(e)))
    blanks = [each for name in tested if (each := host.view[name]) and _is_a_placeholder(each)]
    if stops.usually is ALWAYS:
        # A fact that is refused for being empty was most likely made from an input.
        empty = [each for name in tested if (each := host.view[name]) and _is_an_empty_fact(each)]
        for blank in empty if step.context.rescued else (*blanks, *empty):
            supplied = state.definitions.fixed(blank.name, named(blank.name), Source.FACT, blank.at)
            state.fleet.assign(host, host.set, blank.name, supplied)
    if blanks or any(_is_an_input(state, host, name) for name in tested):
        return
    if stops.usually is not ALWAYS:
        state.standing.establish(host, ~stops)
    elif not step.context.rescued:
        _stop(state, step, host, _is_switched(state, step, tested))


def _is_about_an_earlier_stop(choice: Choice) -> bool:
    return choice.owner is Owner.ANALYSER and choice.words(True).startswith(_GOES_ON)


def _is_switched(state: RunState, step: Step, tested: list[str]) -> bool:
    names = [*_names_in(step.context.keywords.when), *tested]
    return any(map(state.switches.decides, names))


def check_failed_when(state: RunState, step: Step) -> None:
    """One that asks nothing of the result is an assertion."""
    passes = step.outcome.passes
    if not (step.outcome.ignores or any(each.owner is Owner.RUN_TIME for each in passes.choices)):
        state.standing.establish(step.host, ~step.guard | passes)


def end(state: RunState, ran: list[Step], everyone: bool) -> None:
    for step in ran:
        if step.undecided:
            state.standing.go_on(step.host, ~step.guard)
        elif everyone:
            _stop(state, step, step.host, True)
        else:
            state.standing.ended.add(step.host)


def _stop(state: RunState, step: Step, host: Host, is_switched: bool) -> None:
    """The first walk goes on, as if a switch were set otherwise. A retrial has chosen them all."""
    task = step.task
    if state.side is None:
        state.stopped_at.setdefault(host, state.turn)
    if state.is_retrial:
        if task.module != "meta":
            state.refused_at = min(state.refused_at, state.turn)
        state.standing.go_on(host, NEVER)
    elif any(state.flags) and (task.module == "meta" or _asks_for_the_flags(state, step)):
        # The flags may be what stops it, and no switch changes those.
        state.standing.go_on(host, NEVER)
    elif is_switched or (task.module != "meta" and not host.invented and state.side is None):
        place = f"{os.path.basename(task.at.path)}:{task.at.line}"
        state.standing.go_on(host, stated(f"{_GOES_ON} {place}", Owner.ANALYSER))


def _asks_for_the_flags(state: RunState, step: Step) -> bool:
    return not step.outcome.reads.isdisjoint(variables_of_flags(state, state.flags))


def _names_in(conditions: Iterable[Yaml]) -> list[str]:
    return [
        name for each in conditions if isinstance(each, str) for name in names_in_condition(each)
    ]


def _is_an_input(state: RunState, host: Host, name: str) -> bool:
    """Behind a gap, its being supplied is a choice in the guard already."""
    is_unset = host.view[name] is None and not name.startswith("ansible_") and name != "item"
    # What the inventory gives to other hosts, this one simply lacks.
    is_unset = is_unset and (
        host.invented or not any(name in each.inventory for each in state.fleet.hosts.values())
    )
    return is_unset and not (host.gaps or host.inventory_gaps or name in state.switches.writers)


def _expect_facts(state: RunState, host: Host, conditions: list[Yaml]) -> None:
    """A run that stops unless a fact's variable is defined gets it from outside."""
    for name in _FACT_TEST.findall(" ".join(map(str, conditions))):
        if host.view[name] is None and not host.gathered.holds(name.removeprefix("ansible_")):
            supplied = state.definitions.fixed(name, named(name, per_host=True), Source.FACT)
            state.fleet.assign(host, host.set, name, supplied)


def _is_a_placeholder(definition: Definition) -> bool:
    """A switch among the conditions says when the input is needed, and is not the input."""
    value = definition.value
    if definition.source is not Source.DEFAULTS:
        return False
    if isinstance(value, str):
        return definition.final and value.lower() not in BOOLEAN_WORDS
    return value in (None, [], {})


def _is_an_empty_fact(definition: Definition) -> bool:
    return definition.source is Source.FACT and not definition.arms and definition.value in ([], {})


def support(state: RunState, hosts: Walkers, found: Found) -> None:
    """A file that is named after the platform stops the run on a platform that has none."""
    supported = any_of(guard for guard, _ in found).for_some(lambda choice: not is_platform(choice))
    for host, guard in hosts.items() if found else ():
        state.standing.establish(host, ~guard | supported)
