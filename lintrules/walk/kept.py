"""What the walks of a project keep between them.

The memo compares definitions by identity, so whatever holds definitions is made once. Each entry
depends on its key and the project's files alone, and never on which walk came first.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from lintrules.effects.kinds import Effect
from lintrules.jinja.access import Items
from lintrules.jinja.finding_files import Found
from lintrules.project.playbooks import Play
from lintrules.project.roles import Role, RoleEntry
from lintrules.project.tagging import Tagged
from lintrules.project.tasks import Task
from lintrules.trace.steps import Outcome
from lintrules.values.gaps import Gaps
from lintrules.values.guards import Guard
from lintrules.values.terms import Value
from lintrules.variables.definitions import Layer
from lintrules.variables.hosts import Frame
from lintrules.variables.memo import Memo
from lintrules.variables.questions import Key
from lintrules.variables.results import Result
from lintrules.walk.handler_lists import HandlerList


@dataclass(eq=False)
class Plan:
    """A task evaluated for a host."""

    outcomes: list[Outcome] = field(default_factory=list)
    once: bool = False
    # The loop's items are all there.
    complete: bool = True
    result: Result | None = None
    # When no item runs: the condition that stopped the first.
    skipped_by: str | bool | None = None
    past_limit: bool = False
    # One unknown item stands for those of a nested loop.
    is_cut: bool = False
    reads: frozenset[Key] = frozenset()
    # The steps that it took to evaluate.
    work: int = 0


class RoleLayers(NamedTuple):
    # With those of its dependencies.
    defaults: Layer
    variables: Layer
    inherited_defaults: Layer
    own_defaults: Layer
    own_variables: Layer
    gaps: Gaps
    files: frozenset[str]
    # The vars of all that it depends on, however far down, weakest first.
    exported: dict[Hashable, Layer]


class Kept:
    def __init__(self) -> None:
        self.plans: Memo[Plan] = Memo()
        # Each plan as it is under `--check`.
        self.simulated: dict[Plan, Plan] = {}
        self.items: Memo[Items] = Memo()
        self.actions: Memo[Outcome] = Memo()
        self.variable_files: Memo[Found] = Memo()
        # By a condition: the values for which it would hold.
        self.wishes: Memo[dict[str, Value]] = Memo()
        # By task, and by what decides whether it ran.
        self.results: dict[Hashable, Result] = {}
        # By the `id` of a plan's result, and what tells its executions apart.
        self.executed: dict[tuple[int, int, Guard, bool], Result] = {}
        # By the frame around, and what is added to it.
        self.frames: dict[Hashable, Frame] = {}
        # By the tags around, and those that are added.
        self.tagged: dict[tuple[Tagged, str], Tagged] = {}
        self.role_entries: dict[Play, list[RoleEntry]] = {}
        # These are by the playbook's folder too, where roles are looked for.
        self.role_layers: dict[tuple[Role, tuple[str, ...], str], RoleLayers] = {}
        self.handlers: dict[tuple[Task | None, str], HandlerList] = {}
        # By a script's text and the words that run it.
        self.scripts: dict[tuple[str, tuple[str, ...]], list[Effect] | None] = {}
        # By the first task of a list.
        self.imports: dict[Task, list[tuple[Task, ...]]] = {}
        # What an include's outcome includes, and for which item.
        self.inclusions: dict[Outcome, Hashable] = {}
        # By folder: the names of the files that its own files include.
        self.included: dict[str, set[str]] = {}
        # By the `id`s of the layers that it is made of, which it keeps alive.
        self.any_hosts_inventory: dict[Hashable, tuple[Layer, Layer]] = {}
