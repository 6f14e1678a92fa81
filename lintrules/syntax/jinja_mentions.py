"""Tells the names that Jinja merely copies into its result from those that it may decide by."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from jinja2 import nodes

# For a variable whose name is worked out, or comes from a file that is.
ANY_NAME = "*"
_OWN_NAME = "inventory_hostname"
# These fail or not by the form of their input, whatever its letters and digits.
_COPYING_FILTERS = frozenset(
    """default d mandatory string int float upper lower capitalize trim quote list sort unique join
    indent comment b64encode hash checksum urlencode to_json to_nice_json to_yaml
    to_nice_yaml""".split()
)
_PLAY_HOSTS = ("ansible_play_hosts", "ansible_play_hosts_all")
_BY_NAME = ("vars", "ansible.builtin.vars")


@dataclass
class Mentions:
    copied: set[str] = field(default_factory=set)
    tested: set[str] = field(default_factory=set)
    # Those that it names outright. To ask whether the host is in one tests no variable.
    groups: set[str] = field(default_factory=set)

    # The variables of loops over hosts.
    _peers: set[str] = field(default_factory=set)

    def _is_like_for_all(self, host: nodes.Node) -> bool:
        """Each host meets itself in a loop, and those at the ends of a list are walked anyway."""
        match host:
            case nodes.Getitem(node=hosts, arg=nodes.Const(value=0)):
                return _is_a_host_list(hosts)
            case nodes.Filter(node=hosts, name="first" | "last") if hosts:
                return _is_a_host_list(hosts)
        return _is_name(host, *self._peers)

    def add(self, found: Iterable[nodes.Node], is_copied: bool) -> None:
        for node in found:
            self._add(node, is_copied)

    def _add(self, node: nodes.Node, is_copied: bool) -> None:
        if group := _group_named(node) or _membership_asked(node):
            self.groups.add(group)
        elif group := _place_asked(node):
            self.groups.add(group)
            (self.copied if is_copied else self.tested).add(_OWN_NAME)
        elif (other := _compared_with_the_host(node)) and self._is_like_for_all(other):
            self._add(other, False)
        elif isinstance(node, nodes.Getitem) and _is_an_own_fact(node):
            self._add(node.arg, False)
        elif _reads_by_name(node):
            self.tested.add(ANY_NAME)
        elif isinstance(node, nodes.Name):
            (self.copied if is_copied else self.tested).add(node.name)
        elif isinstance(node, (nodes.Getattr, nodes.Getitem)) and (key := _key_of(node)):
            if _is_own_hostvars(node.node):
                (self.copied if is_copied else self.tested).add(key)
            else:
                self._add(node.node, is_copied)
        elif isinstance(node, nodes.CondExpr):
            self._add(node.test, False)
            self.add(filter(None, (node.expr1, node.expr2)), is_copied)
        elif isinstance(node, nodes.Test) and node.name in ("defined", "undefined"):
            self.add([] if isinstance(node.node, nodes.Name) else [node.node], False)
        elif isinstance(node, nodes.Filter) and node.node and _drops_the_own_host(node):
            self._add(node.node, False)
            (self.copied if is_copied else self.tested).add(_OWN_NAME)
        elif isinstance(node, (nodes.If, nodes.For)):
            if isinstance(node, nodes.For) and isinstance(node.target, nodes.Name):
                self._peers.update([node.target.name] * _is_a_host_list(node.iter))
            for child in node.iter_child_nodes():
                self._add(child, is_copied and isinstance(child, nodes.Stmt))
        else:
            self.add(node.iter_child_nodes(), is_copied and _copies(node))


def _copies(node: nodes.Node) -> bool:
    if isinstance(node, nodes.Filter):
        is_extracted = node.name == "map" and [*map(_text_of, node.args[:1])] == ["extract"]
        return is_extracted or node.name.removeprefix("ansible.builtin.") in _COPYING_FILTERS
    return isinstance(node, (nodes.Output, nodes.Concat, nodes.Add, nodes.Keyword))


def _text_of(node: nodes.Node) -> str:
    return node.value if isinstance(node, nodes.Const) and isinstance(node.value, str) else ""


def _key_of(node: nodes.Getattr | nodes.Getitem) -> str:
    return node.attr if isinstance(node, nodes.Getattr) else _text_of(node.arg)


def _is_name(node: nodes.Node | None, *names: str) -> bool:
    return isinstance(node, nodes.Name) and node.name in names


def _is_own_hostvars(node: nodes.Node) -> bool:
    return (
        isinstance(node, nodes.Getitem)
        and _is_name(node.node, "hostvars")
        and _is_name(node.arg, _OWN_NAME)
    )


def _reads_by_name(node: nodes.Node) -> bool:
    if isinstance(node, nodes.Call) and _is_name(node.node, "lookup", "query", "q"):
        return any(_text_of(each) in _BY_NAME for each in node.args[:1])
    return _is_name(node, "vars")


def _group_named(node: nodes.Node) -> str:
    if isinstance(node, (nodes.Getattr, nodes.Getitem)) and _is_name(node.node, "groups"):
        return _key_of(node)
    return ""


def _is_a_host_list(node: nodes.Node) -> bool:
    return bool(_group_named(node)) or _is_name(node, *_PLAY_HOSTS)


def _is_an_own_fact(node: nodes.Getitem) -> bool:
    """As in `hostvars[inventory_hostname]['ansible_' + interface]`."""
    is_joined = isinstance(node.arg, (nodes.Add, nodes.Concat))
    start = next(node.arg.iter_child_nodes(), node.arg)
    return _is_own_hostvars(node.node) and is_joined and _text_of(start) == "ansible_"


def _compared_with_the_host(node: nodes.Node) -> nodes.Node | None:
    match node:
        case nodes.Compare(expr=left, ops=[nodes.Operand(op="eq" | "ne", expr=right)]):
            if _is_name(left, _OWN_NAME):
                return right
            return left if _is_name(right, _OWN_NAME) else None
    return None


def _place_asked(node: nodes.Node) -> str:
    """The group in which it looks for the host's index."""
    match node:
        case nodes.Call(node=nodes.Getattr(node=hosts, attr="index"), args=[sought]):
            return _group_named(hosts) if _is_name(sought, _OWN_NAME) else ""
    return ""


def _membership_asked(node: nodes.Node) -> str:
    if not isinstance(node, nodes.Compare) or [each.op for each in node.ops] not in (
        ["in"],
        ["notin"],
    ):
        return ""
    among = node.ops[0].expr
    if _is_name(among, "group_names"):
        return _text_of(node.expr)
    return _group_named(among) if _is_name(node.expr, _OWN_NAME) else ""


def _drops_the_own_host(node: nodes.Filter) -> bool:
    """From a group, which leaves as many for one member as for another."""
    if not (node.node and _is_a_host_list(node.node)):
        return False
    match node.name, node.args:
        case "difference", [nodes.List(items=[only])]:
            return _is_name(only, _OWN_NAME)
        case "reject", [test, only]:
            return _text_of(test) in ("equalto", "eq", "==") and _is_name(only, _OWN_NAME)
    return False
