"""What a walk leaves behind for the rules to read."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar, cast

from lintrules.effects.kinds import Effect
from lintrules.knowledge.releases import Release
from lintrules.knowledge.signatures import Option
from lintrules.knowledge.tables import Tables
from lintrules.project.built import Built
from lintrules.project.launching import Launching
from lintrules.project.manuals import Manuals
from lintrules.project.names import Names
from lintrules.project.project import Project
from lintrules.project.release_pins import ChosenRelease
from lintrules.project.roles import Role
from lintrules.project.settings import Settings
from lintrules.project.tasks import Task
from lintrules.project.vocabulary import Vocabulary
from lintrules.syntax.position import Position
from lintrules.trace.context import Context, PlayRun, Side, Walkers
from lintrules.trace.partial_runs import PartialRuns
from lintrules.trace.steps import Outcome, Step
from lintrules.values.choices import Owner
from lintrules.values.faults import Fault, Kind
from lintrules.values.guards import ALWAYS, Guard, stated
from lintrules.values.terms import Value
from lintrules.values.upgrades import from_release
from lintrules.variables.definitions import Definition, Layer
from lintrules.variables.environment import Environment
from lintrules.variables.fleet import Fleet
from lintrules.variables.hosts import Host

E = TypeVar("E", bound=Effect)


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

    @property
    def guard(self) -> Guard:
        return stated(f"{self.name} is '{self.value}'", Owner.OPERATOR)


# Where a task was loaded, for which hosts, and in which side walk.
Visit = tuple[Context, Walkers, Side | None]


class RoleCall(NamedTuple):
    """A host enters a role that has `argument_specs`. The step is in no list of the trace."""

    step: Step
    role: Role
    options: dict[str, Option]
    # Those of them that are defined, with their values.
    given: dict[str, tuple[Definition, Value]]
    # Those that stand beside its name in `roles`, each of which must be an option.
    parameters: tuple[str, ...]
    has_gaps: bool


class ProjectFacts(NamedTuple):
    """What is the same for every trace of a project."""

    project: Project
    settings: Settings
    tables: Tables
    names: Names
    vocabulary: Vocabulary
    release: ChosenRelease


class Trace:
    def __init__(self, facts: ProjectFacts, fleet: Fleet, playbook: str) -> None:
        self.project, self.settings, self.tables, self.names, self.vocabulary, chosen = facts
        self.chosen_release, self.release = chosen, chosen.release
        self.fleet = fleet
        self.playbook = playbook
        self.alternative: Alternative | None = None
        # A role that is walked as a play of its own.
        self.lone_role = False
        self.playbooks: set[str] = set()
        # Those whose importer chose one of the task files that they can include.
        self.narrowed_playbooks: set[str] = set()
        # The inventory as each folder of those playbooks sees it.
        self.environments: dict[Environment, None] = {}
        self.plays: list[PlayRun] = []
        self.steps: list[Step] = []
        # Also those that it skipped, and handlers that it loaded.
        self.reached: dict[Task, Visit] = {}
        self.unfollowed: list[Unfollowed] = []
        self.partial = PartialRuns()
        self.role_calls: list[RoleCall] = []
        self.once_conflicts: list[OnceConflict] = []
        # The playbook may be meant for another inventory.
        self.inventory_guessed = False
        # None unless the inventory was only recognised.
        self.other_groups: frozenset[str] | None = None
        self.absent_inventories: tuple[str, ...] = ()
        # The definitions that this run loads, for any host or play.
        self.loaded: list[Layer] = []
        self.set_names: Layer = {}
        # Those that only tasks which are switched off would set.
        self.set_aside: Layer = {}
        # Steps that add a host which no inventory has.
        self.new_hosts: list[Step] = []
        # Reads of names that are defined nowhere, and so taken to be supplied at run time.
        self.inputs: set[Fault] = set()
        # How many steps came before the first side walk that gathered facts.
        self.gathered_aside: int | None = None
        self.retrying: list[Step] = []
        self.detached: list[Step] = []
        # By the place of a task: the fields of its result that anything reads.
        self.fields_read: dict[Position, set[str]] = defaultdict(set)
        self.files: set[str] = {playbook}
        # A file that is deleted from one of these changes the run.
        self.folders: set[str] = set()
        # The same run, walked with the flags that it is given.
        self.narrowed: Trace | None = None
        self._effects: dict[type, list[tuple[Step, Effect]]] = defaultdict(list)
        self._faults: dict[Kind, list[tuple[Step, Fault]]] = defaultdict(list)

    @cached_property
    def model(self) -> "Built[Trace]":
        """Gives a model that several rules share, such as `Files`."""
        return Built(self)

    def discard(self) -> None:
        """Nothing will ask about it again. Its memory is then freed as soon as it is dropped."""
        self.model.take_apart()
        del self.model
        self.fleet.forget_all()
        if self.narrowed:
            self.narrowed.discard()

    def add(self, step: Step) -> None:
        step.index = len(self.steps)
        self.steps.append(step)
        outcome = step.outcome
        for effect in outcome.effects:
            self._effects[type(effect)].append((step, effect))
        for fault in outcome.faults:
            if fault.kind is Kind.LIMIT:
                at = fault.at if fault.at.path else step.task.at
                self.unfollowed.append(Unfollowed(at, fault.detail, step.index, bool(step.side)))
            self.add_fault(step, fault)
        if outcome.retries_for is not None:
            self.retrying.append(step)
        if outcome.detached:
            self.detached.append(step)
        if outcome.files:
            self.files.update(outcome.files)

    def reach(self, task: Task, context: Context, hosts: Walkers, side: Side | None) -> None:
        """A visit that nothing conditions outranks any other."""
        if task not in self.reached or (side is None and ALWAYS in hosts.values()):
            self.reached[task] = context, hosts, side

    def reach_all(
        self, tasks: Iterable[Task], context: Context, hosts: Walkers, side: Side | None
    ) -> None:
        if side or ALWAYS not in hosts.values():
            tasks = [task for task in tasks if task not in self.reached]
        self.reached.update(dict.fromkeys(tasks, (context, hosts, side)))

    def add_fault(self, step: Step, fault: Fault) -> None:
        if step.outer.allows(fault.guard):
            self._faults[fault.kind].append((step, fault))

    def drop_faults(self, kind: Kind, is_dropped: Callable[[Step, Fault], bool]) -> None:
        self._faults[kind] = [pair for pair in self._faults[kind] if not is_dropped(*pair)]

    def note_fields(self, fields: Iterable[tuple[Position, str]]) -> None:
        for at, name in fields:
            self.fields_read[at].add(name)

    def effects(self, kind: type[E]) -> list[tuple[Step, E]]:
        return cast("list[tuple[Step, E]]", self._effects[kind])

    def faults(self, *kinds: Kind) -> list[tuple[Step, Fault]]:
        return [pair for kind in kinds for pair in self._faults[kind]]

    def steps_meeting(self, fault: Fault) -> list[Step]:
        """One of its kind, subject and place. Only for a walk that has ended."""
        return self._steps_by_fault.get(fault[:3], [])

    @cached_property
    def _steps_by_fault(self) -> dict[object, list[Step]]:
        found: dict[object, list[Step]] = defaultdict(list)
        for step, fault in self.faults(*self._faults):
            found[fault[:3]].append(step)
        return found

    @cached_property
    def steps_by_task(self) -> dict[Task, list[Step]]:
        """Only for a walk that has ended."""
        found = defaultdict(list)
        for step in self.steps:
            found[step.task].append(step)
        return found

    @cached_property
    def roles(self) -> list[Role]:
        """Those of which it has loaded a task."""
        ways = dict.fromkeys(context.roles for context, _, _ in self.reached.values())
        return list(dict.fromkeys(role for roles in ways for role in roles))

    @cached_property
    def defined(self) -> Layer:
        """One definition of each name that this run loads."""
        found = self.set_aside | self.set_names
        for layer in reversed(self.loaded):
            found.update(layer)
        return found

    @property
    def manuals(self) -> Manuals:
        return self.project.built(Manuals)

    @property
    def launching(self) -> Launching:
        return self.project.built(Launching)

    def since(self, release: Release) -> Guard:
        """The runs from this release on. A project may state one older than any that we know."""
        return from_release(min(self.chosen_release.stated, self.release), release)

    def gap_before(self, step: Step) -> bool:
        """Whether something that we could not follow ran earlier."""
        return any(
            gap.index <= step.index and (step.side or not gap.aside) for gap in self.unfollowed
        )
