"""Findings with one cause become one, whatever the order in which they come."""

from dataclasses import replace
from itertools import permutations

import pytest

from lintrules.analysis.collecting import Collector
from lintrules.findings.finding import Finding, Related
from lintrules.project.settings import Settings
from lintrules.syntax.position import Position

PLAIN = Finding("toy", "warning", Position("/tasks.yml", 3), "fails")


def collected(findings):
    collector, settings = Collector(), Settings()
    for finding in findings:
        collector.add(finding, settings)
    [merged] = collector.findings()
    return merged


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ({"level": "error", "witness": ("a", "b")}, {}),
        ({"assumptions": ("a",)}, {"level": "note"}),
        ({"assumptions": ("a",)}, {"witness": ("a", "b")}),
        ({"witness": ("a",)}, {"assumptions": ("a",), "witness": ("a",)}),
        ({"witness": ("a",)}, {"witness": ("b",)}),
    ],
)
def test_the_gravest_then_the_least_conditional_is_shown(better, worse):
    pair = replace(PLAIN, **better), replace(PLAIN, **worse)
    assert collected(pair) == collected(reversed(pair)) == pair[0]


def test_the_order_of_the_playbooks_does_not_matter():
    def seen_from(playbook, host, level="warning"):
        play = Related(Position(playbook), "play")
        return replace(PLAIN, level=level, hosts=(host,), route=(play,), play=play, origin=playbook)

    findings = [seen_from("/a", "db", "note"), seen_from("/b", "web10"), seen_from("/c", "web2")]
    for order in permutations(findings):
        merged = collected(order)
        assert (merged.origin, merged.hosts) == ("/b", ("web2", "web10"))
        assert [part.origin for part in merged.parts] == ["/a", "/b", "/c"]
