"""A name that this run defines nowhere, and that the project shows to be no input."""

from lintrules.findings.finding import Finding, Related
from lintrules.findings.grading import NO_FAILURE, Failure
from lintrules.findings.occurrences import Meeting, Occurrence
from lintrules.findings.reporting import GUESSED_INVENTORY
from lintrules.models.lost_names import LostNames
from lintrules.models.outside import Outside, is_assumed_to_be_set
from lintrules.models.suppliers import NOT_SUPPLIED, Suppliers
from lintrules.project.names import Use
from lintrules.remedies.renaming import read_variable
from lintrules.rules.undefined_variable.identity import ID
from lintrules.trace.trace import Trace
from lintrules.values.choices import Owner
from lintrules.values.faults import Fault, Kind
from lintrules.values.guards import NEVER


def fails(met: Meeting) -> Failure:
    trace, step, fault = met
    lost, suppliers = trace.model(LostNames), trace.model(Suppliers)
    if fault.kind is not Kind.UNDEFINED or is_assumed_to_be_set(step, fault.subject):
        return NO_FAILURE
    if _dashed_key(trace, fault):
        return met.fails().unless(suppliers.of_a_renamed_name(fault))
    if (renamed := lost.renamed(step, fault)) and not _needs_an_input(met):
        fails = met.fails().unless(suppliers.of_a_renamed_name(fault))
        return fails.as_minor("it is no input") if renamed.is_unlikely else fails
    if trace.model(Outside).supplies_any_name(step) or not (at := lost.elsewhere(fault.subject)):
        return NO_FAILURE
    is_certain = "/group_vars/" in at.path and not trace.inventory_guessed
    cured = suppliers.of_a_name_of_another_run(fault) | (NEVER if is_certain else NOT_SUPPLIED)
    fails = met.fails_beyond_doubt(curable=True).unless(cured)
    if trace.inventory_guessed:
        return fails.as_minor(GUESSED_INVENTORY)
    is_documented = trace.names.has(fault.subject, Use.DOCUMENTED)
    return fails.as_minor("it is no input, though a manual names it") if is_documented else fails


def _needs_an_input(met: Meeting) -> bool:
    """It is read only where another name is supplied, with which it is likely to come."""
    asked = (each.subject for each in met.runs.choices if each.owner is Owner.OPERATOR)
    names = {each for each in asked if each.isidentifier()} - {met.fault.subject}
    return not names <= met.trace.defined.keys()


def _dashed_key(trace: Trace, fault: Fault) -> str:
    return next((key for key in fault.options if trace.vocabulary.has_key(key)), "")


def finding(found: Occurrence) -> Finding | None:
    trace, name, lost = found.trace, found.fault.subject, found.trace.model(LostNames)
    fix, related = None, []
    if key := _dashed_key(trace, found.fault):
        message, help = f"Jinja reads '{key}' as a subtraction", f"write `['{key}']`"
    elif renamed := lost.renamed(found.step, found.fault):
        meant = renamed.unread[0]
        message = f"'{name}' is defined nowhere, and nothing reads '{meant.name}'"
        help = "if that was renamed, read its new name; otherwise define this one"
        related = [Related(meant.at, "nothing reads this")]
        fix = read_variable(found, [meant.name]) if renamed.is_clear else None
    else:
        at = lost.elsewhere(name)
        message = f"'{name}' is defined only where this run does not look"
        help = "define it for this run too, or give it a `default`"
        related = [Related(at, "defined here")] if at else []
    says = f"'{name}' is undefined"
    return found.report(
        ID,
        message,
        label="undefined",
        related=related,
        ansible_says=says,
        covers=str(related[0].at) if related else "",
        help=help,
        fix=fix,
    )
