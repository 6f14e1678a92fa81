"""What most roles in one folder do, and so what they expect of their caller."""

import os
from functools import cache

from lintrules.lazy_regex import regex
from lintrules.project.project import Project
from lintrules.project.roles import Role

_TAKES_ROOT = regex(r"\b(?:apt|yum|dnf|package|service|systemd|systemd_service):|dest[:=] ?.?/etc/")
_FEWEST_ROLES = 2


class Habits:
    def __init__(self, project: Project) -> None:
        self.disk = project.disk
        self._seldom_escalate = cache(self._count_in)

    def leave_it_to_the_caller(self, role: Role) -> bool:
        """Whether the roles beside it do root's work without a word of `become`."""
        folder = os.path.dirname(role.path)
        return os.path.basename(folder) == "roles" and self._seldom_escalate(folder)

    def _count_in(self, folder: str) -> bool:
        disk = self.disk
        tasks = (disk.files_below(f"{folder}/{name}/tasks") for name in disk.entries(folder))
        texts = ("\n".join(map(disk.peek, files)) for files in tasks)
        escalates = ["become" in text for text in texts if _TAKES_ROOT.search(text)]
        return escalates.count(False) >= max(_FEWEST_ROLES, escalates.count(True) // 2)
