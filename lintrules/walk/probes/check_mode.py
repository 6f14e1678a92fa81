"""Probes `--check`.

A name that such a run leaves otherwise has a shadow: the definition that it would have there. A
task that reads one is planned with it, and so may give its own names a shadow. A shadow belongs to
the definition that it stands beside, and so ends when a later task replaces that.
"""

from collections.abc import Hashable, Iterator

from lintrules.knowledge.check_mode import CHECK_MODE
from lintrules.project.flags import Flag, Flags
from lintrules.project.tasks import FREE_FORM, Task
from lintrules.syntax.jinja import names_in_condition
from lintrules.trace.context import Context, PlayRun, Walkers
from lintrules.trace.simulations import simulation_for
from lintrules.trace.steps import Step
from lintrules.values.faults import Kind
from lintrules.values.guards import NEVER
from lintrules.variables.definitions import Definition, Source
from lintrules.variables.hosts import Host
from lintrules.walk.flag_variables import variables_of_flags
from lintrules.walk.include_names import INCLUDE_MODULES
from lintrules.walk.kept import Plan
from lintrules.walk.probes.trial import Trial, runs_of
from lintrules.walk.registering import executed
from lintrules.walk.simulating import simulated
from lintrules.walk.state import RunState

_FLAGS = Flags(check=True)
# Among the needs of an include, beside `Flag.CHECK`: it is certainly not followed in such a run.
_CERTAINLY = object()


class CheckProbe:
    def __init__(self, state: RunState) -> None:
        self._state = state
        self._variables = variables_of_flags(state, _FLAGS)
        # None for a name that is not defined.
        self._shadows: dict[tuple[Host, str, Definition | None], Definition | None] = {}
        self._names = {CHECK_MODE}
        # Those whose shadow has certainly ended the run. Further readers would tell nothing new.
        self._fatal: set[Definition] = set()
        self._tried: dict[Hashable, Plan] = {}
        # Those that the current task gives, until it has made its own definitions.
        self._coming: list[tuple[Host, str, Definition | None]] = []
        # With the play, or with None for a host that the project itself refuses such a run.
        self._ended: set[tuple[Host, PlayRun | None]] = set()

    def hosts_to_try(self, task: Task, context: Context, plans: dict[Host, Plan]) -> list[Host]:
        if task.register or Flag.CHECK in context.needs or context.tagged.is_exempt or self._ended:
            return list(plans)
        names = self._names
        return [host for host, plan in plans.items() if not names.isdisjoint(plan.reads)]

    def run(self, trial: Trial, ran: list[Step]) -> tuple[object, ...]:
        state, task, context, host = trial[:4]
        own = (step for step in ran if step.host is host)
        is_past_the_end = self._fatal and not self._fatal.isdisjoint(self._read(trial))
        is_unreached = Flag.CHECK in context.needs or is_past_the_end
        if (is_certain := self._is_left_out(trial)) or is_unreached:
            state.trace.partial.spared.update(own)
            if is_certain:
                self._coming += [
                    (host, n, self._shadow(host, n)) for n in _names_made_by(trial.plan, task)
                ]
            return ()
        tried = self._planned(trial)
        if tried is not trial.plan:
            if task.module in INCLUDE_MODULES:
                return self._needs_of_include(trial, tried)
            if _is_spared(trial, tried):
                state.trace.partial.spared.update(own)
        if task.register and any(
            simulation_for(state.trace, task, context, o) for o in tried.outcomes
        ):
            tried = simulated(state, task, context, host.view, tried)
        if tried is not trial.plan and not self._ends_the_run(trial, tried):
            self._coming += ((host, *each) for each in self._made(trial, tried))
        return ()

    def _read(self, trial: Trial) -> list[Definition | None]:
        """The definitions that it reads, of the names that have had a shadow."""
        return [trial.host.set.get(str(name)) for name in self._names & trial.plan.reads]

    def _planned(self, trial: Trial) -> Plan:
        host, fleet = trial.host, self._state.fleet
        if not (read := self._names & trial.plan.reads):
            return trial.plan
        shadows = {n: self._shadow(host, n) for n in sorted(map(str, read))}
        if CHECK_MODE not in read and all(host.set.get(n) is s for n, s in shadows.items()):
            return trial.plan
        key = trial.plan, trial.outer, *shadows.values()
        if key not in self._tried:
            with fleet.supposing():
                for name, shadow in shadows.items():
                    fleet.assign(host, host.set, name, shadow)
                self._tried[key] = trial.planned(self._variables)
        return self._tried[key]

    def _shadow(self, host: Host, name: str) -> Definition | None:
        own = host.set.get(name)
        return self._shadows.get((host, name, own), own)

    def _is_left_out(self, trial: Trial) -> bool:
        state, _, context, host = trial[:4]
        if _CERTAINLY in context.needs:
            return True
        if self._ended and not self._ended.isdisjoint([(host, None), (host, context.play)]):
            return True

        def is_silent(step: Step) -> bool:
            way = simulation_for(state.trace, step.task, step.context, step.outcome)
            return step in state.trace.partial.spared or bool(way and way.is_skipped)

        return bool(trial.notified_by) and all(map(is_silent, trial.notified_by))

    def _needs_of_include(self, trial: Trial, tried: Plan) -> tuple[object, ...]:
        if trial.is_turned_on(tried):
            self._forget(trial.host)
        if trial.note_breaks(tried, _FLAGS) or trial.differs(tried):
            return (Flag.CHECK, _CERTAINLY) if runs_of(tried) is NEVER else (Flag.CHECK,)
        return ()

    def _ends_the_run(self, trial: Trial, tried: Plan) -> bool:
        """By a fault, or as the project wants it to."""
        task, host = trial.task, trial.host
        breaks = trial.note_breaks(tried, _FLAGS)
        if breaks and breaks[0].ends_every_run:
            read = [each for each in self._read(trial) if each]
            self._fatal.update(read if len(read) == 1 else ())
        if breaks and breaks[0].fault.kind is Kind.STOPPED and CHECK_MODE in tried.reads:
            self._ended.add((host, None))
        elif trial.is_turned_on(tried):
            if task.module == "meta" and str(task.arguments.get(FREE_FORM)).startswith("end_"):
                self._ended.add((host, trial.context.play))
            elif task.module == "include_vars":
                self._forget(host)
        return bool(breaks)

    def _made(self, trial: Trial, tried: Plan) -> Iterator[tuple[str, Definition | None]]:
        state, task, _, host = trial[:4]
        fixed, where, reached = state.definitions.fixed, state.definitions.where, trial.reached
        is_secret = any(outcome.no_log for outcome in tried.outcomes)
        if task.module == "set_fact" and tried.complete and not is_secret:
            for name in {*_names_made_by(trial.plan, task), *_names_made_by(tried, task)}:
                shadow = self._shadow(host, name)
                for outcome in tried.outcomes:
                    if name in outcome.arguments and not outcome.skipped:
                        new = fixed(name, outcome.arguments[name], Source.FACT, task.at)
                        shadow = where(reached & outcome.guard, new, shadow)
                yield name, shadow
        if task.register and tried.result and tried.result is not trial.plan.result:
            result = executed(
                state.session, tried.result, state.executions[host, task], reached, False
            )
            new = fixed(task.register, result, Source.REGISTERED, task.register_at)
            yield task.register, where(reached, new, self._shadow(host, task.register))

    def settle(self) -> None:
        for host, name, shadow in self._coming:
            if (own := host.set.get(name)) is not shadow:
                self._names.add(name)
            self._shadows[host, name, own] = shadow
        self._coming.clear()

    def note_skipped(self, condition: str, hosts: Walkers) -> None:
        names = self._names.intersection(names_in_condition(condition))
        for host in hosts if names else ():
            if CHECK_MODE in names or any(
                self._shadow(host, n) is not host.set.get(n) for n in names
            ):
                self._forget(host)

    def _forget(self, host: Host) -> None:
        """Tasks that only such a run takes may have set any name."""
        self._shadows = {key: each for key, each in self._shadows.items() if key[0] is not host}


def _is_spared(trial: Trial, tried: Plan) -> bool:
    is_ignored = any(outcome.ignores for outcome in tried.outcomes)
    return is_ignored or not runs_of(trial.plan).implies(runs_of(tried))


def _names_made_by(plan: Plan, task: Task) -> list[str]:
    outcomes = plan.outcomes if task.module == "set_fact" else ()
    facts = (str(name) for outcome in outcomes for name in outcome.arguments if name != "cacheable")
    return [*facts, *filter(None, [task.register])]
