"""A term as the Jinja that gives it, for the witness of a warning."""

from lintrules.secrecy.names import is_secret_name
from lintrules.values.terms import HOLE, Unknown, Value, show

_LONGEST = 90
# Stands for a part that is too long, too deep or secret.
UNSPELLED = "..."
_INFIX = {"gt": ">", "lt": "<", **{o: o for o in "== in + - * /".split()}}
_UNSPOKEN = ("text", "bool", "deferred", "default")
# Their operands are a secret, or say nothing to a reader.
_SEALED = ("secret", "vault", "arms", "test")


def spelled(term: Value) -> str:
    """The constants beside a secret are left out, as they may be guesses at it."""
    text = _spelled(term, 4, constants=not is_about_a_secret(term))
    return text if len(text) <= _LONGEST else UNSPELLED


def is_about_a_secret(value: Value, depth: int = 6) -> bool:
    if isinstance(value, Unknown) and value.origin and depth:
        operation, operands = value.origin
        return operation in ("secret", "vault") or any(
            is_about_a_secret(each, depth - 1) for each in operands
        )
    keys = HOLE.findall(str(value)) if isinstance(value, (str, Unknown)) else ()
    return any(is_secret_name(part) for key in keys for part in _name(key).split("."))


def _name(key: str) -> str:
    return show(Unknown(key)).strip("{ }")


def _spelled(value: Value, depth: int, constants: bool) -> str:
    if not isinstance(value, Unknown):
        if isinstance(value, (list, tuple)) and depth:
            return f"[{', '.join(_spelled(each, depth - 1, constants) for each in value[:6])}]"
        if isinstance(value, (list, tuple, dict)) or not constants:
            return UNSPELLED
        return repr(show(value)[:_LONGEST] if isinstance(value, str) else value)
    if not (value.origin and value.origin[1] and depth) or value.origin[0] in _SEALED:
        return _name(value.key).removesuffix(" | ...") if depth or not value.origin else UNSPELLED
    operation, operands = value.origin
    first, *rest = (_spelled(each, depth - 1, constants) for each in operands)
    if operation in _INFIX and rest:
        return f"{first} {_INFIX[operation]} {rest[0]}"
    if operation == "[]":
        is_a_word = isinstance(operands[1], str) and operands[1].isidentifier() and constants
        return f"{first}.{operands[1]}" if is_a_word and " " not in first else f"{first}[{rest[0]}]"
    arguments = f"({', '.join(rest)})" if rest else ""
    if operation.startswith("lookup "):
        return f"lookup({', '.join([repr(operation.partition(' ')[2]), first, *rest])})"
    if operation.startswith("is "):
        return f"{first} {operation}{arguments}"
    return first if operation in _UNSPOKEN else f"{first} | {operation}{arguments}"
