"""Variables that a run reads from files as it goes: `include_vars` and `vars_files`."""

from __future__ import annotations

import os
from functools import partial

from lintrules.jinja import finding_files
from lintrules.jinja.finding_files import Found
from lintrules.jinja.first_found import NO_FILE
from lintrules.lazy_regex import regex
from lintrules.project.disk import YAML_SUFFIXES, Disk
from lintrules.project.search import file_candidates
from lintrules.project.tasks import FREE_FORM, Task
from lintrules.project.variable_files import Variables
from lintrules.secrecy.names import is_secret_name
from lintrules.syntax.position import Unreadable
from lintrules.syntax.yaml_tree import Yaml, as_list, has_yaml_suffix, located, position_of
from lintrules.trace.context import Context
from lintrules.trace.steps import Step
from lintrules.values.choices import Owner
from lintrules.values.faults import Kind
from lintrules.values.gaps import SUPPLIER, vaults
from lintrules.values.guarded import arms_of, has_arms, spliced
from lintrules.values.guards import ALWAYS, Guard, any_of, stated
from lintrules.values.platforms import is_named_after_the_platform
from lintrules.values.terms import Value, is_unknown, placeholder, show, to_text
from lintrules.variables.definitions import NOWHERE, Definition, Layer, Source
from lintrules.variables.hosts import Host
from lintrules.walk.stopping import support
from lintrules.walk.walk import Walk

# These lie beside `staging.yml` and `production.yml`, but are not what `{{ stage }}.yml` is for.
_FOR_ALL_SETTINGS = regex(r"(?:all|common|main|shared|secrets?|vault)(?:\.\w+)?")


def _layer(walk: Walk, host: Host, paths: list[str], source: Source, secret: bool = False) -> Layer:
    found = Variables()
    for path in paths:
        found.read(walk.project.disk, path, exactly=True, listed=source is Source.PLAY)
    walk.trace.files.update(paths)
    walk.fleet.add_gaps(host, vaults(found.unread))
    if secret:
        walk.session.reach.no_log_files.update(paths)
    layers = (walk.definitions.layer(mapping, source, secret) for mapping in found.mappings)
    return walk.definitions.stack(*map(walk.note_definitions, layers))


def _could_be_meant(disk: Disk, name: Value, path: str) -> bool:
    """A name that is partly unknown also fits files that were never meant."""
    own = os.path.basename(path)
    if _FOR_ALL_SETTINGS.fullmatch(own) and own not in to_text(name):
        return False
    tree = disk.parsed(path)
    if isinstance(tree, Unreadable):
        return "vars/" in path and has_yaml_suffix(path)
    return not isinstance(tree, (list, str))


def _one_is_loaded(found: Found) -> Found:
    """A run that finds none of them stops, so the last may as well stand for it."""
    return [*found[:-1], *((~any_of(guard for guard, _ in found[:-1]), p) for _, p in found[-1:])]


def _either_of(walk: Walk, layers: list[tuple[Guard, Layer]], old: Layer) -> Layer:
    """What these define, each in its own runs, over the old definitions."""
    definitions, merged = walk.definitions, dict[str, Definition]()
    for guard, layer in layers:
        for name, new in layer.items():
            weaker = old.get(name)
            merged[name] = definitions.where(
                guard, definitions.over(new, weaker), merged.get(name, weaker)
            )
    return merged


def include_vars(walk: Walk, step: Step, host: Host, complete: bool) -> None:
    arguments, disk, evaluator = step.outcome.arguments, walk.project.disk, walk.evaluator
    name = arguments.first("file", FREE_FORM, "dir")
    if isinstance(name, str) and name.endswith("\n") and FREE_FORM in arguments:
        name = (
            spliced(name.rstrip("\n"), [name])
            if has_arms(name)
            else located(name.rstrip("\n"), position_of(name, step.task.at))
        )
    search = partial(
        finding_files.possible_files, evaluator, name, "vars", partial(_could_be_meant, disk, name)
    )
    key = to_text(name), position_of(name, NOWHERE)
    entry = walk.evaluate(
        step.host,
        step.context.frame,
        lambda: evaluator.remembered(walk.kept.variable_files, key, search),
    ).value
    found, faults = (entry.value, entry.faults) if entry else ([], ())
    if not step.outcome.ignores:
        walk.add_faults(step.task, step.context, {step.host: step.guard}, *faults)
        if is_named_after_the_platform(name):
            support(walk, {step.host: step.guard}, found)
    if not found:
        if not faults:
            walk.give_up(step.task.at, f"the variables file {show(name)} is not known", {})
        walk.fleet.add_gaps(host, frozenset({SUPPLIER}))
    layers = []
    for guard, path in (
        found if NO_FILE in (arm for _, arm in arms_of(name)) else _one_is_loaded(found)
    ):
        if not step.guard.allows(guard):
            continue
        below = (file for file in disk.files_below(path) if file.endswith(YAML_SUFFIXES[:-1]))
        paths = sorted(below) if "dir" in arguments else [path]
        if "files_matching" in arguments or "ignore_files" in arguments:
            guard &= stated(f"{show(name)} is loaded", Owner.ANALYSER)
        layer = _layer(walk, host, paths, Source.INCLUDED, step.handles_secrets)
        layers.append((step.guard & guard, layer))
    if namespace := arguments.text("name"):
        (guard, entries), *others = layers or [(step.guard, {})]
        value = placeholder(namespace, to_text(name))
        whole = walk.definitions.fixed(namespace, value, Source.INCLUDED, step.task.at)
        if (
            entries
            and guard is step.guard
            and not (others or step.handles_secrets or is_secret_name(namespace))
        ):
            whole = walk.definitions.nested(namespace, entries, next(iter(entries.values())).at)
        layers = [(step.guard, {namespace: whole})]
    if arguments.get("hash_behaviour") == "merge":
        layers = [(guard, _merged_over(walk, host, layer)) for guard, layer in layers]
    loaded = _either_of(walk, layers, host.included)
    walk.probes.note_loaded(loaded)
    for each, definition in loaded.items():
        walk.fleet.assign(host, host.included, each, definition)


def _merged_over(walk: Walk, host: Host, layer: Layer) -> Layer:
    existing = {name: host.view[name] for name in layer}
    return {
        name: walk.definitions.merged(new, old)
        if (old := existing[name]) and old is not new
        else new
        for name, new in layer.items()
    }


def reload_vars_files(
    walk: Walk, task: Task, context: Context, entries: list[Yaml], host: Host
) -> None:
    if host in context.play.hosts:
        before, host.from_vars_files = host.from_vars_files, {}
        host.view.forget(before)
        load_vars_files(walk, task, context, host, entries)

        def undo() -> None:
            host.from_vars_files = before
            host.view.clear()

        walk.fleet.record(undo)


def load_vars_files(
    walk: Walk, task: Task, context: Context, host: Host, entries: list[Yaml]
) -> None:
    evaluator, folder = walk.evaluator, context.play.folder

    def find(written: Yaml, is_one_of_several: bool, arm: Value, optional: bool) -> Found:
        candidates = file_candidates(to_text(arm), "vars", (folder,))
        if is_unknown(arm):
            paths = finding_files.matching_files(evaluator, candidates)
            fitting = [path for path in paths if _could_be_meant(walk.project.disk, arm, path)]
            return finding_files.one_of(arm, fitting, or_none=is_one_of_several)
        name = located(to_text(arm), position_of(written, task.at))
        path = finding_files.first_existing(
            evaluator, name, candidates, finding_files.PLAY_VARIABLES, optional or is_one_of_several
        )
        return [(ALWAYS, path)] if path else []

    def first_found(options: list[Yaml]) -> Found:
        found: Found = []
        for written in options:
            left = ~any_of(guard for guard, _ in found)
            name = evaluator.value(written, task.at)
            files = finding_files.for_each_name(
                evaluator, name, partial(find, written, len(options) > 1)
            )
            found += [(left & guard, path) for guard, path in files if left.allows(guard)]
        return found

    for entry in entries:
        found = walk.evaluate(host, context.frame, partial(first_found, as_list(entry)))
        # Ansible passes over a file whose name it cannot template yet.
        missing = (f for f in found.faults if f.kind in (Kind.NO_FILE, Kind.SYNTAX))
        walk.add_faults(task, context, {host: ALWAYS}, *missing)
        support(walk, {host: ALWAYS}, found.value or [])
        layers = [
            (guard, _layer(walk, host, [path], Source.PLAY))
            for guard, path in _one_is_loaded(found.value or [])
        ]
        if not layers:
            walk.fleet.add_gaps(host, frozenset({SUPPLIER}))
        elif len(layers) == 1:
            host.from_vars_files = walk.definitions.stack(host.from_vars_files, layers[0][1])
        else:
            before = host.from_vars_files
            either = _either_of(walk, layers, before)
            host.from_vars_files = walk.definitions.stack(before, either, may_merge=False)
        host.view.forget(*(layer for _, layer in layers))
