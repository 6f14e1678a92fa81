"""Hosts are not machines: several hosts may be one, and a task may run on another."""

from dataclasses import dataclass, field

from lintrules.syntax.position import Position
from lintrules.values.terms import show


@dataclass(frozen=True)
class Machine:
    address: str
    # The files do not say which machine this is, so it may be any other.
    vague: bool = False
    # One machine for all hosts of the play, rather than each host's own.
    shared: bool = field(default=False, compare=False)
    # The setting that put the host there.
    cause: Position | None = field(default=None, compare=False)
    # It is vague, as its connection may have the modules run on the controller.
    may_be_local: bool = field(default=False, compare=False)

    def may_be(self, other: "Machine") -> bool:
        if self.may_be_local or other.may_be_local:
            return True
        if self.vague or other.vague:
            # The controller, which has no address, is not otherwise in doubt.
            return bool((self.vague or self.address) and (other.vague or other.address))
        return self.address == other.address

    def __str__(self) -> str:
        return "the controller" if self == CONTROLLER else show(self.address)


CONTROLLER = Machine("", shared=True)
