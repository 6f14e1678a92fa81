from collections.abc import Callable, Iterator
from functools import cache, partial

from lintrules.findings.doubt import is_a_guess
from lintrules.findings.finding import Finding
from lintrules.findings.grading import SOMETIMES, Failure
from lintrules.findings.occurrences import Meeting, Occurrence, occurrences
from lintrules.findings.reporting import as_one
from lintrules.findings.unevaluated import idle_tasks, misspelt
from lintrules.models.outside import Outside
from lintrules.project.near_miss import near_misses, suggestion
from lintrules.project.project import Project
from lintrules.project.roles import Role
from lintrules.project.tasks import leaves
from lintrules.remedies.renaming import notify_handler
from lintrules.rules.rule import Message, Rule
from lintrules.syntax.yaml_tree import Text, as_list
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind

ID = "unknown-handler"
_MESSAGE = "no handler that is visible here answers to '{}'"
_ANSIBLE_SAYS = "The requested handler '{}' was not found"


def check(trace: Trace) -> Iterator[Finding | None]:
    by_cause: dict[object, list[Occurrence]] = {}
    for found in occurrences(trace, Kind.NO_HANDLER, judge=_fails):
        # A play that lacks a role's handlers has one fault, however many it then misses.
        mistyped = near_misses(found.fault.subject, found.fault.options)
        cause = found.fault.at if mistyped else found.step.play
        by_cause.setdefault(cause, []).append(found)
    for notifications in by_cause.values():
        yield as_one(map(_finding, notifications))
    for task, context in trace.model(idle_tasks):
        for name in as_list(task.written.get("notify")):
            if not (context.role and type(name) is Text and "{" not in name):
                continue
            near = near_misses(name, trace.project.built(_labels)(context.role))
            if near and trace.vocabulary.stands_once(name):
                message, says = _MESSAGE.format(name), _ANSIBLE_SAYS.format(name)
                yield misspelt(ID, name.at, name, near, message, says)


def _labels(project: Project) -> Callable[[Role], list[str]]:
    return cache(partial(_labels_in, project))


def _labels_in(project: Project, role: Role) -> list[str]:
    path = role.entry_file("handlers")
    handlers = leaves((path and project.tasks(path)) or [])
    return [
        str(each) for task in handlers for each in (task.name, *as_list(task.written.get("listen")))
    ]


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
        _MESSAGE.format(name),
        ansible_says=_ANSIBLE_SAYS.format(name),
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
    it never sees another play's. While a role of the play is absent, only a slip in the name of a
    visible handler is reported, as a warning.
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
