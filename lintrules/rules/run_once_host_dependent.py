from collections.abc import Iterator

from lintrules.findings.finding import Finding, Related
from lintrules.findings.grading import SOMETIMES
from lintrules.findings.reporting import among_hosts, finding, note, whenever
from lintrules.knowledge.facts import is_fact
from lintrules.models.first_hosts import (
    deciding_group,
    names_its_host,
    once_for_any_host,
    runs_by_another_way,
)
from lintrules.models.staging import Handovers
from lintrules.rules.rule import Message, Rule
from lintrules.syntax.yaml_tree import position_of
from lintrules.trace.steps import Step
from lintrules.trace.trace import OnceConflict, Trace
from lintrules.values.guards import ALWAYS, Guard
from lintrules.values.terms import HOLE, OWN_NAME, root_of, varies_by_host
from lintrules.variables.questions import groups_asked

ID = "run-once-host-dependent"
_OWN_PLACE = ".index(inventory_hostname)"
_HELP = "drop `run_once`, or delegate the task to the host that should do it"


def check(trace: Trace) -> Iterator[Finding | None]:
    for conflict in trace.once_conflicts:
        if found := _conflict(trace, conflict):
            yield found
    yield from _files_named_by_a_fact(trace)
    yield from _shared_places(trace)
    for step in once_for_any_host(trace):
        if group := deciding_group(step):
            yield _report(trace, step, f"whether the first host is in '{group}' decides for all")
        elif names_its_host(step.outcome, repr(OWN_NAME)):
            yield _report(
                trace, step, "its arguments name the host, so only the first is dealt with"
            )


def _files_named_by_a_fact(trace: Trace) -> Iterator[Finding | None]:
    for handover in trace.model(Handovers).all:
        if handover.is_from_the_first_host and varies_by_host(handover.read.path):
            keys = (root_of(key) for key in HOLE.findall(handover.read.path))
            if fact := next(
                (
                    k
                    for k in keys
                    if is_fact(k.removeprefix("ansible_").split(".")[0])
                    and not k.startswith(("ansible_env", "ansible_user", "ansible_date_time"))
                ),
                None,
            ):
                reason = f"names its file by {fact}, so a host with another finds none"
                reader = note(handover.step, "each host asks for its own file", "src")
                yield _report(trace, handover.here[0][0], reason, reader=reader)


def _shared_places(trace: Trace) -> Iterator[Finding | None]:
    """A fact that is set once reaches every host, and a host's place in a list is its own."""
    for step in trace.steps:
        if step.once and step.play.many and step.task.module == "set_fact":
            if any(_OWN_PLACE in str(each) for each in step.task.arguments.values()):
                yield _report(trace, step, "gives every host the first one's place in a list")


def _conflict(trace: Trace, conflict: OnceConflict) -> Finding | None:
    step, other = conflict.step, conflict.other
    mine = [outcome for outcome in conflict.outcomes if not outcome.skipped]
    theirs = [outcome for outcome in conflict.other_outcomes if not outcome.skipped]
    if theirs and not mine:
        if runs_by_another_way(trace, step):
            return None
        reason = f"{step.host.name} comes first and skips it, so it never runs for {other.name}"
        return _report(
            trace,
            step,
            reason,
            conflict.outcomes[0].skipped_by,
            SOMETIMES if theirs[0].guard is not ALWAYS or trace.inventory_guessed else ALWAYS,
        )
    # A play that sets its `order` has put the right host first on purpose.
    order = step.play.play.written.get("order")
    is_by_chance = order in (None, "inventory", "shuffle")
    if mine and not theirs and conflict.other_outcomes and is_by_chance:
        stopper = conflict.other_outcomes[0]
        tested = groups_asked(stopper.reads)
        by_host = any(
            name in str(stopper.skipped_by) for name in ("inventory_hostname", "group_names")
        )
        if by_host and tested and tested.isdisjoint(other.groups):
            reason = (
                f"it runs only as long as a host like {step.host.name} comes before {other.name}"
            )
            only_if = "" if order == "shuffle" else "the order of the hosts changes"
            return _report(trace, step, reason, stopper.skipped_by, only_if=only_if)
    if (
        mine
        and theirs
        and step.task.module != "debug"
        and names_its_host(mine[0], step.host.name)
        and names_its_host(theirs[0], other.name)
        and not names_its_host(mine[0], other.name)
    ) and mine[0].arguments != theirs[0].arguments:
        return _report(
            trace, step, f"its arguments name the host, so {other.name} is never dealt with"
        )
    if mine and theirs and theirs[0].refused_by is not None and mine[0].refused_by is None:
        return _report(
            trace, step, f"passes for {step.host.name}, while {other.name} would fail it"
        )
    return None


def _report(
    trace: Trace,
    step: Step,
    reason: str,
    condition: object = None,
    when: Guard = SOMETIMES,
    reader: Related | None = None,
    only_if: str = "",
) -> Finding | None:
    fails = among_hosts(trace, whenever(trace, step).only(when))
    once_at = step.context.keywords.places.get("run_once", step.task.at)
    return finding(
        ID,
        step,
        step.task.written.key_position("run_once"),
        f"this task runs once, and {reason}",
        label="the first host decides for all",
        fails=fails.as_minor(only_if) if only_if else fails,
        related=[
            Related(position_of(condition, step.task.at), "differs from host to host")
            if condition
            else None,
            Related(once_at, "run_once is inherited from here"),
            reader,
        ],
        help=_HELP,
    )


RULE = Rule(
    ID,
    "`run_once` meets a condition or an argument that differs from host to host",
    """
    Ansible evaluates a `run_once` task for the play's first host alone. If that host skips it, all
    do, and no message says so.

    It is an error when the first host skips a task that another would have run. It is a warning
    when a delegated task's arguments name the host, so that the others are never dealt with. So is
    an assertion that only another host would fail, and a file that is named by the first host's
    fact and then sought by each host's own. A task that runs only thanks to the order of the hosts
    is a note, or a warning under `order: shuffle`. In a playbook that the project shows only with
    `--limit`, all are notes.
    """,
    bad="""
    -- hosts.ini --
    [web]
    web1
    [jobs]
    jobs1
    -- site.yml --
    - hosts: web:jobs
      tasks:
        - command: /opt/shop/seed-jobs
          run_once: true
          when: "'jobs' in group_names"
    """,
    good="""
    -- hosts.ini --
    [web]
    web1
    [jobs]
    jobs1
    -- site.yml --
    - hosts: web:jobs
      tasks:
        - command: /opt/shop/seed-jobs
          run_once: true
          delegate_to: "{{ groups['jobs'][0] }}"
    """,
    check=check,
    messages=(Message(r"run_once"),),
)
