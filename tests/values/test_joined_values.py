"""A joined value is, in each run, the value of the arm that holds."""

from random import Random

import pytest
from truth_tables import RUNS, choice, formula, holds

from lintrules import limits
from lintrules.values import conditions
from lintrules.values.guarded import Guarded, arms_of, joined
from lintrules.values.guards import ALWAYS, taken
from lintrules.values.terms import Unknown, named

MIXED = ["a", "1", 1, 1.0, True, 0, False, None, [1], ["1"], [True], {"a": 1}, named("x")]


def picked(value, run):
    if isinstance(value, Guarded):
        (value,) = (arm for guard, arm in value.arms if holds(guard, run))
        assert not isinstance(value, Guarded)
    return holds(value.guard, run) if isinstance(value, conditions.Test) else value


def random_arms(random, value):
    arms, left = [], ALWAYS
    for _ in range(random.randrange(1, 4)):
        guard = formula(random, random.randrange(3)).guard
        arms.append((left & guard, value()))
        left &= ~guard
    return [*arms, (left, value())]


@pytest.mark.parametrize("kind", ["plain", "truths", "nested"])
def test_the_arm_that_holds_is_picked(kind):
    random, followed = Random(1), 0

    def plain():
        return random.choice(MIXED)

    def truth():
        return conditions.where(formula(random, random.randrange(2)).guard)

    def nested():
        inner = joined(random_arms(random, random.choice([plain, truth])))
        return inner if random.random() < 0.5 else plain()

    for _ in range(100):
        arms = random_arms(random, {"plain": plain, "truths": truth, "nested": nested}[kind])
        value = joined(arms)
        # Past a limit it is a bare term, which claims nothing.
        if type(value) is Unknown and all(value != each for _, each in arms):
            continue
        followed += 1
        for run in RUNS:
            (expected,) = (each for guard, each in arms if holds(guard, run))
            assert repr(picked(value, run)) == repr(picked(expected, run))
    assert followed > 80


@pytest.mark.parametrize("values", [["a", "b"], ["a", "b", "a"], [False, True]], ids=str)
def test_arms_that_leave_some_runs_out_keep_their_own(values):
    method = choice("left over")
    value = joined([(taken(method, str(number)), each) for number, each in enumerate(values)])
    assert [picked(value, {method: str(number)}) for number in range(len(values))] == values
    assert picked(value, {method: "another"}) in values


def test_equal_arms_are_one():
    switch = taken(choice("switch"))
    assert joined([(switch, [1, 2]), (~switch, [1, 2])]) == [1, 2]


def test_values_under_other_guards_are_other_terms():
    one, other = taken(choice("one")), taken(choice("other"))
    assert joined([(one, "a"), (~one, "b")]) == joined([(one, "a"), (~one, "b")])
    assert joined([(one, "a"), (~one, "b")]) != joined([(one, "b"), (~one, "a")])
    assert joined([(one, "a"), (~one, "b")]) != joined([(other, "a"), (~other, "b")])


def test_too_many_arms_give_a_bare_term():
    arms = [(taken(choice("many"), str(n)), n) for n in range(limits.VALUE_ARMS + 1)]
    assert len(arms_of(joined(arms[:-1]))) == limits.VALUE_ARMS
    assert type(joined(arms)) is Unknown
