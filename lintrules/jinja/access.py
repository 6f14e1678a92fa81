"""Reading a part of a value: attributes, subscripts, `in`, iteration and methods."""

from typing import TYPE_CHECKING, Any

from lintrules import limits
from lintrules.jinja.host_lookups import Miss, NothingSelected, find_miss
from lintrules.jinja.operations import TOO_LARGE, bounded
from lintrules.syntax.yaml_tree import Mapping
from lintrules.values.faults import Kind
from lintrules.values.terms import OWN_NAME, Truth, Unknown, derive, is_known, is_unknown
from lintrules.variables.host_classes import SAMPLE
from lintrules.variables.objects import AllHostVariables, Members, Structure

if TYPE_CHECKING:
    from lintrules.jinja.evaluator import Evaluator

_TEXT_METHODS = frozenset(
    """split rsplit splitlines strip lstrip rstrip lower upper title capitalize startswith endswith
    find rfind count isdigit partition rpartition""".split()
)
_SHORT_LIST = 12
MUTATORS = frozenset(
    "append extend insert update pop remove clear setdefault sort reverse popitem add".split()
)


def get(evaluator: "Evaluator", container: Any, key: Any) -> Any:
    if isinstance(container, Unknown):
        if isinstance(container, Structure):
            if isinstance(container, AllHostVariables):
                _check_host_name(evaluator, key)
            return container.get(evaluator, key)
        return container.part(key)
    if isinstance(container, dict) and isinstance(key, str | Unknown) and key not in container:
        if miss := _missing_host(evaluator, container, key):
            return miss.record(evaluator, Kind.NO_ENTRY)
    if is_unknown(key) or is_unknown(container) or isinstance(key, (list, dict)):
        return derive("[]", container, key)
    if isinstance(container, dict):
        if key in container:
            return evaluator.opened(container[key])
        if any(map(is_unknown, container)) or evaluator.scope.mutated or hasattr({}, str(key)):
            return derive("[]", container, key)
        cause = container.at if isinstance(container, Mapping) else None
        keys = tuple(str(each) for each in list(container)[:200])
        return evaluator.fail(Kind.NO_KEY, str(key), cause=cause, options=keys)
    if isinstance(container, (list, tuple, str)) and isinstance(key, int):
        if -len(container) <= key < len(container):
            return evaluator.opened(container[key])
        if isinstance(container, NothingSelected):
            return container.miss.record(evaluator, Kind.NO_ENTRY)
        if isinstance(container, Members) and not container:
            return evaluator.fail(Kind.EMPTY_GROUP, container.group)
    elif hasattr(container, str(key)):
        return derive("[]", container, key)
    return evaluator.fail(Kind.NO_ELEMENT, str(key))


def contains(evaluator: "Evaluator", container: Any, item: Any) -> Truth:
    if isinstance(container, Structure):
        return container.contains(evaluator, item)
    if isinstance(container, Members):
        if item == OWN_NAME:
            return evaluator.is_member(container.group)
        if isinstance(item, str) and not is_unknown(item):
            return item in container.as_set
    if isinstance(container, str) and isinstance(item, str):
        if not is_unknown(item) and not is_unknown(container):
            return item in container
    elif isinstance(container, (list, tuple, dict)):
        entries = list(container)
        if not entries or (is_known(item) and is_known(entries)):
            return item in entries
        if not isinstance(item, (list, dict)) and item in entries:
            return True
    return derive("in", container, item)


def items_of(evaluator: "Evaluator", value: Any) -> tuple[list[Any], bool]:
    """What a loop visits, and whether that is all. An unknown loop runs once."""
    if isinstance(value, (list, tuple, dict)):
        items = list(value)
        sample = _sample(evaluator, items)
        return sample, len(sample) == len(items)
    if value is None or value == "":
        return [], True
    if value is TOO_LARGE:
        reason = f"this loop is past the limit of {limits.VALUE_ITEMS:,} items, so none is known"
        evaluator.fail(Kind.LIMIT, "items", reason)
    source = value if isinstance(value, Unknown) else derive("items", value)
    return [source.part("item")], False


def _sample(evaluator: "Evaluator", items: list[Any]) -> list[Any]:
    """Of a long list of hosts, those that stand for the rest, unless this host takes all."""
    if len(items) <= _SHORT_LIST or not all(isinstance(item, str) for item in items[:3]):
        return items
    leads = evaluator.value_of(SAMPLE) if all(map(evaluator.knows_host, items[:3])) else None
    if leads is None:
        return items
    return [item for item in items if isinstance(item, str) and item in leads] or items[:3]


def call_method(evaluator: "Evaluator", owner: Any, name: str, arguments: list[Any]) -> Any:
    if name in ("index", "remove") and len(arguments) == 1:
        position = _index(evaluator, owner, arguments[0])
        return position if name == "index" else derive(name, owner, *arguments)
    if name == "count" and isinstance(owner, list) and is_known([owner, arguments]) and arguments:
        return owner.count(arguments[0])
    if name == "get" and arguments and isinstance(owner, (dict, Structure)):
        fallback = arguments[1] if len(arguments) > 1 else None
        value, defined = evaluator.rescue(lambda: get(evaluator, owner, arguments[0]))
        if isinstance(defined, Unknown) and isinstance(value, Unknown):
            value = derive("get", value)
            value.hints |= defined.if_true
        return fallback if defined is False else value
    if isinstance(owner, dict) and not arguments:
        if name in ("items", "iteritems"):
            return [[key, value] for key, value in owner.items()]
        if name in ("keys", "values", "copy"):
            return {"keys": list(owner), "values": list(owner.values()), "copy": owner}[name]
    if name == "keys" and isinstance(owner, Structure) and owner.key == "groups":
        return owner
    if isinstance(owner, str) and name in _TEXT_METHODS and is_known([owner, arguments]):
        try:
            return bounded(getattr(str(owner), name)(*arguments))
        except (TypeError, ValueError):
            pass
    return derive(name, owner, *arguments)


def _index(evaluator: "Evaluator", owner: Any, wanted: Any) -> Any:
    entries = [evaluator.opened(each) for each in owner] if type(owner) is list else owner
    entries = entries if isinstance(entries, list) else []
    if not is_unknown(wanted) and wanted in entries and is_known(entries[: entries.index(wanted)]):
        return entries.index(wanted)
    miss = find_miss(evaluator, owner, entries, wanted)
    if not miss and entries and is_known([entries, wanted]) and _has_read_a_group(evaluator):
        miss = Miss("")
    if miss:
        miss.record(evaluator, Kind.NOT_MEMBER)
    return derive("index", owner, wanted)


def _has_read_a_group(evaluator: "Evaluator") -> bool:
    return any(name.startswith("#") for name in evaluator.reads)


def _check_host_name(evaluator: "Evaluator", key: Any) -> None:
    """`hostvars` goes by inventory names."""
    if isinstance(key, str) and not is_unknown(key) and evaluator.knows_host(key):
        return
    everyone = evaluator.value_of("#all") if isinstance(key, str | Unknown) else None
    miss = find_miss(evaluator, everyone, everyone, key) if isinstance(everyone, Members) else None
    if miss and miss.form:
        miss.record(evaluator, Kind.NO_ENTRY)


def _missing_host(evaluator: "Evaluator", mapping: dict[Any, Any], key: Any) -> Miss | None:
    """A mapping that is written out in the project has an ordinary missing key."""
    if evaluator.scope.mutated or (isinstance(mapping, Mapping) and not is_unknown(key)):
        return None
    return find_miss(evaluator, mapping, list(mapping), key)
