"""Tries each host of a large inventory, but only on the tasks that may tell it from the others."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable

from lintrules.effects.kinds import Write
from lintrules.project.tasks import Task
from lintrules.syntax.jinja_mentions import ANY_NAME
from lintrules.syntax.position import Position
from lintrules.trace.context import Part
from lintrules.trace.steps import Outcome
from lintrules.values.faults import Fault
from lintrules.values.guards import ALWAYS
from lintrules.values.terms import HOLE
from lintrules.variables.host_classes import FEW_HOSTS, Detail, Leads, parted_by
from lintrules.variables.host_values import Spread, form_of_text, without_numbers
from lintrules.variables.hosts import Host
from lintrules.variables.questions import Key, Question
from lintrules.walk.changes import changes_the_state
from lintrules.walk.detail import Allowance, cost_of_a_host
from lintrules.walk.include_names import INCLUDE_MODULES
from lintrules.walk.kept import Plan
from lintrules.walk.machines import Machines
from lintrules.walk.name_flow import is_a_program
from lintrules.walk.readings import Readings
from lintrules.walk.state import RunState
from lintrules.walk.walk import Walk

# Walks the same run anew, after the function has prepared the walk.
WalkIn = Callable[[Detail, Callable[[RunState], None]], Walk]
# The fields of an effect that say what it acts on, and for whom.
_TELLING = ("path", "name", "owner", "group", "action", "kind")
_CHOOSE_BY_ARGUMENTS = frozenset({*INCLUDE_MODULES, "group_by", "meta"})
# So many steps of an evaluation cost as much as one of the walk.
_EVALUATION_STEPS = 10
# In steps, where no other host shares it.
_COST_OF_A_PLAN = 4
_SAMPLED_HOSTS = 6


class HostTrial:
    def __init__(
        self,
        walk: Walk,
        readings: Readings,
        spreads: dict[Host, list[Spread]],
        names: set[str],
        tasks: set[Task],
        decided: set[str],
        may_move_hosts: bool,
    ) -> None:
        """The `tasks` decide by the `names`, and so do the definitions of the `decided` ones."""
        self._walk, self._readings, self._spreads = walk, readings, spreads
        self._may_move_hosts = may_move_hosts
        self.leads = list(spreads)
        self._deciding = {
            task
            for task, _, plans in readings.planned
            if task in tasks or ANY_NAME in decided or not decided.isdisjoint(_names_read(plans))
        }
        # What a trial has settled needs none again.
        self.topics: set[Hashable] = {*names, *self._deciding}
        self.at: Position | None = min((t.at for t in tasks or self._deciding), default=None)
        varying = names | decided
        self._parts: set[Part] = {each.part for each in readings.tested if varying & each.reads}
        self.topics |= self._parts | {(name,) for host in spreads for name in host.names}

    def parted(self, walk_in: WalkIn, allowance: Allowance) -> Leads | None:
        """None if that would cost too much."""
        fleet, kept = self._walk.fleet, self._kept_tasks()
        marks = {host.name: [each.exact for each in own] for host, own in self._spreads.items()}
        tried = parted_by(fleet.leads, marks, room=0)
        costs = self._costs(kept)
        walked_for = (fleet.walked_for[name] for name in tried.keys() - fleet.leads.keys())
        of_a_host = cost_of_a_host(fleet)
        if not allowance.spend(sum(of_a_host + costs[lead] for lead in walked_for)):
            return None
        readings = Readings()

        def prepare(walk: RunState) -> None:
            readings.listen_to(walk)
            walk.is_retrial, walk.takes_batches = True, False
            walk.passed_by = {each.task for each in self._readings.planned} - kept
            walk.wanted_parts = self._parts | {(run.play, None) for run in self._walk.trace.plays}
            walk.wanted_parts |= {c.part for task, c, _ in self._readings.planned if task in kept}

        sample = dict([*fleet.leads.items()][:_SAMPLED_HOSTS])
        courses = self._courses(walk_in(Detail(tried, sample=sample), prepare), readings)
        of_each = {name: courses[lead] for lead, names in tried.items() for name in names}
        finer = parted_by(fleet.leads, {name: [of_each] for name in marks})
        steps = len(self._walk.trace.steps) // len(fleet.leads)
        added = max(0, len(finer) - len(fleet.leads) - FEW_HOSTS)
        return finer if allowance.spend(added * steps) else None

    def _kept_tasks(self) -> set[Task]:
        """With those that leave what they read, or that notify them."""
        planned = self._readings.planned
        handlers = {task for run in self._walk.trace.plays for task in run.handlers}
        has_a_handler = not self._deciding.isdisjoint(handlers)
        kept = {*self._deciding, *(task for task, _, _ in planned if _always_matters(task))}
        for task, _, plans in planned if has_a_handler else ():
            if any(each.notifies for plan in plans.values() for each in plan.outcomes):
                kept.add(task)
        needed = {_name_in(key) for each in self._readings.tested for key in each.reads}
        including = self._parts | {context.part for task, context, _ in planned if task in kept}
        # A task needs only what earlier ones have left.
        for task, context, plans in reversed(planned):
            left = (task.register, *(task.arguments if task.module == "set_fact" else ()))
            is_an_include = task.module in INCLUDE_MODULES
            if not needed.isdisjoint(left) or (is_an_include and context.part in including):
                kept.add(task)
            if task in kept:
                needed |= _names_read(plans)
                including.add(context.part)
        return kept

    def _costs(self, kept: set[Task]) -> Counter[str]:
        """For one more host like each lead."""
        costs: Counter[str] = Counter()
        for task, _, plans in self._readings.planned:
            for host, plan in plans.items() if task in kept else ():
                afresh = len(plan.outcomes) * _COST_OF_A_PLAN + plan.work // _EVALUATION_STEPS
                costs[host.name] += afresh if task in self._deciding else len(plan.outcomes)
        return costs

    def _courses(self, walk: Walk, readings: Readings) -> dict[str, int]:
        """Hosts that fare alike have the same number."""
        courses: dict[str, list[Hashable]] = {name: [] for name in walk.fleet.hosts}
        likenesses: dict[Plan, Hashable] = {}
        for task, _, plans in readings.planned:
            for host, plan in plans.items():
                if plan not in likenesses:
                    likenesses[plan] = task, *(_likeness(task, e, host.name) for e in plan.outcomes)
                courses.setdefault(host.name, []).append(likenesses[plan])
        for step in walk.trace.steps:
            if step.outcome.skipped:
                courses.setdefault(step.host.name, []).append(_kinds_of(step.outcome.faults))
        sharing, machines = defaultdict(list), Machines(walk)
        for context, _, _ in [*walk.trace.reached.values()][-1:] if self._may_move_hosts else ():
            for host in walk.fleet.hosts.values():
                sharing[machines.of(host, context, None)].append(host.name)
        for machine, names in sharing.items():
            for name in names if names[1:] else ():
                courses[name].append(machine)
        numbers: dict[Hashable, int] = {}
        return {name: numbers.setdefault((*own,), len(numbers)) for name, own in courses.items()}


def _always_matters(task: Task) -> bool:
    """What it leaves has no name that we know."""
    is_named = task.module == "set_fact" or task.register
    is_special = task.module in ("include_role", "include_vars", "setup", "add_host", "group_by")
    return is_special or (changes_the_state(task) and not is_named)


def _name_in(key: Key) -> str:
    return _name_in(key.subject) if isinstance(key, Question) else key


def _names_read(plans: dict[Host, Plan]) -> set[str]:
    return {_name_in(key) for reads in {plan.reads for plan in plans.values()} for key in reads}


def _kinds_of(faults: tuple[Fault, ...]) -> Hashable:
    return tuple((fault.kind, fault.at, fault.guard is ALWAYS) for fault in faults)


def _likeness(task: Task, outcome: Outcome, host: str) -> Hashable:
    """What the outcome comes to, apart from its host's name and from numbers."""
    names = [getattr(effect, key, "") for effect in outcome.effects for key in _TELLING]
    return (
        (outcome.skipped, outcome.guard.usually is ALWAYS, outcome.refused_by),
        (outcome.user.escalated, outcome.notifies, _kinds_of(outcome.faults)),
        outcome.delegate == host or outcome.delegate,
        tuple(getattr(effect, "mode", None) for effect in outcome.effects),
        without_numbers(str([outcome.user.name, *names]), host),
        repr(outcome.arguments) if task.module in _CHOOSE_BY_ARGUMENTS else "",
        tuple(_gist(each.content or "", host) for each in outcome.effects if type(each) is Write),
    )


def _gist(content: str, host: str) -> Hashable:
    """As much of it as a rule reads."""
    if is_a_program(content):
        return without_numbers(content, host)
    return frozenset(form_of_text(HOLE.sub("a", content)).split("\n"))
