"""What a commit will hold, and what the tree held before it, as git tells them."""

import os
from functools import cached_property

from lintrules.errors import GitFailure
from lintrules.project.git import Repository
from lintrules.project.snapshot import Snapshot


class Change:
    """The staged change, or the span of commits that pre-commit names."""

    def __init__(self, named: list[str]) -> None:
        self._repository = Repository(".", "--hook")
        paths = self._repository.paths
        old, new = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
        self._span = (self._base(old, new), new) if old and new else None
        difference = self._span or ("--staged",)
        self._changed = paths("diff", "--name-only", "--no-renames", *difference)
        # pre-commit leaves out deleted files, and the old names of renamed ones.
        deleted = paths("diff", "--name-only", "--no-renames", "--diff-filter=D", *difference)
        self.files = [*map(os.path.abspath, named), *deleted]
        self.is_empty = not (named or self._changed)
        # What a .gitignore names stays, as each checkout supplies its own.
        options = ("--directory", "--no-empty-directory", "--exclude-per-directory=.gitignore")
        self._untracked = paths("ls-files", "--others", *options)

    @cached_property
    def all_files(self) -> set[str]:
        """With those that pre-commit does not name, though they differ from the tree before."""
        files = {*self.files, *self._changed}
        if self._span:
            return files
        if self._has_an_untracked_file or not self._takes_the_index:
            files.update(self._repository.paths("diff", "--name-only", "--ignore-submodules=dirty"))
        return files.union(self._untracked) if self._has_an_untracked_file else files

    def after(self) -> Snapshot:
        if self._span:
            return self._snapshot(self._span[1])
        if self._has_an_untracked_file:
            # No commit is being made of a file that git does not know.
            return Snapshot()
        return self._snapshot(None) if self._takes_the_index else Snapshot(self._untracked)

    def before(self) -> Snapshot:
        """Raises CannotCheck before the first commit."""
        return self._snapshot(self._span[0] if self._span else "HEAD")

    @cached_property
    def _has_an_untracked_file(self) -> bool:
        tracked = Snapshot(self._untracked)
        named = (os.path.split(path) for path in self.files if path not in self._changed)
        return any(name not in tracked.entries(folder) for folder, name in named)

    @property
    def _takes_the_index(self) -> bool:
        """pre-commit has put unstaged edits aside, unless it was asked to look at them."""
        return bool(self._changed) and "PRE_COMMIT" not in os.environ

    def _base(self, old: str, new: str) -> str:
        try:
            return self._repository.merge_base(old, new)
        except GitFailure:
            return old

    def _snapshot(self, commit: str | None) -> Snapshot:
        return self._repository.snapshot(commit, self._untracked)
