"""Which files a fix may touch, and reading and writing them safely."""

import contextlib
import hashlib
import os
import stat
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from lintrules.fixes.changes import Declined
from lintrules.project.disk import Disk
from lintrules.project.roots import find_root
from lintrules.project.shown_paths import from_here

BOM = "\ufeff"
# What ansible-galaxy leaves in a role or a collection that it installed, and would overwrite.
_INSTALLED = ("meta/.galaxy_install_info", "MANIFEST.json")


@dataclass(frozen=True)
class Original:
    """A file as the check read it. `path` has its links resolved, and `text` has no BOM."""

    path: str
    bom: str
    text: str

    def is_unchanged(self) -> bool:
        try:
            return Path(self.path).read_bytes() == (self.bom + self.text).encode()
        except OSError:
            return False


class ProjectFiles:
    def __init__(
        self, paths: Sequence[str], exclude: Sequence[str], digests: Mapping[str, str]
    ) -> None:
        self._roots = _roots(paths)
        self._exclude = exclude
        self._digests = digests
        self._originals: dict[str, Original] = {}
        self._names: dict[str, list[str]] = {}
        for path in digests:
            self._names.setdefault(os.path.realpath(path), []).append(path)

    def names(self, original: Original) -> list[str]:
        """Every path by which the check reached the file."""
        return self._names[original.path]

    def original(self, path: str) -> Original:
        """Raises Declined for a file that must be left alone."""
        real = os.path.realpath(path)
        if real not in self._originals:
            self._require_own(path, Path(real))
            self._originals[real] = self._read(real)
        return self._originals[real]

    def _require_own(self, path: str, real: Path) -> None:
        name = from_here(path)
        roots = [root for root in self._roots if real.is_relative_to(root)]
        if not roots:
            raise Declined(f"{name} is outside the project")
        places = [str(p) for file in (Path(path), real) for p in (file, *file.parents)]
        if any(p == glob or fnmatchcase(p, glob) for glob in self._exclude for p in places):
            raise Declined(f"{name} is excluded")
        below = [f for f in real.parents if not any(root.is_relative_to(f) for root in roots)]
        if any(os.path.exists(folder / mark) for folder in below for mark in _INSTALLED):
            raise Declined(f"{name} belongs to an installed role or collection")

    def _read(self, real: str) -> Original:
        name = from_here(real)
        if real not in self._names:
            raise Declined(f"{name} is not one of the checked files")
        try:
            content = Path(real).read_bytes()
            text = content.decode()
        except OSError as error:
            raise Declined(f"cannot read {name}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise Declined(f"{name} is not UTF-8") from None
        digest = hashlib.sha256(content).hexdigest()
        if any(self._digests[path] != digest for path in self._names[real]):
            raise Declined(f"{name} has changed since it was read")
        original = Original(real, BOM if text.startswith(BOM) else "", text.removeprefix(BOM))
        if original.text.startswith("$ANSIBLE_VAULT;"):
            raise Declined(f"{name} is vaulted")
        if not os.access(os.path.dirname(real), os.W_OK):
            raise Declined(f"cannot write {name}: its folder is not writable")
        return original


def _roots(paths: Sequence[str]) -> set[Path]:
    """The project of each named path, and the working folder if the path lies below it."""
    disk, here = Disk(), Path.cwd()
    roots = set()
    for path in map(os.path.abspath, paths):
        folder = path if os.path.isdir(path) else os.path.dirname(path)
        roots.add(Path(find_root(disk, folder)).resolve())
        if Path(path).is_relative_to(here) and here not in (Path(here.anchor), Path.home()):
            roots.add(here)
    return roots


def stage(original: Original, text: str) -> str:
    """Write the new content beside the file, with its mode and owner, ready to be renamed."""
    status = os.stat(original.path)
    handle, staged = tempfile.mkstemp(prefix=".lintrules-", dir=os.path.dirname(original.path))
    try:
        with open(handle, "wb") as file:
            file.write((original.bom + text).encode())
            file.flush()
            # Only root may give a file away.
            with contextlib.suppress(PermissionError):
                os.fchown(handle, status.st_uid, status.st_gid)
            os.fchmod(handle, stat.S_IMODE(status.st_mode))
            os.fsync(handle)
    except BaseException:
        os.unlink(staged)
        raise
    return staged
