"""What a commit will hold, and what the tree held before it, as git tells them."""

import os
import subprocess
from functools import cache, partial

from lintrules.errors import CannotCheck
from lintrules.project.snapshot import Snapshot

_NO_FILE, _REGULAR_FILE = "000000", "100"


class Change:
    """The staged change, or the span of commits that pre-commit names."""

    def __init__(self, named: list[str]) -> None:
        try:
            self._top = os.fsdecode(_git(".", "rev-parse", "--show-toplevel")).rstrip("\n")
        except CannotCheck as error:
            raise CannotCheck(f"--hook works only in a git repository; {error}") from None
        old, new = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
        self._span = (self._base(old, new), new) if old and new else None
        difference = self._span or ("--staged",)
        self._changed = self._paths("diff", "--name-only", "--no-renames", *difference)
        # pre-commit leaves out deleted files, and the old names of renamed ones.
        deleted = self._paths("diff", "--name-only", "--no-renames", "--diff-filter=D", *difference)
        self.files = [*map(os.path.abspath, named), *deleted]
        self.is_empty = not (named or self._changed)
        # What a .gitignore names stays, as each checkout supplies its own.
        options = ("--directory", "--no-empty-directory", "--exclude-per-directory=.gitignore")
        self._untracked = self._paths("ls-files", "--others", *options)

    def after(self) -> Snapshot:
        if self._span:
            return self._snapshot(self._span[1])
        tracked = Snapshot(self._untracked)
        named = (os.path.split(path) for path in self.files if path not in self._changed)
        if any(name not in tracked.entries(folder) for folder, name in named):
            # No commit is being made of a file that git does not know.
            return Snapshot()
        # pre-commit has put unstaged edits aside, unless it was asked to look at them.
        return self._snapshot() if self._changed and "PRE_COMMIT" not in os.environ else tracked

    def before(self) -> Snapshot:
        """Raises CannotCheck before the first commit."""
        return self._snapshot(self._span[0] if self._span else "HEAD")

    def _base(self, old: str, new: str) -> str:
        try:
            return _git(self._top, "merge-base", old, new).decode().strip()
        except CannotCheck:
            return old

    def _snapshot(self, *revision: str) -> Snapshot:
        """Without a revision, the index."""
        fields = self._fields("diff", "--raw", "--no-renames", "--no-abbrev", *revision)
        absent, contents = list(self._untracked), {}
        for record, name in zip(fields[::2], fields[1::2], strict=True):
            mode, _, blob, *_ = record[1:].split()
            if mode == _NO_FILE:
                absent.append(f"{self._top}/{name}")
            elif mode.startswith(_REGULAR_FILE):
                read = partial(_git, self._top, "cat-file", "blob", blob)
                contents[f"{self._top}/{name}"] = cache(read)
        return Snapshot(absent, contents)

    def _paths(self, command: str, *options: str) -> list[str]:
        return [f"{self._top}/{name.rstrip('/')}" for name in self._fields(command, *options)]

    def _fields(self, command: str, *options: str) -> list[str]:
        return os.fsdecode(_git(self._top, command, "-z", *options, "--")).split("\0")[:-1]


def _git(folder: str, *arguments: str) -> bytes:
    command = ["git", "--no-optional-locks", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    if done.returncode:
        raise CannotCheck("git says: " + os.fsdecode(done.stderr).partition("\n")[0])
    return done.stdout
