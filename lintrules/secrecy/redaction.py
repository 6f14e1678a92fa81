"""Hides the secrets that a text gives away by its own words, as in `password=...`."""

import re

MASK = "********"
VALUE = r"""(?:\\?"[^"]*"?|'[^']*'?|[^\s,;&<]+)"""

_NAME = (
    r"(?:pass(?:w(?:or)?d|phrase)?|pwd|secret|token|credential|(?:api|access|private)[-_]?key)"
    r"(?:s|[-_]\w{0,30})?"
)
# In each, the one group that matches is the secret.
_FORMS = (
    r"://[^/\s:@]{0,100}:((?!\{\{)[^/\s]{1,300})@"
    r"|(?:\bBearer |Authorization\W{1,4}Basic )([\w.~+/=-]{8,})"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(.+)"
    rf"|(?:\b(?:mysql\w*|mariadb\w*) [^|;&]{{0,200}}?(?<= )-p|\bsshpass -p ?|\bIDENTIFIED BY )"
    rf"""(?!["']?\{{\{{)({VALUE})"""
)
_ASSIGNMENTS = rf"(?:{_NAME} ?= ?|--[\w-]{{0,30}}{_NAME} )(?!\{{\{{)({VALUE})"
# The end of a path, as in `/etc/passwd: Permission denied`, is not a name.
_ENTRIES = rf"""(?<![\w/.-])[\w-]{{0,40}}{_NAME}\\?["']? ?: ?({VALUE})"""

_BY_FORM = re.compile(_FORMS, re.IGNORECASE)
_IN_PROSE = re.compile(f"{_FORMS}|{_ASSIGNMENTS}", re.IGNORECASE)
_IN_DATA = re.compile(f"{_FORMS}|{_ASSIGNMENTS}|{_ENTRIES}", re.IGNORECASE)


def values_by_form(text: str) -> list[str]:
    """The credentials in URLs, HTTP headers and common commands."""
    return [found[found.lastindex or 0] for found in _BY_FORM.finditer(text)]


def redacted(text: str, *, is_data: bool = False) -> str:
    """`is_data` also hides what follows `password:`, which in a sentence is seldom one."""

    def masked(found: re.Match[str]) -> str:
        start, end = found.span(found.lastindex or 0)
        return text[found.start() : start] + MASK + text[end : found.end()]

    return (_IN_DATA if is_data else _IN_PROSE).sub(masked, text)
