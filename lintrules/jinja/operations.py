"""Jinja's operators on values that may be unknown."""

import operator
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from lintrules import limits
from lintrules.values.terms import (
    OMIT,
    OWN_NAME,
    OneOf,
    Truth,
    Unknown,
    derive,
    is_known,
    is_unknown,
    negate,
    to_text,
)
from lintrules.variables.objects import GroupMember, membership

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}
TOO_LARGE = Unknown("large")
_ORDER = {"gt": operator.gt, "gteq": operator.ge, "lt": operator.lt, "lteq": operator.le}


def bounded(value: Any) -> Any:
    """The value, or an unknown if it is too large to go on with."""
    if isinstance(value, str) and len(value) > limits.VALUE_CHARACTERS:
        return TOO_LARGE
    if isinstance(value, list) and len(value) > limits.VALUE_ITEMS:
        return TOO_LARGE
    return TOO_LARGE if isinstance(value, int) and value.bit_length() > 256 else value


def listed(items: Iterable[Any]) -> Any:
    """The items that an expression makes up, which may be without end."""
    return bounded(list(islice(items, limits.VALUE_ITEMS + 1)))


def join(parts: list[Any], separator: str = "") -> Any:
    texts = [to_text(part) for part in parts]
    if sum(map(len, texts)) + len(separator) * len(texts) > limits.VALUE_CHARACTERS:
        return TOO_LARGE
    return separator.join(texts)


def concatenate(parts: list[Any], separator: str = "") -> Any:
    """As `~` and the `join` filter do, which spell a null where a template leaves it out."""
    return join(["None" if part is None else part for part in parts], separator)


def arithmetic(symbol: str, left: Any, right: Any) -> Any:
    if symbol == "+":
        if isinstance(left, list) and isinstance(right, list):
            return bounded([*left, *right])
        texts = [side for side in (left, right) if isinstance(side, str)]
        if texts and all(isinstance(side, str | Unknown) for side in (left, right)):
            return join([left, right])
    for items, times in ((left, right), (right, left)) if symbol == "*" else ():
        if type(items) is list and type(times) is int:
            return (
                items * times
                if max(len(items), 1) * abs(times) <= limits.VALUE_ITEMS
                else TOO_LARGE
            )
    numbers = isinstance(left, int | float) and isinstance(right, int | float)
    if numbers and (symbol != "**" or abs(right) <= 64):
        try:
            result = _ARITHMETIC[symbol](left, right)
            if not isinstance(result, complex):
                return bounded(result)
        except ArithmeticError:
            pass
    return derive(symbol, left, right)


def equal(left: Any, right: Any) -> Truth:
    if is_known(left) and is_known(right):
        return bool(left == right)
    if is_unknown(left) and is_unknown(right) and to_text(left) == to_text(right):
        return True
    if OMIT in (left, right) and (is_known(left) or is_known(right)):
        return False
    result = derive("==", *sorted((left, right), key=lambda side: not is_unknown(side)))
    for one, other in ((left, right), (right, left)):
        if one == OWN_NAME and isinstance(other, GroupMember):
            result = derive("==", one, other)
            result.if_true = membership(other.group).claims(True) | {(result.key, True)}
    return result


def compare(name: str, left: Any, right: Any) -> Truth:
    if name in ("eq", "ne"):
        return equal(left, right) if name == "eq" else negate(equal(left, right))
    if is_known(left) and is_known(right):
        try:
            return bool(_ORDER[name](left, right))
        except TypeError:
            pass
    return derive(name, left, right)


def merge(weaker: dict[Any, Any], stronger: dict[Any, Any], depth: int = 8) -> dict[Any, Any]:
    result = dict(weaker)
    for key, value in stronger.items():
        old = result.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            value = merge(old, value, depth - 1) if depth and old is not value else value
        elif isinstance(old, Unknown) and isinstance(value, dict):
            value = derive("merge", old, value)
        result[key] = value
    return result


def either(one: Any, other: Any, choice: Any) -> Any:
    """The value of a choice that is not decided."""
    plain = not isinstance(one, list | dict) or is_known(one)
    if plain and type(one) is type(other) and one == other:
        return one
    result = derive("if", choice, one, other)
    words = all(isinstance(each, str) and not is_unknown(each) for each in (one, other))
    return OneOf(result, (one, other)) if words else result
