"""Filters that rearrange a list or mapping, and so work when some entries are unknown.

Each gives None when it cannot tell.
"""

from collections.abc import Callable
from typing import Any

from lintrules import limits
from lintrules.jinja.operations import merge
from lintrules.values.terms import Unknown, is_known
from lintrules.variables.objects import Deferred, Members, Result


def could_be_a_list(value: Any) -> bool:
    if isinstance(value, Deferred):
        return isinstance(value.value, list) or could_be_a_list(value.value)
    return isinstance(value, Unknown) and not isinstance(value, Result)


def flatten(items: Any, levels: int | None = None, skip_nulls: bool = True) -> list[Any] | None:
    """An unknown entry stays as one entry, though it may be a list of any length."""
    if not isinstance(items, list):
        return None
    flat: list[Any] = []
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


def _flatten(items: Any, levels: int | None = None, skip_nulls: bool = True) -> list[Any] | None:
    flat = flatten(items, levels, skip_nulls)
    return None if flat is None or any(map(could_be_a_list, flat)) else flat


def subelements(items: Any, key: Any, skip_missing: bool = False) -> list[Any] | None:
    pairs: list[Any] = []
    for item in (
        items.values() if isinstance(items, dict) else items if isinstance(items, list) else [0]
    ):
        inner = item.get(key) if isinstance(item, dict) and isinstance(key, str) else None
        if not isinstance(inner, list) or len(pairs) > limits.VALUE_ITEMS:
            return None
        pairs += [[item, each] for each in inner]
    return pairs


def _dict2items(mapping: Any, key_name: str = "key", value_name: str = "value") -> Any:
    if not isinstance(mapping, dict):
        return None
    return [{key_name: key, value_name: value} for key, value in mapping.items()]


def from_pairs(pairs: Any) -> dict[Any, Any] | None:
    if not isinstance(pairs, list) or not all(isinstance(p, list) and len(p) == 2 for p in pairs):
        return None
    keys = [repr(key) if type(key) is Unknown else key for key, _ in pairs]
    if not all(isinstance(key, str | int) for key in keys):
        return None
    return {key: value for key, (_, value) in zip(keys, pairs, strict=True)}


def _items2dict(items: Any, key_name: str = "key", value_name: str = "value") -> Any:
    return from_pairs([[item[key_name], item[value_name]] for item in items])


def _zip(*lists: Any) -> list[Any] | None:
    if not all(isinstance(each, list) or is_known(each) for each in lists):
        return None
    return [list(row) for row in zip(*lists, strict=False)]


def _combine(*values: Any, recursive: bool = False, list_merge: str = "replace") -> Any:
    mappings = flatten(list(values), 1) or []
    if list_merge != "replace" or not all(isinstance(each, dict) for each in mappings):
        return None
    result: dict[Any, Any] = {}
    for mapping in mappings:
        result = merge(result, mapping) if recursive else result | mapping
    return result


def _list(value: Any) -> Any:
    return value if isinstance(value, list) else list(value) if isinstance(value, dict) else None


def _sort(value: Any, reverse: bool = False) -> Any:
    if isinstance(value, list | dict) and is_known(list(value)):
        ordered = sorted(
            value, key=lambda v: v.lower() if isinstance(v, str) else v, reverse=reverse
        )
        return Members.make(ordered, value.group) if isinstance(value, Members) else ordered
    return None


COLLECTION_FILTERS: dict[str, Callable[..., Any]] = {
    "flatten": _flatten,
    "subelements": subelements,
    "dict2items": _dict2items,
    "items2dict": _items2dict,
    "community.general.dict": from_pairs,
    "zip": _zip,
    "combine": _combine,
    "list": _list,
    "sort": _sort,
    "dictsort": lambda value: [[key, value[key]] for key in _sort(dict(value))],
    "length": lambda value: len(value) if isinstance(value, list | dict) else None,
    "count": lambda value: len(value) if isinstance(value, list | dict) else None,
    "reverse": lambda value: value[::-1] if isinstance(value, list) else None,
}
