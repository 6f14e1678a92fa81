"""What a rule reports."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from lintrules.findings.edits import Fix
from lintrules.syntax.position import Position

Level = Literal["error", "warning", "note"]
# The gravest first.
LEVELS: tuple[Level, ...] = get_args(Level)


@dataclass(frozen=True)
class Related:
    at: Position
    message: str
    # The message, and so the finding, may tell what the task at this place was given.
    tells: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class TaskSpan:
    """The task that fails, which may be in another file than the faulty line."""

    at: Position
    last_line: int
    # As written, so it may hold Jinja; the module's name for a task that has no name.
    name: str
    role: str | None = None
    # Its module and arguments, by which it is known when it is renamed. A report gets a digest.
    action: str = field(default="", compare=False, repr=False)

    def holds(self, at: Position) -> bool:
        return at.path == self.at.path and self.at.line <= at.line <= self.last_line


@dataclass(frozen=True)
class Variable:
    """What to ask `lintrules why`. Without a place, it answers for the whole run."""

    name: str
    at: Position | None = None


@dataclass(frozen=True)
class Finding:
    rule: str
    level: Level
    at: Position
    message: str
    # What the finding is about, such as a variable's name. Unlike the message, it does not
    # change with the hosts; with the rule and the position it identifies the finding.
    subject: str = ""
    # A few words to print under the failing line.
    label: str = ""
    related: tuple[Related, ...] = ()
    hosts: tuple[str, ...] = ()
    task: TaskSpan | None = None
    # The way there, outermost first: the playbook's imports, the play, roles and includes.
    route: tuple[Related, ...] = ()
    # What the finding rests on that the files do not show.
    assumptions: tuple[str, ...] = ()
    # The runs in which it fails, if not all: each entry is like "os_family is Debian".
    witness: tuple[str, ...] = ()
    ansible_says: str = ""
    help: str = ""
    fix: Fix | None = None
    # The role or play, when one finding stands for all the places in it.
    covers: str = ""
    # Findings of one rule and level that have this in common, such as a service, are shown as one.
    kin: str = field(default="", compare=False, repr=False)
    # Those that it stands for by that.
    members: tuple["Finding", ...] = field(default=(), compare=False, repr=False)
    # A user and folders: the finding is dropped if another playbook gives one to that user.
    unless_given: tuple[str, tuple[str, ...]] | None = None
    # It is dropped if its rule has another finding about its subject in its file.
    yields_to_others: bool = False
    # The playbook, role or file whose walk found it, and whose settings therefore judge it.
    origin: str = field(default="", compare=False)
    # False when none of its runs reaches a file that the commit changes.
    is_touched: bool = field(default=True, compare=False)
    # The play that reaches it, with its name.
    play: Related | None = field(default=None, compare=False)
    # The one whose value, or lack of one, brings it about.
    variable: Variable | None = field(default=None, compare=False)
    # Why no report may show its details or its lines.
    hidden: str = ""
    # Where it stands for several faults: one finding for each place, task and play.
    folded: tuple["Finding", ...] = field(default=(), compare=False, repr=False)

    def __hash__(self) -> int:
        """One that stands for many places has long fields, and is looked up for each."""
        return hash((self.rule, self.at, self.subject))

    @property
    def parts(self) -> tuple["Finding", ...]:
        return self.folded or (self,)

    @property
    def site(self) -> tuple[object, ...]:
        """What tells the parts of a finding apart."""
        return self.at, self.subject, self.task and self.task.at, self.play and self.play.at
