"""The folders that tell what a changed file is for."""

import os

from lintrules.project.roots import repository_of


def folders_of(path: str) -> list[str]:
    """Those inside its role, or else its repository. Either may have any name."""
    folder = os.path.dirname(path)
    _, in_roles, inside = f"/{os.path.relpath(folder, repository_of(folder))}".rpartition("/roles/")
    return inside.split("/")[bool(in_roles) :]
