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
    indent comment b64encode to_json to_nice_json to_yaml to_nice_yaml""".split()
)
_PLAY_HOSTS = ("ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_batch", "play_hosts")
_BY_NAME = ("vars", "ansible.builtin.vars")


@dataclass
class Mentions:
    copied: set[str] = field(default_factory=set)
    tested: set[str] = field(default_factory=set)
    # Those that it names outright. To ask whether the host is in one tests no variable.
    groups: set[str] = field(default_factory=set)

    def add(self, found: Iterable[nodes.Node], is_copied: bool) -> None:
        for node in found:
            self._add(node, is_copied)

    def _add(self, node: nodes.Node, is_copied: bool) -> None:
        if group := _group_named(node) or _membership_asked(node):
            self.groups.add(group)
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
    if not (node.node and (_group_named(node.node) or _is_name(node.node, *_PLAY_HOSTS))):
        return False
    match node.name, node.args:
        case "difference", [nodes.List(items=[only])]:
            return _is_name(only, _OWN_NAME)
        case "reject", [test, only]:
            return _text_of(test) in ("equalto", "eq", "==") and _is_name(only, _OWN_NAME)
    return False
