"""Lists of tasks: facts, results, blocks, and includes of files and roles."""

import os
from dataclasses import replace

from differential.generator import loops, search_paths
from differential.generator.draft import braced
from differential.generator.expressions import condition, expression, when_keyword
from differential.generator.handlers import notify_keywords
from differential.generator.messages import show
from differential.generator.risks import risky_tasks
from differential.generator.variables import TYPED, definitions, vars_keyword

_DEEPEST = 2


def _message(draft, place):
    keywords = vars_keyword(draft, "task", 0.3) | when_keyword(draft, place)
    return [show(draft, place) | keywords | notify_keywords(draft, place)]


def _fact(draft, place):
    facts = definitions(draft, "set_fact", 0.2)
    if draft.often_for("expressions", 0.6):
        name = draft.pick("word", "amount", "enabled", "fruits", "sizes")
        facts[name] = braced(expression(draft, place, TYPED[name]))
    keywords = when_keyword(draft, place)
    if draft.may_couple_hosts and draft.maybe(0.15):
        keywords["run_once"] = True
    return [{"set_fact": facts, **keywords}, show(draft, place)]


def _variables_file(draft, place):
    task = search_paths.include_vars(draft, place) | when_keyword(draft, place, 0.1)
    return [task, show(draft, place)]


def _result(draft, place):
    name = draft.unique("result")
    (task,) = _message(draft, place)
    reads = (f"{name} is skipped", f"{name}.changed", f"{name}.msg | default('skipped')")
    return [task | {"register": name}, show(draft, place, result=braced(draft.pick(*reads)))]


def _loop(draft, place):
    if draft.maybe(0.2):
        return [loops.accumulation(draft, place), show(draft, place, facts="{{ gathered | d }}")]
    keywords, inside = loops.loop(draft, place)
    task = show(draft, inside) | keywords | when_keyword(draft, inside, 0.3)
    task |= notify_keywords(draft, inside, 0.3)
    if draft.maybe(0.6):
        return [task]
    name = draft.unique("result")
    reader = show(draft, place, results=loops.reads_of_results(draft, name, keywords))
    return [task | {"register": name}, reader]


def _assertion(draft, place):
    either = condition(draft, place)
    return [{"assert": {"that": f"({either}) or not ({either})"}}]


def _flush(draft, place):
    notifier = show(draft, place) | notify_keywords(draft, place, 1)
    return [notifier, {"meta": "flush_handlers", **when_keyword(draft, place)}]


def _ending(draft, place):
    return [{"meta": "end_host", "when": condition(draft, place)}]


def _block(draft, place):
    inside = replace(place, depth=place.depth + 1)
    block = {"block": tasks(draft, inside, draft.pick(1, 2))}
    block |= {section: [show(draft, place)] for section in draft.some(("rescue", "always"), 0.2)}
    if place.notifiable and draft.maybe(0.2):
        block["notify"] = draft.pick(*place.notifiable)
    return [block | vars_keyword(draft, "block", 0.8) | when_keyword(draft, place, 0.25)]


def _include_keywords(draft, place, action, arguments):
    """The task, and the place inside it."""
    keywords, inside = {}, place
    if action.startswith("include_"):
        if draft.often_for("loops", 0.4):
            keywords, inside = loops.loop(draft, place, includes=True)
        if draft.maybe(0.15):
            arguments["apply"] = vars_keyword(draft, "apply", 1) | when_keyword(draft, place, 0.5)
    keywords |= vars_keyword(draft, action, 0.8) | when_keyword(draft, inside)
    return {action: arguments, **keywords}, inside


def _task_file(draft, place):
    action = draft.pick("include_tasks", "include_tasks", "import_tasks")
    name, paths = search_paths.task_file(draft, place)
    task, inside = _include_keywords(draft, place, action, {"file": name})
    if action == "include_tasks" and draft.maybe(0.15):
        chooser = draft.unique("chosen")
        task[action]["file"] = braced(chooser)
        task["vars"] = task.get("vars", {}) | {chooser: name}
    if len(task[action]) == 1 and draft.maybe(0.7):
        task[action] = task[action]["file"]
    folders = tuple(os.path.dirname(path) or "." for path in paths)
    inner = tasks(draft, replace(inside, depth=place.depth + 1, folders=folders), draft.pick(1, 2))
    for path in paths:
        draft.write(path, inner)
    return [task]


def _role(draft, place):
    action = draft.pick("include_role", "include_role", "import_role")
    arguments = {"name": draft.pick(*place.usable_roles)}
    arguments |= {key: draft.maybe(0.5) for key in draft.some(("public", "allow_duplicates"), 0.35)}
    arguments |= dict.fromkeys(
        draft.some(("tasks_from", "vars_from", "defaults_from"), 0.15), "other"
    )
    task, _ = _include_keywords(draft, place, action, arguments)
    return [task, *[show(draft, place)] * draft.maybe(0.6)]


def _weights(draft, place):
    def weight(*topics):
        return 3 if any(topic in draft.topics for topic in topics) else 0.4

    may_nest = place.depth < _DEEPEST
    return {
        _message: 4,
        _fact: weight("precedence", "expressions") / 2,
        _variables_file: weight("precedence", "search paths") / 2,
        _result: 0.5,
        _loop: weight("loops") * 1.5,
        _assertion: 0.2,
        _ending: 0.1,
        _flush: 1.2 * bool(place.notifiable),
        _block: weight("precedence", "includes") / 2 * may_nest,
        _task_file: weight("includes", "search paths") * may_nest,
        _role: weight("roles") * (may_nest and bool(place.usable_roles)) / (2 if place.role else 1),
    }


def tasks(draft, place, count):
    found, weights = [], _weights(draft, place)
    for make in draft.chance.choices(list(weights), list(weights.values()), k=count):
        found += make(draft, place)
        if draft.risks_left and draft.maybe(0.25):
            found += risky_tasks(draft, place)
    return found
