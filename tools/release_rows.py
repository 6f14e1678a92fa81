"""Read tests/releases/rows.txt: tiny projects, and the releases of ansible-core that fail each."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from textwrap import indent

from casefile import FILE_MARKER

TABLE = Path(__file__).resolve().parent.parent / "tests/releases/rows.txt"
RELEASES = ("2.16", "2.17", "2.18", "2.19", "2.20", "2.21", "2.22")
PLAYBOOK = "site.yml"
PLAY = "- hosts: localhost\n  gather_facts: false\n  tasks:\n"
MARKER = "# here"
HEADING = re.compile(r"^\n*####.*\n+", re.MULTILINE)
HEADER = re.compile(r"(\S+): fails (always|never|(?:from|before) \S+)(.*)")


@dataclass(frozen=True)
class Row:
    name: str
    fails_in: tuple[str, ...]
    extra_vars: list[str]
    files: dict[str, str]

    @property
    def marked_lines(self) -> range:
        """The lines of the playbook that the marked task or definition takes up."""
        lines = self.files[PLAYBOOK].splitlines()
        for number, line in enumerate(lines, 1):
            if line.endswith(MARKER):
                inner = takewhile(lambda each: _depth(each) > _depth(line), lines[number:])
                return range(number, number + 1 + len(list(inner)))
        return range(0)

    def next_to_fail(self, release: str) -> str | None:
        later = RELEASES[RELEASES.index(release) + 1 :]
        return next((each for each in later if each in self.fails_in), None)

    def unpack(self, folder: Path) -> None:
        for name, text in self.files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")


def read_rows() -> list[Row]:
    _, *entries = HEADING.sub("", TABLE.read_text(encoding="utf-8")).split("\n== ")
    return [_row(entry + "\n") for entry in entries]


def _row(entry: str) -> Row:
    first_line, body = entry.split("\n", 1)
    header = HEADER.fullmatch(first_line)
    if not header:
        raise ValueError(f"{TABLE.name}: expected `NAME: fails WHEN`, not `{first_line}`")
    name, when, arguments = header.groups()
    playbook, *parts = FILE_MARKER.split(body)
    if not re.search(r"^[- ] hosts:", playbook, re.MULTILINE):
        playbook = PLAY + indent(playbook, "    ")
    files = {PLAYBOOK: playbook, **dict(zip(parts[::2], parts[1::2], strict=True))}
    extra_vars = [word for word in shlex.split(arguments) if word != "-e"]
    return Row(name, _releases(when), extra_vars, files)


def _releases(when: str) -> tuple[str, ...]:
    side, _, release = when.partition(" ")
    if not release:
        return RELEASES if side == "always" else ()
    change = RELEASES.index(release)
    return RELEASES[change:] if side == "from" else RELEASES[:change]


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())
