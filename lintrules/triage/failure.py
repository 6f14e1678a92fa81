"""What a log says about one failure."""

from dataclasses import dataclass
from typing import NamedTuple


class LoggedTask(NamedTuple):
    name: str
    role: str | None = None

    def __str__(self) -> str:
        return f"{self.role} : {self.name}" if self.role else self.name


class Origin(NamedTuple):
    """A place that Ansible named, on the machine where it ran."""

    path: str
    line: int


@dataclass
class Failure:
    task: LoggedTask | None
    host: str | None
    # The part of the result that says best what went wrong.
    message: str
    # All that the result reports, without the arguments that the task was given.
    text: str
    origin: Origin | None = None
    ignored: bool = False
