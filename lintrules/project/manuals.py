"""What a project's manuals and samples ask of its users."""

import os
import re
from functools import cache, cached_property

from lintrules.lazy_regex import regex
from lintrules.project.project import Project

_BECOME_FLAG = regex(r" (?:--become|-b[Kkv]*)(?![\w-])")
_BRINGS_A_FILE = regex(r"(?i)\b(?:cp|copy|create|place|put|download|save|generate|provide|add)\b")
_SAMPLE_FILE = regex(r"[._-](?:example|sample|dist)(?:\.ya?ml)?$")


class Manuals:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.is_run_with_become = cache(self._is_run_with_become)
        self.ask_for_file = cache(self._ask_for_file)

    @cached_property
    def text(self) -> str:
        manuals = (path for path in self.project.files if path.endswith((".md", ".rst")))
        return "\n".join(map(self.project.disk.peek, manuals))

    @cached_property
    def _samples(self) -> str:
        paths = filter(_SAMPLE_FILE.search, self.project.files)
        return "\n".join(map(self.project.disk.peek, paths))

    def show_in_a_sample(self, name: str) -> bool:
        return f"{name}:" in self._samples

    def _ask_for_file(self, name: str) -> bool:
        """Whether one tells its reader to make or bring a file of this name."""
        return any(_BRINGS_A_FILE.search(line) for line in self.text.split("\n") if name in line)

    @cached_property
    def _runs(self) -> list[str]:
        return re.findall(r"ansible-playbook .*\.ya?ml.*", self.text.replace("\\\n", " "))

    def _is_run_with_become(self, playbook: str) -> bool:
        """Whether they escalate on the command line: for this playbook, or as a rule."""
        name = os.path.basename(playbook)
        own = [line for line in self._runs if name in line]
        runs = own or self._runs
        escalating = sum(bool(_BECOME_FLAG.search(line)) for line in runs)
        return bool(escalating) and (bool(own) or 4 * escalating >= len(runs))
