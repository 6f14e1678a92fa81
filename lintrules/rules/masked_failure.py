from collections.abc import Iterator
from itertools import takewhile

from lintrules.effects.kinds import (
    Call,
    Effect,
    Install,
    Opaque,
    Read,
    Service,
    Validate,
    Wait,
    Write,
)
from lintrules.findings.finding import Finding, Related
from lintrules.findings.grading import SOMETIMES
from lintrules.findings.reporting import finding, is_tested, note, whenever
from lintrules.lazy_regex import regex
from lintrules.models.best_effort import BestEffort
from lintrules.models.services import Services
from lintrules.rules.rule import Message, Rule
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import show

ID = "masked-failure"
_ASKS_IF_FAILED = regex(r"(?:is |not |[.|] ?)(?:succe|failed)")
_SPARE = (".log", ".old", ".bak", ".backup", ".orig")
_MAKING_WORDS = frozenset({"create", "activate", "init", "install", "migrate", "import", "join"})


def check(trace: Trace) -> Iterator[Finding | None]:
    for kind in (Service, Wait, Call, Write, Install, Opaque, Validate):
        for step, effect in trace.effects(kind):
            if step.outcome.ignores and not step.context.rescuing and not is_tested(trace, step):
                action = None if _fails_at_last(step) else _relied_on(trace, step, effect)
                if action and not trace.model(BestEffort).is_checked(step):
                    yield _finding(trace, step, effect, action)


def _fails_at_last(step: Step) -> bool:
    """Whatever `failed_when` says, a task fails once its `until` has run out of retries."""
    until = str(step.task.written.get("until") or "")
    can_run_out = bool(until) and not _ASKS_IF_FAILED.search(until)
    return can_run_out and step.outcome.ignores == "failed_when"


def _relied_on(trace: Trace, step: Step, effect: Effect) -> str | None:
    if isinstance(effect, Service):
        return (
            f"{effect.action} {show(effect.name)}"
            if effect.action in ("start", "restart")
            else None
        )
    if isinstance(effect, Wait):
        return "wait" if step.task.module != "reboot" and not effect.guessed else None
    if isinstance(effect, Call):
        polls = step.task.module == "uri" and step.outcome.retries_for is not None
        return "wait" if polls else None
    if isinstance(effect, Validate):
        return "pass this check"
    if isinstance(effect, Install):
        return "install"
    if isinstance(effect, Write):
        return f"write {show(effect.path)}" if _makes_a_needed_file(trace, step, effect) else None
    if isinstance(effect, Opaque) and step.task.module in ("command", "shell"):
        verb = next((word for word in effect.words[1:] if word in _MAKING_WORDS), None)
        if created := step.outcome.arguments.text("creates"):
            return f"run the `{verb}` command" if verb else f"make {show(created)}"
        return verb and f"run the `{verb}` command"
    return None


def _makes_a_needed_file(trace: Trace, step: Step, write: Write) -> bool:
    is_probe = write.by_shell and step.task.written.get("changed_when") is False
    if is_probe or write.optional or write.local or write.guessed or write.path.endswith(_SPARE):
        return False
    if step.outcome.arguments.text("state") == "absent":
        return False
    if write.kind == "stream":
        # A redirect that neither copies nor downloads only keeps output, unless that is read.
        brings = any(
            isinstance(each, Call) or (isinstance(each, Read) and not each.runs)
            for each in step.outcome.effects
        )
        readers = [other for other, read in trace.effects(Read) if read.path == write.path]
        return any(not other.outcome.ignores for other in readers) if readers else brings
    # An edit of a file that may be absent is often best-effort, unless a test was meant for it.
    needed = write.makes_parents or _is_overwritten_before_its_test(trace, step)
    return write.fills or write.kind in ("file", "into") or (write.kind == "edit" and needed)


def _is_overwritten_before_its_test(trace: Trace, step: Step) -> bool:
    name = step.task.register
    if not name or sum(task.register == name for task in trace.steps_by_task) < 2:
        return False
    later = (other for other in trace.steps[step.index + 1 :] if other.task is not step.task)
    same_file = takewhile(lambda other: other.task.at.path == step.task.at.path, later)
    return any(other.task.register == name and is_tested(trace, other) for other in same_file)


def _finding(trace: Trace, step: Step, effect: Effect, action: str) -> Finding | None:
    keyword = step.outcome.ignores or ""
    given_at = step.context.keywords.places.get(keyword) or step.task.written.key_position(keyword)
    message = f"a failure to {action} is hidden by {keyword}, and nothing tests the result"
    related = [Related(given_at, "hides the failure")]
    best_effort, fails = trace.model(BestEffort), whenever(trace, step).only(SOMETIMES)
    # Whatever the habit, a wait or a retry that cannot fail defeats itself.
    is_pointless = action == "wait" or (
        keyword == "failed_when" and step.outcome.retries_for is not None
    )
    # So does a test for the failure that `failed_when` has just cleared.
    is_pointless |= not trace.fields_read.get(step.task.at, set()).isdisjoint(
        ("failed", "succeeded")
    )
    for started in trace.model(Services).starts_by_task.get(step.task, ()):
        if started.step is step and (started.unit_type or "").startswith("notify"):
            message += (
                "; its unit is Type=notify, so the start blocks until the service reports ready,"
                " which a standby that waits for a lease never does"
            )
            related.append(note(started.units[-1][0], "the unit is deployed here", "src"))
            is_pointless = True
            break
    if (
        best_effort.is_dispensable(step, effect)
        or best_effort.is_explained(step, given_at)
        or (best_effort.is_a_habit and not is_pointless)
    ):
        fails = fails.as_minor("it is not best-effort on purpose")
    return finding(
        ID,
        step,
        step.task.module_at,
        message,
        label="later steps rely on this",
        fails=fails,
        related=related,
        ansible_says="...ignoring" if keyword == "ignore_errors" else "",
        help="let it fail, name the harmless failure in `failed_when`, or test the result",
    )


RULE = Rule(
    ID,
    "The failure of a step that later ones rely on is hidden, and never tested",
    """
    `ignore_errors` or `failed_when: false`, the task's own or inherited, on a start or restart, a
    wait, a written or downloaded file, an install, a check of a checksum or of settings, or a
    command that creates something. The run goes on and fails later, far from the cause, or reports
    success over a broken host.

    Probes, stops and clean-ups are fine, and so is a result that is tested before another task
    registers the same name, or a thing that the next task demands. `failed_when` does not hide an
    `until` that runs out of retries. When the project deploys the unit with `Type=notify`, the
    finding adds that the start blocks until the service reports ready, which a standby that waits
    for a lease never does.

    It is a warning, and a note where the step is best-effort on purpose: its name says so, as with
    "try" or "optional"; a comment stands at the keyword; it has `# noqa: ignore-errors`; or it
    loops over packages or a command's lines. So it is for a start with `changed_when: false`, a
    temporary or controller's file that no later step names, and an ignored wait that only probes
    and messages follow. It is also a note in a project that hides ten failures or more, unless the
    hiding defeats a wait, a retry or a test.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      tasks:
        - service: name=billing state=started
          ignore_errors: true
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - service: name=old-billing state=stopped
          ignore_errors: true
        - service: name=billing state=started
    """,
    check=check,
    messages=(
        Message(r"Job for \S+ failed|Unable to (?:re)?start service", ignored_only=True),
        Message(
            r"Could not find the requested service",
            ignored_only=True,
        ),
        Message(
            r"Timeout when waiting|failed to validate|No package matching|Request failed",
            ignored_only=True,
        ),
    ),
)
