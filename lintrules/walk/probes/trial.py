"""One task for one host, planned as a partial run would meet it."""

from collections.abc import Mapping
from typing import NamedTuple

from lintrules.knowledge.facts import Gathered
from lintrules.project.flags import Flags
from lintrules.project.tasks import Task
from lintrules.trace.context import Context
from lintrules.trace.partial_runs import FACTS, Break
from lintrules.trace.steps import Step
from lintrules.values.guards import NEVER, Guard, any_of
from lintrules.variables.definitions import Definition
from lintrules.variables.hosts import Host
from lintrules.variables.questions import Key, groups_asked
from lintrules.walk.comparing import faults_met, may_break, new_faults
from lintrules.walk.kept import Plan
from lintrules.walk.planning import plan_for
from lintrules.walk.state import RunState


def runs_of(plan: Plan) -> Guard:
    return any_of(outcome.guard for outcome in plan.outcomes if not outcome.skipped)


class Trial(NamedTuple):
    state: RunState
    task: Task
    context: Context
    host: Host
    outer: Guard
    # That of the whole run.
    plan: Plan
    notified_by: tuple[Step, ...]

    @property
    def reached(self) -> Guard:
        return self.state.standing.reach(self.host, self.outer)

    @property
    def reads_made_groups(self) -> bool:
        """A partial run may well put other hosts in those."""
        fleet, groups = self.state.fleet, groups_asked(self.plan.reads)
        made = fleet.made_by_key
        return any(g in made or fleet.is_made_open(g) for g in groups) or (
            bool(made) and "group_names" in self.plan.reads
        )

    def take_away(self, host: Host, name: str) -> None:
        """As if no task had made it."""
        fleet = self.state.fleet
        if name == FACTS:
            fleet.set_gathered(host, Gathered(stored=host.gathered.stored))
        for layer in (host.set, host.included):
            fleet.assign(host, layer, name, None)

    def planned(self, answers: Mapping[str, Definition] | Mapping[Key, Definition]) -> Plan:
        """With these in place of Ansible's own variables, or of the answers to questions."""
        view, session, keywords = self.host.view, self.state.session, self.context.keywords
        view.enter(self.context.frame, self.reached)
        view.update(answers.items())
        plan = plan_for(session, self.task, keywords, view, self.plan.is_cut)
        for key in answers:
            view.pop(key, None)
        return plan

    def note_breaks(self, tried: Plan, flags: Flags) -> list[Break]:
        state, task, found = self.state, self.task, list[Break]()
        if not any(may_break(task, outcome) for outcome in tried.outcomes):
            return found
        met = faults_met(task, self.plan.outcomes)
        for outcome in tried.outcomes:
            for fault in new_faults(task, outcome, met):
                step = Step(task, self.context, self.host, outcome, state.side)
                step.outer, step.given = self.reached, state.standing.given.get(self.host, ())
                step.guard = step.outer if outcome.skipped else step.outer & outcome.guard
                step.index, step.turn = len(state.trace.steps), state.turn
                step.notified_by = self.notified_by
                if step.outer & fault.guard is not NEVER:
                    found.append(Break(step, fault, flags, step.index))
            if found:
                break
        state.trace.partial.breaks += found
        return found

    def differs(self, tried: Plan) -> bool:
        """For an include: whether it may bring other tasks, or bring them in other runs."""

        def brought(plan: Plan) -> list[object]:
            return [(o.guard, o.item, o.arguments) for o in plan.outcomes if not o.skipped]

        return tried is not self.plan and brought(tried) != brought(self.plan)

    def is_turned_on(self, tried: Plan) -> bool:
        """Whether it runs where the whole run skips it."""
        return not runs_of(tried).implies(runs_of(self.plan))
