"""Reads a git repository, without running a program that it names or opening a connection."""

import hashlib
import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property, partial

from lintrules import limits
from lintrules.errors import GitFailure
from lintrules.project.snapshot import Snapshot

_NO_FILE, _LINK, _REGULAR_FILE = "000000", "120000", "100"
# A partial clone fetches what it lacks. Older releases of git know only the second of these.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
_NO_PROGRAMS = ("core.fsmonitor=", f"core.hooksPath={os.devnull}")
_NO_FILTER = ("clean=", "process=", "required=false")


class Repository:
    def __init__(self, folder: str, option: str) -> None:
        """`option` is what needs the repository, for the message."""
        try:
            self.top = _line(_git(folder, "rev-parse", "--show-toplevel"))
        except GitFailure as error:
            raise GitFailure(f"{option} works only in a git repository; {error}") from None

    def commit_named(self, revision: str) -> str | None:
        if revision.startswith("-") or "\0" in revision:
            return None
        try:
            # In two steps, as a suffix would become part of a search such as `:/text`.
            found = _line(_git(self.top, "rev-parse", "--verify", revision))
            commit = _line(_git(self.top, "rev-parse", "--verify", f"{found}^{{commit}}"))
        except GitFailure:
            return None
        return commit if commit.isalnum() else None

    @property
    def is_shallow(self) -> bool:
        return _line(_git(self.top, "rev-parse", "--is-shallow-repository")) == "true"

    def merge_base(self, one: str, other: str) -> str:
        return _line(_git(self.top, "merge-base", one, other))

    def paths(self, command: str, *options: str) -> list[str]:
        return [f"{self.top}/{name.rstrip('/')}" for name in self._fields(command, *options)]

    def snapshot(self, commit: str | None, untracked: Iterable[str]) -> Snapshot:
        """Without a commit, the index."""
        command = ("diff-index", commit) if commit else ("diff-files",)
        # To look into a submodule, git would run there with that one's settings.
        fields = self._fields(*command, "--raw", "--no-abbrev", "--ignore-submodules=dirty")
        absent, contents, links = list(untracked), {}, {}
        for record, name in zip(fields[::2], fields[1::2], strict=True):
            mode, _, blob, *_ = record[1:].split()
            path, read = f"{self.top}/{name}", partial(self._content, blob, name)
            if mode == _NO_FILE:
                absent.append(path)
            elif mode == _LINK:
                links[path] = os.fsdecode(read())
            elif mode.startswith(_REGULAR_FILE):
                contents[path] = cache(read)
        return Snapshot(absent, contents, links)

    def _content(self, blob: str, name: str) -> bytes:
        # In a copy of a checkout every file seems changed, and a process for each would be slow.
        with suppress(OSError):
            on_disk = Snapshot().content(f"{self.top}/{name}", limits.FILE_BYTES)
            stored = b"blob %d\0%b" % (len(on_disk), on_disk)
            if hashlib.sha1(stored, usedforsecurity=False).hexdigest() == blob:
                return on_disk
        try:
            return _git(self.top, "cat-file", "blob", blob)
        except GitFailure:
            raise GitFailure(
                f"this clone lacks an earlier version of {name}, and lintrules fetches nothing;"
                " clone without --filter, or run `git fetch --refetch --no-filter`"
            ) from None

    @cached_property
    def _without_filters(self) -> list[str]:
        """Git passes a file through its filter to see whether it has changed."""
        keys = os.fsdecode(_git(self.top, "config", "-z", "--list", "--name-only")).split("\0")
        filters = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
        if any("=" in name for name in filters):
            raise GitFailure("a git filter with = in its name cannot be switched off; rename it")
        return [f"{name}.{setting}" for name in filters for setting in _NO_FILTER]

    def _fields(self, command: str, *options: str) -> list[str]:
        output = _git(self.top, command, "-z", *options, "--", settings=self._without_filters)
        return os.fsdecode(output).split("\0")[:-1]


def _line(output: bytes) -> str:
    return os.fsdecode(output).removesuffix("\n")


def _git(folder: str, *arguments: str, settings: Iterable[str] = ()) -> bytes:
    options = (word for setting in (*_NO_PROGRAMS, *settings) for word in ("-c", setting))
    command = ["git", "--no-optional-locks", *options, *arguments]
    try:
        done = subprocess.run(command, cwd=folder, env=os.environ | _OFFLINE, capture_output=True)
    except OSError as error:
        raise GitFailure(f"git cannot be run: {error.strerror}") from None
    if done.returncode:
        raise GitFailure("git says: " + os.fsdecode(done.stderr).partition("\n")[0])
    return done.stdout
