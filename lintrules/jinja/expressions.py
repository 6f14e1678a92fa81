"""Evaluates Jinja's expression nodes."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from jinja2 import nodes

from lintrules import limits
from lintrules.jinja import access, filters, host_lookups, jinja_tests, lookups
from lintrules.jinja.collection_filters import from_pairs
from lintrules.jinja.operations import arithmetic, compare, concatenate, either, listed
from lintrules.secrecy.names import BOOLEAN_WORDS
from lintrules.syntax.yaml_tree import Text
from lintrules.values.faults import UNDEFINED_KINDS, Kind
from lintrules.values.terms import (
    CHANGED,
    NO_CLAIMS,
    Truth,
    Unknown,
    derive,
    is_known,
    is_unknown,
    negate,
    truth_of,
)
from lintrules.variables.objects import Members, OpenGroup, Result, Structure

if TYPE_CHECKING:
    from lintrules.jinja.evaluator import Evaluator

_GLOBALS = frozenset(
    "range dict lipsum cycler joiner namespace lookup query q now undef self super _".split()
)


class Macro(Unknown):
    def __init__(self, call: Callable[[list[Any], dict[str, Any]], Any]) -> None:
        super().__init__("macro")
        self.call = call


def evaluate(evaluator: "Evaluator", node: Any) -> Any:
    handler = _HANDLERS.get(type(node))
    return handler(evaluator, node) if handler else Unknown("expression")


def spell(node: Any) -> str:
    """The variable that an expression reads, as it is written; empty if it is no plain one."""
    if isinstance(node, nodes.Name):
        return node.name
    if isinstance(node, nodes.Getattr) and (owner := spell(node.node)):
        return f"{owner}.{node.attr}"
    if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const):
        return spell(node.node) and f"{spell(node.node)}[{node.arg.value!r}]"
    return spell(node.node) if isinstance(node, nodes.Filter) else ""


def condition(evaluator: "Evaluator", node: Any) -> Truth:
    """A whole `when`, which Ansible refuses unless it gives a boolean."""
    if isinstance(node, (nodes.And, nodes.Or, nodes.Not)):
        return test(evaluator, node)
    return _truth(evaluator, node, evaluate(evaluator, node), whole=True)


def test(evaluator: "Evaluator", node: Any, shown_in: Any = None) -> Truth:
    """Evaluate for truth. `shown_in` is the branch that the test guards."""
    if isinstance(node, nodes.Not):
        return negate(test(evaluator, node.node, shown_in))
    if isinstance(node, (nodes.And, nodes.Or)):
        return truth_of(_logic(evaluator, node, lambda side: test(evaluator, side, shown_in)))
    return _truth(evaluator, node, evaluate(evaluator, node), shown_in=shown_in)


def _truth(
    evaluator: "Evaluator", node: Any, value: Any, whole: bool = False, shown_in: Any = None
) -> Truth:
    if isinstance(value, Result):
        value.registration.fields_read.add("")
    if isinstance(value, str) and len(value) < 6:
        meant = BOOLEAN_WORDS.get(value.lower())
        if (meant is False or (meant and whole)) and not _is_shown(node, shown_in):
            _string_boolean(evaluator, node, value, "whole" if whole else "truthy")
    return truth_of(value)


def _is_shown(node: Any, branch: Any) -> bool:
    """`{% if x %}Option {{ x }}{% endif %}` asks whether x is set, and "no" is a fine value."""
    name = spell(node)
    parts = branch if isinstance(branch, list) else [branch] if branch else []
    inner = (each for part in parts for each in (part, *part.find_all(nodes.Expr)))
    return bool(name) and any(spell(each) == name for each in inner)


def _string_boolean(evaluator: "Evaluator", node: Any, value: str, how: str) -> None:
    if name := spell(node):
        definition = evaluator.definition(name)
        cause = value.at if isinstance(value, Text) else definition.at if definition else None
        bare = "" if isinstance(node, nodes.Filter) else "bare"
        evaluator.fail(Kind.STRING_BOOLEAN, name, how, cause=cause, options=(str(value), bare))


def _logic(evaluator: "Evaluator", node: Any, side: Callable[[Any], Any]) -> Any:
    goes_on = isinstance(node, nodes.And)
    left = side(node.left)
    truth = truth_of(left)
    if not isinstance(truth, Unknown):
        return side(node.right) if truth is goes_on else left
    right = evaluator.assuming(truth.claims(goes_on), lambda: side(node.right))
    if isinstance(right, bool):
        return left if right is goes_on else right
    result = derive(node.operator, left, right)
    other = truth_of(right)
    both = truth.claims(goes_on) | (
        other.claims(goes_on) if isinstance(other, Unknown) else NO_CLAIMS
    )
    if goes_on:
        result.if_true = both
    else:
        result.if_false = both
        if isinstance(other, Unknown):
            common = truth.claims(True) & other.claims(True)
            changes = all(k.startswith(CHANGED) for k, _ in truth.claims(True) | other.claims(True))
            result.if_true = common | {((CHANGED if changes else "") + result.key, True)}
    return result


def _name(evaluator: "Evaluator", node: nodes.Name) -> Any:
    evaluator.line = node.lineno
    name = node.name
    if name in evaluator.scope.names:
        return evaluator.opened(evaluator.scope.names[name][0])
    if name in _GLOBALS and evaluator.definition(name) is None:
        return Unknown(name)
    return evaluator.variable(name)


def _get(evaluator: "Evaluator", node: Any, key: Any, container: Any) -> Any:
    start = len(evaluator.faults)
    value = access.get(evaluator, container, key)
    if len(evaluator.faults) > start and isinstance(node.node, (nodes.Name, nodes.Getattr)):
        computed = isinstance(node, nodes.Getitem) and not isinstance(node.arg, nodes.Const)
        _explain_missing_key(evaluator, spell(node.node), key, computed)
    return value


def _explain_missing_key(evaluator: "Evaluator", owner: str, key: Any, computed: bool) -> None:
    fault = evaluator.faults[-1]
    if fault.kind not in (Kind.NO_KEY, Kind.NO_ELEMENT) or fault.via:
        return
    evaluator.faults[-1] = fault._replace(detail=owner, computed=computed)
    inner = None if owner in evaluator.scope.names else evaluator.definition(owner)
    outer = inner.hides.value if inner and inner.hides else None
    if inner and isinstance(outer, dict) and key in outer:
        evaluator.faults[-1] = fault._replace(kind=Kind.NO_ELEMENT)
        evaluator.fail(Kind.HIDDEN_ITEM, owner, cause=inner.at)


def _getattr(evaluator: "Evaluator", node: nodes.Getattr) -> Any:
    return _get(evaluator, node, node.attr, evaluate(evaluator, node.node))


def _getitem(evaluator: "Evaluator", node: nodes.Getitem) -> Any:
    container = evaluate(evaluator, node.node)
    if not isinstance(node.arg, nodes.Slice):
        return _get(evaluator, node, evaluate(evaluator, node.arg), container)
    parts = (node.arg.start, node.arg.stop, node.arg.step)
    ends = [None if part is None else evaluate(evaluator, part) for part in parts]
    sliceable = isinstance(container, (list, str)) and not is_unknown(container)
    if sliceable and all(end is None or isinstance(end, int) for end in ends) and ends[2] != 0:
        return container[slice(*ends)]
    return derive("slice", container, *ends)


def _compare(evaluator: "Evaluator", node: nodes.Compare) -> Truth:
    first = node.ops[0]
    if first.op in ("in", "notin"):
        found = _in(evaluator, node.expr, first.expr)
        return found if first.op == "in" else negate(found)
    left, right = evaluate(evaluator, node.expr), evaluate(evaluator, first.expr)
    if len(node.ops) > 1:
        return derive("chain", left, right, *(evaluate(evaluator, op.expr) for op in node.ops[1:]))
    if isinstance(first.expr, nodes.Const) and isinstance(right, bool) and isinstance(left, str):
        if BOOLEAN_WORDS.get(left.lower()) is right:
            _string_boolean(evaluator, node.expr, left, "compared")
    return compare(first.op, left, right)


def _in(evaluator: "Evaluator", item: Any, container: Any) -> Truth:
    # Asking for membership alone lets hosts of one class share the evaluation.
    local = evaluator.scope.names
    if (
        type(container) is nodes.Name
        and container.name == "group_names"
        and "group_names" not in local
    ):
        group = evaluate(evaluator, item)
        if isinstance(group, str) and not is_unknown(group):
            return group != "all" and evaluator.is_member(group)
        return derive("in", Unknown("group_names", per_host=True), group)
    own = type(item) is nodes.Name and item.name == "inventory_hostname" and item.name not in local
    wanted = None if own else evaluate(evaluator, item)
    holder = evaluate(evaluator, container)
    if own and isinstance(holder, (Members, OpenGroup)) and holder.group:
        return evaluator.is_member(holder.group)
    return access.contains(evaluator, holder, evaluate(evaluator, item) if own else wanted)


def choose(evaluator: "Evaluator", truth: Truth, if_true: Any, if_false: Any) -> Any:
    def branch(node: Any) -> Any:
        return "" if node is None else evaluate(evaluator, node)

    if not isinstance(truth, Unknown):
        return branch(if_true if truth else if_false)
    one = evaluator.assuming(truth.claims(True), lambda: branch(if_true))
    other = evaluator.assuming(truth.claims(False), lambda: branch(if_false))
    return either(one, other, truth)


def _conditional(evaluator: "Evaluator", node: nodes.CondExpr) -> Any:
    truth = test(evaluator, node.test, node.expr1)
    if truth is False and node.expr2 is None:
        evaluator.fail(Kind.NO_ELEMENT, "else")
    return choose(evaluator, truth, node.expr1, node.expr2)


def arguments(evaluator: "Evaluator", node: Any) -> tuple[list[Any], dict[str, Any]]:
    positional = [evaluate(evaluator, argument) for argument in node.args]
    by_name = {pair.key: evaluate(evaluator, pair.value) for pair in node.kwargs}
    for spread in filter(None, (node.dyn_args, node.dyn_kwargs)):
        positional.append(derive("spread", evaluate(evaluator, spread)))
    return positional, by_name


def _rescued(evaluator: "Evaluator", node: Any) -> tuple[Any, Truth]:
    if type(node) is not nodes.Name or node.name in evaluator.scope.names:
        return evaluator.rescue(lambda: evaluate(evaluator, node))
    definition = evaluator.definition(node.name)
    value, defined = evaluator.rescue(lambda: evaluate(evaluator, node))
    if definition and definition.needs:
        defined = derive("defined", Unknown(node.name))
        defined.if_true = definition.needs | {(defined.key, True)}
    return value, defined


def _default(evaluator: "Evaluator", node: nodes.Filter) -> Any:
    value, defined = _rescued(evaluator, node.node)
    fallback = node.args[0] if node.args else None
    flags = [*node.args[1:2], *(pair.value for pair in node.kwargs if pair.key == "boolean")]
    if defined is True and flags and evaluate(evaluator, flags[0]) is not False:
        defined = truth_of(value)
    if not isinstance(defined, Unknown):
        return value if defined else choose(evaluator, True, fallback, None)
    other = evaluator.assuming(
        defined.claims(False), lambda: choose(evaluator, True, fallback, None)
    )
    if isinstance(value, Structure):
        return value
    result = derive("default", value, other)
    # A test of `r.rc | default(0)` is written to tell a skipped result from one that ran.
    result.hints |= defined.if_true - {(defined.key, True)}
    return result


def _look_up_eagerly(evaluator: "Evaluator", given: list[Any]) -> None:
    """A filter's arguments are evaluated whichever it picks, and sums on a failed `index` fail."""
    for node in given:
        is_a_sum = isinstance(node, nodes.Add | nodes.Sub | nodes.Mul)
        if is_a_sum and any(each.attr == "index" for each in node.find_all(nodes.Getattr)):
            start = len(evaluator.faults)
            evaluate(evaluator, node)
            met = evaluator.faults[start:]
            evaluator.faults[start:] = [f for f in met if f.kind is Kind.NOT_MEMBER and not f.via]


def _filter(evaluator: "Evaluator", node: nodes.Filter) -> Any:
    name = node.name.removeprefix("ansible.builtin.")
    if name in ("default", "d", "ternary"):
        _look_up_eagerly(evaluator, node.args)
    if name in ("default", "d"):
        return _default(evaluator, node)
    if name == "ternary" and len(node.args) == 2:
        return choose(evaluator, test(evaluator, node.node, node.args[0]), *node.args)
    if name == "mandatory":
        evaluator.tested_names.add(spell(node.node))
    value = evaluate(evaluator, node.node)
    positional, by_name = arguments(evaluator, node) if node.args or node.kwargs else ([], {})
    evaluator.line = node.lineno
    return filters.apply(evaluator, name, value, positional, by_name)


def _test(evaluator: "Evaluator", node: nodes.Test) -> Truth:
    name = node.name.removeprefix("ansible.builtin.")
    if name in ("defined", "undefined"):
        evaluator.tested_names.add(spell(node.node))
        defined = _rescued(evaluator, node.node)[1]
        return defined if name == "defined" else negate(defined)
    if name in jinja_tests.OF_TYPE:
        value, defined = _rescued(evaluator, node.node)
        if defined is False:
            return False
    else:
        value = evaluate(evaluator, node.node)
    evaluator.line = node.lineno
    positional, by_name = arguments(evaluator, node)
    truth = jinja_tests.apply(evaluator, name, value, positional)
    return derive(name, value, positional, by_name) if by_name else truth


def _call(evaluator: "Evaluator", node: nodes.Call) -> Any:
    evaluator.spend()
    target = node.node
    if isinstance(target, nodes.Getattr):
        owner = evaluate(evaluator, target.node)
        positional, by_name = arguments(evaluator, node)
        if isinstance(owner, dict) and isinstance(macro := owner.get(target.attr), Macro):
            return macro.call(positional, by_name)
        if target.attr in access.MUTATORS:
            _mutate(evaluator, target, owner, positional)
        if by_name:
            return derive(target.attr, owner, positional, by_name)
        return access.call_method(evaluator, owner, target.attr, positional)
    function = evaluate(evaluator, target)
    positional, by_name = arguments(evaluator, node)
    name = spell(target)
    if isinstance(function, Macro):
        return function.call(positional, by_name)
    if name in ("lookup", "query", "q") and positional:
        evaluator.line = node.lineno
        return lookups.call(evaluator, positional, by_name, as_list=name != "lookup")
    if name == "dict" and not positional:
        return by_name
    if name == "dict" and len(positional) == 1 and not by_name:
        pairs = from_pairs(positional[0])
        made = derive(name, *positional) if pairs is None else pairs
        return host_lookups.carried_over(name, positional[0], made)
    if name == "range" and is_known(positional):
        try:
            evaluator.spend(min(len(numbers := range(*positional)), limits.VALUE_ITEMS) // 100)
            return listed(numbers)
        except (TypeError, ValueError, OverflowError):
            pass
    return derive(name, positional, by_name)


def _mutate(evaluator: "Evaluator", method: nodes.Getattr, owner: Any, given: list[Any]) -> None:
    scope, name = evaluator.scope, spell(method.node).split(".")[0].split("[")[0]
    is_own = isinstance(method.node, nodes.Name) and name in scope.names
    scope.mutate(name)
    if is_own:
        cell = scope.names[name]
        cell[0] = host_lookups.filled(evaluator, owner, method.attr, given, cell[0])


def entry(evaluator: "Evaluator", node: Any) -> Any:
    """Evaluate where an undefined value may be stored, and fails only when it is used."""
    return evaluator.deferred(partial(evaluate, evaluator, node), UNDEFINED_KINDS)


def _sequence(evaluator: "Evaluator", node: Any) -> list[Any]:
    return [entry(evaluator, item) for item in node.items]


def _dict(evaluator: "Evaluator", node: nodes.Dict) -> Any:
    result = {}
    for pair in node.items:
        key = evaluate(evaluator, pair.key)
        key = key if isinstance(key, (str, int)) else repr(derive("key", key))
        result[key] = entry(evaluator, pair.value)
    return result


def _arithmetic(evaluator: "Evaluator", node: nodes.BinExpr) -> Any:
    start = len(evaluator.faults)
    left, right = evaluate(evaluator, node.left), evaluate(evaluator, node.right)
    if node.operator == "-" and type(node.left) is type(node.right) is nodes.Name:
        undefined = [fault for fault in evaluator.faults[start:] if fault.kind is Kind.UNDEFINED]
        meant = f"{spell(node.left)}_{spell(node.right)}"
        if undefined and evaluator.definition(meant):
            del evaluator.faults[start:]
            return evaluator.fail(Kind.UNDEFINED, f"{spell(node.left)}-{spell(node.right)}", meant)
    return arithmetic(node.operator, left, right)


_HANDLERS: dict[type, Callable[["Evaluator", Any], Any]] = {
    nodes.Name: _name,
    nodes.Const: lambda evaluator, node: node.value,
    nodes.TemplateData: lambda evaluator, node: node.data,
    nodes.Getattr: _getattr,
    nodes.Getitem: _getitem,
    nodes.Filter: _filter,
    nodes.Test: _test,
    nodes.Call: _call,
    nodes.Compare: _compare,
    nodes.CondExpr: _conditional,
    nodes.List: _sequence,
    nodes.Tuple: _sequence,
    nodes.Dict: _dict,
    nodes.Not: test,
    nodes.Neg: lambda evaluator, node: arithmetic("-", 0, evaluate(evaluator, node.node)),
    nodes.Pos: lambda evaluator, node: evaluate(evaluator, node.node),
    nodes.Concat: lambda evaluator, node: concatenate([evaluate(evaluator, n) for n in node.nodes]),
    **dict.fromkeys(
        (nodes.And, nodes.Or),
        lambda evaluator, node: _logic(evaluator, node, lambda side: evaluate(evaluator, side)),
    ),
    **dict.fromkeys(
        (nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.FloorDiv, nodes.Mod, nodes.Pow),
        _arithmetic,
    ),
}
