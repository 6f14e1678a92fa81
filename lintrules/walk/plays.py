"""Walks a playbook: its imports, and each play from its variables to its last flush."""

import os
import re
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

from lintrules import limits
from lintrules.jinja.operations import to_flag
from lintrules.project.playbooks import Play
from lintrules.project.roles import RoleEntry
from lintrules.project.tagging import Tagged
from lintrules.project.tasks import FREE_FORM, Task, named_place, split_pairs
from lintrules.syntax.position import Malformed
from lintrules.syntax.yaml_tree import Mapping, Yaml, as_list, has_yaml_suffix, position_of
from lintrules.trace.context import Context, Hop, Keywords, PlayRun, Walkers, with_environment
from lintrules.trace.steps import User
from lintrules.values.faults import Fault, Kind
from lintrules.values.gaps import SUPPLIER
from lintrules.values.guards import ALWAYS
from lintrules.values.terms import OMIT, Value, has_holes, named, show, to_text
from lintrules.variables.definitions import Layer, Source
from lintrules.variables.hosts import Host, PlayVariables
from lintrules.walk import changes, role_loading, role_walk, sides, targets
from lintrules.walk.batches import Batch, batches_of
from lintrules.walk.users import user_of
from lintrules.walk.variable_loading import load_vars_files, reload_vars_files
from lintrules.walk.walk import Walk

_ALWAYS = Mapping(tags="always")


class Imported(NamedTuple):
    """What the imports that lead to a play hand down to it."""

    keywords: Keywords
    variables: tuple[Layer, ...] = ()
    vars_files: tuple[Yaml, ...] = ()
    route: tuple[Hop, ...] = ()
    entries: tuple[Mapping, ...] = ()
    files: tuple[str, ...] = ()
    tagged: Tagged = Tagged()


def walk_playbook(walk: Walk, path: str, imported: Imported) -> None:
    walk.trace.files.add(path)
    walk.trace.playbooks.add(path)
    imported = imported._replace(files=(*imported.files, path))
    for play in walk.project.plays(path):
        walk.spend(play)
        if play.imports is not None:
            _import(walk, play, os.path.dirname(path), imported)
        elif walk.wanted_parts is None or any(play is each for each, _ in walk.wanted_parts):
            walk_play(walk, play, os.path.dirname(path), imported)


def _start(walk: Walk, play: Play, folder: str, imported: Imported) -> Context:
    fleet, definitions = walk.fleet, walk.definitions
    walk.start_play()
    own = walk.note_definitions(definitions.layer(play.written.get("vars"), Source.PLAY))
    prompts = as_list(play.written.get("vars_prompt"))
    names = [str(each.get("name")) for each in prompts if isinstance(each, dict)]
    asked = {name: definitions.fixed(name, named(name), Source.PLAY, play.at) for name in names}
    search = {"ansible_search_path": definitions.shared(folder, "ansible_search_path", [folder])}
    own = definitions.stack(search, own, *imported.variables, asked, may_merge=False)
    # The caller of a lone role may lie anywhere.
    magic = (
        {} if walk.trace.lone_role else {"playbook_dir": definitions.fixed("playbook_dir", folder)}
    )
    fleet.set_play(PlayVariables(role_defaults={}, own=own, role_vars={}, magic=magic))
    for host in fleet.hosts.values():
        host.view.forget(host.from_vars_files)
        host.from_vars_files = {}
    route = (*imported.route, Hop(play.at, os.path.basename(play.at.path)))
    keywords, frame = imported.keywords.child(play.written), walk.session.no_frame
    context = Context(PlayRun(play, folder), keywords, frame, route, tagged=imported.tagged)
    return walk.with_tags(context, play.written)


def _value(walk: Walk, context: Context, written: Yaml) -> Value:
    """A keyword of the play itself, which no host's variables reach."""
    if not isinstance(written, (list, str)):
        plain: Value = written
        return plain
    at, host = context.play.play.at, walk.fleet.invented
    if isinstance(written, str) and "{" not in written:
        return written
    found = walk.evaluate_on_loading(host, context.frame, written, at)
    faults = (fault for fault in found.faults if fault.kind is Kind.HOST_ONLY)
    walk.add_faults(
        named_place(position_of(written, at), context.play.play.name),
        context,
        {host: ALWAYS},
        *faults,
    )
    return found.value


def _import(walk: Walk, entry: Play, folder: str, imported: Imported) -> None:
    context = _start(walk, entry, folder, imported)
    at = position_of(entry.imports, entry.at)
    pairs = split_pairs(to_text(_value(walk, context, entry.imports)), at)
    name = to_text(pairs.pop(FREE_FORM, "")).strip()
    paths = [os.path.normpath(os.path.join(folder, name))]
    if collection := walk.project.collection_of(name, folder):
        stem = f"{collection}/playbooks/" + re.sub(r"\.ya?ml$", "", name).split(".", 2)[-1].replace(
            ".", "/"
        )
        paths += [f"{stem}.yml", f"{stem}.yaml"]
    path = next(filter(walk.project.disk.is_file, paths), None)
    everyone = dict.fromkeys(walk.fleet.hosts.values(), ALWAYS)
    if path is None:
        if has_yaml_suffix(name) and not has_holes(name) and walk.project.holds(paths[0]):
            fault = Fault(Kind.NO_FILE, name, at, "playbook", options=tuple(paths))
            walk.add_faults(
                named_place(entry.at, name), context, {walk.fleet.invented: ALWAYS}, fault
            )
        walk.give_up(entry.at, f"the playbook {show(name)} was not found", everyone, SUPPLIER)
    elif path in imported.files:
        walk.project.disk.report(Malformed(entry.at, f"the playbook {name} imports itself"))
    elif len(imported.files) > limits.INCLUDE_DEPTH:
        walk.give_up(entry.at, f"imports nest deeper than the limit of {limits.INCLUDE_DEPTH}", {})
    else:
        layers = (
            walk.definitions.layer(each, Source.PLAY)
            for each in (entry.written.get("vars"), pairs or None)
        )
        files = (
            each if not isinstance(each, str) or "{" in each else os.path.join(folder, each)
            for each in as_list(entry.written.get("vars_files"))
        )
        inner = Imported(
            context.keywords,
            (*imported.variables, *map(walk.note_definitions, layers)),
            (*imported.vars_files, *files),
            (*imported.route, Hop(entry.at, os.path.basename(entry.at.path))),
            (*imported.entries, entry.written),
            imported.files,
            context.tagged,
        )
        outer, takes_side_walks = walk.passed, walk.takes_side_walks
        walk.passed = {name: path for layer in inner.variables for name in layer} | outer
        walk_playbook(walk, path, inner)
        walk.passed, walk.takes_side_walks = outer, takes_side_walks


def walk_play(walk: Walk, play: Play, folder: str, imported: Imported) -> None:
    if (focus := walk.session.reach.focus) and focus.needs_nothing_of(play):
        return
    context = with_environment(_start(walk, play, folder, imported), play.written)
    fleet = walk.fleet
    # A play has those beside its own playbook, and not its importer's.
    walk.read_variables_in(folder)
    place = named_place(play.written.key_position("hosts"), play.name)
    written = play.written.get("hosts", "all")
    vars_files = [*imported.vars_files, *as_list(play.written.get("vars_files"))]
    if vars_files and "{" in str(written):
        load_vars_files(walk, place, context, fleet.invented, vars_files)
    pattern = _value(walk, context, written)
    chosen = targets.choose(walk, pattern, _value(walk, context, play.written.get("order")))
    if chosen.is_ruled_out:
        return
    for name, near in chosen.misspelt:
        fault = Fault(Kind.NO_HOSTS, name, position_of(written, place.at), options=(near,))
        walk.add_faults(place, context, {fleet.invented: ALWAYS}, fault)
    if chosen.is_off and not walk.takes_side_walks:
        return
    side = sides.new_side(walk, chosen.wishes, *chosen.assumptions) if chosen.is_off else None
    with sides.aside(walk, side) if side else nullcontext():
        if fleet.invented in chosen.hosts:
            targets.prepare_invented(walk, chosen, pattern)
        whole = list(chosen.hosts)
        serial = _value(walk, context, play.written.get("serial")) if walk.takes_batches else None
        for number, batch in enumerate(batches_of(chosen, serial)):
            if number:
                context = with_environment(_start(walk, play, folder, imported), play.written)
            context.play.whole = whole
            _describe(walk, context, chosen, batch, pattern)
            _run(walk, context, place, batch.hosts, vars_files, imported.entries)
            if walk.watcher:
                walk.watcher.ended(context, batch.hosts)


def _describe(
    walk: Walk, context: Context, chosen: targets.Targets, batch: Batch, pattern: Value
) -> None:
    run = context.play
    run.hosts, run.many, run.waiting = list(batch.hosts), chosen.many, batch.waiting
    run.batch, run.rolling, run.batch_undecided = batch.size, batch.is_rolling, batch.is_undecided
    run.is_left_out = chosen.is_left_out
    run.pattern = ":".join(show(each) for each in as_list(pattern))
    strategy = _value(walk, context, run.play.written.get("strategy")) or walk.project.config.get(
        "strategy"
    )
    run.is_free = to_text(strategy).endswith(("free", "host_pinned"))
    walk.trace.plays.append(run)
    names = None if chosen.names is None else tuple(chosen.names)
    walk.list_hosts(("ansible_play_hosts", "ansible_play_hosts_all"), names)
    walk.list_hosts(("play_hosts", "ansible_play_batch"), batch.names)


def _gatherer(walk: Walk, context: Context, host: Host) -> User:
    """Unknown where Ansible may keep the facts of an earlier play or run."""
    config = walk.project.config
    if config.get("gathering") == "smart" or config.caches_facts:
        return User()
    found = walk.evaluate(
        host, context.frame, lambda: user_of(walk.session, context.keywords, None)
    )
    return found.value or User()


def _run(
    walk: Walk,
    context: Context,
    place: Task,
    hosts: Walkers,
    vars_files: list[Yaml],
    entries: tuple[Mapping, ...],
) -> None:
    play = context.play.play
    default = walk.project.config.get("gathering") != "explicit"
    asked = _value(walk, context, play.written.get("gather_facts"))
    gathers = default if asked is None or asked is OMIT else to_flag(asked)
    filters = changes.filters_of_subset(_value(walk, context, play.written.get("gather_subset")))
    # Only in a play without tags does it count as tagged `always`.
    gathering = context if "tagged" in context.tagged.own else walk.with_tags(context, _ALWAYS)
    if walk.leaves_out(place, gathering):
        gathers = False
    if gathers is not False:
        walk.probes.note_gathering(place, gathering, hosts)
    for host in hosts:
        if gathers is not False:
            changes.gather(walk, host, filters)
            changes.run_facts_modules(walk, host, play.at)
        walk.note_definitions(host.inventory)
        load_vars_files(walk, place, context, host, vars_files)
        if gathers is not False:
            walk.resolver.note_gathering(host, _gatherer(walk, context, host))
    if (focus := walk.session.reach.focus) and play.at in focus.plays:
        return
    entries_of = walk.kept.role_entries
    if play not in entries_of:
        entries_of[play] = [RoleEntry(each, play.at) for each in as_list(play.written.get("roles"))]
    roles = entries_of[play]
    role_loading.load_play(walk, roles, context)
    if "{" in str(vars_files):
        # Ansible templates their names anew for each task.
        walk.reload_vars_files = partial(reload_vars_files, walk, place, context, vars_files)

    def sections(context: Context, hosts: Walkers) -> None:
        for section in ("pre_tasks", "tasks", "post_tasks"):
            for entry in roles if section == "tasks" else ():
                role_walk.listed_role(walk, entry, context, hosts)
            walk.tasks(play.sections[section], context, hosts)
            if not walk.skips_its_own_steps:
                walk.handlers.flush(dict.fromkeys(hosts, ALWAYS))

    conditions = Mapping(when=[each for entry in entries for each in as_list(entry.get("when"))])
    walk.guarded(conditions, context, hosts, sections)
    context.play.handlers.update(walk.handlers.loaded)
