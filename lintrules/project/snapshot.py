"""The files that a check sees: those on disk, but for what another state of the tree changes."""

import errno
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

# As in Linux.
_MOST_LINKS = 40


class Snapshot:
    def __init__(
        self,
        absent: Iterable[str] = (),
        contents: Mapping[str, Callable[[], bytes]] | None = None,
        links: Mapping[str, str] | None = None,
    ) -> None:
        """By real path: the files and folders that it lacks, and what differs."""
        self._absent = frozenset(absent)
        self._contents = contents or {}
        self._links = links or {}
        self._differs = bool(self._absent or self._contents or self._links)
        self._added: dict[str, set[str]] = {}
        for path in (*self._contents, *self._links):
            for folder, name in _steps_up(path):
                self._added.setdefault(folder, set()).add(name)
        self._thinned = {folder for path in self._absent for folder, _ in _steps_up(path)}
        self._is_emptied = cache(self._has_lost_everything)

    def entries(self, folder: str) -> dict[str, bool]:
        if "\0" in folder:
            return {}
        real = self.real_path(folder) if self._differs else folder
        found = {name: kind for name, kind in _on_disk(real).items() if self._has(f"{real}/{name}")}
        for name in (*self._added.get(real, ()), *(n for n, kind in found.items() if kind is None)):
            found[name] = self._is_folder(self.real_path(f"{real}/{name}"))
        return {name: bool(kind) for name, kind in sorted(found.items())}

    def content(self, path: str, most_bytes: int | None = None) -> bytes:
        """Raises OSError."""
        real = self.real_path(path) if self._differs else path
        if real in self._contents:
            return self._contents[real]()[:most_bytes]
        if not (os.path.isfile(real) and self._has(real)):
            raise OSError(errno.ENOENT, "not a regular file, or a broken link")
        with open(real, "rb") as file:
            # Asking for more than there is would set that much memory aside.
            is_long = most_bytes is not None and os.fstat(file.fileno()).st_size > most_bytes
            return file.read(most_bytes if is_long else None)

    def link_at(self, real: str) -> str | None:
        """Where it points, for a link in a real folder."""
        if real in self._links:
            return self._links[real]
        is_replaced = real in self._contents or real in self._added or real in self._absent
        return os.readlink(real) if not is_replaced and os.path.islink(real) else None

    def real_path(self, path: str) -> str:
        real, followed = "", 0
        names = os.path.join(os.getcwd() if path[:1] != "/" else "", path).split("/")[::-1]
        while names:
            if (name := names.pop()) == "..":
                real = real.rpartition("/")[0]
            elif name in ("", "."):
                continue
            elif followed < _MOST_LINKS and (target := self.link_at(f"{real}/{name}")):
                real, followed = "" if target[0] == "/" else real, followed + 1
                names += target.split("/")[::-1]
            else:
                real = f"{real}/{name}"
        return real or "/"

    def _is_folder(self, real: str) -> bool:
        if real in self._contents or real in self._links:
            return False
        return real in self._added or (os.path.isdir(real) and self._has(real))

    def _has(self, real: str) -> bool:
        """Of what lies on disk."""
        if real in self._thinned and self._is_emptied(real):
            return False
        while self._absent and real:
            if real in self._absent:
                return False
            real = real.rpartition("/")[0]
        return True

    def _has_lost_everything(self, folder: str) -> bool:
        """Git knows no empty folder."""
        names = _on_disk(folder)
        return bool(names) and not any(self._has(f"{folder}/{name}") for name in names)


def _on_disk(folder: str) -> dict[str, bool | None]:
    """Whether each name is a folder; None for a link."""
    try:
        with os.scandir(folder) as listing:
            return {each.name: None if each.is_symlink() else each.is_dir() for each in listing}
    except (OSError, ValueError):
        return {}


def _steps_up(path: str) -> Iterator[tuple[str, str]]:
    while path:
        path, _, name = path.rpartition("/")
        yield path or "/", name
