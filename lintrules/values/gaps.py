"""What a walk could not look into. `models/suppliers.py` says which names each could define."""

from enum import Enum, auto
from typing import NamedTuple


class Unseen(Enum):
    # A file of variables that is encrypted, or cannot be read.
    VAULT = auto()
    ROLE = auto()
    # One that returns facts of its own.
    MODULE = auto()
    TASKS = auto()
    # A caller, a dynamic inventory or a file that is not known, whose very job is to define names.
    SUPPLIER = auto()


class Gap(NamedTuple):
    what: Unseen
    # The file, role or module.
    name: str = ""


Gaps = frozenset[Gap]
NO_GAPS: Gaps = frozenset()
SUPPLIER, TASKS = Gap(Unseen.SUPPLIER), Gap(Unseen.TASKS)


def vaults(paths: list[str]) -> Gaps:
    return frozenset(Gap(Unseen.VAULT, path) for path in paths)
