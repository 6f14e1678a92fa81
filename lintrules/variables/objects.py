"""Ansible's own structured values: groups, hostvars and facts."""

from collections.abc import Iterable
from functools import cached_property

from lintrules.knowledge.facts import FROM_OWN_MODULES, Gathered, is_fact
from lintrules.knowledge.shapes import ANYTHING, LIST, OF_FACTS, TEXT
from lintrules.project.own_names import meant_facts
from lintrules.values import platforms
from lintrules.values.choices import Owner
from lintrules.values.conditions import Truth, guard_of, is_true, truth_of, where
from lintrules.values.faults import Fault, Kind
from lintrules.values.terms import OWN_NAME, Unknown, Value, derive, is_unknown, named
from lintrules.variables.fields import missing
from lintrules.variables.questions import GROUPS, is_left_out, members_of
from lintrules.variables.structures import Reader, Structure


class Members(list[Value]):
    group: str

    @classmethod
    def make(cls, names: Iterable[Value], group: str) -> "Members":
        members = cls(names)
        members.group = group
        return members

    @cached_property
    def as_set(self) -> frozenset[Value]:
        return frozenset(self)

    @cached_property
    def _places(self) -> dict[Value, int]:
        return {name: place for place, name in enumerate(self)}

    @cached_property
    def rest(self) -> Unknown:
        """What a loop that takes a sample of them leaves out."""
        return derive("more", self)

    def among(self, few: Iterable[Value]) -> list[Value]:
        return sorted(filter(self._places.__contains__, few), key=self._places.__getitem__)


def is_among(container: Value, item: Value) -> Truth:
    """Where that cannot be worked out."""
    return truth_of(derive("in", item, container))


class GroupMember(Unknown):
    def __init__(self, group: "OpenGroup", which: Value) -> None:
        self.stand_for(Unknown.part(group, which))
        self.group, self.shape = group.group, TEXT


class OpenGroup(Structure):
    """A group whose members the files do not give."""

    def __init__(self, group: str) -> None:
        self.stand_for(named(f"groups.{group}", False, Owner.INVENTORY, LIST))
        self.group = group

    def part(self, name: Value) -> Unknown:
        return GroupMember(self, name)

    def contains(self, reader: Reader, key: Value) -> Truth:
        if key == reader.value_of("inventory_hostname"):
            return reader.is_member(self.group)
        if isinstance(key, GroupMember) and key.group == self.group:
            return True
        found = is_true(derive("in", key, self))
        # Whatever the host is sought by, it is found only if it is a member.
        is_own = isinstance(key, Unknown) and key.per_host
        return where(found & guard_of(reader.is_member(self.group)) if is_own else found)


class Groups(Structure):
    def get(self, reader: Reader, key: Value) -> Value:
        if is_unknown(key) or not key:
            return self.part(key)
        members = reader.value_of(members_of(str(key)))
        if members is None:
            groups = reader.value_of(GROUPS)
            others = tuple(map(str, groups)) if isinstance(groups, tuple) else ()
            reader.record(Fault(Kind.NO_GROUP, str(key), reader.here, options=others))
            return self.part(key)
        return members

    def contains(self, reader: Reader, key: Value) -> Truth:
        members = self if is_unknown(key) else reader.value_of(members_of(str(key)))
        if isinstance(members, OpenGroup) and reader.is_member(members.group) is True:
            return True
        return is_among(self, key) if isinstance(members, Unknown) else members is not None


class GroupNames(Structure):
    """`group_names`, when the host may be in more groups than the files show."""

    @staticmethod
    def make(names: list[str], exact: bool) -> Value:
        return [*names] if exact else GroupNames("group_names", True, Owner.INVENTORY, LIST)

    def contains(self, reader: Reader, key: Value) -> Truth:
        return is_among(self, key) if is_unknown(key) else reader.is_member(str(key))


class AllHostVariables(Structure):
    def get(self, reader: Reader, key: Value) -> Value:
        if key == OWN_NAME:
            return HostVariables(repr(OWN_NAME))
        if isinstance(key, str) and not is_unknown(key) and reader.knows_host(key):
            return HostVariables(key)
        # The group stays in the key, so that an address is seen to be one of its hosts'.
        return MemberVariables(key) if isinstance(key, GroupMember) else self.part(key)


class MemberVariables(Structure):
    """Those of some host of a group that the files do not give."""

    def __init__(self, member: GroupMember) -> None:
        super().__init__(f"{member.key}.vars", owner=Owner.INVENTORY, shifting=member.shifting)
        self.of_group = member.group

    def get(self, reader: Reader, key: Value) -> Value:
        fact = str(key).removeprefix("ansible_")
        if fact != key and (fact == "facts" or is_fact(fact)):
            if reader.is_member(self.of_group) is not True:
                reader.fail(Kind.MEMBER_FACT, fact, self.of_group)
            if reader.value_of(is_left_out("ansible_facts")):
                reader.fail(Kind.NO_FACT, fact, f"a host of {self.of_group}")
        elif not is_unknown(key) and reader.value_of(is_left_out(str(key))):
            reader.fail(Kind.NO_HOST_VARIABLE, str(key), f"a host of {self.of_group}")
        return self.part(key)

    def contains(self, reader: Reader, key: Value) -> Truth:
        return is_among(self, key)


class HostVariables(Structure):
    def __init__(self, host: str) -> None:
        own = is_unknown(host)
        self.stand_for(named("hostvars.own" if own else f"hostvars.{host}", own, Owner.INVENTORY))
        self.host = host

    def get(self, reader: Reader, key: Value) -> Value:
        if isinstance(key, str) and not is_unknown(key):
            return reader.variable_of(self.host, key)
        if isinstance(key, str) and key.startswith("ansible_"):
            facts = reader.variable_of(self.host, "ansible_facts")
            if isinstance(facts, Facts):
                return facts.get(reader, key.removeprefix("ansible_"))
        return self.part(key)


def stored_fact(name: str) -> str:
    """The key, among a host's variables, of a fact that a `cacheable` task has set."""
    return f"ansible_facts.{name}"


class Facts(Structure):
    def __init__(self, gathered: Gathered, host: str = "") -> None:
        """`host` is empty for the reader's own."""
        self.stand_for(
            named(f"hostvars.{host}" if host else "ansible_facts", not host, Owner.PLATFORM)
        )
        self.gathered = gathered
        self.host = host

    def get(self, reader: Reader, key: Value) -> Value:
        if is_unknown(key):
            # A name that is worked out is most often tested with `in` first.
            absent, name = False, "facts"
        else:
            name = str(key)
            if name not in self.gathered.stored and (meant := meant_facts(name)):
                missing(reader, name, meant)
                return self.part(key)
            absent = is_fact(name) and not self.gathered.holds(name)
            if name in FROM_OWN_MODULES and not self.host:
                absent = not (reader.gaps() or reader.definition(name))
        if absent:
            reader.fail(Kind.NO_FACT, name, self.host)
        if name in self.gathered.stored and not self.host:
            return reader.value_of(stored_fact(name))
        if self.host or name == "facts":
            return self.part(key)
        if name in platforms.FACTS:
            return platforms.platform_fact(name)
        return named(f"ansible_{name}", True, Owner.PLATFORM, OF_FACTS.get(name, ANYTHING))

    def contains(self, reader: Reader, key: Value) -> Truth:
        empty = not (any(self.gathered) or self.host or reader.project.config.caches_facts)
        return False if empty and not reader.gaps() else is_among(self, key)
