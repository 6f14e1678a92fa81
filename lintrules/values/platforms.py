"""The facts that follow from a host's platform, as guarded values over the same few choices.

One choice is the OS family, and one for each family is its distribution. So tests of `os_family`,
`distribution`, `system` and `pkg_mgr` imply and exclude each other as they do on real hosts. The
arm for a platform that we do not list is an `Unlisted` term.
"""

from collections.abc import Iterator
from functools import cache

from lintrules.knowledge.platforms import DISTRIBUTIONS, PACKAGE_MANAGERS, SYSTEMS
from lintrules.knowledge.shapes import TEXT
from lintrules.values.choices import Choice, Owner, Taken
from lintrules.values.guarded import Arm, Guarded, arms_of
from lintrules.values.guards import Guard, any_of, one_each, taken
from lintrules.values.terms import Unknown, Value, named

FACTS = ("os_family", "distribution", "system", "pkg_mgr")
_MARK = "unlisted"


def _choice(fact: str, family: str = "") -> Choice:
    def words(way: Taken) -> str:
        return f"{fact} is " + (
            f"not {' or '.join(map(str, way))}" if isinstance(way, tuple) else str(way)
        )

    # The family sorts first, and each of these before any term.
    key = f" {family} {fact}"
    return Choice(key, Owner.PLATFORM, words, subject=f"ansible_{fact}", per_host=True)


FAMILIES = {family: taken(_choice("os_family"), family) for family in DISTRIBUTIONS}
LISTED = any_of(FAMILIES.values())


def _within(family: str, fact: str, names: tuple[str, ...]) -> dict[str, Guard]:
    guards = one_each(_choice(fact, family), names)
    return {name: FAMILIES[family] & guard for name, guard in zip(names, guards, strict=True)}


PLATFORMS = {
    family: _within(family, "distribution", names) for family, names in DISTRIBUTIONS.items()
}
_CHOICES = (
    frozenset(
        _choice(fact, family) for fact in ("distribution", "pkg_mgr") for family in DISTRIBUTIONS
    )
    | LISTED.choices
)


def is_platform(choice: Choice) -> bool:
    return choice in _CHOICES


class Unlisted(Unknown):
    """A fact of a platform that we do not list, which is none of the values that we do."""

    def __init__(self, term: Unknown, others: frozenset[str]) -> None:
        self.stand_for(term)
        self.others = others


def _listed_arms(fact: str) -> Iterator[tuple[Guard, str]]:
    for family, guard in FAMILIES.items():
        if fact == "distribution":
            yield from ((each, name) for name, each in PLATFORMS[family].items() if name)
        elif fact != "pkg_mgr":
            yield guard, family if fact == "os_family" else SYSTEMS[family]
        elif family in PACKAGE_MANAGERS:
            managers = _within(family, fact, PACKAGE_MANAGERS[family])
            yield from ((each, name) for name, each in managers.items())


@cache
def platform_fact(fact: str) -> Guarded:
    by_name: dict[str, Guard] = {}
    for guard, name in _listed_arms(fact):
        by_name[name] = by_name[name] | guard if name in by_name else guard
    # Nearly every system that we do not list is a Linux.
    if fact == "system":
        by_name["Linux"] |= ~LISTED
    arms: list[Arm] = [(guard, name) for name, guard in by_name.items()]
    term = named(f"ansible_{fact}", True, Owner.PLATFORM, TEXT)
    if fact != "system":
        others = frozenset(name.lower() for name in by_name)
        arms.append((~any_of(by_name.values()), Unlisted(term.part(_MARK), others)))
    return Guarded(term, arms)


def is_named_after_the_platform(name: Value) -> bool:
    """As `{{ ansible_os_family }}.yml` is. The project has such files only for what it supports."""
    arms = arms_of(name)
    is_the_platforms = any(is_platform(each) for guard, _ in arms for each in guard.choices)
    return is_the_platforms and len(arms) >= len(set(SYSTEMS.values()))


def is_unlisted(value: Value) -> bool:
    return isinstance(value, (str, Unknown)) and f".{_MARK}" in str(value)
