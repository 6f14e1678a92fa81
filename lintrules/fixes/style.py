"""Writing new YAML with ruamel.yaml, in the way that the file around it is written.

A plain check tries its fixes too, so ruamel.yaml is loaded only for more than a plain scalar.
"""

import io
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TypeVar

from lintrules.fixes.changes import Declined
from lintrules.fixes.document import Document, Node

T = TypeVar("T")
BUILT_IN = "ansible.builtin."


class Style:
    def __init__(self, document: Document) -> None:
        nodes = list(document.root.walk())
        pairs = [pair for node in nodes if node.kind == "mapping" for pair in node.pairs]
        self._document = document
        self.is_json = _is_json(document.text)
        self.quote = _commonest((n.style for n in nodes if n.style in ('"', "'")), '"')
        typed = [node.value for node in nodes if not node.is_string]
        self._yes_and_no = sum(map(typed.count, ("yes", "no"))) > sum(
            map(typed.count, ("true", "false", "True", "False"))
        )
        self.indent = _commonest(self._indents(pairs, "mapping"), 2)
        self.list_indent = _commonest(self._indents(pairs, "sequence"), self.indent)
        self._qualifies = any(key.value.startswith(BUILT_IN) for key, _ in pairs)

    def module(self, name: str) -> str:
        return BUILT_IN + name if self._qualifies else name

    def boolean(self, value: bool) -> str:
        return (("false", "true"), ("no", "yes"))[self._yes_and_no][value]

    def inline(self, value: object, in_flow: bool) -> str:
        """A value on one line."""
        if self.is_json:
            return json.dumps(value, ensure_ascii=False)
        if plain := self._plain(value, in_flow):
            return plain
        dumped = self._dump([self._styled(value, in_flow)], flow=True if in_flow else None)
        return dumped[1:-1] if in_flow else dumped.removeprefix("- ").lstrip()

    def double_quoted(self, text: str) -> str:
        if self.is_json:
            return json.dumps(text, ensure_ascii=False)
        from ruamel.yaml.scalarstring import DoubleQuotedScalarString

        return self._dump([DoubleQuotedScalarString(text)], flow=True)[1:-1]

    def block(self, mapping: Mapping[str, object]) -> list[str]:
        """The lines of a block mapping, at no indentation."""
        plain = {key: self._plain(value, in_flow=False) for key, value in mapping.items()}
        if all(plain.values()):
            return [f"{key}: {text}" for key, text in plain.items()]
        return self._dump(self._styled(mapping, in_flow=False), flow=False).split("\n")

    def _plain(self, value: object, in_flow: bool) -> str | None:
        if isinstance(value, bool):
            return self.boolean(value)
        return str(value) if isinstance(value, str) and _can_be_plain(value, in_flow) else None

    def _styled(self, value: object, in_flow: bool) -> object:
        from ruamel.yaml.comments import CommentedMap
        from ruamel.yaml.scalarstring import DoubleQuotedScalarString, SingleQuotedScalarString

        if isinstance(value, Mapping):
            return CommentedMap((str(key), self._styled(v, in_flow)) for key, v in value.items())
        if isinstance(value, list | tuple):
            return [self._styled(item, in_flow) for item in value]
        if not isinstance(value, str):
            return value
        if _can_be_plain(value, in_flow):
            # A rule may pass on the project's own text, a subclass that ruamel cannot write.
            return str(value)
        other = "'" if self.quote == '"' else '"'
        quote = other if self.quote in value and other not in value else self.quote
        is_single = quote == "'" and value.isprintable()
        return (SingleQuotedScalarString if is_single else DoubleQuotedScalarString)(value)

    def _dump(self, data: object, flow: bool | None) -> str:
        from ruamel.yaml import YAML

        writer = YAML()
        writer.width = 1 << 30
        writer.default_flow_style = bool(flow)
        # ruamel looks this up on the writer, but does not declare it.
        vars(writer)["boolean_representation"] = [self.boolean(False), self.boolean(True)]
        # ruamel follows YAML 1.2, where it would tag the `yes` that Ansible reads as a boolean.
        writer.version = (1, 1)
        writer.indent(mapping=self.indent, sequence=self.list_indent + 2, offset=self.list_indent)
        stream = io.StringIO()
        writer.dump(data, stream)
        return stream.getvalue().partition("---")[2].strip()

    def _indents(self, pairs: list[tuple[Node, Node]], kind: str) -> Iterable[int]:
        column = self._document.lines.column
        for key, value in pairs:
            if value.kind == kind and not (value.style or value.anchor or value.tag):
                first = value.children[0]
                start = dash_of(self._document, first) if kind == "sequence" else first.start
                yield max(column(start) - column(key.start), 0)


def dash_of(document: Document, item: Node) -> int:
    """Where the dash before an item of a block sequence is."""
    lines = document.lines
    number = lines.number(item.start)
    before = document.text[lines.start(item.start) : item.start]
    while not before.partition("#")[0].strip() and number > 1:
        number -= 1
        before = lines.line(number)
    return lines.offset(number) + before.partition("#")[0].rfind("-")


def _commonest(values: Iterable[T], default: T) -> T:
    return next((value for value, _ in Counter(values).most_common(1)), default)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _can_be_plain(text: str, in_flow: bool) -> bool:
    """Ansible's own parser decides."""
    try:
        [node] = Document(f"[{text}]" if in_flow else f"- {text}").root.children
    except (Declined, ValueError):
        return False
    return node.kind == "scalar" and node.is_string and node.value == text and not node.style
