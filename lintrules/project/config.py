"""The parts of ansible.cfg that change what a run does."""

import os

from lintrules.project.disk import Disk
from lintrules.syntax.ini import parse_ini
from lintrules.syntax.yaml_tree import Text

TRUE_WORDS = frozenset({"true", "yes", "on", "1", "y", "t"})


class Config:
    def __init__(self, disk: Disk, path: str | None) -> None:
        self.path = path
        self.settings = parse_ini(disk.peek(path), path) if path else {}

    def get(self, key: str, section: str = "defaults") -> Text | None:
        return self.settings.get((section, key))

    def flag(self, key: str, section: str = "defaults", default: bool = False) -> bool:
        value = self.get(key, section)
        return default if value is None else value.lower() in TRUE_WORDS

    def paths(self, key: str, separator: str = ":") -> list[str]:
        folder = os.path.dirname(self.path or "")
        parts = (part.strip() for part in (self.get(key) or "").split(separator))
        return [
            os.path.normpath(os.path.join(folder, os.path.expanduser(os.path.expandvars(part))))
            for part in parts
            if part
        ]

    @property
    def merges_hashes(self) -> bool:
        return self.get("hash_behaviour") == "merge"

    @property
    def caches_facts(self) -> bool:
        return not (self.get("fact_caching") or "memory").endswith("memory")
