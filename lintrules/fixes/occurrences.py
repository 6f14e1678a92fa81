"""Where a name or a path stands as a whole in a text."""

import re

_JINJA = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_STRING = re.compile(r"""'[^']*'|"[^"]*\"""")
_VARIABLE = re.compile(r"""[A-Za-z_]\w*(?:\.\w+|\[['"]?\w+['"]?\])*""")
# After these, the value is not being tested for truth, and a filter would change the meaning.
_USED_AS_VALUE = re.compile(r"\s*(?:[|.\[(=!<>~+*/]|(?:is|in|not\s+in)\b)")
_COMPARED = re.compile(r"(?:[=<>~+]|\bin)\s*$")


def occurrences(text: str, old: str, new: str) -> list[int]:
    """The offsets at which `old` is to become `new`."""
    if not old:
        return []
    # Between Jinja's braces, a name with a hyphen is a misspelt variable, and not a file.
    name = old.replace("-", "_") if _JINJA.search(text) else old
    if _VARIABLE.fullmatch(name) and (found := _as_variable(text, old)):
        adds_filter = new.startswith(old) and new[len(old) :].lstrip().startswith("|")
        return [at for at in found if not adds_filter or _is_tested(text, at, at + len(old))]
    end = rf"{re.escape(old)}(?![\w.-]|\{{[{{%])"
    whole = [found.start() for found in re.finditer(rf"(?<![\w./~-])(?<!\}}\}}){end}", text)]
    if whole or old.startswith("/"):
        return whole
    # A file's name alone, at the end of a path. Two of them may be a source and a destination.
    last_parts = [found.start() for found in re.finditer(rf"(?<=/){end}", text)]
    return last_parts if len(last_parts) == 1 else []


def _as_variable(text: str, name: str) -> list[int]:
    """In `port = {{ port }}` only the second is the variable. A condition is all expression."""
    spans = [found.span() for found in _JINJA.finditer(text)]
    # With no braces it may as well be a path, whose parts are not variables.
    edge = r"" if spans else r"/-"
    word = re.compile(rf"(?<![\w.{edge}]){re.escape(name)}(?![\w{edge}])")
    offsets = []
    for start, end in spans or [(0, len(text))]:
        code = _STRING.sub(lambda s: s[0] if s[0] in name else " " * len(s[0]), text[start:end])
        offsets += [start + found.start() for found in word.finditer(code)]
    return offsets


def _is_tested(text: str, start: int, end: int) -> bool:
    is_printed = text[:start].rstrip(" -").endswith("{{") and text[end:].lstrip(" -")[:2] == "}}"
    is_all = not (text[:start].strip("{ -") or text[end:].strip("} -"))
    is_compared = _COMPARED.search(text[max(start - 20, 0) : start])
    return not (_USED_AS_VALUE.match(text, end) or is_compared or (is_printed and not is_all))
