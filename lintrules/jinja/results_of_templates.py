"""The value of a templated string, from the parts that it has put out. Releases differ here."""

from functools import partial
from typing import cast

from lintrules.jinja.evaluation import Evaluation
from lintrules.jinja.operations import Range, join
from lintrules.knowledge.releases import Change
from lintrules.project.inventory_sources import python_literal
from lintrules.values.faults import Kind
from lintrules.values.guarded import Guarded, joined
from lintrules.values.terms import HOLE, Unknown, Value, derive, has_holes, is_known
from lintrules.values.upgrades import ListFromText, MappingFromText, WasNone, WasNumber

_SPELLING = ("[", "{", "True", "False")
_FACT_WORDS = {"true": True, "yes": True, "false": False, "no": False}


def stays_as_it_is(value: Value) -> bool:
    """Whether no release converts it, if it is all that a template puts out. Most are such."""
    if isinstance(value, str):
        return not (has_holes(value) or value.lstrip().startswith(_SPELLING))
    return isinstance(value, (bool, dict)) or type(value) is list


def value_of_output(
    evaluation: Evaluation, output: list[Value], is_one_name: bool, may_spell: bool
) -> Value:
    """`may_spell` is false where the last filter says that text is meant."""
    if len(output) == 1 and type(output[0]) is Range:
        evaluation.fail_from(
            Change.RANGES_NOT_STORED, Kind.WRONG_TYPE, "range", "a range cannot be a value"
        )
        return list(output[0])
    if evaluation.release.has(Change.TEXT_STAYS_TEXT):
        parts = [part for part in output if part is not None]
        for part in parts if parts[1:] else ():
            evaluation.read_whole(part)
        return _whole_text(join(parts)) if parts[1:] else parts[0] if parts else None
    if is_one_name and output == [None]:
        return evaluation.project.config.get("null_representation")
    output = [_convertible(part) for part in output]
    solid = [part for part in output if not isinstance(part, str) or part.strip()]
    if len(output) == 1 and (not may_spell or (is_one_name and not _may_be_text(output[0]))):
        return output[0]
    if len(solid) == 1 and type(solid[0]) is Guarded:
        return evaluation.each(partial(_converted, evaluation, is_one_name), solid[0])
    if len(solid) == 1 and isinstance(one := solid[0], (list, dict, bool, Unknown)):
        return _from_text(one) if output[1:] and isinstance(one, (list, dict)) else one
    whole = output[0] if len(output) == 1 else join(output) if output else None
    return _converted(evaluation, is_one_name, whole)


def _convertible(part: Value) -> Value:
    if type(part) is Unknown and part.shape.of_type in (str, int):
        return part.with_shape(part.shape._replace(may_be_converted=True))
    return part


def _may_be_text(value: Value) -> bool:
    """Of the kind that is converted."""
    arms = value.arms if type(value) is Guarded else [(None, value)]
    return any(isinstance(arm, str) and arm.startswith(_SPELLING) for _, arm in arms)


def _whole_text(text: Value) -> Value:
    """Text that is nothing but holes may be one value of any type, with the others empty."""
    return (
        derive("text", text)
        if isinstance(text, str) and has_holes(text) and not HOLE.sub("", text)
        else text
    )


def _converted(evaluation: Evaluation, keeps_type: bool, value: Value) -> Value:
    """As older releases did, by way of text."""
    if not (keeps_type or evaluation.project.config.flag("jinja2_native")):
        if value is None:
            return WasNone()
        if type(value) in (int, float):
            return WasNumber(value)
    if not isinstance(value, str):
        return value
    spelled = value.strip()
    if not (spelled.startswith(("[", "{")) or spelled in ("True", "False")):
        return derive("text", spelled) if has_holes(value) and not HOLE.sub("", spelled) else value
    if has_holes(value):
        return derive("literal", value)
    literal = cast(Value, python_literal(spelled))
    if isinstance(literal, bool):
        return _until_text_stays(evaluation, literal, value)
    return _from_text(literal) if isinstance(literal, (list, dict)) else value


def _from_text(value: list[Value] | dict[Value, Value]) -> Value:
    return ListFromText(value) if isinstance(value, list) else MappingFromText(value)


def _until_text_stays(evaluation: Evaluation, truth: bool, text: str) -> Value:
    later = evaluation.since(Change.TEXT_STAYS_TEXT)
    return joined([(~later, truth), (later, text)])


def as_fact(evaluation: Evaluation, value: Value) -> Value:
    """What `set_fact` stores."""
    if evaluation.release.has(Change.TEXT_STAYS_TEXT) or evaluation.project.config.flag(
        "jinja2_native"
    ):
        return value

    def stored(arm: Value) -> Value:
        if isinstance(arm, str) and is_known(arm) and arm.lower() in _FACT_WORDS:
            return _until_text_stays(evaluation, _FACT_WORDS[arm.lower()], arm)
        return arm

    return evaluation.each(stored, value) if type(value) is Guarded else stored(value)
