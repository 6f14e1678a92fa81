"""Python refuses to print a huge integer, so none may get into a value."""

import re

from lintrules import limits
from lintrules.lazy_regex import regex

_LONG_NUMBER = regex(rf"0[xob][\da-f_]{{{limits.NUMBER_DIGITS}}}", re.IGNORECASE)


def has_long_number(text: str) -> bool:
    """A decimal one needs no search: Python refuses to read it."""
    return len(text) > limits.NUMBER_DIGITS and bool(_LONG_NUMBER.search(text))
