"""What a walk of a large inventory has evaluated, and for whom."""

from typing import TYPE_CHECKING, NamedTuple

from lintrules.project.tasks import Task
from lintrules.syntax.yaml_tree import Yaml
from lintrules.trace.context import Context, Part
from lintrules.variables.hosts import Host
from lintrules.variables.questions import Key
from lintrules.walk.kept import Plan

if TYPE_CHECKING:
    from lintrules.walk.state import RunState


class Planned(NamedTuple):
    task: Task
    context: Context
    plans: dict[Host, Plan]


class Tested(NamedTuple):
    """The conditions of a block, import or role. If they are false, no task of it is planned."""

    conditions: list[Yaml]
    part: Part
    reads: frozenset[Key]


class Readings:
    def __init__(self) -> None:
        self.planned: list[Planned] = []
        self.tested: list[Tested] = []

    def listen_to(self, walk: "RunState") -> None:
        walk.readings = self
