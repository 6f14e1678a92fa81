"""The `first_found` lookup: each file, with the runs in which it is the first that is there."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import partial

from lintrules.jinja import finding_files
from lintrules.jinja.evaluation import Evaluation
from lintrules.jinja.operations import as_mapping
from lintrules.knowledge.releases import Change
from lintrules.project.playbooks import may_hold_tasks
from lintrules.project.search import file_candidates
from lintrules.values.faults import Kind
from lintrules.values.guarded import Arm, Spliced, one_of_words, spliced
from lintrules.values.guards import ALWAYS, NEVER, Guard, any_of
from lintrules.values.terms import Value, derive, is_unknown, show, to_text
from lintrules.variables.questions import FILE_KIND
from lintrules.variables.structures import Deferred

_SEPARATORS = {"files": "[,;]", "paths": "[,;:]"}
# With `skip`, in the runs that find nothing.
NO_FILE = ""
NO_CANDIDATE, ONLY_IN_FILES = "candidates", "only in files"
# The option by which a loop tells itself from a call.
IS_A_LOOP = " loop"


def first_found(evaluation: Evaluation, terms: list[Value], options: dict[str, Value]) -> Value:
    given = _entries(evaluation, terms)
    if "files" in options or "paths" in options:
        given = [as_mapping({**options, "files": given})]
    specs = [term if isinstance(term, dict) else as_mapping({"files": term}) for term in given]
    skip = any(spec.get("skip", options.get("skip")) for spec in specs)
    candidates = [each for spec in specs for each in _candidates(evaluation, spec)]
    names = [name for _, name in candidates]
    # Only a `with_first_found` has the folder of its module.
    is_called, start = options.get(IS_A_LOOP) is None, len(evaluation.faults)
    kind = "files" if is_called else to_text(evaluation.value_of(FILE_KIND)) or "files"
    if is_called and not skip and names and not any(map(is_unknown, names)):
        if not any(finding_files.find_file(evaluation, name, "", optional=True) for name in names):
            if any(
                finding_files.find_file(evaluation, name, kind, optional=True) for name in names
            ):
                change = Change.FIRST_FOUND_WITHOUT_FOLDER
                evaluation.fail_from(change, Kind.NO_FILE, names[-1], ONLY_IN_FILES)
    if is_called and evaluation.release.has(Change.FIRST_FOUND_WITHOUT_FOLDER):
        kind = kind if len(evaluation.faults) > start else ""

    is_for_tasks = evaluation.value_of(FILE_KIND) == "tasks"
    fits: Callable[[str], bool] = (
        partial(may_hold_tasks, evaluation.project.disk) if is_for_tasks else bool
    )

    def find(name: Value, optional: bool) -> finding_files.Found:
        if is_unknown(name):
            paths = [path for _, path in finding_files.possible_files(evaluation, name, kind, fits)]
            return finding_files.one_of(name, paths, or_none=True)
        path = finding_files.find_file(evaluation, name, kind, optional=True)
        return [(ALWAYS, path)] if path else []

    arms: list[Arm] = []
    left = ALWAYS
    for defined, name in candidates:
        if left is not NEVER and _may_fit(evaluation, name, kind):
            # A name that is always undefined is an input.
            found = [
                (g if defined is NEVER else defined & g, path)
                for g, path in finding_files.for_each_name(evaluation, name, find)
            ]
            arms += [(left & guard, path) for guard, path in found]
            left &= ~any_of(guard for guard, _ in found)
    elsewhere = [n for n in names if n.startswith(("/", "~")) and not evaluation.project.holds(n)]
    if arms:
        otherwise = derive("first_found", *names) if elsewhere else NO_FILE
        return [one_of_words([*arms, (left if skip or elsewhere else NEVER, otherwise)])]
    if candidates and not skip and all(defined is NEVER for defined, _ in candidates):
        evaluation.fail(Kind.NO_ELEMENT, show(names[0]), NO_CANDIDATE)
    if elsewhere or not given or any(map(is_unknown, names)):
        return None
    if not skip and names:
        finding_files.find_file(evaluation, names[-1], kind)
    return [] if skip else None


def _may_fit(evaluation: Evaluation, name: str, kind: str) -> bool:
    """If no file fits the name whatever its holes hold, none of its arms need be tried."""
    if not isinstance(name, Spliced) or any(
        "/" in to_text(arm) for hole in name.holes.values() for _, arm in hole.arms
    ):
        return True
    return bool(
        finding_files.matching_files(
            evaluation, file_candidates(name, kind, finding_files.search_path(evaluation))
        )
    )


def _entries(evaluation: Evaluation, value: Value) -> list[Value]:
    """Flattened. A text that fails stays as it is, to be passed over."""
    if isinstance(value, Deferred) and isinstance(value.value, (list, dict)):
        value = evaluation.opened(value)
    if isinstance(value, list):
        evaluation.spend(len(value))
        return [entry for each in value for entry in _entries(evaluation, each)]
    return [] if value is None else [value]


def _candidates(evaluation: Evaluation, spec: dict[Value, Value]) -> list[tuple[Guard, str]]:
    """Each with the runs in which all that it reads is defined."""

    def split(key: str) -> list[tuple[Guard, str]]:
        found = []
        for entry in _entries(evaluation, spec.get(key)):
            faults = entry.faults if isinstance(entry, Deferred) else []
            defined = ~any_of(fault.guard for fault in faults if fault.kind is Kind.UNDEFINED)
            part = evaluation.rescue(partial(evaluation.opened, entry))[0]
            found += [
                (defined, spliced(n, [part]))
                for n in re.split(_SEPARATORS[key], to_text(part))
                if n
            ]
        return found

    return [
        (has_folder & has_name, spliced(os.path.join(folder, name), [folder, name]))
        for has_folder, folder in split("paths") or [(ALWAYS, "")]
        for has_name, name in split("files")
    ]
