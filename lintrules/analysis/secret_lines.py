"""The lines of a file that no report may quote."""

import re

from lintrules.values.secrets import BOOLEAN_WORDS, is_secret_name

_ASSIGNMENT = re.compile(r"([\w-]{1,80})[\"']?\s*[:=]\s*[\"']?([^\s\"']*)")


def lines_with_secrets(text: str) -> set[int]:
    """Lines that give a value to a name like a secret's, with those that continue the value."""
    found = set()
    hidden_below: int | None = None
    for number, line in enumerate(text.split("\n"), 1):
        indent = len(line) - len(line.lstrip(" -"))
        if hidden_below is not None and (indent > hidden_below or not line.strip()):
            found.add(number)
            continue
        hidden_below = None
        for start in (word.start() for word in re.finditer(r"(?<![\w-])\w", line[:5000])):
            pair = _ASSIGNMENT.match(line, start)
            if not pair or not (is_secret_name(pair[1]) or pair[2].startswith("!vault")):
                continue
            if not pair[2].startswith("{{") and pair[2].lower() not in BOOLEAN_WORDS:
                found.add(number)
                hidden_below = indent
    return found
