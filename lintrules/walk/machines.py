"""Finds the machine that a step acts on, from the connection settings of its host."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

from lintrules.jinja.evaluator import Evaluator
from lintrules.lazy_regex import regex
from lintrules.project.patterns import LOCAL_NAMES
from lintrules.syntax.position import Position
from lintrules.trace.context import Context
from lintrules.trace.machines import CONTROLLER, Machine
from lintrules.values.terms import Value, has_holes, to_text, varies_by_host
from lintrules.variables.hosts import Host
from lintrules.walk.state import RunState

_JUMP_HOST = regex(r"(?:-J|ProxyJump|ProxyCommand)[ =]*(.+)")
_PLACEHOLDER = regex(
    r"(?i)(?:^|\.)[xyz]{1,3}\.[xyz]{1,3}$|\d\.[xyz]{1,3}$|[<>]|change.?me|replace|^your"
)
# Under these, modules run on the controller and talk to the host from there.
_OF_DEVICES = ("httpapi", "network_cli", "netconf")
_GROUP_MEMBER = regex(r"groups\.([\w-]+)\.")


def machine_of(evaluator: Evaluator, host: Host, connection: Value, at: Position | None) -> Machine:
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
    connected_by = evaluator.definition("ansible_connection")
    may_be_local = has_holes(kind) and connected_by and "local" in str(connected_by.value)
    if may_be_local or (kind or to_text(connection)).rpartition(".")[2] in _OF_DEVICES:
        return Machine(host.name, vague=True, may_be_local=True)
    port = setting("ansible_port", "ansible_ssh_port")[0]
    if has_holes(address + port + kind) or not address or _PLACEHOLDER.search(address):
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


class Machines:
    """For one play."""

    def __init__(self, state: RunState) -> None:
        self._state = state
        self._found: dict[Hashable, Machine] = {}

    def of(self, host: Host, context: Context, delegate: str | None) -> Machine:
        connection = context.keywords.values.get("connection")
        frame = context.frame
        layers = (frame.task_vars, frame.parameters, frame.role_parameters)
        given = (layer.get("ansible_connection") for layer in layers)
        key = (host, delegate, connection and str(connection), *given)
        return self._found.get(key) or self._found.setdefault(
            key, self._find(host, context, delegate)
        )

    def _find(self, host: Host, context: Context, delegate: str | None) -> Machine:
        state, keywords = self._state, context.keywords
        target = host if delegate is None else state.fleet.host(delegate)
        if target is None:
            return unknown_machine(delegate or "")
        connection = keywords.values.get("connection") or state.project.config.get("transport")
        at, evaluator = keywords.places.get("connection"), state.evaluator
        found = state.evaluate(
            target,
            context.frame,
            lambda: machine_of(evaluator, target, evaluator.value(connection), at),
        ).value
        if found is None:
            return unknown_machine(target.name)
        if delegate is None or has_holes(delegate):
            return found
        shared = target is not host or found == CONTROLLER
        return replace(found, shared=shared, cause=keywords.places.get("delegate_to"))
