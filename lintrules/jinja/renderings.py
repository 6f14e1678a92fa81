"""Whether a template renders to the format that its file is named for, on each of its branches."""

import os
import re
from collections.abc import Callable
from functools import lru_cache

from lintrules import limits
from lintrules.jinja.binding import Bound
from lintrules.jinja.evaluator import Evaluator
from lintrules.jinja.statements import MAYBE
from lintrules.lazy_regex import regex
from lintrules.syntax.data_formats import FORMATS, first_break
from lintrules.syntax.position import Position
from lintrules.values.choices import Owner
from lintrules.values.faults import ALL_FAULTS, Fault, Kind
from lintrules.values.guards import ALWAYS, Guard, stated
from lintrules.values.terms import HOLE, has_holes
from lintrules.variables.definitions import Source

_SWITCH = regex(r"\{%[-+]?\s*(?:el)?if\s+(?:not\s+)?(\w+)(?:\s*\|\s*bool)?\s*[-+]?%\}")
_JINJA = regex(r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}")
_HOLE_MARK = "\0"
# An unknown that is a whole value or lies in one, and so leaves the lines around it as they are.
_IN_A_VALUE = regex(r"[^\0]*(?:[:=] ?|\")[^\0]*\0.*")
_IS_EMPTY = regex(r"[:=]\s*,?\s*$")
_AS_A_PLAIN_VALUE = stated("each unknown part is a plain value", Owner.ANALYSER)
_MOST_SWITCHES = 8
_LINES_COMPARED = 6


def language_of(dest: str, template: str) -> str | None:
    name = dest if not has_holes(dest[-1:]) and not dest.endswith("/") else template
    return FORMATS.get(os.path.splitext(name.removesuffix(".j2"))[1])


def check(
    evaluator: Evaluator, path: str, text: str, language: str, render: Callable[[], str]
) -> None:
    """`text` is what it renders to with the values that the host has."""
    source = evaluator.project.disk.peek(path)
    if len(source) > limits.RENDERED_CHARACTERS or _judge(evaluator, path, text, language, ALWAYS):
        return
    for name in _switches_in(source):
        definition = evaluator.definition(name)
        if definition and type(definition.value) is bool and definition.source is not Source.LOOP:
            value = not definition.value
            with Bound(evaluator) as bound:
                bound.bind(evaluator.definitions.fixed(name, value, definition.source))
                other = evaluator.computed(render)
            evaluator.reads |= other.reads
            # Whoever turns it on also gives what that branch needs.
            if not any(fault.kind in ALL_FAULTS for fault in other.faults):
                turned = stated(f"{name} is {str(value).lower()}", Owner.OPERATOR)
                _judge(evaluator, path, other.value, language, turned)


@lru_cache(maxsize=1 << 10)
def _switches_in(source: str) -> list[str]:
    return list(dict.fromkeys(_SWITCH.findall(source)))[:_MOST_SWITCHES]


def _judge(evaluator: Evaluator, path: str, text: str, language: str, bad: Guard) -> bool:
    """Gives whether it breaks."""
    found = first_break(HOLE.sub("0", text), language)
    if found is None:
        return False
    lines = HOLE.sub(_HOLE_MARK, text).split("\n")[: found.line]
    last = [line for line in lines if line.strip()][-2:]
    holed = [line for line in lines if _HOLE_MARK in line]
    if MAYBE in "".join(text.split("\n")[: found.line]) or any(map(_is_bare, last)):
        return False
    if not all(map(_IN_A_VALUE.fullmatch, holed)):
        return False
    at = Position(path, _line_for(lines, evaluator.project.disk.peek(path)))
    is_empty = language != "YAML" and any(map(_IS_EMPTY.search, last))
    detail = f"this does not render to {language}: {found.reason[:1].lower()}{found.reason[1:]}"
    bad &= _AS_A_PLAIN_VALUE if holed else ALWAYS
    evaluator.record(
        Fault(Kind.BROKEN_RENDER, language, at, detail, bad=bad, is_of_nothing=is_empty)
    )
    return True


def _is_bare(line: str) -> bool:
    """Whether it has an unknown outside quotes, which may be just what fits there."""
    return _HOLE_MARK in re.sub(r'"[^"]*"', "", line)


def _line_for(rendered: list[str], source: str) -> int:
    """The line of the template that spells most of the last one, and of those before it."""
    tail = [line for line in rendered if line.strip()][::-1][:_LINES_COMPARED]
    written = [
        (number, [part.strip() for part in _JINJA.split(line[: limits.LINE_CHARACTERS])])
        for number, line in enumerate(source.split("\n"), 1)
    ]
    written = [(number, parts) for number, parts in written if any(parts)]

    def likeness(index: int) -> list[int]:
        pairs = zip(tail, written[index::-1][:_LINES_COMPARED], strict=False)
        return [
            sum(map(len, parts)) * all(each in line for each in parts) for line, (_, parts) in pairs
        ]

    best = max(range(len(written)), key=likeness, default=None)
    return written[best][0] if best is not None and any(likeness(best)[:1]) else 1
