"""Side walks: what a switch that is off would run, walked with the switch on and then undone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from jinja2 import nodes

from lintrules.jinja import expressions, statements
from lintrules.secrecy.names import is_secret_name
from lintrules.syntax.jinja import names_in_condition, parse_condition
from lintrules.trace.context import Context, Side, Walkers
from lintrules.values.terms import Unknown, named, show
from lintrules.variables.definitions import Layer, Source

if TYPE_CHECKING:
    from lintrules.walk.walk import Walk

# What decides by host, by item or by the caller is no switch.
_FIXED = (Source.EXTRA, Source.PARAMETER, Source.LOOP, Source.MAGIC)
_IDENTITY = ("inventory_hostname", "group_names", "item")


def best_switch(conditions: list[Any]) -> Any:
    """Of the conditions that stopped each host, the one most likely to be a switch."""
    texts = [each for each in conditions if isinstance(each, str)]
    switches = (text for text in texts if not any(name in text for name in _IDENTITY[:2]))
    return next(switches, conditions[0])


@contextmanager
def aside(walk: "Walk", side: Side) -> Iterator[None]:
    fleet = walk.fleet
    outer_side, outer_undo = walk.side, fleet.undo
    standing = set(walk.ended), dict(walk.remaining), dict(walk.asserted)
    undo: list[Callable[[], Any]] = []
    walk.side, fleet.undo = side, undo
    chain = side.chain()
    if outer_side is None:
        fleet.bind("!side", walk.definitions.fixed("!side", True))
    for link in chain[chain.index(outer_side) + 1 if outer_side in chain else 0 :]:
        for name, definition in link.bindings.items():
            fleet.bind(name, definition)
    for (host, name), result in walk.results_aside.get(side.assumed, {}).items():
        if name not in host.set or host.set[name].at == result.at:
            fleet.assign(host, host.set, name, result)
    try:
        yield
    finally:
        fleet.undo = None
        for action in reversed(undo):
            action()
        walk.side, fleet.undo = outer_side, outer_undo
        walk.ended, walk.remaining, walk.asserted = standing


def new_side(walk: "Walk", assumption: str, wishes: dict[str, Any]) -> Side:
    bindings: Layer = {n: walk.definitions.fixed(n, v, Source.EXTRA) for n, v in wishes.items()}
    assumed = {f"{name}={value}" for name, value in wishes.items()} or {assumption}
    outer = walk.side.assumed if walk.side else frozenset()
    return Side(walk.side, assumption, bindings, outer | assumed)


def explore(
    walk: "Walk",
    place: object,
    condition: Any,
    context: Context,
    hosts: Walkers,
    body: Callable[[Context, Walkers], None],
) -> None:
    if not walk.takes_side_walks or not isinstance(condition, str):
        return
    if not (names := names_in_condition(condition)):
        return
    key = (
        place,
        id(condition),
        context.roles,
        context.route[-1:] if context.frame.parameters else (),
    )
    if key in walk.explored:
        return
    walk.explored.add(key)
    host = next(iter(hosts))
    wishes: dict[str, Any] = {}
    tree = parse_condition(condition)
    walk.evaluate(host, context.frame, lambda: _wish(walk, tree, True, wishes))
    sources = [
        definition.source for name in names if name != "groups" and (definition := host.view[name])
    ]
    forceable = not any(name in _IDENTITY for name in names) and not any(
        s in _FIXED for s in sources
    )
    if not (wishes or forceable):
        return
    stated = [f"{name} is {_describe(name, value)}" for name, value in wishes.items()]
    side = new_side(walk, " and ".join(stated) or f"`{' '.join(condition.split())}` holds", wishes)
    with aside(walk, side):
        at = context.play.play.at
        truths = (
            walk.evaluate(
                each, context.frame, lambda: walk.evaluator.condition(condition, at)
            ).value
            for each in hosts
        )
        if all(truth is False for truth in truths):
            if not forceable:
                return
            context = context._replace(keywords=context.keywords.without(condition))
        body(context, hosts)


def _describe(name: str, value: Any) -> str:
    if isinstance(value, Unknown) or is_secret_name(name):
        return "set"
    return ("on" if value else "off") if isinstance(value, bool) else f"'{show(value)}'"


def _wish(walk: "Walk", node: Any, wanted: bool, wishes: dict[str, Any]) -> None:
    """Find values for variables that make the expression give `wanted`."""
    evaluator = walk.evaluator
    with statements.entered(evaluator, statements.Scope(evaluator.scope.at)):
        if expressions.test(evaluator, node) is not (not wanted):
            return

    def bind(target: Any, value: Callable[[str], Any]) -> None:
        while isinstance(target, nodes.Filter):
            target = target.node
        if isinstance(target, nodes.Name) and target.name not in _IDENTITY:
            definition = evaluator.definition(target.name)
            if definition is None or definition.source not in (*_FIXED, Source.REGISTERED):
                wishes.setdefault(target.name, value(target.name))

    if isinstance(node, nodes.Not):
        _wish(walk, node.node, not wanted, wishes)
    elif isinstance(node, nodes.And | nodes.Or):
        before = len(wishes)
        _wish(walk, node.left, wanted, wishes)
        if isinstance(node, nodes.And) is wanted or len(wishes) == before:
            _wish(walk, node.right, wanted, wishes)
    elif isinstance(node, nodes.Compare):
        operator, other = node.ops[0].op, node.ops[0].expr
        options = other.items if isinstance(other, nodes.List | nodes.Tuple) else [other]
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
        bind(node, lambda name: wanted if is_flag or _is_flag(walk, name) else named(name))


def _is_flag(walk: "Walk", name: str) -> bool:
    return isinstance(walk.evaluator.value_of(name), bool)
