"""From the paths that the user names to the playbooks, roles and files that are walked."""

import os
from collections.abc import Sequence

from lintrules.analysis.projects import Projects
from lintrules.effects.modules import KNOWN_MODULES
from lintrules.errors import CannotCheck
from lintrules.models.files import is_within
from lintrules.project import discovery
from lintrules.project.path_patterns import is_under
from lintrules.project.roles import is_role
from lintrules.project.roots import folders_above
from lintrules.walk.include_names import INCLUDE_MODULES


class Selection:
    def __init__(self, projects: Projects, paths: Sequence[str], lenient: bool) -> None:
        """With `lenient`, a path may be gone or unrelated, and is not named on purpose."""
        self.projects = projects
        self.disk = projects.disk
        self.lenient = lenient
        # Checked whole, whether named or found in a named folder.
        self.playbooks: list[str] = []
        self.named: set[str] = set()
        # Found in a named folder, though the runs of their settings leave them out.
        self.unlisted: list[str] = []
        # Those that no playbook enters are walked on their own.
        self.roles: list[str] = []
        # Named folders, and those of them without playbooks, where only what touches them counts.
        self.folders: list[str] = []
        self.parts: list[str] = []
        # Named files that are no playbooks: the runs that reach them are wanted.
        self.files: list[str] = []
        # Files of tasks or handlers; those that no run reaches are walked on their own.
        self.task_files: list[str] = []
        self.excluded: list[str] = []
        for given in paths:
            self._add(given)
        reaching = {self._top_of(path): None for path in (*self.files, *self.parts)}
        # Playbooks that are wanted only as far as they reach a named file or folder.
        self.others = [path for top in reaching for path in self._playbooks_in(top)[0]]

    def _top_of(self, path: str) -> str:
        project = self.projects.project_of(path)
        return project.top if is_within(project.root, project.top) else project.root

    def _add(self, given: str) -> None:
        path = os.path.abspath(given)
        if self.disk.is_folder(path) or path == "/":
            self._add_folder(path)
        elif not self.disk.exists(path) and not self.lenient:
            raise CannotCheck(f"{given} does not exist")
        elif self.disk.exists(path) and discovery.holds_plays(self.disk, path):
            if not self.lenient:
                self.named.add(path)
            else:
                self.files.append(path)
            if not self.lenient or not (self._is_for_tests(path) or self._is_unlisted(path)):
                self.playbooks.append(path)
        else:
            self.files.append(path)
            root = self.projects.project_of(path).root
            around = (f for f in folders_above(os.path.dirname(path)) if is_within(f, root))
            self.roles += [folder for folder in around if is_role(self.disk, folder)][:1]
            if self._holds_tasks(path) and not (self.lenient and self._is_for_tests(path)):
                self.task_files.append(path)

    def _holds_tasks(self, path: str) -> bool:
        def is_module(name: str) -> bool:
            known = name in KNOWN_MODULES or name in INCLUDE_MODULES or name.count(".") == 2
            # Pipelines of CI systems are lists of `script` too.
            if known and name != "script":
                return True
            return self.projects.session_of(path).tables.module(name) is not None

        return self.disk.is_file(path) and discovery.holds_tasks(self.disk, path, is_module)

    def _listed(self, path: str) -> list[str]:
        return [each for run in self.projects.settings_at(path).runs for each in run.playbooks]

    def _is_unlisted(self, path: str) -> bool:
        listed = self._listed(path)
        return bool(listed) and path not in listed

    def _is_for_tests(self, path: str) -> bool:
        return path not in self._listed(path) and discovery.is_only_for_tests(self.disk, path)

    def _add_folder(self, folder: str) -> None:
        self.folders.append(folder)
        playbooks, unlisted = self._playbooks_in(folder)
        self.playbooks += playbooks
        self.unlisted += unlisted
        roles = discovery.find_roles(self.disk, folder)
        self.roles += roles
        if not playbooks:
            self.parts.append(folder)
        found = discovery.files_that_may_hold_tasks(self.disk, folder)
        in_roles = tuple(f"{role}/" for role in roles)
        outside = (path for path in found if not (path.startswith(in_roles) or self.excludes(path)))
        self.task_files += (p for p in outside if self._holds_tasks(p) and p not in playbooks)

    def _playbooks_in(self, folder: str) -> tuple[list[str], list[str]]:
        """Those to check, and those that their settings' runs leave out."""
        self.excluded += self.projects.settings_at(folder).exclude
        found = [p for p in discovery.find_playbooks(self.disk, folder) if not self.excludes(p)]
        listed = [path for each in (folder, *found) for path in self._listed(each)]
        found = [*(path for path in listed if is_within(path, folder)), *found]
        found = [path for path in dict.fromkeys(found) if not self.excludes(path)]
        unlisted = list(filter(self._is_unlisted, found))
        return [path for path in found if path not in unlisted], unlisted

    def is_in_a_folder(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self.folders)

    def excludes(self, path: str) -> bool:
        """The settings in a folder that outer ones exclude are never read."""
        return is_under(path, self.excluded) or is_under(
            path, self.projects.settings_at(path).exclude
        )
