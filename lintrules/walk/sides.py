"""Side walks: what a switch that is off would run, walked with the switch on and then undone.

A side walk covers only what its condition guards, once in a run, and its steps carry what it
assumes. The tasks before it were walked with the switch off, so it cannot tell which facts and
results would be there: `retrials.py` finds that out.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial

from jinja2 import nodes

from lintrules.jinja import expressions
from lintrules.jinja.evaluation import entered
from lintrules.jinja.scope import Scope
from lintrules.project.tasks import Task
from lintrules.secrecy.names import is_secret_name
from lintrules.syntax.jinja import Broken, names_in_condition, parse_condition
from lintrules.trace.context import Context, Side, Walkers
from lintrules.values import platforms
from lintrules.values.choices import Owner
from lintrules.values.guards import all_of, stated
from lintrules.values.terms import Unknown, Value, named, show
from lintrules.variables.definitions import Source
from lintrules.variables.hosts import Host
from lintrules.walk.state import RunState
from lintrules.walk.switches import SETTINGS

# What decides by host, by item or by the caller is no switch.
_FIXED = (Source.EXTRA, Source.PARAMETER, Source.LOOP, Source.MAGIC)
_IDENTITY = ("inventory_hostname", "group_names", "item")


def best_switch(conditions: list[str | bool]) -> str | bool:
    """Of the conditions that stopped each host, the one most likely to be a switch."""
    texts = [each for each in conditions if isinstance(each, str)]
    switches = (text for text in texts if not any(name in text for name in _IDENTITY[:2]))
    return next(switches, conditions[0])


@contextmanager
def aside(state: RunState, side: Side) -> Iterator[None]:
    outer_side, standing = state.side, state.standing
    state.side, state.standing = side, standing.copy()
    try:
        with state.fleet.supposing():
            _enter(state, side, outer_side)
            yield
    finally:
        state.side, state.standing = outer_side, standing


def _enter(state: RunState, side: Side, outer_side: Side | None) -> None:
    """Bind its switches, and bring back what earlier side walks that assumed as much have left."""
    fleet, chain = state.fleet, side.chain()
    for link in chain[chain.index(outer_side) + 1 if outer_side in chain else 0 :]:
        for name, definition in link.bindings.items():
            fleet.bind(name, definition)
    for (host, name), (made, replaced) in state.defined_aside.get(side.assumed, {}).items():
        now = host.set.get(name)
        if now is None or now is replaced or now.at == made.at:
            fleet.assign(host, host.set, name, made)
    for assumed, roles in list(state.exposed_aside.items()):
        if assumed <= side.assumed:
            state.expose([each for key, each in roles.items() if key not in state.exposed])


def new_side(state: RunState, wishes: dict[str, Value], *clauses: str) -> Side:
    """`clauses` say what is assumed besides the wishes."""
    bindings = {n: state.definitions.fixed(n, v, Source.EXTRA) for n, v in wishes.items()}
    assumed = frozenset({f"{name}={value}" for name, value in wishes.items()} or clauses)
    said = [*(f"{name} is {_describe(name, value)}" for name, value in wishes.items()), *clauses]
    guard = all_of(stated(words, Owner.OPERATOR) for words in said)
    if state.side:
        return Side(state.side, state.side.guard & guard, bindings, state.side.assumed | assumed)
    return Side(None, guard, bindings, assumed)


def explore(
    state: RunState,
    place: Hashable,
    condition: str | bool,
    context: Context,
    hosts: Walkers,
    body: Callable[[Context, Walkers], None],
) -> None:
    if not state.takes_side_walks or not isinstance(condition, str):
        return
    if not (names := names_in_condition(condition)):
        return
    key = (
        place,
        id(condition),
        context.roles,
        # Each batch has its own hosts, but those of the same groups would show nothing new.
        frozenset(frozenset(host.groups) for host in hosts) if context.play.rolling else None,
        context.route[-1:] if context.frame.parameters or context.frame.role_parameters else (),
    )
    if key in state.explored:
        return
    state.explored.add(key)
    host = next(iter(hosts))
    # Inside the side walk, its switch would pass for an extra variable.
    state.switches.note_conditions(frozenset({condition}), host.view)
    wishes = _wishes_for(state, condition, context, host)
    sources = [
        definition.source for name in names if name != "groups" and (definition := host.view[name])
    ]
    is_fixed = any(name in _IDENTITY for name in names) or all(map(_is_of_the_platform, names))
    forceable = not is_fixed and not any(s in _FIXED for s in sources)
    if not (wishes or forceable):
        return
    clauses = () if wishes else (f"`{' '.join(condition.split())}` holds",)
    side = new_side(state, wishes, *clauses)
    with aside(state, side):
        at = context.play.play.at
        truths = (
            state.evaluate(
                each, context.frame, lambda: state.evaluator.condition(condition, at)
            ).value
            for each in hosts
        )
        if all(truth is False for truth in truths):
            if not forceable:
                return
            context = context._replace(keywords=context.keywords.without(condition))
        body(context, hosts)


def _wishes_for(state: RunState, condition: str, context: Context, host: Host) -> dict[str, Value]:
    def find() -> dict[str, Value]:
        wishes: dict[str, Value] = {}
        tree = parse_condition(condition)
        assert not isinstance(tree, Broken)
        _wish(state, tree, True, wishes)
        return wishes

    return state.recall(state.kept.wishes, condition, host, context.frame, find) or {}


def explore_with_items(
    state: RunState, task: Task, context: Context, host: Host, body: Callable[[], None]
) -> None:
    """An include that loops over an empty setting is walked with an unknown one."""
    key = task, "items", context.roles
    if not (task.loop and state.takes_side_walks) or key in state.explored:
        return
    state.explored.add(key)
    written, wishes = task.loop[1], dict[str, Value]()
    for name in names_in_condition(written) if isinstance(written, str) else ():
        definition = host.view[name]
        if definition and definition.source in SETTINGS and not definition.is_secret:
            read = partial(state.evaluator.value_of, name)
            if state.evaluate(host, context.frame, read).value in ([], {}):
                wishes[name] = named(name)
    if wishes:
        with aside(state, new_side(state, wishes)):
            body()


def _is_of_the_platform(name: str) -> bool:
    return name.removeprefix("ansible_") in ("facts", *platforms.FACTS) and name.startswith(
        "ansible_"
    )


def _describe(name: str, value: Value) -> str:
    if isinstance(value, Unknown) or is_secret_name(name):
        return "set"
    return ("on" if value else "off") if isinstance(value, bool) else f"'{show(value)}'"


def _wish(state: RunState, node: nodes.Node, wanted: bool, wishes: dict[str, Value]) -> None:
    """Find values for variables that make the expression give `wanted`."""
    evaluator = state.evaluator
    with entered(evaluator, Scope(evaluator.scope.at)):
        if expressions.test(evaluator, node) is not (not wanted):
            return

    def bind(target: nodes.Node | None, value: Callable[[str], Value]) -> None:
        while isinstance(target, nodes.Filter):
            target = target.node
        if (
            isinstance(target, nodes.Name)
            and target.name not in _IDENTITY
            and not _is_of_the_platform(target.name)
        ):
            definition = evaluator.definition(target.name)
            if definition is None or definition.source not in (*_FIXED, Source.REGISTERED):
                wishes.setdefault(target.name, value(target.name))

    if isinstance(node, nodes.Not):
        _wish(state, node.node, not wanted, wishes)
    elif isinstance(node, (nodes.And, nodes.Or)):
        before = len(wishes)
        _wish(state, node.left, wanted, wishes)
        if isinstance(node, nodes.And) is wanted or len(wishes) == before:
            _wish(state, node.right, wanted, wishes)
    elif isinstance(node, nodes.Compare):
        operator, other = node.ops[0].op, node.ops[0].expr
        options = other.items if isinstance(other, (nodes.List, nodes.Tuple)) else [other]
        plain = (
            isinstance(node.expr, nodes.Name) and options and isinstance(options[0], nodes.Const)
        )
        if plain and operator in (("eq", "in") if wanted else ("ne", "notin")):
            bind(node.expr, lambda name: options[0].value)  # type: ignore[attr-defined]
        else:
            bind(other if isinstance(node.expr, nodes.Const) else node.expr, named)
    elif isinstance(node, nodes.Test):
        if node.name not in ("defined", "undefined") or (node.name == "defined") is wanted:
            bind(node.node, named)
    else:
        is_flag = isinstance(node, nodes.Filter) and node.name == "bool"
        bind(node, lambda name: wanted if is_flag or _is_flag(state, name) else named(name))


def _is_flag(state: RunState, name: str) -> bool:
    return isinstance(state.evaluator.value_of(name), bool)
