"""Decides which hosts a play is walked for."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from lintrules.project.patterns import LOCAL_NAMES, Term, match_pattern, match_term, parse_pattern
from lintrules.trace.context import Walkers
from lintrules.values.conditions import membership
from lintrules.values.guards import ALWAYS, all_of, any_of
from lintrules.values.terms import (
    HOLE,
    Unknown,
    Value,
    has_holes,
    named,
    placeholder,
    show,
    to_text,
)
from lintrules.variables.definitions import Definition, Layer, Source
from lintrules.variables.fleet import Fleet
from lintrules.variables.hosts import Host
from lintrules.variables.results import Result
from lintrules.walk.state import RunState

_VALUES = {"True": True, "False": False}


@dataclass
class Targets:
    hosts: Walkers = field(default_factory=dict)
    # All that the pattern matches, in order; None when some are not known.
    names: list[str] | None = None
    many: bool = True
    # The groups that the invented host is in.
    groups: frozenset[str] = frozenset()
    # Set when no host matches, so that only a side walk can follow the play.
    is_off: bool = False
    # No switch can make one match.
    is_ruled_out: bool = False
    # The limit takes none of them. Ansible still loads the play.
    is_left_out: bool = False
    assumptions: list[str] = field(default_factory=list)
    wishes: dict[str, Value] = field(default_factory=dict)
    # Each mistyped name, with the group that it resembles.
    misspelt: list[tuple[str, str]] = field(default_factory=list)


def choose(walk: RunState, pattern: Value, order: Value) -> Targets:
    fleet = walk.fleet
    words = [to_text(each) for each in pattern] if isinstance(pattern, list) else to_text(pattern)
    terms = parse_pattern(words)
    undecided = [term for term in terms if _is_undecided(walk, term)]
    decided = [term for term in terms if not (term.operator and term in undecided)]
    # A group that a variable names may be any that fits the known part of its name.
    decided = [
        t._replace(name=HOLE.sub("*", t.name)) if HOLE.sub("", t.name) else t for t in decided
    ]
    # A sample without hosts still says what the groups are called.
    inventory = fleet.environment.inventory
    is_a_sample = not (inventory.hosts or inventory.dynamic)
    named = [t for t in terms if t not in undecided or (is_a_sample and not has_holes(t.name))]
    targets = Targets(misspelt=_misspelt(walk, named))
    names = match_pattern(decided, fleet.members) if terms else []
    if not names and any(not term.operator for term in undecided) | (not terms):
        return _invent(walk, targets, terms)
    if not names:
        names = _switch_on(walk, targets, decided)
        if not names:
            return _invent(walk, targets, terms)
    guard = all_of(
        ~membership(t.name) if t.operator == "!" else membership(show(t.name))
        for t in undecided
        if t.operator or has_holes(t.name)
    )
    names = sorted(names) if order in ("sorted", "reverse_sorted") else names
    names = names[::-1] if order in ("reverse_inventory", "reverse_sorted") else names
    if fleet.limit:
        allowed = set(match_pattern(fleet.limit, fleet.members))
        targets.is_left_out = allowed.isdisjoint(names) and not undecided
        names = [name for name in names if name in allowed or targets.is_left_out]
    fleet.targeted[tuple(names)] = None
    targets.hosts = dict.fromkeys(_hosts_for(fleet, names), guard)
    targets.names = None if undecided else names
    targets.many = len(names) > 1
    if fleet.environment.is_open and not fleet.environment.inventory.hosts and undecided:
        _invent(walk, targets, [term for term in terms if term.name not in LOCAL_NAMES])
    return targets


def _hosts_for(fleet: Fleet, names: list[str]) -> list[Host]:
    walked = (fleet.walked_for.get(name, name) for name in names)
    return list(filter(None, map(fleet.host, dict.fromkeys(walked if len(names) > 3 else names))))


def _misspelt(walk: RunState, terms: list[Term]) -> list[tuple[str, str]]:
    fleet, found = walk.fleet, []
    names = {term.name for term in terms}
    for term in terms:
        known = term.name in fleet.members or fleet.host(term.name)
        if term.is_plain and not term.operator and not known:
            near = resembled_group(term.name, fleet.environment.members)
            # A pattern that has both spellings is written for old and new inventories alike.
            if near and near not in names:
                found.append((term.name, near))
    return found


def resembled_group(name: str, groups: Iterable[str]) -> str | None:
    """The group that a name may be a slip for. Another number is another group."""
    return _resembled(name, tuple(groups))


@lru_cache(maxsize=1 << 10)
def _resembled(name: str, groups: tuple[str, ...]) -> str | None:
    by_folded = {group.casefold(): group for group in groups}
    close = difflib.get_close_matches(
        unicodedata.normalize("NFKC", name).casefold(), by_folded, 1, 0.85
    )
    close = close or [each for each in by_folded if _stem(each) == _stem(name.casefold())]
    near = by_folded[close[0]] if close else name
    return near if re.sub(r"\d", "", near) != re.sub(r"\d", "", name) else None


@lru_cache(maxsize=1 << 12)
def _stem(name: str) -> str:
    return re.sub(r"(?<=\w{4})(?:ing|ers|s)$", "", name)


def _is_undecided(walk: RunState, term: Term) -> bool:
    if any(term.name in known for known in (LOCAL_NAMES, walk.fleet.hosts, walk.fleet.walked_for)):
        return False
    return has_holes(term.name) or walk.fleet.is_open(term.name)


def _switch_on(walk: RunState, targets: Targets, terms: list[Term]) -> list[str]:
    """No host matches: assume the values for which `group_by` would have made the groups."""
    fleet = walk.fleet
    empty = [term for term in terms if term.operator != "!" and not match_term(term, fleet.members)]
    rest = list(terms)
    for term in empty:
        sibling = next(
            (g for g in fleet.made_by_key if g.rpartition("_")[0] == term.name.rpartition("_")[0]),
            None,
        )
        variable, _, value = term.name.rpartition("_")
        if sibling and variable:
            rest[rest.index(term)] = term._replace(name=sibling)
            definition = fleet.extra.get(variable)
            if definition and definition.source is Source.EXTRA and not walk.side:
                targets.is_ruled_out = True
                return []
            targets.wishes[variable] = _VALUES.get(value, value)
        elif term.operator:
            rest.remove(term)
            targets.wishes |= {variable: _VALUES[value]} if value in _VALUES else {}
    names = match_pattern(rest, fleet.members)
    if not (names and targets.wishes):
        pattern = ":".join(term.operator + show(term.name) for term in terms)
        targets.assumptions.append(f"some host matches {pattern}")
    targets.is_off = True
    return names


def _invent(walk: RunState, targets: Targets, terms: list[Term]) -> Targets:
    # A limit that the inventory can answer takes no host from outside it.
    targets.is_left_out = bool(walk.fleet.limit) and targets.is_off
    adding = [term for term in terms if not term.operator]
    implied = [term for term in terms if term.operator == "&"] + (
        adding if len(adding) == 1 else []
    )
    targets.groups = frozenset(t.name for t in implied if t.is_plain and not has_holes(t.name))
    is_one = len(adding) == 1 and adding[0]._replace(name=HOLE.sub("*", adding[0].name)).is_one_host
    targets.many = not (is_one or walk.session.is_for_one_machine(walk.trace.playbook))
    targets.hosts[walk.fleet.invented] = ALWAYS
    targets.names = None
    return targets


def prepare_invented(walk: RunState, targets: Targets, pattern: Value) -> None:
    """Make the one invented host stand for this play's hosts."""
    fleet, host = walk.fleet, walk.fleet.invented
    terms = parse_pattern(pattern if isinstance(pattern, list) else to_text(pattern))
    before = fleet.invented_pattern
    fleet.invented_pattern = ":".join(t.operator + t.name for t in terms if t.operator != "!")
    if fleet.invented_pattern != before:
        walk.standing.given.pop(host, None)
    adding = [term for term in terms if not term.operator]
    if adding[1:] and all(term.is_plain and not has_holes(term.name) for term in adding):
        walk.standing.establish(host, any_of(membership(term.name) for term in adding))
    fleet.regroup(host, fleet.environment.with_ancestors(targets.groups))
    for group in sorted(host.groups):
        walk.standing.establish(host, membership(group))
    if fleet.environment.inventory.hosts:
        host.inventory = _with_real_inventory(walk, host.inventory, not targets.is_off)
    fleet.forget_host(host)
    for name, set_for in list(walk.set_by.items()):
        old = host.set.get(name)
        # Whether these hosts met the condition under which it was set is not known.
        if (
            old
            and set_for != fleet.invented_pattern
            and (set_for != "all" or _depends_on_the_run(old))
        ):
            unknown = walk.definitions.fixed(
                name, placeholder(name, str(old.at), per_host=True), old.source, old.at
            )
            fleet.assign(host, host.set, name, unknown)
            walk.set_by[name] = "all"
    if fleet.environment.inventory.hosts:
        _inherit_from_real_hosts(walk, host)


def _depends_on_the_run(definition: Definition) -> bool:
    value = definition.value
    return bool(definition.arms) or (isinstance(value, Result) and value.ran is not ALWAYS)


def _with_real_inventory(walk: RunState, own: Layer, may_be_any: bool) -> Layer:
    """What the inventory gives all of its hosts, and as unknown values, what it gives some.

    How they are reached is left out, as the host may also be a new one.
    """
    real = (host for host in walk.fleet.hosts.values() if host.at and host.name not in LOCAL_NAMES)
    layers = walk.fleet.inventories_of(real)
    key = (may_be_any, id(own), *map(id, layers))
    if key not in walk.kept.any_hosts_inventory:
        merged = dict(own)
        for name, definition in walk.definitions.stack(*layers).items():
            if name.startswith("ansible_"):
                continue
            if all(layer.get(name) is definition for layer in layers):
                merged.setdefault(name, definition)
            elif may_be_any and name not in merged:
                value = named(name, per_host=True)
                merged[name] = walk.definitions.fixed(name, value, Source.INVENTORY, definition.at)
        walk.kept.any_hosts_inventory[key] = merged, own
    return walk.kept.any_hosts_inventory[key][0]


def _inherit_from_real_hosts(walk: RunState, host: Host) -> None:
    """It may be any of them, so it has whatever one of them has."""
    fleet = walk.fleet
    for other in list(fleet.hosts.values()):
        if other is not host:
            filters = host.gathered.filters | other.gathered.filters | other.gathered.stored
            fleet.set_gathered(host, host.gathered._replace(filters=filters))
            fleet.add_gaps(host, other.gaps)
            for name in (other.set.keys() | other.included.keys()) - host.set.keys():
                value = walk.definitions.fixed(name, Unknown(name, per_host=True), Source.FACT)
                fleet.assign(host, host.set, name, value)
