"""Notices text that spells a boolean, where Jinja takes it for something else."""

from collections.abc import Sequence

from jinja2 import nodes

from lintrules.jinja.evaluation import Evaluation
from lintrules.jinja.mismatches import noun_for
from lintrules.knowledge.releases import Change
from lintrules.lazy_regex import regex
from lintrules.secrecy.names import BOOLEAN_WORDS
from lintrules.syntax.yaml_tree import Mapping, Text, position_of
from lintrules.values.choices import Owner
from lintrules.values.faults import Fault, Kind
from lintrules.values.guards import ALWAYS, NEVER, Guard, stated
from lintrules.values.terms import Value
from lintrules.variables.definitions import NOWHERE

_AN_EXPRESSION = regex(
    r"(?:not )?[a-z_][\w.\[\]'\" |]{0,200}?(?:[=!]= ?[\w'\"]| is \w*\s?defined).*"
)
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


def refuses_other_types(evaluation: Evaluation) -> Guard:
    """The runs in which a condition must give a boolean."""
    is_allowed = evaluation.project.config.flag("allow_broken_conditionals")
    return NEVER if is_allowed else evaluation.since(Change.BOOLEAN_CONDITIONS)


def check_tested(
    evaluation: Evaluation,
    node: nodes.Node,
    value: Value,
    gives: Guard,
    branches: Sequence[nodes.Node],
) -> None:
    """For a value that is no boolean. In the runs of `gives`, it is that of a whole condition."""
    refused = gives if gives is NEVER else gives & refuses_other_types(evaluation)
    meant = BOOLEAN_WORDS.get(value.lower()) if isinstance(value, str) and len(value) < 6 else None
    if isinstance(value, str) and meant is not None and spell(node):
        if meant is False and refused is not ALWAYS and not _is_shown(node, branches):
            _record(evaluation, node, value, "truthy")
        elif refused is not NEVER:
            _record(evaluation, node, value, "whole", refused)
    elif (
        type(value) is Text
        and spell(node)
        and _AN_EXPRESSION.fullmatch(value)
        and gives is not NEVER
    ):
        _record(evaluation, node, value, "expression", gives)
    elif refused is not NEVER and (noun := noun_for(value)) not in ("", "a boolean"):
        cause = position_of(value, NOWHERE)
        fault = Fault(Kind.NOT_BOOLEAN, spell(node), evaluation.here, noun, cause, bad=refused)
        evaluation.record(fault)


def excuse_both_spellings(evaluation: Evaluation, node: nodes.Node, start: int) -> None:
    """`x == true or x == 'true'` allows for the text."""
    met = evaluation.faults[start:]
    if any(fault.kind is Kind.STRING_BOOLEAN for fault in met):
        with_text = {
            spell(each.expr)
            for each in node.find_all(nodes.Compare)
            if any(isinstance(c.value, str) for c in each.ops[0].find_all(nodes.Const))
        }
        evaluation.faults[start:] = [
            fault for fault in met if fault.detail != "compared" or fault.subject not in with_text
        ]


def check_compared(evaluation: Evaluation, node: nodes.Node, text: str, other: bool) -> None:
    if BOOLEAN_WORDS.get(text.lower()) is other:
        _record(evaluation, node, text, "compared")


def _is_shown(node: nodes.Node, branches: Sequence[nodes.Node]) -> bool:
    """`{% if x %}Option {{ x }}{% endif %}` asks whether x is set, and "no" is a fine value."""
    name = spell(node)
    inner = (each for part in branches for each in (part, *part.find_all(nodes.Expr)))
    return bool(name) and any(spell(each) == name for each in inner)


def _record(
    evaluation: Evaluation, node: nodes.Node, text: str, how: str, bad: Guard = ALWAYS
) -> None:
    if name := spell(node):
        definition = evaluation.definition(name)
        cause = text.at if isinstance(text, Text) else definition.at if definition else None
        options = str(text), "" if isinstance(node, nodes.Filter) else "bare"
        evaluation.record(
            Fault(Kind.STRING_BOOLEAN, name, evaluation.here, how, cause, bad=bad, options=options)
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
