"""The variables that a Jinja tree reads, and what it does about their absence.

The tree is walked in the order of evaluation, so `{% set x = x | d(1) %}` reads x and then binds
it. The walk keeps its own stack, since a long chain of operators is deeper than Python's.
"""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jinja2 import nodes

_LOOKUPS = ("lookup", "query", "q")
_METHODS = ("get", "items", "keys", "values")
# An empty value stays false through these.
_KEEP_EMPTINESS = ("bool", "length", "count", "trim", "string")


class Read(NamedTuple):
    name: str
    line: int
    # The test or filter that is applied to the bare name.
    applied: str
    # The condition around it holds when the name is absent.
    wants_absence: bool
    # It is read through `hostvars`, so it may be another host's.
    is_of_a_host: bool


class _Visit(NamedTuple):
    node: nodes.Node
    bound: ChainMap[str, None]
    negated: bool = False


def reads_in(trees: Sequence[nodes.Node]) -> Iterator[Read]:
    top: ChainMap[str, None] = ChainMap()
    stack = [_Visit(tree, top) for tree in reversed(trees)]
    while stack:
        node, bound, negated = visit = stack.pop()
        if isinstance(node, nodes.Name) and node.ctx != "load":
            bound[node.name] = None
            continue
        subject = node.node if isinstance(node, (nodes.Filter, nodes.Test)) else node
        if subject and (name := _variable(subject, bound)):
            applied = _short(node.name) if isinstance(node, (nodes.Filter, nodes.Test)) else ""
            of_a_host = any(each.name == "hostvars" for each in subject.find_all(nodes.Name))
            yield Read(
                name,
                subject.lineno or 1,
                applied,
                _wants_absence(node, applied, negated),
                of_a_host,
            )
            rest = [*subject.iter_child_nodes()]
            rest += node.iter_child_nodes(exclude=("node",)) if applied else ()
            stack += (
                _Visit(child, bound) for child in reversed(rest) if not _calls(subject, child)
            )
        else:
            stack += reversed(_children(visit))


def _short(name: str) -> str:
    return name.removeprefix("ansible.builtin.")


def _text(node: nodes.Node) -> str:
    return node.value if isinstance(node, nodes.Const) and isinstance(node.value, str) else ""


def _calls(node: nodes.Node, child: nodes.Node) -> bool:
    return isinstance(node, nodes.Call) and child is node.node and isinstance(child, nodes.Name)


def _variable(node: nodes.Node, bound: ChainMap[str, None]) -> str:
    """The variable that the node stands for, in any spelling."""
    if isinstance(node, nodes.Name):
        return "" if node.name in bound else node.name
    if isinstance(node, (nodes.Getattr, nodes.Getitem)) and _holds_variables(node.node, bound):
        if isinstance(node, nodes.Getitem):
            return _text(node.arg)
        return "" if node.attr in _METHODS else node.attr
    if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr) and node.args:
        if node.node.attr == "get" and _holds_variables(node.node.node, bound):
            return _text(node.args[0])
    if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Name) and len(node.args) > 1:
        if node.node.name in _LOOKUPS and _short(_text(node.args[0])) == "vars":
            return _text(node.args[1])
    return ""


def _holds_variables(node: nodes.Node, bound: ChainMap[str, None]) -> bool:
    owner, wanted = node, "vars"
    if isinstance(node, (nodes.Getattr, nodes.Getitem)):
        owner, wanted = node.node, "hostvars"
    return isinstance(owner, nodes.Name) and owner.name == wanted and wanted not in bound


def _is_empty(node: nodes.Node) -> bool:
    if isinstance(node, (nodes.List, nodes.Dict)):
        return not node.items
    return isinstance(node, nodes.Const) and not node.value


def _wants_absence(node: nodes.Node, applied: str, negated: bool) -> bool:
    if isinstance(node, nodes.Filter) and applied in ("default", "d"):
        return negated and all(map(_is_empty, node.args[:1]))
    return applied == ("defined" if negated else "undefined")


def _children(visit: _Visit) -> list[_Visit]:
    node, bound, negated = visit
    if isinstance(node, nodes.Not):
        return [_Visit(node.node, bound, not negated)]
    if isinstance(node, nodes.Compare) and len(node.ops) == 1 and _is_empty(node.ops[0].expr):
        return [_Visit(node.expr, bound, negated != (node.ops[0].op == "eq"))]
    if isinstance(node, nodes.Stmt):
        return _parts_of_statement(node, bound)
    keeps = isinstance(node, (nodes.And, nodes.Or)) or (
        isinstance(node, nodes.Filter) and _short(node.name) in _KEEP_EMPTINESS
    )
    children = (child for child in node.iter_child_nodes() if not _calls(node, child))
    return [_Visit(child, bound, negated and keeps) for child in children]


def _stored(name: str) -> nodes.Name:
    return nodes.Name(name, "store")


def _parts_of_statement(node: nodes.Stmt, bound: ChainMap[str, None]) -> list[_Visit]:
    """Those in the scope around it, then those in its own."""
    outer: Sequence[nodes.Node | None]
    inner: Sequence[nodes.Node | None] = ()
    if isinstance(node, nodes.For):
        outer = [node.iter, *node.else_]
        inner = [node.target, _stored("loop"), node.test, *node.body]
    elif isinstance(node, (nodes.Macro, nodes.CallBlock)):
        outer = [_stored(node.name) if isinstance(node, nodes.Macro) else node.call]
        inner = [*node.args, *node.defaults, *node.body]
    elif isinstance(node, nodes.With):
        outer, inner = node.values, [*node.targets, *node.body]
    elif isinstance(node, (nodes.Assign, nodes.AssignBlock)):
        outer = [*node.iter_child_nodes(exclude=("target",)), node.target]
    elif isinstance(node, nodes.Import):
        outer = [node.template, _stored(node.target)]
    elif isinstance(node, nodes.FromImport):
        names = (name if isinstance(name, str) else name[1] for name in node.names)
        outer = [node.template, *map(_stored, names)]
    else:
        outer = [*node.iter_child_nodes()]
    scopes = ((outer, bound), (inner, bound.new_child() if inner else bound))
    return [_Visit(part, scope) for parts, scope in scopes for part in parts if part]
