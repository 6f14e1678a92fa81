"""Decides which hosts of a large class need a walk of their own.

A first walk takes three of each class. If it reads something in which the others differ, a second
takes them all. The rules compare steps with each other, so where those are many, a third walk
gives them three again of each kind that the second has shown.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from lintrules import limits
from lintrules.lazy_regex import regex
from lintrules.syntax.position import Position
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace, Unfollowed
from lintrules.values.guards import ALWAYS
from lintrules.variables.host_classes import Detail, leads_of
from lintrules.variables.hosts import Host
from lintrules.variables.questions import SAMPLE

# In steps.
_COST_OF_A_HOST = 10
_STEPS_FOR_EACH_LOOP = 20
_FEW_HOSTS = 60
# The fields of an effect that say what it acts on, and for whom.
_TELLING = ("path", "name", "owner", "group", "action", "kind")
_PAST_LIMIT = f"as walking each would pass the limit of {limits.HOST_STEPS:,} steps"
_NUMBER = regex(r"\d+")


class Allowance:
    """The steps that walking every host may add to one run, with all its alternatives."""

    def __init__(self) -> None:
        self._left = limits.HOST_STEPS

    def _spend(self, steps: int) -> bool:
        is_enough = steps <= self._left
        self._left -= steps if is_enough else 0
        return is_enough

    def with_every_host(self, trace: Trace) -> Detail | None:
        """As far as it goes, the cheapest classes first."""
        leads = _told_apart(trace)
        steps = Counter(step.host for step in trace.steps) if leads else Counter()
        # The second walk repeats the first.
        if not (leads or _has_sampled(trace)) or not self._spend(len(trace.steps)):
            return None
        costs = {host: (len(host.names) - 1) * (steps[host] + _COST_OF_A_HOST) for host in leads}
        split = {
            host.name: {name: [name] for name in host.names}
            for host in sorted(leads, key=costs.__getitem__)
            if self._spend(costs[host])
        }
        hosts = len(trace.fleet.environment.inventory.hosts)
        turns = hosts * (_COST_OF_A_HOST + len(trace.steps) // _STEPS_FOR_EACH_LOOP)
        whole_lists = _has_sampled(trace) and self._spend(turns)
        return Detail(split, whole_lists) if split or whole_lists else None


def with_each_kind(trace: Trace) -> Detail | None:
    """From the walk of every host."""
    fleet = trace.fleet
    if sum(map(len, fleet.detail.split.values())) <= _FEW_HOSTS:
        return None
    hosts_on = Counter(machine for machine, _ in {(s.machine, s.host) for s in trace.steps})
    courses: dict[str, list[object]] = defaultdict(list)
    for step in trace.steps:
        shared_machine = step.machine if hosts_on[step.machine] > 1 else None
        courses[step.host.name].append((_likeness(step), shared_machine))
    split = {}
    for lead, members in fleet.detail.split.items():
        kinds: dict[object, list[str]] = defaultdict(list)
        for name in members:
            kinds[frozenset(fleet.hosts[name].groups), tuple(courses[name])].append(name)
        split[lead] = {n: own for alike in kinds.values() for n, own in leads_of(alike).items()}
    return fleet.detail._replace(split=split)


def _likeness(step: Step) -> tuple[object, ...]:
    """What the step comes to, apart from its host's name and from numbers."""
    outcome = step.outcome
    names = [getattr(effect, key, "") for effect in outcome.effects for key in _TELLING]
    text = _NUMBER.sub("", str([outcome.user.name, *names]).replace(step.host.name, ""))
    faults = tuple((fault.kind, fault.at, fault.guard is ALWAYS) for fault in outcome.faults)
    modes = tuple(getattr(effect, "mode", None) for effect in outcome.effects)
    return step.task, step.undecided, outcome.user.escalated, outcome.notifies, faults, modes, text


def _told_apart(trace: Trace) -> list[Host]:
    """Those that stand for undecided others, though the run has read what they differ in."""
    fleet = trace.fleet
    decided = {name for leads in fleet.detail.split.values() for name in leads}
    leads = (host for host in fleet.hosts.values() if host.names[1:] and host.name not in decided)
    return [host for host in leads if fleet.environment.differ_in(host.names, host.asked)]


def _has_sampled(trace: Trace) -> bool:
    fleet = trace.fleet
    has_classes = len(fleet.environment.walked) < len(fleet.environment.inventory.hosts)
    is_asked = any(SAMPLE in host.asked for host in fleet.hosts.values())
    return has_classes and is_asked and not fleet.detail.whole_lists


def left_together(trace: Trace) -> Iterator[Unfollowed]:
    """They define no variable that we have not seen, so they weaken no finding."""
    start = Position(trace.playbook)
    for host in _told_apart(trace):
        reason = (
            f"{host.name} stood for {len(host.names) - 1:,} hosts that the run tells apart from it,"
            f" {_PAST_LIMIT}"
        )
        yield Unfollowed(host.at or start, reason, len(trace.steps))
    if _has_sampled(trace):
        reason = f"loops over hosts took only a sample, {_PAST_LIMIT}"
        yield Unfollowed(start, reason, len(trace.steps))
