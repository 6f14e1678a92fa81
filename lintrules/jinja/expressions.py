"""Evaluates Jinja's expression nodes.

Each kind of node has a handler. A test gives a boolean or the guard under which it holds, and
both sides of an undecided `and`, `or`, `if` or `default` are evaluated, each assuming its runs.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from jinja2 import nodes

from lintrules.jinja import (
    access,
    calls,
    domains,
    filters,
    jinja_tests,
    mismatches,
    string_booleans,
)
from lintrules.jinja.evaluation import Evaluation, may_be_undefined
from lintrules.jinja.operations import arithmetic, compare, concatenate
from lintrules.jinja.scope import Macro
from lintrules.jinja.string_booleans import spell
from lintrules.jinja.subscripts import dashed_key, part_of, sliced
from lintrules.knowledge.releases import Change
from lintrules.values.conditions import Test, Truth, guard_of, is_defined, negate, truth_of, where
from lintrules.values.faults import UNDEFINED_KINDS, Fault, Kind, in_arm
from lintrules.values.guarded import Guarded, has_arms
from lintrules.values.guards import ALWAYS, NEVER, Guard, any_of
from lintrules.values.terms import Unknown, Value, derive, is_unknown, placeholder
from lintrules.values.upgrades import NoElse
from lintrules.variables.objects import GroupNames, Members, OpenGroup, is_among
from lintrules.variables.results import Result
from lintrules.variables.structures import Deferred

_GLOBALS = frozenset(
    "range dict lipsum cycler joiner namespace lookup query q now undef self super _".split()
)
_SUMS = frozenset({nodes.Add, nodes.Sub, nodes.Mul})
_TRIP_OVER_UNDEFINED = frozenset("basename capitalize dirname lower replace trim upper".split())
# The filters that ansible-core keeps for looking into the errors of a template.
_TAKE_FAILURES = "ansible._protomatter."
Branches = Sequence[nodes.Node]


def evaluate(evaluation: Evaluation, node: nodes.Node | None) -> Value:
    # Nearly half of all nodes are names.
    if type(node) is nodes.Name:
        evaluation.line, name = node.lineno, node.name
        if name in evaluation.scope.names:
            return evaluation.opened(evaluation.scope.names[name][0])
        if name in _GLOBALS and evaluation.definition(name) is None:
            return Unknown(name)
        return evaluation.variable(name)
    if type(node) is nodes.Const:
        constant: Value = node.value
        return constant
    handler = _HANDLERS.get(type(node))
    return handler(evaluation, node) if handler else placeholder("expression", str(evaluation.here))


def condition(evaluation: Evaluation, node: nodes.Node) -> Truth:
    """A whole `when`, which must give a boolean."""
    start = len(evaluation.faults)
    truth = test(evaluation, node, final=(True, False))
    if len(evaluation.faults) > start:
        forget_missing_else(evaluation, start)
    return truth


def test(
    evaluation: Evaluation, node: nodes.Node, branches: Branches = (), final: tuple[bool, ...] = ()
) -> Truth:
    """Evaluate for truth. `branches` are those that the test guards.

    With a truth that is in `final`, its value is that of a whole condition.
    """
    if isinstance(node, nodes.Not):
        return negate(test(evaluation, node.node, branches))
    if not isinstance(node, (nodes.And, nodes.Or)):
        return _truth(evaluation, node, branches, final)
    is_and, first = isinstance(node, nodes.And), len(evaluation.faults)
    truth = test(evaluation, node.left, branches, (not is_and,) * ((not is_and) in final))
    if truth is is_and:
        truth = test(evaluation, node.right, branches, final)
    elif isinstance(truth, Test):
        start, left = len(evaluation.faults), truth.guard
        right = guard_of(test(evaluation, node.right, branches, final))
        if len(evaluation.faults) > start:
            evaluation.narrow(start, left if is_and else ~left)
        truth = where(left & right if is_and else left | right)
    if len(evaluation.faults) > first:
        string_booleans.excuse_both_spellings(evaluation, node, first)
    return truth


def _truth(
    evaluation: Evaluation, node: nodes.Node, branches: Branches, final: tuple[bool, ...]
) -> Truth:
    value = evaluate(evaluation, node)
    if isinstance(value, (bool, Test)):
        return value

    def of_one(value: Value) -> Truth:
        truth = truth_of(value)
        if isinstance(value, Result):
            value.note_read(evaluation, "")
        if not is_chosen_here:
            gives = any_of(guard_of(truth if each else negate(truth)) for each in final)
            string_booleans.check_tested(evaluation, node, value, gives, branches)
        return truth

    is_guarded = has_arms(value)
    # A template that sets a name to "yes" or "no" and then tests it asks whether it is set.
    is_chosen_here = is_guarded and spell(node) in evaluation.scope.names
    return evaluation.test_each(of_one, value) if is_guarded else of_one(value)


def _logic(evaluation: Evaluation, node: nodes.BinExpr) -> Value:
    """`and` and `or`, for the operand that they give."""
    left = evaluate(evaluation, node.left)
    holds = guard_of(evaluation.truth(left))
    goes_on = holds if isinstance(node, nodes.And) else ~holds
    if goes_on is NEVER:
        return left
    right = evaluation.assuming(goes_on, lambda: evaluate(evaluation, node.right))
    return right if goes_on is ALWAYS else evaluation.either(goes_on, right, left)


def _getattr(evaluation: Evaluation, node: nodes.Getattr) -> Value:
    return part_of(evaluation, node, node.attr, evaluate(evaluation, node.node))


def _getitem(evaluation: Evaluation, node: nodes.Getitem) -> Value:
    container = evaluate(evaluation, node.node)
    if not isinstance(node.arg, nodes.Slice):
        return part_of(evaluation, node, evaluate(evaluation, node.arg), container)
    parts = (node.arg.start, node.arg.stop, node.arg.step)
    ends = [None if part is None else evaluate(evaluation, part) for part in parts]
    return evaluation.each(sliced, container, *ends)


def _compare(evaluation: Evaluation, node: nodes.Compare) -> Truth:
    first = node.ops[0]
    if first.op in ("in", "notin"):
        found = _in(evaluation, node.expr, first.expr)
        return found if first.op == "in" else negate(found)
    left, right = evaluate(evaluation, node.expr), evaluate(evaluation, first.expr)
    if len(node.ops) > 1:
        more = (each for op in node.ops[1:] for each in (op.op, evaluate(evaluation, op.expr)))
        return truth_of(derive("chain", left, first.op, right, *more))

    if first.op in ("eq", "ne"):
        domains.check(evaluation, node.expr, left, first.expr)
    if type(left) is Guarded and isinstance(right, str) and not has_arms(right):
        return evaluation.tested(left, (first.op, right), lambda arm: compare(first.op, arm, right))

    def of_two(left: Value, right: Value) -> Truth:
        if (
            isinstance(first.expr, nodes.Const)
            and isinstance(right, bool)
            and isinstance(left, str)
        ):
            string_booleans.check_compared(evaluation, node.expr, left, right)
        if type(left) is list and Deferred in map(type, left):
            evaluation.read_whole(left)
        if first.op not in ("eq", "ne"):
            mismatches.check_order(evaluation, left, right)
        return compare(first.op, left, right)

    return evaluation.test_each(of_two, left, right)


def _in(evaluation: Evaluation, item: nodes.Node, container: nodes.Node) -> Truth:
    # Asking for membership alone lets hosts of one class share the evaluation.
    local = evaluation.scope.names
    if (
        type(container) is nodes.Name
        and container.name == "group_names"
        and "group_names" not in local
    ):
        group = evaluate(evaluation, item)
        if isinstance(group, str) and not is_unknown(group):
            return group != "all" and evaluation.is_member(group)
        return is_among(GroupNames.make([], exact=False), group)
    own = type(item) is nodes.Name and item.name == "inventory_hostname" and item.name not in local
    wanted = None if own else evaluate(evaluation, item)
    holder = evaluate(evaluation, container)
    if type(container) is not nodes.Const:
        domains.check(evaluation, item, wanted, container)
    if own and isinstance(holder, (Members, OpenGroup)) and holder.group:
        return evaluation.is_member(holder.group)
    return access.contains(evaluation, holder, evaluate(evaluation, item) if own else wanted)


def choose(
    evaluation: Evaluation, truth: Truth, if_true: nodes.Node, if_false: nodes.Node | None
) -> Value:
    def branch(node: nodes.Node | None) -> Value:
        return NoElse() if node is None else evaluate(evaluation, node)

    if isinstance(truth, bool):
        return branch(if_true if truth else if_false)
    one = evaluation.assuming(truth.guard, lambda: branch(if_true))
    return evaluation.either(
        truth.guard, one, evaluation.assuming(~truth.guard, lambda: branch(if_false))
    )


def _conditional(evaluation: Evaluation, node: nodes.CondExpr) -> Value:
    truth = test(evaluation, node.test, [node.expr1])
    if truth is not True and node.expr2 is None:
        evaluation.record(Fault(Kind.NO_ELEMENT, "else", evaluation.here, bad=~guard_of(truth)))
    return choose(evaluation, truth, node.expr1, node.expr2)


def forget_missing_else(evaluation: Evaluation, start: int) -> None:
    """Of the faults from this index on. It is undefined only inside its own template."""
    evaluation.faults[start:] = [
        fault for fault in evaluation.faults[start:] if fault[:2] != (Kind.NO_ELEMENT, "else")
    ]


def arguments(
    evaluation: Evaluation,
    node: nodes.Call | nodes.Filter | nodes.Test,
    read: Callable[[Evaluation, nodes.Node], Value] = evaluate,
) -> tuple[list[Value], dict[str, Value]]:
    positional, by_name = [], {}
    for argument in node.args:
        positional.append(read(evaluation, argument))
    for pair in node.kwargs:
        by_name[str(pair.key)] = read(evaluation, pair.value)
    for spread in (node.dyn_args, node.dyn_kwargs):
        if spread:
            positional.append(derive("spread", evaluate(evaluation, spread)))
    return positional, by_name


def _rescued(evaluation: Evaluation, node: nodes.Node | None) -> tuple[Value, Truth]:
    return evaluation.rescue(partial(evaluate, evaluation, node))


def _defaulted(evaluation: Evaluation, node: nodes.Node | None) -> tuple[Value, Guard]:
    """The value before a `default`, and the runs in which it is defined."""
    if type(node) is nodes.CondExpr and evaluation.release.has(Change.NO_ELSE_IS_NO_VALUE):
        start, value = len(evaluation.faults), evaluate(evaluation, node)
        forget_missing_else(evaluation, start)
        return value, evaluation.catch(start)
    if evaluation.release.has(Change.UNDEFINED_PASSES_FILTERS):
        return evaluation.caught(partial(evaluate, evaluation, node))
    start = len(evaluation.faults)
    value = evaluate(evaluation, node)
    if isinstance(node, nodes.Filter) and node.name in _TRIP_OVER_UNDEFINED:
        return value, ALWAYS
    met = evaluation.faults[start:]
    kept = evaluation.catch(start)
    if isinstance(node, nodes.Name) and isinstance(value, (list, dict)):
        # A later release takes it to be defined, and fails on the entry.
        entries = (fault for fault in met if fault.in_an_entry and fault.kind in UNDEFINED_KINDS)
        evaluation.faults += in_arm(entries, evaluation.since(Change.LAZY_CONTAINERS))
    return value, kept


def _default(evaluation: Evaluation, node: nodes.Filter) -> Value:
    flags = node.args[1:2] or [pair.value for pair in node.kwargs if pair.key == "boolean"]
    value, kept = _defaulted(evaluation, node.node)
    needs_truth = kept is not NEVER and bool(flags) and evaluate(evaluation, flags[0]) is not False

    def fallback() -> Value:
        return evaluate(evaluation, node.args[0]) if node.args else ""

    # Nothing is known of it either way, so arms would tell nothing.
    if kept is ALWAYS and may_be_undefined(value):
        assert isinstance(value, Unknown)
        start, other = len(evaluation.faults), fallback()
        if len(evaluation.faults) > start:
            evaluation.narrow(start, ~is_defined(value))
        return derive("default", value, other, needs_truth)
    if needs_truth:
        kept &= guard_of(evaluation.truth(value))
    return (
        value
        if kept is ALWAYS
        else evaluation.either(kept, value, evaluation.assuming(~kept, fallback))
    )


def _look_up_eagerly(evaluation: Evaluation, given: Sequence[nodes.Node]) -> None:
    """A filter's arguments are evaluated whichever it picks, and sums on a failed `index` fail."""
    for node in given:
        if type(node) in _SUMS and any(
            each.attr == "index" for each in node.find_all(nodes.Getattr)
        ):
            start = len(evaluation.faults)
            evaluate(evaluation, node)
            met = evaluation.faults[start:]
            evaluation.faults[start:] = [f for f in met if f.kind is Kind.NOT_MEMBER and not f.via]


def _ternary(evaluation: Evaluation, node: nodes.Node, *given: nodes.Node) -> Value:
    """Only the argument that it gives need be defined. A third is for none."""
    if_true, if_false, *if_none = given
    if if_none and evaluation.caught(partial(evaluate, evaluation, node))[0] is None:
        return evaluate(evaluation, if_none[0])
    return choose(evaluation, test(evaluation, node, [if_true]), if_true, if_false)


def _filter(evaluation: Evaluation, node: nodes.Filter) -> Value:
    name = node.name.removeprefix("ansible.builtin.")
    if name in ("default", "d", "ternary") and not _SUMS.isdisjoint(map(type, node.args)):
        _look_up_eagerly(evaluation, node.args)
    if name in ("default", "d"):
        return _default(evaluation, node)
    if name == "ternary" and len(node.args) in (2, 3) and node.node:
        return _ternary(evaluation, node.node, *node.args)
    if name.startswith(_TAKE_FAILURES):
        return derive(name, evaluation.deferred(partial(evaluate, evaluation, node.node)))
    value = evaluate(evaluation, node.node)
    positional, by_name = arguments(evaluation, node) if node.args or node.kwargs else ([], {})
    evaluation.line = node.lineno
    return filters.apply(evaluation, name, value, positional, by_name)


def _test(evaluation: Evaluation, node: nodes.Test) -> Truth:
    name = node.name.removeprefix("ansible.builtin.")
    if name in ("defined", "undefined"):
        defined = _rescued(evaluation, node.node)[1]
        if defined is False and _stands_for_a_secret(evaluation, node.node):
            defined = True
        return defined if name == "defined" else negate(defined)
    if name in jinja_tests.OF_TYPE and not evaluation.release.has(Change.TYPE_TESTS_NEED_A_VALUE):
        start, value = len(evaluation.faults), evaluate(evaluation, node.node)
        met = [fault for fault in evaluation.faults[start:] if fault.kind in UNDEFINED_KINDS]
        defined = where(evaluation.catch(start) & guard_of(evaluation.is_defined(lambda: value)))
        evaluation.faults += in_arm(met, evaluation.since(Change.TYPE_TESTS_NEED_A_VALUE))
        if defined is False:
            return False
    else:
        value, defined = evaluate(evaluation, node.node), True
    evaluation.line = node.lineno
    truth = jinja_tests.apply(evaluation, name, value, *arguments(evaluation, node))
    return where(guard_of(defined) & guard_of(truth))


def _stands_for_a_secret(evaluation: Evaluation, node: nodes.Node) -> bool:
    """`port: "{{ vault_port }}"` is defined in a real run, though the vault is kept elsewhere."""
    definition = evaluation.definition(node.name) if isinstance(node, nodes.Name) else None
    value = definition.value if definition else None
    return isinstance(value, str) and value.lstrip("{ ").startswith("vault_")


def _call(evaluation: Evaluation, node: nodes.Call) -> Value:
    evaluation.spend()
    target = node.node
    if isinstance(target, nodes.Getattr):
        owner = evaluate(evaluation, target.node)
        evaluation.check_stored(owner)
        is_macro = isinstance(owner, dict) and isinstance(owner.get(target.attr), Macro)
        given = arguments(evaluation, node, entry if is_macro else evaluate)
        return calls.method(evaluation, target, owner, *given)
    function = evaluate(evaluation, target)
    # A macro may be given an undefined value, and test it.
    given = arguments(
        evaluation, node, entry if spell(target) in evaluation.scope.names else evaluate
    )
    return calls.function(evaluation, node, function, *given)


def entry(evaluation: Evaluation, node: nodes.Node) -> Value:
    """Evaluate where an undefined value may be stored, and fails only when it is used."""
    return evaluation.deferred(partial(evaluate, evaluation, node), UNDEFINED_KINDS)


def _sequence(evaluation: Evaluation, node: nodes.List | nodes.Tuple) -> list[Value]:
    return [entry(evaluation, item) for item in node.items]


def _dict(evaluation: Evaluation, node: nodes.Dict) -> Value:
    result: dict[Value, Value] = {}
    for pair in node.items:
        key = evaluate(evaluation, pair.key)
        key = key if isinstance(key, (str, int)) else repr(derive("key", key))
        result[key] = entry(evaluation, pair.value)
    return result


def _arithmetic(evaluation: Evaluation, node: nodes.BinExpr) -> Value:
    start = len(evaluation.faults)
    left, right = evaluate(evaluation, node.left), evaluate(evaluation, node.right)
    if node.operator == "-" and type(node.left) is nodes.Name and spell(node.right).isidentifier():
        undefined = [fault for fault in evaluation.faults[start:] if fault.kind is Kind.UNDEFINED]
        meant = f"{spell(node.left)}_{spell(node.right)}"
        if undefined and evaluation.definition(meant):
            del evaluation.faults[start:]
            return evaluation.fail(Kind.UNDEFINED, f"{spell(node.left)}-{spell(node.right)}", meant)
    if node.operator == "-" and (dashed := dashed_key(node)):
        met = evaluation.faults[start:]
        evaluation.faults[start:] = [
            f._replace(options=(dashed,)) if f[:2] == (Kind.UNDEFINED, spell(node.right)) else f
            for f in met
        ]
    evaluation.check_stored(left)
    evaluation.check_stored(right)
    if node.operator == "+":
        mismatches.check_sum(evaluation, left, right)
    elif node.operator in ("-", "/", "//"):
        mismatches.check_arithmetic(evaluation, node.operator, left, right)
    # Text keeps its known parts around a hole.
    if isinstance(left, str) or isinstance(right, str):
        return arithmetic(node.operator, left, right)
    return evaluation.each(partial(arithmetic, node.operator), left, right)


_HANDLERS: dict[type, Callable[..., Value]] = {
    nodes.TemplateData: lambda evaluation, node: node.data,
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
    nodes.Neg: lambda evaluation, node: arithmetic("-", 0, evaluate(evaluation, node.node)),
    nodes.Pos: lambda evaluation, node: evaluate(evaluation, node.node),
    nodes.Concat: lambda evaluation, node: concatenate(
        [evaluate(evaluation, n) for n in node.nodes]
    ),
    **dict.fromkeys((nodes.And, nodes.Or), _logic),
    **dict.fromkeys(
        (nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.FloorDiv, nodes.Mod, nodes.Pow),
        _arithmetic,
    ),
}
