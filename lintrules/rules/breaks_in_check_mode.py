from collections.abc import Iterator

from lintrules.findings.finding import Finding
from lintrules.findings.partial_runs import Wording, broken_by, in_a_run_with
from lintrules.findings.reporting import as_one, finding, note, place_of, whenever
from lintrules.models.dry_runs import DryRun, Lack
from lintrules.models.omissions import Omission, is_simulated
from lintrules.project.flags import Flag, Flags
from lintrules.project.tasks import Task
from lintrules.remedies.partial_runs import really_run, skip_under_check
from lintrules.rules.rule import Message, Rule
from lintrules.trace.trace import Trace
from lintrules.values.choices import Choice, Owner
from lintrules.values.conditions import changes_asked, group_asked
from lintrules.values.faults import Kind
from lintrules.values.platforms import is_platform
from lintrules.values.terms import show

ID = "breaks-in-check-mode"
_CHECK = Flags(check=True)
_OR_SKIP = "skip this one with `when: not ansible_check_mode`"


def check(trace: Trace) -> Iterator[Finding | None]:
    yield from broken_by(Flag.CHECK, ID, _word, trace)
    if trace.partial.flags.check or not any(trace.partial.flags):
        by_maker: dict[tuple[Task, str], dict[Task, Finding]] = {}
        for lack in trace.model(DryRun).lacks():
            found = by_maker.setdefault((lack.maker.task, lack.name * (lack.kind == "user")), {})
            if lack.step.task not in found and (made := _lacking(trace, lack)):
                found[lack.step.task] = made
        yield from (as_one(each.values()) for each in by_maker.values())


def _word(trace: Trace, omission: Omission) -> Wording:
    fault, name, maker = omission.broken.fault, omission.name, omission.maker
    is_of_the_module = is_simulated(trace, maker)
    if fault.kind is Kind.NEVER_DONE:
        what = "this command is skipped, but `until` still waits for its output"
    elif fault.kind is Kind.SKIPPED:
        why = (
            "would change something, and only says so" if changes_asked(fault.bad) else "is skipped"
        )
        what = f"{fault.subject}.{fault.detail} is undefined, as its task {why}"
    elif fault.kind in (Kind.UNDEFINED, Kind.NO_FACT) or not is_of_the_module:
        what = f"the task that gives this one '{name}' is skipped"
    else:
        what = f"'{name}' has no output, as its task is skipped, and this one fails on that"
    help = f"give that task `check_mode: false` if it changes nothing, or {_OR_SKIP}"
    fix = really_run(maker.task) if is_of_the_module else None
    return Wording(
        f"under --check, {what}",
        "does not really run under --check",
        help if is_of_the_module else _OR_SKIP,
        fix,
    )


def _may_show_the_lack(choice: Choice) -> bool:
    """A result, or a fact such as the list of services, may say that the thing is not there."""
    is_of_a_value = bool(choice.subject) and not (is_platform(choice) or group_asked(choice))
    return is_of_a_value or choice.owner is Owner.RUN_TIME


def _lacking(trace: Trace, lack: Lack) -> Finding | None:
    step, maker = lack.step, lack.maker
    fails = whenever(trace, step, maker, curable=any(trace.partial.flags))
    reached = fails.reached.usually.for_all(_may_show_the_lack)
    fails, shown = in_a_run_with(trace, _CHECK, fails._replace(reached=reached))
    what = f"the {lack.kind} {show(lack.name)}"
    return finding(
        ID,
        step,
        place_of(step, "src", "path", "name", "dest"),
        f"under --check on a new host, this needs {what}, which is not really made",
        fails,
        related=[note(maker, "under --check this changes nothing", "dest", "path", "name"), shown],
        subject=what,
        covers=str(maker.task.at),
        # A dry run of a new host ends at the first of them.
        kin=trace.playbook,
        label="fails with --check",
        help=f'{_OR_SKIP}, or give it `ignore_errors: "{{{{ ansible_check_mode }}}}"`',
        fix=skip_under_check(step),
    )


RULE = Rule(
    ID,
    "A task needs a result, file, user or service that `--check` does not really make",
    """
    Under `--check`, `command` and `shell` are skipped and give an empty `stdout` and an `rc` of 0,
    on which `from_json`, `version`, an index, an `assert` or their own `until` may fail. `uri`,
    `tempfile`, `script`, `raw`, `fetch` and other modules without check mode give no fields at all.

    On a new host nothing is made either, and some modules fail for that even under `--check`:
    `service` needs its unit, `lineinfile` and `slurp` their file, `unarchive` its archive and
    folder, a command its `chdir`, and `become_user` its account.

    One finding covers the missing results that a role reads, and one all that a playbook lacks on a
    new host. See [partial runs](partial-runs.md#levels) for its level.
    """,
    bad="""
    -- README.md --
    Try it first: ansible-playbook site.yml --check
    -- site.yml --
    - hosts: all
      tasks:
        - uri: url=http://localhost:8700/status
          register: answer
        - debug: msg={{ answer.json.version }}
    """,
    good="""
    -- README.md --
    Try it first: ansible-playbook site.yml --check
    -- site.yml --
    - hosts: all
      tasks:
        - uri: url=http://localhost:8700/status
          register: answer
          check_mode: false
        - debug: msg={{ answer.json.version }}
    """,
    check=check,
    messages=(
        Message(r"Command would have run if not in check mode|user must exist or .* check mode"),
    ),
    fixable=True,
    is_of_partial_runs=True,
)
