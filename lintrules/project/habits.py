"""Whether a role expects its caller to become root for it."""

import os
from functools import cache

from lintrules.lazy_regex import regex
from lintrules.project.project import Project
from lintrules.project.roles import Role

_TAKES_ROOT = regex(r"\b(?:apt|yum|dnf|package|service|systemd|systemd_service):|dest[:=] ?.?/etc/")
_PLAY_THAT_ESCALATES = regex(r"hosts:.*\n(?:.*\n){0,3}? +become: (?i:true|yes)")
_FEWEST_ROLES = 2


class Habits:
    def __init__(self, project: Project) -> None:
        self.disk = project.disk
        self._seldom_escalate = cache(self._count_in)

    def leave_it_to_the_caller(self, role: Role) -> bool:
        """Its README shows a play that escalates, or the roles beside it never do."""
        manuals = (
            name for name in self.disk.entries(role.path) if name.upper().startswith("README")
        )
        if any(_PLAY_THAT_ESCALATES.search(self.disk.peek(f"{role.path}/{n}")) for n in manuals):
            return True
        folder = os.path.dirname(role.path)
        return os.path.basename(folder) == "roles" and self._seldom_escalate(folder)

    def _count_in(self, folder: str) -> bool:
        disk = self.disk
        tasks = (disk.files_below(f"{folder}/{name}/tasks") for name in disk.entries(folder))
        texts = ("\n".join(map(disk.peek, files)) for files in tasks)
        escalates = ["become" in text for text in texts if _TAKES_ROOT.search(text)]
        return escalates.count(False) >= max(_FEWEST_ROLES, escalates.count(True) // 2)
