"""YAML as Ansible reads it, built from the C parser's events so that nodes keep positions."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any, TypeAlias

import yaml
from yaml import CSafeLoader, events

from lintrules import limits
from lintrules.syntax.position import Position, TooLarge, Unreadable

# A node as the parser gives it. Its type is known only once the reader has tested it.
Yaml: TypeAlias = Any
# What the C parser gives. Its stubs allow None for marks that are always there.
YamlEvent: TypeAlias = Any
YamlMark: TypeAlias = Any


class Text(str):
    """A string that knows where it was written."""

    __slots__ = ("at",)
    at: Position


class UnsafeText(Text):
    """Tagged `!unsafe`: never templated."""

    __slots__ = ()


class VaultText(Text):
    __slots__ = ()


class _OnlyAKey(Text):
    """`<<` or `=` without quotes."""

    __slots__ = ()


class Mapping(dict[Yaml, Yaml]):
    __slots__ = ("at", "last_line", "repeated")
    at: Position
    last_line: int
    # A key that it has twice. Set only where there is one.
    repeated: Yaml

    def key_position(self, name: str) -> Position:
        for key in self:
            if key == name and isinstance(key, Text):
                return key.at
        return self.at


def located(text: str, at: Position, kind: type[Text] = Text) -> Text:
    result = kind(text)
    result.at = at
    return result


def position_of(node: object, fallback: Position) -> Position:
    return node.at if isinstance(node, (Text, Mapping)) else fallback


def as_list(value: object) -> list[Yaml]:
    """Most of Ansible's list keywords also take a single item."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def repeated_keys(tree: Yaml) -> Iterator[Position]:
    """The later place of a key, for each mapping that has one twice."""
    pending = [tree]
    for node in pending:
        if (key := getattr(node, "repeated", None)) is not None:
            yield position_of(key, node.at)
        if isinstance(node, (list, dict)):
            pending += node.values() if isinstance(node, dict) else node


def has_yaml_suffix(path: str) -> bool:
    return path.lower().endswith((".yml", ".yaml"))


_STANDARD = "tag:yaml.org,2002:"
_CONVERTED = {_STANDARD + name for name in ("bool", "int", "float", "null")}
# A date stays text, but must be one.
_CHECKED = {*_CONVERTED, _STANDARD + "timestamp"}
_RESOLVERS = {
    first: [(tag, pattern) for tag, pattern in resolvers if tag in _CHECKED]
    for first, resolvers in CSafeLoader.yaml_implicit_resolvers.items()
}
_TEXT_KINDS: dict[str | None, type[Text]] = {
    "!unsafe": UnsafeText,
    "!vault": VaultText,
    "!vault-encrypted": VaultText,
}
_TAGS = {
    kind: {"!", "!unsafe", *own, *(_STANDARD + name for name in standard)}
    for kind, own, standard in (
        (events.ScalarEvent, (*_TEXT_KINDS, *_CHECKED), ("str", "binary", "python/unicode")),
        (events.SequenceStartEvent, (), ("seq", "omap", "pairs")),
        (events.MappingStartEvent, (), ("map", "set", "python/dict")),
    )
}


def parse_yaml(text: str, path: str) -> Yaml:
    try:
        return _Builder(text, path).document()
    except yaml.YAMLError as error:
        try:
            # Ansible reads JSON as JSON, which allows escapes that YAML does not.
            return _Builder(json.dumps(json.loads(text), ensure_ascii=False), path).document()
        except (ValueError, RecursionError, yaml.YAMLError):
            raise _unreadable(error, path) from None


def _unreadable(error: yaml.YAMLError, path: str) -> Unreadable:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        mark = error.problem_mark
        at = Position(path, mark.line + 1, mark.column + 1)
        return Unreadable(at, f"invalid YAML: {error.problem}")
    return Unreadable(Position(path), f"invalid YAML: {getattr(error, 'reason', error)}")


class _Builder:
    def __init__(self, text: str, path: str) -> None:
        self.loader: Any = CSafeLoader(text)
        self.next_event = self.loader.get_event
        self.path = path
        # The value of each anchor and its size; None until its node has ended.
        self.anchors: dict[str, tuple[Yaml, int] | None] = {}
        self.nodes = 0
        self.last_line = 1

    def document(self) -> Yaml:
        self.next_event()
        if isinstance(self.next_event(), events.StreamEndEvent):
            return None
        tree = self.node(self.next_event(), 0, unsafe=False)
        self.next_event()
        if not isinstance(after := self.next_event(), events.StreamEndEvent):
            raise Unreadable(self.position(after), "Ansible reads only one YAML document a file")
        return tree

    def position(self, event: YamlEvent) -> Position:
        start = event.start_mark
        # At half the cost of the constructor, for every text of every file.
        return tuple.__new__(Position, (self.path, start.line + 1, start.column + 1))

    def node(self, event: YamlEvent, depth: int, unsafe: bool) -> Yaml:
        kind = type(event)
        before = self.nodes
        self.nodes += 1
        if kind is events.AliasEvent:
            return self.alias(event)
        if event.tag and event.tag not in _TAGS[kind]:
            reason = "Ansible knows no such YAML tag here; quote a value that starts with !"
            raise Unreadable(self.position(event), reason)
        if event.anchor:
            if event.anchor in self.anchors:
                raise Unreadable(self.position(event), "a duplicate anchor: give it its own name")
            self.anchors[event.anchor] = None
        if kind is events.ScalarEvent:
            value = self.scalar(event, unsafe)
        else:
            value = self.collection(event, depth + 1, unsafe or event.tag == "!unsafe")
        if event.anchor:
            self.anchors[event.anchor] = (value, self.nodes - before)
        return value

    def scalar(self, event: YamlEvent, unsafe: bool) -> Yaml:
        text = event.value
        end = event.end_mark
        self.last_line = end.line + (end.column > 0)
        tag = event.tag
        if event.implicit[0]:
            for candidate, pattern in _RESOLVERS.get(text[:1], ()):
                if pattern.match(text):
                    tag = candidate
                    break
            if text in ("<<", "="):
                return located(text, self.position(event), _OnlyAKey)
        if tag in _CHECKED:
            if len(text) > limits.NUMBER_DIGITS:
                reason = f"a number is past the limit of {limits.NUMBER_DIGITS:,} digits"
                raise TooLarge(self.position(event), reason)
            try:
                value = self.loader.yaml_constructors[tag](self.loader, yaml.ScalarNode(tag, text))
            except (ValueError, LookupError, AttributeError):
                reason = "invalid YAML number, date or boolean; quote it if it is text"
                raise Unreadable(self.position(event), reason) from None
            if tag in _CONVERTED:
                return value
        kind = _TEXT_KINDS.get(tag) or (UnsafeText if unsafe else Text)
        return located(text, self.position(event), kind)

    def alias(self, event: YamlEvent) -> Yaml:
        if not (anchored := self.anchors.get(event.anchor)):
            reason = "this alias has no finished anchor; quote a value that starts with *"
            raise Unreadable(self.position(event), reason)
        value, size = anchored
        self.nodes += size
        self.last_line = event.end_mark.line + 1
        return value

    def too_large(self, event: YamlEvent) -> TooLarge:
        reason = f"expands to more than the limit of {limits.YAML_NODES:,} YAML nodes"
        return TooLarge(self.position(event), reason)

    def collection(self, start: YamlEvent, depth: int, unsafe: bool) -> Yaml:
        if depth > limits.YAML_DEPTH:
            reason = f"nested deeper than the limit of {limits.YAML_DEPTH} levels"
            raise TooLarge(self.position(start), reason)
        children = []
        while not isinstance(event := self.next_event(), events.CollectionEndEvent):
            if type(event) is events.ScalarEvent and not (event.tag or event.anchor):
                self.nodes += 1
                children.append(self.scalar(event, unsafe))
            else:
                children.append(self.node(event, depth, unsafe))
            if self.nodes > limits.YAML_NODES:
                raise self.too_large(event)
        is_list = type(start) is events.SequenceStartEvent
        for value in children if is_list else children[1::2]:
            if type(value) is _OnlyAKey:
                raise Unreadable(value.at, "YAML takes a bare = or << only as a key; quote it")
        if is_list:
            return children
        mapping = Mapping()
        mapping.at = self.position(start)
        mapping.last_line = self.last_line
        for key, value in zip(children[::2], children[1::2], strict=True):
            if isinstance(key, (list, dict)):
                reason = "a key is a list or a mapping; quote a value that starts with {{"
                raise Unreadable(position_of(key, mapping.at), reason)
            if type(key) is _OnlyAKey and key == "<<":
                self.merge(mapping, value)
            else:
                mapping.pop(key, None)
                mapping[key] = value
        if len(mapping) * 2 < len(children):
            keys = Counter(children[::2])
            mapping.repeated = next(
                (k for k in children[-2::-2] if keys[k] > 1 and k != "<<"), None
            )
        return mapping

    def merge(self, mapping: Mapping, sources: object) -> None:
        for source in as_list(sources):
            if not isinstance(source, dict):
                raise Unreadable(mapping.at, "the merge key << takes only mappings")
            for key, value in source.items():
                mapping.setdefault(key, value)
