"""Jinja's and Ansible's tests: `x is name`."""

import re

from lintrules import limits
from lintrules.jinja import access
from lintrules.jinja.evaluation import Evaluation
from lintrules.jinja.operations import as_mapping, compare
from lintrules.knowledge.plugin_names import TESTS, has_plugin
from lintrules.syntax.regex import bounded_regex
from lintrules.values.conditions import Truth, negate, truth_of, where
from lintrules.values.faults import Kind
from lintrules.values.ordering import is_ordered
from lintrules.values.terms import Unknown, Value, derive, is_known
from lintrules.variables.results import NoOutput, Result

OF_TYPE: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "mapping": (dict,),
    "number": (int, float),
    "boolean": (bool,),
    "none": (type(None),),
    "iterable": (str, list, dict),
    "sequence": (str, list, dict),
}
COMPARISONS = {
    **dict.fromkeys(("eq", "equalto", "=="), "eq"),
    **dict.fromkeys(("ne", "!="), "ne"),
    **dict.fromkeys(("gt", "greaterthan", ">"), "gt"),
    **dict.fromkeys(("ge", ">="), "gteq"),
    **dict.fromkeys(("lt", "lessthan", "<"), "lt"),
    **dict.fromkeys(("le", "<="), "lteq"),
    "=": "eq",
}
_VERSION_SIGNS = {
    "lt": ("<", True),
    "gteq": ("<", False),
    "gt": (">", True),
    "lteq": (">", False),
    "eq": ("==", True),
    "ne": ("==", False),
}
_OF_SETS = ("subset", "issubset", "superset", "issuperset")
_OF_VERSIONS = ("version", "version_compare")
_VERSION_PARAMETERS = ("version", "operator")
_VERSION = re.compile(r"v?(\d{1,9}(?:\.\d{1,9})*)")


def check_name(evaluation: Evaluation, name: str, known: frozenset[str], what: str) -> None:
    if name in known or has_plugin(evaluation.release, what, name):
        return
    if evaluation.project.plugins.may_define_jinja_name(name):
        return
    # A name of three parts belongs to a collection, which may not be here.
    if name.count(".") < 2:
        evaluation.fail(Kind.NO_PLUGIN, name, what)


def apply(
    evaluation: Evaluation,
    name: str,
    value: Value,
    arguments: list[Value],
    by_name: dict[str, Value] | None = None,
) -> Truth:
    check_name(evaluation, name, TESTS, "test")
    if name in _OF_VERSIONS:
        by_name = {"operator": "eq", **(by_name or {})}
        given = [
            by_name.pop(key) for key in _VERSION_PARAMETERS[len(arguments) :] if key in by_name
        ]
        arguments = [*arguments, *given]
        by_name.pop("operator", None)
    if by_name:
        return truth_of(derive(f"is {name}", value, *arguments, as_mapping(by_name)))
    return evaluation.test_each(
        lambda one, *others: _apply(evaluation, name, one, [*others]), value, *arguments
    )


def _apply(evaluation: Evaluation, name: str, value: Value, arguments: list[Value]) -> Truth:
    if isinstance(value, Result) and Result.answers(name):
        return value.status(evaluation, name)
    if isinstance(value, Result):
        value.note_read(evaluation, name)
    if value == {} and Result.answers(name):
        return name.startswith("succe")
    if name in _OF_VERSIONS and type(value) is NoOutput:
        evaluation.fail(Kind.EMPTY_TEXT, name)
    if name in OF_TYPE and (
        of_type := value.shape.of_type if isinstance(value, Unknown) else type(value)
    ):
        return issubclass(of_type, OF_TYPE[name])
    if name in ("truthy", "falsy") and not arguments:
        return truth_of(value) if name == "truthy" else negate(truth_of(value))
    if name in ("true", "false"):
        return (
            compare("eq", value, name == "true")
            if isinstance(value, Unknown)
            else value is (name == "true")
        )
    if len(arguments) == 1:
        if name in COMPARISONS:
            return compare(COMPARISONS[name], value, arguments[0])
        if name in ("in", "contains"):
            container, item = (arguments[0], value) if name == "in" else (value, arguments[0])
            return access.contains(evaluation, container, item)
    known = _on_known(name, value, arguments) if is_known([value, arguments]) else None
    return _undecided(name, value, arguments) if known is None else known


def _undecided(name: str, value: Value, arguments: list[Value]) -> Truth:
    """`>=` is the opposite of `<`, and so asks the same choice."""
    if name in _OF_VERSIONS and len(arguments) == 2:
        operator = COMPARISONS.get(str(arguments[1]), "")
        if operator in _VERSION_SIGNS:
            sign, holds = _VERSION_SIGNS[operator]
            truth = truth_of(derive("is version", value, arguments[0], sign))
            number = _VERSION.fullmatch(str(arguments[0]))
            if number and isinstance(value, Unknown):
                parts = tuple(map(int, number[1].split(".")))
                truth = where(is_ordered(value, {"<": "lt", ">": "gt", "==": "eq"}[sign], parts))
            return truth if holds else negate(truth)
    return truth_of(derive(f"is {name}", value, *arguments))


def _on_known(name: str, value: Value, arguments: list[Value]) -> Truth | None:
    name = "search" if name == "regex" else name
    if name in ("match", "search") and len(arguments) == 1 and isinstance(value, str):
        regex = bounded_regex(str(arguments[0]), len(value))
        return bool(getattr(regex, name)(value)) if regex else None
    if name in _OF_VERSIONS and len(arguments) == 2:
        texts = (str(value), str(arguments[0]))
        left, right = (_VERSION.fullmatch(text) for text in texts)
        alike = texts[0].startswith("v") == texts[1].startswith("v")
        if left and right and alike and str(arguments[1]) in COMPARISONS:
            numbers = (tuple(map(int, side[1].split("."))) for side in (left, right))
            return compare(COMPARISONS[str(arguments[1])], *numbers)
    if name in ("all", "any") and isinstance(value, list):
        return all(value) if name == "all" else any(value)
    if (
        name in _OF_SETS
        and isinstance(value, list)
        and arguments
        and isinstance(arguments[0], list)
    ):
        part, whole = (value, arguments[0]) if name.endswith("subset") else (arguments[0], value)
        is_small = len(part) * len(whole) <= limits.VALUE_ITEMS
        return all(each in whole for each in part) if is_small else None
    if name == "divisibleby" and isinstance(value, int) and len(arguments) == 1:
        divisor = arguments[0]
        return value % divisor == 0 if isinstance(divisor, int) and divisor else None
    if name in ("odd", "even") and isinstance(value, int):
        return value % 2 == (name == "odd")
    return None
