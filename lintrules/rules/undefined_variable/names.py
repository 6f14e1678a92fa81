"""A name that no definition reaches."""

import os
from collections.abc import Iterator
from dataclasses import replace

from lintrules.findings.finding import Finding, Related, Variable
from lintrules.findings.grading import NO_FAILURE, Failure
from lintrules.findings.occurrences import Meeting, Occurrence, occurrences
from lintrules.findings.reporting import as_one
from lintrules.findings.unevaluated import misspellings, misspelt
from lintrules.knowledge.facts import LOOP_NAMES
from lintrules.models import unlisted_hosts
from lintrules.models.near_names import NearNames
from lintrules.models.outside import Outside
from lintrules.models.suppliers import NOT_IN_AN_INVENTORY, OF_A_HOST, Suppliers
from lintrules.project.misspellings import Word
from lintrules.remedies.renaming import read_variable
from lintrules.rules.undefined_variable import lost
from lintrules.rules.undefined_variable.identity import ID
from lintrules.syntax.position import Position
from lintrules.trace.trace import Trace
from lintrules.values.choices import Owner
from lintrules.values.conditions import asks_if_defined, is_supplied
from lintrules.values.faults import Fault, Kind
from lintrules.values.guards import ALWAYS
from lintrules.values.ordering import is_of_a_version
from lintrules.values.terms import has_holes
from lintrules.variables.definitions import Source

_OF_A_ROLE = ("role_path", "role_name")


def check(trace: Trace) -> Iterator[Finding | None]:
    by_cause: dict[str, list[Finding | None]] = {}
    found_here = occurrences(trace, Kind.UNDEFINED, Kind.NO_HOST_VARIABLE, judge=_fails)
    # Of several with one cause the first is shown, and one in a `no_log` task would say nothing.
    for found in sorted(found_here, key=lambda each: each.step.outcome.no_log):
        if cause := _one_cause(found):
            by_cause.setdefault(cause, []).append(_out_of_reach(found))
        elif found.fault.subject in _OF_A_ROLE or _documented_default(found.meeting):
            yield _never_set(found)
        elif _is_known(trace, found.fault):
            yield _out_of_reach(found)
        elif trace.model(NearNames).of(found.fault):
            yield _misspelt(found)
        else:
            by_cause.setdefault(found.fault.subject, []).append(lost.finding(found))
    yield from map(as_one, by_cause.values())
    yield from map(_before_the_hosts, occurrences(trace, Kind.HOST_ONLY, judge=_needs_a_host))
    for _, word, meant, at in misspellings(trace, Word.VARIABLE):
        message = f"'{word}' is defined nowhere, but '{meant[0]}' is"
        slip = misspelt(ID, at, word, meant, message, f"'{word}' is undefined")
        # No run need reach the place.
        yield slip and replace(slip, variable=Variable(word))


def _one_cause(found: Occurrence) -> str:
    """The task, or the file of variables, that is skipped in some runs."""
    cause, definition = found.fault.cause, found.trace.defined.get(found.fault.subject)
    if not (cause and definition):
        return ""
    return (
        str(cause)
        if definition.source in (Source.FACT, Source.REGISTERED)
        else os.path.dirname(cause.path)
    )


def _is_known(trace: Trace, fault: Fault) -> bool:
    return fault.subject in trace.defined or fault.subject == "ansible_host"


def _documented_default(met: Meeting) -> Position | None:
    role, name = met.step.context.role, met.fault.subject
    return role.documented_defaults.get(name) if role and name not in met.trace.defined else None


def _never_set(found: Occurrence) -> Finding | None:
    name, documented = found.fault.subject, _documented_default(found.meeting)
    reason = (
        "a default in argument_specs sets no variable" if documented else "this task is in no role"
    )
    return found.report(
        ID,
        f"'{name}' is undefined: {reason}",
        label="undefined",
        related=[Related(documented, "this only documents it")] if documented else [],
        ansible_says=f"'{name}' is undefined",
        help="add it to the role's defaults" if documented else "start from `playbook_dir`",
    )


def _needs_a_host(met: Meeting) -> Failure:
    return met.fails().unless(met.trace.model(Suppliers).before_the_hosts(met.fault.subject))


def _before_the_hosts(found: Occurrence) -> Finding | None:
    name = found.fault.subject
    return found.report(
        ID,
        f"'{name}' belongs to a host, and Ansible reads this before it has any",
        label="undefined",
        cause="defined here, for hosts",
        ansible_says=f"'{name}' is undefined",
        help="define it in the play or with -e; for tasks, use an include in place of the import",
    )


def _fails(met: Meeting) -> Failure:
    trace, step, fault = met
    suppliers = trace.model(Suppliers)
    if fault.subject in LOOP_NAMES or suppliers.is_the_login_user(step, fault.subject):
        return NO_FAILURE
    if fault.subject in _OF_A_ROLE:
        return met.fails().unless(trace.model(Outside).calls_it_as_a_role())
    if _documented_default(met):
        fails = met.fails(curable=True).unless(suppliers.of_a_documented_default(step, fault))
    elif _is_known(trace, fault):
        fails = _fails_out_of_reach(met)
    elif near := trace.model(NearNames).of(fault):
        fails = met.fails().unless(suppliers.of_a_slip(step, fault, near[0]))
    elif (fails := lost.fails(met)) is NO_FAILURE:
        suppliers.note_input(step, fault)
        return NO_FAILURE
    if not trace.model(NearNames).of(fault) or _is_known(trace, fault):
        fails = _as_far_as_it_matters(met, fails)
    if suppliers.is_input(fault.subject) and not fault.cause:
        suppliers.note_input(step, fault)
    # Whether a gap supplies it has been judged above.
    return fails._replace(given=(*fails.given, ~is_supplied(fault.subject)))


def _as_far_as_it_matters(met: Meeting, fails: Failure) -> Failure:
    trace, step, fault = met
    outside = trace.model(Outside)
    if outside.allows_for_the_miss(step, fault):
        return fails.as_minor("nothing that could not be followed cures it")
    if fault.cause and _comes_with_another_input(met):
        return fails.as_minor("inputs that go together are not given together")
    if fault.cause and (_is_set_in_a_loop(met) or unlisted_hosts.lacks_it_by_chance(step, fault)):
        return fails.as_minor("the run should go on where that task is skipped")
    if NOT_IN_AN_INVENTORY.choices <= fails.reached.choices and not fault.cause:
        if unlisted_hosts.has_a_private_inventory(trace, step):
            return fails.as_minor("the inventory that is kept elsewhere lacks it too")
    if trace.model(Suppliers).may_stand_in_for_the_task(step, fault):
        return fails.as_minor("the task is not skipped because the name is given already")
    if outside.supplies_what_goes_with_the_switch(step) and _is_known(trace, fault):
        return fails.as_minor("whoever turns the switch on leaves out what goes with it")
    if not fault.cause and trace.model(Suppliers).has_a_file_to_fill_in:
        return fails.as_minor("it does not belong in the file that its user is to fill in")
    return fails


def _comes_with_another_input(met: Meeting) -> bool:
    """Its task sets several names, and is skipped where one of the others is there already."""
    asked = {each.subject for each in met.fault.bad.choices if asks_if_defined(each)}
    if not (cause := met.fault.cause) or not (asked := asked - {met.fault.subject}):
        return False
    writers = (each for each in met.trace.reached if each.module == "set_fact")
    return any(each.holds(cause) and not asked.isdisjoint(each.arguments) for each in writers)


def _is_set_in_a_loop(met: Meeting) -> bool:
    if not (cause := met.fault.cause) or met.fault.bad is ALWAYS:
        return False
    return any(each.loop and each.holds(cause) for each in met.trace.reached)


def _fails_out_of_reach(met: Meeting) -> Failure:
    trace, step, fault = met
    suppliers, definition = trace.model(Suppliers), trace.defined.get(fault.subject)
    source = definition.source if definition else Source.INVENTORY
    cured = suppliers.of_a_name_out_of_reach(step, fault, definition)
    if source in OF_A_HOST:
        if source is not Source.INVENTORY and unlisted_hosts.may_have_set_it(trace, step, fault):
            return NO_FAILURE
        if fault.cause and (met.is_ignored or _needs_another_version(fault)):
            return NO_FAILURE
        fails = met.fails_beyond_doubt(curable=True).unless(cured)
        # Files that go by distribution show which ones the project is for.
        by_distribution = any(each.subject == "ansible_distribution" for each in fault.bad.choices)
        is_chosen = source is Source.INCLUDED and by_distribution
        return fails._replace(if_supported=True) if is_chosen else fails
    if definition and met.is_undecided and suppliers.may_be_meant_for_others(step, definition):
        return NO_FAILURE
    judged = met.fails_beyond_doubt if fault.cause else met.fails
    return judged(curable=True).unless(cured)


def _needs_another_version(fault: Fault) -> bool:
    """Whoever supplies a version picks one that the project supports."""
    return any(each.owner is Owner.OPERATOR and is_of_a_version(each) for each in fault.bad.choices)


def _out_of_reach(found: Occurrence) -> Finding | None:
    fault, name = found.fault, found.fault.subject
    definition = found.trace.defined.get(name)
    help = "define it where this task sees it, or give it a `default`"
    if fault.kind is Kind.NO_HOST_VARIABLE:
        host = "this host" if has_holes(fault.detail) else fault.detail
        message = f"hostvars has no '{name}' for {host}"
        help = "define it in the inventory; hostvars holds no variables of plays or roles"
        if fault.detail in found.step.play.waiting and name in found.trace.set_names:
            message += ", which is in a later batch"
            help = "set it in an earlier play, without `serial`"
    elif fault.cause and definition and definition.source not in (Source.FACT, Source.REGISTERED):
        message = f"'{name}' is undefined in the runs that load no file which defines it"
    elif fault.cause or found.trace.model(Suppliers).is_switched_off(found.step, name):
        message = f"'{name}' is undefined in the runs that skip the task which defines it"
    else:
        message = f"'{name}' is undefined here, though this run defines it elsewhere"
    elsewhere = (
        [Related(definition.at, f"defined only here, by {definition.source.value}")]
        if definition
        else []
    )
    return found.report(
        ID,
        message,
        label="undefined",
        cause="defined here, under a condition",
        related=[] if fault.cause else elsewhere,
        kin=f"{name} {_role_or_file(found)}",
        ansible_says=f"'{name}' is undefined",
        help=help,
    )


def _role_or_file(found: Occurrence) -> str:
    role = found.step.context.role
    return role.path if role else found.step.task.at.path


def _misspelt(found: Occurrence) -> Finding | None:
    name, near = found.fault.subject, found.trace.model(NearNames).of(found.fault)
    meant = found.trace.defined.get(near[0])
    return found.report(
        ID,
        f"'{name}' is defined nowhere, but '{near[0]}' is",
        label="undefined",
        related=[Related(meant.at, "the name that is defined")] if meant else [],
        ansible_says=f"'{name.partition('-')[0]}' is undefined",
        help=f"did you mean '{near[0]}'? If it is supplied at run time, declare it in the settings",
        fix=read_variable(found, near),
    )
