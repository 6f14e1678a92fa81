"""The parts of ansible.cfg, and of the environment, that change what a run does."""

import configparser
import io
import os
import re
from functools import cached_property

from lintrules.knowledge.ansible_settings import SETTINGS
from lintrules.lazy_regex import regex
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
# The folder in which the command is run.
_HERE = regex(r"\{\{CWD\}\}|\$PWD\b|\$\{PWD\}")


_NO_PLACE = Position("")


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


class Config:
    def __init__(self, disk: Disk, path: str | None, run_from: str = "") -> None:
        self.path = path
        self._found: dict[str, Text | None] = {}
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
            if (value := self.settings.get(("defaults", key))) and not re.fullmatch(
                r"[-+]?[\d_]+(?:\.0*)?", _unquoted(value)
            ):
                reason = f"{key} takes a whole number, and only ; starts a comment after a value"
                raise Malformed(value.at, reason)

    def _written(self, name: str) -> Text | None:
        """The environment outranks the file. Its values have no place."""
        if name not in self._found:
            entries, variables = SETTINGS[name]
            values = [self.settings[entry] for entry in entries if entry in self.settings]
            values += [located(os.environ[v], _NO_PLACE) for v in variables if v in os.environ]
            self._found[name] = values[-1] if values else None
        return self._found[name]

    def get(self, name: str) -> Text | None:
        """Ansible takes the quotes off a text, but not off a path or a boolean."""
        value = self._written(name)
        return value and located(_unquoted(value), value.at)

    def flag(self, name: str, default: bool = False) -> bool:
        value = self._written(name)
        return default if value is None else value.lower() in TRUE_WORDS

    def words(self, name: str) -> list[str] | None:
        """Of a list; None if it is not set."""
        value = self._written(name)
        parts = [] if value is None else (_unquoted(part.strip()) for part in value.split(","))
        return None if value is None else list(filter(None, parts))

    def paths(self, name: str, separator: str = ":") -> list[str]:
        if (value := self._written(name)) is None:
            return []
        folder = os.path.dirname(value.at.path) or os.getcwd()
        parts = map(str.strip, _HERE.sub(lambda _: self.run_from, value).split(separator))
        return [
            os.path.normpath(os.path.join(folder, os.path.expanduser(os.path.expandvars(part))))
            for part in parts
            if part
        ]

    @property
    def home(self) -> str:
        return next(iter(self.paths("home")), os.path.expanduser("~/.ansible"))

    @property
    def merges_hashes(self) -> bool:
        return self.get("hash_behaviour") == "merge"

    @cached_property
    def hides_all_tasks(self) -> bool:
        return (self.get("no_log") or "").lower() in TRUE_WORDS

    @property
    def caches_facts(self) -> bool:
        return not (self.get("fact_caching") or "memory").endswith("memory")


def is_searched_by_default(path: str) -> bool:
    """One that Ansible searches by default, and that many settings only repeat."""
    return path.startswith(("/etc/ansible/", "/usr/share/ansible")) or "/.ansible/" in path
