"""Ansible's own structured values: groups, hostvars, facts and registered results."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lintrules.knowledge.facts import FROM_OWN_MODULES, Gathered, is_fact
from lintrules.syntax.position import Position
from lintrules.values.faults import Fault, Kind
from lintrules.values.terms import (
    CHANGED,
    NO_CLAIMS,
    OWN_NAME,
    Claims,
    Truth,
    Unknown,
    derive,
    is_unknown,
    named,
)

if TYPE_CHECKING:
    from lintrules.jinja.evaluator import Evaluator


class Structure(Unknown):
    """Unknown as a whole, but able to answer for its parts."""

    def get(self, evaluator: "Evaluator", key: Any) -> Any:
        return self.part(key)

    def contains(self, evaluator: "Evaluator", key: Any) -> Truth:
        return evaluator.is_defined(lambda: self.get(evaluator, key))


class Deferred(Unknown):
    """An entry of a list or mapping whose faults count only if it is read."""

    def __init__(self, value: Any, faults: list[Fault]) -> None:
        source = value if isinstance(value, Unknown) else derive("deferred", value)
        super().__init__(source.key, source.per_host)
        self.value = value
        self.faults = faults


class Members(list[str]):
    group: str

    @classmethod
    def make(cls, names: Iterable[str], group: str) -> "Members":
        members = cls(names)
        members.group = group
        return members

    @cached_property
    def as_set(self) -> frozenset[str]:
        return frozenset(self)


def membership(group: str) -> Unknown:
    return named(f"in_group.{group}", per_host=True)


class GroupMember(Unknown):
    def __init__(self, group: "OpenGroup", which: Any) -> None:
        super().__init__(Unknown.part(group, which).key)
        self.group = group.group


class OpenGroup(Structure):
    """A group whose members the files do not give."""

    def __init__(self, group: str) -> None:
        super().__init__(named(f"groups.{group}").key)
        self.group = group

    def part(self, name: Any) -> Unknown:
        return GroupMember(self, name)

    def contains(self, evaluator: "Evaluator", key: Any) -> Truth:
        if key == evaluator.value_of("inventory_hostname"):
            return evaluator.is_member(self.group)
        found = derive("in", self, key)
        if isinstance(key, Unknown) and key.per_host:
            # Whatever the host is sought by, it is found only if it is a member.
            found.if_true = membership(self.group).claims(True) | {(found.key, True)}
        return getattr(key, "group", None) == self.group or found


class Groups(Structure):
    def get(self, evaluator: "Evaluator", key: Any) -> Any:
        if is_unknown(key) or not key:
            return self.part(key)
        members = evaluator.value_of(f"#{key}")
        if members is None:
            others = evaluator.value_of("#") or ()
            return evaluator.fail(Kind.NO_GROUP, str(key), options=others)
        return members

    def contains(self, evaluator: "Evaluator", key: Any) -> Truth:
        members = self if is_unknown(key) else evaluator.value_of(f"#{key}")
        if isinstance(members, OpenGroup) and evaluator.is_member(members.group) is True:
            return True
        return derive("in", self, key) if isinstance(members, Unknown) else members is not None


class GroupNames(Structure):
    """`group_names`, when the host may be in more groups than the files show."""

    @staticmethod
    def make(names: list[str], exact: bool) -> Any:
        return names if exact else GroupNames("group_names", per_host=True)

    def contains(self, evaluator: "Evaluator", key: Any) -> Truth:
        return derive("in", self, key) if is_unknown(key) else evaluator.is_member(str(key))


class AllHostVariables(Structure):
    def get(self, evaluator: "Evaluator", key: Any) -> Any:
        if key == OWN_NAME:
            return HostVariables(repr(OWN_NAME))
        if isinstance(key, str) and not is_unknown(key) and evaluator.knows_host(key):
            return HostVariables(key)
        # The group stays in the key, so that an address is seen to be one of its hosts'.
        return MemberVariables(key) if isinstance(key, GroupMember) else self.part(key)


class MemberVariables(Structure):
    """Those of some host of a group that the files do not give."""

    def __init__(self, member: GroupMember) -> None:
        super().__init__(f"{member.key}.vars")
        self.of_group = member.group

    def get(self, evaluator: "Evaluator", key: Any) -> Any:
        fact = str(key).removeprefix("ansible_")
        if fact != key and (fact == "facts" or is_fact(fact)):
            if evaluator.is_member(self.of_group) is not True:
                evaluator.fail(Kind.MEMBER_FACT, fact, self.of_group)
        return self.part(key)

    def contains(self, evaluator: "Evaluator", key: Any) -> Truth:
        return derive("in", self, key)


class HostVariables(Structure):
    def __init__(self, host: str) -> None:
        own = is_unknown(host)
        super().__init__("hostvars.own" if own else named(f"hostvars.{host}").key, own)
        self.host = host

    def get(self, evaluator: "Evaluator", key: Any) -> Any:
        if not isinstance(key, str) or key.startswith(("@", "#", "?", "!")):
            return self.part(key)
        if not is_unknown(key):
            return evaluator.variable_of(self.host, key)
        if key.startswith("ansible_"):
            facts = evaluator.variable_of(self.host, "ansible_facts")
            return evaluator.get(facts, key.removeprefix("ansible_"))
        return self.part(key)


def _may_have_unseen_facts(evaluator: "Evaluator") -> bool:
    return bool(evaluator.value_of("!incomplete") or evaluator.value_of("!fact_modules"))


class Facts(Structure):
    def __init__(self, gathered: Gathered, owner: str = "") -> None:
        super().__init__(named(f"hostvars.{owner}").key if owner else "ansible_facts", not owner)
        self.gathered = gathered
        self.owner = owner

    def get(self, evaluator: "Evaluator", key: Any) -> Any:
        nothing_yet = not self.gathered.filters
        if is_unknown(key):
            absent, name = nothing_yet, "facts"
        else:
            name = str(key)
            absent = is_fact(name) and not self.gathered.holds(name)
            if name in FROM_OWN_MODULES and not self.owner:
                absent = not (_may_have_unseen_facts(evaluator) or evaluator.definition(name))
        if absent:
            evaluator.fail(Kind.NO_FACT, name, self.owner)
        return self.part(key) if self.owner or name == "facts" else named(f"ansible_{name}", True)

    def contains(self, evaluator: "Evaluator", key: Any) -> Truth:
        empty = not (self.gathered.filters or self.owner or evaluator.project.config.caches_facts)
        if empty and not _may_have_unseen_facts(evaluator):
            return False
        return derive("in", self, key)


class Registration:
    """One task's `register`, and the fields of it that anything reads."""

    def __init__(self, name: str, at: Position) -> None:
        self.name = name
        self.at = at
        self.key = named(name).key + f"@{hash(at) & 0xFFFFFFFF:x}"
        self.fields_read: set[str] = set()


_ALWAYS_THERE = frozenset({"changed", "skipped", "failed", "skip_reason", "false_condition"})
_LOOP_FIELDS = _ALWAYS_THERE | {"results", "msg", "warnings", "deprecations"}
_STATUS_TESTS = {
    **dict.fromkeys(("changed", "change"), "changed"),
    **dict.fromkeys(("skipped", "skip"), "skipped"),
    **dict.fromkeys(("failed", "failure"), "failed"),
    **dict.fromkeys(("succeeded", "success", "successful"), "succeeded"),
}


class Result(Structure):
    def __init__(self, registration: Registration, per_host: bool, index: int = 0) -> None:
        super().__init__(f"{registration.key}{index or ''}", per_host)
        self.registration = registration
        self.skipped = False
        # Skipped by a switch, which a side walk may turn on.
        self.switched_off = False
        # The undecided conditions under which the task ran.
        self.needs: Claims = NO_CLAIMS
        # Set for a loop, and for an item of one.
        self.known: dict[str, Any] = {}
        self.looped = False
        # What the task's own `until` and `failed_when` see, which tests nothing afterwards.
        self.in_progress = False

    def _note(self, field: Any) -> None:
        if not self.in_progress:
            self.registration.fields_read.add(str(field))

    def get(self, evaluator: "Evaluator", key: Any) -> Any:
        self._note(key)
        if not isinstance(key, str) or is_unknown(key):
            return self.part(key)
        if key in self.known:
            return self.known[key]
        name, cause = self.registration.name, self.registration.at
        if key in ("changed", "failed") or (key == "skipped" and self.skipped):
            return self.status(evaluator, key)
        if key == "skipped":
            result = self.part(key)
            result.hints = self.needs
            return result
        if self.looped and key not in _LOOP_FIELDS:
            evaluator.fail(Kind.LOOPED, name, key, cause=cause)
        elif key not in _ALWAYS_THERE and self.is_skipped(evaluator):
            evaluator.fail(Kind.SKIPPED, name, key, cause=cause, shared=self.needs)
        elif key not in _ALWAYS_THERE and self.needs and not self.looped:
            evaluator.fail(
                Kind.SKIPPED,
                name,
                key,
                cause=cause,
                maybe=True,
                unless=self.needs,
                shared=self.needs,
            )
        return self.part(key)

    def is_skipped(self, evaluator: "Evaluator") -> bool:
        return self.skipped and not (self.switched_off and evaluator.value_of("!side"))

    def status(self, evaluator: "Evaluator", test: str) -> Truth:
        status = _STATUS_TESTS.get(test, test)
        self._note(status)
        if self.is_skipped(evaluator):
            return status in ("skipped", "succeeded")
        if status == "skipped" and not (self.needs or self.skipped or self.looped):
            return False
        result = Unknown(CHANGED + self.key) if status == "changed" else self.part(status)
        if status == "skipped":
            result.if_false = self.needs
        elif status == "succeeded":
            # A skipped task has succeeded too, so this is no guard.
            result.if_false = self.needs | {(result.key, False)}
        else:
            result.if_true = self.needs | {(result.key, True)}
        return result

    @staticmethod
    def answers(test: str) -> bool:
        return test in _STATUS_TESTS
