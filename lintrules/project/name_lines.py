"""Names in text that has no tree: command lines, INI inventories, comments and broken YAML.

Each reader yields a name with its offset, in time that is linear in the text.
"""

import re
from collections.abc import Iterator

from lintrules.lazy_regex import regex
from lintrules.project.inventory_sources import SECTION

Found = Iterator[tuple[str, int]]

_QUOTED = r"""'[^']{0,4000}'|"(?:[^"\\]|\\.){0,4000}\""""
_COMMAND_PART = regex(
    r"(?P<comment>(?<!\S)#[^\n]*)|(?P<end>(?<!\\)\n|&&|[;|])"
    r"|(?P<program>ansible|\b(?:docker|podman|kubectl|sed|grep|echo|perl)(?= ))"
    r"|(?<![^\s\"'(=])(?:-e|--extra-vars?)(?:[ \t=]|\\\n){1,80}"
    rf"(?P<value>{_QUOTED}|\S+)",
    re.DOTALL,
)
_PAIR = regex(rf"(?<!\S)(?:\\?[\"'])?([A-Za-z_]\w*)=(?:\\?(?:{_QUOTED}))?")
_JSON_PART = regex(r"""[{,]\s*\\?["']?(\w+)\\?["']?\s*:|[][{}]""")
_INI_VARIABLE = regex(r"\s*(\w+)\s*=")
_INI_HOST = regex(r"\s*[\w.\[\]:@%-]+\s+(?=\w+=)")
_COMMENTED = regex(r"# {0,4}([A-Za-z_]\w*)(?::(?!\S)|=)")
_TOP_KEY = regex(r"^(\w+):(?!\S)", re.MULTILINE)


def extra_variables(text: str) -> Found:
    """An option with no program before it counts: scripts gather options in variables."""
    program = ""
    for part in _COMMAND_PART.finditer(text) if "ansible" in text.lower() else ():
        if part["end"] or part["program"]:
            program = part["program"] or ""
        elif (value := part["value"]) and program in ("", "ansible"):
            inner = value.lstrip("\\\"'")
            start = part.end() - len(inner)
            for name, offset in _json_keys(inner) if inner.startswith("{") else _pairs(inner):
                # Upper case is more likely the environment of some other program.
                if program or not name[0].isupper():
                    yield name, start + offset


def _pairs(text: str) -> Found:
    return ((pair[1], pair.start(1)) for pair in _PAIR.finditer(text))


def _json_keys(text: str) -> Found:
    depth = 0
    for part in _JSON_PART.finditer(text):
        depth += (part[0][0] in "{[") - (part[0][0] in "}]")
        if part[1] and depth == 1:
            yield part[1], part.start(1)


def inventory_variables(text: str) -> Found:
    kind, start = None, 0
    for line in text.split("\n"):
        if header := SECTION.match(line.strip()):
            kind = header[2]
        elif kind == "vars" and (variable := _INI_VARIABLE.match(line)):
            yield variable[1], start + variable.start(1)
        elif kind is None and _INI_HOST.match(line):
            yield from ((name, start + at) for name, at in _pairs(line.partition(" #")[0]))
        start += len(line) + 1


def commented_defaults(text: str) -> Found:
    for found in _COMMENTED.finditer(text):
        before = text[max(0, found.start() - 40) : found.start()].rpartition("\n")[2]
        if not before.strip("# \t"):
            yield found[1], found.start(1)


def top_level_keys(text: str) -> Found:
    return ((key[1], key.start()) for key in _TOP_KEY.finditer(text))
