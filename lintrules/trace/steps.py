"""A step: one task, for one loop item, on one host.

A step happens in the runs of its `guard`. What a side walk or an alternative assumes is not in it,
nor is what is `given`: the runs that an `assert` or `fail` has not stopped before.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from lintrules.effects.arguments import Arguments
from lintrules.effects.kinds import Effect, Opaque
from lintrules.knowledge.check_mode import Simulation
from lintrules.project.tasks import Task
from lintrules.syntax.position import Position
from lintrules.trace.context import Context, PlayRun, Side
from lintrules.trace.machines import CONTROLLER, Machine
from lintrules.values.faults import ALL_FAULTS, Fault, Kind, distinct
from lintrules.values.guards import ALWAYS, Guard
from lintrules.variables.definitions import Definition
from lintrules.variables.hosts import Host
from lintrules.variables.questions import Key
from lintrules.variables.results import key_of_result


@dataclass(frozen=True)
class User:
    # None for a login user that the files do not name.
    name: str | None = None
    escalated: bool = False
    # The line that chose this user.
    at: Position | None = None
    # False when even the escalation is undecided.
    certain: bool = True
    # Where `become` is switched off.
    opts_out: Position | None = None

    @property
    def becomes_root(self) -> bool:
        return self.escalated and self.name == "root"


class Notice(NamedTuple):
    name: str
    guard: Guard


@dataclass(eq=False)
class Outcome:
    """A task evaluated for one loop item. Hosts that read the same values share it."""

    item: Definition | None = None
    # With the item itself, its index and the like.
    loop_names: tuple[Definition, ...] = ()
    skipped: bool = False
    # The condition that was false.
    skipped_by: str | bool | None = None
    # The runs in which the task's own and inherited conditions hold.
    guard: Guard = ALWAYS
    arguments: Arguments = field(default_factory=Arguments)
    effects: tuple[Effect, ...] = ()
    faults: tuple[Fault, ...] = ()
    files: tuple[str, ...] = ()
    # Of registered results: each field that it reads, with the place of the result's task.
    fields: tuple[tuple[Position, str], ...] = ()
    user: User = User()
    delegate: str | None = None
    delegates_facts: bool = False
    # For an `assert` or a `failed_when`: the runs that pass it, and a condition that none does.
    passes: Guard = ALWAYS
    refused_by: str | bool | None = None
    # The keyword that hides a failure, if one does.
    ignores: str | None = None
    # Seconds for which the task tries again; None when it does not.
    retries_for: float | None = None
    # `poll: 0`
    detached: bool = False
    throttled: bool = False
    # It really runs under `--check`, or may.
    is_forced: bool = False
    # In a run under `--check`: its effects are left out, and what becomes of its result.
    pretends: bool = False
    simulation: Simulation | None = None
    no_log: bool = False
    notifies: tuple[Notice, ...] = ()
    reads: frozenset[Key] = frozenset()
    # Its effects neither rest on earlier steps nor bear on later ones. None until that is asked.
    stands_alone: bool | None = None

    def copy(self) -> "Outcome":
        made = object.__new__(Outcome)
        made.__dict__.update(self.__dict__)
        return made

    @property
    def is_opaque(self) -> bool:
        return any(isinstance(effect, Opaque) for effect in self.effects)

    @property
    def programs(self) -> set[str]:
        """Those that it runs, and that no table knows."""
        return {word for e in self.effects if isinstance(e, Opaque) for word in e.words[:1]}

    def add_faults(self, faults: list[Fault]) -> None:
        if faults:
            files, fields = self.files, self.fields
            self.record([*self.faults, *faults])
            self.files, self.fields = (*files, *self.files), (*fields, *self.fields)

    def record(self, faults: list[Fault]) -> None:
        if faults:
            read = [f.subject for f in faults if f.kind is Kind.READ_FILE and not f.detail]
            tried = [
                path for fault in faults if fault.kind is Kind.NO_FILE for path in fault.options
            ]
            self.files = tuple({*read, *tried})
            self.fields = fields_in(faults)
            real = [fault for fault in faults if fault.kind in ALL_FAULTS]
            certain = {fault[:2] for fault in real if fault.guard is ALWAYS}
            # What follows a certain failure only repeats it.
            self.faults = distinct([f for f in real if f.guard is ALWAYS or f[:2] not in certain])


def fields_in(faults: Iterable[Fault]) -> tuple[tuple[Position, str], ...]:
    return tuple({(fault.at, fault.subject) for fault in faults if fault.kind is Kind.READ_FIELD})


class Step:
    __slots__ = (
        *("context", "execution", "given", "guard", "host", "index", "item_number", "machine"),
        *("notified_by", "once", "outcome", "outer", "side", "task", "turn"),
    )

    def __init__(
        self, task: Task, context: Context, host: Host, outcome: Outcome, side: Side | None
    ) -> None:
        self.task = task
        self.context = context
        self.host = host
        self.outcome = outcome
        self.side = side
        self.index = 0
        # Counts the tasks run: the steps of one turn happen at the same moment.
        self.turn = 0
        # Its place in the task's loop, from 1; 0 without a loop.
        self.item_number = 0
        # How often the task has registered a result for this host before.
        self.execution = 0
        self.machine: Machine = CONTROLLER
        self.guard = ALWAYS
        # That of the includes around it. A fault accounts for the task's own conditions itself.
        self.outer = ALWAYS
        self.given: tuple[Guard, ...] = ()
        self.once = False
        self.notified_by: tuple[Step, ...] = ()

    @property
    def play(self) -> PlayRun:
        return self.context.play

    @property
    def undecided(self) -> bool:
        return self.guard.usually is not ALWAYS

    @property
    def setting(self) -> frozenset[str]:
        """The switches that are taken to be set otherwise than the project has them."""
        return self.side.assumed if self.side else frozenset()

    @property
    def result_key(self) -> str:
        """Of the whole result that it registers. An item's adds its number."""
        return key_of_result(self.task, self.execution)

    @property
    def handles_secrets(self) -> bool:
        """Marked `no_log` itself. A `no_log` for the whole project says nothing of one task."""
        return self.outcome.no_log and "no_log" in self.context.keywords.values

    def shares_its_play(self, other: "Step") -> bool:
        """In any batch. `play` is the same only within one."""
        return self.play.whole is other.play.whole

    def was_notified_by(self, other: "Step") -> bool:
        return any(each is other or each.was_notified_by(other) for each in self.notified_by)

    def machine_of(self, effect: Effect) -> Machine:
        return CONTROLLER if effect.local else self.machine

    def guard_of(self, other: "Step") -> Guard:
        """The other step's guard, in the choices of this step's host."""
        return other.guard if other.host is self.host else other.guard.on_host(other.host.name)

    def sees(self, other: "Step") -> bool:
        """Whether both can happen in one run: no switch that is off here was on there."""
        if other.side is not None and not other.side.assumed <= self.setting:
            return False
        if self.guard is ALWAYS or other.guard is ALWAYS:
            return True
        return self.guard.allows(
            other.guard if other.host is self.host else other.guard.on_some_host
        )

    def follows_from(self, other: "Step") -> bool:
        """Whether the other step certainly runs whenever this one does."""
        return self.sees(other) and self.guard.usually.implies(other.guard.usually)
