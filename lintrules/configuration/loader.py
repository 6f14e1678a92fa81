"""Finding and reading `.lintrules.toml` or `[tool.lintrules]`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lintrules.configuration.ansible_lint import with_ansible_lint_files
from lintrules.configuration.keys import configuration_from
from lintrules.configuration.model import Configuration
from lintrules.configuration.search import folders_to_search, read_settings_text
from lintrules.errors import CannotCheck

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

OWN_NAME = ".lintrules.toml"


def load_configuration(paths: Sequence[str] = (), *, file: str | None = None) -> Configuration:
    """The settings for a check of `paths`, with what the project has told ansible-lint."""
    return with_ansible_lint_files(load_own_configuration(paths, file=file), paths)


def load_own_configuration(paths: Sequence[str], *, file: str | None = None) -> Configuration:
    if file is not None:
        if named := _read(Path(os.path.abspath(file))):
            return named
        raise CannotCheck(f"{file} has no [tool.lintrules] table")
    for folder in folders_to_search(paths):
        for candidate in (folder / OWN_NAME, folder / "pyproject.toml"):
            if os.path.isfile(candidate) and (found := _read(candidate)):
                return found
    return Configuration()


def _read(file: Path) -> Configuration | None:
    text = read_settings_text(file)
    if file.name != "pyproject.toml":
        return configuration_from(_parse(text, file), file)
    # A fault in a pyproject.toml that never mentions lintrules is not ours to report.
    tools = _parse(text, file).get("tool") if "lintrules" in text else None
    if isinstance(tools, dict) and "lintrules" in tools:
        return configuration_from(tools["lintrules"], file)
    return None


def _parse(text: str, file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CannotCheck(f"{os.path.relpath(file)} is not valid TOML: {error}") from error
