"""Guards against a project's regular expressions that could run for ever."""

import math
import re
import warnings

from lintrules import limits

_REPEATED_GROUP = re.compile(r"\)[*+{]")
# In a verbose pattern, spaces and comments would hide a repeated group.
_VERBOSE = re.compile(r"\(\?[a-zA-Z]*x")
_LONGEST = 500


def bounded_regex(pattern: str, subject_length: int) -> re.Pattern[str] | None:
    """None when it is invalid, or could take too long on a subject of that length."""
    if _backtracking_paths(pattern, subject_length) > limits.REGEX_PATHS:
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return re.compile(pattern)
    except (re.error, ValueError, RecursionError, OverflowError):
        return None


def _backtracking_paths(pattern: str, subject_length: int) -> float:
    """An upper bound on the ways in which a search may try the pattern."""
    if len(pattern) > _LONGEST or _REPEATED_GROUP.search(pattern) or _VERBOSE.search(pattern):
        return math.inf
    anchored = pattern.startswith("^") and "|" not in pattern
    repeats = sum(map(pattern.count, "*+{")) + (not anchored)
    choices = sum(map(pattern.count, "?|"))
    # The repeats share the subject out among themselves, in order.
    return math.comb(subject_length + repeats, repeats) << choices
