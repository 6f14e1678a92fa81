"""Jinja's and Ansible's tests: `x is name`."""

import re
from typing import TYPE_CHECKING, Any

from lintrules.jinja import access
from lintrules.jinja.operations import compare
from lintrules.knowledge.plugin_names import TESTS
from lintrules.syntax.regex import bounded_regex
from lintrules.values.faults import Kind
from lintrules.values.terms import Truth, Unknown, derive, is_known, negate, truth_of
from lintrules.variables.objects import Result

if TYPE_CHECKING:
    from lintrules.jinja.evaluator import Evaluator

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
_VERSION = re.compile(r"v?(\d{1,9}(?:\.\d{1,9})*)")


def check_name(evaluator: "Evaluator", name: str, known: frozenset[str], what: str) -> None:
    if name in known or evaluator.project.plugins.may_define_jinja_name(name):
        return
    # A name of three parts belongs to a collection, which may not be here.
    if name.count(".") < 2:
        evaluator.fail(Kind.NO_PLUGIN, name, what)


def apply(evaluator: "Evaluator", name: str, value: Any, arguments: list[Any]) -> Truth:
    check_name(evaluator, name, TESTS, "test")
    if isinstance(value, Result) and Result.answers(name):
        return value.status(evaluator, name)
    if isinstance(value, Result):
        value.registration.fields_read.add(name)
    if name in OF_TYPE and not isinstance(value, Unknown):
        return isinstance(value, OF_TYPE[name])
    if name in ("truthy", "falsy") and not arguments:
        return truth_of(value) if name == "truthy" else negate(truth_of(value))
    if name in ("true", "false") and not isinstance(value, Unknown):
        return value is (name == "true")
    if len(arguments) == 1:
        if name in COMPARISONS:
            return compare(COMPARISONS[name], value, arguments[0])
        if name in ("in", "contains"):
            container, item = (arguments[0], value) if name == "in" else (value, arguments[0])
            return access.contains(evaluator, container, item)
    known = _on_known(name, value, arguments) if is_known([value, arguments]) else None
    return derive(name, value, *arguments) if known is None else known


def _on_known(name: str, value: Any, arguments: list[Any]) -> Truth | None:
    if name in ("match", "search") and len(arguments) == 1 and isinstance(value, str):
        regex = bounded_regex(str(arguments[0]), len(value))
        return bool(getattr(regex, name)(value)) if regex else None
    if name in ("version", "version_compare") and len(arguments) == 2:
        texts = (str(value), str(arguments[0]))
        left, right = (_VERSION.fullmatch(text) for text in texts)
        alike = texts[0].startswith("v") == texts[1].startswith("v")
        if left and right and alike and str(arguments[1]) in COMPARISONS:
            numbers = ([int(part) for part in side[1].split(".")] for side in (left, right))
            return compare(COMPARISONS[arguments[1]], *numbers)
    if name in ("odd", "even") and isinstance(value, int):
        return value % 2 == (name == "odd")
    return None
