"""Links a step that connects somewhere to the service of this run that would answer."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, takewhile
from math import inf

from lintrules.effects.kinds import Call, Service, Write
from lintrules.knowledge.tables import plain_name
from lintrules.lazy_regex import regex
from lintrules.models.files import Files
from lintrules.models.services import PATIENT, Services, Started, Waiting, is_patient
from lintrules.project.patterns import LOCAL_NAMES
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import HOLE, has_holes, varies_by_host

_OWN_ADDRESS = regex(r"inventory_hostname|ansible_")
_TASKS_FOR_A_START = 10


@dataclass
class Link:
    started: Started
    assumptions: list[str] = field(default_factory=list)
    # An address that is not the service's machine, such as a balancer's.
    through: str | None = None


def _turn_of(event: Started | Waiting) -> int:
    return event.step.turn


class Clients:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.services = trace.model(Services)
        self._asked: dict[tuple[str | None, ...], list[Started]] = {}
        self._deployed: dict[str, bool] = {}
        # By the `id` of a list of starts: the earliest notice of any from each place on.
        self._first_notices: dict[int, list[float]] = {}
        self._new: dict[int, list[Started]] = {}

    def _starts_asked(self, call: Call) -> list[Started]:
        key = (call.port, call.service, call.container)
        if key not in self._asked:
            self._asked[key] = [each for each in self.services.starts if each.is_asked_by(*key)]
        return self._asked[key]

    def _links(self, step: Step, call: Call, starts: Iterable[Started]) -> Iterator[Link]:
        return filter(None, (self._link(step, call, s) for s in starts if step.sees(s.step)))

    def _links_before(self, step: Step, call: Call, starts: list[Started]) -> Iterator[Link]:
        """The latest first."""
        places = reversed(range(bisect_left(starts, step.turn, key=_turn_of)))
        return self._links(step, call, map(starts.__getitem__, places))

    def _notified_around(self, step: Step, call: Call) -> list[Started]:
        """The later starts, up to the last that may have been notified before the step."""
        starts = self._starts_asked(call)
        if id(starts) not in self._first_notices:
            turns = (
                s.step.notified_by[0].turn if s.step.notified_by else inf for s in starts[::-1]
            )
            self._first_notices[id(starts)] = [*accumulate(turns, min)][::-1]
        end = bisect_left(self._first_notices[id(starts)], step.turn)
        return starts[bisect_left(starts, step.turn, key=_turn_of) : end]

    def _link(self, step: Step, call: Call, started: Started) -> Link | None:
        address, start = call.host or "localhost", started.step
        holes = HOLE.findall(address)
        own = varies_by_host(address) and all(map(_OWN_ADDRESS.match, holes))
        if address in LOCAL_NAMES or address == "0.0.0.0" or address.startswith("/"):
            return Link(started) if step.machine == start.machine else None
        if own:
            return Link(started) if step.host is start.host and not start.outcome.delegate else None
        if any(key.startswith(f"hostvars.{start.host.name}.") for key in holes):
            return Link(started)
        if any(key.startswith(f"groups.{start.play.pattern}.") for key in holes):
            return Link(started)
        if address in (*start.host.names, start.machine.address.partition(":")[0]):
            return Link(started)
        if (
            not has_holes(address)
            and not self.trace.fleet.host(address)
            and self._is_deployed(address)
        ):
            return Link(started, [f"{address} leads to that service"], address)
        return None

    def _is_deployed(self, address: str) -> bool:
        """Whether the run itself sets the address up, as it does a balancer's."""
        if address not in self._deployed:
            listens = re.compile(
                rf"(?:bind|listen|server_name|virtual_ipaddress)\W+{re.escape(address)}\b"
            )
            texts = {
                write.content
                for _, write in self.trace.effects(Write)
                if address in (write.content or "")
            }
            self._deployed[address] = any(listens.search(text or "") for text in texts)
        return self._deployed[address]

    def unready(self, step: Step, call: Call) -> Link | None:
        """The last start of the service, if nothing has waited for it since."""
        if is_patient(step, call):
            return None
        link = next(self._links_before(step, call, self._new_starts(call)), None)
        if not link or link.started.answers_at_once or self._has_a_second_try(step, call):
            return None
        # What an unknown program needs of an unknown module's container, any wait may provide.
        vague = bool(call.container) and not call.service and link.started.effect.guessed
        waits = self.services.waits
        first = bisect_left(waits, link.started.step.turn, key=_turn_of)
        for place in range(first, bisect_right(waits, step.index, key=lambda w: w.step.index)):
            if step.sees((wait := waits[place]).step):
                # A wait on the service itself does not show that the balancer has noticed.
                direct = link.through and wait.port and wait.host != link.through
                meant = vague or wait.port == call.port or link.started.may_be_meant_by(wait)
                if meant and not direct and not link.started.is_elsewhere(wait):
                    return None
        return link

    def has_had_time(self, link: Link, step: Step) -> bool:
        """Each task that reaches a host takes a moment."""
        between = self.trace.steps[link.started.step.index + 1 : step.index]
        tasks = {each.task for each in between if each.outcome.effects and not each.side}
        return len(tasks) >= _TASKS_FOR_A_START

    def has_slept(self, link: Link, step: Step) -> bool:
        """A pause between the two is as long as a patient client would wait."""
        between = self.trace.steps[link.started.step.index + 1 : step.index]
        pauses = (each.outcome.arguments for each in between if each.task.module == "pause")
        given = ((each.text("seconds") or "", each.text("minutes")) for each in pauses)
        return any(minutes or (s.isdecimal() and float(s) >= PATIENT) for s, minutes in given)

    def _has_a_second_try(self, step: Step, call: Call) -> bool:
        """Its `rescue` waits for the same service."""
        return step.context.rescued and any(
            wait.step.context.rescuing
            and wait.step.index > step.index
            and wait.step.shares_its_play(step)
            and wait.port in (None, call.port)
            for wait in self.services.waits
        )

    def _new_starts(self, call: Call) -> list[Started]:
        starts = self._starts_asked(call)
        if id(starts) not in self._new:
            new = (s for s in starts if not (self._was_running(s) or self._has_answered(s)))
            self._new[id(starts)] = list(new)
        return self._new[id(starts)]

    def _was_running(self, started: Started) -> bool:
        """A start does nothing to a service that the run has already started."""
        step, events = started.step, self.trace.effects(Service)
        end = bisect_left(events, step.index, key=lambda event: event[0].index)
        for place in reversed(range(end if started.effect.action == "start" else 0)):
            other, effect = events[place]
            if (
                other.machine == step.machine
                and plain_name(effect.name) == started.name
                and step.sees(other)
            ):
                return effect.action != "stop"
        return False

    def _has_answered(self, started: Started) -> bool:
        """A start only makes sure of a service that an earlier step has used."""
        start = started.step
        for step, call in self.trace.effects(Call) if started.effect.action == "start" else ():
            if step.index >= start.index:
                break
            needed = not (step.outcome.ignores or call.optional) and start.follows_from(step)
            asks = needed and started.is_asked_by(call.port, call.service, call.container)
            if asks and self._link(step, call, started) and not self._was_stopped(started, step):
                return True
        return False

    def _was_stopped(self, started: Started, since: Step) -> bool:
        return any(
            since.index < step.index < started.step.index and effect.action == "stop"
            for step, effect in self.trace.effects(Service)
        )

    def _is_new(self, started: Started) -> bool:
        """Whether it gives a new process. A service that the run did not bring is running."""
        brought = started.units or self.trace.model(Files).install_before(started.step)
        return bool(
            started.is_restart or started.effect.container or brought or self.trace.lone_role
        )

    def pending(self, step: Step, call: Call) -> Link | None:
        """A restart that has been notified, of a service that has not started since."""
        if not (later := self._notified_around(step, call)):
            return None
        starts = self._starts_asked(call)
        if is_patient(step, call) and not any(self._links_before(step, call, starts)):
            return None
        for link in self._links(step, call, later):
            start = link.started.step
            notifier = start.notified_by[0] if start.notified_by else None
            if (
                notifier
                and notifier.turn < step.turn < start.turn
                and step.sees(notifier)
                and not step.notified_by
            ):
                since, earlier = notifier.turn, self._links_before(step, call, starts)
                between = takewhile(lambda other: other.started.step.turn > since, earlier)
                fresh = (self._is_new(other.started) for other in between)
                # The old process serves as well, unless the port itself is what changes.
                needs_new = link.started.units or call.port in link.started.own_ports
                facts = link.started.facts
                is_running = facts.blocks or (
                    facts.answers_at_once and call.port in (None, *facts.ports)
                )
                return link if needs_new and not any(fresh) and not is_running else None
        return None
