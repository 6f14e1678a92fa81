"""The one place that gives a finding its level.

A rule states the runs in which a task fails. Leaving out those that an assertion has stopped:

- never, or only if a gap does not cure it though it plausibly does: no finding;
- in every first run on a new host, with nothing assumed: an error;
- only on a platform, with a value or by a coincidence that the project does not show: a note;
- only under `--check`, a tag or a limit that the project does not show in use: a note;
- only in a later release of ansible-core than the project's: a note;
- only in what nobody deploys, or in a way that seldom does harm: a note;
- otherwise a warning, whose witness is the fewest choices that bring it about.
"""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from lintrules.findings.finding import LEVELS, Finding, Level
from lintrules.findings.platform_witness import (
    on_one_platform,
    platforms_in_use,
    refused_by_manager,
)
from lintrules.values.choices import Choice, Owner, Taken
from lintrules.values.conditions import asks_if_defined
from lintrules.values.guards import ALWAYS, NEVER, Guard, all_of, clause, stated, taken
from lintrules.values.partial_runs import is_unshown
from lintrules.values.platforms import LISTED, is_platform
from lintrules.values.spelling import UNSPELLED
from lintrules.values.terms import root_of
from lintrules.values.upgrades import upgrades_in

# It depends on how fast something is, or on what an earlier run has left, so no witness is given.
SOMETIMES = stated("", Owner.RUN_TIME)
_CLAUSES_SHOWN = 6
_A_LONG_CHAIN = 4
_MORE_CONDITIONS = "a condition that the files do not decide holds"


class Failure(NamedTuple):
    """A task fails where it is `reached`, and what it meets there is `bad`."""

    reached: Guard = ALWAYS
    bad: Guard = ALWAYS
    # What holds in every run that gets so far.
    given: tuple[Guard, ...] = ()
    # What the finding rests on that the files do not show.
    assumptions: tuple[str, ...] = ()
    # The platforms that the task's role says it is for, and those that the run's modules work on.
    supported: Guard | None = None
    workable: Guard = ALWAYS
    # It counts only on a platform that the project says it supports.
    if_supported: bool = False
    # The operator's choice of a partial run. Kept apart, so that no widening can lose it.
    partial: Guard = ALWAYS
    # It is real, but seldom does harm.
    is_minor: bool = False

    def only(self, guard: Guard) -> "Failure":
        return self._replace(reached=self.reached & guard)

    def unless(self, cured: Guard) -> "Failure":
        return self.only(~cured)

    def assuming(self, *assumptions: str) -> "Failure":
        return self._replace(assumptions=(*self.assumptions, *assumptions))

    def as_minor(self, only_if: str) -> "Failure":
        """It matters only if this holds, which it seldom does."""
        return self.assuming(only_if)._replace(is_minor=True)


class Grade(NamedTuple):
    level: Level
    witness: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()

    @property
    def rank(self) -> tuple[int, int]:
        """Sorts the gravest first."""
        return LEVELS.index(self.level), len(self.witness) + len(self.assumptions)


def grade(failure: Failure) -> Grade | None:
    bearing = _bearing_on((failure.reached & failure.bad).choices, failure.given)
    failure = failure._replace(given=bearing)
    if failure.partial is ALWAYS:
        return _grade(failure) or _after_an_upgrade(failure)
    graded, choice = _grade(failure), failure.partial.choice
    lowest: Level = "note" if is_unshown(choice) else "warning"
    return graded and Grade(
        max(graded.level, lowest, key=LEVELS.index),
        (choice.words(True), *graded.witness),
        graded.assumptions,
    )


def _after_an_upgrade(failure: Failure) -> Grade | None:
    for release, (reached, bad) in upgrades_in(failure.reached, failure.bad):
        if (
            graded := _grade(failure._replace(reached=reached, bad=bad))
        ) and graded.level != "note":
            witness = (f"ansible-core is {release} or later", *graded.witness)
            return Grade("note", witness, graded.assumptions)
    return None


def _bearing_on(choices: frozenset[Choice], given: tuple[Guard, ...]) -> tuple[Guard, ...]:
    """Those that ask one of the choices, and those that ask one of theirs."""
    for _ in range(2 if choices and given else 0):
        choices = choices.union(*(each.choices for each in given if choices & each.choices))
    return tuple(each for each in given if choices & each.choices)


@lru_cache(maxsize=1 << 12)
def _grade(failure: Failure) -> Grade | None:
    fails = (failure.reached & failure.bad).as_expected
    world = all_of(failure.given).as_expected
    by_platform = any(map(is_platform, fails.choices))
    if by_platform and failure.reached.allows(world & LISTED):
        world &= LISTED
    if not fails.allows(world):
        return None
    assumptions = tuple(dict.fromkeys(failure.assumptions))
    if not assumptions and world.usually is not NEVER and world.usually.implies(fails.usually):
        return Grade("error")
    runs, is_shown = fails & world, True
    if by_platform:
        on_all = (~world | fails).for_all(is_platform) & runs.for_some(is_platform)
        if on_all is NEVER:
            runs, is_shown = on_one_platform(runs, _in_use(failure, world, runs))
        else:
            runs = on_all
    if failure.if_supported and not is_shown:
        return None
    way = [
        (choice, option)
        for choice, option in _with_what_is_read(runs).shortest_way
        if is_platform(choice)
        or (choice in fails.choices and not world.implies(clause(choice, option)))
    ]
    way = _without_the_obvious(way)
    said = {choice.words(option): choice.owner for choice, option in way}
    witness = [words for words, owner in said.items() if words and owner is not Owner.ANALYSER]
    guessed = [words for words, owner in said.items() if words and owner is Owner.ANALYSER]
    plain = [words for words in witness if UNSPELLED not in words][:_CLAUSES_SHOWN]
    guessed += [_MORE_CONDITIONS] * (
        len(plain) < len(witness)
        or not (plain or guessed or assumptions or SOMETIMES.choices <= fails.choices)
    )
    matters = is_shown and not (failure.is_minor or _is_far_fetched(way, failure))
    level: Level = "warning" if matters else "note"
    return Grade(level, tuple(plain), tuple(dict.fromkeys([*guessed, *assumptions])))


def _in_use(failure: Failure, world: Guard, runs: Guard) -> Guard:
    """A platform that only the task's own conditions name is one that the project has in mind."""
    if not any(map(is_platform, failure.bad.choices)):
        return ALWAYS
    shown = platforms_in_use(failure.reached & world, runs, failure.supported, failure.if_supported)
    return failure.workable & shown & ~refused_by_manager(world, failure.reached)


def _with_what_is_read(runs: Guard) -> Guard:
    """A witness should not test a part of `x`, and also say that `x` is not set."""
    for choice, option in runs.shortest_way:
        if asks_if_defined(choice) and option is not True and runs.allows(taken(choice)):
            if any(each.subject.startswith(f"{choice.subject}.") for each, _ in runs.shortest_way):
                return _with_what_is_read(runs & taken(choice))
    return runs


def _without_the_obvious(way: list[tuple[Choice, Taken]]) -> list[tuple[Choice, Taken]]:
    """A distribution says its family, and what has some value is set."""
    tested = {root_of(choice.subject) for choice, _ in way if not asks_if_defined(choice)}
    tested |= {subject.partition(".")[0] for subject in tested}
    return [
        (choice, option)
        for choice, option in way
        if not (choice.subject == "ansible_os_family" and "ansible_distribution" in tested)
        and not (asks_if_defined(choice) and option is True and root_of(choice.subject) in tested)
    ]


def _is_far_fetched(way: list[tuple[Choice, Taken]], failure: Failure) -> bool:
    """It takes two mishaps at once, or a value that is none of those which the project lists.

    So it is if a task that has passed must lack what the run expects of it, or if the value is bad
    only at the end of a long chain of choices.
    """
    own = failure.bad.choices - failure.reached.choices
    mishaps = {
        choice.subject or choice.key: option
        for choice, option in way
        if choice in own and not (is_platform(choice) or (choice.usually and option is True))
    }
    if any(
        choice in own and option is not True and _shows_success(choice) for choice, option in way
    ):
        return True
    if mishaps and sum(not is_platform(choice) for choice, _ in way) >= _A_LONG_CHAIN:
        return True
    return len(mishaps) > 1 or any(
        isinstance(each, tuple) and each[1:] for each in mishaps.values()
    )


def _shows_success(choice: Choice) -> bool:
    """That a result has a certain field, or that it says so itself."""
    is_of_a_result = "@" in choice.subject and "." in choice.subject.rpartition("@")[2]
    return is_of_a_result and (asks_if_defined(choice) or choice.subject.endswith(".success"))


def in_doubt(finding: Finding, assumption: str, at_most: Level = "warning") -> Finding:
    """As it would have been graded with one more assumption."""
    return replace(
        finding,
        level=max(finding.level, at_most, key=LEVELS.index),
        assumptions=tuple(dict.fromkeys([*finding.assumptions, assumption])),
        folded=tuple(in_doubt(part, assumption, at_most) for part in finding.folded),
    )


NO_FAILURE = Failure(NEVER)
