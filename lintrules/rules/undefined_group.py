import re
from collections.abc import Iterator

from lintrules.findings.finding import Finding
from lintrules.findings.grading import NO_FAILURE, SOMETIMES, Failure
from lintrules.findings.occurrences import Meeting, Occurrence, occurrences
from lintrules.findings.reporting import GUESSED_INVENTORY, as_one
from lintrules.findings.unevaluated import misspellings, misspelt
from lintrules.models.other_inventories import is_a_sample_among_others, is_in_another_inventory
from lintrules.models.outside import Outside
from lintrules.project.misspellings import Word
from lintrules.project.near_miss import near_misses, suggestion
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind

ID = "undefined-group"
# A group that is read this often is no slip: the run is meant for an inventory that has it.
_MANY_READS = 4
_FOR_THIS_INVENTORY = "it is not run with the inventory that has this name"


def check(trace: Trace) -> Iterator[Finding | None]:
    by_group: dict[str, list[Occurrence]] = {}
    for found in occurrences(trace, Kind.NO_GROUP, Kind.EMPTY_GROUP, judge=_fails):
        by_group.setdefault(found.fault.subject, []).append(found)
    for reads in by_group.values():
        found = reads[0]
        fault, group = found.fault, found.fault.subject
        absent = fault.kind is Kind.NO_GROUP
        near = near_misses(group, fault.options)
        relied_on = absent and not near and len({each.fault.at for each in reads}) >= _MANY_READS
        # What was only recognised may be a pattern, to which users add the groups that they need.
        if trace.other_groups is not None and group not in trace.other_groups:
            if relied_on or trace.vocabulary.documents_group(group):
                continue
        yield as_one([_finding(each, near) for each in reads])
    for _, group, meant, at in misspellings(trace, Word.GROUP):
        message = f"nothing in the project has a group '{group}'"
        yield misspelt(ID, at, group, meant, message, f"has no attribute '{group}'")
    for found in occurrences(trace, Kind.NO_HOSTS, judge=_matches_nothing):
        name = found.fault.subject
        yield found.report(
            ID,
            f"no host or group is called '{name}', so it adds no host to this play",
            ansible_says=f"Could not match supplied host pattern, ignoring: {name}",
            help=suggestion(list(found.fault.options), ""),
        )


def _matches_nothing(met: Meeting) -> Failure:
    if met.fault.subject in (met.trace.other_groups or ()):
        return NO_FAILURE
    if met.trace.other_groups is not None and met.trace.vocabulary.documents_group(
        met.fault.subject
    ):
        return NO_FAILURE
    if met.trace.absent_inventories or is_in_another_inventory(met.trace, met.fault.subject):
        return met.fails().as_minor(_FOR_THIS_INVENTORY)
    is_fatal = met.trace.project.config.get("host_pattern_mismatch") == "error"
    return (
        met.fails() if is_fatal and not met.trace.inventory_guessed else met.fails().only(SOMETIMES)
    )


def _fails(met: Meeting) -> Failure:
    trace, step, fault = met
    fails = met.fails(curable=True)
    if trace.inventory_guessed:
        fails = fails.assuming(GUESSED_INVENTORY)
    conditions = " ".join(map(str, (*step.context.keywords.when, step.task.written.get("when"))))
    is_tested = re.search(
        rf"""{re.escape(fault.subject)}["']?]? (?:is defined|in groups)""", conditions
    )
    if is_a_sample_among_others(trace, fault.subject):
        return fails.as_minor(_FOR_THIS_INVENTORY)
    if near_misses(fault.subject, fault.options) and not is_tested:
        return fails
    # A sample need not have every group that the playbook has a play for.
    if trace.inventory_guessed and any(fault.subject == run.pattern for run in trace.plays):
        return NO_FAILURE
    return fails.unless(trace.model(Outside).supplies_group(step))


def _finding(found: Occurrence, near: list[str]) -> Finding | None:
    trace, fault, group = found.trace, found.fault, found.fault.subject
    absent = fault.kind is Kind.NO_GROUP
    message = (
        f"the inventory has no group '{group}'"
        if absent
        else f"the group '{group}' has no first host: it is empty"
    )
    if fault.detail:
        message += ", and `when` does not protect `delegate_to`"
    return found.report(
        ID,
        message,
        covers=trace.project.root,
        ansible_says=f"object of type 'dict' has no attribute '{group}'"
        if absent
        else "list object has no element 0",
        help=suggestion(
            near,
            f"guard it with `groups.get('{group}')`, or add the group's hosts to the inventory",
        ),
    )


RULE = Rule(
    ID,
    "A group that the inventory lacks, or the first host of an empty one, is read",
    """
    `groups['x']` is undefined when no inventory declares `x`, even in `groups['x'] | length > 0`,
    and `groups['x'][0]` is undefined when `x` is empty. `groups.get`, `default` and a test with
    `in groups` are guards; nothing guards `delegate_to`. Groups made by `group_by` and `add_host`
    count, and with a dynamic inventory any group may exist.

    It is an error with an inventory that the playbook is for, and a warning with a sample or one
    that nothing ties to the playbook. A group that no inventory has is left to the users, if the
    project documents it or reads it throughout and you have named no inventory. A `hosts:` pattern
    that nearly names a group is a warning, or a note if another inventory of the project has that
    name or one that ansible.cfg names is absent. So is a group that one example inventory lacks and
    another has.
    """,
    bad="""
    -- hosts.ini --
    [web]
    web1
    -- site.yml --
    - hosts: web
      tasks:
        - debug: msg="caches {{ groups['cache'] | join(',') }}"
    """,
    good="""
    -- hosts.ini --
    [web]
    web1
    -- site.yml --
    - hosts: web
      tasks:
        - debug: msg="caches {{ groups.get('cache', []) | join(',') }}"
    """,
    check=check,
    messages=(
        Message(
            r"has no element 0|No first item, sequence was empty|groups[.\[].*has no attribute"
        ),
    ),
    fixable=True,
)
