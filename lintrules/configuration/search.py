"""Where to look for the files that hold settings."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from lintrules.errors import CannotCheck


def folders_to_search(paths: Sequence[str]) -> Iterator[Path]:
    """The folder that holds all `paths` and those above it, up to the top of the repository."""
    start = Path(os.path.commonpath([os.path.abspath(path) for path in paths or ["."]]))
    for folder in (start, *start.parents):
        yield folder
        if os.path.exists(folder / ".git"):
            return


def read_settings_text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise CannotCheck(f"cannot read {os.path.relpath(file)}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise CannotCheck(f"{os.path.relpath(file)} is not UTF-8; save it as UTF-8") from error
