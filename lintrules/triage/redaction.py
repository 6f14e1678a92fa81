"""Keeping what a log let slip out of the report."""

import re

HIDDEN = "********"

_NAME = (
    r"(?:pass(?:w(?:or)?d|phrase)?|pwd|secret|token|credential|(?:api|access|private)[-_]?key)"
    r"(?:s|[-_]\w{0,30})?"
)
_VALUE = r"""(?:\\?"[^"]*"?|'[^']*'?|[^\s,;&]+)"""
_INTRODUCTIONS = (
    rf"{_NAME} ?= ?",
    # The end of a path, as in `/etc/passwd: Permission denied`, is not a name.
    rf"""(?<![\w/.-])[\w-]{{0,40}}{_NAME}\\?["']? ?: ?""",
    rf"--[\w-]{{0,30}}{_NAME} ",
)
_SECRETS = re.compile(
    rf"({'|'.join(_INTRODUCTIONS)}){_VALUE}"
    r"|(://[^/\s:@]{0,100}:)[^/\s]+(?=@)"
    r"|(\bBearer |Authorization\W{1,4}Basic )[\w.~+/=-]{8,}"
    r"|(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----).*",
    re.IGNORECASE,
)


def redacted(message: str) -> str:
    """Hide values that are named like secrets, and the credentials in URLs and HTTP headers."""
    return _SECRETS.sub(lambda found: found[found.lastindex or 0] + HIDDEN, message)
