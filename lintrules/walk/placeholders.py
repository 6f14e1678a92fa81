"""What a `fail` or `assert` shows to be an input, such as the default `release: CHANGE_ME`."""

import re
from typing import TYPE_CHECKING, Any

from lintrules.secrecy.names import BOOLEAN_WORDS
from lintrules.syntax.jinja import names_in_condition
from lintrules.trace.trace import Step
from lintrules.values.terms import named
from lintrules.variables.definitions import Definition, Source
from lintrules.variables.hosts import Host

if TYPE_CHECKING:
    from lintrules.walk.walk import Walk

_FACT_TEST = re.compile(r"(?<![\w.])(ansible_\w+) +is +(?:not +|un)?defined")


def forget_placeholders(walk: "Walk", step: Step, host: Host, conditions: list[Any]) -> None:
    """A run that gets past a certain `fail` or `assert` was given other values."""
    if step.claims or step.outcome.ignores or step.context.rescued:
        return
    for condition in conditions:
        for name in names_in_condition(condition) if isinstance(condition, str) else ():
            definition = host.view[name]
            if (
                definition
                and definition.source is Source.DEFAULTS
                and _is_blank_or_word(definition)
            ):
                supplied = walk.definitions.fixed(name, named(name), Source.FACT, definition.at)
                walk.fleet.assign(host, host.set, name, supplied)


def expect_facts(walk: "Walk", host: Host, conditions: list[Any]) -> None:
    """A run that stops unless a fact's variable is defined gets it from outside."""
    for name in _FACT_TEST.findall(" ".join(map(str, conditions))):
        if host.view[name] is None:
            supplied = walk.definitions.fixed(name, named(name, per_host=True), Source.FACT)
            walk.fleet.assign(host, host.set, name, supplied)


def _is_blank_or_word(definition: Definition) -> bool:
    """A switch among the conditions says when the input is needed, and is not the input."""
    value = definition.value
    if isinstance(value, str):
        return definition.final and value.lower() not in BOOLEAN_WORDS
    return value in (None, [], {})
