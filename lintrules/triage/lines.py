"""The lines of a log, each of bounded length and without what terminals and CI systems add."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TextIO

# Of a longer line, this much is kept from each end.
PIECE = 256 * 1024
# The JSON callback prints a whole run as one document, which may be one line.
LONGEST_JSON = 100_000_000
JSON_KEY = r'"(?:custom_stats|plays|_event)" ?:'
JSON_START = re.compile(rf'[^{{>"]{{0,200}}(?=\{{ ?{JSON_KEY})')

# Colours, also as they look once a pager or a web form has spelt out or dropped the escape.
_COLOUR = re.compile(
    r"\x1b\[[0-?]{0,40}[@-~]|\x1b[\]_][^\x07\x1b]{0,200}(?:\x07|\x1b\\)"
    r"|(?:\^\[|\\e|\\033|\\x1b|\\u001b|#033|ESC|[\u241b\ufffd])?\[[01](?:;\d{1,3}){0,4}m(?!\w*\])"
)
_MAY_HAVE_COLOUR = re.compile(r"\[[01][;m]")
_DIGITS = re.compile(r" *\d+")


def clean_lines(log: TextIO) -> Iterator[str]:
    while line := log.readline(PIECE):
        if len(line) == PIECE and not line.endswith("\n"):
            line += log.readline(LONGEST_JSON) if JSON_START.match(line) else _end_of_line(log)
        if "\x1b" in line or _MAY_HAVE_COLOUR.search(line):
            line = _COLOUR.sub("", line)
        yield line.replace("\xa0", " ").rstrip()


def _end_of_line(log: TextIO) -> str:
    previous = last = ""
    while not last.endswith("\n") and (piece := log.readline(PIECE)):
        previous, last = last, piece
    return (previous + last)[-PIECE:]


def without_prefix(line: str, prefix: str) -> str:
    """Drop what stands before Ansible's output, if it is like `prefix` but for its numbers."""
    if not prefix:
        return line
    found = _like(_DIGITS.sub("0", prefix[:200])).match(line)
    return line[found.end() :] if found else line


@lru_cache(maxsize=64)
def _like(prefix: str) -> re.Pattern[str]:
    text = prefix.rstrip()
    shape = r" {0,9}\d{1,20}".join(map(re.escape, text.split("0")))
    return re.compile(f"{shape}(?:{prefix[len(text) :]}|$)")
