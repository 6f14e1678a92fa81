"""Evaluates a task for a host: its loop, its conditions, and what each item does."""

import re
from collections import Counter
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from lintrules import limits
from lintrules.jinja import access, lookups
from lintrules.jinja.binding import Bound
from lintrules.jinja.collection_filters import could_be_a_list
from lintrules.jinja.concealing import concealed
from lintrules.jinja.evaluator import Evaluator
from lintrules.jinja.filters import to_bool
from lintrules.project.tasks import FREE_FORM, Task
from lintrules.secrecy.names import is_secret_name
from lintrules.syntax.jinja import is_template
from lintrules.syntax.yaml_tree import located, position_of
from lintrules.trace.context import Keywords
from lintrules.trace.trace import Outcome
from lintrules.values.faults import UNDEFINED_KINDS, Fault, Kind, under
from lintrules.values.terms import Unknown, contradictory, named
from lintrules.variables.definitions import Definition, Source
from lintrules.variables.hosts import Host
from lintrules.variables.objects import Result
from lintrules.walk import actions
from lintrules.walk.session import Session

_MANY_ITEMS = 20
_FILE_KINDS = {"template": "templates", "include_vars": "vars", "include_tasks": "tasks"}
_FILE_KINDS["include"] = "tasks"


@dataclass(eq=False)
class Plan:
    outcomes: list[Outcome] = field(default_factory=list)
    once: bool = False
    # The loop's items are all there.
    complete: bool = True
    result: Result | None = None
    # When no item runs: the condition that stopped the first.
    skipped_by: Any = None
    past_limit: bool = False


def plan_for(session: Session, task: Task, keywords: Keywords, host: Host) -> Plan:
    evaluator = session.evaluator
    entry = evaluator.memo.find((task, keywords), host.view) or evaluator.run(
        host.view, (task, keywords), lambda: _Planner(session, task, keywords).plan()
    )
    plan: Plan = entry.value or Plan(past_limit=True)
    return plan


def is_about_the_host(condition: Any) -> bool:
    """Whether it asks only which host this is, and so is no switch."""
    text = str(condition)
    return ("inventory_hostname" in text or "group_names" in text) and not re.search(
        r"\b(?:and|or)\b", text
    )


def loop_definitions(
    evaluator: Evaluator, task: Task, item: Definition, index: int
) -> list[Definition]:
    fixed = evaluator.definitions.fixed
    found = [item, fixed("ansible_loop_var", task.loop_variable)]
    control = task.written.get("loop_control")
    if isinstance(control, dict) and isinstance(name := control.get("index_var"), str):
        known = not isinstance(item.value, Unknown)
        found.append(fixed(str(name), index if known else named(name), Source.LOOP))
    return found


def _drop_repeated_effects(outcomes: list[Outcome]) -> None:
    """The rules compare each effect with those before it, and the same one again tells nothing."""
    seen: Counter[object] = Counter()
    for outcome in outcomes if len(outcomes) > _MANY_ITEMS else ():
        key = outcome.effects, outcome.user, outcome.delegate, outcome.claims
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

    def plan(self) -> Plan:
        evaluator, task = self.evaluator, self.task
        plan = Plan()
        if "run_once" in self.keywords.values:
            plan.once = to_bool(evaluator.value(self.keywords.values["run_once"], task.at)) is True
        if "no_log" in self.keywords.values:
            self.no_log = (
                to_bool(evaluator.value(self.keywords.values["no_log"], task.at)) is not False
            )
        if self.no_log:
            self.session.reach.no_log_tasks.add(task)
        with Bound(evaluator) as bound:
            if task.module in _FILE_KINDS:
                bound.bind(evaluator.definitions.fixed("!file_kind", _FILE_KINDS[task.module]))
            if task.loop:
                self._loop(plan, bound)
            else:
                plan.outcomes.append(self._outcome(None, bound))
        if plan.outcomes and all(outcome.skipped for outcome in plan.outcomes):
            plan.skipped_by = plan.outcomes[0].skipped_by
        if task.register:
            plan.result = self._result(plan)
        evaluator.faults.clear()
        return plan

    def _loop(self, plan: Plan, bound: Bound) -> None:
        evaluator, task = self.evaluator, self.task
        # Remembered apart, so that other hosts and runs meet the very same items.
        found = evaluator.entry((task, "items"), self._items)
        (items, plan.complete), faults = found.value, list(found.faults)
        name = task.loop_variable
        outer = evaluator.definition(name)
        outer = outer if outer and outer.source is Source.LOOP else None
        for index, value in enumerate(items):
            evaluator.faults.clear()
            value = evaluator.opened(value)
            faults += evaluator.faults
            item = evaluator.definitions.fixed(name, value, Source.LOOP, task.at, hides=outer)
            for definition in loop_definitions(evaluator, task, item, index):
                bound.bind(definition)
            plan.outcomes.append(self._outcome(item, bound))
        _drop_repeated_effects(plan.outcomes)
        running = (outcome for outcome in plan.outcomes if not outcome.skipped)
        if (reads := actions.looked_up(faults)) and (first := next(running, None)):
            first.effects = (*reads, *first.effects)
        if faults:
            plan.outcomes.insert(0, self._loop_faults(faults, plan.outcomes))

    def _loop_faults(self, faults: list[Fault], outcomes: list[Outcome]) -> Outcome:
        """The loop is evaluated first, but a false `when` excuses what is undefined in it."""
        running = [outcome.claims for outcome in outcomes if not outcome.skipped]
        undefined = [fault for fault in faults if fault.kind in UNDEFINED_KINDS]
        faults = [fault for fault in faults if fault.kind not in UNDEFINED_KINDS]
        if running:
            faults += under(undefined, running[0])
        outcome = Outcome(skipped=True, skipped_by=outcomes[0].skipped_by if outcomes else None)
        outcome.record(faults)
        return outcome

    def _items(self) -> tuple[list[Any], bool]:
        evaluator = self.evaluator
        assert self.task.loop
        lookup, written = self.task.loop
        if lookup and isinstance(written, str) and not is_template(written):
            # Before Ansible 2.2, a bare name here meant the variable.
            if evaluator.definition(written.split(".")[0].split("|")[0].split("[")[0].strip()):
                written = located("{{ " + written + " }}", position_of(written, self.task.at))
        name = self.task.loop_variable
        value = evaluator.value(written, self.task.at, name if is_secret_name(name) else "")
        if lookup == "items" and isinstance(value, dict):
            # Its keys until Ansible 2.19, and since then the mapping itself.
            value = named("loop")
        if lookup and not isinstance(value, Unknown):
            terms = value if isinstance(value, list) else [value]
            value = lookups.run(evaluator, lookup, terms, {})
            if lookup == "first_found":
                evaluator.faults[:] = [f for f in evaluator.faults if f.kind not in UNDEFINED_KINDS]
        if not isinstance(value, list | Unknown):
            value = named("loop")
        items, complete = access.items_of(evaluator, value)
        complete = complete and not (
            lookup in ("items", "flattened") and any(map(could_be_a_list, items))
        )
        if len(items) > limits.LOOP_ITEMS:
            reason = f"the items of this loop past the limit of {limits.LOOP_ITEMS:,} are left out"
            evaluator.faults.append(Fault(Kind.LIMIT, "", self.task.at, reason))
            return [*items[: limits.LOOP_ITEMS], named("item")], False
        return items, complete

    def _outcome(self, item: Definition | None, bound: Bound) -> Outcome:
        evaluator, task = self.evaluator, self.task
        evaluator.faults.clear()
        outer_reads, evaluator.reads = evaluator.reads, set()
        false, claims = evaluator.conditions(self.keywords.when, task.at)
        if "never" in self.keywords.values:
            claims |= {("tagged never", True)}
        faults = list(evaluator.faults)
        if false is not None or contradictory(claims):
            outcome = Outcome(item, skipped=True, skipped_by=false)
            faults += actions.delegate_faults(evaluator, task, self.keywords)
        else:
            evaluator.faults.clear()
            outcome = actions.act(self.session, task, self.keywords, item, bound)
            faults += under(evaluator.faults, claims)
            if task.module == "set_fact" and item:
                self._carry_facts(outcome, bound)
        outcome.claims, outcome.no_log = claims, self.no_log
        outcome.record(faults)
        outcome.reads = frozenset(evaluator.reads)
        evaluator.reads |= outer_reads
        return outcome

    def _carry_facts(self, outcome: Outcome, bound: Bound) -> None:
        """Each item sees the facts that the items before it set."""
        assert outcome.item
        unsure = outcome.claims or isinstance(outcome.item.value, Unknown)
        # The evaluated arguments are shared with other outcomes.
        outcome.arguments = copy(outcome.arguments)
        for name, value in outcome.arguments.items():
            if isinstance(name, str) and name != FREE_FORM:
                if unsure:
                    value = outcome.arguments[name] = named(name, per_host=True)
                bound.bind(self.evaluator.definitions.fixed(name, value, Source.FACT))

    def _result(self, plan: Plan) -> Result:
        registration = self.session.registration(self.task)

        def result_of(outcome: Outcome, index: int = 0) -> Result:
            result = Result(registration, per_host=not plan.once, index=index)
            result.skipped, result.needs = outcome.skipped, outcome.claims
            result.switched_off = outcome.skipped and not is_about_the_host(outcome.skipped_by)
            if outcome.item:
                name, value = outcome.item.name, outcome.item.value
                is_secret = self.no_log and "no_log" in self.keywords.values
                result.known = {name: concealed(value, name) if is_secret else value}
            return result

        if not self.task.loop:
            outcome = plan.outcomes[0]
            key = (self.task, plan.once, outcome.skipped, outcome.skipped_by, outcome.claims)
            shared: Result = self.session.cache.setdefault(key, result_of(outcome))
            return shared
        items = [outcome for outcome in plan.outcomes if outcome.item]
        result = Result(registration, per_host=not plan.once)
        result.looped = True
        results = [result_of(outcome, index) for index, outcome in enumerate(items, 1)]
        result.known = {"results": results if plan.complete else result.part("results")}
        if plan.complete and all(outcome.skipped for outcome in items):
            result.skipped = result.switched_off = True
        return result
