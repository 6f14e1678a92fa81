"""The parts of ansible.cfg that change what a run does."""

import configparser
import io
import os
import re
from functools import cached_property

from lintrules.project.disk import Disk
from lintrules.syntax.ini import parse_ini
from lintrules.syntax.position import Malformed, Position, Unreadable
from lintrules.syntax.yaml_tree import Text, located

TRUE_WORDS = frozenset({"true", "yes", "on", "1", "y", "t"})
_WHOLE_NUMBERS = ("forks", "timeout", "remote_port", "poll_interval", "task_timeout", "verbosity")
# The parser's own messages quote the line.
_REASONS: dict[type, str] = {
    configparser.MissingSectionHeaderError: "a setting stands before the first [section]",
    configparser.DuplicateSectionError: "this section is there twice",
    configparser.DuplicateOptionError: "this key is in its section twice",
}


class Config:
    def __init__(self, disk: Disk, path: str | None, run_from: str = "") -> None:
        self.path = path
        self.run_from = run_from or os.path.dirname(path or "")
        self.settings = parse_ini(disk.peek(path), path) if path else {}
        try:
            if path:
                self._read_as_ansible_does(disk, path)
        except Unreadable as problem:
            # The lines that make sense still spare the rest of the check a flood of findings.
            disk.report(problem)

    def _read_as_ansible_does(self, disk: Disk, path: str) -> None:
        disk.require_plain_start(path)
        parser = configparser.ConfigParser(inline_comment_prefixes=(";",), interpolation=None)
        try:
            parser.read_file(io.StringIO(disk.read(path)))
        except configparser.Error as error:
            line = getattr(error, "lineno", None) or getattr(error, "errors", [[1]])[0][0]
            reason = _REASONS.get(type(error), "this line is no [section] and no key = value")
            raise Malformed(Position(path, line), reason) from None
        lines = {key: value.at for key, value in self.settings.items()}
        self.settings = {
            (section, key): located(
                value, lines.get((section, key)) or lines.get(("DEFAULT", key), Position(path))
            )
            for section in parser.sections()
            for key, value in parser.items(section)
        }
        for key in _WHOLE_NUMBERS:
            if (value := self.get(key)) and not re.fullmatch(r"[-+]?[\d_]+(?:\.0*)?", value):
                reason = f"{key} takes a whole number, and only ; starts a comment after a value"
                raise Malformed(value.at, reason)

    def get(self, key: str, section: str = "defaults") -> Text | None:
        """Ansible takes the quotes off a text, but not off a path or a boolean."""
        value = self.settings.get((section, key))
        is_quoted = value and len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
        return located(value[1:-1], value.at) if value and is_quoted else value

    def flag(self, key: str, section: str = "defaults", default: bool = False) -> bool:
        value = self.settings.get((section, key))
        return default if value is None else value.lower() in TRUE_WORDS

    def paths(self, key: str, separator: str = ":") -> list[str]:
        folder = os.path.dirname(self.path or "")
        text = self.settings.get(("defaults", key), "").replace("{{CWD}}", self.run_from)
        parts = (part.strip() for part in text.split(separator))
        return [
            os.path.normpath(os.path.join(folder, os.path.expanduser(os.path.expandvars(part))))
            for part in parts
            if part
        ]

    @property
    def merges_hashes(self) -> bool:
        return self.get("hash_behaviour") == "merge"

    @cached_property
    def hides_all_tasks(self) -> bool:
        return os.environ.get("ANSIBLE_NO_LOG", self.get("no_log") or "").lower() in TRUE_WORDS

    @property
    def caches_facts(self) -> bool:
        return not (self.get("fact_caching") or "memory").endswith("memory")
