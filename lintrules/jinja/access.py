"""Reading a part of a value: attributes, subscripts, `in`, iteration and methods."""

from functools import partial
from typing import NamedTuple

from lintrules import limits
from lintrules.jinja import mismatches
from lintrules.jinja.evaluation import Evaluation
from lintrules.jinja.host_lookups import find_miss
from lintrules.jinja.operations import TOO_LARGE, bounded, equal
from lintrules.knowledge.releases import Change
from lintrules.syntax.yaml_tree import Mapping
from lintrules.values.conditions import Truth, guard_of, has_items, where
from lintrules.values.faults import Fault, Kind
from lintrules.values.guarded import WITH_ARMS, Guarded
from lintrules.values.guards import ALWAYS, Guard, any_of
from lintrules.values.platforms import is_named_after_the_platform
from lintrules.values.terms import OWN_NAME, Unknown, Value, derive, is_known, is_unknown
from lintrules.values.upgrades import MappingFromText
from lintrules.variables.fields import check_field
from lintrules.variables.misses import Miss, NothingSelected
from lintrules.variables.objects import AllHostVariables, Members, is_among
from lintrules.variables.questions import SAMPLE, groups_asked, members_of
from lintrules.variables.structures import Structure

_TEXT_METHODS = frozenset(
    """split rsplit splitlines strip lstrip rstrip lower upper title capitalize startswith endswith
    find rfind count isdigit partition rpartition""".split()
)
_SHORT_LIST = 12
MUTATORS = frozenset(
    "append extend insert update pop remove clear setdefault sort reverse popitem add".split()
)


def get(evaluation: Evaluation, container: Value, key: Value) -> Value:
    is_chosen = type(key) in WITH_ARMS and isinstance(container, (dict, list))
    if not is_chosen and type(container) not in WITH_ARMS:
        return _get(evaluation, container, key)
    start = len(evaluation.faults)
    value = evaluation.each(partial(_get, evaluation), container, key)
    if is_named_after_the_platform(key):
        # The keys of such a table are the platforms that the project supports.
        met = evaluation.faults[start:]
        evaluation.faults[start:] = [
            f._replace(of_the_platform=True) if f.kind is Kind.NO_KEY and not f.via else f
            for f in met
        ]
    return value


def _get(evaluation: Evaluation, container: Value, key: Value) -> Value:
    if isinstance(container, Unknown):
        if isinstance(container, Structure):
            if isinstance(container, AllHostVariables):
                _check_host_name(evaluation, key)
            return container.get(evaluation, key)
        if isinstance(key, str) and not is_unknown(key):
            check_field(evaluation, container, key)
            mismatches.check_attribute(evaluation, container, key)
        return container.part(key)
    if isinstance(container, dict) and isinstance(key, (str, Unknown)) and key not in container:
        if miss := _missing_host(evaluation, container, key):
            return miss.record(evaluation, Kind.NO_ENTRY)
    if is_unknown(key) or is_unknown(container) or isinstance(key, (list, dict)):
        if isinstance(key, str) and not is_unknown(key) and "{" not in str(container):
            mismatches.check_attribute(evaluation, container, key)
        return derive("[]", container, key)
    if isinstance(container, dict):
        if key in container:
            if type(container) is MappingFromText:
                later = evaluation.since(Change.TEXT_STAYS_TEXT)
                evaluation.record(_key_of_text(evaluation, key, later))
            return evaluation.opened(container[key])
        if any(map(is_unknown, container)) or evaluation.scope.mutated or hasattr({}, str(key)):
            return derive("[]", container, key)
        cause = container.at if isinstance(container, Mapping) else None
        keys = tuple(str(each) for each in list(container)[:200])
        return evaluation.failed(
            Fault(Kind.NO_KEY, str(key), evaluation.here, "", cause, options=keys)
        )
    if isinstance(container, (list, tuple, str)) and isinstance(key, int):
        if -len(container) <= key < len(container):
            return evaluation.opened(container[key])
        if isinstance(container, NothingSelected):
            return container.miss.record(evaluation, Kind.NO_ENTRY)
        if isinstance(container, Members) and not container:
            return evaluation.fail(Kind.EMPTY_GROUP, container.group)
    elif hasattr(container, str(key)):
        return derive("[]", container, key)
    elif isinstance(container, str) and container.lstrip().startswith("{"):
        return evaluation.failed(_key_of_text(evaluation, key, ALWAYS))
    elif isinstance(key, str):
        mismatches.check_attribute(evaluation, container, key)
    return evaluation.fail(Kind.NO_ELEMENT, str(key))


def _key_of_text(evaluation: Evaluation, key: Value, bad: Guard) -> Fault:
    return Fault(Kind.NO_KEY, str(key), evaluation.here, bad=bad, is_closed=True)


def contains(evaluation: Evaluation, container: Value, item: Value) -> Truth:
    if type(item) is Guarded and type(container) is list and all(type(e) is str for e in container):
        return evaluation.tested(
            item, ("in", *map(str, container)), partial(_contains, evaluation, container)
        )
    return evaluation.test_each(partial(_contains, evaluation), container, item)


def _contains(evaluation: Evaluation, container: Value, item: Value) -> Truth:
    if isinstance(container, Structure):
        return container.contains(evaluation, item)
    if isinstance(container, Members):
        if item == OWN_NAME:
            return evaluation.is_member(container.group)
        if isinstance(item, str) and not is_unknown(item):
            return item in container.as_set
    if isinstance(container, str) and isinstance(item, str):
        if not is_unknown(item) and not is_unknown(container):
            return item in container
    elif isinstance(container, (list, tuple, dict)):
        entries = list(container)
        if not entries or (is_known(item) and is_known(entries)):
            return item in entries
        if len(entries) <= _SHORT_LIST:
            equalities = (evaluation.test_each(equal, item, entry) for entry in entries)
            return where(any_of(map(guard_of, equalities)))
        if not isinstance(item, (list, dict)) and item in entries:
            return True
    return is_among(container, item)


class Items(NamedTuple):
    """What a loop visits, each with the runs in which it does."""

    visits: list[tuple[Guard, Value]]
    # They are the very items, in order, in every run.
    complete: bool


def items_of(evaluation: Evaluation, value: Value) -> Items:
    """An unknown loop runs once."""
    if isinstance(value, Guarded) and len(value.arms) <= limits.VALUE_ARMS:
        visits = [
            (guard & within, item)
            for guard, arm in value.arms
            for within, item in evaluation.in_arm(
                guard, lambda: items_of(evaluation, evaluation.opened(arm))
            ).visits
        ]
        return Items(visits, False)
    if isinstance(value, (list, tuple, dict)):
        sample = _sample(evaluation, value if isinstance(value, list) else list(value))
        return Items([(ALWAYS, item) for item in sample], len(sample) == len(value))
    if value is None or value == "":
        return Items([], True)
    if value is TOO_LARGE:
        reason = f"this loop is past the limit of {limits.VALUE_ITEMS:,} items, so none is known"
        evaluation.fail(Kind.LIMIT, "items", reason)
    source = value if isinstance(value, Unknown) else derive("items", value)
    return Items([(has_items(source), source.some_item())], False)


def _sample(evaluation: Evaluation, items: list[Value]) -> list[Value]:
    """Of a long list of hosts, those that stand for the rest, unless this host takes all."""
    if len(items) <= _SHORT_LIST:
        return items
    are_hosts = all(isinstance(item, str) and evaluation.knows_host(item) for item in items[:3])
    leads = evaluation.value_of(SAMPLE) if are_hosts else None
    if not isinstance(leads, dict):
        return items
    if isinstance(items, Members):
        return items.among(leads) or items[:3]
    return [item for item in items if isinstance(item, str) and item in leads] or items[:3]


def call_method(evaluation: Evaluation, owner: Value, name: str, arguments: list[Value]) -> Value:
    mismatches.check_method(evaluation, owner, name)
    if name in ("index", "remove") and len(arguments) == 1:
        position = _index(evaluation, owner, arguments[0])
        return position if name == "index" else derive(name, owner, *arguments)
    if name == "count" and isinstance(owner, list) and is_known([owner, arguments]) and arguments:
        return owner.count(arguments[0])
    if name == "get" and arguments and isinstance(owner, (dict, Structure)):
        fallback = arguments[1] if len(arguments) > 1 else None
        value, defined = evaluation.rescue(lambda: get(evaluation, owner, arguments[0]))
        return evaluation.either(guard_of(defined), value, fallback)
    if isinstance(owner, dict) and not arguments:
        if name in ("items", "iteritems"):
            return [[key, value] for key, value in owner.items()]
        if name in ("keys", "values"):
            return list(owner if name == "keys" else owner.values())
        if name == "copy":
            return owner
    if name == "keys" and isinstance(owner, Structure) and owner.key == "groups":
        return owner
    if isinstance(owner, str) and name in _TEXT_METHODS and is_known([owner, arguments]):
        try:
            return bounded(getattr(str(owner), name)(*arguments))
        except (TypeError, ValueError):
            pass
    return derive(name, owner, *arguments)


def _index(evaluation: Evaluation, owner: Value, wanted: Value) -> Value:
    entries = [evaluation.opened(each) for each in owner] if type(owner) is list else owner
    entries = entries if isinstance(entries, list) else []
    if not is_unknown(wanted) and wanted in entries and is_known(entries[: entries.index(wanted)]):
        return entries.index(wanted)
    miss = find_miss(evaluation, owner, entries, wanted)
    if not miss and entries and is_known([entries, wanted]) and groups_asked(evaluation.reads):
        miss = Miss("")
    if miss:
        miss.record(evaluation, Kind.NOT_MEMBER)
    return derive("index", owner, wanted)


def _check_host_name(evaluation: Evaluation, key: Value) -> None:
    """`hostvars` goes by inventory names."""
    if isinstance(key, str) and not is_unknown(key) and evaluation.knows_host(key):
        return
    everyone = evaluation.value_of(members_of("all")) if isinstance(key, (str, Unknown)) else None
    miss = find_miss(evaluation, everyone, everyone, key) if isinstance(everyone, Members) else None
    if miss and miss.form:
        miss.record(evaluation, Kind.NO_ENTRY)
    elif type(key) is str and not is_unknown(key) and isinstance(everyone, Members):
        names = tuple(map(str, everyone[:200]))
        evaluation.record(Fault(Kind.NO_KEY, key, evaluation.here, "hostvars", options=names))


def _missing_host(evaluation: Evaluation, mapping: dict[Value, Value], key: Value) -> Miss | None:
    """A mapping that is written out in the project has an ordinary missing key."""
    if evaluation.scope.mutated or (isinstance(mapping, Mapping) and not is_unknown(key)):
        return None
    return find_miss(evaluation, mapping, list(mapping), key)
