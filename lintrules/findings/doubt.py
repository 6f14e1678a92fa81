"""Allows for relations between conditions that guards do not know.

Two choices are independent in a guard, though in real runs one may follow from the other: a task
that reads a result `when: has_feature` may well be safe, if the result's task ran `when: probe.rc == 0`.
So a value that is wrong only in some runs counts only where the reader fails however such
conditions go. Between the platform's own choices nothing is hidden.
"""

from collections import Counter

from lintrules.values.choices import Choice, Owner
from lintrules.values.conditions import asks_if_defined, is_supplied
from lintrules.values.faults import Fault, Kind
from lintrules.values.guards import Guard
from lintrules.values.platforms import is_platform
from lintrules.values.terms import root_of


def beyond_doubt(reached: Guard, fault: Fault, given: tuple[Guard, ...]) -> tuple[Guard, Guard]:
    """The runs in which the reader is reached, and those in which the value is bad."""
    own = frozenset(each for each in fault.bad.choices if not is_about_supply(each, fault.subject))
    related = _related(own, given) if own else own
    bad = fault.bad.for_all(
        lambda choice: choice in related or is_a_guess(choice) or _is_seldom_meant(choice, fault)
    )
    shared, is_exact = fault.bad.choices | fault.shared.choices, all(map(is_platform, own))

    def may_protect(choice: Choice) -> bool:
        if choice in shared:
            return False
        return not is_exact if is_platform(choice) else bool(own) or not choice.usually

    return reached.for_all(may_protect), bad


def is_about_supply(choice: Choice, name: str) -> bool:
    return choice in is_supplied(name).choices


def is_a_guess(choice: Choice) -> bool:
    return choice.owner is Owner.ANALYSER and not choice.usually


def _is_seldom_meant(choice: Choice, fault: Fault) -> bool:
    """That a group is empty, that no item of a loop fits, or a test of the very name that is missing."""
    subject = root_of(choice.subject)
    if subject.startswith("groups."):
        return True
    is_own = subject == fault.subject and not asks_if_defined(choice)
    return fault.kind is not Kind.SKIPPED and (is_own or choice.shifting)


def _related(choices: frozenset[Choice], given: tuple[Guard, ...]) -> frozenset[Choice]:
    """Those that ask about the same value as another does, as `v < 8` and `v is version('8', '>=')`."""
    asked = choices.union(*(each.choices for each in given))
    roots = Counter(map(_asked_about, asked))
    return frozenset(c for c in choices if (root := _asked_about(c)) and roots[root] > 1)


def _asked_about(choice: Choice) -> str:
    is_exact = is_platform(choice) or asks_if_defined(choice)
    root = "" if is_exact else root_of(choice.subject)
    return "the release" if root.startswith(("ansible_distribution_", "ansible_lsb")) else root
