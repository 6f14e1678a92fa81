"""The only place that reads the project's files. Each is read and parsed once."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from typing import Any

from lintrules import limits
from lintrules.syntax.position import Position, Unreadable
from lintrules.syntax.yaml_tree import parse_yaml

YAML_SUFFIXES = (".yml", ".yaml", ".json", "")


class _Vaulted:
    """Stands for the content of an encrypted file."""


VAULTED = _Vaulted()


class Disk:
    def __init__(self, overlay: Mapping[str, str] | None = None) -> None:
        self.overlay = overlay or {}
        self.digests: dict[str, str] = {}
        self.problems: dict[str, Unreadable] = {}
        self._trees: dict[str, Any] = {}
        self._listings: dict[str, dict[str, bool]] = {}

    def entries(self, folder: str) -> dict[str, bool]:
        """The names in a folder, sorted, each with whether it is a folder."""
        if folder not in self._listings:
            try:
                names = sorted(os.listdir(folder))
            except (OSError, ValueError):
                names = []
            self._listings[folder] = {n: os.path.isdir(f"{folder}/{n}") for n in names}
        return self._listings[folder]

    def exists(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return name in self.entries(folder or "/")

    def is_folder(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return self.entries(folder or "/").get(name, False)

    def is_file(self, path: str) -> bool:
        return self.exists(path) and not self.is_folder(path)

    def files_below(self, folder: str, skip: frozenset[str] = frozenset()) -> Iterator[str]:
        """Every file below a folder, without hidden ones, entering each real folder once."""
        seen: set[str] = set()
        folders = [folder]
        while folders:
            current = folders.pop()
            if (real := os.path.realpath(current)) in seen:
                continue
            seen.add(real)
            below = []
            for name, is_folder in self.entries(current).items():
                if not name.startswith(".") and not (is_folder and name in skip):
                    if is_folder:
                        below.append(f"{current}/{name}")
                    else:
                        yield f"{current}/{name}"
            # Links go last, so that a folder is met under its own name.
            folders[:0] = [path for path in below if os.path.islink(path)]
            folders += [path for path in reversed(below) if not os.path.islink(path)]

    def read(self, path: str, errors: str = "replace") -> str:
        """Raises Unreadable."""
        try:
            if not os.path.isfile(path):
                raise Unreadable(Position(path), "not a regular file, or a broken link")
            with open(path, "rb") as file:
                content = file.read(limits.FILE_BYTES + 1)
            if len(content) > limits.FILE_BYTES:
                reason = f"larger than the limit of {limits.FILE_BYTES:,} bytes"
                raise Unreadable(Position(path), reason)
            self.digests[path] = hashlib.sha256(content).hexdigest()
            if path in self.overlay:
                content = self.overlay[path].encode()
            return content.decode("utf-8-sig", errors).replace("\r\n", "\n").replace("\r", "\n")
        except OSError as error:
            raise Unreadable(Position(path), error.strerror or "cannot be opened") from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise Unreadable(Position(path, line), "not UTF-8, which Ansible needs") from None

    def peek(self, path: str) -> str:
        """The text of a file that is only a candidate, so that failing to read it is no fault."""
        try:
            return self.read(path)
        except Unreadable:
            return ""

    def parsed(self, path: str) -> Any:
        """A YAML tree, VAULTED, or the Unreadable that says why there is none."""
        if path not in self._trees:
            try:
                text = self.read(path, "strict")
                vaulted = text.startswith("$ANSIBLE_VAULT;")
                self._trees[path] = VAULTED if vaulted else parse_yaml(text, path)
            except Unreadable as problem:
                self._trees[path] = problem
        return self._trees[path]

    def load(self, path: str, shape: type, what: str) -> Any:
        """A file that a run needs. None when its content is unknown; a fault is recorded."""
        tree = self.parsed(path)
        if tree is None:
            return shape()
        if isinstance(tree, shape):
            return tree
        if isinstance(tree, Unreadable):
            self.report(tree)
        elif tree is not VAULTED:
            self.report(Unreadable(Position(path), f"should hold {what}"))
        return None

    def report(self, problem: Unreadable) -> None:
        self.problems.setdefault(problem.at.path, problem)
