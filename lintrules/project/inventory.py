"""Hosts and groups, as the inventory files state them."""

from dataclasses import dataclass, field

from lintrules import limits
from lintrules.lazy_regex import regex
from lintrules.syntax.position import Position, TooLarge, Unreadable
from lintrules.syntax.yaml_tree import Yaml

_INVALID_IN_A_NAME = regex(r"^[\d\W]|[^\w]")


@dataclass
class Group:
    at: Position | None = None
    hosts: dict[str, None] = field(default_factory=dict)
    children: dict[str, None] = field(default_factory=dict)
    parents: dict[str, None] = field(default_factory=dict)
    variables: dict[Yaml, Yaml] = field(default_factory=dict)


@dataclass
class InventoryHost:
    at: Position
    groups: dict[str, None] = field(default_factory=dict)
    variables: dict[Yaml, Yaml] = field(default_factory=dict)


class Inventory:
    def __init__(self) -> None:
        self.hosts: dict[str, InventoryHost] = {}
        self.groups: dict[str, Group] = {"all": Group(), "ungrouped": Group()}
        self.files: list[str] = []
        # The folders that may hold group_vars and host_vars.
        self.folders: list[str] = []
        # A script, a plugin or an unreadable file may add hosts, groups and variables.
        self.dynamic = False
        # Groups that an INI file uses, though neither it nor a source before it declares them.
        self.undeclared: dict[str, Position] = {}
        self._entries = 0

    def group(self, name: str, at: Position | None = None) -> Group:
        if name not in self.groups:
            self.groups[str(name)] = Group(at)
        return self.groups[name]

    def _spend(self, entries: int, at: Position) -> None:
        self._entries += entries
        if self._entries > limits.INVENTORY_ENTRIES:
            reason = f"holds more than the limit of {limits.INVENTORY_ENTRIES:,} entries"
            raise TooLarge(at, reason)

    def add_host(
        self,
        name: str,
        group: str,
        at: Position,
        variables: dict[Yaml, Yaml],
        port: dict[Yaml, Yaml],
    ) -> None:
        """A port after the name counts only where the host is first listed."""
        self._spend(1 + len(variables), at)
        if name not in self.hosts:
            if len(self.hosts) >= limits.INVENTORY_HOSTS:
                raise TooLarge(at, f"more than the limit of {limits.INVENTORY_HOSTS:,} hosts")
            self.hosts[name] = InventoryHost(at, variables=dict(port))
        host = self.hosts[name]
        for key, value in variables.items():
            host.variables.pop(key, None)
            host.variables[key] = value
        host.groups[group] = None
        self.group(group, at).hosts[name] = None

    def add_child(self, parent: str, child: str, at: Position) -> None:
        above = self.ancestors(parent)
        self._spend(1 + len(above), at)
        if child == parent or child in above:
            raise Unreadable(at, f"group {child} would contain itself")
        self.group(parent, at).children[child] = None
        self.group(child, at).parents[parent] = None

    def make_group_names_valid(self) -> None:
        def valid(names: dict[str, None]) -> dict[str, None]:
            return {_INVALID_IN_A_NAME.sub("_", name): None for name in names}

        written, self.groups = self.groups, {}
        for name, group in written.items():
            same = self.group(_INVALID_IN_A_NAME.sub("_", name), group.at)
            same.hosts |= group.hosts
            same.variables |= group.variables
            same.children |= valid(group.children)
            same.parents |= valid(group.parents)
        for host in self.hosts.values():
            host.groups = valid(host.groups)

    def finish(self) -> None:
        """Hang loose groups under `all`, and loose hosts under `ungrouped`."""
        everything, ungrouped = self.groups["all"], self.groups["ungrouped"]
        everything.children = {"ungrouped": None, **everything.children}
        for name, group in self.groups.items():
            if name != "all" and not group.parents:
                group.parents["all"] = everything.children[name] = None
        for name, host in self.hosts.items():
            if host.groups.keys() <= {"all", "ungrouped"}:
                host.groups["ungrouped"] = ungrouped.hosts[name] = None
            else:
                host.groups.pop("ungrouped", None)
                ungrouped.hosts.pop(name, None)
        members = 0
        for name, group in self.groups.items():
            members += (1 + len(group.hosts)) * (1 + len(self.ancestors(name)))
            if members > limits.GROUP_MEMBERS:
                reason = f"has more than the limit of {limits.GROUP_MEMBERS:,} group members"
                raise TooLarge(Position(""), reason)

    def _related(self, name: str, upward: bool) -> list[str]:
        found = [name]
        seen = {name}
        for current in found:
            group = self.groups.get(current) or Group()
            for other in group.parents if upward else group.children:
                if other not in seen:
                    seen.add(other)
                    found.append(other)
        return found

    @property
    def filled_groups(self) -> set[str]:
        return {name for name, group in self.groups.items() if group.hosts} - {"ungrouped"}

    def ancestors(self, name: str) -> list[str]:
        return self._related(name, upward=True)[1:]

    def members(self, name: str) -> list[str]:
        """A group's hosts in Ansible's order: its own, then its children's, level by level."""
        groups = (self.groups[group] for group in self._related(name, upward=False))
        return list(dict.fromkeys(host for group in groups for host in group.hosts))

    def by_precedence(self, names: set[str]) -> list[str]:
        """Groups in the order in which their variables apply, weakest first."""
        depths = dict.fromkeys(names, 1) | {"all": 0}
        for name in sorted(names, key=lambda name: len(self.ancestors(name))):
            parents = self.groups[name].parents if name in self.groups else ()
            depths[name] = max((depths.get(p, 0) + 1 for p in parents), default=depths[name])

        def priority(name: str) -> int:
            given = self.groups.get(name, Group()).variables.get("ansible_group_priority", 1)
            return int(given) if str(given).removeprefix("-").isdecimal() else 1

        return sorted(names, key=lambda name: (depths[name], priority(name), name))
