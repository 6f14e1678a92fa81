"""Filters that rearrange a list or mapping, and so work when some entries are unknown.

Each gives None when it cannot tell.
"""

from collections.abc import Callable

from lintrules import limits
from lintrules.jinja.operations import Range, merge
from lintrules.values.guarded import Guarded
from lintrules.values.terms import Unknown, Value, is_known, is_unknown
from lintrules.values.upgrades import ListFromText
from lintrules.variables.objects import Members
from lintrules.variables.structures import Deferred


def could_be_a_list(value: Value) -> bool:
    if isinstance(value, Deferred):
        return isinstance(value.value, list) or could_be_a_list(value.value)
    return isinstance(value, Unknown) and value.shape.of_type in (None, list)


def flatten(items: Value, levels: int | None = None, skip_nulls: bool = True) -> list[Value] | None:
    """An unknown entry stays as one entry, though it may be a list of any length."""
    if not isinstance(items, list):
        return None
    flat: list[Value] = []
    pending = [(item, 0) for item in reversed(items)]
    for _ in range(limits.VALUE_ITEMS):
        if not pending:
            return flat
        item, depth = pending.pop()
        if isinstance(item, list) and (levels is None or depth < levels):
            pending += [(inner, depth + 1) for inner in reversed(item)]
        elif item not in (None, "None", "null") or not skip_nulls:
            flat.append(item)
    return None


def _flatten(
    items: Value, levels: int | None = None, skip_nulls: bool = True
) -> list[Value] | None:
    flat = flatten(items, levels, skip_nulls)
    return None if flat is None or any(map(could_be_a_list, flat)) else flat


def subelements(items: Value, key: Value, skip_missing: bool = False) -> list[Value] | None:
    pairs: list[Value] = []
    for item in (
        items.values() if isinstance(items, dict) else items if isinstance(items, list) else [0]
    ):
        inner = item.get(key) if isinstance(item, dict) and isinstance(key, str) else None
        if not isinstance(inner, list) or len(pairs) > limits.VALUE_ITEMS:
            return None
        pairs += [[item, each] for each in inner]
    return pairs


def _dict2items(mapping: Value, key_name: str = "key", value_name: str = "value") -> Value:
    if not isinstance(mapping, dict):
        return None
    return [{key_name: key, value_name: value} for key, value in mapping.items()]


def from_pairs(pairs: Value) -> dict[Value, Value] | None:
    made: dict[Value, Value] = {}
    for pair in pairs if isinstance(pairs, list) else [None]:
        if not (isinstance(pair, list) and len(pair) == 2):
            return None
        key = repr(pair[0]) if type(pair[0]) in (Unknown, Guarded) else pair[0]
        if not isinstance(key, (str, int)):
            return None
        made[key] = pair[1]
    return made


def _items2dict(items: list[Value], key_name: str = "key", value_name: str = "value") -> Value:
    return from_pairs(
        [[item[key_name], item[value_name]] if isinstance(item, dict) else None for item in items]
    )


def _zip(*lists: Value) -> Value:
    known = [each for each in lists if isinstance(each, (list, dict, str)) and not is_unknown(each)]
    return [list(row) for row in zip(*known, strict=False)] if len(known) == len(lists) else None


def _combine(*values: Value, recursive: bool = False, list_merge: str = "replace") -> Value:
    given = flatten(list(values), 1) or []
    mappings = [each for each in given if isinstance(each, dict)]
    if list_merge != "replace" or len(mappings) < len(given):
        return None
    result: dict[Value, Value] = {}
    for mapping in mappings:
        result = merge(result, mapping) if recursive else result | mapping
    return result


def _list(value: Value) -> Value:
    if isinstance(value, (dict, Range, ListFromText)):
        return list(value)
    return value if isinstance(value, list) else None


def _sort(value: list[Value] | dict[Value, Value], reverse: bool = False) -> list[Value] | None:
    if is_known(list(value)):
        ordered = sorted(
            value, key=lambda v: v.lower() if isinstance(v, str) else v, reverse=reverse
        )
        return Members.make(ordered, value.group) if isinstance(value, Members) else ordered
    return None


def _dictsort(mapping: Value) -> Value:
    if not isinstance(mapping, dict) or (keys := _sort(mapping)) is None:
        return None
    return [[key, mapping[key]] for key in keys]


COLLECTION_FILTERS: dict[str, Callable[..., Value]] = {
    "flatten": _flatten,
    "subelements": subelements,
    "dict2items": _dict2items,
    "items2dict": _items2dict,
    "community.general.dict": from_pairs,
    "zip": _zip,
    "combine": _combine,
    "list": _list,
    "sort": _sort,
    "dictsort": _dictsort,
    "length": lambda value: len(value) if isinstance(value, (list, dict)) else None,
    "count": lambda value: len(value) if isinstance(value, (list, dict)) else None,
    "reverse": lambda value: value[::-1] if isinstance(value, list) else None,
}
