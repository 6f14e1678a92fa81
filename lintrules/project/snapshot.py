"""The files that a check sees: those on disk, but for what another state of the tree changes."""

import errno
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePath


class Snapshot:
    def __init__(
        self, absent: Iterable[str] = (), contents: Mapping[str, Callable[[], bytes]] | None = None
    ) -> None:
        """By real path: the files and folders that it lacks, and the files that differ."""
        self._absent = frozenset(absent)
        self._contents = contents or {}
        self._added: dict[str, dict[str, bool]] = {}
        for path in self._contents:
            for each in (PurePath(path), *PurePath(path).parents[:-1]):
                self._added.setdefault(str(each.parent), {})[each.name] = str(each) != path

    def entries(self, folder: str) -> dict[str, bool]:
        try:
            with os.scandir(folder) as listing:
                found = {
                    each.name: os.path.isdir(each) if each.is_symlink() else each.is_dir()
                    for each in listing
                }
        except OSError:
            found = {}
        except ValueError:
            return {}
        if self._absent or self._added:
            real = os.path.realpath(folder)
            found = {name: kind for name, kind in found.items() if self._has(f"{real}/{name}")}
            found |= self._added.get(real, {})
        return dict(sorted(found.items()))

    def content(self, path: str, most_bytes: int | None = None) -> bytes:
        """Raises OSError."""
        real = os.path.realpath(path) if self._absent or self._contents else path
        if real in self._contents:
            return self._contents[real]()[:most_bytes]
        if not (os.path.isfile(path) and self._has(real)):
            raise OSError(errno.ENOENT, "not a regular file, or a broken link")
        with open(path, "rb") as file:
            # Asking for more than there is would set that much memory aside.
            is_long = most_bytes is not None and os.fstat(file.fileno()).st_size > most_bytes
            return file.read(most_bytes if is_long else None)

    def _has(self, real: str) -> bool:
        while self._absent and real:
            if real in self._absent:
                return False
            real = real.rpartition("/")[0]
        return True
