"""What a log says about one failure."""

import re
from dataclasses import dataclass
from typing import NamedTuple

_PLACE = re.compile(r"(.{1,1000}?):(\d{1,9})(?::\d+)?$")


class LoggedTask(NamedTuple):
    name: str
    role: str | None = None

    @classmethod
    def titled(cls, title: str, separator: str = " : ") -> "LoggedTask":
        role, found, name = title.partition(separator)
        return cls(name, role) if found and " " not in role else cls(title)

    def __str__(self) -> str:
        return f"{self.role} : {self.name}" if self.role else self.name


class Origin(NamedTuple):
    """A place that Ansible named, on the machine where it ran."""

    path: str
    line: int

    @classmethod
    def written(cls, text: str) -> "Origin | None":
        place = _PLACE.match(text)
        return cls(place[1], int(place[2])) if place else None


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
