"""Decides whether a host is missed where an expression looks for it among other hosts."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from lintrules.values.faults import Kind
from lintrules.values.terms import HOLE, OWN_NAME, Truth, Unknown, derive, is_known, is_unknown
from lintrules.variables.objects import GroupMember, Members, OpenGroup, Structure, membership

if TYPE_CHECKING:
    from lintrules.jinja.evaluator import Evaluator

SHORT_NAME, FULL_NAME, ADDRESS = "a short host name", "a fully qualified name", "an address"
_OWN_NAME = "its name"
_UNKNOWN_IDENTITY = {
    **dict.fromkeys(("inventory_hostname", "ansible_host"), _OWN_NAME),
    **dict.fromkeys(("inventory_hostname_short", "ansible_hostname"), SHORT_NAME),
    **dict.fromkeys(("ansible_fqdn", "ansible_nodename"), FULL_NAME),
}
_ADDRESS_FACT = re.compile(r"ansible_(?:\w+\.)*\w*ipv[46]\.address|ansible_all_ipv4_addresses\.0")
_IP_ADDRESS = re.compile(r"[\d.]+|.*:.*")
# These give one entry for each of their input's.
KEEP_EVERY_ENTRY = frozenset(
    """map list sort unique reverse shuffle zip zip_longest items2dict dict2items dict
    community.general.dict""".split()
)


class Miss(NamedTuple):
    # Empty for a list that is no group.
    group: str
    # The host that is sought, where its name is known.
    host: str = ""
    # What is sought, when the entries are of another form.
    form: str = ""
    certain: bool = True
    # The files do not give the group's members.
    is_open: bool = False

    def record(self, evaluator: "Evaluator", kind: Kind) -> Unknown:
        guard = membership(self.group).claims(True) if self.is_open else frozenset()
        options = (self.form,) if self.form else ()
        return evaluator.fail(
            kind, self.group, self.host, maybe=not self.certain, unless=guard, options=options
        )


class _ByHost(Structure):
    def get(self, evaluator: "Evaluator", key: Any) -> Any:
        if miss := find_miss(evaluator, self, (), key):
            miss.record(evaluator, Kind.NO_ENTRY)
        return self.part(key)


class PerMember(_ByHost):
    """A list or mapping with an entry for each member of a group that the files do not give."""

    def __init__(self, whole: Unknown, source: str) -> None:
        super().__init__(whole.key, whole.per_host)
        self.source = source

    def contains(self, evaluator: "Evaluator", key: Any) -> Truth:
        is_own = _own_form(evaluator, key)
        return evaluator.is_member(self.source) if is_own else derive("in", self, key)


class Collected(_ByHost):
    """A list or mapping that a template has filled in place, with these hosts at most."""

    def __init__(self, whole: Unknown, hosts: frozenset[str]) -> None:
        super().__init__(whole.key, whole.per_host)
        self.hosts = hosts

    def contains(self, evaluator: "Evaluator", key: Any) -> Truth:
        return False if find_miss(evaluator, self, (), key) else derive("in", self, key)


def filled(
    evaluator: "Evaluator", old: Any, method: str, arguments: list[Any], new: Unknown
) -> Unknown:
    """What `hosts.append(host)` or `ids.update({host: n})` leaves, in a loop over a group."""
    added = arguments[0] if arguments and method in ("append", "setdefault") else None
    if method == "update" and len(arguments) == 1 and isinstance(arguments[0], dict):
        added = next(iter(arguments[0])) if len(arguments[0]) == 1 else None
    if isinstance(added, GroupMember) and old in ([], {}):
        return PerMember(new, added.group)
    is_a_host = isinstance(added, str) and not is_unknown(added) and evaluator.knows_host(added)
    if is_a_host and (isinstance(old, Collected) or old in ([], {})):
        return Collected(new, frozenset({str(added), *getattr(old, "hosts", ())}))
    return new


class NothingSelected(list[Any]):
    """What is left of a list when a host that it lacks is selected."""

    miss: Miss


class MaybeSelected(Structure):
    """The same, when the list is not known. Any test of it asks whether the host was there."""

    def __init__(self, whole: Unknown, miss: Miss) -> None:
        super().__init__(whole.key, whole.per_host)
        self.miss = miss
        self.hints = membership(miss.group).claims(True)

    def get(self, evaluator: "Evaluator", key: Any) -> Any:
        if isinstance(key, int):
            self.miss.record(evaluator, Kind.NO_ENTRY)
        return self.part(key)


def selection(miss: Miss, whole: Unknown) -> Any:
    if not miss.certain:
        return MaybeSelected(whole, miss)
    nothing = NothingSelected()
    nothing.miss = miss
    return nothing


def carried_over(name: str, value: Any, result: Any) -> Any:
    """A filter's result, with what its input showed about the hosts in it."""
    if name not in KEEP_EVERY_ENTRY:
        return result
    if isinstance(value, NothingSelected):
        return value if isinstance(result, list) else result
    if isinstance(value, MaybeSelected):
        return MaybeSelected(result, value.miss) if type(result) is Unknown else result
    source = _open_group(value)
    return PerMember(result, source) if source and type(result) is Unknown else result


def _open_group(value: Any) -> str:
    if isinstance(value, OpenGroup):
        return value.group
    return value.source if isinstance(value, PerMember) else ""


def _own_form(evaluator: "Evaluator", wanted: Any) -> str | None:
    """By what the value names the host for which it was evaluated; None if it does not."""
    if isinstance(wanted, Unknown):
        return ADDRESS if _ADDRESS_FACT.fullmatch(wanted.key) else _UNKNOWN_IDENTITY.get(wanted.key)
    if wanted == repr(OWN_NAME):
        return _OWN_NAME
    if not isinstance(wanted, str) or is_unknown(wanted):
        return None
    name = evaluator.value_of("inventory_hostname")
    if not isinstance(name, str):
        return None
    if wanted in (name, name.partition(".")[0]):
        return _OWN_NAME if wanted == name else SHORT_NAME
    address = evaluator.definition("ansible_host")
    return ADDRESS if address and address.value == wanted else None


def find_miss(
    evaluator: "Evaluator", owner: Any, entries: Sequence[Any], wanted: Any
) -> Miss | None:
    """`entries` are those of the list, or the keys of the mapping, that `owner` is."""
    if source := _open_group(owner):
        outside = _own_form(evaluator, wanted) and evaluator.is_member(source) is not True
        return Miss(source, certain=False, is_open=True) if outside else None
    if isinstance(owner, Collected):
        is_own = isinstance(wanted, str) and wanted == evaluator.value_of("inventory_hostname")
        return Miss("", wanted) if is_own and wanted not in owner.hosts else None
    group = owner.group if isinstance(owner, Members) else ""
    if isinstance(wanted, list | dict) or wanted in entries or not (entries or group):
        return None
    form = _own_form(evaluator, wanted)
    are_names = isinstance(owner, Members) or all(
        isinstance(each, str) and evaluator.knows_host(each) for each in entries[:3]
    )
    if not is_known([*entries]):
        return _among_facts(evaluator, entries) if form else None
    if not is_unknown(wanted):
        is_a_host = isinstance(wanted, str) and evaluator.knows_host(wanted)
        if form in (SHORT_NAME, ADDRESS) and are_names and not is_a_host:
            return _among_names(evaluator, group, entries, form)._replace(certain=True)
        if form == _OWN_NAME or (is_a_host and are_names):
            return Miss(group, wanted)
        return Miss(group) if form else None
    if form and are_names and not evaluator.view.host.invented:
        miss = _among_names(evaluator, group, entries, form)
        is_member = evaluator.value_of("inventory_hostname") in entries
        return miss if miss.form or not is_member else None
    return None


def _among_names(evaluator: "Evaluator", group: str, names: Sequence[str], form: str) -> Miss:
    addresses = [bool(_IP_ADDRESS.fullmatch(name)) for name in names]
    if names and form == SHORT_NAME and all("." in name for name in names):
        return Miss(group, form=form)
    if names and form == ADDRESS and not any(addresses):
        return Miss(group, form=form)
    if evaluator.value_of("inventory_hostname") in names and form == FULL_NAME:
        if all(addresses) or not any("." in name for name in names):
            # A host that has no domain gives its short name as its full one.
            return Miss(group, form=form, certain=all(addresses))
    return Miss(group)


def _among_facts(evaluator: "Evaluator", entries: Sequence[Any]) -> Miss | None:
    """Each entry is a fact of a known host, and none of them is this one."""
    own = f"hostvars.{evaluator.value_of('inventory_hostname')}."
    holes = [HOLE.fullmatch(repr(e) if isinstance(e, Unknown) else str(e)) for e in entries]
    others = (h and h[1].startswith("hostvars.") and not h[1].startswith(own) for h in holes)
    return Miss("") if all(others) and not evaluator.view.host.invented else None
