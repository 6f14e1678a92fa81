"""Chooses the few hosts that are walked for an inventory of any size."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

# A variable with more values than this names the host, like an address, and is no kind of host.
_FEW_VALUES = 4
# Up to this many hosts of one kind are all walked at once, as most runs tell them apart.
SMALL_CLASS = 6
# Up to this many hosts are all walked, if the run reads anything in which they differ.
FEW_HOSTS = 60
_ADDRESSES = ("ansible_host", "ansible_ssh_host")


# Each host to walk, with the hosts that it stands for.
Leads = dict[str, list[str]]


class Detail(NamedTuple):
    """Who is walked."""

    # None for those of the inventory's classes.
    leads: Leads | None = None
    # These go through the whole of a long list of hosts.
    whole_lists: frozenset[str] = frozenset()
    # The hosts of such a list that the others visit. None for all that are walked.
    sample: Leads | None = None


def leads_of(members: list[str]) -> Leads:
    """The first and the last stand alone, since conditions single them out."""
    if len(members) <= SMALL_CLASS:
        return {name: [name] for name in members}
    first, *rest, last = members
    return {first: [first], rest[0]: rest, last: [last]}


def parted(leads: Leads, chosen: set[str]) -> Leads:
    """So that no host stands both for one that is chosen and for one that is not."""
    found: Leads = {}
    for lead, names in leads.items():
        parts = [n for n in names if n in chosen], [n for n in names if n not in chosen]
        found |= leads_of(parts[0]) | leads_of(parts[1]) if all(parts) else {lead: names}
    return found


def parted_by(
    leads: Leads, marks: Mapping[str, Sequence[Mapping[str, Hashable]]], room: int = FEW_HOSTS
) -> Leads:
    """By the lead: what its hosts must agree in. Without room, one host stands for each part."""
    parts: list[list[str]] = []
    for lead, own in marks.items():
        names = leads[lead]
        alike = defaultdict(list)
        for name, *kind in zip(names, *(map(each.get, names) for each in own), strict=True):
            alike[tuple(kind)].append(name)
        parts += alike.values() if len(alike) > 1 else ()
    ample = leads | {lead: own for names in parts for lead, own in leads_of(names).items()}
    return ample if len(ample) <= room else leads | {names[0]: names for names in parts}


def representatives(
    groups: dict[str, frozenset[str]], variables: dict[str, dict[str, object]]
) -> Leads:
    """Hosts are of one class when their groups agree, and their variables too, but for those that
    differ throughout.
    """
    by_groups: dict[frozenset[str], list[str]] = defaultdict(list)
    for name, its_groups in groups.items():
        by_groups[its_groups].append(name)
    chosen: Leads = {}
    for names in by_groups.values():
        for members in _classes(names, variables) if len(names) > SMALL_CLASS else [names]:
            chosen |= leads_of(members)
    return {name: chosen[name] for name in groups if name in chosen}


def _classes(names: list[str], variables: dict[str, dict[str, object]]) -> list[list[str]]:
    spelled = {n: {key: repr(value) for key, value in variables[n].items()} for n in names}
    values: dict[str, Counter[str]] = defaultdict(Counter)
    for its_own in spelled.values():
        for key, value in its_own.items():
            values[key][value] += 1
    # One pair that shares an address is enough to show a race.
    shared = {values[key].most_common(1)[0] for key in _ADDRESSES if key in values}
    common = {value for value, count in shared if count > 1}
    classes: dict[frozenset[tuple[str, str]], list[str]] = defaultdict(list)
    for name in names:
        kind = frozenset(
            (key, value if len(values[key]) <= _FEW_VALUES or value in common else "")
            for key, value in spelled[name].items()
        )
        classes[kind].append(name)
    return list(classes.values())
