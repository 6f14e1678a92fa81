"""Check the integration targets of the installed ansible-core, and fail for each error on a task
that its target does not expect to fail. No target is run. Needs `lintrules` on PATH."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from core_sdist import TARGETS, source_tree
from expected_failures import LIST, Task, keyword_for_failure, listed_tasks
from linter import Finding, LinterFailed, report
from target_runs import Run, lay_out, runs_of

SECONDS_FOR_A_CHECK = 300


@dataclass(frozen=True)
class Error:
    task: Task
    text: str
    # What in the target shows that it expects the failure.
    excuse: str | None


@dataclass
class Outcome:
    runs: list[Run | None]
    errors: list[Error] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)


def main() -> None:
    options = read_options()
    source = source_tree(options.downloads)
    every = sorted(path.name for path in (source / TARGETS).iterdir() if path.is_dir())
    if missing := set(options.targets) - set(every):
        sys.exit(f"{source.name} has no target {', '.join(sorted(missing))}")
    names, listed = options.targets or every, listed_tasks()
    counts: Counter[str] = Counter()
    errors: dict[str, Error] = {}
    with ThreadPoolExecutor(options.jobs) as pool:
        for outcome in pool.map(partial(check_target, source), names):
            counts["targets"] += any(outcome.runs)
            counts.update("runs" if run else "unread" for run in outcome.runs)
            counts["unfinished"] += len(outcome.unfinished)
            for line in outcome.unfinished:
                print(line, flush=True)
            # An error is excused only if it is in every run that has it.
            for error in outcome.errors:
                if error.text not in errors or not error.excuse:
                    errors[error.text] = error
    unexpected = show(list(errors.values()), listed, options.verbose)
    needed = {error.task for error in errors.values() if not error.excuse}
    meant = [task for task in listed if not options.targets or task.path.split("/")[0] in names]
    stale = [task for task in meant if task not in needed]
    for task in stale:
        print(f"{LIST.name}: stale entry: {task.path} | {task.name}")
    print(
        f"{counts['targets']} of {len(names)} targets checked, in {counts['runs']} runs;"
        f" {counts['unread']} commands could not be read\n"
        f"{len(errors)} errors, of which {unexpected} unexpected;"
        f" {counts['unfinished']} unfinished checks; {len(stale)} stale entries"
    )
    sys.exit(bool(unexpected or stale or counts["unfinished"]))


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("downloads", type=Path, help="the folder that keeps the source distribution")
    add("targets", nargs="*", default=[], metavar="TARGET", help="default: all")
    add("-j", "--jobs", type=int, default=os.cpu_count(), help="default: one for each core")
    add("-v", "--verbose", action="store_true", help="show the expected errors too")
    return parser.parse_intermixed_args()


def show(errors: list[Error], listed: list[Task], verbose: bool) -> int:
    """Print the unexpected errors, and count them."""
    unexpected = 0
    for error in errors:
        excuse = error.excuse or ("the list" if error.task in listed else None)
        if not excuse:
            unexpected += 1
            print(f"{error.text}\n  in {error.task.path} | {error.task.name}")
        elif verbose:
            print(f"expected by {excuse}: {error.text}")
    return unexpected


def check_target(source: Path, name: str) -> Outcome:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        outcome = Outcome(runs_of(lay_out(name, source, root)))
        for run in batches([run for run in outcome.runs if run]):
            try:
                outcome.errors += errors_of(run, root / TARGETS)
            except LinterFailed as failure:
                if run.may_fail and str(failure).startswith("exit 2: lintrules: an -e argument"):
                    # Ansible refuses these arguments too.
                    continue
                outcome.unfinished.append(f"{name}: {' '.join(run.playbooks)}: {failure}")
    return outcome


def batches(runs: list[Run]) -> Iterator[Run]:
    """One check serves all the runs that differ only in their playbooks."""
    playbooks: dict[Run, set[str]] = {}
    for run in runs:
        playbooks.setdefault(replace(run, playbooks=()), set()).update(run.playbooks)
    return (replace(run, playbooks=tuple(sorted(names))) for run, names in playbooks.items())


def errors_of(run: Run, targets: Path) -> Iterator[Error]:
    def shown(place: Finding) -> str:
        return os.path.relpath(run.folder / place["path"], targets)

    inherited = {name: value for name, value in os.environ.items() if "ANSIBLE" not in name}
    variables = inherited | dict(run.environment)
    arguments = [*run.playbooks, *run.options]
    for each in report(arguments, run.folder, SECONDS_FOR_A_CHECK, variables=variables)["findings"]:
        if each["level"] == "error":
            task = each["task"] or {**each, "name": "-"}
            places = [task, *each["route"]]
            keywords = (keyword_for_failure(run.folder / at["path"], at["line"]) for at in places)
            excuse = next(filter(None, keywords), "the script" if run.may_fail else None)
            text = f"{shown(each)}:{each['line']}: error[{each['rule']}]: {each['message']}"
            text = text.replace(f"{targets}/", "")
            yield Error(Task(shown(task), task["name"]), text, excuse)


if __name__ == "__main__":
    main()
