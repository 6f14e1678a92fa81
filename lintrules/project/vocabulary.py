"""What a project's text, samples and comments included, says about how it is run."""

import os
import re
from functools import cache, cached_property

from lintrules.project.project import Project

_SUFFIXES = (".yml", ".yaml", ".j2", ".ini", ".sample", ".example", ".md", ".rst", ".cfg", ".sh")
_BECOME_FLAG = re.compile(r" (?:--become|-b[Kkv]*)(?![\w-])")


class Vocabulary:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._role_tasks: dict[str, str] = {}
        self._mentioned: dict[re.Pattern[str], bool] = {}
        self.is_run_with_become = cache(self._is_run_with_become)

    @cached_property
    def _text(self) -> str:
        files = self.project.files
        wanted = (p for p in files if p.endswith(_SUFFIXES) or "." not in p.rpartition("/")[2])
        return "\n".join(map(self.project.disk.peek, wanted))

    def mentions(self, pattern: re.Pattern[str]) -> bool:
        if pattern not in self._mentioned:
            self._mentioned[pattern] = bool(pattern.search(self._text))
        return self._mentioned[pattern]

    @cached_property
    def _manuals(self) -> str:
        manuals = (path for path in self.project.files if path.endswith((".md", ".rst")))
        return "\n".join(map(self.project.disk.peek, manuals))

    def documents_group(self, name: str) -> bool:
        """Whether a manual or another inventory shows the group, so that users add it."""
        return name in self._manuals or f"\n[{name}]" in self._text

    @cached_property
    def _documented_runs(self) -> list[str]:
        return re.findall(r"ansible-playbook .*\.ya?ml.*", self._manuals.replace("\\\n", " "))

    def _is_run_with_become(self, playbook: str) -> bool:
        """Whether the manuals escalate on the command line: for this playbook, or as a rule."""
        name = os.path.basename(playbook)
        own = [line for line in self._documented_runs if name in line]
        runs = own or self._documented_runs
        escalating = sum(bool(_BECOME_FLAG.search(line)) for line in runs)
        return bool(escalating) and (bool(own) or 4 * escalating >= len(runs))

    def is_named_by_tasks_of(self, role_folder: str, name: str) -> bool:
        if role_folder not in self._role_tasks:
            files = self.project.disk.files_below(f"{role_folder}/tasks")
            self._role_tasks[role_folder] = "\n".join(map(self.project.disk.peek, files))
        return name in self._role_tasks[role_folder]
