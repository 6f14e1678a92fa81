"""Terms: the values that the files do not give.

A value that is unknown as a whole is an `Unknown`. A partly known string is an ordinary string
with holes: each unknown part stands in it as its key between two marks. So it keeps its known
parts and its identity through joining, path splitting and shell parsing.

Invariants: a key is a name, a path below one, or a digest of an operation and the whole of its
operands, so two terms have one key only if they are built alike. A term that stands for another
value each time, such as some item of an unknown list, is `shifting`: it surely equals nothing.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TypeAlias

from lintrules import limits
from lintrules.knowledge.shapes import ANYTHING, TEXT, Shape
from lintrules.lazy_regex import regex
from lintrules.syntax.yaml_tree import Mapping
from lintrules.values.choices import Owner
from lintrules.values.guards import digest_of

# Unicode non-characters, which no text holds. A hole opens by whether it is per host and shifting.
_OPEN = {
    (False, False): "\ufdd0",
    (True, False): "\ufdd1",
    (False, True): "\ufdd3",
    (True, True): "\ufdd4",
}
_CLOSE = "\ufdd2"
HOLE = regex(f"[{''.join(_OPEN.values())}]([^{_CLOSE}]*){_CLOSE}")
_PLAIN_KEY = regex(r"[\w-]{1,40}", re.ASCII)
_NOT_IN_A_KEY = regex(r"[^\w.-]", re.ASCII)
_SCAN_LIMIT = 20_000
_LONG_PRINT = 200
_OPERATOR = Owner.OPERATOR

Scalar: TypeAlias = bool | int | float | str | None
Value: TypeAlias = "Scalar | Unknown | list[Value] | tuple[Value, ...] | dict[Value, Value]"


class Record(Mapping):
    """A mapping of the project's, evaluated. It never changes, so it is printed once."""

    printed = ""


class Unknown:
    __slots__ = ("key", "likely", "origin", "owner", "per_host", "shape", "shifting")

    def __init__(
        self,
        key: str,
        per_host: bool = False,
        owner: Owner = Owner.OPERATOR,
        shape: Shape = ANYTHING,
        shifting: bool = False,
    ) -> None:
        self.key = key
        self.per_host = per_host
        self.owner = owner
        self.shape = shape
        self.shifting = shifting
        # The operation that gave it, and the operands.
        self.origin: tuple[str, tuple[Value, ...]] | None = None
        # The argument of the project's own lookup, which may well be the file that it finds.
        self.likely: str | None = None

    def stand_for(self, term: Unknown) -> None:
        """In place of `__init__`, for a subclass that knows more about the same term."""
        Unknown.__init__(self, term.key, term.per_host, term.owner, term.shape, term.shifting)
        self.origin = term.origin

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Unknown) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"{_OPEN[self.per_host, self.shifting]}{self.key}{_CLOSE}"

    def with_shape(self, shape: Shape) -> Unknown:
        made = Unknown(self.key, self.per_host, self.owner, shape, self.shifting)
        made.origin, made.likely = self.origin, self.likely
        return made

    def part(self, name: Value) -> Unknown:
        if not (isinstance(name, (str, int)) and _is_plain_key(name)) or len(self.key) > 160:
            return derive("[]", self, name)
        shape = self.shape.fields.get(str(name), ANYTHING)
        part = Unknown(f"{self.key}.{name}", self.per_host, self.owner, shape, self.shifting)
        if self.origin:
            part.origin = "[]", (self, name)
        return part

    @property
    def is_some_item(self) -> bool:
        return self.shifting and self.key.endswith(".item")

    def some_item(self) -> Unknown:
        item = self.part("item")
        item.shifting = True
        return item


@lru_cache(maxsize=1 << 12, typed=True)
def _is_plain_key(name: str | int) -> bool:
    """`x[1]` and `x["1"]` are two things."""
    is_a_number_as_text = isinstance(name, str) and name.isdecimal()
    return bool(_PLAIN_KEY.fullmatch(str(name))) and not is_a_number_as_text


OWN_NAME = Unknown("inventory_hostname", True, Owner.INVENTORY, TEXT)
OMIT = Unknown("omit")
BY_CHANCE = Unknown("random", True, Owner.RUN_TIME)


def named(
    name: str, per_host: bool = False, owner: Owner = Owner.OPERATOR, shape: Shape = ANYTHING
) -> Unknown:
    return Unknown(_key_for(name), per_host, owner, shape)


@lru_cache(maxsize=1 << 12)
def _key_for(name: str) -> str:
    return _NOT_IN_A_KEY.sub("_", str(name))


def placeholder(name: str, *identity: Value, per_host: bool = False) -> Unknown:
    """Shown by this name, for a value that we have lost track of. `identity` tells them apart."""
    key = f"{_key_for(name)}#{digest_of(_print(identity, {}))}"
    return Unknown(key, per_host, Owner.ANALYSER, shifting=True)


def derive(operation: str, *operands: Value, shape: Shape = ANYTHING) -> Unknown:
    """The result of an operation that cannot be carried out."""
    root, owner, prints = "", None, [operation]
    for operand in operands:
        if isinstance(operand, Unknown):
            prints.append(f"{_OPEN[operand.per_host, operand.shifting]}{operand.key}")
            root = root or ("" if operand is OMIT else operand.key)
            owner = operand.owner if owner is None or operand.owner > owner else owner
        elif isinstance(operand, str):
            prints.append(f"{len(operand)}'{operand}")
        else:
            prints.append(_print(operand, {}))
    text = ",".join(prints)
    key, owner = (
        f"{root_of(root) or '...'}+{digest_of(text)}",
        _OPERATOR if owner is None else owner,
    )
    result = Unknown(key, varies_by_host(text), owner, shape, is_shifting(text))
    result.origin = operation, operands
    return result


def root_of(key: str) -> str:
    """The name or path that a term was first derived from."""
    return key.partition("+")[0].partition("#")[0]


def printed(value: Value) -> str:
    return _print(value, {})


def _print(value: Value, done: dict[int, str]) -> str:
    """Another text for each other value. A part that is there many times is printed once."""
    if isinstance(value, str):
        return f"{len(value)}'{value}"
    if not isinstance(value, (list, tuple, dict)):
        return repr(value)
    if type(value) is Record and value.printed:
        return value.printed
    if id(value) not in done:
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        text = ",".join(
            [
                f"{len(part)}'{part}" if isinstance(part, str) else _print(part, done)
                for part in parts
            ]
        )
        if len(text) > _LONG_PRINT:
            text = _OPEN[varies_by_host(text), is_shifting(text)] + digest_of(text)
        done[id(value)] = f"{{{text}}}" if isinstance(value, dict) else f"[{text}]"
        if type(value) is Record:
            value.printed = done[id(value)]
    return done[id(value)]


def has_holes(text: str) -> bool:
    return _CLOSE in text


def is_unknown(value: Value) -> bool:
    """Unknown in itself; a list or mapping is known here whatever it holds."""
    return isinstance(value, Unknown) or (isinstance(value, str) and _CLOSE in value)


def is_known(value: Value) -> bool:
    """Known throughout, and small enough to compute with."""
    if isinstance(value, str):
        return _CLOSE not in value
    if not isinstance(value, (list, tuple, dict)):
        return not isinstance(value, Unknown)
    pending: list[Value] = [value]
    size = 0
    for item in pending:
        if isinstance(item, str):
            size += len(item)
            if _CLOSE in item or size > limits.VALUE_CHARACTERS:
                return False
        elif isinstance(item, dict):
            pending += [*item, *item.values()]
        elif isinstance(item, (list, tuple)):
            pending += item
        elif isinstance(item, Unknown):
            return False
        if len(pending) > _SCAN_LIMIT:
            return False
    return True


def to_text(value: Value) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, (list, tuple, dict)) and not is_known(value):
        return repr(derive("text", value))
    return "" if value is None else str(value)


def varies_by_host(text: str) -> bool:
    return "\ufdd1" in text or "\ufdd4" in text


def is_shifting(text: str) -> bool:
    return "\ufdd3" in text or "\ufdd4" in text


def known_parts(text: str, filler: str = " ") -> str:
    return HOLE.sub(filler, text) if _CLOSE in text else text


def show(value: Value) -> str:
    """For messages: each hole as the Jinja that stands for it."""

    def spell(hole: re.Match[str]) -> str:
        if hole[1] == "*":
            return "*"
        name, derived, _ = hole[1].partition("+")
        name = re.sub(r"[@#]\w*", "", name)
        return f"{{{{ {name} | ... }}}}" if derived and name != "..." else f"{{{{ {name} }}}}"

    return HOLE.sub(spell, to_text(value))
