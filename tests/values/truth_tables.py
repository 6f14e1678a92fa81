"""Random formulas, each as a guard and as the set of runs in which it holds."""

from itertools import product
from typing import NamedTuple

from lintrules.values.choices import Choice, Owner
from lintrules.values.guards import ALWAYS, NEVER, Guard, taken

# A value that no guard names, which every choice may take.
OTHER = object()


def choice(key, owner=Owner.OPERATOR, **traits):
    return Choice(f"tables {key}", owner, str, **traits)


OPTIONS = {
    choice("family", Owner.PLATFORM, per_host=True): ("Debian", "RedHat", "Suse"),
    choice("member", Owner.INVENTORY, per_host=True): (True,),
    choice("method"): ("package", "source"),
    choice("switch"): (True,),
    choice("changed", Owner.RUN_TIME, per_host=True, usually=True): (True,),
}
CHOICES = list(OPTIONS)
RUNS = [
    dict(zip(CHOICES, values, strict=True))
    for values in product(*((*options, OTHER) for options in OPTIONS.values()))
]
EVERY_RUN = frozenset(range(len(RUNS)))


class Formula(NamedTuple):
    guard: Guard
    # Indexes of RUNS, worked out without the guard.
    runs: frozenset


def runs_where(test):
    return frozenset(index for index, run in enumerate(RUNS) if test(run))


ATOMS = [
    Formula(taken(each, option), runs_where(lambda run: run[each] == option))
    for each, options in OPTIONS.items()
    for option in options
]


def formula(random, depth=4):
    if not depth:
        constants = [Formula(ALWAYS, EVERY_RUN), Formula(NEVER, frozenset())]
        return random.choice(ATOMS * 4 + constants)
    one, other = formula(random, depth - 1), formula(random, random.randrange(depth))
    if random.random() < 0.3:
        one = Formula(~one.guard, EVERY_RUN - one.runs)
    if random.random() < 0.5:
        return Formula(one.guard & other.guard, one.runs & other.runs)
    return Formula(one.guard | other.guard, one.runs | other.runs)


def holds(guard, run):
    while guard is not ALWAYS and guard is not NEVER:
        guard = guard.edges.get(run[guard.choice], guard.rest)
    return guard is ALWAYS


def table(guard):
    return runs_where(lambda run: holds(guard, run))
