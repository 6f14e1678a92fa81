"""Whether the author of a YAML or INI file has explained a line."""

from lintrules.lazy_regex import regex

# Words, and not a setting that is put aside or a mark for a linter.
_REMARK = regex(r"(?:^|\s)[#;]+\s*(?!noqa|yamllint|[\w.-]+\s*[=:])\w")


def is_commented(text: str, line: int) -> bool:
    """At its end, or on the line above."""
    above, own = ["", *text.split("\n"), "", ""][max(line, 1) - 1 :][:2]
    return bool(_REMARK.search(own) or _REMARK.match(above.strip()))
