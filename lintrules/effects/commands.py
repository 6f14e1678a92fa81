"""The effects of a command line or shell script: follows `sudo`, `cd`, `sh -c` and redirects."""

import posixpath
import re
from dataclasses import replace

from lintrules.effects import programs
from lintrules.effects.kinds import Call, Effect, Opaque, Read, Wait, Write, clean_path
from lintrules.effects.tables import Tables
from lintrules.syntax.shell import Command, parse_script, split_words
from lintrules.values.unknown import HOLE, derive

_EXPANSION = re.compile(r"\$\{[^}]*\}|\$\([^)]*\)|`[^`]*`|\$\w+|[*?]|\{[^}]*,[^}]*\}")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_WRAPPERS = {
    "env": "u",
    "nohup": "",
    "exec": "",
    "time": "",
    "nice": "n",
    "command": "",
    "timeout": "sk",
    "sudo": "ugChpt",
    "doas": "u",
}
_SHELLS = frozenset({"sh", "bash", "dash", "zsh", "ash"})
_NESTING = 5


class CommandReader:
    def __init__(self, tables: Tables, folder: str | None) -> None:
        self.tables = tables
        self.folder = folder
        self.effects: list[Effect] = []
        self.depth = 0

    def run_line(self, text: str) -> None:
        self.run(split_words(text))

    def run_script(self, text: str, sudo: str | None = None, optional: bool = False) -> None:
        script = parse_script(text) if self.depth < _NESTING else None
        if script is None:
            self.effects.append(Opaque((text,)))
            return
        self.depth += 1
        for command in script:
            start = len(self.effects)
            self.run(command.words, sudo, optional or command.optional)
            if command.repeated and any(each.words[:1] == ["sleep"] for each in script):
                self._poll(start)
            self._redirect(command, sudo, optional or command.optional)
        self.depth -= 1

    def _poll(self, start: int) -> None:
        calls = [effect for effect in self.effects[start:] if isinstance(effect, Call)]
        self.effects[start:] = [effect for effect in self.effects[start:] if effect not in calls]
        self.effects += [Wait(call.host, call.port) for call in calls] or [Wait()]

    def _redirect(self, command: Command, sudo: str | None, optional: bool) -> None:
        # The shell opens these itself, so a `sudo` in the command does not reach them.
        content = " ".join(command.words)
        found: list[Effect] = [Read(path) for path in command.reads]
        found += [Write(path, "stream", content=content) for path in command.writes]
        found += [Write(path, "append", content=content) for path in command.appends]
        self._add(found, sudo, optional)

    def run(self, words: list[str], sudo: str | None = None, optional: bool = False) -> None:
        while words and (_ASSIGNMENT.match(words[0]) or posixpath.basename(words[0]) in _WRAPPERS):
            name, words = posixpath.basename(words[0]), words[1:]
            if name in _WRAPPERS:
                options, words = programs.leading_options(words, _WRAPPERS[name])
                words = words[1:] if name == "timeout" else words
                if name in ("sudo", "doas"):
                    sudo = options.get("u") or options.get("user") or "root"
        if not words:
            return
        name = posixpath.basename(words[0])
        if name == "cd":
            self.folder = self._resolve(words[-1]) if words[1:] else None
        elif name in _SHELLS | {"su", "runuser"} and (script := _script_argument(words)):
            names = [word for word in words[1:] if not word.startswith("-") and word != script]
            user = sudo if name in _SHELLS else (names[-1] if names else "root")
            self.run_script(script, user, optional)
        else:
            self._add(programs.effects_of(words, self.tables), sudo, optional)

    def _resolve(self, path: str) -> str:
        path = _EXPANSION.sub(lambda found: repr(derive("shell", found[0])), path)
        if self.folder and not (path.startswith(("/", "~")) or HOLE.match(path)):
            path = f"{self.folder}/{path}"
        return clean_path(path)

    def _add(self, effects: list[Effect], sudo: str | None, optional: bool) -> None:
        for effect in effects:
            if isinstance(effect, Write):
                if effect.path.startswith(("/dev/", "&")):
                    continue
                effect = replace(effect, path=self._resolve(effect.path), by_shell=True)
            elif isinstance(effect, Read):
                effect = replace(effect, path=self._resolve(effect.path))
            elif isinstance(effect, Opaque) and self.folder:
                effect = replace(effect, words=(*effect.words, clean_path(self.folder)))
            if sudo or optional:
                effect = replace(effect, sudo=sudo, optional=optional or effect.optional)
            self.effects.append(effect)


def _script_argument(words: list[str]) -> str | None:
    for index, word in enumerate(words[:-1]):
        if word.startswith("-") and not word.startswith("--") and word.endswith("c"):
            return words[index + 1]
    return None
