"""The only place that reads the project's files. Each is read and parsed once."""

import codecs
import hashlib
from collections.abc import Container, Iterator, Mapping

from lintrules import limits
from lintrules.project.snapshot import Snapshot
from lintrules.syntax.position import Malformed, Position, TooLarge, Unreadable
from lintrules.syntax.yaml_tree import Yaml, parse_yaml

YAML_SUFFIXES = (".yml", ".yaml", ".json", "")
# A longer file is read anew each time, so that many of them do not fill the memory.
_KEPT_BYTES = 50_000
NOT_UTF_8 = "not UTF-8, which Ansible needs"


class _Vaulted:
    """Stands for the content of an encrypted file."""


VAULTED = _Vaulted()
# Ansible's own vault, and git-crypt, whose files are plain once a checkout is unlocked.
_ENCRYPTED = (b"$ANSIBLE_VAULT;", codecs.BOM_UTF8 + b"$ANSIBLE_VAULT;", b"\0GITCRYPT\0")


class Disk:
    def __init__(
        self, overlay: Mapping[str, str] | None = None, snapshot: Snapshot | None = None
    ) -> None:
        """`overlay` replaces the text of some files of the snapshot."""
        self.overlay = overlay or {}
        self.snapshot = snapshot or Snapshot()
        self.digests: dict[str, str] = {}
        self.problems: dict[Position, Unreadable] = {}
        self._contents: dict[str, bytes] = {}
        # Each finding in a large file may ask for its text again.
        self._last_large = "", ""
        self._trees: dict[str, Yaml] = {}
        self._listings: dict[str, dict[str, bool]] = {}

    def take_trees(self, other: "Disk", differing: Container[str]) -> None:
        """Spares parsing again what another state of the tree has parsed."""
        self._trees |= {path: tree for path, tree in other._trees.items() if path not in differing}

    def entries(self, folder: str) -> dict[str, bool]:
        """The names in a folder, sorted, each with whether it is a folder."""
        if folder not in self._listings:
            self._listings[folder] = self.snapshot.entries(folder)
        return self._listings[folder]

    def exists(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return name in self.entries(folder or "/")

    def is_folder(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return self.entries(folder or "/").get(name, False)

    def is_file(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return self.entries(folder or "/").get(name) is False

    def files_below(self, folder: str, skip: frozenset[str] = frozenset()) -> Iterator[str]:
        """Every file below a folder, but for hidden ones that are no templates.

        Each real folder is entered once.
        """
        seen: set[str] = set()
        folders = [(folder, self.snapshot.real_path(folder))]
        while folders:
            current, real = folders.pop()
            if real in seen:
                continue
            seen.add(real)
            own, links = [], []
            for name, is_folder in self.entries(current).items():
                if name.startswith(".") and (is_folder or not _may_be_a_template(current, name)):
                    continue
                if is_folder and name in skip:
                    continue
                path = f"{current}/{name}"
                if not is_folder:
                    yield path
                elif self.snapshot.link_at(f"{real}/{name}"):
                    links.append((path, self.snapshot.real_path(path)))
                else:
                    own.append((path, f"{real.rstrip('/')}/{name}"))
            # Links go last, so that a folder is met under its own name.
            folders = [*links, *folders, *reversed(own)]

    def content(self, path: str) -> bytes:
        """Raises Unreadable."""
        if path in self._contents:
            return self._contents[path]
        try:
            content = self.snapshot.content(path, limits.FILE_BYTES + 1)
        except OSError as error:
            raise Unreadable(Position(path), error.strerror or "cannot be opened") from None
        if len(content) > limits.FILE_BYTES:
            raise TooLarge(Position(path), f"larger than the limit of {limits.FILE_BYTES:,} bytes")
        self.digests[path] = hashlib.sha256(content).hexdigest()
        content = self.overlay[path].encode() if path in self.overlay else content
        if len(content) <= _KEPT_BYTES:
            self._contents[path] = content
        return content

    def read(self, path: str, errors: str = "replace") -> str:
        """Raises Unreadable."""
        return _decoded(self.content(path), path, errors)

    def plain_text(self, path: str, errors: str = "replace") -> str | None:
        """None for an encrypted file. Raises Unreadable."""
        content = self.content(path)
        return None if content.startswith(_ENCRYPTED) else _decoded(content, path, errors)

    def require_plain_start(self, path: str) -> None:
        """Ansible's readers of INI files take a byte order mark for text."""
        content = self.content(path)
        if content.startswith(codecs.BOM_UTF8):
            raise Malformed(
                Position(path),
                "it starts with a byte order mark, which is read as text; save it without",
            )
        if b"\0" in content[:4]:
            raise Unreadable(Position(path), NOT_UTF_8)

    def peek(self, path: str) -> str:
        """The text of a file that is only a candidate, so that failing to read it is no fault."""
        if path == self._last_large[0]:
            return self._last_large[1]
        try:
            text = self.read(path)
        except Unreadable:
            return ""
        if len(text) > _KEPT_BYTES:
            self._last_large = path, text
        return text

    def parsed(self, path: str) -> Yaml:
        """A YAML tree, VAULTED, or the Unreadable that says why there is none."""
        if path not in self._trees:
            try:
                text = self.plain_text(path, "strict")
                self._trees[path] = VAULTED if text is None else parse_yaml(text, path)
            except Unreadable as problem:
                self._trees[path] = problem
        return self._trees[path]

    def load(self, path: str, shape: type, what: str, *, exactly: bool = False) -> Yaml:
        """A file that a run needs. None when its content is unknown; a fault is recorded.

        Most of Ansible's readers take any empty value, such as `[]`, for an empty file.
        """
        tree = self.parsed(path)
        if tree is None or not (tree or exactly):
            return shape()
        if isinstance(tree, shape):
            return tree
        if isinstance(tree, Unreadable):
            self.report(tree)
        elif tree is not VAULTED:
            self.report(Unreadable(Position(path), f"should hold {what}"))
        return None

    def is_unreadable(self, path: str) -> bool:
        """Whether a run has needed the file, and could make nothing of it."""
        problems = self.problems.values()
        return any(each.at.path == path and not isinstance(each, Malformed) for each in problems)

    def report(self, problem: Unreadable) -> None:
        self.problems.setdefault(problem.at, problem)


def _decoded(content: bytes, path: str, errors: str) -> str:
    try:
        text = content.decode("utf-8", errors).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Unreadable(Position(path, line), NOT_UTF_8) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _may_be_a_template(folder: str, name: str) -> bool:
    return name.endswith(".j2") or (folder.endswith("/templates") and not name.endswith(".swp"))
