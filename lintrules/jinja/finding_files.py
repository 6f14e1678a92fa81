"""Finds the file that an evaluated name stands for, and records a fault when there is none."""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache

from lintrules.jinja.evaluation import Evaluation
from lintrules.project.project import Project
from lintrules.project.search import file_candidates
from lintrules.syntax.yaml_tree import Text, as_list
from lintrules.values.choices import Choice, Owner, Taken
from lintrules.values.faults import Fault, Kind
from lintrules.values.guarded import arms_of, has_arms
from lintrules.values.guards import ALWAYS, NEVER, Guard, digest_of, one_each
from lintrules.values.platforms import FAMILIES, is_named_after_the_platform, is_unlisted
from lintrules.values.terms import (
    HOLE,
    Unknown,
    Value,
    has_holes,
    is_unknown,
    root_of,
    show,
    to_text,
    varies_by_host,
)
from lintrules.variables.questions import TASK_FOLDER

# A file, with the runs in which it is the one that is meant.
Found = list[tuple[Guard, str]]
# Where more fit one name, some are there for another purpose.
_FEW_FILES = 6
_MAIN = ("main.yml", "main.yaml", "main")
# Jinja refuses such a name, wherever it leads.
WITH_DOTS = "dots"
# Other kinds of file: one that a role is told to load, and one that a play passes over.
ROLE_VARIABLES, PLAY_VARIABLES = "role variables", "play variables"


def search_path(evaluation: Evaluation) -> tuple[str, ...]:
    """The roles that led here, the folder of the task's own file, and the playbook's folder."""
    folders = list(map(str, as_list(evaluation.value_of("ansible_search_path"))))
    if own := str(evaluation.value_of(TASK_FOLDER) or ""):
        # Of a role, the last two are its tasks folder and the playbook's.
        disk, above = evaluation.project.disk, os.path.dirname(own)
        is_like_a_role = above.endswith("/tasks") and (
            (evaluation.in_lookup and len(folders) > 1)
            or any(disk.exists(f"{own}/{n}") for n in _MAIN)
        )
        folders[-2:-1] = [above, own] if is_like_a_role else [own]
    return tuple(folders)


def first_existing(
    evaluation: Evaluation, name: str, candidates: Sequence[str], what: str, optional: bool = False
) -> str | None:
    project = evaluation.project
    # What lies elsewhere on the controller is not ours to read or to miss.
    ours = [path for path in candidates if project.holds(path) or not name.startswith(("/", "~"))]
    path = next(filter(project.disk.exists, ours), None)
    if path is None and not optional and any(map(project.holds, ours)):
        if any(map(project.is_in_absent_submodule, ours)):
            return None
        at = name.at if isinstance(name, Text) else evaluation.here
        evaluation.faults.append(Fault(Kind.NO_FILE, str(name), at, what, options=tuple(ours)))
    return path


def find_file(evaluation: Evaluation, name: Value, kind: str, optional: bool = False) -> str | None:
    if not isinstance(name, str) or has_holes(name) or not name:
        return None
    # Most lie in the role itself, and are then the same whichever playbook or role has led here.
    role = evaluation.value_of("role_path")
    if isinstance(role, str) and not name.startswith(("/", "~")):
        own = file_candidates(name, kind, (role,))
        if path := next(filter(evaluation.project.disk.exists, own), None):
            return path
    # While the module renders a template, that one's own folder is searched too.
    scope = evaluation.scope
    beside = (os.path.dirname(scope.outermost),) * (scope.in_file and not scope.is_looked_up)
    candidates = file_candidates(name, kind, (*search_path(evaluation), *beside))
    return first_existing(evaluation, name, candidates, kind, optional)


def matching_files(evaluation: Evaluation, candidates: Sequence[str]) -> list[str]:
    """The files that a partly known name may stand for, from the first place that has any."""
    fitting = evaluation.fitting_files
    for candidate in candidates:
        if (known := _known_parts(candidate)) not in fitting:
            fitting[known] = _files_like(evaluation.project, candidate)
        if fitting[known]:
            return fitting[known]
    return []


@lru_cache(maxsize=1 << 13)
def _known_parts(path: str) -> tuple[str, ...]:
    return tuple(HOLE.split(path)[::2])


def _files_like(project: Project, pattern: str) -> list[str]:
    paths = [""]
    for part in pattern.split("/")[1:]:
        if has_holes(part):
            known = HOLE.split(part)[::2]
            paths = [f"{p}/{n}" for p in paths for n in project.disk.entries(p) if _fits(n, known)]
        else:
            paths = [f"{path}/{part}" for path in paths]
    return [path for path in paths if project.holds(path) and project.disk.is_file(path)]


def _fits(name: str, known: list[str]) -> bool:
    """Whether it has these parts in order, with anything between them."""
    first, *middle, last = known
    if not (name.startswith(first) and name.endswith(last, len(first))):
        return False
    rest = name[len(first) : len(name) - len(last)]
    for part in filter(None, middle):
        _, found, rest = rest.partition(part)
        if not found:
            return False
    return True


def _fitting_files(evaluation: Evaluation, name: Value, kind: str) -> list[str]:
    if isinstance(name, Unknown):
        path = find_file(evaluation, name.likely, kind, optional=True)
        return [path] if path else []
    if not isinstance(name, str) or (HOLE.match(name) and "/" in name):
        return []
    folders, fitting = search_path(evaluation), evaluation.fitting_names
    if (key := (_known_parts(name), kind, folders)) not in fitting:
        candidates = file_candidates(name, kind, folders)
        of_the_kind = [path for path in candidates if not kind or f"/{kind}/" in path]
        fitting[key] = matching_files(evaluation, of_the_kind)
    return fitting[key]


def one_of(name: Value, paths: Sequence[str], or_none: bool = False) -> Found:
    """The files that fit an unknown name. That they do is our guess, unless it is an input."""
    if not paths:
        return []
    text = to_text(name)
    is_an_input = len(paths) <= _FEW_FILES and all(root_of(k) == k for k in HOLE.findall(text))

    def words(way: Taken) -> str:
        if or_none and isinstance(way, tuple):
            return ""
        parts = text.split("/")
        first = next((n for n, part in enumerate(parts) if has_holes(part)), 0) - len(parts)
        chosen = (paths[-1] if isinstance(way, tuple) else str(way)).split("/")
        return f"{show('/'.join(parts[first:]))} is {'/'.join(chosen[first:])}"

    owner = Owner.OPERATOR if is_an_input else Owner.ANALYSER
    key = f"file {text} {digest_of(repr(paths))}"
    choice = Choice(key, owner, words, subject="...", per_host=varies_by_host(text))
    # A lone file that fits is still not certain to be the one.
    options = [*paths, ""] if or_none or len(paths) == 1 else paths
    return list(zip(one_each(choice, options), paths, strict=False))


def for_each_name(
    evaluation: Evaluation, name: Value, find: Callable[[Value, bool], Found]
) -> Found:
    """`find` takes one arm of the name, and whether a file that is not there is no fault."""
    if not has_arms(name):
        return find(name, False)
    arms, by_platform = arms_of(name), is_named_after_the_platform(name)
    found: dict[str, Guard] = {}
    # A project that names its platforms names their families, and not each distribution.
    optional, start = by_platform and len(arms) > len(FAMILIES) + 1, len(evaluation.faults)
    for guard, arm in arms:
        if not (by_platform and is_unlisted(arm)):
            for within, path in evaluation.in_arm(
                guard, lambda: find(evaluation.opened(arm), optional)
            ):
                found[path] = found.get(path, NEVER) | (guard & within)
    if by_platform:
        missed = evaluation.faults[start:] if found else []
        evaluation.faults[start:] = [fault._replace(of_the_platform=True) for fault in missed]
    return [(guard, path) for path, guard in found.items() if guard is not NEVER]


def possible_files(
    evaluation: Evaluation, name: Value, kind: str, fits: Callable[[str], bool] = bool
) -> Found:
    """The files that a name stands for. `fits` drops what an unknown one was never meant for."""

    def find(arm: Value, optional: bool) -> Found:
        if is_unknown(arm):
            return one_of(arm, list(filter(fits, _fitting_files(evaluation, arm, kind))))
        path = find_file(evaluation, arm, kind, optional)
        return [(ALWAYS, path)] if path else []

    return for_each_name(evaluation, name, find)


def _in_the_role(evaluation: Evaluation, name: Value, beside: str) -> str | None:
    """It is searched first, and what it holds is the same whichever role has led here."""
    role, text = evaluation.value_of("role_path"), to_text(name)
    if not isinstance(role, str) or ".." in text or text.startswith(("/", "~")):
        return None
    folders = [*[beside] * evaluation.scope.is_looked_up, f"{role}/templates", role]
    paths = (os.path.normpath(f"{folder}/{text}") for folder in folders)
    return next(filter(evaluation.project.disk.exists, paths), None)


def find_template_part(
    evaluation: Evaluation, name: Value, beside: str, optional: bool
) -> str | None:
    """The file that a template includes or imports."""
    names = name if isinstance(name, list) else [name]
    if not names or any(is_unknown(each) for each in names):
        return None
    if path := _in_the_role(evaluation, names[0], beside):
        return path
    folders = [
        f for base in (*search_path(evaluation), beside) for f in (f"{base}/templates", base)
    ]
    # The lookup, unlike the module, looks beside the template first.
    folders = [beside, *folders[:-2]] if evaluation.scope.is_looked_up else folders
    if all(".." in to_text(each).split("/") for each in names) and not optional:
        evaluation.fail(Kind.NO_FILE, to_text(names[0]), WITH_DOTS)
    paths = (f"{folder}/{to_text(each)}" for each in names for folder in folders)
    candidates = list(dict.fromkeys(map(os.path.normpath, paths)))
    optional |= ".." in to_text(names[0]).split("/")
    return first_existing(
        evaluation, to_text(names[0]).lstrip("/"), candidates, "templates", optional
    )
