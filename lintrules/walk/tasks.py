"""Walks a list of tasks for a set of hosts, in step, as Ansible's linear strategy does.

A host carries the guard under which it reaches a place. An undecided condition stops nothing: the
task is walked, and what it defines holds under its guard. So one walk stands for all the runs that
differ by platform or at run time. A task whose condition is false gets a side walk.
"""

from functools import partial

from lintrules.project.tasks import Task, leaves
from lintrules.syntax.jinja import names_in_condition
from lintrules.syntax.yaml_tree import Yaml
from lintrules.trace.context import Context, Walkers, with_environment
from lintrules.trace.steps import Step
from lintrules.trace.trace import OnceConflict
from lintrules.values.choices import Choice, Owner, Taken
from lintrules.values.guards import Guard, taken
from lintrules.variables.hosts import Host
from lintrules.walk import changes, includes, role_walk
from lintrules.walk.include_names import INCLUDE_MODULES, is_static
from lintrules.walk.kept import Plan
from lintrules.walk.planning import may_fail_though_skipped
from lintrules.walk.walk import Walk

# Ansible lets these run though their `environment` is undefined.
_WITHOUT_ENVIRONMENT = ("setup", "gather_facts", "meta")
_FAILURE = "failure in "


class TaskWalk(Walk):
    def tasks(self, tasks: list[Task], context: Context, hosts: Walkers) -> None:
        for task in tasks:
            if ended := self.standing.ended:
                hosts = {host: guard for host, guard in hosts.items() if host not in ended}
            if not hosts:
                return
            is_overridden = isinstance(context.off, str) and _has_vars_for(task, context.off)
            self._task(task, context._replace(off=None) if is_overridden else context, hosts)
            if isinstance(context.off, str) and _registers_any(task, context.off):
                # Each task evaluates an inherited condition anew, and this one may now hold.
                context = context._replace(off=None)

    def _task(self, task: Task, context: Context, hosts: Walkers) -> None:
        if context.is_completed and not (task.is_block or is_static(task)):
            return
        if task in self.passed_by:
            return
        self.spend(task)
        self.trace.reach(task, context, hosts, self.side)
        if self.watcher:
            self.watcher.reached(task, context, hosts)
        if task.module in INCLUDE_MODULES:
            enter = (
                role_walk.include_role if task.module.endswith("_role") else includes.include_file
            )
            includes.walk_include(self, task, context, hosts, enter)
        elif task.is_block:
            inner = with_environment(self.inside(context, task.written), task.written)
            self.guarded(task.written, inner, hosts, partial(self._block, task))
        elif self.wanted is None or task in self.wanted or changes.changes_the_state(task):
            if any(self.flags) and self.leaves_out(task, self.inside(context, task.written)):
                return
            if context.off is None or may_fail_though_skipped(task):
                self._leaf(task, self.inside(context, task.written), hosts)
            else:
                changes.pass_over(self, task, context, hosts)

    def _block(self, task: Task, context: Context, hosts: Walkers) -> None:
        if rescue := task.sections["rescue"]:
            given = dict(self.standing.given)
            self.tasks(task.sections["block"], context._replace(rescued=True), hosts)
            # A host that an assertion has stopped goes on here.
            self.standing.given = given
            failed = _failure_in(task)
            after_failure = {host: guard & failed for host, guard in hosts.items()}
            self.tasks(rescue, context._replace(rescuing=True), after_failure)
        else:
            is_followed_up = context.is_followed_up or bool(task.sections["always"])
            self.tasks(
                task.sections["block"], context._replace(is_followed_up=is_followed_up), hosts
            )
        self.tasks(task.sections["always"], context, hosts)

    def _leaf(self, task: Task, context: Context, hosts: Walkers) -> None:
        plans = self.plans(task, context, hosts)
        first, first_plan = next(iter(plans.items()))
        if not self.is_retrial:
            self.switches.note(task, context, first.view, self.turn)
        if first_plan.skipped_by is not None and context.off is None:
            self.explore_if_off(task, plans, context, hosts, partial(self._leaf, task))
        self.turn += 1
        is_once = first_plan.once and not context.play.is_free
        once = (is_once or task.module in ("add_host", "pause")) and context.play.batch != 1
        ran: list[Step] = []
        for host, plan in [(first, first_plan)] if once else plans.items():
            ran += self.add_steps(task, context, host, hosts[host], plan, once)
        if once and is_once and context.play.many:
            self._compare_with_first(task, context, hosts, plans, ran)
        for written in (
            context.environments if ran and task.module not in _WITHOUT_ENVIRONMENT else ()
        ):
            self._check_environment(written, ran)
        self.probes.try_task(task, context, hosts, plans, ran)
        changes.apply(self, task, hosts, plans, ran, once)
        self.probes.note_made(task, context, hosts, first_plan, ran)

    def _check_environment(self, written: Yaml, ran: list[Step]) -> None:
        """One that a task inherits is evaluated for the first that certainly runs."""
        evaluator = self.evaluator
        for step in ran:
            if (id(written), step.host) not in self.environments_seen and not (
                step.side or step.undecided or step.outcome.item
            ):
                self.environments_seen.add((id(written), step.host))
                whole = self.evaluate(
                    step.host,
                    step.context.frame,
                    lambda: evaluator.used_whole(evaluator.value(written)),
                )
                self.add_faults(step.task, step.context, {step.host: step.guard}, *whole.faults)

    def _compare_with_first(
        self, task: Task, context: Context, hosts: Walkers, plans: dict[Host, Plan], ran: list[Step]
    ) -> None:
        (first, first_plan), *others = plans.items()
        for other, plan in others:
            if plan is not first_plan and first_plan.outcomes:
                skipped = Step(task, context, first, first_plan.outcomes[0], self.side)
                skipped.guard = skipped.outer = self.standing.reach(first, hosts[first])
                step = ran[0] if ran else skipped
                outcomes = tuple(first_plan.outcomes), tuple(plan.outcomes)
                self.trace.once_conflicts.append(OnceConflict(step, other, *outcomes))


def _registers_any(task: Task, condition: str) -> bool:
    names = names_in_condition(condition)
    return any(each.register in names for each in leaves([task]))


def _has_vars_for(task: Task, condition: str) -> bool:
    """An inherited condition sees the task's own variables."""
    own = task.written.get("vars")
    return isinstance(own, dict) and not own.keys().isdisjoint(names_in_condition(condition))


def _failure_in(block: Task) -> Guard:
    def words(way: Taken) -> str:
        return f"the block on line {block.at.line} {'fails' if way is True else 'does not fail'}"

    return taken(Choice(f"{_FAILURE}{block.at}", Owner.RUN_TIME, words, per_host=True))


def is_a_blocks_failure(choice: Choice) -> bool:
    return choice.key.startswith(_FAILURE, 1)
