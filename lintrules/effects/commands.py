"""The effects of a command line or shell script: follows `sudo`, `cd`, `sh -c` and redirects."""

import posixpath
import re

from lintrules.effects import programs
from lintrules.effects.kinds import (
    WILDCARD,
    Call,
    Effect,
    Opaque,
    Read,
    SeeProcess,
    Service,
    Wait,
    Write,
    clean_path,
)
from lintrules.effects.options import Words, leading_options, parse
from lintrules.effects.service_programs import IN_THIS_FOLDER, launch, name_of_folder
from lintrules.knowledge.tables import Tables
from lintrules.lazy_regex import regex
from lintrules.syntax.shell import Command, parse_script
from lintrules.values.terms import HOLE, Unknown, derive

_EXPANSION = regex(r"\$\{[^}]*\}|\$\([^)]*\)|`[^`]*`|\$[\w$]+|[*?]|\{[^}]*,[^}]*\}")
_VARIABLE = regex(r"\$(\w+)|\$\{(\w+)\}")
_HOME = regex(r"^(?:\$HOME|\$\{HOME\})(?=/|$)")
_BRACES = regex(r"([^{$\s]*/[^{$\s]*)\{([\w./-]*(?:,[\w./-]*){1,50})\}([^{\s]*)")
_PYTHON = regex(r"python[\d.]*")
_PYTHON_TOOLS = (["pip"], ["venv"], ["virtualenv"])
_LONGEST_VALUE = 1000
_ASSIGNMENT = regex(r"[A-Za-z_]\w*=")
_WRAPPERS = {
    "env": "u",
    "nohup": "",
    "setsid": "",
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
        self.variables: dict[str, str] = {}

    def run_alone(self, words: Words) -> None:
        """One program, without a shell."""
        self.run(words)
        self._note_content(0, " ".join(words))

    def run_script(self, text: str, sudo: str | None = None, optional: bool = False) -> None:
        script = parse_script(text) if self.depth < _NESTING else None
        if script is None:
            self.effects.append(Opaque((text,)))
            return
        self.depth += 1
        piped_in, first = "", len(self.effects)
        # The working folder of the script itself, and of each subshell that is open.
        folders: dict[int, str | None] = {}
        subshell = 0
        for command in script:
            if command.subshell != subshell:
                folders[subshell], subshell = self.folder, command.subshell
                self.folder = folders.get(subshell, folders.get(0))
            start = len(self.effects)
            words = [
                each for word in command.words for each in _braces_expanded(self._expand(word))
            ]
            self._assign(words, command.optional)
            self.run(words, sudo, optional or command.optional, command.background)
            if command.repeated and any(each.words[:1] == ["sleep"] for each in script):
                self._poll(start)
            self._redirect(command, sudo, optional or command.optional)
            source = piped_in + "\n".join(filter(None, (" ".join(words), command.given)))
            self._note_content(start, source)
            piped_in = f"{source}\n" if command.piped else ""
        self.depth -= 1
        found = self.effects[first:]
        if any(isinstance(effect, SeeProcess) for effect in found):
            # A loop that asks for nothing but the process is no wait for the service.
            asks_more = any(
                isinstance(e, Opaque) or (isinstance(e, Wait) and e.host) for e in found
            )
            self.effects[first:] = [e for e in found if asks_more or not isinstance(e, Wait)]

    def _expand(self, word: str) -> str:
        known = self.variables
        return _VARIABLE.sub(lambda found: known.get(found[1] or found[2], found[0]), word)

    def _assign(self, words: list[str], optional: bool) -> None:
        if len(words) == 1 and _ASSIGNMENT.match(words[0]):
            name, _, value = words[0].partition("=")
            self.variables.pop(name, None)
            if not (optional or re.search(r"[$`\s]", value) or len(value) > _LONGEST_VALUE):
                self.variables[name] = value

    def _note_content(self, start: int, source: str) -> None:
        """What a command writes follows from its words and its input."""
        for index, effect in enumerate(self.effects[start:], start):
            if (
                isinstance(effect, Write)
                and effect.kind in ("stream", "append")
                and not effect.content
            ):
                self.effects[index] = effect.but(content=source)

    def _poll(self, start: int) -> None:
        calls = [effect for effect in self.effects[start:] if isinstance(effect, Call)]
        self.effects[start:] = [effect for effect in self.effects[start:] if effect not in calls]
        self.effects += [Wait(call.host, call.port) for call in calls] or [Wait()]

    def _redirect(self, command: Command, sudo: str | None, optional: bool) -> None:
        # The shell opens these itself, so a `sudo` in the command does not reach them.
        found: list[Effect] = [Read(path) for path in command.reads]
        found += [Write(path, "stream") for path in command.writes]
        found += [Write(path, "append") for path in command.appends]
        self._add(found, sudo, optional)

    def run(
        self, words: Words, sudo: str | None = None, optional: bool = False, stays: bool = False
    ) -> None:
        while words and (_ASSIGNMENT.match(words[0]) or posixpath.basename(words[0]) in _WRAPPERS):
            name, words = posixpath.basename(words[0]), words[1:]
            if name in _WRAPPERS:
                options, words = leading_options(words, _WRAPPERS[name])
                # This only says where the program is.
                if name == "command" and options.keys() & {"v", "V"}:
                    return
                words = words[1:] if name == "timeout" else words
                if name in ("sudo", "doas"):
                    sudo = options.get("u") or options.get("user") or "root"
        if not words:
            return
        name = posixpath.basename(words[0])
        if name in ("cd", "pushd", "popd"):
            self.folder = self._resolve(words[-1]) if words[1:] and words[-1] != "-" else None
        elif name in _SHELLS | {"su", "runuser"} and (script := _script_argument(words)):
            options, names = parse([word for word in words if word != "-"], "csgu shell command")
            user = sudo if name in _SHELLS else options.get("u") or [*names, "root"][0]
            folder = self.folder
            # A login shell starts in its user's home.
            self.folder = None if {"-", "-l", "--login"} & set(words) else folder
            self.run_script(script, user, optional)
            self.folder = folder
        elif name == "runuser" and "--" in words and "-u" in words[:-1]:
            self.run(words[words.index("--") + 1 :], words[words.index("-u") + 1], optional)
        elif name in _SHELLS | {".", "source"} and (
            script_line := leading_options(words[1:], "o")[1]
        ):
            self.run([posixpath.join(".", script_line[0]), *script_line[1:]], sudo, optional, stays)
        elif _PYTHON.fullmatch(name) and words[1:2] == ["-m"] and words[2:3] in _PYTHON_TOOLS:
            self.run(
                [posixpath.join(posixpath.dirname(words[0]), words[2]), *words[3:]], sudo, optional
            )
        else:
            launched = [launch(words)] if stays else []
            found = programs.effects_of(words, self.tables)
            if any(isinstance(effect, Opaque) for effect in found):
                found += [] if any(isinstance(effect, Service) for effect in found) else launched
            self._add(found, sudo, optional)

    def _resolve(self, path: str) -> str:
        path = _EXPANSION.sub(_hole_for, _HOME.sub("~", self._expand(path)))
        if self.folder and not (path.startswith(("/", "~")) or HOLE.match(path)):
            path = f"{self.folder}/{path}"
        return clean_path(path)

    def _add(self, effects: list[Effect], sudo: str | None, optional: bool) -> None:
        for effect in effects:
            if isinstance(effect, Write):
                if effect.path.startswith(("/dev/", "&")):
                    continue
                effect = effect.but(path=self._resolve(effect.path), by_shell=True)
                effect = effect.but(
                    owner=_with_holes(effect.owner), group=_with_holes(effect.group)
                )
            elif isinstance(effect, Read):
                effect = effect.but(path=self._resolve(effect.path))
            elif isinstance(effect, (Call, Wait)):
                effect = effect.but(host=_with_holes(effect.host), port=_with_holes(effect.port))
            elif isinstance(effect, Service) and effect.name == IN_THIS_FOLDER:
                effect = effect.but(name=name_of_folder(self.folder or ""))
            elif isinstance(effect, Opaque) and self.folder:
                effect = effect.but(words=(*effect.words, clean_path(self.folder)))
            if sudo or optional:
                effect = effect.but(sudo=_with_holes(sudo), optional=optional or effect.optional)
            self.effects.append(effect)


def _with_holes(word: str | None) -> str | None:
    return word and _EXPANSION.sub(_hole_for, word)


def _braces_expanded(word: str) -> Words:
    found = _BRACES.fullmatch(word)
    return [found[1] + each + found[3] for each in found[2].split(",")] if found else [word]


def _hole_for(expansion: re.Match[str]) -> str:
    if expansion[0] in "*?":
        return WILDCARD
    # Each host has a shell of its own, with its own `$$` and `$(mktemp)`.
    return repr(derive("shell", Unknown("...", per_host=True), expansion[0]))


def _script_argument(words: list[str]) -> str | None:
    for index, word in enumerate(words[:-1]):
        if word.startswith("-") and not word.startswith("--") and word.endswith("c"):
            return words[index + 1]
    return None


def effects_of_script(text: str, words: Words, tables: Tables) -> list[Effect] | None:
    """What a script file does when run with these words; None if that cannot be told."""
    first_line = text.partition("\n")[0]
    if first_line.startswith("#!") and not re.search(r"\b(?:ba|da|z|a)?sh\b", first_line):
        return None
    # Its arguments choose among the branches of a `case`.
    if words[1:] and re.search(r"^\s*case\b", text, re.M):
        return None
    reader = CommandReader(tables, None)
    reader.variables = {str(place): word for place, word in enumerate(words)}
    stops = re.search(r"^#!.* -\w*e|^set +-\w*e|errexit", text, re.M)
    # It goes on after a failure, unless it says otherwise; an early exit passes over the rest.
    reader.run_script(text, optional=not stops or bool(re.search(r"\bexit\b", text)))
    return reader.effects
