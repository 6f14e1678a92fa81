"""Values that are unknown as a whole, but can answer for their parts."""

from collections.abc import Callable
from typing import Protocol

from lintrules.knowledge.releases import Change
from lintrules.project.project import Project
from lintrules.syntax.position import Position
from lintrules.values.conditions import Truth
from lintrules.values.faults import Fault, Kind
from lintrules.values.gaps import Gaps
from lintrules.values.guards import Guard
from lintrules.values.terms import Unknown, Value, derive
from lintrules.variables.definitions import Definition
from lintrules.variables.questions import Key


class Reader(Protocol):
    """What a structure may ask of the evaluation that reads it."""

    project: Project

    @property
    def here(self) -> Position: ...
    def record(self, fault: Fault) -> None: ...
    def fail(self, kind: Kind, subject: str, detail: str = "") -> Unknown: ...
    def since(self, change: Change) -> Guard: ...
    def definition(self, key: Key) -> Definition | None: ...
    def value_of(self, key: Key) -> Value: ...
    def variable_of(self, host_name: str, name: str) -> Value: ...
    def gaps(self) -> Gaps: ...
    def is_member(self, group: str) -> Truth: ...
    def knows_host(self, name: str) -> bool: ...
    def is_defined(self, compute: Callable[[], Value]) -> Truth: ...


class Structure(Unknown):
    def get(self, reader: Reader, key: Value) -> Value:
        return self.part(key)

    def contains(self, reader: Reader, key: Value) -> Truth:
        return reader.is_defined(lambda: self.get(reader, key))


class Deferred(Unknown):
    """An entry of a list or mapping whose faults count only if it is read."""

    def __init__(self, value: Value, faults: list[Fault]) -> None:
        self.stand_for(value if isinstance(value, Unknown) else derive("deferred", value))
        self.value = value
        self.faults = faults
