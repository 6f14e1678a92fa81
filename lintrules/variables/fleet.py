"""The hosts and groups of one walk, as tasks change them.

Every change goes through here, so that views forget what it outdates, and a side walk can take it
back: while `undo` is a list, each change adds its inverse.
"""

import fnmatch
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache

from lintrules.knowledge.facts import ALWAYS_DEFINED, Gathered
from lintrules.project.patterns import LOCAL_NAMES, match_pattern, parse_pattern
from lintrules.project.settings import Settings
from lintrules.values.conditions import membership, where
from lintrules.values.gaps import Gaps, Unseen
from lintrules.values.terms import HOLE, OMIT, OWN_NAME, Unknown, Value, has_holes, named
from lintrules.variables.definitions import Definition, Layer
from lintrules.variables.environment import Environment
from lintrules.variables.host_classes import Detail, parted
from lintrules.variables.hosts import Host, PlayVariables
from lintrules.variables.objects import (
    AllHostVariables,
    Facts,
    GroupNames,
    Groups,
    Members,
    OpenGroup,
)
from lintrules.variables.questions import SAMPLE, About, Key, Question, of_any_host

_CONSTANT: dict[str, Value] = {
    "groups": Groups("groups"),
    "hostvars": AllHostVariables("hostvars"),
    "omit": OMIT,
    "ansible_check_mode": False,
    "ansible_diff_mode": False,
}


@lru_cache(maxsize=1 << 12)
def _fits_any(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)


def _short(name: str) -> str:
    return name if re.fullmatch(r"[0-9.]+|.*:.*", name) else name.split(".")[0]


class Fleet:
    def __init__(
        self,
        environment: Environment,
        extra: Layer,
        settings: Settings,
        detail: Detail,
        limit: tuple[str, ...] = (),
    ) -> None:
        self.limit = parse_pattern(list(limit))
        self.detail = detail
        self.environment = environment
        # The same inventory, with the variable files beside the playbook of the current play.
        self.variables = environment
        self.definitions = environment.definitions
        self.settings = settings
        self.extra = dict(extra)
        self.play = PlayVariables({}, {}, {}, {})
        self.members: dict[str, tuple[str, ...]] = dict(environment.members)
        # Groups whose members the files do not decide; a name may be a shell-style pattern.
        self.open_groups: set[str] = set(settings.supplied_groups)
        # The groups that tasks have made, oldest first.
        self.made_by_key: dict[str, None] = {}
        self.hosts: dict[str, Host] = {}
        # While a side walk lasts: how to take back each change.
        self.undo: list[Callable[[], object]] | None = None
        # Told of each definition that is put into a layer.
        self.on_assign: Callable[[Layer, Definition], None] | None = None
        self._others: dict[str, Host] = {}
        self._names: dict[tuple[Host, ...], tuple[str, ...]] = {}
        self._gaps_asked: set[Question] = set()
        self._watched: dict[Key, Definition] = {}
        # The definitions that were looked up and hold a template, and the hosts of each play.
        self.met: set[Definition] = set()
        self.targeted: dict[tuple[str, ...], None] = {}
        self.leads = detail.leads or environment.walked
        if limit:
            self.leads = parted(self.leads, set(match_pattern(self.limit, self.members)))
        self.walked_for = {name: lead for lead, names in self.leads.items() for name in names}
        for name in filter(self.leads.__contains__, environment.inventory.hosts):
            self.add_host(name, environment.groups_of[name]).names = self.leads[name]
        shared, everyone = self.definitions.shared, environment.inventory.hosts
        sample = detail.sample or self.leads
        self.sample = shared((SAMPLE, *sample), "", sample) if len(sample) < len(everyone) else None
        # What tells this fleet from others, besides the hosts that it walks.
        self._hosts_left_out = None
        if len(self.leads) < len(everyone):
            self._hosts_left_out = shared(
                (environment, *map(self.walked_for.get, everyone)), "", None
            )
        self.invented = self.add_host(repr(OWN_NAME), ())
        self.invented.invented, self.invented.names = True, []
        self.invented_pattern = ""

    def add_host(self, name: str, groups: Iterable[str], temporary: bool = False) -> Host:
        if temporary:
            self.record(lambda: self.hosts.pop(name))
        listed = self.environment.inventory.hosts.get(name)
        host = self.hosts[name] = Host(self, name, listed.at if listed else None)
        self.regroup(host, frozenset(groups))
        return host

    def regroup(self, host: Host, groups: frozenset[str]) -> None:
        host.groups = set(groups)
        layer, host.inventory_gaps = self.variables.host_layer(host.name, groups)
        if layer is not host.inventory:
            host.inventory = layer
            host.view.clear()
            host.hostvars.clear()
        host.forget_groups()

    def take_variables_from(self, variables: Environment) -> None:
        if variables is not self.variables:
            self.variables = variables
            self._regroup_all({host: frozenset(host.groups) for host in self.hosts.values()})

    def host(self, name: str) -> Host | None:
        """The host of that name. One that is not walked shares the state of the one that is."""
        if name in self.hosts:
            return self.hosts[name]
        if lead := self.walked_for.get(name):
            if name not in self._others:
                other = self._others[name] = Host(self, name)
                listed_in = self.environment.groups_of
                joined = self.hosts[lead].groups - listed_in[lead]
                self.regroup(other, listed_in[name] | joined)
                other.set, other.included = self.hosts[lead].set, self.hosts[lead].included
            self._others[name].gathered = self.hosts[lead].gathered
            self._others[name].gaps = self.hosts[lead].gaps
            self._others[name].hostvars.clear()
            return self._others[name]
        if name not in LOCAL_NAMES:
            return None
        listed = next(filter(None, map(self.hosts.get, sorted(LOCAL_NAMES))), None)
        return listed or self.add_host("localhost", ())

    def inventories_of(self, hosts: Iterable[Host]) -> list[Layer]:
        """With enough of those that they stand for to show every name and every group's value."""
        variables, listed_in = self.variables, self.environment.groups_of
        layers = []
        for host in hosts:
            layers.append(host.inventory)
            if self.detail.leads and host.names[1:]:
                others = filter(variables.host_values.specimens.__contains__, host.names[1:])
                layers += (variables.host_layer(name, listed_in[name])[0] for name in others)
        return layers

    def names_of(self, hosts: tuple[Host, ...]) -> tuple[str, ...]:
        """One object for all the findings of these hosts, which may stand for thousands."""
        if hosts not in self._names:
            self._names[hosts] = tuple(name for host in hosts for name in host.names)
        return self._names[hosts]

    def is_implicit(self, host: Host) -> bool:
        return host.name in LOCAL_NAMES and host.at is None

    def is_open(self, group: str) -> bool:
        return self.environment.is_open or self.is_made_open(group)

    def is_made_open(self, group: str) -> bool:
        """By the run's own tasks, or by the settings."""
        if group in self.open_groups:
            return True
        return bool(self.open_groups) and _fits_any(group, frozenset(self.open_groups))

    def is_supplied(self, name: str) -> bool:
        patterns = self.settings.supplied_variables
        return bool(patterns) and _fits_any(name, tuple(patterns))

    @contextmanager
    def supposing(self) -> Iterator[None]:
        """What is changed in this block is taken back at its end."""
        undo: list[Callable[[], object]] = []
        outer, self.undo = self.undo, undo
        try:
            yield
        finally:
            self.undo = None
            for action in reversed(undo):
                action()
            self.undo = outer

    def record(self, undo: Callable[[], object]) -> None:
        if self.undo is not None:
            self.undo.append(undo)

    def assign(self, host: Host, layer: Layer, name: str, new: Definition | None) -> None:
        old = layer.get(name)
        if old is new:
            return
        if new is None:
            del layer[name]
        else:
            layer[name] = new
            if self.on_assign:
                self.on_assign(layer, new)
        self.forget(name, (host,))
        if self.undo is not None:
            self.undo.append(lambda: self.assign(host, layer, name, old))

    def bind(self, name: str, new: Definition | None) -> None:
        """Give a variable one value everywhere, as `-e` does."""
        old = self.extra.pop(name, None)
        if new:
            self.extra[name] = new
        self.forget(name, self.hosts.values())
        self.record(lambda: self.bind(name, old))

    def forget(self, name: Key, hosts: Iterable[Host]) -> None:
        for host in hosts:
            host.view.pop(name, None)
            host.hostvars.pop(name, None)
        if self._watched.pop(name, None):
            self.forget(of_any_host(name), self.hosts.values())

    def set_play(self, play: PlayVariables, *changed: Layer) -> None:
        """If any `changed` are given, only their names may be defined otherwise than before."""
        changed = changed or (*self.play, *play)
        self.play = play
        for host in self.hosts.values():
            host.view.forget(*changed)

    def forget_host(self, host: Host) -> None:
        host.view.clear()
        host.hostvars.clear()
        for name in list(self._watched):
            self.forget(name, ())

    def forget_all(self) -> None:
        self._watched.clear()
        for host in self.hosts.values():
            host.view.clear()
            host.hostvars.clear()

    def set_gathered(self, host: Host, gathered: Gathered) -> None:
        old, host.gathered = host.gathered, gathered
        if old != gathered:
            self.forget("ansible_facts", [host])
            self.record(lambda: self.set_gathered(host, old))

    def add_gaps(self, host: Host, gaps: Gaps) -> None:
        if not gaps <= host.gaps:
            self._set_gaps(host, host.gaps | gaps)

    def _set_gaps(self, host: Host, gaps: Gaps) -> None:
        old, host.gaps = host.gaps, gaps
        for question in self._gaps_asked:
            if question in host.view or question in host.hostvars or question in self._watched:
                self.forget(question, [host])
        self.record(lambda: self._set_gaps(host, old))

    def join(self, joinings: list[tuple[Host | None, str, bool]]) -> None:
        """Put hosts in groups: each is (host, group, whether that is certain)."""
        saved = (dict(self.members), set(self.open_groups))
        before = {host: frozenset(host.groups) for host, _, _ in joinings if host}
        added: dict[str, list[str]] = {}
        for host, group, certain in joinings:
            if has_holes(group) or not certain or not host or host.invented:
                self.open_groups.add(HOLE.sub("*", group))
            if host and not has_holes(group) and certain:
                for name in self.environment.with_ancestors(frozenset({group})) - host.groups:
                    if name != "all" or not self.is_implicit(host):
                        host.groups.add(name)
                        added.setdefault(name, []).extend(host.names)
        for name, names in added.items():
            if name not in self.environment.members:
                self.made_by_key[name] = None
            self.members[name] = (*self.members.get(name, ()), *names)
        self._regroup_all({host: frozenset(host.groups) for host in before})

        def undo() -> None:
            self.members, self.open_groups = saved
            self._regroup_all(before)

        self.record(undo)

    def _regroup_all(self, groups: dict[Host, frozenset[str]]) -> None:
        for host, its_groups in groups.items():
            self.regroup(host, its_groups)
        self._others.clear()
        self._watched.clear()
        for host in self.hosts.values():
            host.forget_groups()

    def answer(self, host: Host, question: Question) -> Definition | None:
        fixed, shared = self.definitions.fixed, self.definitions.shared
        match question.about, question.subject:
            case About.MEMBERS, str(group):
                return self._members(group)
            case About.MEMBERSHIP, str(group):
                undecided = host.invented or (self.is_open(group) and not self.is_implicit(host))
                if undecided and group not in host.groups:
                    return shared(question, "", where(membership(group)))
                return fixed("", group in host.groups)
            case About.GROUPS, _:
                exact = not (self.open_groups or self.environment.is_open)
                return fixed("", tuple(self.members)) if exact else None
            case About.GAPS, str(name):
                self._gaps_asked.add(question)
                gaps = self._gaps_for(host, name)
                return shared(gaps, "", gaps)
            case About.SAMPLE, _:
                return self._sample(host)
            case About.IS_A_HOST, str(name):
                return fixed("", name in self.hosts or name in self.walked_for)
            case About.ANY_HOST, key:
                return self._watch(key)
        return None

    def magic(self, host: Host, name: str) -> Definition | None:
        """What Ansible itself defines."""
        shared = self.definitions.shared
        if name in _CONSTANT:
            return self.definitions.fixed(name, _CONSTANT[name])
        if name == "ansible_facts":
            return shared(host.gathered, name, Facts(host.gathered))
        if name == "group_names":
            names = sorted(host.groups - {"all"})
            exact = not (host.invented or self.open_groups or self.environment.is_open)
            return shared((*names, exact), name, GroupNames.make(names, exact))
        return self._magic_value(host, name)

    def _magic_value(self, host: Host, name: str) -> Definition | None:
        value: Value
        if name == "inventory_hostname":
            value = OWN_NAME if host.invented else host.name
        elif name == "inventory_hostname_short":
            value = Unknown(name, per_host=True) if host.invented else _short(host.name)
        elif name == "inventory_dir" and (folders := self.environment.inventory.folders):
            if host.at and host.at.path:
                value = os.path.dirname(host.at.path)
            else:
                value = folders[0] if host.invented and len(folders) == 1 else Unknown(name)
        elif name == "ansible_connection" and self.is_implicit(host):
            value = "local"
        elif name in ALWAYS_DEFINED or name in ("inventory_dir", "playbook_dir"):
            value = Unknown(name)
        elif self.is_supplied(name):
            value = named(name)
        else:
            return None
        return self.definitions.fixed(name, value)

    def _gaps_for(self, host: Host, name: str) -> Gaps:
        gaps, plugins = host.gaps | host.inventory_gaps, self.environment.project.plugins
        if not (gaps and name):
            return gaps
        return frozenset(
            g for g in gaps if g.what is not Unseen.MODULE or plugins.may_set(g.name, name)
        )

    def _members(self, group: str) -> Definition | None:
        if self.is_open(group):
            return self.definitions.shared((About.MEMBERS, None), group, OpenGroup(group))
        if group not in self.members:
            return None
        members = self.members[group]
        return self.definitions.shared(
            (About.MEMBERS, members), group, Members.make(members, group)
        )

    def _watch(self, key: Key) -> Definition:
        if key not in self._watched:
            state = tuple(host.hostvars[key] for host in self.hosts.values())
            others = self._hosts_left_out and (self._hosts_left_out, self.variables)
            self._watched[key] = self.definitions.shared((others, state), "", None)
        return self._watched[key]

    def _sample(self, host: Host) -> Definition | None:
        """A few hosts go through the whole of a list, as all doing so would cost its square."""
        whole = self.detail.whole_lists
        return None if whole and (host.at is None or host.name in whole) else self.sample
