"""Evaluates a task for a host: its loop, its conditions, and what each item does.

The order is Ansible's: the loop, then for each item `when`, the arguments and the keywords that see
the result. A plan changes nothing, so hosts that read the same definitions share one.
"""

from collections import Counter
from copy import copy
from functools import partial

from lintrules import limits
from lintrules.jinja import access, lookups, mismatches
from lintrules.jinja.access import Items
from lintrules.jinja.binding import Bound
from lintrules.jinja.collection_filters import could_be_a_list
from lintrules.jinja.evaluation import entered
from lintrules.jinja.first_found import IS_A_LOOP, NO_CANDIDATE
from lintrules.jinja.operations import to_flag
from lintrules.jinja.scope import Scope
from lintrules.knowledge.releases import Change
from lintrules.project.tasks import FREE_FORM, Task
from lintrules.secrecy.names import is_secret_name
from lintrules.syntax.jinja import is_template
from lintrules.syntax.yaml_tree import located, position_of
from lintrules.trace.context import Keywords
from lintrules.trace.steps import Outcome
from lintrules.values.faults import UNDEFINED_KINDS, Fault, Kind, in_arm, under
from lintrules.values.guarded import Guarded
from lintrules.values.guards import ALWAYS, NEVER, Guard, any_of
from lintrules.values.partial_runs import ASKED_FOR
from lintrules.values.terms import OMIT, Record, Unknown, Value, placeholder
from lintrules.variables.definitions import Definition, Source
from lintrules.variables.hosts import View
from lintrules.variables.memo import Entry
from lintrules.variables.questions import FILE_KIND, Key
from lintrules.variables.structures import Deferred
from lintrules.walk import actions, loop_control
from lintrules.walk.kept import Plan
from lintrules.walk.registering import constant_result, result_of_plan
from lintrules.walk.session import Session

_MANY_ITEMS = 20
_FILE_KINDS = {"template": "templates", "include_vars": "vars", "include_tasks": "tasks"}
_FILE_KINDS["include"] = "tasks"


def kept_plan(
    session: Session, task: Task, keywords: Keywords, view: View, is_cut: bool = False
) -> Entry[Plan] | None:
    return session.kept.plans.find((task, keywords, is_cut), view)


def plan_for(
    session: Session, task: Task, keywords: Keywords, view: View, is_cut: bool = False
) -> Plan:
    if found := kept_plan(session, task, keywords, view, is_cut):
        return found.value
    made = session.evaluator.run(view, partial(_Planner(session, task, keywords).plan, is_cut))
    plan = made.value or Plan(past_limit=True)
    plan.reads, plan.work = made.reads, session.evaluator.steps
    session.kept.plans.store((task, keywords, is_cut), view, Entry(plan, (), made.reads))
    return plan


def may_fail_though_skipped(task: Task) -> bool:
    return task.loop is not None and (
        "label" in task.loop_control or "first_found" in str(task.loop)
    )


def _drop_repeated_effects(outcomes: list[Outcome]) -> None:
    """The rules compare each effect with those before it, and the same one again tells nothing."""
    seen: Counter[object] = Counter()
    for outcome in outcomes if len(outcomes) > _MANY_ITEMS else ():
        key = outcome.effects, outcome.user, outcome.delegate, outcome.guard
        seen[key] += 1
        if seen[key] > _MANY_ITEMS:
            outcome.effects = ()


class _Planner:
    def __init__(self, session: Session, task: Task, keywords: Keywords) -> None:
        self.session = session
        self.evaluator = session.evaluator
        self.task = task
        self.keywords = keywords
        self.no_log = session.project.config.hides_all_tasks
        # For a task that is skipped: the runs that get as far as its false condition.
        self._before = ALWAYS

    def plan(self, is_cut: bool) -> Plan:
        evaluator, task = self.evaluator, self.task
        plan = Plan(is_cut=is_cut)
        if "run_once" in self.keywords.values:
            plan.once = to_flag(evaluator.value(self.keywords.values["run_once"], task.at)) is True
        if "no_log" in self.keywords.values:
            self.no_log = (
                to_flag(evaluator.value(self.keywords.values["no_log"], task.at)) is not False
            )
        if self.no_log:
            self.session.reach.no_log_tasks.add(task)
        with Bound(evaluator) as bound:
            if task.module in _FILE_KINDS:
                bound.bind(evaluator.definitions.fixed("", _FILE_KINDS[task.module]), FILE_KIND)
            if task.loop:
                self._loop(plan, bound)
            else:
                plan.outcomes.append(self._outcome(None, bound))
        if plan.outcomes and all(outcome.skipped for outcome in plan.outcomes):
            plan.skipped_by = plan.outcomes[0].skipped_by
        if task.register:
            plan.result = result_of_plan(
                self.session,
                task,
                plan,
                self._before,
                is_secret=self.no_log and "no_log" in self.keywords.values,
                skips_no_item=loop_control.only_ask_for_items(task, self.keywords.when),
            )
        evaluator.faults.clear()
        return plan

    def _loop(self, plan: Plan, bound: Bound) -> None:
        evaluator, task = self.evaluator, self.task
        # Remembered apart, so that other hosts and runs meet the very same items.
        compute = self._any_item if plan.is_cut else self._items
        found = evaluator.remembered(self.session.kept.items, (task, plan.is_cut), compute)
        (visits, plan.complete), faults = found.value, list(found.faults)
        name = task.loop_variable
        outer = evaluator.definition(name)
        outer = outer if outer and outer.source is Source.LOOP else None
        goes_on, items = ALWAYS, [value for _, value in visits] if plan.complete else None
        for index, (visited, value) in enumerate(visits):
            evaluator.faults.clear()
            value = evaluator.opened(value)
            faults += in_arm(evaluator.faults, visited)
            item = evaluator.definitions.fixed(name, value, Source.LOOP, task.at, hides=outer)
            names = loop_control.names_of_item(evaluator, task, item, index, items)
            for definition in names:
                bound.bind(definition)
            outcome = self._outcome(item, bound, visited, goes_on)
            outcome.loop_names = names
            plan.outcomes.append(outcome)
            goes_on &= ~self._after_an_item(outcome, bound, visited & goes_on)
            if goes_on is NEVER:
                break
        plan.complete &= goes_on in (ALWAYS, NEVER)
        _drop_repeated_effects(plan.outcomes)
        running = (outcome for outcome in plan.outcomes if not outcome.skipped)
        if (reads := actions.looked_up(faults)) and (first := next(running, None)):
            first.effects = (*reads, *first.effects)
        if faults:
            plan.outcomes.insert(0, self._loop_faults(faults, plan.outcomes, found.reads))

    def _after_an_item(self, outcome: Outcome, bound: Bound, visited: Guard) -> Guard:
        """Gives the runs in which the loop ends with it."""
        evaluator, task = self.evaluator, self.task
        if task.register:
            # The later items see its result under the registered name.
            own = constant_result(self.session, task, in_progress=True)
            bound.bind(evaluator.definitions.fixed(task.register, own, Source.REGISTERED))
        if not task.loop_control:
            return NEVER
        evaluator.faults.clear()
        ends = loop_control.after_an_item(evaluator, task)
        outcome.add_faults(under(evaluator.faults, visited))
        return ends

    def _loop_faults(
        self, faults: list[Fault], outcomes: list[Outcome], reads: frozenset[Key]
    ) -> Outcome:
        """The loop is evaluated first, but a false `when` excuses what is undefined in it."""
        runs = any_of(outcome.guard for outcome in outcomes if not outcome.skipped)
        undefined = [fault for fault in faults if fault.kind in UNDEFINED_KINDS]
        faults = [fault for fault in faults if fault.kind not in UNDEFINED_KINDS]
        # Without a loop there is no item, so a test for one is false.
        asks = f"{self.task.loop_variable} is defined"
        tests = (each for when in self.keywords.when for each in str(when).split(" and "))
        faults += [] if asks in (each.strip("() ") for each in tests) else under(undefined, runs)
        # Where the task runs, those names are inputs. A lookup that fails is not excused.
        lookups_failed = (fault for fault in undefined if fault.detail == NO_CANDIDATE)
        faults += [f._replace(kind=Kind.NO_FILE) for f in lookups_failed if runs is NEVER]
        skipped_by = outcomes[0].skipped_by if outcomes else None
        outcome = Outcome(skipped=True, skipped_by=skipped_by, reads=reads)
        outcome.record(faults)
        return outcome

    def _any_item(self) -> Items:
        reason = (
            f"with the loops around it, this loop is past the limit of {limits.NESTED_ITEMS:,}"
            " items, so only its first rounds were followed"
        )
        self.evaluator.record(Fault(Kind.LIMIT, "", self.task.at, reason))
        return Items([(ALWAYS, placeholder("item", str(self.task.at)))], False)

    def _items(self) -> Items:
        evaluator = self.evaluator
        assert self.task.loop
        lookup, written = self.task.loop
        if lookup and isinstance(written, str) and not is_template(written):
            # Before Ansible 2.2, a bare name here meant the variable.
            meant = evaluator.definition(written.split(".")[0].split("|")[0].split("[")[0].strip())
            if meant:
                if lookup in ("items", "dict"):
                    self._note_bare_name(written, meant)
                written = located("{{ " + written + " }}", position_of(written, self.task.at))
        name = self.task.loop_variable
        start = len(evaluator.faults)
        value = evaluator.value(written, self.task.at, name if is_secret_name(name) else "")
        if lookup == "first_found" and isinstance(written, list):
            # Every release passes over a candidate that reads an undefined name.
            met = evaluator.faults[start:]
            evaluator.faults[start:] = [each for each in met if each.kind is not Kind.UNDEFINED]
        look_up = partial(self._looked_up, lookup)
        with entered(evaluator, Scope(position_of(written, self.task.at))):
            if lookup:
                lookups.check_name(evaluator, self.task.loop_lookup)
            value = evaluator.each(look_up, value) if type(value) is Guarded else look_up(value)
            # All items are templated before the first is used.
            for item in value if isinstance(value, list) else ():
                if isinstance(item, (list, dict)):
                    evaluator.read_whole(item)
        if not isinstance(value, (list, Unknown)):
            value = placeholder("loop", str(self.task.at))
        visits, complete = access.items_of(evaluator, value)
        visits = [(guard, self._without_omitted(item)) for guard, item in visits]
        if lookup in ("items", "flattened") and any(could_be_a_list(item) for _, item in visits):
            visits = [each for visit in visits for each in self._flattened(*visit)]
            complete = False
        if len(visits) > limits.LOOP_ITEMS:
            reason = f"the items of this loop past the limit of {limits.LOOP_ITEMS:,} are left out"
            evaluator.record(Fault(Kind.LIMIT, "", self.task.at, reason))
            rest = ALWAYS, placeholder("item", str(self.task.at))
            return Items([*visits[: limits.LOOP_ITEMS], rest], False)
        return Items(visits, complete)

    def _note_bare_name(self, written: str, definition: Definition) -> None:
        evaluator, task = self.evaluator, self.task
        # A package may be named as a variable is, which then holds its version or a switch.
        if isinstance(definition.value, (list, dict)) or "_" in definition.name:
            detail = f"without braces, this loops over the very text '{written}'"
            at = position_of(written, task.at)
            evaluator.record(Fault(Kind.WRONG_TYPE, "bare name", at, detail))

    def _looked_up(self, lookup: str, terms: Value) -> Value:
        evaluator = self.evaluator
        if not lookup:
            mismatches.check_loop(evaluator, terms)
        if not lookup or isinstance(terms, Unknown):
            return terms
        if (
            lookup == "items"
            and isinstance(terms, dict)
            and not evaluator.release.has(Change.WHOLE_MAPPING_ITEM)
        ):
            return list(terms)
        options: dict[str, Value] = {IS_A_LOOP: True} if lookup == "first_found" else {}
        return lookups.run(
            evaluator, lookup, terms if isinstance(terms, list) else [terms], options
        )

    def _without_omitted(self, item: Value) -> Value:
        """An older release keeps the marker, and its read is what fails after an upgrade."""
        if not (isinstance(item, dict) and any(each is OMIT for each in item.values())):
            return item
        evaluator, kept = self.evaluator, Record()
        kept.at, later = position_of(item, self.task.at), evaluator.since(Change.OMIT_DROPS_ENTRIES)
        for key, value in item.items():
            if value is not OMIT:
                kept[key] = value
            elif later is not ALWAYS:
                kept[key] = Deferred(
                    OMIT, [Fault(Kind.NO_KEY, str(key), self.task.module_at, bad=later)]
                )
        return kept

    def _flattened(self, visited: Guard, item: Value) -> list[tuple[Guard, Value]]:
        """An entry that is known to be a list, though not of what, gives its items."""
        if type(item) is Guarded and any(isinstance(arm, list) for _, arm in item.arms):
            arms = ((visited & guard, arm) for guard, arm in item.arms)
            return [
                (g, each) for g, arm in arms for each in (arm if isinstance(arm, list) else [arm])
            ]
        if (
            isinstance(item, Unknown)
            and item.shape.of_type is list
            and not isinstance(item, Deferred)
        ):
            return [(visited & g, each) for g, each in access.items_of(self.evaluator, item).visits]
        return [(visited, item)]

    def _outcome(
        self,
        item: Definition | None,
        bound: Bound,
        visited: Guard = ALWAYS,
        goes_on: Guard = ALWAYS,
    ) -> Outcome:
        evaluator, task = self.evaluator, self.task
        evaluator.faults.clear()
        outer_reads, evaluator.reads = evaluator.reads, set()
        guard, false, before = evaluator.conditions(self.keywords.when, task.at)
        if visited is not ALWAYS:
            guard &= visited.as_expected
        if goes_on is not ALWAYS:
            guard, visited = guard & goes_on, visited & goes_on
        if self.keywords.is_left_out:
            guard, visited = guard & ASKED_FOR, visited & ASKED_FOR
        faults = under(evaluator.faults, visited) if evaluator.faults else []
        if guard is NEVER:
            outcome = Outcome(item, skipped=True, skipped_by=false)
            self._before = before
            faults += actions.delegate_faults(evaluator, task, self.keywords)
        else:
            evaluator.faults.clear()
            outcome = actions.act(self.session, task, self.keywords, item, bound)
            faults += under(evaluator.faults, guard & visited) if evaluator.faults else []
        outcome.guard, outcome.no_log = guard, self.no_log
        if task.module == "set_fact" and item and not outcome.skipped:
            self._carry_facts(outcome, bound)
        outcome.record(faults)
        outcome.reads = evaluator.frozen_reads()
        outer_reads |= outcome.reads
        evaluator.reads = outer_reads
        return outcome

    def _carry_facts(self, outcome: Outcome, bound: Bound) -> None:
        """Each item sees the facts that the items before it set."""
        assert outcome.item
        unsure = outcome.guard is not ALWAYS or isinstance(outcome.item.value, Unknown)
        # The evaluated arguments are shared with other outcomes.
        outcome.arguments = copy(outcome.arguments)
        for name, value in outcome.arguments.items():
            if isinstance(name, str) and name != FREE_FORM:
                if unsure:
                    value = outcome.arguments[name] = placeholder(name, value, per_host=True)
                bound.bind(self.evaluator.definitions.fixed(name, value, Source.FACT))
