"""One entry of `when` or its like: how it is read, and the value that it must give."""

from jinja2 import nodes

from lintrules.jinja import compiling, expressions, statements
from lintrules.jinja.evaluation import Evaluation, entered
from lintrules.jinja.scope import Scope
from lintrules.jinja.string_booleans import refuses_other_types
from lintrules.knowledge.releases import Change
from lintrules.syntax import jinja
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Yaml
from lintrules.values.conditions import Truth, truth_of
from lintrules.values.faults import Fault, Kind
from lintrules.values.guards import ALWAYS, NEVER
from lintrules.values.terms import HOLE, derive, has_holes, to_text

UNSAFE, DELIMITERS = "unsafe", "delimiters"


def of_no_text(evaluation: Evaluation, written: Yaml, at: Position) -> Truth:
    if written is not None and not isinstance(written, bool):
        _refuse(
            evaluation,
            at,
            "a mapping"
            if isinstance(written, dict)
            else "a list"
            if isinstance(written, list)
            else "a number",
        )
    return written is None or bool(written)


def _refuse(evaluation: Evaluation, at: Position, gives: str) -> None:
    if (refused := refuses_other_types(evaluation)) is not NEVER:
        evaluation.record(Fault(Kind.NOT_BOOLEAN, "", at, gives, bad=refused))


def of_text(evaluation: Evaluation, text: str, at: Position) -> Truth:
    if not text.strip():
        _refuse(evaluation, at, "nothing")
        return True
    if "{{" in text or "{%" in text:
        return _templated(evaluation, text, at)
    if text.rstrip().endswith(",") and not isinstance(
        jinja.parse_expression(text.rstrip()[:-1]), jinja.Broken
    ):
        _refuse(evaluation, at, "a list, as it ends in a comma")
        return True
    return _expression(evaluation, text, at)


def _expression(evaluation: Evaluation, text: str, at: Position) -> Truth:
    tree = jinja.parse_expression(str(text))
    with entered(evaluation, Scope(at)):
        if isinstance(tree, jinja.Broken):
            return truth_of(statements.broken(evaluation, tree, text))
        compiling.check(evaluation, text, [tree])
        return expressions.condition(evaluation, tree)


def _templated(evaluation: Evaluation, text: str, at: Position) -> Truth:
    start = len(evaluation.faults)
    is_whole = text.strip().startswith(("{{", "{%")) and text.strip().endswith(("}}", "%}"))
    is_quoted = not is_whole and isinstance(jinja.parse_expression(str(text)), nodes.Expr)
    rendered = statements.render_scalar(evaluation, text.strip(), at)
    if not isinstance(rendered, str):
        return evaluation.truth(rendered)
    is_broken = has_holes(rendered) or isinstance(jinja.parse_expression(rendered), jinja.Broken)
    if is_broken:
        # The braces may only be text inside a quoted string.
        evaluation.faults[start:] = [
            f for f in evaluation.faults[start:] if f.kind is not Kind.SYNTAX
        ]
    later = evaluation.since(Change.EXPRESSION_CONDITIONS)
    if not (is_whole or is_quoted):
        # From then on the braces fail before anything in them is read.
        if later is ALWAYS:
            evaluation.catch(start)
        evaluation.record(Fault(Kind.NOT_BOOLEAN, "", at, DELIMITERS, bad=later))
    elif not evaluation.release.has(Change.EXPRESSION_CONDITIONS):
        if any("@" in key and key.endswith(".stdout") for key in HOLE.findall(to_text(rendered))):
            evaluation.record(Fault(Kind.NOT_BOOLEAN, "", at, UNSAFE))
    elif is_quoted and not evaluation.project.config.flag("allow_embedded_templates", default=True):
        del evaluation.faults[start:]
        return _expression(evaluation, text, at)
    return (
        truth_of(derive("condition", rendered))
        if is_broken
        else _expression(evaluation, rendered, at)
    )
