"""Where Ansible looks for the files that a task names."""

import os
from collections.abc import Sequence
from functools import lru_cache


@lru_cache(maxsize=4096)
def file_candidates(name: str, kind: str, search_path: tuple[str, ...]) -> Sequence[str]:
    """The places tried for a file of a kind ("files", "templates" or "vars"), in order."""
    if name.startswith(("/", "~")):
        return (os.path.normpath(name),)
    paths = []
    for folder in search_path:
        if kind and name.split("/")[0] != kind:
            paths.append(f"{folder}/{kind}/{name}")
        paths.append(f"{folder}/{name}")
    return tuple(dict.fromkeys(map(os.path.normpath, paths)))


@lru_cache(maxsize=4096)
def include_candidates(
    name: str,
    including: tuple[str, ...],
    role: str | None,
    around: tuple[str, ...],
    is_dynamic: bool,
) -> Sequence[str]:
    """The places tried for a task file.

    `including` holds the including files, inner first, and `around` the folders of the playbook.
    """
    folders = [f"{role}/tasks"] if role and is_dynamic else []
    folders += map(os.path.dirname, including)
    folders += [f"{role}/tasks", role, *around] if role else around
    # Ansible folds `tasks/..` away without asking whether there is such a folder.
    if role and is_dynamic and name.startswith("../"):
        folders += [f"{os.path.dirname(each)}/tasks" for each in including[:-1]]
    return tuple(dict.fromkeys(os.path.normpath(os.path.join(folder, name)) for folder in folders))
