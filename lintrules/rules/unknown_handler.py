from collections.abc import Iterator

from lintrules.findings.doubt import is_a_guess
from lintrules.findings.finding import Finding
from lintrules.findings.grading import SOMETIMES, Failure
from lintrules.findings.occurrences import Meeting, Occurrence, occurrences
from lintrules.findings.reporting import as_one
from lintrules.models.outside import Outside
from lintrules.project.near_miss import near_misses, suggestion
from lintrules.remedies.renaming import notify_handler
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind

ID = "unknown-handler"


def check(trace: Trace) -> Iterator[Finding | None]:
    by_cause: dict[object, list[Occurrence]] = {}
    for found in occurrences(trace, Kind.NO_HANDLER, judge=_fails):
        # A play that lacks a role's handlers has one fault, however many it then misses.
        mistyped = near_misses(found.fault.subject, found.fault.options)
        cause = found.fault.at if mistyped else found.step.play
        by_cause.setdefault(cause, []).append(found)
    for notifications in by_cause.values():
        yield as_one(map(_finding, notifications))


def _fails(met: Meeting) -> Failure:
    trace, _, fault = met
    is_mistyped = bool(near_misses(fault.subject, fault.options))
    fails = met.fails().unless(trace.model(Outside).brings_handler(is_mistyped))
    # A file that merely fits an unknown name may be meant for another caller, who has the handler.
    if not is_mistyped:
        fails = fails.only(met.runs.for_all(is_a_guess))
    is_fatal = trace.project.config.flag("error_on_missing_handler", default=True)
    return fails if is_fatal else fails.only(SOMETIMES)


def _finding(found: Occurrence) -> Finding | None:
    name = found.fault.subject
    near = near_misses(name, found.fault.options)
    return found.report(
        ID,
        f"no handler that is visible here answers to '{name}'",
        ansible_says=f"The requested handler '{name}' was not found",
        help=suggestion(
            near, "define the handler in this play, or bring in its role before this task"
        ),
        fix=notify_handler(found, near),
    )


RULE = Rule(
    ID,
    "A task notifies a handler that is not there",
    """
    The run fails only when the task changes something, which may be months later, and
    `ignore_errors` does not help. Names are case-sensitive. A play sees its own handlers, those of
    the roles that it lists or imports, and those of an included role once that has been included;
    it never sees another play's. While a role of the play is absent, nothing is reported.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      tasks:
        - command: make -C /srv/site
          notify: Reload site
      handlers:
        - name: reload site
          service: name=site state=reloaded
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - command: make -C /srv/site
          notify: reload site
      handlers:
        - name: reload site
          service: name=site state=reloaded
    """,
    check=check,
    messages=(Message(r"requested handler .* was not found|change handler .* is not defined"),),
    fixable=True,
)
