"""Finding and reading the files that hold settings."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from lintrules.errors import CannotCheck
from lintrules.project.disk import Disk
from lintrules.project.roots import folders_above


def files_above(disk: Disk, folder: str, names: Sequence[str]) -> Iterator[tuple[Path, str]]:
    """Each file of these names with its folder, nearest first, up to the top of the repository."""
    for each in folders_above(folder):
        yield from ((Path(each, name), each) for name in names if disk.is_file(f"{each}/{name}"))


def read_settings_text(disk: Disk, file: Path) -> str:
    try:
        return disk.snapshot.content(str(file)).decode("utf-8-sig")
    except OSError as error:
        raise CannotCheck(f"cannot read {os.path.relpath(file)}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise CannotCheck(f"{os.path.relpath(file)} is not UTF-8; save it as UTF-8") from error
