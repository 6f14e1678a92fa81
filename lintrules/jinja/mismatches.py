"""Notices a value whose type does not fit what is done with it."""

from lintrules.jinja.evaluation import Evaluation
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
}


def noun_for(value: Value) -> str:
    """Its type in words; empty if that is not known."""
    kind = value.shape.of_type if isinstance(value, Unknown) else type(value)
    if kind is None or (isinstance(value, str) and is_unknown(value) and not HOLE.sub("", value)):
        return ""
    return next((noun for kinds, noun in _NOUNS if issubclass(kind, kinds)), "")


def _ways(evaluation: Evaluation, value: Value) -> list[tuple[Guard, str]]:
    """Its type now and after an upgrade. A term keeps its shape through `int`, so none counts."""
    later = _UNCONVERTED.get(type(value))
    own = [] if isinstance(value, Unknown) else [(ALWAYS, noun_for(value))]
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
    # Now, and then with both as an upgrade leaves them.
    ways = _ways(evaluation, left), _ways(evaluation, right)
    for index in (0, -1) if all(ways) else ():
        (one_bad, one), (other_bad, other) = ways[0][index], ways[1][index]
        if {one, other} == {TEXT, NUMBER}:
            text = left if one == TEXT else right
            _record(evaluation, one_bad & other_bad, verb, f"text is {verb} a number", text)
            return


def check_order(evaluation: Evaluation, left: Value, right: Value) -> None:
    _check_two(evaluation, "compared with", left, right)


def check_sum(evaluation: Evaluation, left: Value, right: Value) -> None:
    _check_two(evaluation, "added to", left, right)


def check_filter(evaluation: Evaluation, name: str, value: Value) -> None:
    if name in _REFUSED_BY_FILTERS:
        _check_one(evaluation, name, value, _REFUSED_BY_FILTERS[name])


def check_loop(evaluation: Evaluation, value: Value) -> None:
    _check_one(evaluation, "loop", value, (TEXT, MAPPING, NONE, NUMBER))
