"""INI-like files (ansible.cfg, systemd units) as settings with positions."""

from lintrules.lazy_regex import regex
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Text, located

_SECTION = regex(r"\s*\[([^\]]+)\]")
_SETTING = regex(r"\s*([\w.-]+)\s*[=:]\s*(.*?)(?:\s+;.*)?$")


def parse_ini(text: str, path: str = "") -> dict[tuple[str, str], Text]:
    """Map (section, lower-case key) to the last value given."""
    settings: dict[tuple[str, str], Text] = {}
    section = ""
    for number, line in enumerate(text.split("\n"), 1):
        if header := _SECTION.match(line):
            section = header[1]
        elif setting := _SETTING.match(" ".join(line.split())):
            settings[section, setting[1].lower()] = located(setting[2], Position(path, number))
    return settings
