from collections.abc import Iterator
from dataclasses import replace

from lintrules.findings.finding import Finding, Related
from lintrules.findings.grading import SOMETIMES, Failure, grade
from lintrules.findings.reporting import UNHANDLED, finding, note, whenever
from lintrules.models.restarts import assumptions, is_awaited
from lintrules.models.services import Services, Started
from lintrules.remedies.waiting import add_waits
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Trace
from lintrules.values.terms import has_holes

ID = "restart-without-wait"


def check(trace: Trace) -> Iterator[Finding | None]:
    services = trace.model(Services)
    by_owner: dict[object, list[Started]] = {}
    for started in services.starts:
        step = started.step
        restarts = started.is_restart and not step.context.rescuing
        if restarts and started.has_clients and not started.blocks and not is_awaited(started):
            by_owner.setdefault(step.context.role or step.play.play, []).append(started)
    for restarts_of_one in by_owner.values():
        sites: dict[object, list[Started]] = {}
        for started in restarts_of_one:
            sites.setdefault((started.step.task, started.step.play.play), []).append(started)
        failures = {started: _fails(trace, started) for started in restarts_of_one}
        parts = tuple(filter(None, (_finding(alike, failures) for alike in sites.values())))
        if whole := _finding(restarts_of_one, failures) if parts[1:] else next(iter(parts), None):
            yield replace(whole, folded=parts, fix=add_waits(restarts_of_one))


def _fails(trace: Trace, started: Started) -> Failure:
    """A `rescue` does not make the restart wait. Outside a rolling play, timing decides."""
    step = started.step
    fails = whenever(trace, step, *filter(None, [started.stopped_by]))
    kept = tuple(each for each in fails.assumptions if each != UNHANDLED)
    fails = fails._replace(assumptions=kept).assuming(*assumptions(started))
    return fails if step.play.rolling else fails.only(SOMETIMES)


def _finding(restarts: list[Started], failures: dict[Started, Failure]) -> Finding | None:
    grades = {started: graded for started in restarts if (graded := grade(failures[started]))}
    if not grades:
        return None

    def rank(started: Started) -> tuple[object, ...]:
        """The gravest first, then one that is known to have clients."""
        step, (gravity, doubts) = started.step, grades[started].rank
        is_plain = started.shows_clients and started.effect.action == "restart"
        return gravity, not is_plain, not step.play.rolling, bool(doubts), step.task.at

    restarts = list(grades)
    first = min(restarts, key=rank)
    step, role = first.step, first.step.context.role
    others = {s.step.task: s for s in restarts if s.step.task is not step.task}.values()
    serial = step.play.play.written.key_position("serial")
    consequence = (
        "the next batch goes down before it is back"
        if step.play.rolling
        else "nothing waits until it is ready"
    )
    return finding(
        ID,
        step,
        step.task.module_at,
        f"{first.label} is restarted, and {consequence}",
        covers=role.path if role else str(step.play.play.at),
        kin=""
        if has_holes(first.name) or any(s.name != first.name for s in restarts)
        else first.name,
        label="returns before the service is ready",
        fails=failures[first],
        steps=[s.step for s in restarts],
        related=[
            note(first.stopped_by, "stopped here") if first.stopped_by else None,
            *(note(other.step, f"nor does anything wait for {other.label}") for other in others),
            Related(serial, "the play rolls through its hosts") if step.play.rolling else None,
            *(
                Related(each.task.written.key_position("notify"), "notified here")
                for each in step.notified_by[:1]
            ),
        ],
        help="follow the restart with `wait_for` on its port, or a `uri` check with `until`",
    )


RULE = Rule(
    ID,
    "A service is restarted, and nothing waits until it is ready",
    """
    A restart returns when the process has started, not when it serves. Whatever connects next, in
    this run or outside it, may be refused. A restart is one by a module, a command, a script or a
    compose stack, or a stop that is followed by a start.

    A wait is a `wait_for` on a port or path, a task with `until`, or a polling loop in a script,
    that really runs after the restart: handlers run in the order of definition, and only when
    notified. A sleep is no wait, nor is a check that the process exists. A `Type=notify` unit that
    the run certainly deploys is one, and so are the packaged units that the table of services
    marks.

    A service has clients unless that table, or `has_clients = false` in the settings, says
    otherwise. There is one warning for each service, however many roles restart it, and one for a
    role or play that restarts several.

    In a play whose `serial` gives more than one batch, it is an error, as all hosts can be down at
    once. It stays a warning where each batch has eight tasks or more to do after the restart, or
    before that of a packaged service that answers at once, such as nginx.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      tasks:
        - copy: content="port = 8420" dest=/etc/orders.conf
          notify: Restart orders
      handlers:
        - name: Restart orders
          service: name=orders state=restarted
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - copy: content="port = 8420" dest=/etc/orders.conf
          notify: Restart orders
      handlers:
        - name: Restart orders
          service: name=orders state=restarted
        - wait_for: port=8420
          listen: Restart orders
    """,
    check=check,
    messages=(Message(r"no healthy upstream|no server is available|no live upstreams"),),
    fixable=True,
)
