"""The conditions that contradict themselves, whatever the values of a run."""

from collections.abc import Iterator
from itertools import combinations

from jinja2 import nodes

from lintrules.models.refusals.refusal import About, Refusal
from lintrules.project.tasks import Task
from lintrules.syntax.jinja import parse_condition
from lintrules.syntax.yaml_tree import as_list

_MOST_OPERANDS = 50


def of_task(task: Task) -> Iterator[Refusal]:
    texts = [each for each in as_list(task.written.get("when")) if isinstance(each, str)]
    whole = " ".join(texts)
    if max(whole.count("=="), whole.count("!=")) < 2:
        return
    trees = (tree for tree in map(parse_condition, texts) if isinstance(tree, nodes.Node))
    terms = [each for tree in trees for each in _operands(tree, nodes.And)]
    at = task.written.key_position("when")
    if _differ(terms, "eq"):
        message = "this condition never holds: it asks one value to equal two"
        help = "every entry of a list must hold; write `in [...]` for either"
        yield Refusal(About.CONDITION, at, "==", message, help=help, assuming="it is meant to run")
    elif any(_differ(_operands(each, nodes.Or), "ne") for each in terms):
        message = "this `or` always holds: any value differs from one of the two"
        help, doubt = "write `not in [...]`", "it is meant to leave some out"
        yield Refusal(About.CONDITION, at, "!=", message, help=help, assuming=doubt)


def _operands(node: nodes.Node, kind: type[nodes.BinExpr]) -> list[nodes.Node]:
    found, pending = [], [node]
    for each in pending:
        if isinstance(each, kind):
            pending += (each.left, each.right)
        else:
            found.append(each)
    return found


def _differ(terms: list[nodes.Node], operator: str) -> bool:
    """Whether two of them compare one thing with two texts."""
    tests = [
        (each.expr, first.expr.value)
        for each in terms[:_MOST_OPERANDS]
        if isinstance(each, nodes.Compare) and (first := each.ops[0]).op == operator
        if isinstance(first.expr, nodes.Const) and isinstance(first.expr.value, str)
    ]
    return any(one[0] == other[0] and one[1] != other[1] for one, other in combinations(tests, 2))
