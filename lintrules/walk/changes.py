"""What a task changes for the rest of the walk: variables, facts, groups and the hosts left."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from lintrules.knowledge.facts import MINIMAL, Gathered
from lintrules.project.tasks import FREE_FORM, Task
from lintrules.syntax.yaml_tree import as_list, position_of
from lintrules.trace.context import Context, Walkers
from lintrules.trace.trace import Step, User
from lintrules.values.faults import Kind
from lintrules.values.terms import (
    NO_CLAIMS,
    Claims,
    Unknown,
    derive,
    has_holes,
    is_known,
    named,
    to_text,
)
from lintrules.variables.definitions import Source
from lintrules.variables.hosts import Host, Unseen
from lintrules.variables.objects import Result
from lintrules.walk.placeholders import expect_facts, forget_placeholders
from lintrules.walk.planning import Plan
from lintrules.walk.variable_loading import include_vars

if TYPE_CHECKING:
    from lintrules.walk.walk import Walk

_HOST_KEYS = frozenset({"name", "host", "hostname", "groups", "group", "groupname", FREE_FORM})


def apply(
    walk: "Walk",
    task: Task,
    context: Context,
    hosts: Walkers,
    plans: dict[Host, Plan],
    ran: list[Step],
    once: bool,
) -> None:
    first = next(iter(plans.values()))
    if task.module in _FOR_THE_WHOLE_TASK:
        _FOR_THE_WHOLE_TASK[task.module](walk, ran, plans)
    change = _FOR_EACH_STEP.get(task.module)
    sets_facts = ran and not change and ran[0].outcome.is_opaque
    for step in ran:
        if change:
            for target in _targets(walk, step, hosts):
                change(walk, step, target, plans[step.host].complete)
        elif sets_facts and walk.project.plugins.fact_names(task.module):
            for target in _targets(walk, step, hosts):
                walk.fleet.set_fact_modules(target, target.fact_modules | {task.module})
        if step.outcome.notifies:
            walk.handlers.notify(step, list(hosts) if once else [step.host])
    if task.register:
        for host, plan in plans.items():
            _register(walk, task, host, hosts[host], (first if once else plan).result)


def _targets(walk: "Walk", step: Step, hosts: Walkers) -> list[Host]:
    delegate = step.outcome.delegate
    if delegate and "!delegate_facts" in step.outcome.arguments:
        named_host = walk.fleet.host(delegate)
        return [named_host] if named_host else list(walk.fleet.hosts.values())
    return list(hosts) if step.once else [step.host]


def _register(walk: "Walk", task: Task, host: Host, claims: Claims, result: Result | None) -> None:
    name = task.register or ""
    old = host.set.get(name)
    value: Unknown | None = result
    at = walk.session.registration(task).at
    # Where the task may not be reached, the name may still hold the result of another.
    may_stay = claims and old and result and (result.skipped or old.at != at)
    if result is None or (may_stay and (result.skipped or result.needs or result.looped)):
        value = named(name, per_host=True)
    definition = walk.definitions.fixed(
        name, value, Source.REGISTERED, at, NO_CLAIMS if old else claims
    )
    define(walk, host, definition)
    if walk.side:
        walk.results_aside.setdefault(walk.side.assumed, {})[host, name] = definition


def define(walk: "Walk", host: Host, definition: Any) -> None:
    walk.fleet.assign(host, host.set, definition.name, definition)
    if host.invented:
        walk.set_by[definition.name] = walk.fleet.invented_pattern
    if walk.side is None:
        walk.trace.set_names.setdefault(definition.name, definition)


def register_skipped(walk: "Walk", task: Task, hosts: Walkers) -> None:
    if task.register:
        cache = walk.session.cache
        if (task, "off") not in cache:
            result = cache[task, "off"] = Result(walk.session.registration(task), per_host=True)
            result.skipped = result.switched_off = True
            result.known = {"results": result.part("results")} if task.loop else {}
        for host, claims in hosts.items():
            _register(walk, task, host, claims, cache[task, "off"])


def _set_fact(walk: "Walk", step: Step, host: Host, complete: bool) -> None:
    arguments = step.outcome.arguments
    for name, value in arguments.items():
        if name == FREE_FORM or has_holes(name):
            walk.fleet.set_incomplete(host, Unseen.TASKS)
        elif name not in ("cacheable", "!delegate_facts"):
            old = host.view[name]
            # A fact that is built on its own name expects that name from outside.
            own = (Kind.UNDEFINED, name, position_of(step.task.arguments.get(name), step.task.at))
            if any(fault[:3] == own for fault in step.outcome.faults):
                walk.evaluator.tested_names.add(name)
            differs = old and not (old.final and is_known(value) and old.value == value)
            at = next(
                (position_of(k, step.task.at) for k in step.task.arguments if k == name),
                step.task.at,
            )
            if (step.claims and differs) or step.handles_secrets or not complete:
                value = derive("set", named(name, per_host=True), str(at))
            needs = NO_CLAIMS if old else step.claims
            define(walk, host, walk.definitions.fixed(name, value, Source.FACT, at, needs))


def gather(walk: "Walk", host: Host, filters: list[str]) -> None:
    if walk.side and walk.trace.gathered_aside is None:
        walk.trace.gathered_aside = len(walk.trace.steps)
    walk.fleet.set_gathered(host, Gathered(host.gathered.filters | set(filters)))


def _setup(walk: "Walk", step: Step, host: Host, complete: bool) -> None:
    walk.resolver.note_gathering(host, User())
    given = step.outcome.arguments.get("filter")
    names = [part.strip() for each in as_list(given) for part in to_text(each).split(",")]
    subset = filters_of_subset(step.outcome.arguments.get("gather_subset"))
    gather(walk, host, names if any(names) and is_known(given) else subset)


def _hostname(walk: "Walk", step: Step, host: Host, complete: bool) -> None:
    gather(walk, host, ["hostname", "nodename", "fqdn", "domain"])


def filters_of_subset(subset: Any) -> list[str]:
    terms = {part.strip() for each in as_list(subset) for part in to_text(each).split(",")}
    return [MINIMAL] if terms and terms <= {"!all", "min"} else ["*"]


def _service_facts(walk: "Walk", step: Step, host: Host, complete: bool) -> None:
    name = step.task.module.replace("_facts", "s")
    define(walk, host, walk.definitions.fixed(name, named(name, True), Source.FACT, step.task.at))


def _assert(walk: "Walk", step: Step, host: Host, complete: bool) -> None:
    if not step.claims:
        established = step.outcome.arguments.get("claims", NO_CLAIMS)
        walk.asserted[host] = walk.asserted.get(host, NO_CLAIMS) | established
        forget_placeholders(walk, step, host, [step.outcome.arguments.get("refused_by")])
        expect_facts(walk, host, as_list(step.task.arguments.get("that")))


def _fail(walk: "Walk", step: Step, host: Host, complete: bool) -> None:
    walk.asserted[host] = walk.asserted.get(host, NO_CLAIMS) | _opposite(step.outcome.claims)
    conditions = as_list(step.task.written.get("when"))
    forget_placeholders(walk, step, host, conditions)
    expect_facts(walk, host, conditions)


def _opposite(claims: Claims) -> Claims:
    """Exact for one claim. For several it says too much, which only excuses more."""
    return frozenset((key, not outcome) for key, outcome in claims)


def _group_by(walk: "Walk", ran: list[Step], plans: dict[Host, Plan]) -> None:
    joinings: list[tuple[Host | None, str, bool]] = []
    for step in ran:
        arguments = step.outcome.arguments
        group = (arguments.text("key") or "").replace(" ", "-")
        for name in (group, *map(to_text, as_list(arguments.get("parents")))):
            joinings.append((step.host, name, not step.claims))
            if "-" in name:
                joinings.append((step.host, name.replace("-", "_"), not step.claims))
    if joinings:
        walk.fleet.join(joinings)


def _add_host(walk: "Walk", ran: list[Step], plans: dict[Host, Plan]) -> None:
    fleet = walk.fleet
    joinings: list[tuple[Host | None, str, bool]] = []
    for step in ran:
        arguments = step.outcome.arguments
        name = arguments.text("name", "host", "hostname") or ""
        host = None if has_holes(name) else fleet.host(name.split(":")[0])
        if host is None:
            walk.trace.new_hosts.append(step)
        if host is None and name and not has_holes(name):
            host = fleet.add_host(name.split(":")[0], (), temporary=True)
            joinings.append((host, "all", not step.claims))
        listed = as_list(arguments.first("groups", "group", "groupname"))
        for group in (part.strip() for each in listed for part in to_text(each).split(",")):
            joinings.append((host, group, not step.claims))
        for key in arguments.keys() - _HOST_KEYS:
            value = (
                named(key, per_host=True) if step.handles_secrets or not host else arguments[key]
            )
            definition = walk.definitions.fixed(key, value, Source.INCLUDED, step.task.at)
            target = host or fleet.invented
            fleet.assign(target, target.from_add_host, key, definition)
    if joinings:
        fleet.join(joinings)


def _meta(walk: "Walk", ran: list[Step], plans: dict[Host, Plan]) -> None:
    action = ran[0].outcome.arguments.get(FREE_FORM) if ran else None
    if action == "flush_handlers":
        walk.handlers.flush([step.host for step in ran])
    elif action == "refresh_inventory":
        walk.fleet.join([(None, "*", False)])
    elif action in ("end_host", "end_play", "end_batch", "end_role"):
        everyone = len(ran) == len(plans) or action != "end_host"
        for step in ran:
            # What follows an end that every host meets is most likely a feature that is off.
            if step.claims or everyone or action == "end_role":
                going_on = _opposite(step.claims) if len(step.claims) == 1 else NO_CLAIMS
                going_on = going_on or frozenset({(f"past {step.task.at}", True)})
                walk.remaining[step.host] = walk.remaining.get(step.host, NO_CLAIMS) | going_on
            else:
                walk.ended.add(step.host)


_FOR_EACH_STEP: dict[str, Callable[["Walk", Step, Host, bool], None]] = {
    "set_fact": _set_fact,
    "include_vars": include_vars,
    "setup": _setup,
    "hostname": _hostname,
    "gather_facts": _setup,
    "service_facts": _service_facts,
    "package_facts": _service_facts,
    "assert": _assert,
    "fail": _fail,
}
_FOR_THE_WHOLE_TASK = {"group_by": _group_by, "add_host": _add_host, "meta": _meta}
