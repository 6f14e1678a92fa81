import posixpath
from collections.abc import Iterator

from lintrules.effects.kinds import Write
from lintrules.findings.finding import Finding
from lintrules.findings.refusing import refusals_about
from lintrules.findings.reporting import UNHANDLED, finding, gravest_first, place_of, whenever
from lintrules.models.refusals.refusal import About
from lintrules.models.scripts import (
    ScriptFault,
    fault_of_command,
    fault_of_script,
    is_a_program_that_cannot_run,
    may_be_run_by_dash,
)
from lintrules.project.tasks import FREE_FORM
from lintrules.rules.rule import Message, Rule
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.platforms import FAMILIES
from lintrules.values.terms import show

ID = "shell-syntax"
_JUDGES = {"command": fault_of_command, "shell": fault_of_script}


def check(trace: Trace) -> Iterator[Finding | None]:
    yield from refusals_about(ID, About.QUOTING, trace)
    for step, write in trace.effects(Write):
        if is_a_program_that_cannot_run(write):
            message = f"the script {show(write.path)} gets a mode with which nobody can run it"
            fails = whenever(trace, step).assuming("it is run by its name")
            at = place_of(step, "mode")
            yield finding(ID, step, at, message, fails, help='write `mode: "0755"`')
    for task, steps in trace.steps_by_task.items():
        if (judge := _JUDGES.get(task.full_module)) is None or task.is_unbalanced:
            continue
        by_text: dict[str, list[Step]] = {}
        for step in steps:
            if isinstance(text := step.outcome.arguments.first(FREE_FORM, "cmd"), str):
                by_text.setdefault(text, []).append(step)
        for text, alike in by_text.items():
            if fault := judge(text, str(task.arguments)):
                yield from gravest_first(_finding(trace, each, alike, fault) for each in alike)[:1]


def _finding(trace: Trace, step: Step, alike: list[Step], fault: ScriptFault) -> Finding | None:
    program = posixpath.basename(step.outcome.arguments.text("executable") or "sh")
    if step.task.full_module == "shell" and program not in ("sh", "bash", "dash"):
        return None
    fails = whenever(trace, step)
    if fault.needs_bash:
        if not may_be_run_by_dash(trace, step):
            return None
        fails = fails._replace(bad=FAMILIES["Debian"])
    if step.outcome.ignores or "failed_when" in step.task.written:
        fails = fails.assuming(UNHANDLED)
    return finding(
        ID,
        step,
        place_of(step),
        fault.message,
        fails.assuming(fault.assuming) if fault.assuming else fails,
        steps=alike,
        ansible_says=fault.ansible_says,
        help=fault.help,
    )


RULE = Rule(
    ID,
    "A script does not parse, or is given to a program that does not speak its syntax",
    """
    A `shell` script with an `if`, a loop, a quote or a bracket that is never closed. A pipe, a
    redirection, a wildcard or a word such as `source` in `command`, which starts no shell. And the
    syntax of bash where `shell` runs `/bin/sh`, which on Debian and Ubuntu is dash. Scripts are
    judged as each host renders them. One that is put in a `bin` folder must be executable.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      tasks:
        - command: cat /etc/passwd | grep deploy
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - shell: cat /etc/passwd | grep deploy
    """,
    check=check,
    messages=(
        Message(
            r"sh: (?:-c: )?(?:line )?\d+: (?:[Ss]yntax error|Bad substitution|set: Illegal option)"
        ),
        Message(r"sh: \d+: (?:source|\[\[|pushd|declare): not found|\[: .* unexpected operator"),
        Message(r"failed at splitting arguments|'(?:\||&&|>)': No such file or directory"),
    ),
)
