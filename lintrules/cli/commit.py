"""What a commit touches, beyond the files that pre-commit names."""

import os
import subprocess

from lintrules.configuration.ansible_lint import IGNORE_FILE_NAMES, SETTINGS_NAMES
from lintrules.configuration.loader import OWN_NAME
from lintrules.configuration.model import Configuration
from lintrules.errors import CannotCheck

# One that the commit deletes is no longer among the files that the settings came from.
SETTINGS_FILES = (OWN_NAME, *SETTINGS_NAMES, *IGNORE_FILE_NAMES)


def paths_to_check(changed: list[str], configuration: Configuration) -> list[str]:
    paths = [*changed, *_deleted_files()]
    # No run reads the settings or the baseline, yet they bear on every run.
    if any(
        path in SETTINGS_FILES or os.path.abspath(path) in configuration.files for path in paths
    ):
        return ["."]
    return paths


def _deleted_files() -> list[str]:
    """pre-commit leaves out deleted files, and the old names of renamed ones."""
    old, new = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    # Two dots are for histories that have no common ancestor.
    changes = [f"{old}...{new}", f"{old}..{new}"] if old and new else ["--staged"]
    options = ["--name-only", "--relative", "--no-renames", "--diff-filter=D", "-z"]
    for change in changes:
        git = subprocess.run(["git", "diff", *options, change, "--"], capture_output=True)
        if git.returncode == 0:
            return [os.fsdecode(name) for name in git.stdout.split(b"\0") if name]
    reason = os.fsdecode(git.stderr).partition("\n")[0]
    raise CannotCheck(f"--hook needs a git repository to find deleted files; git says: {reason}")
