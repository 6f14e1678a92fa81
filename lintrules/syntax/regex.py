"""Guards against a project's regular expressions that could run for ever."""

import math
import re
import warnings

_REPEATED_GROUP = re.compile(r"\)[*+{]")
_LONGEST = 500


def backtracking_paths(pattern: str, subject_length: int) -> float:
    """An upper bound on the ways in which a search may try the pattern."""
    if len(pattern) > _LONGEST or _REPEATED_GROUP.search(pattern):
        return math.inf
    anchored = pattern.startswith("^") and "|" not in pattern
    repeats = sum(map(pattern.count, "*+{")) + (not anchored)
    choices = sum(map(pattern.count, "?|"))
    # The repeats share the subject out among themselves, in order.
    return math.comb(subject_length + repeats, repeats) << choices


def compile_regex(pattern: str) -> re.Pattern[str] | None:
    """None when it is invalid, or verbose: spaces and comments would hide a repeated group."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return None if re.search(r"\(\?[a-zA-Z]*x", pattern) else re.compile(pattern)
    except (re.error, ValueError, RecursionError, OverflowError):
        return None
