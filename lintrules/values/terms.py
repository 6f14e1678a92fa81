"""Values that the files do not give.

A value that is unknown as a whole is an `Unknown`. A partly known string is an ordinary string
with holes: each unknown part stands in it as its key between two marks. So it keeps its known
parts and its identity through joining, path splitting and shell parsing.
"""

import re
from typing import Any

from lintrules import limits

# That the unknown with this key is true, or false.
Claim = tuple[str, bool]
Claims = frozenset[Claim]
NO_CLAIMS: Claims = frozenset()
# On a new host tasks do change, so a claim that one did leaves no doubt.
CHANGED = "changed:"

# Unicode non-characters, which no text holds.
_SHARED, _PER_HOST, _CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"
HOLE = re.compile(f"[{_SHARED}{_PER_HOST}]([^{_CLOSE}]*){_CLOSE}")
_PLAIN_KEY = re.compile(r"[\w-]{1,40}", re.ASCII)
_SCAN_LIMIT = 20_000


class Unknown:
    __slots__ = ("hints", "if_false", "if_true", "key", "likely", "per_host")

    def __init__(self, key: str, per_host: bool = False) -> None:
        self.key = key
        self.per_host = per_host
        # What else follows from its being true, or false.
        self.if_true = self.if_false = NO_CLAIMS
        # What any test of it is taken to establish.
        self.hints = NO_CLAIMS
        # The argument of the project's own lookup, which may well be the file that it finds.
        self.likely: str | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Unknown) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"{_PER_HOST if self.per_host else _SHARED}{self.key}{_CLOSE}"

    def claims(self, outcome: bool) -> Claims:
        stated = self.if_true if outcome else self.if_false
        return (stated or frozenset({(self.key, outcome)})) | self.hints

    def part(self, name: Any) -> "Unknown":
        plain = isinstance(name, (str, int)) and _PLAIN_KEY.fullmatch(str(name))
        if not plain or len(self.key) > 120:
            return derive("[]", self, name)
        part = Unknown(f"{self.key}.{name}", self.per_host)
        part.hints = self.hints
        return part


class OneOf(Unknown):
    """One of a few known words, by a choice that is not decided."""

    def __init__(self, whole: Unknown, words: tuple[str, ...]) -> None:
        super().__init__(whole.key, whole.per_host)
        self.hints = whole.hints
        self.words = words


OWN_NAME = Unknown("inventory_hostname", per_host=True)
OMIT = Unknown("omit")
Truth = bool | Unknown


def named(name: str, per_host: bool = False) -> Unknown:
    return Unknown(re.sub(r"[^\w.-]", "_", name, flags=re.ASCII), per_host)


def derive(operation: str, *operands: Any) -> Unknown:
    """The result of an operation that cannot be carried out: equal when its inputs are."""
    root, per_host, hints = "", False, NO_CLAIMS
    prints = [operation]
    for operand in operands:
        if isinstance(operand, Unknown):
            root = root or operand.key
            hints |= operand.hints
        prints.append(_fingerprint(operand))
        per_host = per_host or _PER_HOST in prints[-1]
    # In decimal, since letters could by chance spell a word that a rule looks for, such as `db`.
    digest = hash(tuple(prints)) & 0xFFFFFFFFFFFF
    result = Unknown(f"{root.partition('+')[0] or '...'}+{digest}", per_host)
    result.hints = hints
    return result


def _fingerprint(value: Any, depth: int = 2) -> str:
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, dict):
        value = [*list(value)[:8], *list(value.values())[:4], len(value)]
    if isinstance(value, (list, tuple)):
        shown = value[:12] if depth else ()
        return f"{len(value)}:" + ",".join(_fingerprint(item, depth - 1) for item in shown)
    return repr(value)


def negate(truth: Truth) -> Truth:
    if not isinstance(truth, Unknown):
        return not truth
    result = derive("not", truth)
    result.if_true, result.if_false = truth.claims(False), truth.claims(True)
    return result


def contradictory(claims: Claims) -> bool:
    return len(claims) > 1 and any((key, False) in claims for key, outcome in claims if outcome)


def leave_doubt(claims: Claims) -> bool:
    return any(not (outcome and key.startswith(CHANGED)) for key, outcome in claims)


def has_holes(text: str) -> bool:
    return _CLOSE in text


def is_unknown(value: Any) -> bool:
    """Unknown in itself; a list or mapping is known here whatever it holds."""
    return isinstance(value, Unknown) or (isinstance(value, str) and _CLOSE in value)


def is_known(value: Any) -> bool:
    """Known throughout, and small enough to compute with."""
    if not isinstance(value, (list, tuple, dict)):
        return not is_unknown(value)
    pending, size = [value], 0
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


def to_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, (list, tuple, dict)) and not is_known(value):
        return repr(derive("text", value))
    return "" if value is None else str(value)


def truth_of(value: Any) -> Truth:
    if isinstance(value, Unknown):
        return value
    if isinstance(value, str) and _CLOSE in value and not HOLE.sub("", value):
        return derive("text", value)
    return bool(value)


def varies_by_host(text: str) -> bool:
    return _PER_HOST in text


def known_parts(text: str, filler: str = " ") -> str:
    return HOLE.sub(filler, text) if _CLOSE in text else text


def show(value: Any) -> str:
    """For messages: each hole as the Jinja that stands for it."""

    def spell(hole: re.Match[str]) -> str:
        if hole[1] == "*":
            return "*"
        name, derived, _ = hole[1].partition("+")
        name = re.sub(r"@\w*", "", name)
        return f"{{{{ {name} | ... }}}}" if derived and name != "..." else f"{{{{ {name} }}}}"

    return HOLE.sub(spell, to_text(value))
