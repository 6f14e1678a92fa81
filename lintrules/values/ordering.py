"""Comparisons of an unknown number or version with constants, and how they bear on each other."""

import operator
from collections.abc import Collection

from lintrules.values.choices import Choice, Taken
from lintrules.values.guards import Guard, all_of, any_of, taken
from lintrules.values.spelling import UNSPELLED, is_about_a_secret, spelled
from lintrules.values.terms import Unknown

Number = tuple[int, ...]
_SIGNS = {"lt": ("<", ">="), "gt": (">", "<="), "eq": ("==", "!=")}


class _Comparison(Choice):
    __slots__ = ("bound", "operation")
    operation: str
    bound: Number


def is_ordered(term: Unknown, operation: str, bound: Number) -> Guard:
    """`operation` is lt, gt or eq."""
    number = ".".join(map(str, bound))

    def words(way: Taken) -> str:
        shown = UNSPELLED if is_about_a_secret(term) else number
        return f"`{spelled(term)}` {_SIGNS[operation][way is not True]} {shown}"

    key = f"{term.key} {operation} {number}"
    choice = _Comparison(
        key, term.owner, words, subject=term.key, per_host=term.per_host, shifting=term.shifting
    )
    choice.operation, choice.bound = operation, bound
    return taken(choice)


def is_of_a_version(choice: Choice) -> bool:
    return isinstance(choice, _Comparison) and len(choice.bound) > 1


def are_comparisons(choices: Collection[Choice]) -> bool:
    """Of one term, and with numbers of one form."""
    forms = {(c.subject, len(c.bound)) if isinstance(c, _Comparison) else None for c in choices}
    return len(forms) == 1 and None not in forms


def at_a_named_number(choices: Collection[Choice]) -> Guard:
    """The runs in which the term is one of the numbers that it is compared with."""
    comparisons = [each for each in choices if isinstance(each, _Comparison)]

    def answer(choice: _Comparison, number: Number) -> Guard:
        return (
            taken(choice)
            if getattr(operator, choice.operation)(number, choice.bound)
            else ~taken(choice)
        )

    numbers = {each.bound for each in comparisons}
    return any_of(all_of(answer(each, number) for each in comparisons) for number in numbers)
