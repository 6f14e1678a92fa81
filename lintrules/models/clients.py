"""Links a step that connects somewhere to the service of this run that would answer."""

import re
from dataclasses import dataclass, field

from lintrules.effects.kinds import Call, Service, Write
from lintrules.knowledge.tables import plain_name
from lintrules.lazy_regex import regex
from lintrules.models.files import Files
from lintrules.models.services import Services, Started, is_patient
from lintrules.project.patterns import LOCAL_NAMES
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import HOLE, has_holes, varies_by_host

_OWN_ADDRESS = regex(r"inventory_hostname|ansible_")


@dataclass
class Link:
    started: Started
    assumptions: list[str] = field(default_factory=list)
    # An address that is not the service's machine, such as a balancer's.
    through: str | None = None


class Clients:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.services = trace.model(Services)
        self._asked: dict[tuple[str | None, ...], list[Started]] = {}
        self._deployed: dict[str, bool] = {}

    def _links(self, step: Step, call: Call) -> list[Link]:
        key = (call.port, call.service, call.container)
        if key not in self._asked:
            self._asked[key] = [each for each in self.services.starts if each.is_asked_by(*key)]
        found = (self._link(step, call, each) for each in self._asked[key] if step.sees(each.step))
        return [link for link in found if link]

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
        earlier = [link for link in self._links(step, call) if link.started.step.turn < step.turn]
        earlier = [link for link in earlier if not self._was_running(link.started)]
        earlier = [link for link in earlier if not self._has_answered(link.started)]
        if not earlier or earlier[-1].started.answers_at_once or self._has_a_second_try(step, call):
            return None
        link = earlier[-1]
        # What an unknown program needs of an unknown module's container, any wait may provide.
        vague = bool(call.container) and not call.service and link.started.effect.guessed
        for wait in self.services.waits:
            between = link.started.step.turn <= wait.step.turn and wait.step.index <= step.index
            if between and step.sees(wait.step):
                # A wait on the service itself does not show that the balancer has noticed.
                direct = link.through and wait.port and wait.host != link.through
                meant = vague or wait.port == call.port or link.started.may_be_meant_by(wait)
                if meant and not direct and not link.started.is_elsewhere(wait):
                    return None
        return link

    def _has_a_second_try(self, step: Step, call: Call) -> bool:
        """Its `rescue` waits for the same service."""
        return step.context.rescued and any(
            wait.step.context.rescuing
            and wait.step.index > step.index
            and wait.step.shares_its_play(step)
            and wait.port in (None, call.port)
            for wait in self.services.waits
        )

    def _was_running(self, started: Started) -> bool:
        """A start does nothing to a service that the run has already started."""
        step, running = started.step, False
        for other, effect in (
            self.trace.effects(Service) if started.effect.action == "start" else ()
        ):
            if other.index >= step.index:
                break
            if (
                other.machine == step.machine
                and plain_name(effect.name) == started.name
                and step.sees(other)
            ):
                running = effect.action != "stop"
        return running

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
        links = self._links(step, call)
        if is_patient(step, call) and not any(link.started.step.turn < step.turn for link in links):
            return None
        for link in links:
            start = link.started.step
            notifier = start.notified_by[0] if start.notified_by else None
            if (
                notifier
                and notifier.turn < step.turn < start.turn
                and step.sees(notifier)
                and not step.notified_by
            ):
                fresh = (
                    notifier.turn < other.started.step.turn < step.turn
                    and self._is_new(other.started)
                    for other in links
                )
                # The old process serves as well, unless the port itself is what changes.
                needs_new = link.started.units or call.port in link.started.own_ports
                facts = link.started.facts
                is_running = facts.blocks or (
                    facts.answers_at_once and call.port in (None, *facts.ports)
                )
                return link if needs_new and not any(fresh) and not is_running else None
        return None
