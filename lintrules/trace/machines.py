"""Hosts are not machines: several hosts may be one, and a task may run on another."""

import re
from dataclasses import dataclass, field

from lintrules.jinja.evaluator import Evaluator
from lintrules.project.patterns import LOCAL_NAMES
from lintrules.syntax.position import Position
from lintrules.values.terms import has_holes, show, to_text, varies_by_host
from lintrules.variables.hosts import Host

_JUMP_HOST = re.compile(r"(?:-J|ProxyJump|ProxyCommand)[ =]*(.+)")
_GROUP_MEMBER = re.compile(r"groups\.([\w-]+)\.")


@dataclass(frozen=True)
class Machine:
    address: str
    # The files do not say which machine this is, so it may be any other.
    vague: bool = False
    # One machine for all hosts of the play, rather than each host's own.
    shared: bool = field(default=False, compare=False)
    # The setting that put the host there.
    cause: Position | None = field(default=None, compare=False)

    def may_be(self, other: "Machine") -> bool:
        if self == other:
            return True
        return (self.vague or other.vague) and CONTROLLER not in (self, other)

    def __str__(self) -> str:
        return "the controller" if self == CONTROLLER else show(self.address)


CONTROLLER = Machine("", shared=True)


def machine_of(
    evaluator: Evaluator, host: Host, connection: object, at: Position | None
) -> Machine:
    """The host's own machine. `connection` is the keyword, which its variables outrank."""

    def setting(*names: str) -> tuple[str, Position | None]:
        for name in names:
            if definition := evaluator.definition(name):
                value = evaluator.rescue(lambda: evaluator.resolve(definition))[0]
                return to_text(value), definition.at if definition.at.path else None
        return "", None

    kind, kind_at = setting("ansible_connection")
    if (kind or to_text(connection)).rpartition(".")[2] == "local":
        return Machine("", shared=True, cause=kind_at if kind else at)
    address, address_at = setting("ansible_host", "ansible_ssh_host")
    if host.invented:
        return Machine(f"a host of {host.fleet.invented_pattern}", vague=True)
    port = setting("ansible_port", "ansible_ssh_port")[0]
    if has_holes(address + port + kind) or not address:
        address, address_at = host.name, None
    options = " ".join(setting(f"ansible_ssh_{kind}_args")[0] for kind in ("common", "extra"))
    # Behind different jump hosts, one private address is several machines.
    if address_at and (jump := _JUMP_HOST.search(options)):
        return Machine(f"{address}:{port or 22} behind {jump[1]}", cause=address_at)
    if port not in ("", "22"):
        return Machine(f"{address}:{port}", cause=address_at)
    if address in LOCAL_NAMES:
        return Machine("", shared=True, cause=address_at)
    return Machine(address, vague=has_holes(address), cause=address_at)


def unknown_machine(name: str) -> Machine:
    """The machine of a delegate that is no known host."""
    group = _GROUP_MEMBER.search(name) if has_holes(name) else None
    address = f"a host of {group[1]}" if group else name
    return Machine(address, vague=has_holes(name), shared=not varies_by_host(name))
