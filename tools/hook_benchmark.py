"""Measure the CPU time of `lintrules check --hook` for small commits, beside a whole check.

Each template gets a fault, and the hook must find in it what the whole check does.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmark import compile_lintrules, scratch_project
from corpus import projects_in
from measuring import measure

# Twice, as a word that a project has only once is also reported without a walk.
FAULT = "{{ ansible_facts.os_famly }} {{ ansible_facts.os_famly }}"
PROSE = "Thank you for reading this far."
COMPARED = ("rule", "level", "line", "message", "hosts")


class Checked(NamedTuple):
    seconds: float
    report: dict[str, Any]

    def findings_in(self, path: Path) -> list[str]:
        found = (*self.report["findings"], *self.report["notes"])
        return sorted(str([f[key] for key in COMPARED]) for f in found if f["path"] == str(path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder that holds one folder for each project")
    parser.add_argument("--projects", nargs="+", metavar="NAME", help="default: all")
    parser.add_argument(
        "--templates", type=int, default=8, metavar="N", help="of as many roles (default: 8)"
    )
    parser.add_argument("--line", default=FAULT, help=f"what each gains (default: {FAULT})")
    options = parser.parse_args()
    if options.templates < 1:
        parser.error("--templates must be at least 1")
    compile_lintrules()
    agreements = []
    for project in projects_in(options.corpus, options.projects):
        print(project.name, flush=True)
        with scratch_project(project) as folder:
            agreements.append(compare(folder, options.templates, options.line))
    sys.exit(0 if all(agreements) else "The hook and the whole check differ.")


def compare(folder: Path, count: int, line: str) -> bool:
    readme = Path(min((path.name for path in folder.glob("README*")), default="README.md"))
    (folder / readme).touch()
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "--no-verify", "--no-gpg-sign", "--message", "Start")
    templates = spread_templates(folder, count)
    with staged(folder, templates, line):
        whole = check(folder)
    print(f"  {whole.seconds:6.2f} s        a whole check", flush=True)
    with staged(folder, [readme], PROSE):
        print_row(check(folder, "--hook", "--", str(readme)), whole, str(readme))
    shares, differing = [], 0
    for template in templates:
        with staged(folder, [template], line):
            hook = check(folder, "--hook", "--", str(template))
        ours, theirs = hook.findings_in(template), whole.findings_in(template)
        print_row(hook, whole, f"{template}: {len(ours)} found")
        if ours != theirs:
            differing += 1
            print(f"    the hook: {ours}\n    the whole check: {theirs}")
        shares.append(hook.seconds / whole.seconds)
    if shares:
        print(f"  templates: median {median(shares):.0%}, most {max(shares):.0%}")
    return not differing


def spread_templates(folder: Path, count: int) -> list[Path]:
    """The first of each role that has any, for roles that are evenly spaced by name."""
    folders = sorted(folder.glob("**/roles/**/templates"))
    found = (min(each.rglob("*.j2"), default=None) for each in folders)
    top = folder.resolve()
    firsts = sorted({path.resolve().relative_to(top) for path in found if path})
    return list(dict.fromkeys(firsts[n * len(firsts) // count] for n in range(count) if firsts))


@contextmanager
def staged(folder: Path, paths: list[Path], line: str) -> Iterator[None]:
    for path in paths:
        with (folder / path).open("a", encoding="utf-8") as file:
            file.write(f"\n{line}\n")
    git(folder, "add", "--update")
    yield
    git(folder, "reset", "--hard")


def check(folder: Path, *arguments: str) -> Checked:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "report.json")
        options = ["--format", "json", "--output-file", str(file)]
        cost = measure(["lintrules", "check", *options, *arguments], folder)
        if cost.status not in (0, 1) or not file.exists():
            sys.exit(f"lintrules did not finish:\n{cost.output[-2000:]}")
        return Checked(cost.seconds, json.loads(file.read_bytes()))


def print_row(hook: Checked, whole: Checked, label: str) -> None:
    way = "" if hook.report["summary"]["focused"] else " (checked whole)"
    print(f"  {hook.seconds:6.2f} s  {hook.seconds / whole.seconds:4.0%}  {label}{way}", flush=True)


def git(folder: Path, *arguments: str) -> None:
    author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    subprocess.run(["git", *author, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    main()
