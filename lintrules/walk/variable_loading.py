"""Variables that a run reads from files as it goes: `include_vars` and `vars_files`."""

from typing import TYPE_CHECKING, Any

from lintrules.jinja import finding_files
from lintrules.jinja.lookups import Choice
from lintrules.project.disk import YAML_SUFFIXES
from lintrules.project.search import file_candidates
from lintrules.project.tasks import FREE_FORM, Task
from lintrules.project.variable_files import Variables
from lintrules.syntax.position import Unreadable
from lintrules.syntax.yaml_tree import as_list, has_yaml_suffix, located, position_of
from lintrules.trace.context import Context
from lintrules.trace.trace import Step
from lintrules.values.faults import Kind
from lintrules.values.terms import NO_CLAIMS, is_unknown, named, show, to_text
from lintrules.variables.definitions import Layer, Source
from lintrules.variables.hosts import Host

if TYPE_CHECKING:
    from lintrules.walk.walk import Walk


def _layer(
    walk: "Walk", host: Host, paths: list[str], source: Source, secret: bool = False
) -> Layer:
    found = Variables()
    for path in paths:
        found.read(walk.project.disk, path, exactly=True, listed=source is Source.PLAY)
    walk.trace.files.update(paths)
    if found.incomplete:
        walk.fleet.set_incomplete(host)
    if secret:
        walk.session.reach.no_log_files.update(paths)
    layers = (walk.definitions.layer(mapping, source, secret) for mapping in found.mappings)
    return walk.definitions.stack(*map(walk.note_definitions, layers))


def _uncertain(walk: "Walk", host: Host, layers: list[Layer]) -> Layer:
    """One of these is loaded, or none: only what they and any older value agree on is known."""
    merged: Layer = {}
    for layer in layers:
        for name, new in layer.items():
            old = merged.get(name) or host.view[name]
            if old and not (old.final and new.final and old.value == new.value):
                new = walk.definitions.fixed(name, named(name, per_host=True), new.source, new.at)
            merged[name] = new
    return merged


def _of_variables(walk: "Walk", paths: list[str]) -> list[str]:
    """A name that is partly unknown also fits files that were never meant."""
    trees = {path: walk.project.disk.parsed(path) for path in paths}
    return [
        path
        for path, tree in trees.items()
        if not isinstance(tree, list | str | Unreadable)
        or (isinstance(tree, Unreadable) and "vars/" in path and has_yaml_suffix(path))
    ]


def _possible(walk: "Walk", name: Any) -> list[str]:
    if isinstance(name, Choice):
        return name.paths
    if is_unknown(name):
        return _of_variables(walk, finding_files.possible_files(walk.evaluator, name, "vars"))
    path = finding_files.find_file(walk.evaluator, name, "vars")
    return [path] if path else []


def include_vars(walk: "Walk", step: Step, host: Host, complete: bool) -> None:
    arguments, disk = step.outcome.arguments, walk.project.disk
    name = arguments.first("file", FREE_FORM, "dir")
    entry = walk.evaluate(step.host, step.context.frame, lambda: _possible(walk, name))
    if not step.outcome.ignores:
        walk.add_faults(step.task, step.context, {step.host: step.claims}, *entry.faults)
    paths: list[str] = entry.value or []
    if not paths:
        if not entry.faults:
            walk.give_up(step.task.at, f"the variables file {show(name)} is not known", {})
        walk.fleet.set_incomplete(host)
        return
    choices = [[path] for path in paths]
    if "dir" in arguments:
        below = (file for path in paths for file in disk.files_below(path))
        choices = [sorted(file for file in below if file.endswith(YAML_SUFFIXES[:-1]))]
    layers = [
        _layer(walk, host, choice, Source.INCLUDED, step.handles_secrets) for choice in choices
    ]
    filtered = "files_matching" in arguments or "ignore_files" in arguments
    layer = layers[0]
    if namespace := arguments.text("name"):
        layer = {
            namespace: walk.definitions.fixed(
                namespace, named(namespace), Source.INCLUDED, step.task.at
            )
        }
    elif is_unknown(name) or step.claims or filtered:
        layer = _uncertain(walk, host, layers)
    for key, definition in layer.items():
        walk.fleet.assign(
            host, host.included, key, walk.definitions.over(definition, host.included.get(key))
        )


def load_vars_files(walk: "Walk", task: Task, context: Context, host: Host, entries: Any) -> None:
    evaluator, folder = walk.evaluator, context.play.folder

    def find(entry: Any) -> tuple[list[str], bool]:
        options = [evaluator.value(each, task.at) for each in as_list(entry)]
        paths: list[str] = []
        for written, name in zip(as_list(entry), options, strict=True):
            candidates = file_candidates(to_text(name), "vars", [folder])
            if is_unknown(name):
                paths += _of_variables(walk, finding_files.matching_files(evaluator, candidates))
                continue
            name = located(to_text(name), position_of(written, task.at))
            optional = len(options) > 1
            if path := finding_files.first_existing(evaluator, name, candidates, "vars", optional):
                return [*paths, path], not paths
        return paths, False

    for entry in as_list(entries):
        found = walk.evaluate(host, context.frame, lambda: find(entry))
        # Ansible passes over a file whose name it cannot template yet.
        missing = (f for f in found.faults if f.kind in (Kind.NO_FILE, Kind.SYNTAX))
        walk.add_faults(task, context, {host: NO_CLAIMS}, *missing)
        paths, sure = found.value or ([], False)
        layers = [_layer(walk, host, [path], Source.PLAY) for path in paths]
        if not layers:
            walk.fleet.set_incomplete(host)
        layer = layers[0] if sure else _uncertain(walk, host, layers)
        host.from_vars_files = walk.definitions.stack(host.from_vars_files, layer)
        host.view.clear()
