"""Between values and guards: the choices that testing a term asks, and a guard as a value.

A term is true or not by one choice, and equals a constant by another, which has an option for
each constant. Other relations between two tests of one term are not known; see `findings/doubt.py`.
"""

from functools import cache, lru_cache

from lintrules.knowledge.shapes import BOOLEAN
from lintrules.values.choices import Choice, Owner, Taken
from lintrules.values.guards import ALWAYS, NEVER, Guard, taken
from lintrules.values.spelling import is_about_a_secret, spelled
from lintrules.values.terms import HOLE, Unknown, Value, derive, has_holes, named, root_of

_IN_GROUP, _CHANGED, _DEFINED = "in_group.", "changed ", " defined"


class Test(Unknown):
    """A boolean that is true exactly where its guard holds."""

    __slots__ = ("guard",)

    def __init__(self, guard: Guard) -> None:
        self.guard = guard

    def __getattr__(self, name: str) -> object:
        """Most are only ever tested, so what makes it a term is worked out on first use."""
        if name not in Unknown.__slots__:
            raise AttributeError(name)
        guard, choices = self.guard, self.guard.choices
        key = f"{root_of(guard.choice.subject) or '...'}+{guard.digest}"
        per_host, owner = (
            any(each.per_host for each in choices),
            max(each.owner for each in choices),
        )
        Unknown.__init__(self, key, per_host, owner, BOOLEAN)
        self.origin = "test", ()
        return getattr(self, name)


Truth = bool | Test


@lru_cache(maxsize=1 << 15)
def where(guard: Guard) -> Truth:
    return guard is ALWAYS if guard is ALWAYS or guard is NEVER else Test(guard)


def guard_of(truth: Truth) -> Guard:
    return truth.guard if isinstance(truth, Test) else ALWAYS if truth else NEVER


def negate(truth: Truth) -> Truth:
    return where(~truth.guard) if isinstance(truth, Test) else not truth


def truth_of(value: Value) -> Truth:
    """Of a value that has no arms."""
    if type(value) is bool or type(value) is Test:
        return value
    if isinstance(value, str) and has_holes(value) and not HOLE.sub("", value):
        value = derive("text", value)
    if isinstance(value, Unknown):
        return value.shape.is_never_empty or where(is_true(value))
    return bool(value)


def is_true(term: Unknown) -> Guard:
    def words(way: Taken) -> str:
        return f"`{spelled(term)}` is {'true' if way is True else 'false'}"

    return taken(
        Choice(
            f"{term.key}?",
            term.owner,
            words,
            subject=term.key,
            per_host=term.per_host,
            shifting=term.shifting,
        )
    )


def equals(term: Unknown, constant: str | int | float | None) -> Guard:
    """A number and the text of it are one option, since `| int` and `| string` keep a term."""

    def words(way: Taken) -> str:
        options = " or ".join(map(str, way)) if isinstance(way, tuple) else way
        shown = "a certain value" if is_about_a_secret(term) else options
        return f"`{spelled(term)}` is {'not ' * isinstance(way, tuple)}{shown}"

    number = isinstance(constant, float) and constant.is_integer()
    text = str(int(constant) if number and constant is not None else constant)
    option = text if text.isdecimal() or not isinstance(constant, str) else repr(text)
    choice = Choice(
        f"{term.key}=",
        term.owner,
        words,
        subject=term.key,
        per_host=term.per_host,
        shifting=term.shifting,
    )
    return taken(choice, option)


def is_defined(term: Unknown) -> Guard:
    def words(way: Taken) -> str:
        return f"{spelled(term)} is {'set' if way is True else 'not set'}"

    key = term.key + _DEFINED
    return taken(
        Choice(
            key,
            Owner.OPERATOR,
            words,
            subject=term.key,
            per_host=term.per_host,
            shifting=term.shifting,
        )
    )


def asks_if_defined(choice: Choice) -> bool:
    return choice.key.endswith(_DEFINED)


@lru_cache(maxsize=1 << 12)
def is_supplied(name: str) -> Guard:
    """Something that we do not see defines the variable."""
    return is_defined(named(name))


@cache
def membership(group: str) -> Guard:
    def words(way: Taken) -> str:
        return f"the host is {'in' if way is True else 'not in'} the group {group}"

    key = _IN_GROUP + group
    return taken(Choice(key, Owner.INVENTORY, words, subject=key, per_host=True))


def group_asked(choice: Choice) -> str | None:
    return choice.subject.removeprefix(_IN_GROUP) if choice.subject.startswith(_IN_GROUP) else None


def has_changed(result: Unknown, always: bool) -> Guard:
    """On a new host, tasks do change. A plain command `always` does."""

    def words(way: Taken) -> str:
        return "" if way is True else f"{spelled(result)} has not changed"

    key, per_host = _CHANGED + result.key, result.per_host
    return taken(
        Choice(
            key,
            Owner.ANALYSER if always else Owner.RUN_TIME,
            words,
            subject=key,
            per_host=per_host,
            usually=True,
        )
    )


@lru_cache(maxsize=1 << 12)
def changes_asked(guard: Guard) -> tuple[str, ...]:
    """The keys of the results whose having changed can make the guard hold."""
    asked = (choice for choice in guard.choices if choice.subject.startswith(_CHANGED))
    deciding = (choice for choice in asked if not guard.taking(choice.__eq__).implies(guard))
    return tuple(sorted(choice.subject.removeprefix(_CHANGED) for choice in deciding))


def has_items(term: Unknown) -> Guard:
    """A list that a task loops over is taken to have some."""
    key = f"{term.key} has items"
    return taken(Choice(key, Owner.ANALYSER, lambda _: "", per_host=term.per_host, usually=True))
