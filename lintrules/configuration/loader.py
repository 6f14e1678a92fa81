"""Finding and reading `.lintrules.toml` or `[tool.lintrules]`."""

import os
import sys
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from lintrules.configuration.ansible_lint import ansible_lint_files, with_ansible_lint_files
from lintrules.configuration.keys import configuration_from
from lintrules.configuration.model import Configuration
from lintrules.configuration.search import files_above, read_settings_text
from lintrules.errors import CannotCheck
from lintrules.findings.finding import Finding
from lintrules.knowledge.releases import named_release
from lintrules.project.disk import Disk
from lintrules.project.settings import Settings

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_RELEASE_OPTION = "--ansible-core"
OWN_NAME = ".lintrules.toml"


class Configurations:
    """The settings for each place, read when they are first asked for."""

    def __init__(
        self,
        disk: Disk | None = None,
        *,
        file: str | None = None,
        reads_ansible_lint: bool = True,
        release: str | None = None,
        adjust: Callable[[Configuration], Configuration] = lambda found: found,
    ) -> None:
        """`file` holds the settings for every place. `adjust` applies the caller's options."""
        self._release = release if release is None else named_release(release, _RELEASE_OPTION)
        self.disk = disk or Disk()
        self.used: dict[object, Configuration] = {}
        self._reads_ansible_lint = reads_ansible_lint
        self._adjust = adjust
        self._read = cache(partial(_read, self.disk))
        self._in_folder = cache(self._look_in)
        self._named = Path(os.path.abspath(file)) if file is not None else None
        if self._named and not self._read(self._named):
            raise CannotCheck(f"{file} has no [tool.lintrules] table")

    def over(self, disk: Disk) -> "Configurations":
        """For another state of the tree. If that lacks the named file, this one's holds."""
        other = copy(self)
        kept = None if disk.is_file(str(self._named)) else self._named
        other.disk, other.used, other._in_folder = disk, {}, cache(other._look_in)
        other._read = cache(lambda file: _read(self.disk if file == kept else disk, file))
        return other

    def at(self, path: str) -> Configuration:
        path = os.path.abspath(path)
        return self._in_folder(path if self.disk.is_folder(path) else os.path.dirname(path))

    def of(self, finding: Finding) -> Configuration:
        return self.at(finding.origin or finding.at.path)

    def settings_at(self, path: str) -> Settings:
        return self.at(path).settings

    @property
    def files(self) -> set[str]:
        return {file for each in self.used.values() for file in each.files}

    def _look_in(self, folder: str) -> Configuration:
        disk = self.disk
        nearest = (file for file, _ in files_above(disk, folder, (OWN_NAME, "pyproject.toml")))
        own = self._named or next(filter(self._read, nearest), None)
        theirs = ansible_lint_files(disk, folder) if self._reads_ansible_lint else (None, None)
        if (own, theirs) not in self.used:
            found = (own and self._read(own)) or Configuration()
            if self._release:
                chosen = replace(found.settings, release=(self._release, _RELEASE_OPTION))
                found = replace(found, settings=chosen)
            self.used[own, theirs] = self._adjust(with_ansible_lint_files(disk, found, theirs))
        return self.used[own, theirs]


def _read(disk: Disk, file: Path) -> Configuration | None:
    text = read_settings_text(disk, file)
    if file.name != "pyproject.toml":
        return configuration_from(disk, _parse(text, file), file)
    # A fault in a pyproject.toml that never mentions lintrules is not ours to report.
    tools = _parse(text, file).get("tool") if "lintrules" in text else None
    if isinstance(tools, dict) and "lintrules" in tools:
        return configuration_from(disk, tools["lintrules"], file)
    return None


def _parse(text: str, file: Path) -> dict[str, object]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CannotCheck(f"{os.path.relpath(file)} is not valid TOML: {error}") from error
