"""Jinja's and Ansible's filters. One that is not here gives an unknown."""

import json
import posixpath
import re
import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from lintrules import limits
from lintrules.jinja import access, host_lookups, jinja_tests
from lintrules.jinja.collection_filters import COLLECTION_FILTERS
from lintrules.jinja.operations import bounded, concatenate
from lintrules.knowledge.plugin_names import FILTERS, TESTS
from lintrules.project.config import TRUE_WORDS
from lintrules.secrecy.names import BOOLEAN_WORDS
from lintrules.syntax.regex import bounded_regex
from lintrules.syntax.yaml_tree import Mapping
from lintrules.values.faults import Kind
from lintrules.values.terms import (
    HOLE,
    Unknown,
    derive,
    is_known,
    is_unknown,
    negate,
    to_text,
    truth_of,
)
from lintrules.variables.objects import Deferred, Members, OpenGroup, Result

if TYPE_CHECKING:
    from lintrules.jinja.evaluator import Evaluator

_MISFITS = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError)


def apply(
    evaluator: "Evaluator", name: str, value: Any, arguments: list[Any], options: dict[str, Any]
) -> Any:
    if name == "bool":
        return to_bool(value)
    jinja_tests.check_name(evaluator, name, FILTERS, "filter")
    if isinstance(value, Result):
        if Result.answers(name):
            return value.status(evaluator, name)
        value.registration.fields_read.add("")
    if name in ("random", "shuffle") and "seed" not in options:
        return derive(name, Unknown(name, per_host=True), value)
    if isinstance(value, list | dict):
        evaluator.spend(len(value) // 50)
    result = None
    try:
        if name in _WITH_EVALUATOR:
            result = _WITH_EVALUATOR[name](evaluator, name, value, *arguments, **options)
        elif name in COLLECTION_FILTERS and isinstance(value, list | dict):
            result = COLLECTION_FILTERS[name](value, *arguments, **options)
        elif name in _KEEP_HOLES and isinstance(value, str) and not arguments:
            result = _KEEP_HOLES[name](value)
        elif name in _ON_KNOWN and is_known([value, arguments, options]):
            result = _ON_KNOWN[name](value, *arguments, **options)
        elif name in ("list", "sort", "unique", "int", "string") and isinstance(value, Unknown):
            result = value if name != "sort" or isinstance(value, OpenGroup) else None
    except _MISFITS:
        result = None
    if result is None and name not in FILTERS:
        evaluator.assuming(
            frozenset({(f"{name} reads it all", True)}), lambda: _read_lookups(evaluator, value)
        )
    result = (
        derive(name, value, *arguments, *options.values()) if result is None else bounded(result)
    )
    return host_lookups.carried_over(name, value, result)


def _read_lookups(evaluator: "Evaluator", value: Any, depth: int = 4) -> None:
    """No filter can catch a failed `index` in an entry, as it can an undefined value."""
    if isinstance(value, Deferred):
        failed = [fault for fault in value.faults if fault.kind is Kind.NOT_MEMBER]
        value = evaluator.opened(Deferred(value.value, failed))
    if depth and isinstance(value, list | dict) and len(value) <= limits.LOOP_ITEMS:
        for each in value.values() if isinstance(value, dict) else value:
            _read_lookups(evaluator, each, depth - 1)


def to_bool(value: Any) -> Any:
    if isinstance(value, str):
        return (
            derive("bool", value) if is_unknown(value) else value.lower() in TRUE_WORDS - {"y", "t"}
        )
    return value if isinstance(value, Unknown) else value == 1


def _end(evaluator: "Evaluator", name: str, value: Any) -> Any:
    if isinstance(value, dict):
        value = list(value)
    return access.get(evaluator, value, 0 if name == "first" else -1)


def _join(evaluator: "Evaluator", name: str, value: Any, separator: Any = "") -> Any:
    if not isinstance(value, list | dict):
        return None
    return concatenate([evaluator.opened(item) for item in value], to_text(separator))


def _attribute(evaluator: "Evaluator", item: Any, path: Any) -> Any:
    item = evaluator.opened(item)
    for part in to_text(path).split(".") if not is_unknown(path) else [path]:
        item = access.get(evaluator, item, int(part) if str(part).isdecimal() else part)
    return item


def _map(evaluator: "Evaluator", name: str, value: Any, *arguments: Any, **options: Any) -> Any:
    def one(item: Any) -> Any:
        evaluator.spend()
        if "attribute" not in options:
            inner = arguments[0].removeprefix("ansible.builtin.")
            return apply(evaluator, inner, evaluator.opened(item), list(arguments[1:]), options)
        if "default" not in options:
            return _attribute(evaluator, item, options["attribute"])
        found, defined = evaluator.rescue(lambda: _attribute(evaluator, item, options["attribute"]))
        return options["default"] if defined is False else found

    if not isinstance(value, list | dict) or (arguments and is_unknown(arguments[0])):
        return None
    items, complete = access.items_of(evaluator, value)
    mapped = [evaluator.deferred(lambda: one(item)) for item in items]
    return mapped if complete else None


def _select(evaluator: "Evaluator", name: str, value: Any, *arguments: Any) -> Any:
    path, *rest = arguments if name.endswith("attr") else (None, *arguments)
    test = to_text(rest[0]).removeprefix("ansible.builtin.") if rest else ""
    if is_unknown(test):
        return None
    if test and value != []:
        jinja_tests.check_name(evaluator, test, TESTS, "test")
    wanted = rest[1] if name.startswith("select") and len(rest) == 2 else None
    if test == "in" and isinstance(wanted, list) and len(wanted) == 1:
        wanted = wanted[0]
    elif test in ("match", "search", "regex") and isinstance(wanted, str):
        wanted = wanted.removeprefix("^").removesuffix("$")
    elif jinja_tests.COMPARISONS.get(test) != "eq" and test not in ("match", "search"):
        wanted = None
    if not isinstance(value, list | dict):
        return _if_missed(evaluator, name, value, [], wanted)
    kept, parts, decided = [], [], True
    for item in value:
        evaluator.spend()
        part, defined = evaluator.rescue(
            lambda: evaluator.opened(item) if path is None else _attribute(evaluator, item, path)
        )
        if test in ("defined", "undefined"):
            truth = defined if test == "defined" else negate(defined)
        elif defined is False:
            truth = Unknown("undefined")
        else:
            _check_string_boolean(evaluator, item, path, part, test, rest[1:])
            truth = jinja_tests.apply(evaluator, test, part, rest[1:]) if test else truth_of(part)
        parts.append(part)
        decided = decided and not isinstance(truth, Unknown)
        if truth is name.startswith("select"):
            kept.append(item)
    is_exact = decided or test not in ("match", "search", "regex")
    missed = _if_missed(evaluator, name, value, parts, wanted) if is_exact and not kept else None
    return missed if missed is not None else kept if decided else None


def _if_missed(evaluator: "Evaluator", name: str, value: Any, parts: list[Any], wanted: Any) -> Any:
    miss = None if wanted is None else host_lookups.find_miss(evaluator, value, parts, wanted)
    return host_lookups.selection(miss, derive(name, value, wanted)) if miss else None


def _intersect(evaluator: "Evaluator", name: str, value: Any, other: Any) -> Any:
    for many, one in ((value, other), (other, value)):
        if isinstance(one, list) and len(one) == 1 and not isinstance(one, Members):
            entries = many if isinstance(many, list) else []
            if (missed := _if_missed(evaluator, name, many, entries, one[0])) is not None:
                return missed
    return _among(value, other, True) if is_known([value, other]) else None


def _check_string_boolean(
    evaluator: "Evaluator", item: Any, path: Any, part: Any, test: str, against: list[Any]
) -> None:
    if not (path and isinstance(part, str) and part.lower() in BOOLEAN_WORDS):
        return
    compared = test in ("equalto", "eq", "==", "sameas") and against[:1] and against[0] is True
    if compared or (not test and not BOOLEAN_WORDS[part.lower()]):
        evaluator.fail(
            Kind.STRING_BOOLEAN,
            str(path),
            "compared" if compared else "truthy",
            cause=item.key_position(path) if isinstance(item, Mapping) else None,
            maybe=bool(compared) and not BOOLEAN_WORDS[part.lower()],
            options=(str(part), ""),
        )


def _extract(evaluator: "Evaluator", name: str, value: Any, container: Any, more: Any = ()) -> Any:
    for key in (value, *(more if isinstance(more, list | tuple) else [more])):
        container = access.get(evaluator, container, key)
    return container


def _serialise(evaluator: "Evaluator", name: str, value: Any, *unused: Any, **options: Any) -> Any:
    whole = evaluator.used_whole(value)
    return json.dumps(whole) if name == "to_json" and not options and is_known(whole) else None


def _unique(items: Any) -> list[Any]:
    if isinstance(items, str):
        raise TypeError
    # Lists and mappings raise TypeError too, which leaves the result unknown.
    return list(dict.fromkeys(items))


def _ignoring_case(item: Any) -> Any:
    if isinstance(item, list | dict):
        return json.dumps(item, sort_keys=True)
    return item.lower() if isinstance(item, str) else item


def _unique_ignoring_case(items: list[Any]) -> list[Any]:
    first: dict[Any, Any] = {}
    for item in items:
        first.setdefault(_ignoring_case(item), item)
    return list(first.values())


def _among(items: Any, others: Any, wanted: bool) -> list[Any]:
    among = set(_unique(others))
    return [item for item in _unique(items) if (item in among) is wanted]


def _int(value: Any, default: int = 0) -> int:
    try:
        return int(value) if re.fullmatch(r"-?\d+", str(value)) else int(float(value))
    except (TypeError, ValueError, OverflowError):
        return default


def _replace(value: Any, old: Any, new: Any) -> str | None:
    text, old, new = str(value), str(old), str(new)
    return text.replace(old, new) if text.count(old) * len(new) < limits.VALUE_CHARACTERS else None


def _regex_replace(value: Any, pattern: str, replacement: str = "") -> str | None:
    regex = bounded_regex(pattern, len(str(value)))
    if regex is None or len(str(value)) * len(replacement) > 10_000:
        return None
    try:
        return regex.sub(replacement, str(value))
    except re.error:
        return None


def _path_part(part: Callable[[str], str]) -> Callable[[str], str | None]:
    # A hole at the end may hold slashes of its own.
    return lambda path: None if HOLE.search(posixpath.basename(path)) else part(path)


_WITH_EVALUATOR: dict[str, Callable[..., Any]] = {
    "first": _end,
    "last": _end,
    "join": _join,
    "map": _map,
    "intersect": _intersect,
    "extract": _extract,
    "mandatory": lambda evaluator, name, value, *message: value,
    **dict.fromkeys(("select", "reject", "selectattr", "rejectattr"), _select),
    **dict.fromkeys(("to_json", "to_nice_json", "to_yaml", "to_nice_yaml"), _serialise),
}
_KEEP_HOLES: dict[str, Callable[[str], Any]] = {
    "dirname": _path_part(posixpath.dirname),
    "basename": _path_part(posixpath.basename),
    "trim": str.strip,
    "string": str,
    "safe": str,
    "quote": lambda text: f"'{text}'" if is_unknown(text) else shlex.quote(text),
}
_ON_KNOWN: dict[str, Callable[..., Any]] = {
    "int": _int,
    "float": float,
    "abs": abs,
    "string": str,
    "trim": lambda value: str(value).strip(),
    "quote": lambda value: shlex.quote(to_text(value)),
    "lower": lambda value: str(value).lower(),
    "upper": lambda value: str(value).upper(),
    "capitalize": lambda value: str(value).capitalize(),
    "length": len,
    "count": len,
    "min": lambda items: min(items, key=_ignoring_case),
    "max": lambda items: max(items, key=_ignoring_case),
    "replace": _replace,
    "regex_replace": _regex_replace,
    "split": lambda value, *arguments: value.split(*arguments),
    "splitext": lambda value: list(posixpath.splitext(value)),
    "path_join": lambda parts: parts if isinstance(parts, str) else posixpath.join(*parts),
    "unique": lambda items: None if isinstance(items, str) else _unique_ignoring_case(items),
    "union": lambda one, other: _unique([*_unique(one), *_unique(other)]),
    "difference": lambda one, other: _among(one, other, False),
}
