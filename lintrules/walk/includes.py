"""Follows includes and imports of task files and roles."""

import os
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial

from lintrules import limits
from lintrules.jinja import finding_files
from lintrules.jinja.finding_files import Found
from lintrules.jinja.first_found import NO_FILE
from lintrules.project.playbooks import may_hold_tasks
from lintrules.project.tagging import Tagged
from lintrules.project.tasks import FREE_FORM, Task
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Mapping, position_of
from lintrules.trace.context import Context, Hop, Keywords, Walkers
from lintrules.trace.steps import Outcome
from lintrules.trace.trace import Unfollowed
from lintrules.values.faults import Fault, Kind
from lintrules.values.guarded import has_arms
from lintrules.values.guards import ALWAYS, NEVER
from lintrules.values.platforms import is_named_after_the_platform
from lintrules.values.terms import HOLE, Unknown, Value, derive, has_holes, show, to_text
from lintrules.variables.definitions import Definition, Source
from lintrules.variables.hosts import Host
from lintrules.walk.include_names import candidates_for, file_name, is_static
from lintrules.walk.planning import may_fail_though_skipped
from lintrules.walk.role_loading import load_included_file
from lintrules.walk.session import Session
from lintrules.walk.sides import explore_with_items
from lintrules.walk.stopping import support
from lintrules.walk.switches import conditions_of
from lintrules.walk.walk import Walk

# Follows an include, given its evaluated arguments.
Enter = Callable[[Walk, Task, dict[str, Value], Outcome | None, Context, Walkers], None]
# A dynamic include keeps these for itself, where an import hands them down.
_NOT_HANDED_DOWN = ("when", "ignore_errors", "run_once", "no_log", "notify", "throttle", "tags")


def walk_include(walk: Walk, task: Task, context: Context, hosts: Walkers, enter: Enter) -> None:
    static = is_static(task)
    # The loop of an include that is switched off is still evaluated.
    if context.off is not None and not (static or may_fail_though_skipped(task)):
        return
    as_parameters = not task.module.startswith("import_")
    own = walk.inside(context, task.written, as_parameters)
    if static:
        walk.guarded(task.written, own, hosts, lambda c, h: _static(walk, task, c, h, enter))
    elif not task.module.startswith("include_"):
        _dynamic(walk, task, own, hosts, context.keywords.child(task.written), own.tagged, enter)
    elif not walk.leaves_out(task, own):
        handed_down = context.keywords.child(task.written, _NOT_HANDED_DOWN)
        _dynamic(walk, task, own, hosts, handed_down, context.tagged.behind(own.tagged), enter)


def _static(walk: Walk, task: Task, context: Context, hosts: Walkers, enter: Enter) -> None:
    arguments = task.arguments
    if any(isinstance(value, str) and "{" in value for value in arguments.values()):
        host = next(iter(hosts))
        found = walk.evaluate_on_loading(host, context.frame, dict(task.arguments), task.at)
        early = [each for each in found.faults if each.kind is Kind.HOST_ONLY]
        # The pairs of the old form are templated only for a host.
        if task.module == "include":
            early = [each for each in early if each.subject in to_text(file_name(arguments))]
        walk.add_faults(task, context, hosts, *early)
        evaluated = found.value if isinstance(found.value, dict) else {}
        arguments = {to_text(key): value for key, value in evaluated.items()}
    enter(walk, task, arguments, None, context, hosts)


def _dynamic(
    walk: Walk,
    task: Task,
    own: Context,
    hosts: Walkers,
    handed_down: Keywords,
    tagged: Tagged,
    enter: Enter,
) -> None:
    """`handed_down` and `tagged` are what the included tasks start from."""
    plans = walk.plans(task, own, hosts)

    def switched_on(context: Context, hosts: Walkers) -> None:
        dropped = [
            each for each in own.keywords.when if all(each is not c for c in context.keywords.when)
        ]
        _dynamic(
            walk,
            task,
            context,
            hosts,
            handed_down.without(dropped[0]) if dropped else handed_down,
            tagged,
            enter,
        )

    if not walk.is_retrial:
        walk.switches.note(task, own, next(iter(hosts)).view, walk.turn)
    if own.off is None:
        walk.explore_if_off(task, plans, own, hosts, switched_on)
        if not any(plan.outcomes for plan in plans.values()):
            explore_with_items(walk, task, own, next(iter(hosts)), partial(switched_on, own, hosts))
    once = next(iter(plans.values())).once and own.play.batch != 1 and not own.play.is_free
    # Hosts that include the same file with the same item go through it together.
    together: dict[Hashable, tuple[Outcome, Walkers]] = {}
    spelled = walk.kept.inclusions
    for host, plan in list(plans.items())[: 1 if once else None]:
        seen: Counter[Hashable] = Counter()
        for step in walk.add_steps(task, own, host, hosts[host], plan, once):
            outcome = step.outcome
            if outcome not in spelled:
                spelled[outcome] = repr(outcome.arguments), spelled_item(outcome)
            seen[spelled[outcome]] += 1
            key = (spelled[outcome], seen[spelled[outcome]] if outcome.item else None)
            together.setdefault(key, (outcome, {}))[1][host] = step.guard
    _note_narrowing(walk, task, own, hosts)
    apply = task.arguments.get("apply")
    needs = own.needs | walk.probes.try_include(task, own, hosts, plans)
    context = own.but(
        keywords=handed_down, conditions=conditions_of(own), tagged=tagged, needs=needs
    )
    if isinstance(apply, Mapping):
        context = walk.inside(context, apply)
    for outcome, its_hosts in _within_the_limit(walk, task, together.values()):
        inner = _with_names(walk, context, outcome.loop_names) if outcome.item else context
        applied = outcome.arguments.get("apply")
        if isinstance(applied, dict) and isinstance(given := applied.get("vars"), dict):
            inner = _with_values(walk, inner, given.items(), task, Source.TASK)
        with walk.loops.inside(len(plans[next(iter(its_hosts))].outcomes)):
            enter(walk, task, outcome.arguments, outcome, inner, its_hosts)


def _within_the_limit(
    walk: Walk, task: Task, rounds: Iterable[tuple[Outcome, Walkers]]
) -> Iterator[tuple[Outcome, Walkers]]:
    """Every item is followed, but those of a long loop not for every host."""
    followed, left_out = 0, set[Host]()
    for outcome, hosts in rounds:
        first, *others = hosts
        is_spent = followed > limits.INCLUDED_FOR_HOSTS
        if is_spent and not left_out.issuperset(others):
            reason = (
                f"past the limit of {limits.INCLUDED_FOR_HOSTS:,} items times hosts,"
                " this include was followed for only one host"
            )
            walk.give_up(task.at, reason, others)
            left_out.update(others)
        followed += len(others)
        yield outcome, {first: hosts[first]} if is_spent else hosts


def _note_narrowing(walk: Walk, task: Task, context: Context, hosts: Walkers) -> None:
    """An importer's variable that chooses the task file shows one of the playbook's runs."""
    for name, playbook in walk.passed.items():
        if f"{{{{ {name} }}}}" in to_text(file_name(task.arguments)):
            walk.trace.narrowed_playbooks.add(playbook)
            weaker = (context.frame.role_defaults, *(host.inventory for host in hosts))
            # On its own it is then walked with this value too, side walks and all.
            if playbook in walk.session.reach.checked_playbooks and all(
                name not in w for w in weaker
            ):
                walk.takes_side_walks = False


def _with_names(
    walk: Walk, context: Context, names: tuple[Definition, ...], as_parameters: bool = True
) -> Context:
    key = (context.frame, names, as_parameters)
    if key not in walk.kept.frames:
        layer = {each.name: each for each in names}
        walk.kept.frames[key] = context.frame.with_layer(walk.definitions, layer, as_parameters)
    return context.under(context.keywords, walk.kept.frames[key])


def _with_values(
    walk: Walk, context: Context, values: Iterable[tuple[Value, Value]], task: Task, source: Source
) -> Context:
    names = tuple(
        walk.definitions.fixed(str(name), value, source, position_of(name, task.at))
        for name, value in values
    )
    return _with_names(walk, context, names, source is Source.PARAMETER)


def spelled_item(outcome: Outcome) -> Hashable:
    """With its index and `ansible_loop`, where the loop gives those."""
    value = outcome.item.value if outcome.item else None
    is_small = isinstance(value, dict) and len(value) < 20
    place = [derive("place", each.value) for each in outcome.loop_names[2:]]
    return derive("item", value) if is_small else outcome.item, *place


def include_file(
    walk: Walk,
    task: Task,
    arguments: dict[str, Value],
    outcome: Outcome | None,
    context: Context,
    hosts: Walkers,
) -> None:
    # The old form takes its variables as key=value pairs.
    pairs = {k: v for k, v in arguments.items() if k not in ("file", FREE_FORM, "apply", "static")}
    if pairs:
        context = _with_values(walk, context, pairs.items(), task, Source.PARAMETER)
    found = _files_named(walk, task, file_name(arguments), outcome, context, hosts)
    for _, path in found if outcome and context.off is None else ():
        load_included_file(walk, path, context)
    walk_each(walk, found, context, hosts, task.module_at)


def _files_named(
    walk: Walk, task: Task, name: Value, outcome: Outcome | None, context: Context, hosts: Walkers
) -> Found:
    disk = walk.project.disk
    if isinstance(name, str) and not has_holes(name):
        if path := next(
            filter(disk.is_file, candidates_for(walk.project, name.strip(), task, context)), None
        ):
            return [(ALWAYS, path)]
    # An import is read before any condition is.
    is_read = context.off is None or task.module == "import_tasks"
    lost: list[str] = []

    def find(arm: Value, optional: bool) -> Found:
        text = arm.likely if isinstance(arm, Unknown) and arm.likely else to_text(arm).strip()
        if arm == NO_FILE and has_arms(name):
            return []
        candidates = candidates_for(walk.project, text, task, context)
        if has_holes(text):
            paths = _fitting_files(walk, task, text, candidates, context)
            if _left_to_alternatives(walk, task, text, outcome, paths):
                return []
            paths = [
                path for path in paths if not is_included_by_sibling(walk.session, path)
            ] or paths
            if paths:
                return finding_files.one_of(text, paths)
        elif path := next(filter(disk.is_file, candidates), None):
            return [(ALWAYS, path)]
        ours = tuple(filter(walk.project.holds, candidates))
        if optional:
            return []
        if isinstance(arm, str) and not has_holes(text) and ours:
            at = position_of(arm, task.module_at)
            walk.evaluator.record(Fault(Kind.NO_FILE, text, at, "tasks", options=ours))
            # With that value the run stops here, so it hides nothing.
            lost.extend([f"the task file {text} was not found"] * (not walk.trace.alternative))
        else:
            lost.append(f"the task file {show(name)} is not known")
        return []

    search = partial(finding_files.for_each_name, walk.evaluator, name, find)
    entry = walk.evaluate(next(iter(hosts)), context.frame, search)
    found = entry.value or []
    if is_named_after_the_platform(name):
        lost = [f"the task file {show(name)} is not known"] * (not found)
    if is_read:
        walk.add_faults(task, context, hosts, *entry.faults)
        for reason in lost[:1]:
            walk.give_up(task.at, reason, hosts)
    if is_named_after_the_platform(name):
        support(walk, hosts, found)
    return found


def _fitting_files(
    walk: Walk, task: Task, name: str, candidates: Sequence[str], context: Context
) -> list[str]:
    paths = finding_files.matching_files(walk.evaluator, candidates) if HOLE.sub("", name) else []
    others = (path for path in paths if path not in (task.at.path, *context.files))
    return [path for path in others if may_hold_tasks(walk.project.disk, path)]


def walk_each(
    walk: Walk, found: Found, context: Context, hosts: Walkers, at: Position | None = None
) -> None:
    """Each file in the runs in which it is the one. `at` is the include, for the route."""
    for chosen, path in found:
        those = {
            host: both for host, guard in hosts.items() if (both := guard & chosen) is not NEVER
        }
        if those:
            route = (*context.route, Hop(at, path.rpartition("/")[2])) if at else context.route
            _walk_file(walk, path, route, context, those)


def _left_to_alternatives(
    walk: Walk, task: Task, name: str, outcome: Outcome | None, paths: list[str]
) -> bool:
    holes = HOLE.findall(name)
    faults = outcome.faults if outcome else ()
    undefined = [f.subject for f in faults if f.kind is Kind.UNDEFINED and not f.gaps]
    if walk.include_sites is None or len(holes) != 1 or holes[0] not in undefined or not paths:
        return False
    before, _, after = HOLE.split(name)
    pattern = re.compile(f".*/{re.escape(before.rpartition('/')[2])}([^/]+){re.escape(after)}")
    values = {found[1]: path for path in paths if (found := pattern.fullmatch(path))}
    walk.include_sites.setdefault(holes[0], {})[task.at] = values
    return True


def is_included_by_sibling(session: Session, path: str) -> bool:
    folder, name = os.path.split(path)
    included = session.kept.included
    if folder not in included:
        disk = session.project.disk
        texts = (disk.peek(f"{folder}/{each}") for each in disk.entries(folder))
        pattern = re.compile(r"(?:include|include_tasks|import_tasks|file): *['\"]?([\w./-]+)")
        included[folder] = {found for text in texts for found in pattern.findall(text)}
    return name in included[folder]


def _walk_file(
    walk: Walk, path: str, route: tuple[Hop, ...], context: Context, hosts: Walkers
) -> None:
    walk.trace.files.add(path)
    at = route[-1].at
    if context.keywords.values.get("no_log") and walk.project.tasks(path) is None:
        walk.session.reach.no_log_files.add(path)
    if context.files.count(path) > 1:
        reason = f"{os.path.basename(path)} includes itself; it was followed twice"
        walk.trace.unfollowed.append(Unfollowed(at, reason, len(walk.trace.steps), aside=True))
    elif len(route) > limits.INCLUDE_DEPTH:
        walk.give_up(at, f"includes nest deeper than the limit of {limits.INCLUDE_DEPTH}", hosts)
    elif (tasks := walk.project.tasks(path)) is None:
        walk.give_up(at, f"{os.path.basename(path)} is encrypted or cannot be read", hosts)
    else:
        frame, files = walk.frame_in(path.rpartition("/")[0], context), (*context.files, path)
        variables = walk.fleet.variables
        if (root := walk.project.config.get("playbook_vars_root")) in ("all", "bottom"):
            folders = [*(role.path for role in reversed(context.roles)), os.path.dirname(path)]
            walk.read_variables_in(*folders[: None if root == "all" else 1])
        walk.tasks(tasks, context.but(route=route, files=files, frame=frame), hosts)
        walk.fleet.take_variables_from(variables)
