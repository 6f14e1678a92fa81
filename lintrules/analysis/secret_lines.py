"""The lines of a file that no report may quote."""

import re

from lintrules.values.secrets import BOOLEAN_WORDS, is_secret_name

# `name: `, `name=`, `<name>`, `--name `, or the first word of a line in a configuration file.
_NAMED_VALUE = re.compile(
    r"""(?<![\w-])([\w-]{1,80})(?:\\?["']?\s{0,80}[:=]|>)\s*"""
    r"|(?<![\w-])--([\w-]{1,80})\s+"
    r"|^\s{0,80}([\w-]{1,80})\s+(?=\S+$)"
)
_SECRET_BY_FORM = re.compile(r"!vault\b|://[^/\s:@]*:(?!\{\{)[^/\s@]+@|-----BEGIN [A-Z ]{0,20}PRIV")
_ONLY_A_REFERENCE = re.compile(r"""["']?\{\{([^{}]{0,300})\}\}(?:["'\s]|$)""")
_LITERAL = re.compile(r"""(?:^\s*|\b(?:d|default|ternary)\(\s*|(?:\belse|\bor|[~+])\s*)\\?["']\w""")
_WORD = re.compile(r"""["']?(\w{1,5})["']?(?:[\s,}]|$)""")
_YAML_BREAK = re.compile("[\n\x85\u2028\u2029]")


def lines_with_secrets(text: str) -> set[int]:
    """Lines that give a value to a name like a secret's, with those that continue the value."""
    lines, yaml_lines = text.split("\n"), _YAML_BREAK.split(text)
    # YAML counts more characters as line breaks, and a report may number the lines either way.
    return _numbers(lines) | (_numbers(yaml_lines) if len(yaml_lines) > len(lines) else set())


def _numbers(lines: list[str]) -> set[int]:
    found = set()
    hidden_below: int | None = None
    for number, line in enumerate(lines, 1):
        if not line:
            continue
        indent = len(line) - len(line.lstrip(" \t-"))
        if hidden_below is not None and (indent > hidden_below or line.isspace()):
            found.add(number)
        elif _holds_a_secret(line):
            found.add(number)
            hidden_below = indent
        elif not line.startswith("#", indent):
            hidden_below = None
    return found


def _holds_a_secret(line: str) -> bool:
    return bool(_SECRET_BY_FORM.search(line)) or any(
        is_secret_name(name[name.lastindex or 0]) and not _is_harmless(line, name.end())
        for name in _NAMED_VALUE.finditer(line)
    )


def _is_harmless(line: str, start: int) -> bool:
    """Whether the value there is a boolean, or only says where the secret comes from."""
    if reference := _ONLY_A_REFERENCE.match(line, start):
        return not _LITERAL.search(reference[1])
    word = _WORD.match(line, start)
    return word is not None and word[1].lower() in BOOLEAN_WORDS
