"""Finds the file that an evaluated name stands for, and records a fault when there is none."""

import fnmatch
import glob
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from lintrules.project.search import file_candidates
from lintrules.syntax.yaml_tree import Text
from lintrules.values.faults import Fault, Kind
from lintrules.values.terms import HOLE, Unknown, has_holes, is_unknown, to_text

if TYPE_CHECKING:
    from lintrules.jinja.evaluator import Evaluator


# Set only for a file outside its role's tasks folder, or the playbook's.
TASK_FOLDER = "!task_folder"


def search_path(evaluator: "Evaluator") -> list[str]:
    """The roles that led here, the folder of the task's own file, and the playbook's folder."""
    folders = list(evaluator.value_of("ansible_search_path") or ())
    if own := evaluator.value_of(TASK_FOLDER):
        # Of a role, the last two are its tasks folder and the playbook's.
        folders.insert(-2, own)
    return folders


def first_existing(
    evaluator: "Evaluator", name: str, candidates: list[str], what: str, optional: bool = False
) -> str | None:
    project = evaluator.project
    # What lies elsewhere on the controller is not ours to read or to miss.
    ours = [path for path in candidates if project.holds(path) or not name.startswith(("/", "~"))]
    path = next(filter(project.disk.exists, ours), None)
    if path is None and not optional and any(map(project.holds, ours)):
        if any(map(project.is_in_absent_submodule, ours)):
            return None
        at = name.at if isinstance(name, Text) else evaluator.here
        evaluator.faults.append(Fault(Kind.NO_FILE, str(name), at, what, options=tuple(ours)))
    return path


def find_file(evaluator: "Evaluator", name: Any, kind: str, optional: bool = False) -> str | None:
    if not isinstance(name, str) or has_holes(name) or not name:
        return None
    candidates = file_candidates(name, kind, search_path(evaluator))
    return first_existing(evaluator, name, candidates, kind, optional)


def matching_files(evaluator: "Evaluator", candidates: Sequence[str]) -> list[str]:
    """The files that a partly known name may stand for, from the first place that has any."""
    disk = evaluator.project.disk
    for candidate in candidates:
        paths = [""]
        for part in candidate.split("/")[1:]:
            if has_holes(part):
                pattern = HOLE.sub("*", glob.escape(part))
                paths = [
                    f"{p}/{n}" for p in paths for n in fnmatch.filter(disk.entries(p), pattern)
                ]
            else:
                paths = [f"{path}/{part}" for path in paths]
        if found := [p for p in paths if evaluator.project.holds(p) and disk.is_file(p)]:
            return found
    return []


def possible_files(evaluator: "Evaluator", name: Any, kind: str) -> list[str]:
    """The files that an unknown name may stand for."""
    if isinstance(name, Unknown):
        path = find_file(evaluator, name.likely, kind, optional=True)
        return [path] if path else []
    if not isinstance(name, str) or (HOLE.match(name) and "/" in name):
        return []
    candidates = file_candidates(name, kind, search_path(evaluator))
    return matching_files(evaluator, [path for path in candidates if f"/{kind}/" in path])


def find_template_part(
    evaluator: "Evaluator", name: Any, beside: str, optional: bool
) -> str | None:
    """The file that a template includes or imports."""
    names = name if isinstance(name, list) else [name]
    if not names or any(is_unknown(each) for each in names):
        return None
    folders = [f for base in (*search_path(evaluator), beside) for f in (f"{base}/templates", base)]
    paths = (f"{folder}/{to_text(each)}" for each in names for folder in folders)
    candidates = list(dict.fromkeys(map(os.path.normpath, paths)))
    return first_existing(
        evaluator, to_text(names[0]).lstrip("/"), candidates, "templates", optional
    )
