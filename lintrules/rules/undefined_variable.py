import os
import re
from collections.abc import Iterator

from lintrules.findings.finding import Finding, Related
from lintrules.findings.reporting import Occurrence, occurrences
from lintrules.models.files import is_within
from lintrules.project.near_miss import near_misses, one_word_apart, suggestion
from lintrules.remedies.renaming import read_variable
from lintrules.rules.rule import Message, Rule
from lintrules.secrecy.names import is_secret_name
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind
from lintrules.variables.definitions import Definition, Source

ID = "undefined-variable"
_IN_ROLE_VARIABLES = re.compile(r"/roles/.*/(?:defaults|vars)/")
_MAGIC = ("inventory_hostname", "inventory_hostname_short", "inventory_dir", "playbook_dir")
_OF_A_HOST = (Source.INVENTORY, Source.FACT, Source.REGISTERED, Source.INCLUDED)


def check(trace: Trace) -> Iterator[Finding]:
    expected = trace.declared_inputs | trace.session.evaluator.tested_names
    for found in occurrences(trace, Kind.UNDEFINED, Kind.NO_HOST_VARIABLE):
        name = found.fault.subject
        if name == "item":
            continue
        is_input = name in expected or name in trace.session.vocabulary.passed_by_scripts
        if not is_input and (definition := trace.defined.get(name)):
            report = _out_of_reach(found, definition)
        elif name == "ansible_host" and not found.step.side:
            report = _out_of_reach(found, None)
        else:
            report = None if is_input else _misspelt(found)
            if report is None and not found.step.side and not trace.lone_role:
                trace.inputs.add(found.fault)
        if report:
            yield report
    for found in occurrences(trace, Kind.NO_KEY):
        if not found.step.side and not found.is_undecided and not trace.lone_role:
            yield _missing_key(found)


def _assumptions(trace: Trace) -> list[str]:
    return ["no vars plugin defines it"] if trace.project.plugins.has_vars_plugin else []


def _out_of_reach(found: Occurrence, definition: Definition | None) -> Finding | None:
    fault, step, name = found.fault, found.step, found.fault.subject
    of_a_host = definition is None or definition.source in _OF_A_HOST
    # Whoever turns a switch on supplies its variables, and an invented host may be in any group.
    excuses = step.host.invented + found.is_undecided + of_a_host
    of_a_role = definition is not None and definition.source in (Source.DEFAULTS, Source.ROLE_VARS)
    if (step.side and not of_a_role) or excuses > 1:
        return None
    if definition and of_a_role and _is_for_another_caller(found, definition):
        return None
    if step.side and found.trace.session.vocabulary.offers(name):
        return None
    if fault.kind is Kind.NO_HOST_VARIABLE:
        # An earlier batch has been through the whole play.
        if step.play.rolling and of_a_host and fault.detail != step.host.name and definition:
            if definition.source is not Source.INVENTORY:
                return None
        if step.host.invented and (definition is None or definition.source is not Source.DEFAULTS):
            return None
        whom = "this host" if step.host.invented else fault.detail
        message = f"hostvars has no '{name}' for {whom}"
        help = "define it in the inventory; hostvars holds no variables of plays or roles"
    else:
        message = f"'{name}' is undefined here, though this run defines it elsewhere"
        help = "define it where this task sees it, or give it a `default`"
    assumed = _assumptions(found.trace)
    if step.host.invented:
        assumed.append("no inventory defines it")
    return found.report(
        ID,
        message,
        label="undefined",
        curable=True,
        assumptions=assumed,
        related=[Related(definition.at, f"defined only here, by {definition.source.value}")]
        if definition
        else [],
        ansible_says=f"'{name}' is undefined",
        help=help,
    )


def _is_for_another_caller(found: Occurrence, definition: Definition) -> bool:
    """A shared task or role may read, under a condition, what only one of its callers has."""
    if not found.is_undecided:
        return False
    role = found.step.context.role
    if role and len(found.step.context.roles) > 1:
        home = os.path.dirname(os.path.dirname(definition.at.path))
        if found.trace.session.vocabulary.is_named_by_tasks_of(home, role.name):
            return True
    return any(
        step.task is found.step.task
        and any(is_within(definition.at.path, each.path) for each in step.context.roles)
        for step in found.trace.steps
    )


def _misspelt(found: Occurrence) -> Finding | None:
    trace, fault, name = found.trace, found.fault, found.fault.subject
    vocabulary, cache = trace.session.vocabulary, trace.session.cache
    if ("near", name) not in cache:
        near = [fault.detail] if "-" in name else near_misses(name, (*trace.defined, *_MAGIC))
        longer = [each for each in trace.defined if each.rpartition("_")[0] == name]
        if not near and len(longer) == 1 and "_" in name and vocabulary.occurrences(longer[0]) == 1:
            near = longer
        if (
            not near
            and _IN_ROLE_VARIABLES.search(fault.at.path)
            and vocabulary.occurrences(name) == 1
        ):
            # A role's own values seldom rest on an input that nothing else so much as mentions.
            near = (
                one_word_apart(name, trace.defined)
                if not is_secret_name(name.rpartition("_")[2])
                else []
            )
        cache["near", name] = [] if near and vocabulary.defines(name) and "-" not in name else near
    near = [each for each in cache["near", name] if each in trace.defined or each in _MAGIC]
    if not near:
        return None
    meant = trace.defined.get(near[0])
    return found.report(
        ID,
        f"'{name}' is defined nowhere, but '{near[0]}' is",
        label="undefined",
        hazard=True,
        related=[Related(meant.at, "the name that is defined")] if meant else [],
        ansible_says=f"'{name.partition('-')[0]}' is undefined",
        help=f"did you mean '{near[0]}'? If it is supplied at run time, declare it in the settings",
        fix=read_variable(found, near),
    )


def _missing_key(found: Occurrence) -> Finding:
    fault = found.fault
    near = near_misses(fault.subject, fault.options)
    return found.report(
        ID,
        f"{repr(fault.detail) if fault.detail else 'this mapping'} has no key '{fault.subject}'",
        label="undefined",
        cause="this value wins, and lacks the key",
        # A key that comes from a variable may be a placeholder for the operator to replace.
        hazard=fault.computed,
        covers=str(fault.cause) if fault.computed else "",
        curable=True,
        assumptions=_assumptions(found.trace),
        ansible_says=f"object of type 'dict' has no attribute '{fault.subject}'",
        help=suggestion(
            near,
            "add the key, or give it a `default`; a stronger mapping replaces a weaker one whole",
        ),
    )


RULE = Rule(
    ID,
    "No definition reaches the place where a variable is read",
    """
    It is an error when this run loads a definition for another host, role or play but none for
    this read, or when a known mapping or another host's `hostvars` lacks the key. It is a warning
    when the name is defined nowhere but nearly matches one that is.

    A name that is defined nowhere and resembles nothing is taken for an input, from `-e`, a vault
    or a caller; so is one in `argument_specs`, one that the project asserts or tests to be defined,
    and one that its shell scripts pass with `-e`. The summary lists inputs once. A default that a
    `fail` or `assert` refuses is unknown from there on. After an encrypted file or an absent role,
    any name may be defined, and none is reported.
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
