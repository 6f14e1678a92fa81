"""What went wrong, or may go wrong, while an expression was evaluated."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from lintrules.syntax.position import Position
from lintrules.values.terms import NO_CLAIMS, Claims, leave_doubt


class Kind(Enum):
    UNDEFINED = auto()
    NO_KEY = auto()
    NO_HOST_VARIABLE = auto()
    NO_GROUP = auto()
    EMPTY_GROUP = auto()
    NO_FACT = auto()
    # A fact of a host of an open group. Whether a play has gathered it is left to the rule.
    MEMBER_FACT = auto()
    SKIPPED = auto()
    LOOPED = auto()
    # A host that a selection or a mapping lacks.
    NO_ENTRY = auto()
    # An undefined value of no kind that a rule reports, such as the first of an empty list.
    NO_ELEMENT = auto()
    HIDDEN_ITEM = auto()
    NOT_MEMBER = auto()
    SYNTAX = auto()
    NO_PLUGIN = auto()
    STRING_BOOLEAN = auto()
    RECURSION = auto()
    NO_FILE = auto()
    NO_ROLE = auto()
    NO_HANDLER = auto()
    NO_HOSTS = auto()
    LIMIT = auto()
    # No fault: a file that the evaluation read. It travels with them so that it is memoised too.
    READ_FILE = auto()

    __hash__ = object.__hash__


ALL_FAULTS = frozenset(Kind) - {Kind.READ_FILE}
# These give an undefined value, which `default` and `is defined` can catch.
UNDEFINED_KINDS = frozenset(
    kind for kind in Kind if Kind.UNDEFINED.value <= kind.value <= Kind.NO_ELEMENT.value
)


class Fault(NamedTuple):
    kind: Kind
    # The name, key, group or file at fault.
    subject: str
    at: Position
    detail: str = ""
    # Where the offending value was written or registered.
    cause: Position | None = None
    # It rests on something undecided.
    maybe: bool = False
    # It cannot happen where all of these hold.
    unless: Claims = NO_CLAIMS
    # The subject was itself the value of an expression.
    computed: bool = False
    # For a result: the conditions of its task, and whether its reader has others.
    shared: Claims = NO_CLAIMS
    guarded: bool = False
    # The expressions that read the faulty one, innermost first.
    via: tuple[Position, ...] = ()
    # Paths searched, or the names that were there instead.
    options: tuple[str, ...] = ()
    # The secret in whose value it lies. All of the above may then be a piece of that value.
    secret: str = ""


def under(faults: Iterable[Fault], claims: Claims) -> list[Fault]:
    """The faults that remain for code that runs only where the claims hold."""
    doubt = leave_doubt(claims)
    return [
        fault._replace(
            maybe=fault.maybe or doubt,
            unless=fault.unless - claims,
            guarded=fault.guarded or not claims <= fault.shared,
        )
        for fault in faults
        if not (fault.unless and fault.unless <= claims)
    ]


def distinct(faults: list[Fault]) -> tuple[Fault, ...]:
    if len(faults) < 2:
        return tuple(faults)
    first: dict[tuple[object, ...], Fault] = {}
    for fault in faults:
        first.setdefault((fault.kind, fault.subject, fault.at, fault.maybe, fault.unless), fault)
    return tuple(first.values())
