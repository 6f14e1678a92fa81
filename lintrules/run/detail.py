"""Decides from a walk of the classes of hosts which of their members need a walk of their own."""

from collections import Counter
from collections.abc import Iterator

from lintrules import limits
from lintrules.run.trace import Trace, Unfollowed
from lintrules.syntax.position import Position
from lintrules.values.host_classes import SAMPLE, Detail
from lintrules.values.hosts import Host

# In steps.
_COST_OF_A_HOST = 5


def _told_apart(trace: Trace) -> list[Host]:
    """Those that stand for others, though the run has read something in which they differ."""
    leads = (host for host in trace.fleet.hosts.values() if len(host.names) > 1)
    differ_in = trace.fleet.environment.differ_in
    return [host for host in leads if differ_in(host.names, host.asked)]


def _has_sampled(trace: Trace) -> bool:
    fleet = trace.fleet
    has_classes = len(fleet.environment.walked) < len(fleet.environment.inventory.hosts)
    is_asked = any(SAMPLE in host.asked for host in fleet.hosts.values())
    return has_classes and is_asked and not fleet.detail.whole_lists


def needed_detail(trace: Trace) -> Detail:
    """As much as the limits allow, the cheapest classes first."""
    leads = _told_apart(trace)
    steps = Counter(step.host for step in trace.steps) if leads else Counter()
    costs = {host: (len(host.names) - 1) * (steps[host] + _COST_OF_A_HOST) for host in leads}
    apart, spent = set(), 0
    for host in sorted(leads, key=costs.__getitem__):
        if (spent := spent + costs[host]) <= limits.HOST_STEPS:
            apart.add(host.name)
    is_short = len(trace.fleet.environment.inventory.hosts) <= limits.LOOP_ITEMS
    return Detail(frozenset(apart), is_short and _has_sampled(trace))


def left_together(trace: Trace) -> Iterator[Unfollowed]:
    """They define no variable that we have not seen, so they weaken no finding."""
    start = Position(trace.playbook)
    for host in _told_apart(trace):
        reason = (
            f"{host.name} stood for {len(host.names) - 1:,} hosts that the run tells apart from it,"
            f" as walking each would pass the limit of {limits.HOST_STEPS:,} steps"
        )
        yield Unfollowed(host.at or start, reason, len(trace.steps))
    if _has_sampled(trace):
        reason = f"loops over hosts took only a sample, past the limit of {limits.LOOP_ITEMS:,}"
        yield Unfollowed(start, reason, len(trace.steps))
