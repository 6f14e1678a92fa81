"""What the files leave open: each choice has an owner, and takes one value in a run."""

from collections.abc import Callable
from enum import IntEnum

# A choice between yes and no has the one named option True.
Option = str | bool
# The option that is taken, or those that are not.
Taken = Option | tuple[Option, ...]


class Owner(IntEnum):
    """Who makes the choice. What is derived from several belongs to the last of them."""

    PLATFORM = 0
    INVENTORY = 1
    OPERATOR = 2
    RUN_TIME = 3
    # It is open only because we could not look, or had to guess.
    ANALYSER = 4


class Choice:
    """Its key determines all else, and orders it. Any value that no guard names is possible too."""

    __slots__ = ("key", "owner", "per_host", "shifting", "subject", "usually", "words")

    def __init__(
        self,
        key: str,
        owner: Owner,
        words: Callable[[Taken], str],
        *,
        subject: str = "",
        per_host: bool = False,
        shifting: bool = False,
        usually: bool = False,
    ) -> None:
        self.key = f"{owner:d}{key}"
        self.owner = owner
        # Says that an option is taken, as a clause for a witness; empty to say nothing.
        self.words = words
        # The key of the term that it asks about.
        self.subject = subject
        self.per_host = per_host
        self.shifting = shifting
        # It holds in a first run on a new host.
        self.usually = usually

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Choice) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)

    def on_host(self, host: str) -> "Choice":
        """The same question, asked of another host."""
        return Choice(
            f"{self.key[1:]} on {host}",
            self.owner,
            lambda taken: (words := self.words(taken)) and f"{words} on {host}",
            subject=f"hostvars.{host}.{self.subject}",
            shifting=self.shifting,
            usually=self.usually,
        )


def is_expected(choice: Choice) -> bool:
    """We cannot see it, but it most likely holds. No finding rests on its not holding."""
    return choice.usually and choice.owner is Owner.ANALYSER
