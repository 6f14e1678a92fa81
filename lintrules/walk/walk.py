"""Walks a list of tasks for a set of hosts, in step, as Ansible's linear strategy does."""

from collections.abc import Callable
from typing import Any

from lintrules import limits
from lintrules.jinja.evaluator import PAST_LIMIT
from lintrules.project.playbooks import Play
from lintrules.project.tasks import Task
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Mapping, as_list
from lintrules.trace.context import Context, Side, Walkers
from lintrules.trace.machines import CONTROLLER, Machine, machine_of, unknown_machine
from lintrules.trace.trace import OnceConflict, Outcome, Step, Trace, Unfollowed
from lintrules.values.faults import Fault
from lintrules.values.terms import NO_CLAIMS, Claims, contradictory, has_holes
from lintrules.variables.definitions import Definition, Layer, Source
from lintrules.variables.hosts import Frame, Host, Unseen
from lintrules.variables.memo import Entry
from lintrules.walk import changes, includes, sides
from lintrules.walk.handlers import Handlers
from lintrules.walk.planning import Plan, plan_for
from lintrules.walk.resolving import Resolver

Body = Callable[[Context, Walkers], None]


class WalkTooLong(Exception):
    pass


class Walk:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.session = trace.session
        self.project = trace.project
        self.fleet = trace.fleet
        self.evaluator = trace.session.evaluator
        self.definitions = trace.session.definitions
        self.resolver = Resolver(trace.session)
        self.side: Side | None = None
        self.takes_side_walks = True
        self.turn = self.spent = 0
        self.explored: set[Any] = set()
        self.known_layers: set[int] = set()
        # Includes whose name reads an undefined variable: the values that each could take.
        self.include_sites: dict[str, dict[Position, dict[str, str]]] | None = None
        # The variables that imports have passed, each with the playbook that received it.
        self.passed: dict[str, str] = {}
        # For the invented host: the pattern of the play that set each variable.
        self.set_by: dict[str, str] = {}
        self.start_play()

    def start_play(self) -> None:
        self.handlers = Handlers(self)
        # What side walks registered, for later ones that assume the same.
        self.results_aside: dict[frozenset[str], dict[tuple[Host, str], Definition]] = {}
        self.exposed: set[tuple[int, int]] = set()
        self.completed_roles: set[Any] = set()
        self.ended: set[Host] = set()
        # What an undecided `end_host` leaves true for the hosts that go on.
        self.remaining: dict[Host, Claims] = {}
        # What an assertion has established.
        self.asserted: dict[Host, Claims] = {}
        self.machines: dict[Any, Machine] = {}

    def evaluate(self, host: Host, frame: Frame, compute: Callable[[], Any]) -> Entry:
        if host.view.frame is not frame:
            host.view.enter(frame)
        return self.evaluator.run(host.view, None, compute)

    def note_definitions(self, layer: Layer) -> Layer:
        if self.side is None and id(layer) not in self.known_layers:
            self.known_layers.add(id(layer))
            self.trace.loaded.append(layer)
        return layer

    def give_up(
        self, at: Position, reason: str, hosts: Walkers, unseen: Unseen = Unseen.TASKS
    ) -> None:
        """Record what could not be followed. It may have defined any variable."""
        gap = Unfollowed(at, reason, len(self.trace.steps), self.side is not None)
        self.trace.unfollowed.append(gap)
        for host in hosts:
            self.fleet.set_incomplete(host, unseen)

    def with_vars(self, context: Context, written: Any, as_parameters: bool = False) -> Context:
        if not written:
            return context
        frame = context.frame
        key = (frame, id(written), as_parameters)
        if key not in self.session.cache:
            source = Source.PARAMETER if as_parameters else Source.TASK
            layer = self.definitions.layer(written, source)
            self.session.cache[key] = (
                frame.with_layer(self.definitions, layer, as_parameters),
                layer,
            )
        frame, layer = self.session.cache[key]
        self.note_definitions(layer)
        return context._replace(frame=frame)

    def inherit(self, context: Context, written: Mapping) -> Context:
        keywords = context.keywords.child(written)
        return context if keywords is context.keywords else context._replace(keywords=keywords)

    def tasks(self, tasks: list[Task], context: Context, hosts: Walkers) -> None:
        for task in tasks:
            if self.ended:
                hosts = {host: claims for host, claims in hosts.items() if host not in self.ended}
            if not hosts:
                return
            self.task(task, context, hosts)

    def spend(self, entry: Task | Play) -> None:
        self.spent += 1
        if self.spent > limits.WALK_TASKS:
            raise WalkTooLong(entry.at)

    def task(self, task: Task, context: Context, hosts: Walkers) -> None:
        self.spend(task)
        self.session.reached.add(task)
        if task.module in includes.MODULES:
            includes.walk_include(self, task, context, hosts)
        elif task.is_block:
            inner = self.with_vars(self.inherit(context, task.written), task.written.get("vars"))
            self.guarded(task.written, inner, hosts, lambda c, h: self._block(task, c, h))
        elif context.off is not None:
            changes.register_skipped(self, task, hosts)
        else:
            inner = self.with_vars(self.inherit(context, task.written), task.written.get("vars"))
            self._leaf(task, inner, hosts)

    def _block(self, task: Task, context: Context, hosts: Walkers) -> None:
        rescue = task.sections["rescue"]
        self.tasks(
            task.sections["block"], context._replace(rescued=True) if rescue else context, hosts
        )
        if rescue:
            failed = frozenset({(f"failure in {task.at}", True)})
            after_failure = {host: claims | failed for host, claims in hosts.items()}
            self.tasks(rescue, context._replace(rescuing=True), after_failure)
        self.tasks(task.sections["always"], context, hosts)

    def guarded(self, written: Mapping, context: Context, hosts: Walkers, body: Body) -> None:
        """Walk a block, import or role, whose `when` each of its tasks inherits."""
        own = [each for each in as_list(written.get("when")) if each is not None]
        own = [each for each in own if any(each is kept for kept in context.keywords.when)]
        false = self._false_for_all(own, context, hosts) if own and context.off is None else None
        if false is None:
            body(context, hosts)
        else:
            sides.explore(
                self,
                id(written),
                false,
                context,
                hosts,
                lambda c, h: self.guarded(written, c, h, body),
            )
            body(context._replace(off=false), hosts)

    def _false_for_all(self, conditions: list[Any], context: Context, hosts: Walkers) -> Any:
        found = []
        at = context.play.play.at
        for host in hosts:
            entry = self.evaluate(
                host, context.frame, lambda: self.evaluator.conditions(conditions, at)
            )
            # Faults are left to the tasks, which may also define the loop variable.
            if entry.value is None or entry.value[0] is None or entry.faults:
                return None
            if "item" in entry.reads and host.view["item"] is None:
                return None
            found.append(entry.value[0])
        return sides.best_switch(found) if found else None

    def plans(self, task: Task, context: Context, hosts: Walkers) -> dict[Host, Plan]:
        plans = {}
        frame, keywords, session = context.frame, context.keywords, self.session
        for host in hosts:
            if host.view.frame is not frame:
                host.view.enter(frame)
            plan = plans[host] = plan_for(session, task, keywords, host)
            if plan.past_limit:
                self.give_up(task.at, PAST_LIMIT, {host: NO_CLAIMS})
        return plans

    def explore_if_off(
        self, task: Task, plans: dict[Host, Plan], context: Context, hosts: Walkers, body: Body
    ) -> None:
        stoppers = [plan.skipped_by for plan in plans.values()]
        if None not in stoppers:
            sides.explore(self, task, sides.best_switch(stoppers), context, hosts, body)

    def _leaf(self, task: Task, context: Context, hosts: Walkers) -> None:
        plans = self.plans(task, context, hosts)
        first, first_plan = next(iter(plans.items()))
        if first_plan.skipped_by is not None:
            self.explore_if_off(task, plans, context, hosts, lambda c, h: self._leaf(task, c, h))
        self.turn += 1
        once = (first_plan.once or task.module in ("add_host", "pause")) and context.play.batch != 1
        ran: list[Step] = []
        for host, plan in [(first, first_plan)] if once else plans.items():
            ran += self.add_steps(task, context, host, hosts[host], plan, once)
        if once and first_plan.once and context.play.many:
            self._compare_with_first(task, context, plans, ran)
        changes.apply(self, task, context, hosts, plans, ran, once)

    def add_steps(
        self,
        task: Task,
        context: Context,
        host: Host,
        claims: Claims,
        plan: Plan,
        once: bool = False,
    ) -> list[Step]:
        """Record a host's part in a task; give the steps that run."""
        ran = []
        if host in self.remaining:
            claims |= self.remaining[host]
        item_number = 0
        for outcome in plan.outcomes:
            item_number += bool(outcome.item)
            if outcome.skipped and not outcome.faults:
                continue
            step = Step(task, context, host, outcome, self.side)
            step.claims = claims | outcome.claims if claims else outcome.claims
            if claims and outcome.claims and contradictory(step.claims):
                continue
            step.turn, step.once, step.outer_claims = self.turn, once, claims
            step.item_number = item_number
            step.notified_by = self.handlers.running_for.get(host, ())
            if outcome.effects:
                step.machine = self.machine(host, context, outcome)
                self.resolver.resolve(step)
            self.trace.add(step, self.asserted.get(host, NO_CLAIMS))
            if not outcome.skipped:
                ran.append(step)
        return ran

    def add_faults(self, task: Task, context: Context, hosts: Walkers, *faults: Fault) -> None:
        """Record faults of the walk itself, such as a file that is not there."""
        if faults:
            outcome = Outcome(skipped=True)
            outcome.record(list(faults))
            for host, claims in hosts.items():
                self.add_steps(task, context, host, claims, Plan([outcome]))

    def _compare_with_first(
        self, task: Task, context: Context, plans: dict[Host, Plan], ran: list[Step]
    ) -> None:
        (first, first_plan), *others = plans.items()
        for other, plan in others:
            if plan is not first_plan and first_plan.outcomes:
                step = Step(task, context, first, first_plan.outcomes[0], self.side)
                step = ran[0] if ran else step
                conflict = OnceConflict(
                    step, other, tuple(first_plan.outcomes), tuple(plan.outcomes)
                )
                self.trace.once_conflicts.append(conflict)

    def machine(self, host: Host, context: Context, outcome: Outcome) -> Machine:
        delegate, values = outcome.delegate, context.keywords.values
        connection = values.get("connection")
        local = context.frame.task_vars.get("ansible_connection")
        key = (host, delegate, str(connection), local)
        if key not in self.machines:
            self.machines[key] = self._find_machine(host, context, delegate)
        return self.machines[key]

    def _find_machine(self, host: Host, context: Context, delegate: str | None) -> Machine:
        keywords = context.keywords
        target = host if delegate is None else self.fleet.host(delegate)
        if target is None:
            return unknown_machine(delegate or "")
        connection = keywords.values.get("connection") or self.project.config.get("transport")
        at = keywords.places.get("connection")
        frame = context.frame
        found: Machine | None = self.evaluate(
            target,
            frame,
            lambda: machine_of(self.evaluator, target, self.evaluator.value(connection), at),
        ).value
        if found is None:
            return unknown_machine(target.name)
        if delegate is None or has_holes(delegate):
            return found
        cause = keywords.places.get("delegate_to")
        return Machine(
            found.address,
            found.vague,
            shared=target is not host or found == CONTROLLER,
            cause=cause,
        )
