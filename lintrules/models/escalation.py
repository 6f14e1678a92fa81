"""Where a run becomes root, and so where a step that does not has lost its `become`."""

import posixpath
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from lintrules.effects.kinds import Administer, Effect, Opaque, Write
from lintrules.knowledge.tables import PLACES
from lintrules.models.files import is_temporary, is_within
from lintrules.project.habits import Habits
from lintrules.project.roles import Role
from lintrules.project.tasks import Task
from lintrules.syntax.position import Position
from lintrules.trace.machines import CONTROLLER
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.choices import Owner

# With more places that lack `become` than this, it is the caller who escalates.
_SLIPS, _TASKS_FOR_EACH_SLIP = 3, 8

_VAGUE = "*"


def is_in_roots_tree(path: str) -> bool:
    """Whether it is root's unless something gave it away."""
    others = ("/home", *PLACES.anyones, *PLACES.shared)
    return path[:1] == "/" and not (is_temporary(path) or any(is_within(path, f) for f in others))


class Escalation:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self._work: list[tuple[Step, Effect]] = [
            *trace.effects(Administer),
            *((s, write) for s, write in trace.effects(Write) if not write.local),
            *trace.effects(Opaque),
        ]
        # By the work, or the folder written in; under "", all of them.
        self._as_root: dict[str, list[Step]] = defaultdict(list)
        # The ways into the plays, roles and task files in which something escalates.
        self._routes: set[tuple[object, ...]] = set()
        self._lines: dict[str, set[int]] = defaultdict(set)
        for step, effect in self._work:
            if step.outcome.user.escalated:
                route = step.context.route
                if route not in self._routes:
                    self._routes.update(route[:end] for end in range(len(route) + 1))
                self._lines[step.task.at.path].add(step.task.at.line)
            if step.outcome.user.becomes_root:
                for kind in {"", _kind_of(effect)}:
                    self._as_root[kind].append(step)
        self._habits: dict[tuple[Role | None, bool], bool] = {}
        self._lost: dict[tuple[object, ...], Position] = {}

    @cached_property
    def _root_work(self) -> tuple[dict[Task, Step], dict[Task, Step]]:
        """The tasks that escalate, and those that do not though their work seems to need it."""
        escalating, others = {}, {}
        for step, effect in self._work:
            user = step.outcome.user
            if step.machine == CONTROLLER or (user.name and not user.escalated):
                continue
            if user.becomes_root or (effect.sudo == "root" and not self.trace.lone_role):
                escalating[step.task] = step
            elif not (user.escalated or effect.sudo) and _needs_root(effect):
                others[step.task] = step
        return escalating, others

    def _is_a_habit(self, role: Role | None, everywhere: bool) -> bool:
        """Most such tasks escalate, and the rest lack it in few places, as slips would."""
        if (role, everywhere) not in self._habits:
            escalating, others = (
                [step for step in each.values() if everywhere or step.context.role is role]
                for each in self._root_work
            )
            slips = len({self.lost_at(step) for step in others})
            often = len(escalating) >= len(others) * (1 if everywhere or len(others) == 1 else 2)
            few = slips <= max(_SLIPS, len(escalating) // _TASKS_FOR_EACH_SLIP)
            one_play = everywhere and slips == 1
            self._habits[role, everywhere] = bool(escalating) and ((often and few) or one_play)
        return self._habits[role, everywhere]

    @cached_property
    def _is_run_with_become(self) -> bool:
        return self.trace.manuals.is_run_with_become(self.trace.playbook)

    def is_a_habit_around(self, step: Step) -> bool:
        """A project that seldom escalates is run as root, or with --become."""
        trace, role = self.trace, step.context.role
        if self._is_run_with_become:
            return False
        if (role or trace.lone_role) and self._is_a_habit(role, everywhere=False):
            return True
        return not trace.lone_role and self._is_a_habit(None, everywhere=True)

    def root_may_be_given(self, step: Step) -> str | None:
        """What must be assumed, where the project shows that its login may have root already."""
        trace, role = self.trace, step.context.role
        if trace.manuals.show_a_login_as_root:
            return "it is not run as the manual shows"
        if "{{" in str(step.context.keywords.values.get("become")):
            return "the variable that decides `become` keeps its value"
        if trace.lone_role and step.notified_by and not role:
            return "the play that notifies it does not escalate"
        if trace.lone_role and role and trace.project.built(Habits).leave_it_to_the_caller(role):
            return "its caller does not escalate"
        return None

    def neighbour(self, step: Step, kind: str = "") -> Step | None:
        """The nearest step that becomes root for this work, or to write in this folder."""
        machine, nearest = step.machine, list[Step]()
        places = (None,) if machine.vague else (machine.address, _VAGUE)
        for steps in (self._as_root_at.get((kind, place), []) for place in places):
            middle = bisect_left(steps, step.index, key=lambda other: other.index)
            for way in (range(middle - 1, -1, -1), range(middle, len(steps))):
                alike = (
                    other
                    for other in map(steps.__getitem__, way)
                    if other.machine.may_be(machine) and not _is_for_another_platform(other, step)
                )
                nearest += islice(alike, 1)
        return min(
            nearest, key=lambda each: (abs(each.index - step.index), each.index), default=None
        )

    @cached_property
    def _as_root_at(self) -> dict[tuple[str, str | None], list[Step]]:
        """By the work, and by the address or None for any."""
        found: dict[tuple[str, str | None], list[Step]] = defaultdict(list)
        for kind, steps in self._as_root.items():
            for step in sorted(steps, key=lambda each: each.index):
                for place in (None, _VAGUE if step.machine.vague else step.machine.address):
                    found[kind, place].append(step)
        return found

    def lost_at(self, step: Step) -> Position:
        """The widest play, role, include or block around the step in which nothing escalates."""
        if step.outcome.user.opts_out:
            return step.outcome.user.opts_out
        route, task = step.context.route, step.task
        if (route, task) not in self._lost:
            first = next((n for n, hop in enumerate(route) if hop.at == step.play.play.at), 0)
            ways = (n for n in range(first, len(route)) if route[: n + 1] not in self._routes)
            lines = self._lines[task.at.path]
            blocks = (
                block.at
                for block in _blocks_around(task, self._tasks_beside(step))
                if not any(block.at.line <= line <= block.last_line for line in lines)
            )
            found = next((route[n].at for n in ways), None) or next(blocks, task.at)
            self._lost[route, task] = found
        return self._lost[route, task]

    def _tasks_beside(self, step: Step) -> list[Task]:
        play = step.play.play
        in_file = self.trace.project.documents.task_files.get(step.task.at.path)
        if in_file or step.task.at.path != play.at.path:
            return in_file or []
        return [task for section in play.sections.values() for task in section]


def _kind_of(effect: Effect) -> str:
    if isinstance(effect, Write):
        return posixpath.dirname(effect.path)
    return effect.work if isinstance(effect, Administer) else ""


def _needs_root(effect: Effect) -> bool:
    if isinstance(effect, Write):
        return is_in_roots_tree(effect.path) and not effect.optional
    return isinstance(effect, Administer)


def _is_for_another_platform(other: Step, step: Step) -> bool:
    asked = other.guard.choices - step.guard.choices
    return any(choice.owner is Owner.PLATFORM for choice in asked) or not step.guard.allows(
        other.guard
    )


def _blocks_around(task: Task, tasks: list[Task]) -> Iterator[Task]:
    for block in tasks:
        if block.is_block and block.at.line <= task.at.line <= block.last_line:
            yield block
            for section in block.sections.values():
                yield from _blocks_around(task, section)
