"""A host's variables during a walk, and their precedence.

A view finds each name's winning definition on first use, by going down the layers, and keeps it.
Whoever changes a layer must make the views forget its names: `Fleet` does that.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from lintrules.knowledge.facts import Gathered
from lintrules.syntax.position import Position
from lintrules.values.gaps import NO_GAPS
from lintrules.values.guards import ALWAYS, Guard
from lintrules.variables.definitions import Definition, Definitions, Layer
from lintrules.variables.questions import TASK_FOLDER, Key

if TYPE_CHECKING:
    from lintrules.variables.fleet import Fleet


@dataclass(frozen=True, eq=False)
class Frame:
    """The variables that come from a task's place in the playbook."""

    role_defaults: Layer = field(default_factory=dict)
    role_vars: Layer = field(default_factory=dict)
    task_vars: Layer = field(default_factory=dict)
    parameters: Layer = field(default_factory=dict)
    # Only for a file outside its role's tasks folder, or the playbook's.
    task_folder: str | None = None

    def with_layer(self, definitions: Definitions, layer: Layer, as_parameters: bool) -> "Frame":
        if as_parameters:
            return replace(self, parameters=definitions.stack(self.parameters, layer))
        return replace(self, task_vars=definitions.stack(self.task_vars, layer))


@dataclass(frozen=True)
class PlayVariables:
    """The variables that every task of the play sees."""

    role_defaults: Layer = field(default_factory=dict)
    own: Layer = field(default_factory=dict)
    role_vars: Layer = field(default_factory=dict)
    magic: Layer = field(default_factory=dict)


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
        self.view = View(self, in_play=True)
        self.hostvars = View(self, in_play=False)


class View(dict[Key, Definition | None]):
    """Each name's winning definition, and the answer to each `Question`."""

    def __init__(self, host: Host, in_play: bool) -> None:
        self.host = host
        self.in_play = in_play
        self.frame = Frame()
        # The runs in which the host gets here. Arms for other runs are left out of its definitions.
        self.reached = ALWAYS
        self._with_arms: set[str] = set()

    def enter(self, frame: Frame, reached: Guard = ALWAYS) -> None:
        if reached is not self.reached:
            self.reached = reached
            while self._with_arms:
                self.pop(self._with_arms.pop(), None)
        if frame is self.frame:
            return
        old, self.frame = self.frame, frame
        for before, after in (
            (old.task_vars, frame.task_vars),
            (old.parameters, frame.parameters),
            (old.role_vars, frame.role_vars),
            (old.role_defaults, frame.role_defaults),
        ):
            if before is not after:
                self.forget(self.host.fleet.definitions.changed(before, after))
        if old.task_folder != frame.task_folder:
            self.pop(TASK_FOLDER, None)

    def forget(self, *layers: Collection[str]) -> None:
        """Look again for the names of layers that have come or gone."""
        for layer in layers:
            few, many = (self, layer) if len(self) < len(layer) else (layer, self)
            for name in [*filter(many.__contains__, few)]:
                del self[name]

    def __missing__(self, key: Key) -> Definition | None:
        host, folder = self.host, self.frame.task_folder
        host.asked.add(key)
        if isinstance(key, str):
            found = self._winner(key)
            if found and found.arms:
                self._with_arms.add(key)
                found = host.fleet.definitions.within(self.reached, found)
        elif key is TASK_FOLDER:
            found = host.fleet.definitions.fixed("", folder) if folder else None
        else:
            found = host.fleet.answer(host, key)
        self[key] = found
        return found

    def _layers(self) -> tuple[Layer, ...]:
        """The strongest first."""
        host, frame, fleet, play = self.host, self.frame, self.host.fleet, self.host.fleet.play
        if not self.in_play:
            return fleet.extra, host.set, host.included, host.from_add_host, host.inventory
        return (
            fleet.extra,
            play.magic,
            frame.parameters,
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
        )

    def _winner(self, name: str) -> Definition | None:
        host, fleet, layers = self.host, self.host.fleet, self._layers()
        for layer in layers:
            if name in layer:
                if layer[name].covers is ALWAYS and not fleet.definitions.merges_hashes:
                    return layer[name]
                break
        else:
            return fleet.magic(host, name)
        found = None
        for layer in reversed(layers):
            if name in layer:
                found = fleet.definitions.over(layer[name], found)
        if found and found.covers is not ALWAYS:
            found = fleet.definitions.over(found, fleet.magic(host, name))
        return found
