"""What a module, or a role with `argument_specs`, takes."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from lintrules.knowledge.core import table
from lintrules.knowledge.releases import Release


class Option(NamedTuple):
    aliases: Sequence[str] = ()
    type: str = ""
    choices: Sequence[str] = ()
    required: bool = False
    # Empty if it has none. Only that of an option with choices is spelt out.
    default: str = ""
    # For a mapping, or a list of them.
    options: Mapping[str, "Option"] = {}


class Signature(NamedTuple):
    options: Mapping[str, Option]
    # Its source shows that it refuses any other argument, and any other choice.
    is_closed: bool = False
    mutually_exclusive: Sequence[Sequence[str]] = ()
    required_one_of: Sequence[Sequence[str]] = ()
    required_together: Sequence[Sequence[str]] = ()
    # An option, a value of it, what that requires, and optionally that one of those is enough.
    required_if: Sequence[Sequence[object]] = ()
    # "full", "partial" or "none"; anything else where it depends on the host.
    check_mode: str = ""
    # For an open one: its source, in which an undocumented name would stand.
    source: str = ""

    def name_of(self, given: str) -> str | None:
        """The option that a name or an alias stands for."""
        if given in self.options:
            return given
        return next((name for name, each in self.options.items() if given in each.aliases), None)

    @property
    def names(self) -> list[str]:
        every = (each for name, option in self.options.items() for each in (name, *option.aliases))
        return [name for name in every if not name.startswith("_")]


# Each of their arguments names a variable.
TAKE_ANY_NAME = frozenset({"add_host", "set_fact"})
BUILT_IN = "ansible.builtin"


def core_modules(release: Release) -> Mapping[str, object]:
    return table("modules", release)


def moved_modules(release: Release) -> Mapping[str, str]:
    """By short name: the collection that has it now, with its name there if that is another.

    It is empty for one that is gone.
    """
    return table("moved_modules", release)


@cache
def core_signature(module: str, release: Release) -> Signature | None:
    if (entry := table("modules", release).get(module)) is None:
        return None
    options = {name: Option(**each) for name, each in entry["options"].items()}
    return Signature(**entry | {"options": options})
