"""Turns the use of a feature that a release lacks into a finding."""

from typing import TYPE_CHECKING

from lintrules.findings.finding import Finding
from lintrules.findings.grading import Failure
from lintrules.findings.reporting import (
    Details,
    finding,
    finding_in_file,
    gravest_first,
    setting_of,
)
from lintrules.knowledge.releases import Feature, Place
from lintrules.models.features import FeatureUse
from lintrules.trace.trace import Trace
from lintrules.values.guards import Guard

if TYPE_CHECKING:
    from typing_extensions import Unpack


def spelled(feature: Feature) -> str:
    if feature.place is Place.FORM:
        return feature.name
    if feature.place is Place.CONNECTION:
        return f"the connection `{feature.name}`"
    owner = {Place.PLAY: "a play", Place.LOOP_CONTROL: "loop_control"}.get(feature.place)
    return f"`{feature.name}` of {owner or feature.module}"


def refusal(
    rule: str,
    trace: Trace,
    use: FeatureUse,
    lacks_it: Guard,
    message: str,
    **details: "Unpack[Details]",
) -> Finding | None:
    """`lacks_it` is the runs under a release that refuses it."""
    steps = trace.steps_by_task.get(use.task, []) if use.task else []
    found = [
        finding(rule, step, use.at, message, fails.only(lacks_it), steps=steps, **details)
        for step in steps
        if use.at_load or not step.outcome.skipped
        for fails in [
            setting_of(trace, step, False).only(step.outer if use.at_load else step.guard)
        ]
    ]
    if steps or (use.task and not use.at_load):
        return next(iter(gravest_first(found)), None)
    is_read = use.task is None or use.at.path in trace.playbooks
    fails = Failure(lacks_it) if is_read else Failure(lacks_it).assuming("a run reads this file")
    return finding_in_file(rule, use.at, message, fails, **details)
