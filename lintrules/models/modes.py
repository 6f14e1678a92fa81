"""File modes, in numbers and in chmod's letters. None is a mode that the files do not give."""

import re

from lintrules.lazy_regex import regex

READ, WRITE, ENTER = 4, 2, 1
STICKY = 0o1000
_CLAUSE = regex(r"([ugoa]*)((?:[-+=][rwxXst]*)+)")
_BITS = {"r": READ, "w": WRITE, "x": ENTER, "X": ENTER}
_SHIFTS = {"u": 6, "g": 3, "o": 0}


def changed(mode: int | None, change: str | None) -> int | None:
    if change is None:
        return mode
    if re.fullmatch(r"(?:0o)?[0-7]{3,5}", change):
        return int(change, 8)
    for clause in change.split(","):
        parts = _CLAUSE.fullmatch(clause)
        if not parts or mode is None:
            return None
        whom = "ugo" if not parts[1] or "a" in parts[1] else parts[1]
        for operator, letters in re.findall(r"([-+=])(\w*)", parts[2]):
            bits = _for(whom, sum({_BITS.get(letter, 0) for letter in letters}))
            bits |= STICKY if "t" in letters else 0
            if operator == "=":
                mode &= ~_for(whom, READ | WRITE | ENTER)
            mode = mode & ~bits if operator == "-" else mode | bits
    return mode


def _for(whom: str, bits: int) -> int:
    return sum(bits << _SHIFTS[who] for who in set(whom))


def allows(mode: int, who: str, bits: int) -> bool:
    return mode >> _SHIFTS[who] & bits == bits
