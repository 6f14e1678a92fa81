"""How the reports name a file."""

import os
from pathlib import Path

from lintrules.syntax.position import Position


def from_here(path: str) -> str:
    """An inventory may be a list of hosts and no path, which stays as it is."""
    return os.path.relpath(path) if os.path.isabs(path) else path


def checkout_around(folder: str) -> str | None:
    for variable in ("GITHUB_WORKSPACE", "CI_PROJECT_DIR"):
        checkout = os.environ.get(variable)
        if checkout and Path(folder).is_relative_to(top := Path(checkout).resolve()):
            return str(top)
    return None


def from_checkout(path: str) -> str:
    """CI services resolve paths from the top of the checkout, wherever the job's step ran."""
    top = checkout_around(os.getcwd())
    return os.path.relpath(path, top) if top else from_here(path)


def place(at: Position) -> str:
    return f"{from_here(at.path)}:{at.line}:{at.column}"
