"""Evaluates what a task does once its conditions hold: arguments, files, user and keywords."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from lintrules.effects.arguments import Arguments
from lintrules.effects.kinds import WILDCARD, Call, Effect, Read, address_in, clean_path
from lintrules.effects.modules import KNOWN_MODULES, effects_of
from lintrules.jinja import finding_files, renderings
from lintrules.jinja.binding import Bound
from lintrules.jinja.concealing import secret_name_of
from lintrules.jinja.evaluation import entered
from lintrules.jinja.evaluator import Evaluator
from lintrules.jinja.operations import to_flag
from lintrules.jinja.results_of_templates import as_fact
from lintrules.jinja.scope import Scope
from lintrules.knowledge.facts import EVERY_FACT
from lintrules.knowledge.releases import Change
from lintrules.project.tasks import FREE_FORM, Task
from lintrules.syntax.jinja import DELIMITER_OPTIONS
from lintrules.syntax.yaml_tree import Text, Yaml, as_list, located, position_of
from lintrules.trace.context import Keywords
from lintrules.trace.steps import Notice, Outcome
from lintrules.values.choices import Owner
from lintrules.values.faults import Fault, Kind, in_arm
from lintrules.values.guarded import Guarded, arms_of, has_arms
from lintrules.values.guards import ALWAYS, NEVER, Guard, stated
from lintrules.values.platforms import is_named_after_the_platform
from lintrules.values.terms import (
    OMIT,
    Unknown,
    Value,
    is_known,
    is_unknown,
    named,
    placeholder,
    to_text,
)
from lintrules.values.upgrades import NoElse
from lintrules.variables.definitions import Definition, Source
from lintrules.variables.objects import Facts
from lintrules.variables.structures import Deferred
from lintrules.walk.registering import constant_result
from lintrules.walk.session import Session
from lintrules.walk.users import user_of

_NEVER_CHANGE = frozenset(
    {"debug", "set_fact", "assert", "fail", "stat", "meta", "wait_for", "include_vars"}
)
_INCLUDES = frozenset({"include", "include_tasks", "include_role", "import_role", "import_tasks"})
_ONLY_ARGUMENTS = _INCLUDES | {"assert", "fail"}
_AFTERWARDS = frozenset({"until", "retries", "failed_when", "changed_when", "async"})
_SMALL_FILE = 20_000


def delegate_faults(evaluator: Evaluator, task: Task, keywords: Keywords) -> list[Fault]:
    """`delegate_to` is evaluated before `when`, so a false condition does not protect it."""
    written = keywords.values.get("delegate_to")
    if not isinstance(written, str) or "{" not in written or task.module in _INCLUDES:
        return []
    evaluator.faults.clear()
    evaluator.value(written, task.at)
    # Some releases of Ansible do skip the task, so this is a hazard.
    kinds = (Kind.NO_GROUP, Kind.EMPTY_GROUP)
    hazards = [f._replace(detail="delegate_to") for f in evaluator.faults if f.kind in kinds]
    undefined = (f for f in evaluator.faults if f.kind in (Kind.UNDEFINED, Kind.NO_KEY))
    return hazards + in_arm(undefined, evaluator.since(Change.DELEGATE_COMES_FIRST))


def act(
    session: Session, task: Task, keywords: Keywords, item: Definition | None, bound: Bound
) -> Outcome:
    evaluator = session.evaluator
    with entered(evaluator, Scope(task.module_at)):
        # Remembered apart: what a task does seldom depends on all that its conditions read.
        key = (task, keywords.unconditional())
        found = evaluator.remembered(
            session.kept.actions, key, lambda: _action(session, task, keywords)
        )
        evaluator.faults += found.faults
        outcome = found.value.copy()
        outcome.item = item
        has_more = "notify" in keywords.values or not _AFTERWARDS.isdisjoint(task.written)
        if has_more and task.module not in _ONLY_ARGUMENTS:
            _afterwards(session, task, keywords, outcome, bound)
    return outcome


def _action(session: Session, task: Task, keywords: Keywords) -> Outcome:
    evaluator = session.evaluator
    if task.module == "assert":
        # Its messages matter only when it fails.
        passes, refused_by, _ = evaluator.conditions(as_list(task.arguments.get("that")), task.at)
        outcome = Outcome(passes=passes, refused_by=refused_by)
    else:
        outcome = Outcome(arguments=_arguments(evaluator, task, keywords))
    if task.module not in _INCLUDES:
        _keywords(evaluator, task, keywords, outcome)
    if task.module in _ONLY_ARGUMENTS:
        return outcome
    outcome.arguments.is_delegated = outcome.delegate is not None
    outcome.arguments.content = _source(evaluator, task, outcome.arguments)
    if session.tables.module(task.full_module) is None and task.module not in KNOWN_MODULES:
        _render_guessed(evaluator, task, outcome.arguments)
    outcome.effects = _effects(session, task, keywords, outcome.arguments)
    if outcome.effects:
        outcome.user = user_of(session, keywords, outcome.delegate)
    return outcome


def looked_up(faults: list[Fault]) -> tuple[Effect, ...]:
    """What lookups read on the controller."""
    return tuple(
        Read(
            clean_path(fault.subject).replace("*", WILDCARD),
            local=True,
            optional=fault.guard.usually is not ALWAYS,
        )
        for fault in faults
        if fault.kind is Kind.READ_FILE and fault.detail == "controller"
    )


def _effects(
    session: Session, task: Task, keywords: Keywords, arguments: Arguments
) -> tuple[Effect, ...]:
    evaluator, values = session.evaluator, keywords.values
    if "check_mode" in values and to_flag(evaluator.value(values["check_mode"], task.at)) is True:
        return ()
    of_module = effects_of(task.full_module, arguments, session.tables)
    effects = [*looked_up(evaluator.faults), *of_module]
    for index, effect in enumerate(effects if "server" in values else ()):
        if isinstance(effect, Call) and effect.service and not effect.host:
            server = to_text(evaluator.rescue(lambda: evaluator.value(values["server"]))[0])
            host, port = address_in(server if "://" in server else f"tcp://{server}") or ("", None)
            effects[index] = replace(effect, host=host, port=port)
    return tuple(effects)


def _arguments(evaluator: Evaluator, task: Task, keywords: Keywords) -> Arguments:
    arguments = Arguments()
    written = task.arguments
    defaults = keywords.values.get("module_defaults")
    for each in (each for each in as_list(defaults) if isinstance(each, dict)):
        for module, given in each.items():
            if str(module).rpartition(".")[2] == task.module and isinstance(given, dict):
                written = given | written
    lazy = task.module == "debug" and "var" in written
    for key, item in written.items():
        if lazy or (task.module in _INCLUDES and key == "vars"):
            continue
        if task.module in _INCLUDES and key == "apply":
            first = evaluator.since(Change.APPLY_COMES_FIRST)
            whole = evaluator.assuming(
                first, lambda: evaluator.used_whole(evaluator.value(item, task.at))
            )
            if evaluator.release.has(Change.APPLY_COMES_FIRST):
                arguments[key] = whole
            continue
        if task.module == "import_tasks":
            value = evaluator.without_host(partial(evaluator.value, item, task.at))
        else:
            value = evaluator.value(item, task.at, secret_name_of(key, written))
        if isinstance(value, (list, dict, Deferred)):
            with entered(evaluator, Scope(position_of(item, task.at))):
                value = evaluator.used_whole(value)
        elif type(value) in (NoElse, Guarded):
            with entered(evaluator, Scope(position_of(item, task.at))):
                evaluator.check_stored(value)
        if (
            isinstance(value, str)
            and isinstance(item, Text)
            and value is not item
            and type(value) in (str, Text)
        ):
            value = located(value, item.at)
        if task.module == "set_fact":
            value = as_fact(evaluator, value)
        if key == FREE_FORM and isinstance(value, dict):
            arguments.update((to_text(name), each) for name, each in value.items())
        elif not (isinstance(value, Unknown) and value == OMIT):
            is_plain = type(key) is Text and "{" not in key
            arguments[key if is_plain else to_text(evaluator.value(key, task.at))] = value
    if lazy:
        evaluator.definition(re.split(r"\W", str(written["var"]))[0])
    return arguments


def _keywords(evaluator: Evaluator, task: Task, keywords: Keywords, outcome: Outcome) -> None:
    def keyword(name: str) -> Value:
        if name not in keywords.values:
            return None
        value = evaluator.value(keywords.values[name], task.at)
        return None if isinstance(value, Unknown) and value == OMIT else value

    if task.module_key == "local_action":
        outcome.delegate = "localhost"
    elif delegate := keyword("delegate_to"):
        outcome.delegate = to_text(delegate)
    if "environment" in task.written:
        evaluator.used_whole(evaluator.value(task.written["environment"], task.at))
    if (ignores := keyword("ignore_errors")) and to_flag(ignores) is True:
        outcome.ignores = "ignore_errors"
    if (check_mode := keyword("check_mode")) is not None:
        outcome.is_forced = to_flag(check_mode) is not True
    if throttle := keyword("throttle"):
        outcome.throttled = throttle in (1, "1") or is_unknown(throttle)
    if delegates_facts := keyword("delegate_facts"):
        outcome.delegates_facts = bool(to_flag(delegates_facts))


def _source(evaluator: Evaluator, task: Task, arguments: Arguments) -> str | None:
    """Find the controller's file that the task uses; give its text if that is deployed."""
    source = arguments.get("src")
    if task.module in ("template", "win_template"):
        with _for_any_item(evaluator, task):
            return _render(evaluator, source, arguments)
    if task.module == "script":
        line = arguments.first(FREE_FORM, "cmd")
        words = to_text(line).strip("'\" ").split()
        source = located(words[0].strip("'\""), position_of(line, task.at)) if words else None
    elif task.module not in ("copy", "unarchive") or _is_remote(arguments):
        return None
    found = (
        finding_files.possible_files(evaluator, source, "files") if _is_spelled_out(source) else []
    )
    for _, path in found:
        evaluator.record(Fault(Kind.READ_FILE, path, evaluator.here))
    if len(found) != 1 or found[0][0] is not ALWAYS:
        return None
    disk = evaluator.project.disk
    if disk.is_folder(path):
        arguments["src"] = to_text(source).rstrip("/") + "/"
    elif task.module in ("copy", "script") and evaluator.project.holds(path):
        return disk.peek(path)[:_SMALL_FILE]
    return None


def _is_spelled_out(name: Value) -> bool:
    return not any(is_unknown(arm) for _, arm in arms_of(name))


def _is_remote(arguments: Arguments) -> bool:
    copies = to_flag(arguments.get("copy", True)) is True
    return arguments.flag("remote_src") or "://" in to_text(arguments.get("src")) or not copies


@contextmanager
def _for_any_item(evaluator: Evaluator, task: Task) -> Iterator[None]:
    """A template comes to the same for the items of all lists of which nothing is known."""
    name, view = task.loop_variable, evaluator.view
    item = evaluator.definition(name) if task.loop else None
    if item and type(item.value) is Unknown and item.value.origin and item.value.is_some_item:
        any_item = placeholder(name, per_host=item.value.per_host)
        view[name] = evaluator.definitions.fixed(name, any_item, Source.LOOP, task.at)
    try:
        yield
    finally:
        if item:
            view[name] = item


def _render_guessed(evaluator: Evaluator, task: Task, arguments: Arguments) -> None:
    """A module that we do not know most likely renders the `.j2` files that it is given."""
    given = (each for key, value in arguments.items() if key != "dest" for each in as_list(value))
    guess = stated(f"the module {task.module} renders its templates", Owner.ANALYSER)
    for name in given:
        if isinstance(name, str) and name.endswith(".j2"):
            if path := finding_files.find_file(evaluator, name, "templates", optional=True):
                evaluator.assuming(guess, partial(evaluator.render_file, path))


def _render(evaluator: Evaluator, source: Value, arguments: Arguments) -> str | None:
    names = (*DELIMITER_OPTIONS, "lstrip_blocks")
    given = {key: arguments[key] for key in names if arguments.get(key) is not None}
    options = tuple((key, value) for key, value in given.items() if isinstance(value, (str, bool)))
    if len(options) < len(given) or not is_known(options):
        return None

    def rendered(path: str) -> str:
        render = partial(evaluator.render_file, path, options)
        start, text = len(evaluator.faults), render()
        is_sound = not any(each.kind is Kind.SYNTAX for each in evaluator.faults[start:])
        if is_sound and (language := renderings.language_of(arguments.text("dest") or "", path)):
            renderings.check(evaluator, path, text, language, render)
        return text

    texts = [
        evaluator.assuming(guard, partial(rendered, path))
        for guard, path in finding_files.possible_files(evaluator, source, "templates")
    ]
    return texts[0] if len(texts) == 1 else None


def _afterwards(
    session: Session, task: Task, keywords: Keywords, outcome: Outcome, bound: Bound
) -> None:
    """The keywords that Ansible evaluates when the module has returned."""
    evaluator, written = session.evaluator, task.written
    if task.register and any(key in written for key in ("until", "failed_when", "changed_when")):
        own = constant_result(session, task, in_progress=True)
        bound.bind(evaluator.definitions.fixed(task.register, own, Source.REGISTERED))

    _bind_what_it_returns(evaluator, task, outcome, bound)

    def holds(keyword: str) -> Guard | None:
        conditions = as_list(written.get(keyword))
        return _holding(session, task, conditions) if conditions else None

    if (fails := holds("failed_when")) is NEVER:
        outcome.ignores = "failed_when"
    elif fails:
        outcome.passes = ~fails
    changes = holds("changed_when")
    if changes is None:
        changes = NEVER if _never_changes(task, outcome.arguments) else ALWAYS
    if "notify" in keywords.values and changes is not NEVER:
        for each in as_list(keywords.values["notify"]):
            at = position_of(each, task.at)
            for guard, name in _names_in(evaluator, evaluator.value(each, task.at)):
                outcome.notifies += (Notice(located(to_text(name), at), guard & changes),)
    if "until" in written or "retries" in written:
        outcome.retries_for = _retry_seconds(session, task, outcome)
    if "async" in written and _number(evaluator, task, "async", 0):
        outcome.detached = (
            _number(
                evaluator, task, "poll", float(session.project.config.get("poll_interval") != "0")
            )
            == 0
        )


def _bind_what_it_returns(evaluator: Evaluator, task: Task, outcome: Outcome, bound: Bound) -> None:
    fixed = evaluator.definitions.fixed
    if task.module in ("setup", "gather_facts"):
        bound.bind(evaluator.definitions.shared(EVERY_FACT, "ansible_facts", Facts(EVERY_FACT)))
    elif task.module in ("service_facts", "package_facts"):
        name = task.module.replace("_facts", "s")
        bound.bind(fixed(name, named(name, True), Source.FACT))
    elif task.module == "set_fact" and not task.loop:
        for name, value in outcome.arguments.items():
            bound.bind(fixed(name, value, Source.FACT))


def _holding(session: Session, task: Task, conditions: list[Yaml]) -> Guard:
    """These also see the variables that the module has returned, which we may not know."""
    evaluator = session.evaluator
    start = len(evaluator.faults)
    guard = evaluator.conditions(conditions, task.at).guard
    returns_names = task.module == "include_vars" or (task.module == "set_fact" and task.loop)
    if returns_names or session.project.plugins.fact_names(task.module):
        evaluator.catch(start)
    return guard


def _names_in(evaluator: Evaluator, value: Value) -> list[tuple[Guard, Value]]:
    """A name or a list of them, either of which may differ from run to run."""
    value = evaluator.used_whole(value)
    if has_arms(value) and _is_spelled_out(value) and not is_named_after_the_platform(value):
        return [
            (guard & inner, name)
            for guard, arm in arms_of(value)
            for inner, name in evaluator.in_arm(guard, partial(_names_in, evaluator, arm))
        ]
    if isinstance(value, list):
        return [found for item in value for found in _names_in(evaluator, item)]
    return [] if value is None else [(ALWAYS, value)]


def _never_changes(task: Task, arguments: Arguments) -> bool:
    if task.module in ("systemd", "systemd_service"):
        # A reload of the daemon is not reported as a change.
        return arguments.keys() <= {"daemon_reload", "daemon_reexec", "scope"}
    return task.module in _NEVER_CHANGE


def _number(evaluator: Evaluator, task: Task, keyword: str, default: float) -> float:
    text = to_text(evaluator.value(task.written.get(keyword, default), task.at))
    return float(text) if re.fullmatch(r"\d{1,9}(\.\d+)?", text) else 3600.0


def _retry_seconds(session: Session, task: Task, outcome: Outcome) -> float | None:
    until, evaluator = as_list(task.written.get("until")), session.evaluator
    # With no second attempt, Ansible never looks at `until`.
    if not (retries := _number(evaluator, task, "retries", 3)):
        return 0
    _holding(session, task, until)
    on_status = all(re.search(r"succe|failed", str(each)) for each in until)
    # A task that cannot fail has succeeded at its first attempt.
    if outcome.ignores == "failed_when" and on_status:
        return None
    return retries * _number(evaluator, task, "delay", 5)
