"""Setting a key of a block or flow mapping."""

from lintrules.fixes.changes import Change, Declined, insertion
from lintrules.fixes.document import Document, Node, node_for
from lintrules.fixes.scalars import Options
from lintrules.fixes.style import Style


def set_key(document: Document, mapping: Node, name: str, value: object) -> Options:
    document.require_unshared(mapping)
    if (old := mapping.get(name)) is not None:
        return _replace_value(document, old, value)
    options = _add_in_flow if mapping.style else _add_in_block
    changes = options(document, mapping, name, value)
    mapping.children += [node_for(name), node_for(value)]
    return changes


def flow_separator(document: Document, collection: Node, item: Node) -> str:
    """A comma, with a new line if `item` has a line of its own."""
    lines = document.lines
    before = document.text[lines.start(item.start) : item.start]
    is_own_line = not before.strip() and lines.start(item.start) > collection.start
    return f",{lines.newline(item.start)}{before}" if is_own_line else ", "


def indented(document: Document, offset: int, lines: list[str], indent: int) -> str:
    """Lines to insert at the end of the line that holds `offset`."""
    return "".join(f"{document.lines.newline(offset)}{' ' * indent}{line}" for line in lines)


def _replace_value(document: Document, old: Node, value: object) -> Options:
    new = node_for(value)
    if old.meaning() == new.meaning():
        return [[]]
    document.require_unshared(old)
    if old.kind != "scalar" or old.tag:
        raise Declined("the value to replace is not a simple one")
    if "{{" in old.value:
        raise Declined("the value to replace comes from a variable")
    text = Style(document).inline(value, old.in_flow)
    start = document.content_start(old)
    old.become(new)
    return [[Change(start, old.end, text if start < old.end else f" {text}")]]


def _add_in_flow(document: Document, mapping: Node, name: str, value: object) -> Options:
    style = Style(document)
    pair = f"{style.inline(name, in_flow=True)}: {style.inline(value, in_flow=True)}"
    if not mapping.children:
        return [[insertion(document.content_start(mapping) + 1, pair)]]
    key, last = mapping.pairs[-1]
    return [[insertion(last.end, flow_separator(document, mapping, key) + pair)]]


def _add_in_block(document: Document, mapping: Node, name: str, value: object) -> Options:
    lines = document.lines
    indent = lines.column(mapping.children[0].start)
    new_lines = Style(document).block({name: value})

    def after(node: Node) -> list[Change]:
        return [insertion(lines.end(node.end), indented(document, node.end, new_lines, indent))]

    keys = [key.value for key, _ in mapping.pairs]
    # A block's keywords go above its tasks, where they are seen.
    last = keys.index("block") if "block" in keys[1:] else len(keys)
    # A line after a block scalar can change how that scalar ends, so a place before it is next.
    return [after(value) for _, value in reversed(mapping.pairs[:last])][:2]
