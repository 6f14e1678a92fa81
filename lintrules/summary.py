"""What a check covered, and what it could not follow."""

from dataclasses import dataclass, field

from lintrules.findings.finding import Related
from lintrules.project.release_pins import ChosenRelease


@dataclass
class Summary:
    """All paths are absolute."""

    tasks: int = 0
    tasks_followed: int = 0
    # Also the roles that were walked on their own.
    playbooks: list[str] = field(default_factory=list)
    inventories: list[str] = field(default_factory=list)
    # Includes and roles that the walk could not enter, each with the reason.
    unfollowed: list[Related] = field(default_factory=list)
    # Tasks that no walk reached.
    unreached: list[Related] = field(default_factory=list)
    # Variables that are read, defined nowhere, and so taken to be supplied at run time.
    inputs: list[str] = field(default_factory=list)
    # The releases of ansible-core that it judged by: one for each project and its settings.
    releases: list[ChosenRelease] = field(default_factory=list)
    # Only what a commit can affect was walked.
    is_focused: bool = False
    # Every file that a walk read.
    files: set[str] = field(default_factory=set)
