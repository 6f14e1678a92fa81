"""A play's handlers: who answers a notification, and what a flush runs."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from lintrules import limits
from lintrules.project.roles import Role
from lintrules.project.tasks import Task
from lintrules.syntax.jinja import is_template
from lintrules.syntax.yaml_tree import position_of
from lintrules.trace.context import Context, Side, Walkers
from lintrules.trace.steps import Step
from lintrules.values.choices import Owner
from lintrules.values.faults import Fault, Kind
from lintrules.values.guards import ALWAYS, Guard, all_of, any_of, stated, taken
from lintrules.values.terms import HOLE, has_holes, show, to_text
from lintrules.variables.hosts import Host
from lintrules.walk import sides
from lintrules.walk.handler_lists import HandlerDefinition, HandlerList
from lintrules.walk.state import RunState


@dataclass(eq=False)
class Home:
    """A role or the play, in the context in which the walk last entered it."""

    context: Context
    listed: HandlerList


@dataclass(eq=False)
class Handler:
    definition: HandlerDefinition
    home: Home
    order: tuple[int, int]
    pending: dict[Side | None, dict[Host, list[tuple[Step, Guard]]]] = field(default_factory=dict)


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
        # Each with the home that loaded it first.
        self.loaded: dict[Task, Home] = {}
        # Some could not be loaded, so any name may have an answer.
        self.incomplete = False
        self.running_for: dict[Host, tuple[Step, ...]] = {}
        self._answers: dict[Hashable, list[Handler]] = {}
        # Made only for those that a notification may mean.
        self._made: dict[Task, Handler] = {}
        self._order: dict[Home, int] = {}
        self._homes: dict[tuple[Role, str], Home] = {}
        self._flushing = False

    def add_role(self, role: Role, name: str, context: Context) -> None:
        if (role, name) in self._homes:
            self._homes[role, name].context = context
        elif path := role.entry_file("handlers", name):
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
        self.state.trace.reached.update(found.tasks)
        home = Home(context, found)
        if fresh := found.order.keys() - self.loaded.keys():
            self.loaded.update(dict.fromkeys(fresh, home))
            self._order[home] = len(self._order)
        self._answers.clear()
        return home

    def _handler(self, definition: HandlerDefinition) -> Handler:
        task = definition.task
        if task not in self._made:
            home = self.loaded[task]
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
        if context.role:
            # A handler that is notified has passed the conditions of its role.
            context = context._replace(keywords=context.keywords.unconditional(), off=None)
        for outer in handler.definition.enclosing:
            context = self.state.inside(context, outer.written)
        return context

    def _name(self, handler: Handler, host: Host) -> str:
        name = handler.definition.task.name
        if is_template(name):
            evaluator, frame = self.state.evaluator, self._context(handler).frame
            return to_text(self.state.evaluate(host, frame, lambda: evaluator.value(name)).value)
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
        key = (name, step.host, roles)
        if key not in self._answers:
            by_name, listeners = [], []
            for handler in self._candidates(name):
                task, role = handler.definition.task, handler.home.context.role
                if roles and role not in roles:
                    continue
                plain = name.partition(" : ")[2] if role and f"{role.name} : " in name else name
                if name == task.name or _could_equal(plain, self._name(handler, step.host)):
                    by_name.append(handler)
                if any(_could_equal(name, topic) for topic in handler.definition.topics):
                    listeners.append(handler)
            # Of handlers with one name, only the last one loaded runs.
            self._answers[key] = [*(by_name if has_holes(name) else by_name[-1:]), *listeners]
        return self._answers[key]

    def notify(self, step: Step, hosts: list[Host]) -> None:
        for name, chosen in step.outcome.notifies:
            handlers = self._answering(name, step)
            if not handlers and not self.incomplete and not has_holes(name) and name:
                names = [
                    each
                    for h in self._all()
                    for each in (self._name(h, step.host), *h.definition.topics)
                ]
                fault = Fault(
                    Kind.NO_HANDLER,
                    str(name),
                    position_of(name, step.task.at),
                    options=tuple(names),
                )
                self._add_faults(step.task, step.context, {step.host: step.guard & chosen}, fault)
            guess = (
                stated(f"{show(name)} names this handler", Owner.ANALYSER)
                if has_holes(name)
                else ALWAYS
            )
            for handler in handlers:
                for host in hosts:
                    handler.pending.setdefault(step.side, {}).setdefault(host, []).append(
                        (step, step.guard & chosen & guess)
                    )

    def flush(self, hosts: list[Host]) -> None:
        if self._flushing:
            return
        self._flushing, current = True, self.state.side
        for handler in self._notified_in_order():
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

    def _notified_in_order(self) -> Iterator[Handler]:
        """With those that an earlier one notifies as it runs."""
        last = (-1, -1)
        while later := [each for each in self._made.values() if each.pending and each.order > last]:
            handler = min(later, key=attrgetter("order"))
            last = handler.order
            yield handler

    def _run(self, handler: Handler, side: Side | None, hosts: list[Host]) -> bool:
        pending = handler.pending.get(side, {})
        notices = {host: pending.pop(host) for host in hosts if host in pending}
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
