"""Chooses the few hosts that are walked for an inventory of any size."""

from collections import Counter, defaultdict
from typing import Any

# A variable with more values than this names the host, like an address, and is no kind of host.
_FEW_VALUES = 4
_ADDRESSES = ("ansible_host", "ansible_ssh_host")


def representatives(
    groups: dict[str, frozenset[str]], variables: dict[str, dict[str, Any]]
) -> dict[str, list[str]]:
    """Map each host to walk to the hosts that it stands for.

    Hosts are of one class when their groups agree, and their variables too, but for those that
    differ throughout. The first and the last of a class stand alone, since conditions single
    them out; the second stands for the rest.
    """
    by_groups: dict[frozenset[str], list[str]] = defaultdict(list)
    for name, its_groups in groups.items():
        by_groups[its_groups].append(name)
    chosen: dict[str, list[str]] = {}
    for names in by_groups.values():
        for members in _classes(names, variables) if len(names) > 3 else [names]:
            chosen[members[0]] = members[:1]
            chosen[members[-1]] = members[-1:]
            if len(members) > 2:
                chosen[members[1]] = members[1:-1]
    return {name: chosen[name] for name in groups if name in chosen}


def _classes(names: list[str], variables: dict[str, dict[str, Any]]) -> list[list[str]]:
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
