"""Whether the author of a YAML or INI file has explained a line."""

from itertools import takewhile

from lintrules.lazy_regex import regex
from lintrules.syntax.position import lines_of

# Words, and not a setting that is put aside or a mark for a linter.
_REMARK = regex(r"(?:^|\s)[#;]+\s*(?!noqa|yamllint|[\w.-]+\s*[=:])\w")


def is_commented(text: str, line: int) -> bool:
    """At its end, or in the comment that stands right above it."""
    *before, own = lines_of(text)[: max(line, 1)]
    above = takewhile(lambda each: each.startswith(("#", ";")), map(str.strip, reversed(before)))
    return bool(_REMARK.search(own)) or any(map(_REMARK.match, above))
