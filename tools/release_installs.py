"""Keep one virtual environment for each release of ansible-core."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

OLDEST_PYTHON = {
    "2.16": (3, 10),
    "2.17": (3, 10),
    "2.18": (3, 11),
    "2.19": (3, 11),
    "2.20": (3, 12),
    "2.21": (3, 12),
    "2.22": (3, 13),
}


def install(releases: list[str], folder: Path, pythons: list[str]) -> dict[str, Path]:
    """The `bin` folder of each release. One that is already installed needs no interpreter."""
    programs = {release: folder.resolve() / release / "bin" for release in releases}
    # All are chosen first, so that a Python that is too old costs no download.
    missing = {
        release: _python_for(release, pythons)
        for release in releases
        if not (programs[release] / "ansible-playbook").exists()
    }
    for release, python in missing.items():
        print(f"installing ansible-core {release}", flush=True)
        _output(python, "-m", "venv", "--clear", programs[release].parent)
        _output(programs[release] / "pip", "install", f"ansible-core~={release}.0")
    return programs


def installed_version(programs: Path) -> str:
    program = "from ansible.release import __version__; print(__version__)"
    return _output(programs / "python", "-c", program)


def _python_for(release: str, pythons: list[str]) -> str:
    too_old = []
    for python in pythons:
        version = _output(python, "-c", "import sys; print(*sys.version_info[:2], sep='.')")
        if tuple(map(int, version.split("."))) >= OLDEST_PYTHON[release]:
            return python
        too_old.append(f"{python} is {version}")
    needed = ".".join(map(str, OLDEST_PYTHON[release]))
    sys.exit(
        f"ansible-core {release} needs Python {needed} or later, but {' and '.join(too_old)}.\n"
        f"Name a newer one: make releases ARGS='--python python{needed}'"
    )


def _output(*command: str | Path) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True)
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout.strip()
