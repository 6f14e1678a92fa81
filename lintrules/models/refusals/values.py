"""Whether Ansible can make a value into the type that a keyword or an option asks for."""

from lintrules.project.config import TRUE_WORDS
from lintrules.syntax.jinja import is_template
from lintrules.syntax.yaml_tree import VaultText
from lintrules.values.terms import Unknown, Value, has_holes

BOOLEAN_WORDS = TRUE_WORDS | {"false", "no", "off", "0", "n", "f"}
NOUNS = {
    "bool": "a boolean",
    "int": "a whole number",
    "float": "a number",
    "list": "a list",
    "dict": "a mapping",
}


def is_open(value: Value) -> bool:
    """As it is written, or as far as it could be evaluated."""
    if isinstance(value, str):
        return type(value) is VaultText or has_holes(value) or ("{" in value and is_template(value))
    return isinstance(value, Unknown)


def fits(value: Value, kind: str) -> bool:
    if value is None or kind not in NOUNS or is_open(value):
        return True
    if kind == "list":
        return not isinstance(value, dict)
    if kind == "dict":
        return isinstance(value, dict) or (isinstance(value, str) and bool({*"={"} & {*value}))
    if kind == "bool":
        return str(value).lower().strip() in BOOLEAN_WORDS or value in (0, 1)
    try:
        float(value if isinstance(value, (str, int, float)) else "")
    except (ValueError, OverflowError):
        return isinstance(value, int)
    return True
