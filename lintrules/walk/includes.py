"""Follows includes and imports of task files and roles."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from lintrules import limits
from lintrules.jinja import finding_files
from lintrules.jinja.lookups import Choice
from lintrules.project.disk import Disk
from lintrules.project.playbooks import is_playbook
from lintrules.project.search import include_candidates
from lintrules.project.tasks import FREE_FORM, Task
from lintrules.syntax.jinja import is_template
from lintrules.syntax.position import Unreadable
from lintrules.syntax.yaml_tree import Mapping, has_yaml_suffix, position_of
from lintrules.trace.context import Context, Hop, Walkers
from lintrules.trace.trace import Outcome, Unfollowed
from lintrules.values.faults import Fault, Kind
from lintrules.values.terms import HOLE, Unknown, has_holes, show, to_text
from lintrules.variables.definitions import Definition, Source
from lintrules.variables.hosts import Frame
from lintrules.walk import role_walk
from lintrules.walk.planning import loop_definitions

if TYPE_CHECKING:
    from lintrules.walk.walk import Walk

MODULES = frozenset({"include", "include_tasks", "import_tasks", "include_role", "import_role"})
# A dynamic include keeps these for itself, where an import hands them down.
_NOT_HANDED_DOWN = ("when", "ignore_errors", "run_once", "no_log", "notify", "throttle")


def is_static(task: Task) -> bool:
    """An import whose name is templated is followed as an include, which can try several."""
    if task.module in ("include", "import_tasks"):
        return not task.loop and not is_template(to_text(file_name(task.arguments)))
    return task.module == "import_role"


def file_name(arguments: dict[Any, Any]) -> Any:
    name = arguments.get("file") or arguments.get(FREE_FORM)
    return name.strip() if type(name) is str else name


def walk_include(walk: "Walk", task: Task, context: Context, hosts: Walkers) -> None:
    static = is_static(task)
    if context.off is not None and not static:
        return
    as_parameters = not task.module.startswith("import_")
    own = walk.with_vars(
        walk.inherit(context, task.written), task.written.get("vars"), as_parameters
    )
    if static:
        walk.guarded(task.written, own, hosts, lambda c, h: _static(walk, task, c, h))
        return
    handed_down = context.keywords.child(
        task.written, _NOT_HANDED_DOWN if task.module.startswith("include_") else ()
    )
    _dynamic(walk, task, own, hosts, handed_down)


def _static(walk: "Walk", task: Task, context: Context, hosts: Walkers) -> None:
    host = next(iter(hosts))
    arguments = task.arguments
    if any(isinstance(value, str) and "{" in value for value in arguments.values()):
        found = walk.evaluate(
            host, context.frame, lambda: walk.evaluator.value(dict(arguments), task.at)
        )
        arguments = found.value or {}
    _enter(walk, task, arguments, None, context, hosts)


def _dynamic(walk: "Walk", task: Task, own: Context, hosts: Walkers, handed_down: Any) -> None:
    plans = walk.plans(task, own, hosts)

    def switched_on(context: Context, hosts: Walkers) -> None:
        dropped = [
            each for each in own.keywords.when if all(each is not c for c in context.keywords.when)
        ]
        _dynamic(
            walk, task, context, hosts, handed_down.without(dropped[0]) if dropped else handed_down
        )

    walk.explore_if_off(task, plans, own, hosts, switched_on)
    once = next(iter(plans.values())).once and own.play.batch != 1
    # Hosts that include the same file with the same item go through it together.
    together: dict[Any, tuple[Outcome, int, Walkers]] = {}
    for host, plan in list(plans.items())[: 1 if once else None]:
        for index, step in enumerate(walk.add_steps(task, own, host, hosts[host], plan, once)):
            outcome = step.outcome
            key = (repr(outcome.arguments), index if outcome.item else None, _spelled(outcome))
            together.setdefault(key, (outcome, index, {}))[2][host] = step.claims
    _note_narrowing(walk, task, own, hosts)
    apply = task.arguments.get("apply")
    context = own._replace(keywords=handed_down)
    if isinstance(apply, Mapping):
        context = walk.with_vars(walk.inherit(context, apply), apply.get("vars"))
    for outcome, index, its_hosts in together.values():
        inner = context
        if outcome.item:
            inner = _with_item(walk, task, context, outcome.item, index)
        _enter(walk, task, outcome.arguments, outcome, inner, its_hosts)


def _note_narrowing(walk: "Walk", task: Task, context: Context, hosts: Walkers) -> None:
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


def _with_item(walk: "Walk", task: Task, context: Context, item: Definition, index: int) -> Context:
    key = (context.frame, item, index)
    if key not in walk.session.cache:
        layer = {each.name: each for each in loop_definitions(walk.evaluator, task, item, index)}
        walk.session.cache[key] = context.frame.with_layer(walk.definitions, layer, True)
    return context._replace(frame=walk.session.cache[key])


def _spelled(outcome: Outcome) -> Any:
    value = outcome.item.value if outcome.item else None
    return repr(value)[:2000] if isinstance(value, dict) and len(value) < 20 else outcome.item


def _enter(
    walk: "Walk",
    task: Task,
    arguments: dict[Any, Any],
    outcome: Outcome | None,
    context: Context,
    hosts: Walkers,
) -> None:
    if task.module.endswith("_role"):
        role_walk.include_role(walk, task, arguments, context, hosts)
        return
    # The old form takes its variables as key=value pairs.
    pairs = {k: v for k, v in arguments.items() if k not in ("file", FREE_FORM, "apply", "static")}
    if pairs:
        layer = {
            str(k): walk.definitions.fixed(str(k), v, Source.PARAMETER, task.at)
            for k, v in pairs.items()
        }
        context = context._replace(frame=context.frame.with_layer(walk.definitions, layer, True))
    for path, its_hosts in files_named(walk, task, file_name(arguments), outcome, context, hosts):
        hop = Hop(task.module_at, os.path.basename(path))
        walk_file(walk, path, context._replace(route=(*context.route, hop)), its_hosts)


def candidates_for(name: str, task: Task, context: Context) -> Sequence[str]:
    folders = [os.path.dirname(path) for path in (task.at.path, *reversed(context.files))]
    role = context.role.path if context.role else None
    if role and task.module == "include_tasks":
        folders.insert(0, f"{role}/tasks")
    return include_candidates(name, tuple(folders), role, context.play.folder)


def files_named(
    walk: "Walk", task: Task, name: Any, outcome: Outcome | None, context: Context, hosts: Walkers
) -> Iterator[tuple[str, Walkers]]:
    disk = walk.project.disk
    if isinstance(name, Choice):
        yield from each_in_turn(name.key, name.paths, hosts)
        return
    text = name.likely if isinstance(name, Unknown) and name.likely else to_text(name).strip()
    candidates = candidates_for(text, task, context)
    if has_holes(text):
        paths = (
            finding_files.matching_files(walk.evaluator, candidates) if HOLE.sub("", text) else []
        )
        paths = [path for path in paths if path not in (task.at.path, *context.files)]
        paths = [path for path in paths if _may_hold_tasks(disk, path)]
        if _left_to_alternatives(walk, task, text, outcome, paths):
            return
        paths = [path for path in paths if not is_included_by_sibling(walk, path)] or paths
        if paths:
            yield from each_in_turn(text, paths, hosts)
            return
    elif path := next(filter(disk.is_file, candidates), None):
        yield path, hosts
        return
    # An import is read before any condition is.
    if context.off is not None and task.module != "import_tasks":
        return
    ours = [path for path in candidates if walk.project.holds(path)]
    if isinstance(name, str) and not has_holes(text) and ours:
        at = position_of(name, task.module_at)
        walk.add_faults(
            task, context, hosts, Fault(Kind.NO_FILE, text, at, "tasks", options=tuple(ours))
        )
        # With that value the run stops here, so it hides nothing.
        if not walk.trace.alternative:
            walk.give_up(task.at, f"the task file {text} was not found", hosts)
    else:
        walk.give_up(task.at, f"the task file {show(name)} is not known", hosts)


def _may_hold_tasks(disk: Disk, path: str) -> bool:
    """A name that is partly unknown also fits files that were never meant."""
    tree = disk.parsed(path)
    if isinstance(tree, Unreadable):
        return has_yaml_suffix(path) and "/tasks/" in path
    is_data = isinstance(tree, dict | str) or (
        isinstance(tree, list) and any(isinstance(e, str) for e in tree)
    )
    return not (is_data or is_playbook(tree))


def each_in_turn(name: str, paths: list[str], hosts: Walkers) -> Iterator[tuple[str, Walkers]]:
    """Walk each file that an unknown name may stand for, under the claim that it does."""
    for path in paths:
        chosen = frozenset(
            (f"{name} is {os.path.basename(other)}", other == path) for other in paths
        )
        yield path, {host: claims | chosen for host, claims in hosts.items()}


def _left_to_alternatives(
    walk: "Walk", task: Task, name: str, outcome: Outcome | None, paths: list[str]
) -> bool:
    holes = HOLE.findall(name)
    undefined = [f.subject for f in (outcome.faults if outcome else ()) if f.kind is Kind.UNDEFINED]
    if walk.include_sites is None or len(holes) != 1 or holes[0] not in undefined or not paths:
        return False
    before, _, after = HOLE.split(name)
    pattern = re.compile(f".*/{re.escape(before.rpartition('/')[2])}([^/]+){re.escape(after)}")
    values = {found[1]: path for path in paths if (found := pattern.fullmatch(path))}
    walk.include_sites.setdefault(holes[0], {})[task.at] = values
    return True


def is_included_by_sibling(walk: "Walk", path: str) -> bool:
    folder, name = os.path.split(path)
    key = ("included in", folder)
    if key not in walk.session.cache:
        disk = walk.project.disk
        texts = (disk.peek(f"{folder}/{each}") for each in disk.entries(folder))
        pattern = re.compile(r"(?:include|include_tasks|import_tasks|file): *['\"]?([\w./-]+)")
        walk.session.cache[key] = {found for text in texts for found in pattern.findall(text)}
    return name in walk.session.cache[key]


def walk_file(walk: "Walk", path: str, context: Context, hosts: Walkers) -> None:
    walk.trace.files.add(path)
    at = context.route[-1].at
    if context.keywords.values.get("no_log") and walk.project.tasks(path) is None:
        walk.session.reach.no_log_files.add(path)
    if context.files.count(path) > 1:
        reason = f"{os.path.basename(path)} includes itself; it was followed twice"
        walk.trace.unfollowed.append(Unfollowed(at, reason, len(walk.trace.steps), aside=True))
    elif len(context.route) > limits.INCLUDE_DEPTH:
        walk.give_up(at, f"includes nest deeper than the limit of {limits.INCLUDE_DEPTH}", hosts)
    elif (tasks := walk.project.tasks(path)) is None:
        walk.give_up(at, f"{os.path.basename(path)} is encrypted or cannot be read", hosts)
    else:
        frame = _frame_in(walk, os.path.dirname(path), context)
        walk.tasks(tasks, context._replace(files=(*context.files, path), frame=frame), hosts)


def _frame_in(walk: "Walk", folder: str, context: Context) -> Frame:
    frame, name = context.frame, finding_files.TASK_FOLDER
    usual = f"{context.role.path}/tasks" if context.role else context.play.folder
    if folder == usual and name not in frame.task_vars:
        return frame
    key = (frame, name, own := None if folder == usual else folder)
    if key not in walk.session.cache:
        layer = {name: walk.definitions.fixed(name, own)}
        walk.session.cache[key] = frame.with_layer(walk.definitions, layer, False)
    found: Frame = walk.session.cache[key]
    return found
