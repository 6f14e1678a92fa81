"""What a walk leaves behind for the rules to read."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from lintrules.effects.arguments import Arguments
from lintrules.effects.kinds import Effect, Opaque
from lintrules.project.tasks import Task
from lintrules.syntax.position import Position
from lintrules.trace.context import Context, PlayRun, Side
from lintrules.trace.machines import CONTROLLER, Machine
from lintrules.values.faults import Fault, Kind, distinct
from lintrules.values.terms import NO_CLAIMS, Claims, leave_doubt
from lintrules.variables.definitions import Definition, Layer
from lintrules.variables.hosts import Host

if TYPE_CHECKING:
    from lintrules.variables.fleet import Fleet
    from lintrules.walk.session import Session

E = TypeVar("E", bound=Effect)
M = TypeVar("M")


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


@dataclass(eq=False)
class Outcome:
    """A task evaluated for one loop item. Hosts that read the same values share it."""

    item: Definition | None = None
    skipped: bool = False
    # The condition that was false.
    skipped_by: Any = None
    claims: Claims = NO_CLAIMS
    arguments: Arguments = field(default_factory=Arguments)
    effects: tuple[Effect, ...] = ()
    faults: tuple[Fault, ...] = ()
    files: tuple[str, ...] = ()
    user: User = User()
    delegate: str | None = None
    # The keyword that hides a failure, if one does.
    ignores: str | None = None
    # Seconds for which the task tries again; None when it does not.
    retries_for: float | None = None
    # `poll: 0`
    detached: bool = False
    throttled: bool = False
    no_log: bool = False
    notifies: tuple[Any, ...] = ()
    reads: frozenset[str] = frozenset()

    @property
    def is_opaque(self) -> bool:
        return any(isinstance(effect, Opaque) for effect in self.effects)

    def record(self, faults: list[Fault]) -> None:
        if faults:
            read = [f.subject for f in faults if f.kind is Kind.READ_FILE and not f.detail]
            tried = [
                path for fault in faults if fault.kind is Kind.NO_FILE for path in fault.options
            ]
            self.files = tuple({*read, *tried})
            certain = {fault[:2] for fault in faults if not fault.maybe}
            # What follows a certain failure only repeats it.
            kept = (fault for fault in faults if not (fault.maybe and fault[:2] in certain))
            self.faults = distinct([fault for fault in kept if fault.kind is not Kind.READ_FILE])


class Step:
    """One task, for one item, on one host."""

    __slots__ = (
        *("claims", "context", "host", "index", "item_number", "machine", "notified_by"),
        *("once", "outcome", "outer_claims", "side", "task", "turn"),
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
        self.machine: Machine = CONTROLLER
        self.claims: Claims = NO_CLAIMS
        # Those of the includes around it. A fault accounts for the task's own conditions itself.
        self.outer_claims: Claims = NO_CLAIMS
        self.once = False
        self.notified_by: tuple[Step, ...] = ()

    @property
    def play(self) -> PlayRun:
        return self.context.play

    @property
    def undecided(self) -> bool:
        return leave_doubt(self.claims)

    @property
    def handles_secrets(self) -> bool:
        """Marked `no_log` itself. A `no_log` for the whole project says nothing of one task."""
        return self.outcome.no_log and "no_log" in self.context.keywords.values

    def leaves_open(self, fault: Fault) -> bool:
        """Whether it is undecided that the step meets this fault."""
        return fault.maybe or leave_doubt(self.outer_claims)

    def was_notified_by(self, other: "Step") -> bool:
        return any(each is other or each.was_notified_by(other) for each in self.notified_by)

    def machine_of(self, effect: Effect) -> Machine:
        return CONTROLLER if effect.local else self.machine

    def sees(self, other: "Step") -> bool:
        """Whether both can happen in one run: no switch that is off here was on there."""
        if other.side is not None and other.side is not self.side:
            if self.side is None or not other.side.assumed <= self.side.assumed:
                return False
        return not any((key, not outcome) in self.claims for key, outcome in other.claims)

    def follows_from(self, other: "Step") -> bool:
        """Whether the other step certainly runs whenever this one does."""
        return self.sees(other) and not leave_doubt(other.claims - self.claims)


@dataclass(frozen=True)
class Unfollowed:
    at: Position
    reason: str
    # How many steps came before it, and whether it lay in a side walk.
    index: int = 0
    aside: bool = False


@dataclass(frozen=True)
class OnceConflict:
    """A `run_once` task that another host would have run, or run with other arguments."""

    step: Step
    other: Host
    outcomes: tuple[Outcome, ...]
    other_outcomes: tuple[Outcome, ...]


@dataclass(frozen=True)
class Alternative:
    """The value that one walk tries for an unknown name."""

    name: str
    value: str
    # Nearly every include that reads the name has a file for this value.
    likely: bool


class Trace:
    def __init__(self, session: "Session", fleet: "Fleet", playbook: str) -> None:
        self.session = session
        self.project = session.project
        self.tables = session.tables
        self.fleet = fleet
        self.playbook = playbook
        self.alternative: Alternative | None = None
        # A role that is walked as a play of its own.
        self.lone_role = False
        self.playbooks: set[str] = set()
        # Those whose importer chose one of the task files that they can include.
        self.narrowed_playbooks: set[str] = set()
        self.plays: list[PlayRun] = []
        self.steps: list[Step] = []
        self.unfollowed: list[Unfollowed] = []
        self.once_conflicts: list[OnceConflict] = []
        # The playbook may be meant for another inventory.
        self.inventory_guessed = False
        # None unless the inventory was only recognised.
        self.other_groups: frozenset[str] | None = None
        self.absent_inventories: tuple[str, ...] = ()
        # The definitions that this run loads, for any host or play.
        self.loaded: list[Layer] = []
        self.set_names: Layer = {}
        # Steps that add a host which no inventory has.
        self.new_hosts: list[Step] = []
        # Reads of names that are defined nowhere, and so taken to be supplied at run time.
        self.inputs: set[Fault] = set()
        # How many steps came before the first side walk that gathered facts.
        self.gathered_aside: int | None = None
        self.retrying: list[Step] = []
        self.detached: list[Step] = []
        self.declared_inputs: set[str] = set()
        self.files: set[str] = {playbook}
        # A file that is deleted from one of these changes the run.
        self.folders: set[str] = set()
        self._effects: dict[type, list[tuple[Step, Any]]] = defaultdict(list)
        self._faults: dict[Kind, list[tuple[Step, Fault]]] = defaultdict(list)
        self._models: dict[Any, Any] = {}

    def add(self, step: Step, asserted: Claims) -> None:
        step.index = len(self.steps)
        self.steps.append(step)
        outcome = step.outcome
        for effect in outcome.effects:
            self._effects[type(effect)].append((step, effect))
        for fault in outcome.faults:
            if fault.kind is Kind.LIMIT:
                at = fault.at if fault.at.path else step.task.at
                self.unfollowed.append(Unfollowed(at, fault.detail, step.index, bool(step.side)))
            if fault.unless:
                fault = fault._replace(unless=fault.unless - step.outer_claims - asserted)
                if not fault.unless:
                    continue
            self._faults[fault.kind].append((step, fault))
        if outcome.retries_for is not None:
            self.retrying.append(step)
        if outcome.detached:
            self.detached.append(step)
        if outcome.files:
            self.files.update(outcome.files)

    def effects(self, kind: type[E]) -> list[tuple[Step, E]]:
        return self._effects[kind]

    def faults(self, *kinds: Kind) -> list[tuple[Step, Fault]]:
        return [pair for kind in kinds for pair in self._faults[kind]]

    @cached_property
    def defined(self) -> Layer:
        """One definition of each name that this run loads."""
        found = dict(self.set_names)
        for layer in reversed(self.loaded):
            found.update(layer)
        return found

    def gap_before(self, step: Step) -> bool:
        """Whether something that we could not follow ran earlier."""
        return any(
            gap.index <= step.index and (step.side or not gap.aside) for gap in self.unfollowed
        )

    def model(self, kind: Callable[["Trace"], M]) -> M:
        """A model built from this trace, such as `Files`, which several rules share."""
        if kind not in self._models:
            self._models[kind] = kind(self)
        model: M = self._models[kind]
        return model
