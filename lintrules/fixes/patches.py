"""The drafts as a unified diff, which quotes no secret line."""

import os
import re
from collections.abc import Iterator, Set
from difflib import SequenceMatcher
from typing import NamedTuple

from lintrules.fixes.changes import Declined, Lines
from lintrules.fixes.drafts import Draft, Drafts
from lintrules.project.shown_paths import from_here
from lintrules.secrecy.screen import Screen

CONTEXT = 3
_WOULD_SHOW = "its patch would show a line that may hold a secret; --fix can apply it"
# For git, only a line feed ends a line.
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NEEDS_QUOTING = re.compile(rb'[^ -~]|["\\]')


class Difference(NamedTuple):
    """The old lines from `start` up to `end`, counted from 0, become `lines`."""

    start: int
    end: int
    lines: list[str]


def split_lines(text: str) -> list[str]:
    return _LINE.findall(text)


def differences(old: list[str], new: list[str]) -> list[Difference]:
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [Difference(a, b, new[c:d]) for kind, a, b, c, d in opcodes if kind != "equal"]


def secret_indexes(drafts: Drafts, draft: Draft, screen: Screen) -> set[int]:
    """The secret lines of the original, counted as `split_lines` counts them. Raises Declined."""
    text = draft.original.text
    # A new task takes keywords from its neighbour, and a secret may be among them.
    added = set(split_lines(draft.text)) - set(split_lines(text))
    if any(map(screen.holds_a_secret, added)):
        raise Declined(_WOULD_SHOW)
    lines = Lines(text, draft.is_yaml)
    numbers = {n for name in drafts.files.names(draft.original) for n in screen.secret_lines(name)}
    return {text.count("\n", 0, lines.offset(number)) for number in numbers}


def unified_diff(drafts: Drafts, screen: Screen) -> str:
    """Raises Declined if git could not apply it without being shown a secret line."""
    return "".join(
        line
        for draft in drafts.altered
        for line in _file_diff(draft, secret_indexes(drafts, draft, screen))
    )


def _file_diff(draft: Draft, secret: Set[int]) -> Iterator[str]:
    original = draft.original
    old = split_lines(original.bom + original.text)
    hunks: list[list[Difference]] = []
    for difference in differences(old, split_lines(original.bom + draft.text)):
        # git needs a line after the change, or it takes the change to be at the end of the file.
        if secret & set(range(difference.start, min(difference.end + 1, len(old)))):
            raise Declined(_WOULD_SHOW)
        gap = range(hunks[-1][-1].end, difference.start) if hunks else None
        if gap is not None and len(gap) <= 2 * CONTEXT and not secret & set(gap):
            hunks[-1].append(difference)
        else:
            hunks.append([difference])
    name = from_here(original.path)
    yield from (f"--- {_quoted('a/' + name)}\n", f"+++ {_quoted('b/' + name)}\n")
    shift = 0
    for hunk in hunks:
        yield from _hunk(old, hunk, secret, shift)
        shift += sum(len(lines) - (end - start) for start, end, lines in hunk)


def _hunk(old: list[str], hunk: list[Difference], secret: Set[int], shift: int) -> Iterator[str]:
    first = max([0, hunk[0].start - CONTEXT, *(n + 1 for n in secret if n < hunk[0].start)])
    last = min([len(old), hunk[-1].end + CONTEXT, *(n for n in secret if n >= hunk[-1].end)])
    body, at = [], first
    for start, end, lines in (*hunk, Difference(last, last, [])):
        body += [f" {line}" for line in old[at:start]]
        body += [f"-{line}" for line in old[start:end]] + [f"+{line}" for line in lines]
        at = end
    new_length = sum(not line.startswith("-") for line in body)
    yield f"@@ -{first + (last > first)},{last - first} +{first + shift + 1},{new_length} @@\n"
    for line in body:
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _quoted(name: str) -> str:
    """As git writes a file's name."""
    raw = os.fsencode(name)
    if not _NEEDS_QUOTING.search(raw):
        return f"{name}\t" if " " in name else name
    return '"' + _NEEDS_QUOTING.sub(lambda found: b"\\%03o" % found[0][0], raw).decode() + '"'
