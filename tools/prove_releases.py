"""Run each row of tests/releases/rows.txt under real releases of ansible-core, and fail where the
table says something else."""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from release_installs import install, installed_version
from release_rows import PLAYBOOK, RELEASES, Row, read_rows

USUAL_RELEASES = ["2.16", "2.18", "2.19", "2.22"]
SECONDS_FOR_A_RUN = 120
STARTED_TASK = re.compile(rf"^task path: .*/{PLAYBOOK}:(\d+)$", re.MULTILINE)
COMPLAINT = re.compile(r"^(?:ERROR!|\[ERROR\]|fatal:|failed:).*", re.MULTILINE)


def main() -> None:
    options = read_options()
    rows = rows_named(options.rows)
    pythons = [sys.executable, *([options.python] if options.python else [])]
    wrong = 0
    for release, programs in install(options.releases, options.environments, pythons).items():
        print(f"ansible-core {installed_version(programs)}", flush=True)
        for row in rows:
            done = run(row, programs)
            problem = disagreement(row, release, done)
            wrong += bool(problem)
            if problem or options.verbose:
                complaint = COMPLAINT.search(done.stdout)
                says = f": {complaint[0][:300]}" if complaint else ""
                print(f"  {row.name} {problem or 'agrees'}{says}", flush=True)
    print(f"{len(rows) * len(options.releases)} runs, of which {wrong} disagree with the table")
    sys.exit(bool(wrong))


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("environments", type=Path, help="the folder that keeps the installs")
    usual = f"default: {' '.join(USUAL_RELEASES)}"
    add("--releases", nargs="+", choices=RELEASES, default=USUAL_RELEASES, help=usual)
    add("--all", dest="releases", action="store_const", const=list(RELEASES), help="every release")
    add("--rows", nargs="+", default=["*"], metavar="NAME", help="names or patterns (default: all)")
    add("--python", help="the interpreter for releases that need a newer one than this")
    add("-v", "--verbose", action="store_true", help="show every run, with Ansible's message")
    return parser.parse_args()


def rows_named(patterns: list[str]) -> list[Row]:
    rows = read_rows()
    for pattern in patterns:
        if not any(fnmatch(row.name, pattern) for row in rows):
            sys.exit(f"no row is named {pattern}")
    return [row for row in rows if any(fnmatch(row.name, pattern) for pattern in patterns)]


def run(row: Row, programs: Path) -> subprocess.CompletedProcess[str]:
    """With none of this machine's settings or collections, and no file left behind."""
    with tempfile.TemporaryDirectory() as home:
        project = Path(home, "project")
        row.unpack(project)
        (project / "ansible.cfg").touch()
        variables = {
            "PATH": os.pathsep.join([str(programs), os.defpath]),
            "HOME": home,
            "LC_ALL": "C.UTF-8",
            "ANSIBLE_COLLECTIONS_PATH": home,
            "ANSIBLE_REMOTE_TMP": home,
            "ANSIBLE_PIPELINING": "1",
            "ANSIBLE_NOCOWS": "1",
        }
        extra_vars = [f"-e{each}" for each in row.extra_vars]
        return subprocess.run(
            [programs / "ansible-playbook", "-vv", PLAYBOOK, *extra_vars],
            cwd=project,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=SECONDS_FOR_A_RUN,
        )


def disagreement(row: Row, release: str, done: subprocess.CompletedProcess[str]) -> str | None:
    started = STARTED_TASK.findall(done.stdout)
    if release not in row.fails_in:
        if done.returncode:
            return "should pass, but fails"
        return None if "\nTASK [" in done.stdout else "should pass, but runs no task"
    if not done.returncode:
        return "should fail, but passes"
    if not COMPLAINT.search(done.stdout):
        return f"ends with status {done.returncode} and no message of Ansible's"
    # A playbook that is refused at load starts no task.
    if started and int(started[-1]) not in row.marked_lines:
        return f"fails on line {started[-1]}, which is not marked"
    return None


if __name__ == "__main__":
    main()
