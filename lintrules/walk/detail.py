"""Decides which hosts of a class need a walk of their own, in an inventory of few hosts.

A first walk takes three of each class. If it reads something in which the others differ, a second
takes them all. `host_sorting.py` does the same job for a large inventory.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from lintrules import limits
from lintrules.syntax.position import Position
from lintrules.trace.trace import Trace, Unfollowed
from lintrules.variables.fleet import Fleet
from lintrules.variables.host_classes import Detail
from lintrules.variables.hosts import Host
from lintrules.variables.questions import SAMPLE

# In steps.
_COST_OF_A_HOST = 10
_STEPS_FOR_EACH_LOOP = 20
_VARIABLES_FOR_EACH_STEP = 20
_PAST_LIMIT = f"as walking each would pass the limit of {limits.HOST_STEPS:,} steps"


class Allowance:
    """The steps that walking every host may add to one run, with all its alternatives."""

    def __init__(self) -> None:
        self._left = limits.HOST_STEPS

    def spend(self, steps: int) -> bool:
        is_enough = steps <= self._left
        self._left -= steps if is_enough else 0
        return is_enough


def cost_of_a_host(fleet: Fleet) -> int:
    """Each has its own copy of its groups' variables."""
    most = max(len(host.inventory) for host in fleet.hosts.values())
    return _COST_OF_A_HOST + most // _VARIABLES_FOR_EACH_STEP


def with_every_host(trace: Trace, allowance: Allowance) -> Detail | None:
    """As far as it goes, the cheapest classes first."""
    fleet, apart = trace.fleet, told_apart(trace)
    steps = Counter(step.host for step in trace.steps) if apart else Counter()
    # The second walk repeats the first.
    if not (apart or has_sampled(trace)) or not allowance.spend(len(trace.steps)):
        return None
    costs = {host: (len(host.names) - 1) * (steps[host] + _COST_OF_A_HOST) for host in apart}
    split = {
        name: [name]
        for host in sorted(apart, key=costs.__getitem__)
        if allowance.spend(costs[host])
        for name in host.names
    }
    hosts = len(fleet.environment.inventory.hosts)
    turns = hosts * (_COST_OF_A_HOST + len(trace.steps) // _STEPS_FOR_EACH_LOOP)
    whole = frozenset(fleet.leads if has_sampled(trace) and allowance.spend(turns) else ())
    return Detail(fleet.leads | split, whole, fleet.leads) if split or whole else None


def told_apart(trace: Trace) -> list[Host]:
    """Those that stand for others, though the run has read what they differ in."""
    fleet = trace.fleet
    leads = (host for host in fleet.hosts.values() if host.names[1:])
    return [host for host in leads if fleet.environment.differ_in(host.names, host.asked)]


def has_sampled(trace: Trace) -> bool:
    fleet = trace.fleet
    is_asked = any(SAMPLE in host.asked for host in fleet.hosts.values())
    return is_asked and fleet.sample is not None and not fleet.detail.whole_lists


def left_together(
    trace: Trace, leads: Iterable[Host], at: Position | None = None
) -> Iterator[Unfollowed]:
    """They define no variable that we have not seen, so they weaken no finding.

    `at` is what tells them apart, if that is known.
    """
    start = Position(trace.playbook)
    if leads := list(leads):
        others = sum(len(host.names) - 1 for host in leads)
        who = f"{leads[0].name} and {len(leads) - 1:,} more" if leads[1:] else leads[0].name
        whom = "them" if leads[1:] else "it"
        reason = f"{who} stood for {others:,} hosts that the run tells apart from {whom}"
        yield Unfollowed(at or leads[0].at or start, f"{reason}, {_PAST_LIMIT}", len(trace.steps))
    if has_sampled(trace):
        reason = f"loops over hosts took only a sample, {_PAST_LIMIT}"
        yield Unfollowed(start, reason, len(trace.steps))
