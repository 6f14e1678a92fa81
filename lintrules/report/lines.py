"""Lines of styled text, and keeping a project's text from acting as anything else."""

import json

from lintrules.lazy_regex import regex

# Pieces of text, each with the name of a rich style. Escaping happens as a line is written.
Line = list[tuple[str, str]]

# Controls, line and paragraph separators, direction overrides, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = regex(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# A GitHub runner obeys `::name` at the start of a line of any log, and `##[name]` anywhere.
_LOG_COMMAND = regex(r"^\s*::(?=\w)|##(?=\[)")


def visible(text: str) -> str:
    """Spell out each character that could move the cursor or start a line, as Python would."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def printable(text: str) -> str:
    """Text that is inert on a terminal and in the log of a CI job."""
    return _LOG_COMMAND.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", visible(text))


def plain(line: Line) -> str:
    return printable("".join(text for text, _ in line))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def abridged(names: list[str], limit: int | None) -> str:
    shown = ", ".join(names[:limit])
    return (
        shown if limit is None or len(names) <= limit else f"{shown} and {len(names) - limit} more"
    )


def json_text(document: object) -> str:
    """JSON in plain ASCII. The escape leaves every value as it is, and disarms `##[`."""
    return json.dumps(document, indent=2).replace("##[", "#\\u0023[") + "\n"
