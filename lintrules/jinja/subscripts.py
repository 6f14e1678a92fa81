"""Attributes, subscripts and slices as they are written, so that a fault can name its container."""

from __future__ import annotations

from jinja2 import nodes

from lintrules.jinja import access
from lintrules.jinja.evaluation import Evaluation
from lintrules.jinja.string_booleans import spell
from lintrules.values.faults import Fault, Kind
from lintrules.values.terms import Record, Value, derive, has_holes, is_unknown
from lintrules.variables.structures import Deferred


def part_of(
    evaluation: Evaluation, node: nodes.Getattr | nodes.Getitem, key: Value, container: Value
) -> Value:
    if (
        type(container) in (dict, Record)
        and isinstance(container, dict)
        and type(key) is str
        and key in container
        and not has_holes(key)
    ):
        if type(value := container[key]) is not Deferred:
            return value
    evaluation.check_stored(container)
    start = len(evaluation.faults)
    value = access.get(evaluation, container, key)
    if len(evaluation.faults) > start and isinstance(node.node, (nodes.Name, nodes.Getattr)):
        computed = isinstance(node, nodes.Getitem) and not isinstance(node.arg, nodes.Const)
        for index, fault in enumerate(evaluation.faults[start:], start):
            if fault.kind in (Kind.NO_KEY, Kind.NO_ATTRIBUTE, Kind.NO_ELEMENT) and not fault.via:
                evaluation.faults[index] = fault._replace(
                    detail=spell(node.node), computed=computed
                )
                _check_hidden_item(evaluation, index, key)
    return value


def _check_hidden_item(evaluation: Evaluation, index: int, key: Value) -> None:
    """The key that the fault at this index misses may be one of an outer loop's item."""
    fault = evaluation.faults[index]
    inner = None if fault.detail in evaluation.scope.names else evaluation.definition(fault.detail)
    outer = inner.hides.value if inner and inner.hides else None
    if inner and isinstance(outer, dict) and key in outer:
        evaluation.faults[index] = fault._replace(kind=Kind.NO_ELEMENT)
        evaluation.record(Fault(Kind.HIDDEN_ITEM, fault.detail, evaluation.here, cause=inner.at))


def dashed_key(node: nodes.BinExpr) -> str:
    """The key that `x.a-b` may be meant to read, where Jinja subtracts."""
    if isinstance(node.left, nodes.Getattr) and isinstance(node.right, nodes.Name):
        return f"{node.left.attr}-{node.right.name}"
    return ""


def sliced(container: Value, *ends: Value) -> Value:
    numbers = [end for end in ends if end is None or isinstance(end, int)]
    if (
        isinstance(container, (list, str))
        and not is_unknown(container)
        and len(numbers) == 3
        and numbers[2] != 0
    ):
        return container[numbers[0] : numbers[1] : numbers[2]]
    return derive("slice", container, *ends)
