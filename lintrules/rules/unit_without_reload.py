from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator

from lintrules.effects.kinds import DaemonReload, Install, Write
from lintrules.findings.finding import Finding
from lintrules.findings.grading import NO_FAILURE, SOMETIMES, Failure
from lintrules.findings.reporting import finding, note, whenever
from lintrules.lazy_regex import regex
from lintrules.models.services import Services, Started
from lintrules.remedies.reloads import reload_first
from lintrules.rules.rule import Message, Rule
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.variables.hosts import Host

ID = "unit-without-reload"
_SETTING = regex(r"(?m)^\s*(\w+) *=")
# Neither kind says how the process is started.
_OF_THE_BOOT = ("After", "Before", "Wants", "Requires", "Description")
_APPLIED_BY_A_RELOAD = ("Restart", "StartLimit", "Timeout", "OnFailure", "OnCalendar")


def check(trace: Trace) -> Iterator[Finding | None]:
    reloads = _by_host(step for step, _ in trace.effects(DaemonReload))
    # A package's scripts reload systemd too.
    installs = _by_host(step for step, _ in trace.effects(Install))
    for started in trace.model(Services).starts:
        if started.effect.container or not started.units:
            continue
        step, written = (
            started.step,
            max((each for each, _ in started.units), key=lambda s: s.index),
        )
        firsts = (next(_after(written, each[step.host]), None) for each in (reloads, installs))
        if any(each and each.index <= step.index for each in firsts):
            continue
        here = _after(written, reloads[step.host])
        late = next((each for each in here if each.was_notified_by(written)), None)
        # systemd reads a new unit at its first start, so that matters only if a reload was meant.
        if started.effect.action == "restart" or late:
            yield _finding(trace, started, written, late)


def _restart_after(reload: Step, started: Started) -> Step | None:
    """The handler by which the service ends on the new unit all the same."""
    same = (each for each in started.services.starts if each.name == started.name)
    steps = (each.step for each in same if each.effect.action == "restart")
    later = (each for each in steps if each.host is reload.host and each.index >= reload.index)
    return next((each for each in later if each.notified_by), None)


def _by_host(steps: Iterable[Step]) -> dict[Host, list[Step]]:
    found = defaultdict(list)
    for step in steps:
        found[step.host].append(step)
    return found


def _after(written: Step, steps: list[Step]) -> Iterator[Step]:
    first = bisect_right(steps, written.index, key=lambda step: step.index)
    return map(steps.__getitem__, range(first, len(steps)))


def _is_repeated(started: Started) -> bool:
    """Another handler of the same play restarts it after a reload."""
    step, reloads = started.step, started.services.trace.effects(DaemonReload)
    later = (each for each, _ in reloads if each.index > step.index and each.play is step.play)
    reload = next((each for each in later if each.host is step.host and each.notified_by), None)
    return bool(step.notified_by and reload and _restart_after(reload, started))


def _sets_only(unit: Write, settings: tuple[str, ...]) -> bool:
    keys = _SETTING.findall(unit.content or "")
    return ".d/" in unit.path and bool(keys) and all(key.startswith(settings) for key in keys)


def _fails(trace: Trace, started: Started, written: Step, late: Step | None) -> Failure:
    fails = whenever(trace, started.step, written).only(SOMETIMES)
    if "force" in written.outcome.arguments and not written.outcome.arguments.flag("force"):
        return fails.as_minor("systemd has loaded another unit of that name")
    harmless = (*_OF_THE_BOOT, *_APPLIED_BY_A_RELOAD) if late else _OF_THE_BOOT
    if all(_sets_only(unit, harmless) for _, unit in started.units):
        return fails.as_minor("these settings matter before the next reload")
    if started.effect.action == "restart" or late is None:
        return (
            fails.as_minor("the second restart comes too late") if _is_repeated(started) else fails
        )
    restart = _restart_after(late, started)
    if restart is late:
        return NO_FAILURE
    if not restart and any(".d/" in unit.path for _, unit in started.units):
        return fails
    return fails.as_minor("systemd has already loaded an older unit, and it is not running")


def _finding(trace: Trace, started: Started, written: Step, late: Step | None) -> Finding | None:
    step = started.step
    return finding(
        ID,
        step,
        step.task.module_at,
        f"{started.label} is {started.effect.action}ed before systemd has reloaded its unit",
        kin=str(written.task.at),
        label="uses the unit that systemd read earlier",
        fails=_fails(trace, started, written, late),
        related=[
            note(written, "the unit is written here", "dest"),
            note(late, "the reload comes too late") if late else None,
        ],
        ansible_says="Warning: The unit file ... changed on disk. Run 'systemctl daemon-reload'",
        help="use `systemd_service` with `daemon_reload: true`",
        fix=reload_first(started),
    )


RULE = Rule(
    ID,
    "A unit file is written, and its service restarted before systemd reloads",
    """
    systemd keeps the unit that it has loaded until `daemon-reload`. A restart before that succeeds,
    and runs the old command line. Handlers run in the order of definition, so a reload handler must
    be defined before the restart. It is a warning.

    A plain start counts when the reload that the write notified is still pending. As systemd reads
    a new unit at its first start, that is a note, unless the write is a drop-in and no handler
    restarts the service afterwards. So is a drop-in that only orders the boot, or that the
    pending reload applies by itself, as with `Restart=`.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      tasks:
        - copy:
            content: "[Service]\\nExecStart=/usr/bin/backup-worker --all\\n"
            dest: /etc/systemd/system/backup-worker.service
        - systemd_service: name=backup-worker state=restarted
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - copy:
            content: "[Service]\\nExecStart=/usr/bin/backup-worker --all\\n"
            dest: /etc/systemd/system/backup-worker.service
        - systemd_service: name=backup-worker state=restarted daemon_reload=true
    """,
    check=check,
    messages=(Message(r"changed on disk|Run 'systemctl daemon-reload'"),),
    fixable=True,
)
