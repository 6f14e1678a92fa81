"""The fixes that replace a name with the one that nearly matches, where that is no other thing."""

import os
from collections import defaultdict

from lintrules.effects.kinds import Write
from lintrules.findings.edits import Fix, ReplaceText
from lintrules.findings.occurrences import Occurrence
from lintrules.models.files import parents
from lintrules.project.near_miss import are_siblings, differ_only_in_form, near_misses
from lintrules.remedies.mentions import lines_with, strings_in
from lintrules.syntax.jinja import is_template
from lintrules.trace.context import PlayRun
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind
from lintrules.variables.definitions import Definition, Source

_IN_HOSTVARS = (Source.INVENTORY, Source.FACT, Source.REGISTERED, Source.INCLUDED)


def use_file(found: Occurrence, near: list[str]) -> Fix | None:
    trace, step, old = found.trace, found.step, os.path.basename(found.fault.subject)
    if not _is_clear(old, near):
        return None
    # For another host or playbook the name may be right, and only the folder differ.
    if any(path.endswith(f"/{old}") for path in trace.project.files):
        return None
    meant = {f"{os.path.dirname(path)}/{near[0]}" for path in found.fault.options}
    if not meant.isdisjoint((step.task.at.path, *step.context.files)):
        return None
    # `sshd_config` has its own task, and is no misspelling of `ssh_config`.
    if not meant.isdisjoint(trace.files) and not differ_only_in_form(old, near[0]):
        return None
    if _arrives_under_its_name(trace, step, old):
        return None
    return Fix(f"use {near[0]}", (ReplaceText(found.fault.at, old, near[0]),), safe=False)


def notify_handler(found: Occurrence, near: list[str]) -> Fix | None:
    old = found.fault.subject
    if not _is_clear(old, near):
        return None
    notified = strings_in(found.step.context.keywords.values.get("notify"))
    if near[0] in notified and not differ_only_in_form(old, near[0]):
        return None
    if _is_a_handler_elsewhere(found.trace, old):
        return None
    return Fix(f"notify '{near[0]}'", (ReplaceText(found.fault.at, old, near[0]),), safe=False)


def read_variable(found: Occurrence, near: list[str]) -> Fix | None:
    trace, fault, old = found.trace, found.fault, found.fault.subject
    if not _is_clear(old, near):
        return None
    # A task that reads both of two distinct names means two things.
    if not near_misses(old, near) and near[0] in found.step.outcome.reads and "-" not in old:
        return None
    if meant := trace.defined.get(near[0]):
        steps = trace.steps_meeting(fault)
        if not all(_reaches(trace, meant, step) and _fits(meant, step, old) for step in steps):
            return None
        if fault.kind is Kind.NO_HOST_VARIABLE and meant.source not in _IN_HOSTVARS:
            return None
    return Fix(f"read {near[0]}", (ReplaceText(fault.at, old, near[0]),), safe=False)


def _is_clear(old: str, near: list[str]) -> bool:
    return len(near) == 1 and not are_siblings(old, near[0])


def _arrives_under_its_name(trace: Trace, step: Step, name: str) -> bool:
    """Copied into a folder, the file would get another name than the rest of the run expects."""
    writes = (each for each in step.outcome.effects if isinstance(each, Write))
    dest = step.outcome.arguments.text("dest") or ""
    if not any(os.path.basename(each.path) == name for each in writes) or dest.endswith(name):
        return False
    task = step.task
    return any(
        not (path == task.at.path and task.at.line <= number <= task.last_line)
        for path, number, _ in lines_with(trace, name)
    )


def _is_a_handler_elsewhere(trace: Trace, name: str) -> bool:
    """Another play may run the same task, and have a handler of that very name."""
    for path in {path for path, _, _ in lines_with(trace, name)}:
        tree = trace.project.disk.parsed(path)
        entries = (
            [each for each in tree if isinstance(each, dict)] if isinstance(tree, list) else []
        )
        if "/handlers/" not in path and "handlers" not in os.path.basename(path):
            lists = (each.get("handlers") for each in entries)
            entries = [
                e for each in lists if isinstance(each, list) for e in each if isinstance(e, dict)
            ]
        if any(name in strings_in([each.get("name"), each.get("listen")]) for each in entries):
            return True
    return False


def _reaches(trace: Trace, meant: Definition, step: Step) -> bool:
    """Whether the name is defined at the step. The rule keeps quiet about some that are not."""
    name, frame = meant.name, step.context.frame
    layers = (
        frame.parameters,
        frame.role_parameters,
        frame.task_vars,
        frame.role_vars,
        frame.role_defaults,
    )
    if any(name in layer for layer in (*layers, step.host.inventory, trace.fleet.extra)):
        return True
    play = step.play.play.written
    if isinstance(play.get("vars"), dict) and name in play["vars"]:
        return True
    if meant.source is Source.PLAY:
        files = list(strings_in(play.get("vars_files")))
        is_loaded = any(
            is_template(f) or meant.at.path.endswith(os.path.basename(f)) for f in files
        )
        return is_loaded or name in strings_in(play.get("vars_prompt"))
    if meant.source in (Source.DEFAULTS, Source.ROLE_VARS):
        return not trace.model(_role_folders)[step.play].isdisjoint(parents(meant.at.path))
    setters = trace.model(_setters)
    return any(
        other.host is step.host and other.index < step.index and step.follows_from(other)
        for key in (name, meant.source)
        for other in setters[key]
    )


def _role_folders(trace: Trace) -> dict[PlayRun, set[str]]:
    found: dict[PlayRun, set[str]] = defaultdict(set)
    for play, roles in {(step.play, step.context.roles) for step in trace.steps}:
        found[play].update(role.path for role in roles)
    return found


def _setters(trace: Trace) -> dict[object, list[Step]]:
    """By the name that they set. One that includes variables may set any of that source."""
    found: dict[object, list[Step]] = defaultdict(list)
    for step in trace.steps:
        task = step.task
        facts = step.outcome.arguments if task.module == "set_fact" else ()
        is_loader = task.module == "include_vars"
        for key in (Source.INCLUDED,) if is_loader else filter(None, (*facts, task.register)):
            found[key].append(step)
    return found


def _fits(meant: Definition, step: Step, old: str) -> bool:
    """`loop` refuses the one `package` where the missing `packages` was a list."""
    loop = step.task.loop
    whole = loop and not loop[0] and isinstance(loop[1], str) and loop[1].strip("{} ") == old
    is_scalar = isinstance(meant.value, str | int) and not is_template(str(meant.value))
    return not (whole and is_scalar)
