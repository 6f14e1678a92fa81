"""Guards against a project's regular expressions that could run for ever."""

import re
import warnings

_REPEATED_GROUP = re.compile(r"\)[*+{]")
_WORK_LIMIT = 10**8


def bounded_regex(pattern: str, subject_length: int, flags: int = 0) -> re.Pattern[str] | None:
    """None when the pattern is invalid, or could backtrack too long on such a subject."""
    repeats = sum(map(pattern.count, "*+{")) + (not pattern.startswith("^"))
    choices = sum(map(pattern.count, "?|"))
    if len(pattern) > 500 or _REPEATED_GROUP.search(pattern):
        return None
    if max(subject_length, 2) ** repeats * 2**choices > _WORK_LIMIT:
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return re.compile(pattern, flags)
    except (re.error, RecursionError, OverflowError):
        return None
