"""The services that a run starts: their ports, their units, and what waits for them."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property

from lintrules.effects.kinds import Call, Install, SeeProcess, Service, Wait, Write
from lintrules.effects.ports import listening_ports
from lintrules.knowledge.tables import ServiceFacts, plain_name
from lintrules.lazy_regex import regex
from lintrules.models.files import Event
from lintrules.models.service_settings import Gist, NamedWrites
from lintrules.project.patterns import LOCAL_NAMES
from lintrules.project.tasks import COMMAND_MODULES, Task
from lintrules.syntax.ini import parse_ini
from lintrules.trace.context import PlayRun
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.conditions import changes_asked
from lintrules.values.terms import HOLE, has_holes, root_of, show
from lintrules.variables.hosts import Host

# A client that tries again for this many seconds is a wait.
PATIENT = 30
_UNIT = regex(r"/systemd/(?:system|user)/([^/]+?)(\.d/[^/]+)?$")
_POLL_AFTER_START = regex(r"ExecStartPost=.*(?:until|while|wait|retry|ready|health)")
_NAME_SUFFIX = regex(r"(?:-+(?:service|daemon|unit|systemd|name))+$")
_PORT_VARIABLE = regex(r"(\w+?)_+(?:(?:api|https?|listen|client|server|bind|web)_)?port")
_SERVING = regex(r"api|server|master|proxy|gateway|web|http|front|registry|db|app(?![a-z])")
_STEM = regex(r"/([^./@\n]*)")
_UNKNOWN_SERVICE = ServiceFacts()
# In another service's settings, these ports are where it connects to.
_BACKEND_PORTS = frozenset("22 53 389 2181 2379 3306 5432 5672 6379 11211 27017".split())


def is_patient(step: Step, call: Call) -> bool:
    return call.patience + (step.outcome.retries_for or 0) >= PATIENT


def unit_written(path: str) -> str | None:
    found = _UNIT.search(path)
    return plain_name(found[1]) if found and not found[1].endswith(".wants") else None


def _hinted(name: str) -> str:
    """The service that a variable such as `ntp_service_name` is for."""
    hole = HOLE.fullmatch(name)
    return _NAME_SUFFIX.sub("", root_of(hole[1])).strip("-") if hole else name


def is_unit_of(unit: str, service: str) -> bool:
    return unit == service or (unit.endswith("@") and service.startswith(unit))


def _that_it_is_there(event: Event, subject: str) -> Hashable:
    return True


def _of_a_unit(event: Event, subject: str) -> Hashable:
    step, write = event
    if not unit_written(write.path):
        return None
    text = write.content or ""
    says = _type_stated(write), "Type=" in text, bool(text), bool(_POLL_AFTER_START.search(text))
    return write.path, write.kind, says, step.guard, step.side


def _type_stated(unit: Write) -> str:
    return str(parse_ini("[Service]\n" + (unit.content or "")).get(("Service", "type"), ""))


def _of_a_socket(event: Event, service: str) -> Hashable:
    return event[1].path.endswith(f"/{service}.socket") or None


def _of_ports(event: Event, service: str) -> Hashable:
    return tuple(listening_ports(event[1].content or "", service)) or None


@dataclass(frozen=True)
class Waiting:
    step: Step
    host: str | None = None
    port: str | None = None
    # The well-known service that it asks.
    kind: str | None = None
    container: str | None = None


class Started:
    """One start or restart."""

    def __init__(
        self, services: "Services", step: Step, effect: Service, stopped_by: Step | None
    ) -> None:
        self.stopped_by = stopped_by
        self.services = services
        self.step = step
        self.effect = effect
        self.name = plain_name(effect.name)
        self.label = show(effect.name)
        tables = services.trace.tables
        self.kind = tables.service_named(self.name)
        self.facts = tables.services[self.kind] if self.kind else _UNKNOWN_SERVICE
        if not self.kind and (hinted := tables.service_named(_hinted(self.name))):
            like = tables.services[hinted]
            self.facts = ServiceFacts(has_clients=like.has_clients, blocks=like.blocks)

    def settings(self, gist: Gist, subject: str = "") -> list[Event]:
        """The earlier writes that configure it: those named after it, or that notified it.

        Of those named after it, one stands for all that have the same gist.
        """
        step = self.step
        found = self.services.writes_named(self.name, step.host).seen_by(step, gist, subject)
        for notifier in step.notified_by:
            writes = (e for e in notifier.outcome.effects if isinstance(e, Write))
            found += [(notifier, e) for e in writes if unit_written(e.path) in (None, self.name)]
        return found

    @cached_property
    def units(self) -> list[Event]:
        found = self.settings(_of_a_unit)
        return [e for e in found if is_unit_of(unit_written(e[1].path) or "", self.name)]

    @property
    def is_configured(self) -> bool:
        return bool(self.settings(_that_it_is_there))

    @cached_property
    def unit_type(self) -> str | None:
        """`Type=` of the unit that the run certainly deploys; None when it deploys none."""
        found = None
        for step, write in sorted(self.units, key=lambda event: ".d/" in event[1].path):
            if (stated := _type_stated(write)) and self.step.follows_from(step):
                found = stated
            elif write.kind == "file" and ".d/" not in write.path and write.content:
                found = "unknown" if "Type=" in write.content else "simple"
        return found

    @property
    def assumptions(self) -> list[str]:
        if not self.effect.guessed or self.effect.queued:
            return []
        module = self.step.task.module
        means = "the command" if module in COMMAND_MODULES else f"the module {module}"
        return [f"{means} does not wait by itself"]

    @property
    def _is_packaged(self) -> bool:
        return self.unit_type in (None, "unknown") and not self.effect.container

    @property
    def answers_at_once(self) -> bool:
        """Whether the run's next step is served, even if others noticed that it was gone."""
        by_its_unit = self._is_packaged and not (self.effect.queued or self.effect.guessed)
        return self.blocks or (by_its_unit and self.facts.answers_at_once)

    @property
    def blocks(self) -> bool:
        if self.effect.queued:
            return False
        polls = any(_POLL_AFTER_START.search(write.content or "") for _, write in self.units)
        notifies = (self.unit_type or "").startswith("notify")
        # A socket unit holds connections until the service takes them.
        has_socket = any(_of_a_socket(e, self.name) for e in self.settings(_of_a_socket, self.name))
        return (
            self.effect.blocks
            or has_socket
            or (self._is_packaged and (self.facts.blocks or self._blocks_as_rpm))
            or notifies
            or polls
        )

    @property
    def _blocks_as_rpm(self) -> bool:
        installs = self.services.trace.effects(Install) if self.facts.blocks_as_rpm else ()
        own = (step for step, _ in installs if step.task.at.path == self.step.task.at.path)
        return any(step.task.module in ("dnf", "yum") for step in own)

    @cached_property
    def own_ports(self) -> list[str]:
        """The ports that the project gives it."""
        found = list(self.effect.ports)
        for _, write in self.settings(_of_ports, self.name):
            found += listening_ports(write.content or "", self.name)
        found += self.services.port_variables.get(self.name, ())
        clients_only = _BACKEND_PORTS.difference(self.facts.ports)
        kept = (port for port in found if port not in clients_only or port in self.effect.ports)
        return list(dict.fromkeys(kept))

    @cached_property
    def ports(self) -> set[str]:
        return {*self.own_ports, *self.facts.ports}

    @property
    def has_clients(self) -> bool:
        """One that no table knows is taken to have them."""
        return self.facts.has_clients and self.unit_type != "oneshot"

    @property
    def shows_clients(self) -> bool:
        return bool(self.kind or self.own_ports or _SERVING.search(self.name))

    @property
    def is_restart(self) -> bool:
        """Also a start after a stop, and a container that is brought up to date after a change."""
        step, effect = self.step, self.effect
        changed = step.notified_by or changes_asked(step.guard)
        return effect.action == "restart" or bool(self.stopped_by or (effect.converges and changed))

    def is_asked_by(self, port: str | None, kind: str | None, container: str | None) -> bool:
        if container:
            # A command can run in a container at once; only one that needs its service must wait.
            if not self.effect.container or plain_name(container) != self.name:
                return False
            words = (self.name, *self.name.split("-"))
            tables = self.services.trace.tables
            known = filter(None, map(tables.service_named, words))
            return bool(kind) or any(tables.services[each].has_clients for each in known)
        if port:
            return port in self.ports
        return kind is not None and kind == self.kind

    def is_elsewhere(self, wait: Waiting) -> bool:
        """Whether a wait for a port is known to ask another machine."""
        step, fleet = wait.step, self.services.trace.fleet
        if not wait.port or step.once or self.step.outcome.delegate or self.step.host.invented:
            return False
        if wait.host is None or wait.host in LOCAL_NAMES:
            return not (step.outcome.delegate or step.machine.may_be(self.step.machine))
        asked = None if has_holes(wait.host) else fleet.host(wait.host)
        if asked is not None and self.step.play.rolling:
            # Its peers are up: they have had their turn, or have yet to.
            return wait.host not in self.step.host.names
        peers = (each.step for each in self.services.starts if each.name == self.name)
        return asked is not None and not any(wait.host in peer.host.names for peer in peers)

    def may_be_meant_by(self, wait: Waiting) -> bool:
        """False only when the wait is known to be for something else."""
        if self.is_asked_by(wait.port, wait.kind, wait.container):
            return True
        if wait.step.task.module == "wait_for_connection":
            return False
        # A driver that is patient by itself waits for its own server alone.
        if wait.kind and wait.step.outcome.retries_for is None and not wait.port:
            return False
        if wait.port in _BACKEND_PORTS and self.facts.ports:
            return False
        if wait.port and not has_holes(wait.port):
            known = self.own_ports and not any(map(has_holes, self.own_ports))
            return not (known or self.services.owner_of(wait.port, self))
        return True


class Services:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self._named: dict[str, dict[Host, NamedWrites]] = {}
        # By a setting of the switches: those that a start with it may meet.
        self._waits_in: dict[frozenset[str], list[Waiting]] = {}
        self.starts: list[Started] = []
        stops: dict[tuple[object, ...], Step] = {}
        for step, effect in trace.effects(Service):
            # The scripts and signals that stop and start one process seldom agree on its name.
            by_script = effect.guessed and step.task.module in COMMAND_MODULES
            key = (step.play, step.host, step.machine, by_script or plain_name(effect.name))
            if effect.action == "stop":
                stops[key] = step
            elif effect.action != "reload":
                stop = stops.pop(key) if key in stops and step.sees(stops[key]) else None
                self.starts.append(
                    Started(self, step, effect, stop if effect.action == "start" else None)
                )

    @cached_property
    def restarting_tasks(self) -> dict[PlayRun, set[Task]]:
        found = defaultdict(set)
        for started in self.starts:
            if started.is_restart:
                found[started.step.play].add(started.step.task)
        return found

    @cached_property
    def starts_by_task(self) -> dict[Task, list[Started]]:
        found = defaultdict(list)
        for started in self.starts:
            found[started.step.task].append(started)
        return found

    @cached_property
    def _paths_by_stem(self) -> dict[str, list[str]]:
        """By each name in a path, up to its first dot or `@`."""
        found = defaultdict(list)
        for path in self._by_path:
            for stem in set(_STEM.findall(path)):
                found[stem].append(path)
        return found

    @cached_property
    def _by_path(self) -> dict[str, list[Event]]:
        found = defaultdict(list)
        for event in self.trace.effects(Write):
            if event[1].kind not in ("folder", "remove", "own"):
                found[event[1].path.lower().replace("_", "-")].append(event)
        return found

    def writes_named(self, name: str, host: Host) -> NamedWrites:
        if name not in self._named:
            stem = name.partition("@")[0]
            whole = regex(f"/{re.escape(stem)}(?:[./@]|$)")
            is_plain = _STEM.fullmatch(f"/{stem}")
            paths = self._paths_by_stem.get(_STEM.findall(f"/{stem}")[0], ())
            by_host = defaultdict(list)
            for path in paths if is_plain else filter(whole.search, paths):
                for event in self._by_path[path]:
                    by_host[event[0].host].append(event)
            self._named[name] = {each: NamedWrites(own) for each, own in by_host.items()}
        return self._named[name].get(host) or NamedWrites([])

    @cached_property
    def port_variables(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        layers = (self.trace.defined, *(host.inventory for host in self.trace.fleet.hosts.values()))
        for name, definition in (pair for layer in layers for pair in layer.items()):
            if name.endswith("port") and (parts := _PORT_VARIABLE.fullmatch(name)):
                if str(definition.value).isdecimal():
                    found[plain_name(parts[1])].append(str(definition.value))
        return found

    def owner_of(self, port: str, besides: Started) -> bool:
        """Whether another service of the same host has that port."""
        step = besides.step
        # One invented host stands for those of every play.
        return any(
            each.name != besides.name and (each.step.play is step.play or not step.host.invented)
            for each in self._listeners.get((step.host, port), ())
        )

    @cached_property
    def _listeners(self) -> dict[tuple[Host, str], list[Started]]:
        found = defaultdict(list)
        for started in self.starts:
            for port in started.ports:
                found[started.step.host, port].append(started)
        return found

    @cached_property
    def waits(self) -> list[Waiting]:
        found = [Waiting(step, wait.host, wait.port) for step, wait in self.trace.effects(Wait)]
        for step, call in self.trace.effects(Call):
            if is_patient(step, call) or self._polls(step):
                found.append(Waiting(step, call.host, call.port, call.service, call.container))
        for step in self.trace.retrying:
            # Installs and downloads are retried for the network's sake, and a process is there
            # long before it serves.
            if not any(
                isinstance(effect, Install | Call | Wait | Service)
                or (isinstance(effect, SeeProcess) and not step.outcome.is_opaque)
                or _is_download(effect)
                for effect in step.outcome.effects
            ):
                found.append(Waiting(step))
        return sorted(found, key=lambda wait: wait.step.index)

    @staticmethod
    def _polls(step: Step) -> bool:
        """A retried request that changes nothing is a health check, however short."""
        arguments = step.outcome.arguments
        asks = step.task.module == "uri" and (arguments.text("method") or "GET").upper() in (
            "GET",
            "HEAD",
        )
        return step.outcome.retries_for is not None and (
            asks or step.task.written.get("changed_when") is False
        )

    @cached_property
    def _waits_and_retries(self) -> list[Waiting]:
        """A client that tries again holds the run up until the service answers, however briefly."""
        retries = (
            Waiting(step, call.host, call.port, call.service, call.container)
            for step, call in self.trace.effects(Call)
            if step.outcome.retries_for is not None and (call.port or call.service)
        )
        waiting = {wait.step for wait in self.waits}
        own = (
            each
            for each in retries
            if each.step not in waiting and not any(map(_is_download, each.step.outcome.effects))
        )
        return sorted([*self.waits, *own], key=lambda wait: wait.step.index)

    def waits_after(self, started: Started) -> Iterator[Waiting]:
        step = started.step
        if step.setting not in self._waits_in:
            self._waits_in[step.setting] = [
                wait
                for wait in self._waits_and_retries
                if wait.step.setting <= step.setting
                or (step.side and step.setting <= wait.step.setting)
            ]
        waits = self._waits_in[step.setting]
        first = bisect_left(waits, step.index, key=lambda wait: wait.step.index)
        for wait in map(waits.__getitem__, range(first, len(waits))):
            if step.sees(wait.step) or (wait.step.side and step.side and wait.step.sees(step)):
                yield wait


def _is_download(effect: object) -> bool:
    return isinstance(effect, Write) and not effect.by_shell
