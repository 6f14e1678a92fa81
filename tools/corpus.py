"""Check each project of a corpus, and show what the working tree adds to or removes from the
findings of an earlier commit. Needs `lintrules` on PATH."""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from linter import Finding, LinterFailed, Report, report

REPOSITORY = Path(__file__).resolve().parent.parent
SECONDS_FOR_A_PROJECT = 900


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder that holds one folder for each project")
    parser.add_argument("--base", default="HEAD", metavar="COMMIT", help="default: HEAD")
    parser.add_argument("--projects", nargs="+", metavar="NAME", help="default: all")
    options = parser.parse_args()
    projects = projects_in(options.corpus, options.projects)
    with tempfile.TemporaryDirectory() as base:
        export(options.base, base)
        finished = [compare(project, Path(base)) for project in projects]
    sys.exit(not all(finished))


def projects_in(corpus: Path, names: list[str] | None) -> list[Path]:
    found = {path.name: path for path in sorted(corpus.glob("[!.]*")) if path.is_dir()}
    if not found:
        sys.exit(f"{corpus} must be a folder that holds one folder for each project")
    if missing := set(names or ()) - set(found):
        sys.exit(f"{corpus} holds no {', '.join(sorted(missing))}")
    return [found[name] for name in names or found]


def export(commit: str, folder: str) -> None:
    command = ["git", "archive", commit, "lintrules"]
    archive = subprocess.run(command, cwd=REPOSITORY, stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit(archive.returncode)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)


def compare(project: Path, base: Path) -> bool:
    def check_with(source: Path) -> Report:
        try:
            return report([], project, SECONDS_FOR_A_PROJECT, source)
        except LinterFailed as failure:
            which = "the base" if source == base else "the working tree"
            raise LinterFailed(f"{which} fails: {failure}") from None

    print(project.name, flush=True)
    try:
        with ThreadPoolExecutor(2) as pool:
            before, after = pool.map(check_with, (base, REPOSITORY))
    except LinterFailed as failure:
        print(f"  {failure}\n")
        return False
    print(*difference(before, after), "", sep="\n", flush=True)
    return True


def difference(before: Report, after: Report) -> list[str]:
    old, new = _counts(before), _counts(after)
    lines = [
        f"  {new[name]:6} {name}" + (f" (was {old[name]})" if old[name] != new[name] else "")
        for name in new | old
    ]
    was, now = _by_identity(before), _by_identity(after)
    for identity in sorted(was.keys() ^ now.keys()):
        sign, finding = ("+", now[identity]) if identity in now else ("-", was[identity])
        lines.append(sign + " {path}:{line}: {level}[{rule}]: {message}".format_map(finding))
    added, removed = len(now.keys() - was.keys()), len(was.keys() - now.keys())
    return [*lines, f"  {added} added, {removed} removed"]


def _at_every_level(found: Report) -> list[Finding]:
    # The base may be a commit that has no notes.
    return [*found["findings"], *found.get("notes", ())]


def _counts(found: Report) -> Counter[str]:
    summary = found["summary"]
    counts = Counter({"tasks": summary["tasks"], "tasks followed": summary["tasks_followed"]})
    counts.update(sorted(f"{each['level']}[{each['rule']}]" for each in _at_every_level(found)))
    return counts


def _by_identity(found: Report) -> dict[tuple[object, ...], Finding]:
    """A reworded message is the same finding, and a change of level is not."""
    keys = ("path", "line", "column", "rule", "subject", "level")
    return {tuple(each[key] for key in keys): each for each in _at_every_level(found)}


if __name__ == "__main__":
    main()
