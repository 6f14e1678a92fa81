"""Notices a value whose type does not fit what is done with it."""

from functools import cache

from lintrules.jinja.evaluation import Evaluation
from lintrules.jinja.operations import Range
from lintrules.knowledge.releases import Change
from lintrules.syntax.yaml_tree import position_of
from lintrules.values.faults import Fault, Kind
from lintrules.values.guards import ALWAYS, Guard
from lintrules.values.terms import HOLE, Unknown, Value, is_unknown
from lintrules.values.upgrades import ListFromText, MappingFromText, WasNone, WasNumber
from lintrules.variables.definitions import NOWHERE

TEXT, NUMBER, LIST, MAPPING, NONE = "text", "a number", "a list", "a mapping", "none"
_NOUNS = (
    (bool, "a boolean"),
    (str, TEXT),
    ((int, float), NUMBER),
    ((list, tuple), LIST),
    (dict, MAPPING),
    (type(None), NONE),
)
# What each is in a release that does not convert it.
_UNCONVERTED: dict[type, tuple[Change, str]] = {
    WasNumber: (Change.NATIVE_VALUES, NUMBER),
    WasNone: (Change.NATIVE_VALUES, NONE),
    ListFromText: (Change.TEXT_STAYS_TEXT, TEXT),
    MappingFromText: (Change.TEXT_STAYS_TEXT, TEXT),
}
_REFUSED_BY_FILTERS = {
    "length": (NUMBER, NONE),
    "count": (NUMBER, NONE),
    "from_json": (LIST, MAPPING),
    "dict2items": (LIST, TEXT, NUMBER, NONE),
    "items2dict": (MAPPING, TEXT),
    "combine": (TEXT, NUMBER),
    "join": (NUMBER,),
    **dict.fromkeys(("basename", "dirname", "split"), (LIST, MAPPING, NUMBER)),
}
_SAMPLES: dict[str, object] = {TEXT: "", NUMBER: 0, LIST: [], MAPPING: {}}
_OF_PYTHON_2 = ("has_key", "iteritems", "iterkeys", "itervalues")


def noun_for(value: Value) -> str:
    """Its type in words; empty if that is not known."""
    kind: type | None = type(value)
    if isinstance(value, Unknown):
        kind = None if value.shape.may_be_converted else value.shape.of_type
    if kind is None or (isinstance(value, str) and is_unknown(value) and not HOLE.sub("", value)):
        return ""
    return _noun_of(kind)


@cache
def _noun_of(kind: type) -> str:
    return next((noun for kinds, noun in _NOUNS if issubclass(kind, kinds)), "")


def _ways(evaluation: Evaluation, value: Value) -> list[tuple[Guard, str]]:
    """Its type now and after an upgrade."""
    later = _UNCONVERTED.get(type(value))
    own = [(ALWAYS, noun_for(value))]
    return [*own, (evaluation.since(later[0]), later[1])] if later else own


def _record(evaluation: Evaluation, bad: Guard, what: str, detail: str, value: Value) -> None:
    cause = position_of(value, NOWHERE)
    fault = Fault(Kind.WRONG_TYPE, what, evaluation.here, detail, cause, bad=bad)
    evaluation.record(fault._replace(is_of_nothing=not value))


def _check_one(evaluation: Evaluation, what: str, value: Value, refused: tuple[str, ...]) -> None:
    for bad, noun in _ways(evaluation, value):
        if noun in refused:
            _record(evaluation, bad, what, f"`{what}` is given {noun}", value)
            return


def _check_two(evaluation: Evaluation, verb: str, left: Value, right: Value) -> None:
    if type(left) is type(right) and not isinstance(left, Unknown):
        return
    # Now, and then with both as an upgrade leaves them.
    ways = _ways(evaluation, left), _ways(evaluation, right)
    for index in (0, -1):
        (one_bad, one), (other_bad, other) = ways[0][index], ways[1][index]
        if TEXT in (one, other) and (noun := other if one == TEXT else one) in (NUMBER, LIST):
            text = left if one == TEXT else right
            _record(evaluation, one_bad & other_bad, verb, f"text is {verb} {noun}", text)
            return


def check_order(evaluation: Evaluation, left: Value, right: Value) -> None:
    _check_two(evaluation, "compared with", left, right)


def check_sum(evaluation: Evaluation, left: Value, right: Value) -> None:
    _check_two(evaluation, "added to", left, right)


def check_arithmetic(evaluation: Evaluation, symbol: str, left: Value, right: Value) -> None:
    """For the operators that take only numbers."""
    for operand in (left, right):
        _check_one(evaluation, symbol, operand, (TEXT,))


def check_attribute(evaluation: Evaluation, owner: Value, name: str) -> None:
    noun = noun_for(owner)
    is_plain = noun in (TEXT, NUMBER, LIST) and type(owner) not in _UNCONVERTED
    if is_plain and name.isidentifier() and not hasattr(_SAMPLES[noun], name):
        _lacks(evaluation, owner, name, noun)


def check_method(evaluation: Evaluation, owner: Value, name: str) -> None:
    if name in _OF_PYTHON_2:
        _lacks(evaluation, owner, name, MAPPING)
    elif not isinstance(owner, dict) and type(owner) is not Range:
        check_attribute(evaluation, owner, name)


def _lacks(evaluation: Evaluation, owner: Value, name: str, noun: str) -> None:
    cause, at = position_of(owner, NOWHERE), evaluation.here
    fault = Fault(Kind.NO_ATTRIBUTE, name, at, "", cause, options=(noun,), is_of_nothing=not owner)
    evaluation.record(fault)


def check_pairs(evaluation: Evaluation, source: Value) -> None:
    """For a `for` that takes two names."""
    if isinstance(source, dict) and any(isinstance(key, str) and len(key) > 2 for key in source):
        detail = "this `for` wants pairs, and a mapping gives only its keys"
        _record(evaluation, ALWAYS, "pairs", detail, source)


def check_filter(evaluation: Evaluation, name: str, value: Value) -> None:
    if name in _REFUSED_BY_FILTERS:
        _check_one(evaluation, name, value, _REFUSED_BY_FILTERS[name])


def check_loop(evaluation: Evaluation, value: Value) -> None:
    _check_one(evaluation, "loop", value, (TEXT, MAPPING, NONE, NUMBER))
