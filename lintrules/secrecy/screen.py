"""The one exit. Every text and source line that lintrules shows has passed a `Screen`."""

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from lintrules.lazy_regex import regex
from lintrules.project.disk import Disk
from lintrules.secrecy.names import BOOLEAN_WORDS, is_secret_file
from lintrules.secrecy.places import YAML_BREAK, has_stray_jinja, names_a_secret, secrets_in
from lintrules.secrecy.redaction import MASK, redacted
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Mapping, has_yaml_suffix

_SHORTEST = 4
_BINARY_HEADER = 16
# Hiding `postgres` or `changeme` wherever it stands would garble the report, and give it away.
_ORDINARY = regex(
    r"[a-z_./: -]+|[A-Z]?[a-z]+(?:[A-Z][a-z]+)?|[\d.]+|.{0,5}"
    # Names of files, sentences, addresses, placeholders and further arguments.
    r"|[\w./-]+\.(?:ya?ml|json|j2|pem|crt|key|pub|conf|txt)"
    r"|.* .*|\w+://[^@]*|(?:\$[{(a-z]|<).*|[a-z_]+=.*"
)


class Screen:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._learnt: set[str] = set()
        self._no_log_lines: dict[str, set[int]] = defaultdict(set)
        self._hidden_files: set[str] = set()
        # The secrets that the project spells out, and those of them that no other text would hold.
        self._values: set[str] = set()
        self._distinctive: set[str] = set()
        self._secrets_of = cache(self._find_secrets)
        self._written_no_log = cache(self._find_no_log)
        self._values_in = cache(self._find_values)
        self.secret_lines = cache(self._secret_lines)

    def hide_task(self, at: Position, last_line: int) -> None:
        self._no_log_lines[at.path].update(range(at.line, last_line + 1))

    def hide_files(self, paths: Iterable[str]) -> None:
        self._hidden_files.update(paths)

    def learn(self, paths: Iterable[str], arguments: Iterable[str] = ()) -> None:
        """Note the secrets in these files and `-e` arguments, to know them in any other place."""
        new = set(paths) - self._learnt
        self._learnt |= new
        self._values_in.cache_clear()
        texts = (path for path in new if not self._is_binary(path))
        for secrets in (*map(self._secrets_of, texts), *map(secrets_in, arguments)):
            found = {
                each for values in secrets.values() for each in values if len(each) >= _SHORTEST
            }
            # A run may print a secret encoded, or the piece of it at which Jinja stumbled.
            self._values.update(b64encode(each.encode(errors="replace")).decode() for each in found)
            stray = " ".join(filter(has_stray_jinja, found))
            self._values |= found | set(re.findall(r"\{[{%]\W*(\w{4,})", stray))
            self._distinctive.update(each for each in found if not _ORDINARY.fullmatch(each))

    def _is_binary(self, path: str) -> bool:
        """Searching an archive or a program takes seconds, and finds only what chance spells."""
        start = self._disk.peek(path)[:_BINARY_HEADER]
        return "\0" in start and not (has_yaml_suffix(path) or is_secret_file(path))

    def text(self, text: str, *, is_data: bool = False) -> str:
        """`is_data` is for what a run printed, where even an ordinary word may be the secret."""
        for value in self._values_in(text, is_data):
            text = text.replace(value, MASK)
        return redacted(text, is_data=is_data)

    def holds_a_secret(self, text: str) -> bool:
        return bool(secrets_in(text) or self._values_in(text, False))

    def stray_jinja(self, at: Position) -> str:
        """The secrets on a line that Ansible will take for templates."""
        return " ".join(filter(has_stray_jinja, self._secrets_of(at.path).get(at.line, ())))

    def is_no_log(self, at: Position) -> bool:
        by_walk = self._no_log_lines.get(at.path, ())
        return at.line in by_walk or at.line in self._written_no_log(at.path)

    def _find_values(self, text: str, ordinary_too: bool) -> list[str]:
        """The longest first."""
        found = [v for v in (self._values if ordinary_too else self._distinctive) if v in text]
        return sorted(found, key=lambda value: (-len(value), value))

    def _find_secrets(self, path: str) -> dict[int, list[str]]:
        is_variables = is_secret_file(path) and not isinstance(self._disk.parsed(path), list)
        return secrets_in(self._disk.peek(path), throughout=is_variables)

    def _find_no_log(self, path: str) -> set[int]:
        """Also for the tasks that no walk has evaluated."""
        tree = self._disk.parsed(path) if "no_log" in self._disk.peek(path) else None
        return {n for each in _marked_no_log(tree) for n in range(each.at.line, each.last_line + 1)}

    def _secret_lines(self, path: str) -> set[int]:
        """Ask only when all has been learnt."""
        text = self._disk.peek(path)
        lines = YAML_BREAK.split(text)
        found = {*self._secrets_of(path), *self._written_no_log(path), *self._no_log_lines[path]}
        # Where a value or a task ends is not known in a file that does not parse.
        is_broken = self._disk.is_unreadable(path) and (
            found or "no_log" in text or names_a_secret(text)
        )
        if is_broken or path in self._hidden_files:
            return set(range(1, len(lines) + 1))
        for value in (value for value in self._distinctive if value in text):
            for numbered in (lines, text.split("\n")):
                found.update(number for number, line in enumerate(numbered, 1) if value in line)
        return found


def _marked_no_log(node: object) -> Iterator[Mapping]:
    if isinstance(node, Mapping) and BOOLEAN_WORDS.get(str(node.get("no_log")).lower()):
        yield node
    elif isinstance(node, (list, dict)):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _marked_no_log(child)
