"""Write lintrules/knowledge/core from every release of ansible-core.

Each file holds the table of the oldest release, and for each later one what changes: a mapping is
merged, and a null takes its key away.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from release_installs import OLDEST_PYTHON, install

TOOLS = Path(__file__).resolve().parent
FOLDER = TOOLS.parent / "lintrules/knowledge/core"
_WIDTH = 100


def described_by(python: str | Path) -> dict:
    # An empty home, so that no plugin or setting of this machine gets into the tables.
    with tempfile.TemporaryDirectory() as home:
        done = subprocess.run(
            [python, TOOLS / "describe_release.py"],
            cwd=home,
            env={"HOME": home, "LC_ALL": "C.UTF-8"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
    if done.returncode:
        sys.exit(f"{python}:\n{done.stderr}")
    return json.loads(done.stdout)


def changes(old: dict, new: dict) -> dict:
    found = dict.fromkeys(old.keys() - new.keys())
    for key, value in new.items():
        if value != old.get(key):
            is_merged = isinstance(value, dict) and isinstance(old.get(key), dict)
            found[key] = changes(old[key], value) if is_merged else value
    return found


def written(value: object, indent: str = "") -> str:
    """A short mapping stays on one line."""
    flat = json.dumps(value, sort_keys=True)
    if not isinstance(value, dict) or len(flat) <= _WIDTH:
        return flat
    inner = indent + " "
    lines = (f"{inner}{json.dumps(key)}: {written(value[key], inner)}" for key in sorted(value))
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps one environment for each release")
    parser.add_argument("--python", action="append", default=[], help="a newer one; may repeat")
    options = parser.parse_args()
    programs = install(list(OLDEST_PYTHON), options.folder, [sys.executable, *options.python])
    releases = {name: described_by(path / "python")["tables"] for name, path in programs.items()}
    for table in next(iter(releases.values())):
        history, before = {}, {}
        for name, tables in releases.items():
            history[name], before = changes(before, tables[table]), tables[table]
        (FOLDER / f"{table}.json").write_text(written(history) + "\n")


if __name__ == "__main__":
    main()
