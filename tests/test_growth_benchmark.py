"""The benchmark of growth fails when it should."""

from growing_projects import PLANTED, SHAPES
from growth import Checked, shortfalls
from measuring import Cost


def run(seconds, *paths):
    return Checked(Cost(seconds, 50, 1, ""), [{"path": path} for path in paths], [])


def test_a_ratio_is_held_to_that_of_its_shape():
    small, large = run(1, PLANTED), run(3.5, PLANTED)
    assert [*shortfalls(SHAPES["racks"], small, large)] == ["costs 3.5 times as much, over 3"]
    assert [*shortfalls(SHAPES["loop-files"], small, large)] == []


def test_another_finding_does_not_stand_for_the_planted_one():
    found = shortfalls(SHAPES["racks"], run(1, PLANTED), run(1, "site.yml"))
    assert [*found] == ["loses the planted fault at 1000"]
