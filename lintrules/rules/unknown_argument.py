from collections.abc import Iterator

from lintrules.findings.finding import Finding, Related
from lintrules.findings.grading import Failure
from lintrules.findings.refusing import at_steps, refusals_about
from lintrules.findings.reporting import whenever
from lintrules.knowledge.signatures import Signature
from lintrules.models.outside import Outside
from lintrules.models.refusals import Refusals, arguments
from lintrules.models.refusals.arguments import Callee
from lintrules.models.refusals.refusal import About, Refusal
from lintrules.models.refusals.values import is_open
from lintrules.models.suppliers import Suppliers
from lintrules.project.tasks import Task
from lintrules.rules.rule import Message, Rule
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import position_of
from lintrules.trace.steps import Step
from lintrules.trace.trace import RoleCall, Trace
from lintrules.values.guarded import arms_of
from lintrules.values.guards import ALWAYS, Guard
from lintrules.values.terms import OMIT, Value

ID = "unknown-argument"
# A refusal of a value, the runs in which the value is that one, and whether it is empty.
Judged = tuple[Refusal, Guard, bool]


def check(trace: Trace) -> Iterator[Finding | None]:
    yield from refusals_about(ID, About.ARGUMENT, trace)
    for task, callee in trace.model(Refusals).open.items():
        yield from _of_evaluated(trace, task, callee)
    for call in trace.role_calls:
        yield from _of_a_role(trace, call)


def _judged(callee: Callee, name: str, value: Value, at: Position) -> Iterator[Judged]:
    for guard, arm in arms_of(value):
        for each in arguments.of_value(callee, name, arm, at):
            yield each, guard, arm in ("", [], {})


def _fails(trace: Trace, step: Step, bad: Guard, is_empty: bool) -> Failure:
    fails = whenever(trace, step)._replace(bad=bad)
    return fails.unless(trace.model(Outside).fills_a_placeholder(step)) if is_empty else fails


def _of_evaluated(trace: Trace, task: Task, callee: Callee) -> Iterator[Finding | None]:
    """What its text alone shows is reported already."""
    alike: dict[int, list[Step]] = {}
    for step in trace.steps_by_task.get(task, ()):
        if not step.outcome.skipped:
            alike.setdefault(id(step.outcome.arguments), []).append(step)
    written = task.arguments
    for steps in alike.values():
        given = steps[0].outcome.arguments
        added = {name: value for name, value in given.items() if name not in written}
        # Under the names as they are written, which have their places.
        optional = (name for name in written if arguments.may_be_omitted(written[name]))
        kept = {name: given[name] for name in optional if not is_open(given.get(name, OMIT))}
        found = [(each, ALWAYS, False) for each in arguments.of_names(callee, added | kept)]
        for name, value in given.items():
            if name in added or is_open(written[name]):
                found += _judged(callee, name, value, position_of(written.get(name), callee.at))
        for refusal, bad, is_empty in found:
            if refusal.about is About.ARGUMENT:
                # The word is written in some variable, and not at this place.
                yield at_steps(
                    ID,
                    trace,
                    refusal._replace(meant=()),
                    steps,
                    lambda step: _fails(trace, step, bad, is_empty),
                )


def _of_a_role(trace: Trace, call: RoleCall) -> Iterator[Finding | None]:
    step, at = call.step, call.step.task.at
    callee = Callee(f"the role {call.role.name}", Signature(call.options, is_closed=True), at)
    found: list[Judged] = []
    for name, (definition, value) in call.given.items():
        found += _judged(callee, name, value, definition.at)
    passed: dict[str, Value] = dict.fromkeys(call.parameters)
    found += ((each, ALWAYS, False) for each in arguments.of_names(callee, passed))
    entered = Related(at, "checked as the role is entered here")
    for refusal, bad, is_empty in found:
        fails = _fails(trace, step, bad, is_empty)
        yield at_steps(ID, trace, refusal._replace(meant=()), [step], lambda _: fails, entered)
    given: dict[str, Value] = dict.fromkeys(call.given)
    for refusal in () if found else arguments.of_sets(callee, given, is_whole=True):
        supplied = trace.model(Suppliers).of_a_role_argument(call, refusal.subject)
        yield at_steps(ID, trace, refusal, [step], lambda _: whenever(trace, step).unless(supplied))


RULE = Rule(
    ID,
    "A module or a role is given an argument or a value that it refuses",
    """
    A name that the module does not have; a keyword that is indented as an argument; a value that is
    none of the choices, or not of the type; a required argument that is absent; two that exclude
    each other. Values are judged as each host evaluates them. A role is held against its
    `argument_specs`.

    The modules of ansible-core are known for each release. Those of a `library` or an installed
    collection are read as text. Where only documentation is there to read, or where another module
    does the work, as for `package`, only a near miss is reported, as a warning. The modules of a
    collection that is absent are not checked.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      vars:
        link_state: symlink
      tasks:
        - file: src=/etc/hosts dest=/tmp/hosts state={{ link_state }}
    """,
    good="""
    -- site.yml --
    - hosts: all
      vars:
        link_state: link
      tasks:
        - file: src=/etc/hosts dest=/tmp/hosts state={{ link_state }}
    """,
    check=check,
    messages=(
        Message(r"Unsupported parameters for|Invalid options for|value of \S+ must be one"),
        Message(r"missing required arguments|one of the following is required|are missing: "),
        Message(r"parameters are mutually exclusive|Validation of arguments failed"),
        Message(r"we were unable to convert to|has extra params|does not support raw params"),
        Message(r"invalid meta action requested|is not a valid option in"),
    ),
    fixable=True,
)
