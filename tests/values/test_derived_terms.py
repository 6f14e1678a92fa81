"""Two derived terms are equal exactly when they are built alike."""

from copy import deepcopy
from random import Random
from time import process_time

import pytest

from lintrules.values.terms import derive, named

X = named("x")
LONG = list(range(500))
TABLE = {f"key{number}": number for number in LONG}
LEAVES = [0, 1, 1.5, True, False, None, "", "1", "True", "None", "1,1", "1'1", "[]", "x", X]


def nested(value, depth=60):
    for _ in range(depth):
        value = {"padding": "p" * 50, "inner": [value]}
    return value


def random_value(random, depth):
    kind, size = random.randrange(3) if depth else 0, random.randrange(3)
    if kind == 1:
        return [random_value(random, depth - 1) for _ in range(size)]
    if kind == 2:
        return {key: random_value(random, depth - 1) for key in random.sample(["1", 1, "x"], size)}
    return random.choice(LEAVES)


DIFFERENT = {
    "number and text": (1, "1"),
    "number and boolean": (1, True),
    "whole and fraction": (1, 1.0),
    "none and its name": (None, "None"),
    "term and its name": (X, "x"),
    "empty list and mapping": ([], {}),
    "list and mapping": (["a", "b"], {"a": "b"}),
    "list and its text": ([1], "[1]"),
    "where a comma falls": (["a,b"], ["a", "b"]),
    "where a list ends": ([[1], 2], [[1, 2]]),
    "key and value": ({"a": "b"}, {"b": "a"}),
    "last item": ([*LONG, 1], [*LONG, 2]),
    "type of the last item": ([*LONG, 1], [*LONG, "1"]),
    "last value": (TABLE | {"z": 1}, TABLE | {"z": 2}),
    "last key": (TABLE | {"y": 1}, TABLE | {"z": 1}),
    "last letter": ("a" * 5000 + "b", "a" * 5000 + "c"),
    "long list and mapping": ([*TABLE, *TABLE.values()], TABLE),
    "deep": (nested(1), nested(2)),
    "deep term": (nested(derive("f", X, 1)), nested(derive("f", X, 2))),
    "item by number and by text": (X.part(1), X.part("1")),
}


@pytest.mark.parametrize("name", DIFFERENT)
def test_other_operands_give_another_term(name):
    one, other = DIFFERENT[name]
    assert derive("f", X, one) == derive("f", X, deepcopy(one))
    assert derive("f", X, one) != derive("f", X, other)


def test_the_operation_and_the_order_count():
    terms = [derive("f", X, 1), derive("g", X, 1), derive("f", 1, X), derive("f", [X, 1])]
    assert len(set(terms)) == len(terms)


def test_random_operands():
    random, by_term, by_text = Random(1), {}, {}
    for _ in range(4000):
        operands = [random_value(random, 3) for _ in range(random.randrange(3))]
        # Unlike `==`, the text tells 1 from True, and one order of keys from another.
        term, text = derive("f", *operands), repr(operands)
        assert by_term.setdefault(term, text) == text
        assert by_text.setdefault(text, term) == term
    assert 1000 < len(by_term) < 3000


def test_a_shared_part_is_as_good_as_a_copy():
    assert derive("f", [LONG, LONG]) == derive("f", [LONG, list(LONG)])


def test_a_deep_term_makes_the_result_differ_by_host():
    assert derive("f", nested(named("fact", per_host=True))).per_host
    assert not derive("f", nested(X)).per_host


@pytest.mark.parametrize(
    "double",
    [lambda v: [v, v], lambda v: {"a": v, "b": v}, lambda v: derive("+", v, v)],
    ids=["list", "mapping", "term"],
)
def test_a_value_that_doubles_itself_is_quick(double):
    def term_from(value):
        for _ in range(60):
            value = double(value)
        return derive("f", value)

    start = process_time()
    one, same, other = term_from(1), term_from(1), term_from(2)
    assert process_time() - start < 0.5
    assert one == same != other
    assert len(one.key) < 100
