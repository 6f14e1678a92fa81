"""The tree at a git revision, and what stands there for the paths that a check is given."""

import os
from collections.abc import Sequence

from lintrules.errors import CannotCheck
from lintrules.project.disk import Disk
from lintrules.project.git import Repository
from lintrules.project.path_patterns import is_under


class Revision:
    def __init__(
        self, name: str, paths: Sequence[str], inventories: Sequence[str], extra_vars: Sequence[str]
    ) -> None:
        """Raises CannotCheck unless the repository of the paths has such a commit."""
        self.name = name
        real = [os.path.realpath(path) for path in paths]
        repository = Repository(_nearest_folder(Disk(), real[0]), "--since")
        for path, given in zip(real, paths, strict=True):
            if not is_under(path, [repository.top]):
                raise CannotCheck(f"--since takes one repository, and {given} lies outside it")
        if not (commit := repository.commit_named(name)):
            raise CannotCheck(_why_unknown(name, repository))
        # What git ignores stays, as each checkout supplies its own. So does a job's own input.
        files = [*inventories, *(each[1:] for each in extra_vars if each.startswith("@"))]
        inputs = [os.path.realpath(each) for each in files if os.path.exists(each)]
        untracked = repository.paths("ls-files", "--others", "--exclude-standard")
        absent = (path for path in untracked if not _is_an_input(path, inputs, real))
        self.disk = Disk(snapshot=repository.snapshot(commit, absent))
        # What has got its name since lay somewhere in the folder around it.
        self.paths = [p if self._has(p) else _nearest_folder(self.disk, p) for p in paths]
        self.inventories = [each for each in inventories if "," in each or self._has(each)]
        self.extra_vars = [e for e in extra_vars if not e.startswith("@") or self._has(e[1:])]

    def _has(self, path: str) -> bool:
        return self.disk.exists(os.path.abspath(path))


def _is_an_input(path: str, inputs: list[str], checked: list[str]) -> bool:
    """`-i .` must not make every new file an old one."""
    return any(
        is_under(path, [each]) and not any(is_under(other, [each]) for other in checked)
        for each in inputs
    )


def _nearest_folder(disk: Disk, path: str) -> str:
    path = os.path.abspath(path)
    while not (disk.is_folder(path) or path == "/" or os.path.exists(f"{path}/.git")):
        path = os.path.dirname(path)
    return path


def _why_unknown(name: str, repository: Repository) -> str:
    if not name or name.startswith("-"):
        return f"--since takes a commit, branch or tag, such as origin/main, and not '{name}'"
    if repository.is_shallow:
        return (
            f"--since: this shallow clone lacks '{name}'; fetch it, or clone the whole history"
            " (`fetch-depth: 0` in GitHub Actions, `GIT_DEPTH: 0` in GitLab)"
        )
    return f"--since: git knows no commit '{name}'; check the spelling, or fetch it first"
