"""Changing the text of a scalar, and its quoting only if it must."""

import json
import re
from collections.abc import Iterator, Sequence

from lintrules.fixes.changes import Change, Declined, changed, insertion
from lintrules.fixes.document import Document, Node
from lintrules.fixes.style import Style

# The ways to write one edit, best first. The first that has the intended meaning is taken.
Options = list[list[Change]]

_ESCAPES = {"'": re.compile("''"), '"': re.compile(r'\\["\\/]')}


def edit_scalar(document: Document, scalar: Node, changes: Sequence[Change]) -> Options:
    """`changes` are to the scalar's value."""
    if scalar.tag:
        raise Declined(f"the value is tagged {scalar.tag}")
    value = changed(scalar.value, changes)
    style = Style(document)
    start = document.content_start(scalar)
    options = list(_in_place(document, scalar, changes, style.quote))
    if scalar.style not in ("|", ">"):
        options.append([Change(start, scalar.end, style.double_quoted(value))])
    scalar.value, scalar.is_string = value, True
    return options


def _in_place(
    document: Document, scalar: Node, changes: Sequence[Change], quote: str
) -> Iterator[list[Change]]:
    offsets = _source_offsets(document, scalar)
    if not offsets:
        return

    def in_source(change: Change) -> Change:
        # An insertion clings to the character before it, which may end a line.
        end = offsets[change.end - 1][1] if change.end else offsets[0][0]
        start = offsets[change.start][0] if change.start < change.end else end
        return Change(start, end, _escaped(change.text, scalar.style))

    inner = [in_source(change) for change in changes]
    yield inner
    if not scalar.style:
        for mark in dict.fromkeys((quote, '"', "'")):
            yield [insertion(offsets[0][0], mark), *inner, insertion(scalar.end, mark)]


def _source_offsets(document: Document, scalar: Node) -> list[tuple[int, int]] | None:
    """For each character of the value, its span in the file. Folding changes only white space."""
    text, at = document.text, document.content_start(scalar)
    if scalar.style:
        at = document.lines.end(at) if scalar.style in "|>" else at + 1
    escape = _ESCAPES.get(scalar.style)
    spans = []
    for character in scalar.value:
        if character.isspace():
            is_escaped = scalar.style == '"' and text.startswith(("\\n", "\\t", "\\r"), at)
            width = 2 if is_escaped else int(text[at : at + 1].isspace())
        else:
            while text[at : at + 1].isspace():
                at += 1
            width = 2 if escape and escape.match(text, at) else 1
            if text[at + width - 1 : at + width] != character:
                return None
        spans.append((at, at + width))
        at += width
    return spans


def _escaped(text: str, style: str) -> str:
    if style == '"':
        return json.dumps(text, ensure_ascii=False)[1:-1]
    return text.replace("'", "''") if style == "'" else text
