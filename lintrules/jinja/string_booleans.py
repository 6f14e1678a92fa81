"""Notices text that spells a boolean, where Jinja takes it for something else."""

from collections.abc import Sequence

from jinja2 import nodes

from lintrules.jinja.evaluation import Evaluation
from lintrules.secrecy.names import BOOLEAN_WORDS
from lintrules.syntax.yaml_tree import Mapping, Text
from lintrules.values.choices import Owner
from lintrules.values.faults import Fault, Kind
from lintrules.values.guards import ALWAYS, stated
from lintrules.values.terms import Value

_ONE_IS_TRUE = stated("some such value says yes", Owner.ANALYSER)


def spell(node: nodes.Node) -> str:
    """The variable that an expression reads, as it is written; empty if it is no plain one."""
    if isinstance(node, nodes.Name):
        return node.name
    if isinstance(node, nodes.Getattr) and (owner := spell(node.node)):
        return f"{owner}.{node.attr}"
    if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const):
        return spell(node.node) and f"{spell(node.node)}[{node.arg.value!r}]"
    return spell(node.node) if isinstance(node, nodes.Filter) and node.node else ""


def check_tested(
    evaluation: Evaluation, node: nodes.Node, text: str, whole: bool, branches: Sequence[nodes.Node]
) -> None:
    meant = BOOLEAN_WORDS.get(text.lower()) if len(text) < 6 else None
    if (meant is False or (meant and whole)) and not _is_shown(node, branches):
        _record(evaluation, node, text, "whole" if whole else "truthy")


def check_compared(evaluation: Evaluation, node: nodes.Node, text: str, other: bool) -> None:
    if BOOLEAN_WORDS.get(text.lower()) is other:
        _record(evaluation, node, text, "compared")


def _is_shown(node: nodes.Node, branches: Sequence[nodes.Node]) -> bool:
    """`{% if x %}Option {{ x }}{% endif %}` asks whether x is set, and "no" is a fine value."""
    name = spell(node)
    inner = (each for part in branches for each in (part, *part.find_all(nodes.Expr)))
    return bool(name) and any(spell(each) == name for each in inner)


def _record(evaluation: Evaluation, node: nodes.Node, text: str, how: str) -> None:
    if name := spell(node):
        definition = evaluation.definition(name)
        cause = text.at if isinstance(text, Text) else definition.at if definition else None
        options = str(text), "" if isinstance(node, nodes.Filter) else "bare"
        evaluation.record(
            Fault(Kind.STRING_BOOLEAN, name, evaluation.here, how, cause, options=options)
        )


def check_selected(
    evaluation: Evaluation, item: Value, path: Value, part: Value, test: str, against: list[Value]
) -> None:
    """For `selectattr` and its like."""
    if not (path and isinstance(part, str) and part.lower() in BOOLEAN_WORDS):
        return
    meant = BOOLEAN_WORDS[part.lower()]
    compared = test in ("equalto", "eq", "==", "sameas") and against[:1] and against[0] is True
    if compared or not (test or meant):
        fault = Fault(
            Kind.STRING_BOOLEAN,
            str(path),
            evaluation.here,
            "compared" if compared else "truthy",
            item.key_position(str(path)) if isinstance(item, Mapping) else None,
            bad=_ONE_IS_TRUE if compared and not meant else ALWAYS,
            options=(str(part), ""),
        )
        evaluation.record(fault)
