"""A key, a field or a method that a value lacks."""

from collections.abc import Iterator

from lintrules.effects.kinds import Call, Service
from lintrules.findings.finding import Finding
from lintrules.findings.grading import NO_FAILURE, SOMETIMES, Failure
from lintrules.findings.occurrences import Meeting, Occurrence, occurrences
from lintrules.findings.unevaluated import misspellings, misspelt
from lintrules.jinja.mismatches import LIST, MAPPING
from lintrules.knowledge.releases import OLDEST
from lintrules.models.loop_items import is_of_the_item
from lintrules.models.outside import Outside, is_assumed_to_be_set
from lintrules.models.suppliers import NOT_SUPPLIED, Suppliers
from lintrules.project.misspellings import Word
from lintrules.project.near_miss import (
    closest,
    is_a_typing_slip,
    near_misses,
    slips_for,
    suggestion,
)
from lintrules.rules.undefined_variable.identity import ID
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind
from lintrules.values.guards import NEVER

_FIELDS_SHOWN = 5


def check(trace: Trace) -> Iterator[Finding | None]:
    yield from map(_missing_key, occurrences(trace, Kind.NO_KEY, judge=_lacks_the_key))
    yield from map(_nothing_selected, occurrences(trace, Kind.NO_ITEM, judge=_lacks_the_key))
    yield from map(_no_attribute, occurrences(trace, Kind.NO_ATTRIBUTE, judge=_lacks_it))
    yield from map(_no_answer, occurrences(trace, Kind.NO_ANSWER, judge=_may_be_down))
    for _, word, meant, at in misspellings(trace, Word.KEY):
        message = f"the key '{word}' is defined nowhere, but '{meant[0]}' is"
        yield misspelt(ID, at, word, meant, message, f"has no attribute '{word}'")


def _lacks_the_key(met: Meeting) -> Failure:
    trace, step, fault = met
    if fault.detail == "hostvars" and (
        trace.inventory_guessed or trace.new_hosts or fault.computed
    ):
        return NO_FAILURE
    # That is how an optional key is sometimes read.
    if met.is_ignored and not near_misses(fault.subject, fault.options):
        return NO_FAILURE
    # No value of the project can add a field to a fact or a result.
    if fault.is_closed:
        return met.fails()
    # No caller, and no condition, makes up for a slip of the pen.
    slips = () if fault.computed else slips_for(fault.subject, fault.options)
    if any(is_a_typing_slip(fault.subject, each) for each in slips):
        is_open = trace.model(Outside).may_add_a_key(step)
        return met.fails(curable=True).unless(NOT_SUPPLIED if is_open else NEVER)
    cured = trace.model(Outside).supplies_key(step) | trace.model(Suppliers).by_a_plugin()
    fails = met.fails_beyond_doubt(curable=True).unless(
        cured | trace.model(Suppliers).of_a_key(step, fault)
    )
    if trace.model(Outside).may_replace_a_variable(step):
        fails = fails.as_minor("no action of the project replaces the value")
    # A key that comes from a variable may be a placeholder for the operator to replace.
    return fails.only(SOMETIMES) if fault.computed and not fault.of_the_platform else fails


def _missing_key(found: Occurrence) -> Finding | None:
    fault = found.fault
    otherwise = (
        "add the key, or give it a `default`; a stronger mapping replaces a weaker one whole"
    )
    if fault.is_closed:
        otherwise = f"it has {', '.join(fault.options[:_FIELDS_SHOWN])} and more"
    if fault.is_closed and len(fault.options) == 1:
        otherwise = f"did you mean '{fault.options[0]}'?"
    if fault.is_closed and not fault.options:
        otherwise = "it is text that only spells a mapping; add `| from_yaml`"
    return found.report(
        ID,
        f"{repr(fault.detail) if fault.detail else 'this mapping'} has no key '{fault.subject}'",
        label="undefined",
        cause="this value wins, and lacks the key",
        covers=str(fault.cause) if fault.computed and fault.cause else "",
        ansible_says=f"object of type 'dict' has no attribute '{fault.subject}'",
        help=suggestion(closest(fault.subject, fault.options), otherwise),
    )


def _nothing_selected(found: Occurrence) -> Finding | None:
    end = found.fault.subject
    return found.report(
        ID,
        f"no entry passes this selection, so it has no {end}",
        label="undefined",
        ansible_says=f"No {end} item, sequence was empty",
        help="give it a `default`, or mend the test",
    )


def _lacks_it(met: Meeting) -> Failure:
    trace, step, fault = met
    if is_of_the_item(step, fault) or is_assumed_to_be_set(step, fault.subject):
        return NO_FAILURE
    if fault.options == (MAPPING,):
        return met.fails().only(trace.since(OLDEST))
    fails = met.fails_beyond_doubt(curable=True)
    is_a_sample = fault.is_of_nothing or (fault.cause and "/defaults/" in fault.cause.path)
    return fails.unless(trace.model(Outside).fills_a_placeholder(step)) if is_a_sample else fails


def _no_attribute(found: Occurrence) -> Finding | None:
    name, owner, (noun,) = found.fault.subject, found.fault.detail, found.fault.options
    message = f"{repr(owner) if owner else 'this'} is {noun}, which has no '{name}'"
    help = "read it of each entry" if noun == LIST else "give it a mapping, or use it as it is"
    if noun == MAPPING:
        message, help = f"only Python 2 has `{name}`", "write `items`, `keys`, `values` or `in`"
    return found.report(
        ID,
        message,
        label="undefined",
        cause="the value comes from here",
        ansible_says=f"has no attribute '{name}'",
        help=help,
    )


def _may_be_down(met: Meeting) -> Failure:
    """Not if a request of the same file has just been answered."""
    trace, step, _ = met
    calls = (each for each, _ in trace.effects(Call) if each.task.at.path == step.task.at.path)
    earlier = [each.index for each in calls if each.host is step.host and each.turn < step.turn]
    starts = (each.index for each, _ in trace.effects(Service))
    is_up = bool(earlier) and not any(earlier[-1] < index < step.index for index in starts)
    return NO_FAILURE if is_up else met.fails()


def _no_answer(found: Occurrence) -> Finding | None:
    name = found.fault.subject
    return found.report(
        ID,
        f"a request that is refused gives no '{name}.json', which ends the task without a retry",
        label="undefined",
        ansible_says="object of type 'dict' has no attribute 'json'",
        help=f"start the condition with `{name}.json is defined and`",
    )
