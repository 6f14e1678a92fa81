"""Hides the secrets that a text gives away by its own words, as in `password=...`."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

MASK = "********"

_VALUE = r"""(?:\\?"[^"]*"?|'[^']*'?|[^\s,;&<]+)"""
_NAME = (
    r"(?:pass(?:w(?:or)?d|phrase)?|pwd|secret|token|credential|(?:api|access|private)[-_]?key)"
    r"(?:s|[-_]\w{0,30})?"
)
_NO_REFERENCE = r"""(?!["']?(?:\{\{|[\ufdd0-\ufdd4]))"""
# In each, the one group that matches is the secret.
_IN_ADDRESS = (
    rf"://[^/\s:@]{{0,100}}:(?!\d+/){_NO_REFERENCE}(\S{{1,300}})@"
    r"|\bhttps?://([\w.~%-]{8,300})@"
    rf"|(?<![\w/.:-])\w{{1,40}}:{_NO_REFERENCE}([^\s@/]{{1,100}})@(?!sha\d)"
)
_IN_COMMAND = (
    r"\b(?:mysql\w*|mariadb\w*) [^|;&]{0,200}?(?<= )-p|\b(?:sshpass|login)\b[^|;&]{0,200}? -p ?"
    r"|\bcurl\b[^|;&]{0,200}? (?:-u|--user) ?[^\s:]{1,80}:|\bIDENTIFIED BY |[?&](?:key|sig\w*)="
)
_FORMS = (
    rf"{_IN_ADDRESS}|(?:{_IN_COMMAND}){_NO_REFERENCE}({_VALUE})"
    r"|(?:\bBearer |Authorization\W{1,4}Basic )([\w.~+/=-]{8,})"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(.+)"
)
# Each of those has one of these.
FORM_HINTS = ("@", "bearer", " -p", "curl", "identified", r"\?sig", "&sig")
_ASSIGNMENTS = rf"(?:{_NAME} ?==? ?|--[\w-]{{0,30}}{_NAME} ){_NO_REFERENCE}({_VALUE})"
# The end of a path, as in `/etc/passwd: Permission denied`, is not a name.
_ENTRIES = rf"""(?<![\w/.-])[\w-]{{0,40}}{_NAME}\\?["']? ?: ?([\[{{].*|{_VALUE})"""

_IN_PROSE = f"{_FORMS}|{_ASSIGNMENTS}"
# Each of those has one of these, which are many times faster to seek.
_IN_ANY_PROSE = r"[@=]|[ -]-|bearer |basic |identified "
_IN_DATA = f"{_IN_PROSE}|{_ENTRIES}"


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """These are slow to compile, and most checks need one at most."""
    return re.compile(pattern, re.IGNORECASE)


def values_by_form(text: str) -> list[str]:
    """The credentials in URLs, HTTP headers and common commands."""
    if not _compiled(_IN_ANY_PROSE).search(text):
        return []
    return [found[found.lastindex or 0] for found in _compiled(_FORMS).finditer(text)]


def redacted(text: str, *, is_data: bool = False) -> str:
    """`is_data` also hides what follows `password:`, which in a sentence is seldom one."""
    if not (is_data or _compiled(_IN_ANY_PROSE).search(text)):
        return text
    return _replaced(_IN_DATA if is_data else _IN_PROSE, text, lambda secret: MASK)


def without_credentials(text: str, stand_in: Callable[[str], str]) -> str:
    """For the password or token in an address."""
    return _replaced(_IN_ADDRESS, text, stand_in)


def _replaced(pattern: str, text: str, stand_in: Callable[[str], str]) -> str:
    def replacement(found: re.Match[str]) -> str:
        start, end = found.span(found.lastindex or 0)
        return text[found.start() : start] + stand_in(text[start:end]) + text[end : found.end()]

    return _compiled(pattern).sub(replacement, text)
