"""The fix that two rules share: a `wait_for` that runs after a restart, and only then."""

import re
from collections.abc import Hashable, Iterable

from lintrules.effects.kinds import Service
from lintrules.effects.ports import shuns_loopback
from lintrules.findings.edits import AddTask, Edit, Fix, SetKeyword, all_of
from lintrules.findings.visits import Visits
from lintrules.lazy_regex import regex
from lintrules.models.files import Event, Files
from lintrules.models.services import Started
from lintrules.project.tasks import Task
from lintrules.remedies.companions import (
    WHEN,
    WHERE_AND_HOW,
    companion_keywords,
    is_handler,
    plain_name,
)
from lintrules.remedies.mentions import argument_text
from lintrules.trace.steps import Outcome
from lintrules.trace.trace import Trace
from lintrules.values.terms import has_holes

_ENCRYPTED = frozenset(("ssl", "tls", "https"))
# `wait_for` speaks only TCP.
_DATAGRAM_PORTS = frozenset("67 69 123 161 162 500 514 1194 1812 4500 5353 8125 51820".split())
_DATAGRAM_SETTING = regex(r"^[^#\n]*\bproto(?:col)?\W{1,5}udp", re.IGNORECASE | re.MULTILINE)
_ONLY_IF_RUNNING = regex(r"try-restart|condrestart|try-reload|is-active|is-enabled")


def add_waits(restarts: Iterable[Started]) -> Fix | None:
    offers = list({id(fix): fix for fix in (_wait(each, None) for each in restarts)}.values())
    fix = all_of(offers, "wait for each service's port after its restart")
    waits = [edit.task for edit in fix.edits if isinstance(edit, AddTask)] if fix else []
    return fix if waits and len(set(waits)) == len(waits) else None


def add_wait(started: Started, port: str | None = None) -> Fix | None:
    """For a client that comes next, which an open port must be enough for."""
    return None if started.facts.binds_first else _wait(started, port)


class _Known:
    """A task may restart a service many times, and gets one wait."""

    def __init__(self, trace: Trace) -> None:
        self.fixes: dict[Hashable, Fix | None] = {}
        self.answers_on_loopback: dict[tuple[Task, str], bool] = {}


def _wait(started: Started, port: str | None) -> Fix | None:
    if started.effect.container:
        # The engine's proxy takes connections on a published port before the container serves.
        return None
    ports = [port] if port else started.own_ports
    if len(ports) != 1 or not ports[0].isdecimal():
        return None
    step, fixes = started.step, started.services.trace.model(_Known).fixes
    place = step.task, step.outcome, step.play, step.context.keywords, step.context.role
    key = (*place, id(started.effect), ports[0], frozenset(_reads(started)))
    if key not in fixes:
        fixes[key] = _wait_for(started, ports[0])
    return fixes[key]


def _wait_for(started: Started, port: str) -> Fix | None:
    step, task = started.step, started.step.task
    # The task's starts for other hosts, plays and items get the same wait.
    starts = started.services.starts_by_task[task]
    answers = started.services.trace.model(_Known).answers_on_loopback
    if task.loop or (value := _spelling(started, starts, port)) is None:
        return None
    if (task, port) not in answers:
        answers[task, port] = all(_answers_on_loopback(each, port) for each in starts)
    if not answers[task, port]:
        return None
    # A handler runs only when notified, so the restart notifies its own wait.
    notifies = is_handler(step)
    names = WHERE_AND_HOW if notifies else (*WHEN, *WHERE_AND_HOW)
    keywords = companion_keywords(step, names, str(value))
    if keywords is None or (notifies and not _can_notify(started)):
        return None
    name = _name(started, starts)
    arguments = (("port", value), ("timeout", 120))
    edits: list[Edit] = [SetKeyword(task.at, "notify", name)] if notifies else []
    edits.append(AddTask(task.at, name, "wait_for", arguments, tuple(keywords.items())))
    services = {each.effect.name for each in starts}

    def always_starts_it(visits: Visits) -> bool:
        return all(_leaves_running(outcome, services) for outcome in visits.running(task))

    title = f"wait for port {port} after the restart"
    return Fix(title, tuple(edits), safe=False, provided=(always_starts_it,))


def _can_notify(started: Started) -> bool:
    step = started.step
    reports_change = step.task.written.get("changed_when", True) is True
    return reports_change and "notify" not in step.context.keywords.values


def _leaves_running(outcome: Outcome, services: set[str]) -> bool:
    """Whether one of them is certainly started, and its old process gone, when the task ends."""
    last = {effect.name: effect for effect in outcome.effects if isinstance(effect, Service)}
    if outcome.ignores or outcome.arguments.get("state") in ("stopped", "absent"):
        return False
    if _ONLY_IF_RUNNING.search(argument_text(outcome)):
        return False
    return any(
        name in services
        and effect.action != "stop"
        and not effect.optional
        and not (effect.action == "restart" and (effect.queued or outcome.detached))
        for name, effect in last.items()
    )


def _name(started: Started, starts: list[Started]) -> str:
    """Of two handlers with one name only the last runs, so each wait gets its own."""
    step = started.step
    is_fixed = not has_holes(started.effect.name) and {s.label for s in starts} == {started.label}
    name = f"Wait for {started.label if is_fixed else 'the service'} to listen"
    if not is_handler(step):
        return name
    rivals = (each for each in started.services.starts if each.step.task is not step.task)
    is_taken = any(each.label == started.label and is_handler(each.step) for each in rivals) or any(
        task.name == name for task in step.play.handlers
    )
    if is_fixed and not is_taken:
        return name
    role = f" in {step.context.role.name}" if step.context.role else ""
    return f"{name} after {plain_name(step.task)}{role}"


def _answers_on_loopback(started: Started, port: str) -> bool:
    """`wait_for` asks 127.0.0.1, and would time out on a healthy service that is not there."""
    step = started.step
    machines = (other.machine_of(write) for other, write in started.settings(_where))
    if not all(each.may_be(step.machine) for each in machines):
        if not all(_is_on_its_machine(started, event, port) for event in started.settings(_each)):
            return False
    # Settings that are deployed only under a condition of their own may not be there.
    giving = [each[0] for each in started.settings(_when_given, port) if _when_given(each, port)]
    if giving and port not in started.facts.ports and not any(map(step.follows_from, giving)):
        return False
    address = f"{started.name}:{port}"
    return port not in _DATAGRAM_PORTS and not any(
        _listens_otherwise(each, address) for each in started.settings(_listens_otherwise, address)
    )


def _where(setting: Event, subject: str) -> Hashable:
    return setting[0].machine_of(setting[1])


def _each(setting: Event, subject: str) -> Hashable:
    return id(setting)


def _when_given(setting: Event, port: str) -> Hashable:
    step, write = setting
    return (step.guard, step.side) if port in (write.content or "") else None


def _listens_otherwise(setting: Event, address: str) -> bool:
    """The address is the name of a service, a colon and a port."""
    text, (service, _, port) = setting[1].content or "", address.rpartition(":")
    over_udp = rf"(?i)(?:udp|datagram).*\b{port}\b|\b{port}\b.*udp"
    return bool(
        shuns_loopback(text, service)
        or _DATAGRAM_SETTING.search(text)
        or any(re.search(over_udp, line[:500]) for line in text.split("\n") if port in line)
    )


def _is_on_its_machine(started: Started, setting: Event, port: str) -> bool:
    """A delegate does not have the host's settings, unless the same task gave it the like."""
    step, write = setting
    return any(
        other.task is step.task
        and other.machine_of(twin).may_be(started.step.machine)
        and (port in (twin.content or "")) == (port in (write.content or ""))
        for other, twin in started.services.trace.model(Files).at[write.path]
    )


def _has_encrypted_twin(name: str, defined: Iterable[str]) -> bool:
    """With `web_port` and `web_tls_port`, a setting decides which one is served."""
    words = set(name.split("_")) - {"http"}
    others = (set(other.split("_")) for other in defined if "port" in other and other != name)
    return any(other - _ENCRYPTED == words and other & _ENCRYPTED for other in others)


def _reads(started: Started) -> set[str]:
    """The variables of its settings that may give a port."""
    return {name for event in started.settings(_ports_read) for name in _ports_read(event) or ()}


def _ports_read(setting: Event, subject: str = "") -> frozenset[str] | None:
    names = (key for key in setting[0].outcome.reads if isinstance(key, str))
    return frozenset(name for name in names if "port" in name) or None


def _spelling(started: Started, starts: list[Started], port: str) -> str | int | None:
    """The variable that gives the port, so that the wait follows a change of it."""
    defined = started.services.trace.defined
    names = [name for name in _reads(started) if name in defined]
    giving = [name for name in names if str(defined[name].value) == port]
    if len(giving) != 1:
        return int(port) if all(port in each.ports for each in starts) else None
    # A host may read the variable and still listen on no port.
    fits = all(
        port in each.ports or (each.own_ports and giving[0] in _reads(each)) for each in starts
    )
    return (
        f"{{{{ {giving[0]} }}}}" if fits and not _has_encrypted_twin(giving[0], defined) else None
    )
