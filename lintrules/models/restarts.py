"""Whether anything waits for a restart, and what is assumed when nothing seems to."""

import re
from collections.abc import Hashable, Iterator
from itertools import takewhile

from lintrules.effects.kinds import Call, Opaque
from lintrules.lazy_regex import regex
from lintrules.models.services import Started, Waiting
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.conditions import changes_asked

_NEXT_FEW_TASKS = 6
_MUCH_WORK, _STEPS_AROUND = 8, 200
_CHECKS_HEALTH = regex(r"health|ready|readiness|wait|quorum|verify|smoke", re.I)


def _first_unawaited(trace: Trace) -> dict[Hashable, int]:
    return {}


def is_awaited(restart: Started) -> bool:
    """If nothing waits for a like restart before it, only what comes soon can wait for this."""
    step, known = restart.step, restart.services.trace.model(_first_unawaited)
    place = step.host, step.machine, step.outcome.delegate, step.play, step.context.role
    runs = step.guard, step.side, step.once, bool(step.notified_by)
    key = restart.name, restart.effect.container, (*restart.own_ports,), place, runs
    waits = restart.services.waits_after(restart)
    if known.get(key, step.index) < step.index:
        waits = takewhile(lambda wait: _comes_soon_after(wait.step, step), waits)
    if not (found := _is_awaited_by(restart, waits)):
        known.setdefault(key, step.index)
    return found


def _is_awaited_by(restart: Started, waits: Iterator[Waiting]) -> bool:
    step = restart.step
    for wait in _following(restart, waits):
        if restart.is_asked_by(wait.port, wait.kind, wait.container):
            return True
        roles = wait.step.context.roles
        belongs = not roles or not step.context.roles or step.context.role in roles
        near = (wait.step.play is step.play and belongs) or _comes_soon_after(wait.step, step)
        # Settings name many ports, and not always the one that is served.
        is_its_roles = wait.port and step.context.role in roles
        through_a_proxy = wait.port in ("80", "443") and wait.step.task.module != "wait_for"
        if near and (
            restart.may_be_meant_by(wait)
            or through_a_proxy
            or (is_its_roles and not _is_for_another_service(restart, wait))
        ):
            return True
    return False


def _comes_soon_after(wait: Step, restart: Step) -> bool:
    """So soon that it is taken to be for the restart, though in another role or play."""
    return wait.turn - restart.turn < _NEXT_FEW_TASKS


def _following(restart: Started, waits: Iterator[Waiting] | None = None) -> Iterator[Waiting]:
    """The waits that run whenever the restart has, on its machine, before the next batch."""
    step = restart.step
    return (
        wait
        for wait in waits or restart.services.waits_after(restart)
        if (wait.step.play is step.play or not step.play.rolling)
        and not restart.is_elsewhere(wait)
        and not _follows_fewer_changes(step, wait.step)
        and not _is_for_the_first_host(step, wait)
        and not _needs_a_failure(restart, wait.step)
    )


def _is_for_another_service(restart: Started, wait: Waiting) -> bool:
    services, port = restart.services, wait.port or ""
    return port in services.trace.tables.service_ports or services.owner_of(port, restart)


def _follows_fewer_changes(restart: Step, wait: Step) -> bool:
    """The wait follows the change of one task, and the restart also those of others."""
    needed, own = changes_asked(wait.guard), changes_asked(restart.guard)
    return (
        len(needed) == 1
        and set(needed) < set(own)
        and not (wait.notified_by or restart.notified_by)
    )


def _is_for_the_first_host(restart: Step, wait: Waiting) -> bool:
    step = wait.step
    is_own_port = step.task.module == "wait_for" and not (wait.host or step.outcome.delegate)
    return is_own_port and step.once and not restart.once and restart.play.hosts_overlap


def _needs_a_failure(restart: Started, wait: Step) -> bool:
    """A `rescue` waits only if something before it has found the service down."""
    step, trace = restart.step, restart.services.trace
    if not wait.context.rescuing:
        return False
    tries = (other for other, _ in (*trace.effects(Call), *trace.effects(Opaque)))
    return not any(
        step.index < other.index < wait.index and not other.context.rescuing for other in tries
    )


def assumptions(restart: Started) -> list[str]:
    step, trace = restart.step, restart.services.trace
    found = list(restart.assumptions)
    if restart.stopped_by and restart.stopped_by.context.role is not step.context.role:
        found.append("the stop finds the service running")
    if any(gap.index >= step.index for gap in trace.unfollowed if not gap.aside):
        found.append("nothing that could not be followed waits")
    if not step.play.rolling:
        return found
    if _has_time_to_come_back(restart):
        found.append("it is not back by the time the next batch gets this far")
    if not _shows_clients(restart):
        found.append("the service has clients")
    unplaced = (
        w.step for w in _following(restart) if w.port and not _is_for_another_service(restart, w)
    )
    programs = (
        other
        for other, _ in trace.effects(Opaque)
        if other.play is step.play
        and other.turn > step.turn
        and step.sees(other)
        and _CHECKS_HEALTH.search(f"{other.task.name} {other.task.at.path.rpartition('/')[2]}")
    )
    if other := next(unplaced, None) or next(programs, None):
        found.append(f"the later task on line {other.task.at.line} does not wait for it")
    return found


def _has_time_to_come_back(restart: Started) -> bool:
    """Its batch has much left to do, or the next has before a restart that takes no time."""
    step, steps = restart.step, restart.services.trace.steps

    def is_much(indexes: range) -> bool:
        near = map(steps.__getitem__, indexes[:_STEPS_AROUND])
        own = takewhile(lambda other: other.play is step.play, near)
        return len({other.task for other in own if other.outcome.effects}) >= _MUCH_WORK

    before = restart.answers_at_once and is_much(range(step.index - 1, -1, -1))
    return before or is_much(range(step.index + 1, len(steps)))


def _shows_clients(restart: Started) -> bool:
    """A play that rolls for the sake of one or two services shows that those have."""
    return restart.shows_clients or len(restart.services.restarting_tasks[restart.step.play]) <= 2
