from collections.abc import Iterator

from lintrules.effects.kinds import Call
from lintrules.findings.finding import Finding
from lintrules.findings.grading import SOMETIMES
from lintrules.findings.reporting import finding, note, place_of, whenever
from lintrules.models.clients import Clients, Link
from lintrules.models.files import Files
from lintrules.models.outside import Outside
from lintrules.models.services import PATIENT
from lintrules.remedies.waiting import add_wait
from lintrules.rules.rule import Message, Rule
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import show

ID = "dependency-not-ready"


def check(trace: Trace) -> Iterator[Finding | None]:
    clients = trace.model(Clients)
    # Once one step has used a service, the steps after it find it ready or never run.
    used: set[object] = set()
    for step, call in trace.effects(Call):
        # A probe expects to be refused.
        if step.outcome.ignores or call.optional:
            continue
        link = clients.unready(step, call) or clients.pending(step, call)
        if link and (key := (link.started.step.task, step.setting)) not in used:
            used.add(key)
            yield _finding(trace, step, call, link)


def _finding(trace: Trace, step: Step, call: Call, link: Link) -> Finding | None:
    started, start = link.started, link.started.step
    pending = start.index > step.index
    retries = call.patience + (step.outcome.retries_for or 0)
    assumed = list(link.assumptions)
    if any(start.index <= gap.index <= step.index for gap in trace.unfollowed):
        assumed.append("nothing that could not be followed waits")
    assumed += started.assumptions
    if started.facts.binds_first or started.unit_type in ("forking", "unknown"):
        assumed.append("the start returns before the service answers")
    installed = trace.model(Files).package_may_supply(started.name, step)
    if pending and (installed or not started.units):
        assumed.append("the old process, which still answers, is the wrong one to ask")
    elif started.effect.action == "start" and not (
        started.is_configured or installed or started.effect.container or started.effect.ports
    ):
        assumed.append("the service was not running before")
    if trace.model(Clients).has_slept(link, step):
        assumed.append("its start takes longer than the pause")
    if pending:
        message = f"this step uses {started.label} while its restart handler is still pending"
    else:
        since = f"since it was {started.effect.action}ed"
        message = f"this step uses {started.label}, and nothing has waited {since}"
    if retries and not pending:
        message += f"; it retries for only {retries:g} s, under {PATIENT} s"
    if link.through:
        message += f"; no wait has checked the way to it through {show(link.through)}"
    related = [
        note(start, "the handler runs only later" if pending else f"{started.effect.action}ed here")
    ]
    related += [note(each, "notified here") for each in start.notified_by[:1]]
    fails = whenever(trace, step, start).assuming(*assumed)
    if trace.model(Clients).has_had_time(link, step):
        fails = fails.as_minor("the tasks between take less time than its start")
    fails = fails.unless(trace.model(Outside).notifies_apart(step, start))
    return finding(
        ID,
        step,
        place_of(step, "url"),
        message,
        subject=started.label,
        label="may be refused",
        kin=f"{start.task.at} {step.task.at.path}",
        fails=fails.only(SOMETIMES) if retries else fails,
        related=related,
        ansible_says="Connection refused",
        help="add `meta: flush_handlers` and a wait before this step"
        if pending
        else "wait for the service with `wait_for`, or retry this step with `until`",
        fix=None if pending or link.through else add_wait(started, call.port),
    )


RULE = Rule(
    ID,
    "A step uses a service that this run has just started, with no wait between",
    """
    The step is linked to the service by a port that the service's unit, settings or variables give,
    by a well-known port or client program, or by its container, also from a later play or another
    host. Only a wait that may be for that service counts; a unit that blocks until it is ready is
    its own wait. None is needed for a packaged service that answers at once, such as nginx,
    PostgreSQL or Redis, or where the step's `rescue` waits.

    It is an error, or a warning when the step retries for under 30 seconds in all, or when the
    service may be running already or opens its port before its start returns, or after a pause of
    30 seconds or more. Using a service whose restart handler is still pending is an error when the
    run has only just deployed its unit, and a warning when an old process could answer. When the
    step goes through an address that no wait has checked, such as a balancer's, the finding says
    so. With ten tasks or more between the two, it is a note.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      tasks:
        - service: name=grafana-server state=restarted
        - uri: url=http://localhost:3000/api/folders method=POST
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - service: name=grafana-server state=restarted
        - wait_for: port=3000
        - uri: url=http://localhost:3000/api/folders method=POST
    """,
    check=check,
    messages=(
        Message(r"^(?!.*ssh: connect to host).*Connection refused|Unable to establish connection"),
        Message(
            r"Failed to connect to \S+ port|Couldn't connect to server|Can't connect to \w+ server"
        ),
        Message(r"503:? Service Unavailable|502:? Bad Gateway"),
        Message(r"The connection to the server .* was refused"),
    ),
    fixable=True,
)
