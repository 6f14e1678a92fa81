"""Jinja's operators on values that may be unknown."""

import operator
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from lintrules import limits
from lintrules.knowledge.shapes import ANYTHING, LIST
from lintrules.project.config import TRUE_WORDS
from lintrules.values.conditions import (
    Truth,
    equals,
    guard_of,
    is_true,
    membership,
    negate,
    truth_of,
    where,
)
from lintrules.values.guarded import arms_of, has_arms, spliced
from lintrules.values.guards import NEVER, Guard, any_of
from lintrules.values.ordering import is_ordered
from lintrules.values.platforms import Unlisted
from lintrules.values.terms import (
    HOLE,
    OMIT,
    OWN_NAME,
    Unknown,
    Value,
    derive,
    has_holes,
    is_known,
    is_shifting,
    is_unknown,
    placeholder,
    to_text,
)
from lintrules.variables.objects import GroupMember

_ARITHMETIC: dict[str, Callable[[float, float], float | complex]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}
_TRUE_FOR_THE_FILTER = TRUE_WORDS - {"y", "t"}
TOO_LARGE = placeholder("large")
_ORDER: dict[str, Callable[..., bool]] = {
    "gt": operator.gt,
    "gteq": operator.ge,
    "lt": operator.lt,
    "lteq": operator.le,
}


class Range(list[Value]):
    """What `range()` gives, until a filter makes a list of it."""


class EmptySelection(list[Value]):
    """What is left of a list that had entries."""


def bounded(value: Value) -> Value:
    """The value, or an unknown if it is too large to go on with."""
    if isinstance(value, str) and len(value) > limits.VALUE_CHARACTERS:
        return TOO_LARGE
    if isinstance(value, list) and len(value) > limits.VALUE_ITEMS:
        return TOO_LARGE
    return TOO_LARGE if isinstance(value, int) and value.bit_length() > 256 else value


def listed(items: Iterable[Value]) -> Value:
    """The items that an expression makes up, which may be without end."""
    return bounded(list(islice(items, limits.VALUE_ITEMS + 1)))


def join(parts: Sequence[Value], separator: str = "") -> Value:
    texts = [part if isinstance(part, str) else to_text(part) for part in parts]
    if sum(map(len, texts)) + len(separator) * len(texts) > limits.VALUE_CHARACTERS:
        return TOO_LARGE
    return spliced(separator.join(texts), parts)


def concatenate(parts: Sequence[Value], separator: str = "") -> Value:
    """As `~` and the `join` filter do, which spell a null where a template leaves it out."""
    return join(["None" if part is None else part for part in parts], separator)


def arithmetic(symbol: str, left: Value, right: Value) -> Value:
    if symbol == "+":
        if isinstance(left, list) and isinstance(right, list):
            return bounded([*left, *right])
        texts = [side for side in (left, right) if isinstance(side, str)]
        if texts and all(isinstance(side, (str, Unknown)) for side in (left, right)):
            return join([left, right])
    for items, times in ((left, right), (right, left)) if symbol == "*" else ():
        if type(items) is list and type(times) is int:
            return (
                items * times
                if max(len(items), 1) * abs(times) <= limits.VALUE_ITEMS
                else TOO_LARGE
            )
    if (
        isinstance(left, (int, float))
        and isinstance(right, (int, float))
        and (symbol != "**" or abs(right) <= 64)
    ):
        try:
            result = _ARITHMETIC[symbol](left, right)
            if not isinstance(result, complex):
                return bounded(result)
        except ArithmeticError:
            pass
    are_lists = symbol == "+" and any(isinstance(side, list) for side in (left, right))
    return derive(symbol, left, right, shape=LIST if are_lists else ANYTHING)


def equal(left: Value, right: Value) -> Truth:
    """Of values that have no arms."""
    if is_known(left) and is_known(right):
        return bool(left == right)
    if is_unknown(left) and is_unknown(right):
        if (text := to_text(left)) == to_text(right) and not is_shifting(text):
            return True
    for one, other in ((left, right), (right, left)):
        if (
            isinstance(one, str)
            and isinstance(other, str)
            and not (has_holes(other) or _may_spell(one, other))
        ):
            return False
        if isinstance(one, Unknown) and (found := _equality(one, other)) is not None:
            return where(found)
    sides = sorted((left, right), key=lambda side: (not is_unknown(side), to_text(side)))
    return truth_of(derive("==", *sides))


def _may_spell(partly_known: str, text: str) -> bool:
    parts = HOLE.split(partly_known)
    return text.startswith(parts[0]) and text.endswith(parts[-1])


def _equality(term: Unknown, other: Value) -> Guard | None:
    if term == OWN_NAME and isinstance(other, GroupMember):
        return membership(other.group) & is_true(derive("==", term, other))
    if not is_known(other):
        return None
    if term == OMIT or (isinstance(term, Unlisted) and str(other).lower() in term.others):
        return NEVER
    # What is compared with a boolean is taken to be one.
    if isinstance(other, bool):
        holds = guard_of(truth_of(term))
        return holds if other else ~holds
    return equals(term, other) if other is None or isinstance(other, (str, int, float)) else None


def compare(name: str, left: Value, right: Value) -> Truth:
    if name in ("eq", "ne"):
        return equal(left, right) if name == "eq" else negate(equal(left, right))
    if is_known(left) and is_known(right):
        try:
            return bool(_ORDER[name](left, right))
        except TypeError:
            pass
    # Each is the opposite of one other, and so asks the same choice.
    if name in ("gteq", "lteq"):
        return negate(compare("lt" if name == "gteq" else "gt", left, right))
    if name == "gt" and right == 0 and isinstance(left, Unknown) and _is_a_length(left):
        return negate(equal(left, 0))
    if isinstance(left, Unknown) and type(right) is int:
        return where(is_ordered(left, name, (right,)))
    return truth_of(derive(name, left, right))


def _is_a_length(term: Unknown) -> bool:
    return term.origin is not None and term.origin[0] in ("length", "count")


def merge(
    weaker: dict[Value, Value], stronger: dict[Value, Value], depth: int = 8
) -> dict[Value, Value]:
    result = dict(weaker)
    for key, value in stronger.items():
        old = result.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            value = merge(old, value, depth - 1) if depth and old is not value else value
        elif isinstance(old, Unknown) and isinstance(value, dict):
            value = derive("merge", old, value)
        result[key] = value
    return result


def to_bool(value: Value) -> Truth:
    """As the `bool` filter does."""
    if value is None or type(value) is bool:
        return value is True
    if has_arms(value):
        return where(any_of(guard & guard_of(to_bool(arm)) for guard, arm in arms_of(value)))
    if isinstance(value, str) and not is_unknown(value):
        return value.lower() in _TRUE_FOR_THE_FILTER
    if isinstance(value, str):
        return truth_of(derive("bool", value))
    return truth_of(value) if isinstance(value, Unknown) else value == 1


def to_flag(value: Value) -> Truth:
    """As Ansible does for a keyword, a setting or a module's argument."""
    return True if isinstance(value, str) and value.lower() in TRUE_WORDS else to_bool(value)


def as_mapping(arguments: dict[str, Value]) -> dict[Value, Value]:
    """Named arguments, as a value."""
    return dict(arguments.items())
