"""Finds the secrets in a text by how they are written, so that it need not parse."""

import re
from collections.abc import Iterator

from lintrules.lazy_regex import regex
from lintrules.secrecy.names import (
    BOOLEAN_WORDS,
    HINTS,
    NAMING_KEYS,
    VALUE_KEYS,
    could_be_secret,
    is_label,
    is_secret_name,
)
from lintrules.secrecy.redaction import FORM_HINTS, values_by_form
from lintrules.syntax.jinja import Broken, is_template, parse_expression

# `name: `, `name=`, `<name>`, `--name `, a name before a quoted text, or a line's first word.
_NAMED_VALUE = regex(
    r"""(?<![\w-])([\w-]{1,80})(?:\\?["']?\]?\s{0,80}(?::|[!=]?=)|>)\s*"""
    r"""|(?<![\w-])--([\w-]{1,80})["']?,?\s+"""
    r"""|(?<![\w-])([\w-]{1,80})(?: |["'], ?| ?\| ?d(?:efault)?\()(?=\\?["'][^"'\s])"""
    r"|^\s{0,80}([\w-]{1,80})\s+(?=[^\s{]\S*(?: +[{#].*)?$)"
)
_NAMING = regex(rf"""\b(?:{"|".join(NAMING_KEYS)})["']?[:=] ?["']?([\w.-]+)["']?(?:,|$| \w+=)""")
_SECRET_BY_FORM = regex(r"!vault\b|-----BEGIN [A-Z ]{0,20}PRIV")
_ONLY_A_REFERENCE = regex(r"""["']?\{\{([^{}]{0,300})\}\}(?:["'\s]|$)""")
_LITERAL = regex(r"""(?:^\s*|\b(?:d|default|ternary)\(\s*|(?:\belse|\bor|[~+])\s*)\\?["']\w""")
_WORD = regex(r"""["']?(\w{1,5})["']?(?:[\s,}]|$)""")
_ENTRY = regex(r"""[\s-]*(?:["']?([\w.-]+)["']?:(?:\s+|$))?(.*)""")
_EXPRESSION = regex(r"\{\{(.{0,300}?)\}\}")
_ONE_EXPRESSION = regex(r"\s*\{\{(?:(?!\}\}).)*\}\}\s*", re.DOTALL)
_QUOTED = regex(r"""'([^']*)'|"([^"]*)\"""")
_FIRST_VALUE = regex(r"""\\?"[^"]*"?|'[^']*'?|(?:\{\{.*?\}\}|[^\s,;&<])+""")
_RANDOM_KEY = regex(r"(?=.*\d)[A-Za-z0-9]{10,}")
# Each by itself is found many times faster than their alternation.
_HINTS = [re.compile(hint) for hint in (*HINTS, *FORM_HINTS)]
YAML_BREAK = regex("[\n\x85\u2028\u2029]")


def secrets_in(text: str, *, throughout: bool = False) -> dict[int, list[str]]:
    """The lines that give or continue a secret's value, each with the values that it spells."""
    lines = text.split("\n")
    yaml_lines = lines if text.isascii() else YAML_BREAK.split(text)
    found = dict(_scan(lines, throughout))
    # YAML counts more characters as line breaks, and a report may number the lines either way.
    for number, values in _scan(yaml_lines, throughout) if len(yaml_lines) > len(lines) else ():
        found[number] = [*found.get(number, ()), *values]
    return found


def _hinted_lines(text: str) -> set[int]:
    numbers, number, counted = set(), 1, 0
    for offset in sorted([found.start() for hint in _HINTS for found in hint.finditer(text)]):
        number, counted = number + text.count("\n", counted, offset), offset
        numbers.add(number)
    return numbers


def _scan(lines: list[str], throughout: bool) -> Iterator[tuple[int, list[str]]]:
    hidden_below: int | None = -1 if throughout else None
    # A name on the last line has said that the next `value` is a secret.
    awaits_value = False
    hinted = _hinted_lines("\n".join(lines).lower())
    for number, line in enumerate(lines if hinted or throughout else (), 1):
        if not (number in hinted or awaits_value or hidden_below is not None) or not line:
            continue
        indent = len(line) - len(line.lstrip(" \t-"))
        awaits_value = awaits_value and not line.lstrip().startswith("-")
        awaits_value |= number in hinted and any(map(is_secret_name, _NAMING.findall(line)))
        values = list(_values(line, awaits_value)) if awaits_value or number in hinted else []
        if hidden_below is not None and (indent > hidden_below or line.isspace()):
            yield number, _spelled([*values, *_of_entry(line)])
        elif values or _SECRET_BY_FORM.search(line):
            yield number, _spelled(values)
            hidden_below, awaits_value = indent, False
        elif not line.startswith("#", indent):
            hidden_below = None


def _values(line: str, awaits_value: bool) -> Iterator[str]:
    yield from values_by_form(line)
    for named in _NAMED_VALUE.finditer(line):
        name = named[named.lastindex or 0]
        is_secret = is_secret_name(name) or (awaits_value and name in VALUE_KEYS)
        if is_secret and not _is_harmless(line, named.end()):
            rest = line[named.end() : named.end() + 2000]
            first = _FIRST_VALUE.match(rest)
            # In YAML the value runs to the end of the line.
            is_whole = not line[: named.start()].strip(" \t-\"'") and ":" in named[0]
            yield rest if is_whole or not first else first[0]


def _of_entry(text: str) -> list[str]:
    """For one inside a secret. Tokens are sometimes the keys of a mapping."""
    key, rest = _ENTRY.findall(text)[0]
    return [] if is_label(key) else [rest, key] if _RANDOM_KEY.fullmatch(key) else [rest]


def has_stray_jinja(value: str) -> bool:
    """Jinja that is not one whole expression may be a password that happens to hold braces."""
    return is_template(value) and not _ONE_EXPRESSION.fullmatch(value)


def names_a_secret(text: str) -> bool:
    names = [each[each.lastindex or 0] for each in _NAMED_VALUE.finditer(text)]
    return any(map(is_secret_name, names + re.findall(_NAMING.pattern, text, re.M)))


def _is_harmless(line: str, start: int) -> bool:
    """Whether the value there is a boolean, or only says where the secret comes from."""
    if reference := _ONLY_A_REFERENCE.match(line, start):
        is_broken = isinstance(parse_expression(reference[1].strip("-+")), Broken)
        return not (is_broken or _LITERAL.search(reference[1]))
    word = _WORD.match(line, start)
    return word is not None and word[1].lower() in BOOLEAN_WORDS


def _spelled(values: list[str]) -> list[str]:
    """Without quotes, comments and Jinja, and with each entry of a list on its own."""
    found = []
    for value in values:
        value = value.partition(" #")[0].removeprefix("!unsafe").strip()
        inside = " ".join(_EXPRESSION.findall(value))
        found += [one or other for one, other in _QUOTED.findall(inside)]
        parts = _EXPRESSION.split(value)[::2]
        if value[:1] in "[{" and len(parts) == 1:
            parts = [each for entry in re.split(r"[,\[\]{}]", value) for each in _of_entry(entry)]
        elif has_stray_jinja(bare := value.strip("\"'")):
            found.append(bare)
        found += [part.strip(" \t\"'\\").rstrip("]}") for part in parts]
    return list(filter(could_be_secret, found))
