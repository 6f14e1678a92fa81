"""A host's variables during a walk, and their precedence.

A view finds each name's winning definition on first use, by going down the layers, and keeps it.
Whoever changes a layer must make the views forget its names: `Fleet` does that.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from lintrules.knowledge.facts import Gathered
from lintrules.project.roles import Role
from lintrules.syntax.position import Position
from lintrules.values.gaps import NO_GAPS
from lintrules.values.guards import ALWAYS, Guard
from lintrules.variables.definitions import Definition, Definitions, Layer
from lintrules.variables.questions import TASK_FOLDER, About, Key, Question

if TYPE_CHECKING:
    from lintrules.variables.fleet import Fleet

_OF_THE_HOST = ("inventory_hostname", "inventory_hostname_short", "inventory_dir", "group_names")


class RoleUse(NamedTuple):
    """What a role hands down to those that it depends on or includes."""

    defaults: Layer
    variables: Layer
    # The `vars` of its entry, and its parameters.
    entry_vars: Layer
    parameters: Layer
    # The roles whose includes and imports led to it, innermost first.
    includers: tuple[Role, ...]


@dataclass(frozen=True, eq=False)
class Frame:
    """The variables that come from a task's place in the playbook."""

    role_defaults: Layer = field(default_factory=dict)
    role_vars: Layer = field(default_factory=dict)
    task_vars: Layer = field(default_factory=dict)
    role_parameters: Layer = field(default_factory=dict)
    # Those of includes.
    parameters: Layer = field(default_factory=dict)
    # The roles that led here, outermost first.
    chain: tuple[RoleUse, ...] = ()
    # Only for a file outside its role's tasks folder, or the playbook's.
    task_folder: str | None = None
    _changes: dict["Frame", frozenset[Key]] = field(default_factory=dict, init=False)

    def changes_to(self, other: "Frame", definitions: Definitions) -> frozenset[Key]:
        """What a view must look for again when it goes from this frame to the other."""
        if other not in self._changes:
            pairs = (
                (self.task_vars, other.task_vars),
                (self.parameters, other.parameters),
                (self.role_parameters, other.role_parameters),
                (self.role_vars, other.role_vars),
                (self.role_defaults, other.role_defaults),
            )
            changed: list[frozenset[Key]] = [
                definitions.changed(a, b) for a, b in pairs if a is not b
            ]
            changed += [frozenset({TASK_FOLDER})] * (self.task_folder != other.task_folder)
            self._changes[other] = other._changes[self] = (
                changed[0] if len(changed) == 1 else frozenset().union(*changed)
            )
        return self._changes[other]

    def with_layer(self, definitions: Definitions, layer: Layer, as_parameters: bool) -> "Frame":
        if as_parameters:
            return replace(self, parameters=definitions.stack(self.parameters, layer))
        return replace(self, task_vars=definitions.stack(self.task_vars, layer))


class PlayVariables(NamedTuple):
    """The variables that every task of the play sees."""

    role_defaults: Layer
    own: Layer
    role_vars: Layer
    magic: Layer


class Host:
    """A host that the walk evaluates for, which may stand for others of its kind."""

    def __init__(self, fleet: "Fleet", name: str, at: Position | None = None) -> None:
        self.fleet = fleet
        self.name = name
        self.at = at
        self.names = [name]
        self.groups: set[str] = set()
        # Made up from a play's pattern: `groups` holds only those that it is certainly in.
        self.invented = False
        self.inventory: Layer = {}
        self.from_vars_files: Layer = {}
        self.from_add_host: Layer = {}
        self.included: Layer = {}
        self.set: Layer = {}
        self.gathered = Gathered()
        # Those that the run has met, and those of its inventory files.
        self.gaps = self.inventory_gaps = NO_GAPS
        # Every name that an evaluation has looked up for it.
        self.asked: set[Key] = set()
        self.view = View(self, Sight.TASK)
        self.hostvars = View(self, Sight.HOSTVARS)

    def forget_groups(self) -> None:
        self.view.forget_groups()
        self.hostvars.forget_groups()


class Sight(Enum):
    TASK = auto()
    HOSTVARS = auto()
    # That of a play's own keywords, an import's name and a handler's name.
    WITHOUT_HOST = auto()


class View(dict[Key, Definition | None]):
    """Each name's winning definition, and the answer to each `Question`."""

    __slots__ = (
        *("_layers", "_of_the_groups", "_with_arms"),
        *("frame", "host", "in_play", "reached", "sight"),
    )

    def __init__(self, host: Host, sight: Sight) -> None:
        self.host = host
        self.sight = sight
        self.in_play = sight is Sight.TASK
        self.frame = Frame()
        # The runs in which the host gets here. Arms for other runs are left out of its definitions.
        self.reached = ALWAYS
        self._with_arms: set[str] = set()
        # What may change with the groups of any host, though no layer does.
        self._of_the_groups: set[Key] = {"group_names"}
        # Kept until one of them is replaced.
        self._layers: list[Layer] | None = None

    def without_host(self) -> "View":
        """Good only until something changes."""
        view = View(self.host, Sight.WITHOUT_HOST)
        view.frame = self.frame
        return view

    def enter(self, frame: Frame, reached: Guard = ALWAYS) -> None:
        if reached is not self.reached:
            self.reached = reached
            while self._with_arms:
                self.pop(self._with_arms.pop(), None)
        if frame is self.frame:
            return
        old, self.frame = self.frame, frame
        self.forget(old.changes_to(frame, self.host.fleet.definitions) if self else ())

    def forget(self, *layers: Collection[Key]) -> None:
        """Look again for the names of layers that have come or gone."""
        self._layers = None
        for layer in layers if self else ():
            few, many = (self, layer) if len(self) < len(layer) else (layer, self)
            for name in [*filter(many.__contains__, few)] if few else ():
                del self[name]

    def forget_groups(self) -> None:
        self.forget(self._of_the_groups)

    def clear(self) -> None:
        self._layers = None
        super().clear()

    def __missing__(self, key: Key) -> Definition | None:
        host = self.host
        host.asked.add(key)
        found: Definition | None
        if not isinstance(key, str):
            if key.about is About.WITHOUT_HOST:
                return self.without_host()[key.subject]
            self._of_the_groups.add(key)
            found = self._answer(key)
        else:
            for layer in self._layers or self._find_layers():
                if key in layer:
                    found = layer[key]
                    if found.arms or host.fleet.definitions.merges_hashes:
                        found = self._combined(key)
                    if not found.final:
                        host.fleet.met.add(found)
                    break
            else:
                is_hidden = self.sight is Sight.WITHOUT_HOST and key in _OF_THE_HOST
                found = None if is_hidden else host.fleet.magic(host, key)
        self[key] = found
        return found

    def is_only_made(self, name: str) -> bool:
        """Whether nothing but the run's own tasks define it."""
        holders = [each for each in self._layers or self._find_layers() if name in each]
        return len(holders) == (name in self.host.set) + (name in self.host.included)

    def _answer(self, question: Question) -> Definition | None:
        fleet, folder = self.host.fleet, self.frame.task_folder
        if question is TASK_FOLDER:
            return fleet.definitions.fixed("", folder) if folder else None
        return fleet.answer(self.host, question)

    @property
    def layers(self) -> list[Layer]:
        return self._layers or self._find_layers()

    def _find_layers(self) -> list[Layer]:
        """The strongest first."""
        host, frame, fleet, play = self.host, self.frame, self.host.fleet, self.host.fleet.play
        if self.sight is Sight.HOSTVARS:
            return [fleet.extra, host.set, host.included, host.from_add_host, host.inventory]
        self._layers = [
            fleet.extra,
            play.magic,
            frame.parameters,
            frame.role_parameters,
            host.set,
            host.included,
            frame.task_vars,
            frame.role_vars,
            play.role_vars,
            host.from_vars_files,
            play.own,
            host.from_add_host,
            host.inventory,
            frame.role_defaults,
            play.role_defaults,
        ]
        if self.sight is Sight.WITHOUT_HOST:
            own = set(map(id, (host.set, host.included, host.from_add_host, host.inventory)))
            self._layers = [layer for layer in self._layers if id(layer) not in own]
        return self._layers

    def _combined(self, name: str) -> Definition:
        """Where the strongest definition holds only in some runs, or is merged with the others."""
        fleet, definitions = self.host.fleet, self.host.fleet.definitions
        *stronger, found = [
            layer[name] for layer in self._layers or self._find_layers() if name in layer
        ]
        for each in reversed(stronger):
            found = definitions.over(each, found)
        if found.covers is not ALWAYS:
            found = definitions.over(found, fleet.magic(self.host, name))
        if not found.arms:
            return found
        self._with_arms.add(name)
        return definitions.within(self.reached, found)
