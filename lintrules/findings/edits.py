"""What a fix changes, said in terms of tasks. `fixes` turns these into text.

A `task` is the position of the first key of a task or handler.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from lintrules.syntax.position import Position

if TYPE_CHECKING:
    from lintrules.findings.visits import Visits


@dataclass(frozen=True)
class Entries:
    """A mapping that can be hashed."""

    pairs: tuple[tuple[str, "Value"], ...]


Value = str | int | float | bool | tuple["Value", ...] | Entries


@dataclass(frozen=True)
class ReplaceText:
    """Replace `old`, where it stands as a whole word or path, in the YAML scalar that starts at
    `at`; in any other file, on that line."""

    at: Position
    old: str
    new: str


@dataclass(frozen=True)
class SetKeyword:
    task: Position
    keyword: str
    value: str | bool


@dataclass(frozen=True)
class SetArgument:
    """Set an argument of the task's module, whose key in the task is `module_key`."""

    task: Position
    module_key: str
    argument: str
    value: str | bool


@dataclass(frozen=True)
class AddCondition:
    """Make `condition` the first test of the task's `when`."""

    task: Position
    condition: str


@dataclass(frozen=True)
class AddTask:
    """Add a task next to another. `module` is the short name of a built-in module."""

    task: Position
    name: str
    module: str
    arguments: tuple[tuple[str, str | int | bool], ...]
    keywords: tuple[tuple[str, Value], ...] = ()
    before: bool = False


Edit = ReplaceText | SetKeyword | SetArgument | AddCondition | AddTask


@dataclass(frozen=True)
class Fix:
    """Edits that apply together or not at all."""

    title: str
    edits: tuple[Edit, ...]
    # False when it could change what a working run does, or grants a privilege.
    safe: bool
    # What must hold for each run that the edits reach. They are asked when all have been walked.
    provided: tuple[Callable[["Visits"], bool], ...] = field(default=(), compare=False)


def all_of(offers: list[Fix | None], title: str) -> Fix | None:
    """For a finding that stands for several places, and so stays unless each gets its fix."""
    fixes = [fix for fix in offers if fix]
    if not fixes or len(fixes) < len(offers):
        return None
    edits = tuple(dict.fromkeys(edit for fix in fixes for edit in fix.edits))
    provided = tuple(holds for fix in fixes for holds in fix.provided)
    title = fixes[0].title if len({fix.title for fix in fixes}) == 1 else title
    return Fix(title, edits, all(fix.safe for fix in fixes), provided)
