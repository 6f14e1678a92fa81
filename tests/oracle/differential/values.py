"""Holds a value of the walk against a real one. What is unknown in it claims nothing."""

import re
from typing import NamedTuple

from lintrules.values.guarded import Guarded
from lintrules.values.terms import HOLE, Unknown, has_holes, is_known, show


class Mismatch(NamedTuple):
    # The keys and indexes that lead to it.
    path: tuple
    ours: object
    real: object


def mismatch(ours, real, path=()):
    if isinstance(ours, dict) and isinstance(real, dict) and ours.keys() == real.keys():
        parts = ours.keys()
    elif isinstance(ours, list | tuple) and isinstance(real, list) and len(ours) == len(real):
        parts = range(len(ours))
    else:
        return None if _could_be(ours, real) else Mismatch(path, ours, real)
    return next(filter(None, (mismatch(ours[key], real[key], (*path, key)) for key in parts)), None)


def _could_be(ours, real):
    if isinstance(ours, Guarded):
        return any(not mismatch(arm, real) for _, arm in ours.arms)
    if isinstance(ours, Unknown):
        return True
    if isinstance(ours, dict):
        return isinstance(real, dict) and not is_known(list(ours))
    if isinstance(ours, str) and has_holes(ours):
        parts = HOLE.split(ours)[::2]
        pattern = ".*".join(map(re.escape, parts))
        return not any(parts) or (isinstance(real, str) and re.fullmatch(pattern, real, re.DOTALL))
    # To Python, True equals 1 and 1 equals 1.0.
    return ours == real and all(isinstance(ours, t) == isinstance(real, t) for t in (bool, float))


def spelled(ours):
    if isinstance(ours, Guarded):
        return " or ".join(spelled(arm) for _, arm in ours.arms)
    return repr(show(ours) if isinstance(ours, str) else ours)


def known_or_not(shown):
    """For each value that a task shows, whether the walk knows it in full."""
    return [is_known(each) for each in shown.values()] if isinstance(shown, dict) else []
