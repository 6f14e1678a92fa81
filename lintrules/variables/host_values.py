"""The variables in which the hosts of a large inventory differ, and what of them must agree."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable
from enum import IntEnum, auto
from functools import cached_property
from typing import TYPE_CHECKING

from lintrules.lazy_regex import regex
from lintrules.secrecy.names import BOOLEAN_WORDS
from lintrules.syntax.jinja import is_template
from lintrules.syntax.yaml_tree import VaultText
from lintrules.variables.definitions import Definition

if TYPE_CHECKING:
    from lintrules.variables.environment import Environment

ADDRESSES = ("ansible_host", "ansible_ssh_host", "ansible_port", "ansible_ssh_port")
_OF_ANSIBLE = ("inventory_hostname", "inventory_hostname_short", "inventory_dir", "group_names")
# A variable with more values than this names a host or a place, and no kind of host.
_FEW_VALUES = 24
_DEPTH = 6
_NUMBER, _WORD = regex(r"\d+"), regex(r"0?[A-Za-z][A-Za-z0]*")


class Bearing(IntEnum):
    """The most that a run does with a variable."""

    # It is copied into a file's content or a message.
    SHOWN = auto()
    # It is copied into a path, a name or another argument.
    SPELLED = auto()
    TESTED = auto()


def without_numbers(text: str, host: str) -> str:
    return _NUMBER.sub("", text.replace(host, "").replace(host.partition(".")[0], ""))


def form_of_text(text: str) -> str:
    """Its punctuation, and where it has words and where numbers."""
    return _WORD.sub("a", _NUMBER.sub("0", text))


def _form(value: object, depth: int = _DEPTH) -> Hashable:
    """Its types, keys and punctuation."""
    if isinstance(value, dict) and depth:
        return frozenset((key, _form(each, depth - 1)) for key, each in value.items())
    if isinstance(value, (list, tuple)) and depth:
        return list, frozenset(_form(each, depth - 1) for each in value)
    if isinstance(value, str) and not isinstance(value, VaultText):
        if is_template(value) or value.lower() in BOOLEAN_WORDS:
            return str(value)
        return form_of_text(value)
    return value if value is None or isinstance(value, bool) else type(value).__name__


class Spread:
    """The values of one variable. A host that is not listed has none."""

    def __init__(self, values: dict[str, object]) -> None:
        spelled: dict[int, tuple[str, Hashable]] = {}
        self.exact: dict[str, str] = {}
        self.forms: dict[str, Hashable] = {}
        for host, value in values.items():
            if id(value) not in spelled:
                spelled[id(value)] = repr(value), _form(value)
            self.exact[host], self.forms[host] = spelled[id(value)]
        self.has_few = len(set(self.exact.values())) <= _FEW_VALUES

    def kinds(self, bearing: Bearing) -> dict[str, str] | dict[str, Hashable]:
        """Hosts that differ in this never stand for each other."""
        return self.exact if self.has_few and bearing > Bearing.SHOWN else self.forms

    def may_tell_apart(self, hosts: list[str], bearing: Bearing) -> bool:
        """Though they are of one of its `kinds`."""
        values = ((self.exact.get(host, ""), host) for host in hosts)
        if bearing is Bearing.SPELLED:
            return len({without_numbers(*each) for each in values}) > 1
        return bearing is Bearing.TESTED and len({text for text, _ in values}) > 1


class HostValues:
    def __init__(self, environment: "Environment") -> None:
        self._environment = environment
        self._hosts = hosts = environment.inventory.hosts
        self._sharing: dict[frozenset[str], list[str]] = defaultdict(list)
        self._own: dict[str, dict[str, object]] = defaultdict(dict)
        merges = environment.definitions.merges_hashes
        for host in hosts:
            self._sharing[environment.groups_with_variables(host)].append(host)
            for mapping in environment.own_mappings(host):
                for name, value in mapping.items():
                    own = self._own[str(name)]
                    own[host] = {"": own[host], "over": value} if merges and host in own else value
        layers = [environment.group_layer(groups)[0] for groups in self._sharing]
        changing = (name for layer in layers for name, _ in layer.items() ^ layers[0].items())
        self.names = {*changing, *self._own, *_OF_ANSIBLE}
        self._spreads: dict[str, Spread] = {}

    def spread_of(self, name: str) -> Spread:
        if name not in self._spreads:
            self._spreads[name] = Spread(self._values(name))
        return self._spreads[name]

    def _values(self, name: str) -> dict[str, object]:
        environment, own = self._environment, self._own.get(name, {})
        if name in _OF_ANSIBLE:
            return {host: _of_ansible(environment, name, host) for host in self._hosts} | own
        found: dict[str, object] = {}
        for groups, hosts in self._sharing.items():
            if definition := environment.group_layer(groups)[0].get(name):
                found.update(dict.fromkeys(hosts, _written(definition)))
        if environment.definitions.merges_hashes:
            own = {host: {"": found.get(host), "over": value} for host, value in own.items()}
        return found | own

    @cached_property
    def gaps(self) -> dict[str, Hashable]:
        """What could not be read for each host."""
        environment = self._environment
        return {
            host: (environment.group_layer(groups)[1], bool(environment.unread_files_of(host)))
            for groups, hosts in self._sharing.items()
            for host in hosts
        }

    @cached_property
    def shared_addresses(self) -> dict[str, Hashable]:
        """Of the hosts that have the same one as another."""
        spreads = [self.spread_of(name).exact for name in ADDRESSES]
        named = {*spreads[0], *spreads[1]}
        of_host = {host: tuple(each.get(host) for each in spreads) for host in named}
        counts = Counter(of_host.values())
        return {h: at for h, at in of_host.items() if counts[at] > 1 and not is_template(str(at))}

    @cached_property
    def specimens(self) -> set[str]:
        """Hosts that between them have the variables of every group, and each name of a host's."""
        own_names: dict[str, list[str]] = defaultdict(list)
        for name, own in self._own.items():
            for host in own:
                own_names[host].append(name)
        alike: dict[Hashable, list[str]] = defaultdict(list)
        for groups, hosts in self._sharing.items():
            for host in hosts:
                alike[groups, tuple(own_names[host])].append(host)
        return {host for hosts in alike.values() for host in hosts[:2]}


def _written(definition: Definition) -> object:
    if definition.merges:
        return dict(zip(("over", ""), map(_written, definition.merges), strict=True))
    return definition.value


def _of_ansible(environment: "Environment", name: str, host: str) -> object:
    if name == "group_names":
        return sorted(environment.groups_of[host])
    if name == "inventory_dir":
        return os.path.dirname(environment.inventory.hosts[host].at.path)
    return host if name == "inventory_hostname" else host.partition(".")[0]
