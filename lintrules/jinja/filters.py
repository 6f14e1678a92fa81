"""Jinja's and Ansible's filters. One that is not here gives an unknown."""

import json
import math
import posixpath
import re
import shlex
from collections.abc import Callable

from lintrules import limits
from lintrules.jinja import access, host_lookups, jinja_tests, mismatches, string_booleans
from lintrules.jinja.collection_filters import COLLECTION_FILTERS
from lintrules.jinja.evaluation import Evaluation
from lintrules.jinja.operations import (
    TOO_LARGE,
    EmptySelection,
    as_mapping,
    bounded,
    concatenate,
    to_bool,
)
from lintrules.knowledge.plugin_names import FILTERS, TESTS
from lintrules.knowledge.releases import Change
from lintrules.knowledge.shapes import ANYTHING, LIST, NUMBER, OF_FILTERS, TEXT
from lintrules.syntax.regex import bounded_regex
from lintrules.values.choices import Owner
from lintrules.values.conditions import Test, guard_of, negate, truth_of, where
from lintrules.values.faults import Kind
from lintrules.values.guarded import WITH_ARMS
from lintrules.values.guards import stated
from lintrules.values.platforms import Unlisted
from lintrules.values.terms import (
    BY_CHANCE,
    HOLE,
    Unknown,
    Value,
    derive,
    is_known,
    is_unknown,
    placeholder,
    to_text,
)
from lintrules.variables.misses import selection
from lintrules.variables.objects import Members, OpenGroup
from lintrules.variables.results import NoOutput, Result
from lintrules.variables.structures import Deferred

_CASTS = {"int": NUMBER, "string": TEXT, "list": LIST}
# A loop over what these make of a list that is past the limit must still say so.
_STAY_LONG = host_lookups.KEEP_EVERY_ENTRY | frozenset(
    "product flatten select reject selectattr rejectattr".split()
)
_TESTS_ONLY = TESTS - FILTERS
_TRIP_OVER_UNDEFINED = frozenset({"", "match", "search", "regex", "in", *jinja_tests.COMPARISONS})
_MISFITS = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError)


def apply(
    evaluation: Evaluation,
    name: str,
    value: Value,
    arguments: list[Value],
    options: dict[str, Value],
) -> Value:
    if name == "bool":
        return to_bool(value)
    jinja_tests.check_name(evaluation, name, FILTERS, "filter")
    if name in _TESTS_ONLY and not evaluation.project.plugins.may_define_jinja_name(name):
        # Until Ansible 2.9, every test was a filter too.
        return jinja_tests.apply(evaluation, name, value, arguments, options)
    # A text keeps its known parts where it can, and a plugin's answer is unknown for each arm.
    is_plain = WITH_ARMS.isdisjoint(map(type, (value, *arguments)))
    if is_plain or name not in FILTERS or (name in _KEEP_HOLES and isinstance(value, str)):
        return _apply(evaluation, name, value, arguments, options)
    return evaluation.each(
        lambda one, *others: _apply(evaluation, name, one, [*others], options), value, *arguments
    )


def _apply(
    evaluation: Evaluation,
    name: str,
    value: Value,
    arguments: list[Value],
    options: dict[str, Value],
) -> Value:
    if isinstance(value, Result):
        if Result.answers(name):
            return value.status(evaluation, name)
        value.note_read(evaluation, "")
    if name in ("random", "shuffle") and "seed" not in options:
        return derive(name, BY_CHANCE, value, str(evaluation.here))
    mismatches.check_filter(evaluation, name, value)
    if isinstance(value, (list, dict)):
        evaluation.spend(len(value) // 50)
    elif type(value) is NoOutput and name in ("from_json", "to_datetime"):
        evaluation.fail(Kind.EMPTY_TEXT, name)
    if name == "regex_search" and not options and _finds_nothing(value, arguments):
        return None
    try:
        result = _computed(evaluation, name, value, arguments, options)
    except _MISFITS:
        result = None
    if type(value) is NoOutput and (name == "from_yaml" or result == ""):
        return None if name == "from_yaml" else value
    if result is not None:
        return host_lookups.carried_over(name, value, bounded(result))
    if name not in FILTERS and evaluation.has_deferred_a_miss:
        reads_all = stated(f"the filter {name} reads all that it is given", Owner.ANALYSER)
        evaluation.assuming(reads_all, lambda: _read_lookups(evaluation, value))
    named_ones: list[Value] = [as_mapping(options)] if options else []
    term = derive(name, value, *arguments, *named_ones, shape=OF_FILTERS.get(name, ANYTHING))
    if isinstance(value, Unlisted) and name in ("lower", "upper"):
        return Unlisted(term, value.others)
    return host_lookups.carried_over(name, value, term)


def _computed(
    evaluation: Evaluation,
    name: str,
    value: Value,
    arguments: list[Value],
    options: dict[str, Value],
) -> Value:
    """None where it cannot be worked out."""
    if name in _STAY_LONG and any(each is TOO_LARGE for each in (value, *arguments)):
        return TOO_LARGE
    if name == "product" and math.prod(map(_rows, (value, *arguments))) > limits.VALUE_ITEMS:
        return TOO_LARGE
    if name in _WITH_EVALUATION:
        return _WITH_EVALUATION[name](evaluation, name, value, *arguments, **options)
    if name in COLLECTION_FILTERS and isinstance(value, (list, dict)):
        return COLLECTION_FILTERS[name](value, *arguments, **options)
    if name in _KEEP_HOLES and isinstance(value, str) and not arguments:
        return _KEEP_HOLES[name](value)
    if name in _ON_KNOWN and is_known([value, arguments, [*options.values()]]):
        return _ON_KNOWN[name](value, *arguments, **options)
    if name in ("list", "unique", "int", "string") and isinstance(value, Unknown):
        return None if isinstance(value, Test) else _cast(value, name)
    return value if name == "sort" and isinstance(value, OpenGroup) else None


def _rows(factor: Value) -> int:
    """A product is not worked out, but its length is known if those of its lists are."""
    if isinstance(factor, Unknown) and factor.origin and factor.origin[0] == "product":
        return math.prod(map(_rows, factor.origin[1]))
    return len(factor) if isinstance(factor, (list, dict)) else 1


def _cast(term: Unknown, name: str) -> Unknown:
    """It stays the same term, so that tests of it still relate to each other."""
    shape = _CASTS.get(name)
    if shape is None or term.shape.of_type in (None, shape.of_type):
        return term
    return term.with_shape(shape) if type(term) is Unknown else derive(name, term, shape=shape)


def _read_lookups(evaluation: Evaluation, value: Value, depth: int = 4) -> None:
    """No filter can catch a failed `index` in an entry, as it can an undefined value."""
    if isinstance(value, Deferred):
        failed = [fault for fault in value.faults if fault.kind is Kind.NOT_MEMBER]
        value = evaluation.opened(Deferred(value.value, failed))
    if depth and isinstance(value, (list, dict)) and len(value) <= limits.LOOP_ITEMS:
        for each in value.values() if isinstance(value, dict) else value:
            _read_lookups(evaluation, each, depth - 1)


def _end(evaluation: Evaluation, name: str, value: Value) -> Value:
    if isinstance(value, dict):
        value = list(value)
    if type(value) is EmptySelection and not evaluation.scope.mutated:
        return evaluation.fail(Kind.NO_ITEM, name)
    return access.get(evaluation, value, 0 if name == "first" else -1)


def _join(evaluation: Evaluation, name: str, value: Value, separator: Value = "") -> Value:
    if not isinstance(value, (list, dict)):
        return None
    return concatenate([evaluation.opened(item) for item in value], to_text(separator))


def _attribute(evaluation: Evaluation, item: Value, path: Value) -> Value:
    item = evaluation.opened(item)
    for part in to_text(path).split(".") if not is_unknown(path) else [path]:
        item = access.get(evaluation, item, int(str(part)) if str(part).isdecimal() else part)
    return item


def _map(
    evaluation: Evaluation, name: str, value: Value, *arguments: Value, **options: Value
) -> Value:
    def one(item: Value) -> Value:
        evaluation.spend()
        if "attribute" not in options:
            inner = to_text(arguments[0]).removeprefix("ansible.builtin.")
            if inner in ("default", "d"):
                found, kept = evaluation.caught(lambda: evaluation.opened(item))
                if arguments[2:] or options:
                    kept &= guard_of(evaluation.truth(found))
                return evaluation.either(kept, found, arguments[1] if arguments[1:] else "")
            return apply(evaluation, inner, evaluation.opened(item), list(arguments[1:]), options)
        if "default" not in options:
            return _attribute(evaluation, item, options["attribute"])
        found, defined = evaluation.rescue(
            lambda: _attribute(evaluation, item, options["attribute"])
        )
        return evaluation.either(guard_of(defined), found, options["default"])

    if not isinstance(value, (list, dict)) or (arguments and is_unknown(arguments[0])):
        return None
    items, complete = access.items_of(evaluation, value)
    mapped = [evaluation.deferred(lambda: one(item)) for _, item in items]
    return mapped if complete else None


def _select(evaluation: Evaluation, name: str, value: Value, *arguments: Value) -> Value:
    path, *rest = arguments if name.endswith("attr") else (None, *arguments)
    test = to_text(rest[0]).removeprefix("ansible.builtin.") if rest else ""
    if is_unknown(test):
        return None
    if test and value != []:
        jinja_tests.check_name(evaluation, test, TESTS, "test")
    wanted = rest[1] if name.startswith("select") and len(rest) == 2 else None
    if test == "in" and isinstance(wanted, list) and len(wanted) == 1:
        wanted = wanted[0]
    elif test in ("match", "search", "regex") and isinstance(wanted, str):
        wanted = wanted.removeprefix("^").removesuffix("$")
    elif jinja_tests.COMPARISONS.get(test) != "eq" and test not in ("match", "search"):
        wanted = None
    if not isinstance(value, (list, dict)):
        return _if_missed(evaluation, name, value, [], wanted)
    kept: list[Value] = []
    parts: list[Value] = []
    decided = True
    for item in value:
        evaluation.spend()
        start = len(evaluation.faults)
        part = evaluation.opened(item) if path is None else _attribute(evaluation, item, path)
        # An older release stops at the first entry that a later `first` needs.
        is_read = not kept or evaluation.release.has(Change.LAZY_CONTAINERS)
        met = evaluation.faults[start:] if is_read and test in _TRIP_OVER_UNDEFINED else []
        is_there = evaluation.catch(start)
        part, defined = evaluation.rescue(lambda: part)
        defined = where(is_there & guard_of(defined))
        evaluation.faults += [fault for fault in met if fault.kind is Kind.NO_KEY]
        if test in ("defined", "undefined"):
            truth = defined if test == "defined" else negate(defined)
        elif defined is False:
            truth = truth_of(placeholder("undefined"))
        else:
            string_booleans.check_selected(evaluation, item, path, part, test, rest[1:])
            truth = (
                jinja_tests.apply(evaluation, test, part, rest[1:])
                if test
                else evaluation.truth(part)
            )
        parts.append(part)
        decided = decided and not isinstance(truth, Unknown)
        if truth is name.startswith("select"):
            kept.append(item)
    is_exact = decided or test not in ("match", "search", "regex")
    missed = _if_missed(evaluation, name, value, parts, wanted) if is_exact and not kept else None
    return missed if missed is not None else (kept or _emptied(value)) if decided else None


def _emptied(value: list[Value] | dict[Value, Value]) -> list[Value]:
    return EmptySelection() if value or type(value) is EmptySelection else []


def _if_missed(
    evaluation: Evaluation, name: str, value: Value, parts: list[Value], wanted: Value
) -> Value:
    miss = None if wanted is None else host_lookups.find_miss(evaluation, value, parts, wanted)
    return selection(miss, derive(name, value, wanted)) if miss else None


def _intersect(evaluation: Evaluation, name: str, value: Value, other: Value) -> Value:
    for many, one in ((value, other), (other, value)):
        if isinstance(one, list) and len(one) == 1 and not isinstance(one, Members):
            entries = many if isinstance(many, list) else []
            if (missed := _if_missed(evaluation, name, many, entries, one[0])) is not None:
                return missed
    return _among(value, other, True) if is_known([value, other]) else None


def _extract(
    evaluation: Evaluation, name: str, value: Value, container: Value, more: Value = ()
) -> Value:
    for key in (value, *(more if isinstance(more, (list, tuple)) else [more])):
        container = access.get(evaluation, container, key)
    return container


def _serialise(
    evaluation: Evaluation, name: str, value: Value, *unused: Value, **options: Value
) -> Value:
    whole = evaluation.used_whole(value)
    return json.dumps(whole) if name == "to_json" and not options and is_known(whole) else None


def _unique(items: Value) -> list[Value]:
    if not isinstance(items, (list, tuple, dict)):
        raise TypeError
    # Lists and mappings raise TypeError too, which leaves the result unknown.
    return list(dict.fromkeys(items))


def _ignoring_case(item: Value) -> Value:
    if isinstance(item, (list, dict)):
        return json.dumps(item, sort_keys=True)
    return item.lower() if isinstance(item, str) else item


def _unique_ignoring_case(items: list[Value]) -> list[Value]:
    first: dict[Value, Value] = {}
    for item in items:
        first.setdefault(_ignoring_case(item), item)
    return list(first.values())


def _among(items: Value, others: Value, wanted: bool) -> list[Value]:
    among = set(_unique(others))
    return [item for item in _unique(items) if (item in among) is wanted]


def _int(value: Value, default: int = 0) -> int:
    try:
        text = str(int(value) if isinstance(value, bool) else value)
        return int(text) if re.fullmatch(r"-?\d+", text) else int(float(text))
    except (TypeError, ValueError, OverflowError):
        return default


def _replace(value: Value, old: Value, new: Value) -> str | None:
    text, old, new = str(value), str(old), str(new)
    return text.replace(old, new) if text.count(old) * len(new) < limits.VALUE_CHARACTERS else None


def _regex_replace(value: Value, pattern: str, replacement: str = "") -> str | None:
    regex = bounded_regex(pattern, len(str(value)))
    if regex is None or len(str(value)) * len(replacement) > 10_000:
        return None
    try:
        return regex.sub(replacement, str(value))
    except re.error:
        return None


def _finds_nothing(text: Value, arguments: list[Value]) -> bool:
    if not (isinstance(text, str) and arguments and is_known([text, arguments])):
        return False
    regex = bounded_regex(str(arguments[0]), len(text))
    return regex is not None and regex.search(text) is None


def _path_part(part: Callable[[str], str]) -> Callable[[str], str | None]:
    # A hole at the end may hold slashes of its own.
    return lambda path: None if HOLE.search(posixpath.basename(path)) else part(path)


_WITH_EVALUATION: dict[str, Callable[..., Value]] = {
    "first": _end,
    "last": _end,
    "join": _join,
    "map": _map,
    "intersect": _intersect,
    "extract": _extract,
    "mandatory": lambda evaluation, name, value, *message: value,
    **dict.fromkeys(("select", "reject", "selectattr", "rejectattr"), _select),
    **dict.fromkeys(("to_json", "to_nice_json", "to_yaml", "to_nice_yaml"), _serialise),
}
_KEEP_HOLES: dict[str, Callable[[str], Value]] = {
    "dirname": _path_part(posixpath.dirname),
    "basename": _path_part(posixpath.basename),
    "trim": str.strip,
    "string": str,
    "safe": str,
    "quote": lambda text: f"'{text}'" if is_unknown(text) else shlex.quote(text),
}
_ON_KNOWN: dict[str, Callable[..., Value]] = {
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
    "min": lambda items: min(
        items, key=lambda item: item.lower() if isinstance(item, str) else item
    ),
    "max": lambda items: max(
        items, key=lambda item: item.lower() if isinstance(item, str) else item
    ),
    "replace": _replace,
    "regex_replace": _regex_replace,
    "split": lambda value, *arguments: value.split(*arguments),
    "splitext": lambda value: list(posixpath.splitext(value)),
    "path_join": lambda parts: parts if isinstance(parts, str) else posixpath.join(*parts),
    "unique": lambda items: None if isinstance(items, str) else _unique_ignoring_case(items),
    "union": lambda one, other: _unique([*_unique(one), *_unique(other)]),
    "difference": lambda one, other: _among(one, other, False),
}
