"""A play's handlers: who answers a notification, and what a flush runs."""

import re
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from lintrules import limits
from lintrules.project.near_miss import differ_only_in_form, near_misses
from lintrules.project.roles import Role
from lintrules.project.tagging import Tagged
from lintrules.project.tasks import Task
from lintrules.syntax.jinja import is_template
from lintrules.syntax.yaml_tree import position_of
from lintrules.trace.context import Context, Side, Walkers
from lintrules.trace.steps import Step
from lintrules.values.choices import Owner
from lintrules.values.faults import Fault, Kind
from lintrules.values.guards import ALWAYS, NEVER, Guard, all_of, any_of, stated, taken
from lintrules.values.terms import HOLE, has_holes, show, to_text
from lintrules.variables.hosts import Host
from lintrules.walk import sides
from lintrules.walk.handler_lists import HandlerDefinition, HandlerList
from lintrules.walk.state import RunState


@dataclass(eq=False)
class Home:
    """A role or the play, in the context in which it was last loaded."""

    context: Context
    listed: HandlerList
    # Only a side walk has loaded it.
    is_aside: bool


@dataclass(eq=False)
class Handler:
    definition: HandlerDefinition
    home: Home
    order: tuple[int, int]
    pending: dict[Side | None, dict[Host, list[tuple[Step, Guard]]]] = field(default_factory=dict)


class _Notice(NamedTuple):
    name: str
    step: Step
    host: Host
    guard: Guard


def _searched_first(handler: Handler) -> tuple[int, int, int]:
    load, index = handler.order
    return -load, -handler.definition.block, index


def _could_equal(one: str, other: str) -> bool:
    if not has_holes(one):
        return one == other if not has_holes(other) else _could_equal(other, one)
    parts = HOLE.split(one)[::2]
    if has_holes(other):
        return other.startswith(parts[0]) or parts[0].startswith(HOLE.split(other)[0])
    return len(parts) > 4 or bool(re.fullmatch(".*".join(map(re.escape, parts)), other))


class Handlers:
    def __init__(
        self,
        state: RunState,
        run: Callable[[list[Task], Context, Walkers], None],
        add_faults: Callable[[Task, Context, Walkers, Fault], None],
    ) -> None:
        self.state = state
        self._run_tasks = run
        self._add_faults = add_faults
        # Each with the home that loaded it last.
        self.loaded: dict[Task, Home] = {}
        # Some could not be loaded, so any name may have an answer.
        self.incomplete = False
        self.running_for: dict[Host, tuple[Step, ...]] = {}
        self._answers: dict[Hashable, list[Handler]] = {}
        # Made only for those that a notification may mean.
        self._made: dict[Task, Handler] = {}
        # A name that reads a role's variables is another for each time that the role is given.
        self._of_earlier_loads: deque[Handler] = deque(maxlen=limits.EARLIER_HANDLERS)
        self._order: dict[Home, int] = {}
        self._homes: dict[tuple[Role, str], Home | None] = {}
        self._waiting: list[_Notice] = []
        self._loads = 0
        self._flushing = False

    def knows(self, role: Role, name: str) -> bool:
        return (role, name) in self._homes

    def add_role(self, role: Role, name: str, context: Context) -> None:
        """A role that is loaded again has its handlers answer from the later place."""
        if earlier := self._homes.get((role, name)):
            if self.state.side and not earlier.is_aside:
                return
            load, listed = self._order.pop(earlier, None), earlier.listed
            if load is not None and earlier.context.frame is not context.frame:
                self._of_earlier_loads += (
                    Handler(each, earlier, (load, listed.order[each.task]))
                    for each in listed.named_by_variables
                )
                self.incomplete |= len(self._of_earlier_loads) == limits.EARLIER_HANDLERS
        self._homes[role, name] = None
        if path := role.entry_file("handlers", name):
            self.state.trace.files.add(path)
            tasks = self.state.project.tasks(path)
            self.incomplete |= tasks is None
            self._homes[role, name] = self.add(tasks or [], context)

    def add(self, tasks: list[Task], context: Context) -> Home:
        cache = self.state.kept.handlers
        key = (tasks[0] if tasks else None, context.play.folder)
        if key not in cache:
            cache[key] = HandlerList(self.state.project, tasks, context)
        found = cache[key]
        self.incomplete |= found.incomplete
        self.state.trace.files.update(found.files)
        hosts = dict.fromkeys(context.play.hosts, ALWAYS)
        self.state.trace.reach_all(found.tasks, context, hosts, self.state.side)
        home = Home(context, found, self.state.side is not None)
        if found.order:
            self.loaded.update(dict.fromkeys(found.order, home))
            self._order[home] = self._loads = self._loads + 1
        self._answers.clear()
        return home

    def _handler(self, definition: HandlerDefinition) -> Handler:
        task, home = definition.task, self.loaded[definition.task]
        if task not in self._made or not (
            self._made[task].home is home or self._made[task].pending
        ):
            index = home.listed.order[task]
            self._made[task] = Handler(
                home.listed.definitions[index], home, (self._order[home], index)
            )
        return self._made[task]

    def _in_order(self, definitions: Iterable[HandlerDefinition]) -> list[Handler]:
        return sorted(set(map(self._handler, definitions)), key=attrgetter("order"))

    def _all(self) -> list[Handler]:
        return self._in_order(each for home in self._order for each in home.listed.definitions)

    def _context(self, handler: Handler) -> Context:
        context = handler.home.context
        # The `when` of a playbook's import does not reach the play's own handlers, and a side walk
        # may have forced its way past the conditions of a role.
        is_free = self.state.side or not context.role
        keywords = context.keywords.unconditional() if is_free else context.keywords
        context = context._replace(
            keywords=keywords, off=None, tagged=Tagged(is_exempt=True), needs=frozenset()
        )
        for outer in handler.definition.enclosing:
            context = self.state.inside(context, outer.written)
        folder = handler.definition.task.at.path.rpartition("/")[0]
        return context.under(context.keywords.for_a_handler(), self.state.frame_in(folder, context))

    def _name(self, handler: Handler, host: Host) -> str:
        name = handler.definition.task.name
        if is_template(name):
            evaluator, frame = self.state.evaluator, self._context(handler).frame
            templated = partial(evaluator.without_host, partial(evaluator.value, name))
            found = self.state.evaluate(host, frame, templated)
            # Ansible passes over a handler whose name needs a host.
            is_usable = all(fault.kind is not Kind.HOST_ONLY for fault in found.faults)
            return to_text(found.value) if is_usable else ""
        return name

    def _candidates(self, name: str) -> Iterable[Handler]:
        if has_holes(name):
            return self._all()
        labels = (name, name.partition(" : ")[2] or name, None)
        lists = [home.listed.labelled for home in self._order]
        return self._in_order(
            [each for label in labels for of in lists if label in of for each in of[label]]
        )

    def _answering(self, name: str, step: Step) -> list[Handler]:
        roles = step.context.roles if has_holes(name) else ()
        key = (name, step.host, roles, step.side is None)
        if key not in self._answers:
            by_name: list[Handler] = []
            listeners: dict[Hashable, Handler] = {}
            for handler in sorted(
                (*self._candidates(name), *self._of_earlier_loads), key=_searched_first
            ):
                task, role = handler.definition.task, handler.home.context.role
                if (roles and role not in roles) or (handler.home.is_aside and not step.side):
                    continue
                plain = name.partition(" : ")[2] if role and f"{role.name} : " in name else name
                own = self._name(handler, step.host) if "name" in task.written else ""
                if own and (name == task.name or _could_equal(plain, own)):
                    by_name.append(handler)
                if any(_could_equal(plain, topic) for topic in handler.definition.topics):
                    listeners.setdefault(own or task, handler)
            # Of handlers with one name, only the first that is found runs.
            self._answers[key] = [
                *(by_name if has_holes(name) else by_name[:1]),
                *listeners.values(),
            ]
        return self._answers[key]

    def _note_unanswered(self, name: str, step: Step, guard: Guard) -> None:
        names = tuple(
            each
            for handler in self._all()
            for each in (self._name(handler, step.host), *handler.definition.topics)
            if each
        )
        if self.incomplete:
            # An absent role may well spell a like name its own way, but not with a slip.
            if all(differ_only_in_form(name, each) for each in near_misses(name, names)):
                return
            guard &= stated("nothing that could not be followed brings it", Owner.ANALYSER)
        fault = Fault(Kind.NO_HANDLER, str(name), position_of(name, step.task.at), options=names)
        self._add_faults(step.task, step.context, {step.host: guard}, fault)

    def notify(self, step: Step) -> None:
        """Even a `run_once` task notifies only for the host that runs it."""
        for name, chosen in step.outcome.notifies:
            if name and not (self._answering(name, step) or has_holes(name)):
                self._note_unanswered(name, step, step.guard & chosen)
            if has_holes(name):
                chosen &= stated(f"{show(name)} names this handler", Owner.ANALYSER)
            self._waiting.append(_Notice(name, step, step.host, step.guard & chosen))

    def _deliver(self, hosts: set[Host]) -> None:
        """Ansible looks for the handlers again at the flush, when more may have been loaded."""
        waiting, self._waiting, current = self._waiting, [], self.state.side
        for name, step, host, guard in waiting:
            if host in hosts and (current is None or (step.side and current in step.side.chain())):
                for handler in self._answering(name, step):
                    handler.pending.setdefault(step.side, {}).setdefault(host, []).append(
                        (step, guard)
                    )
            else:
                self._waiting.append(_Notice(name, step, host, guard))

    def flush(self, hosts: Walkers) -> None:
        """Each host with the runs in which it does."""
        if self._flushing:
            return
        self._flushing, current = True, self.state.side
        for handler in self._notified_in_order(set(hosts)):
            done = self._run(handler, current, hosts)
            for side in [each for each in handler.pending if each and each is not current]:
                # What a finished side walk notified runs here, under its assumptions.
                if current is None or current in side.chain():
                    if done:
                        del handler.pending[side]
                        continue
                    with sides.aside(self.state, side):
                        done = self._run(handler, side, hosts)
        self._flushing = False

    def _notified_in_order(self, hosts: set[Host]) -> Iterator[Handler]:
        """With those that an earlier one notifies as it runs."""
        last = (-1, -1)
        self._deliver(hosts)
        while later := [each for each in self._pending() if each.order > last]:
            handler = min(later, key=attrgetter("order"))
            last = handler.order
            yield handler
            self._deliver(hosts)

    def _pending(self) -> Iterator[Handler]:
        return (each for each in (*self._made.values(), *self._of_earlier_loads) if each.pending)

    def _run(self, handler: Handler, side: Side | None, hosts: Walkers) -> bool:
        pending = handler.pending.get(side, {})
        notices = {host: pending.pop(host) for host in hosts if host in pending}
        for host, found in list(notices.items()):
            if hosts[host] is not ALWAYS:
                notices[host] = _within(hosts[host], found)
                if later := _within(~hosts[host], found):
                    pending[host] = later
        notices = {host: found for host, found in notices.items() if found}
        if not pending:
            handler.pending.pop(side, None)
        if notices:
            walkers = {
                host: _after_any({guard for _, guard in found}) for host, found in notices.items()
            }
            self.running_for = {
                host: tuple(step for step, _ in found) for host, found in notices.items()
            }
            self._run_tasks([handler.definition.task], self._context(handler), walkers)
            self.running_for = {}
        return bool(notices)


def _within(runs: Guard, notices: list[tuple[Step, Guard]]) -> list[tuple[Step, Guard]]:
    return [(step, both) for step, guard in notices if (both := guard & runs) is not NEVER]


def _after_any(notified: set[Guard]) -> Guard:
    """Of many ways, only what they all need is kept."""
    if ALWAYS in notified:
        return ALWAYS
    if len(notified) == 1 or sum(guard.weight for guard in notified) <= limits.ARM_NODES:
        return any_of(notified)
    needs = frozenset.intersection(*(guard.needs for guard in notified))
    common = all_of(taken(choice, option) for choice, option in needs)
    is_certain = any(common.usually.implies(guard.usually) for guard in notified)
    return common & stated(
        "one of the tasks that notify it runs", Owner.ANALYSER, usually=is_certain
    )
