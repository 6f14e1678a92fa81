"""Turns what Ansible refuses into findings."""

from collections.abc import Callable, Iterator
from functools import partial

from lintrules.findings.edits import Fix, ReplaceText
from lintrules.findings.finding import Finding, Related
from lintrules.findings.grading import NO_FAILURE, Failure
from lintrules.findings.reporting import (
    UNHANDLED,
    Details,
    finding,
    finding_in_file,
    gravest_first,
    setting_of,
    whenever,
)
from lintrules.knowledge.keywords import TASK_KEYWORDS
from lintrules.knowledge.releases import OLDEST
from lintrules.models.refusals import Refusals
from lintrules.models.refusals.refusal import About, Refusal
from lintrules.project.tasks import Task
from lintrules.syntax.yaml_tree import as_list, position_of
from lintrules.trace.steps import Outcome, Step
from lintrules.trace.trace import Trace

_IS_RUN = "some run gets to this task"
_NOT_BROUGHT = "nothing that is absent brings the module"


def refusals_about(rule: str, about: About, trace: Trace) -> Iterator[Finding | None]:
    for refusal, task in trace.model(Refusals).found:
        if refusal.about is about:
            yield _finding(rule, trace, refusal, task)


def _finding(rule: str, trace: Trace, refusal: Refusal, task: Task | None) -> Finding | None:
    if task and not refusal.at_load:
        steps = [step for step in trace.steps_by_task.get(task, ()) if not step.outcome.skipped]
        if steps:
            reads = (
                _reads_of_the_item(task) if refusal.subject.startswith(("loop", "with_")) else ()
            )
            return at_steps(rule, trace, refusal, steps, partial(whenever, trace), *reads)
        if task in trace.partial.left_out:
            return None
    steps = _loading(trace, task) if task else []
    if not steps:
        fails = _narrowed(trace, refusal, Failure())
        return finding_in_file(rule, refusal.at, refusal.message, fails, **_details(refusal))

    def on_loading(step: Step) -> Failure:
        fails = setting_of(trace, step, False).only(step.guard)
        return fails if refusal.at_load else _if_it_is_run(step, fails)

    return at_steps(rule, trace, refusal, steps, on_loading)


def _reads_of_the_item(task: Task) -> list[Related]:
    reads = (each for each in task.arguments.values() if "{{ item" in str(each))
    return [Related(position_of(each, task.at), "so there is no item here") for each in reads][:1]


def _loading(trace: Trace, task: Task) -> list[Step]:
    context, hosts, side = trace.reached[task]
    steps = [Step(task, context, host, Outcome(skipped=True), side) for host in hosts]
    for step in steps:
        step.guard = step.outer = hosts[step.host]
    return steps


def _if_it_is_run(step: Step, fails: Failure) -> Failure:
    """For a task that no run of ours carries out. It may be put aside, or for another release."""
    conditions = (*step.context.keywords.when, *as_list(step.task.written.get("when")))
    if any(each is False or "ansible_version" in str(each) for each in conditions):
        return NO_FAILURE
    return fails.assuming(_IS_RUN)


def at_steps(
    rule: str,
    trace: Trace,
    refusal: Refusal,
    steps: list[Step],
    fails: Callable[[Step], Failure],
    *related: Related,
) -> Finding | None:
    ways: dict[Failure, list[Step]] = {}
    for step in steps:
        failure = _narrowed(trace, refusal, fails(step))
        if step.outcome.ignores == "ignore_errors":
            failure = failure.assuming(UNHANDLED)
        ways.setdefault(failure, []).append(step)
    at, message, details = refusal.at, refusal.message, _details(refusal)
    found = (
        finding(rule, alike[0], at, message, failure, steps=alike, related=related, **details)
        for failure, alike in ways.items()
    )
    return next(iter(gravest_first(found)), None)


def _narrowed(trace: Trace, refusal: Refusal, fails: Failure) -> Failure:
    supplied = (*trace.settings.supplied_modules, *trace.tables.own_modules)
    if refusal.about is About.MODULE and refusal.subject in supplied:
        return NO_FAILURE
    is_a_slip = refusal.meant or refusal.subject in TASK_KEYWORDS
    if refusal.since:
        fails = fails.only(trace.since(refusal.since))
    elif refusal.about is About.ARGUMENT and not is_a_slip:
        # A release that is older than the tables may have taken it.
        fails = fails.only(trace.since(OLDEST))
    if refusal.needs_whole_run and _may_lack_modules(trace):
        if not refusal.meant:
            return NO_FAILURE
        fails = fails.assuming(_NOT_BROUGHT)
    if refusal.is_unlikely:
        return fails.as_minor(refusal.assuming)
    return fails.assuming(refusal.assuming) if refusal.assuming else fails


def _may_lack_modules(trace: Trace) -> bool:
    project = trace.project
    folders = {each: project.disk.entries(each) for each in project.plugins.module_folders}
    inner = (f"{folder}/{name}" for folder, names in folders.items() for name in names)
    is_absent = not all(folders.values()) or any(map(project.is_in_absent_submodule, inner))
    is_a_job = project.requirements.is_a_step_of_a_job(trace.playbook)
    return bool(trace.lone_role or trace.unfollowed or is_absent or is_a_job)


def _details(refusal: Refusal) -> Details:
    fix = None
    if len(refusal.meant) == 1:
        edit = ReplaceText(refusal.at, refusal.subject, refusal.meant[0])
        fix = Fix(f"write {edit.new}", (edit,), safe=False)
    return Details(
        subject=refusal.subject, ansible_says=refusal.ansible_says, help=refusal.help, fix=fix
    )
