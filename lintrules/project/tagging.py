"""Which tasks a run takes by their tags, when only ansible.cfg names any."""

from lintrules.project.config import Config
from lintrules.syntax.yaml_tree import Yaml, as_list

Tags = frozenset[str]


class Tagging:
    def __init__(self, config: Config) -> None:
        self._run = frozenset(config.words("run_tags") or ["all"])
        self._skip = frozenset(config.words("skip_tags") or ())
        self._telling = self._run | self._skip | {"always", "never"}
        self.of_no_task: Tags = self._telling & {"untagged"}

    def add(self, tags: Tags, written: Yaml) -> Tags:
        """Other tags are dropped, so that tasks which differ only in them share their work."""
        if not written:
            return tags
        own = written.split(",") if isinstance(written, str) else as_list(written)
        names = {"tagged", *(str(each).strip() for each in own)}
        return (tags - {"untagged"}) | (self._telling & names)

    def selects(self, tags: Tags) -> bool:
        asked = self._run & (tags - {"tagged"} if "never" in tags else tags | {"all"})
        if not (asked or "always" in tags):
            return False
        if "all" in self._skip:
            return "always" in tags and "always" not in self._skip
        return self._skip.isdisjoint(tags)
