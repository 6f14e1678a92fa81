from collections.abc import Iterator

from lintrules.effects.kinds import Install, Read, Write
from lintrules.findings.finding import Finding, Related
from lintrules.findings.grading import SOMETIMES, Failure
from lintrules.findings.reporting import among_hosts, finding, place_of, whenever
from lintrules.models.files import Event, Files
from lintrules.models.staging import Handovers, are_several, contents_differ, may_differ_by_host
from lintrules.models.unlisted_hosts import is_likely_alone, shows_a_fleet
from lintrules.rules.rule import Message, Rule
from lintrules.trace.machines import CONTROLLER
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import show, varies_by_host

ID = "shared-machine-race"


def check(trace: Trace) -> Iterator[Finding | None]:
    if trace.project.config.get("forks") == "1":
        return
    yield from _installs(trace)
    staged = {each.here[0][1].path for each in trace.model(Handovers).all if each.can_be_spoiled}
    together: dict[object, list[Event]] = {}
    for step, write in trace.effects(Write):
        if (
            write.path not in staged
            and not varies_by_host(write.path)
            and not step.outcome.throttled
        ):
            together.setdefault((step.turn, step.machine_of(write), write.path), []).append(
                (step, write)
            )
    for events in together.values():
        step, write = events[0]
        steps = [each for each, _ in events]
        if (
            may_differ_by_host(trace, step, write.path)
            or not are_several(steps, write.local)
            or not (clash := _clash(trace, events, staged))
        ):
            continue
        machine = step.machine_of(write)
        is_grave = write.kind == "edit" or write.exclusive or contents_differ(events) == "yes"
        yield finding(
            ID,
            step,
            place_of(step, "path", "dest"),
            f"several hosts {clash.format(show(write.path))} on {machine} at the same moment",
            # Hosts that the inventory puts on one machine race in task after task.
            kin=f"{write.path} {step.task.at.path}"
            if step.outcome.delegate or not machine.cause
            else str(machine.cause),
            fails=_fails(trace, step, is_grave),
            steps=steps,
            related=[Related(machine.cause, "so they share a machine") if machine.cause else None],
            help="add `run_once: true` or `throttle: 1`, or give each host its own path",
        )


def _fails(trace: Trace, step: Step, is_grave: bool) -> Failure:
    """`is_grave` is for work that any second host would spoil, not only one that comes in time."""
    fails = among_hosts(trace, whenever(trace, step).only(SOMETIMES))
    if step.outcome.retries_for is not None:
        return fails.as_minor("its retries do not make up for it")
    if "creates" in step.outcome.arguments and not is_grave:
        return fails.as_minor("the same files, unpacked once, get in each other's way")
    if shows_a_fleet(step) or (is_grave and not is_likely_alone(step)):
        return fails
    return fails.as_minor("the play has more than one host")


def _installs(trace: Trace) -> Iterator[Finding | None]:
    """A system's package manager takes a lock and waits, but pip does not."""
    together: dict[object, list[Step]] = {}
    for step, install in trace.effects(Install):
        if step.task.module == "pip" and step.outcome.delegate and not step.outcome.throttled:
            if not varies_by_host(f"{step.outcome.delegate} {step.outcome.arguments}"):
                together.setdefault((step.turn, step.machine, install.names), []).append(step)
    for steps in together.values():
        if are_several(steps, steps[0].machine == CONTROLLER):
            yield finding(
                ID,
                steps[0],
                steps[0].task.module_at,
                f"several hosts run pip on {steps[0].machine} at the same moment",
                fails=_fails(trace, steps[0], is_grave=False),
                steps=steps,
                help="add `run_once: true` or `throttle: 1`",
            )


def _clash(trace: Trace, events: list[Event], staged: set[str]) -> str | None:
    step, write = events[0]
    moved = [e.path for e in step.outcome.effects if isinstance(e, Read) and e.moves]
    if moved:
        return (
            None
            if staged.intersection(moved) or any(map(varies_by_host, moved))
            else "move one file to {}"
        )
    # Where each host writes its own content under a condition, that usually picks one of them.
    if step.undecided and write.kind in ("file", "stream", "edit"):
        return None
    if write.kind == "edit":
        return "edit {}" if contents_differ(events) != "no" else None
    if write.exclusive and not write.optional and not step.outcome.ignores:
        return "make {}" if write.kind == "folder" else "remove {}"
    if write.kind == "remove":
        others = trace.model(Files).at[write.path]
        remade = any(
            s.play is step.play and s.turn > step.turn and w.kind != "remove" and not s.once
            for s, w in others
        )
        return "remove and remake {}" if remade else None
    if write.kind == "into" or (write.kind == "folder" and write.fills):
        return "unpack into {}"
    # Modules replace a file in one move, so equal content does no harm.
    differs = write.kind in ("file", "stream") and contents_differ(events) != "no"
    return "write their own content to {}" if differs and step.task.module != "fetch" else None


RULE = Rule(
    ID,
    "Several hosts change one file or folder on one machine at the same moment",
    """
    A task that is delegated, or whose hosts share a machine, runs there once for each host, in
    parallel. Edits such as `lineinfile` then lose each other's lines, a plain `mkdir` or `mv` fails
    for all but one, and the last writer of a file wins.

    Steps that are safe side by side, such as making a folder with `file` or writing equal content,
    are left alone. Staging and moving belongs to `template-then-mv`.

    It is a warning, and a note for equal work that `creates` keeps to the first run. So it is for
    a task with retries, and in a playbook that the project shows only with `--limit`.

    With no inventory, it is a note unless the hosts edit one file, write their
    own content, or do what only the first can. So it is in a feature that is switched off, and for
    a group that is named for one machine, such as `bastion` or `db_primary`. An example, or the
    playbook of a Vagrantfile with one machine, is taken to have one host.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      tasks:
        - lineinfile: path=/tmp/roster line={{ inventory_hostname }} create=true
          delegate_to: localhost
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - lineinfile: path=/tmp/roster line={{ inventory_hostname }} create=true
          delegate_to: localhost
          throttle: 1
    """,
    check=check,
    messages=(
        Message(
            r"cannot create directory .*File exists|Errno 17\] File exists|Directory not empty"
        ),
    ),
)
