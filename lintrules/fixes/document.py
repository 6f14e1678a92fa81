"""A YAML file as spans of its text. Unlike the linter's own tree, it shows how each was written."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

import yaml
from yaml import CSafeLoader, events

from lintrules import limits
from lintrules.fixes.changes import Declined, Lines
from lintrules.syntax.yaml_tree import YamlEvent, YamlMark

_PROPERTIES = re.compile(r"(?:[&!]\S*\s*)*")
_BOOLEANS = {"yes": "True", "true": "True", "no": "False", "false": "False"}
_resolve: Callable[..., object] = yaml.resolver.Resolver().resolve


@dataclass(eq=False)
class Node:
    kind: Literal["scalar", "mapping", "sequence", "alias"]
    start: int = 0
    # Just past the last character that is not white space or a comment.
    end: int = 0
    # A scalar's text, or the anchor that an alias names.
    value: str = ""
    is_string: bool = True
    # A scalar's quote, `|` or `>`, or a collection's opening bracket. Empty if it has none.
    style: str = ""
    anchor: str | None = None
    tag: str | None = None
    # A mapping's keys and values alternate.
    children: list[Node] = field(default_factory=list)
    parent: Node | None = None

    @property
    def pairs(self) -> list[tuple[Node, Node]]:
        return list(zip(self.children[::2], self.children[1::2], strict=True))

    @property
    def is_empty(self) -> bool:
        return self.kind == "scalar" and not self.is_string and self.value in ("", "~", "null")

    @property
    def in_flow(self) -> bool:
        return self.parent is not None and bool(self.parent.style)

    def pair(self, name: str) -> tuple[Node, Node] | None:
        """Of two equal keys, Ansible takes the last."""
        return next((pair for pair in reversed(self.pairs) if pair[0].value == name), None)

    def get(self, name: str) -> Node | None:
        pair = self.pair(name)
        return pair[1] if pair else None

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()

    def meaning(self) -> object:
        """What the node says, however it is written."""
        children = [child.meaning() for child in self.children]
        if self.kind == "mapping":
            pairs = sorted(zip(children[::2], children[1::2], strict=True), key=_key_text)
            children = list(pairs)
        value = self.value if self.is_string else _BOOLEANS.get(self.value.lower(), self.value)
        return self.kind, value, self.is_string, self.anchor, self.tag, children

    def become(self, other: Node) -> None:
        self.kind, self.value, self.is_string = other.kind, other.value, other.is_string
        self.children = other.children


def _key_text(pair: tuple[object, object]) -> str:
    return repr(pair[0])


def node_for(value: object) -> Node:
    """A node that has a meaning but no text yet."""
    if isinstance(value, dict):
        return Node("mapping", children=[node_for(part) for pair in value.items() for part in pair])
    if isinstance(value, list | tuple):
        return Node("sequence", children=[node_for(item) for item in value])
    return Node("scalar", value=str(value), is_string=isinstance(value, str))


class Document:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = Lines(text, is_yaml=True)
        try:
            self.root = self._parse()
        except yaml.YAMLError:
            raise Declined("the file is not YAML that can be edited") from None

    def content_start(self, node: Node) -> int:
        """Past the node's anchor and tag."""
        properties = (node.anchor or node.tag) and _PROPERTIES.match(self.text, node.start)
        return properties.end() if properties else node.start

    def task_at(self, offset: int) -> Node:
        for node in self.root.walk():
            is_item = node.parent is not None and node.parent.kind == "sequence"
            is_task = is_item and node.kind == "mapping" and node.children
            if is_task and offset in (node.start, node.children[0].start):
                return node
        raise Declined("the task is not written out where the fix expects it")

    def scalar_at(self, offset: int) -> Node | None:
        leaves = (node for node in self.root.walk() if node.kind in ("scalar", "alias"))
        return next((node for node in leaves if node.start <= offset < node.end), None)

    def require_unshared(self, node: Node) -> None:
        """An edit to a node that an alias repeats would also change another task."""
        aliases = {other.value for other in self.root.walk() if other.kind == "alias"}
        if node.kind == "alias" or node.anchor in aliases:
            raise Declined("a YAML anchor shares this part with another place")

    def _parse(self) -> Node:
        top = Node("sequence")
        open_nodes = [top]
        for event in yaml.parse(self.text, CSafeLoader):
            if isinstance(event, events.CollectionEndEvent):
                node = open_nodes.pop()
                node.end = self._offset(event.end_mark) if node.style else node.children[-1].end
            elif isinstance(event, events.NodeEvent):
                node = self._node(event)
                node.parent = open_nodes[-1] if len(open_nodes) > 1 else None
                open_nodes[-1].children.append(node)
                if isinstance(event, events.CollectionStartEvent):
                    open_nodes.append(node)
                if len(open_nodes) > limits.YAML_DEPTH:
                    raise Declined("the file is nested too deeply")
        if len(top.children) != 1:
            raise Declined("the file is not one YAML document")
        return top.children[0]

    def _node(self, event: YamlEvent) -> Node:
        start, end = self._offset(event.start_mark), self._offset(event.end_mark)
        if isinstance(event, events.AliasEvent):
            return Node("alias", start, end, event.anchor or "")
        node = Node("scalar", start, end, anchor=event.anchor, tag=event.tag)
        if isinstance(event, events.ScalarEvent):
            node.value, node.style = event.value, event.style or ""
            node.is_string = bool(node.style or node.tag) or not _is_typed(event.value)
            node.end = start + len(self.text[start:end].rstrip())
        elif isinstance(event, events.MappingStartEvent):
            node.kind, node.style = "mapping", "{" if event.flow_style else ""
        else:
            node.kind, node.style = "sequence", "[" if event.flow_style else ""
        return node

    def _offset(self, mark: YamlMark) -> int:
        return self.lines.offset(mark.line + 1, mark.column + 1)


def _is_typed(plain: str) -> bool:
    tag = _resolve(yaml.ScalarNode, plain, (True, False))
    return str(tag).endswith((":bool", ":int", ":float", ":null"))
