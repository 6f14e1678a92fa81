"""Calls in an expression, once their arguments are evaluated: methods, macros and globals."""

from __future__ import annotations

from jinja2 import nodes

from lintrules import limits
from lintrules.jinja import access, host_lookups, lookups
from lintrules.jinja.collection_filters import from_pairs
from lintrules.jinja.evaluation import Evaluation
from lintrules.jinja.operations import Range, as_mapping, listed
from lintrules.jinja.scope import Macro
from lintrules.jinja.string_booleans import spell
from lintrules.values.terms import Unknown, Value, derive


def method(
    evaluation: Evaluation,
    target: nodes.Getattr,
    owner: Value,
    positional: list[Value],
    by_name: dict[str, Value],
) -> Value:
    if isinstance(owner, dict) and isinstance(macro := owner.get(target.attr), Macro):
        return macro.call(positional, by_name)
    if target.attr in access.MUTATORS:
        _mutate(evaluation, target, owner, positional)
    if by_name:
        return derive(target.attr, owner, positional, as_mapping(by_name))
    return evaluation.each(
        lambda one: access.call_method(evaluation, one, target.attr, positional), owner
    )


def function(
    evaluation: Evaluation,
    node: nodes.Call,
    called: Value,
    positional: list[Value],
    by_name: dict[str, Value],
) -> Value:
    if isinstance(called, Macro):
        return called.call(positional, by_name)
    name = spell(node.node)
    if name in ("lookup", "query", "q") and positional:
        evaluation.line = node.lineno
        return lookups.call(evaluation, positional, by_name, as_list=name != "lookup")
    if name == "dict" and not positional:
        return as_mapping(by_name)
    if name == "dict" and len(positional) == 1 and not by_name:
        pairs = from_pairs(positional[0])
        made = derive(name, *positional) if pairs is None else pairs
        return host_lookups.carried_over(name, positional[0], made)
    if name == "range" and (numbers := _range(evaluation, positional)) is not None:
        return numbers
    made = derive(name, positional, as_mapping(by_name))
    made.shifting |= name == "now"
    return made


def _range(evaluation: Evaluation, given: list[Value]) -> Value:
    """None unless its bounds are known, and Python takes them."""
    bounds = [each for each in given if isinstance(each, int)]
    if len(bounds) < len(given):
        return None
    try:
        numbers = range(*bounds)
        evaluation.spend(min(len(numbers), limits.VALUE_ITEMS) // 100)
    except (TypeError, ValueError, OverflowError):
        return None
    items = listed(numbers)
    return Range(items) if isinstance(items, list) else items


def _mutate(
    evaluation: Evaluation, method: nodes.Getattr, owner: Value, given: list[Value]
) -> None:
    scope, name = evaluation.scope, spell(method.node).split(".")[0].split("[")[0]
    is_own = isinstance(method.node, nodes.Name) and name in scope.names
    scope.mutate(name, method.attr, *given)
    if is_own:
        cell = scope.names[name]
        assert isinstance(cell[0], Unknown)
        cell[0] = host_lookups.filled(evaluation, owner, method.attr, given, cell[0])
