"""Guards against truth tables."""

from itertools import combinations
from random import Random

import pytest
from truth_tables import (
    ATOMS,
    CHOICES,
    OPTIONS,
    OTHER,
    RUNS,
    choice,
    formula,
    holds,
    runs_where,
    table,
)

from lintrules import limits
from lintrules.values.choices import Owner
from lintrules.values.guards import ALWAYS, NEVER, all_of, any_of, clause, is_widened, taken


@pytest.fixture
def random():
    return Random(1)


@pytest.fixture
def formulas(random):
    return [formula(random) for _ in range(200)]


def alike_but_for(free):
    """The runs, in classes whose members differ only in these choices."""
    classes = {}
    for index, run in enumerate(RUNS):
        classes.setdefault(tuple(run[each] for each in CHOICES if each not in free), []).append(
            index
        )
    return classes.values()


def runs_of(way):
    return runs_where(
        lambda run: all(
            run[each] not in option if isinstance(option, tuple) else run[each] == option
            for each, option in way
        )
    )


def test_and_or_and_not(formulas):
    assert len({runs for _, runs in formulas}) > 100
    for guard, runs in formulas:
        assert table(guard) == runs
        assert ~~guard is guard
        assert guard & ~guard is NEVER
        assert guard | ~guard is ALWAYS


def test_implies_and_allows(formulas):
    for one, other in combinations(formulas[:80], 2):
        assert one.guard.implies(other.guard) == (one.runs <= other.runs)
        assert one.guard.allows(other.guard) == bool(one.runs & other.runs)


def test_choices_are_those_that_matter(formulas):
    classes = {each: alike_but_for([each]) for each in CHOICES}
    for guard, runs in formulas:
        assert guard.choices == {
            each
            for each in CHOICES
            if any(len({index in runs for index in alike}) > 1 for alike in classes[each])
        }


def test_taking(formulas, random):
    yes_or_no = [each for each, options in OPTIONS.items() if options == (True,)]
    for guard, _ in formulas:
        answers = dict.fromkeys(random.sample(yes_or_no, random.randrange(4)), True)
        expected = runs_where(lambda run: holds(guard, run | answers))
        assert table(guard.taking(answers.__contains__)) == expected


@pytest.mark.parametrize(("method", "quantifier"), [("for_all", all), ("for_some", any)])
def test_quantifiers(formulas, random, method, quantifier):
    for guard, runs in formulas:
        free = random.sample(CHOICES, random.randrange(4))
        assert table(getattr(guard, method)(free.__contains__)) == {
            index
            for alike in alike_but_for(free)
            if quantifier(each in runs for each in alike)
            for index in alike
        }


def test_needs(formulas):
    for guard, runs in formulas:
        if runs:
            shared = set.intersection(*(set(RUNS[index].items()) for index in runs))
            assert guard.needs == {pair for pair in shared if pair[1] is not OTHER}


def test_the_shortest_way_makes_the_guard_hold(formulas):
    for guard, runs in formulas:
        if runs:
            way = guard.shortest_way
            assert frozenset() < runs_of(way) <= runs
            assert table(all_of(clause(*entry) for entry in way)) == runs_of(way)


def test_the_shortest_way_has_no_needless_clause(formulas):
    for guard, runs in formulas:
        way = guard.shortest_way if runs else ()
        for entry in way:
            if not (entry[0].usually and entry[1] is True):
                assert not runs_of([each for each in way if each is not entry]) <= runs


def test_the_shortest_way_is_one_choice_where_one_is_enough():
    first, second, enough = map(choice, "abc")
    guard = (taken(first) & taken(second)) | taken(enough)
    assert guard.shortest_way == ((enough, True),)


def test_the_shortest_way_counts_no_usual_choice():
    usual = [choice(name, usually=True) for name in ("usual 1", "usual 2")]
    guard = taken(choice("very odd")) | all_of(map(taken, usual))
    assert guard.shortest_way == tuple((each, True) for each in usual)


def test_on_host(formulas):
    moved = {each: each.on_host("db1") if each.per_host else each for each in CHOICES}
    there = [{moved[each]: value for each, value in run.items()} for run in RUNS]
    for guard, runs in formulas:
        other = guard.on_host("db1")
        assert other.choices == {moved[each] for each in guard.choices}
        assert {index for index, run in enumerate(there) if holds(other, run)} == runs
        assert (~guard).on_host("db1") is ~other


def test_two_hosts_choose_apart():
    member = taken(choice("in a group", per_host=True))
    assert member.allows(~member.on_host("db1"))
    assert member.on_host("db1").allows(~member.on_host("db2"))


def test_equal_formulas_are_one_object(random):
    made = {}
    for _ in range(1500):
        guard, runs = formula(random, 3)
        assert made.setdefault(runs, guard) is guard
    assert len({guard.digest for guard in made.values()}) == len(made) < 1000


def test_the_order_of_building_does_not_matter(formulas, random):
    def only(index):
        parts = [atom.guard if index in atom.runs else ~atom.guard for atom in ATOMS]
        return all_of(random.sample(parts, len(parts)))

    singles = [only(index) for index in range(len(RUNS))]
    for guard, runs in formulas[:40]:
        assert any_of(singles[i] for i in random.sample(sorted(runs), len(runs))) is guard


@pytest.mark.parametrize("join", [all_of, any_of])
def test_a_guard_widens_only_past_the_limit(join):
    atoms = [taken(choice(f"wide {number}")) for number in range(limits.GUARD_NODES + 2)]
    assert len(join(atoms[:-2]).choices) == limits.GUARD_NODES
    wide = join(atoms[:-1])
    (stand_in,) = wide.choices
    assert is_widened(stand_in)
    assert stand_in.owner is Owner.ANALYSER
    assert join(reversed(atoms[:-1])) is wide
    assert join(atoms[1:]) is not wide


def test_shared_nodes_count_once():
    # A parity has two nodes for each choice, though as a tree it doubles with each.
    odd = NEVER
    for number in range(limits.GUARD_NODES // 2):
        atom = taken(choice(f"parity {number}"))
        odd = (odd & ~atom) | (~odd & atom)
    assert len(odd.choices) == limits.GUARD_NODES // 2
    assert not any(map(is_widened, odd.choices))
