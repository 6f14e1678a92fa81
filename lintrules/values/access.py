"""Reading a part of a value: attributes, subscripts, `in`, iteration and methods."""

from typing import TYPE_CHECKING, Any

from lintrules.syntax.yaml_tree import Mapping
from lintrules.values.faults import Kind
from lintrules.values.objects import Members, OpenGroup, Structure, membership
from lintrules.values.operations import bounded
from lintrules.values.unknown import OWN_NAME, Truth, Unknown, derive, is_known, is_unknown

if TYPE_CHECKING:
    from lintrules.values.evaluator import Evaluator

_TEXT_METHODS = frozenset(
    """split rsplit splitlines strip lstrip rstrip lower upper title capitalize startswith endswith
    find rfind count isdigit partition rpartition""".split()
)
MUTATORS = frozenset(
    "append extend insert update pop remove clear setdefault sort reverse popitem add".split()
)


def get(evaluator: "Evaluator", container: Any, key: Any) -> Any:
    if isinstance(container, Unknown):
        if isinstance(container, Structure):
            return container.get(evaluator, key)
        return container.part(key)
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
        sample = evaluator.view.host.fleet.sample(items)
        return sample, sample is items
    if value is None or value == "":
        return [], True
    source = value if isinstance(value, Unknown) else derive("items", value)
    return [source.part("item")], False


def call_method(evaluator: "Evaluator", owner: Any, name: str, arguments: list[Any]) -> Any:
    if name == "index" and len(arguments) == 1:
        return _index(evaluator, owner, arguments[0])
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
    group = getattr(owner, "group", "")
    if isinstance(owner, OpenGroup):
        if wanted == OWN_NAME and evaluator.is_member(group) is not True:
            guard = membership(group).claims(True)
            evaluator.fail(Kind.NOT_MEMBER, group, maybe=True, unless=guard)
    elif isinstance(owner, list) and (group or is_known(owner)):
        if not is_unknown(wanted) and wanted in owner:
            return owner.index(wanted)
        if isinstance(wanted, str) and not is_unknown(wanted) and evaluator.knows_host(wanted):
            if group or (owner and all(evaluator.knows_host(str(name)) for name in owner[:3])):
                evaluator.fail(Kind.NOT_MEMBER, group, wanted)
        elif group and owner and all("." in name for name in owner):
            _check_short_name(evaluator, group, wanted)
    return derive("index", owner, wanted)


def _check_short_name(evaluator: "Evaluator", group: str, wanted: Any) -> None:
    if wanted == Unknown("ansible_hostname") or (
        not is_unknown(wanted) and wanted == evaluator.value_of("inventory_hostname_short")
    ):
        evaluator.fail(Kind.NOT_MEMBER, group, options=("short name",))
