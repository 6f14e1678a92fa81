"""Asks the rules about a trace.

A run that is given flags was walked twice. What it leaves out was most likely done by an earlier
run, so its own trace alone would mislead: a fault counts if both walks have it, and no more gravely
than in either. What only the partial run has is left to the rules about partial runs.
"""

from collections.abc import Container, Iterator

from lintrules.findings.finding import LEVELS, Finding
from lintrules.rules.registry import RULES
from lintrules.rules.rule import Rule
from lintrules.syntax.position import Position
from lintrules.trace.trace import Trace
from lintrules.values.faults import UNDEFINED_KINDS


def findings_of(trace: Trace, rules: Container[str] = RULES) -> list[Finding]:
    asked = (rule for rule in RULES.values() if rule.id in rules)
    return [found for rule in asked for found in _of_rule(rule, trace)]


def _of_rule(rule: Rule, trace: Trace) -> Iterator[Finding]:
    whole = filter(None, rule.check(trace))
    if trace.narrowed is None or rule.is_of_partial_runs:
        yield from whole
        return
    unmatched = list(whole)
    narrowed = filter(None, rule.check(trace.narrowed)) if unmatched else ()
    by_site = {
        site: each for each in sorted(unmatched, key=_gravity)[::-1] for site in _sites(each)
    }
    for found in narrowed:
        if twins := [by_site[site] for site in _sites(found) if site in by_site]:
            unmatched = [each for each in unmatched if all(each is not twin for twin in twins)]
            yield max(found, min(twins, key=_gravity), key=_gravity)
    # A name may pass for an input there, as the task that would have shown otherwise is left out.
    met = {
        (f.at, f.subject) for step, f in trace.narrowed.faults(*UNDEFINED_KINDS) if not step.side
    }
    yield from (each for each in unmatched if (each.at, each.subject) in met)


def _sites(finding: Finding) -> list[tuple[Position, str]]:
    return [(part.at, part.subject) for part in (finding, *finding.parts)]


def _gravity(finding: Finding) -> int:
    return LEVELS.index(finding.level)
