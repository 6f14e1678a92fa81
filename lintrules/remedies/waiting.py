"""The fix that two rules share: a `wait_for` that runs after a restart, and only then."""

import re
from collections.abc import Iterable

from lintrules.effects.kinds import Service
from lintrules.effects.ports import shuns_loopback
from lintrules.findings.edits import AddTask, Edit, Fix, SetKeyword, all_of
from lintrules.findings.visits import Visits
from lintrules.lazy_regex import regex
from lintrules.models.files import Event, Files
from lintrules.models.services import Started
from lintrules.remedies.companions import (
    WHEN,
    WHERE_AND_HOW,
    companion_keywords,
    is_handler,
    plain_name,
)
from lintrules.remedies.mentions import argument_text
from lintrules.trace.steps import Outcome
from lintrules.values.terms import has_holes

_ENCRYPTED = frozenset(("ssl", "tls", "https"))
# `wait_for` speaks only TCP.
_DATAGRAM_PORTS = frozenset("67 69 123 161 162 500 514 1194 1812 4500 5353 8125 51820".split())
_DATAGRAM_SETTING = regex(r"^[^#\n]*\bproto(?:col)?\W{1,5}udp", re.IGNORECASE | re.MULTILINE)
_ONLY_IF_RUNNING = regex(r"try-restart|condrestart|try-reload|is-active|is-enabled")


def add_waits(restarts: Iterable[Started]) -> Fix | None:
    offers = [_wait(started, None) for started in restarts]
    fix = all_of(offers, "wait for each service's port after its restart")
    waits = [edit.task for edit in fix.edits if isinstance(edit, AddTask)] if fix else []
    return fix if waits and len(set(waits)) == len(waits) else None


def add_wait(started: Started, port: str | None = None) -> Fix | None:
    """For a client that comes next, which an open port must be enough for."""
    return None if started.facts.binds_first else _wait(started, port)


def _wait(started: Started, port: str | None) -> Fix | None:
    step, task = started.step, started.step.task
    if started.effect.container:
        # The engine's proxy takes connections on a published port before the container serves.
        return None
    ports = [port] if port else started.own_ports
    if len(ports) != 1 or not ports[0].isdecimal():
        return None
    # The task's starts for other hosts, plays and items get the same wait.
    starts = [each for each in started.services.starts if each.step.task is task]
    value = _spelling(started, starts, ports[0])
    if value is None or not all(_answers_on_loopback(each, ports[0]) for each in starts):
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

    title = f"wait for port {ports[0]} after the restart"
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
    is_taken = any(task.name == name for task in step.play.handlers) or any(
        each.label == started.label and is_handler(each.step) for each in rivals
    )
    if is_fixed and not is_taken:
        return name
    role = f" in {step.context.role.name}" if step.context.role else ""
    return f"{name} after {plain_name(step.task)}{role}"


def _answers_on_loopback(started: Started, port: str) -> bool:
    """`wait_for` asks 127.0.0.1, and would time out on a healthy service that is not there."""
    step = started.step
    texts = [write.content or "" for _, write in started.settings]
    if not all(_is_on_its_machine(started, event, port) for event in started.settings):
        return False
    # Settings that are deployed only under a condition of their own may not be there.
    giving = [other for other, write in started.settings if port in (write.content or "")]
    if giving and port not in started.facts.ports and not any(map(step.follows_from, giving)):
        return False
    over_udp = re.compile(rf"(?:udp|datagram).*\b{port}\b|\b{port}\b.*udp", re.IGNORECASE)
    return port not in _DATAGRAM_PORTS and not any(
        shuns_loopback(text, started.name)
        or _DATAGRAM_SETTING.search(text)
        or any(over_udp.search(line[:500]) for line in text.split("\n") if port in line)
        for text in texts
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
    keys = (key for step, _ in started.settings for key in step.outcome.reads)
    return {key for key in keys if isinstance(key, str)}


def _spelling(started: Started, starts: list[Started], port: str) -> str | int | None:
    """The variable that gives the port, so that the wait follows a change of it."""
    defined = started.services.trace.defined
    names = [name for name in _reads(started) if "port" in name and name in defined]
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
