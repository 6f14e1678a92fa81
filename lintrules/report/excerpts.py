"""The lines that a finding is about, underlined and labelled."""

import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from lintrules.findings.finding import Finding
from lintrules.lazy_regex import regex
from lintrules.project.shown_paths import place
from lintrules.report.lines import Line, printable
from lintrules.report.sources import Sources
from lintrules.syntax.position import Position

LEVEL_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}
MARGIN_STYLE = "blue"
WIDEST_EXCERPT = 160
_TRAILING_COMMENT = regex(r"""\s+(#[^"']*|\{#.*#\}\s*)?$""")


class Mark(NamedTuple):
    at: Position
    label: str
    underline: str
    style: str


def excerpt_lines(finding: Finding, sources: Sources) -> Iterator[Line]:
    marks = [Mark(finding.at, finding.label, "^", LEVEL_STYLES[finding.level])]
    marks += [Mark(cause.at, cause.message, "-", MARGIN_STYLE) for cause in finding.related]
    width = max(2, *(len(str(mark.at.line)) for mark in marks))
    by_file: dict[str, list[Mark]] = {}
    for mark in marks:
        by_file.setdefault(mark.at.path, []).append(mark)
    for path, in_file in by_file.items():
        arrow = "-->" if path == finding.at.path else ":::"
        yield [(f"{'':{width}}{arrow} ", MARGIN_STYLE), (place(in_file[0].at), "")]
        in_file.sort(key=lambda mark: mark.at)
        for _, on_line in groupby(in_file, key=lambda mark: mark.at.line):
            together = list(on_line)
            is_secret = finding.hidden or sources.is_secret(together[0].at)
            yield from _marked_line(
                together, None if is_secret else sources.line(together[0].at), width
            )


def _marked_line(marks: list[Mark], source: str | None, width: int) -> Iterator[Line]:
    at = marks[0].at
    numbered = (f"{at.line:{width}} | ", MARGIN_STYLE)
    margin = (f"{'':{width}} | ", MARGIN_STYLE)
    if source is None:
        yield [numbered, ("(not shown: it may hold a secret)", "dim")]
    if not (source and source.strip()):
        yield from ([margin, (mark.label, mark.style)] for mark in marks if mark.label)
        return
    excerpt, dropped = _window(source, at.column)
    yield [numbered, (_shown(excerpt).rstrip(), "")]
    for mark in marks:
        rest = excerpt[mark.at.column - 1 - dropped :].lstrip()
        before = excerpt[: len(excerpt) - len(rest)]
        underline = mark.underline * max(1, _cells(_TRAILING_COMMENT.sub("", rest)))
        yield [
            margin,
            (" " * _cells(before), ""),
            (f"{underline} {mark.label}".strip(), mark.style),
        ]


def _window(source: str, column: int) -> tuple[str, int]:
    """The part of a long line around a column, and how many characters it lost on the left."""
    dropped = 0
    if len(source) > WIDEST_EXCERPT and column > WIDEST_EXCERPT // 2:
        dropped = column - WIDEST_EXCERPT // 4
        source = "..." + source[dropped + 3 :]
    if len(source) > WIDEST_EXCERPT:
        source = source[: WIDEST_EXCERPT - 3] + "..."
    return source, dropped


def _shown(source: str) -> str:
    return printable(source.replace("\t", "    "))


def _cells(source: str) -> int:
    """How wide the text is on a terminal."""
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in _shown(source)
        if not unicodedata.combining(character)
    )
