"""Makes a secret unknown as it is read, so that nothing derived from it can hold it."""

from functools import lru_cache

from lintrules.secrecy.names import (
    NAMING_KEYS,
    VALUE_KEYS,
    could_be_secret,
    is_label,
    is_secret_name,
)
from lintrules.secrecy.places import has_stray_jinja
from lintrules.secrecy.redaction import without_credentials
from lintrules.syntax.yaml_tree import Yaml
from lintrules.values.faults import Fault, Kind
from lintrules.values.guarded import Guarded
from lintrules.values.terms import Unknown, Value, derive, named
from lintrules.variables.structures import Deferred


def secret_name_of(
    key: Yaml, mapping: dict[Yaml, Yaml], around: str = "", listed: bool = False
) -> str:
    """The name of the secret that an entry is part of, if any. `around` is the mapping's own."""
    for name in map(mapping.get, NAMING_KEYS) if key in VALUE_KEYS else (key,):
        if isinstance(name, str) and is_secret_name(name) and name.replace("-", "_").isidentifier():
            return str(name)
    return "" if around and listed and is_label(key) else around


def concealed(value: Value, name: str, depth: int = 20) -> Value:
    if type(value) is Deferred:
        return Deferred(concealed(value.value, name, depth), value.faults)
    if type(value) is list and depth:
        return [concealed(item, name, depth - 1) for item in value]
    if isinstance(value, dict) and depth:
        return {key: concealed(item, name, depth - 1) for key, item in value.items()}
    is_deep = type(value) is list or isinstance(value, dict)
    return (
        unknown_secret(value, name)
        if is_deep or type(value) is Guarded or could_be_secret(value)
        else value
    )


def unknown_secret(value: Value, name: str) -> Unknown:
    """Equal for equal values."""
    return derive("secret", named(name), value)


def concealed_credentials(value: Value) -> Value:
    """An address keeps its other parts, which the rules need."""
    if not (isinstance(value, str) and "@" in value and ":" in value):
        return value
    hidden = _without_credentials(value)
    return value if hidden == value else hidden


@lru_cache(maxsize=1 << 8)
def _without_credentials(text: str) -> str:
    return without_credentials(text, lambda secret: repr(unknown_secret(secret, "password")))


def concealed_fault(fault: Fault, name: str, text: str) -> Fault:
    is_in_the_text = not fault.via and fault.kind not in (
        Kind.READ_FILE,
        Kind.READ_FIELD,
        Kind.LIMIT,
    )
    if is_in_the_text and (fault.kind is Kind.SYNTAX or has_stray_jinja(text)):
        return fault._replace(secret=name)
    return fault
