"""The lines of the checked files, for the reports to quote."""

import re
from collections.abc import Mapping, Set
from pathlib import Path

from lintrules.syntax.position import Position

YAML_SUFFIXES = (".yml", ".yaml")
# The YAML parser counts these as line breaks, and positions follow its count.
_YAML_BREAK = re.compile(r"[\n\x85\u2028\u2029]")


class Sources:
    def __init__(self, secret_lines: Mapping[str, Set[int]]) -> None:
        self._secret_lines = secret_lines
        self._lines: dict[str, list[str]] = {}

    def lines(self, path: str) -> list[str]:
        """Secret lines too. None at all for a folder, or a file that cannot be read."""
        if path not in self._lines:
            file = Path(path)
            try:
                text = file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""
            except OSError:
                text = ""
            is_yaml = path.endswith(YAML_SUFFIXES)
            self._lines[path] = _YAML_BREAK.split(text) if is_yaml else text.split("\n")
        return self._lines[path]

    def is_secret(self, at: Position) -> bool:
        return at.line in self._secret_lines.get(at.path, ())

    def quote(self, at: Position) -> str:
        """The line at a position; empty when it is secret or not there."""
        lines = self.lines(at.path)
        return "" if self.is_secret(at) or not 0 < at.line <= len(lines) else lines[at.line - 1]
