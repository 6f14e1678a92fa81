"""A host's variables during a walk, and their precedence."""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import TYPE_CHECKING

from lintrules.knowledge.facts import Gathered
from lintrules.syntax.position import Position
from lintrules.variables.definitions import Definition, Definitions, Layer

if TYPE_CHECKING:
    from lintrules.variables.fleet import Fleet


@dataclass(frozen=True, eq=False)
class Frame:
    """The variables that come from a task's place in the playbook."""

    role_defaults: Layer = field(default_factory=dict)
    role_vars: Layer = field(default_factory=dict)
    task_vars: Layer = field(default_factory=dict)
    parameters: Layer = field(default_factory=dict)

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


class Unseen(IntEnum):
    """What may have defined names that we do not know of."""

    NOTHING = 0
    # Tasks that could not be followed, which seldom set variables.
    TASKS = 1
    # An encrypted file, an absent role or a caller, whose very job that is.
    VARIABLES = 2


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
        self.incomplete = Unseen.NOTHING
        self.inventory_incomplete = False
        # Modules that have run here and return facts of their own.
        self.fact_modules: frozenset[str] = frozenset()
        # Every name that an evaluation has looked up for it.
        self.asked: set[str] = set()
        self.view = View(self, in_play=True)
        self.hostvars = View(self, in_play=False)


class View(dict[str, Definition | None]):
    """Each name's winning definition, found on first use.

    Besides variables it answers for what else an evaluation may depend on: `#g` is the members of
    group g, `?g` whether this host is one of them, and `@x` changes when any host's x does.
    """

    def __init__(self, host: Host, in_play: bool) -> None:
        self.host = host
        self.in_play = in_play
        self.frame = Frame()

    def enter(self, frame: Frame) -> None:
        old, self.frame = self.frame, frame
        for before, after in (
            (old.task_vars, frame.task_vars),
            (old.parameters, frame.parameters),
            (old.role_vars, frame.role_vars),
            (old.role_defaults, frame.role_defaults),
        ):
            if before is not after:
                self.forget(before, after)

    def forget(self, *layers: Layer) -> None:
        """Look again for the names of layers that have come or gone."""
        for layer in filter(None, layers):
            for name in self.keys() & layer.keys():
                del self[name]

    def __missing__(self, name: str) -> Definition | None:
        host, frame = self.host, self.frame
        host.asked.add(name)
        fleet = host.fleet
        layers: tuple[Layer, ...]
        if self.in_play:
            play = fleet.play
            layers = (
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
        else:
            layers = (fleet.extra, host.set, host.included, host.from_add_host, host.inventory)
        found = None
        for layer in layers:
            if name in layer:
                found = layer[name]
                break
        if found is None:
            found = fleet.magic(host, name)
        elif fleet.definitions.merges_hashes:
            found = None
            for layer in reversed(layers):
                if name in layer:
                    found = fleet.definitions.over(layer[name], found)
        self[name] = found
        return found
