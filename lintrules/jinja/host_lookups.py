"""Decides whether a host is missed where an expression looks for it among other hosts."""

from collections.abc import Sequence

from lintrules.lazy_regex import regex
from lintrules.values.choices import Owner
from lintrules.values.conditions import Truth, guard_of
from lintrules.values.faults import Kind
from lintrules.values.guards import ALWAYS, NEVER, stated
from lintrules.values.terms import HOLE, OWN_NAME, Unknown, Value, is_known, is_unknown
from lintrules.variables.misses import Miss, NothingSelected
from lintrules.variables.objects import GroupMember, Members, OpenGroup, is_among
from lintrules.variables.structures import Reader, Structure

SHORT_NAME, FULL_NAME, ADDRESS = "a short host name", "a fully qualified name", "an address"
_OWN_NAME = "its name"
_UNKNOWN_IDENTITY = {
    **dict.fromkeys(("inventory_hostname", "ansible_host"), _OWN_NAME),
    **dict.fromkeys(("inventory_hostname_short", "ansible_hostname"), SHORT_NAME),
    **dict.fromkeys(("ansible_fqdn", "ansible_nodename"), FULL_NAME),
}
_ADDRESS_FACT = regex(r"ansible_(?:\w+\.)*\w*ipv[46]\.address|ansible_all_ipv4_addresses\.0")
_IP_ADDRESS = regex(r"[\d.]+|.*:.*")
_HAS_A_DOMAIN = stated("the host has a domain name", Owner.PLATFORM)
# These give one entry for each of their input's.
KEEP_EVERY_ENTRY = frozenset(
    """map list sort unique reverse shuffle zip zip_longest items2dict dict2items dict
    community.general.dict""".split()
)


class _ByHost(Structure):
    def get(self, reader: Reader, key: Value) -> Value:
        if miss := find_miss(reader, self, (), key):
            miss.record(reader, Kind.NO_ENTRY)
        return self.part(key)


class PerMember(_ByHost):
    """A list or mapping with an entry for each member of a group that the files do not give."""

    def __init__(self, whole: Unknown, source: str) -> None:
        self.stand_for(whole)
        self.source = source

    def contains(self, reader: Reader, key: Value) -> Truth:
        is_own = _own_form(reader, key)
        return reader.is_member(self.source) if is_own else is_among(self, key)


class Collected(_ByHost):
    """A list or mapping that a template has filled in place, with these hosts at most."""

    def __init__(self, whole: Unknown, hosts: frozenset[str]) -> None:
        self.stand_for(whole)
        self.hosts = hosts

    def contains(self, reader: Reader, key: Value) -> Truth:
        return False if find_miss(reader, self, (), key) else is_among(self, key)


def filled(
    reader: Reader, old: Value, method: str, arguments: list[Value], new: Unknown
) -> Unknown:
    """What `hosts.append(host)` or `ids.update({host: n})` leaves, in a loop over a group."""
    added: Value = arguments[0] if arguments and method in ("append", "setdefault") else None
    if method == "update" and len(arguments) == 1 and isinstance(arguments[0], dict):
        added = next(iter(arguments[0])) if len(arguments[0]) == 1 else None
    if isinstance(added, GroupMember) and old in ([], {}):
        return PerMember(new, added.group)
    is_a_host = isinstance(added, str) and not is_unknown(added) and reader.knows_host(added)
    if is_a_host and (isinstance(old, Collected) or old in ([], {})):
        return Collected(new, frozenset({str(added), *getattr(old, "hosts", ())}))
    return new


def carried_over(name: str, value: Value, result: Value) -> Value:
    """A filter's result, with what its input showed about the hosts in it."""
    if name not in KEEP_EVERY_ENTRY:
        return result
    if isinstance(value, NothingSelected):
        return value if isinstance(result, list) else result
    source = _open_group(value)
    return PerMember(result, source) if source and type(result) is Unknown else result


def _open_group(value: Value) -> str:
    if isinstance(value, OpenGroup):
        return value.group
    return value.source if isinstance(value, PerMember) else ""


def _is_invented(reader: Reader) -> bool:
    return reader.value_of("inventory_hostname") == OWN_NAME


def _own_form(reader: Reader, wanted: Value) -> str | None:
    """By what the value names the host for which it was evaluated; None if it does not."""
    if isinstance(wanted, Unknown):
        return ADDRESS if _ADDRESS_FACT.fullmatch(wanted.key) else _UNKNOWN_IDENTITY.get(wanted.key)
    if wanted == repr(OWN_NAME):
        return _OWN_NAME
    if not isinstance(wanted, str) or is_unknown(wanted):
        return None
    name = reader.value_of("inventory_hostname")
    if not isinstance(name, str):
        return None
    if wanted in (name, name.partition(".")[0]):
        return _OWN_NAME if wanted == name else SHORT_NAME
    address = reader.definition("ansible_host")
    return ADDRESS if address and address.value == wanted else None


def find_miss(reader: Reader, owner: Value, entries: Sequence[Value], wanted: Value) -> Miss | None:
    """`entries` are those of the list, or the keys of the mapping, that `owner` is."""
    if source := _open_group(owner):
        outside = ~guard_of(reader.is_member(source)) if _own_form(reader, wanted) else NEVER
        return None if outside is NEVER else Miss(source, when=outside)
    if isinstance(owner, Collected):
        is_own = isinstance(wanted, str) and wanted == reader.value_of("inventory_hostname")
        return Miss("", str(wanted)) if is_own and wanted not in owner.hosts else None
    group = owner.group if isinstance(owner, Members) else ""
    if isinstance(wanted, (list, dict)) or wanted in entries or not (entries or group):
        return None
    form = _own_form(reader, wanted)
    are_names = isinstance(owner, Members) or all(
        isinstance(each, str) and reader.knows_host(each) for each in entries[:3]
    )
    if not is_known([*entries]):
        return _among_facts(reader, entries) if form else None
    if not is_unknown(wanted):
        is_a_host = isinstance(wanted, str) and reader.knows_host(wanted)
        if form in (SHORT_NAME, ADDRESS) and are_names and not is_a_host:
            return _among_names(reader, group, entries, form)._replace(when=ALWAYS)
        if form == _OWN_NAME or (is_a_host and are_names):
            return Miss(group, str(wanted))
        return Miss(group) if form else None
    if form and are_names and not _is_invented(reader):
        miss = _among_names(reader, group, entries, form)
        is_member = reader.value_of("inventory_hostname") in entries
        return miss if miss.form or not is_member else None
    return None


def _among_names(reader: Reader, group: str, entries: Sequence[Value], form: str) -> Miss:
    names = list(map(str, entries))
    addresses = [bool(_IP_ADDRESS.fullmatch(name)) for name in names]
    if names and form == SHORT_NAME and all("." in name for name in names):
        return Miss(group, form=form)
    if names and form == ADDRESS and not any(addresses):
        return Miss(group, form=form)
    if reader.value_of("inventory_hostname") in names and form == FULL_NAME:
        if all(addresses) or not any("." in name for name in names):
            # A host that has no domain gives its short name as its full one.
            return Miss(group, form=form, when=ALWAYS if all(addresses) else _HAS_A_DOMAIN)
    return Miss(group)


def _among_facts(reader: Reader, entries: Sequence[Value]) -> Miss | None:
    """Each entry is a fact of a known host, and none of them is this one."""
    own = f"hostvars.{reader.value_of('inventory_hostname')}."
    holes = [HOLE.fullmatch(repr(e) if isinstance(e, Unknown) else str(e)) for e in entries]
    others = (h and h[1].startswith("hostvars.") and not h[1].startswith(own) for h in holes)
    return Miss("") if all(others) and not _is_invented(reader) else None
