"""Expand a word of a shell script as far as its text allows. Nothing is run."""

from __future__ import annotations

import re
from collections.abc import Iterable

from tree_sitter import Node

# Stands in a word for what only a run could tell.
UNKNOWN = "\0"
Variables = dict[str, list[str]]
_REFERENCE = re.compile(r"\$(?:(\w+|@)|\{(\w+|@)(?:\[[@*]\])?(?::-([^$]*))?\}|\{@:(\d)\})")


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def words(nodes: Iterable[Node], variables: Variables) -> list[str]:
    return [word for node in nodes for word in _expand(node, variables)]


def _expand(node: Node, variables: Variables) -> list[str]:
    text, parts = text_of(node), node.named_children
    match node.type:
        case "word" | "number":
            return [re.sub(r"\\(.)", r"\1", text)]
        case "raw_string":
            return [text[1:-1]]
        case "string":
            if len(parts) == 1 and "@" in text and _REFERENCE.fullmatch(text[1:-1]):
                return _value(text[1:-1], variables)
            return [_quoted(text[1:-1], variables)]
        case "simple_expansion" | "expansion":
            return " ".join(_value(text, variables)).split()
        case "concatenation":
            return ["".join(" ".join(_expand(part, variables)) for part in parts)]
        case "array" | "command_name":
            return words(parts, variables)
        case "comment":
            return []
    return [UNKNOWN]


def _quoted(text: str, variables: Variables) -> str:
    def replace(found: re.Match[str]) -> str:
        return found["escaped"] or " ".join(_value(found[0], variables))

    return re.sub(rf'\\(?P<escaped>["$\\])|{_REFERENCE.pattern}|\$[({{]', replace, text)


def _value(text: str, variables: Variables) -> list[str]:
    reference = _REFERENCE.fullmatch(text)
    if not reference:
        return [UNKNOWN]
    bare, braced, default, start = reference.groups()
    name, arguments = bare or braced, variables["@"]
    if start:
        return arguments[int(start) - 1 :]
    if name.isdigit() and name != "0":
        return arguments[int(name) - 1 : int(name)] or [default or ""]
    return variables.get(name, [UNKNOWN if default is None else default])
