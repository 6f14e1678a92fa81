"""What every part of the walk may ask for: a task's plans and steps, and the walk of more tasks.

`TaskWalk` gives the recursion. It lies apart, so that includes, roles and handlers can call it
without importing each other.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from functools import partial

from lintrules.jinja.evaluator import PAST_LIMIT
from lintrules.project.roles import Role
from lintrules.project.tasks import Task
from lintrules.syntax.yaml_tree import Mapping, Yaml, as_list
from lintrules.trace.context import Context, Walkers
from lintrules.trace.steps import Outcome, Step, fields_in
from lintrules.trace.trace import Trace
from lintrules.values.faults import ALL_FAULTS, Fault
from lintrules.values.guards import ALWAYS, NEVER, Guard
from lintrules.variables.hosts import Host
from lintrules.walk import sides
from lintrules.walk.handlers import Handlers
from lintrules.walk.kept import Plan
from lintrules.walk.machines import Machines
from lintrules.walk.planning import plan_for
from lintrules.walk.probes import Probes
from lintrules.walk.readings import Planned, Tested
from lintrules.walk.repeats import NestedLoops
from lintrules.walk.resolving import Resolver
from lintrules.walk.session import Session
from lintrules.walk.simulating import simulated
from lintrules.walk.state import RunState, Standing

Body = Callable[[Context, Walkers], None]


class Walk(RunState, ABC):
    def __init__(self, session: Session, trace: Trace) -> None:
        super().__init__(session, trace)
        self.resolver = Resolver(session)
        self.probes = Probes(self, lambda: self.handlers.running_for)
        self.watcher = session.watching(self) if session.watching else None
        self.start_play()

    def start_play(self) -> None:
        self.handlers = Handlers(self, self.tasks, self.add_faults)
        self.machines = Machines(self)
        self.exposed, self.exposed_aside = {}, {}
        self.reload_vars_files: Callable[[Host], None] = lambda host: None
        # By the `id` of an inherited `environment`: it is evaluated once for each host.
        self.environments_seen: set[tuple[int, Host]] = set()
        # By role and parameters, and host: the runs in which it has been completed.
        self.completed_roles: dict[tuple[tuple[Role, Hashable], Host], Guard] = {}
        # For a visit of a role in which nothing ran: how many steps there were.
        self.role_visits: dict[Hashable, int] = {}
        self.loops = NestedLoops()
        self.standing = Standing(given=self.standing.given)
        # An `end_role` has been met in the role that is being walked.
        self.is_role_ending = False

    def end(self) -> None:
        """Drop the parts that refer back to it, so that freeing it needs no garbage collection."""
        del self.handlers, self.machines, self.probes, self.reload_vars_files

    @abstractmethod
    def tasks(self, tasks: list[Task], context: Context, hosts: Walkers) -> None: ...

    def guarded(self, written: Mapping, context: Context, hosts: Walkers, body: Body) -> None:
        """Walk a block, import or role, whose `when` each of its tasks inherits."""
        false = None
        if "when" in written and context.off is None:
            kept = set(map(id, context.keywords.when)) - {id(None)}
            own = [each for each in as_list(written["when"]) if id(each) in kept]
            false = self._false_for_all(own, context, hosts) if own else None
        if false is None:
            body(context, hosts)
        else:
            self.probes.note_skipped(false, context, hosts)
            again = partial(self.guarded, written, body=body)
            sides.explore(self, id(written), false, context, hosts, again)
            body(context._replace(off=false), hosts)

    def _false_for_all(
        self, conditions: list[Yaml], context: Context, hosts: Walkers
    ) -> str | bool | None:
        found = []
        check = partial(self.evaluator.conditions, conditions, context.play.play.at)
        for host, guard in hosts.items():
            entry = self.evaluate(host, context.frame, check, self.standing.reach(host, guard))
            if self.readings:
                self.readings.tested.append(Tested(conditions, context.part, entry.reads))
            # Faults are left to the tasks, which may also define the loop variable.
            is_faulty = any(f.kind in ALL_FAULTS and not f.gaps for f in entry.faults)
            if entry.value is None or entry.value.false is None or is_faulty:
                return None
            if "item" in entry.reads and host.view["item"] is None:
                return None
            self.trace.note_fields(fields_in(entry.faults))
            found.append(entry.value.false)
        return sides.best_switch(found) if found else None

    def plans(self, task: Task, context: Context, hosts: Walkers) -> dict[Host, Plan]:
        plans = {}
        frame, keywords, session = context.frame, context.keywords, self.session
        remaining, is_checked = self.standing.remaining, self.flags.check
        for host, guard in hosts.items():
            view, reached = host.view, self.standing.reach(host, guard) if remaining else guard
            if view.frame is not frame or view.reached is not reached:
                view.enter(frame, reached)
            is_cut = task.loop is not None and self.loops.is_spent(task, host)
            plan = plan_for(session, task, keywords, view, is_cut)
            if task.loop and not is_cut:
                self.loops.note(task, host, len(plan.outcomes))
            plans[host] = simulated(self, task, context, view, plan) if is_checked else plan
            if plan.past_limit:
                self.give_up(task.at, PAST_LIMIT, [host])
        if self.readings:
            self.readings.planned.append(Planned(task, context, plans))
        if self.watcher:
            self.watcher.planned(task, context, hosts)
        return plans

    def explore_if_off(
        self, task: Task, plans: dict[Host, Plan], context: Context, hosts: Walkers, body: Body
    ) -> None:
        if not self.takes_side_walks:
            return
        stoppers = [plan.skipped_by for plan in plans.values() if plan.skipped_by is not None]
        if len(stoppers) == len(plans):
            sides.explore(self, task, sides.best_switch(stoppers), context, hosts, body)

    def add_steps(
        self, task: Task, context: Context, host: Host, outer: Guard, plan: Plan, once: bool = False
    ) -> list[Step]:
        """Record a host's part in a task; give the steps that run."""
        ran = []
        outer, given = self.standing.reach(host, outer), self.standing.given.get(host, ())
        item_number = 0
        for outcome in plan.outcomes:
            item_number += bool(outcome.item)
            if outcome.fields:
                self.trace.note_fields(outcome.fields)
            guard = outer if outcome.skipped or outcome.guard is ALWAYS else outer & outcome.guard
            is_skipped = outcome.skipped or guard is NEVER
            if is_skipped and not outcome.faults:
                continue
            if is_skipped and not outcome.skipped:
                # Its conditions are still evaluated.
                outcome, guard = Outcome(outcome.item, skipped=True, faults=outcome.faults), outer
            step = Step(task, context, host, outcome, self.side)
            step.guard, step.outer, step.given = guard, outer, given
            step.turn, step.once, step.item_number = self.turn, once, item_number
            step.execution = self.executions[host, task] if task.register else 0
            step.notified_by = self.handlers.running_for.get(host, ())
            # A retrial is asked only for its faults.
            if outcome.effects and not self.is_retrial:
                step.machine = self.machines.of(host, context, outcome.delegate)
                if not outcome.stands_alone:
                    self.resolver.resolve(step)
            self.trace.add(step)
            if not is_skipped:
                ran.append(step)
        return ran

    def add_faults(self, task: Task, context: Context, hosts: Walkers, *faults: Fault) -> None:
        """Record faults of the walk itself, such as a file that is not there."""
        if faults:
            outcome = Outcome(skipped=True)
            outcome.record(list(faults))
            for host, guard in hosts.items():
                self.add_steps(task, context, host, guard, Plan([outcome]))
