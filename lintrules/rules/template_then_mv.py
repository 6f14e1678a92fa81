from collections.abc import Iterator

from lintrules.findings.finding import Finding, Related
from lintrules.findings.grading import Failure
from lintrules.findings.reporting import finding, host_names, is_tested, note, place_of, whenever
from lintrules.models.outside import Outside
from lintrules.models.staging import (
    Handover,
    Handovers,
    are_several,
    is_generated_elsewhere,
    is_named_as_the_controller,
    may_share_a_machine,
)
from lintrules.models.unlisted_hosts import (
    is_likely_alone,
    is_named_by_an_input,
    may_be_on_the_controller,
)
from lintrules.remedies.staging import name_the_host
from lintrules.rules.rule import Message, Rule
from lintrules.trace.machines import CONTROLLER
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import show, varies_by_host

ID = "template-then-mv"


def check(trace: Trace) -> Iterator[Finding | None]:
    for handover in trace.model(Handovers).all:
        if not handover.here:
            found = _other_machine(trace, handover)
        elif handover.is_from_the_first_host:
            found = _first_hosts_file(trace, handover)
        else:
            found = _race(trace, handover)
        if found:
            yield found


def _fails(trace: Trace, handover: Handover, stager: Step, curable: bool = False) -> Failure:
    fails = whenever(trace, handover.step, stager, curable=curable)
    if handover.read.guessed:
        fails = fails.assuming("the program reads that file")
    if (handover.here or stager.once) and is_likely_alone(stager):
        return fails.as_minor("the play has more than one host")
    return fails.unless(trace.model(Outside).has_one_host(stager)) if stager.once else fails


def _race(trace: Trace, handover: Handover) -> Finding | None:
    step, read, staged = handover.step, handover.read, handover.here
    stager, write = staged[0]
    path = show(write.path)
    if varies_by_host(write.path) or not handover.can_be_spoiled:
        return None
    fails, outside = _fails(trace, handover, stager), trace.model(Outside)
    moves = read.moves and not step.once
    if are_several([each for each, _ in staged], write.local) and (
        moves or handover.differs != "no"
    ):
        count = len(host_names(each for each, _ in staged))
        fails = fails.unless(outside.has_one_host(stager))
    elif may_share_a_machine(handover) and (moves or handover.differs == "yes"):
        count = 0
        shares = "some of the play's hosts share a machine, which no inventory rules out"
        fails = fails.as_minor(shares) if read.guessed else fails.assuming(shares)
    else:
        return None
    if not moves and handover.differs == "maybe":
        differs = "the content differs from host to host"
        fails = (
            fails.as_minor(differs) if outside.decides_the_content() else fails.assuming(differs)
        )
    if is_named_by_an_input(stager, write.path):
        fails = fails.as_minor("the unknown part of the name is the same for every host")
    if step.play.batch_undecided:
        fails = fails.assuming("`serial` is not 1")
    cause = stager.machine.cause
    loss = "only one can move it" if moves else "each may get another's content"
    return finding(
        ID,
        step,
        place_of(step, "src"),
        f"{count or 'several'} hosts stage {path} on one machine, and {loss}",
        label="the first host takes the file" if moves else "reads what the last host wrote",
        fails=fails,
        steps=[each for each, _ in staged],
        related=[
            note(stager, "each host writes its own content here", "dest"),
            Related(cause, f"so all of them are {stager.machine}") if cause else None,
        ],
        ansible_says=f"mv: cannot stat '{path}': No such file or directory" if moves else "",
        help="write straight to the destination, or put {{ inventory_hostname }} in the path",
        fix=name_the_host(trace, staged[0], read)
        if write.path == read.path and not step.once
        else None,
    )


def _first_hosts_file(trace: Trace, handover: Handover) -> Finding | None:
    step, read, (stager, write) = handover.step, handover.read, handover.here[0]
    fails = _fails(trace, handover, stager)
    if read.moves and are_several(trace.model(Handovers).readers_beside(handover)):
        loss = "only one host can move it"
    elif handover.differs == "yes":
        loss = "every host gets the first host's content"
        fails = fails.assuming("each host is meant to get its own")
    else:
        return None
    return finding(
        ID,
        step,
        place_of(step, "src"),
        f"{show(write.path)} is staged once, and {loss}",
        label="every host runs this",
        fails=fails,
        related=[note(stager, "runs for the first host alone", "dest")],
        help="drop `run_once`, and put {{ inventory_hostname }} in the path",
    )


def _other_machine(trace: Trace, handover: Handover) -> Finding | None:
    step, read = handover.step, handover.read
    # It expects that the file may not be there.
    if step.outcome.ignores and is_tested(trace, step) and not read.local:
        return None
    stager, write = handover.elsewhere[-1]
    fails = _fails(trace, handover, stager, curable=True)
    there, here = stager.machine_of(write), step.machine_of(read)
    if not trace.model(Handovers).is_only_made_by_the_run(handover):
        singled_out = stager.once or stager.outcome.delegate or step.outcome.delegate or read.local
        together = stager.shares_its_play(step) and stager.context.role is step.context.role
        is_looked_up = read.local and is_generated_elsewhere(stager, write)
        if not (singled_out and together) and not is_looked_up:
            return None
        fails = fails.assuming("nothing else has put the file there")
    elif (
        not trace.model(Handovers).is_scratch(read.path)
        and CONTROLLER not in (there, here)
        and not stager.shares_its_play(step)
    ):
        # Another playbook may well prepare these hosts.
        return None
    if read.local and there != CONTROLLER:
        if may_be_on_the_controller(trace, stager) or is_named_as_the_controller(stager):
            fails = fails.as_minor("the play's host is not the controller itself")
        fails = fails.unless(trace.model(Outside).runs_on_the_controller(stager, read.path))
    how = "found" if stager.task.module == "find" else "written"
    some = "for the first host only" if stager.once else "on some hosts only"
    where, used = (some, "every host") if there == here else (f"on {there}", here)
    return finding(
        ID,
        step,
        place_of(step, "src"),
        f"{show(read.path)} is {how} {where}, but used on {used}",
        label="the file is not on this machine",
        fails=fails,
        related=[note(stager, f"it lies {where}", "dest")],
        ansible_says="Could not find or access the file"
        if read.local
        else "No such file or directory",
        help="set `remote_src: true`"
        if read.local and there != here and step.task.module in ("copy", "unarchive", "assemble")
        else "bring the file over with `fetch`, `slurp` or `copy`, or write it where it is used",
    )


RULE = Rule(
    ID,
    "A file is staged, then moved or read, and hosts get in each other's way",
    """
    One step stages a file, and another takes it: by `mv`, `cp`, a glob, a module's `src`, a
    lookup, or as a program or its input. The path is followed through variables, registered
    results and included files.

    It is an error when the two steps disagree on the machine, through `run_once`, `delegate_to`, a
    condition on the host, a missing `remote_src` or another play.

    It is also an error when hosts that share a machine, through a local connection, one
    `ansible_host` or `delegate_to`, stage to one path. Every host finishes a task before any starts
    the next, so each gets the content of whoever wrote last, and the first to move the file takes
    it from the rest. `throttle: 1` does not help; `serial: 1` does. It is a warning when no
    inventory shows the machines, or the files do not show that the contents differ. With no
    inventory, it is a note in a feature that is switched off, for a group that is named for one
    machine, and where an unknown variable is part of the file's name. A file that a host writes and
    the controller reads is a note where the project shows that the two may be one machine.
    """,
    bad="""
    -- hosts.ini --
    [stores]
    store[1:3] ansible_connection=local
    -- site.yml --
    - hosts: stores
      tasks:
        - copy: content={{ inventory_hostname }} dest=/tmp/store.conf
        - command: mv /tmp/store.conf ~/{{ inventory_hostname }}.conf
    """,
    good="""
    -- hosts.ini --
    [stores]
    store[1:3] ansible_connection=local
    -- site.yml --
    - hosts: stores
      tasks:
        - copy: content={{ inventory_hostname }} dest=~/{{ inventory_hostname }}.conf
    """,
    check=check,
    messages=(
        Message(r"\b(?:mv|cp|install): cannot stat"),
        Message(r"(?:Source|Could not find or access) '?(?:/var)?/tmp/"),
    ),
    fixable=True,
)
