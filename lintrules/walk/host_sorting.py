"""Sorts the hosts of a large inventory by what the run does with them, and walks a few of each.

Each walk shows which groups and variables the run reads, and to what end. Hosts that differ in
those are parted, and the run is walked again, until a walk parts no more.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cache, cached_property

from lintrules.variables.environment import Environment
from lintrules.variables.host_classes import FEW_HOSTS, Detail, Leads, leads_of, parted_by
from lintrules.variables.host_values import ADDRESSES, Bearing, Spread
from lintrules.variables.hosts import Host
from lintrules.variables.questions import SAMPLE, groups_asked
from lintrules.walk.detail import Allowance, cost_of_a_host, left_together, told_apart
from lintrules.walk.host_trials import HostTrial, WalkIn
from lintrules.walk.kept import Plan
from lintrules.walk.name_flow import NameFlow
from lintrules.walk.readings import Readings
from lintrules.walk.walk import Walk

# A run that still asks for new groups after so many walks is taken to ask for all.
_PATIENT_WALKS = 6
# The leads of so many go through whole lists of hosts, besides the first hosts and the last.
_LARGEST_KINDS = 4


def walk_sorted(walk_in: WalkIn, first: Detail, allowance: Allowance) -> Walk:
    detail, tried, walks, has_trials = first, set[Hashable](), 0, True
    while True:
        readings, walks = Readings(), walks + 1
        walk = walk_in(detail, readings.listen_to)
        sorting, count = _Sorting(walk, readings, allowance, walks), len(walk.fleet.leads)
        finer = sorting.by_what_is_read(has_trials)
        trial = sorting.trial() if len(finer) == count else None
        if trial and trial.topics <= tried:
            trial = None
        elif trial and (by_course := trial.parted(walk_in, allowance)):
            finer, tried, trial = by_course, tried | trial.topics, None
        elif trial:
            finer = sorting.by_what_is_read(has_trials := False)
        whole = sorting.takers_of_whole_lists()
        if len(finer) == count and whole == detail.whole_lists:
            leads, at = (trial.leads, trial.at) if trial else ([], None)
            walk.trace.unfollowed += left_together(walk.trace, leads, at)
            return walk
        detail = Detail(finer, whole, dict([*finer.items()][:FEW_HOSTS]) if whole else None)


def at_the_start(environment: Environment) -> Detail:
    """Where the inventory has many classes, most of their groups mean nothing to one run."""
    is_varied = len(environment.walked) > FEW_HOSTS
    return Detail(leads_of(list(environment.inventory.hosts)) if is_varied else None)


class _Sorting:
    def __init__(self, walk: Walk, readings: Readings, allowance: Allowance, walks: int) -> None:
        self._takes_every_group = walks > _PATIENT_WALKS
        self._walk, self._readings, self._allowance = walk, readings, allowance
        self._fleet = fleet = walk.fleet
        environments = {fleet.environment: None} | walk.trace.environments
        self._values = [each.host_values for each in environments]
        self._standing_for_others = [fleet.hosts[n] for n, own in fleet.leads.items() if own[1:]]
        self._flow = NameFlow(walk, readings)
        self._bearing_of: Callable[[str], Bearing] = cache(self._flow.bearing_of)

    def _read_by(self, host: Host) -> Iterator[tuple[str, Spread]]:
        for values in self._values:
            for name in sorted(values.names.intersection(host.asked)):
                yield name, values.spread_of(name)

    @cached_property
    def _groups_read(self) -> frozenset[str]:
        """One that only its members ask for, by a name that they work out, is their own rack."""
        asked = (groups_asked(host.asked) - host.groups for host in self._fleet.hosts.values())
        return frozenset(self._flow.groups.union(*asked))

    def by_what_is_read(self, has_trials: bool) -> Leads:
        fleet = self._fleet
        groups: Mapping[str, Hashable] = fleet.environment.groups_of
        if not self._takes_every_group:
            read = cache(self._groups_read.intersection)
            groups = {name: read(own) for name, own in fleet.environment.groups_of.items()}
        common = [groups, *(dict.fromkeys(names, True) for names in fleet.targeted)]
        common += (each for own in self._values for each in (own.gaps, own.shared_addresses))
        finer = self._parted(common, self._bearing_of)
        # A trial shows which of the values that a test tells apart come to the same.
        if has_trials and len(finer) > max(FEW_HOSTS, len(fleet.leads)):
            finer = self._parted(common, cache(self._flow.bearing_as_a_copy))
        if len(finer) == len(fleet.leads):
            finer = self._with_each_of_a_few()
        return self._with_those_singled_out(finer)

    def _parted(
        self, common: list[Mapping[str, Hashable]], bearing_of: Callable[[str], Bearing]
    ) -> Leads:
        marks = {
            host.name: [*common, *(each.kinds(bearing_of(n)) for n, each in self._read_by(host))]
            for host in self._standing_for_others
        }
        return parted_by(self._fleet.leads, marks)

    def _with_each_of_a_few(self) -> Leads:
        trace = self._walk.trace
        names = [name for host in told_apart(trace) for name in host.names]
        steps = len(trace.steps) // len(self._fleet.leads)
        is_cheap = len(names) <= FEW_HOSTS and self._allowance.spend(len(names) * steps)
        return self._fleet.leads | {name: [name] for name in names if is_cheap}

    def _with_those_singled_out(self, leads: Leads) -> Leads:
        """The ends of each play and group, and enough hosts to meet on a shared machine."""
        fleet = self._fleet
        lists = [*fleet.targeted, *(fleet.members.get(group, ()) for group in self._groups_read)]
        alone = {name for names in lists for name in (*names[:1], *names[-1:])}
        sharing: dict[Hashable, set[Host]] = defaultdict(set)
        addressed = self._values[0].shared_addresses
        for step in self._walk.trace.steps if len(leads) == len(fleet.leads) else ():
            if (step.machine.shared or step.host.name in addressed) and not step.once:
                if step.outcome.effects:
                    sharing[step.task, step.machine].add(step.host)
        alone.update(host.name for hosts in sharing.values() if len(hosts) == 1 for host in hosts)
        seconds = {name for names in fleet.targeted for name in names[1:2]}
        found: Leads = {}
        for names in leads.values():
            rest = [name for name in names if name not in alone]
            found |= {name: [name] for name in names if name in alone}
            found |= {name: [name] for name in rest[1:] if name in seconds}
            found |= (
                {rest[0]: [rest[0], *(n for n in rest[1:] if n not in seconds)]} if rest else {}
            )
        return found

    def trial(self) -> HostTrial | None:
        """For hosts that differ in a value with which the run may do anything."""
        spreads: dict[Host, list[Spread]] = defaultdict(list)
        bearings: dict[str, Bearing] = {}
        for host in self._standing_for_others:
            for name, spread in self._read_by(host):
                if spread.may_tell_apart(host.names, bearing := self._bearing_of(name)):
                    spreads[host].append(spread)
                    bearings[name] = bearing
        if not spreads:
            return None
        tasks, decided = self._flow.deciding_by(bearings)
        moves = not self._flow.following_from(bearings).isdisjoint(ADDRESSES)
        return HostTrial(self._walk, self._readings, spreads, {*bearings}, tasks, decided, moves)

    def takers_of_whole_lists(self) -> frozenset[str]:
        """For each task that loops over hosts, a few of those that run it."""
        before, takers, loops = self._fleet.detail.whole_lists, set[str](), 0
        if self._fleet.sample is None:
            return before
        looping: dict[Hashable, dict[Host, Plan]] = defaultdict(dict)
        for task, context, plans in self._readings.planned:
            for host, plan in plans.items():
                if SAMPLE in plan.reads:
                    looping[task, context.play.play, plan.skipped_by is None][host] = plan
        for plans in looping.values():
            hosts = list(plans)
            largest = sorted(hosts, key=lambda host: -len(host.names))[:_LARGEST_KINDS]
            chosen = [host for host in (*hosts[:2], hosts[-1], *largest) if host.name not in before]
            takers.update(host.name for host in chosen)
            loops += len({plans[host] for host in chosen})
        everyone = len(self._fleet.environment.inventory.hosts)
        cost = everyone * (loops + (0 if before else cost_of_a_host(self._fleet)))
        return before | takers if takers and self._allowance.spend(cost) else before
