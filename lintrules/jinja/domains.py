"""Notices a comparison with a constant that the other side can never equal."""

from functools import lru_cache

from jinja2 import nodes

from lintrules.jinja.evaluation import Evaluation
from lintrules.jinja.mismatches import NUMBER, TEXT, noun_for
from lintrules.knowledge.core import table
from lintrules.knowledge.platforms import DISTRIBUTIONS, SYSTEMS
from lintrules.knowledge.releases import NEWEST
from lintrules.project.near_miss import slips_for
from lintrules.syntax.yaml_tree import Text
from lintrules.values.faults import Fault, Kind
from lintrules.values.guarded import Guarded
from lintrules.values.platforms import Unlisted
from lintrules.values.terms import Unknown, Value
from lintrules.variables.definitions import Source

_FAMILY, _DISTRIBUTION, _SYSTEM = "ansible_os_family", "ansible_distribution", "ansible_system"
_AN_ACRONYM = 4


def check(evaluation: Evaluation, written: nodes.Node, value: Value, other: nodes.Node) -> None:
    """`other` is what the value is compared with, or a list in which it is sought."""
    if not isinstance(value, Unknown):
        if type(value) is Text and type(other) is nodes.Const and type(written) is nodes.Name:
            _check_setting(evaluation, written.name, value, str(other.value))
        return
    is_folded = isinstance(written, nodes.Filter) and written.name == "lower"
    fact, noun = _fact_in(value, is_folded), noun_for(value)
    for each in other.items if isinstance(other, (nodes.List, nodes.Tuple)) else [other]:
        if type(each) is nodes.Const and (found := _never(fact, noun, is_folded, repr(each.value))):
            reason, meant = found
            at = evaluation.here
            evaluation.record(
                Fault(Kind.IMPOSSIBLE, repr(each.value), at, reason, options=(meant,))
            )


def _check_setting(evaluation: Evaluation, name: str, value: Text, constant: str) -> None:
    if value == constant or not (value.isalpha() and constant.isalpha() and len(constant) > 3):
        return
    is_near = (
        value.startswith(constant) or constant.startswith(value) or slips_for(constant, [value])
    )
    definition = evaluation.definition(name) if is_near else None
    if definition and definition.source is Source.INVENTORY and definition.value is value:
        reason = f"nothing in the project sets {name} to '{constant}'"
        fault = Fault(Kind.IMPOSSIBLE, repr(constant), evaluation.here, reason, definition.at)
        evaluation.record(fault._replace(options=(repr(str(value)),)))


def _fact_in(value: Unknown, is_folded: bool) -> str:
    if is_folded and type(value) is Guarded and isinstance(last := value.arms[-1][1], Unlisted):
        return last.key.partition(".")[0]
    return value.key if value.key.startswith("ansible_") else ""


@lru_cache(maxsize=1 << 12)
def _never(fact: str, noun: str, is_folded: bool, constant: str) -> tuple[str, str] | None:
    """Why it cannot be equal, and the constant that was meant. Each is as Jinja spells it."""
    text = constant[1:-1]
    if constant.replace(".", "", 1).isdecimal():
        return (
            ("this is text, and never equals a number", f"'{constant}'") if noun == TEXT else None
        )
    if constant[0] != "'":
        return None
    if noun == NUMBER and text.isdecimal():
        return "this is a number, and never equals text", text
    if is_folded and text != text.lower():
        return f"what `lower` gives is never {constant}", constant.lower()
    if fact == "ansible_distribution_major_version" and text.replace(".", "", 1).isdecimal():
        major = text.partition(".")[0]
        return (f"a major version is never {constant}", f"'{major}'") if major != text else None
    meant = _meant_platform(fact, text, is_folded)
    return (
        (f"no host has the {fact.removeprefix('ansible_')} {constant}", f"'{meant}'")
        if meant
        else None
    )


def _meant_platform(fact: str, name: str, is_folded: bool) -> str | None:
    if fact not in (_FAMILY, _DISTRIBUTION, _SYSTEM):
        return None
    fold = str.lower if is_folded else str
    listed = {each: family for family, names in DISTRIBUTIONS.items() for each in names if each}
    families = {fold(k): fold(v) for k, v in (table("facts", NEWEST)["families"] | listed).items()}
    domain = {
        _FAMILY: {*families.values(), *map(fold, DISTRIBUTIONS)},
        _DISTRIBUTION: set(families),
        _SYSTEM: set(SYSTEMS.values()),
    }[fact]
    if name in domain:
        return None
    # A distribution that Ansible has no family for is its own, so only a known one is ruled out.
    of_a_distribution = (families[each] for each in families if each.lower() == name.lower())
    near = slips_for(name, domain) if len(name) > _AN_ACRONYM else []
    return next(iter([*near, *(of_a_distribution if fact == _FAMILY else ())]), None)
