import os
from collections.abc import Iterator

from lintrules.findings.finding import Finding, Related
from lintrules.findings.grading import NO_FAILURE, SOMETIMES, Failure
from lintrules.findings.occurrences import Meeting, Occurrence, occurrences
from lintrules.findings.reporting import as_one
from lintrules.findings.unevaluated import misspellings, misspelt
from lintrules.jinja.mismatches import LIST, MAPPING
from lintrules.knowledge.facts import LOOP_NAMES
from lintrules.knowledge.releases import OLDEST
from lintrules.models.loop_items import is_of_the_item
from lintrules.models.lost_names import LostNames
from lintrules.models.near_names import NearNames
from lintrules.models.outside import Outside
from lintrules.models.suppliers import NOT_SUPPLIED, OF_A_HOST, Suppliers
from lintrules.project.misspellings import Word
from lintrules.project.near_miss import is_a_typing_slip, near_misses, slips_for, suggestion
from lintrules.remedies.renaming import read_variable
from lintrules.rules.rule import Message, Rule
from lintrules.syntax.position import Position
from lintrules.trace.trace import Trace
from lintrules.values.conditions import is_supplied
from lintrules.values.faults import Fault, Kind
from lintrules.values.guards import NEVER
from lintrules.values.terms import has_holes
from lintrules.values.upgrades import from_release
from lintrules.variables.definitions import Source

ID = "undefined-variable"
_FIELDS_SHOWN = 5
_OF_A_ROLE = ("role_path", "role_name")


def check(trace: Trace) -> Iterator[Finding | None]:
    by_cause: dict[str, list[Finding | None]] = {}
    for found in occurrences(trace, Kind.UNDEFINED, Kind.NO_HOST_VARIABLE, judge=_fails):
        if cause := _one_cause(found):
            by_cause.setdefault(cause, []).append(_out_of_reach(found))
        elif found.fault.subject in _OF_A_ROLE or _documented_default(found.meeting):
            yield _never_set(found)
        elif _is_known(trace, found.fault):
            yield _out_of_reach(found)
        else:
            yield _misspelt(found) if trace.model(NearNames).of(found.fault) else _lost(found)
    for kind, word, meant, at in misspellings(trace, Word.VARIABLE, Word.KEY):
        what, says = f"the key '{word}'", f"has no attribute '{word}'"
        if kind is Word.VARIABLE:
            what, says = f"'{word}'", f"'{word}' is undefined"
        yield misspelt(ID, at, word, meant, f"{what} is defined nowhere, but '{meant[0]}' is", says)
    yield from map(as_one, by_cause.values())
    yield from map(_missing_key, occurrences(trace, Kind.NO_KEY, judge=_lacks_the_key))
    yield from map(_before_the_hosts, occurrences(trace, Kind.HOST_ONLY, judge=_needs_a_host))
    yield from map(_nothing_selected, occurrences(trace, Kind.NO_ITEM, judge=_lacks_the_key))
    yield from map(_no_attribute, occurrences(trace, Kind.NO_ATTRIBUTE, judge=_lacks_it))
    yield from map(_no_answer, occurrences(trace, Kind.NO_ANSWER))


def _lacks_it(met: Meeting) -> Failure:
    trace, step, fault = met
    if is_of_the_item(step, fault):
        return NO_FAILURE
    if fault.options == (MAPPING,):
        stated = min(trace.chosen_release.stated, trace.release)
        return met.fails().only(from_release(stated, OLDEST))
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


def _no_answer(found: Occurrence) -> Finding | None:
    name = found.fault.subject
    return found.report(
        ID,
        f"a request that is refused gives no '{name}.json', which ends the task without a retry",
        label="undefined",
        ansible_says="object of type 'dict' has no attribute 'json'",
        help=f"start the condition with `{name}.json is defined and`",
    )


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


def _nothing_selected(found: Occurrence) -> Finding | None:
    end = found.fault.subject
    return found.report(
        ID,
        f"no entry passes this selection, so it has no {end}",
        label="undefined",
        ansible_says=f"No {end} item, sequence was empty",
        help="give it a `default`, or mend the test",
    )


def _fails(met: Meeting) -> Failure:
    trace, step, fault = met
    suppliers = trace.model(Suppliers)
    if fault.subject in LOOP_NAMES or suppliers.is_the_login_user(step, fault.subject):
        return NO_FAILURE
    if fault.subject in _OF_A_ROLE:
        return NO_FAILURE if trace.lone_role else met.fails()
    if _documented_default(met):
        fails = met.fails(curable=True).unless(suppliers.of_a_documented_default(step, fault))
    elif _is_known(trace, fault):
        fails = _fails_out_of_reach(met)
    elif near := trace.model(NearNames).of(fault):
        fails = met.fails().unless(suppliers.of_a_slip(step, fault, near[0]))
    elif (fails := _fails_as_lost(met)) is NO_FAILURE:
        suppliers.note_input(step, fault)
        return NO_FAILURE
    if suppliers.is_input(fault.subject) and not fault.cause:
        suppliers.note_input(step, fault)
    # Whether a gap supplies it has been judged above.
    return fails._replace(given=(*fails.given, ~is_supplied(fault.subject)))


def _fails_as_lost(met: Meeting) -> Failure:
    trace, step, fault = met
    lost, suppliers = trace.model(LostNames), trace.model(Suppliers)
    if fault.kind is not Kind.UNDEFINED:
        return NO_FAILURE
    if _dashed_key(trace, fault) or lost.renamed(step, fault):
        return met.fails().unless(NOT_SUPPLIED)
    if step.host.invented or step.side or not (at := lost.elsewhere(fault.subject)):
        return NO_FAILURE
    is_certain = "/group_vars/" in at.path and not trace.inventory_guessed
    cured = suppliers.of_a_name_of_another_run(fault) | (NEVER if is_certain else NOT_SUPPLIED)
    return met.fails_beyond_doubt(curable=True).unless(cured)


def _dashed_key(trace: Trace, fault: Fault) -> str:
    return next((key for key in fault.options if trace.vocabulary.has_key(key)), "")


def _lost(found: Occurrence) -> Finding | None:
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


def _fails_out_of_reach(met: Meeting) -> Failure:
    trace, step, fault = met
    suppliers, definition = trace.model(Suppliers), trace.defined.get(fault.subject)
    source = definition.source if definition else Source.INVENTORY
    cured = suppliers.of_a_name_out_of_reach(step, fault, definition)
    if source in OF_A_HOST:
        # An earlier batch has been through the whole play.
        is_anothers = fault.kind is Kind.NO_HOST_VARIABLE and fault.detail != step.host.name
        if is_anothers and step.play.rolling and source is not Source.INVENTORY:
            return NO_FAILURE
        return met.fails_beyond_doubt(curable=True).unless(cured)
    if definition and met.is_undecided and suppliers.may_be_meant_for_others(step, definition):
        return NO_FAILURE
    fails = met.fails_beyond_doubt if fault.cause else met.fails
    return fails(curable=True).unless(cured)


def _out_of_reach(found: Occurrence) -> Finding | None:
    fault, name = found.fault, found.fault.subject
    definition = found.trace.defined.get(name)
    help = "define it where this task sees it, or give it a `default`"
    if fault.kind is Kind.NO_HOST_VARIABLE:
        host = "this host" if has_holes(fault.detail) else fault.detail
        message = f"hostvars has no '{name}' for {host}"
        help = "define it in the inventory; hostvars holds no variables of plays or roles"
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
        ansible_says=f"'{name}' is undefined",
        help=help,
    )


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
    if not fault.computed and any(
        is_a_typing_slip(fault.subject, each) for each in slips_for(fault.subject, fault.options)
    ):
        return met.fails(curable=True).unless(
            NOT_SUPPLIED if trace.lone_role or step.side else NEVER
        )
    cured = trace.model(Outside).supplies_key(step) | trace.model(Suppliers).by_a_plugin()
    fails = met.fails_beyond_doubt(curable=True).unless(cured)
    # A key that comes from a variable may be a placeholder for the operator to replace.
    return fails.only(SOMETIMES) if fault.computed and not fault.of_the_platform else fails


def _missing_key(found: Occurrence) -> Finding | None:
    fault = found.fault
    otherwise = (
        "add the key, or give it a `default`; a stronger mapping replaces a weaker one whole"
    )
    if fault.is_closed:
        otherwise = f"it has {', '.join(fault.options[:_FIELDS_SHOWN])} and more"
    if fault.is_closed and not fault.options:
        otherwise = "it is text that only spells a mapping; add `| from_yaml`"
    return found.report(
        ID,
        f"{repr(fault.detail) if fault.detail else 'this mapping'} has no key '{fault.subject}'",
        label="undefined",
        cause="this value wins, and lacks the key",
        covers=str(fault.cause) if fault.computed and fault.cause else "",
        ansible_says=f"object of type 'dict' has no attribute '{fault.subject}'",
        help=suggestion(
            slips_for(fault.subject, fault.options)
            or list(fault.options[:1] if len(fault.options) == 1 and fault.is_closed else ()),
            otherwise,
        ),
    )


RULE = Rule(
    ID,
    "No definition reaches the place where a variable is read",
    """
    It is an error when this run loads a definition for another host, role or play but none for
    this read, or when a known mapping, a result, a fact or another host's `hostvars` lacks the key.
    It is a warning when some platform or switch skips the task that defines the name, or when the
    name is defined nowhere but nearly matches one that is.

    A name that is defined nowhere and resembles nothing is taken for an input, from `-e`, a vault
    or a caller; so is one in `argument_specs`, one that the project asserts or tests to be defined,
    and one that its shell scripts pass with `-e`. The summary lists inputs once. A default that a
    `fail` or `assert` refuses is unknown from there on. An encrypted file may define a name that
    looks like a secret, and an absent role one with its prefix.
    """,
    bad="""
    -- hosts.ini --
    [web]
    web1
    [db]
    db1 db_port=5433
    -- site.yml --
    - hosts: web
      tasks:
        - debug: msg="port {{ db_port }}"
    """,
    good="""
    -- hosts.ini --
    [web]
    web1
    [db]
    db1 db_port=5433
    -- site.yml --
    - hosts: web
      tasks:
        - debug: msg="port {{ hostvars['db1'].db_port }}"
    """,
    check=check,
    messages=(Message(r"is undefined|has no attribute|undefined variable", weak=True),),
    fixable=True,
)
