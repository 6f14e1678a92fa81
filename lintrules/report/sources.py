"""The lines of the checked files, for the reports to quote."""

from lintrules.project.disk import Disk
from lintrules.secrecy.places import YAML_BREAK
from lintrules.secrecy.screen import Screen
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import has_yaml_suffix


class Sources:
    def __init__(self, disk: Disk, screen: Screen) -> None:
        self.disk = disk
        self.screen = screen
        self._lines: dict[str, list[str]] = {}

    def lines(self, path: str) -> list[str]:
        """Secret lines too. None at all for a folder, or a file that cannot be read."""
        if path not in self._lines:
            text = self.disk.peek(path)
            # The YAML parser counts more characters as line breaks, and positions follow it.
            self._lines[path] = (
                YAML_BREAK.split(text) if has_yaml_suffix(path) else text.split("\n")
            )
        return self._lines[path]

    def is_secret(self, at: Position) -> bool:
        return at.line in self.screen.secret_lines(at.path)

    def line(self, at: Position) -> str:
        """Never to be shown. Empty when it is not there."""
        lines = self.lines(at.path)
        return lines[at.line - 1] if 0 < at.line <= len(lines) else ""

    def quote(self, at: Position) -> str:
        return "" if self.is_secret(at) else self.line(at)
